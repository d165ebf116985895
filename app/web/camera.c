#include "camera.h"

#include "clock.h"
#include "plain/failure.h"

#include <fovea/video.h>

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static const double SECONDS_KEPT_OPEN = 3, LONGEST_PAUSE = 0.5;
/* Whoever watches the page should hear soon of a camera that has gone. */
static const float SECONDS_TO_RECONNECT = 5;

struct web_camera {
    const char *source;
    fv_video_options options;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool closed;
    int waiting;
    double last_asked;
    uint64_t turn; /* Counts frames and failures. */
    fv_image picture;
    double time;
    fv_status status;
    fv_error cause;
};

static fv_status copy_picture(const fv_image *picture, fv_image *copy, fv_error *err) {
    WEB_TRY(fv_image_create(picture->width, picture->height, picture->channels, copy, err));
    for (size_t y = 0; y < (size_t)picture->height; y++)
        memcpy(copy->pixels + y * copy->stride, picture->pixels + y * picture->stride,
               (size_t)picture->width * (size_t)picture->channels);
    return FV_OK;
}

static bool is_unwanted(void *context) {
    web_camera *camera = context;
    pthread_mutex_lock(&camera->lock);
    bool unwanted =
        camera->closed || (!camera->waiting && web_now() - camera->last_asked > SECONDS_KEPT_OPEN);
    pthread_mutex_unlock(&camera->lock);
    return unwanted;
}

/* Takes over the picture. */
static void publish(web_camera *camera, fv_image picture, fv_status status, const fv_error *cause) {
    pthread_mutex_lock(&camera->lock);
    fv_image_free(&camera->picture);
    camera->picture = picture;
    camera->time = web_now();
    camera->status = status;
    if (status != FV_OK) camera->cause = *cause;
    camera->turn++;
    pthread_cond_broadcast(&camera->changed);
    pthread_mutex_unlock(&camera->lock);
}

/* Whoever waits for a silent source is told why. */
static void pass_on(void *camera, const char *warning) {
    fv_error cause;
    publish(camera, (fv_image){0}, web_fail(&cause, FV_ERR_IO, "%s", warning), &cause);
}

static void close_video(fv_video **video) {
    fv_video_close(*video);
}

/* Until the source ends, or nobody wants it. */
static fv_status play(web_camera *camera, fv_error *err) {
    WEB_SCOPED(close_video) fv_video *video = NULL;
    WEB_TRY(fv_video_open(camera->source, &camera->options, &video, err));
    for (double started = web_now(); !is_unwanted(camera);) {
        const fv_video_frame *frame;
        WEB_TRY(fv_video_read(video, &frame, err));
        if (!frame) break;
        double early = started + frame->time - web_now();
        if (!fv_video_is_live(video) && early > 0) web_sleep(fmin(early, LONGEST_PAUSE));
        fv_image picture;
        WEB_TRY(copy_picture(&frame->picture, &picture, err));
        publish(camera, picture, FV_OK, NULL);
    }
    return FV_OK;
}

static bool await_demand(web_camera *camera) {
    pthread_mutex_lock(&camera->lock);
    while (!camera->closed && !camera->waiting) pthread_cond_wait(&camera->changed, &camera->lock);
    bool closed = camera->closed;
    pthread_mutex_unlock(&camera->lock);
    return !closed;
}

static void *run(void *camera) {
    while (await_demand(camera)) {
        fv_error cause;
        fv_status status = play(camera, &cause);
        if (status == FV_OK) continue;
        publish(camera, (fv_image){0}, status, &cause);
        web_sleep(LONGEST_PAUSE);
    }
    return NULL;
}

fv_status web_camera_create(const fv_job *job, const char *source, web_camera **camera,
                            fv_error *err) {
    if (!fv_is_video(source))
        return web_fail(err, FV_ERR_NOT_FOUND,
                        "%s: --camera takes a camera, such as /dev/video0, a stream or a video",
                        source);
    web_camera *made = malloc(sizeof *made);
    if (!made) return web_out_of_memory(err);
    *made = (web_camera){source,
                         {job->camera.width, job->camera.height, job->camera.fps,
                          SECONDS_TO_RECONNECT, is_unwanted, made, pass_on, "serve"},
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .changed = PTHREAD_COND_INITIALIZER};
    if (pthread_create(&made->thread, NULL, run, made) != 0) {
        free(made);
        return web_out_of_memory(err);
    }
    *camera = made;
    return FV_OK;
}

fv_status web_camera_next(web_camera *camera, fv_image *picture, double *time, fv_error *err) {
    if (!camera)
        return web_fail(err, FV_ERR_NOT_FOUND, "the server has no camera; start it with --camera");
    pthread_mutex_lock(&camera->lock);
    camera->waiting++;
    pthread_cond_broadcast(&camera->changed);
    for (uint64_t seen = camera->turn; camera->turn == seen && !camera->closed;)
        pthread_cond_wait(&camera->changed, &camera->lock);
    camera->waiting--;
    camera->last_asked = web_now();
    *time = camera->time;
    fv_status status = camera->closed ? web_fail(err, FV_ERR_IO, "the server is stopping")
                       : camera->status == FV_OK
                           ? copy_picture(&camera->picture, picture, err)
                           : web_fail(err, FV_ERR_IO, "%s", camera->cause.message);
    pthread_mutex_unlock(&camera->lock);
    return status;
}

void web_camera_close(web_camera *camera) {
    if (!camera) return;
    pthread_mutex_lock(&camera->lock);
    camera->closed = true;
    pthread_cond_broadcast(&camera->changed);
    pthread_mutex_unlock(&camera->lock);
}

void web_camera_destroy(web_camera *camera) {
    if (!camera) return;
    web_camera_close(camera);
    pthread_join(camera->thread, NULL);
    fv_image_free(&camera->picture);
    free(camera);
}

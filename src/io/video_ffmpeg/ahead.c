#include "io/video_ffmpeg/ahead.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/maths.h"
#include "base/thread.h"

/* Small frames come so fast that a few do not bridge the times when every core is busy. */
enum { LEAST_SLOTS = 3, PIXELS_AHEAD = 4000000 };

struct fv_ahead {
    fv_frame_maker make;
    void *context;
    pthread_t thread;
    size_t slots;
    fv_video_frame frames[FV_AHEAD_SLOTS];
    fv_status status; /* With `cause`, valid once it has ended. */
    fv_error cause;

    pthread_mutex_t lock; /* Over the rest. */
    pthread_cond_t changed;
    size_t made, taken, given_up;
    bool ended, stopping;
};

static bool await_free_slot(fv_ahead *ahead) {
    while (!ahead->stopping && ahead->made - ahead->given_up == ahead->slots)
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    return !ahead->stopping;
}

static void *read_ahead(void *context) {
    fv_ahead *ahead = context;
    pthread_mutex_lock(&ahead->lock);
    while (!ahead->ended && await_free_slot(ahead)) {
        size_t slot = ahead->made % ahead->slots;
        fv_video_frame *frame = &ahead->frames[slot];
        pthread_mutex_unlock(&ahead->lock);
        *frame = (fv_video_frame){0};
        ahead->status = ahead->make(ahead->context, slot, frame, &ahead->cause);
        pthread_mutex_lock(&ahead->lock);
        ahead->ended = ahead->status != FV_OK || !frame->picture.pixels;
        ahead->made += !ahead->ended;
        pthread_cond_signal(&ahead->changed);
    }
    pthread_mutex_unlock(&ahead->lock);
    return NULL;
}

fv_ahead *fv_ahead_start(fv_frame_maker make, void *context, int frame_pixels) {
    int affordable = frame_pixels > 0 ? PIXELS_AHEAD / frame_pixels : 0;
    fv_ahead start = {.make = make,
                      .context = context,
                      .slots = (size_t)FV_CLAMP(affordable, LEAST_SLOTS, FV_AHEAD_SLOTS),
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .changed = PTHREAD_COND_INITIALIZER};
    fv_ahead *ahead = fv_duplicate(&start, 1, sizeof start);
    if (ahead && fv_thread_start(&ahead->thread, read_ahead, ahead)) return ahead;
    fv_free(ahead);
    return NULL;
}

fv_status fv_ahead_take(fv_ahead *ahead, fv_video_frame *frame, fv_error *err) {
    pthread_mutex_lock(&ahead->lock);
    ahead->given_up = ahead->taken;
    pthread_cond_signal(&ahead->changed);
    while (!ahead->ended && ahead->taken == ahead->made)
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    bool found = ahead->taken < ahead->made;
    if (found) *frame = ahead->frames[ahead->taken++ % ahead->slots];
    pthread_mutex_unlock(&ahead->lock);
    if (found || ahead->status == FV_OK) return FV_OK;
    return fv_fail(err, ahead->status, "%s", ahead->cause.message);
}

void fv_ahead_stop(fv_ahead *ahead) {
    if (!ahead) return;
    pthread_mutex_lock(&ahead->lock);
    ahead->stopping = true;
    pthread_cond_signal(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
    pthread_join(ahead->thread, NULL);
    fv_free(ahead);
}

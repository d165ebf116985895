#include "robot/ros2/sim/film_crew.h"

#include "base/maths.h"
#include "base/thread.h"
#include "codec/codec.h"
#include "rosmsg/picture.h"

#include <string.h>

/* Five pictures a second. Navigation needs only a small one of the floor. */
enum { CYCLES_APART = 2, FLOOR_SHRINK = 4, JPEG_QUALITY = 92, BACKLOG = 4 };

const char *const fv_sim_camera_topics[] = {"camera", "right_camera", "zoom_camera", "camera/depth",
                                            "floor_camera/depth"};
const char *const fv_sim_camera_frames[] = {"camera_optical_frame", "right_camera_optical_frame",
                                            "zoom_camera_optical_frame", "depth_optical_frame",
                                            "floor_camera_optical_frame"};

typedef struct {
    uint64_t cycles;
    fv_truth truth;
    fv_head head;
    fv_walker walkers[FV_SIM_MAX_WALKERS];
} moment;

typedef struct {
    fv_dds_writer *raw, *jpeg, *info;
    fv_shot shot; /* It has pixels while nothing has moved since it was rendered. */
} film;

struct fv_film_crew {
    fv_sim *copy;
    film films[FV_CAMERA_COUNT];
    pthread_t thread;
    bool started;

    pthread_mutex_t lock; /* For what follows. */
    pthread_cond_t cued;
    moment newest;
    bool closing;
    fv_status status;
    fv_error failure;
};

static bool is_heard(const fv_dds_writer *writer) {
    return writer && fv_dds_listeners(writer);
}

static fv_status send_info(const film *roll, const fv_shot *lens, fv_msg_header header,
                           fv_error *err) {
    /* ROS counts from the centre of the first pixel. */
    const double f = lens->focal, x = lens->centre_x - 0.5, y = lens->centre_y - 0.5;
    static const double straight[5];
    fv_msg_camera_info info = {.header = header,
                               .height = (uint32_t)lens->height,
                               .width = (uint32_t)lens->width,
                               .distortion_model = "plumb_bob",
                               .d = {straight, FV_COUNT(straight)},
                               .k = {f, 0, x, 0, f, y, 0, 0, 1},
                               .r = {1, 0, 0, 0, 1, 0, 0, 0, 1},
                               .p = {f, 0, x, 0, 0, f, y, 0, 0, 0, 1, 0}};
    return fv_dds_publish(roll->info, &info, err);
}

static fv_status send_depth(const film *roll, fv_msg_header header, fv_error *err) {
    const fv_shot *shot = &roll->shot;
    size_t count = (size_t)shot->width * (size_t)shot->height;
    FV_OWNED uint16_t *millimetres = fv_alloc(count, sizeof *millimetres);
    if (!millimetres) return fv_out_of_memory(err);
    for (size_t i = 0; i < count; i++)
        millimetres[i] = (uint16_t)fv_round(1000 * FV_MAX(shot->depth[i], 0));
    fv_msg_image image = {.header = header,
                          .height = (uint32_t)shot->height,
                          .width = (uint32_t)shot->width,
                          .encoding = "16UC1",
                          .is_bigendian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__,
                          .step = (uint32_t)shot->width * (uint32_t)sizeof *millimetres,
                          .data = {(uint8_t *)millimetres, count * sizeof *millimetres}};
    return fv_dds_publish(roll->raw, &image, err);
}

static fv_status send_colour(const film *roll, fv_msg_header header, fv_error *err) {
    if (is_heard(roll->raw)) {
        fv_msg_image image = fv_picture_to_msg(&roll->shot.colour, header);
        FV_TRY(fv_dds_publish(roll->raw, &image, err));
    }
    if (!is_heard(roll->jpeg)) return FV_OK;
    FV_SCOPED(fv_bytes_free) fv_bytes jpeg = {0};
    FV_TRY(fv_jpeg_encode(&roll->shot.colour, JPEG_QUALITY, &jpeg, err));
    fv_msg_compressed_image image = {header, "rgb8; jpeg compressed bgr8", {jpeg.data, jpeg.size}};
    return fv_dds_publish(roll->jpeg, &image, err);
}

static fv_status shoot(fv_film_crew *crew, fv_camera camera, fv_error *err) {
    film *roll = &crew->films[camera];
    if (!roll->info) return FV_OK;
    int shrink = camera == FV_CAMERA_FLOOR ? FLOOR_SHRINK : 1;
    fv_shot lens = fv_sim_camera(crew->copy, camera, shrink);
    fv_msg_header header = {fv_msg_time_at(lens.time), fv_sim_camera_frames[camera]};
    FV_TRY(send_info(roll, &lens, header, err));
    if (!is_heard(roll->raw) && !is_heard(roll->jpeg)) return FV_OK;
    if (roll->shot.width == 0) FV_TRY(fv_sim_capture(crew->copy, camera, shrink, &roll->shot, err));
    return roll->shot.depth ? send_depth(roll, header, err) : send_colour(roll, header, err);
}

static fv_status shoot_all(fv_film_crew *crew, const moment *now, fv_error *err) {
    fv_sim *copy = crew->copy;
    fv_pose2 was = copy->truth.pose, is = now->truth.pose;
    bool driven = was.x != is.x || was.y != is.y || was.yaw != is.yaw;
    bool aimed = copy->head.pan != now->head.pan || copy->head.tilt != now->head.tilt;
    for (int camera = 0; camera < FV_CAMERA_COUNT; camera++)
        if (driven || copy->world.walker_count || (aimed && camera != FV_CAMERA_FLOOR) ||
            (camera == FV_CAMERA_ZOOM && copy->head.zoom != now->head.zoom))
            crew->films[camera].shot = (fv_shot){0};
    copy->cycles = now->cycles;
    copy->truth = now->truth;
    copy->head = now->head;
    memcpy(copy->walkers, now->walkers, sizeof copy->walkers);
    FV_TRY(fv_sim_place_walkers(copy, err));
    /* The floor comes first, since it keeps the robot safe. */
    for (int camera = FV_CAMERA_COUNT - 1; camera >= 0; camera--)
        FV_TRY(shoot(crew, (fv_camera)camera, err));
    return FV_OK;
}

static void *work(void *context) {
    fv_film_crew *crew = context;
    pthread_mutex_lock(&crew->lock);
    while (!crew->closing && crew->status == FV_OK) {
        if (crew->newest.cycles < crew->copy->cycles + CYCLES_APART) {
            pthread_cond_wait(&crew->cued, &crew->lock);
            continue;
        }
        moment now = crew->newest;
        pthread_mutex_unlock(&crew->lock);
        fv_status status = shoot_all(crew, &now, &crew->failure);
        pthread_mutex_lock(&crew->lock);
        crew->status = status;
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

static fv_status advertise(fv_dds_node *node, const char *space, fv_camera camera, film *roll,
                           fv_error *err) {
    const fv_qos qos = FV_QOS_RELIABLE(BACKLOG);
    char home[FV_DDS_NAME];
    FV_TRY(fv_dds_resolve(space, fv_sim_camera_topics[camera], home, err));
    FV_TRY(
        fv_dds_advertise_in(node, home, "camera_info", FV_MSG(camera_info), qos, &roll->info, err));
    FV_TRY(fv_dds_advertise_in(node, home, "image_raw", FV_MSG(image), qos, &roll->raw, err));
    if (camera == FV_CAMERA_DEPTH || camera == FV_CAMERA_FLOOR) return FV_OK;
    return fv_dds_advertise_in(node, home, "image_raw/compressed", FV_MSG(compressed_image), qos,
                               &roll->jpeg, err);
}

fv_status fv_film_crew_open(fv_dds_node *node, const char *space, const char *world, uint64_t seed,
                            fv_film_crew **crew, fv_error *err) {
    fv_film_crew *made = *crew = fv_alloc(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    *made = (fv_film_crew){.lock = PTHREAD_MUTEX_INITIALIZER, .cued = PTHREAD_COND_INITIALIZER};
    FV_TRY(fv_sim_open(world, seed, &made->copy, err));
    for (int camera = 0; camera < FV_CAMERA_COUNT; camera++)
        if (made->copy->robot.body.has_camera[camera])
            FV_TRY(advertise(node, space, (fv_camera)camera, &made->films[camera], err));
    made->started = fv_thread_start(&made->thread, work, made);
    return made->started ? FV_OK : fv_fail(err, FV_ERR_MEMORY, "cannot start the cameras' thread");
}

void fv_film_crew_close(fv_film_crew *crew) {
    if (!crew) return;
    pthread_mutex_lock(&crew->lock);
    crew->closing = true;
    pthread_cond_signal(&crew->cued);
    pthread_mutex_unlock(&crew->lock);
    if (crew->started) pthread_join(crew->thread, NULL);
    fv_sim_close(crew->copy);
    fv_free(crew);
}

fv_status fv_film_crew_cue(fv_film_crew *crew, const fv_sim *sim, fv_error *err) {
    pthread_mutex_lock(&crew->lock);
    crew->newest = (moment){.cycles = sim->cycles, .truth = sim->truth, .head = sim->head};
    memcpy(crew->newest.walkers, sim->walkers, sizeof sim->walkers);
    fv_status status = crew->status;
    pthread_cond_signal(&crew->cued);
    pthread_mutex_unlock(&crew->lock);
    return status == FV_OK ? FV_OK : fv_fail(err, status, "%s", crew->failure.message);
}

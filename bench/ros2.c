/* What ROS 2 adds to `find`. One process publishes VGA pictures and waits for their detections.
 * Another is the node, with all of its work but the search: it answers with three fixed boxes. So a
 * round trip holds the sender's work and both passages over the loopback too, and is an upper bound
 * on the time from a picture's arrival to its detections' leaving.
 *
 *     bench-ros2 [PICTURES]
 *
 * It runs in a network namespace of its own. */
#include "base/clock.h"
#include "base/maths.h"
#include "base/quantile.h"
#include "codec/codec.h"
#include "jobs/find_ros.h"
#include "rosmsg/picture.h"
#include "support/network.h"
#include "support/wares.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { USUAL_PICTURES = 200, WARM_UP = 10, JPEG_QUALITY = 90 };
static const double PERIOD_SECONDS = 1.0 / 30, LOST_SECONDS = 0.5, GIVE_UP_SECONDS = 60;

static void require(fv_status status, const fv_error *err) {
    if (status == FV_OK) return;
    fprintf(stderr, "bench-ros2: %s\n", err->message);
    exit(EXIT_FAILURE);
}

static _Noreturn void be_the_node(void) {
    static const fv_instance boxes[] = {{{"mug", NULL, {10, 20, 90, 80}, 0.9f, true}, 1},
                                        {{"keys", NULL, {200, 90, 60, 40}, 0.8f, true}, 2},
                                        {{"book", NULL, {400, 300, 120, 150}, 0.7f, true}, 3}};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    fv_error err;
    fv_video_options options = fv_video_defaults();
    fv_video *video;
    fv_ros_finder *finder;
    require(fv_video_open("ros2:/camera/image_raw", &options, &video, &err), &err);
    require(fv_ros_finder_create(fv_video_ros_camera(video), &finder, &err), &err);
    for (;;) {
        const fv_video_frame *frame;
        FV_SCOPED(fv_reply_free) fv_reply reply = {0};
        require(fv_video_read(video, &frame, &err), &err);
        fv_instances found = {boxes, FV_COUNT(boxes), true};
        require(fv_ros_finder_step(finder, &frame->picture, &found, &reply, &err), &err);
    }
}

/* Milliseconds, or below 0 if no answer came. */
static float round_trip(fv_dds_node *node, fv_dds_writer *pictures, fv_dds_reader *answers,
                        fv_msg_header *message) {
    fv_error err;
    message->stamp.sec++;
    double start = fv_steady_time();
    require(fv_dds_publish(pictures, message, &err), &err);
    for (uint64_t seen = 0; fv_steady_time() < start + LOST_SECONDS;) {
        const fv_msg_detection2d_array *answer = fv_dds_receive(answers);
        if (!answer)
            fv_dds_wait(node, &seen, LOST_SECONDS);
        else if (answer->header.stamp.sec == message->stamp.sec)
            return (float)(1000 * (fv_dds_latest_arrival(answers) - start));
    }
    return -1;
}

/* `message` is the header of a picture of that kind. */
static void measure(const char *title, fv_msg_kind kind, fv_msg_header *message, size_t count) {
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) be_the_node();
    fv_error err;
    FV_SCOPED(fv_dds_close_at) fv_dds_node *node = NULL;
    fv_dds_writer *pictures;
    fv_dds_reader *answers;
    clockid_t nodes_clock;
    FV_OWNED float *times = fv_alloc(count, sizeof *times);
    require(times && clock_getcpuclockid(child, &nodes_clock) == 0 ? FV_OK : fv_out_of_memory(&err),
            &err);
    require(fv_dds_open("camera", &node, &err), &err);
    require(fv_dds_advertise(
                node, kind == FV_MSG(image) ? "/camera/image_raw" : "/camera/image_raw/compressed",
                fv_msg_name(kind), FV_QOS_RELIABLE(1), &pictures, &err),
            &err);
    require(fv_dds_subscribe(node, "/fovea/camera/detections",
                             fv_msg_name(FV_MSG(detection2d_array)), FV_QOS_RELIABLE(1), &answers,
                             &err),
            &err);
    double give_up = fv_steady_time() + GIVE_UP_SECONDS;
    for (int answered = 0; answered < WARM_UP;) {
        answered += round_trip(node, pictures, answers, message) >= 0;
        if (fv_steady_time() > give_up)
            require(fv_fail(&err, FV_ERR_IO, "the node is silent"), &err);
    }
    double busy = fv_clock_seconds(nodes_clock);
    for (size_t i = 0; i < count; i++) {
        fv_sleep_until(fv_steady_time() + PERIOD_SECONDS);
        times[i] = round_trip(node, pictures, answers, message);
        if (times[i] < 0) times[i] = (float)(1000 * LOST_SECONDS);
    }
    busy = fv_clock_seconds(nodes_clock) - busy;
    printf("| %s | %.2f | %.2f | %.2f | %.2f |\n", title, fv_quantile(times, count, 0),
           fv_quantile(times, count, 0.5f), fv_quantile(times, count, 0.95f),
           1000 * busy / (double)count);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
}

int main(int argc, char **argv) {
    fv_error err;
    if (!test_network_isolate())
        require(fv_fail(&err, FV_ERR_IO, "cannot make a network namespace"), &err);
    size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
    if (count == 0) count = USUAL_PICTURES;
    FV_SCOPED(fv_image_free) fv_image scene = {0};
    FV_SCOPED(fv_bytes_free) fv_bytes jpeg = {0};
    require(test_ware_scene((size_t[]){0, 1, 2, 3}, 1, &scene, &err), &err);
    require(fv_jpeg_encode(&scene, JPEG_QUALITY, &jpeg, &err), &err);
    puts("| 640 x 480 | round trip, fastest ms | median | 95th | the node's CPU ms "
         "|\n|---|---|---|---|---|");
    fv_msg_image raw = fv_picture_to_msg(&scene, (fv_msg_header){.frame_id = "camera"});
    static const char *const encodings[] = {"rgb8", "bgr8"};
    for (size_t i = 0; i < FV_COUNT(encodings); i++)
        measure(raw.encoding = encodings[i], FV_MSG(image), &raw.header, count);
    fv_msg_compressed_image packed = {raw.header, "jpeg", {jpeg.data, jpeg.size}};
    measure("JPEG", FV_MSG(compressed_image), &packed.header, count);
    return 0;
}

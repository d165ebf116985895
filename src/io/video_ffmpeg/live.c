#include "io/video_ffmpeg/live.h"

#include "base/alloc.h"
#include "base/thread.h"

#include <libavutil/time.h>

enum {
    POLL_MICROSECONDS = 50000,
    POLLS_BETWEEN_ATTEMPTS = 5,
    NANOSECONDS = 1000000000,
};

/* A camera's first frames are dark or tinted, while its exposure and white balance settle. */
static const double WARM_UP_SECONDS = 0.7;

struct fv_live {
    fv_decoder *decoder;
    const fv_source *source;
    AVIOInterruptCB interrupt;
    AVFrame *incoming;
    double first_arrival, last_arrival;
    pthread_t thread;

    pthread_mutex_t lock; /* Over the rest. */
    pthread_cond_t changed;
    AVFrame *newest; /* Empty once taken. */
    int64_t count;
    double time;
    bool gave_up;
};

static double now(void) {
    return (double)av_gettime_relative() / AV_TIME_BASE;
}

static bool interrupted(const fv_live *live) {
    return live->interrupt.callback(live->interrupt.opaque);
}

static void publish(fv_live *live) {
    live->last_arrival = now();
    pthread_mutex_lock(&live->lock);
    if (live->count++ == 0) live->first_arrival = live->last_arrival;
    live->time = live->last_arrival - live->first_arrival;
    av_frame_unref(live->newest);
    av_frame_move_ref(live->newest, live->incoming);
    pthread_cond_signal(&live->changed);
    pthread_mutex_unlock(&live->lock);
}

static void receive_until_broken(fv_live *live) {
    double ready = now() + (live->source->kind == FV_SOURCE_CAMERA ? WARM_UP_SECONDS : 0);
    while (!interrupted(live) && fv_decoder_next(live->decoder, live->incoming))
        if (now() >= ready) publish(live);
}

static bool reconnect(fv_live *live, double broken_since) {
    fv_decoder_close(live->decoder);
    while (now() - broken_since < live->source->options.reconnect) {
        for (int i = 0; i < POLLS_BETWEEN_ATTEMPTS; i++) {
            if (interrupted(live)) return false;
            av_usleep(POLL_MICROSECONDS);
        }
        if (fv_decoder_open(live->source, live->interrupt, live->decoder, NULL) == FV_OK)
            return true;
    }
    return false;
}

static void *receive(void *context) {
    fv_live *live = context;
    double broken_since = 0;
    do {
        receive_until_broken(live);
        /* A connection that opens and brings no frame has mended nothing. */
        if (live->last_arrival >= broken_since) broken_since = now();
    } while (reconnect(live, broken_since));
    pthread_mutex_lock(&live->lock);
    live->gave_up = true;
    pthread_cond_signal(&live->changed);
    pthread_mutex_unlock(&live->lock);
    return NULL;
}

static void destroy(fv_live *live) {
    av_frame_free(&live->incoming);
    av_frame_free(&live->newest);
    fv_free(live);
}

fv_status fv_live_start(fv_decoder *decoder, AVIOInterruptCB interrupt, fv_live **live,
                        fv_error *err) {
    fv_live *made = fv_alloc(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    *made = (fv_live){.decoder = decoder,
                      .source = decoder->source,
                      .interrupt = interrupt,
                      .incoming = av_frame_alloc(),
                      .newest = av_frame_alloc(),
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .changed = PTHREAD_COND_INITIALIZER};
    if (!made->incoming || !made->newest || !fv_thread_start(&made->thread, receive, made)) {
        destroy(made);
        return fv_out_of_memory(err);
    }
    *live = made;
    return FV_OK;
}

/* Returns with the lock held. */
static void await_news(fv_live *live) {
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_nsec += POLL_MICROSECONDS * 1000L;
    deadline.tv_sec += deadline.tv_nsec / NANOSECONDS;
    deadline.tv_nsec %= NANOSECONDS;
    pthread_mutex_lock(&live->lock);
    if (!live->newest->buf[0] && !live->gave_up)
        pthread_cond_clockwait(&live->changed, &live->lock, CLOCK_MONOTONIC, &deadline);
}

fv_status fv_live_take(fv_live *live, AVFrame *frame, fv_video_frame *stamp, fv_error *err) {
    const fv_video_options *options = &live->source->options;
    av_frame_unref(frame);
    while (!options->should_stop || !options->should_stop(options->context)) {
        await_news(live);
        av_frame_move_ref(frame, live->newest);
        stamp->index = live->count - 1;
        stamp->time = live->time;
        bool gave_up = live->gave_up;
        pthread_mutex_unlock(&live->lock);
        if (frame->buf[0]) break;
        if (gave_up)
            return fv_fail(err, FV_ERR_IO,
                           "%s: the pictures stopped, and did not come back in %g seconds; check "
                           "the camera and its connection",
                           live->source->name, (double)options->reconnect);
    }
    return FV_OK;
}

void fv_live_stop(fv_live *live) {
    if (!live) return;
    pthread_join(live->thread, NULL);
    destroy(live);
}

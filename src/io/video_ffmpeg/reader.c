/* Reading a video, and the module's table. */
#include "base/alloc.h"
#include "base/module.h"
#include "io/video_ffmpeg/live.h"
#include "io/video_ffmpeg/upright.h"
#include "io/video_ffmpeg/writer.h"

#include <stdatomic.h>

/* A longer step between two frames is taken for a jump of the recording's clock. */
static const double MAX_FRAME_SECONDS = 10;

struct fv_movie {
    char *name;
    fv_source source;
    fv_decoder decoder;
    fv_live *live;
    fv_ahead *ahead;
    atomic_bool on_own_thread, closing;
    fv_video_facts facts;
    fv_upright upright;
    AVFrame *decoded;
    double last_stamp, time;
    fv_video_frame frame;
};

static int is_interrupted(void *context) {
    const fv_movie *video = context;
    if (video->on_own_thread) return video->closing;
    const fv_video_options *options = &video->source.options;
    return video->source.kind != FV_SOURCE_FILE && options->should_stop &&
           options->should_stop(options->context);
}

static void close_video(fv_movie *video) {
    video->closing = true;
    fv_live_stop(video->live);
    fv_ahead_stop(video->ahead);
    fv_decoder_close(&video->decoder);
    fv_upright_free(&video->upright);
    av_frame_free(&video->decoded);
    fv_free(video->name);
    fv_free(video);
}

static void stamp_recorded_frame(fv_movie *video, fv_video_frame *frame) {
    int64_t ticks = video->decoded->best_effort_timestamp;
    double stamp =
        ticks == AV_NOPTS_VALUE ? NAN : (double)ticks * av_q2d(video->decoder.stream->time_base);
    double step = stamp - video->last_stamp;
    video->last_stamp = stamp;
    frame->index = video->decoder.frames - 1;
    if (frame->index > 0)
        video->time += step > 0 && step <= MAX_FRAME_SECONDS ? step : 1.0 / video->facts.fps;
    frame->time = video->time;
}

static fv_status make_frame(void *context, size_t slot, fv_video_frame *frame, fv_error *err) {
    fv_movie *video = context;
    if (video->live) {
        FV_TRY(fv_live_take(video->live, video->decoded, frame, err));
        if (!video->decoded->buf[0]) return FV_OK;
    } else if (fv_decoder_next(&video->decoder, video->decoded)) {
        stamp_recorded_frame(video, frame);
    } else {
        return is_interrupted(video) ? FV_OK : fv_decoder_check_end(&video->decoder, err);
    }
    fv_status status =
        fv_upright_convert(&video->upright, video->decoded, slot, &frame->picture, err);
    if (status != FV_OK) fv_error_prefix(err, "%s", video->name);
    return status;
}

static fv_status connect_video(fv_movie *video, const fv_source *source, fv_error *err) {
    video->source = *source;
    video->source.name = video->name = fv_duplicate_text(source->name);
    video->decoded = av_frame_alloc();
    if (!video->name || !video->decoded) return fv_out_of_memory(err);
    AVIOInterruptCB interrupt = {is_interrupted, video};
    FV_TRY(fv_decoder_open(&video->source, interrupt, &video->decoder, err));
    video->facts = fv_decoder_facts(&video->decoder);
    video->upright.turning = fv_turning_for(fv_decoder_display_matrix(&video->decoder));
    video->on_own_thread = video->facts.live;
    if (video->facts.live) return fv_live_start(&video->decoder, interrupt, &video->live, err);
    const AVCodecContext *codec = video->decoder.codec;
    /* Closing would have to wait for a pipe or a server that has fallen silent. */
    if (source->threads > 1 && video->decoder.file && video->decoder.file->seekable &&
        !fv_decoder_is_cramped(&video->decoder))
        video->ahead = fv_ahead_start(make_frame, video, codec->width * codec->height);
    return FV_OK;
}

static fv_status open_video(const fv_source *source, fv_movie **video, fv_error *err) {
    av_log_set_level(AV_LOG_QUIET);
    fv_movie *made = fv_alloc_zero(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    fv_status status = connect_video(made, source, err);
    if (status == FV_OK)
        *video = made;
    else
        close_video(made);
    return status;
}

static fv_video_facts facts_of(const fv_movie *video) {
    return video->facts;
}

static fv_status read_frame(fv_movie *video, const fv_video_frame **frame, fv_error *err) {
    video->frame = (fv_video_frame){0};
    FV_TRY(video->ahead ? fv_ahead_take(video->ahead, &video->frame, err)
                        : make_frame(video, 0, &video->frame, err));
    if (video->frame.picture.pixels) *frame = &video->frame;
    return FV_OK;
}

FV_MODULE_EXPORT const fv_video_module fv_video_table = {
    .open = open_video,
    .facts = facts_of,
    .read = read_frame,
    .close = close_video,
    .create_writer = fv_encoder_create,
    .write = fv_encoder_write,
    .close_writer = fv_encoder_close,
};

#include "io/video_ffmpeg/writer.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "base/room.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libswscale/swscale.h>

enum {
    MAX_RATE_TERM = 65535, /* MPEG-4's limit on a time base. */
    MPEG4_QUANTISER = 3,
};

struct fv_video_writer {
    char *url;
    const char *path;
    AVFormatContext *format;
    AVCodecContext *codec;
    AVPacket *packet;
    AVFrame *yuv;
    struct SwsContext *scaler;
    bool started;
};

static void destroy(fv_video_writer *writer) {
    sws_freeContext(writer->scaler);
    av_frame_free(&writer->yuv);
    av_packet_free(&writer->packet);
    avcodec_free_context(&writer->codec);
    if (writer->format) avio_closep(&writer->format->pb);
    avformat_free_context(writer->format);
    av_free(writer->url);
    fv_free(writer);
}

static fv_status check(const fv_video_writer *writer, int result, fv_error *err) {
    if (result >= 0) return FV_OK;
    /* x264 does not say why it failed. */
    if (result == AVERROR(ENOMEM) || (result == AVERROR_EXTERNAL && fv_room_is_tight()))
        return fv_fail(err, FV_ERR_MEMORY,
                       "%s: out of memory for the encoder; shrink the video, or allow more memory",
                       writer->path);
    return fv_fail(err, FV_ERR_IO, "%s: cannot write the video: %s", writer->path,
                   av_err2str(result));
}

static fv_status prepare(fv_video_writer *writer, const char *path, fv_error *err) {
    writer->url = av_asprintf("file:%s", path);
    if (!writer->url) return fv_out_of_memory(err);
    writer->path = writer->url + strlen("file:");
    const AVCodec *codec = NULL;
    if (av_match_ext(path, "mp4,m4v,mov,mkv,webm,avi,ts") &&
        avformat_alloc_output_context2(&writer->format, NULL, NULL, writer->url) >= 0)
        codec = avcodec_find_encoder(writer->format->oformat->video_codec);
    if (!codec)
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "%s: cannot write video under this name; end it in .mp4, .mkv or .avi",
                       path);
    writer->codec = avcodec_alloc_context3(codec);
    writer->packet = av_packet_alloc();
    writer->yuv = av_frame_alloc();
    if (!writer->codec || !writer->packet || !writer->yuv ||
        !avformat_new_stream(writer->format, NULL))
        return fv_out_of_memory(err);
    return FV_OK;
}

fv_status fv_encoder_create(const char *path, float fps, int threads, fv_video_writer **writer,
                            fv_error *err) {
    av_log_set_level(AV_LOG_QUIET);
    fv_video_writer *made = fv_alloc_zero(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    fv_status status = prepare(made, path, err);
    if (status != FV_OK) {
        destroy(made);
        return status;
    }
    made->codec->framerate = av_d2q(fps, MAX_RATE_TERM);
    made->codec->time_base = av_inv_q(made->codec->framerate);
    made->codec->thread_count = threads;
    made->yuv->pts = -1;
    *writer = made;
    return FV_OK;
}

static int open_codec(fv_video_writer *writer, const fv_image *picture) {
    AVCodecContext *codec = writer->codec;
    writer->yuv->width = codec->width = picture->width + picture->width % 2;
    writer->yuv->height = codec->height = picture->height + picture->height % 2;
    writer->yuv->format = codec->pix_fmt = AV_PIX_FMT_YUV420P;
    codec->colorspace = AVCOL_SPC_SMPTE170M; /* What the scaler makes. */
    if (writer->format->oformat->flags & AVFMT_GLOBALHEADER)
        codec->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    if (codec->codec_id == AV_CODEC_ID_MPEG4 || codec->codec_id == AV_CODEC_ID_MPEG2VIDEO)
        codec->qmin = codec->qmax = MPEG4_QUANTISER;
    /* Each encoder takes the settings that it knows: all ask for speed. */
    AVDictionary *settings = NULL;
    bool lean = fv_room_is_tight(); /* Then no frames wait in the encoder. */
    av_dict_set(&settings, "preset", lean ? "ultrafast" : "superfast", 0);
    if (lean && codec->codec_id == AV_CODEC_ID_H264)
        av_dict_set(&settings, "tune", "zerolatency", 0);
    av_dict_set(&settings, "deadline", "realtime", 0);
    av_dict_set(&settings, "crf", "20", 0);
    int result = avcodec_open2(codec, codec->codec, &settings);
    av_dict_free(&settings);
    return result;
}

static fv_status start(fv_video_writer *writer, const fv_image *picture, fv_error *err) {
    AVStream *stream = writer->format->streams[0];
    FV_TRY(check(writer, open_codec(writer, picture), err));
    FV_TRY(check(writer, av_frame_get_buffer(writer->yuv, 0), err));
    FV_TRY(check(writer, avcodec_parameters_from_context(stream->codecpar, writer->codec), err));
    stream->time_base = writer->codec->time_base;
    stream->avg_frame_rate = writer->codec->framerate;
    FV_TRY(check(writer, avio_open(&writer->format->pb, writer->url, AVIO_FLAG_WRITE), err));
    FV_TRY(check(writer, avformat_write_header(writer->format, NULL), err));
    writer->started = true;
    return FV_OK;
}

/* A NULL frame brings out those that the encoder still holds. */
static int encode(fv_video_writer *writer, const AVFrame *frame) {
    int result = avcodec_send_frame(writer->codec, frame);
    while (result >= 0 && (result = avcodec_receive_packet(writer->codec, writer->packet)) >= 0) {
        writer->packet->duration = 1;
        av_packet_rescale_ts(writer->packet, writer->codec->time_base,
                             writer->format->streams[0]->time_base);
        result = av_interleaved_write_frame(writer->format, writer->packet);
    }
    return result == AVERROR(EAGAIN) || result == AVERROR_EOF ? 0 : result;
}

fv_status fv_encoder_write(fv_video_writer *writer, const fv_video_frame *frame, fv_error *err) {
    const fv_image *picture = &frame->picture;
    if (!writer->started) FV_TRY(start(writer, picture, err));
    AVFrame *yuv = writer->yuv;
    FV_TRY(check(writer, av_frame_make_writable(yuv), err));
    writer->scaler = sws_getCachedContext(writer->scaler, picture->width, picture->height,
                                          AV_PIX_FMT_RGB24, yuv->width, yuv->height,
                                          AV_PIX_FMT_YUV420P, SWS_BILINEAR, NULL, NULL, NULL);
    if (!writer->scaler) return fv_out_of_memory(err);
    const uint8_t *planes[AV_NUM_DATA_POINTERS] = {picture->pixels};
    const int strides[AV_NUM_DATA_POINTERS] = {(int)picture->stride};
    sws_scale(writer->scaler, planes, strides, 0, picture->height, yuv->data, yuv->linesize);
    int64_t tick = llrint(frame->time * av_q2d(writer->codec->framerate));
    yuv->pts = FV_MAX(tick, yuv->pts + 1);
    return check(writer, encode(writer, yuv), err);
}

fv_status fv_encoder_close(fv_video_writer *writer, fv_error *err) {
    int result = writer->started ? encode(writer, NULL) : 0;
    if (writer->started && result >= 0) result = av_write_trailer(writer->format);
    if (result >= 0) result = avio_closep(&writer->format->pb);
    fv_status status = check(writer, result, err);
    destroy(writer);
    return status;
}

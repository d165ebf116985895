#include "io/video_ffmpeg/decoder.h"

#include "base/error.h"
#include "base/maths.h"
#include "base/room.h"
#include "io/video_ffmpeg/recording.h"

#include <libavutil/avstring.h>

enum { SILENCE_MICROSECONDS = 5000000, MAX_DECODING_THREADS = 8 };
/* One thread decodes so many faster than any verb uses them; more would only get in the way. */
enum { PIXELS_PER_DECODING_THREAD = 500000 };

static const float USUAL_FPS = 30, MAX_CREDIBLE_FPS = 1000;
/* Containers round their stated length, and some leave the last frames' own length out. */
static const double LENGTH_SLACK_SECONDS = 0.25, LENGTH_SLACK_FRAMES = 3;

/* Formats that name other files or addresses. Not all of them heed the list of protocols. */
static const char playlists[] = "concat,dash,hls,imf,rtp,sdp,vobsub";

#define PLAYLIST FFERRTAG('L', 'I', 'S', 'T')

static int open_file(fv_decoder *decoder) {
    int result = fv_recording_open(decoder->source, &decoder->file);
    if (result < 0) return result;
    /* Given no name and no protocol, FFmpeg judges by content and can open nothing else. */
    __typeof__(av_find_input_format("")) kind = NULL; /* It is const from FFmpeg 5 on. */
    result = av_probe_input_buffer2(decoder->file, &kind, "", NULL, 0, 0);
    if (result < 0) return result;
    if (av_match_name(kind->name, playlists)) return PLAYLIST;
    decoder->format->pb = decoder->file;
    AVDictionary *settings = NULL;
    av_dict_set(&settings, "protocol_whitelist", "none", 0);
    result = avformat_open_input(&decoder->format, "", kind, &settings);
    av_dict_free(&settings);
    return result;
}

static const char stream_protocols[] = "http,https,tcp,tls,udp,rtp,crypto";

static void demand_certificate(AVDictionary **settings) {
    av_dict_set(settings, "tls_verify", "1", 0);
    av_dict_set(settings, "ca_file", fv_trusted_certificates(), 0);
}

/* FFmpeg would not check the servers of an HLS stream's segments. */
static int open_part(AVFormatContext *format, AVIOContext **part, const char *url, int flags,
                     AVDictionary **given) {
    AVDictionary *own = NULL, **settings = given ? given : &own;
    av_dict_set(settings, "protocol_whitelist", stream_protocols, 0);
    demand_certificate(settings);
    int result = avio_open2(part, url, flags, &format->interrupt_callback, settings);
    av_dict_free(&own);
    return result;
}

static int open_stream(fv_decoder *decoder) {
    const char *url = decoder->tunnel ? fv_tunnel_url(decoder->tunnel) : decoder->source->name;
    AVDictionary *settings = NULL;
    decoder->format->io_open = open_part;
    av_dict_set(&settings, "protocol_whitelist", decoder->tunnel ? "tcp" : stream_protocols, 0);
    if (decoder->tunnel) av_dict_set(&settings, "rtsp_transport", "tcp", 0);
    av_dict_set(&settings, "rtsp_flags", "prefer_tcp", 0);
    av_dict_set(&settings, "analyzeduration", "500000", 0);
    av_dict_set_int(&settings, "rw_timeout", SILENCE_MICROSECONDS, 0);
    /* Before FFmpeg 5, RTSP's "timeout" meant waiting for a caller. */
    av_dict_set_int(&settings, LIBAVFORMAT_VERSION_MAJOR < 59 ? "stimeout" : "timeout",
                    SILENCE_MICROSECONDS, 0);
    int result = avformat_open_input(&decoder->format, url, NULL, &settings);
    av_dict_free(&settings);
    /* These two fetch their parts by themselves, from servers that nobody checks. */
    bool unchecked = result >= 0 && av_stristart(url, "https:", NULL) &&
                     av_match_name(decoder->format->iformat->name, "concat,dash");
    return unchecked ? PLAYLIST : result;
}

static int open_camera(fv_decoder *decoder, const char *pixel_format) {
    const fv_video_options *options = &decoder->source->options;
    AVDictionary *settings = NULL;
    if (options->width && options->height)
        av_dict_set(&settings, "video_size", av_asprintf("%dx%d", options->width, options->height),
                    AV_DICT_DONT_STRDUP_VAL);
    if (options->fps > 0)
        av_dict_set(&settings, "framerate", av_asprintf("%d/1000", fv_round(options->fps * 1000)),
                    AV_DICT_DONT_STRDUP_VAL);
    av_dict_set(&settings, "input_format", pixel_format, 0);
    int result = avformat_open_input(&decoder->format, decoder->source->name,
                                     av_find_input_format("video4linux2"), &settings);
    av_dict_free(&settings);
    return result;
}

static int open_format(fv_decoder *decoder, AVIOInterruptCB interrupt) {
    decoder->format = avformat_alloc_context();
    if (!decoder->format) return AVERROR(ENOMEM);
    decoder->format->interrupt_callback = interrupt;
    if (decoder->source->kind == FV_SOURCE_FILE) return open_file(decoder);
    if (decoder->source->kind == FV_SOURCE_STREAM) return open_stream(decoder);
    /* USB carries large frames at full rate only as JPEG, which not every camera offers. */
    return open_camera(decoder, "mjpeg") == 0 ? 0 : open_camera(decoder, NULL);
}

static bool is_too_big(const AVCodecParameters *parameters) {
    return (int64_t)parameters->width * parameters->height > FV_VIDEO_MAX_PIXELS;
}

/* Probing decodes a frame, so it is held to the limit too. */
static int probe_streams(AVFormatContext *format) {
    unsigned count = format->nb_streams;
    if (count == 1 && is_too_big(format->streams[0]->codecpar)) return 0;
    AVDictionary **settings = count ? av_calloc(count, sizeof(AVDictionary *)) : NULL;
    if (count && !settings) return AVERROR(ENOMEM);
    for (unsigned i = 0; i < count; i++)
        av_dict_set_int(&settings[i], "max_pixels", FV_VIDEO_MAX_PIXELS, 0);
    int result = avformat_find_stream_info(format, settings);
    for (unsigned i = 0; i < count; i++) av_dict_free(&settings[i]);
    av_free(settings);
    return result;
}

static fv_status explain_failure_to_open(const fv_source *source, int result, fv_error *err) {
    if (result == PLAYLIST)
        return fv_fail(
            err, FV_ERR_FORMAT,
            "%s: not a photo or video, but a playlist; give the video or URL that it names",
            source->name);
    /* FFmpeg also says this of a header that is nonsense. */
    if (result == AVERROR(ENOMEM) && source->kind != FV_SOURCE_FILE) return fv_out_of_memory(err);
    if (result == AVERROR(EIO) && av_stristart(source->name, "https:", NULL))
        return fv_fail(err, FV_ERR_IO,
                       "%s: cannot open the stream; check the address, and that its certificate is "
                       "trusted and bears that name. SSL_CERT_FILE names a camera's own",
                       source->name);
    if (result == AVERROR_HTTP_UNAUTHORIZED)
        return fv_fail(err, FV_ERR_IO,
                       "%s: the camera wants another user or password; write them as "
                       "USER:PASSWORD@ before the host",
                       source->name);
    if (source->kind == FV_SOURCE_CAMERA)
        return fv_fail(err, FV_ERR_IO,
                       "%s: cannot use the camera: %s; check that it is free, that you are in the "
                       "video group, and that it offers this size and rate",
                       source->name, av_err2str(result));
    if (source->kind == FV_SOURCE_STREAM)
        return fv_fail(err, FV_ERR_IO, "%s: cannot open the stream: %s; check the address",
                       source->name, av_err2str(result));
    if (result == AVERROR(EACCES))
        return fv_fail(err, FV_ERR_IO, "%s: %s", source->name, av_err2str(result));
    return fv_fail(
        err, FV_ERR_FORMAT,
        "%s: not a photo or video that Fovea can read, or a video that is cut off before its "
        "index; check that it opens elsewhere, and copy it again",
        source->name);
}

static fv_status open_codec(fv_decoder *decoder, fv_error *err) {
    const char *name = decoder->source->name;
    int index = av_find_best_stream(decoder->format, AVMEDIA_TYPE_VIDEO, -1, -1, NULL, 0);
    if (index < 0 || (decoder->format->streams[index]->disposition & AV_DISPOSITION_ATTACHED_PIC))
        return fv_fail(err, FV_ERR_FORMAT, "%s: it holds no moving picture; give a video", name);
    decoder->stream = decoder->format->streams[index];
    const AVCodecParameters *parameters = decoder->stream->codecpar;
    if (is_too_big(parameters))
        return fv_fail(err, FV_ERR_LIMIT,
                       "%s: frames of %dx%d are over %d pixels; shrink the video", name,
                       parameters->width, parameters->height, FV_VIDEO_MAX_PIXELS);

    const AVCodec *codec = avcodec_find_decoder(parameters->codec_id);
    decoder->codec = avcodec_alloc_context3(codec);
    decoder->packet = av_packet_alloc();
    if (!decoder->codec || !decoder->packet ||
        avcodec_parameters_to_context(decoder->codec, parameters) < 0)
        return fv_out_of_memory(err);
    decoder->codec->max_pixels = FV_VIDEO_MAX_PIXELS;
    int worthwhile = parameters->width * parameters->height / PIXELS_PER_DECODING_THREAD + 1;
    /* A thread often waits for the frame before its own, so twice as many keep the cores busy. */
    int threads = decoder->source->threads == 1 ? 1 : 2 * decoder->source->threads;
    decoder->codec->thread_count = FV_MIN(FV_MIN(threads, worthwhile), MAX_DECODING_THREADS);
    /* Decoding several frames at once would delay each of them. */
    if (fv_decoder_facts(decoder).live || fv_decoder_is_cramped(decoder))
        decoder->codec->thread_type = FF_THREAD_SLICE;
    if (avcodec_open2(decoder->codec, codec, NULL) < 0)
        return fv_fail(err, FV_ERR_UNSUPPORTED,
                       "%s: this FFmpeg cannot decode its %s video; convert it to H.264", name,
                       avcodec_get_name(parameters->codec_id));
    return FV_OK;
}

fv_status fv_decoder_open(const fv_source *source, AVIOInterruptCB interrupt, fv_decoder *decoder,
                          fv_error *err) {
    *decoder = (fv_decoder){.source = source};
    if (source->kind == FV_SOURCE_STREAM && av_stristart(source->name, "rtsps:", NULL)) {
        fv_status status = fv_tunnel_open(source->name, &decoder->tunnel, err);
        if (status != FV_OK) fv_error_prefix(err, "%s: cannot open the stream", source->name);
        FV_TRY(status);
    }
    int result = open_format(decoder, interrupt);
    if (result >= 0) result = probe_streams(decoder->format);
    fv_status status =
        result < 0 ? explain_failure_to_open(source, result, err) : open_codec(decoder, err);
    if (status != FV_OK) fv_decoder_close(decoder);
    return status;
}

static void note_packet(fv_decoder *decoder, const AVPacket *packet) {
    double tick = av_q2d(decoder->format->streams[packet->stream_index]->time_base);
    int64_t start = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
    if (start != AV_NOPTS_VALUE)
        decoder->last_packet_end =
            fmax(decoder->last_packet_end, ((double)start + (double)packet->duration) * tick);
    if (packet->flags & AV_PKT_FLAG_CORRUPT) decoder->damaged = true;
}

static void note_fault(fv_decoder *decoder, int result) {
    decoder->damaged |= result < 0;
    /* Not every decoder passes on why it failed. */
    size_t frame_bytes = 3 * (size_t)decoder->codec->width * (size_t)decoder->codec->height;
    if (result < 0 && frame_bytes && !fv_room_for(frame_bytes)) decoder->starved = true;
}

static void send_packet(fv_decoder *decoder) {
    int result = av_read_frame(decoder->format, decoder->packet);
    if (result == AVERROR(EAGAIN)) return;
    if (result < 0) {
        if (result != AVERROR_EOF) decoder->read_error = result;
        avcodec_send_packet(decoder->codec, NULL);
        return;
    }
    note_packet(decoder, decoder->packet);
    if (decoder->packet->stream_index == decoder->stream->index && decoder->packet->size > 0) {
        note_fault(decoder, avcodec_send_packet(decoder->codec, decoder->packet));
    }
    av_packet_unref(decoder->packet);
}

bool fv_decoder_next(fv_decoder *decoder, AVFrame *frame) {
    for (;;) {
        int result = avcodec_receive_frame(decoder->codec, frame);
        if (result == 0) break;
        if (result == AVERROR_EOF) return false;
        if (result != AVERROR(EAGAIN)) note_fault(decoder, result);
        if (result == AVERROR(ENOMEM)) return false;
        if (result == AVERROR(EAGAIN)) send_packet(decoder);
    }
    if (frame->decode_error_flags) decoder->damaged = true;
    decoder->frames++;
    return true;
}

static bool ends_early(const fv_decoder *decoder) {
    const AVFormatContext *format = decoder->format;
    if (format->duration_estimation_method != AVFMT_DURATION_FROM_STREAM) return false;
    double slack = fmax(LENGTH_SLACK_SECONDS, LENGTH_SLACK_FRAMES / fv_decoder_facts(decoder).fps);
    return (double)format->duration / AV_TIME_BASE > decoder->last_packet_end + slack;
}

fv_status fv_decoder_check_end(const fv_decoder *decoder, fv_error *err) {
    const char *name = decoder->source->name;
    if (decoder->starved)
        return fv_fail(err, FV_ERR_MEMORY,
                       "%s: out of memory for its frames; shrink the video, use fewer --threads, "
                       "or allow more memory",
                       name);
    const AVIOContext *file = decoder->format->pb;
    if (decoder->frames == 0 && decoder->source->kind == FV_SOURCE_STREAM && file &&
        !file->seekable)
        return fv_fail(err, FV_ERR_IO,
                       "%s: no frame could be read, and the server cannot seek, which most MP4 "
                       "files need; download it first",
                       name);
    if (decoder->read_error || decoder->damaged || ends_early(decoder))
        return fv_fail(err, FV_ERR_FORMAT,
                       "%s: the video is cut off or damaged, and %" PRId64
                       " frames could be read; record or copy it again",
                       name, decoder->frames);
    if (decoder->frames == 0)
        return fv_fail(err, FV_ERR_FORMAT, "%s: the video has no frames; record it again", name);
    return FV_OK;
}

/* Many files state no duration, but a web server states their size. Cameras state a huge one. */
static bool is_download(const AVFormatContext *format) {
    int64_t size = format->pb ? avio_size(format->pb) : 0;
    return size > 0 && size < INT32_MAX && !av_match_name(format->iformat->name, playlists) &&
           strcmp(format->iformat->name, "mpjpeg") != 0;
}

fv_video_facts fv_decoder_facts(const fv_decoder *decoder) {
    AVRational rate = decoder->stream->avg_frame_rate;
    if (rate.num <= 0) rate = av_guess_frame_rate(decoder->format, decoder->stream, NULL);
    float fps = (float)av_q2d(rate);
    if (!(fps > 0 && fps <= MAX_CREDIBLE_FPS)) fps = USUAL_FPS;
    double seconds = fmax((double)decoder->format->duration / AV_TIME_BASE, 0);
    fv_source_kind kind = decoder->source->kind;
    bool live = kind == FV_SOURCE_CAMERA ||
                (kind == FV_SOURCE_STREAM && seconds == 0 && !is_download(decoder->format));
    return (fv_video_facts){live, fps, (size_t)llrint(seconds * fps)};
}

bool fv_decoder_is_cramped(const fv_decoder *decoder) {
    const int64_t full_hd = 1920 * 1080;
    const AVCodecParameters *parameters = decoder->stream->codecpar;
    return (int64_t)parameters->width * parameters->height > full_hd && fv_room_is_tight();
}

const int32_t *fv_decoder_display_matrix(const fv_decoder *decoder) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
    const AVCodecParameters *parameters = decoder->stream->codecpar;
    const AVPacketSideData *side = av_packet_side_data_get(
        parameters->coded_side_data, parameters->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
    return side ? (const int32_t *)side->data : NULL;
#else
    return (const int32_t *)av_stream_get_side_data(decoder->stream, AV_PKT_DATA_DISPLAYMATRIX,
                                                    NULL);
#endif
}

void fv_decoder_close(fv_decoder *decoder) {
    av_packet_free(&decoder->packet);
    avcodec_free_context(&decoder->codec);
    avformat_close_input(&decoder->format);
    fv_recording_close(decoder->source, &decoder->file);
    fv_tunnel_close(&decoder->tunnel);
    *decoder = (fv_decoder){0};
}

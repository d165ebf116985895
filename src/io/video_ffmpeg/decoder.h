/* One connection to a source, and its frames as FFmpeg decodes them. */
#pragma once

#include "io/video/module.h"
#include "io/video_ffmpeg/tunnel.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

typedef struct {
    const fv_source *source;
    AVIOContext *file;
    fv_tunnel *tunnel;
    AVFormatContext *format;
    AVStream *stream;
    AVCodecContext *codec;
    AVPacket *packet;
    int64_t frames;
    double last_packet_end; /* Seconds, over all streams. */
    int read_error;         /* Why the packets ended, if not because the source did. */
    bool damaged, starved;  /* The second, of memory. */
} fv_decoder;

/** `source` must outlast the decoder. `interrupt` can end a wait, in this call or a later one. */
fv_status fv_decoder_open(const fv_source *source, AVIOInterruptCB interrupt, fv_decoder *decoder,
                          fv_error *err);

/** False when there are no more. */
bool fv_decoder_next(fv_decoder *decoder, AVFrame *frame);

/** After the last frame: whether the recording was whole. */
fv_status fv_decoder_check_end(const fv_decoder *decoder, fv_error *err);

fv_video_facts fv_decoder_facts(const fv_decoder *decoder);

/** Whether memory is so short that no frame should be decoded before it is needed. */
bool fv_decoder_is_cramped(const fv_decoder *decoder);

/** How the frames are to be turned for showing, or NULL. */
const int32_t *fv_decoder_display_matrix(const fv_decoder *decoder);

/** Accepts one that is zeroed, and zeroes it. */
void fv_decoder_close(fv_decoder *decoder);

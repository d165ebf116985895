#include "io/video_ffmpeg/recording.h"

#include <libavutil/avstring.h>
#include <libavutil/error.h>
#include <libavutil/mem.h>

enum { BUFFER_BYTES = 32768 };

static int read_bytes(void *stream, uint8_t *buffer, int size) {
    size_t count = fread(buffer, 1, (size_t)size, stream);
    return count ? (int)count : AVERROR_EOF;
}

static int64_t seek_bytes(void *stream, int64_t offset, int whence) {
    if (whence == AVSEEK_SIZE) return AVERROR(ENOSYS);
    /* A seek past the end is what a recording that was cut off asks for. */
    return fseeko(stream, offset, whence & ~AVSEEK_FORCE) == 0 ? ftello(stream) : AVERROR_EOF;
}

static int open_bytes(const fv_source *source, AVIOContext **file) {
    FILE *stream = fmemopen((void *)source->data, source->size, "r");
    uint8_t *buffer = av_malloc(BUFFER_BYTES);
    if (stream && buffer)
        *file = avio_alloc_context(buffer, BUFFER_BYTES, 0, stream, read_bytes, NULL, seek_bytes);
    if (*file) return 0;
    av_free(buffer);
    if (stream) fclose(stream);
    return AVERROR(ENOMEM);
}

int fv_recording_open(const fv_source *source, AVIOContext **file) {
    if (source->data) return open_bytes(source, file);
    char *url = av_asprintf("file:%s", source->name);
    int result = url ? avio_open(file, url, AVIO_FLAG_READ) : AVERROR(ENOMEM);
    av_free(url);
    return result;
}

void fv_recording_close(const fv_source *source, AVIOContext **file) {
    if (!*file) return;
    if (!source->data) {
        avio_closep(file);
        return;
    }
    fclose((*file)->opaque);
    av_free((*file)->buffer);
    avio_context_free(file);
}

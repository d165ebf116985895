#include "jobs/showing.h"

#include "base/maths.h"
#include "base/parallel.h"

#include <fovea/recognition.h>

/* More frames than this are loaded at half the size, so that they fit in memory together. */
enum { MAX_FULL_SIZE_FRAMES = 48 };

fv_status fv_showing_add(fv_showing *showing, const char *input, const fv_input *held, size_t most,
                         fv_error *err) {
    FV_SCOPED(fv_frames_close) fv_frames *frames = NULL;
    FV_TRY(fv_frames_open(input, held, FV_RECOGNITION_MAX_SIDE, &frames, err));
    size_t total = FV_MAX(fv_frames_count(frames), most);
    for (size_t kept = 0; kept < most;) {
        if (!FV_RESERVE(showing->frames, showing->capacity, showing->count + 1))
            return fv_out_of_memory(err);
        fv_frame *frame = &showing->frames[showing->count];
        bool found;
        FV_TRY(fv_frames_next(frames, frame, &found, err));
        if (!found) break;
        if (frame->index * most < kept * total) {
            fv_frame_free(frame);
            continue;
        }
        kept++;
        showing->count++;
    }
    return FV_OK;
}

typedef struct {
    fv_showing *showing;
    bool masks;
} loading;

static fv_status load_frame(void *context, size_t index, fv_error *err) {
    const loading *work = context;
    fv_frame *frame = &work->showing->frames[index];
    if (work->showing->count > MAX_FULL_SIZE_FRAMES) frame->max_side = FV_RECOGNITION_MAX_SIDE / 2;
    FV_TRY(fv_frame_load(frame, err));
    fv_status status = work->masks ? fv_frame_load_mask(frame, err) : FV_OK;
    if (status != FV_OK) fv_photo_free(&frame->photo);
    return status;
}

fv_status fv_showing_load(fv_showing *showing, bool masks, size_t *failed, fv_error *err) {
    fv_status status = fv_parallel_try(showing->count, load_frame, &(loading){showing, masks}, err);
    *failed = 0;
    while (*failed < showing->count && showing->frames[*failed].photo.picture.pixels) ++*failed;
    return status;
}

void fv_showing_free(fv_showing *showing) {
    for (size_t i = 0; i < showing->count; i++) fv_frame_free(&showing->frames[i]);
    fv_free(showing->frames);
    *showing = (fv_showing){0};
}

#include "pursuit/tracker.h"

#include "base/alloc.h"
#include "base/box.h"
#include "image/colour.h"
#include "pursuit/correlation.h"
#include "pursuit/mean_shift.h"

#include <math.h>

enum { MIN_BOX_SIDE = 2 };

struct fv_tracker {
    fv_image size; /* Has no pixels. */
    fv_correlation *correlation;
    fv_mean_shift *mean_shift;
};

fv_status fv_check_next_frame(const fv_image *frame, fv_image *first, fv_error *err) {
    FV_TRY(fv_image_check(frame, err));
    if (frame->width < FV_PURSUIT_MIN_SIDE || frame->height < FV_PURSUIT_MIN_SIDE)
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "frames of %dx%d are too small to follow anything; the least side is %d",
                       frame->width, frame->height, FV_PURSUIT_MIN_SIDE);
    if (!first->width) *first = (fv_image){.width = frame->width, .height = frame->height};
    if (frame->width != first->width || frame->height != first->height)
        return fv_fail(err, FV_ERR_ARGUMENT, "a frame of %dx%d came after frames of %dx%d",
                       frame->width, frame->height, first->width, first->height);
    return FV_OK;
}

static fv_status start(fv_tracker *tracker, const fv_image *frame, fv_box box, fv_method method,
                       fv_error *err) {
    FV_TRY(fv_check_next_frame(frame, &tracker->size, err));
    fv_box inside = fv_box_clip(box, frame->width, frame->height);
    if (!isfinite(box.x + box.y + box.w + box.h) || inside.w < MIN_BOX_SIDE ||
        inside.h < MIN_BOX_SIDE)
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "the box %g,%g,%g,%g must cover at least %dx%d pixels of the %dx%d frame",
                       (double)box.x, (double)box.y, (double)box.w, (double)box.h, MIN_BOX_SIDE,
                       MIN_BOX_SIDE, frame->width, frame->height);
    if (method == FV_METHOD_PAPER)
        return fv_mean_shift_create(frame, inside, &tracker->mean_shift, err);
    FV_SCOPED(fv_image_free) fv_image rgb = {0};
    if (frame->channels == 1) FV_TRY(fv_to_rgb(frame, &rgb, err));
    return fv_correlation_create(rgb.pixels ? &rgb : frame, inside, &tracker->correlation, err);
}

fv_status fv_tracker_create(const fv_image *frame, fv_box box, fv_method method,
                            fv_tracker **tracker, fv_error *err) {
    *tracker = NULL;
    fv_tracker *made = fv_alloc_zero(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    fv_status status = start(made, frame, box, method, err);
    if (status == FV_OK)
        *tracker = made;
    else
        fv_tracker_destroy(made);
    return status;
}

fv_status fv_tracker_update(fv_tracker *tracker, const fv_image *frame, fv_track *track,
                            fv_error *err) {
    FV_TRY(fv_check_next_frame(frame, &tracker->size, err));
    if (tracker->mean_shift) return fv_mean_shift_update(tracker->mean_shift, frame, track, err);
    FV_SCOPED(fv_image_free) fv_image rgb = {0};
    if (frame->channels == 1) FV_TRY(fv_to_rgb(frame, &rgb, err));
    return fv_correlation_update(tracker->correlation, rgb.pixels ? &rgb : frame, track, err);
}

void fv_tracker_destroy(fv_tracker *tracker) {
    if (!tracker) return;
    fv_free(tracker->correlation);
    fv_mean_shift_destroy(tracker->mean_shift);
    fv_free(tracker);
}

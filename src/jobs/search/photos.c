#include "jobs/search/photos.h"

#include "base/box.h"
#include "base/maths.h"
#include "codec/codec.h"
#include "image/colour.h"
#include "image/resize.h"
#include "io/file.h"

enum { THUMBNAIL_QUALITY = 80 };

/* How many times larger than the box a thumbnail's window is. */
static const float surroundings = 1.9f;

static fv_status mark(fv_image *picture, fv_box box, bool found, const char *label, fv_error *err) {
    FV_SCOPED(fv_sketch_free) fv_sketch sketch = {0};
    fv_sketch_mark(&sketch, picture, box, found ? FV_FOUND_COLOUR : FV_GUESS_COLOUR, !found, label);
    return fv_sketch_paint(&sketch, NULL, picture, err);
}

fv_status fv_object_photo(const fv_search_object *object, fv_image *picture, fv_error *err) {
    FV_OWNED char *label = fv_format("%s%s", object->name, object->found ? "" : "? (unverified)");
    if (!label) return fv_out_of_memory(err);
    FV_TRY(fv_to_rgb(&object->photo.picture, picture, err));
    fv_status status = mark(picture, object->photo.box, object->found, label, err);
    if (status != FV_OK) fv_image_free(picture);
    return status;
}

/* The start of a stretch of `length` that is centred on `middle`, as far as `whole` allows. */
static float centred(float middle, float length, int whole) {
    return floorf(FV_CLAMP(middle - length / 2, 0, (float)whole - length));
}

static fv_box window_round(fv_box box, const fv_image *picture) {
    const float aspect = (float)FV_THUMBNAIL_WIDTH / FV_THUMBNAIL_HEIGHT;
    float wanted = FV_MAX(surroundings * FV_MAX(box.w, box.h * aspect), FV_THUMBNAIL_WIDTH / 3.0f);
    float width = floorf(FV_MIN(wanted, (float)picture->width));
    float height = floorf(FV_MIN(wanted / aspect, (float)picture->height));
    return (fv_box){centred(box.x + box.w / 2, width, picture->width),
                    centred(box.y + box.h / 2, height, picture->height), width, height};
}

fv_status fv_object_thumbnail(const fv_search_object *object, fv_bytes *jpeg, fv_error *err) {
    FV_SCOPED(fv_image_free) fv_image resized = {0};
    FV_SCOPED(fv_image_free) fv_image thumbnail = {0};
    fv_box box = object->photo.box, window = window_round(box, &object->photo.picture);
    fv_image part = fv_image_window(&object->photo.picture, window);
    float factor = FV_MIN(FV_THUMBNAIL_WIDTH / window.w, FV_THUMBNAIL_HEIGHT / window.h);
    FV_TRY(fv_resize_by(&part, factor, &resized, err));
    FV_TRY(fv_to_rgb(&resized, &thumbnail, err));
    box.x -= window.x;
    box.y -= window.y;
    FV_TRY(mark(&thumbnail, fv_box_between(box, &part, &thumbnail), object->found, NULL, err));
    return fv_jpeg_encode(&thumbnail, THUMBNAIL_QUALITY, jpeg, err);
}

#include "jobs/search/photos.h"

#include "base/box.h"
#include "base/maths.h"
#include "codec/codec.h"
#include "image/colour.h"
#include "image/resize.h"
#include "io/file.h"

enum { THUMBNAIL_QUALITY = 80 };

/* How many times larger than the box a thumbnail's window is. */
static const float usual_view = 1.6f, least_view = 1.12f;
/* In its pixels. A page shows it at less than half its size. */
static const float thumbnail_stroke = 5;

static uint32_t colour_of(const fv_search_object *object) {
    return object->found ? FV_FOUND_COLOUR : FV_GUESS_COLOUR;
}

fv_status fv_object_photo(const fv_search_object *object, fv_image *picture, fv_error *err) {
    FV_SCOPED(fv_sketch_free) fv_sketch sketch = {0};
    FV_OWNED char *label = fv_format("%s%s", object->name, object->found ? "" : "? (unverified)");
    if (!label) return fv_out_of_memory(err);
    FV_TRY(fv_to_rgb(&object->photo.picture, picture, err));
    fv_sketch_mark(&sketch, picture, object->photo.box, colour_of(object), !object->found, label);
    fv_status status = fv_sketch_paint(&sketch, NULL, picture, err);
    if (status != FV_OK) fv_image_free(picture);
    return status;
}

/* The start of a stretch of `length` that is centred on `middle`, as far as `whole` allows. */
static float centred(float middle, float length, int whole) {
    return floorf(FV_CLAMP(middle - length / 2, 0, (float)whole - length));
}

/* It has the thumbnail's shape, unless the picture is too narrow to show the whole box so. */
static fv_box window_round(fv_box box, const fv_image *picture) {
    const float aspect = (float)FV_THUMBNAIL_WIDTH / FV_THUMBNAIL_HEIGHT;
    float across = (float)picture->width, down = (float)picture->height;
    float wanted = FV_MAX(usual_view * FV_MAX(box.w, box.h * aspect), FV_THUMBNAIL_WIDTH / 3.0f);
    float fitting = FV_MIN(wanted, FV_MIN(across, down * aspect));
    float width = ceilf(FV_MIN(FV_MAX(fitting, least_view * box.w), across));
    float height = ceilf(FV_MIN(FV_MAX(fitting / aspect, least_view * box.h), down));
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
    box = fv_box_pad(fv_box_between(box, &part, &thumbnail), thumbnail_stroke);
    FV_SCOPED(fv_sketch_free) fv_sketch sketch = {0};
    fv_sketch_add(&sketch, (fv_shape){FV_SHAPE_BOX, box, colour_of(object),
                                      .stroke = thumbnail_stroke, .dashed = !object->found});
    FV_TRY(fv_sketch_paint(&sketch, NULL, &thumbnail, err));
    return fv_jpeg_encode(&thumbnail, THUMBNAIL_QUALITY, jpeg, err);
}

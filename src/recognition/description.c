#include "recognition/description.h"

#include "base/box.h"
#include "base/maths.h"
#include "features/nearest.h"

#include <stdlib.h>
#include <string.h>

const fv_cache_tag fv_part_tags[FV_PART_COUNT] = {{"look", 1},           {"relit", 1},
                                                  {"sift", 1},           {"templates", 1},
                                                  {"dinov2 cut out", 1}, {"dinov2 in place", 1}};

enum { MOST_ON_OBJECT = 400, MOST_AROUND = 50 };

/* Features are found as if the object's mean side had this many pixels. */
static const float FEATURE_DETAIL = 420;

/* Bounds on a cache's numbers, well outside those of any real view. */
static const float FAR = 1e6f, SLIGHT = 1e-3f;

/* The points follow it, and then the descriptors. */
typedef struct {
    uint32_t on_object, count;
} keypoints_header;

static size_t keypoints_size(size_t count) {
    return sizeof(keypoints_header) + count * (sizeof(fv_keypoint) + FV_SIFT_DIMENSIONS);
}

fv_features fv_description_features(const fv_description *description, bool all) {
    keypoints_header *header = (keypoints_header *)description->parts[FV_PART_KEYPOINTS].data;
    if (!header) return (fv_features){0};
    fv_keypoint *points = (fv_keypoint *)(header + 1);
    return (fv_features){points, (uint8_t *)(points + header->count),
                         all ? header->count : header->on_object};
}

float fv_description_size(const fv_description *description) {
    return sqrtf(fv_box_area(fv_description_look(description)->box));
}

bool fv_part_is_needed(fv_part part, const fv_recognition_options *options) {
    if (part == FV_PART_KEYPOINTS) return options->features & FV_FEATURE_SIFT;
    if (part == FV_PART_TEMPLATES)
        return !options->naming_only && options->features != FV_FEATURE_SIFT;
    if (part == FV_PART_IN_PLACE && options->naming_only) return false;
    return part == FV_PART_LOOK || part == FV_PART_RELIT || options->features & FV_FEATURE_DINOV2;
}

static bool all_within(const float *values, size_t count, float low, float high) {
    int outside = 0;
    for (size_t i = 0; i < count; i++) outside |= !(values[i] >= low) | !(values[i] <= high);
    return !outside;
}

static bool within(float value, float low, float high) {
    return all_within(&value, 1, low, high);
}

static bool is_near(float x, float y) {
    return within(x, -FAR, FAR) && within(y, -FAR, FAR);
}

static bool look_is_sound(const fv_look *look) {
    return is_near(look->box.x, look->box.y) && within(look->box.w, 1, FAR) &&
           within(look->box.h, 1, FAR) && within(look->outline, 0, 1) &&
           all_within(look->histogram.values, FV_HISTOGRAM_DIMENSIONS, 0, FAR);
}

static bool templates_are_sound(const fv_template *templates) {
    bool sound = true;
    for (const fv_template *it = templates; it < templates + FV_TEMPLATES; it++)
        sound &= all_within(it->reach, FV_GRID_CELLS, 0, 1) &&
                 all_within(it->body, FV_GRID_CELLS, 0, 1) &&
                 all_within(it->gaps, FV_GRID_CELLS, 0, FAR) &&
                 within(it->gap_area, -SLIGHT, FAR) && within(it->aspect, -FAR, FAR) &&
                 is_near(it->pose.across.x, it->pose.across.y) &&
                 is_near(it->pose.down.x, it->pose.down.y) &&
                 is_near(it->pose.origin.x, it->pose.origin.y) &&
                 fabsf(fv_affine_determinant(it->pose)) >= 1 / FAR;
    return sound;
}

static bool keypoints_are_sound(const fv_bytes *bytes) {
    const keypoints_header *header = (const keypoints_header *)bytes->data;
    if (bytes->size < sizeof *header || header->on_object > header->count ||
        bytes->size != keypoints_size(header->count))
        return false;
    fv_description alone = {.parts[FV_PART_KEYPOINTS] = *bytes};
    fv_features features = fv_description_features(&alone, true);
    bool sound = true;
    for (const fv_keypoint *it = features.points; it < features.points + features.count; it++)
        sound &=
            is_near(it->x, it->y) && within(it->scale, SLIGHT, FAR) && within(it->angle, -FAR, FAR);
    return sound && fv_descriptors_check(features.descriptors, features.count, NULL) == FV_OK;
}

/* Any value of the parts in fixed point is safe to compute with. */
static bool part_is_sound(fv_part part, const fv_bytes *bytes) {
    const void *data = bytes->data;
    if (part == FV_PART_LOOK) return bytes->size == sizeof(fv_look) && look_is_sound(data);
    if (part == FV_PART_RELIT) return bytes->size == sizeof(fv_relit);
    if (part == FV_PART_TEMPLATES)
        return bytes->size == FV_TEMPLATES * sizeof(fv_template) && templates_are_sound(data);
    if (part == FV_PART_KEYPOINTS) return keypoints_are_sound(bytes);
    return bytes->size == sizeof(fv_embedding);
}

bool fv_cache_is_needed(int cache, const fv_recognition_options *options) {
    return cache < FV_PART_COUNT ? fv_part_is_needed((fv_part)cache, options)
                                 : options->features & fv_custom_bit(cache - FV_PART_COUNT);
}

fv_cache_tag fv_tag_of_cache(int cache) {
    return cache < FV_PART_COUNT ? fv_part_tags[cache] : fv_custom_tag(cache - FV_PART_COUNT);
}

bool fv_cache_is_sound(int cache, const fv_bytes *bytes) {
    if (cache < FV_PART_COUNT) return part_is_sound((fv_part)cache, bytes);
    return bytes->size == fv_custom_descriptor(cache - FV_PART_COUNT)->length * sizeof(float);
}

static fv_status allocate(fv_bytes *part, size_t size, fv_error *err) {
    *part = (fv_bytes){fv_alloc_zero(size, 1), size};
    return part->data ? FV_OK : fv_out_of_memory(err);
}

typedef struct {
    bool around;
    float strength;
    size_t index;
} ranked_point;

static int object_then_strongest(const void *first, const void *second) {
    const ranked_point *a = first, *b = second;
    if (a->around != b->around) return FV_ORDER(a->around, b->around);
    return a->strength != b->strength ? FV_ORDER(b->strength, a->strength)
                                      : FV_ORDER(a->index, b->index);
}

/* A feature at a corner or on the outline lies just beside the mask. */
static bool touches_mask(const fv_image *mask, fv_keypoint point) {
    for (int i = 0; i < 9; i++) {
        int across = i % 3 - 1, down = i / 3 - 1;
        int x = (int)(point.x + (float)across * point.scale);
        int y = (int)(point.y + (float)down * point.scale);
        if (fv_image_row(mask, FV_CLAMP(y, 0, mask->height - 1))[FV_CLAMP(x, 0, mask->width - 1)])
            return true;
    }
    return false;
}

static fv_status describe_keypoints(const fv_picture *picture, const fv_image *mask,
                                    fv_description *description, fv_error *err) {
    float side = fv_description_size(description);
    FV_SCOPED(fv_features_free) fv_features found = {0};
    FV_TRY(fv_picture_features(picture, FEATURE_DETAIL / side, NULL, 0, &found, err));
    FV_OWNED ranked_point *ranked = fv_alloc(found.count, sizeof *ranked);
    if (!ranked) return fv_out_of_memory(err);
    size_t inside = 0;
    for (size_t i = 0; i < found.count; i++) {
        fv_keypoint point = found.points[i];
        /* Large features outlast distance and blur. */
        ranked[i] =
            (ranked_point){!touches_mask(mask, point), point.strength * sqrtf(point.scale), i};
        inside += !ranked[i].around;
    }
    qsort(ranked, found.count, sizeof *ranked, object_then_strongest);

    size_t on_object = FV_MIN(inside, MOST_ON_OBJECT);
    size_t count = on_object + FV_MIN(found.count - inside, MOST_AROUND);
    fv_bytes *part = &description->parts[FV_PART_KEYPOINTS];
    FV_TRY(allocate(part, keypoints_size(count), err));
    *(keypoints_header *)part->data = (keypoints_header){(uint32_t)on_object, (uint32_t)count};
    fv_features kept = fv_description_features(description, true);
    for (size_t i = 0; i < count; i++) {
        size_t from = ranked[i < on_object ? i : inside + i - on_object].index;
        kept.points[i] = found.points[from];
        memcpy(kept.descriptors + i * FV_SIFT_DIMENSIONS,
               found.descriptors + from * FV_SIFT_DIMENSIONS, FV_SIFT_DIMENSIONS);
    }
    return FV_OK;
}

static fv_status describe_part(fv_part part, const fv_model *model, const fv_picture *picture,
                               const fv_image *mask, fv_description *description, fv_error *err) {
    fv_bytes *bytes = &description->parts[part];
    const fv_look *look = fv_description_look(description);
    switch (part) {
    case FV_PART_LOOK:
        FV_TRY(allocate(bytes, sizeof(fv_look), err));
        return fv_look_from_mask(picture, mask, (fv_look *)bytes->data, err);
    case FV_PART_RELIT:
        FV_TRY(allocate(bytes, sizeof(fv_relit), err));
        return fv_relit_describe(&picture->pyramid, fv_affine_onto(look->box), &look->silhouette,
                                 (fv_relit *)bytes->data, err);
    case FV_PART_TEMPLATES:
        FV_TRY(allocate(bytes, FV_TEMPLATES * sizeof(fv_template), err));
        return fv_templates_create(&picture->pyramid, look->box, &look->silhouette,
                                   (fv_template *)bytes->data, err);
    case FV_PART_KEYPOINTS:
        return describe_keypoints(picture, mask, description, err);
    default:
        FV_TRY(allocate(bytes, sizeof(fv_embedding), err));
        return (part == FV_PART_CUT_OUT ? fv_embed_cut_out : fv_embed_in_place)(
            model, fv_picture_image(picture), mask, (fv_embedding *)bytes->data, err);
    }
}

fv_status fv_description_complete(fv_description *description, const fv_stored_view *stored,
                                  const fv_recognition_options *options, fv_error *err) {
    FV_SCOPED(fv_view_free) fv_view view = {0};
    FV_SCOPED(fv_picture_free) fv_picture picture = {0};
    FV_TRY(fv_view_decode(stored, &view, err));
    FV_TRY(fv_picture_create(&view.picture, SIZE_MAX, &picture, err));
    for (fv_part part = 0; part < FV_PART_COUNT; part++)
        if (fv_part_is_needed(part, options) && !description->parts[part].data)
            FV_TRY(describe_part(part, options->model, &picture, &view.mask, description, err));
    return fv_vectors_from_mask(options->features, &picture, &view.mask, &description->vectors,
                                err);
}

void fv_description_free(fv_description *description) {
    for (fv_part part = 0; part < FV_PART_COUNT; part++) fv_bytes_free(&description->parts[part]);
    fv_vectors_free(&description->vectors);
}

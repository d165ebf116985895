#include "attention/detectors.h"

#include "attention/objectness.h"
#include "attention/saliency.h"
#include "base/alloc.h"
#include "base/maths.h"
#include "base/parallel.h"
#include "image/resize.h"

/* Neither paper gives MSER's settings. These are lenient, since later stages judge the blobs. */
enum { DELTA = 3, MIN_AREA = 24, MIN_AREAS_IN_MAP = 40 };
static const float MAX_VARIATION = 1, MIN_DIVERSITY = 0.2f;

static fv_mser_options lenient(const fv_image *map, bool dark, float max_share) {
    int area = (int)fv_image_area(map);
    return (fv_mser_options){.dark = dark,
                             .delta = DELTA,
                             .min_area = FV_MIN(MIN_AREA, area / MIN_AREAS_IN_MAP + 1),
                             .max_area = (int)(max_share * (float)area),
                             .max_variation = MAX_VARIATION,
                             .min_diversity = MIN_DIVERSITY};
}

static fv_status to_levels(const fv_plane *plane, float gain, float offset, fv_image *levels,
                           fv_error *err) {
    FV_TRY(fv_image_alloc(plane->width, plane->height, 1, levels, err));
    const float *restrict values = plane->values;
    uint8_t *restrict pixels = levels->pixels;
    for (size_t i = 0, area = fv_plane_area(plane); i < area; i++)
        pixels[i] = (uint8_t)FV_CLAMP(values[i] * gain + offset, 0, UINT8_MAX);
    return FV_OK;
}

/* The map is enlarged so that boxes fall between its pixels. */
enum { ENLARGEMENT = 2 };
/* A blob must have this many times the mean saliency, which noise does not reach. */
static const float ABOVE_MEAN = 2;
static const float MIN_SALIENCY = 1, HALF_SCORE_SALIENCY = 10, MAX_SALIENT_SHARE = 0.5f;

fv_status fv_detect_salient_blobs(const fv_image *picture, int width, int height, fv_blobs *blobs,
                                  fv_error *err) {
    FV_SCOPED(fv_plane_free) fv_plane small = {0}, map = {0};
    FV_SCOPED(fv_image_free) fv_image levels = {0};
    FV_SCOPED(fv_msers_free) fv_msers msers = {0};
    FV_TRY(
        fv_saliency_map(picture, fv_saliency_side(width), fv_saliency_side(height), &small, err));
    FV_TRY(
        fv_resize_plane(&small, ENLARGEMENT * small.width, ENLARGEMENT * small.height, &map, err));
    float peak = MIN_SALIENCY, total = 0;
    for (size_t i = 0; i < fv_plane_area(&map); i++) {
        peak = FV_MAX(peak, map.values[i]);
        total += map.values[i];
    }
    float least = fmaxf(ABOVE_MEAN * total / (float)fv_plane_area(&map), MIN_SALIENCY);
    FV_TRY(to_levels(&map, UINT8_MAX / peak, 0, &levels, err));
    fv_mser_options options = lenient(&levels, false, MAX_SALIENT_SHARE);
    FV_TRY(fv_mser_find(&levels, &options, &msers, err));
    for (size_t i = 0; i < msers.count; i++) {
        float saliency = (float)msers.items[i].level * peak / UINT8_MAX;
        if (saliency < least) continue;
        float score = saliency / (saliency + HALF_SCORE_SALIENCY);
        FV_TRY(fv_blobs_append(blobs, &msers.items[i], score, &levels, picture, err));
    }
    return FV_OK;
}

static const float MAX_OBJECT_SHARE = 0.8f;

/* Each cue is turned into grey levels on a fixed scale, so that faint things stay faint. */
static const struct {
    fv_cue cue;
    float gain, offset;
    bool dark;
} SEARCHES[] = {
    {FV_CUE_SALIENCY, 40, 0, false}, {FV_CUE_BARRIER, 3, 0, false}, {FV_CUE_L, 2.55f, 0, false},
    {FV_CUE_L, 2.55f, 0, true},      {FV_CUE_A, 2, 128, false},     {FV_CUE_A, 2, 128, true},
    {FV_CUE_B, 2, 128, false},       {FV_CUE_B, 2, 128, true},
};

typedef struct {
    fv_cues cues;
    fv_msers msers[FV_COUNT(SEARCHES)];
    float *scores[FV_COUNT(SEARCHES)];
} object_search;

static void free_search(object_search *search) {
    fv_cues_free(&search->cues);
    for (size_t i = 0; i < FV_COUNT(SEARCHES); i++) {
        fv_msers_free(&search->msers[i]);
        fv_free(search->scores[i]);
    }
}

static fv_status search_cue(void *context, size_t index, fv_error *err) {
    object_search *search = context;
    fv_msers *msers = &search->msers[index];
    FV_SCOPED(fv_image_free) fv_image levels = {0};
    FV_TRY(to_levels(&search->cues.planes[SEARCHES[index].cue], SEARCHES[index].gain,
                     SEARCHES[index].offset, &levels, err));
    fv_mser_options options = lenient(&levels, SEARCHES[index].dark, MAX_OBJECT_SHARE);
    FV_TRY(fv_mser_find(&levels, &options, msers, err));
    search->scores[index] = fv_alloc(msers->count, sizeof(float));
    if (!search->scores[index]) return fv_out_of_memory(err);
    return fv_objectness(&search->cues, msers, search->scores[index], err);
}

fv_status fv_detect_object_blobs(const fv_image *picture, int width, int height, fv_blobs *blobs,
                                 fv_error *err) {
    FV_SCOPED(free_search) object_search search = {0};
    FV_TRY(fv_cues_make(picture, width, height, &search.cues, err));
    FV_TRY(fv_parallel_try(FV_COUNT(SEARCHES), search_cue, &search, err));
    for (size_t s = 0; s < FV_COUNT(SEARCHES); s++)
        for (size_t i = 0; i < search.msers[s].count; i++)
            if (search.scores[s][i] > 0)
                FV_TRY(fv_blobs_append(blobs, &search.msers[s].items[i], search.scores[s][i],
                                       &search.cues.colours, picture, err));
    return FV_OK;
}

/* All that is worked out from a scene once, whatever is sought in it. */
#pragma once

#include "base/box.h"
#include "features/appearance/edge_map.h"
#include "recognition/recognizer.h"

#define FV_EDGE_LEVELS 6

/** Pixels are binned twice as finely in chroma as an appearance is. */
enum { FV_FINE_SIDE = 2 * FV_CHROMA_SIDE - 1 };
enum { FV_FINE_BINS = FV_FINE_SIDE * FV_FINE_SIDE * FV_COLOUR_LEVELS };

typedef struct {
    fv_picture picture; /**< Poses and features are in its pixels. */
    fv_features features;
    fv_picture coarse; /**< A smaller copy. Windows slide over it, and are in its pixels. */
    fv_edge_map edges[FV_EDGE_LEVELS]; /**< Of the coarse pyramid's levels. */
    int edge_levels;
    uint16_t *bins;       /**< Each coarse pixel's fine colour bin. */
    fv_token_grid tokens; /**< Of the whole frame; empty without DINOv2. */
    fv_image outline;     /**< Of what the coarse picture is mainly of; made with the edges. */
    float colours[FV_COLOUR_BINS]; /**< The scene's share of each of an appearance's bins. */
} fv_survey;

/** Free the scene even if this fails. It must not be moved. */
fv_status fv_survey_create(const fv_recognizer *recognizer, const fv_image *image, fv_survey *scene,
                           fv_error *err);
void fv_survey_free(fv_survey *scene);

static inline fv_box fv_survey_to_coarse(const fv_survey *scene, fv_box box) {
    return fv_box_scale(box, scene->coarse.shrink.x, scene->coarse.shrink.y);
}

/** The edges in a window, at the level of detail that suits its size. */
void fv_survey_grid(const fv_survey *scene, fv_box window, fv_edge_grid *grid);

/** The four bins of an appearance that share a fine bin equally; some may be the same one. */
static inline void fv_fine_bin_parents(int fine, int parents[4]) {
    int level = fine % FV_COLOUR_LEVELS, chroma = fine / FV_COLOUR_LEVELS;
    for (int corner = 0; corner < 4; corner++) {
        int u = (chroma / FV_FINE_SIDE + corner / 2) / 2,
            v = (chroma % FV_FINE_SIDE + corner % 2) / 2;
        parents[corner] = (u * FV_CHROMA_SIDE + v) * FV_COLOUR_LEVELS + level;
    }
}

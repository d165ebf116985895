/* An object as DINOv2 sees it. */
#pragma once

#include "features/embedding/tokens.h"

#define FV_EMBEDDING_PARTS 16

typedef struct {
    fv_token whole;                     /**< The class token. */
    fv_token mean;                      /**< Of the patches on the object. */
    fv_token parts[FV_EMBEDDING_PARTS]; /**< The same, for each of 4 x 4 cells that it reaches. */
    uint32_t part_count;
} fv_embedding;

/** Patches for an object in its place. It is few, since a scene has many places to try. */
#define FV_IN_PLACE_PATCHES 64

/** The box that is described for an object in `box`. */
fv_box fv_embedding_crop(fv_box box, const fv_image *picture);

/** `cover` has a pixel for each patch: how much of it the object covers. */
void fv_embedding_pool(const fv_token_grid *grid, const fv_image *cover, fv_embedding *embedding);

/** Of the object alone, closely: all outside the mask is made grey. The picture is RGB. */
fv_status fv_embed_cut_out(const fv_model *model, const fv_image *picture, const fv_image *mask,
                           fv_embedding *embedding, fv_error *err);

/** Of the object as it stands, for comparing with places whose outline is only a guess. Cutting
 *  along a guess would give any blob the object's shape. */
fv_status fv_embed_in_place(const fv_model *model, const fv_image *picture, const fv_image *mask,
                            fv_embedding *embedding, fv_error *err);

/** The mean of the class tokens' cosine and the mean tokens'. */
float fv_embedding_likeness(const fv_embedding *a, const fv_embedding *b);

/** The cosine of one token with the part that is most like it. */
float fv_embedding_nearest_part(const fv_embedding *embedding, const fv_token *token);

/** The mean cosine of each part with its nearest in the other, both ways. */
float fv_embedding_parts_cosine(const fv_embedding *a, const fv_embedding *b);

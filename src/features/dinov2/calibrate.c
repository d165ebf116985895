#include "features/dinov2/calibrate.h"

#include "base/maths.h"
#include "base/random.h"
#include "features/dinov2/forward.h"
#include "image/image.h"

#include <string.h>

enum { PICTURES = 4, SIDE = 7 * FV_MODEL_PATCH, LEAVES = 200, MAX_TINT = 75 };

/* The "dead leaves" model of natural scenes: ever smaller discs of muted colours, one on another.
 */
static void drop_leaves(const fv_image *picture, int leaves, fv_random *random) {
    for (int leaf = 1; leaf <= leaves; leaf++) {
        float cx = fv_random_uniform(random, 0, SIDE), cy = fv_random_uniform(random, 0, SIDE);
        float radius = 1 + fv_random_uniform(random, 0, SIDE) / sqrtf((float)(2 * leaf));
        size_t grey = fv_random_below(random, UINT8_MAX - MAX_TINT);
        uint8_t colour[3];
        for (int c = 0; c < 3; c++) colour[c] = (uint8_t)(grey + fv_random_below(random, MAX_TINT));
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++)
                if (fv_square((float)x - cx) + fv_square((float)y - cy) < fv_square(radius))
                    memcpy(fv_image_row(picture, y) + 3 * x, colour, sizeof colour);
    }
}

fv_status fv_dinov2_calibrate(const fv_model *model, fv_loudness *loudness, fv_error *err) {
    for (unsigned i = 0; i < PICTURES; i++) {
        FV_SCOPED(fv_image_free) fv_image picture = {0};
        FV_TRY(fv_image_create(SIDE, SIDE, 3, &picture, err));
        fv_random random = fv_random_seeded(0, i);
        drop_leaves(&picture, LEAVES >> 2 * i, &random); /* From busy to nearly plain. */
        FV_SCOPED(fv_dinov2_batch_free) fv_dinov2_batch batch = {0};
        FV_TRY(fv_dinov2_forward(model, &(fv_dinov2_crop){.image = picture}, 1, loudness, &batch,
                                 err));
    }
    return FV_OK;
}

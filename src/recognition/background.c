/* Overlapping shapes with a power law of sizes, the "dead leaves" of Lee, Mumford and Huang (2001),
 * have the edges, corners and blobs of real photographs. */
#include "recognition/background.h"

#include "base/affine.h"
#include "base/error.h"
#include "base/maths.h"
#include "base/random.h"
#include "image/image.h"

enum { SIDE = 256, LEAVES = 2200, FEATURES = 1200 };

static void drop_leaf(const fv_image *ground, fv_random *random) {
    float radius = FV_MIN(2.2f / sqrtf(fv_random_uniform(random, 1e-4f, 1)), 30);
    float thinness = fv_random_uniform(random, 1, 3);
    fv_affine turn =
        fv_affine_turn(1 / (radius * sqrtf(thinness)), fv_random_uniform(random, 0, FV_PI));
    int centre_x = (int)fv_random_below(random, SIDE),
        centre_y = (int)fv_random_below(random, SIDE);
    uint8_t grey = (uint8_t)fv_random_bits(random);
    bool round = fv_random_bits(random) & 1;
    int reach = (int)(radius * 2) + 1;
    for (int y = FV_MAX(centre_y - reach, 0); y < FV_MIN(centre_y + reach, SIDE); y++)
        for (int x = FV_MAX(centre_x - reach, 0); x < FV_MIN(centre_x + reach, SIDE); x++) {
            fv_spot at =
                fv_affine_apply(turn, (fv_spot){(float)(x - centre_x), (float)(y - centre_y)});
            float along = at.x * at.x, across = fv_square(at.y * thinness);
            if ((round ? along + across : FV_MAX(along, across)) < 1)
                fv_image_row(ground, y)[x] = grey;
        }
}

fv_status fv_background_features(uint64_t sheet, fv_features *features, fv_error *err) {
    FV_SCOPED(fv_image_free) fv_image ground = {0};
    FV_TRY(fv_image_create(SIDE, SIDE, 1, &ground, err));
    fv_random random = fv_random_seeded(0, sheet);
    for (int i = 0; i < LEAVES; i++) drop_leaf(&ground, &random);
    fv_sift_options options = fv_sift_defaults();
    options.max_features = FEATURES;
    return fv_sift(&ground, &options, features, err);
}

fv_status fv_background_create(fv_descriptor_set **background, fv_error *err) {
    FV_SCOPED(fv_features_free) fv_features features = {0};
    FV_TRY(fv_background_features(0, &features, err));
    return fv_descriptor_set_create(features.descriptors, features.count, background, err);
}

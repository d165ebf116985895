#include "io/alpha.h"

#include "image/image.h"

enum { HALF_OPAQUE = 128 };

/* Less transparency than this is a rounded corner or a border, and outlines no object. */
static const double min_cut_away_share = 0.02;

void fv_alpha_to_mask(fv_image *alpha) {
    size_t area = fv_image_area(alpha), opaque = 0;
    for (size_t i = 0; i < area; i++) {
        opaque += alpha->pixels[i] >= HALF_OPAQUE;
        alpha->pixels[i] = alpha->pixels[i] >= HALF_OPAQUE ? UINT8_MAX : 0;
    }
    if (opaque == 0 || (double)(area - opaque) < min_cut_away_share * (double)area)
        fv_image_free(alpha);
}

/* Accurate keypoint localisation: Lowe (IJCV 2004), section 4. */
#include "base/maths.h"
#include "features/sift_stages.h"

/* Section 4.1: the largest ratio of principal curvatures, r. */
static const float MAX_ELONGATION = 10;

/* Lowe fits again at the next sample when an offset passes 0.5. We keep the first fit up to a whole
 * sample: that needs no more rows in the cache, and two peaks can never merge into duplicates. */
static const float MAX_OFFSET = 1;

bool fv_sift_refine(const fv_sift_slice *slice, fv_sift_peak peak, fv_extremum *extremum) {
    float d[3][3][3]; /* The differences around the peak, by scale, row and column. */
    for (int s = 0; s < 3; s++)
        for (int y = 0; y < 3; y++)
            for (int x = 0; x < 3; x++)
                d[s][y][x] = slice->rows[peak.layer + s][y][peak.x + x - 1] -
                             slice->rows[peak.layer + s - 1][y][peak.x + x - 1];
    float centre = d[1][1][1];
    float xx = d[1][1][2] + d[1][1][0] - 2 * centre, yy = d[1][2][1] + d[1][0][1] - 2 * centre;
    float xy = (d[1][2][2] - d[1][2][0] - d[1][0][2] + d[1][0][0]) / 4;

    /* Eq. (4): along an edge, a point cannot be located. */
    float spatial = xx * yy - xy * xy;
    if (fv_square(xx + yy) * MAX_ELONGATION >= fv_square(MAX_ELONGATION + 1) * spatial)
        return false;

    /* Eq. (3): offset = -H^-1 g, by cofactors. */
    float gx = (d[1][1][2] - d[1][1][0]) / 2, gy = (d[1][2][1] - d[1][0][1]) / 2;
    float gs = (d[2][1][1] - d[0][1][1]) / 2, ss = d[2][1][1] + d[0][1][1] - 2 * centre;
    float xs = (d[2][1][2] - d[2][1][0] - d[0][1][2] + d[0][1][0]) / 4;
    float ys = (d[2][2][1] - d[2][0][1] - d[0][2][1] + d[0][0][1]) / 4;
    float co_xx = yy * ss - ys * ys, co_xy = xs * ys - xy * ss, co_xs = xy * ys - xs * yy;
    float co_yy = xx * ss - xs * xs, co_ys = xy * xs - xx * ys;
    float gain = -1 / (xx * co_xx + xy * co_xy + xs * co_xs);
    float dx = gain * (co_xx * gx + co_xy * gy + co_xs * gs);
    float dy = gain * (co_xy * gx + co_yy * gy + co_ys * gs);
    float ds = gain * (co_xs * gx + co_ys * gy + spatial * gs);
    if (!(fabsf(dx) < MAX_OFFSET && fabsf(dy) < MAX_OFFSET && fabsf(ds) < MAX_OFFSET)) return false;

    extremum->x = (float)peak.x + dx;
    extremum->y = dy;
    extremum->sigma = FV_SIFT_BASE_SIGMA * exp2f(((float)peak.layer + ds) / FV_SIFT_LAYERS);
    extremum->strength = fabsf(centre + (gx * dx + gy * dy + gs * ds) / 2);
    return true;
}

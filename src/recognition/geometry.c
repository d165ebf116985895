#include "recognition/geometry.h"

#include "base/maths.h"

enum { MOST_SEEDS = 64, REFINEMENTS = 3, MOST_COUNTED = 256 };

/* The Gaussians' widths. Position is a share of the object's size, and round a single pair it also
 * grows with distance, since that pair's scale and angle are rough. */
static const float POSITION_SIGMA = 0.04f, SEED_DRIFT = 0.17f;
static const float LOG_SCALE_SIGMA = 0.35f, ANGLE_SIGMA = 0.4f;
/* Pairs agree out to this many squared sigmas. */
static const float AGREEING = 7;
/* A fit that squashes a view more than this has collapsed. */
static const float MOST_STRETCH = 2.6f;

typedef struct {
    fv_affine map;
    float scale, angle, sigma;
    const fv_keypoint *anchor; /* The one pair that it rests on, or NULL. */
} placement;

fv_affine fv_pair_similarity(const fv_pair *pair) {
    fv_affine map = fv_affine_turn(pair->seen.scale / pair->taught.scale,
                                   pair->seen.angle - pair->taught.angle);
    fv_spot moved = fv_affine_apply(map, (fv_spot){pair->taught.x, pair->taught.y});
    map.origin = (fv_spot){pair->seen.x - moved.x, pair->seen.y - moved.y};
    return map;
}

static placement place(fv_affine map, float size, const fv_keypoint *anchor) {
    float scale = sqrtf(fv_affine_determinant(map));
    float angle = atan2f(map.across.y - map.down.x, map.across.x + map.down.y);
    return (placement){map, scale, angle, POSITION_SIGMA * size * scale + 1, anchor};
}

static float agreement(const placement *at, const fv_pair *pair) {
    fv_spot expected = fv_affine_apply(at->map, (fv_spot){pair->taught.x, pair->taught.y});
    float variance = fv_square(at->sigma);
    if (at->anchor)
        variance += fv_square(SEED_DRIFT) *
                    (fv_square(expected.x - at->anchor->x) + fv_square(expected.y - at->anchor->y));
    float apart = fv_square(expected.x - pair->seen.x) + fv_square(expected.y - pair->seen.y);
    if (apart > AGREEING * variance) return 0;
    float squares =
        apart / variance +
        fv_square(logf(pair->seen.scale / (pair->taught.scale * at->scale)) / LOG_SCALE_SIGMA) +
        fv_square(fv_wrap_angle(pair->seen.angle - pair->taught.angle - at->angle) / ANGLE_SIGMA);
    return squares < AGREEING ? expf(-squares / 2) : 0;
}

static placement best_seed(const fv_pair *pairs, size_t count, float size) {
    placement best = {0};
    float most = -1;
    for (size_t seed = 0; seed < FV_MIN(count, MOST_SEEDS); seed++) {
        placement at = place(fv_pair_similarity(&pairs[seed]), size, &pairs[seed].seen);
        float total = 0;
        for (size_t i = 0; i < count; i++) total += agreement(&at, &pairs[i]);
        if (total > most) {
            most = total;
            best = at;
        }
    }
    return best;
}

/* Weighted least squares. Each pair also brings its own scale and angle, as a small disc of points
 * round it, which keeps the fit sound when there are few or they lie on a line. */
static fv_affine refit(const placement *at, const fv_pair *pairs, size_t count, float size,
                       bool affine) {
    double total = 0, from[2] = {0}, to[2] = {0}, spread[3] = {0}, cross[4] = {0};
    float disc = fv_square(0.08f * size);
    for (size_t i = 0; i < count; i++) {
        double weight = agreement(at, &pairs[i]);
        if (weight == 0) continue;
        double x = pairs[i].taught.x, y = pairs[i].taught.y;
        double u = pairs[i].seen.x, v = pairs[i].seen.y;
        fv_affine own = fv_pair_similarity(&pairs[i]);
        double own_weight = disc / (1 + total);
        total += weight;
        from[0] += weight * x, from[1] += weight * y, to[0] += weight * u, to[1] += weight * v;
        spread[0] += weight * (x * x + own_weight);
        spread[1] += weight * x * y;
        spread[2] += weight * (y * y + own_weight);
        cross[0] += weight * (u * x + own_weight * own.across.x);
        cross[1] += weight * (v * x + own_weight * own.across.y);
        cross[2] += weight * (u * y + own_weight * own.down.x);
        cross[3] += weight * (v * y + own_weight * own.down.y);
    }
    if (total == 0) return at->map;
    float xx = (float)(spread[0] - from[0] * from[0] / total);
    float xy = (float)(spread[1] - from[0] * from[1] / total);
    float yy = (float)(spread[2] - from[1] * from[1] / total);
    fv_affine moments = {
        {(float)(cross[0] - to[0] * from[0] / total), (float)(cross[1] - to[1] * from[0] / total)},
        {(float)(cross[2] - to[0] * from[1] / total), (float)(cross[3] - to[1] * from[1] / total)},
        {0, 0}};
    float cosine = (moments.across.x + moments.down.y) / (xx + yy);
    float sine = (moments.across.y - moments.down.x) / (xx + yy);
    fv_affine map = {{cosine, sine}, {-sine, cosine}, {0, 0}};
    const double pairs_for_affine = 3;
    if (affine && total > pairs_for_affine) {
        fv_affine tilted =
            fv_affine_compose(moments, fv_affine_invert((fv_affine){{xx, xy}, {xy, yy}, {0, 0}}));
        if (fv_affine_determinant(tilted) > 0 && fv_affine_stretch(tilted) < MOST_STRETCH)
            map = tilted;
    }
    fv_spot moved =
        fv_affine_apply(map, (fv_spot){(float)(from[0] / total), (float)(from[1] / total)});
    map.origin = (fv_spot){(float)(to[0] / total) - moved.x, (float)(to[1] / total) - moved.y};
    return fv_affine_determinant(map) > 1e-4f ? map : at->map;
}

static bool same_place(fv_keypoint a, fv_keypoint b) {
    return fv_square(a.x - b.x) + fv_square(a.y - b.y) < a.scale * b.scale;
}

fv_fit fv_fit_take(fv_pair *pairs, size_t *count, float size, bool affine) {
    placement at = best_seed(pairs, *count, size);
    for (int i = 0; i < REFINEMENTS; i++)
        at = place(refit(&at, pairs, *count, size, affine), size, NULL);

    fv_fit fit = {at.map, 0};
    fv_pair counted[MOST_COUNTED];
    size_t left = 0, counted_count = 0;
    for (size_t i = 0; i < *count; i++) {
        fv_pair pair = pairs[i];
        float weight = agreement(&at, &pair);
        if (weight == 0) {
            pairs[i] = pairs[left];
            pairs[left++] = pair;
            continue;
        }
        bool repeated = counted_count == MOST_COUNTED;
        for (size_t j = 0; j < counted_count && !repeated; j++)
            repeated = same_place(counted[j].seen, pair.seen) ||
                       same_place(counted[j].taught, pair.taught);
        if (repeated) continue;
        counted[counted_count++] = pair;
        fit.support += weight;
    }
    *count = FV_MIN(left, *count - 1);
    return fit;
}

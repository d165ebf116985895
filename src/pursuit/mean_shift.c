#include "pursuit/mean_shift.h"

#include "base/alloc.h"
#include "base/box.h"
#include "base/maths.h"
#include "pursuit/history.h"

enum {
    LEVELS = 8,
    /* A pixel's texture is how many of its 8 neighbours are brighter, if they lie in one run.
     * Only runs of 2 to 6, which are edges and corners, are counted. */
    NEIGHBOURS = 8,
    SHORTEST_RUN = 2,
    RUNS = 5,
    NOISE = 3, /* Grey levels by which a neighbour must be brighter. */
    BINS = LEVELS * LEVELS * LEVELS * RUNS,
    MAX_SHIFTS = 15,
    SEEDS_PER_SIDE = 5,
};

static const float SETTLED_PIXELS = 0.25f;
/* Bhattacharyya coefficients. The paper says that motion makes up for a loss, but not how. */
static const float DOUBTFUL = 0.6f, LOST = 0.3f;

struct fv_mean_shift {
    float model[BINS];
    fv_box box; /* In the small picture. */
    fv_motion_history motion;
};

static int brightness(const uint8_t *pixel) {
    return (pixel[0] + 2 * pixel[1] + pixel[2]) / 4;
}

/* -1 if the pixel's texture is not counted. */
static int bin_at(const fv_image *picture, int x, int y) {
    static const int DX[NEIGHBOURS] = {1, 1, 0, -1, -1, -1, 0, 1};
    static const int DY[NEIGHBOURS] = {0, 1, 1, 1, 0, -1, -1, -1};
    const uint8_t *pixel = fv_image_row(picture, y) + 3 * x;
    int level = brightness(pixel) + NOISE;
    unsigned pattern = 0;
    for (int i = 0; i < NEIGHBOURS; i++)
        if (brightness(fv_image_row(picture, y + DY[i]) + 3 * (x + DX[i])) >= level)
            pattern |= 1u << i;
    unsigned turned = (pattern >> 1) | (pattern & 1) << (NEIGHBOURS - 1);
    int run = __builtin_popcount(pattern) - SHORTEST_RUN;
    if (__builtin_popcount(pattern ^ turned) != 2 || run < 0 || run >= RUNS) return -1;
    const int step = 256 / LEVELS;
    return ((pixel[0] / step * LEVELS + pixel[1] / step) * LEVELS + pixel[2] / step) * RUNS + run;
}

/* What a box holds under the Epanechnikov kernel. For each bin: its share, and the count and
 * summed offsets of its pixels, from which the mean shift follows without a second pass. */
typedef struct {
    float share[BINS], count[BINS], x[BINS], y[BINS];
} census;

static void take_census(const fv_image *picture, fv_box box, census *found) {
    *found = (census){0};
    fv_box inside = fv_box_intersection(
        box, (fv_box){1, 1, (float)picture->width - 2, (float)picture->height - 2});
    float total = 0;
    for (int y = (int)inside.y; y < (int)(inside.y + inside.h) && inside.w > 0; y++)
        for (int x = (int)inside.x; x < (int)(inside.x + inside.w) && inside.h > 0; x++) {
            float dx = (float)x + 0.5f - box.x - box.w / 2;
            float dy = (float)y + 0.5f - box.y - box.h / 2;
            float weight = 1 - fv_square(2 * dx / box.w) - fv_square(2 * dy / box.h);
            int bin = weight > 0 ? bin_at(picture, x, y) : -1;
            if (bin < 0) continue;
            total += weight;
            found->share[bin] += weight;
            found->count[bin]++;
            found->x[bin] += dx;
            found->y[bin] += dy;
        }
    for (int bin = 0; bin < BINS && total > 0; bin++) found->share[bin] /= total;
}

/* Each pixel pulls with the weight sqrt(model / candidate) of its bin (Comaniciu, Ramesh and Meer,
 * TPAMI 2003). The confidence is the Bhattacharyya coefficient. */
static fv_track climb(const float *model, const fv_image *picture, fv_box box) {
    float likeness = 0;
    for (int shift = 0; shift < MAX_SHIFTS; shift++) {
        census found;
        take_census(picture, box, &found);
        float total = 0, x = 0, y = 0;
        likeness = 0;
        for (int bin = 0; bin < BINS; bin++) {
            if (found.count[bin] == 0) continue;
            float weight = sqrtf(model[bin] / found.share[bin]);
            likeness += weight * found.share[bin];
            total += weight * found.count[bin];
            x += weight * found.x[bin];
            y += weight * found.y[bin];
        }
        if (hypotf(x, y) <= SETTLED_PIXELS * total) break;
        box.x += x / total;
        box.y += y / total;
    }
    return (fv_track){likeness >= LOST, box, fminf(likeness, 1)};
}

/* Climbs from places all over the silhouette, which may hold an arm as well as the object. */
static fv_track search_motion(const fv_mean_shift *tracker, const fv_image *picture,
                              fv_track best) {
    fv_box moved = tracker->motion.box, box = tracker->box;
    for (int seed = 0; seed < SEEDS_PER_SIDE * SEEDS_PER_SIDE && moved.w > 0; seed++) {
        int column = seed % SEEDS_PER_SIDE, row = seed / SEEDS_PER_SIDE;
        float x = moved.x + moved.w * ((float)column + 0.5f) / SEEDS_PER_SIDE;
        float y = moved.y + moved.h * ((float)row + 0.5f) / SEEDS_PER_SIDE;
        if (!fv_image_row(&tracker->motion.silhouette, (int)y)[(int)x]) continue;
        fv_track tried =
            climb(tracker->model, picture, (fv_box){x - box.w / 2, y - box.h / 2, box.w, box.h});
        if (tried.confidence > best.confidence) best = tried;
    }
    return best;
}

fv_status fv_mean_shift_create(const fv_image *frame, fv_box box, fv_mean_shift **tracker,
                               fv_error *err) {
    FV_SCOPED(fv_image_free) fv_image small = {0};
    FV_TRY(fv_shrink_for_motion(frame, &small, err));
    fv_mean_shift *made = fv_alloc_zero(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    made->box = fv_box_between(box, frame, &small);
    census found;
    take_census(&small, made->box, &found);
    for (int bin = 0; bin < BINS; bin++) made->model[bin] = found.share[bin];
    *tracker = made;
    return fv_motion_history_add(&made->motion, &small, err);
}

fv_status fv_mean_shift_update(fv_mean_shift *tracker, const fv_image *frame, fv_track *track,
                               fv_error *err) {
    FV_SCOPED(fv_image_free) fv_image small = {0};
    FV_TRY(fv_shrink_for_motion(frame, &small, err));
    FV_TRY(fv_motion_history_add(&tracker->motion, &small, err));
    *track = climb(tracker->model, &small, tracker->box);
    if (track->confidence < DOUBTFUL) *track = search_motion(tracker, &small, *track);
    if (track->held) tracker->box = track->box;
    track->box = fv_box_between(tracker->box, &small, frame);
    return FV_OK;
}

void fv_mean_shift_destroy(fv_mean_shift *tracker) {
    if (tracker) fv_motion_history_free(&tracker->motion);
    fv_free(tracker);
}

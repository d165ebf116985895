#include "features/sift_scan_kernels.h"

#include "base/intrinsics.h"
#include "base/maths.h"

static void enlarge(const float *restrict near, const float *restrict far, int width,
                    float *restrict scratch, float *restrict out) {
    float *row = scratch + 1;
    for (int x = 0; x < width; x++) row[x] = 0.75f * near[x] + 0.25f * far[x];
    row[-1] = row[0];
    row[width] = row[width - 1];
    for (int x = 0; x < width; x++) {
        out[2 * x] = 0.75f * row[x] + 0.25f * row[x - 1];
        out[2 * x + 1] = 0.75f * row[x] + 0.25f * row[x + 1];
    }
}

/* The quarter absorbs the blur's rounding error, which could otherwise carry white past the top. */
static void pack(const float *restrict row, int count, uint16_t *restrict out) {
    for (int x = 0; x < count; x++) out[x] = (uint16_t)(int32_t)(row[x] * UINT16_MAX + 0.25f);
}

static void unpack_halved(const uint16_t *restrict row, int count, float *restrict out) {
    for (int x = 0; x < count; x++) out[x] = (float)row[2 * x] * (1.0f / UINT16_MAX);
}

/* Differences are never stored: subtracting again costs less than the memory traffic would. Their
 * size alone is compared, which finds maxima and minima in one test. */
FV_INLINE fv_vf response(const fv_sift_slice *slice, int layer, int row, int x) {
    return fv_abs(fv_load(slice->rows[layer + 1][row] + x) - fv_load(slice->rows[layer][row] + x));
}

FV_INLINE float response_at(const fv_sift_slice *slice, int layer, int row, int x) {
    return fabsf(slice->rows[layer + 1][row][x] - slice->rows[layer][row][x]);
}

FV_INLINE fv_vf most_of_three(const fv_sift_slice *slice, int layer, int row, int x) {
    return fv_max(fv_max(response(slice, layer, row, x - 1), response(slice, layer, row, x)),
                  response(slice, layer, row, x + 1));
}

/* Few samples get as far as this test, so they take it one by one. */
static float most_of_nine(const fv_sift_slice *slice, int layer, int x) {
    float most = 0;
    for (int row = 0; row < 3; row++)
        for (int i = x - 1; i <= x + 1; i++) most = FV_MAX(most, response_at(slice, layer, row, i));
    return most;
}

typedef struct {
    int x;
    unsigned lanes;
} candidates;

typedef struct {
    candidates items[FV_SIFT_MAX_SPAN / FV_LANES + 1];
    size_t count;
} shortlist;

/* Whether a vector survives is close to random, so the lists are built without branches. */
FV_INLINE void find_peaks_in_scale(const fv_sift_slice *slice, int left, int right, float threshold,
                                   shortlist lists[FV_SIFT_LAYERS]) {
    const fv_sift_slice rows = *slice;
    size_t counts[FV_SIFT_LAYERS] = {0};
    for (int x = left; x < right; x += FV_LANES) {
        fv_vf sizes[FV_SIFT_LEVELS - 1];
        for (int layer = 0; layer < FV_SIFT_LEVELS - 1; layer++)
            sizes[layer] = response(&rows, layer, 1, x);
        for (int i = 0; i < FV_SIFT_LAYERS; i++) {
            unsigned lanes = fv_lane_bits((sizes[i + 1] > fv_max(sizes[i], fv_splat(threshold))) &
                                          (sizes[i + 1] >= sizes[i + 2]));
            lists[i].items[counts[i]] = (candidates){x, lanes};
            counts[i] += lanes != 0;
        }
    }
    for (int i = 0; i < FV_SIFT_LAYERS; i++) lists[i].count = counts[i];
}

FV_INLINE void keep_peaks_in_space(const fv_sift_slice *slice, int layer, shortlist *list) {
    const fv_sift_slice rows = *slice;
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        int x = list->items[i].x;
        fv_vf centre = response(&rows, layer, 1, x);
        fv_vf before = fv_max(most_of_three(&rows, layer, 0, x), response(&rows, layer, 1, x - 1));
        fv_vf after = fv_max(most_of_three(&rows, layer, 2, x), response(&rows, layer, 1, x + 1));
        unsigned lanes = list->items[i].lanes & fv_lane_bits((centre > before) & (centre >= after));
        list->items[kept] = (candidates){x, lanes};
        kept += lanes != 0;
    }
    list->count = kept;
}

static size_t find_peaks(const fv_sift_slice *slice, int left, int right, float threshold,
                         fv_sift_peak *peaks) {
    shortlist lists[FV_SIFT_LAYERS];
    find_peaks_in_scale(slice, left, right, threshold, lists);
    size_t count = 0;
#pragma GCC unroll 3
    for (int layer = 1; layer <= FV_SIFT_LAYERS; layer++) {
        shortlist *list = &lists[layer - 1];
        keep_peaks_in_space(slice, layer, list);
        for (size_t i = 0; i < list->count; i++)
            for (unsigned lanes = list->items[i].lanes; lanes; lanes &= lanes - 1) {
                int x = list->items[i].x + __builtin_ctz(lanes);
                if (x >= right) break;
                float centre = response_at(slice, layer, 1, x);
                if (centre > most_of_nine(slice, layer - 1, x) &&
                    centre >= most_of_nine(slice, layer + 1, x))
                    peaks[count++] = (fv_sift_peak){x, layer};
            }
    }
    return count;
}

FV_DEFINE_KERNELS(fv_sift_scan_kernels) = {
    .enlarge = enlarge, .pack = pack, .unpack_halved = unpack_halved, .find_peaks = find_peaks};

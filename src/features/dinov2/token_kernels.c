#include "features/dinov2/token_kernels.h"

#include "base/maths.h"
#include "features/dinov2/powers.h"

static const float NORM_EPSILON = 1e-6f;
/* Beyond this the normal distribution function is 0 or 1, to five digits. */
static const float GELU_RANGE = 4;

/* A minimax fit of (Phi(x) - 1/2) / x in x^2, for |x| up to GELU_RANGE: */
static const float PHI_TERMS[] = {2.278016994e-08f,  -1.598538187e-06f, 4.795426353e-05f,
                                  -8.140034954e-04f, 8.772331233e-03f,  -6.457298760e-02f,
                                  3.978832627e-01f};

static void normalise(const float *from, float *to, size_t count) {
    fv_vf sums[2] = {{0}}, squares[2] = {{0}};
    for (size_t i = 0; i < count; i += 2 * FV_LANES)
        for (size_t k = 0; k < 2; k++) sums[k] += fv_load(from + i + k * FV_LANES);
    fv_vf mean = fv_spread_sum(sums[0] + sums[1]) / (float)count;
    for (size_t i = 0; i < count; i += 2 * FV_LANES)
        for (size_t k = 0; k < 2; k++) {
            fv_vf centred = fv_load(from + i + k * FV_LANES) - mean;
            squares[k] += centred * centred;
        }
    fv_vf gain = 1 / fv_sqrt(fv_spread_sum(squares[0] + squares[1]) / (float)count + NORM_EPSILON);
    for (size_t i = 0; i < count; i += FV_LANES)
        fv_store(to + i, (fv_load(from + i) - mean) * gain);
}

/* x Phi(x) = x / 2 + |x| (Phi(|x|) - 1/2), and past the range the second term grows as |x| / 2. */
static void gelu(const float *from, float *to, size_t count) {
    for (size_t i = 0; i < count; i += FV_LANES) {
        fv_vf x = fv_load(from + i), size = fv_min(fv_abs(x), fv_splat(GELU_RANGE));
        fv_vf square = size * size, straight = fv_max(x, (fv_vf){0}) - 0.5f * size;
        fv_store(to + i, square * fv_polynomial(PHI_TERMS, FV_COUNT(PHI_TERMS), square) + straight);
    }
}

static float exponentiate(float *values, size_t count) {
    fv_vf greatest = fv_load(values), sum = {0};
    for (size_t i = 0; i < count; i += 2 * FV_LANES)
        greatest = fv_max(greatest, fv_max(fv_load(values + i), fv_load(values + i + FV_LANES)));
    greatest = fv_spread_max(greatest);
    for (size_t i = 0; i < count; i += FV_LANES) {
        fv_vf power = fv_exp2(fv_load(values + i) - greatest);
        fv_store(values + i, power);
        sum += power;
    }
    return fv_spread_sum(sum)[0];
}

/* The butterflies whose two ends lie in one vector. */
FV_INLINE fv_vf mix_lanes(fv_vf vector) {
    FV_UNROLLED_FOR (int distance = 1; distance < FV_LANES; distance *= 2) {
        fv_vf signs = fv_select((fv_lane_numbers() & distance) == 0, fv_splat(1), fv_splat(-1));
        vector = vector * signs + fv_swap_lanes(vector, distance);
    }
    return vector;
}

static void mix(const float *from, const float *gains, const float *shifts, float *to,
                size_t count) {
    enum { VECTORS = FV_MIX_SIZE / FV_LANES };
    for (size_t first = 0; first < count; first += FV_MIX_SIZE) {
        fv_vf part[VECTORS];
        FV_UNROLLED_FOR (size_t v = 0; v < VECTORS; v++) {
            size_t at = first + v * FV_LANES;
            part[v] = mix_lanes(fv_load(from + at) * fv_load(gains + at) + fv_load(shifts + at));
        }
        FV_UNROLLED_FOR (size_t distance = 1; distance < VECTORS; distance *= 2)
            FV_UNROLLED_FOR (size_t v = 0; v < VECTORS; v++) {
                if (v & distance) continue;
                fv_vf a = part[v], b = part[v | distance];
                part[v] = a + b;
                part[v | distance] = a - b;
            }
        FV_UNROLLED_FOR (size_t v = 0; v < VECTORS; v++)
            fv_store(to + first + v * FV_LANES, part[v]);
    }
}

FV_DEFINE_KERNELS(fv_token_kernels) = {
    .normalise = normalise, .gelu = gelu, .exponentiate = exponentiate, .mix = mix};

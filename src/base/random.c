#include "base/random.h"

#include "base/maths.h"

fv_random fv_random_seeded(uint64_t seed, uint64_t stream) {
    fv_random mixer = {seed};
    mixer.state = fv_random_bits(&mixer) ^ stream;
    return (fv_random){fv_random_bits(&mixer)};
}

uint64_t fv_random_bits(fv_random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

size_t fv_random_below(fv_random *random, size_t count) {
    return fv_random_bits(random) % count;
}

float fv_random_uniform(fv_random *random, float low, float high) {
    return low + (high - low) * (float)(fv_random_bits(random) >> 40) * 0x1p-24f;
}

float fv_random_normal(fv_random *random) {
    float radius = sqrtf(-2 * logf(1 - fv_random_uniform(random, 0, 1)));
    return radius * cosf(fv_random_uniform(random, 0, 2 * FV_PI));
}

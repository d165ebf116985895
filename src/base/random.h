/* Seeded random numbers (SplitMix64). There is no hidden generator: seed one for each item of
 * parallel work, and results will not depend on the order in which threads run. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} fv_random;

/** Different `stream`s of one `seed` are independent. */
fv_random fv_random_seeded(uint64_t seed, uint64_t stream);
uint64_t fv_random_bits(fv_random *random);
/** In [0, count). */
size_t fv_random_below(fv_random *random, size_t count);
/** In [low, high). */
float fv_random_uniform(fv_random *random, float low, float high);
/** Mean 0, standard deviation 1. */
float fv_random_normal(fv_random *random);

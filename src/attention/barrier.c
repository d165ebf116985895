#include "attention/barrier.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/maths.h"

enum { CHANNELS = 3, SWEEPS = 4 };

/* Shading changes L on one surface, so it is less of a barrier than a change of hue. */
static const float WEIGHTS[CHANNELS] = {0.6f, 1, 1};

/* Each pixel waits for its neighbour, so the channels are what can share a vector. */
typedef float colour __attribute__((vector_size(4 * sizeof(float))));
typedef int32_t choice __attribute__((vector_size(sizeof(colour))));

/* The least and the most that the best path from the border has met, and their difference. */
typedef struct {
    colour low, high, barrier;
} path;

static inline colour either(choice first, colour a, colour b) {
    return (colour)((first & (choice)a) | (~first & (choice)b));
}

static inline path better_of(path best, path neighbour, colour value) {
    colour low = either(neighbour.low < value, neighbour.low, value);
    colour high = either(neighbour.high > value, neighbour.high, value);
    choice lower = high - low < best.barrier;
    return (path){either(lower, low, best.low), either(lower, high, best.high),
                  either(lower, high - low, best.barrier)};
}

static inline colour colour_at(const fv_plane *lab, int i) {
    return (colour){lab[0].values[i], lab[1].values[i], lab[2].values[i]};
}

/* The border's pixels can be swept with the rest: no path betters their 0. */
static void sweep(const fv_plane *lab, int step, path *paths) {
    int width = lab->width, count = width * (lab->height - 2);
    if (count <= 0) return;
    int i = step > 0 ? width : width + count - 1;
    for (path last = paths[i - step]; count-- > 0; i += step) {
        colour value = colour_at(lab, i);
        paths[i] = last =
            better_of(better_of(paths[i], paths[i - step * width], value), last, value);
    }
}

fv_status fv_barrier_map(const fv_plane *lab, fv_plane *map, fv_error *err) {
    int width = lab->width, height = lab->height;
    FV_OWNED path *paths = fv_alloc(fv_plane_area(lab), sizeof *paths);
    if (!paths) return fv_out_of_memory(err);
    FV_TRY(fv_plane_alloc(width, height, map, err));
    for (int y = 0, i = 0; y < height; y++)
        for (int x = 0; x < width; x++, i++) {
            bool border = x == 0 || y == 0 || x == width - 1 || y == height - 1;
            colour value = colour_at(lab, i);
            paths[i] = (path){value, value, (colour){0} + (border ? 0 : INFINITY)};
        }
    for (int s = 0; s < SWEEPS; s++) sweep(lab, s % 2 ? -1 : 1, paths);
    for (size_t i = 0; i < fv_plane_area(map); i++) {
        float sum = 0;
        for (int c = 0; c < CHANNELS; c++) sum += fv_square(WEIGHTS[c] * paths[i].barrier[c]);
        map->values[i] = sqrtf(sum);
    }
    return FV_OK;
}

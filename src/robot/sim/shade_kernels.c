#include "robot/sim/shade_kernels.h"

#include "base/simd.h"

enum { HIGHLIGHT_SQUARINGS = 5 };
static const float tiny = 1e-12f;

typedef struct {
    fv_vf x, y, z;
} vector3;

FV_INLINE vector3 load3(const fv_points *points, size_t i) {
    return (vector3){fv_load(points->x + i), fv_load(points->y + i), fv_load(points->z + i)};
}

FV_INLINE void store3(fv_points *points, size_t i, vector3 value) {
    fv_store(points->x + i, value.x);
    fv_store(points->y + i, value.y);
    fv_store(points->z + i, value.z);
}

FV_INLINE fv_vf dot(vector3 a, vector3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

FV_INLINE vector3 unit(vector3 a) {
    fv_vf scale = 1 / fv_sqrt(dot(a, a) + tiny);
    return (vector3){a.x * scale, a.y * scale, a.z * scale};
}

static void begin(fv_spots *spots, size_t count, fv_point3 ambient, fv_light *light) {
    for (size_t i = 0; i < count; i += FV_LANES) {
        vector3 normal = unit(load3(&spots->normal, i));
        store3(&spots->normal, i, normal);
        store3(&spots->sight, i, unit(load3(&spots->sight, i)));
        fv_vf gain = 1 + FV_AMBIENT_ALONG_X * normal.x + FV_AMBIENT_ALONG_Z * normal.z * normal.z;
        store3(&light->diffuse, i, (vector3){gain * ambient.x, gain * ambient.y, gain * ambient.z});
        fv_store(light->highlight + i, fv_splat(0));
    }
}

static void shine(const fv_spots *spots, size_t count, const fv_lamp *lamp, fv_beam *beam) {
    const fv_vf zero = {0};
    const float per_reach = 1 / fv_square(lamp->reach);
    const float per_half = 1 / fv_square(FV_LAMP_HALF_DISTANCE);
    for (size_t i = 0; i < count; i += FV_LANES) {
        vector3 place = load3(&spots->place, i), normal = load3(&spots->normal, i);
        vector3 to_lamp = {lamp->position.x - place.x, lamp->position.y - place.y,
                           lamp->position.z - place.z};
        fv_vf window = 1 - (to_lamp.x * to_lamp.x + to_lamp.y * to_lamp.y) * per_reach;
        fv_vf strength = fv_max(window, zero) / (1 + dot(to_lamp, to_lamp) * per_half);
        to_lamp = unit(to_lamp);
        fv_vf diffuse = strength * fv_max(dot(normal, to_lamp), zero);

        vector3 sight = load3(&spots->sight, i);
        vector3 halfway = {to_lamp.x - sight.x, to_lamp.y - sight.y, to_lamp.z - sight.z};
        /* The floor keeps the powers clear of denormals, which are slow. */
        fv_vf highlight = fv_max(dot(normal, unit(halfway)), fv_splat(0.5f));
        for (int k = 0; k < HIGHLIGHT_SQUARINGS; k++) highlight *= highlight;
        fv_store(beam->diffuse + i, diffuse);
        fv_store(beam->highlight + i,
                 fv_select(diffuse > 0, highlight * strength * fv_load(spots->gloss + i), zero));
    }
}

static void gather(const fv_beam *beam, size_t count, fv_point3 power, fv_light *light) {
    for (size_t i = 0; i < count; i += FV_LANES) {
        vector3 sum = load3(&light->diffuse, i);
        fv_vf diffuse = fv_load(beam->diffuse + i);
        store3(&light->diffuse, i,
               (vector3){sum.x + diffuse * power.x, sum.y + diffuse * power.y,
                         sum.z + diffuse * power.z});
        fv_store(light->highlight + i,
                 fv_load(light->highlight + i) + fv_load(beam->highlight + i) * power.y);
    }
}

FV_DEFINE_KERNELS(fv_shade_kernels) = {begin, shine, gather};

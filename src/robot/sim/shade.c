/* Lambert's law with a Blinn-Phong highlight, and one shadow ray to each lamp in reach. Light is
 * summed linearly; with a gamma of 2, a texture's value times the light's root is the pixel. */
#include "robot/sim/shade.h"

#include "robot/sim/shade_kernels.h"

#include <string.h>

static const float shadow_offset = 0.0015f, least_slant = 0.05f;

static void put(fv_points *points, size_t i, fv_point3 value) {
    points->x[i] = value.x;
    points->y[i] = value.y;
    points->z[i] = value.z;
}

static fv_point3 get(const fv_points *points, size_t i) {
    return (fv_point3){points->x[i], points->y[i], points->z[i]};
}

/* Gives the surface's own colour, and fills in where the spot is and which way it faces. */
static fv_sample examine(const fv_solid *solid, const fv_ray *ray, const fv_hit *hit, float focal,
                         fv_spots *spots, size_t i) {
    const uint32_t *corners = solid->triangles[hit->triangle].corners;
    const fv_corner *a = &solid->corners[corners[0]], *b = &solid->corners[corners[1]],
                    *c = &solid->corners[corners[2]];
    const fv_facet *facet = &solid->facets[hit->triangle];
    const fv_surface *surface = &solid->surfaces[facet->surface];
    float rest = 1 - hit->u - hit->v;
    fv_point3 normal =
        fv_advance3(fv_advance3(fv_scale3(a->normal, rest), b->normal, hit->u), c->normal, hit->v);
    float slant = fv_dot3(normal, ray->direction);
    put(&spots->normal, i, slant > 0 ? fv_scale3(normal, -1) : normal);
    put(&spots->place, i, fv_advance3(ray->origin, ray->direction, hit->distance));
    put(&spots->sight, i, ray->direction);
    spots->gloss[i] = surface->gloss;

    fv_point3 colour = {255, 255, 255}, tint = surface->tint;
    if (surface->texture != FV_NO_TEXTURE) {
        float span =
            hit->distance * facet->density / (focal * sqrtf(FV_MAX(fabsf(slant), least_slant)));
        colour = fv_texture_sample(&solid->textures[surface->texture],
                                   a->u * rest + b->u * hit->u + c->u * hit->v,
                                   a->v * rest + b->v * hit->u + c->v * hit->v, span);
    }
    return (fv_sample){{colour.x * tint.x, colour.y * tint.y, colour.z * tint.z}, facet->patch};
}

static bool is_in_reach(const fv_lamp *lamp, fv_point3 low, fv_point3 high) {
    fv_point3 gap = fv_subtract3(lamp->position, fv_min3(fv_max3(lamp->position, low), high));
    return gap.x * gap.x + gap.y * gap.y < lamp->reach * lamp->reach;
}

/* Takes the lamp's light from each spot that something hides it from. */
static void cast_shadows(const fv_stage *stage, const fv_lamp *lamp, const fv_spots *spots,
                         size_t count, fv_beam *beam, fv_sample *samples) {
    fv_ray rays[FV_BATCH];
    size_t lit[FV_BATCH], lit_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (beam->diffuse[i] <= 0) continue;
        fv_point3 start = fv_advance3(get(&spots->place, i), get(&spots->normal, i), shadow_offset);
        rays[lit_count] = (fv_ray){lamp->position, fv_subtract3(start, lamp->position), 1};
        lit[lit_count++] = i;
    }
    if (lit_count == 0) return;
    bool blocked[FV_BATCH];
    stage->rays->block(stage->tracer, rays, lit_count, blocked);
    uint32_t mark = (uint32_t)(lamp - stage->lamps + 1) * 0x9e3779b9U;
    for (size_t k = 0; k < lit_count; k++)
        if (blocked[k]) {
            beam->diffuse[lit[k]] = beam->highlight[lit[k]] = 0;
            samples[lit[k]].region += mark;
        }
}

void fv_shade(const fv_stage *stage, const fv_ray *rays, size_t count, float focal,
              fv_sample *samples) {
    const fv_shade_kernels *kernels = FV_KERNELS(fv_shade_kernels);
    fv_hit hits[FV_BATCH];
    fv_spots spots;
    memset(&spots, 0, sizeof spots);
    stage->rays->trace(stage->tracer, rays, count, hits);
    fv_point3 low = {INFINITY, INFINITY, INFINITY}, high = fv_scale3(low, -1);
    for (size_t i = 0; i < count; i++) {
        samples[i] = (fv_sample){0};
        if (hits[i].triangle == FV_NO_TRIANGLE) continue;
        samples[i] = examine(&stage->solid, &rays[i], &hits[i], focal, &spots, i);
        low = fv_min3(low, get(&spots.place, i));
        high = fv_max3(high, get(&spots.place, i));
    }

    fv_light light;
    kernels->begin(&spots, count, stage->ambient, &light);
    for (size_t i = 0; i < stage->lamp_count; i++) {
        const fv_lamp *lamp = &stage->lamps[i];
        if (!is_in_reach(lamp, low, high)) continue;
        fv_beam beam;
        kernels->shine(&spots, count, lamp, &beam);
        cast_shadows(stage, lamp, &spots, count, &beam, samples);
        kernels->gather(&beam, count, lamp->power, &light);
    }
    for (size_t i = 0; i < count; i++) {
        fv_point3 own = samples[i].colour, sum = get(&light.diffuse, i);
        float shine = 255 * light.highlight[i];
        samples[i].colour = (fv_point3){own.x * sqrtf(sum.x) + shine, own.y * sqrtf(sum.y) + shine,
                                        own.z * sqrtf(sum.z) + shine};
    }
}

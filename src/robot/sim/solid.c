#include "robot/sim/solid.h"

#include "base/alloc.h"
#include "base/maths.h"

enum { LATHE_SIDES = 28 };

fv_solid fv_solid_empty(uint64_t seed, bool bare) {
    return (fv_solid){.seed = seed, .bare = bare, .frame = FV_POSE3_IDENTITY};
}

void fv_solid_free(fv_solid *solid) {
    for (size_t i = 0; i < solid->texture_count; i++) fv_texture_free(&solid->textures[i]);
    fv_free(solid->points);
    fv_free(solid->corners);
    fv_free(solid->triangles);
    fv_free(solid->facets);
    fv_free(solid->surfaces);
    fv_free(solid->textures);
    fv_free(solid->pieces);
    *solid = (fv_solid){0};
}

fv_status fv_solid_check(const fv_solid *solid, fv_error *err) {
    if (solid->status != FV_OK && err) *err = solid->error;
    return solid->status;
}

static bool may_add(fv_solid *solid, bool reserved) {
    if (!reserved && solid->status == FV_OK) solid->status = fv_out_of_memory(&solid->error);
    return solid->status == FV_OK;
}

int fv_solid_texture(fv_solid *solid, const fv_image *picture) {
    size_t count = solid->texture_count;
    if (!may_add(solid, FV_RESERVE(solid->textures, solid->texture_capacity, count + 1)))
        return FV_NO_TEXTURE;
    solid->status = fv_texture_create(picture, &solid->textures[count], &solid->error);
    return solid->status == FV_OK ? (int)solid->texture_count++ : FV_NO_TEXTURE;
}

int fv_solid_paint(fv_solid *solid, fv_paint paint, uint32_t print, fv_point3 colour) {
    if (solid->bare || solid->status != FV_OK) return FV_NO_TEXTURE;
    bool shared = paint != FV_PAINT_LABEL;
    if (shared && solid->shared[paint]) return solid->shared[paint] - 1;
    FV_SCOPED(fv_image_free) fv_image picture = {0};
    solid->status =
        fv_paint_picture(paint, shared ? solid->seed : print, colour, &picture, &solid->error);
    int texture = fv_solid_texture(solid, &picture);
    if (shared) solid->shared[paint] = texture + 1;
    return texture;
}

void fv_solid_cover(fv_solid *solid, fv_surface surface) {
    solid->patch++;
    if (may_add(solid,
                FV_RESERVE(solid->surfaces, solid->surface_capacity, solid->surface_count + 1)))
        solid->surfaces[solid->surface_count++] = surface;
}

void fv_solid_point(fv_solid *solid, fv_point3 point, fv_corner corner) {
    size_t count = solid->point_count;
    if (!may_add(solid, FV_RESERVE(solid->points, solid->point_capacity, count + 1) &&
                            FV_RESERVE(solid->corners, solid->corner_capacity, count + 1)))
        return;
    corner.normal = fv_pose3_turn(&solid->frame, corner.normal);
    solid->points[count] = fv_pose3_to_world(&solid->frame, point);
    solid->corners[solid->point_count++] = corner;
}

static float texture_density(const fv_solid *solid, size_t a, size_t b, size_t c) {
    const fv_point3 *p = solid->points;
    const fv_corner *t = solid->corners;
    float area = fv_length3(fv_cross3(fv_subtract3(p[b], p[a]), fv_subtract3(p[c], p[a])));
    float texture_area =
        fabsf((t[b].u - t[a].u) * (t[c].v - t[a].v) - (t[c].u - t[a].u) * (t[b].v - t[a].v));
    return area > 0 ? sqrtf(texture_area / area) : 0;
}

void fv_solid_triangle(fv_solid *solid, size_t a, size_t b, size_t c) {
    size_t count = solid->triangle_count;
    if (count == FV_MAX_TRIANGLES && solid->status == FV_OK)
        solid->status =
            fv_fail(&solid->error, FV_ERR_LIMIT,
                    "the world has over %d triangles; use coarser meshes", FV_MAX_TRIANGLES);
    if (solid->status != FV_OK ||
        !may_add(solid, FV_RESERVE(solid->triangles, solid->triangle_capacity, count + 1) &&
                            FV_RESERVE(solid->facets, solid->facet_capacity, count + 1)))
        return;
    solid->triangles[count] = (fv_triangle){{(uint32_t)a, (uint32_t)b, (uint32_t)c}};
    solid->facets[solid->triangle_count++] = (fv_facet){
        (uint32_t)solid->surface_count - 1, solid->patch, texture_density(solid, a, b, c)};
}

void fv_solid_piece(fv_solid *solid, size_t first) {
    if (may_add(solid, FV_RESERVE(solid->pieces, solid->piece_capacity, solid->piece_count + 1)))
        solid->pieces[solid->piece_count++] = (fv_piece){first, solid->triangle_count};
}

void fv_solid_rectangle(fv_solid *solid, fv_point3 corner, fv_point3 across, fv_point3 up,
                        fv_window window) {
    size_t first = solid->point_count;
    fv_point3 normal = fv_unit3(fv_cross3(across, up));
    for (int i = 0; i < 4; i++) {
        float right = (float)(i & 1), high = (float)(i >> 1);
        fv_solid_point(solid, fv_advance3(fv_advance3(corner, across, right), up, high),
                       (fv_corner){normal, window.u + right * window.width,
                                   1 - window.v - high * window.height});
    }
    solid->patch++;
    fv_solid_triangle(solid, first, first + 1, first + 3);
    fv_solid_triangle(solid, first, first + 3, first + 2);
}

void fv_solid_box(fv_solid *solid, fv_point3 low, fv_point3 high, bool wrapped) {
    size_t first = solid->triangle_count;
    fv_point3 size = fv_subtract3(high, low);
    fv_point3 x = {size.x, 0, 0}, y = {0, size.y, 0}, z = {0, 0, size.z};
    const fv_point3 sides[] = {x, y, fv_scale3(x, -1), fv_scale3(y, -1)};
    /* A wrapped picture spans the front and one side; the back shows it again, half a turn on. */
    float per_metre = wrapped ? 1 / (size.x + size.y) : 1, height = wrapped ? 1 : size.z, u = 0;
    fv_point3 corner = low;
    for (size_t i = 0; i < FV_COUNT(sides); i++) {
        float width = fv_length3(sides[i]) * per_metre;
        fv_solid_rectangle(solid, corner, sides[i], z,
                           (fv_window){u, i < 2 ? 0 : 0.5f, width, height});
        corner = fv_add3(corner, sides[i]);
        u += width;
    }
    float deep = size.y * per_metre;
    fv_window lid = {0, 0.3f, size.x * per_metre, deep};
    fv_solid_rectangle(solid, fv_add3(low, z), x, y, lid);
    fv_solid_rectangle(solid, low, x, y, lid);
    fv_solid_piece(solid, first);
}

/* The outline's outward normal between two rings, with the radius as x and the height as z. */
static fv_point3 band_normal(fv_ring lower, fv_ring upper) {
    return fv_unit3((fv_point3){upper.height - lower.height, 0, lower.radius - upper.radius});
}

/* A gentle bend into the neighbouring band is shaded as smooth. */
static fv_point3 ring_normal(const fv_ring *rings, size_t count, size_t band, size_t ring) {
    const float smooth_cosine = 0.7f;
    fv_point3 own = band_normal(rings[band], rings[band + 1]);
    if (ring == 0 || ring == count - 1) return own;
    size_t next = ring == band ? band - 1 : band + 1;
    fv_point3 other = band_normal(rings[next], rings[next + 1]);
    return fv_dot3(own, other) > smooth_cosine ? fv_add3(own, other) : own;
}

static void add_ring(fv_solid *solid, fv_ring ring, fv_point3 normal, fv_point3 foot,
                     fv_point3 size) {
    for (int side = 0; side <= LATHE_SIDES; side++) {
        float share = (float)side / LATHE_SIDES;
        float x = cosf(2 * FV_PI * share), y = sinf(2 * FV_PI * share);
        fv_point3 point = {x * ring.radius * size.x / 2, y * ring.radius * size.y / 2,
                           ring.height * size.z};
        fv_point3 outward = {2 * x * normal.x / size.x, 2 * y * normal.x / size.y,
                             normal.z / size.z};
        fv_solid_point(solid, fv_add3(foot, point),
                       (fv_corner){fv_unit3(outward), share, 0.99f - 0.98f * ring.height});
    }
}

void fv_solid_lathe(fv_solid *solid, const fv_ring *rings, size_t count, fv_point3 foot,
                    fv_point3 size) {
    size_t first = solid->triangle_count;
    for (size_t band = 0; band + 1 < count; band++) {
        size_t lower = solid->point_count, upper = lower + LATHE_SIDES + 1;
        for (size_t ring = band; ring <= band + 1; ring++)
            add_ring(solid, rings[ring], ring_normal(rings, count, band, ring), foot, size);
        solid->patch++;
        for (size_t side = 0; side < LATHE_SIDES; side++) {
            fv_solid_triangle(solid, lower + side, lower + side + 1, upper + side + 1);
            fv_solid_triangle(solid, lower + side, upper + side + 1, upper + side);
        }
    }
    fv_solid_piece(solid, first);
}

void fv_solid_bounds(const fv_solid *solid, size_t first, fv_point3 *low, fv_point3 *high) {
    *low = (fv_point3){INFINITY, INFINITY, INFINITY};
    *high = fv_scale3(*low, -1);
    for (size_t i = first; i < solid->point_count; i++) {
        *low = fv_min3(*low, solid->points[i]);
        *high = fv_max3(*high, solid->points[i]);
    }
}

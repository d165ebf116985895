/* Pictures of a stage, tile by tile. Each pixel gets one ray, and four more if it is on an edge. */
#include "robot/sim/shade.h"

#include "base/alloc.h"
#include "base/parallel.h"
#include "image/image.h"

enum { TILE = 16, PACKET_WIDTH = 4, EDGE_RAYS = 4 };
_Static_assert(TILE *TILE == FV_BATCH, "a tile is one batch");

static const float edge_contrast = 14;

typedef struct {
    int x, y;
} pixel;

typedef struct {
    const fv_stage *stage;
    const fv_view *view;
    fv_sample *samples;
    fv_image *picture;
    float *depth;
} rendering;

static size_t tiles_across(const fv_shot *lens) {
    return fv_divide_up((size_t)lens->width, TILE);
}

static size_t tile_count(const fv_shot *lens) {
    return tiles_across(lens) * fv_divide_up((size_t)lens->height, TILE);
}

/* In narrow columns, so that the rays of a packet lie close together. */
static size_t list_pixels(const fv_shot *lens, size_t tile, pixel *pixels) {
    int left = (int)(tile % tiles_across(lens)) * TILE,
        top = (int)(tile / tiles_across(lens)) * TILE;
    int right = FV_MIN(left + TILE, lens->width), bottom = FV_MIN(top + TILE, lens->height);
    size_t count = 0;
    for (int column = left; column < right; column += PACKET_WIDTH)
        for (int y = top; y < bottom; y++)
            for (int x = column; x < FV_MIN(column + PACKET_WIDTH, right); x++)
                pixels[count++] = (pixel){x, y};
    return count;
}

static fv_ray ray_through(const fv_view *view, pixel at, float right, float down, float reach) {
    fv_point3 local = fv_shot_ray(view->lens, (float)at.x + right, (float)at.y + down);
    return (fv_ray){view->pose.origin, fv_pose3_turn(&view->pose, local), reach};
}

static size_t index_of(const fv_shot *lens, pixel at) {
    return (size_t)at.y * (size_t)lens->width + (size_t)at.x;
}

/* Nearly normal, with a deviation of 1: the sum of the lowest four 5-bit numbers in `bits`. */
static float quick_normal(uint64_t bits) {
    int sum = (int)((bits & 31) + (bits >> 5 & 31) + (bits >> 10 & 31) + (bits >> 15 & 31));
    return (float)(sum - 62) * (1 / 18.47f);
}

static void sample_tile(void *context, size_t tile) {
    const rendering *job = context;
    pixel pixels[FV_BATCH];
    fv_ray rays[FV_BATCH];
    fv_sample samples[FV_BATCH];
    size_t count = list_pixels(job->view->lens, tile, pixels);
    if (count == 0) return;
    for (size_t i = 0; i < count; i++)
        rays[i] = ray_through(job->view, pixels[i], 0.5f, 0.5f, INFINITY);
    fv_shade(job->stage, rays, count, job->view->lens->focal, samples);
    for (size_t i = 0; i < count; i++)
        job->samples[index_of(job->view->lens, pixels[i])] = samples[i];
}

static bool differ(const fv_sample *a, const fv_sample *b) {
    if (a->region == b->region) return false;
    fv_point3 step = fv_subtract3(a->colour, b->colour);
    return fv_dot3(step, step) > edge_contrast * edge_contrast;
}

static bool is_on_edge(const rendering *job, pixel at) {
    const fv_shot *lens = job->view->lens;
    const fv_sample *own = &job->samples[index_of(lens, at)];
    return (at.x > 0 && differ(own, own - 1)) || (at.x + 1 < lens->width && differ(own, own + 1)) ||
           (at.y > 0 && differ(own, own - lens->width)) ||
           (at.y + 1 < lens->height && differ(own, own + lens->width));
}

static void expose(const rendering *job, pixel at, fv_point3 colour, fv_random *random) {
    uint8_t *out = fv_image_row(job->picture, at.y) + 3 * at.x;
    const float channels[] = {colour.x, colour.y, colour.z};
    uint64_t bits = fv_random_bits(random);
    for (int i = 0; i < 3; i++, bits >>= 20) {
        float value = channels[i] + job->view->noise * quick_normal(bits) + 0.5f;
        out[i] = (uint8_t)FV_CLAMP(value, 0, 255);
    }
}

static void expose_edges(const rendering *job, const pixel *pixels, size_t count,
                         fv_random *random) {
    static const float offsets[EDGE_RAYS][2] = {
        {0.375f, 0.125f}, {0.875f, 0.375f}, {0.625f, 0.875f}, {0.125f, 0.625f}};
    fv_ray rays[FV_BATCH];
    fv_sample samples[FV_BATCH];
    for (size_t i = 0; i < count * EDGE_RAYS; i++)
        rays[i] = ray_through(job->view, pixels[i / EDGE_RAYS], offsets[i % EDGE_RAYS][0],
                              offsets[i % EDGE_RAYS][1], INFINITY);
    fv_shade(job->stage, rays, count * EDGE_RAYS, job->view->lens->focal, samples);
    for (size_t i = 0; i < count; i++) {
        fv_point3 sum = {0};
        for (size_t k = 0; k < EDGE_RAYS; k++)
            sum = fv_add3(sum, samples[i * EDGE_RAYS + k].colour);
        expose(job, pixels[i], fv_scale3(sum, 1.0f / EDGE_RAYS), random);
    }
}

static void expose_tile(void *context, size_t tile) {
    const rendering *job = context;
    fv_random random = fv_random_seeded(job->view->seed, tile);
    pixel pixels[FV_BATCH];
    size_t count = list_pixels(job->view->lens, tile, pixels), edges = 0;
    for (size_t i = 0; i < count; i++)
        if (is_on_edge(job, pixels[i]))
            pixels[edges++] = pixels[i];
        else
            expose(job, pixels[i], job->samples[index_of(job->view->lens, pixels[i])].colour,
                   &random);
    const size_t most = FV_BATCH / EDGE_RAYS;
    for (size_t first = 0; first < edges; first += most)
        expose_edges(job, pixels + first, FV_MIN(edges - first, most), &random);
}

fv_status fv_render_colour(const fv_stage *stage, const fv_view *view, fv_image *picture,
                           fv_error *err) {
    FV_OWNED fv_sample *samples = fv_alloc(fv_image_area(picture), sizeof *samples);
    if (!samples) return fv_out_of_memory(err);
    rendering job = {.stage = stage, .view = view, .samples = samples, .picture = picture};
    fv_parallel_for(tile_count(view->lens), sample_tile, &job);
    fv_parallel_for(tile_count(view->lens), expose_tile, &job);
    return FV_OK;
}

static void measure_tile(void *context, size_t tile) {
    const rendering *job = context;
    const fv_view *view = job->view;
    fv_random random = fv_random_seeded(view->seed, tile);
    pixel pixels[FV_BATCH];
    fv_ray rays[FV_BATCH];
    fv_hit hits[FV_BATCH];
    size_t count = list_pixels(view->lens, tile, pixels);
    if (count == 0) return;
    for (size_t i = 0; i < count; i++)
        rays[i] = ray_through(view, pixels[i], 0.5f, 0.5f, FV_DEPTH_RANGE);
    job->stage->rays->trace(job->stage->tracer, rays, count, hits);
    for (size_t i = 0; i < count; i++) {
        float depth = hits[i].triangle == FV_NO_TRIANGLE ? 0 : hits[i].distance;
        job->depth[index_of(view->lens, pixels[i])] =
            depth + view->noise * depth * depth * quick_normal(fv_random_bits(&random));
    }
}

void fv_render_depth(const fv_stage *stage, const fv_view *view, float *depth) {
    rendering job = {.stage = stage, .view = view};
    job.depth = depth;
    fv_parallel_for(tile_count(view->lens), measure_tile, &job);
}

#include "search/periphery.h"

#include "base/box.h"
#include "base/quantile.h"
#include "base/random.h"
#include "robot/space.h"
#include "search/bumps.h"

#include <fovea/attention.h>

enum { SAMPLES_ACROSS = 12, SAMPLES = SAMPLES_ACROSS * SAMPLES_ACROSS, FEWEST_READINGS = 4 };
enum { LEAST_DETAIL = 160, MOST_DETAIL = 400, MOST_SALIENT = 20 };
/* With no ranking in the periphery, each region costs a zoom. */
enum { PAPER_DETAIL = 160, PAPER_REGIONS = 5, RANDOM_FOR_EACH = 3 };

static const float SMALLEST = 0.025f, LARGEST = 1, FEWEST_PIXELS = 8, FAINTEST = 0.003f;

float fv_periphery_reading(const fv_exam *exam, float x, float y) {
    const fv_shot *depth = &exam->depth;
    if (!depth->depth) return 0;
    float scale = (float)depth->width / (float)exam->shot.width;
    int u = FV_CLAMP((int)(x * scale), 0, depth->width - 1);
    int v = FV_CLAMP((int)(y * scale), 0, depth->height - 1);
    float reading = depth->depth[v * depth->width + u];
    return reading > 0 && isfinite(reading) ? reading : 0;
}

/* The surface under a grid of samples, in the optical frame. */
static size_t sample_surface(const fv_exam *exam, fv_box box, const fv_image *mask,
                             fv_point3 points[SAMPLES]) {
    if (!mask) box = (fv_box){box.x + box.w / 5, box.y + box.h / 5, 0.6f * box.w, 0.6f * box.h};
    size_t count = 0;
    for (int i = 0; i < SAMPLES; i++) {
        int column = i % SAMPLES_ACROSS, row = i / SAMPLES_ACROSS;
        float across = ((float)column + 0.5f) / SAMPLES_ACROSS;
        float down = ((float)row + 0.5f) / SAMPLES_ACROSS;
        if (mask &&
            !fv_image_row(mask,
                          (int)(down * (float)mask->height))[(int)(across * (float)mask->width)])
            continue;
        float x = box.x + across * box.w, y = box.y + down * box.h;
        float reading = fv_periphery_reading(exam, x, y);
        if (reading > 0) points[count++] = fv_scale3(fv_shot_ray(&exam->shot, x, y), reading);
    }
    return count;
}

float fv_periphery_depth(const fv_exam *exam, fv_box box, const fv_image *mask) {
    const float nearer_than_median = 0.4f; /* What leaks in round the edges lies behind. */
    fv_point3 points[SAMPLES];
    float depths[SAMPLES];
    size_t count = sample_surface(exam, box, mask, points);
    for (size_t i = 0; i < count; i++) depths[i] = points[i].z;
    return count < FEWEST_READINGS ? 0 : fv_quantile(depths, count, nearer_than_median);
}

/* A head that is mounted off prunes less, rather than wrongly: the region must be flat as well. */
static bool is_ground(const fv_exam *exam, fv_box box, float depth) {
    const float tolerance = 0.012f + 0.002f * depth * depth;
    fv_point3 points[SAMPLES];
    size_t count = sample_surface(exam, box, NULL, points), level = 0;
    for (size_t i = 0; i < count; i++)
        level += fabsf(fv_pose3_to_world(&exam->shot.mount, points[i]).z) < tolerance;
    return 5 * level > 4 * count;
}

static bool could_be_object(const fv_exam *exam, fv_box box, float depth) {
    const fv_shot *shot = &exam->shot;
    const float margin = 2, largest_share = 0.8f, farthest = 2 * exam->range;
    float side = FV_MAX(box.w, box.h);
    if (side < FEWEST_PIXELS || side > largest_share * (float)shot->height ||
        fv_box_touches_edge(fv_box_pad(box, margin), &shot->colour))
        return false;
    if (depth == 0) return true;
    float size = side * depth / shot->focal;
    return size > SMALLEST && size < LARGEST && depth < farthest && !is_ground(exam, box, depth);
}

static fv_glimpse *add_region(fv_exam *exam, fv_box box, size_t most) {
    if (exam->count >= most) return NULL;
    float depth = fv_periphery_depth(exam, box, NULL);
    if (!could_be_object(exam, box, depth)) return NULL;
    exam->glimpses[exam->count] =
        (fv_glimpse){.box = box, .depth = depth, .expected = FV_SEARCH_NONE};
    return &exam->glimpses[exam->count++];
}

/* Each brings its own outline, which holds where colour gives none. */
static fv_status add_bumps(fv_exam *exam, fv_error *err) {
    FV_SCOPED(fv_bumps_free) fv_bumps bumps = {0};
    FV_TRY(fv_bumps_find(&exam->depth, &bumps, err));
    float scale = (float)exam->shot.width / (float)exam->depth.width;
    for (fv_bump *bump = bumps.items; bump < bumps.items + bumps.count; bump++) {
        fv_glimpse *glimpse =
            add_region(exam, fv_box_scale(bump->box, scale, scale), FV_MOST_REGIONS);
        if (!glimpse) continue;
        glimpse->appraisal.mask = bump->mask;
        bump->mask = (fv_image){0};
    }
    return FV_OK;
}

/* The control of the paper's attention experiment. Sizes are drawn from attention's own. */
static void scatter(fv_exam *exam) {
    fv_random random = fv_random_seeded(exam->seed, 0);
    size_t attended = FV_MIN(exam->count, PAPER_REGIONS);
    exam->count = RANDOM_FOR_EACH * attended;
    for (size_t i = exam->count; i-- > 0;) {
        fv_box box = exam->glimpses[i % attended].box;
        box.x = fv_random_uniform(&random, 0, (float)exam->shot.width - box.w);
        box.y = fv_random_uniform(&random, 0, (float)exam->shot.height - box.h);
        exam->glimpses[i] = (fv_glimpse){
            .box = box, .depth = fv_periphery_depth(exam, box, NULL), .expected = FV_SEARCH_NONE};
    }
}

fv_status fv_periphery_attend(fv_exam *exam, fv_error *err) {
    bool paper = exam->method == FV_METHOD_PAPER;
    int half_side = FV_MAX(exam->shot.width, exam->shot.height) / 2;
    fv_attention_options options = {
        .method = exam->method,
        .min_score = FAINTEST,
        .detail = paper ? PAPER_DETAIL : FV_CLAMP(half_side, LEAST_DETAIL, MOST_DETAIL)};
    FV_SCOPED(fv_regions_free) fv_regions salient = {0};
    FV_TRY(fv_attend(&exam->shot.colour, &options, &salient, err));
    for (size_t i = 0; i < salient.count; i++) {
        fv_glimpse *glimpse =
            add_region(exam, salient.items[i].box, paper ? PAPER_REGIONS : MOST_SALIENT);
        if (glimpse) glimpse->salience = salient.items[i].score;
    }
    if (exam->at_random) scatter(exam);
    return paper || exam->at_random || !exam->depth.depth ? FV_OK : add_bumps(exam, err);
}

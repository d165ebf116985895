#include "recognition/find/survey.h"

#include "base/box.h"
#include "base/maths.h"
#include "base/parallel.h"
#include "segment/hint.h"
#include "segment/segment.h"

enum { MOST_PIXELS = 2048 * 1536, COARSE_PIXELS = 720 * 540, MOST_FEATURES = 4000, PATCHES = 540 };

/* Features are found as if the scene's mean side had at least this many pixels. */
static const float FEATURE_DETAIL = 1100;
/* A window is read from the first level at which its mean side is below this. */
static const float LARGEST_WINDOW = 80;

typedef struct {
    const fv_recognizer *recognizer;
    fv_survey *scene;
} surveying;

static fv_status bin_colours(const fv_lab *lab, fv_survey *scene, fv_error *err) {
    enum { RUN = 1024 };
    size_t count = fv_plane_area(&lab->l);
    uint16_t *bins = scene->bins = fv_alloc(count, sizeof *bins);
    if (!bins) return fv_out_of_memory(err);
    for (size_t first = 0; first < count; first += RUN) {
        const float *run[] = {lab->l.values + first, lab->a.values + first, lab->b.values + first};
        float u[RUN], v[RUN];
        size_t length = FV_MIN(RUN, count - first);
        FV_KERNELS(fv_appearance_kernels)->chroma(run, length, u, v);
        for (size_t i = 0; i < length; i++) {
            int level = (int)(run[0][i] * ((FV_COLOUR_LEVELS - 1) / 100.0f) + 0.5f);
            int chroma = (int)(2 * u[i] + 0.5f) * FV_FINE_SIDE + (int)(2 * v[i] + 0.5f);
            bins[first + i] = (uint16_t)(chroma * FV_COLOUR_LEVELS + level);
        }
    }
    uint32_t tally[FV_FINE_BINS] = {0};
    for (size_t p = 0; p < count; p++) tally[bins[p]]++;
    for (int fine = 0, parents[4]; fine < FV_FINE_BINS; fine++) {
        fv_fine_bin_parents(fine, parents);
        for (int i = 0; i < 4; i++)
            scene->colours[parents[i]] += (float)tally[fine] / (float)(4 * count);
    }
    return FV_OK;
}

static fv_status take_in_whole(const fv_recognition_options *options, fv_survey *scene,
                               fv_error *err) {
    fv_subject whole = {.picture = fv_picture_image(&scene->coarse)};
    FV_SCOPED(fv_plane_free) fv_plane hint = {0};
    if (options->features & FV_FEATURE_DINOV2) {
        FV_TRY(
            fv_token_grids_create(options->model, whole.picture, 1, PATCHES, &scene->tokens, err));
        FV_TRY(fv_hints_create(&scene->tokens, 1, &hint, err));
        whole.hint = &hint;
    }
    return fv_segment(&whole, 1, &scene->outline, err);
}

enum { TASK_WHOLE, TASK_FEATURES, TASK_EDGES /* One for each level. */ };

static fv_status survey_part(void *context, size_t index, fv_error *err) {
    const surveying *work = context;
    fv_survey *scene = work->scene;
    const fv_recognition_options *options = &work->recognizer->options;
    if (index == TASK_WHOLE) return scene->edge_levels ? take_in_whole(options, scene, err) : FV_OK;
    if (index == TASK_FEATURES) {
        if (!work->recognizer->background) return FV_OK;
        float factor =
            FEATURE_DETAIL / sqrtf((float)fv_image_area(fv_picture_image(&scene->picture)));
        return fv_picture_features(&scene->picture, FV_MAX(factor, 1), NULL, MOST_FEATURES,
                                   &scene->features, err);
    }
    FV_SCOPED(fv_lab_free) fv_lab lab = {0};
    FV_TRY(fv_to_lab(&scene->coarse.pyramid.levels[index - TASK_EDGES], &lab, err));
    if (index == TASK_EDGES) FV_TRY(bin_colours(&lab, scene, err));
    return fv_edge_map_create(&lab, &scene->edges[index - TASK_EDGES], err);
}

fv_status fv_survey_create(const fv_recognizer *recognizer, const fv_image *image, fv_survey *scene,
                           fv_error *err) {
    FV_TRY(fv_picture_create(image, MOST_PIXELS, &scene->picture, err));
    FV_TRY(
        fv_picture_create(fv_picture_image(&scene->picture), COARSE_PIXELS, &scene->coarse, err));
    if (fv_part_is_needed(FV_PART_TEMPLATES, &recognizer->options))
        scene->edge_levels = FV_MIN(scene->coarse.pyramid.count, FV_EDGE_LEVELS);
    return fv_parallel_try(TASK_EDGES + (size_t)scene->edge_levels, survey_part,
                           &(surveying){recognizer, scene}, err);
}

void fv_survey_free(fv_survey *scene) {
    for (int level = 0; level < scene->edge_levels; level++) fv_edge_map_free(&scene->edges[level]);
    fv_free(scene->bins);
    fv_image_free(&scene->outline);
    fv_token_grid_free(&scene->tokens);
    fv_features_free(&scene->features);
    fv_picture_free(&scene->coarse);
    fv_picture_free(&scene->picture);
}

void fv_survey_grid(const fv_survey *scene, fv_box window, fv_edge_grid *grid) {
    const fv_edge_map *full = scene->edges, *level = full;
    float area = fv_box_area(window);
    for (; area > fv_square(LARGEST_WINDOW) && level < full + scene->edge_levels - 1; level++)
        area /= 4;
    fv_edge_map_grid(level,
                     fv_box_scale(window, (float)level->width / (float)full->width,
                                  (float)level->height / (float)full->height),
                     grid);
}

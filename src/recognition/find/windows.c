#include "recognition/find/windows.h"

#include "base/box.h"
#include "base/maths.h"

#include <stdlib.h>

enum { MOST_VIEWS = 24, CLIMBERS = 36, ALWAYS_KEPT = 10, MOST_KEPT = 32, ASPECT_STEPS = 5 };

/* Aspects are logarithms. Hot spots are sought this far apart, and a template stretches so far. */
static const float ASPECT_STEP = 0.4f, MOST_STRETCH = 0.36f;
static const float STRETCH_COST = 0.25f;
/* Small windows are many, so some fit by chance. */
static const float SIZE_WEIGHT = 0.09f;
/* With every turn to choose from, some turned template fits by chance. */
static const float TURN_COST = 0.035f, MIRROR_COST = 0.01f;

typedef struct {
    fv_box box;
    const fv_description *view;
    int turn;
    float edges, contrast, merit;
} window;

typedef struct {
    const fv_survey *scene;
    const fv_known *known;
    const fv_heat *heat;
    const fv_appearance_kernels *kernels;
} search;

/* What a scene holds under a box. */
typedef struct {
    fv_edge_grid grid;
    float heat[FV_GRID_CELLS], ring, aspect, size;
} contents;

float fv_size_term(fv_box box) {
    const float ample_side = 120;
    return logf(FV_MIN(fv_box_area(box) / fv_square(ample_side), 1)) / 2;
}

static void read_contents(const search *work, fv_box box, contents *seen) {
    fv_survey_grid(work->scene, fv_template_window(box), &seen->grid);
    fv_heat_grid(work->heat, fv_template_window(box), seen->heat, &seen->ring);
    seen->aspect = logf(box.w / box.h);
    seen->size = fv_size_term(box);
}

static void rate(const search *work, const contents *seen, window *at) {
    const float ring_area = 0.6f, blank_energy = 0.02f;
    const fv_template *template = &fv_description_templates(at->view)[at->turn];
    const fv_appearance_kernels *kernels = work->kernels;
    float energy = kernels->dot(template->reach, seen->grid.energy, FV_GRID_CELLS) + blank_energy;
    at->edges = kernels->cosine(template->edges, seen->grid.edges, FV_COUNT(template->edges)) /
                sqrtf(energy);
    float outside =
        kernels->dot(template->gaps, seen->heat, FV_GRID_CELLS) + ring_area * seen->ring;
    at->contrast = kernels->dot(template->body, seen->heat, FV_GRID_CELLS) -
                   outside / (template->gap_area + ring_area);
    float cost = at->turn == 0 ? 0 : at->turn == FV_TEMPLATE_TURNS ? MIRROR_COST : TURN_COST;
    at->merit = at->edges + work->heat->weight * at->contrast + SIZE_WEIGHT * seen->size - cost -
                STRETCH_COST * fv_square(seen->aspect - template->aspect);
}

/* The merit is -1 if no template has the box's shape. */
static window best_template(const search *work, fv_box box) {
    contents seen;
    read_contents(work, box, &seen);
    window best = {.box = box, .merit = -1};
    for (size_t v = 0; v < FV_MIN(work->known->view_count, MOST_VIEWS); v++) {
        window at = {.box = box, .view = &work->known->views[v]};
        const fv_template *templates = fv_description_templates(at.view);
        for (at.turn = 0; at.turn < FV_TEMPLATES; at.turn++) {
            if (fabsf(templates[at.turn].aspect - seen.aspect) > MOST_STRETCH) continue;
            rate(work, &seen, &at);
            if (at.merit > best.merit) best = at;
        }
    }
    return best;
}

/* Moves 0 to 3 shift the box, and 4 to 11 move one of its sides. */
static fv_box nudge(fv_box box, int move, float step) {
    float *start = move & 2 ? &box.y : &box.x, *length = move & 2 ? &box.h : &box.w;
    float by = (move & 1 ? step : -step) * *length;
    if (move < 8) *start += by;
    if (move >= 4) *length += move < 8 ? -by : by;
    return box;
}

static window climb(const search *work, window at) {
    enum { MOVES = 12, MOST_ROUNDS = 3 };
    const float steps[] = {0.08f, 0.04f}, smallest_area = 18 * 18;
    for (size_t s = 0; s < FV_COUNT(steps); s++) {
        bool moved = true;
        for (int round = 0; moved && round < MOST_ROUNDS; round++) {
            moved = false;
            for (int move = 0; move < MOVES; move++) {
                window next = at;
                next.box = nudge(at.box, move, steps[s]);
                contents seen;
                read_contents(work, next.box, &seen);
                rate(work, &seen, &next);
                if (next.merit <= at.merit || fv_box_area(next.box) < smallest_area) continue;
                at = next;
                moved = true;
            }
        }
        window other = best_template(work, at.box);
        if (other.merit > at.merit) at = other;
    }
    return at;
}

static int best_first(const void *first, const void *second) {
    const window *a = first, *b = second;
    if (a->merit != b->merit) return FV_ORDER(b->merit, a->merit);
    return a->box.x != b->box.x ? FV_ORDER(a->box.x, b->box.x) : FV_ORDER(a->box.y, b->box.y);
}

static size_t thin(window *windows, size_t count, float overlap, size_t most) {
    qsort(windows, count, sizeof *windows, best_first);
    size_t kept = 0;
    for (size_t i = 0; i < count && kept < most && windows[i].merit > 0; i++) {
        size_t j = 0;
        while (j < kept && fv_box_overlap(windows[j].box, windows[i].box) <= overlap) j++;
        if (j == kept) windows[kept++] = windows[i];
    }
    return kept;
}

static fv_status gather_starts(const search *work, const fv_boxes *leads, fv_boxes *starts,
                               fv_error *err) {
    bool wanted[2 * ASPECT_STEPS + 1] = {0};
    for (size_t v = 0; v < FV_MIN(work->known->view_count, MOST_VIEWS); v++)
        for (int turn = 0; turn < FV_TEMPLATES; turn++) {
            float aspect = fv_description_templates(&work->known->views[v])[turn].aspect;
            wanted[FV_CLAMP(fv_round(aspect / ASPECT_STEP), -ASPECT_STEPS, ASPECT_STEPS) +
                   ASPECT_STEPS] = true;
        }
    for (int step = -ASPECT_STEPS; step <= ASPECT_STEPS; step++)
        if (wanted[step + ASPECT_STEPS])
            FV_TRY(fv_hot_spots(work->heat, (float)step * ASPECT_STEP, starts, err));
    for (size_t i = 0; i < leads->count; i++) FV_TRY(fv_boxes_add(starts, leads->items[i], err));
    return FV_OK;
}

static void note(const window *at, fv_candidate *candidate) {
    candidate->evidence.terms[FV_TERM_EDGES] = at->edges;
    candidate->evidence.terms[FV_TERM_CONTRAST] = at->contrast;
}

fv_status fv_propose_windows(const fv_survey *scene, const fv_known *known, const fv_heat *heat,
                             const fv_boxes *leads, fv_candidates *candidates, fv_error *err) {
    const float nearly_best = 0.85f;
    search work = {scene, known, heat, FV_KERNELS(fv_appearance_kernels)};
    FV_SCOPED(fv_boxes_free) fv_boxes starts = {0};
    FV_TRY(gather_starts(&work, leads, &starts, err));
    FV_OWNED window *windows = fv_alloc(starts.count, sizeof *windows);
    if (!windows) return fv_out_of_memory(err);
    for (size_t i = 0; i < starts.count; i++) windows[i] = best_template(&work, starts.items[i]);
    size_t count = thin(windows, starts.count, 0.45f, CLIMBERS);
    for (size_t i = 0; i < count; i++) windows[i] = climb(&work, windows[i]);
    count = thin(windows, count, 0.6f, MOST_KEPT);

    for (size_t i = 0; i < count; i++) {
        const window *at = &windows[i];
        if (i >= ALWAYS_KEPT && at->merit < nearly_best * windows->merit) break;
        fv_box box = fv_box_scale(at->box, 1 / scene->coarse.shrink.x, 1 / scene->coarse.shrink.y);
        fv_affine pose = fv_affine_compose(fv_affine_onto(box),
                                           fv_description_templates(at->view)[at->turn].pose);
        fv_candidate candidate = fv_candidate_at(known, at->view, pose);
        note(at, &candidate);
        FV_TRY(fv_candidates_add(candidates, &candidate, err));
    }
    return FV_OK;
}

void fv_rate_window(const fv_survey *scene, const fv_heat *heat, fv_candidate *candidate) {
    search work = {scene, candidate->known, heat, FV_KERNELS(fv_appearance_kernels)};
    window at = best_template(&work, fv_survey_to_coarse(scene, candidate->box));
    note(&at, candidate);
}

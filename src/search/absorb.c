/* From the glimpses of one picture to the evidence of potential objects. */
#include "search/intake.h"

#include "base/box.h"
#include "mapping/pose.h"

#include <stdlib.h>

static bool deserves_zoom(const fv_search *search, const fv_potential *thing, fv_point2 from) {
    bool examined = fv_potential_distinct_views(thing, FV_SEEN_CLOSE) > 0;
    if (!search->optics.has_zoom || !fv_place_is_certain(&thing->place)) return false;
    if (!examined && !fv_search_ranks_first(search)) return search->phase != FV_SEARCH_COLLECTING;
    if (examined && search->options.no_looking_back && !thing->circled) return false;
    if (!examined && thing->leaning != FV_SEARCH_NONE && search->objects[thing->leaning].found &&
        fv_potential_challenges(&search->things, thing,
                                &search->things.items[search->objects[thing->leaning].thing]))
        return true;
    bool wanted =
        fv_search_is_published(search)
            ? thing->worth > 0 && search->phase != FV_SEARCH_COVERING
            : thing->worth > 0 || fv_potential_is_hopeful(&search->things, thing, search->wanted);
    if (wanted && !examined) return true;
    return wanted && fv_view_merit(&search->viewpoints, thing, from) > 0;
}

void fv_intake_weigh(fv_intake *in, size_t index, const fv_glimpse *glimpse) {
    fv_search *search = in->search;
    fv_potential *thing = &search->things.items[index];
    const fv_appraisal *appraisal = &glimpse->appraisal;
    int side = fv_intake_side(in, thing);
    float pixels = FV_MAX(sqrtf(fv_box_area(appraisal->box)), 1);
    /* With no depth, the zoom must wait until lines of sight have crossed. */
    bool may_zoom = search->optics.has_zoom && (search->optics.ranger != FV_CAMERA_COUNT ||
                                                fv_place_is_certain(&thing->place));
    bool wide = !search->exam.zoomed, final = glimpse->close || !may_zoom;
    if (wide)
        fv_potential_weigh(&search->things, thing, FV_SEEN_WIDE, side, pixels, appraisal->scores);
    if (glimpse->close)
        fv_potential_weigh(&search->things, thing, FV_SEEN_CLOSE, side, pixels, appraisal->scores);
    if (final) fv_view_try(&search->viewpoints, thing, in->from);
    thing->likeness = FV_MAX(thing->likeness, appraisal->likeness);
    thing->seen_after = fv_pilot_distance(search->pilot);
    thing->last_picture = search->exam.seed;
    fv_potential_reconsider(&search->things, thing);
    thing->awaits_zoom = wide && deserves_zoom(search, thing, in->from);
    in->answered =
        in->answered || (index == search->pending.aimed_at && (final || thing->awaits_zoom));
}

/* A zoomed picture has no depth, but it frames the thing better than the periphery did. */
static void refine_place(const fv_intake *in, fv_glimpse glimpse, fv_potential *thing) {
    const fv_search *search = in->search;
    if (fv_search_is_published(search) || glimpse.appraisal.likeness < 0) return;
    glimpse.depth = search->exam.expected->depth;
    fv_place_add(&thing->place, search->pilot, fv_intake_sight_line(in, &glimpse));
}

static int likeliest_first(const void *first, const void *second) {
    const fv_glimpse *a = first, *b = second;
    int order = FV_ORDER(b->appraisal.likeness, a->appraisal.likeness);
    return order ? order : FV_ORDER(a->appraisal.scores, b->appraisal.scores);
}

/* A thing takes one glimpse from each picture: the one that is most like an object. */
static fv_status absorb_glimpses(fv_intake *in, fv_error *err) {
    fv_search *search = in->search;
    fv_exam *exam = &search->exam;
    qsort(exam->glimpses, exam->count, sizeof *exam->glimpses, likeliest_first);
    for (const fv_glimpse *glimpse = exam->glimpses; glimpse < exam->glimpses + exam->count;
         glimpse++) {
        size_t index = glimpse->expected;
        if (index == FV_SEARCH_NONE) {
            FV_TRY(fv_intake_identify(in, glimpse, err));
        } else if (search->things.items[index].last_picture != exam->seed) {
            if (exam->zoomed) refine_place(in, *glimpse, &search->things.items[index]);
            fv_intake_weigh(in, index, glimpse);
            FV_TRY(fv_intake_conclude(in, index, glimpse, err));
        }
    }
    return FV_OK;
}

fv_status fv_search_absorb(fv_search *search, fv_error *err) {
    fv_exam *exam = &search->exam;
    fv_pose2 base = fv_pilot_anchor_pose(search->pilot, search->pending.base);
    fv_intake in = {.search = search,
                    .camera = fv_pose3_compose(fv_pose3_lifted(base, 0), exam->shot.mount),
                    .from = fv_pose2_position(base)};
    FV_TRY(fv_pilot_map(search->pilot, &in.map, err));
    FV_TRY(absorb_glimpses(&in, err));
    if (search->pending.aimed_at != FV_SEARCH_NONE && !in.answered) {
        fv_potential *thing = &search->things.items[search->pending.aimed_at];
        /* A side that was missed in passing is still wanted for an album. */
        if (search->pending.standing || !thing->circled)
            fv_view_try(&search->viewpoints, thing, in.from);
        thing->awaits_zoom = false;
        thing->misses += search->pending.standing;
        fv_potential_reconsider(&search->things, thing);
    }
    fv_potentials_rank(&search->things, search->wanted);
    if (exam->zoomed) return FV_OK;
    fv_image_free(&search->wide.picture);
    search->wide = (fv_search_photo){
        .picture = exam->shot.colour, .time = search->pending.time, .shot_time = exam->shot.time};
    exam->shot.colour = (fv_image){0};
    return FV_OK;
}

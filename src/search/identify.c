/* Which potential object a glimpse is of, and where it lies. */
#include "search/intake.h"

/* The salience from which an unknown thing is noted, when those are collected; and the score from
 * which a line with no range also starts a guess of its own. */
static const float STRIKING = 0.05f, WORTH_A_GUESS = -1.5f;

/* Without depth, a thing is on the floor or nearer, and seldom far past what the laser has met. */
static void guess_range(const fv_search *search, const fv_grid *map, fv_point3 from, fv_point3 ray,
                        fv_sight_line *line) {
    const float step = 0.05f, nearest = 0.4f, likely_share = 0.8f, error_share = 0.35f;
    float limit = 1.5f * search->optics.range;
    if (ray.z < 0) limit = FV_MIN(limit, -from.z / ray.z);
    line->range = likely_share * limit;
    for (int i = 0; nearest + step * (float)i < line->range; i++) {
        fv_point3 point = fv_advance3(from, ray, nearest + step * (float)i);
        if (fv_grid_occupancy(map, (fv_point2){point.x, point.y}) == FV_OCCUPIED)
            line->range = nearest + step * (float)i;
    }
    line->range = FV_MAX(line->range, nearest);
    line->range_error = error_share * FV_MAX(limit / 2, line->range);
}

fv_sight_line fv_intake_sight_line(const fv_intake *in, const fv_glimpse *glimpse) {
    const fv_search *search = in->search;
    const fv_pose3 *camera = &in->camera;
    const fv_shot *shot = &search->exam.shot;
    fv_box box = glimpse->appraisal.box;
    fv_point3 local = fv_shot_ray(shot, box.x + box.w / 2, box.y + box.h / 2);
    float stretch = fv_length3(local), scale = 1 / (shot->focal * stretch);
    fv_point3 ray = fv_unit3(fv_pose3_turn(camera, local));
    fv_pose2 heading = {camera->origin.x, camera->origin.y, fv_bearing_of(ray)};
    fv_sight_line line = {.anchor = fv_pilot_anchor(search->pilot, heading),
                          .height = camera->origin.z,
                          .elevation = fv_elevation_of(ray),
                          .measured = glimpse->depth > 0,
                          .angular_width = box.w * scale,
                          .angular_height = box.h * scale};
    if (!line.measured) {
        guess_range(search, in->map, camera->origin, ray, &line);
        return line;
    }
    float surface = glimpse->depth * stretch;
    float behind = FV_CENTRE_DEPTH * surface * FV_MIN(line.angular_width, line.angular_height);
    line.range = surface + behind;
    line.range_error = 0.02f + behind + 0.005f * surface * surface;
    return line;
}

static void add_view(fv_intake *in, size_t index, const fv_glimpse *glimpse, fv_sight_line line) {
    fv_potential *thing = &in->search->things.items[index];
    fv_place_add(&thing->place, in->search->pilot, line);
    thing->appearance = glimpse->appraisal.appearance;
    thing->freedom = glimpse->freedom;
    thing->salience = FV_MAX(thing->salience, glimpse->salience);
    fv_intake_weigh(in, index, glimpse);
}

static size_t leaning_of(const fv_search *search, const fv_glimpse *glimpse) {
    size_t leaning = FV_SEARCH_NONE;
    float best = FV_WORTH_NOTING;
    for (size_t name = 0; name < search->panel.count; name++) {
        if (glimpse->appraisal.scores[name] <= best) continue;
        best = glimpse->appraisal.scores[name];
        leaning = name;
    }
    return leaning;
}

/* The best fit among the things whose places are certain, or else among the others. */
static size_t best_match(const fv_potentials *things, const float *misfits) {
    const float uncertain = 1000;
    size_t best = FV_SEARCH_NONE;
    float least = INFINITY;
    for (size_t i = 0; i < things->count; i++) {
        if (isinf(misfits[i])) continue;
        float misfit = misfits[i] + (fv_place_is_certain(&things->items[i].place) ? 0 : uncertain);
        if (misfit >= least) continue;
        least = misfit;
        best = i;
    }
    return best;
}

static bool is_worth_noting(const fv_search *search, const fv_glimpse *glimpse, size_t leaning) {
    bool curious = search->options.collect && search->options.provisional > 0;
    return leaning != FV_SEARCH_NONE || !fv_search_ranks_first(search) ||
           (curious && glimpse->salience > STRIKING);
}

/* Several guesses may have come to one place, and a long thing's end may have been taken for
 * another. Their evidence is pooled. */
static void merge_doubles(fv_potentials *things, size_t index) {
    const float most_size_ratio = 3;
    fv_potential *kept = &things->items[index];
    for (fv_potential *other = things->items; other < things->items + things->count; other++) {
        float own = fv_place_size(&kept->place), its = fv_place_size(&other->place);
        if (other == kept || other->superseded || other->circled ||
            other->verified != FV_SEARCH_NONE || other->leaning != kept->leaning ||
            !fv_place_is_certain(&other->place) ||
            fv_length3(fv_subtract3(other->place.position, kept->place.position)) >
                FV_MAX(own, its) / 2 ||
            FV_MAX(own, its) > most_size_ratio * FV_MIN(own, its))
            continue;
        other->superseded = true;
        fv_potential_inherit(things, kept, other);
    }
}

/* A line with no range may cross several others, of which one at most is of the same thing. So it
 * joins them all, until one of these guesses is confirmed. That one becomes `best`. */
static void join_guesses(fv_intake *in, const fv_glimpse *glimpse, fv_sight_line line,
                         const float *misfits, size_t *best) {
    fv_potentials *things = &in->search->things;
    for (size_t i = 0; i < things->count; i++) {
        if (isinf(misfits[i]) || things->items[i].last_picture == in->search->exam.seed) continue;
        add_view(in, i, glimpse, line);
        if (fv_place_is_certain(&things->items[i].place)) *best = i;
    }
}

static void settle_on(fv_potentials *things, size_t best, const float *misfits) {
    for (size_t i = 0; i < things->count; i++)
        if (!isinf(misfits[i]) && !fv_place_is_certain(&things->items[i].place))
            things->items[i].superseded = true;
    if (!things->as_published) merge_doubles(things, best);
}

fv_status fv_intake_identify(fv_intake *in, const fv_glimpse *glimpse, fv_error *err) {
    fv_search *search = in->search;
    fv_potentials *things = &search->things;
    size_t leaning = leaning_of(search, glimpse);
    fv_sight_line line = fv_intake_sight_line(in, glimpse);
    fv_place seen = {0};
    fv_place_add(&seen, search->pilot, line);
    FV_OWNED float *misfits = fv_alloc(things->count, sizeof *misfits);
    if (!misfits) return fv_out_of_memory(err);
    for (size_t i = 0; i < things->count; i++)
        misfits[i] = fv_potential_misfit(things, &things->items[i], search->pilot, &seen,
                                         &glimpse->appraisal.appearance, leaning);
    size_t best = best_match(things, misfits), fresh;
    bool afresh = is_worth_noting(search, glimpse, leaning);
    if (best == FV_SEARCH_NONE) {
        if (glimpse->decoy_of != FV_SEARCH_NONE) things->decoys[glimpse->decoy_of]++;
    } else {
        if (things->items[best].last_picture == search->exam.seed) return FV_OK;
        if (line.measured || fv_place_is_certain(&things->items[best].place))
            add_view(in, best, glimpse, line);
        else
            join_guesses(in, glimpse, line, misfits, &best);
        bool settled = fv_place_is_certain(&things->items[best].place);
        if (settled) settle_on(things, best, misfits);
        /* All those crossings may be false. */
        afresh = !settled && glimpse->appraisal.likeness > WORTH_A_GUESS;
    }
    if (afresh) {
        FV_TRY(fv_potentials_add(things, &(fv_place){0}, &fresh, err));
        add_view(in, fresh, glimpse, line);
        if (best == FV_SEARCH_NONE) best = fresh;
    }
    return best == FV_SEARCH_NONE ? FV_OK : fv_intake_conclude(in, best, glimpse, err);
}

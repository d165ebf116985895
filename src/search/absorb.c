/* From the glimpses of one picture to potential objects, and from those to finds. */
#include "search/state.h"

#include "base/box.h"
#include "mapping/pose.h"
#include "recognition/weights.h"

#include <stdlib.h>

/* A glimpse with a lower score starts no thing, unless it stands out and unknown things count. */
static const float WORTH_NOTING = -4.5f, STRIKING = 0.05f;
static const float WORTH_A_GUESS = -1.5f;

fv_status fv_photo_of_box(const fv_image *picture, fv_box box, double time, fv_search_photo *photo,
                          fv_error *err) {
    const float least_surround = 60;
    fv_box window = fv_box_clip(fv_box_pad(box, FV_MAX(least_surround, FV_MAX(box.w, box.h) / 2)),
                                picture->width, picture->height);
    fv_image part = fv_image_window(picture, window), copy;
    FV_TRY(fv_image_copy(&part, &copy, err));
    fv_image_free(&photo->picture);
    box.x -= floorf(window.x);
    box.y -= floorf(window.y);
    *photo = (fv_search_photo){copy, fv_box_clip(box, copy.width, copy.height), time};
    return FV_OK;
}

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

static fv_sight_line sight_line(const fv_search *search, const fv_grid *map, const fv_pose3 *camera,
                                const fv_glimpse *glimpse) {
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
        guess_range(search, map, camera->origin, ray, &line);
        return line;
    }
    /* The centre lies behind the surface, by a part of the thing's width. */
    float surface = glimpse->depth * stretch,
          behind = 0.3f * surface * FV_MIN(line.angular_width, line.angular_height);
    line.range = surface + behind;
    line.range_error = 0.02f + behind + 0.005f * surface * surface;
    return line;
}

static void announce(fv_search *search, fv_search_event_kind kind, const fv_potential *thing,
                     size_t name, float score) {
    fv_search_tell(search, (fv_search_event){.kind = kind,
                                             .object = name,
                                             .score = fv_probability(score),
                                             .position = thing->place.position});
}

/* A later thing takes a name over only if it is far surer: the first may have been a look-alike. */
static void verify(fv_search *search, size_t index) {
    const float far_surer = 1.5f;
    fv_potentials *things = &search->things;
    fv_potential *thing = &things->items[index];
    size_t name = thing->leaning;
    if (name == FV_SEARCH_NONE || thing->verified != FV_SEARCH_NONE ||
        search->phase >= FV_SEARCH_COLLECTING || !fv_place_is_certain(&thing->place))
        return;
    fv_search_object *object = &search->objects[name];
    fv_potential *earlier = object->found ? &things->items[object->thing] : NULL;
    float bar = earlier ? fmaxf(fv_potential_proof(things, earlier, name), 0) + far_surer : 0;
    if (fv_potential_proof(things, thing, name) <= bar) return;
    if (earlier) earlier->verified = FV_SEARCH_NONE;
    thing->verified = name;
    object->found = true;
    object->thing = index;
    object->time = fv_search_time(search);
    search->wanted[name] = false;
    announce(search, FV_SEARCH_EVENT_FOUND, thing, name,
             fv_potential_certainty(things, thing, name));
}

static fv_status record_look(fv_search *search, size_t index, fv_error *err) {
    size_t names = search->panel.count, count = search->look_count;
    if (!FV_RESERVE(search->looks, search->look_capacity, count + 1) ||
        !FV_RESERVE(search->guesses, search->guess_capacity, (count + 1) * names))
        return fv_out_of_memory(err);
    search->looks[search->look_count++] =
        (fv_search_look){.time = search->pending.time, .phase = search->phase, .thing = index};
    for (size_t name = 0; name < names; name++) {
        const fv_search_object *object = &search->objects[name];
        search->guesses[count * names + name] =
            object->found ? object->thing : fv_potentials_leader(&search->things, name);
    }
    return FV_OK;
}

static fv_status keep_photos(fv_search *search, fv_potential *thing, const fv_glimpse *glimpse,
                             fv_error *err) {
    const fv_image *picture = &search->exam.shot.colour;
    const fv_appraisal *appraisal = &glimpse->appraisal;
    FV_TRY(fv_photo_of_box(picture, appraisal->box, search->pending.time, &search->close, err));
    size_t name = thing->verified != FV_SEARCH_NONE ? thing->verified : thing->leaning;
    if (name == FV_SEARCH_NONE) return FV_OK;
    const float cut_off = 5;
    float score =
        appraisal->scores[name] - (fv_box_touches_edge(appraisal->box, picture) ? cut_off : 0);
    if (thing->photo.picture.pixels ? score <= thing->photo_score : score + cut_off < WORTH_NOTING)
        return FV_OK;
    thing->photo_score = score;
    return fv_photo_of_box(picture, appraisal->box, search->pending.time, &thing->photo, err);
}

/* One picture, as it is taken in. */
typedef struct {
    fv_search *search;
    const fv_grid *map;
    fv_pose3 camera;
    fv_point2 from;
    bool answered; /* The thing that the picture was for has had its due. */
} intake;

static int side_seen(const intake *in, const fv_potential *thing) {
    fv_point3 position = thing->place.position;
    return fv_side_of(atan2f((float)in->from.y - position.y, (float)in->from.x - position.x));
}

/* The paper cannot rank a region until it has zoomed on it. */
static bool is_ranked_first(const fv_search *search) {
    return !fv_search_is_published(search) && search->options.zoom != FV_ZOOM_AT_RANDOM;
}

static bool deserves_zoom(const fv_search *search, const fv_potential *thing, fv_point2 from) {
    bool examined = fv_potential_distinct_views(thing, FV_SEEN_CLOSE) > 0;
    if (!search->optics.has_zoom || !fv_place_is_certain(&thing->place)) return false;
    if (!examined && !is_ranked_first(search)) return search->phase != FV_SEARCH_COLLECTING;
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

static void weigh(intake *in, size_t index, const fv_glimpse *glimpse) {
    fv_search *search = in->search;
    fv_potential *thing = &search->things.items[index];
    const fv_appraisal *appraisal = &glimpse->appraisal;
    int side = side_seen(in, thing);
    float pixels = FV_MAX(sqrtf(fv_box_area(appraisal->box)), 1);
    bool wide = !search->exam.zoomed, final = glimpse->close || !search->optics.has_zoom;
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

/* For the one thing that a glimpse is most likely of. */
static fv_status conclude(const intake *in, size_t index, const fv_glimpse *glimpse,
                          fv_error *err) {
    fv_search *search = in->search;
    fv_potential *thing = &search->things.items[index];
    if (glimpse->close) {
        FV_TRY(keep_photos(search, thing, glimpse, err));
        FV_TRY(fv_search_collect(search, thing, glimpse, side_seen(in, thing), err));
        size_t name = thing->leaning;
        announce(search, FV_SEARCH_EVENT_LOOK, thing, name,
                 name == FV_SEARCH_NONE ? FV_LEAST_SCORE : glimpse->appraisal.scores[name]);
    }
    if (thing->photo.picture.pixels) verify(search, index);
    return glimpse->close ? record_look(search, index, err) : FV_OK;
}

static void add_view(intake *in, size_t index, const fv_glimpse *glimpse, fv_sight_line line) {
    fv_potential *thing = &in->search->things.items[index];
    fv_place_add(&thing->place, in->search->pilot, line);
    thing->appearance = glimpse->appraisal.appearance;
    thing->freedom = glimpse->freedom;
    thing->salience = FV_MAX(thing->salience, glimpse->salience);
    weigh(in, index, glimpse);
}

static size_t leaning_of(const fv_search *search, const fv_glimpse *glimpse) {
    size_t leaning = FV_SEARCH_NONE;
    float best = WORTH_NOTING;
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

/* Several guesses may have come to the same place, but two things may also stand side by side. */
static bool stands_apart(const fv_potential *thing, const fv_potential *best) {
    float apart = fv_length3(fv_subtract3(thing->place.position, best->place.position));
    bool may_go =
        thing->leaning == best->leaning && thing->verified == FV_SEARCH_NONE && !thing->circled;
    return fv_place_is_certain(&thing->place) && !(may_go && apart < best->place.width / 2);
}

static bool is_worth_noting(const fv_search *search, const fv_glimpse *glimpse, size_t leaning) {
    bool curious = search->options.collect && search->options.provisional > 0;
    return leaning != FV_SEARCH_NONE || !is_ranked_first(search) ||
           (curious && glimpse->salience > STRIKING);
}

/* A line with no range may cross several others, of which one at most is of the same thing. So it
 * joins them all, and a good one also starts afresh, until one of these guesses is confirmed. */
static fv_status identify(intake *in, const fv_glimpse *glimpse, fv_error *err) {
    fv_search *search = in->search;
    fv_potentials *things = &search->things;
    size_t leaning = leaning_of(search, glimpse), count = things->count;
    fv_place seen = {0};
    fv_place_add(&seen, search->pilot, sight_line(search, in->map, &in->camera, glimpse));
    FV_OWNED float *misfits = fv_alloc(count, sizeof *misfits);
    if (!misfits) return fv_out_of_memory(err);
    for (size_t i = 0; i < count; i++)
        misfits[i] = fv_potential_misfit(things, &things->items[i], search->pilot, &seen,
                                         &glimpse->appraisal.appearance, leaning);
    size_t best = best_match(things, misfits);
    if (best == FV_SEARCH_NONE && glimpse->decoy_of != FV_SEARCH_NONE)
        things->decoys[glimpse->decoy_of]++;
    if (best != FV_SEARCH_NONE && things->items[best].last_picture == search->exam.seed)
        return FV_OK;
    bool settled = best != FV_SEARCH_NONE &&
                   (seen.lines->measured || fv_place_is_certain(&things->items[best].place));
    for (size_t i = 0; i < count; i++) {
        fv_potential *thing = &things->items[i];
        if (isinf(misfits[i]) || (i != best && stands_apart(thing, &things->items[best]))) continue;
        if (settled && i != best) {
            thing->superseded = true;
            if (fv_place_is_certain(&thing->place))
                fv_potential_inherit(things, &things->items[best], thing);
        } else if (thing->last_picture != search->exam.seed) {
            add_view(in, i, glimpse, seen.lines[0]);
        }
    }
    for (size_t i = 0; i < count && !settled; i++)
        if (!isinf(misfits[i]) && fv_place_is_certain(&things->items[i].place)) {
            best = i;
            settled = true;
        }
    bool afresh = best == FV_SEARCH_NONE ? is_worth_noting(search, glimpse, leaning)
                                         : !settled && glimpse->appraisal.likeness > WORTH_A_GUESS;
    if (afresh) {
        size_t index;
        FV_TRY(fv_potentials_add(things, &(fv_place){0}, &index, err));
        add_view(in, index, glimpse, seen.lines[0]);
        if (best == FV_SEARCH_NONE) best = index;
    }
    return best == FV_SEARCH_NONE ? FV_OK : conclude(in, best, glimpse, err);
}

/* A zoomed picture has no depth, but it frames the thing better than the periphery did. */
static void refine_place(const fv_search *search, const fv_grid *map, const fv_pose3 *camera,
                         fv_glimpse glimpse, fv_potential *thing) {
    if (fv_search_is_published(search) || glimpse.appraisal.likeness < 0) return;
    glimpse.depth = search->exam.expected->depth;
    fv_place_add(&thing->place, search->pilot, sight_line(search, map, camera, &glimpse));
}

static int likeliest_first(const void *first, const void *second) {
    const fv_glimpse *a = first, *b = second;
    int order = FV_ORDER(b->appraisal.likeness, a->appraisal.likeness);
    return order ? order : FV_ORDER(a->appraisal.scores, b->appraisal.scores);
}

/* A thing takes one glimpse from each picture: the one that is most like an object. */
static fv_status absorb_glimpses(intake *in, fv_error *err) {
    fv_search *search = in->search;
    fv_exam *exam = &search->exam;
    qsort(exam->glimpses, exam->count, sizeof *exam->glimpses, likeliest_first);
    for (const fv_glimpse *glimpse = exam->glimpses; glimpse < exam->glimpses + exam->count;
         glimpse++) {
        size_t index = glimpse->expected;
        if (index == FV_SEARCH_NONE) {
            FV_TRY(identify(in, glimpse, err));
        } else if (search->things.items[index].last_picture != exam->seed) {
            if (exam->zoomed)
                refine_place(search, in->map, &in->camera, *glimpse, &search->things.items[index]);
            weigh(in, index, glimpse);
            FV_TRY(conclude(in, index, glimpse, err));
        }
    }
    return FV_OK;
}

fv_status fv_search_absorb(fv_search *search, fv_error *err) {
    fv_exam *exam = &search->exam;
    fv_pose2 base = fv_pilot_anchor_pose(search->pilot, search->pending.base);
    intake in = {.search = search,
                 .camera = fv_pose3_compose(fv_pose3_lifted(base, 0), exam->shot.mount),
                 .from = fv_pose2_position(base)};
    FV_TRY(fv_pilot_map(search->pilot, &in.map, err));
    FV_TRY(absorb_glimpses(&in, err));
    if (search->pending.aimed_at != FV_SEARCH_NONE && !in.answered) {
        fv_potential *thing = &search->things.items[search->pending.aimed_at];
        fv_view_try(&search->viewpoints, thing, fv_pose2_position(base));
        thing->awaits_zoom = false;
        thing->misses += search->pending.standing;
        fv_potential_reconsider(&search->things, thing);
    }
    fv_potentials_rank(&search->things, search->wanted);
    if (exam->zoomed) return FV_OK;
    fv_image_free(&search->wide.picture);
    search->wide = (fv_search_photo){.picture = exam->shot.colour, .time = search->pending.time};
    exam->shot.colour = (fv_image){0};
    return FV_OK;
}

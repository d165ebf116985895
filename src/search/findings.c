/* What the search has to show for a close look: photos, the timeline, and finds. */
#include "search/intake.h"

#include "base/box.h"
#include "recognition/weights.h"

fv_status fv_photo_of_box(const fv_search *search, fv_box box, fv_search_photo *photo,
                          fv_error *err) {
    const float least_surround = 60;
    const fv_exam *exam = &search->exam;
    const fv_image *picture = &exam->shot.colour;
    fv_box window = fv_box_clip(fv_box_pad(box, FV_MAX(least_surround, FV_MAX(box.w, box.h) / 2)),
                                picture->width, picture->height);
    fv_image part = fv_image_window(picture, window), copy;
    FV_TRY(fv_image_copy(&part, &copy, err));
    fv_image_free(&photo->picture);
    fv_box within = {box.x - floorf(window.x), box.y - floorf(window.y), box.w, box.h};
    *photo = (fv_search_photo){.picture = copy,
                               .box = fv_box_clip(within, copy.width, copy.height),
                               .time = search->pending.time,
                               .camera = exam->zoomed ? FV_CAMERA_ZOOM : FV_CAMERA_MAIN,
                               .shot_time = exam->shot.time,
                               .shot_box = box};
    return FV_OK;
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
    /* Log-odds that a photo is worse for, if the thing is not all in it. */
    const float cut_off = 5;
    const fv_image *picture = &search->exam.shot.colour;
    const fv_appraisal *appraisal = &glimpse->appraisal;
    FV_TRY(fv_photo_of_box(search, appraisal->box, &search->close, err));
    size_t name = thing->verified != FV_SEARCH_NONE ? thing->verified : thing->leaning;
    if (name == FV_SEARCH_NONE) return FV_OK;
    float score =
        appraisal->scores[name] - (fv_box_touches_edge(appraisal->box, picture) ? cut_off : 0);
    if (thing->photo.picture.pixels ? score <= thing->photo_score
                                    : score + cut_off < FV_WORTH_NOTING)
        return FV_OK;
    thing->photo_score = score;
    return fv_photo_of_box(search, appraisal->box, &thing->photo, err);
}

fv_status fv_intake_conclude(const fv_intake *in, size_t index, const fv_glimpse *glimpse,
                             fv_error *err) {
    fv_search *search = in->search;
    fv_potential *thing = &search->things.items[index];
    if (glimpse->close) {
        FV_TRY(keep_photos(search, thing, glimpse, err));
        FV_TRY(fv_search_collect(search, thing, glimpse, fv_intake_side(in, thing), err));
        size_t name = thing->leaning;
        announce(search, FV_SEARCH_EVENT_LOOK, thing, name,
                 name == FV_SEARCH_NONE ? FV_LEAST_SCORE : glimpse->appraisal.scores[name]);
    }
    if (thing->photo.picture.pixels) verify(search, index);
    return glimpse->close ? record_look(search, index, err) : FV_OK;
}

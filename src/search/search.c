#include "search/state.h"

#include "navigation/pilot.h"

#include <string.h>

static const double REFRESH_PERIOD = 3, LOAD_IN_MOTION = 3;
static const float DESPERATION_POWER = 3;

fv_search_options fv_search_defaults(void) {
    return (fv_search_options){.time_limit = 3600, .coverage = 0.9, .provisional = 8};
}

static fv_status check_options(const fv_search_options *options, const fv_recognizer *recognizer,
                               fv_error *err) {
    if (options->name_count == 0 && !options->collect)
        return fv_fail(err, FV_ERR_ARGUMENT, "a search needs the name of an object to look for");
    if (options->name_count > FV_SEARCH_MAX_NAMES)
        return fv_fail(err, FV_ERR_LIMIT, "%zu names are too many for one search; the limit is %d",
                       options->name_count, FV_SEARCH_MAX_NAMES);
    for (size_t i = 0; i < options->name_count; i++)
        for (size_t k = 0; k < i; k++)
            if (strcmp(options->names[i], options->names[k]) == 0)
                return fv_fail(err, FV_ERR_ARGUMENT, "%s is named twice", options->names[i]);
    if (!(options->time_limit > 0))
        return fv_fail(err, FV_ERR_ARGUMENT, "the time limit must be above 0 s");
    if (!(options->coverage >= 0 && options->coverage <= 1))
        return fv_fail(err, FV_ERR_ARGUMENT, "the coverage is %g, expected 0 to 1",
                       options->coverage);
    if (options->candidates < 0 || options->provisional < 0)
        return fv_fail(err, FV_ERR_ARGUMENT, "candidates and provisional must be 0 or more");
    if (!recognizer && options->name_count > 0)
        return fv_fail(err, FV_ERR_ARGUMENT, "a search for named objects needs a recogniser");
    if (recognizer && options->method != recognizer->options.method)
        return fv_fail(err, FV_ERR_ARGUMENT, "the search and its recogniser must have one method");
    return FV_OK;
}

/* A remembered place is a thing of its own, which is looked at and never merged with a sighting. */
static fv_status recall(fv_search *search, const fv_last_seen *seen, size_t name, fv_error *err) {
    const float usual_size = 0.15f, doubt = 0.2f;
    if (!isfinite(fv_length3(seen->position)))
        return fv_fail(err, FV_ERR_ARGUMENT, "the place where %s was last seen is not a number",
                       seen->name);
    fv_place place = {
        .position = seen->position, .doubt = doubt, .width = usual_size, .height = usual_size};
    size_t index;
    FV_TRY(fv_potentials_add(&search->things, &place, &index, err));
    search->things.items[index].recalled = name;
    fv_potential_reconsider(&search->things, &search->things.items[index]);
    return FV_OK;
}

static fv_status take_names(fv_search *search, const fv_search_options *options, fv_error *err) {
    size_t count = options->name_count;
    search->objects = fv_alloc_zero(count, sizeof *search->objects);
    search->exam.scores = fv_alloc(FV_MOST_GLIMPSES * count, sizeof *search->exam.scores);
    if (!search->objects || !search->exam.scores) return fv_out_of_memory(err);
    for (size_t name = 0; name < count; name++) {
        search->objects[name].name =
            search->panel.shortlist.objects[search->panel.places[name]]->name;
        search->wanted[name] = true;
        for (size_t i = 0; i < options->last_seen_count; i++)
            if (strcmp(options->last_seen[i].name, options->names[name]) == 0)
                FV_TRY(recall(search, &options->last_seen[i], name, err));
    }
    fv_potentials_rank(&search->things, search->wanted);
    return FV_OK;
}

static fv_status start(fv_search *search, const fv_recognizer *recognizer,
                       const fv_search_options *options, fv_error *err) {
    fv_pilot *pilot = search->pilot;
    bool published = options->method == FV_METHOD_PAPER;
    FV_TRY(fv_panel_create(recognizer, options->names, options->name_count, &search->panel, err));
    FV_TRY(fv_pilot_stop(pilot, err));
    FV_TRY(fv_optics_measure(search->robot, options, &search->optics, err));
    search->things = (fv_potentials){
        .name_count = options->name_count, .as_published = published, .most = options->candidates};
    search->coverage = (fv_coverage){.optics = &search->optics, .as_published = published};
    search->viewpoints =
        (fv_viewpoints){.pilot = pilot, .optics = &search->optics, .things = &search->things};
    search->exam.panel = &search->panel;
    search->exam.method = options->method;
    search->exam.can_zoom = search->optics.has_zoom;
    search->exam.at_random = options->zoom == FV_ZOOM_AT_RANDOM;
    search->exam.range = search->optics.range;
    search->exam.seed = options->seed << 32;
    FV_TRY(take_names(search, options, err));
    FV_TRY(fv_explorer_create(pilot, &search->explorer, err));
    search->start_time = fv_pilot_time(pilot);
    search->start_distance = fv_pilot_distance(pilot);
    search->homing = fv_homing_from_here(pilot);
    search->errand = FV_ERRAND_LOCALISE;
    fv_pilot_localise(pilot);
    return fv_search_refresh(search, err);
}

fv_status fv_search_create(fv_pilot *pilot, const fv_recognizer *recognizer,
                           const fv_search_options *options, fv_search **search, fv_error *err) {
    FV_TRY(check_options(options, recognizer, err));
    fv_search *made = fv_alloc_zero(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    made->options = *options;
    made->pilot = pilot;
    made->robot = fv_pilot_robot(pilot);
    fv_status status = start(made, recognizer, options, err);
    if (status == FV_OK)
        *search = made;
    else
        fv_search_destroy(made);
    return status;
}

void fv_search_destroy(fv_search *search) {
    if (!search) return;
    fv_pilot_stop(search->pilot, NULL);
    fv_examiner_finish(&search->examiner, NULL);
    fv_exam_clear(&search->exam);
    fv_free(search->exam.scores);
    fv_explorer_destroy(search->explorer);
    fv_viewpoints_free(&search->viewpoints);
    fv_coverage_free(&search->coverage);
    fv_potentials_free(&search->things);
    fv_panel_free(&search->panel);
    fv_image_free(&search->wide.picture);
    fv_image_free(&search->close.picture);
    fv_free(search->objects);
    fv_free(search->looks);
    fv_free(search->guesses);
    fv_free(search->display.cells);
    fv_free(search->display.path);
    fv_free(search->display.things);
    fv_free(search->display.collections);
    fv_free(search);
}

void fv_search_tell(const fv_search *search, fv_search_event event) {
    event.time = fv_search_time(search);
    event.phase = search->phase;
    if (search->options.on_event) search->options.on_event(search->options.user, &event);
}

void fv_search_rank(fv_search *search) {
    float searched = search->covered ? 1 : search->explored ? (float)search->coverage.covered : 0;
    search->things.desperation = powf(searched, DESPERATION_POWER);
    fv_potentials_rank(&search->things, search->wanted);
}

/* In a large building the whole is drawn seldom, and a real base brakes for it. */
static fv_status refresh_coverage(fv_search *search, fv_error *err) {
    double load = fv_coverage_load(&search->coverage), now = fv_search_time(search);
    bool under_way = load > 1 && search->phase != FV_SEARCH_OVER;
    if (under_way && now - search->refreshed_whole < REFRESH_PERIOD * load * load)
        return fv_coverage_refresh_nearby(&search->coverage, search->pilot, err);
    if (under_way && load > LOAD_IN_MOTION) FV_TRY(fv_pilot_brake(search->pilot, err));
    search->refreshed_whole = now;
    return fv_coverage_refresh(&search->coverage, search->pilot, err);
}

fv_status fv_search_refresh(fv_search *search, fv_error *err) {
    search->refreshed = fv_search_time(search);
    for (size_t i = 0; i < search->things.count; i++)
        fv_place_follow(&search->things.items[i].place, search->pilot);
    FV_TRY(refresh_coverage(search, err));
    if (search->phase != FV_SEARCH_OVER) fv_search_rank(search);
    return FV_OK;
}

static fv_status cycle(fv_search *search, fv_error *err) {
    FV_TRY(fv_pilot_step(search->pilot, err));
    if (fv_search_time(search) - search->refreshed >= REFRESH_PERIOD)
        FV_TRY(fv_search_refresh(search, err));
    FV_TRY(fv_search_look_about(search, err));
    return fv_search_behave(search, err);
}

/* What is found stays found, so only a search that was still looking takes this end. */
static fv_status cut_short(fv_search *search, fv_search_end end, fv_error *err) {
    if (search->phase == FV_SEARCH_OVER) return FV_OK;
    if (search->end == FV_SEARCH_UNFINISHED || end == FV_SEARCH_FAILED) search->end = end;
    search->phase = FV_SEARCH_OVER;
    fv_status status = fv_pilot_stop(search->pilot, err);
    /* The caller may now change the memory that the examiner reads. */
    fv_examiner_finish(&search->examiner, NULL);
    return status;
}

fv_status fv_search_step(fv_search *search, fv_error *err) {
    if (search->phase == FV_SEARCH_OVER) return FV_OK;
    fv_status status = cycle(search, err);
    if (status != FV_OK) cut_short(search, FV_SEARCH_FAILED, NULL);
    return status;
}

fv_status fv_search_stop(fv_search *search, fv_error *err) {
    return cut_short(search, FV_SEARCH_STOPPED, err);
}

fv_search_phase fv_search_phase_now(const fv_search *search) {
    return search->phase;
}

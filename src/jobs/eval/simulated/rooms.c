/* Searches of small rooms with one of paper B's ideas taken away. */
#include "base/maths.h"
#include "io/file.h"
#include "jobs/eval/paper_a.h"
#include "jobs/eval/simulated/paper_b.h"
#include "jobs/job_memory.h"
#include "jobs/reply.h"
#include "jobs/run_folder.h"
#include "mapping/grid.h"
#include "robot/space.h"

#include <fovea/map_file.h>
#include <fovea/search.h>

#include <string.h>

enum { ROOM_COLUMNS = 100, ROOM_ROWS = 80, METHODS = 2 };
enum { FOUND, FIRST, TIME };
typedef enum { ATTENTION, RANDOM_ZOOMS, NO_ZOOM, LOOKING_BACK, CONDITIONS } condition;

static const double cell_side = 0.05, usual_time_limit = 300;
static const float near_enough = 0.5f;

static const fv_zoom_policy policies[CONDITIONS] = {FV_ZOOM_ON_ATTENTION, FV_ZOOM_AT_RANDOM,
                                                    FV_ZOOM_NEVER, FV_ZOOM_ON_ATTENTION};
static const char *const condition_names[CONDITIONS] = {"attention", "random zooms", "no zoom",
                                                        "looking back"};
static const char *const method_names[METHODS] = {"published", "fovea"};

/* Sums over the rooms. The search with attention and no looking back serves both tables. */
typedef struct fv_search_tally {
    bool done[CONDITIONS];
    size_t sought[CONDITIONS];
    double sums[CONDITIONS][METHODS][FV_TABLE_MEASURES];
} fv_search_tally;

typedef struct {
    char *folder, *world;
    char *names[FV_SIM_USUAL_SOUGHT];
    fv_point3 centres[FV_SIM_USUAL_SOUGHT];
    size_t count;
    fv_recognizer *recognizers[METHODS];
} room;

static void room_free(room *place) {
    fv_free(place->folder);
    fv_free(place->world);
    for (size_t i = 0; i < place->count; i++) fv_free(place->names[i]);
    for (int m = 0; m < METHODS; m++) fv_recognizer_destroy(place->recognizers[m]);
}

static void note_object(void *context, const char *name, fv_point3 centre, bool sought) {
    room *place = context;
    if (!sought) return;
    place->names[place->count] = fv_duplicate_text(name);
    place->centres[place->count++] = centre;
}

static fv_status furnish(const fv_study *study, uint64_t seed, room *place, fv_error *err) {
    place->folder = fv_unused_path(study->output, "room-");
    if (!place->folder) return fv_out_of_memory(err);
    place->world = fv_path_join(place->folder, "world.yaml");
    FV_OWNED char *walls = fv_path_join(place->folder, "walls.yaml");
    if (!place->world || !walls) return fv_out_of_memory(err);
    FV_SCOPED(fv_grid_free) fv_grid floor = {0};
    FV_TRY(fv_grid_create(ROOM_COLUMNS, ROOM_ROWS, cell_side, (fv_pose2){0}, &floor, err));
    memset(floor.cells, 0, fv_grid_area(&floor));
    FV_TRY(fv_make_folders(place->folder, err));
    FV_TRY(fv_map_save(walls, &floor, err));

    fv_world_options options = fv_world_defaults();
    options.seed = seed, options.plan = walls, options.meshes = study->request->meshes;
    options.placed = note_object, options.context = place;
    if (study->request->objects)
        options.sought = (int)FV_MIN(study->request->objects, FV_SIM_USUAL_SOUGHT);
    FV_TRY(fv_world_create(place->folder, &options, err));
    for (size_t i = 0; i < place->count; i++)
        if (!place->names[i]) return fv_out_of_memory(err);
    return FV_OK;
}

static fv_status teach(const fv_study *study, room *place, fv_error *err) {
    FV_OWNED char *tree = fv_path_join(place->folder, "teach");
    FV_OWNED char *path = fv_path_join(place->folder, "memory.fovea");
    if (!tree || !path) return fv_out_of_memory(err);
    fv_job quiet = {
        .memory = path, .features = study->job->features, .settings = study->job->settings};
    FV_TRY(fv_job_learn_tree(&quiet, tree, err));
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = NULL;
    FV_TRY(fv_job_open_memory(&quiet, FV_MEMORY_EXISTING, &memory, err));
    fv_recognition_options options = study->settings.recognition;
    options.method = FV_METHOD_DEFAULT;
    FV_TRY(fv_recognizer_create(memory, &options, &place->recognizers[1], err));
    options.method = FV_METHOD_PAPER, options.features = FV_FEATURE_SIFT;
    return fv_recognizer_create(memory, &options, &place->recognizers[0], err);
}

typedef struct {
    fv_sim *sim;
    fv_pilot *pilot;
    fv_search *search;
} errand;

static void errand_free(errand *run) {
    fv_search_destroy(run->search);
    fv_pilot_destroy(run->pilot);
    fv_sim_close(run->sim);
}

static double time_limit(const fv_study *study) {
    return study->request->time_limit != 0 ? study->request->time_limit : usual_time_limit;
}

static fv_status run_search(const fv_study *study, const room *place, condition which, int method,
                            errand *run, fv_error *err) {
    fv_pilot_options driving = fv_pilot_defaults();
    fv_search_options options = fv_search_defaults();
    options.method = method ? FV_METHOD_DEFAULT : FV_METHOD_PAPER;
    options.names = (const char *const *)place->names, options.name_count = place->count;
    options.time_limit = time_limit(study);
    options.coverage = study->settings.search_coverage;
    options.candidates = study->settings.search_candidates;
    options.zoom = policies[which];
    options.no_looking_back = which != LOOKING_BACK;
    options.seed = study->job->seed;
    FV_TRY(fv_sim_open(place->world, study->job->seed, &run->sim, err));
    FV_TRY(fv_pilot_create(fv_sim_robot(run->sim), &driving, &run->pilot, err));
    FV_TRY(fv_search_create(run->pilot, place->recognizers[method], &options, &run->search, err));
    while (fv_search_phase_now(run->search) != FV_SEARCH_OVER && !fv_job_should_stop(study->job))
        FV_TRY(fv_search_step(run->search, err));
    return FV_OK;
}

static fv_status judge_search(const fv_study *study, const char *name, const room *place,
                              condition which, int method, fv_error *err) {
    static const char elsewhere[] = "(elsewhere)";
    FV_SCOPED(errand_free) errand run = {0};
    fv_search_view view;
    FV_TRY(run_search(study, place, which, method, &run, err));
    if (fv_job_should_stop(study->job)) return FV_OK;
    FV_TRY(fv_search_observe(run.search, &view, err));
    fv_trial trials[FV_SIM_USUAL_SOUGHT];
    double *sums = study->searches->sums[which][method];
    for (size_t i = 0; i < place->count; i++) {
        const fv_search_object *object = &view.objects[i];
        bool guessed = object->thing != FV_SEARCH_NONE;
        bool right =
            guessed && fv_length3(fv_subtract3(object->position, place->centres[i])) <= near_enough;
        const char *best = right ? object->name : guessed ? elsewhere : NULL;
        trials[i] = (fv_trial){.source = place->world,
                               .object = object->name,
                               .sought = true,
                               .count = view.look_count,
                               .answer = {.object = object->found ? best : NULL,
                                          .best = best,
                                          .score = object->score}};
        sums[FOUND] += right && object->found;
        sums[FIRST] += right;
        sums[TIME] += view.time / time_limit(study);
    }
    fv_trials_record(study, (fv_trial_labels){name, condition_names[which], method_names[method]},
                     &(fv_trials){.items = trials, .count = place->count});
    return FV_OK;
}

/* Runs those of the conditions that have not been run. */
static fv_status measure(fv_study *study, const char *name, const condition *wanted, size_t count,
                         fv_error *err) {
    if (!study->searches) study->searches = fv_alloc_zero(1, sizeof *study->searches);
    if (!study->searches) return fv_out_of_memory(err);
    fv_search_tally *tally = study->searches;
    for (size_t r = 0; r < FV_MAX(study->request->rooms, 1) && !fv_job_should_stop(study->job);
         r++) {
        FV_SCOPED(room_free) room place = {0};
        FV_TRY(furnish(study, study->job->seed + r, &place, err));
        FV_TRY(teach(study, &place, err));
        for (const condition *which = wanted; which < wanted + count; which++) {
            if (tally->done[*which] || fv_job_should_stop(study->job)) continue;
            fv_job_message(study->job, FV_NOTE, "Searching %s with %s", place.folder,
                           condition_names[*which]);
            for (int method = 0; method < METHODS; method++)
                FV_TRY(judge_search(study, name, &place, *which, method, err));
            tally->sought[*which] += place.count;
        }
    }
    for (size_t i = 0; i < count; i++) tally->done[wanted[i]] = true;
    return FV_OK;
}

static fv_table begin_table(const char *name, const char *title) {
    fv_table table = fv_paper_table(name, title, "search");
    table.measures[FOUND] = "found", table.measures[FIRST] = "first", table.measures[TIME] = "time";
    table.bars = FIRST;
    table.notes[0] =
        "Found: verified, within 0.5 m. First: the best guess is there, verified or not.";
    table.notes[1] = "Time is the robot's, as a share of its limit.";
    return table;
}

static fv_table_row *add_row(fv_table *table, const fv_search_tally *tally, condition which,
                             const char *label) {
    fv_table_row *row = fv_table_add_row(table, "%s", label);
    row->trials = tally->sought[which];
    for (int m = 0; m < FV_TABLE_MEASURES; m++) {
        row->values[FV_COLUMN_PUBLISHED][m] = 100 * tally->sums[which][0][m] / (double)row->trials;
        row->values[FV_COLUMN_FOVEA][m] = 100 * tally->sums[which][1][m] / (double)row->trials;
    }
    return row;
}

static fv_claim ranks_more_first(const char *text, const fv_table_row *better,
                                 const fv_table_row *worse) {
    return (fv_claim){text, better->values[FV_COLUMN_PUBLISHED][FIRST],
                      worse->values[FV_COLUMN_PUBLISHED][FIRST]};
}

fv_status fv_study_attention(fv_study *study, const char *name, fv_error *err) {
    static const condition wanted[] = {ATTENTION, RANDOM_ZOOMS, NO_ZOOM};
    FV_TRY(measure(study, name, wanted, FV_COUNT(wanted), err));
    if (fv_job_should_stop(study->job)) return FV_OK;
    fv_table table = begin_table(name, "Where the zoom camera is sent (simulated)");
    for (size_t i = 0; i < FV_COUNT(wanted); i++)
        add_row(&table, study->searches, wanted[i], condition_names[wanted[i]]);
    table.claims[0] =
        ranks_more_first("attention ranks more objects first than three times as many random zooms",
                         &table.rows[ATTENTION], &table.rows[RANDOM_ZOOMS]);
    table.claims[1] =
        ranks_more_first("attention ranks more objects first than the wide camera alone",
                         &table.rows[ATTENTION], &table.rows[NO_ZOOM]);
    return fv_table_publish(study, &table, err);
}

fv_status fv_study_looking_back(fv_study *study, const char *name, fv_error *err) {
    static const condition wanted[] = {ATTENTION, LOOKING_BACK};
    const double six_of_eight = 75;
    FV_TRY(measure(study, name, wanted, FV_COUNT(wanted), err));
    if (fv_job_should_stop(study->job)) return FV_OK;
    fv_table table = begin_table(name, "Looking back against coverage alone (simulated)");
    fv_table_row *alone = add_row(&table, study->searches, ATTENTION, "coverage alone");
    fv_table_row *back =
        add_row(&table, study->searches, LOOKING_BACK, condition_names[LOOKING_BACK]);
    back->values[FV_COLUMN_PAPER][FIRST] = six_of_eight;
    table.claims[0] = ranks_more_first("looking back ranks more objects first", back, alone);
    return fv_table_publish(study, &table, err);
}

#include "io/sketch.h"
#include "jobs/map_picture.h"
#include "jobs/robot_link.h"
#include "jobs/run_folder.h"
#include "jobs/search/sightings.h"
#include "jobs/site.h"
#include "mapping/pose.h"
#include "navigation/frontiers.h"

#include <fovea/navigation.h>
#include <fovea/photo.h>

enum { HAZARD_COLOUR = 0xf0a030, FRONTIER_COLOUR = 0xb040d0 };

static const double report_period = 60;

static const struct {
    const char *name, *meaning;
} endings[] = {
    [FV_EXPLORE_COMPLETE] = {"complete", "no frontier is left"},
    [FV_EXPLORE_UNREACHABLE] = {"unreachable", "the robot can get past no frontier that is left"},
    [FV_EXPLORE_TIME_LIMIT] = {"time_limit", "the time limit was reached"},
    [FV_EXPLORE_STOPPED] = {"stopped", "it was told to stop"},
    [FV_EXPLORE_FAILED] = {"failed", "it failed"}};

typedef struct {
    const fv_job *job;
    fv_run_folder folder;
    fv_sightings sightings; /* The saved map's, which go on to the new one. */
    fv_robot_link link;
    fv_pilot *pilot;
    fv_explorer *explorer;
    double began, told;
    fv_explore_report report;
    const fv_grid *map;
    const fv_frontier *frontiers;
    size_t frontier_count;
} exploration;

static void exploration_free(exploration *run) {
    fv_run_folder_free(&run->folder);
    fv_sightings_free(&run->sightings);
    fv_explorer_destroy(run->explorer);
    fv_pilot_destroy(run->pilot);
    fv_robot_link_close(&run->link);
}

static fv_status begin(const fv_explore_request *request, exploration *run, fv_error *err) {
    FV_SCOPED(fv_loaded_site_free) fv_loaded_site site = {0};
    FV_TRY(fv_site_load(run->job, &request->site, &site, err));
    if (request->site.map) FV_TRY(fv_sightings_load(request->site.map, &run->sightings, err));
    FV_TRY(fv_job_reach_robot(run->job, request->robot, request->driver, &run->link, err));
    FV_TRY(fv_run_folder_claim(request->output, run->sightings.by_name, &run->folder, err));
    FV_TRY(fv_site_spare_mask(&request->site, &run->folder, err));
    FV_TRY(fv_pilot_create(run->link.robot, &site.options, &run->pilot, err));
    if (fv_pilot_is_localised(run->pilot) &&
        !fv_pilot_allows(run->pilot, fv_pose2_position(fv_pilot_pose(run->pilot))))
        fv_job_message(
            run->job, FV_WARNING,
            "the robot starts outside the area or on the mask, and will drive clear first");
    run->began = run->told = fv_pilot_state(run->pilot)->time;
    return fv_explorer_create(run->pilot, &run->explorer, err);
}

/* A line of progress that cannot be made is no reason to stop the robot. */
static void tell_progress(const exploration *run, double time) {
    const fv_grid *map;
    if (fv_pilot_map(run->pilot, &map, NULL) != FV_OK) return;
    fv_point2 place = fv_pose2_position(fv_pilot_pose(run->pilot));
    double area = fv_free_area(map);
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    fv_reply_set(&reply, "event", json_string("progress"));
    fv_reply_set(&reply, "time", fv_json_number(time, 1));
    fv_reply_set(&reply, "position", fv_json_point2(place));
    fv_reply_set(&reply, "area", fv_json_number(area, 1));
    fv_reply_say(&reply, "%5.0f s  at %.1f,%.1f with %.0f m² mapped", time, place.x, place.y, area);
    fv_reply_send(run->job, &reply, NULL);
}

static bool proceed(void *context) {
    exploration *run = context;
    double time = fv_pilot_state(run->pilot)->time;
    if (fabs(time - run->told) >= report_period) {
        run->told = time;
        tell_progress(run, time - run->began);
    }
    fv_robot_link_show_pilot(&run->link, run->pilot);
    return !fv_job_should_stop(run->job);
}

static fv_status draw(const exploration *run, const fv_timed_pose *path, size_t count,
                      fv_error *err) {
    const float hazard_radius = 1.2f, frontier_radius = 4;
    FV_SCOPED(fv_image_free) fv_image picture = {0};
    FV_SCOPED(fv_sketch_free) fv_sketch sketch = {0};
    const fv_point2 *hazards;
    size_t hazard_count;
    FV_TRY(fv_map_picture(run->map, path, count, &picture, err));
    FV_TRY(fv_pilot_hazards(run->pilot, &hazards, &hazard_count, err));
    for (size_t i = 0; i < hazard_count; i++)
        fv_sketch_dot(&sketch, fv_map_pixel(run->map, &picture, hazards[i]), hazard_radius,
                      HAZARD_COLOUR);
    for (size_t i = 0; i < run->frontier_count; i++)
        fv_sketch_dot(&sketch, fv_map_pixel(run->map, &picture, run->frontiers[i].position),
                      frontier_radius, FRONTIER_COLOUR);
    FV_TRY(fv_sketch_paint(&sketch, NULL, &picture, err));
    return fv_photo_write(run->folder.paths[FV_RUN_DRAWING], &picture, err);
}

static fv_status save(exploration *run, fv_error *err) {
    /* What is left is judged on the map that the robot drove by. */
    FV_TRY(fv_explorer_frontiers(run->explorer, &run->frontiers, &run->frontier_count, err));
    FV_TRY(fv_pilot_refine(run->pilot, err));
    FV_TRY(fv_pilot_map(run->pilot, &run->map, err));
    size_t count = fv_pilot_path_count(run->pilot);
    FV_OWNED fv_timed_pose *path = fv_alloc(count, sizeof *path);
    if (!path) return fv_out_of_memory(err);
    for (size_t i = 0; i < count; i++) path[i] = fv_pilot_path_pose(run->pilot, i);
    FV_TRY(fv_run_folder_save_map(run->job, &run->folder, run->map, path, count, err));
    if (run->sightings.by_name && fv_pilot_is_localised(run->pilot))
        FV_TRY(fv_sightings_save(run->folder.paths[FV_RUN_SIGHTINGS], &run->sightings, err));
    return draw(run, path, count, err);
}

static void describe_frontiers(const exploration *run, fv_reply *reply) {
    double length = 0;
    fv_reply_set(reply, "left", json_array());
    for (size_t i = 0; i < run->frontier_count; i++) {
        const fv_frontier *frontier = &run->frontiers[i];
        length += frontier->length;
        fv_reply_append(reply, "left",
                        json_pack("{sososb}", "position", fv_json_point2(frontier->position),
                                  "length", fv_json_number(frontier->length, 2), "reachable",
                                  frontier->reachable));
    }
    if (run->frontier_count)
        fv_reply_say(reply, "\n  left       %zu frontier%s, %.1f m long", run->frontier_count,
                     fv_plural(run->frontier_count), length);
}

static fv_status describe_truth(const exploration *run, fv_reply *reply, fv_error *err) {
    size_t collisions;
    double mapped;
    FV_TRY(fv_robot_link_judge(&run->link, run->map, &collisions, &mapped, err));
    fv_reply_set(reply, "collisions", fv_json_count(collisions));
    fv_reply_set(reply, "mapped", fv_json_number(mapped, 4));
    fv_reply_say(reply,
                 "\n  in truth   %.1f%% of the floor that it can cover (to %g m), %zu collision%s",
                 100 * mapped, FV_MAPPED_TOLERANCE, collisions, fv_plural(collisions));
    return FV_OK;
}

static fv_status report(const exploration *run, bool homeward, fv_error *err) {
    const fv_explore_report *end = &run->report;
    double area = fv_free_area(run->map);
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    fv_reply_set(&reply, "event", json_string("done"));
    fv_reply_set(&reply, "reason", json_string(endings[end->end].name));
    fv_reply_set(&reply, "time", fv_json_number(end->time, 1));
    fv_reply_set(&reply, "distance", fv_json_number(end->distance, 2));
    fv_reply_set(&reply, "area", fv_json_number(area, 1));
    fv_reply_say(&reply, "Mapped %.0f m² in %.0f s and %.0f m of driving; %s.", area, end->time,
                 end->distance, endings[end->end].meaning);
    fv_site_tell_if_lost(run->job, run->pilot, &reply);
    if (homeward) {
        fv_reply_set(&reply, "home", json_boolean(end->home));
        fv_reply_say(&reply, "\n  home       %s", end->home ? "yes" : "no");
    }
    if (run->link.sim) FV_TRY(describe_truth(run, &reply, err));
    describe_frontiers(run, &reply);
    FV_TRY(fv_run_folder_save_report(&run->folder, &reply, err));
    return fv_reply_send(run->job, &reply, err);
}

fv_status fv_job_explore(const fv_job *job, const fv_explore_request *request, fv_error *err) {
    if (!request->robot == !request->driver || !request->output || !*request->output)
        return fv_fail(err, FV_ERR_ARGUMENT, "exploring needs one robot, and a folder for the map");
    FV_SCOPED(exploration_free) exploration run = {.job = job};
    fv_error cause;
    fv_status status = begin(request, &run, &cause);
    if (status != FV_OK) return fv_job_fail_input(job, request->robot, status, &cause, err);

    fv_explore_options options = fv_explore_defaults();
    if (request->time_limit != 0) options.time_limit = request->time_limit;
    options.return_home = request->return_home;
    options.proceed = proceed;
    options.context = &run;
    status = fv_explore(run.explorer, &options, &run.report, &cause);
    /* A dead sensor loses nothing that was mapped. After these two the map may be unsound. */
    if (status != FV_ERR_MEMORY && status != FV_ERR_LIMIT) {
        FV_TRY(save(&run, err));
        FV_TRY(report(&run, request->return_home, err));
    }
    return status == FV_OK ? FV_OK : fv_job_fail_input(job, request->robot, status, &cause, err);
}

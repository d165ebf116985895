#include "jobs/site.h"

#include "io/file.h"
#include "io/maps/ros_map.h"
#include "jobs/settings.h"
#include "mapping/walls.h"
#include "navigation/fence.h"

#include <fovea/map_file.h>

#include <sys/stat.h>

static fv_status load_grid(const fv_job *job, const char *path, fv_grid *grid, fv_error *err) {
    fv_error warning;
    FV_TRY(fv_map_load(path, grid, &warning, err));
    if (*warning.message) fv_job_message(job, FV_WARNING, "%s", warning.message);
    return FV_OK;
}

static fv_status load_map(const fv_job *job, const char *path, fv_grid *grid, fv_error *err) {
    struct stat about;
    bool folder = stat(path, &about) == 0 && S_ISDIR(about.st_mode);
    FV_OWNED char *file = folder ? fv_path_join(path, "map.yaml") : fv_duplicate_text(path);
    if (!file) return fv_out_of_memory(err);
    FV_TRY(load_grid(job, file, grid, err));
    FV_SCOPED(fv_walls_free) fv_walls walls = {0};
    fv_status status = fv_walls_create(grid, &walls, err);
    if (status != FV_OK) fv_error_prefix(err, "%s", file);
    return status;
}

/* So that a mistake shows before the robot is reached. */
static fv_status check_fence(const fv_job *job, const fv_site *site,
                             const fv_pilot_options *options, fv_error *err) {
    FV_SCOPED(fv_fence_free) fv_fence fence = {0};
    FV_TRY(fv_fence_create(options, &fence, err));
    if (site->keep_out && fence.outlines[FV_FENCE_MASK].count == 0)
        fv_job_message(job, FV_WARNING, "%s: it has no black cell, so it keeps nothing out",
                       site->keep_out);
    return FV_OK;
}

fv_status fv_site_load(const fv_job *job, const fv_site *site, fv_loaded_site *loaded,
                       fv_error *err) {
    fv_pilot_options *options = &loaded->options;
    *options = fv_pilot_defaults();
    FV_TRY(fv_job_slam_options(job, &options->slam, err));
    if (site->map) FV_TRY(load_map(job, site->map, &loaded->map, err));
    if (site->keep_out) FV_TRY(load_grid(job, site->keep_out, &loaded->keep_out, err));
    options->map = site->map ? &loaded->map : NULL;
    options->keep_out = site->keep_out ? &loaded->keep_out : NULL;
    options->start = site->has_start ? &site->start : NULL;
    options->area = site->area;
    options->area_corners = site->area_corners;
    return check_fence(job, site, options, err);
}

void fv_loaded_site_free(fv_loaded_site *loaded) {
    fv_grid_free(&loaded->map);
    fv_grid_free(&loaded->keep_out);
}

fv_status fv_site_spare_mask(const fv_site *site, const fv_run_folder *folder, fv_error *err) {
    if (!site->keep_out) return FV_OK;
    FV_OWNED char *picture = NULL;
    FV_TRY(fv_map_image_path(site->keep_out, &picture, err));
    for (fv_run_file file = 0; file < FV_RUN_FILES; file++)
        if (fv_are_one_file(folder->paths[file], site->keep_out) ||
            fv_are_one_file(folder->paths[file], picture))
            return fv_fail(err, FV_ERR_ARGUMENT,
                           "%s: the keep-out mask uses this file, which the run would replace; "
                           "give the mask and its picture names of their own",
                           folder->paths[file]);
    return FV_OK;
}

void fv_site_tell_if_lost(const fv_job *job, const fv_pilot *pilot, fv_reply *reply) {
    if (fv_pilot_is_localised(pilot)) return;
    fv_reply_set(reply, "localised", json_false());
    fv_reply_say(reply, "\n  frame      the odometry's, not the saved map's");
    fv_job_message(job, FV_WARNING,
                   "the robot never found itself in the saved map; check that the map is of this "
                   "building, or give --start");
}

#include "jobs/site.h"

#include "io/file.h"
#include "jobs/reply.h"
#include "jobs/settings.h"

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
    if (stat(path, &about) != 0 || !S_ISDIR(about.st_mode)) return load_grid(job, path, grid, err);
    FV_OWNED char *inside = fv_path_join(path, "map.yaml");
    return inside ? load_grid(job, inside, grid, err) : fv_out_of_memory(err);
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
    return FV_OK;
}

void fv_loaded_site_free(fv_loaded_site *loaded) {
    fv_grid_free(&loaded->map);
    fv_grid_free(&loaded->keep_out);
}

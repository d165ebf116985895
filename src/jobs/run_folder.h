/* The folder that a robot's run is written to. */
#pragma once

#include "jobs/reply.h"

typedef enum {
    FV_RUN_TRAJECTORY,
    FV_RUN_MAP,
    FV_RUN_MAP_IMAGE,
    FV_RUN_DRAWING,
    FV_RUN_REPORT,
    FV_RUN_SIGHTINGS, /* Only a search starts this one, or writes those after it. */
    FV_RUN_PHOTOS,
    FV_RUN_PAGE,
    FV_RUN_FILES
} fv_run_file;

/** Its name inside the folder. */
const char *fv_run_file_name(fv_run_file file);

/** Start from all zeros. */
typedef struct {
    char *paths[FV_RUN_FILES];
    char *earlier; /**< Where earlier runs are kept. */
} fv_run_folder;

/** Makes the folder, and fails if it cannot be written, or if a file that no run made is in the
 *  way. Call it before the robot moves. */
fv_status fv_run_folder_claim(const char *path, bool searching, fv_run_folder *folder,
                              fv_error *err);

/** Moves an earlier run to earlier/N, and then writes the path and the map. */
fv_status fv_run_folder_save_map(const fv_job *job, const fv_run_folder *folder, const fv_grid *map,
                                 const fv_timed_pose *path, size_t count, fv_error *err);

/** Names the map, the path, the drawing and the report in `reply`, and writes it as the report. */
fv_status fv_run_folder_save_report(const fv_run_folder *folder, fv_reply *reply, fv_error *err);

void fv_run_folder_free(fv_run_folder *folder);

/** The first of FOLDER/PREFIX1, FOLDER/PREFIX2 and so on that does not exist. NULL if memory runs
 *  out. Free it with fv_free. */
char *fv_unused_path(const char *folder, const char *prefix);

fv_status fv_json_save(const char *path, const json_t *json, fv_error *err);

#include "jobs/run_folder.h"

#include "base/maths.h"
#include "io/file.h"

#include <fovea/map_file.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SIGNIFICANT_DIGITS = 9 };

const char *fv_run_file_name(fv_run_file file) {
    static const char *const names[FV_RUN_FILES] = {"path.tum", "map.yaml",    "map.pgm",
                                                    "path.png", "report.json", "sightings.json",
                                                    "photos",   "report.html"};
    return names[file];
}

/* Every run writes its path first, and a search its sightings before the rest. */
static bool is_from_a_run(const fv_run_folder *folder, fv_run_file file) {
    return fv_path_exists(folder->paths[FV_RUN_TRAJECTORY]) &&
           (file < FV_RUN_SIGHTINGS || fv_path_exists(folder->paths[FV_RUN_SIGHTINGS]));
}

/* Permissions do not tell of a full disk, and mean nothing to root. */
static fv_status try_writing(const char *folder, fv_error *err) {
    FV_TRY(fv_make_folders(folder, err));
    FV_OWNED char *trial = fv_format("%s/.fovea-%d.trial", folder, gettid());
    if (!trial) return fv_out_of_memory(err);
    fv_status status = fv_file_write(trial, &(fv_bytes){(uint8_t[]){0}, 1}, NULL);
    if (status == FV_ERR_MEMORY) return fv_out_of_memory(err);
    if (status != FV_OK) return fv_file_failure(folder, "write in the folder", err);
    unlink(trial);
    return FV_OK;
}

fv_status fv_run_folder_claim(const char *path, bool searching, fv_run_folder *folder,
                              fv_error *err) {
    folder->earlier = fv_path_join(path, "earlier");
    if (!folder->earlier) return fv_out_of_memory(err);
    for (fv_run_file file = 0; file < FV_RUN_FILES; file++) {
        folder->paths[file] = fv_path_join(path, fv_run_file_name(file));
        if (!folder->paths[file]) return fv_out_of_memory(err);
    }
    FV_TRY(try_writing(path, err));
    for (fv_run_file file = 0; file < (searching ? FV_RUN_FILES : FV_RUN_SIGHTINGS); file++)
        if (fv_path_exists(folder->paths[file]) && !is_from_a_run(folder, file))
            return fv_fail(err, FV_ERR_EXISTS, "%s: it exists already; choose another folder",
                           folder->paths[file]);
    return is_from_a_run(folder, FV_RUN_TRAJECTORY) ? try_writing(folder->earlier, err) : FV_OK;
}

char *fv_unused_path(const char *folder, const char *prefix) {
    FV_OWNED char *stem = fv_path_join(folder, prefix);
    for (size_t number = 1; stem; number++) {
        char *path = fv_format("%s%zu", stem, number);
        if (!path || !fv_path_exists(path)) return path;
        fv_free(path);
    }
    return NULL;
}

static fv_status set_earlier_run_aside(const fv_job *job, const fv_run_folder *folder,
                                       fv_error *err) {
    if (!is_from_a_run(folder, FV_RUN_TRAJECTORY)) return FV_OK;
    FV_OWNED char *aside = fv_unused_path(folder->earlier, "");
    if (!aside) return fv_out_of_memory(err);
    FV_TRY(fv_make_folders(aside, err));
    /* Backward, so that the files which vouch for the others go last. */
    for (fv_run_file file = FV_RUN_FILES; file-- > 0;) {
        if (!fv_path_exists(folder->paths[file]) || !is_from_a_run(folder, file)) continue;
        FV_OWNED char *moved = fv_path_join(aside, fv_run_file_name(file));
        if (!moved) return fv_out_of_memory(err);
        if (rename(folder->paths[file], moved) != 0)
            return fv_file_failure(folder->paths[file], "move it aside", err);
    }
    fv_job_message(job, FV_NOTE, "The run before this one is now in %s.", aside);
    return FV_OK;
}

fv_status fv_run_folder_save_map(const fv_job *job, const fv_run_folder *folder, const fv_grid *map,
                                 const fv_timed_pose *path, size_t count, fv_error *err) {
    FV_TRY(set_earlier_run_aside(job, folder, err));
    FV_TRY(fv_trajectory_save(folder->paths[FV_RUN_TRAJECTORY], path, count, err));
    return fv_map_save(folder->paths[FV_RUN_MAP], map, err);
}

fv_status fv_json_save(const char *path, const json_t *json, fv_error *err) {
    char *dumped = json_dumps(json, JSON_INDENT(2) | JSON_REAL_PRECISION(SIGNIFICANT_DIGITS));
    FV_OWNED char *text = dumped ? fv_format("%s\n", dumped) : NULL;
    free(dumped);
    if (!text) return fv_out_of_memory(err);
    return fv_file_write(path, &(fv_bytes){(uint8_t *)text, strlen(text)}, err);
}

fv_status fv_run_folder_save_report(const fv_run_folder *folder, fv_reply *reply, fv_error *err) {
    static const struct {
        const char *key;
        fv_run_file file;
    } named[] = {{"map", FV_RUN_MAP},
                 {"trajectory", FV_RUN_TRAJECTORY},
                 {"drawing", FV_RUN_DRAWING},
                 {"report", FV_RUN_REPORT}};
    for (size_t i = 0; i < FV_COUNT(named); i++) {
        fv_reply_set(reply, named[i].key, fv_json_text(folder->paths[named[i].file]));
        fv_reply_say(reply, "\n  %-10s %s", named[i].key, folder->paths[named[i].file]);
    }
    return fv_json_save(folder->paths[FV_RUN_REPORT], reply->json, err);
}

void fv_run_folder_free(fv_run_folder *folder) {
    for (fv_run_file file = 0; file < FV_RUN_FILES; file++) fv_free(folder->paths[file]);
    fv_free(folder->earlier);
    *folder = (fv_run_folder){0};
}

#include "io/file.h"
#include "jobs/job_memory.h"
#include "jobs/props.h"
#include "jobs/reply.h"

#include <fovea/photo.h>

#include <unistd.h>

enum { SCENES = 3 };

static fv_status save(const char *path, const fv_image *picture, fv_error *err) {
    if (!path) return fv_out_of_memory(err);
    FV_TRY(fv_make_parent_folders(path, err));
    return fv_photo_write(path, picture, err);
}

static fv_status draw_portraits(const char *tree, fv_error *err) {
    for (size_t prop = 0; prop < FV_PROP_COUNT; prop++) {
        for (size_t view = 0; view < FV_PROP_VIEWS; view++) {
            FV_SCOPED(fv_image_free) fv_image picture = {0};
            FV_OWNED char *path = fv_format("%s/%s/%zu.jpg", tree, fv_prop_name(prop), view + 1);
            FV_TRY(fv_prop_portrait(prop, view, &picture, err));
            FV_TRY(save(path, &picture, err));
        }
    }
    return FV_OK;
}

static fv_status draw_scenes(const fv_job *job, const char *folder, fv_error *err) {
    for (size_t scene = 0; scene < SCENES; scene++) {
        FV_SCOPED(fv_image_free) fv_image picture = {0};
        FV_OWNED char *path = fv_format("%s/%zu.jpg", folder, scene + 1);
        fv_placed_prop placed[FV_PROPS_PER_SCENE];
        FV_TRY(fv_prop_scene(job->seed, scene, &picture, placed, err));
        FV_TRY(save(path, &picture, err));
        fv_job_message(job, FV_NOTE, "  %s holds the %s, the %s and the %s", path,
                       fv_prop_name(placed[0].prop), fv_prop_name(placed[1].prop),
                       fv_prop_name(placed[2].prop));
    }
    return FV_OK;
}

/* The demo's memory marks a folder as its own, where files may be replaced. */
static fv_status claim_folder(const fv_job *job, const char *folder, fv_error *err) {
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = NULL;
    if (access(job->memory, F_OK) != 0) FV_TRY(fv_make_empty_folder(folder, err));
    return fv_job_open_memory(job, FV_MEMORY_CREATE, &memory, err);
}

fv_status fv_job_demo(const fv_job *job, const char *folder, fv_error *err) {
    FV_OWNED char *memory = fv_path_join(folder, "demo.fovea");
    FV_OWNED char *tree = fv_path_join(folder, "teach");
    FV_OWNED char *scenes = fv_path_join(folder, "scenes");
    FV_OWNED char *found = fv_path_join(folder, "found");
    if (!memory || !tree || !scenes || !found) return fv_out_of_memory(err);
    fv_job own = *job;
    own.memory = memory;
    FV_TRY(claim_folder(&own, folder, err));

    fv_job_message(job, FV_NOTE, "Drawing %d objects, and %d cluttered scenes:", FV_PROP_COUNT,
                   SCENES);
    FV_TRY(draw_portraits(tree, err));
    FV_TRY(draw_scenes(job, scenes, err));

    fv_job_message(job, FV_NOTE, "\n$ fovea learn --tree %s -m %s", tree, memory);
    FV_TRY(fv_job_learn_tree(&own, tree, err));

    fv_job_message(job, FV_NOTE, "\n$ fovea find %s --draw %s -m %s", scenes, found, memory);
    FV_TRY(fv_job_find(
        &own, &(fv_find_request){.inputs = {(const char *[]){scenes}, 1}, .draw = found}, err));
    fv_job_message(job, FV_NOTE, "\nOpen the pictures in %s to see what was found.", found);
    return FV_OK;
}

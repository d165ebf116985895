/* An object's views one by one: to look at, and to remove.
 *
 *     fv_memory_list_views(memory, "mug", &ids, &err);
 *     fv_memory_view_by_id(memory, "mug", ids.items[0], &picture, &mask, &err);
 *     fv_view_draw(&picture, &mask, 256, &thumbnail, &err);
 *
 * A view keeps its id through every rename, merge and undo, and no other view of that memory ever
 * gets it. Free each picture and mask with fv_image_free. */
#pragma once

#include <fovea/jobs.h>
#include <fovea/memory.h>
#include <fovea/recognition.h>

typedef struct {
    int64_t *items; /**< In the order of teaching. */
    size_t count;
} fv_view_ids;

/** Free the list with fv_view_ids_free. */
FV_API fv_status fv_memory_list_views(fv_memory *memory, const char *name, fv_view_ids *ids,
                                      fv_error *err);
FV_API void fv_view_ids_free(fv_view_ids *ids);

/** As fv_memory_view. FV_ERR_NOT_FOUND unless the view belongs to `name`. */
FV_API fv_status fv_memory_view_by_id(fv_memory *memory, const char *name, int64_t id,
                                      fv_image *picture, fv_image *mask, fv_error *err);

/** It can be undone. An object that loses its last view is forgotten. */
FV_API fv_status fv_memory_forget_view(fv_memory *memory, const char *name, int64_t id,
                                       fv_error *err);

/** The same as a job. Its result is {"object", "views"}. */
FV_API fv_status fv_job_forget_view(const fv_job *job, const char *name, int64_t id, fv_error *err);

/** A lesson's view as it will be stored. Examples that were set aside are not counted, and past the
 *  last view it is FV_ERR_NOT_FOUND. */
FV_API fv_status fv_lesson_view(const fv_lesson *lesson, size_t index, fv_image *picture,
                                fv_image *mask, fv_error *err);

/** The picture in colour, `side` pixels on its longer side, with a line round the mask and all else
 *  dimmed. */
FV_API fv_status fv_view_draw(const fv_image *picture, const fv_image *mask, int side,
                              fv_image *drawn, fv_error *err);

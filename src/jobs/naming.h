/* New objects that wait for a person to name them. They are in the memory already, under their
 * numbers, so nothing is lost if no answer comes. */
#pragma once

#include <fovea/jobs.h>
#include <fovea/memory.h>

#include <jansson.h>

typedef struct {
    const fv_job *job;
    fv_name_asker ask; /**< If NULL, nobody is asked. */
    fv_memory *memory;
    json_t *waiting; /* Their present names, oldest first. */
} fv_naming;

fv_status fv_naming_add(fv_naming *naming, const char *object, fv_error *err);

/** Acts on the answers that have come; with `wait`, on all of them. */
fv_status fv_naming_collect(fv_naming *naming, bool wait, fv_error *err);

void fv_naming_free(fv_naming *naming);

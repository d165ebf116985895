#pragma once

#include "recognition/description.h"

/** What became of one example. */
typedef struct {
    fv_box box;
    float flatness;
    const char *set_aside; /**< Why, or NULL. */
} fv_fate;

struct fv_lesson {
    size_t count;
    fv_stored_view *views;
    fv_description *descriptions;
    uint64_t *sources; /**< A digest of the example that each view was cut from; or NULL. */
    size_t example_count;
    fv_fate *fates;
    unsigned features; /**< It holds the custom ones. */
};

/** Refuses an example that cannot be outlined or learned from. */
fv_status fv_example_check(const fv_example *example, fv_error *err);

/** Later views move down to fill the gap. */
void fv_lesson_remove(fv_lesson *lesson, size_t index);

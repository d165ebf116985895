/* What other nodes ask of a waiting search, as the text of a std_msgs String. */
#pragma once

#include "jobs/search/names.h"

#include <fovea/memory.h>

/** Names with commas or new lines between; or a JSON array, for names that hold commas. */
fv_status fv_search_order_read(const char *text, fv_name_list *names, fv_error *err);

typedef struct {
    char name[FV_NAME_MAX + 1];
    fv_box box; /**< All zeros if the object is to be shown by hand. */
} fv_lesson_order;

/** A name; or {"object": NAME, "box": [X, Y, W, H]}. */
fv_status fv_lesson_order_read(const char *text, fv_lesson_order *order, fv_error *err);

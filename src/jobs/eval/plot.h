#pragma once

#include "jobs/eval/table.h"

/** Draws one of the table's measures into a picture file. */
fv_status fv_plot(const fv_table *table, int measure, const char *path, fv_error *err);

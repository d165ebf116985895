/* truth.csv: a box for each object in each scene. */
#pragma once

#include "jobs/eval/data_set.h"

/** Adds the instances to the set's scenes, and any object that is new to the set. */
fv_status fv_truth_read(const char *path, fv_data_set *set, fv_error *err);

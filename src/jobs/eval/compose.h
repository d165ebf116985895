/* Scenes for a set that has too few of its own: its cut-out test views, laid on a table. */
#pragma once

#include "jobs/eval/study.h"

enum { FV_MOST_IN_VIEW = 4 };

/** Fills `study->composed`, unless that is done, and writes the pictures into the output folder.
 *  They hold 1 to FV_MOST_IN_VIEW objects by turns, taught and unknown. */
fv_status fv_compose_scenes(fv_study *study, fv_error *err);

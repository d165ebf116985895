/* The experiments of Forssén et al., on rendered objects and in simulated rooms. */
#pragma once

#include "jobs/eval/study.h"

enum { FV_TURNTABLE_VIEWS = 64, FV_GROUP_VIEWS = 4 };

/** Fig. 4 and Fig. 5. */
fv_status fv_study_angles(fv_study *study, const char *name, fv_error *err);
fv_status fv_study_ranking(fv_study *study, const char *name, fv_error *err);

/** Sections III-C and VI-B. */
fv_status fv_study_attention(fv_study *study, const char *name, fv_error *err);
fv_status fv_study_looking_back(fv_study *study, const char *name, fv_error *err);

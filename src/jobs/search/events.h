/* What a search says while it runs. A line that cannot be made is no reason to stop the robot, so
 * none of these fails. */
#pragma once

#include "jobs/search/collect.h"

/** For a person: "looking back". */
const char *fv_search_phase_words(fv_search_phase phase);
/** For a person: "the time limit was reached". */
const char *fv_search_end_words(fv_search_end end);

/** "4:05", or "1:04:05". */
typedef struct {
    char text[32];
} fv_clock_text;
fv_clock_text fv_clock_words(double seconds);

void fv_tell_search_event(const fv_job *job, char *const *names, const fv_search_event *event);
void fv_tell_search_progress(const fv_job *job, const fv_search_view *view);
void fv_tell_gain(const fv_job *job, const fv_search_view *view, const fv_gain *gain);

json_t *fv_json_gain(const fv_search_view *view, const fv_gain *gain);
size_t fv_search_found_count(const fv_search_view *view);

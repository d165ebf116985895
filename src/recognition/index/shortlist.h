/* Which objects a question is asked about: all of a small memory's, or else those that the index
 * ranks best. They are in the order of their names. End the loan even if a call fails. */
#pragma once

#include "recognition/find/survey.h"
#include "recognition/sighting.h"

/** How many of a showing's pictures need to be given; more add little. */
enum { FV_SHORTLIST_SIGHTINGS = FV_KEY_BATCH };

/** `count` may be 0 unless the gallery has a shelf. */
fv_status fv_shortlist_for_showing(const fv_recognizer *recognizer, const fv_sighting *sightings,
                                   size_t count, fv_loan *loan, fv_error *err);

/** The names in `options->only` are always on it. */
fv_status fv_shortlist_for_scene(const fv_recognizer *recognizer, const fv_survey *scene,
                                 const fv_find_options *options, fv_loan *loan, fv_error *err);

/* Recognition in spite of coloured light.
 *
 * A white jug under a warm lamp is beige, and a photo of it alone cannot tell the two apart. A
 * video shows the room as well. But a yellow room looks like a warm lamp, so the room only gives
 * further readings of a showing, and never replaces the first. */
#pragma once

#include <fovea/watch.h>

/** Names the views as they are and, if the light is coloured, as they would be in white light. The
 *  surest reading gives the answer. `lesson` gets that reading if it names an object, and else the
 *  views as they are; the caller destroys it, even after a failure. `recognizer` may be NULL. */
fv_status fv_recognize_in_light(const fv_recognizer *recognizer,
                                const fv_recognition_options *options, const fv_shown *shown,
                                fv_lesson **lesson, fv_answer *answer, fv_error *err);

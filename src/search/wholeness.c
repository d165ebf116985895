#include "search/wholeness.h"

#include "base/box.h"
#include "base/maths.h"
#include "search/periphery.h"

enum { PROBES = 7 };

fv_box fv_room_to_run_on(fv_box box, const fv_image *picture) {
    const float room = 0.3f;
    return fv_box_clip(fv_box_pad(box, room * FV_MAX(box.w, box.h)), picture->width,
                       picture->height);
}

bool fv_has_run_on(fv_box box, fv_box anew) {
    const float plainly_larger = 0.75f;
    return fv_box_overlap(anew, box) < plainly_larger;
}

/* The first point on the object, coming in from a side; in shares of its box. */
static bool find_edge(const fv_image *mask, fv_spot inward, fv_spot *at) {
    enum { STEPS = 24 };
    for (int i = 0; i < STEPS; i++) {
        if (fv_image_row(mask,
                         (int)(at->y * (float)mask->height))[(int)(at->x * (float)mask->width)])
            return true;
        *at = (fv_spot){at->x + inward.x / (STEPS + 1), at->y + inward.y / (STEPS + 1)};
    }
    return false;
}

/* Only a side's upper part counts, since its foot touches what it stands on. */
static float side_freedom(const fv_exam *exam, const fv_appraisal *appraisal, fv_spot inward) {
    const float just_inside = 0.01f;
    fv_box box = appraisal->box;
    float reach = 3 + 0.1f * sqrtf(fv_box_area(box)), farther = 0, readings = 0;
    float depth_in = FV_MIN(reach, FV_MIN(box.w, box.h) / 2);
    for (int i = 0; i < PROBES; i++) {
        float along = ((float)i + 1) / (PROBES + 1);
        fv_spot at = inward.y > 0 ? (fv_spot){along, just_inside}
                                  : (fv_spot){0.5f - inward.x * (0.5f - just_inside), 0.6f * along};
        if (!find_edge(&appraisal->mask, inward, &at)) continue;
        float x = box.x + at.x * box.w, y = box.y + at.y * box.h;
        float inside = fv_periphery_reading(exam, x + depth_in * inward.x, y + depth_in * inward.y);
        float outside = fv_periphery_reading(exam, x - reach * inward.x, y - reach * inward.y);
        if (inside == 0 || outside == 0) continue;
        readings++;
        farther += outside - inside > 0.02f + 0.003f * inside * inside;
    }
    return readings > 1 ? farther / readings : -1;
}

float fv_freedom(const fv_exam *exam, const fv_appraisal *appraisal) {
    const float plain_share = 0.7f;
    const fv_spot inward[] = {{1, 0}, {-1, 0}, {0, 1}};
    float least = 1;
    for (size_t i = 0; i < FV_COUNT(inward); i++)
        least = fminf(least, side_freedom(exam, appraisal, inward[i]) / plain_share);
    return least;
}

/* Things that lean on each other are not free either, so that alone costs little. */
static float doubt_of_part(const fv_appraisal *appraisal, float freedom) {
    const float plain_outline = 0.66f, faintness_cost = 18, attachment_cost = 1.5f;
    float faint = faintness_cost * FV_MAX(plain_outline - appraisal->outline, 0);
    return freedom < 0 ? faint : (1 - freedom) * (faint + attachment_cost);
}

/* A white box before a white wall has a faint outline too. So the doubt is only for objects that
 * this building has shown to have decoys. */
void fv_doubt_if_part(const fv_exam *exam, fv_glimpse *glimpse) {
    const float like = -2.5f, plainly_a_part = 2, cost_of_running_on = 2.5f;
    fv_appraisal *appraisal = &glimpse->appraisal;
    glimpse->decoy_of = FV_SEARCH_NONE;
    if (exam->method == FV_METHOD_PAPER) return;
    float doubt = doubt_of_part(appraisal, glimpse->freedom), likeness = appraisal->likeness;
    for (size_t i = 0; i < exam->panel->count; i++) {
        float loss = doubt * exam->suspicion[i] + (glimpse->part ? cost_of_running_on : 0);
        if (appraisal->scores[i] == likeness) {
            if (likeness > like && doubt > plainly_a_part) glimpse->decoy_of = i;
            appraisal->likeness -= loss;
        }
        appraisal->scores[i] = FV_MAX(appraisal->scores[i] - loss, FV_LEAST_SCORE);
    }
}

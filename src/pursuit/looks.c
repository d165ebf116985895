#include "pursuit/looks.h"

#include "base/box.h"
#include "base/maths.h"

/* Cells round the object that the filter covers too, so that it sees the outline. */
static const float SUPPORT_MARGIN = 0.5f;
/* Later frames answer about this much as strongly as the one that was learned. */
static const float NEXT_FRAME_SHARE = 0.7f;
/* Colours change more slowly than shape. */
static const float COLOUR_PACE = 0.6f;
static const float FAINTEST_SHAPE = 1e-4f, FAINTEST_COLOUR = 0.05f;
/* The weight of colour in choosing the place, the most that it has in the score, and the most that
 * either cue can answer, so that clutter of high contrast gains nothing. */
static const float COLOUR_PULL = 1.2f;
static const float MOST_COLOUR_TRUST = 0.6f, STRONGEST_ANSWER = 1.2f;
/* In units of the object's size. A patch fades toward its edges, so a far peak is read again. */
static const float OFF_CENTRE = 0.2f, TILE_STRIDE = 1.3f;
/* The outline is followed at this rate, in full from the second of these colour contrasts on. */
static const float OUTLINE_RATE = 0.3f;
static const float VAGUE_OUTLINE = 0.3f, CLEAR_OUTLINE = 0.6f;

void fv_looks_learn(fv_looks *looks, fv_lookout *lookout, fv_object_pose pose, float rate) {
    fv_sample_straight(&lookout->source, &lookout->layout, pose, &lookout->scratch.patch);
    fv_colours_learn(&looks->colours, &lookout->scratch.patch, lookout->layout.cells,
                     rate < 1 ? rate * COLOUR_PACE : 1);
    fv_filter_learn(&looks->filter, &lookout->scratch, rate);
}

void fv_looks_get_used(fv_looks *looks, fv_glimpse glimpse, float rate) {
    looks->usual_shape =
        fmaxf(looks->usual_shape * (1 + rate * (glimpse.shape - 1)), FAINTEST_SHAPE);
    looks->usual_colour =
        fmaxf(looks->usual_colour * (1 + rate * (glimpse.colour - 1)), FAINTEST_COLOUR);
}

static void map_colours(const fv_looks *looks, fv_lookout *lookout, fv_object_pose pose) {
    fv_sample_straight(&lookout->source, &lookout->layout, pose, &lookout->scratch.patch);
    fv_colours_map(&looks->colours, &lookout->scratch.patch, &lookout->beliefs);
}

static fv_glimpse look_once(const fv_looks *looks, fv_lookout *lookout, fv_object_pose pose) {
    map_colours(looks, lookout, pose);
    fv_cell_map shape, colour, both;
    fv_belief_respond(&lookout->beliefs, lookout->layout.cells, &colour);
    fv_filter_respond(&looks->filter, &lookout->scratch, &shape);
    for (int y = 0; y < FV_GRID; y++)
        for (int x = 0; x < FV_GRID; x++)
            both.at[y][x] = shape.at[y][x] / looks->usual_shape +
                            COLOUR_PULL * colour.at[y][x] * sqrtf(looks->filter.taper.at[y][x]);
    fv_peak peak = fv_find_peak(&both);
    fv_glimpse seen = {.pose = fv_shift_straight(&lookout->layout, pose, peak.x, peak.y),
                       .shape = shape.at[peak.row][peak.column] / looks->usual_shape,
                       .colour = colour.at[peak.row][peak.column] / looks->usual_colour};
    float trust = fminf(looks->usual_colour, MOST_COLOUR_TRUST);
    seen.score = (1 - trust) * fminf(seen.shape, STRONGEST_ANSWER) +
                 trust * fminf(seen.colour, STRONGEST_ANSWER);
    return seen;
}

void fv_looks_init(fv_looks *looks, fv_lookout *lookout, fv_object_pose pose) {
    fv_filter_init(&looks->filter, fv_box_pad(lookout->layout.cells, SUPPORT_MARGIN), false);
    fv_looks_learn(looks, lookout, pose, 1);
    looks->usual_shape = looks->usual_colour = 1;
    fv_glimpse itself = look_once(looks, lookout, pose);
    itself.shape *= NEXT_FRAME_SHARE;
    fv_looks_get_used(looks, itself, 1);
}

fv_glimpse fv_look_near(const fv_looks *looks, fv_lookout *lookout, fv_object_pose pose) {
    fv_glimpse seen = look_once(looks, lookout, pose);
    float distance = hypotf(seen.pose.x - pose.x, seen.pose.y - pose.y);
    return distance < OFF_CENTRE * fv_object_size(pose) ? seen
                                                        : look_once(looks, lookout, seen.pose);
}

fv_glimpse fv_look_around(const fv_looks *looks, fv_lookout *lookout, fv_object_pose pose,
                          unsigned tiles) {
    const fv_patch_source *source = &lookout->source;
    float width = (float)source->picture.width / source->x_factor;
    float height = (float)source->picture.height / source->y_factor;
    unsigned columns = (unsigned)ceilf(width / (fv_object_size(pose) * TILE_STRIDE));
    unsigned rows = (unsigned)ceilf(height / (fv_object_size(pose) * TILE_STRIDE));
    fv_glimpse best = {.pose = pose, .score = -INFINITY};
    for (unsigned i = 0; i < FV_MIN(tiles, rows * columns); i++) {
        unsigned tile = lookout->next_tile++, row = tile / columns % rows;
        pose.x = ((float)(tile % columns) + 0.5f) * width / (float)columns;
        pose.y = ((float)row + 0.5f) * height / (float)rows;
        fv_glimpse seen = look_once(looks, lookout, pose);
        if (seen.score > best.score) best = seen;
    }
    return look_once(looks, lookout, best.pose);
}

fv_object_pose fv_looks_fit_outline(const fv_looks *looks, fv_lookout *lookout,
                                    fv_object_pose pose) {
    map_colours(looks, lookout, pose);
    fv_box box = lookout->layout.cells, fitted = fv_belief_fit(&lookout->beliefs, box);
    float clarity = (fv_belief_contrast(&lookout->beliefs, fitted) - VAGUE_OUTLINE) /
                    (CLEAR_OUTLINE - VAGUE_OUTLINE);
    float rate = OUTLINE_RATE * FV_CLAMP(clarity, 0, 1);
    pose = fv_shift_straight(&lookout->layout, pose, rate * (fitted.x + (fitted.w - FV_GRID) / 2),
                             rate * (fitted.y + (fitted.h - FV_GRID) / 2));
    pose.width *= powf(fitted.w / box.w, rate);
    pose.height *= powf(fitted.h / box.h, rate);
    return pose;
}

/* Views of one thing form a chain, each like its neighbours, though its two ends may look nothing
 * alike. So a picture stays if any chain ties it to the main group, and nothing is doubted unless
 * that group is the majority. */
#include "recognition/vetting.h"

#include "base/box.h"
#include "base/maths.h"

#include <stdlib.h>

enum { FEWEST_TO_COMPARE = 3 };

/* Shares of flat pixels. Even a simple cartoon loses two fifths to its lines and edges. */
static const float DRAWN = 0.5f, PHOTOGRAPHED = 0.3f;

float fv_flatness(const fv_view *view) {
    const int darkest = 12, brightest = 248, reach = 4;
    const fv_image *picture = &view->picture;
    int counted = 1, flat = 0;
    for (int y = 0; y + reach < picture->height; y += 2)
        for (int x = 0; x + reach < picture->width; x += 2) {
            const uint8_t *pixel = fv_image_row(picture, y) + 3 * x;
            int low = FV_MIN(pixel[0], FV_MIN(pixel[1], pixel[2]));
            int high = FV_MAX(pixel[0], FV_MAX(pixel[1], pixel[2]));
            /* Burnt-out white and black are flat in photos too. */
            if (!fv_image_row(&view->mask, y)[x] || high < darkest || low > brightest) continue;
            const uint8_t *right = pixel + 3 * reach,
                          *below = pixel + picture->stride * (size_t)reach;
            int change = 0;
            for (int c = 0; c < 3; c++)
                change += abs(right[c] - pixel[c]) + abs(below[c] - pixel[c]);
            flat += change <= 3;
            counted++;
        }
    return (float)flat / (float)counted;
}

/* The same kind of thing in any colour, or a related thing in the same colours. */
static bool are_linked(const fv_description *a, const fv_description *b) {
    const float same_kind = 0.5f, colour_allowance = 0.6f, unrelated_colour = 0.55f;
    const fv_look *first = fv_description_look(a), *second = fv_description_look(b);
    float colour = fv_appearance_cosine(&first->appearance, &second->appearance, FV_CUE_TRIM);
    if (first->grey || second->grey) colour = 0.8f;
    float learned = fv_embedding_likeness(fv_description_embedding(a, FV_PART_CUT_OUT),
                                          fv_description_embedding(b, FV_PART_CUT_OUT));
    return learned + colour_allowance * FV_MAX(colour - unrelated_colour, 0) >= same_kind;
}

static bool is_pointed_out(const fv_example *example) {
    return example->mask || fv_box_area(example->box) > 0;
}

static fv_status spot_strangers(fv_lesson *lesson, const fv_example *examples, fv_error *err) {
    size_t count = lesson->count;
    FV_OWNED size_t *groups = fv_alloc(count, sizeof *groups);
    FV_OWNED size_t *sizes = fv_alloc_zero(count, sizeof *sizes);
    if (!groups || !sizes) return fv_out_of_memory(err);
    for (size_t i = 0; i < count; i++) {
        groups[i] = i;
        for (size_t j = 0; j < i; j++) {
            size_t joined = groups[j];
            if (joined == i || !are_linked(&lesson->descriptions[i], &lesson->descriptions[j]))
                continue;
            for (size_t k = 0; k < i; k++)
                if (groups[k] == joined) groups[k] = i;
        }
    }
    size_t main = 0;
    for (size_t i = 0; i < count; i++)
        if (++sizes[groups[i]] > sizes[main]) main = groups[i];
    for (size_t i = 0; 2 * sizes[main] > count && i < count; i++)
        if (groups[i] != main && !is_pointed_out(&examples[i]))
            lesson->fates[i].set_aside = "it seems to show something else";
    return FV_OK;
}

/* A thing that is itself a drawing has only drawings, and they all stay. */
static void spot_cartoons(fv_lesson *lesson, const fv_example *examples) {
    size_t photos = 0;
    for (size_t i = 0; i < lesson->count; i++) photos += lesson->fates[i].flatness < PHOTOGRAPHED;
    for (size_t i = 0; 2 * photos > lesson->count && i < lesson->count; i++)
        if (lesson->fates[i].flatness > DRAWN && !is_pointed_out(&examples[i]))
            lesson->fates[i].set_aside = "it seems to be a drawing, and the others are photos";
}

fv_status fv_vet(fv_lesson *lesson, const fv_example *examples, fv_error *err) {
    /* Colour alone would take the back of a box for another thing. */
    if (lesson->count < FEWEST_TO_COMPARE ||
        !fv_description_embedding(lesson->descriptions, FV_PART_CUT_OUT))
        return FV_OK;
    FV_TRY(spot_strangers(lesson, examples, err));
    spot_cartoons(lesson, examples);
    return FV_OK;
}

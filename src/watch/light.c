#include "watch/light.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "image/image.h"

/* In levels: what white is in good light, and the least that can pass for white. */
static const float FULL_WHITE = 245, DARKEST_WHITE = 48;
/* The strongest channel over the weakest: from where light counts as coloured, and the most that is
 * corrected. */
static const float LEAST_CAST = 1.12f, MOST_CAST = 2;
static const float MOST_BRIGHTENING = 1.25f; /* More would burn out what is whiter than the room. */
/* How much of the cast each further reading undoes. Some of it may be the room's own colour. */
static const float STRENGTHS[] = {1, 0.7f};
/* From this score no further reading is worth its time. */
static const float BEYOND_DOUBT = 0.95f;

/* False if the light is as good as white, or unknown. */
static bool find_gains(fv_white white, float strength, float gains[3]) {
    float top = fmaxf(white.rgb[0], fmaxf(white.rgb[1], white.rgb[2]));
    float bottom = fminf(white.rgb[0], fminf(white.rgb[1], white.rgb[2]));
    if (!(top >= DARKEST_WHITE) || top < LEAST_CAST * bottom) return false;
    float brightening = FV_CLAMP(FULL_WHITE / top, 1, MOST_BRIGHTENING);
    for (int c = 0; c < 3; c++)
        gains[c] = brightening * powf(top / fmaxf(white.rgb[c], top / MOST_CAST), strength);
    return true;
}

static fv_status whiten(const fv_image *picture, const float gains[3], fv_image *whitened,
                        fv_error *err) {
    FV_TRY(fv_image_copy(picture, whitened, err));
    for (int y = 0; y < picture->height && picture->channels == 3; y++) {
        uint8_t *row = fv_image_row(whitened, y);
        for (int i = 0; i < 3 * picture->width; i++)
            row[i] = (uint8_t)FV_MIN((float)row[i] * gains[i % 3] + 0.5f, UINT8_MAX);
    }
    return FV_OK;
}

static fv_status whitened_lesson(const fv_shown *shown, const float gains[3],
                                 const fv_recognition_options *options, fv_lesson **lesson,
                                 fv_error *err) {
    fv_image pictures[FV_MAX_SHOWN_VIEWS] = {0};
    fv_example views[FV_MAX_SHOWN_VIEWS] = {0};
    size_t count = FV_MIN(shown->count, FV_COUNT(views));
    fv_status status = FV_OK;
    for (size_t i = 0; i < count && status == FV_OK; i++) {
        views[i] = shown->views[i];
        views[i].picture = &pictures[i];
        status = whiten(shown->views[i].picture, gains, &pictures[i], err);
    }
    if (status == FV_OK) status = fv_lesson_create(views, count, options, lesson, err);
    for (size_t i = 0; i < count; i++) fv_image_free(&pictures[i]);
    return status;
}

static void destroy_lesson(fv_lesson **lesson) {
    fv_lesson_destroy(*lesson);
}

static fv_status read_again(const fv_recognizer *recognizer, const fv_recognition_options *options,
                            const fv_shown *shown, const float gains[3], fv_lesson **lesson,
                            fv_answer *answer, fv_error *err) {
    FV_SCOPED(destroy_lesson) fv_lesson *other = NULL;
    fv_answer second;
    FV_TRY(whitened_lesson(shown, gains, options, &other, err));
    FV_TRY(fv_recognize_lesson(recognizer, other, &second, err));
    if (second.score <= answer->score) return FV_OK;
    *answer = second;
    if (!second.object) return FV_OK;
    fv_lesson *beaten = *lesson;
    *lesson = other;
    other = beaten;
    return FV_OK;
}

fv_status fv_recognize_in_light(const fv_recognizer *recognizer,
                                const fv_recognition_options *options, const fv_shown *shown,
                                fv_lesson **lesson, fv_answer *answer, fv_error *err) {
    *lesson = NULL;
    *answer = (fv_answer){0};
    FV_TRY(fv_lesson_create(shown->views, shown->count, options, lesson, err));
    if (!recognizer) return FV_OK;
    FV_TRY(fv_recognize_lesson(recognizer, *lesson, answer, err));
    for (size_t i = 0; i < FV_COUNT(STRENGTHS) && answer->score < BEYOND_DOUBT; i++) {
        float gains[3];
        if (!find_gains(shown->white, STRENGTHS[i], gains)) break;
        FV_TRY(read_again(recognizer, options, shown, gains, lesson, answer, err));
    }
    return FV_OK;
}

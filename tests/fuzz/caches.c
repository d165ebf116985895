/* A view's forged caches, read and then used for naming and finding. What does not depend on them
 * is worked out once. */
#include "forgery.h"

#include "base/maths.h"
#include "recognition/find/propose.h"
#include "recognition/find/settle.h"

enum { PARTS = FV_PART_CUT_OUT };

static fv_memory *memory;
static fv_recognizer *recognizer;
static fv_lesson *showing;
static fv_image photo;
static fv_survey scene;
static fv_bytes sound[PARTS];
static const int64_t first_view = 1;

static void prepare(void) {
    fv_recognition_options options = fuzz_options();
    memory = fuzz_memory_of_wares(1);
    photo = fuzz_first_view(memory);
    fuzz_require(fv_recognizer_create(memory, &options, &recognizer, NULL) == FV_OK &&
                 test_ware_lesson(0, 1, &options, &showing, NULL) == FV_OK &&
                 fv_survey_create(recognizer, &photo, &scene, NULL) == FV_OK);
    for (size_t part = 0; part < PARTS; part++)
        fuzz_require(fv_memory_read_view_cache(memory, first_view, fv_part_tags[part], &sound[part],
                                               NULL) == FV_OK);
}

/* False if any is unsound. Those would be made again, which is slow and reads nothing forged. */
static bool store_forged(fv_bytes input) {
    for (size_t part = 0; part < PARTS; part++) {
        FV_SCOPED(fv_bytes_free) fv_bytes cache = fuzz_forge(sound[part], part, PARTS, input);
        if (!fv_cache_is_sound((int)part, &cache)) return false;
        fv_memory_keep_view_caches(memory, fv_part_tags[part], &first_view, &cache, 1);
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!memory) prepare();
    if (!store_forged(fuzz_bytes(data, size))) return 0;
    fv_gallery *gallery = &recognizer->gallery;
    fv_gallery_free(gallery);
    *gallery = (fv_gallery){0};
    FV_SCOPED(fv_candidates_free) fv_candidates found = {0};
    fv_answer answer;
    fuzz_require(fv_gallery_load(memory, &recognizer->options, gallery, NULL) == FV_OK &&
                 fv_recognize_lesson(recognizer, showing, &answer, NULL) == FV_OK &&
                 fv_propose(recognizer, gallery->all, &scene, &found, NULL) == FV_OK);
    fuzz_require(answer.score >= 0 && answer.score <= 1);
    for (size_t i = 0; i < found.count; i++) {
        fv_candidate *it = &found.items[i];
        it->merit = fv_candidate_log_odds(it, recognizer->options.features, false);
        fuzz_require(isfinite(it->merit) && isfinite(fv_box_area(it->box)));
    }
    fv_settle(&found);
    return 0;
}

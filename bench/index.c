/* How questions scale from 50 generated objects to thousands, and how often the index gives exact
 * search's answer. Times are CPU milliseconds on one thread.
 *
 *     bench-index FOLDER [OBJECTS [PHOTOS [EXACT_SCENES [dinov2]]]]
 *
 * The memories are made in FOLDER on the first run, and used again. DINOv2 is left out unless it is
 * named, since it makes teaching twenty times as slow. */
#include "base/maths.h"
#include "memory/batch.h"
#include "recognition/index/shortlist.h"
#include "support/wares.h"

#include <fovea/model.h>

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

enum { FEW = 50, VIEWS = 10, LESSONS_PER_BATCH = 50, SCENES = 25, COLD_STARTS = 5 };

static fv_error err;
static fv_recognition_options defaults;

static void require(fv_status status) {
    if (status == FV_OK) return;
    fprintf(stderr, "%s\n", err.message);
    exit(1);
}

static double now_ms(void) {
    return 1000.0 * (double)clock() / CLOCKS_PER_SEC;
}

typedef struct {
    char path[PATH_MAX];
    size_t objects;
} store;

static void teach(fv_memory *memory, size_t ware) {
    fv_lesson *lesson;
    size_t views;
    require(test_ware_lesson(ware, VIEWS, &defaults, &lesson, &err));
    require(fv_lesson_teach(lesson, memory, test_name_of_ware(ware).text, &views, &err));
    fv_lesson_destroy(lesson);
}

static fv_recognizer *open_store(const store *shop, bool naming_only, bool exact) {
    fv_recognition_options options = defaults;
    options.naming_only = naming_only;
    if (exact) options.shortlist = 0;
    fv_memory *memory;
    fv_recognizer *recognizer;
    require(fv_memory_open(shop->path, FV_MEMORY_EXISTING, &memory, &err));
    require(fv_recognizer_create(memory, &options, &recognizer, &err));
    fv_memory_close(memory);
    return recognizer;
}

static store stock(const char *folder, size_t objects) {
    store shop = {.objects = objects};
    snprintf(shop.path, sizeof shop.path, "%s/wares-%zu.fovea", folder, objects);
    fv_memory *memory;
    FV_SCOPED(fv_objects_free) fv_objects taught = {0};
    require(fv_memory_open(shop.path, FV_MEMORY_CREATE, &memory, &err));
    require(fv_memory_list(memory, &taught, &err));
    for (size_t first = taught.count; first < objects; first += LESSONS_PER_BATCH) {
        require(fv_memory_begin_batch(memory, &err));
        for (size_t ware = first; ware < FV_MIN(first + LESSONS_PER_BATCH, objects); ware++)
            teach(memory, ware);
        require(fv_memory_end_batch(memory, &err));
    }
    fv_memory_close(memory);
    fv_recognizer_destroy(open_store(&shop, false, false));
    return shop;
}

/* The steps are primes, so questions spread over the memory. */
static size_t ware_of_photo(const store *shop, size_t photo) {
    return photo * 7919 % shop->objects;
}

static fv_image photo_of(size_t ware, size_t seed) {
    fv_image photo;
    require(test_ware_photo(ware, seed, &photo, &err));
    return photo;
}

static fv_image scene_of(const store *shop, size_t scene, size_t wares[TEST_WARES_IN_SCENE]) {
    for (size_t i = 0; i < TEST_WARES_IN_SCENE; i++)
        wares[i] = ware_of_photo(shop, scene * TEST_WARES_IN_SCENE + i);
    fv_image picture;
    require(test_ware_scene(wares, scene, &picture, &err));
    return picture;
}

static bool same_name(const char *first, const char *second) {
    return first && second ? strcmp(first, second) == 0 : first == second;
}

static bool reports(const fv_detections *found, const char *name) {
    for (size_t i = 0; i < found->count; i++)
        if (same_name(found->items[i].object, name)) return true;
    return false;
}

typedef struct {
    double whole, description, retrieval, cold, right;
} figures;

/* Retrieval, which includes reading the shortlist's objects, is timed with its own recogniser. */
static void time_stages(const fv_recognizer *recognizer, const fv_image *picture, figures *sums) {
    FV_SCOPED(fv_glance_free) fv_glance glance = {0};
    FV_SCOPED(fv_survey_free) fv_survey scene = {0};
    FV_SCOPED(fv_loan_end) fv_loan loan = {0};
    bool naming = recognizer->options.naming_only;
    double start = now_ms();
    require(naming ? fv_glance_create(recognizer, picture, &glance, &err)
                   : fv_survey_create(recognizer, picture, &scene, &err));
    double described = now_ms();
    require(naming
                ? fv_shortlist_for_showing(recognizer, &glance.sighting, 1, &loan, &err)
                : fv_shortlist_for_scene(recognizer, &scene, &(fv_find_options){0}, &loan, &err));
    sums->description += described - start;
    sums->retrieval += now_ms() - described;
}

/* Returns the share of the picture's wares that are named. */
static double ask(const fv_recognizer *recognizer, const fv_image *picture, const size_t *wares) {
    if (recognizer->options.naming_only) {
        fv_answer answer;
        require(fv_recognize(recognizer, picture, 1, &answer, &err));
        return same_name(answer.object, test_name_of_ware(*wares).text);
    }
    FV_SCOPED(fv_detections_free) fv_detections found = {0};
    require(fv_find(recognizer, picture, NULL, &found, &err));
    double right = 0;
    for (size_t i = 0; i < TEST_WARES_IN_SCENE; i++)
        right += reports(&found, test_name_of_ware(wares[i]).text);
    return right / TEST_WARES_IN_SCENE;
}

static fv_image question(const store *shop, bool naming, size_t number, size_t *wares) {
    if (!naming) return scene_of(shop, number, wares);
    *wares = ware_of_photo(shop, number);
    return photo_of(*wares, number);
}

static void time_verb(const store *shop, bool naming, size_t questions) {
    figures sums = {0};
    size_t wares[TEST_WARES_IN_SCENE] = {0};
    for (int pass = 0; pass < 2; pass++) {
        fv_recognizer *recognizer = open_store(shop, naming, false);
        for (size_t q = 0; q < questions; q++) {
            FV_SCOPED(fv_image_free) fv_image picture = question(shop, naming, q, wares);
            double start = now_ms();
            if (pass) {
                time_stages(recognizer, &picture, &sums);
                continue;
            }
            sums.right += ask(recognizer, &picture, wares);
            sums.whole += now_ms() - start;
        }
        fv_recognizer_destroy(recognizer);
    }
    for (size_t q = 0; q < COLD_STARTS; q++) {
        FV_SCOPED(fv_image_free) fv_image picture = question(shop, naming, q, wares);
        double start = now_ms();
        fv_recognizer *recognizer = open_store(shop, naming, false);
        ask(recognizer, &picture, wares);
        fv_recognizer_destroy(recognizer);
        sums.cold += now_ms() - start;
    }
    double count = (double)questions;
    printf("| %s | %zu | %.1f | %.1f | %.1f | %.1f | %.3f |\n", naming ? "recognize" : "find",
           shop->objects, sums.whole / count, sums.description / count, sums.retrieval / count,
           sums.cold / COLD_STARTS, sums.right / count);
}

/* The lesson is taken back, to leave the memory as it was. */
static void time_one_more_lesson(const store *shop) {
    double start = now_ms();
    fv_memory *memory;
    require(fv_memory_open(shop->path, FV_MEMORY_EXISTING, &memory, &err));
    teach(memory, shop->objects);
    fv_recognizer *recognizer = open_store(shop, false, false);
    double opened = now_ms();
    fv_recognizer_twin(recognizer, test_name_of_ware(shop->objects).text);
    printf("one more lesson, and the index updated: %.0f ms; the check for its twin: %.1f ms\n",
           opened - start, now_ms() - opened);
    fv_recognizer_destroy(recognizer);
    fv_change undone;
    require(fv_memory_undo(memory, &undone, &err));
    fv_memory_close(memory);
    fv_recognizer_destroy(open_store(shop, false, false));
}

static void check_names(const store *shop, size_t photos) {
    fv_recognizer *indexed = open_store(shop, true, false), *exact = open_store(shop, true, true);
    for (size_t untaught = 0; untaught < 2; untaught++) {
        size_t same_best = 0, same_answer = 0, count = untaught ? photos / 3 : photos;
        for (size_t q = 0; q < count; q++) {
            size_t ware = ware_of_photo(shop, q) + untaught * shop->objects;
            FV_SCOPED(fv_image_free) fv_image photo = photo_of(ware, q);
            fv_answer got, want;
            require(fv_recognize(indexed, &photo, 1, &got, &err));
            require(fv_recognize(exact, &photo, 1, &want, &err));
            same_best += same_name(got.best, want.best);
            same_answer += same_name(got.object, want.object);
        }
        printf(
            "%zu photos of %s objects: exact search's answer for %zu, its nearest name for %zu\n",
            count, untaught ? "untaught" : "taught", same_answer, same_best);
    }
    fv_recognizer_destroy(indexed);
    fv_recognizer_destroy(exact);
}

static void check_scenes(const store *shop, size_t scenes) {
    fv_recognizer *indexed = open_store(shop, false, false), *exact = open_store(shop, false, true);
    size_t present = 0, kept = 0, false_exact = 0, false_indexed = 0;
    for (size_t q = 0, wares[TEST_WARES_IN_SCENE]; q < scenes; q++) {
        FV_SCOPED(fv_image_free) fv_image scene = scene_of(shop, q, wares);
        FV_SCOPED(fv_detections_free) fv_detections got = {0}, want = {0};
        require(fv_find(indexed, &scene, NULL, &got, &err));
        require(fv_find(exact, &scene, NULL, &want, &err));
        false_exact += want.count;
        false_indexed += got.count;
        for (size_t i = 0; i < TEST_WARES_IN_SCENE; i++) {
            test_ware_name name = test_name_of_ware(wares[i]);
            present += reports(&want, name.text);
            kept += reports(&want, name.text) && reports(&got, name.text);
            false_exact -= reports(&want, name.text);
            false_indexed -= reports(&got, name.text);
        }
    }
    printf("%zu scenes: the index finds %zu of exact search's %zu true detections, with %zu false "
           "ones to its %zu\n",
           scenes, kept, present, false_indexed, false_exact);
    fv_recognizer_destroy(indexed);
    fv_recognizer_destroy(exact);
}

static size_t argument(int count, char **words, int place, size_t otherwise) {
    return place < count ? strtoul(words[place], NULL, 10) : otherwise;
}

int main(int count, char **words) {
    size_t objects = argument(count, words, 2, 5000), photos = argument(count, words, 3, 300);
    size_t exact_scenes = argument(count, words, 4, 0);
    if (count < 2 || objects < FEW || photos == 0) {
        fprintf(stderr, "usage: bench-index FOLDER [OBJECTS [PHOTOS [EXACT_SCENES [dinov2]]]]\n");
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    defaults = fv_recognition_defaults();
    fv_model *model = NULL;
    if (count > 5) require(fv_model_open_default(NULL, &model, &err));
    defaults.model = model;
    const store shops[] = {stock(words[1], FEW), stock(words[1], objects)};
    fv_set_threads(1);
    puts("| verb | objects | whole | description | retrieval | with opening | named |");
    puts("|---|---|---|---|---|---|---|");
    for (size_t i = 0; i < FV_COUNT(shops); i++) time_verb(&shops[i], true, photos);
    for (size_t i = 0; i < FV_COUNT(shops); i++) time_verb(&shops[i], false, SCENES);
    puts("");
    time_one_more_lesson(&shops[1]);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("most RAM so far: %ld MB\n", usage.ru_maxrss / 1024);
    fv_set_threads(0);
    check_names(&shops[1], photos);
    if (exact_scenes) check_scenes(&shops[1], exact_scenes);
    fv_model_destroy(model);
    return 0;
}

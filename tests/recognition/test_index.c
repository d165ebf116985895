/* What the index finds, and how it is kept in the file. */
#include "base/maths.h"
#include "base/parallel.h"
#include "recognition/twins.h"
#include "shop.h"

#include <stdio.h>
#include <string.h>

static const size_t in_scene[TEST_WARES_IN_SCENE] = {8, 61, 90, 23};

static fv_image cluttered_scene(void) {
    fv_image scene;
    assert_ok(test_ware_scene(in_scene, 1, &scene, &test_error));
    return scene;
}

static void the_index_gives_exact_searchs_answers(void **state) {
    (void)state;
    fv_recognition_options options = shop_options();
    SCOPED_RECOGNIZER *indexed = open_with("shop", options);
    options.shortlist = 0;
    SCOPED_RECOGNIZER *exact = open_with("shop", options);
    assert_int_equal(indexed->gallery.all.count, 0);
    assert_int_equal(exact->gallery.all.count, WARES);
    for (size_t ware = 0; ware < WARES; ware += 7) {
        fv_answer got = name_ware(indexed, ware), want = name_ware(exact, ware);
        assert_string_equal(got.best, test_name_of_ware(ware).text);
        assert_string_equal(got.best, want.best);
        assert_near(got.score, want.score, 0.1);
    }
}

static void a_long_showing_and_a_grey_one_are_named(void **state) {
    (void)state;
    SCOPED_RECOGNIZER *recognizer = open_with("shop", shop_options());
    enum { GREY = 3 };
    fv_image photos[FV_SHORTLIST_SIGHTINGS + 3];
    for (size_t i = 0; i < FV_COUNT(photos); i++) photos[i] = photo_of(40, i);
    fv_answer answer;
    assert_ok(fv_recognize(recognizer, photos, FV_COUNT(photos), &answer, &test_error));
    assert_string_equal(answer.object, "w00040");
    for (size_t i = 0; i < GREY; i++)
        for (size_t at = 0; at < 3 * fv_image_area(&photos[i]); at += 3)
            memset(photos[i].pixels + at, photos[i].pixels[at + 1], 3);
    assert_ok(fv_recognize(recognizer, photos, GREY, &answer, &test_error));
    assert_string_equal(answer.best, "w00040");
    for (size_t i = 0; i < FV_COUNT(photos); i++) fv_image_free(&photos[i]);
}

static bool lists(const fv_loan *loan, const char *name) {
    for (size_t i = 0; i < loan->shortlist.count; i++)
        if (strcmp(loan->shortlist.objects[i]->name, name) == 0) return true;
    return false;
}

static void a_scenes_shortlist_holds_what_is_there_and_what_is_asked_for(void **state) {
    (void)state;
    SCOPED_RECOGNIZER *recognizer = open_with("shop", shop_options());
    FV_SCOPED(fv_image_free) fv_image picture = cluttered_scene();
    FV_SCOPED(fv_survey_free) fv_survey scene = {0};
    assert_ok(fv_survey_create(recognizer, &picture, &scene, &test_error));
    FV_SCOPED(fv_loan_end) fv_loan loan = {0}, wider = {0};
    assert_ok(
        fv_shortlist_for_scene(recognizer, &scene, &(fv_find_options){0}, &loan, &test_error));
    assert_int_equal(loan.shortlist.count, recognizer->options.shortlist);
    assert_int_equal(loan.shortlist.count + loan.shortlist.left_out, WARES);
    for (size_t i = 0; i < TEST_WARES_IN_SCENE; i++)
        assert_true(lists(&loan, test_name_of_ware(in_scene[i]).text));

    size_t absent = 0;
    while (lists(&loan, test_name_of_ware(absent).text)) absent++;
    test_ware_name name = test_name_of_ware(absent);
    const fv_find_options only = {.only = (const char *[]){name.text}, .only_count = 1};
    assert_ok(fv_shortlist_for_scene(recognizer, &scene, &only, &wider, &test_error));
    assert_true(lists(&wider, name.text));
    assert_int_equal(wider.shortlist.count, loan.shortlist.count + 1);
}

static void find_works_through_the_index_unless_only_naming(void **state) {
    (void)state;
    fv_recognition_options options = shop_options();
    SCOPED_RECOGNIZER *finder = open_with("shop", options);
    FV_SCOPED(fv_image_free) fv_image scene = cluttered_scene();
    FV_SCOPED(fv_detections_free) fv_detections found = {0};
    const fv_find_options plain_one = {.only = (const char *[]){"w00023"}, .only_count = 1};
    assert_ok(fv_find(finder, &scene, &plain_one, &found, &test_error));
    assert_int_equal(found.count, 1);
    fv_detections_free(&found);

    options.naming_only = true;
    SCOPED_RECOGNIZER *namer = open_with("shop", options);
    assert_knows(namer, 23);
    assert_null(fv_description_templates(namer->gallery.objects[23].views));
    assert_fails(fv_find(namer, &scene, NULL, &found, &test_error), FV_ERR_ARGUMENT, "naming_only");
}

typedef struct {
    float support[WARES], likeness[WARES];
} scores;

static scores scores_of(const char *path, size_t ware) {
    SCOPED_RECOGNIZER *recognizer = open_with(path, shop_options());
    FV_SCOPED(fv_image_free) fv_image photo = photo_of(ware, ware);
    FV_SCOPED(fv_glance_free) fv_glance glance = {0};
    assert_ok(fv_glance_create(recognizer, &photo, &glance, &test_error));
    scores got = {0};
    const fv_index *index = recognizer->gallery.index;
    assert_ok(fv_index_vote(index, &glance.sighting.features, got.support, &test_error));
    fv_key key = fv_key_create(&glance.look.appearance, NULL, NULL);
    fv_key_scale scale = fv_key_scale_for(&(fv_evidence){{1, 1, 1, 1, 1, 1, 1, 1}}, false);
    assert_ok(fv_index_compare(index, &key, 1, (fv_key_scale[]){scale, scale}, got.likeness,
                               &test_error));
    return got;
}

static void print_alone_and_looks_alone_each_point_at_the_object(void **state) {
    (void)state;
    for (size_t ware = 0; ware < WARES; ware += 20) {
        scores got = scores_of("shop", ware);
        for (size_t other = 0; other < WARES; other++) {
            if (other == ware) continue;
            assert_true(got.support[ware] > got.support[other]);
            assert_true(got.likeness[ware] > got.likeness[other]);
        }
    }
}

/* Here the first wares come last, into another shard, and by updates on one thread. */
static void scores_depend_on_neither_history_nor_threads(void **state) {
    (void)state;
    enum { MOVED = 12 };
    test_copy_file("shop", "m");
    fv_set_threads(1);
    run_sql("m", "DELETE FROM views WHERE object < 'w00012'");
    teach_wares("m", MOVED / 2, MOVED);
    fv_recognizer_destroy(open_with("m", shop_options()));
    teach_wares("m", 0, MOVED / 2);
    scores got = scores_of("m", 4);
    fv_set_threads(3);
    scores want = scores_of("shop", 4);
    fv_set_threads(0);
    for (size_t ware = 0; ware < WARES; ware++) {
        assert_near(got.support[ware], want.support[ware], 0);
        assert_near(got.likeness[ware], want.likeness[ware], 0);
    }
}

static void a_lesson_describes_nothing_again_and_a_new_name_changes_no_shard(void **state) {
    (void)state;
    test_copy_file("shop", "m");
    run_sql("m", "DELETE FROM view_caches");
    teach_wares("m", WARES, WARES + 1);
    fv_recognizer_destroy(open_with("m", shop_options()));
    assert_int_equal(run_sql("m", "SELECT count(DISTINCT view) FROM view_caches"), VIEWS);

    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory("m");
    assert_ok(fv_memory_rename(memory, test_name_of_ware(WARES).text, "jar", &test_error));
    test_copy_file("m", "before");
    SCOPED_RECOGNIZER *recognizer = open_with("m", shop_options());
    assert_true(test_files_equal("m", "before"));
    assert_string_equal(name_ware(recognizer, WARES).best, "jar");
}

/* Only the tokens tell these views apart. */
static void a_key_holds_each_token_for_its_own_kind_of_question(void **state) {
    (void)state;
    static fv_embedding embeddings[2];
    static const fv_appearance blank;
    for (size_t i = 0; i < FV_MODEL_WIDTH; i++) {
        int16_t value = (int16_t)(FV_CUE_ONE / sqrtf(FV_MODEL_WIDTH));
        embeddings[0].whole.values[i] = embeddings[0].mean.values[i] = value;
        embeddings[1].whole.values[i] = embeddings[1].mean.values[i] =
            (int16_t)(i % 2 ? value : -value);
    }
    const fv_key taught = fv_key_create(&blank, &embeddings[0], &embeddings[1].mean);
    const fv_evidence weights = {
        .terms = {[FV_TERM_LEARNED_WHOLE] = 1, [FV_TERM_LEARNED_PARTS] = 1}};
    for (size_t placed = 0; placed < 2; placed++) {
        fv_key_scale scale = fv_key_scale_for(&weights, placed);
        float got[2];
        for (size_t e = 0; e < 2; e++) {
            fv_key asked = placed ? fv_key_create(&blank, NULL, &embeddings[e].mean)
                                  : fv_key_create(&blank, &embeddings[e], NULL);
            got[e] = FV_KERNELS(fv_index_kernels)
                         ->score_one(asked.values, (const int8_t *[]){taught.values}, 1, &scale);
        }
        /* The same tokens beat a good match, and unrelated ones fall about two units short each. */
        assert_near(got[placed], 0.9, 0.3);
        assert_near(got[!placed], -3.7, 0.7);
    }
    assert_int_equal(fv_key_size(FV_FEATURE_ALL), FV_KEY_VALUES);
}

static void a_twin_is_found_among_many(void **state) {
    (void)state;
    test_copy_file("shop", "m");
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory("m");
    teach_as(memory, 77, "copy");
    SCOPED_RECOGNIZER *recognizer = open_with("m", shop_options());
    assert_string_equal(fv_recognizer_twin(recognizer, "copy"), "w00077");
    assert_null(fv_recognizer_twin(recognizer, "w00076"));

    const fv_catalogue *all = &recognizer->gallery.catalogue;
    const char *twins[WARES + 1], *exact_twins[WARES + 1];
    const char *const *names = (const char *const *)all->names;
    fv_recognition_options options = shop_options();
    options.shortlist = 0;
    SCOPED_RECOGNIZER *exact = open_with("m", options);
    assert_ok(fv_find_twins(recognizer, names, all->object_count, twins, &test_error));
    assert_ok(fv_find_twins(exact, names, all->object_count, exact_twins, &test_error));
    for (size_t i = 0; i < all->object_count; i++) assert_int_equal(!twins[i], !exact_twins[i]);
}

static void a_damaged_index_is_made_again_even_if_it_cannot_be_kept(void **state) {
    (void)state;
    const char *damaged = "SELECT count(*) FROM shared_caches WHERE length(bytes) = 9";
    test_copy_file("shop", "m");
    run_sql("m", "UPDATE shared_caches SET bytes = zeroblob(9)");
    FV_SCOPED(fv_memory_close_at) fv_memory *reader = open_memory("m");
    FV_SCOPED(fv_catalogue_free) fv_catalogue catalogue = {0};
    assert_ok(fv_memory_begin_reading(reader, &test_error));
    assert_ok(fv_memory_catalogue(reader, &catalogue, &test_error));
    SCOPED_RECOGNIZER *in_ram = open_with("m", shop_options());
    assert_knows(in_ram, 12);
    fv_memory_end_reading(reader);
    assert_int_equal(run_sql("m", damaged), 3);
    fv_recognizer_destroy(open_with("m", shop_options()));
    assert_int_equal(run_sql("m", damaged), 0);
}

static void a_shard_of_the_wrong_shape_is_empty(void **state) {
    (void)state;
    SCOPED_RECOGNIZER *recognizer = open_with("shop", shop_options());
    const fv_shard *sound = recognizer->gallery.index->shards;
    for (size_t fault = 0; fault < 3; fault++) {
        fv_bytes bytes = {fv_duplicate(sound->bytes.data, sound->bytes.size, 1),
                          sound->bytes.size - (fault == 1)};
        assert_non_null(bytes.data);
        if (fault == 2)
            memset(bytes.data + ((const uint8_t *)&sound->starts[9] - sound->bytes.data), 0xff, 4);
        FV_SCOPED(fv_shard_free) fv_shard shard = fv_shard_from_bytes(bytes, sound->key_size);
        assert_int_equal(shard.view_count, fault ? 0 : WARES / 2 * VIEWS);
    }
}

/* A damaged picture stands in for the interruption. */
static void an_interrupted_rebuild_keeps_its_work(void **state) {
    (void)state;
    test_copy_file("shop", "m");
    run_sql("m", "DELETE FROM shared_caches");
    run_sql("m", "UPDATE view_caches SET version = 0 WHERE kind = 'look'");
    run_sql("m", "UPDATE pictures SET mask = x'00' WHERE view = (SELECT max(id) FROM views)");
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory("m");
    fv_recognition_options options = shop_options();
    fv_recognizer *recognizer;
    assert_fails(fv_recognizer_create(memory, &options, &recognizer, &test_error), FV_ERR_FORMAT,
                 "damaged");
    assert_in_range(run_sql("m", "SELECT count(*) FROM view_caches WHERE version = 0"), 1, 128);
    assert_int_equal(run_sql("m", "SELECT count(*) FROM shared_caches WHERE kind LIKE 'index%'"),
                     1);
}

static void changes_to_the_file_never_give_a_wrong_name(void **state) {
    (void)state;
    test_copy_file("shop", "m");
    SCOPED_RECOGNIZER *recognizer = open_with("m", shop_options());
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory("m");
    assert_ok(fv_memory_merge(memory, "w00001", "w00002", &test_error));
    assert_ok(fv_memory_forget(memory, "w00003", &test_error));
    assert_ok(fv_memory_purge(memory, "w00004", &test_error));
    assert_int_equal(run_sql("m", "SELECT count(*) FROM shared_caches"), 0);
    teach_as(memory, WARES, "w00004");
    assert_knows(recognizer, 1);
    assert_knows(recognizer, 3);
    assert_null(name_ware(recognizer, 4).object);
    assert_int_equal(remove("m"), 0);
    assert_knows(recognizer, 99);
}

/* As if another memory had been copied over it. */
static void other_views_under_the_same_ids_are_not_used(void **state) {
    (void)state;
    test_copy_file("shop", "m");
    SCOPED_RECOGNIZER *recognizer = open_with("m", shop_options());
    run_sql("m", "UPDATE views SET digest = ~digest");
    FV_SCOPED(fv_image_free) fv_image photo = photo_of(0, 0);
    fv_answer answer;
    assert_fails(fv_recognize(recognizer, &photo, 1, &answer, &test_error), FV_ERR_NOT_FOUND,
                 "open it again");
}

/* Gives the recogniser a shelf with room for only a few objects. */
static void shrink_shelf(fv_recognizer *recognizer, size_t bytes) {
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory("shop");
    fv_gallery *gallery = &recognizer->gallery;
    fv_shelf_destroy(gallery->shelf);
    assert_ok(fv_shelf_create(memory, &gallery->catalogue, &recognizer->options, gallery->objects,
                              bytes, &gallery->shelf, &test_error));
}

static void the_shelf_keeps_what_is_held_and_the_latest(void **state) {
    (void)state;
    SCOPED_RECOGNIZER *recognizer = open_with("shop", shop_options());
    shrink_shelf(recognizer, 2000000);
    const fv_gallery *gallery = &recognizer->gallery;
    FV_SCOPED(fv_loan_end) fv_loan held = {0};
    assert_ok(fv_gallery_borrow(gallery, (size_t[]){0}, 1, &held, &test_error));
    for (size_t ware = 0; ware < WARES; ware++) {
        FV_SCOPED(fv_loan_end) fv_loan loan = {0};
        assert_ok(fv_gallery_borrow(gallery, &ware, 1, &loan, &test_error));
    }
    size_t in_ram = 0;
    for (size_t ware = 0; ware < WARES; ware++) in_ram += gallery->objects[ware].view_count > 0;
    assert_in_range(in_ram, 3, 12);
    assert_int_equal(gallery->objects[0].view_count, VIEWS);
    assert_int_equal(gallery->objects[WARES - 2].view_count, VIEWS);
}

static fv_status ask_about(void *recognizer, size_t index, fv_error *err) {
    FV_SCOPED(fv_image_free) fv_image photo = {0};
    size_t ware = index * 7;
    FV_TRY(test_ware_photo(ware, ware, &photo, err));
    fv_answer answer;
    FV_TRY(fv_recognize(recognizer, &photo, 1, &answer, err));
    if (strcmp(answer.best, test_name_of_ware(ware).text) == 0) return FV_OK;
    return fv_fail(err, FV_ERR_NOT_FOUND, "ware %zu was taken for %s", ware, answer.best);
}

static void threads_share_a_crowded_shelf(void **state) {
    (void)state;
    SCOPED_RECOGNIZER *recognizer = open_with("shop", shop_options());
    shrink_shelf(recognizer, 0);
    fv_set_threads(4);
    assert_ok(fv_parallel_try(12, ask_about, recognizer, &test_error));
    fv_set_threads(0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_index_gives_exact_searchs_answers),
        cmocka_unit_test(a_long_showing_and_a_grey_one_are_named),
        cmocka_unit_test(a_scenes_shortlist_holds_what_is_there_and_what_is_asked_for),
        cmocka_unit_test(find_works_through_the_index_unless_only_naming),
        cmocka_unit_test(print_alone_and_looks_alone_each_point_at_the_object),
        cmocka_unit_test(scores_depend_on_neither_history_nor_threads),
        cmocka_unit_test(a_lesson_describes_nothing_again_and_a_new_name_changes_no_shard),
        cmocka_unit_test(a_key_holds_each_token_for_its_own_kind_of_question),
        cmocka_unit_test(a_twin_is_found_among_many),
        cmocka_unit_test(a_damaged_index_is_made_again_even_if_it_cannot_be_kept),
        cmocka_unit_test(a_shard_of_the_wrong_shape_is_empty),
        cmocka_unit_test(an_interrupted_rebuild_keeps_its_work),
        cmocka_unit_test(changes_to_the_file_never_give_a_wrong_name),
        cmocka_unit_test(other_views_under_the_same_ids_are_not_used),
        cmocka_unit_test(the_shelf_keeps_what_is_held_and_the_latest),
        cmocka_unit_test(threads_share_a_crowded_shelf),
    };
    return cmocka_run_group_tests(tests, stock_shop, test_leave_scratch);
}

/* Caches that were changed, and then given a checksum that fits. */
#include "base/maths.h"
#include "recognition/shop.h"

#include <string.h>

static const int64_t first_view = 1;

static fv_bytes read_part(fv_memory *memory, fv_part part) {
    fv_bytes bytes;
    assert_ok(
        fv_memory_read_view_cache(memory, first_view, fv_part_tags[part], &bytes, &test_error));
    return bytes;
}

static void load(fv_memory *memory, int shortlist) {
    fv_recognition_options options = shop_options();
    options.shortlist = shortlist;
    FV_SCOPED(fv_gallery_free) fv_gallery gallery = {0};
    assert_ok(fv_gallery_load(memory, &options, &gallery, &test_error));
}

static void a_view_with_impossible_numbers_is_described_again(void **state) {
    (void)state;
    enum { POINTS = 2 * sizeof(uint32_t), LAST_DESCRIPTOR = -FV_SIFT_DIMENSIONS };
    static const struct {
        fv_part part;
        int offset; /* From the end if it is below 0. */
        float value;
    } forgeries[] = {{FV_PART_KEYPOINTS, LAST_DESCRIPTOR, -1},
                     {FV_PART_KEYPOINTS, POINTS + offsetof(fv_keypoint, scale), 0},
                     {FV_PART_LOOK, offsetof(fv_look, box.w), NAN},
                     {FV_PART_TEMPLATES, offsetof(fv_template, reach), -1},
                     {FV_PART_TEMPLATES, offsetof(fv_template, pose.origin), INFINITY}};
    teach_wares("m", 0, 1);
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory("m");
    for (size_t i = 0; i < FV_COUNT(forgeries); i++) {
        fv_part part = forgeries[i].part;
        FV_SCOPED(fv_bytes_free) fv_bytes sound = read_part(memory, part);
        FV_SCOPED(fv_bytes_free) fv_bytes forged = read_part(memory, part);
        assert_true(fv_cache_is_sound((int)part, &sound));
        int offset = forgeries[i].offset;
        memcpy(forged.data + (offset < 0 ? forged.size : 0) + offset, &forgeries[i].value,
               sizeof(float));
        fv_memory_keep_view_caches(memory, fv_part_tags[part], &first_view, &forged, 1);
        FV_SCOPED(fv_bytes_free) fv_bytes kept = read_part(memory, part);
        assert_memory_equal(kept.data, forged.data, sound.size);
        load(memory, 0);
        FV_SCOPED(fv_bytes_free) fv_bytes remade = read_part(memory, part);
        assert_memory_equal(remade.data, sound.data, sound.size);
    }
}

static void a_vocabulary_out_of_range_is_trained_again(void **state) {
    (void)state;
#define OF_VOCABULARY(column) "SELECT " column " FROM shared_caches WHERE kind = 'vocabulary'"
    teach_wares("m", 0, 3);
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory("m");
    load(memory, 1);
    int64_t sound = run_sql("m", OF_VOCABULARY("checksum"));
    fv_cache_tag tag = {"vocabulary", (int)run_sql("m", OF_VOCABULARY("version"))};
    uint8_t centres[FV_CENTRES_BYTES] = {UINT8_MAX};
    fv_memory_keep_shared_cache(memory, tag, (uint64_t)run_sql("m", OF_VOCABULARY("digest")),
                                &(fv_bytes){centres, sizeof centres});
    assert_int_not_equal(run_sql("m", OF_VOCABULARY("checksum")), sound);
    load(memory, 1);
    assert_int_equal(run_sql("m", OF_VOCABULARY("checksum")), sound);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_view_with_impossible_numbers_is_described_again),
        scratch_test(a_vocabulary_out_of_range_is_trained_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

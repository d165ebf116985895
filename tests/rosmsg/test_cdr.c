#include "base/random.h"
#include "rosmsg/messages.h"
#include "support/check.h"

#include <math.h>

static void both_byte_orders_give_the_same_message(void **state) {
    (void)state;
    static const uint8_t little[] = {0, 1, 0, 0, 7, 0, 0, 0, 1, 2, 0, 0, 3, 0, 0, 0, 'a', 'b', 0};
    static const uint8_t big[] = {0, 0, 0, 0, 0, 0, 0, 7, 0, 0, 2, 1, 0, 0, 0, 3, 'a', 'b', 0};
    for (int i = 0; i < 2; i++) {
        FV_OWNED fv_msg_header *header = NULL;
        assert_ok(
            fv_msg_decode(FV_MSG(header), i ? big : little, sizeof big, &header, &test_error));
        assert_int_equal(header->stamp.sec, 7);
        assert_int_equal(header->stamp.nanosec, 513);
        assert_string_equal(header->frame_id, "ab");
    }
}

static void every_cut_of_a_message_is_an_error(void **state) {
    (void)state;
    fv_msg_point corners[] = {{1, 2, 3}, {4, 5, 6}};
    fv_msg_marker markers[] = {{.ns = "first", .points = {corners, 2}}, {.text = "second"}};
    FV_SCOPED(fv_bytes_free) fv_bytes bytes = {0};
    assert_ok(fv_msg_encode(FV_MSG(marker_array), &(fv_msg_marker_array){{markers, 2}}, &bytes,
                            &test_error));
    for (size_t size = 0; size < bytes.size; size++) {
        FV_OWNED uint8_t *cut = fv_duplicate(bytes.data, size, 1);
        fv_msg_marker_array *read;
        assert_fails(fv_msg_decode(FV_MSG(marker_array), cut, size, &read, &test_error),
                     FV_ERR_FORMAT, "MarkerArray");
        assert_null(read);
    }
    FV_OWNED fv_msg_marker_array *read = NULL;
    assert_ok(fv_msg_decode(FV_MSG(marker_array), bytes.data, bytes.size, &read, &test_error));
    assert_near(read->markers.items[0].points.items[1].z, 6, 0);
    assert_string_equal(read->markers.items[1].text, "second");
    assert_string_equal(read->markers.items[1].ns, "");
}

static void false_lengths_and_other_encodings_are_refused(void **state) {
    (void)state;
    static const uint8_t endless[] = {0, 1, 0, 0, 0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0};
    static const uint8_t unended[] = {0, 1, 0, 0, 2, 0, 0, 0, 'a', 'b'};
    static const uint8_t version_2[] = {0, 7, 0, 0, 1, 0, 0, 0, 0};
    void *read;
    assert_fails(fv_msg_decode(FV_MSG(tf), endless, sizeof endless, &read, &test_error),
                 FV_ERR_FORMAT, "`transforms`");
    assert_fails(fv_msg_decode(FV_MSG(string), unended, sizeof unended, &read, &test_error),
                 FV_ERR_FORMAT, "`data`");
    assert_fails(fv_msg_decode(FV_MSG(string), version_2, sizeof version_2, &read, &test_error),
                 FV_ERR_FORMAT, "not in plain CDR");
}

/* Mostly zeros, so that many a length is short enough to be followed. */
static void noise_is_refused_or_read_whole(void **state) {
    (void)state;
    fv_random random = fv_random_seeded(1, 0);
    size_t accepted = 0, refused = 0;
    for (int round = 0; round < 200; round++)
        for (fv_msg_kind kind = FV_MSG(time); kind < FV_MSG_KINDS; kind++) {
            size_t size = 4 + fv_random_below(&random, 1200);
            FV_OWNED uint8_t *noise = fv_alloc_zero(size, 1), *message = NULL;
            for (size_t i = 4; i < size; i += 1 + fv_random_below(&random, 20))
                noise[i] = (uint8_t)fv_random_below(&random, 4);
            noise[1] = round % 2 == 0;
            if (fv_msg_decode(kind, noise, size, &message, NULL) != FV_OK) {
                refused++;
                continue;
            }
            FV_SCOPED(fv_bytes_free) fv_bytes again = {0};
            assert_ok(fv_msg_encode(kind, message, &again, &test_error));
            assert_in_range(again.size, 5, 2 * size);
            accepted++;
        }
    assert_true(accepted > 1000 && refused > 1000);
}

static void times_round_and_clamp(void **state) {
    (void)state;
    assert_int_equal(fv_msg_time_at(1.9999999999).sec, 2);
    assert_int_equal(fv_msg_time_at(1.9999999999).nanosec, 0);
    assert_near(fv_msg_seconds(fv_msg_time_at(-0.25)), -0.25, 1e-9);
    assert_near(fv_msg_seconds(fv_msg_time_at(1800000000.123456)), 1800000000.123456, 1e-6);
    assert_int_equal(fv_msg_time_at(INFINITY).sec, INT32_MAX);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_byte_orders_give_the_same_message),
        cmocka_unit_test(every_cut_of_a_message_is_an_error),
        cmocka_unit_test(false_lengths_and_other_encodings_are_refused),
        cmocka_unit_test(noise_is_refused_or_read_whole),
        cmocka_unit_test(times_round_and_clamp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

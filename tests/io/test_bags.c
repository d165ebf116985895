/* The readers against damage. tests/rosmsg/test_bags.py has the formats. */
#include "base/random.h"
#include "io/bag/bag.h"
#include "rosmsg/messages.h"
#include "support/command.h"

#include <string.h>

/* Messages read, or 0 if it would not open. */
static size_t read_all(const char *path, bool *damaged) {
    fv_bag *bag;
    *damaged = true;
    if (fv_bag_open(path, &bag, NULL) != FV_OK) return 0;
    const fv_topics *topics = fv_bag_topics(bag);
    for (size_t i = 0; i < topics->count; i++) fv_bag_follow(bag, &topics->items[i]);
    size_t count = 0;
    for (fv_bag_message next; fv_bag_next(bag, &next, NULL) == FV_OK && next.topic; count++) {
        FV_OWNED void *message = NULL;
        if (next.topic->kind != FV_MSG_KINDS)
            fv_msg_decode(next.topic->kind, next.bytes.data, next.bytes.size, &message, NULL);
    }
    *damaged = fv_bag_damage(bag, NULL) != FV_OK;
    fv_bag_close(bag);
    return count;
}

static void the_talker_says_hello(void **state) {
    (void)state;
    fv_bag *bag;
    assert_ok(fv_bag_open(test_data("bags/talker"), &bag, &test_error));
    const fv_topic *topic = fv_topics_find(fv_bag_topics(bag), "/topic");
    assert_int_equal(fv_bag_count(bag, topic), 10);
    fv_bag_follow(bag, topic);
    fv_bag_message next;
    for (int i = 0; i < 10; i++) {
        FV_OWNED fv_msg_string *said = NULL;
        assert_ok(fv_bag_next(bag, &next, &test_error));
        assert_ok(fv_msg_decode(topic->kind, next.bytes.data, next.bytes.size, &said, &test_error));
        assert_contains(said->data, "Hello, world! ");
        assert_int_equal(said->data[strlen(said->data) - 1], '0' + i);
    }
    assert_ok(fv_bag_next(bag, &next, &test_error));
    assert_null(next.topic);
    fv_bag_close(bag);
}

static void damage(const char *name, size_t messages, int rounds) {
    enum { MAGIC = 16 };
    FV_SCOPED(fv_bytes_free) fv_bytes whole = test_read_file(test_data(name));
    bool damaged;
    assert_int_equal(read_all(test_data(name), &damaged), messages);
    assert_false(damaged);
    fv_random random = fv_random_seeded(1, 0);
    for (int round = 0; round < rounds; round++) {
        test_write_file("bag", whole.data,
                        MAGIC + fv_random_below(&random, whole.size - 4 * MAGIC));
        assert_true(read_all("bag", &damaged) <= messages && damaged);
        FV_OWNED uint8_t *copy = fv_duplicate(whole.data, whole.size, 1);
        for (size_t i = 0; i <= whole.size / 1000; i++)
            copy[MAGIC + fv_random_below(&random, whole.size - MAGIC)] =
                (uint8_t)fv_random_bits(&random);
        test_write_file("bag", copy, whole.size);
        assert_true(read_all("bag", &damaged) <= 2 * messages);
    }
}

static void every_cut_is_noticed_and_no_damage_crashes(void **state) {
    (void)state;
    damage("bags/talker/talker.mcap", 20, 100);
    damage("bags/cdr-test/cdr_test_0.mcap", 7, 100);
    damage("bags/turtlebot3-walking/walking_bag_0.db3", 6679, 5);
}

static void a_cut_off_drive_is_mapped_as_far_as_it_goes(void **state) {
    (void)state;
    test_copy_cut_short(test_data("bags/turtlebot3-walking/walking_bag_0.db3"), "bag/cut.db3");
    run_fovea(1, "map", "bag", "--output", "map.yaml", "--json");
    assert_near(test_number(test_line(0), "scans"), 64, 6);
    assert_contains(test_text(test_line(1), "error"), "cut.db3: the recording is cut off");
    assert_true(test_file_exists("map.pgm"));
}

static void another_database_is_no_bag(void **state) {
    (void)state;
    test_copy_file(FV_SOURCE_DIR "/tests/memory/format1.fovea", "other.db3");
    run_fovea(1, "map", "other.db3", "--output", "map.yaml");
    assert_contains(test_stderr(), "is no ROS 2 bag");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_talker_says_hello),
        scratch_test(every_cut_is_noticed_and_no_damage_crashes),
        scratch_test(a_cut_off_drive_is_mapped_as_far_as_it_goes),
        scratch_test(another_database_is_no_bag),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

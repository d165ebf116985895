#include "jobs/pipeline.h"
#include "support/check.h"

#include <sched.h>
#include <stdatomic.h>

enum { ITEMS = 2000, THREADS = 4, MOST_IN_FLIGHT = 4 * THREADS };

typedef struct {
    atomic_size_t taken, delivered;
    size_t stop_after, most_in_flight, out_of_order;
} counts;

static bool take(void *context, void *item) {
    counts *seen = context;
    if (seen->taken == ITEMS) return false;
    *(size_t *)item = seen->taken++;
    size_t in_flight = seen->taken - seen->delivered;
    if (in_flight > seen->most_in_flight) seen->most_in_flight = in_flight;
    return true;
}

/* The first item holds everything up until the others have run as far ahead as they may. */
static void work(void *context, void *item) {
    const counts *seen = context;
    size_t *number = item;
    while (*number == 0 && seen->taken < MOST_IN_FLIGHT) sched_yield();
    *number *= 3;
}

static void deliver(void *context, void *item) {
    counts *seen = context;
    seen->out_of_order += *(size_t *)item != 3 * seen->delivered++;
}

static bool should_stop(void *context) {
    const counts *seen = context;
    return seen->taken == seen->stop_after;
}

static void run_until(size_t stop_after, counts *seen) {
    seen->stop_after = stop_after;
    fv_set_threads(THREADS);
    assert_ok(fv_pipeline_run(&(fv_job){.should_stop = should_stop, .user = seen},
                              &(fv_pipeline){sizeof(size_t), take, work, deliver}, seen,
                              &test_error));
}

static void items_come_in_order_and_look_ahead_is_bounded(void **state) {
    (void)state;
    counts seen = {0};
    run_until(SIZE_MAX, &seen);
    assert_int_equal(seen.delivered, ITEMS);
    assert_int_equal(seen.out_of_order, 0);
    assert_int_equal(seen.most_in_flight, MOST_IN_FLIGHT);
}

static void a_stopped_job_delivers_what_it_took(void **state) {
    (void)state;
    counts seen = {0};
    run_until(100, &seen);
    assert_int_equal(seen.delivered, 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(items_come_in_order_and_look_ahead_is_bounded),
        cmocka_unit_test(a_stopped_job_delivers_what_it_took),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

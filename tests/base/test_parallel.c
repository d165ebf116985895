#include "base/error.h"
#include "base/parallel.h"
#include "support/check.h"

#include <fovea/runtime.h>

#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIDE = 40 };

static void mark_cell(void *row, size_t index) {
    ((atomic_int *)row)[index]++;
}

static void mark_row(void *grid, size_t index) {
    fv_parallel_for(SIDE, mark_cell, (atomic_int *)grid + index * SIDE);
}

static int cells_marked_once(void) {
    atomic_int grid[SIDE * SIDE] = {0};
    fv_parallel_for(SIDE, mark_row, grid);
    int count = 0;
    for (int i = 0; i < SIDE * SIDE; i++) count += grid[i] == 1;
    return count;
}

static void nested_loops_run_each_index_once(void **state) {
    (void)state;
    const int thread_counts[] = {1, 7, 2, 3};
    for (int i = 0; i < 200; i++) {
        fv_set_threads(thread_counts[i % 4]);
        assert_int_equal(cells_marked_once(), SIDE * SIDE);
    }
}

static fv_status fail_from_five(void *context, size_t index, fv_error *err) {
    (void)context;
    return index < 5 ? FV_OK : fv_fail(err, FV_ERR_FORMAT, "item %zu!", index);
}

static void the_first_failure_is_reported(void **state) {
    (void)state;
    fv_set_threads(4);
    assert_fails(fv_parallel_try(100, fail_from_five, NULL, &test_error), FV_ERR_FORMAT, "item 5!");
}

static void a_forked_child_gets_its_own_pool(void **state) {
    (void)state;
    fv_set_threads(3);
    assert_int_equal(cells_marked_once(), SIDE * SIDE);
    pid_t child = fork();
    if (child == 0) _exit(cells_marked_once() != SIDE * SIDE);
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nested_loops_run_each_index_once),
        cmocka_unit_test(the_first_failure_is_reported),
        cmocka_unit_test(a_forked_child_gets_its_own_pool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

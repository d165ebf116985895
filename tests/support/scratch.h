/* Files for a test to work on. */
#pragma once

#include "base/alloc.h"
#include "support/check.h"

#include <fovea/image.h>

/** A test that runs in an empty folder of its own, which is removed afterwards. */
#define scratch_test(function)                                                                     \
    cmocka_unit_test_setup_teardown(function, test_enter_scratch, test_leave_scratch)
int test_enter_scratch(void **state);
int test_leave_scratch(void **state);

/** One drawn card, saved in many ways: see make.py there. */
#define TEST_PHOTO(name) (FV_SOURCE_DIR "/tests/io/photos/" name)

/** Free the result with fv_bytes_free. */
fv_bytes test_read_file(const char *path);

/** These make the folders that lead to the new file. */
void test_write_file(const char *path, const void *data, size_t size);
void test_write_text(const char *path, const char *text);
void test_copy_file(const char *from, const char *to);
/** Copies only the first two thirds. */
void test_copy_cut_short(const char *from, const char *to);

bool test_file_exists(const char *path);
bool test_files_equal(const char *first, const char *second);

/** The mean absolute difference between the samples of two pictures, which must match in shape. */
double test_picture_difference(const fv_image *first, const fv_image *second);

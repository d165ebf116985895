#include "support/scratch.h"

#include "image/image.h"
#include "io/file.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 8 };

static char *scratch;

int test_enter_scratch(void **state) {
    (void)state;
    const char *temporary = getenv("TMPDIR");
    scratch = fv_path_join(temporary ? temporary : "/tmp", "fovea-test-XXXXXX");
    return scratch && mkdtemp(scratch) ? chdir(scratch) : -1;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place) {
    (void)info, (void)kind, (void)place;
    return remove(path);
}

int test_leave_scratch(void **state) {
    (void)state;
    int failed =
        chdir(FV_BUILD_DIR) || nftw(scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    fv_free(scratch);
    return failed;
}

fv_bytes test_read_file(const char *path) {
    fv_bytes bytes;
    assert_ok(fv_file_read(path, SIZE_MAX, &bytes, &test_error));
    return bytes;
}

void test_write_file(const char *path, const void *data, size_t size) {
    assert_ok(fv_make_parent_folders(path, &test_error));
    assert_ok(fv_file_write(path, &(fv_bytes){(uint8_t *)data, size}, &test_error));
}

void test_write_text(const char *path, const char *text) {
    test_write_file(path, text, strlen(text));
}

void test_copy_file(const char *from, const char *to) {
    FV_SCOPED(fv_bytes_free) fv_bytes bytes = test_read_file(from);
    test_write_file(to, bytes.data, bytes.size);
}

void test_copy_cut_short(const char *from, const char *to) {
    FV_SCOPED(fv_bytes_free) fv_bytes bytes = test_read_file(from);
    test_write_file(to, bytes.data, bytes.size * 2 / 3);
}

bool test_file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool test_files_equal(const char *first, const char *second) {
    FV_SCOPED(fv_bytes_free) fv_bytes a = test_read_file(first);
    FV_SCOPED(fv_bytes_free) fv_bytes b = test_read_file(second);
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

double test_picture_difference(const fv_image *first, const fv_image *second) {
    assert_int_equal(first->width, second->width);
    assert_int_equal(first->height, second->height);
    assert_int_equal(first->channels, second->channels);
    double sum = 0;
    for (int y = 0; y < first->height; y++)
        for (int i = 0; i < first->width * first->channels; i++)
            sum += abs(fv_image_row(first, y)[i] - fv_image_row(second, y)[i]);
    return sum / (double)fv_image_area(first) / first->channels;
}

/* No test cuts the power, so none need wait for the disk. These stand in for the C library's. */
#pragma once

#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) int fsync(int file) {
    return file < 0 ? -1 : 0;
}

__attribute__((visibility("default"))) int fdatasync(int file) {
    return fsync(file);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

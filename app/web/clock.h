#pragma once

#include <time.h>

/** Seconds, on a clock that never jumps. */
static inline double web_now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/** For less than a second. */
static inline void web_sleep(double seconds) {
    nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * seconds)}, NULL);
}

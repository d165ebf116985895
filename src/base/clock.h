/* Wall time, for the code at the edge. */
#pragma once

#include <math.h>
#include <time.h>

static inline double fv_clock_seconds(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/** Seconds on a clock that is never set. */
static inline double fv_steady_time(void) {
    return fv_clock_seconds(CLOCK_MONOTONIC);
}

static inline struct timespec fv_timespec(double seconds) {
    double whole = floor(seconds);
    return (struct timespec){(time_t)whole, (long)((seconds - whole) * 1e9)};
}

/** Returns at that fv_steady_time, or earlier if a signal is caught. */
static inline void fv_sleep_until(double time) {
    struct timespec until = fv_timespec(time);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

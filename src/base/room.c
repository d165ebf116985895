#include "base/room.h"

#include "base/maths.h"

#include <limits.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* A thread has a stack of 8 MB, a malloc arena of 64 MB, and the picture that it works on. */
static const rlim_t bytes_per_thread = 320 << 20, tight = (rlim_t)4 << 30;

static rlim_t cap(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

bool fv_room_is_tight(void) {
    return cap() < tight;
}

int fv_room_for_threads(void) {
    rlim_t threads = cap() / bytes_per_thread;
    return (int)FV_CLAMP(threads, 1, INT_MAX);
}

bool fv_room_for(size_t bytes) {
    void *block = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return block != MAP_FAILED && munmap(block, bytes) == 0;
}

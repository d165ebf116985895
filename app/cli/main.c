/* The `fovea` command. */
#include "parse.h"
#include "terminal.h"

#include <malloc.h>

/* The first is the largest threshold that glibc accepts. */
enum { LARGEST_HEAP_BLOCK = 32 << 20, SPARE_HEAP = 128 << 20 };

/* By default each big scratch buffer goes back to the kernel when it is freed, and the next photo
 * pays for the page faults again. */
static void keep_freed_memory(void) {
    mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK);
    mallopt(M_TRIM_THRESHOLD, SPARE_HEAP);
}

int main(int argc, char **argv) {
    static cli_call call;
    keep_freed_memory();
    cli_parse(argc, argv, &call);
    cli_terminal_attach(&call);
    fv_error err = {{0}};
    return cli_terminal_finish(call.verb->run(&call, &err), &err);
}

/* The `fovea` command. */
#include "manual.h"
#include "parse.h"
#include "terminal.h"

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* The first is the largest threshold that glibc accepts. */
enum { LARGEST_HEAP_BLOCK = 32 << 20, SPARE_HEAP = 128 << 20, LEAN_STACK = 1 << 20 };

/* By default each big scratch buffer goes back to the kernel when it is freed, and the next photo
 * pays for the page faults again. */
static void keep_freed_memory(void) {
    mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK);
    mallopt(M_TRIM_THRESHOLD, SPARE_HEAP);
}

/* Under `ulimit -v`, each thread's arena and stack would count as 72 MB, though hardly used. */
static void spare_address_space(void) {
    const rlim_t ample = (rlim_t)8 << 30;
    struct rlimit cap;
    pthread_attr_t lean;
    if (getrlimit(RLIMIT_AS, &cap) != 0 || cap.rlim_cur >= ample) return;
    mallopt(M_ARENA_MAX, 1);
    if (pthread_attr_init(&lean) != 0) return;
    pthread_attr_setstacksize(&lean, LEAN_STACK);
    pthread_setattr_default_np(&lean);
    pthread_attr_destroy(&lean);
}

/* A file that took the place of a closed stdout would get the results written into it. */
static void fill_closed_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
}

int main(int argc, char **argv) {
    static cli_call call;
    if (argc == 2 && strcmp(argv[1], "__manual") == 0) {
        cli_print_manual();
        return 0;
    }
    if (argc >= 2 && strcmp(argv[1], "__complete") == 0) {
        cli_print_completions(argc - 2, argv + 2);
        return 0;
    }
    fill_closed_streams();
    keep_freed_memory();
    spare_address_space();
    cli_parse(argc, argv, &call);
    cli_terminal_attach(&call);
    cli_warn_of_stray_settings(&call);
    fv_error err = {{0}};
    return cli_terminal_finish(call.verb->run(&call, &err), &err);
}

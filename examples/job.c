/* Runs a verb of the command from C, and prints its JSON: here, `fovea find`.
 *
 *     cc job.c -o job $(pkg-config --cflags --libs fovea)
 *     ./job things.fovea kitchen.jpg clip.mp4 */
#include <fovea/jobs.h>

#include <stdio.h>

static void print_result(void *user, const char *json, const char *text) {
    (void)text;
    fprintf(user, "%s\n", json);
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fprintf(stderr, "usage: %s MEMORY INPUT...\n", argv[0]);
        return 2;
    }
    fv_job job = {.memory = argv[1], .on_result = print_result, .user = stdout};
    fv_find_request request = {.inputs = {(const char *const *)argv + 2, (size_t)argc - 2}};
    fv_error err;
    if (fv_job_find(&job, &request, &err) == FV_OK) return 0;
    fprintf(stderr, "%s\n", err.message);
    return 1;
}

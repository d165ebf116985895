/* Runs verbs through the C API in one session, as a program that stays running would.
 *
 *     bench-call MEMORY
 *
 * Each line of its input is a verb and up to two arguments, between tabs. It answers with the
 * seconds that the job took. So interfaces.py can take turns with it. */
#include "base/clock.h"
#include "base/error.h"

#include <fovea/session.h>

#include <limits.h>
#include <stdio.h>
#include <string.h>

static fv_status call(const fv_job *job, const char *verb, const char *first, const char *second,
                      fv_error *err) {
    fv_strings firsts = {&first, 1}, seconds = {&second, 1};
    if (!strcmp(verb, "learn")) return fv_job_learn(job, first, seconds, (fv_box){0}, err);
    if (!strcmp(verb, "recognize")) return fv_job_recognize(job, firsts, err);
    if (!strcmp(verb, "find")) return fv_job_find(job, &(fv_find_request){.inputs = firsts}, err);
    if (!strcmp(verb, "attend")) return fv_job_attend(job, firsts, NULL, err);
    if (!strcmp(verb, "match")) return fv_job_match(job, first, seconds, NULL, err);
    if (!strcmp(verb, "track")) return fv_job_track(job, &(fv_track_request){.input = first}, err);
    if (!strcmp(verb, "watch")) return fv_job_watch(job, &(fv_watch_request){.input = first}, err);
    if (!strcmp(verb, "list")) return fv_job_list(job, err);
    if (!strcmp(verb, "rename")) return fv_job_rename(job, first, second, err);
    if (!strcmp(verb, "merge")) return fv_job_merge(job, first, second, err);
    if (!strcmp(verb, "forget")) return fv_job_forget(job, firsts, false, err);
    if (!strcmp(verb, "undo")) return fv_job_undo(job, err);
    if (!strcmp(verb, "show")) return fv_job_show(job, first, NULL, NULL, err);
    if (!strcmp(verb, "export")) return fv_job_export(job, first, err);
    *err = (fv_error){"there is no such verb"};
    return FV_ERR_ARGUMENT;
}

static fv_status serve(const fv_job *job, fv_error *err) {
    for (char line[2 * PATH_MAX]; fgets(line, sizeof line, stdin);) {
        char *rest = line;
        const char *verb = strsep(&rest, "\t\n"), *first = strsep(&rest, "\t\n");
        double start = fv_steady_time();
        FV_TRY(call(job, verb, first, strsep(&rest, "\t\n"), err));
        printf("%.6f\n", fv_steady_time() - start);
        fflush(stdout);
    }
    return FV_OK;
}

int main(int argc, char **argv) {
    fv_error err = {"usage: bench-call MEMORY"};
    fv_job job = {.memory = argv[argc - 1]};
    bool good =
        argc == 2 && fv_session_create(&job.session, &err) == FV_OK && serve(&job, &err) == FV_OK;
    if (!good) fprintf(stderr, "%s\n", err.message);
    fv_session_destroy(job.session);
    return !good;
}

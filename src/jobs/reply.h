/* How a job speaks to its caller: results, messages and progress.
 *
 *     FV_SCOPED(fv_reply_free) fv_reply reply = {0};
 *     fv_reply_set(&reply, "views", json_integer(3));
 *     fv_reply_say(&reply, "%d views", 3);
 *     return fv_reply_send(job, &reply, err);
 */
#pragma once

#include "base/alloc.h"

#include <fovea/jobs.h>

#include <jansson.h>

/** One result. Start from all zeros. If memory runs out while building it, sending fails. */
typedef struct {
    json_t *json;
    char *text;
    size_t length, capacity;
    bool incomplete;
} fv_reply;

/** Sets a field of the JSON line. These two take over `value`. */
void fv_reply_set(fv_reply *reply, const char *key, json_t *value);
/** Adds to the array that was set under `key`. */
void fv_reply_append(fv_reply *reply, const char *key, json_t *value);

/** Adds to the text for a person. */
void fv_reply_say(fv_reply *reply, const char *format, ...) __attribute__((format(printf, 2, 3)));

/** Adds " at X,Y,W,H" to the text, in the form that --box takes. */
void fv_reply_say_box(fv_reply *reply, fv_box box);

/** Sets "object" and "views", and says them. */
void fv_reply_object(fv_reply *reply, const char *name, size_t views);

/** Its JSON, or NULL if memory runs out. Release it with free. */
char *fv_reply_line(const fv_reply *reply);
fv_status fv_reply_send(const fv_job *job, const fv_reply *reply, fv_error *err);
void fv_reply_free(fv_reply *reply);

/** A string, with U+FFFD for bytes that are not UTF-8, as a path's may be. NULL gives null. */
json_t *fv_json_text(const char *text);
json_t *fv_json_count(size_t count);
/** Rounded to so many decimals; null if it is not finite. */
json_t *fv_json_number(double value, int decimals);
json_t *fv_json_score(float score);
json_t *fv_json_box(fv_box box);
/** To the centimetre, and to the millimetre. */
json_t *fv_json_point2(fv_point2 point);
json_t *fv_json_point3(fv_point3 point);

/** "s", unless there is one. */
const char *fv_plural(size_t count);

void fv_job_message(const fv_job *job, fv_severity severity, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/** The same as a callback, whose context is the job. */
void fv_job_warn(void *job, const char *text);
void fv_job_progress(const fv_job *job, size_t done, size_t total);
bool fv_job_should_stop(const fv_job *job);

/** Counts the answers of a job with many inputs. Start from all zeros. */
typedef struct {
    size_t done, failed;
    fv_status status; /* Of the first failure. */
    fv_error first;
} fv_tally;

/** Sends `reply` if `status` is FV_OK. Else sends its "input", "frame" and "file" with the `cause`
 *  as "error", and a message. Then reports progress toward `total`. */
void fv_tally_send(const fv_job *job, fv_tally *tally, const fv_reply *reply, fv_status status,
                   const fv_error *cause, size_t total);

/** Counts an input that has sent its own answers, and sends its failure if `status` is one. */
void fv_tally_input(const fv_job *job, fv_tally *tally, const char *input, fv_status status,
                    const fv_error *cause);

/** What the job returns. */
fv_status fv_tally_status(const fv_tally *tally, fv_error *err);

/** For an input that the whole job depends on: sends {"input", "error"} and returns the failure. */
fv_status fv_job_fail_input(const fv_job *job, const char *input, fv_status status,
                            const fv_error *cause, fv_error *err);

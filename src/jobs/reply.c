#include "jobs/reply.h"

#include "base/maths.h"
#include "base/number.h"
#include "memory/name.h"

#include <fovea/url.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With more digits, a rounded number such as 0.07 would show its binary error. */
enum { SIGNIFICANT_DIGITS = 15, SCORE_DECIMALS = 6, PIXEL_DECIMALS = 1 };

void fv_reply_set(fv_reply *reply, const char *key, json_t *value) {
    if (!reply->json) reply->json = json_object();
    reply->incomplete |= json_object_set_new(reply->json, key, value) != 0;
}

void fv_reply_append(fv_reply *reply, const char *key, json_t *value) {
    reply->incomplete |= json_array_append_new(json_object_get(reply->json, key), value) != 0;
}

void fv_reply_say(fv_reply *reply, const char *format, ...) {
    FV_USE_DECIMAL_POINT; /* Commas part the numbers of a position. */
    va_list arguments;
    va_start(arguments, format);
    size_t added = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (!FV_RESERVE(reply->text, reply->capacity, reply->length + added + 1)) {
        reply->incomplete = true;
        return;
    }
    va_start(arguments, format);
    vsnprintf(reply->text + reply->length, added + 1, format, arguments);
    va_end(arguments);
    fv_hide_passwords(reply->text + reply->length);
    reply->length += strlen(reply->text + reply->length);
}

void fv_reply_say_box(fv_reply *reply, fv_box box) {
    fv_reply_say(reply, " at %.0f,%.0f,%.0f,%.0f", box.x, box.y, box.w, box.h);
}

void fv_reply_object(fv_reply *reply, const char *name, size_t views) {
    fv_reply_set(reply, "object", fv_json_text(name));
    fv_reply_set(reply, "views", fv_json_count(views));
    fv_reply_say(reply, "%s: %zu view%s", name, views, fv_plural(views));
}

char *fv_reply_line(const fv_reply *reply) {
    return json_dumps(reply->json, JSON_REAL_PRECISION(SIGNIFICANT_DIGITS));
}

fv_status fv_reply_send(const fv_job *job, const fv_reply *reply, fv_error *err) {
    if (reply->incomplete) return fv_out_of_memory(err);
    if (!job->on_result) return FV_OK;
    char *line = fv_reply_line(reply);
    if (!line) return fv_out_of_memory(err);
    job->on_result(job->user, line, reply->text ? reply->text : "");
    free(line);
    return FV_OK;
}

void fv_reply_free(fv_reply *reply) {
    json_decref(reply->json);
    fv_free(reply->text);
    *reply = (fv_reply){0};
}

json_t *fv_json_text(const char *text) {
    static const char replacement[] = {'\xef', '\xbf', '\xbd'};
    if (!text) return json_null();
    FV_OWNED char *valid = fv_alloc(strlen(text), sizeof replacement);
    if (!valid) return NULL;
    char *end = valid;
    while (*text) {
        size_t length = fv_utf8_length(text);
        end = length ? mempcpy(end, text, length) : mempcpy(end, replacement, sizeof replacement);
        text += length ? length : 1;
    }
    return json_stringn(valid, (size_t)(end - valid));
}

json_t *fv_json_count(size_t count) {
    return json_integer((json_int_t)count);
}

json_t *fv_json_number(double value, int decimals) {
    double unit = pow(10, decimals);
    return isfinite(value) ? json_real(round(value * unit) / unit) : json_null();
}

json_t *fv_json_score(float score) {
    return fv_json_number(score, SCORE_DECIMALS);
}

json_t *fv_json_box(fv_box box) {
    return json_pack("[oooo]", fv_json_number(box.x, PIXEL_DECIMALS),
                     fv_json_number(box.y, PIXEL_DECIMALS), fv_json_number(box.w, PIXEL_DECIMALS),
                     fv_json_number(box.h, PIXEL_DECIMALS));
}

json_t *fv_json_point2(fv_point2 point) {
    return json_pack("[oo]", fv_json_number(point.x, 2), fv_json_number(point.y, 2));
}

json_t *fv_json_point3(fv_point3 point) {
    return json_pack("[ooo]", fv_json_number(point.x, 3), fv_json_number(point.y, 3),
                     fv_json_number(point.z, 3));
}

const char *fv_plural(size_t count) {
    return count == 1 ? "" : "s";
}

void fv_job_message(const fv_job *job, fv_severity severity, const char *format, ...) {
    if (!job->on_message) return;
    fv_error line;
    va_list arguments;
    va_start(arguments, format);
    fv_error_set_list(&line, format, arguments);
    va_end(arguments);
    job->on_message(job->user, severity, line.message);
}

void fv_job_warn(void *job, const char *text) {
    fv_job_message(job, FV_WARNING, "%s", text);
}

void fv_job_progress(const fv_job *job, size_t done, size_t total) {
    if (job->on_progress) job->on_progress(job->user, done, total);
}

bool fv_job_should_stop(const fv_job *job) {
    return job->should_stop && job->should_stop(job->user);
}

static void send_failure(const fv_job *job, const fv_reply *attempt, const fv_error *cause) {
    static const char *const kept[] = {"input", "frame", "file"};
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    for (size_t i = 0; i < FV_COUNT(kept); i++) {
        json_t *value = json_object_get(attempt->json, kept[i]);
        if (value) fv_reply_set(&reply, kept[i], json_incref(value));
    }
    fv_reply_set(&reply, "error", fv_json_text(cause->message));
    fv_reply_send(job, &reply, NULL);
    fv_job_message(job, FV_FAILURE, "%s", cause->message);
}

void fv_tally_send(const fv_job *job, fv_tally *tally, const fv_reply *reply, fv_status status,
                   const fv_error *cause, size_t total) {
    fv_error unsent;
    if (status == FV_OK) {
        status = fv_reply_send(job, reply, &unsent);
        cause = &unsent;
    }
    if (status != FV_OK) {
        send_failure(job, reply, cause);
        if (tally->failed++ == 0) {
            tally->status = status;
            tally->first = *cause;
        }
    }
    fv_job_progress(job, ++tally->done, total);
}

void fv_tally_input(const fv_job *job, fv_tally *tally, const char *input, fv_status status,
                    const fv_error *cause) {
    if (status == FV_OK) {
        tally->done++;
        return;
    }
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    fv_reply_set(&reply, "input", fv_json_text(input));
    fv_tally_send(job, tally, &reply, status, cause, 0);
}

fv_status fv_tally_status(const fv_tally *tally, fv_error *err) {
    if (tally->failed == 0) return FV_OK;
    if (tally->done == 1) return fv_fail(err, tally->status, "%s", tally->first.message);
    return fv_fail(err, tally->status, "%zu of %zu inputs failed", tally->failed, tally->done);
}

fv_status fv_job_fail_input(const fv_job *job, const char *input, fv_status status,
                            const fv_error *cause, fv_error *err) {
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    fv_reply_set(&reply, "input", fv_json_text(input));
    send_failure(job, &reply, cause);
    return fv_fail(err, status, "%s", cause->message);
}

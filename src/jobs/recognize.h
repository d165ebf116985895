/* The parts of `recognize` that photos and videos share. */
#pragma once

#include "jobs/reply.h"
#include "jobs/settings.h"

typedef struct {
    const fv_job *job;
    fv_settings settings;
    const fv_recognizer *recognizer;
    fv_tally tally;
    size_t input_count;
} fv_recognizing;

/** Sets the fields of an answer, and says it. */
void fv_reply_answer(const fv_recognizing *run, const char *input, const fv_answer *answer,
                     fv_reply *reply);

/** Answers once for a recording, and once for each showing of a live source. */
void fv_recognize_video(fv_recognizing *run, const char *input);

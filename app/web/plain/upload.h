/* The files in a request's body. */
#pragma once

#include <fovea/jobs.h>

enum { WEB_MAX_FILES = 400, WEB_FILE_NAME_BYTES = 128 };

/** Ready for a job: `names` are its inputs, and `held` what they stand for. */
typedef struct {
    fv_inputs held;
    fv_strings names;
    void *storage;
} web_upload;

/** A multipart/form-data body (RFC 7578) gives one file for each part; a body of any other `type`,
 *  or none, is one file called "upload". The files point into `body`. Their names are only labels,
 *  and are made to differ. Free `upload` even if this fails. */
fv_status web_upload_parse(const char *type, const char *body, size_t size, web_upload *upload,
                           fv_error *err);

void web_upload_free(web_upload *upload);

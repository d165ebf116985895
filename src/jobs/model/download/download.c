#include "jobs/model/download/download.h"

#include "base/module.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

static const long CONNECT_SECONDS = 4, STALL_SECONDS = 15, MAX_REDIRECTS = 10;

typedef struct {
    const fv_download *download;
    fv_bytes *bytes;
} transfer;

static size_t receive(const char *data, size_t one, size_t count, void *context) {
    (void)one;
    const transfer *t = context;
    const fv_download *download = t->download;
    if (count > download->size - t->bytes->size) return 0;
    memcpy(t->bytes->data + t->bytes->size, data, count);
    t->bytes->size += count;
    if (download->progress) download->progress(download->context, t->bytes->size, download->size);
    return count;
}

/* Networks that inspect TLS name their authority in these, which libcurl itself does not read. */
static void trust_named_authorities(CURL *curl) {
    const char *bundle = getenv("CURL_CA_BUNDLE");
    if (!bundle || !*bundle) bundle = getenv("SSL_CERT_FILE");
    if (bundle && *bundle) curl_easy_setopt(curl, CURLOPT_CAINFO, bundle);
}

static fv_status perform(CURL *curl, transfer *t, fv_error *err) {
    char cause[CURL_ERROR_SIZE] = "";
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, cause);
    curl_easy_setopt(curl, CURLOPT_URL, t->download->url);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "fovea/" FV_VERSION);
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, MAX_REDIRECTS);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, STALL_SECONDS);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, t);
    trust_named_authorities(curl);
    CURLcode code = curl_easy_perform(curl);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, NULL);
    if (code == CURLE_OK) return FV_OK;
    if (code == CURLE_WRITE_ERROR)
        return fv_fail(err, FV_ERR_FORMAT, "the server sent more than the file's %zu bytes",
                       t->download->size);
    return fv_fail(err, FV_ERR_IO, "%s", *cause ? cause : curl_easy_strerror(code));
}

static fv_status fetch(const fv_download *download, fv_bytes *bytes, fv_error *err) {
    *bytes = (fv_bytes){.data = fv_alloc(download->size, 1)};
    CURL *curl = curl_easy_init();
    fv_status status = bytes->data && curl ? perform(curl, &(transfer){download, bytes}, err)
                                           : fv_out_of_memory(err);
    curl_easy_cleanup(curl);
    if (status != FV_OK) fv_bytes_free(bytes);
    return status;
}

FV_MODULE_EXPORT const fv_download_module fv_download_functions = {.fetch = fetch};

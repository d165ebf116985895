/* HTTP requests, one to a piece, through the server of `fovea serve` on a socket in the working
 * folder. Each input starts from the same memory, and its drafts and finders count from 1. */
#include "harness.h"

#include "http.h"
#include "io/file.h"

#include <fovea/session.h>

#include <jansson.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { MOST_REQUESTS = 6, UPLOAD_LIMIT = 4096, ANSWER_BYTES = 1 << 20 };

static const struct sockaddr_un address = {AF_UNIX, "socket"};
static web_server server;
static fv_bytes memory;

static void start(void) {
    static const web_options options = {.upload_limit = UPLOAD_LIMIT};
    static const char *const hosts[] = {"localhost"};
    static struct MHD_Daemon *daemon;
    signal(SIGPIPE, SIG_IGN);
    fv_set_threads(1);
    remove(address.sun_path);
    server = (web_server){.options = &options,
                          .policy = {.token = "0123456789abcdef", .hosts = {hosts, 1}},
                          .job = {.memory = "m", .features = "histogram"},
                          .features = FV_FEATURE_HISTOGRAM};
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    /* No flat can be made under a socket, so there is never a robot to search with. */
    fuzz_require(bind(listener, (const struct sockaddr *)&address, sizeof address) == 0 &&
                 listen(listener, 1) == 0 &&
                 fv_file_read(FV_SOURCE_DIR "/tests/memory/format1.fovea", SIZE_MAX, &memory,
                              NULL) == FV_OK &&
                 fv_session_create(&server.job.session, NULL) == FV_OK &&
                 web_flat_create(address.sun_path, &server.flat, NULL) == FV_OK &&
                 web_searcher_create(".", &server.searcher, NULL) == FV_OK &&
                 web_http_start(&server, listener, &(web_identity){0}, &daemon, NULL) == FV_OK);
}

/* Few edits would keep these headers right, so they are added unless the request has its own. */
static void send_request(int connection, fv_bytes request) {
    const uint8_t *gap = memmem(request.data, request.size, "\r\n\r\n", 4);
    size_t head = gap ? (size_t)(gap - request.data) : request.size;
    size_t body = gap ? request.size - head - 4 : 0;
    FILE *out = fdopen(dup(connection), "w");
    fwrite(request.data, 1, head, out);
    if (!memmem(request.data, head, "Host:", 5)) fputs("\r\nHost: localhost", out);
    if (!memmem(request.data, head, "Authorization:", 14))
        fprintf(out, "\r\nAuthorization: Bearer %s", server.policy.token);
    if (!memmem(request.data, head, "Transfer-", 9)) fprintf(out, "\r\nContent-Length: %zu", body);
    fputs("\r\nConnection: close\r\n\r\n", out);
    fwrite(request.data + request.size - body, 1, body, out);
    fclose(out);
    shutdown(connection, SHUT_WR);
}

static void check_answer(int connection) {
    static char answer[ANSWER_BYTES];
    ssize_t size = recv(connection, answer, sizeof answer - 1, MSG_WAITALL);
    answer[size > 0 ? size : 0] = '\0';
    const char *gap = strstr(answer, "\r\n\r\n");
    if (!gap || gap[4] != '{') return;
    json_auto_t *json = json_loads(gap + 4, JSON_DISABLE_EOF_CHECK, NULL);
    fuzz_require(json);
    bool succeeded = strncmp(answer + strlen("HTTP/1.1 "), "200", 3) == 0;
    fuzz_require(succeeded != json_is_string(json_object_get(json, "error")));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!server.options) start();
    fuzz_file(server.job.memory, memory.data, memory.size);
    fuzz_require(web_handles_create(0, &server.handles, NULL) == FV_OK);
    fv_bytes rest = fuzz_bytes(data, size), request;
    for (int i = 0; i < MOST_REQUESTS && fuzz_next_piece(&rest, &request); i++) {
        int connection = socket(AF_UNIX, SOCK_STREAM, 0);
        fuzz_require(connect(connection, (const struct sockaddr *)&address, sizeof address) == 0);
        send_request(connection, request);
        check_answer(connection);
        close(connection);
    }
    web_handles_destroy(server.handles);
    return 0;
}

/* Without the video module, each connection's thread holds the loader's message until it ends. */
const char *__lsan_default_suppressions(void); // NOLINT(bugprone-reserved-identifier,cert-dcl*)
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void) {
    return "leak:_dlerror_run";
}

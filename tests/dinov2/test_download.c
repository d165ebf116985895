/* The default model, from a mock hub on loopback. */
#include "dinov2/small_release.h"

#include <netinet/in.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define hub_test(function) cmocka_unit_test_setup_teardown(function, start_hub, stop_hub)
#define CACHED_FILE CACHE "/" FV_WEIGHTS_FILE

typedef enum { WHOLE, CUT_SHORT, ALTERED, TOO_LONG, ABSENT } behaviour;

static struct {
    int socket;
    pthread_t thread;
    char url[64];
    _Atomic behaviour behaviour;
    atomic_int downloads, proxied;
} hub;

static void send_bytes(int client, const void *data, size_t size) {
    send(client, data, size, MSG_NOSIGNAL);
}

static void send_head(int client, const char *status, size_t length) {
    dprintf(client, "HTTP/1.1 %s\r\nContent-Length: %zu\r\nConnection: close\r\n\r\n", status,
            length);
}

/* Like the real hub, it redirects to where the file is stored. */
static void answer(int client) {
    char request[4096] = "";
    for (size_t size = 0; !strstr(request, "\r\n\r\n"); size++)
        if (size == sizeof request - 1 || recv(client, request + size, 1, 0) != 1) return;
    hub.proxied += strstr(request, "GET http://") == request;
    if (strstr(request, "/maker/small/resolve/abc/model.safetensors ") &&
        !strstr(request, "//maker")) {
        send_head(client, "302 Found\r\nLocation: /store", 0);
    } else if (!strstr(request, "/store ") || hub.behaviour == ABSENT) {
        send_head(client, "404 Not Found", 0);
    } else {
        hub.downloads++;
        send_head(client, "200 OK", weights.size + (hub.behaviour == TOO_LONG));
        send_bytes(client, weights.data,
                   weights.size - (hub.behaviour == CUT_SHORT || hub.behaviour == ALTERED));
        if (hub.behaviour == ALTERED || hub.behaviour == TOO_LONG) send_bytes(client, "?", 1);
    }
}

static void *serve(void *unused) {
    for (int client; (client = accept(hub.socket, NULL, NULL)) >= 0; close(client)) answer(client);
    return unused;
}

/* Until it listens, the socket's port refuses connections. */
static int bind_loopback(char url[sizeof hub.url]) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int bound = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(bound, (struct sockaddr *)&address, size), 0);
    assert_int_equal(getsockname(bound, (struct sockaddr *)&address, &size), 0);
    snprintf(url, sizeof hub.url, "http://127.0.0.1:%d/", ntohs(address.sin_port));
    return bound;
}

static int start_hub(void **state) {
    hub.behaviour = WHOLE;
    hub.downloads = hub.proxied = 0;
    hub.socket = bind_loopback(hub.url);
    return enter_cache(state) || setenv("HF_ENDPOINT", hub.url, true) ||
           listen(hub.socket, SOMAXCONN) || pthread_create(&hub.thread, NULL, serve, NULL);
}

static int stop_hub(void **state) {
    shutdown(hub.socket, SHUT_RDWR);
    pthread_join(hub.thread, NULL);
    close(hub.socket);
    return test_leave_scratch(state);
}

static void note_progress(void *context, size_t done, size_t total) {
    size_t *reported = context;
    assert_in_range(done, *reported, total);
    assert_int_equal(total, weights.size);
    *reported = done;
}

static fv_status open_default(fv_model **model) {
    return fv_release_open_default(&release, &(fv_model_options){0}, model, &test_error);
}

/* Returns how many bytes the progress reports reached. */
static size_t opens_well(void) {
    size_t reported = 0;
    fv_model_options options = {.progress = note_progress, .context = &reported};
    fv_model *model;
    assert_ok(fv_release_open_default(&release, &options, &model, &test_error));
    check_and_destroy(model);
    return reported;
}

static void it_downloads_once_with_progress(void **state) {
    (void)state;
    assert_int_equal(opens_well(), weights.size);
    assert_int_equal(opens_well(), 0);
    assert_int_equal(hub.downloads, 1);
}

static void a_damaged_copy_is_downloaded_again(void **state) {
    (void)state;
    opens_well();
    change_a_byte(CACHED_FILE);
    assert_int_equal(opens_well(), weights.size);
}

static void a_bad_download_leaves_nothing(void **state) {
    (void)state;
    static const struct {
        behaviour behaviour;
        fv_status status;
        const char *words;
    } cases[] = {{CUT_SHORT, FV_ERR_IO, "cannot download DINOv2"},
                 {ALTERED, FV_ERR_FORMAT, "the server sent the wrong file"},
                 {TOO_LONG, FV_ERR_FORMAT, "the server sent more"},
                 {ABSENT, FV_ERR_IO, "404"}};
    for (size_t i = 0; i < FV_COUNT(cases); i++) {
        hub.behaviour = cases[i].behaviour;
        fv_model *model;
        assert_fails(open_default(&model), cases[i].status, cases[i].words);
        assert_int_equal(rmdir(CACHE), 0);
    }
}

static void offline_it_says_what_to_do(void **state) {
    (void)state;
    fv_model *model;
    setenv("HF_HUB_OFFLINE", "1", true);
    assert_fails(open_default(&model), FV_ERR_IO, "HF_HUB_OFFLINE");
    unsetenv("HF_HUB_OFFLINE");
    char url[sizeof hub.url];
    int deaf = bind_loopback(url);
    setenv("HF_ENDPOINT", url, true);
    assert_fails(open_default(&model), FV_ERR_IO, "set FOVEA_MODEL");
    close(deaf);
    assert_int_equal(hub.downloads, 0);
}

static void it_goes_through_a_proxy(void **state) {
    (void)state;
    char url[sizeof hub.url];
    int deaf = bind_loopback(url);
    setenv("HF_ENDPOINT", url, true);
    setenv("http_proxy", hub.url, true);
    opens_well();
    close(deaf);
    assert_int_equal(hub.proxied, 2);
}

static void the_users_own_folder_is_never_replaced(void **state) {
    (void)state;
    setenv("FOVEA_MODEL", "own", true);
    test_write_file("own/" FV_WEIGHTS_FILE, weights.data, weights.size);
    opens_well();
    change_a_byte("own/" FV_WEIGHTS_FILE);
    fv_model *model;
    assert_fails(open_default(&model), FV_ERR_FORMAT, "FOVEA_MODEL: own/model.safetensors");
    assert_int_equal(hub.downloads, 0);
}

static void an_unusable_cache_is_reported_before_downloading(void **state) {
    (void)state;
    test_write_text("cache", "a file where the folder should be");
    fv_model *model;
    assert_fails(open_default(&model), FV_ERR_IO, "cannot make the folder");
    assert_int_equal(hub.downloads, 0);
}

static void processes_at_once_share_one_download(void **state) {
    (void)state;
    enum { PROCESSES = 3 };
    for (int i = 0; i < PROCESSES; i++) {
        fv_model *model;
        if (fork() == 0) _exit(open_default(&model) != FV_OK);
    }
    for (int i = 0, status; i < PROCESSES; i++) {
        assert_true(wait(&status) > 0);
        assert_int_equal(status, 0);
    }
    assert_int_equal(opens_well(), 0);
    assert_int_equal(hub.downloads, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        hub_test(it_downloads_once_with_progress),
        hub_test(a_damaged_copy_is_downloaded_again),
        hub_test(a_bad_download_leaves_nothing),
        hub_test(offline_it_says_what_to_do),
        hub_test(it_goes_through_a_proxy),
        hub_test(the_users_own_folder_is_never_replaced),
        hub_test(an_unusable_cache_is_reported_before_downloading),
        hub_test(processes_at_once_share_one_download),
    };
    return cmocka_run_group_tests(tests, make_release, free_release);
}

/* `fovea serve --robot ros2`, on a host that has only its loopback. */
#include "ros2/driving.h"
#include "ros2/mock_robot.h"

#include "ros2/teaching.h"

#include <arpa/inet.h>
#include <unistd.h>

#define ADDRESS "127.0.0.1:8080"
enum { PORT = 8080 };

static mock_robot mock;
static test_child server;

static int clean_up(void **state) {
    test_kill_child(server);
    mock_stop(&mock);
    return test_leave_scratch(state);
}

/* The whole answer, until the next call. */
static const char *ask(const char *request) {
    static char answer[1 << 16];
    struct sockaddr_in address = {AF_INET, htons(PORT), {htonl(INADDR_LOOPBACK)}, {0}};
    int connection = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(connect(connection, (struct sockaddr *)&address, sizeof address), 0);
    dprintf(connection, "%s HTTP/1.0\r\nHost: " ADDRESS "\r\nContent-Length: 0\r\n\r\n", request);
    ssize_t size = recv(connection, answer, sizeof answer - 1, MSG_WAITALL);
    close(connection);
    answer[FV_MAX(size, 0)] = 0;
    assert_contains(answer, " 200 OK");
    return answer;
}

static void start_server(void) {
    test_network_require();
    mock_start(&mock, 4, "/tb4");
    test_write_text("robot.yaml", PATIENT);
    teach(&test_cereal);
    server = start_fovea("serve", "--robot", "ros2:robot.yaml", "--listen", ADDRESS, "--json");
    until (test_child_said(server, "url") || !test_child_is_running(server)) {
    }
    if (test_child_said(server, "url")) return;
    assert_true(test_child_said(server, "FOVEA_WEB"));
    print_message("skipped: it needs the web server\n");
    skip();
}

static void await_motion(bool moving) {
    until ((mock.forward != 0 || mock.turn != 0) == moving) {
    }
}

static void await_words(const char *words) {
    until (strstr(ask("GET /api/search"), words)) {
    }
}

static void a_request_starts_the_base_and_another_stops_it(void **state) {
    (void)state;
    start_server();
    mock_await(&mock);
    assert_int_equal(mock.commands, 0);
    ask("POST /api/search?object=cereal");
    await_motion(true);
    ask("POST /api/search/stop");
    await_motion(false);
    await_words("\"stopped\"");
    finish_fovea(server, SIGINT, 0);
}

static void a_refusal_is_told_and_ending_the_server_stops_the_next_search(void **state) {
    (void)state;
    mock.docked = true;
    start_server();
    ask("POST /api/search?object=cereal");
    await_words("on its dock");
    mock.docked = false;
    ask("POST /api/search?object=cereal");
    await_motion(true);
    finish_fovea(server, SIGTERM, 0);
    await_motion(false);
}

#define serve_test(function) cmocka_unit_test_setup_teardown(function, test_enter_scratch, clean_up)

int main(void) {
    setenv("FOVEA_FEATURES", "histogram,sift", 1);
    const struct CMUnitTest tests[] = {
        serve_test(a_request_starts_the_base_and_another_stops_it),
        serve_test(a_refusal_is_told_and_ending_the_server_stops_the_next_search),
    };
    return test_run_side_by_side(tests);
}

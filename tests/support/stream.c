#include "support/stream.h"

#include "support/check.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

static void send_clip(int connection, const fv_bytes *clip) {
    static const char header[] = "HTTP/1.0 200 OK\r\nContent-Type: video/mp2t\r\n\r\n";
    char request[4096];
    if (recv(connection, request, sizeof request, 0) <= 0) return;
    send(connection, header, sizeof header - 1, MSG_NOSIGNAL);
    send(connection, clip->data, clip->size, MSG_NOSIGNAL);
}

static void *serve(void *context) {
    test_stream *stream = context;
    for (size_t i = 0; i < stream->count; i++) {
        int connection = accept4(stream->listener, NULL, NULL, SOCK_CLOEXEC);
        if (connection < 0) break;
        send_clip(connection, &stream->clips[i]);
        shutdown(connection, SHUT_WR);
        close(connection);
    }
    /* The port stays ours, so that no later attempt can reach another program. */
    shutdown(stream->listener, SHUT_RDWR);
    return NULL;
}

static int bound_socket(struct sockaddr_in *address) {
    int made = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), yes = 1;
    socklen_t size = sizeof *address;
    assert_true(made >= 0);
    assert_int_equal(setsockopt(made, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes), 0);
    assert_int_equal(bind(made, (struct sockaddr *)address, size), 0);
    assert_int_equal(getsockname(made, (struct sockaddr *)address, &size), 0);
    return made;
}

void test_stream_start(test_stream *stream, const fv_bytes *clips, size_t count) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    /* A port that the system chose is given up at shutdown; one that was asked for is kept. */
    int chooser = bound_socket(&address);
    *stream = (test_stream){.clips = clips, .count = count, .listener = bound_socket(&address)};
    close(chooser);
    snprintf(stream->url, sizeof stream->url, "http://127.0.0.1:%d/camera",
             ntohs(address.sin_port));
    assert_int_equal(listen(stream->listener, 1), 0);
    assert_int_equal(pthread_create(&stream->thread, NULL, serve, stream), 0);
}

void test_stream_finish(test_stream *stream) {
    pthread_join(stream->thread, NULL);
}

void test_stream_close(const test_stream *stream) {
    close(stream->listener);
}

/* A network camera for tests: an HTTP server on loopback that sends MPEG-TS with no length. */
#pragma once

#include "base/alloc.h"

#include <pthread.h>

typedef struct {
    char url[64];
    const fv_bytes *clips;
    size_t count;
    int listener;
    pthread_t thread;
} test_stream;

/** Each connection gets the next clip and is then broken. After the last, all are refused. */
void test_stream_start(test_stream *stream, const fv_bytes *clips, size_t count);

/** Returns once every clip has been sent. */
void test_stream_finish(test_stream *stream);

/** Gives up the port. Call it once nothing will try to connect. */
void test_stream_close(const test_stream *stream);

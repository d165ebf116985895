#pragma once

#include <pthread.h>
#include <stdbool.h>

/** Starts a thread that takes no signals, since those belong to the program's own threads. */
bool fv_thread_start(pthread_t *thread, void *(*run)(void *context), void *context);

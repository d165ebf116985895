/* Parts of Fovea that link a heavy library live in modules beside libfovea, so that a call which
 * does not need them does not wait for them to load. A module exports one table of functions. It
 * has its own copy of any internal code that it calls, so it must not use the thread pool. */
#pragma once

#include <fovea/runtime.h>

#define FV_MODULE_EXPORT __attribute__((visibility("default")))

/* Settings of the whole process. */
#pragma once

#include <fovea/status.h>

/** The library's version, such as "1.2.3". */
FV_API const char *fv_version(void);

/** Sets how many threads may work on one call, the caller's included. 0, the default, means one
 *  for each CPU that the process may use. Results do not depend on the count. */
FV_API void fv_set_threads(int count);
FV_API int fv_threads(void);

/** The vector instructions in use: "baseline" (SSE2), "sse42", "avx2" or "avx512"; on ARM,
 *  "baseline" (NEON) or "dotprod".
 *  It is the best that the CPU has, unless $FOVEA_CPU names a lower one. */
FV_API const char *fv_instruction_set(void);

/** Loads libfovea-`name`.so for good, from the library's own folder, and gives the address of its
 *  `symbol`. Parts that are slow to load live in such modules, and so may a program's own. */
FV_API fv_status fv_module_load(const char *name, const char *symbol, const void **table,
                                fv_error *err);

/** Whether a method runs as its paper published it, or as Fovea has improved it. */
typedef enum { FV_METHOD_DEFAULT = 0, FV_METHOD_PAPER } fv_method;

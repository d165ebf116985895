/* Writing a cache as part of a larger change. The rest is in views.h. */
#pragma once

#include "memory/views.h"

/** Needs an open transaction. Does nothing if `bytes` is empty or the view has gone. */
fv_status fv_memory_put_view_cache(fv_memory *memory, int64_t id, fv_cache_tag tag,
                                   const fv_bytes *bytes, fv_error *err);

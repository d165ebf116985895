/* Living under a cap on address space, as `ulimit -v` sets. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/** Whether the cap is so low that one huge photo, or a thread for each CPU, could reach it. */
bool fv_room_is_tight(void);

/** How many threads leave enough for the work. */
int fv_room_for_threads(void);

/** Whether so many bytes could be had now. For libraries that do not survive being refused. */
bool fv_room_for(size_t bytes);

/* Reading the laser scans of a CARMEN log, plain or gzip, one at a time. */
#pragma once

#include <fovea/mapping.h>

typedef struct fv_carmen fv_carmen;

fv_status fv_carmen_open(const char *path, fv_carmen **log, fv_error *err);
void fv_carmen_close(fv_carmen **log);

/** The next FLASER or ROBOTLASER1 line. A log that has both holds each scan twice, so only the kind
 *  that comes first is read. The ranges hold until the next call. `*got` is false at the end.
 *  A malformed line is FV_ERR_FORMAT, named by file and line; so is a log with no scans. */
fv_status fv_carmen_next(fv_carmen *log, fv_scan *scan, fv_pose2 *odometry, bool *got,
                         fv_error *err);

/** The share of the file that has been read, from 0 to 1; always 0 for a pipe. */
double fv_carmen_progress(const fv_carmen *log);

/* The server's own camera, which all requests share. It is open only while frames are asked for.
 * A recording stands in for a camera by playing in a loop, at its own speed. */
#pragma once

#include <fovea/jobs.h>

typedef struct web_camera web_camera;

/** Borrows `source`, and takes the size and rate to ask for from the job. */
fv_status web_camera_create(const fv_job *job, const char *source, web_camera **camera,
                            fv_error *err);

/** Waits for a new frame, and gives a copy with its time by web_now. `camera` may be NULL, which is
 *  FV_ERR_NOT_FOUND. */
fv_status web_camera_next(web_camera *camera, fv_image *picture, double *time, fv_error *err);

/** Ends every wait, for good. These two accept NULL. */
void web_camera_close(web_camera *camera);
void web_camera_destroy(web_camera *camera);

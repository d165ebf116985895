/* libavdevice takes twice as long to load as the rest of FFmpeg, and only cameras need it. */
#include "base/module.h"
#include "io/video/module.h"

#include <libavdevice/avdevice.h>

FV_MODULE_EXPORT const fv_camera_module fv_camera_table = {avdevice_register_all};

/* Fovea: show it an object once, and it knows it again. This header includes the whole vision API.
 *
 * Start with recognition.h to work on pictures in memory, or with jobs.h to run a verb of the
 * `fovea` command from files to JSON. */
#pragma once

#include <fovea/attention.h>
#include <fovea/calibrate_job.h>
#include <fovea/descriptor.h>
#include <fovea/doctor.h>
#include <fovea/draft.h>
#include <fovea/gaze.h>
#include <fovea/image.h>
#include <fovea/jobs.h>
#include <fovea/map_file.h>
#include <fovea/mapping.h>
#include <fovea/memory.h>
#include <fovea/navigation.h>
#include <fovea/photo.h>
#include <fovea/pixels.h>
#include <fovea/pursuit.h>
#include <fovea/recognition.h>
#include <fovea/robot.h>
#include <fovea/ros2.h>
#include <fovea/runtime.h>
#include <fovea/search.h>
#include <fovea/search_job.h>
#include <fovea/session.h>
#include <fovea/sift.h>
#include <fovea/sim.h>
#include <fovea/status.h>
#include <fovea/stereo.h>
#include <fovea/undo.h>
#include <fovea/url.h>
#include <fovea/video.h>
#include <fovea/views.h>
#include <fovea/watch.h>

#include "jobs/robot_link.h"

#include "jobs/reply.h"
#include "robot/ros2/base/broadcast.h"

#include <string.h>

/* What follows the prefix, or NULL if that is nothing or the address starts otherwise. */
static const char *after(const char *prefix, const char *address) {
    size_t length = strlen(prefix);
    return strncmp(address, prefix, length) == 0 && address[length] ? address + length : NULL;
}

bool fv_robot_address_is_ros2(const char *address, const char **file) {
    *file = after("ros2:", address);
    return *file || strcmp(address, "ros2") == 0;
}

fv_status fv_robot_address_check(const char *address, fv_error *err) {
    const char *file;
    if (!after("sim:", address) && !fv_robot_address_is_ros2(address, &file))
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "a robot is given as sim:WORLD.yaml, ros2 or ros2:ROBOT.yaml, not \"%s\"",
                       address);
    return FV_OK;
}

#ifdef FV_HAVE_SIMULATOR
static fv_status open_simulator(const fv_job *job, const char *world, fv_robot_link *link,
                                fv_error *err) {
    FV_TRY(fv_sim_open(world, job->seed, &link->sim, err));
    link->robot = fv_sim_robot(link->sim);
    if (*fv_sim_warning(link->sim))
        fv_job_message(job, FV_WARNING, "%s", fv_sim_warning(link->sim));
    return FV_OK;
}

fv_status fv_robot_link_judge(const fv_robot_link *link, const fv_grid *map, size_t *collisions,
                              double *mapped, fv_error *err) {
    *collisions = fv_sim_truth(link->sim).collisions;
    return fv_sim_mapped_share(link->sim, map, FV_MAPPED_TOLERANCE, mapped, err);
}
#else
static fv_status open_simulator(const fv_job *job, const char *world, fv_robot_link *link,
                                fv_error *err) {
    (void)job, (void)world, (void)link;
    return fv_fail(err, FV_ERR_UNSUPPORTED, FV_NO_SIMULATOR);
}

fv_status fv_robot_link_judge(const fv_robot_link *link, const fv_grid *map, size_t *collisions,
                              double *mapped, fv_error *err) {
    (void)link, (void)map;
    *collisions = 0;
    *mapped = 0;
    return fv_fail(err, FV_ERR_UNSUPPORTED, FV_NO_SIMULATOR);
}
#endif

static void pass_on_message(void *job, fv_severity severity, const char *text) {
    fv_job_message(job, severity, "%s", text);
}

static bool ask_job(void *job) {
    return fv_job_should_stop(job);
}

fv_ros2_options fv_job_ros2_options(const fv_job *job, const char *file) {
    return (fv_ros2_options){file, pass_on_message, ask_job, (void *)job};
}

fv_status fv_job_reach_robot(const fv_job *job, const char *address, const fv_robot *driver,
                             fv_robot_link *link, fv_error *err) {
    link->robot = driver;
    if (!address) return FV_OK;
    FV_TRY(fv_robot_address_check(address, err));
    const char *file;
    if (!fv_robot_address_is_ros2(address, &file))
        return open_simulator(job, after("sim:", address), link, err);
    fv_ros2_options options = fv_job_ros2_options(job, file);
    FV_TRY(fv_ros2_open(&options, &link->ros, err));
    link->robot = fv_ros2_robot(link->ros);
    return FV_OK;
}

void fv_robot_link_show_pilot(fv_robot_link *link, fv_pilot *pilot) {
    if (link->ros) fv_broadcast_pilot(link->ros, pilot, NULL);
}

void fv_robot_link_show_search(fv_robot_link *link, const fv_search_view *view) {
    if (link->ros) fv_broadcast_search(link->ros, view, NULL);
}

void fv_robot_link_close(fv_robot_link *link) {
    if (link->borrowed) return;
#ifdef FV_HAVE_SIMULATOR
    fv_sim_close(link->sim);
#endif
    fv_ros2_close(link->ros);
    *link = (fv_robot_link){0};
}

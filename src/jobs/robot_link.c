#include "jobs/robot_link.h"

#include "jobs/reply.h"

#include <string.h>

static const char sim_prefix[] = "sim:";

fv_status fv_robot_address_check(const char *address, fv_error *err) {
    size_t length = strlen(sim_prefix);
    if (strncmp(address, sim_prefix, length) != 0 || !address[length])
        return fv_fail(err, FV_ERR_ARGUMENT, "a robot is given as sim:WORLD.yaml, not \"%s\"",
                       address);
    return FV_OK;
}

#ifdef FV_HAVE_SIMULATOR
fv_status fv_robot_link_open(const char *address, uint64_t seed, fv_robot_link *link,
                             fv_error *err) {
    FV_TRY(fv_robot_address_check(address, err));
    FV_TRY(fv_sim_open(address + strlen(sim_prefix), seed, &link->sim, err));
    link->robot = fv_sim_robot(link->sim);
    if (*fv_sim_warning(link->sim)) link->warning = fv_sim_warning(link->sim);
    return FV_OK;
}

void fv_robot_link_close(fv_robot_link *link) {
    fv_sim_close(link->sim);
    *link = (fv_robot_link){0};
}

fv_status fv_robot_link_judge(const fv_robot_link *link, const fv_grid *map, size_t *collisions,
                              double *mapped, fv_error *err) {
    *collisions = fv_sim_truth(link->sim).collisions;
    return fv_sim_mapped_share(link->sim, map, FV_MAPPED_TOLERANCE, mapped, err);
}
#else
fv_status fv_robot_link_open(const char *address, uint64_t seed, fv_robot_link *link,
                             fv_error *err) {
    (void)seed, (void)link;
    FV_TRY(fv_robot_address_check(address, err));
    return fv_fail(err, FV_ERR_UNSUPPORTED, FV_NO_SIMULATOR);
}

void fv_robot_link_close(fv_robot_link *link) {
    *link = (fv_robot_link){0};
}

fv_status fv_robot_link_judge(const fv_robot_link *link, const fv_grid *map, size_t *collisions,
                              double *mapped, fv_error *err) {
    (void)link, (void)map;
    *collisions = 0;
    *mapped = 0;
    return fv_fail(err, FV_ERR_UNSUPPORTED, FV_NO_SIMULATOR);
}
#endif

fv_status fv_job_reach_robot(const fv_job *job, const char *address, const fv_robot *driver,
                             fv_robot_link *link, fv_error *err) {
    if (address)
        FV_TRY(fv_robot_link_open(address, job->seed, link, err));
    else
        link->robot = driver;
    if (link->warning) fv_job_message(job, FV_WARNING, "%s", link->warning);
    return FV_OK;
}

/* The search job, for a caller that keeps its robot from one search to the next. */
#pragma once

#include "jobs/robot_link.h"

/** As fv_job_search. It borrows `link`, which is the request's robot; or if that is all zeros, it
 *  opens its own. */
fv_status fv_job_search_over(const fv_job *job, const fv_search_request *request,
                             fv_robot_link link, fv_error *err);

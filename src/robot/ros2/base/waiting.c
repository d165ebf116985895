#include "robot/ros2/base/waiting.h"

#include "base/clock.h"

/* A caller who stops within the usual wait gets its answer still, and can end in good order. */
static const double usual_wait = 2, long_wait = 3, poll_period = 0.05;

bool fv_waiter_should_stop(const fv_waiter *waiter) {
    return waiter->caller.should_stop && waiter->caller.should_stop(waiter->caller.user);
}

void fv_waiter_tell(const fv_waiter *waiter, fv_severity severity, const char *format, ...) {
    fv_error text;
    va_list arguments;
    va_start(arguments, format);
    fv_error_set_list(&text, format, arguments);
    va_end(arguments);
    if (waiter->caller.on_message)
        waiter->caller.on_message(waiter->caller.user, severity, text.message);
}

fv_status fv_wait_for(const fv_waiter *waiter, fv_condition condition, void *context,
                      double seconds, fv_error *err) {
    double began = fv_steady_time();
    bool told = false;
    for (uint64_t seen = 0;; fv_dds_wait(waiter->node, &seen, poll_period)) {
        double waited = fv_steady_time() - began;
        bool late = waited >= seconds, tell = !told && waited >= long_wait;
        fv_error why;
        if (condition(context, late || tell ? &why : NULL)) {
            if (told) fv_waiter_tell(waiter, FV_NOTE, "going on after %.0f s", waited);
            return FV_OK;
        }
        if (late) return fv_fail(err, FV_ERR_IO, "after %g s, %s", seconds, why.message);
        if (waited >= usual_wait && fv_waiter_should_stop(waiter))
            return fv_fail(err, FV_ERR_IO, "told to stop while waiting for the robot");
        if (tell) fv_waiter_tell(waiter, FV_WARNING, "waiting: %s", why.message);
        told |= tell;
    }
}

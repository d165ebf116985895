#include "navigation/homing.h"

#include "mapping/pose.h"
#include "navigation/pilot.h"

enum { MOST_TRIPS = 5, TRIPS_THAT_TRUST_HAZARDS = 2 };

static const double same_place = 0.3;

fv_homing fv_homing_from_here(const fv_pilot *pilot) {
    return (fv_homing){.home = fv_pilot_anchor(pilot, fv_pilot_pose(pilot))};
}

void fv_homing_advance(fv_homing *homing, fv_pilot *pilot) {
    if (homing->over || (homing->trips > 0 && pilot->outcome == FV_PILOT_BUSY)) return;
    fv_point2 home = fv_pose2_position(fv_pilot_anchor_pose(pilot, homing->home));
    bool got_there = homing->travelling && pilot->outcome == FV_PILOT_DONE;
    /* Home moves in the map frame when a loop closes. */
    homing->arrived = got_there && fv_point2_distance(homing->goal, home) < same_place;
    homing->over = homing->arrived || homing->trips == MOST_TRIPS;
    if (homing->over) return;
    if (homing->travelling && !got_there) {
        fv_pilot_doubt_hazards(pilot, homing->trips >= TRIPS_THAT_TRUST_HAZARDS);
        fv_pilot_turn(pilot, 2 * M_PI);
        homing->travelling = false;
        return;
    }
    /* The way back is known even to a robot that never found itself in the saved map. */
    pilot->seeking.active = false;
    if (homing->trips++ == 0) fv_pilot_doubt_hazards(pilot, false);
    homing->goal = home;
    homing->travelling = true;
    fv_pilot_begin_trip(pilot, (fv_destination){.goal = home});
}

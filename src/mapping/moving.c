#include "mapping/moving.h"

#include "base/maths.h"
#include "mapping/pose.h"

/* Beams that graze a wall seem to pass its points. They do not pass a spot just behind them. */
#define BEHIND 0.08f
/* How far a person gets between the two sweeps. */
#define LONGEST_WALK 2.0f

static bool was_empty(const fv_sweep *other, fv_surfel at) {
    return fv_sweep_sees_through(other, at.x, at.y) &&
           fv_sweep_sees_through(other, at.x - BEHIND * at.nx, at.y - BEHIND * at.ny);
}

/* One who walks away hides their own next place. They show by leaving the last one empty. */
static bool has_receded(const fv_sweep *own, const fv_sweep *other, fv_rigid to_own, fv_surfel at) {
    fv_surfel blocker = at;
    if (!fv_sweep_is_blocked(other, &blocker.x, &blocker.y) ||
        fv_square(blocker.x - at.x) + fv_square(blocker.y - at.y) > fv_square(LONGEST_WALK))
        return false;
    return was_empty(own, fv_rigid_place(to_own, blocker));
}

void fv_drop_moving(fv_cloud *cloud, const fv_sweep *own, const fv_sweep *other,
                    fv_pose2 in_other) {
    fv_rigid to_other = fv_rigid_of(in_other), to_own = fv_rigid_of(fv_pose2_inverse(in_other));
    size_t kept = 0;
    for (size_t i = 0; i < cloud->count; i++) {
        fv_surfel at = fv_rigid_place(to_other, cloud->items[i]);
        if (!was_empty(other, at) && !has_receded(own, other, to_own, at))
            cloud->items[kept++] = cloud->items[i];
    }
    cloud->count = kept;
}

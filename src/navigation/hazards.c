#include "navigation/hazards.h"

#include "base/alloc.h"
#include "mapping/pose.h"
#include "robot/space.h"

#include <string.h>

enum { MARK_SIDE = 256, LASER_SPREAD = 3 };
enum { LASER_HIT = 1, HAS_HAZARD = 2 };
static const float mark_size = 0.025f, farthest_depth = 2.2f, headroom = 0.03f;
static const double fleeting_life = 5, jam_life = 25;

void fv_hazards_free(fv_hazards *hazards) {
    fv_free(hazards->items);
    fv_free(hazards->marks);
    *hazards = (fv_hazards){0};
}

static fv_point2 place(const fv_pose3 *robot, fv_point3 offset) {
    fv_point3 point = fv_pose3_to_world(robot, offset);
    return (fv_point2){point.x, point.y};
}

void fv_hazards_follow(fv_hazards *hazards, const fv_situation *now) {
    size_t kept = 0, scan = SIZE_MAX;
    fv_pose3 robot = FV_POSE3_IDENTITY;
    for (size_t i = 0; i < hazards->count; i++) {
        fv_hazard hazard = hazards->items[i];
        if (hazard.expires < now->clock) continue;
        if (hazard.scan != scan) {
            scan = hazard.scan;
            robot = fv_pose3_lifted(fv_locator_scan_pose(now->locator, scan).pose, 0);
        }
        hazard.position = place(&robot, hazard.offset);
        hazards->items[kept++] = hazard;
    }
    hazards->count = kept;
}

bool fv_hazards_add(fv_hazards *hazards, const fv_situation *now, fv_point3 point,
                    fv_hazard_kind kind) {
    if (!FV_RESERVE(hazards->items, hazards->capacity, hazards->count + 1)) return false;
    double life = kind == FV_HAZARD_FLEETING ? fleeting_life
                  : kind == FV_HAZARD_JAM    ? jam_life
                                             : INFINITY;
    fv_point2 position =
        fv_pose2_to_world(fv_locator_pose(now->locator), (fv_point2){point.x, point.y});
    hazards->items[hazards->count++] =
        (fv_hazard){position, fv_locator_count(now->locator) - 1, point, kind, now->clock + life};
    return true;
}

void fv_hazards_forget(fv_hazards *hazards, fv_point2 centre, double radius) {
    size_t kept = 0;
    for (size_t i = 0; i < hazards->count; i++)
        if (hazards->items[i].kind != FV_HAZARD_JAM &&
            fv_point2_distance(hazards->items[i].position, centre) <= radius)
            hazards->items[kept++] = hazards->items[i];
    hazards->count = kept;
}

typedef struct {
    fv_hazards *hazards;
    const fv_situation *now;
    const fv_shot *shot;
    fv_pose3 camera; /* In the base frame of the latest scan. */
    float tolerance;
} sighting;

/* NULL for a point of the base frame that is too near the edge of the marks to be spread. */
static uint8_t *mark_at(uint8_t *marks, float x, float y) {
    float column = x / mark_size + MARK_SIDE / 2.0f, row = y / mark_size + MARK_SIDE / 2.0f;
    const float low = LASER_SPREAD, high = MARK_SIDE - LASER_SPREAD - 1;
    bool inside = column >= low && row >= low && column <= high && row <= high;
    return inside ? &marks[(int)row * MARK_SIDE + (int)column] : NULL;
}

static bool mark_laser_hits(uint8_t *marks, const fv_situation *now) {
    fv_point_list hits = {0};
    bool listed = fv_point_list_add_scan(&hits, &now->state->scan, now->body->radius,
                                         MARK_SIDE * mark_size / 2);
    memset(marks, 0, (size_t)MARK_SIDE * MARK_SIDE);
    for (size_t i = 0; i < hits.count; i++) {
        uint8_t *mark = mark_at(marks, (float)hits.items[i].x, (float)hits.items[i].y);
        for (int y = -LASER_SPREAD; mark && y <= LASER_SPREAD; y++)
            memset(mark + y * MARK_SIDE - LASER_SPREAD, LASER_HIT, 2 * LASER_SPREAD + 1);
    }
    fv_free(hits.items);
    return listed;
}

/* Anything nearer to the floor than this, at that depth, may be the floor. */
static float floor_band(const sighting *view, float depth) {
    return view->now->body->step_height / 2 + view->tolerance * depth * depth;
}

/* Whether the picture would show a hazard at this point of the base frame, were it still there. */
static bool would_show(const sighting *view, fv_point3 point) {
    const float hidden_by = 0.1f, near_enough = 1.4f, border = 1.5f;
    const fv_shot *shot = view->shot;
    fv_point3 seen = fv_pose3_to_local(&view->camera, point);
    if (seen.z <= 0 || seen.z > farthest_depth - hidden_by) return false;
    if (seen.z > near_enough && point.z < 2 * floor_band(view, seen.z)) return false;
    float x = shot->centre_x + shot->focal * seen.x / seen.z;
    float y = shot->centre_y + shot->focal * seen.y / seen.z;
    if (x < border || y < border || x > (float)shot->width - border ||
        y > (float)shot->height - border)
        return false;
    float depth = shot->depth[(int)y * shot->width + (int)x];
    return depth > 0 && depth > seen.z - hidden_by;
}

static void clear_view(const sighting *view) {
    fv_hazards *hazards = view->hazards;
    fv_pose3 robot = fv_pose3_lifted(fv_locator_pose(view->now->locator), 0);
    size_t kept = 0;
    for (size_t i = 0; i < hazards->count; i++) {
        const fv_hazard *hazard = &hazards->items[i];
        fv_point3 point =
            fv_pose3_to_local(&robot, (fv_point3){(float)hazard->position.x,
                                                  (float)hazard->position.y, hazard->offset.z});
        uint8_t *mark = mark_at(hazards->marks, point.x, point.y);
        if (mark && hazard->kind <= FV_HAZARD_FLEETING && would_show(view, point)) continue;
        if (mark && hazard->kind == FV_HAZARD_SEEN) *mark |= HAS_HAZARD;
        hazards->items[kept++] = *hazard;
    }
    hazards->count = kept;
}

/* Whether a pixel shows something in the robot's way, and where. A drop is where the floor should
 * have stopped the ray. */
static bool find_hazard(const sighting *view, int x, int y, fv_point3 *point) {
    const fv_robot_body *body = view->now->body;
    float depth = view->shot->depth[y * view->shot->width + x];
    if (!(depth > 0) || isinf(depth)) return false;
    fv_point3 ray =
        fv_pose3_turn(&view->camera, fv_shot_ray(view->shot, (float)x + 0.5f, (float)y + 0.5f));
    *point = fv_advance3(view->camera.origin, ray, depth);
    float band = floor_band(view, fminf(depth, farthest_depth));
    if (point->z < -band - body->step_height) {
        depth = -view->camera.origin.z / ray.z;
        *point = fv_advance3(view->camera.origin, ray, depth);
    } else if (point->z < band || point->z > body->height + headroom) {
        return false;
    }
    bool is_own_body = fv_square(point->x) + fv_square(point->y) < fv_square(body->radius);
    return depth <= farthest_depth && !is_own_body;
}

fv_status fv_hazards_look(fv_hazards *hazards, const fv_situation *now, const fv_shot *shot,
                          double tolerance, fv_error *err) {
    if (!hazards->marks) hazards->marks = fv_alloc((size_t)MARK_SIDE * MARK_SIDE, 1);
    if (!hazards->marks || !mark_laser_hits(hazards->marks, now)) return fv_out_of_memory(err);
    fv_pose3 then = fv_pose3_lifted(fv_pose2_between(now->state->odometry, shot->odometry), 0);
    const sighting view = {hazards, now, shot, fv_pose3_compose(then, shot->mount),
                           (float)tolerance};
    clear_view(&view);
    for (int y = shot->height - 1; y >= 0; y--)
        for (int x = 0; x < shot->width; x++) {
            fv_point3 point;
            uint8_t *mark =
                find_hazard(&view, x, y, &point) ? mark_at(hazards->marks, point.x, point.y) : NULL;
            if (!mark || *mark & HAS_HAZARD) continue;
            *mark |= HAS_HAZARD;
            if (!fv_hazards_add(hazards, now, point,
                                *mark & LASER_HIT ? FV_HAZARD_FLEETING : FV_HAZARD_SEEN))
                return fv_out_of_memory(err);
        }
    return FV_OK;
}

/* A flat, by cutting a rectangle in two again and again. Lengths are in cells. */
#include "robot/sim/make/stages.h"

#include "base/maths.h"
#include "mapping/grid.h"

enum { WALL = 2, NARROWEST_ROOM = 56, WIDEST_ROOM = 112, DOOR = 17, DOOR_SPREAD = 7, JAMB = 3 };
enum { MAX_ROOMS = 32, OPEN = 0, SOLID = 100 };
static const double resolution = 0.05;

/* From `low` up to `high`, along x and along y. */
typedef struct {
    int low[2], high[2];
} area;

static int draw(fv_random *random, int low, int high) {
    return low + (int)fv_random_below(random, (size_t)high - (size_t)low + 1);
}

static void clear(fv_grid *plan, area part) {
    for (fv_cell cell = {0, part.low[1]}; cell.y < part.high[1]; cell.y++)
        for (cell.x = part.low[0]; cell.x < part.high[0]; cell.x++)
            plan->cells[fv_grid_index(plan, cell)] = OPEN;
}

static size_t divide(area whole, fv_random *random, area *rooms) {
    size_t count = 1;
    rooms[0] = whole;
    for (size_t i = 0; i < count && count < MAX_ROOMS;) {
        area *room = &rooms[i];
        int axis = room->high[1] - room->low[1] > room->high[0] - room->low[0];
        int length = room->high[axis] - room->low[axis];
        if (length < draw(random, WIDEST_ROOM + WALL, WIDEST_ROOM + NARROWEST_ROOM / 2)) {
            i++;
            continue;
        }
        int cut = room->low[axis] + draw(random, NARROWEST_ROOM, length - NARROWEST_ROOM - WALL);
        rooms[count] = *room;
        rooms[count++].low[axis] = cut + WALL;
        room->high[axis] = cut;
    }
    return count;
}

/* Finds a place for a door from `a` to `b`, if `b` lies just past it. */
static bool find_door(area a, area b, fv_random *random, area *door) {
    for (int axis = 0; axis < 2; axis++) {
        int other = 1 - axis, width = draw(random, DOOR, DOOR + DOOR_SPREAD);
        int first = FV_MAX(a.low[other], b.low[other]) + JAMB;
        int last = FV_MIN(a.high[other], b.high[other]) - JAMB - width;
        if (a.high[axis] + WALL != b.low[axis] || last < first) continue;
        door->low[axis] = a.high[axis];
        door->high[axis] = b.low[axis];
        door->low[other] = draw(random, first, last);
        door->high[other] = door->low[other] + width;
        return true;
    }
    return false;
}

static void open_doors(const area *rooms, size_t count, fv_random *random, fv_grid *plan) {
    size_t group[MAX_ROOMS];
    for (size_t i = 0; i < count; i++) group[i] = i;
    for (size_t pair = 0; pair < count * count; pair++) {
        size_t a = pair / count, b = pair % count, joined = group[b];
        area door;
        if (!find_door(rooms[a], rooms[b], random, &door)) continue;
        if (group[a] == joined && fv_random_below(random, 3)) continue;
        clear(plan, door);
        for (size_t i = 0; i < count; i++)
            if (group[i] == joined) group[i] = group[a];
    }
}

fv_status fv_make_flat(fv_random *random, fv_grid *plan, fv_error *err) {
    int width = draw(random, 190, 270), height = draw(random, 140, 200);
    FV_TRY(fv_grid_create(width + 2 * WALL, height + 2 * WALL, resolution,
                          (fv_pose2){-WALL * resolution, -WALL * resolution, 0}, plan, err));
    for (size_t i = 0; i < fv_grid_area(plan); i++) plan->cells[i] = SOLID;
    area rooms[MAX_ROOMS];
    size_t count = divide((area){{WALL, WALL}, {WALL + width, WALL + height}}, random, rooms);
    for (size_t i = 0; i < count; i++) clear(plan, rooms[i]);
    open_doors(rooms, count, random, plan);
    return FV_OK;
}

#include "mapping/cloud.h"

#include "base/alloc.h"
#include "base/maths.h"

/* Returns closer together than this are averaged, so that near walls do not outvote far ones. */
#define SPACING 0.05f
/* A difference in range that noise does not explain. */
#define DEPTH_STEP 0.1f
/* A line is fitted to the neighbours this near, and must pass this close to them (RMS). */
#define FIT_RADIUS 0.18f
#define FLATNESS 0.025f
/* Neighbours on a wall lie this many beam widths apart when it is seen at 83 degrees. */
#define MOST_GRAZING 8.0f
/* Legs and edges have no line of their own; they are taken to face the laser. */
#define EDGE_WEIGHT 0.3f

/* The mean of a few neighbouring returns, from the laser. */
typedef struct {
    float x, y, range;
} point;

typedef struct {
    point *items;
    size_t count;
    float step;
} outline;

static void trace_outline(const fv_sweep *sweep, outline *line) {
    fv_bearing bearing = fv_sweep_first_bearing(sweep, 0);
    size_t first = 0;
    float merged = 0;
    for (size_t i = 0; i < sweep->count; i++, fv_bearing_advance(&bearing)) {
        float range = sweep->ranges[i];
        if (range == 0 || isinf(range)) continue;
        point hit = {range * (float)bearing.x, range * (float)bearing.y, range};
        if (merged == 0 || (float)(i - first + 1) * sweep->step * range > SPACING ||
            fabsf(range - sweep->ranges[first]) > DEPTH_STEP) {
            line->items[line->count++] = hit;
            first = i;
            merged = 1;
            continue;
        }
        point *mean = &line->items[line->count - 1];
        float share = 1 / ++merged;
        *mean = (point){mean->x + share * (hit.x - mean->x), mean->y + share * (hit.y - mean->y),
                        mean->range + share * (range - mean->range)};
    }
}

static float squared_gap(point a, point b) {
    return fv_square(a.x - b.x) + fv_square(a.y - b.y);
}

/* The last point from `centre`, in a direction of 1 or -1, that may lie on the same surface. */
static size_t reach_along(const outline *line, size_t centre, int direction, size_t at_least) {
    const point *points = line->items;
    float widest = FV_MAX(FIT_RADIUS, MOST_GRAZING * line->step * points[centre].range);
    size_t end = centre;
    for (size_t taken = 0;; taken++) {
        size_t next = end + (size_t)direction;
        if (next >= line->count || squared_gap(points[end], points[next]) > fv_square(widest))
            break;
        if (taken >= at_least && squared_gap(points[centre], points[next]) > fv_square(FIT_RADIUS))
            break;
        end = next;
    }
    return end;
}

/* Total least squares: the normal is the scatter matrix's weaker eigenvector. */
static bool fit_normal(const outline *line, size_t first, size_t last, fv_surfel *surfel) {
    if (last - first < 2) return false;
    float x = 0, y = 0, xx = 0, xy = 0, yy = 0;
    for (size_t i = first; i <= last; i++) {
        float dx = line->items[i].x - surfel->x, dy = line->items[i].y - surfel->y;
        x += dx, y += dy, xx += dx * dx, xy += dx * dy, yy += dy * dy;
    }
    float count = (float)(last - first + 1);
    xx -= x * x / count, xy -= x * y / count, yy -= y * y / count;
    float across = (xx + yy) / 2 - sqrtf(fv_square((xx - yy) / 2) + xy * xy);
    float along = xx + yy - across;
    const float least_elongation = 10;
    if (across > (count - 2) * fv_square(FLATNESS) || along <= least_elongation * across)
        return false;

    float nx = xx > yy ? xy : across - yy, ny = xx > yy ? across - xx : xy;
    float length = sqrtf(nx * nx + ny * ny);
    if (!(length > 0)) return false;
    if (nx * surfel->x + ny * surfel->y > 0) length = -length;
    surfel->nx = nx / length;
    surfel->ny = ny / length;
    return true;
}

/* A lone point on a grazed wall slides along with the robot, but has a nearer neighbour. */
static bool stands_in_front(const outline *line, size_t i) {
    float nearer = line->items[i].range - DEPTH_STEP;
    return i > 0 && i + 1 < line->count && line->items[i - 1].range > nearer &&
           line->items[i + 1].range > nearer;
}

static bool describe(const outline *line, size_t i, fv_surfel *surfel) {
    point at = line->items[i];
    *surfel = (fv_surfel){.x = at.x, .y = at.y, .weight = 1};
    if (fit_normal(line, reach_along(line, i, -1, 1), reach_along(line, i, 1, 1), surfel) ||
        fit_normal(line, reach_along(line, i, -1, 2), i, surfel) ||
        fit_normal(line, i, reach_along(line, i, 1, 2), surfel))
        return true;
    *surfel = (fv_surfel){at.x, at.y, -at.x / at.range, -at.y / at.range, EDGE_WEIGHT};
    return stands_in_front(line, i);
}

fv_status fv_cloud_from_sweep(const fv_sweep *sweep, fv_cloud *cloud, fv_error *err) {
    FV_OWNED point *points = fv_alloc(sweep->count, sizeof *points);
    if (!points) return fv_out_of_memory(err);
    outline line = {.items = points, .step = sweep->step};
    trace_outline(sweep, &line);
    if (!FV_RESERVE(cloud->items, cloud->capacity, line.count)) return fv_out_of_memory(err);
    cloud->count = 0;
    for (size_t i = 0; i < line.count; i++) {
        fv_surfel surfel;
        if (!describe(&line, i, &surfel)) continue;
        surfel.x += sweep->x;
        surfel.y += sweep->y;
        cloud->items[cloud->count++] = surfel;
    }
    return FV_OK;
}

void fv_cloud_free(fv_cloud *cloud) {
    fv_free(cloud->items);
    *cloud = (fv_cloud){0};
}

fv_status fv_cloud_thin(const fv_cloud *cloud, size_t most, fv_cloud *thinned, fv_error *err) {
    size_t count = FV_MIN(cloud->count, most);
    if (!FV_RESERVE(thinned->items, thinned->capacity, count)) return fv_out_of_memory(err);
    for (size_t i = 0; i < count; i++) thinned->items[i] = cloud->items[i * cloud->count / count];
    thinned->count = count;
    return FV_OK;
}

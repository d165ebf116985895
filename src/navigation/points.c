#include "navigation/points.h"

#include "base/alloc.h"
#include "mapping/scan.h"

bool fv_point_list_add(fv_point_list *list, fv_point2 point) {
    if (!FV_RESERVE(list->items, list->capacity, list->count + 1)) return false;
    list->items[list->count++] = point;
    return true;
}

/* The mean over those beams to either side that strike the same few centimetres of surface. */
static double smoothed_range(const fv_scan *scan, size_t beam) {
    enum { MOST_NEIGHBOURS = 4 };
    const double patch = 0.025, same_surface = 0.09;
    double range = scan->ranges[beam], sum = range, count = 1;
    double spacing = range * fabsf(scan->angle_step);
    for (size_t k = 1; k <= MOST_NEIGHBOURS && (double)k * spacing <= patch; k++) {
        const size_t sides[] = {beam - k, beam + k};
        for (int i = 0; i < 2; i++)
            if (sides[i] < scan->count && fv_scan_beam_kind(scan, sides[i]) == FV_BEAM_HIT &&
                fabs(scan->ranges[sides[i]] - range) < same_surface) {
                sum += scan->ranges[sides[i]];
                count++;
            }
    }
    return sum / count;
}

bool fv_point_list_add_scan(fv_point_list *list, const fv_scan *scan, double radius, double reach) {
    const double own_body = 0.75; /* Many lasers see the posts that carry the deck above. */
    double offset = hypot(scan->mount.x, scan->mount.y);
    for (size_t beam = 0; beam < scan->count; beam++) {
        fv_beam_kind kind = fv_scan_beam_kind(scan, beam);
        fv_point2 point;
        if (kind == FV_BEAM_HIT && scan->ranges[beam] < reach + offset) {
            point = fv_scan_point(scan, beam, smoothed_range(scan, beam));
            if (hypot(point.x, point.y) < own_body * radius) continue;
        } else if (kind == FV_BEAM_TOO_CLOSE) {
            point = fv_scan_point(scan, beam, fmax(scan->range_min, radius / 2));
            double scale = radius / fmax(hypot(point.x, point.y), 1e-6);
            point = (fv_point2){point.x * scale, point.y * scale};
        } else {
            continue;
        }
        if (!fv_point_list_add(list, point)) return false;
    }
    return true;
}

/* A ROS map: its YAML, a line of dashes, and the picture "p". It is then planned on. */
#include "harness.h"

#include <fovea/map_file.h>
#include <fovea/navigation.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fv_bytes picture = fuzz_bytes(data, size), yaml;
    if (!fuzz_next_piece(&picture, &yaml) || fuzz_may_leave_folder(yaml.data, yaml.size)) return 0;
    fuzz_file("p", picture.data, picture.size);
    FV_SCOPED(fv_grid_free) fv_grid map = {0};
    fv_error warning;
    if (fv_map_load(fuzz_file("map.yaml", yaml.data, yaml.size), &map, &warning, NULL) != FV_OK)
        return 0;
    fv_planner *planner;
    fv_route route;
    fuzz_require(fv_planner_create(0.2, &planner, NULL) == FV_OK);
    if (fv_planner_set_map(planner, &map, NULL, 0, NULL) == FV_OK)
        fv_planner_route(planner, (fv_point2){0.7, 0.7}, (fv_point2){1.2, 0.7}, 0.3, &route, NULL);
    fv_planner_destroy(planner);
    return 0;
}

#include "site.h"

static size_t read_area(const cli_call *call, fv_point2 *corners) {
    static const char form[] = "X,Y,X,Y... in metres: two opposite corners, or all of a polygon's";
    const char *text = cli_value(call, "area");
    if (!text) return 0;
    size_t count = 1;
    for (const char *at = text; *at; at++) count += *at == ',';
    double numbers[2 * FV_MAX_AREA_CORNERS];
    if (count > sizeof numbers / sizeof *numbers)
        cli_usage_error(call, "--area takes at most %d corners", FV_MAX_AREA_CORNERS);
    if (count < 4 || count % 2) cli_usage_error(call, "--area takes %s, not \"%s\"", form, text);
    cli_numbers(call, "area", form, (int)count, numbers);
    for (size_t i = 0; i < count / 2; i++)
        corners[i] = (fv_point2){numbers[2 * i], numbers[2 * i + 1]};
    if (count > 4) return count / 2;
    corners[2] = corners[1];
    corners[1].y = corners[0].y;
    corners[3] = (fv_point2){corners[0].x, corners[2].y};
    return 4;
}

fv_site cli_site(const cli_call *call, fv_point2 corners[FV_MAX_AREA_CORNERS]) {
    double start[3] = {0};
    fv_site site = {.map = cli_value(call, "map"),
                    .has_start =
                        cli_numbers(call, "start", "X,Y,YAW in metres and radians", 3, start),
                    .area = corners,
                    .area_corners = read_area(call, corners),
                    .keep_out = cli_value(call, "keep-out")};
    site.start = (fv_pose2){start[0], start[1], start[2]};
    if (site.has_start && !site.map) cli_usage_error(call, "--start needs the --map that it is in");
    return site;
}

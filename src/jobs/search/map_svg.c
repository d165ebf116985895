#include "jobs/search/map_svg.h"

#include "base/maths.h"
#include "base/number.h"
#include "jobs/search/markup.h"
#include "mapping/grid.h"
#include "mapping/pose.h"

#include <fovea/search_job.h>

extern const char fv_map_style[];

/* In the drawing's own units. A picture that is narrower gets wider margins. */
enum { LONGER_SIDE = 1000, LEAST_WIDTH = 760, MARGIN = 36, FOOT = 44 };
enum { PATH_STEP = 3, RAY_LENGTH = 22, PIN_GAP = 32, LABEL_GAP = 21, SHADES = 6 };
enum { GOOD_VIEWPOINT = 3 * UINT8_MAX / 4 };

/* The part of the map that is drawn, and where. */
typedef struct {
    const fv_search_view *view;
    FILE *out;
    fv_cell low, high; /* `high` is just past it. */
    double scale;      /* Units to a cell. */
    double left, width, height;
} canvas;

static void include_cell(canvas *c, fv_cell cell) {
    c->low = (fv_cell){FV_MIN(c->low.x, cell.x), FV_MIN(c->low.y, cell.y)};
    c->high = (fv_cell){FV_MAX(c->high.x, cell.x + 1), FV_MAX(c->high.y, cell.y + 1)};
}

static canvas frame_map(const fv_search_view *view, FILE *out) {
    const fv_grid *map = view->map;
    canvas c = {.view = view, .out = out, .low = {map->width, map->height}};
    for (fv_cell cell = {0}; cell.y < map->height; cell.y++)
        for (cell.x = 0; cell.x < map->width; cell.x++)
            if (fv_grid_at(map, cell) != FV_UNKNOWN) include_cell(&c, cell);
    if (c.high.x == 0) {
        c.low = (fv_cell){0};
        c.high = (fv_cell){map->width, map->height};
    }
    int columns = c.high.x - c.low.x, rows = c.high.y - c.low.y;
    c.scale = (double)LONGER_SIDE / FV_MAX(columns, rows);
    c.width = FV_MAX(columns * c.scale, LEAST_WIDTH) + 2 * MARGIN;
    c.height = rows * c.scale + 2 * MARGIN + FOOT;
    c.left = (c.width - columns * c.scale) / 2;
    return c;
}

static fv_point2 place(const canvas *c, double x, double y) {
    const fv_grid *map = c->view->map;
    fv_point2 local = fv_pose2_to_local(map->origin, (fv_point2){x, y});
    return (fv_point2){c->left + (local.x / map->resolution - c->low.x) * c->scale,
                       MARGIN + (c->high.y - local.y / map->resolution) * c->scale};
}

/* The cells of one kind; and with `values`, only those that have at least `least`. */
typedef struct {
    fv_occupancy kind;
    const uint8_t *values;
    int least;
} selection;

static bool is_selected(const canvas *c, selection which, fv_cell cell) {
    const fv_grid *map = c->view->map;
    return cell.x < c->high.x && fv_grid_at(map, cell) == which.kind &&
           (!which.values || which.values[fv_grid_index(map, cell)] >= which.least);
}

/* One shape of many strips, so that no seams show between them. */
static void draw_cells(const canvas *c, const char *style, selection which) {
    fv_cell pen = {0};
    fprintf(c->out, "<path class='%s' d='M0 0", style);
    for (fv_cell cell = c->low; cell.y < c->high.y; cell.y++) {
        for (cell.x = c->low.x; cell.x < c->high.x; cell.x++) {
            fv_cell first = cell;
            while (is_selected(c, which, cell)) cell.x++;
            if (cell.x == first.x) continue;
            fprintf(c->out, "m%d %dh%dv1h%dz", first.x - pen.x, first.y - pen.y, cell.x - first.x,
                    first.x - cell.x);
            pen = first;
        }
    }
    fputs("'/>", c->out);
}

/* Translucent sheets, which add up where the values are high. */
static void draw_shades(const canvas *c, const char *style, const uint8_t *values) {
    for (int shade = 0; values && shade < SHADES; shade++)
        draw_cells(c, style, (selection){FV_FREE, values, 1 + shade * UINT8_MAX / SHADES});
}

/* Dots, through which the coverage shows. */
static void draw_best_viewpoints(const canvas *c) {
    fputs("<pattern id='fv-dots' width='3' height='3' patternUnits='userSpaceOnUse'>"
          "<circle class='dot' cx='1.5' cy='1.5' r='0.8'/></pattern>",
          c->out);
    draw_cells(c, "best", (selection){FV_FREE, c->view->viewpoints, GOOD_VIEWPOINT});
}

static void draw_grid(const canvas *c, unsigned layers) {
    fprintf(c->out, "<g transform='matrix(%.6f 0 0 %.6f %.2f %.2f)'>", c->scale, -c->scale,
            c->left - c->low.x * c->scale, MARGIN + c->high.y * c->scale);
    draw_cells(c, "floor", (selection){.kind = FV_FREE});
    if (layers & FV_LAYER_COVERAGE) draw_shades(c, "seen", c->view->coverage);
    if (layers & FV_LAYER_VIEWPOINTS) draw_shades(c, "worth", c->view->viewpoints);
    if (layers & FV_LAYER_BEST_VIEWPOINTS && c->view->viewpoints) draw_best_viewpoints(c);
    draw_cells(c, "wall", (selection){.kind = FV_OCCUPIED});
    fputs("</g>", c->out);
}

/* The style sheet enlarges what is inside on a small screen. */
static void open_mark(const canvas *c, const char *style, fv_point2 at) {
    fprintf(c->out, "<g transform='translate(%.1f %.1f)'><g class='mark %s'>", at.x, at.y, style);
}

static void draw_path(const canvas *c) {
    const fv_search_view *view = c->view;
    if (view->path_count == 0) return;
    fv_point2 start = place(c, view->path[0].pose.x, view->path[0].pose.y), pen = start;
    fprintf(c->out, "<path class='trail' d='M%.1f %.1f", pen.x, pen.y);
    for (size_t i = 1; i < view->path_count; i++) {
        fv_point2 next = place(c, view->path[i].pose.x, view->path[i].pose.y);
        if (fv_point2_distance(pen, next) < PATH_STEP) continue;
        pen = next;
        fprintf(c->out, " %.1f %.1f", pen.x, pen.y);
    }
    fputs("'/>", c->out);
    open_mark(c, "start", start);
    fputs("<title>The start</title><circle r='7'/></g></g>", c->out);
    open_mark(c, "robot", place(c, view->pose.x, view->pose.y));
    fprintf(c->out,
            "<title>The robot</title><path transform='rotate(%.0f)' d='M15 0-10 10-5 0-10-10z'/>"
            "</g></g>",
            (view->map->origin.yaw - view->pose.yaw) / FV_DEGREE);
}

void fv_bearing_rays_svg(const fv_search_thing *thing, double turn, double length, FILE *out) {
    fputs("M0 0", out);
    for (int bin = 0; bin < FV_SEARCH_BINS; bin++) {
        double bearing = (bin + 0.5) * 2 * M_PI / FV_SEARCH_BINS - turn;
        if (thing->views[bin])
            fprintf(out, "M0 0L%.1f %.1f", length * cos(bearing), -length * sin(bearing));
    }
}

static void draw_thing(const canvas *c, const fv_search_thing *thing) {
    open_mark(c, thing->promising ? "thing promising" : "thing",
              place(c, thing->position.x, thing->position.y));
    if (thing->object != FV_SEARCH_NONE) {
        fputs("<title>Most like ", c->out);
        fv_markup_text(c->out, c->view->objects[thing->object].name);
        fprintf(c->out, ": %.2f</title>", thing->score);
    }
    fputs("<path d='", c->out);
    fv_bearing_rays_svg(thing, c->view->map->origin.yaw, RAY_LENGTH, c->out);
    fprintf(c->out, "'/><circle r='%d'/></g></g>", thing->promising ? 6 : 4);
}

/* Objects on one shelf share a place in the map, so a pin moves down until it hides no other. */
static fv_point2 make_room(fv_point2 at, const fv_point2 *pins, size_t count) {
    for (size_t i = 0; i < count;) {
        bool hides = fv_point2_distance(at, pins[i]) < PIN_GAP - 1;
        if (hides) at.y = pins[i].y + PIN_GAP;
        i = hides ? 0 : i + 1;
    }
    return at;
}

/* A name goes toward the middle of the picture, where there is room for it. */
static void draw_object(const canvas *c, size_t index, fv_point2 *pins, size_t count) {
    const fv_search_object *object = &c->view->objects[index];
    fv_point2 spot = place(c, object->position.x, object->position.y);
    fv_point2 at = pins[count] = make_room(spot, pins, count);
    if (at.y > spot.y)
        fprintf(c->out, "<path class='rule' d='M%.1f %.1fV%.1f'/>", at.x, spot.y, at.y);
    bool leftward = at.x > c->width / 2;
    open_mark(c, object->found ? "pin" : "pin guess", at);
    fputs(object->found ? "<title>" : "<title>An unverified guess at ", c->out);
    fv_markup_text(c->out, object->name);
    fprintf(c->out, "</title><circle r='15'/><text class='number'>%zu%s</text>", index + 1,
            object->found ? "" : "?");
    if (object->found) {
        fprintf(c->out, "<text class='name' x='%d' text-anchor='%s'>",
                leftward ? -LABEL_GAP : LABEL_GAP, leftward ? "end" : "start");
        fv_markup_text(c->out, object->name);
        fputs("</text>", c->out);
    }
    fputs("</g></g>", c->out);
}

/* Finds have the first claim to their places. */
static void draw_objects(const canvas *c) {
    const fv_search_object *objects = c->view->objects;
    fv_point2 pins[FV_SEARCH_MAX_NAMES];
    size_t count = FV_MIN(c->view->object_count, FV_COUNT(pins)), drawn = 0;
    for (size_t i = 0; i < count; i++)
        if (objects[i].found) draw_object(c, i, pins, drawn++);
    for (size_t i = 0; i < count; i++)
        if (!objects[i].found && objects[i].thing != FV_SEARCH_NONE)
            draw_object(c, i, pins, drawn++);
}

static void draw_scale(const canvas *c) {
    double per_metre = c->scale / c->view->map->resolution;
    double metres = pow(10, floor(log10(c->width / 2 / per_metre))), y = c->height - FOOT / 2.0;
    fprintf(c->out, "<path class='rule' d='M%d %.1fv7h%.1fv-7'/>", MARGIN, y - 4,
            metres * per_metre);
    open_mark(c, "scale", (fv_point2){MARGIN + metres * per_metre, y});
    fprintf(c->out, "<text x='8'>%g m</text></g></g>", metres);
}

void fv_search_map_svg(const fv_search_view *view, unsigned layers, const char *title, FILE *out) {
    canvas c = frame_map(view, out);
    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' class='fv-map' viewBox='0 0 %.0f %.0f' "
            "role='img'><title>%s</title><style>%s</style>"
            "<rect class='ground' width='100%%' height='100%%'/>",
            c.width, c.height, title, fv_map_style);
    draw_grid(&c, layers);
    if (layers & FV_LAYER_PATH) draw_path(&c);
    for (size_t i = 0; layers & FV_LAYER_THINGS && i < view->thing_count; i++)
        draw_thing(&c, &view->things[i]);
    if (layers & FV_LAYER_OBJECTS) draw_objects(&c);
    draw_scale(&c);
    fputs("</svg>", out);
}

fv_status fv_search_draw(const fv_search_view *view, FILE *out, fv_error *err) {
    FV_USE_DECIMAL_POINT;
    if (!view->map) return fv_fail(err, FV_ERR_ARGUMENT, "the view has no map to draw");
    FV_TRY(fv_grid_check(view->map, err));
    unsigned layers = FV_LAYER_COVERAGE | FV_LAYER_PATH | FV_LAYER_THINGS | FV_LAYER_OBJECTS;
    if (view->phase == FV_SEARCH_LOOKING_BACK) layers |= FV_LAYER_BEST_VIEWPOINTS;
    fv_search_map_svg(view, layers, "The search so far", out);
    return ferror(out) ? fv_fail(err, FV_ERR_IO, "cannot write the drawing") : FV_OK;
}

#include "io/maps/ros_map.h"

#include "base/maths.h"
#include "base/number.h"
#include "codec/codec.h"
#include "image/image.h"
#include "io/file.h"
#include "io/maps/pgm.h"
#include "io/photo_format.h"
#include "io/yaml/yaml.h"
#include "mapping/grid.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { GREY_OCCUPIED = 0, GREY_UNKNOWN = 205, GREY_FREE = 254, GREYS = 256 };

/* Grey 205 is 50/255 = 0.19608 occupied, so it stays unknown only if this is not rounded up. */
#define FREE_THRESH 0.196
#define OCCUPIED_THRESH 0.65
#define FARTHEST_ORIGIN 1e8
#define LARGEST_PICTURE_FILE ((size_t)4 * FV_MAX_CELLS)

typedef enum { MODE_TRINARY, MODE_SCALE, MODE_RAW } map_mode;

typedef struct {
    map_mode mode;
    bool negate;
    double resolution, origin[3], occupied_thresh, free_thresh;
} description;

static fv_status read_mode(fv_yaml_node node, map_mode *mode, fv_error *err) {
    static const char *const names[] = {"trinary", "scale", "raw"};
    const char *name = names[MODE_TRINARY];
    FV_TRY(fv_yaml_text(node, &name, err));
    for (*mode = MODE_TRINARY; *mode <= MODE_RAW; ++*mode)
        if (strcasecmp(name, names[*mode]) == 0) return FV_OK;
    return fv_yaml_fail(node, err, "'mode' should be trinary, scale or raw, not '%.80s'", name);
}

static fv_status read_description(fv_yaml_node root, description *about, fv_error *err) {
    *about = (description){.occupied_thresh = OCCUPIED_THRESH, .free_thresh = FREE_THRESH};
    FV_TRY(fv_yaml_number(fv_yaml_get(root, "resolution"), 0.001, 10, &about->resolution, err));
    FV_TRY(fv_yaml_numbers(fv_yaml_get(root, "origin"), FV_COUNT(about->origin), -FARTHEST_ORIGIN,
                           FARTHEST_ORIGIN, about->origin, err));
    FV_TRY(fv_yaml_flag(fv_yaml_optional(root, "negate"), &about->negate, err));
    FV_TRY(fv_yaml_number(fv_yaml_optional(root, "occupied_thresh"), 0, 1, &about->occupied_thresh,
                          err));
    FV_TRY(fv_yaml_number(fv_yaml_optional(root, "free_thresh"), 0, about->occupied_thresh,
                          &about->free_thresh, err));
    return read_mode(fv_yaml_optional(root, "mode"), &about->mode, err);
}

static fv_status decode_png(const fv_bytes *bytes, fv_image *picture, fv_image *alpha,
                            fv_error *err) {
    fv_codec_header header;
    FV_TRY(fv_png_header(bytes, &header, err));
    FV_TRY(fv_grid_check_size(header.width, header.height, err));
    FV_TRY(fv_png_decode(bytes, picture, err));
    return fv_png_decode_alpha(bytes, alpha, err);
}

static fv_status read_picture(const char *path, fv_image *picture, fv_image *alpha, fv_error *err) {
    static const char png_magic[] = "\x89PNG";
    FV_SCOPED(fv_bytes_free) fv_bytes bytes = {0};
    FV_TRY(fv_file_read(path, LARGEST_PICTURE_FILE, &bytes, err));
    fv_status status;
    if (fv_is_pgm(&bytes))
        status = fv_pgm_decode(&bytes, picture, err);
    else if (bytes.size >= strlen(png_magic) && !memcmp(bytes.data, png_magic, strlen(png_magic)))
        status = decode_png(&bytes, picture, alpha, err);
    else
        status = fv_fail(err, FV_ERR_FORMAT, "not a PGM or PNG picture; save it as one of those");
    if (status != FV_OK) fv_error_prefix(err, "%s", path);
    return status;
}

static double occupancy_of(const description *about, int grey) {
    return (about->negate ? grey : UINT8_MAX - grey) / (double)UINT8_MAX;
}

static bool unknown_would_be_free(const description *about) {
    return about->mode == MODE_TRINARY && !about->negate &&
           occupancy_of(about, GREY_UNKNOWN) < about->free_thresh;
}

static int8_t cell_of(const description *about, int grey) {
    if (about->mode == MODE_RAW) return (int8_t)(grey <= 100 ? grey : FV_CELL_UNKNOWN);
    if (grey == GREY_UNKNOWN && unknown_would_be_free(about)) return FV_CELL_UNKNOWN;
    double occupancy = occupancy_of(about, grey);
    if (occupancy > about->occupied_thresh) return 100;
    if (occupancy < about->free_thresh) return 0;
    if (about->mode == MODE_TRINARY) return FV_CELL_UNKNOWN;
    double span = about->occupied_thresh - about->free_thresh;
    return (int8_t)(1 + lrint(span > 0 ? 98 * (occupancy - about->free_thresh) / span : 0));
}

/* Gives the grid thresholds that sort its cells as the file's thresholds do. */
static void set_thresholds(const description *about, fv_grid *map) {
    const double slack = 1e-6;
    if (about->mode == MODE_SCALE) {
        map->occupied_above = 99;
        map->free_below = 1;
    } else if (about->mode == MODE_RAW) {
        map->occupied_above = (int)floor(100 * about->occupied_thresh + slack);
        map->free_below = (int)ceil(100 * about->free_thresh - slack);
    }
}

/* Returns whether any pixel has the grey that stands for unknown. A pixel that is not opaque stays
 * unknown: that is how ROS saves unknown space in scale mode. */
static bool fill_cells(const description *about, const fv_image *picture, const fv_image *alpha,
                       fv_grid *map) {
    int8_t cells[GREYS];
    for (int grey = 0; grey < GREYS; grey++) cells[grey] = cell_of(about, grey);
    bool has_unknown = false;
    for (int y = 0; y < map->height; y++) {
        const uint8_t *pixel = fv_image_row(picture, map->height - 1 - y);
        const uint8_t *opacity = alpha->pixels ? fv_image_row(alpha, map->height - 1 - y) : NULL;
        for (int x = 0; x < map->width; x++, pixel += picture->channels) {
            if (opacity && opacity[x] < UINT8_MAX) continue;
            int grey = picture->channels == 1 ? *pixel : (pixel[0] + pixel[1] + pixel[2]) / 3;
            map->cells[fv_grid_index(map, (fv_cell){x, y})] = cells[grey];
            has_unknown |= grey == GREY_UNKNOWN;
        }
    }
    return has_unknown;
}

fv_status fv_map_load(const char *path, fv_grid *map, fv_error *warning, fv_error *err) {
    *map = (fv_grid){0};
    if (warning) warning->message[0] = '\0';
    if (fv_is_photo_file(path))
        return fv_fail(err, FV_ERR_FORMAT, "%s: this is a picture; give the map's .yaml file",
                       path);
    FV_SCOPED(fv_yaml_close) fv_yaml *file = NULL;
    fv_yaml_node root;
    FV_TRY(fv_yaml_open(path, &file, &root, err));
    FV_OWNED char *picture_path = NULL;
    FV_TRY(fv_yaml_path(fv_yaml_get(root, "image"), &picture_path, err));
    description about;
    FV_TRY(read_description(root, &about, err));

    FV_SCOPED(fv_image_free) fv_image picture = {0};
    FV_SCOPED(fv_image_free) fv_image alpha = {0};
    fv_pose2 origin = {about.origin[0], about.origin[1], about.origin[2]};
    fv_status status = read_picture(picture_path, &picture, &alpha, err);
    if (status == FV_OK)
        status = fv_grid_create(picture.width, picture.height, about.resolution, origin, map, err);
    if (status != FV_OK) {
        fv_yaml_blame(fv_yaml_get(root, "image"), err);
        return status;
    }
    set_thresholds(&about, map);
    if (fill_cells(&about, &picture, &alpha, map) && unknown_would_be_free(&about)) {
        fv_error_set(warning,
                     "with free_thresh %g, unknown space (grey 205) would read as free; it is "
                     "kept unknown. Set free_thresh to %g for other programs",
                     about.free_thresh, FREE_THRESH);
        fv_yaml_blame(fv_yaml_get(root, "free_thresh"), warning);
    }
    return FV_OK;
}

fv_status fv_map_image_path(const char *path, char **image_path, fv_error *err) {
    FV_SCOPED(fv_yaml_close) fv_yaml *file = NULL;
    fv_yaml_node root;
    FV_TRY(fv_yaml_open(path, &file, &root, err));
    return fv_yaml_path(fv_yaml_get(root, "image"), image_path, err);
}

fv_status fv_map_spare_file(const char *map, const char *file, fv_error *err) {
    if (!fv_file_has_content(file)) return FV_OK;
    FV_SCOPED(fv_yaml_close) fv_yaml *earlier = NULL;
    fv_yaml_node root;
    fv_status status = fv_yaml_open(map, &earlier, &root, err);
    if (status == FV_OK) status = read_description(root, &(description){0}, err);
    if (status == FV_OK || status == FV_ERR_MEMORY) return status;
    return fv_fail(err, FV_ERR_EXISTS,
                   "%s: it exists, and is no part of an earlier map; move it, or choose another "
                   "name for the map",
                   file);
}

fv_status fv_map_to_image(const fv_grid *map, fv_image *grey, fv_error *err) {
    static const uint8_t greys[] = {
        [FV_UNKNOWN] = GREY_UNKNOWN, [FV_FREE] = GREY_FREE, [FV_OCCUPIED] = GREY_OCCUPIED};
    FV_TRY(fv_grid_check(map, err));
    FV_TRY(fv_image_alloc(map->width, map->height, 1, grey, err));
    for (int y = 0; y < map->height; y++) {
        uint8_t *row = fv_image_row(grey, map->height - 1 - y);
        for (int x = 0; x < map->width; x++) row[x] = greys[fv_grid_at(map, (fv_cell){x, y})];
    }
    return FV_OK;
}

static fv_status save_picture(const char *path, const fv_grid *map, fv_error *err) {
    FV_SCOPED(fv_image_free) fv_image grey = {0};
    FV_SCOPED(fv_bytes_free) fv_bytes bytes = {0};
    FV_TRY(fv_map_to_image(map, &grey, err));
    FV_TRY(fv_pgm_encode(&grey, &bytes, err));
    return fv_file_write(path, &bytes, err);
}

fv_status fv_map_save(const char *path, const fv_grid *map, fv_error *err) {
    if (fv_path_ends_with(path, ".pgm"))
        return fv_fail(err, FV_ERR_ARGUMENT, "%s: name the map's .yaml file, not its picture",
                       path);
    FV_OWNED char *picture_path = fv_format("%.*s.pgm", fv_path_stem_length(path), path);
    if (!picture_path) return fv_out_of_memory(err);
    FV_OWNED char *picture_name = fv_yaml_quote(fv_path_name(picture_path));
    if (!picture_name) return fv_out_of_memory(err);

    FV_TRY(fv_map_spare_file(path, path, err));
    FV_TRY(fv_map_spare_file(path, picture_path, err));
    FV_TRY(save_picture(picture_path, map, err));
    FV_USE_DECIMAL_POINT;
    FV_OWNED char *text = fv_format("image: %s\nmode: trinary\nresolution: %.9g\n"
                                    "origin: [%.6f, %.6f, %.6f]\nnegate: 0\n"
                                    "occupied_thresh: %g\nfree_thresh: %g\n",
                                    picture_name, map->resolution, map->origin.x, map->origin.y,
                                    map->origin.yaw, OCCUPIED_THRESH, FREE_THRESH);
    if (!text) return fv_out_of_memory(err);
    return fv_file_write(path, &(fv_bytes){(uint8_t *)text, strlen(text)}, err);
}

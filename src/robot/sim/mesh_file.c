#include "robot/sim/mesh_file.h"

#include "base/module.h"
#include "robot/sim/assimp/importer.h"
#include "robot/sim/mesh_header.h"

#include <fovea/photo.h>

#include <string.h>

enum { MAX_TEXTURE_SIDE = 2048 };

typedef struct {
    fv_solid *solid;
    const char *path;
} import;

static fv_status read_texture(const import *job, const fv_mesh_part *part, fv_photo *photo,
                              fv_error *err) {
    if (part->picture)
        return fv_photo_decode(part->picture, part->picture_size, MAX_TEXTURE_SIDE, photo, err);
    int folder = part->picture_path[0] == '/' ? 0 : (int)(fv_path_name(job->path) - job->path);
    FV_OWNED char *path = fv_format("%.*s%s", folder, job->path, part->picture_path);
    if (!path) return fv_out_of_memory(err);
    for (char *slash = strchr(path + folder, '\\'); slash; slash = strchr(slash, '\\'))
        *slash = '/';
    return fv_photo_read(path, MAX_TEXTURE_SIDE, photo, err);
}

static fv_status add_part(void *context, const fv_mesh_part *part, fv_error *err) {
    const import *job = context;
    fv_solid *solid = job->solid;
    fv_surface surface = {FV_NO_TEXTURE, part->colour, 0.05f};
    if (!solid->bare && (part->picture || part->picture_path)) {
        FV_SCOPED(fv_photo_free) fv_photo photo = {0};
        fv_status status = read_texture(job, part, &photo, err);
        if (status != FV_OK) {
            fv_error_prefix(err, "%s: its texture", job->path);
            return status;
        }
        surface.texture = fv_solid_texture(solid, &photo.picture);
        surface.tint = (fv_point3){1, 1, 1};
    }
    fv_solid_cover(solid, surface);
    size_t first = solid->point_count;
    for (size_t i = 0; i < part->point_count; i++) {
        fv_point3 place = part->texture_points ? part->texture_points[i] : (fv_point3){0};
        fv_point3 normal =
            isfinite(fv_length3(part->normals[i])) ? part->normals[i] : (fv_point3){0};
        if (!(fv_length3(part->points[i]) + fv_length3(place) < 1e6f))
            return fv_fail(err, FV_ERR_FORMAT, "%s: point %zu is not a sane number", job->path, i);
        fv_solid_point(solid, part->points[i], (fv_corner){normal, place.x, place.y});
    }
    for (size_t i = 0; i < part->triangle_count; i++) {
        const uint32_t *corners = part->triangles[i].corners;
        fv_solid_triangle(solid, first + corners[0], first + corners[1], first + corners[2]);
    }
    return fv_solid_check(solid, err);
}

static fv_status add_file(fv_solid *solid, const char *path, bool z_up, fv_error *err) {
    static const fv_pose3 y_up = {.x = {1, 0, 0}, .y = {0, 0, 1}, .z = {0, -1, 0}};
    FV_TRY(fv_mesh_check_header(path, err));
    const fv_importer_module *importer;
    FV_TRY(fv_module_load("assimp", "fv_assimp", (const void **)&importer, err));
    size_t first_point = solid->point_count, first_triangle = solid->triangle_count;
    fv_pose3 place = solid->frame;
    solid->frame = z_up ? FV_POSE3_IDENTITY : y_up;
    FV_TRY(importer->read(path, add_part, &(import){solid, path}, err));
    if (solid->triangle_count == first_triangle)
        return fv_fail(err, FV_ERR_FORMAT, "%s: it holds no triangles", path);

    fv_point3 low, high;
    fv_solid_bounds(solid, first_point, &low, &high);
    fv_point3 foot = {(low.x + high.x) / 2, (low.y + high.y) / 2, low.z};
    for (size_t i = first_point; i < solid->point_count; i++) {
        solid->points[i] = fv_pose3_to_world(&place, fv_subtract3(solid->points[i], foot));
        solid->corners[i].normal = fv_pose3_turn(&place, solid->corners[i].normal);
    }
    solid->frame = place;
    fv_solid_piece(solid, first_triangle);
    return fv_solid_check(solid, err);
}

void fv_solid_mesh_file(fv_solid *solid, const char *path, bool z_up) {
    if (solid->status != FV_OK) return;
    fv_error cause;
    solid->status = add_file(solid, path, z_up, &cause);
    if (solid->status != FV_OK) solid->error = cause;
}

fv_status fv_mesh_file_size(const char *path, fv_point3 *size, fv_error *err) {
    FV_SCOPED(fv_solid_free) fv_solid solid = fv_solid_empty(0, true);
    FV_TRY(add_file(&solid, path, fv_mesh_is_z_up(path), err));
    fv_point3 low, high;
    fv_solid_bounds(&solid, 0, &low, &high);
    *size = fv_subtract3(high, low);
    return FV_OK;
}

/* Assimp also claims endings that other files beside a mesh have, such as .xml and .zip. */
static bool is_mesh_file(const char *path) {
    static const char *const endings[] = {".glb", ".gltf", ".obj", ".ply", ".stl",
                                          ".dae", ".fbx",  ".3ds", ".off"};
    for (size_t i = 0; i < FV_COUNT(endings); i++)
        if (fv_path_ends_with(path, endings[i])) return true;
    return false;
}

fv_status fv_mesh_files_list(const char *folder, fv_paths *paths, fv_error *err) {
    return fv_folder_list(folder, is_mesh_file, paths, err);
}

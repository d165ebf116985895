#include "robot/sim/mesh_header.h"

#include "base/maths.h"
#include "io/file.h"
#include "robot/sim/solid.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_FILE_BYTES = 1 << 30, HEADER_BYTES = 4096, STL_COUNT_AT = 80, STL_FACE_BYTES = 50 };

typedef struct {
    uint64_t points, faces;
} counts;

static uint64_t number_after(const char *text, const char *words) {
    const char *at = strstr(text, words);
    return at ? strtoull(at + strlen(words), NULL, 10) : 0;
}

/* Zeros, for the formats that declare nothing at their start. */
static counts declared_in(const char *header, size_t file_size) {
    if (strncmp(header, "ply", strlen("ply")) == 0)
        return (counts){number_after(header, "\nelement vertex "),
                        number_after(header, "\nelement face ")};
    if (strncmp(header, "OFF", strlen("OFF")) == 0) {
        char *rest;
        uint64_t points = strtoull(header + strlen("OFF"), &rest, 10);
        return (counts){points, strtoull(rest, NULL, 10)};
    }
    uint32_t stored;
    memcpy(&stored, header + STL_COUNT_AT, sizeof stored);
    uint64_t faces = le32toh(stored);
    bool is_stl = file_size == STL_COUNT_AT + sizeof stored + STL_FACE_BYTES * faces;
    return (counts){.faces = is_stl ? faces : 0};
}

fv_status fv_mesh_check_header(const char *path, fv_error *err) {
    const uint64_t least_bytes_each = 3;
    struct stat file;
    if (stat(path, &file) != 0) return FV_OK; /* Reading it will say why. */
    size_t size = (size_t)file.st_size;
    FV_TRY(fv_file_check_size(path, size, MAX_FILE_BYTES, err));
    char header[HEADER_BYTES + 1] = "";
    fv_file_peek(path, header, HEADER_BYTES);
    counts declared = declared_in(header, size);
    if (FV_MAX(declared.faces, declared.points / 3) > FV_MAX_TRIANGLES)
        return fv_fail(err, FV_ERR_LIMIT,
                       "%s: it is bigger than a world's %d triangles; use a coarser mesh", path,
                       FV_MAX_TRIANGLES);
    if (least_bytes_each * (declared.points + declared.faces) > size)
        return fv_fail(err, FV_ERR_FORMAT, "%s: the mesh is cut short; copy it again", path);
    return FV_OK;
}

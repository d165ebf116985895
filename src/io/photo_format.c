#include "io/photo_format.h"

#include "base/maths.h"
#include "io/file.h"

#include <ctype.h>
#include <string.h>

enum { SIGNATURE_BYTES = 16 };

#define SIGNATURE(format, offset, text)                                                            \
    { format, offset, sizeof(text) - 1, text }

static const struct {
    fv_photo_format format;
    size_t offset, size;
    const char *text;
} signatures[] = {
    SIGNATURE(FV_PHOTO_JPEG, 0, "\xff\xd8"), SIGNATURE(FV_PHOTO_PNG, 0, "\x89PNG"),
    SIGNATURE(FV_PHOTO_HEIF, 4, "ftyphei"),  SIGNATURE(FV_PHOTO_HEIF, 4, "ftyphev"),
    SIGNATURE(FV_PHOTO_HEIF, 4, "ftypmif1"), SIGNATURE(FV_PHOTO_HEIF, 4, "ftypmsf1"),
    SIGNATURE(FV_PHOTO_HEIF, 4, "ftypavif"), SIGNATURE(FV_PHOTO_WEBP, 8, "WEBP"),
    SIGNATURE(FV_PHOTO_TIFF, 0, "II*\0"),    SIGNATURE(FV_PHOTO_TIFF, 0, "MM\0*"),
    SIGNATURE(FV_PHOTO_GIF, 0, "GIF8"),
};

static const char *const photo_endings[] = {".jpg",  ".jpeg", ".png", ".heic", ".heif",
                                            ".avif", ".webp", ".tif", ".tiff", ".gif",
                                            ".ppm",  ".pgm",  ".bmp", ".jxl"};

fv_photo_format fv_photo_format_of(const fv_bytes *bytes) {
    const uint8_t *data = bytes->data;
    for (size_t i = 0; i < FV_COUNT(signatures); i++)
        if (bytes->size >= signatures[i].offset + signatures[i].size &&
            memcmp(data + signatures[i].offset, signatures[i].text, signatures[i].size) == 0)
            return signatures[i].format;
    if (bytes->size > 2 && data[0] == 'P' && data[1] >= '1' && data[1] <= '6' && isspace(data[2]))
        return FV_PHOTO_PNM;
    return FV_NOT_A_PHOTO;
}

/* By content it is like a phone's JPEG, which has more pictures after the first too. */
bool fv_is_mjpeg_name(const char *path) {
    return fv_path_ends_with(path, ".mjpeg") || fv_path_ends_with(path, ".mjpg");
}

bool fv_is_photo_file(const char *path) {
    if (fv_is_mjpeg_name(path)) return false;
    uint8_t start[SIGNATURE_BYTES];
    size_t size = fv_file_peek(path, start, sizeof start);
    return fv_photo_format_of(&(fv_bytes){start, size}) != FV_NOT_A_PHOTO;
}

bool fv_is_photo_name(const char *path) {
    for (size_t i = 0; i < FV_COUNT(photo_endings); i++)
        if (fv_path_ends_with(path, photo_endings[i])) return true;
    return false;
}

bool fv_is_drawing_name(const char *path) {
    static const char *const endings[] = {".show.png", ".find.jpg", ".attend.jpg", ".match.jpg"};
    for (size_t i = 0; i < FV_COUNT(endings); i++)
        if (fv_path_ends_with(path, endings[i])) return true;
    return false;
}

bool fv_is_folder_photo(const char *path) {
    if (fv_path_ends_with(path, FV_MASK_ENDING) || fv_is_drawing_name(path)) return false;
    return fv_is_photo_name(path) ? !fv_is_folder(path) : fv_is_photo_file(path);
}

bool fv_starts_like_video(const fv_bytes *bytes) {
    const uint8_t *start = bytes->data;
    return bytes->size >= FV_VIDEO_SIGNATURE_BYTES &&
           (memcmp(start + 4, "ftyp", 4) == 0 || memcmp(start, "\x1a\x45\xdf\xa3", 4) == 0 ||
            memcmp(start + 8, "AVI ", 4) == 0);
}

#include "io/maps/pgm.h"

#include "image/image.h"
#include "mapping/grid.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { MAGIC_LENGTH = 2, LARGEST_NUMBER = 1 << 24 };

typedef struct {
    const uint8_t *at, *end;
} cursor;

bool fv_is_pgm(const fv_bytes *bytes) {
    return bytes->size >= MAGIC_LENGTH && bytes->data[0] == 'P' &&
           (bytes->data[1] == '2' || bytes->data[1] == '5');
}

/* The next decimal number, after any spaces and comments; or -1. */
static int next_number(cursor *text) {
    for (bool comment = false; text->at < text->end; text->at++) {
        comment = *text->at == '#' || (comment && *text->at != '\n' && *text->at != '\r');
        if (!comment && !isspace(*text->at)) break;
    }
    if (text->at == text->end || !isdigit(*text->at)) return -1;
    int number = 0;
    while (text->at < text->end && isdigit(*text->at) && number < LARGEST_NUMBER)
        number = 10 * number + (*text->at++ - '0');
    return number < LARGEST_NUMBER ? number : -1;
}

static int next_binary(cursor *bytes, size_t sample_size) {
    int sample = *bytes->at++;
    return sample_size == 2 ? sample << 8 | *bytes->at++ : sample;
}

fv_status fv_pgm_decode(const fv_bytes *bytes, fv_image *grey, fv_error *err) {
    *grey = (fv_image){0};
    cursor in = {bytes->data + MAGIC_LENGTH, bytes->data + bytes->size};
    int width = next_number(&in);
    int height = next_number(&in);
    int white = next_number(&in);
    if (width < 1 || height < 1 || white < 1 || white > UINT16_MAX || in.at == in.end)
        return fv_fail(err, FV_ERR_FORMAT, "the PGM header is damaged");
    FV_TRY(fv_grid_check_size(width, height, err));
    in.at++;

    bool plain = bytes->data[1] == '2';
    size_t sample_size = !plain && white > UINT8_MAX ? 2 : 1;
    if ((size_t)(in.end - in.at) < (size_t)width * (size_t)height * sample_size)
        return fv_fail(err, FV_ERR_FORMAT, "the picture is cut short of its %d x %d pixels", width,
                       height);
    FV_TRY(fv_image_alloc(width, height, 1, grey, err));
    for (size_t i = 0; i < fv_image_area(grey); i++) {
        int sample = plain ? next_number(&in) : next_binary(&in, sample_size);
        if (sample < 0 || sample > white) {
            fv_image_free(grey);
            return fv_fail(err, FV_ERR_FORMAT, "pixel %zu is missing, or is not from 0 to %d", i,
                           white);
        }
        grey->pixels[i] = (uint8_t)((sample * UINT8_MAX + white / 2) / white);
    }
    return FV_OK;
}

fv_status fv_pgm_encode(const fv_image *grey, fv_bytes *bytes, fv_error *err) {
    char header[40];
    size_t start =
        (size_t)snprintf(header, sizeof header, "P5\n%d %d\n255\n", grey->width, grey->height);
    *bytes = (fv_bytes){.data = fv_alloc(start + fv_image_area(grey), 1)};
    if (!bytes->data) return fv_out_of_memory(err);
    memcpy(bytes->data, header, start);
    bytes->size = start;
    for (int y = 0; y < grey->height; y++, bytes->size += (size_t)grey->width)
        memcpy(bytes->data + bytes->size, fv_image_row(grey, y), (size_t)grey->width);
    return FV_OK;
}

#include "io/frames.h"

#include "base/maths.h"
#include "image/mask.h"
#include "image/resize.h"
#include "io/file.h"
#include "io/photo_format.h"

#include <string.h>

struct fv_frames {
    char *input;
    const fv_input *held;
    fv_paths photos; /* Empty unless the input is a folder. */
    size_t next;
    int max_side;
};

static fv_status list_photos(fv_frames *frames, fv_error *err) {
    if (!frames->input) return fv_out_of_memory(err);
    if (frames->held || !fv_is_folder(frames->input)) return FV_OK;
    FV_TRY(fv_folder_list(frames->input, fv_is_folder_photo, &frames->photos, err));
    if (frames->photos.count) return FV_OK;
    return fv_fail(err, FV_ERR_NOT_FOUND,
                   "%s: the folder holds no pictures; those in its subfolders do not count",
                   frames->input);
}

fv_status fv_frames_open(const char *input, const fv_input *held, int max_side, fv_frames **frames,
                         fv_error *err) {
    *frames = fv_alloc(1, sizeof **frames);
    if (!*frames) return fv_out_of_memory(err);
    **frames = (fv_frames){.input = fv_duplicate_text(input), .held = held, .max_side = max_side};
    fv_status status = list_photos(*frames, err);
    if (status != FV_OK) fv_frames_close(frames);
    return status;
}

void fv_frames_close(fv_frames **frames) {
    if (!*frames) return;
    fv_free((*frames)->input);
    fv_paths_free(&(*frames)->photos);
    fv_free(*frames);
    *frames = NULL;
}

size_t fv_frames_count(const fv_frames *frames) {
    return FV_MAX(frames->photos.count, 1);
}

fv_status fv_frames_next(fv_frames *frames, fv_frame *frame, bool *found, fv_error *err) {
    *frame = (fv_frame){0};
    *found = frames->next < fv_frames_count(frames);
    if (!*found) return FV_OK;
    frame->in_folder = frames->photos.count > 0;
    frame->index = frames->next++;
    frame->max_side = frames->max_side;
    frame->held = frames->held;
    frame->path =
        fv_duplicate_text(frame->in_folder ? frames->photos.items[frame->index] : frames->input);
    return frame->path ? FV_OK : fv_out_of_memory(err);
}

/* A picture that is small enough is borrowed, with its mask. */
static fv_status take_picture(const fv_input *held, int max_side, fv_photo *photo, fv_error *err) {
    const fv_image *picture = &held->picture, *mask = &held->mask;
    FV_TRY(fv_image_check(picture, err));
    int side = FV_MAX(picture->width, picture->height);
    if (max_side <= 0 || side <= max_side) {
        *photo = (fv_photo){*picture, *mask, picture->width, picture->height};
        return FV_OK;
    }
    *photo = (fv_photo){.full_width = picture->width, .full_height = picture->height};
    float factor = (float)max_side / (float)side;
    FV_TRY(fv_resize_by(picture, factor, &photo->picture, err));
    if (!mask->pixels) return FV_OK;
    FV_TRY(fv_image_check(mask, err));
    FV_TRY(fv_resize_by(mask, factor, &photo->mask, err));
    fv_mask_harden(&photo->mask);
    return FV_OK;
}

fv_status fv_frame_load(fv_frame *frame, fv_error *err) {
    if (frame->photo.picture.pixels) return FV_OK;
    const fv_input *held = frame->held;
    if (!held) return fv_photo_read(frame->path, frame->max_side, &frame->photo, err);
    fv_status status =
        held->picture.pixels
            ? take_picture(held, frame->max_side, &frame->photo, err)
            : fv_photo_decode(held->data, held->size, frame->max_side, &frame->photo, err);
    if (status == FV_OK) return FV_OK;
    fv_photo_free(&frame->photo);
    fv_error_prefix(err, "%s", frame->path);
    return status;
}

static int brightest_channel(const fv_image *image, size_t pixel) {
    const uint8_t *at = image->pixels + pixel * (size_t)image->channels;
    return image->channels == 1 ? at[0] : FV_MAX(FV_MAX(at[0], at[1]), at[2]);
}

/* Tools mark the object with 1, with 255 or with a colour, so the cut is at half the brightest. */
static fv_status threshold(const fv_image *painted, fv_image *mask, bool *empty, fv_error *err) {
    FV_TRY(fv_image_alloc(painted->width, painted->height, 1, mask, err));
    int brightest = 0;
    for (size_t i = 0; i < fv_image_area(mask); i++) {
        mask->pixels[i] = (uint8_t)brightest_channel(painted, i);
        brightest = FV_MAX(brightest, mask->pixels[i]);
    }
    for (size_t i = 0; i < fv_image_area(mask); i++)
        mask->pixels[i] = 2 * mask->pixels[i] > brightest ? UINT8_MAX : 0;
    *empty = brightest == 0;
    return FV_OK;
}

const fv_input *fv_input_named(fv_inputs inputs, const char *name) {
    for (size_t i = 0; i < inputs.count; i++)
        if (strcmp(inputs.items[i].name, name) == 0) return &inputs.items[i];
    return NULL;
}

/* `painted` stays empty if there is no such file. */
static fv_status read_mask(const fv_frame *frame, const char *path, fv_photo *painted,
                           fv_error *err) {
    if (!frame->held)
        return fv_path_exists(path) ? fv_photo_read(path, frame->max_side, painted, err) : FV_OK;
    const fv_input *file = fv_input_named(frame->beside, path);
    if (!file) return FV_OK;
    fv_status status = fv_photo_decode(file->data, file->size, frame->max_side, painted, err);
    if (status != FV_OK) fv_error_prefix(err, "%s", path);
    return status;
}

fv_status fv_frame_load_mask(fv_frame *frame, fv_error *err) {
    if (frame->held && frame->held->picture.pixels) return FV_OK;
    const int stems[] = {fv_path_stem_length(frame->path), (int)strlen(frame->path)};
    const char *const endings[] = {FV_MASK_ENDING, ".mask.PNG", ".MASK.PNG"};
    FV_OWNED char *path = NULL;
    FV_SCOPED(fv_photo_free) fv_photo painted = {0};
    for (size_t i = 0; i < FV_COUNT(stems) * FV_COUNT(endings) && !painted.picture.pixels; i++) {
        fv_free(path);
        path = fv_format("%.*s%s", stems[i % FV_COUNT(stems)], frame->path,
                         endings[i / FV_COUNT(stems)]);
        if (!path) return fv_out_of_memory(err);
        FV_TRY(read_mask(frame, path, &painted, err));
    }
    if (!painted.picture.pixels) return FV_OK;
    fv_photo *photo = &frame->photo;
    if (painted.full_width != photo->full_width || painted.full_height != photo->full_height)
        return fv_fail(
            err, FV_ERR_FORMAT, "%s: the mask is %d x %d, but must have its photo's size, %d x %d",
            path, painted.full_width, painted.full_height, photo->full_width, photo->full_height);
    FV_SCOPED(fv_image_free) fv_image resized = {0};
    FV_TRY(fv_resize(painted.mask.pixels ? &painted.mask : &painted.picture, photo->picture.width,
                     photo->picture.height, &resized, err));
    bool empty;
    fv_image_free(&photo->mask);
    FV_TRY(threshold(&resized, &photo->mask, &empty, err));
    if (empty)
        return fv_fail(err, FV_ERR_FORMAT, "%s: the mask is all black; paint the object white",
                       path);
    return FV_OK;
}

void fv_frame_free(fv_frame *frame) {
    fv_free(frame->path);
    if (!frame->held || frame->photo.picture.pixels != frame->held->picture.pixels)
        fv_photo_free(&frame->photo);
    *frame = (fv_frame){0};
}

/* Learns one object from a photo, and finds it in another.
 *
 *     cc find.c -o find $(pkg-config --cflags --libs fovea)
 *     ./find things.fovea mug mug.jpg kitchen.jpg */
#include <fovea/fovea.h>

#include <stdio.h>

static fv_status learn(fv_memory *memory, const char *name, const char *path, fv_error *err) {
    fv_recognition_options options = fv_recognition_defaults();
    fv_photo photo = {0};
    fv_lesson *lesson = NULL;
    size_t views;
    fv_status status = fv_photo_read(path, FV_RECOGNITION_MAX_SIDE, &photo, err);
    fv_example example = {.picture = &photo.picture,
                          .mask = photo.mask.pixels ? &photo.mask : NULL};
    if (status == FV_OK) status = fv_lesson_create(&example, 1, &options, &lesson, err);
    if (status == FV_OK) status = fv_lesson_teach(lesson, memory, name, &views, err);
    fv_lesson_destroy(lesson);
    fv_photo_free(&photo);
    return status;
}

static fv_status find(fv_memory *memory, const char *path, fv_error *err) {
    fv_recognition_options options = fv_recognition_defaults();
    fv_photo photo = {0};
    fv_recognizer *recognizer = NULL;
    fv_detections found = {0};
    fv_status status = fv_photo_read(path, FV_RECOGNITION_MAX_SIDE, &photo, err);
    if (status == FV_OK) status = fv_recognizer_create(memory, &options, &recognizer, err);
    if (status == FV_OK) status = fv_find(recognizer, &photo.picture, NULL, &found, err);
    for (size_t i = 0; i < found.count; i++) {
        fv_box box = fv_photo_box_to_full(&photo, found.items[i].box);
        printf("%s at %.0f,%.0f,%.0f,%.0f with score %.2f\n", found.items[i].object, box.x, box.y,
               box.w, box.h, found.items[i].score);
    }
    fv_detections_free(&found);
    fv_recognizer_destroy(recognizer);
    fv_photo_free(&photo);
    return status;
}

int main(int argc, char **argv) {
    if (argc != 5) {
        fprintf(stderr, "usage: %s MEMORY NAME PHOTO SCENE\n", argv[0]);
        return 2;
    }
    fv_error err;
    fv_memory *memory = NULL;
    fv_status status = fv_memory_open(argv[1], FV_MEMORY_CREATE, &memory, &err);
    if (status == FV_OK) status = learn(memory, argv[2], argv[3], &err);
    if (status == FV_OK) status = find(memory, argv[4], &err);
    fv_memory_close(memory);
    if (status != FV_OK) fprintf(stderr, "%s\n", err.message);
    return status != FV_OK;
}

/* The C API's time for one fv_find, with a warm recogniser and a decoded picture.
 *
 *     bench-find MEMORY PHOTO
 *
 * For each line of its input it finds once, and prints seconds, CPU seconds and the count found. So
 * shells.py can take turns with it. $FOVEA_FEATURES applies. */
#include "base/clock.h"
#include "base/error.h"

#include <fovea/photo.h>
#include <fovea/session.h>

#include <stdio.h>

static fv_status serve(const fv_recognizer *recognizer, const fv_image *scene, fv_error *err) {
    while (getchar() != EOF) {
        double wall = fv_steady_time(), cpu = fv_clock_seconds(CLOCK_PROCESS_CPUTIME_ID);
        fv_detections found;
        FV_TRY(fv_find(recognizer, scene, NULL, &found, err));
        size_t count = found.count;
        fv_detections_free(&found);
        printf("%.6f %.6f %zu\n", fv_steady_time() - wall,
               fv_clock_seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu, count);
        fflush(stdout);
    }
    return FV_OK;
}

int main(int argc, char **argv) {
    fv_error err = {"usage: bench-find MEMORY PHOTO"};
    fv_photo photo = {0};
    fv_recognizer *recognizer = NULL;
    bool good = argc == 3 && fv_photo_read(argv[2], 0, &photo, &err) == FV_OK &&
                fv_job_recognizer(&(fv_job){.memory = argv[1]}, &recognizer, &err) == FV_OK &&
                serve(recognizer, &photo.picture, &err) == FV_OK;
    if (!good) fprintf(stderr, "%s\n", err.message);
    if (recognizer) fv_recognizer_destroy(recognizer);
    fv_photo_free(&photo);
    return !good;
}

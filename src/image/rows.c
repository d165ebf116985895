#include "image/rows.h"

#include "base/maths.h"
#include "base/parallel.h"

enum { PIXELS_PER_BAND = 1 << 15 };

typedef struct {
    void (*task)(void *context, int y);
    void *context;
    size_t height, band_rows;
} row_loop;

static void run_band(void *context, size_t band) {
    const row_loop *loop = context;
    size_t top = band * loop->band_rows, bottom = FV_MIN(top + loop->band_rows, loop->height);
    for (size_t y = top; y < bottom; y++) loop->task(loop->context, (int)y);
}

void fv_for_each_row(const fv_image *image, void (*task)(void *context, int y), void *context) {
    row_loop loop = {task, context, (size_t)image->height,
                     fv_divide_up(PIXELS_PER_BAND, (size_t)image->width)};
    fv_parallel_for(fv_divide_up(loop.height, loop.band_rows), run_band, &loop);
}

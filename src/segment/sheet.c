#include "segment/sheet.h"

#include "base/maths.h"

static const float SAME_COLOUR = 6;

float fv_sheet_distance(const fv_sheet *sheet, const fv_lab *lab, size_t pixel) {
    return sqrtf(fv_square(lab->l.values[pixel] - sheet->l) +
                 fv_square(lab->a.values[pixel] - sheet->a) +
                 fv_square(lab->b.values[pixel] - sheet->b));
}

bool fv_sheet_find(const fv_lab *lab, const float *rim, fv_sheet *sheet) {
    size_t width = (size_t)lab->l.width, count = fv_plane_area(&lab->l);
    const size_t corners[] = {0, width - 1, count - width, count - 1};
    *sheet = (fv_sheet){0};
    for (size_t i = 0; i < FV_COUNT(corners); i++) {
        sheet->l += lab->l.values[corners[i]] / 4;
        sheet->a += lab->a.values[corners[i]] / 4;
        sheet->b += lab->b.values[corners[i]] / 4;
    }
    for (size_t i = 0; i < FV_COUNT(corners); i++)
        if (fv_sheet_distance(sheet, lab, corners[i]) > SAME_COLOUR) return false;
    int majority = 0;
    for (size_t p = 0; p < count; p++)
        if (rim[p] > 0) majority += fv_sheet_distance(sheet, lab, p) < SAME_COLOUR ? 1 : -1;
    return majority > 0;
}

/* A sheet, wall or table of one colour that reaches all four corners. */
#pragma once

#include "image/colour.h"

#include <stdbool.h>

typedef struct {
    float l, a, b;
} fv_sheet;

/** False if the corners differ, or most of the pixels where `rim` is over 0 have another colour. */
bool fv_sheet_find(const fv_lab *lab, const float *rim, fv_sheet *sheet);

/** In Lab units. */
float fv_sheet_distance(const fv_sheet *sheet, const fv_lab *lab, size_t pixel);

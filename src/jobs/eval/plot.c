#include "jobs/eval/plot.h"

#include "base/maths.h"
#include "io/sketch.h"

#include <fovea/photo.h>

#include <ctype.h>
#include <string.h>

enum {
    WIDTH = 1000,
    HEIGHT = 560,
    GRID_LINES = 5,
    MOST_LABELS = 20,
    TITLE = 20,
    LETTER = 14,
    SMALL_LETTER = 12
};
enum { PAPER = 0xffffff, INK = 0x222222, GRID = 0xdddddd };

static const fv_box AXES = {64, 104, WIDTH - 94, HEIGHT - 184};
/* Grey, then two of Okabe and Ito's colours, which colour-blind readers can tell apart. */
static const uint32_t COLOURS[FV_TABLE_COLUMNS] = {0x8c8c8c, 0xe69f00, 0x0072b2};
/* A letter's usual width, over its height. */
static const float LETTER_ASPECT = 0.58f;

static void write_at(fv_sketch *sketch, float x, float y, float size, const char *text) {
    fv_sketch_add(sketch, (fv_shape){FV_SHAPE_TEXT, {x, y, 0, size}, INK, .text = text});
}

static void write_centred(fv_sketch *sketch, float x, float y, float size, const char *text) {
    write_at(sketch, x - LETTER_ASPECT * size * (float)strlen(text) / 2, y, size, text);
}

static void write_number(fv_sketch *sketch, float x, float y, float size, double value) {
    char text[16];
    snprintf(text, sizeof text, value < 10 ? "%.2g" : "%.0f", value);
    write_centred(sketch, x, y, size, text);
}

/* The value at the top of the axis. */
static double top_of(const fv_table *table, int measure) {
    if (!table->faint) return table->unit ? table->most : 100;
    double most = 1;
    for (size_t i = 0; i < table->row_count; i++)
        for (int c = 0; c < FV_TABLE_COLUMNS; c++)
            most = fmax(most, table->rows[i].values[c][measure]);
    return GRID_LINES * ceil(most / GRID_LINES);
}

static float height_of(double share) {
    return AXES.y + AXES.h * (1 - (float)share);
}

static float middle_of(const fv_table *table, size_t row) {
    return AXES.x + AXES.w * ((float)row + 0.5f) / (float)table->row_count;
}

static void draw_heading(fv_sketch *sketch, const fv_table *table, int measure) {
    const float margin = 20, legend_top = 56, legend_step = 160;
    char text[160];
    snprintf(text, sizeof text, "%s%s", table->title, table->composed ? " (composed)" : "");
    write_at(sketch, margin, margin, TITLE, text);
    snprintf(text, sizeof text, "%s, %s", table->measures[measure],
             table->unit ? table->unit : "%");
    *text = (char)toupper(*text);
    write_at(sketch, margin, legend_top, LETTER, text);
    for (int c = 0; c < FV_TABLE_COLUMNS; c++) {
        fv_box swatch = {WIDTH - (float)(FV_TABLE_COLUMNS - c) * legend_step, legend_top, LETTER,
                         LETTER};
        fv_sketch_add(sketch, (fv_shape){FV_SHAPE_BOX, swatch, .colour = COLOURS[c]});
        write_at(sketch, swatch.x + 1.5f * LETTER, legend_top, LETTER, table->columns[c]);
    }
}

static void draw_axes(fv_sketch *sketch, const fv_table *table, double top) {
    for (int i = 0; i <= GRID_LINES; i++) {
        fv_box line = {AXES.x, height_of((double)i / GRID_LINES), AXES.w, 0};
        fv_sketch_add(sketch, (fv_shape){FV_SHAPE_LINE, line, i ? GRID : INK, .stroke = 1});
        write_number(sketch, AXES.x - 1.5f * LETTER, line.y - LETTER / 2.0f, LETTER,
                     top * i / GRID_LINES);
    }
    for (size_t i = 0; i < table->row_count; i += fv_divide_up(table->row_count, MOST_LABELS)) {
        char words[sizeof table->rows->label],
            *rest = memcpy(words, table->rows[i].label, sizeof words);
        for (int line = 0; rest; line++)
            write_centred(sketch, middle_of(table, i),
                          height_of(0) + LETTER * (0.5f + 1.2f * (float)line), LETTER,
                          strsep(&rest, " "));
    }
    write_centred(sketch, AXES.x + AXES.w / 2, HEIGHT - 2 * LETTER, LETTER, table->row_heading);
}

static void draw_bars(fv_sketch *sketch, const fv_table *table, int column, int measure) {
    float width = AXES.w / (float)table->row_count / (FV_TABLE_COLUMNS + 0.8f);
    double top = top_of(table, measure);
    for (size_t i = 0; i < table->row_count; i++) {
        double value = table->rows[i].values[column][measure];
        if (isnan(value)) continue;
        float left = middle_of(table, i) + width * ((float)column - FV_TABLE_COLUMNS / 2.0f);
        fv_box bar = {left, height_of(value / top), width - 2,
                      height_of(0) - height_of(value / top)};
        fv_sketch_add(sketch, (fv_shape){FV_SHAPE_BOX, bar, .colour = COLOURS[column]});
        write_number(sketch, left + bar.w / 2, bar.y - 1.3f * SMALL_LETTER, SMALL_LETTER, value);
    }
}

static void draw_curve(fv_sketch *sketch, const fv_table *table, int column, int measure) {
    /* Earlier curves are heavier, so that they show under a later one that coincides. */
    float radius = 7 - 1.5f * (float)column, last_x = NAN, last_y = NAN;
    double top = top_of(table, measure);
    if (table->row_count > MOST_LABELS) radius = 4;
    for (size_t i = 0; i < table->row_count; i++) {
        float x = middle_of(table, i), y = height_of(table->rows[i].values[column][measure] / top);
        fv_box dot = {x - radius, y - radius, 2 * radius, 2 * radius};
        fv_box line = {x, y, last_x - x, last_y - y};
        if (!isnan(y))
            fv_sketch_add(sketch, (fv_shape){FV_SHAPE_ELLIPSE, dot, .colour = COLOURS[column]});
        if (!isnan(line.h))
            fv_sketch_add(sketch,
                          (fv_shape){FV_SHAPE_LINE, line, COLOURS[column], .stroke = radius / 2});
        last_x = x, last_y = y;
    }
}

fv_status fv_plot(const fv_table *table, int measure, const char *path, fv_error *err) {
    FV_SCOPED(fv_sketch_free) fv_sketch sketch = {0};
    fv_sketch_add(&sketch, (fv_shape){FV_SHAPE_BOX, {0, 0, WIDTH, HEIGHT}, .colour = PAPER});
    draw_heading(&sketch, table, measure);
    draw_axes(&sketch, table, top_of(table, measure));
    for (int c = 0; c < FV_TABLE_COLUMNS; c++)
        (table->curves ? draw_curve : draw_bars)(&sketch, table, c, measure);
    FV_SCOPED(fv_image_free) fv_image picture = {0};
    FV_TRY(fv_image_create(WIDTH, HEIGHT, 3, &picture, err));
    FV_TRY(fv_sketch_paint(&sketch, NULL, &picture, err));
    return fv_photo_write(path, &picture, err);
}

/* One experiment's figures, with what they say of the paper's claims. */
#pragma once

#include "jobs/eval/study.h"

#include <fovea/descriptor.h>

enum {
    FV_TABLE_COLUMNS = 3,
    FV_TABLE_MEASURES = 3,
    FV_TABLE_ROWS = 64,
    FV_TABLE_REMARKS = 5,
};

typedef struct {
    char label[FV_DESCRIPTOR_NAME_MAX + 1];
    size_t trials;
    double values[FV_TABLE_COLUMNS][FV_TABLE_MEASURES]; /**< Or NAN. */
} fv_table_row;

/** The paper says that `more` exceeds `less`. */
typedef struct {
    const char *text;
    double more, less;
} fv_claim;

/** Lists of strings and claims end at the first NULL, or when they are full. */
typedef struct {
    const char *name; /**< In JSON, in the CSV and in its plots' names. */
    const char *title;
    bool composed;
    const char *columns[FV_TABLE_COLUMNS], *measures[FV_TABLE_MEASURES];
    const char *row_heading;
    /** What the values count, if they are not percentages; and the most that they can be. */
    const char *unit;
    double most;
    bool faint;  /**< A plot's axis reaches only as high as its values. */
    bool curves; /**< The rows lie on an axis, so each measure is plotted as lines. */
    int bars;    /**< Else this measure is plotted, as bars. */
    fv_table_row rows[FV_TABLE_ROWS];
    size_t row_count;
    const char *notes[FV_TABLE_REMARKS];
    fv_claim claims[FV_TABLE_REMARKS];
    size_t claims_rest_on; /**< So many trials; 0 for those of the smallest row. */
} fv_table;

/** Its values are all NAN. */
fv_table_row *fv_table_add_row(fv_table *table, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/** Sends the table as a result, draws its plots and adds it to the report. */
fv_status fv_table_publish(const fv_study *study, const fv_table *table, fv_error *err);

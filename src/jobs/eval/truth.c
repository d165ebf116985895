#include "jobs/eval/truth.h"

#include "base/maths.h"
#include "base/number.h"
#include "memory/spelling.h"

#include <csv.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { IMAGE, OBJECT, X, Y, W, H, FIELDS };
enum { MOST_BYTES = 16 << 20, MOST_COLUMNS = 64, LONGEST_FIELD = 512, MOST_PER_SCENE = 1000 };

static const char *const headings[FIELDS] = {"image", "object", "x", "y", "w", "h"};

typedef struct {
    fv_data_set *set;
    size_t row, column;
    bool has_header;
    size_t columns[FIELDS];
    char cells[MOST_COLUMNS][LONGEST_FIELD];
    fv_status status;
    fv_error *err;
} reader;

/* A title may stand above it. */
static bool read_header(reader *in, size_t count) {
    for (int field = 0; field < FIELDS; field++) {
        size_t at = 0;
        while (at < count && strcasecmp(in->cells[at], headings[field]) != 0) at++;
        if (at == count) return false;
        in->columns[field] = at;
    }
    return true;
}

static fv_status read_box(const reader *in, fv_box *box, fv_error *err) {
    double numbers[FIELDS];
    for (int field = X; field <= H; field++) {
        const char *text = in->cells[in->columns[field]];
        if (!fv_parse_number(text, &numbers[field]) || !(fabs(numbers[field]) < FV_MAX_PIXELS) ||
            (field >= W && numbers[field] <= 0))
            return fv_fail(err, FV_ERR_FORMAT, "%s is \"%s\", expected pixels, such as 12 or 12.5",
                           headings[field], text);
    }
    *box = (fv_box){(float)numbers[X], (float)numbers[Y], (float)numbers[W], (float)numbers[H]};
    return FV_OK;
}

/* A name with no folder is an unknown object, so a slip of case would spoil the figures unseen. */
static fv_status check_case(const fv_data_set *set, const fv_set_object *named, fv_error *err) {
    for (size_t i = 0; !named->teach && !named->test && i < set->count; i++)
        if (set->objects[i].teach && strcasecmp(set->objects[i].name, named->name) == 0)
            return fv_fail(err, FV_ERR_FORMAT, "\"%s\" is \"%s\" in teach/; write both alike",
                           named->name, set->objects[i].name);
    return FV_OK;
}

static fv_status read_instance(const reader *in, fv_error *err) {
    const char *image = in->cells[in->columns[IMAGE]];
    fv_set_instance instance = {0};
    FV_TRY(read_box(in, &instance.box, err));
    FV_TRY(fv_data_set_object(in->set, in->cells[in->columns[OBJECT]], &instance.object, err));
    FV_TRY(check_case(in->set, &in->set->objects[instance.object], err));
    for (size_t i = 0; i < in->set->scenes.count; i++) {
        fv_set_scene *scene = &in->set->scenes.items[i];
        if (!fv_name_same(fv_path_name(scene->path), fv_path_name(image))) continue;
        if (scene->count < MOST_PER_SCENE) return fv_set_scene_add(scene, instance, err);
        return fv_fail(err, FV_ERR_LIMIT, "%s has over %d boxes", image, MOST_PER_SCENE);
    }
    return fv_fail(err, FV_ERR_NOT_FOUND, "there is no photo \"%s\" in scenes/", image);
}

static void take_cell(void *text, size_t length, void *context) {
    reader *in = context;
    if (in->column < MOST_COLUMNS)
        snprintf(in->cells[in->column++], LONGEST_FIELD, "%.*s", (int)length, (char *)text);
}

static void take_row(int ending, void *context) {
    (void)ending;
    reader *in = context;
    bool empty = true;
    for (size_t i = 0; i < in->column; i++) empty = empty && !*in->cells[i];
    if (in->status == FV_OK) in->row++;
    if (!in->has_header)
        in->has_header = read_header(in, in->column);
    else if (!empty && in->status == FV_OK)
        in->status = read_instance(in, in->err);
    while (in->column) *in->cells[--in->column] = '\0';
}

static fv_status parse(const fv_bytes *bytes, unsigned char separator, reader *in) {
    static const uint8_t byte_order_mark[] = {0xef, 0xbb, 0xbf};
    size_t skipped = sizeof byte_order_mark;
    if (bytes->size < skipped || memcmp(bytes->data, byte_order_mark, skipped) != 0) skipped = 0;
    struct csv_parser parser;
    csv_init(&parser, CSV_APPEND_NULL);
    csv_set_delim(&parser, separator);
    in->row = 0;
    csv_parse(&parser, bytes->data + skipped, bytes->size - skipped, take_cell, take_row, in);
    bool failed = csv_error(&parser) || csv_fini(&parser, take_cell, take_row, in);
    csv_free(&parser);
    return failed ? fv_out_of_memory(in->err) : in->status;
}

fv_status fv_truth_read(const char *path, fv_data_set *set, fv_error *err) {
    FV_SCOPED(fv_bytes_free) fv_bytes bytes = {0};
    FV_TRY(fv_file_read(path, MOST_BYTES, &bytes, err));
    FV_OWNED reader *in = fv_alloc_zero(1, sizeof *in);
    if (!in) return fv_out_of_memory(err);
    in->set = set;
    in->err = err;
    for (const char *separator = ",;\t"; *separator; separator++) {
        fv_status status = parse(&bytes, (unsigned char)*separator, in);
        if (status != FV_OK) fv_error_prefix(err, "%s: row %zu", path, in->row);
        if (status != FV_OK || in->has_header) return status;
    }
    return fv_fail(err, FV_ERR_FORMAT,
                   "%s: expected UTF-8 text with the header image,object,x,y,w,h", path);
}

/* The few JSON values that the server makes itself. Each gives NULL if memory runs out. */
#pragma once

#include <fovea/image.h>

#include <jansson.h>

/** Text that need not be UTF-8, such as a message that quotes a request. */
json_t *web_json_text(const char *text);

/** Rounded to three decimals. */
json_t *web_json_number(double value);

json_t *web_json_box(fv_box box);

/** {"width", "height", "runs"}: the runs of pixels outside and inside in turn, row after row. */
json_t *web_json_mask(const fv_image *mask);

/** Free the text with free. */
char *web_json_dump(const json_t *json);

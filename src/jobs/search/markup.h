/* Writing HTML and SVG. A failure to write shows in ferror. */
#pragma once

#include "base/alloc.h"

#include <stdio.h>

/** Text that stays text, between tags or in a quoted attribute. */
void fv_markup_text(FILE *out, const char *text);

/** A JPEG file as a URL that holds it. */
void fv_markup_jpeg(FILE *out, const fv_bytes *jpeg);

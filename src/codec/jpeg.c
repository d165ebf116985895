#include "codec/codec.h"

#include "image/image.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#include <jerror.h>
#include <jpeglib.h>
#include <libexif/exif-data.h>

enum {
    EXIF_MARKER = JPEG_APP0 + 1,
    PROFILE_MARKER = JPEG_APP0 + 2,
    MAX_SCANS = 500,
    MAX_SHRINK = 8
};

/* libjpeg reports failure through a handler that must not return. */
typedef struct {
    struct jpeg_error_mgr handlers;
    jmp_buf escape;
    fv_error *err;
} trap;

static void escape(j_common_ptr codec) {
    trap *failure = (trap *)codec->err;
    char cause[JMSG_LENGTH_MAX];
    codec->err->format_message(codec, cause);
    fv_error_set(failure->err, "%s", cause);
    longjmp(failure->escape, 1);
}

/* libjpeg only warns of missing data, and makes up grey pixels in its place. */
static void escape_if_pixels_are_lost(j_common_ptr codec, int level) {
    (void)level;
    int code = codec->err->msg_code;
    if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
        code == JWRN_MUST_RESYNC)
        escape(codec);
}

/* A tiny progressive file can ask for thousands of passes over a huge picture. */
static void escape_if_endless(j_common_ptr codec) {
    if (((j_decompress_ptr)codec)->input_scan_number > MAX_SCANS)
        ERREXIT(codec, JERR_BAD_PROG_SCRIPT);
}

static struct jpeg_error_mgr *set_trap(trap *failure, fv_error *err) {
    jpeg_std_error(&failure->handlers);
    failure->handlers.error_exit = escape;
    failure->handlers.emit_message = escape_if_pixels_are_lost;
    failure->err = err;
    return &failure->handlers;
}

typedef struct {
    struct jpeg_compress_struct codec;
    trap failure;
    unsigned char *data;
    unsigned long size;
} encoder;

static fv_status compress(encoder *work, const fv_image *image, int quality) {
    j_compress_ptr codec = &work->codec;
    if (setjmp(work->failure.escape)) return FV_ERR_LIMIT;
    jpeg_create_compress(codec);
    jpeg_mem_dest(codec, &work->data, &work->size);
    codec->image_width = (JDIMENSION)image->width;
    codec->image_height = (JDIMENSION)image->height;
    codec->input_components = image->channels;
    codec->in_color_space = image->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(codec);
    jpeg_set_quality(codec, quality, TRUE);
    codec->comp_info[0].h_samp_factor = codec->comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(codec, TRUE);
    while (codec->next_scanline < codec->image_height)
        jpeg_write_scanlines(codec, &(JSAMPROW){fv_image_row(image, (int)codec->next_scanline)}, 1);
    jpeg_finish_compress(codec);
    return FV_OK;
}

fv_status fv_jpeg_encode(const fv_image *image, int quality, fv_bytes *bytes, fv_error *err) {
    *bytes = (fv_bytes){0};
    FV_TRY(fv_image_check(image, err));
    encoder work = {0};
    work.codec.err = set_trap(&work.failure, err);
    fv_status status = compress(&work, image, quality);
    /* Only this call tells us which buffer libjpeg had grown into when it failed. */
    if (status != FV_OK && work.codec.dest) work.codec.dest->term_destination(&work.codec);
    jpeg_destroy_compress(&work.codec);
    if (status == FV_OK) {
        bytes->data = fv_duplicate(work.data, work.size, 1);
        bytes->size = bytes->data ? work.size : 0;
        if (!bytes->data) status = fv_out_of_memory(err);
    }
    free(work.data);
    return status;
}

typedef struct {
    struct jpeg_decompress_struct codec;
    struct jpeg_progress_mgr progress;
    trap failure;
} decoder;

static void close_decoder(decoder *work) {
    jpeg_destroy_decompress(&work->codec);
}

static fv_status explain_failure(const decoder *work, fv_error *err) {
    if (work->failure.handlers.msg_code == JERR_OUT_OF_MEMORY) return fv_out_of_memory(err);
    fv_error_prefix(err, "the JPEG is damaged or cut short");
    return FV_ERR_FORMAT;
}

static fv_status open_decoder(decoder *work, const fv_bytes *bytes, fv_error *err) {
    work->codec.err = set_trap(&work->failure, err);
    if (setjmp(work->failure.escape)) return explain_failure(work, err);
    jpeg_create_decompress(&work->codec);
    work->progress.progress_monitor = escape_if_endless;
    work->codec.progress = &work->progress;
    jpeg_mem_src(&work->codec, bytes->data, bytes->size);
    jpeg_save_markers(&work->codec, EXIF_MARKER, UINT16_MAX);
    jpeg_save_markers(&work->codec, PROFILE_MARKER, UINT16_MAX);
    jpeg_read_header(&work->codec, TRUE);
    return FV_OK;
}

fv_status fv_jpeg_header(const fv_bytes *bytes, fv_codec_header *header, fv_error *err) {
    FV_SCOPED(close_decoder) decoder work = {0};
    FV_TRY(open_decoder(&work, bytes, err));
    J_COLOR_SPACE space = work.codec.out_color_space;
    *header = (fv_codec_header){(int)work.codec.image_width, (int)work.codec.image_height,
                                space == JCS_RGB || space == JCS_GRAYSCALE};
    return FV_OK;
}

static fv_status read_orientation(jpeg_saved_marker_ptr marker, fv_jpeg_notes *notes,
                                  fv_error *err) {
    ExifData *exif = exif_data_new_from_data(marker->data, marker->data_length);
    if (!exif) return fv_out_of_memory(err);
    const ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= sizeof(ExifShort))
        notes->orientation = exif_get_short(entry->data, exif_data_get_byte_order(exif));
    exif_data_unref(exif);
    return FV_OK;
}

static fv_status read_notes(decoder *work, fv_jpeg_notes *notes, fv_error *err) {
    if (setjmp(work->failure.escape)) return explain_failure(work, err);
    jpeg_read_icc_profile(&work->codec, &notes->profile, &notes->profile_size);
    for (jpeg_saved_marker_ptr marker = work->codec.marker_list; marker; marker = marker->next)
        if (marker->marker == EXIF_MARKER && !notes->orientation)
            FV_TRY(read_orientation(marker, notes, err));
    return FV_OK;
}

void fv_jpeg_notes_free(fv_jpeg_notes *notes) {
    free(notes->profile);
    *notes = (fv_jpeg_notes){0};
}

static fv_status decompress(decoder *work, fv_image *image, fv_error *err) {
    j_decompress_ptr codec = &work->codec;
    if (setjmp(work->failure.escape)) {
        fv_image_free(image);
        return explain_failure(work, err);
    }
    jpeg_calc_output_dimensions(codec);
    FV_TRY(fv_image_alloc((int)codec->output_width, (int)codec->output_height,
                          codec->num_components, image, err));
    jpeg_start_decompress(codec);
    while (codec->output_scanline < codec->output_height)
        jpeg_read_scanlines(codec, &(JSAMPROW){fv_image_row(image, (int)codec->output_scanline)},
                            1);
    return FV_OK;
}

int fv_jpeg_shrink_for(int side, int max_side) {
    /* A JPEG halves almost for free, so one that comes out this near to the limit is left there. */
    const double min_share_of_side = 0.9;
    int shrink = 1;
    while (shrink < MAX_SHRINK && side > shrink * max_side &&
           side >= 2 * shrink * max_side * min_share_of_side)
        shrink *= 2;
    return shrink;
}

fv_status fv_jpeg_decode_shrunk(const fv_bytes *bytes, int shrink, fv_image *image,
                                fv_jpeg_notes *notes, fv_error *err) {
    *image = (fv_image){0};
    FV_SCOPED(close_decoder) decoder work = {0};
    FV_TRY(open_decoder(&work, bytes, err));
    if (notes) FV_TRY(read_notes(&work, notes, err));
    work.codec.scale_num = 1;
    work.codec.scale_denom = (unsigned)shrink;
    return decompress(&work, image, err);
}

fv_status fv_jpeg_decode(const fv_bytes *bytes, fv_image *image, fv_error *err) {
    return fv_jpeg_decode_shrunk(bytes, 1, image, NULL, err);
}

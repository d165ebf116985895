/* A region's log odds of being an object are a weighted sum of a few measures, most of which
 * compare it with a frame around its box. None depends on the other regions, so scores compare
 * between pictures. The weights are rounded from a logistic regression: see docs/attention.md. */
#include "attention/objectness.h"

#include "base/alloc.h"
#include "base/box.h"
#include "base/maths.h"

static const struct {
    float box_colour, own_colour, saliency, saliency_contrast, barrier, size, elongation, border;
    float bias;
} WEIGHTS = {.box_colour = 4.5f,
             .own_colour = 1.5f,
             .saliency = 0.5f,
             .saliency_contrast = 2,
             .barrier = 0.6f,
             .size = 1,
             .elongation = -0.6f,
             .border = -1.2f,
             .bias = -3.5f};

/* Added before a logarithm: values below these are all as good as 0. */
static const float FAINT_SALIENCY = 0.3f, FAINT_BARRIER = 3;
static const float MIN_EDGE = 4;        /* Below this lie shading and sensor noise. */
static const float FRAME_WIDTH = 0.3f;  /* Of the side of a square as large as the box. */
static const float AMPLE_SHARE = 0.15f; /* Of the picture: being larger earns nothing more. */
static const float MAX_ELONGATION = 4;  /* Being thinner costs nothing more. */
enum { MIN_FRAME_PIXELS = 2, BORDER_PIXELS = 2, SAMPLES_PER_SIDE = 16 };

typedef struct {
    float colours[FV_CUE_COLOURS];
    float count;
} histogram;

/* Over a region's own pixels. */
typedef struct {
    histogram histogram;
    float barrier;
    fv_box edges; /* Around those on an edge; empty if there are none. */
} contents;

/* Over the samples of a box, or of its frame. */
typedef struct {
    histogram histogram;
    float saliency;
} sampling;

static void include(fv_box *box, fv_box part) {
    if (part.w > 0) *box = box->w > 0 ? fv_box_union(*box, part) : part;
}

static void gather_contents(const fv_cues *cues, const fv_msers *msers, contents *all) {
    const float *barrier = cues->planes[FV_CUE_BARRIER].values;
    const float *edge = cues->planes[FV_CUE_EDGE].values;
    for (int y = 0, i = 0; y < cues->colours.height; y++)
        for (int x = 0; x < cues->colours.width; x++, i++) {
            if (msers->labels[i] < 0) continue;
            contents *own = &all[msers->labels[i]];
            own->histogram.colours[cues->colours.pixels[i]]++;
            own->barrier += barrier[i];
            if (edge[i] >= MIN_EDGE) include(&own->edges, (fv_box){(float)x, (float)y, 1, 1});
        }
    for (size_t i = msers->count; i-- > 0;) {
        all[i].histogram.count = (float)msers->items[i].area;
        if (msers->items[i].parent < 0) continue;
        contents *parent = &all[msers->items[i].parent];
        for (int c = 0; c < FV_CUE_COLOURS; c++)
            parent->histogram.colours[c] += all[i].histogram.colours[c];
        parent->barrier += all[i].barrier;
        include(&parent->edges, all[i].edges);
    }
}

/* Adds a rectangle of whole pixels. A large one is sampled on a grid. */
static void sample(const fv_cues *cues, fv_box box, sampling *sum) {
    box = fv_box_clip(box, cues->colours.width, cues->colours.height);
    int left = (int)box.x, top = (int)box.y, width = (int)box.w, height = (int)box.h;
    if (width < 1 || height < 1) return;
    int across = width / SAMPLES_PER_SIDE + 1, down = height / SAMPLES_PER_SIDE + 1;
    int samples = ((width - across / 2 - 1) / across + 1) * ((height - down / 2 - 1) / down + 1);
    float weight = fv_box_area(box) / (float)samples, total = 0;
    for (int y = top + down / 2; y < top + height; y += down) {
        const uint8_t *colours = fv_image_row(&cues->colours, y);
        const float *saliency = fv_plane_row(&cues->planes[FV_CUE_SALIENCY], y);
        for (int x = left + across / 2; x < left + width; x += across) {
            sum->histogram.colours[colours[x]] += weight;
            total += saliency[x];
        }
    }
    sum->saliency += weight * total;
    sum->histogram.count += fv_box_area(box);
}

static void sample_frame(const fv_cues *cues, fv_box box, sampling *frame) {
    float pad = FV_MAX(floorf(FRAME_WIDTH * sqrtf(fv_box_area(box))), MIN_FRAME_PIXELS);
    fv_box outer = fv_box_pad(box, pad);
    sample(cues, (fv_box){outer.x, outer.y, outer.w, pad}, frame);
    sample(cues, (fv_box){outer.x, box.y + box.h, outer.w, pad}, frame);
    sample(cues, (fv_box){outer.x, box.y, pad, box.h}, frame);
    sample(cues, (fv_box){box.x + box.w, box.y, pad, box.h}, frame);
}

/* The chi-squared distance: 0 for the same colours, 1 for none in common. */
static float colour_distance(const histogram *a, const histogram *b) {
    float shared = 0, a_unit = 1 / a->count, b_unit = 1 / b->count;
    for (int c = 0; c < FV_CUE_COLOURS; c++) {
        float p = a->colours[c] * a_unit, q = b->colours[c] * b_unit;
        if (p * q > 0) shared += 2 * p * q / (p + q);
    }
    return 1 - shared;
}

static float log_saliency(const sampling *part) {
    return logf(part->saliency / part->histogram.count + FAINT_SALIENCY);
}

static int sides_at_border(fv_box box, const fv_image *map) {
    return (box.x <= BORDER_PIXELS) + (box.x + box.w >= (float)(map->width - BORDER_PIXELS)) +
           (box.y <= BORDER_PIXELS) + (box.y + box.h >= (float)(map->height - BORDER_PIXELS));
}

static float score(const fv_cues *cues, const contents *own) {
    fv_box box = own->edges;
    if (box.w == 0) return 0;
    sampling inside = {0}, frame = {0};
    sample(cues, box, &inside);
    sample_frame(cues, box, &frame);
    if (frame.histogram.count == 0) return 0;
    float share = fv_box_area(box) / (float)fv_image_area(&cues->colours);
    float odds = WEIGHTS.bias +
                 WEIGHTS.box_colour * colour_distance(&inside.histogram, &frame.histogram) +
                 WEIGHTS.own_colour * colour_distance(&own->histogram, &frame.histogram) +
                 WEIGHTS.saliency * log_saliency(&inside) +
                 WEIGHTS.saliency_contrast * (log_saliency(&inside) - log_saliency(&frame)) +
                 WEIGHTS.barrier * logf(own->barrier / own->histogram.count + FAINT_BARRIER) +
                 WEIGHTS.size * logf(FV_MIN(share, AMPLE_SHARE)) +
                 WEIGHTS.elongation * fminf(fabsf(logf(box.w / box.h)), logf(MAX_ELONGATION)) +
                 WEIGHTS.border * (float)sides_at_border(box, &cues->colours);
    return 1 / (1 + expf(-odds));
}

fv_status fv_objectness(const fv_cues *cues, fv_msers *msers, float *scores, fv_error *err) {
    FV_OWNED contents *all = fv_alloc_zero(msers->count, sizeof *all);
    if (!all) return fv_out_of_memory(err);
    gather_contents(cues, msers, all);
    for (size_t i = 0; i < msers->count; i++) {
        scores[i] = score(cues, &all[i]);
        msers->items[i].box = all[i].edges;
    }
    return FV_OK;
}

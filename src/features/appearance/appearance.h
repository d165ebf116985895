/* How an object looks, as several cues that each compare by cosine. */
#pragma once

#include "features/appearance/appearance_kernels.h"
#include "features/appearance/histogram.h"

typedef enum {
    FV_CUE_COLOUR,    /**< Chroma and lightness, counted most in the middle. */
    FV_CUE_TRIM,      /**< The same, counted along edges, where small parts and print show. */
    FV_CUE_CHROMA,    /**< Chroma alone, which exposure does not change. */
    FV_CUE_HISTOGRAM, /**< The square roots of the 256-D descriptor. */
    FV_CUE_PATTERN,   /**< Local ternary patterns (Tan and Triggs, 2007), whatever their turn. */
    FV_CUE_SHAPE,     /**< Edge directions in 5 x 5 cells. */
    FV_CUE_SHADING,   /**< Where the object is lighter and darker. */
    FV_CUE_TONE,      /**< Lightness alone: all of colour that a grey picture keeps. */
    FV_CUE_VIVID,     /**< Chroma without the near greys, which look-alikes share. */
    FV_CUE_COUNT,
} fv_cue;

enum {
    FV_COLOUR_LEVELS = 5,
    FV_CHROMA_BINS = FV_CHROMA_SIDE * FV_CHROMA_SIDE,
    FV_COLOUR_BINS = FV_CHROMA_BINS * FV_COLOUR_LEVELS,
    FV_COLOUR_CUE = 848,
    FV_CHROMA_CUE = 176,
};

/** Each array is padded with zeros to a multiple of 16. */
typedef struct {
    /** At (u * FV_CHROMA_SIDE + v) * FV_COLOUR_LEVELS + level. */
    int16_t colour[FV_COLOUR_CUE], trim[FV_COLOUR_CUE];
    int16_t chroma[FV_CHROMA_CUE], vivid[FV_CHROMA_CUE];
    int16_t histogram[256], pattern[176], shape[208], shading[144], tone[16];
} fv_appearance;

/** Only the colour, trim, chroma and vivid cues. */
void fv_appearance_describe_colours(const fv_patch *patch, fv_appearance *appearance);

/** Also gives the 256-D descriptor as published. */
void fv_appearance_describe(const fv_patch *patch, fv_appearance *appearance,
                            fv_histogram *histogram);

const int16_t *fv_appearance_cue(const fv_appearance *appearance, fv_cue cue, size_t *length);

float fv_appearance_cosine(const fv_appearance *a, const fv_appearance *b, fv_cue cue);

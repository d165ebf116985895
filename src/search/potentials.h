/* Potential objects (paper B, V-C), and what is believed of each. */
#pragma once

#include "recognition/appraisal.h"
#include "search/place.h"

#include <fovea/search.h>

/** The least cosine between the colours of two views of one thing. */
#define FV_SAME_COLOURS 0.6f

typedef enum { FV_SEEN_WIDE, FV_SEEN_CLOSE, FV_SEEN_WAYS } fv_seen;

/** One bin of the histogram of viewing angles. */
typedef struct {
    float weight[FV_SEEN_WAYS],
        pixels[FV_SEEN_WAYS];            /**< Of its scores; and of its largest view. */
    uint16_t looks;                      /**< The close ones. */
    float tried_pixels, tried_elevation; /**< Of the best view that was tried for, had or not. */
} fv_side;

typedef struct {
    fv_place place;
    fv_side sides[FV_SEARCH_BINS];
    float *scores;   /**< Log-odds, by way, side and name. */
    float *promises; /**< By name: the log-odds that more looks could bring it to. */
    size_t leaning;  /**< The name that it is most like, or none. */
    fv_appearance appearance;
    float salience, likeness, freedom; /**< The highest of any view. */
    int visits, misses; /**< Trips made for it; and looks that found nothing there. */

    size_t recalled;  /**< The name that an earlier search found here, or none. */
    size_t verified;  /**< The name that it has proved to be, or none. */
    size_t hoped_for; /**< The name that gives it its worth, or none. */
    float worth;      /**< Of a new view, from 0 to 1. It is 0 unless it is among the N best. */
    bool superseded;  /**< It was a guess at the range of a thing that is now certain. */
    uint64_t last_picture;
    bool awaits_zoom;
    double seen_after; /**< The metres that the robot had driven when it last saw it. */

    fv_search_photo photo;
    float photo_score;
    bool circled;
    fv_search_photo *album;
    size_t album_count, album_capacity;
    uint64_t album_sides; /**< A bit for each side that it holds. */
} fv_potential;

/** Set `name_count`, `as_published` and `most`, and leave the rest zero. */
typedef struct {
    fv_potential *items;
    size_t count, capacity;
    size_t name_count;
    bool as_published;
    /** From 0 to 1. The less of the building is left, the likelier it is that a missing object is
     *  one of the things that were passed over. */
    float desperation;
    /** For each name, the places so far where a mere part of something has looked like it. */
    int decoys[FV_SEARCH_MAX_NAMES];
    int visits[FV_SEARCH_MAX_NAMES]; /**< Trips so far, by the name that they were made for. */
    int most;                        /**< The paper's N; 0 follows the scores. */
} fv_potentials;

void fv_potentials_free(fv_potentials *things);

fv_status fv_potentials_add(fv_potentials *things, const fv_place *place, size_t *index,
                            fv_error *err);

/** How ill a view fits as another of this thing, as by fv_place_misfit. `leaning` is the view's. */
float fv_potential_misfit(const fv_potentials *things, const fv_potential *thing,
                          const fv_pilot *pilot, const fv_place *seen,
                          const fv_appearance *appearance, size_t leaning);

/** Where it is in the frame of a base at this pose. */
static inline fv_point3 fv_potential_from_base(fv_pose2 base, const fv_potential *thing) {
    fv_pose3 frame = fv_pose3_lifted(base, 0);
    return fv_pose3_to_local(&frame, thing->place.position);
}

/** The bin of a bearing from the thing to the camera. */
static inline int fv_side_of(float bearing) {
    return fv_round(fv_wrap_angle(bearing) * (FV_SEARCH_BINS / (2 * FV_PI)) + FV_SEARCH_BINS) %
           FV_SEARCH_BINS;
}

/** How many sides apart two bins are, the short way round. */
static inline int fv_sides_apart(int first, int second) {
    int apart = first > second ? first - second : second - first;
    return FV_MIN(apart, FV_SEARCH_BINS - apart);
}

/* ---- Beliefs ---- */

/** Adds the scores of a view that spans so many pixels. */
void fv_potential_weigh(const fv_potentials *things, fv_potential *thing, fv_seen way, int side,
                        float pixels, const float *scores);

/** Takes over what is known of `other`, from the sides that it has not been seen from as well. */
void fv_potential_inherit(const fv_potentials *things, fv_potential *thing,
                          const fv_potential *other);

/** Brings its promises and leaning up to date with its scores, visits and misses. */
void fv_potential_reconsider(const fv_potentials *things, fv_potential *thing);

/** The log-odds that it is this object, by all its views. */
float fv_potential_score(const fv_potentials *things, const fv_potential *thing, size_t name);

/** Above 0 if it is proved to be this object, and the higher the surer. */
float fv_potential_proof(const fv_potentials *things, const fv_potential *thing, size_t name);

/** What to report: what its sides add up to once it is verified, and until then its score. */
float fv_potential_certainty(const fv_potentials *things, const fv_potential *thing, size_t name);

/** From 0 to 1: how far the building has shown that its furniture can pass for this object. */
float fv_potentials_suspicion(const fv_potentials *things, size_t name);

/** Whether it looks better from afar than what was verified as this object did from close by. */
bool fv_potential_challenges(const fv_potentials *things, const fv_potential *thing,
                             const fv_potential *verified);

/** How many sides it was seen from that lie well apart. */
int fv_potential_distinct_views(const fv_potential *thing, fv_seen way);

/** Whether it is worth another look for any of the wanted names. */
bool fv_potential_is_hopeful(const fv_potentials *things, const fv_potential *thing,
                             const bool *wanted);

/** The thing with the best score for a name, or none. */
size_t fv_potentials_leader(const fv_potentials *things, size_t name);

/** Sets every thing's worth. */
void fv_potentials_rank(fv_potentials *things, const bool *wanted);

/* One taught object, ready to be compared with. */
#pragma once

#include "features/nearest.h"
#include "recognition/description.h"
#include "recognition/terms.h"

/** Where a descriptor in an object's set came from. */
typedef struct {
    uint32_t view, point;
} fv_origin;

typedef struct {
    const char *name;
    fv_description *views;
    size_t view_count;
    bool grey;    /**< Every view is. */
    bool is_kind; /**< It was taught from like things in several colours. Needs DINOv2. */
    fv_descriptor_set *keypoints; /**< Of all views, with their surroundings. */
    fv_origin *origins;
    fv_evidence spread; /**< How like the other views each one is, on average; 0 with one view. */
} fv_known;

/** Works out the rest from `views`, which it owns. */
fv_status fv_known_prepare(fv_known *known, fv_error *err);
void fv_known_free(fv_known *known);

/** A cue's or a token's closeness is -log(1 - cosine + floor). */
extern const float fv_cue_floors[FV_CUE_COUNT];
#define FV_CLASS_TOKEN_FLOOR 0.15f
#define FV_PATCH_TOKEN_FLOOR 0.1f

/** By one cue, to the view that fits it best. A view is never compared with itself. */
float fv_known_closeness(const fv_known *known, const fv_look *look, fv_cue cue);

/** Sets all the terms that compare appearance. */
void fv_known_compare(const fv_known *known, const fv_look *look, fv_evidence *evidence);

/** Sets the terms that compare embeddings, with those of the views' `part`. */
void fv_known_compare_learned(const fv_known *known, const fv_embedding *embedding, fv_part part,
                              fv_evidence *evidence);

/** Both of the above, for another object's view or one of its own. */
fv_evidence fv_known_compare_view(const fv_known *known, const fv_description *view);

/** A quick cosine of an embedding with the view that is most like it. */
float fv_known_likeness(const fv_known *known, const fv_embedding *embedding, fv_part part);

/** The objects that one question is asked about. */
typedef struct {
    const fv_known **objects;
    size_t count;
    size_t left_out; /**< The memory's other objects, which the index has ruled out. */
} fv_shortlist;

/** The appearance terms that two good photos of one thing reach. */
fv_evidence fv_evidence_of_good_match(void);

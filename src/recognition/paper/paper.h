/* Recognition as the two papers published it, for FV_METHOD_PAPER. "A" is Rudinac et al., and "B"
 * is Forssen et al. docs/recognition.md lists what they leave open, and what is chosen here. */
#pragma once

#include "recognition/find/candidate.h"

typedef struct fv_paper_model fv_paper_model;

/** The recogniser's gallery and background must be ready. */
fv_status fv_paper_model_create(const fv_recognizer *recognizer, fv_paper_model **made,
                                fv_error *err);
void fv_paper_model_destroy(fv_paper_model *model);

/** A, II-A: the region of interest that stands out most, unless a box is given. */
fv_status fv_paper_look(const fv_picture *picture, fv_box box, fv_look *look, fv_error *err);

/** One observation's say on one object. */
typedef struct {
    int votes;
    float measures; /**< The sum of the voting views' distances, or of their SIFT matches. */
} fv_ballot;

/** A, II-F: the M nearest views vote. Writes a ballot for each of the gallery's objects. */
fv_status fv_paper_vote(const fv_recognizer *recognizer, const fv_look *look,
                        const fv_features *features, const fv_vectors *vectors, fv_ballot *ballots,
                        fv_error *err);

/** A, II-D and II-F: the object with the most votes, unless the observations are novel. */
fv_answer fv_paper_count(const fv_recognizer *recognizer, const fv_ballot *ballots,
                         size_t observations);

/** B, IV-A: the share of a taught view's features that match, and that agree on a similarity. */
typedef struct {
    float bag, geometric;
} fv_view_scores;

/** Scores a picture's features against each view of a recogniser that uses SIFT, in their order. */
fv_status fv_paper_score_views(const fv_recognizer *recognizer, const fv_features *features,
                               fv_view_scores *scores, fv_error *err);

/** Examines one region: by B's two scores with SIFT, which adds a candidate for each view that
 *  matches; else by A's recognition, which is also the one that can use a user's descriptor. */
fv_status fv_paper_examine(const fv_recognizer *recognizer, const fv_picture *scene,
                           const fv_features *features, fv_box box, fv_candidates *candidates,
                           fv_error *err);

/** Examines each salient region. */
fv_status fv_paper_find(const fv_recognizer *recognizer, const fv_picture *scene,
                        const fv_features *features, fv_candidates *candidates, fv_error *err);

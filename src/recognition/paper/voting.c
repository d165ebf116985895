/* Paper A, II-D and II-F: novelty detection, and active recognition by votes. */
#include "base/maths.h"
#include "recognition/paper/model.h"

#include <string.h>

fv_status fv_paper_vote(const fv_recognizer *recognizer, const fv_look *look,
                        const fv_features *features, const fv_vectors *vectors, fv_ballot *ballots,
                        fv_error *err) {
    const fv_paper_model *model = recognizer->paper;
    fv_histogram weighted = fv_paper_weigh(model, &look->histogram);
    FV_OWNED float *measures = fv_alloc(model->view_count, sizeof *measures);
    if (!measures) return fv_out_of_memory(err);
    for (size_t i = 0; i < model->view_count; i++)
        FV_TRY(fv_paper_measure(recognizer, model, &weighted, features, vectors, &model->views[i],
                                &measures[i], err));

    memset(ballots, 0, recognizer->gallery.all.count * sizeof *ballots);
    float sign = model->by_keypoints ? -1 : 1;
    for (size_t vote = 0; vote < model->votes; vote++) {
        size_t nearest = 0;
        for (size_t i = 1; i < model->view_count; i++)
            if (sign * measures[i] < sign * measures[nearest]) nearest = i;
        ballots[model->views[nearest].object].votes++;
        ballots[model->views[nearest].object].measures += measures[nearest];
        measures[nearest] = sign * INFINITY;
    }
    return FV_OK;
}

fv_answer fv_paper_count(const fv_recognizer *recognizer, const fv_ballot *ballots,
                         size_t observations) {
    const fv_paper_model *model = recognizer->paper;
    fv_shortlist objects = recognizer->gallery.all;
    fv_answer answer = {0};
    fv_ballot leader = {0};
    float total = 0, sign = model->by_keypoints ? -1 : 1;
    for (size_t i = 0; i < objects.count; i++) {
        fv_ballot own = {0};
        for (size_t o = 0; o < observations; o++) {
            own.votes += ballots[o * objects.count + i].votes;
            own.measures += ballots[o * objects.count + i].measures;
        }
        total += own.measures;
        bool nearer = sign * own.measures < sign * leader.measures;
        if (own.votes < leader.votes || (own.votes == leader.votes && !nearer)) continue;
        leader = own;
        answer.best = objects.objects[i]->name;
    }
    /* Eq. 10, over all observations. The score is one half at the threshold. */
    const float tiny = 1e-6f;
    float mean = total / (float)(model->votes * observations), limit = model->limit + tiny;
    answer.score = (model->by_keypoints ? mean : limit) / (mean + limit);
    if (answer.score >= recognizer->options.threshold) answer.object = answer.best;
    return answer;
}

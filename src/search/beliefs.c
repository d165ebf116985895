/* The paper ranks a thing by its best bag-of-features score, and trusts its first geometric match
 * (V-C, V-D). The default pools all views: those from one side are averaged, since they share their
 * errors, and those from different sides add up. */
#include "search/potentials.h"

#include "recognition/weights.h"

#include <string.h>

/* A view's weight grows with its area, up to this side in pixels. A quick score counts for less. */
static const float AMPLE_PIXELS = 160, QUICK_WEIGHT = 0.3f;
/* In log-odds: how far more looks may yet lift a score; and what a fruitless effort takes off. */
static const float HOPE = 2, HOPE_LOST_BY_A_CLOSE_LOOK = 1.5f, VISIT_COST = 0.4f, MISS_COST = 0.7f;
/* No promise below the first is followed up, less the second in desperation; nor one that trails
 * the best by the third. */
static const float LEAST_PROMISE = -1.5f, MOST_LIFT = 3, MOST_WEARINESS = 4, TRAILING = 3;
static const float RECALLED_PROMISE = 4;
/* The log-odds that its sides must add up to, for a thing to be trusted; and that one of them must
 * reach, since a look-alike is fairly like from all sides. */
static const float ENOUGH = 3.5f, CONVINCING = 2.4f;
/* Most things are not sought, so worth falls faster than the score. */
static const float KEENNESS = 1.5f;
enum { MOST_KEPT = 4, RECALL_VISITS = 2, PAPER_KEPT = 2, DISTINCT_SIDES = 2 };

static float *scores_of(const fv_potentials *things, const fv_potential *thing, fv_seen way,
                        int side) {
    return thing->scores + ((size_t)way * FV_SEARCH_BINS + (size_t)side) * things->name_count;
}

static float weight_of(float pixels) {
    return fv_square(FV_MIN(pixels / AMPLE_PIXELS, 1));
}

void fv_potential_weigh(const fv_potentials *things, fv_potential *thing, fv_seen way, int side,
                        float pixels, const float *scores) {
    fv_side *bin = &thing->sides[side];
    float *kept = scores_of(things, thing, way, side), weight = weight_of(pixels);
    for (size_t name = 0; name < things->name_count; name++)
        if (!things->as_published)
            kept[name] += (scores[name] - kept[name]) * weight / (bin->weight[way] + weight);
        else if (bin->weight[way] == 0 || scores[name] > kept[name])
            kept[name] = scores[name];
    bin->weight[way] += weight;
    bin->pixels[way] = FV_MAX(bin->pixels[way], pixels);
    if (way == FV_SEEN_CLOSE && bin->looks < UINT16_MAX) bin->looks++;
}

void fv_potential_inherit(const fv_potentials *things, fv_potential *thing,
                          const fv_potential *other) {
    for (int side = 0; side < FV_SEARCH_BINS; side++) {
        if (other->sides[side].weight[FV_SEEN_CLOSE] <= thing->sides[side].weight[FV_SEEN_CLOSE])
            continue;
        thing->sides[side] = other->sides[side];
        for (fv_seen way = 0; way < FV_SEEN_WAYS; way++)
            memcpy(scores_of(things, thing, way, side), scores_of(things, other, way, side),
                   things->name_count * sizeof *thing->scores);
    }
    fv_potential_reconsider(things, thing);
}

static float pooled(const fv_potentials *things, const fv_potential *thing, size_t name,
                    float close_weight) {
    float total = 0, weights = 0;
    for (fv_seen way = 0; way < FV_SEEN_WAYS; way++)
        for (int side = 0; side < FV_SEARCH_BINS; side++) {
            float weight = weight_of(thing->sides[side].pixels[way]) *
                           (way == FV_SEEN_CLOSE ? close_weight : QUICK_WEIGHT);
            total += weight * scores_of(things, thing, way, side)[name];
            weights += weight;
        }
    return weights > 0 ? total / weights : FV_LEAST_SCORE;
}

static float best_close(const fv_potentials *things, const fv_potential *thing, size_t name) {
    float best = FV_LEAST_SCORE;
    for (int side = 0; side < FV_SEARCH_BINS; side++)
        if (thing->sides[side].looks)
            best = fmaxf(best, scores_of(things, thing, FV_SEEN_CLOSE, side)[name]);
    return best;
}

float fv_potential_score(const fv_potentials *things, const fv_potential *thing, size_t name) {
    return things->as_published ? best_close(things, thing, name) : pooled(things, thing, name, 1);
}

int fv_potential_distinct_views(const fv_potential *thing, fv_seen way) {
    int count = 0, first = 0, last = 0;
    for (int side = 0; side < FV_SEARCH_BINS; side++) {
        bool apart = FV_MIN(side - last, fv_sides_apart(side, first)) >= DISTINCT_SIDES;
        if (thing->sides[side].weight[way] == 0 || (count > 0 && !apart)) continue;
        if (count == 0) first = side;
        last = side;
        count++;
    }
    return count;
}

/* Between its taught views the right object scores poorly, and so it does when half hidden. */
static float between_mean_and_best(const fv_potentials *things, const fv_potential *thing,
                                   size_t name) {
    float mean = fv_potential_score(things, thing, name);
    return (mean + fmaxf(best_close(things, thing, name), mean)) / 2;
}

float fv_potentials_suspicion(const fv_potentials *things, size_t name) {
    const float few = 2, many = 8;
    return FV_CLAMP(((float)things->decoys[name] - few) / (many - few), 0, 1);
}

/* A photo does not tell an object's size, and a cabinet may look just like a block. But few things
 * that people lose are as large as furniture. */
static float doubt_of_size(const fv_potential *thing) {
    const float usual_limit = 0.4f, for_each_doubling = 2.5f;
    if (!fv_place_is_certain(&thing->place)) return 0;
    return for_each_doubling * log2f(FV_MAX(fv_place_size(&thing->place) / usual_limit, 1));
}

bool fv_potential_challenges(const fv_potentials *things, const fv_potential *thing,
                             const fv_potential *verified) {
    const float gained_close_by = 1;
    return fv_potential_score(things, thing, verified->verified) + gained_close_by >
           best_close(things, verified, verified->verified);
}

/* Bad close looks only slowly outweigh a good start. */
static float promise_of(const fv_potentials *things, const fv_potential *thing, size_t name,
                        int close_views) {
    if (things->as_published) return best_close(things, thing, name);
    float by_all =
        between_mean_and_best(things, thing, name) + HOPE / sqrtf((float)(1 + close_views));
    float by_periphery =
        pooled(things, thing, name, 0) + HOPE - HOPE_LOST_BY_A_CLOSE_LOOK * (float)close_views;
    return FV_MAX(by_all, by_periphery) - VISIT_COST * (float)thing->visits -
           MISS_COST * (float)thing->misses - doubt_of_size(thing);
}

void fv_potential_reconsider(const fv_potentials *things, fv_potential *thing) {
    int close_views = fv_potential_distinct_views(thing, FV_SEEN_CLOSE);
    float best = FV_LEAST_SCORE;
    thing->leaning = FV_SEARCH_NONE;
    for (size_t name = 0; name < things->name_count; name++) {
        thing->promises[name] = promise_of(things, thing, name, close_views);
        if (name == thing->recalled && thing->visits < RECALL_VISITS)
            thing->promises[name] = RECALLED_PROMISE;
        float score = between_mean_and_best(things, thing, name);
        if (score <= best) continue;
        best = score;
        thing->leaning = name;
    }
}

/* The right object scores high in a large view, so a middling score there is no evidence. In a
 * small view it scores lower, and other things do not. */
static float allowance_for(float pixels) {
    const float small = 30, large = 100, for_small = 0.8f, for_large = -0.5f;
    float smallness = FV_CLAMP((large - pixels) / (large - small), 0, 1);
    return for_large + smallness * (for_small - for_large);
}

float fv_potential_certainty(const fv_potentials *things, const fv_potential *thing, size_t name) {
    if (things->as_published || thing->verified != name)
        return fv_potential_score(things, thing, name);
    return fv_potential_proof(things, thing, name) + ENOUGH;
}

float fv_potential_proof(const fv_potentials *things, const fv_potential *thing, size_t name) {
    const float further_side = 0.8f, bad_side = 0.2f, most_against = -1.2f;
    if (things->as_published) return best_close(things, thing, name);
    bool counted[FV_SEARCH_BINS] = {0};
    const float among_decoys = 0.6f;
    float margin = doubt_of_size(thing) + among_decoys * fv_potentials_suspicion(things, name);
    float total = 0, against = 0;
    for (int views = 0;; views++) {
        int best = -1;
        float most = -INFINITY;
        for (int side = 0; side < FV_SEARCH_BINS; side++) {
            if (counted[side] || !thing->sides[side].looks) continue;
            float odds = scores_of(things, thing, FV_SEEN_CLOSE, side)[name] +
                         allowance_for(thing->sides[side].pixels[FV_SEEN_CLOSE]) - margin;
            if (odds <= most) continue;
            most = odds;
            best = side;
        }
        if (best < 0) return total + FV_MAX(against, most_against) - ENOUGH;
        if (views == 0 && most + margin < CONVINCING) return most - ENOUGH;
        if (most < 0) against += bad_side * most;
        if (most > 0) total += views ? further_side * most : most;
        for (int side = 0; side < FV_SEARCH_BINS; side++)
            counted[side] |= fv_sides_apart(side, best) < DISTINCT_SIDES;
    }
}

bool fv_potential_is_hopeful(const fv_potentials *things, const fv_potential *thing,
                             const bool *wanted) {
    for (size_t name = 0; name < things->name_count; name++)
        if (wanted[name] && thing->promises[name] > LEAST_PROMISE)
            return thing->verified == FV_SEARCH_NONE;
    return false;
}

size_t fv_potentials_leader(const fv_potentials *things, size_t name) {
    size_t leader = FV_SEARCH_NONE;
    float best = FV_LEAST_SCORE;
    for (size_t i = 0; i < things->count; i++) {
        const fv_potential *thing = &things->items[i];
        if (thing->verified != FV_SEARCH_NONE || thing->superseded ||
            (!things->as_published && thing->leaning != name))
            continue;
        float score = fv_potential_score(things, thing, name);
        if (score <= best) continue;
        best = score;
        leader = i;
    }
    return leader;
}

/* A name's decoys use up the patience for it. A place that is a mere guess gets none. */
static float lifted_promise(const fv_potentials *things, const fv_potential *thing, size_t name) {
    const float free_visits = 4, cost_of_a_visit = 0.15f, far_behind = 2.5f;
    float promise = thing->promises[name];
    if (thing->superseded) return FV_LEAST_SCORE;
    if (things->as_published || thing->recalled == name) return promise;
    if (thing->leaning == FV_SEARCH_NONE || promise < thing->promises[thing->leaning] - far_behind)
        return FV_LEAST_SCORE;
    float weariness = cost_of_a_visit * FV_MAX((float)things->visits[name] - free_visits, 0);
    return promise - FV_MIN(weariness, MOST_WEARINESS) +
           (fv_place_is_certain(&thing->place) ? MOST_LIFT * things->desperation : 0);
}

static void keep_best(fv_potentials *things, size_t name) {
    int most = things->most ? things->most : things->as_published ? PAPER_KEPT : MOST_KEPT;
    float least = things->as_published ? FV_LEAST_SCORE : LEAST_PROMISE, ceiling = INFINITY;
    for (int kept = 0; kept < most; kept++) {
        fv_potential *best = NULL;
        float highest = least;
        for (fv_potential *thing = things->items; thing < things->items + things->count; thing++) {
            float promise = lifted_promise(things, thing, name);
            if (thing->verified != FV_SEARCH_NONE || promise >= ceiling || promise <= highest)
                continue;
            highest = promise;
            best = thing;
        }
        if (!best) return;
        ceiling = highest;
        if (!things->most && !things->as_published) least = FV_MAX(least, ceiling - TRAILING);
        float worth = things->as_published ? 1 : fv_probability(KEENNESS * (ceiling - HOPE));
        if (worth <= best->worth) continue;
        best->worth = worth;
        best->hoped_for = name;
    }
}

void fv_potentials_rank(fv_potentials *things, const bool *wanted) {
    for (fv_potential *thing = things->items; thing < things->items + things->count; thing++) {
        /* In a nook, views from two heights could each seem new for ever. */
        thing->worth = thing->circled && thing->visits < FV_SEARCH_BINS;
        thing->hoped_for = FV_SEARCH_NONE;
    }
    for (size_t name = 0; name < things->name_count; name++)
        if (wanted[name]) keep_best(things, name);
}

/* Point-to-line ICP (Censi, ICRA 2008), with Cauchy's loss narrowed step by step, and a Gaussian
 * prior. Finding the pairs costs far more than solving, so each set of pairs is solved to the end.
 */
#include "mapping/align.h"

#include "base/maths.h"
#include "mapping/align_kernels.h"

enum { MOST_ROUNDS = 8, STEPS_PER_ROUND = 5 };

#define POINT_SIGMA 0.03
#define WIDEST_LOSS 0.15f
#define NARROWEST_LOSS 0.03f
#define LOSS_NARROWING 0.6f
/* A surfel counts as on the map, less and less, up to this distance. */
#define ON_MAP 0.1f
/* A move below this changes few pairs. Turns count at a typical range. */
#define SETTLED 0.015
#define TYPICAL_RANGE 4.0
#define CONSTRAINT_SHARE 0.25

typedef struct {
    fv_line_pairs pairs;
    float offered;     /* the weight of all surfels that were tried */
    float noise[2][2]; /* what the normals' noise alone adds to the Hessian of the position */
} pairing;

static void add_pair(pairing *found, fv_rigid at, const fv_surfel *placed, const fv_surfel *match) {
    float nx = placed->nx + match->nx, ny = placed->ny + match->ny;
    float scale = 1 / sqrtf(nx * nx + ny * ny);
    nx *= scale, ny *= scale;
    float weight = FV_MIN(placed->weight, 1) * FV_MIN(match->weight, 1);
    fv_line_pairs *pairs = &found->pairs;
    size_t i = pairs->count++;
    pairs->slope[0][i] = at.cos * nx + at.sin * ny;
    pairs->slope[1][i] = at.cos * ny - at.sin * nx;
    pairs->slope[2][i] = (placed->x - at.x) * ny - (placed->y - at.y) * nx;
    pairs->distance[i] = (placed->x - match->x) * nx + (placed->y - match->y) * ny;
    pairs->weight[i] = weight;

    float dx = placed->nx - nx, dy = placed->ny - ny;
    float error[2] = {at.cos * dx + at.sin * dy, at.cos * dy - at.sin * dx};
    for (int a = 0; a < 2; a++)
        for (int b = 0; b < 2; b++) found->noise[a][b] += weight * error[a] * error[b];
}

static void find_pairs(fv_target target, const fv_cloud *cloud, fv_pose2 pose, pairing *found) {
    fv_line_pairs *pairs = &found->pairs;
    pairs->count = 0;
    found->offered = found->noise[0][0] = found->noise[0][1] = 0;
    found->noise[1][0] = found->noise[1][1] = 0;
    fv_rigid at = fv_rigid_of(pose);
    size_t stride = fv_divide_up(cloud->count, FV_MAX_PAIRS);
    for (size_t i = 0; i < cloud->count; i += stride) {
        fv_surfel placed = fv_rigid_place(at, cloud->items[i]), match;
        found->offered += FV_MIN(placed.weight, 1);
        if (target.find(target.map, &placed, &match)) add_pair(found, at, &placed, &match);
    }
    for (size_t i = pairs->count; i % FV_PAIR_PADDING != 0; i++) {
        pairs->slope[0][i] = pairs->slope[1][i] = pairs->slope[2][i] = 0;
        pairs->distance[i] = pairs->weight[i] = 0;
    }
}

/* In a bare corridor, noisy normals seem to fix the position along it. Gives the projection that
 * removes the weakest direction if it has no more support than that noise (after Zhang, Kaess and
 * Singh, ICRA 2016), and else the identity. */
static fv_matrix3 keep_supported(const pairing *found, const fv_pair_sums *sums,
                                 fv_alignment *result) {
    const double noise_margin = 2;
    double xx = sums->hessian[0][0], xy = sums->hessian[0][1], yy = sums->hessian[1][1];
    double strongest = atan2(2 * xy, xx - yy) / 2;
    double weakest[2] = {-sin(strongest), cos(strongest)}, excess = 0;
    for (int a = 0; a < 2; a++)
        for (int b = 0; b < 2; b++)
            excess +=
                weakest[a] * weakest[b] * (sums->hessian[a][b] - noise_margin * found->noise[a][b]);
    result->weakest = (fv_point2){weakest[0], weakest[1]};
    result->weakest_support = (float)excess;
    fv_matrix3 keep = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    if (!fv_alignment_is_pinned(result)) fv_matrix3_add_along(&keep, result->weakest, -1);
    return keep;
}

/* One Gauss-Newton step, added to `move`. `off_prior` is where the move starts, from the prior. */
static void take_step(const pairing *found, const fv_belief *prior, fv_pose2 off_prior, float loss,
                      float move[3], fv_alignment *result) {
    fv_pair_sums sums;
    FV_KERNELS(fv_align_kernels)->sum(&found->pairs, move, loss, &sums);
    fv_matrix3 keep = keep_supported(found, &sums, result), hessian;
    double raw_gradient[3], gradient[3], prior_pull[3], step[3];
    for (int i = 0; i < 3; i++) {
        raw_gradient[i] = sums.gradient[i] / (POINT_SIGMA * POINT_SIGMA);
        for (int j = 0; j < 3; j++)
            hessian.at[i][j] = sums.hessian[i][j] / (POINT_SIGMA * POINT_SIGMA);
    }
    fv_matrix3_apply(&keep, raw_gradient, gradient);
    hessian = result->belief.information = fv_matrix3_sandwich(&keep, &hessian, &keep);

    double off[3] = {off_prior.x + move[0], off_prior.y + move[1], off_prior.yaw + move[2]};
    fv_matrix3_apply(&prior->information, off, prior_pull);
    fv_matrix3_add(&hessian, &prior->information, 1);
    for (int i = 0; i < 3; i++) gradient[i] += prior_pull[i];
    fv_matrix3_solve(&hessian, gradient, step);
    for (int i = 0; i < 3; i++) move[i] -= (float)step[i];
}

static void judge(const pairing *found, const float move[3], fv_alignment *result) {
    const fv_line_pairs *pairs = &found->pairs;
    float on_map = 0, forward = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        float distance = pairs->distance[i] + pairs->slope[0][i] * move[0] +
                         pairs->slope[1][i] * move[1] + pairs->slope[2][i] * move[2];
        float fit = pairs->weight[i] * FV_MAX(1 - fv_square(distance * (1 / ON_MAP)), 0);
        on_map += fit;
        forward += fit * fv_square(pairs->slope[0][i]);
    }
    result->overlap = found->offered > 0 ? on_map / found->offered : 0;
    result->forward_support = forward;
}

fv_alignment fv_align(fv_target target, const fv_cloud *cloud, const fv_belief *prior) {
    fv_alignment result = {.belief.pose = prior->pose};
    fv_pose2 *pose = &result.belief.pose;
    pairing found;
    float move[3];
    for (int round = 0; round < MOST_ROUNDS; round++) {
        find_pairs(target, cloud, *pose, &found);
        fv_pose2 off_prior = fv_pose2_between(prior->pose, *pose);
        move[0] = move[1] = move[2] = 0;
        float loss = WIDEST_LOSS;
        for (int step = 0; step < STEPS_PER_ROUND; step++, loss *= LOSS_NARROWING)
            take_step(&found, prior, off_prior, FV_MAX(loss, NARROWEST_LOSS), move, &result);
        *pose = fv_pose2_compose(*pose, (fv_pose2){move[0], move[1], move[2]});
        if (fabsf(move[0]) + fabsf(move[1]) + TYPICAL_RANGE * fabsf(move[2]) < SETTLED) break;
    }
    judge(&found, move, &result);
    return result;
}

fv_belief fv_alignment_constraint(const fv_alignment *alignment) {
    fv_belief constraint = {.pose = alignment->belief.pose};
    fv_matrix3_add(&constraint.information, &alignment->belief.information, CONSTRAINT_SHARE);
    return constraint;
}

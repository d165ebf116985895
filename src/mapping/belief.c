#include "mapping/belief.h"

#include "base/maths.h"

fv_belief fv_belief_around(fv_pose2 pose, double metres, double radians) {
    fv_belief belief = {.pose = pose};
    belief.information.at[0][0] = belief.information.at[1][1] = 1 / (metres * metres);
    belief.information.at[2][2] = 1 / (radians * radians);
    return belief;
}

double fv_belief_surprise(const fv_belief *belief, fv_pose2 pose) {
    fv_pose2 move = fv_pose2_between(belief->pose, pose);
    double pull[3];
    fv_matrix3_apply(&belief->information, (double[]){move.x, move.y, move.yaw}, pull);
    return move.x * pull[0] + move.y * pull[1] + move.yaw * pull[2];
}

void fv_matrix3_add(fv_matrix3 *to, const fv_matrix3 *from, double factor) {
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) to->at[i][j] += factor * from->at[i][j];
}

void fv_matrix3_add_along(fv_matrix3 *to, fv_point2 direction, double factor) {
    double along[2] = {direction.x, direction.y};
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++) to->at[i][j] += factor * along[i] * along[j];
}

void fv_matrix3_apply(const fv_matrix3 *matrix, const double vector[3], double product[3]) {
    for (int i = 0; i < 3; i++) {
        const double *row = matrix->at[i];
        product[i] = row[0] * vector[0] + row[1] * vector[1] + row[2] * vector[2];
    }
}

fv_matrix3 fv_matrix3_sandwich(const fv_matrix3 *outer, const fv_matrix3 *middle,
                               const fv_matrix3 *inner) {
    fv_matrix3 product = {0};
    for (int j = 0; j < 3; j++) {
        double column[3];
        fv_matrix3_apply(middle, (double[]){inner->at[0][j], inner->at[1][j], inner->at[2][j]},
                         column);
        for (int i = 0; i < 3; i++)
            for (int k = 0; k < 3; k++) product.at[i][j] += outer->at[k][i] * column[k];
    }
    return product;
}

/* The lower triangle L with L L' = matrix. */
static fv_matrix3 cholesky(const fv_matrix3 *matrix) {
    const double least_pivot = 1e-9;
    fv_matrix3 lower = {0};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j <= i; j++) {
            double rest = matrix->at[i][j];
            for (int k = 0; k < j; k++) rest -= lower.at[i][k] * lower.at[j][k];
            lower.at[i][j] = i == j ? sqrt(FV_MAX(rest, least_pivot)) : rest / lower.at[j][j];
        }
    return lower;
}

/* Solves L' x = vector, in place. */
static void substitute_back(const fv_matrix3 *lower, double vector[3]) {
    for (int i = 2; i >= 0; i--) {
        for (int k = i + 1; k < 3; k++) vector[i] -= lower->at[k][i] * vector[k];
        vector[i] /= lower->at[i][i];
    }
}

void fv_matrix3_solve(const fv_matrix3 *matrix, const double right[3], double solution[3]) {
    fv_matrix3 lower = cholesky(matrix);
    for (int i = 0; i < 3; i++) {
        solution[i] = right[i];
        for (int k = 0; k < i; k++) solution[i] -= lower.at[i][k] * solution[k];
        solution[i] /= lower.at[i][i];
    }
    substitute_back(&lower, solution);
}

fv_pose2 fv_belief_sample(const fv_belief *belief, fv_random *random) {
    fv_matrix3 lower = cholesky(&belief->information);
    double move[3];
    for (int i = 0; i < 3; i++) move[i] = fv_random_normal(random);
    substitute_back(&lower, move);
    return fv_pose2_compose(belief->pose, (fv_pose2){move[0], move[1], move[2]});
}

#include "search/place.h"

#include <string.h>

/* Across a ray: the error of the pose, and of taking a box's middle for the thing's. */
static const float POSE_ERROR = 0.02f, BEARING_ERROR = 0.008f, CENTRE_ERROR = 0.12f;
static const float SAME_SPOT = 0.25f, CERTAIN = 0.16f;
/* In squared standard errors; and the ratio of sizes that two views of one thing may have. */
static const float GATE = 12, SIZE_RATIO = 2;

static fv_point3 times(const fv_spread *matrix, fv_point3 vector) {
    return (fv_point3){fv_dot3(matrix->x, vector), fv_dot3(matrix->y, vector),
                       fv_dot3(matrix->z, vector)};
}

static fv_spread plus(fv_spread a, const fv_spread *b) {
    return (fv_spread){fv_add3(a.x, b->x), fv_add3(a.y, b->y), fv_add3(a.z, b->z)};
}

static float determinant(const fv_spread *matrix) {
    return fv_dot3(matrix->x, fv_cross3(matrix->y, matrix->z));
}

static fv_spread inverse(const fv_spread *m) {
    float scale = 1 / determinant(m);
    return (fv_spread){fv_scale3(fv_cross3(m->y, m->z), scale),
                       fv_scale3(fv_cross3(m->z, m->x), scale),
                       fv_scale3(fv_cross3(m->x, m->y), scale)};
}

/* `across` in every direction but that of the unit vector. */
static fv_spread spindle(fv_point3 axis, float along, float across) {
    fv_point3 more = fv_scale3(axis, along - across);
    return (fv_spread){fv_advance3((fv_point3){across, 0, 0}, more, axis.x),
                       fv_advance3((fv_point3){0, across, 0}, more, axis.y),
                       fv_advance3((fv_point3){0, 0, across}, more, axis.z)};
}

/* Its x axis runs along the line. */
static fv_pose3 frame_of(const fv_sight_line *line, const fv_pilot *pilot) {
    fv_pose2 pose = fv_pilot_anchor_pose(pilot, line->anchor);
    return fv_pose3_aimed((fv_point3){(float)pose.x, (float)pose.y, line->height}, (float)pose.yaw,
                          line->elevation);
}

static float angular_size(const fv_sight_line *line) {
    return FV_MAX(line->angular_width, line->angular_height);
}

static size_t count_measured(const fv_place *place) {
    size_t count = 0;
    for (size_t i = 0; i < place->line_count; i++) count += place->lines[i].measured;
    return count;
}

static void measure_size(fv_place *place, const fv_pose3 *frames) {
    place->width = place->height = 0;
    for (size_t i = 0; i < place->line_count; i++) {
        float share =
            fv_length3(fv_subtract3(place->position, frames[i].origin)) / (float)place->line_count;
        place->width += share * place->lines[i].angular_width;
        place->height += share * place->lines[i].angular_height;
    }
}

static float deviation(const fv_spread *covariance) {
    return sqrtf(covariance->x.x + covariance->y.y + covariance->z.z);
}

static float doubt_without_one(const fv_spread *parts, size_t count) {
    const float vague = 3;
    float most = 0;
    for (size_t left_out = 0; left_out < count; left_out++) {
        fv_spread information = spindle((fv_point3){0}, 0, 1 / fv_square(vague));
        for (size_t i = 0; i < count; i++)
            if (i != left_out) information = plus(information, &parts[i]);
        fv_spread covariance = inverse(&information);
        most = fmaxf(most, deviation(&covariance));
    }
    return most;
}

void fv_place_follow(fv_place *place, const fv_pilot *pilot) {
    if (place->line_count == 0) return;
    fv_pose3 frames[FV_MOST_SIGHT_LINES];
    for (size_t i = 0; i < place->line_count; i++) frames[i] = frame_of(&place->lines[i], pilot);
    fv_point3 origin = frames[place->line_count - 1].origin, pull = {0};
    fv_spread information = {0}, parts[FV_MOST_SIGHT_LINES];
    for (size_t i = 0; i < place->line_count; i++) {
        const fv_sight_line *line = &place->lines[i];
        /* Guesses share their error, so only the last one counts. */
        bool ranged = line->measured || i + 1 == place->line_count;
        float across =
            POSE_ERROR + line->range * (BEARING_ERROR + CENTRE_ERROR * angular_size(line));
        parts[i] = spindle(frames[i].x, ranged ? 1 / fv_square(line->range_error) : 0,
                           1 / fv_square(across));
        fv_point3 point =
            fv_advance3(fv_subtract3(frames[i].origin, origin), frames[i].x, line->range);
        information = plus(information, &parts[i]);
        pull = fv_add3(pull, times(&parts[i], point));
    }
    place->covariance = inverse(&information);
    place->position = fv_add3(origin, times(&place->covariance, pull));
    place->doubt = deviation(&place->covariance);
    place->robust_doubt = doubt_without_one(parts, place->line_count);
    measure_size(place, frames);
}

void fv_place_add(fv_place *place, const fv_pilot *pilot, fv_sight_line line) {
    fv_point3 camera = frame_of(&line, pilot).origin;
    size_t replaced = place->line_count == FV_MOST_SIGHT_LINES ? 0 : place->line_count;
    for (size_t i = 0; i < place->line_count; i++)
        if (fv_length3(fv_subtract3(frame_of(&place->lines[i], pilot).origin, camera)) < SAME_SPOT)
            replaced = i;
    if (replaced < place->line_count)
        memmove(&place->lines[replaced], &place->lines[replaced + 1],
                (--place->line_count - replaced) * sizeof line);
    place->lines[place->line_count++] = line;
    fv_place_follow(place, pilot);
}

bool fv_place_is_certain(const fv_place *place) {
    return count_measured(place) > 0 ||
           (place->doubt < CERTAIN && place->robust_doubt < 2 * CERTAIN);
}

/* A guessed range leaves the size in doubt too, so it is taken at the joint position. */
static bool fits_newest_line(const fv_place *joint, const fv_place *before, const fv_pilot *pilot) {
    const float nearest = 0.3f, under_the_floor = -0.12f;
    const fv_sight_line *line = &joint->lines[joint->line_count - 1];
    if (!line->measured && joint->position.z < under_the_floor) return false;
    float earlier = 0;
    for (size_t i = 0; i < before->line_count; i++) {
        fv_pose3 frame = frame_of(&before->lines[i], pilot);
        float range = fv_pose3_to_local(&frame, joint->position).x;
        if (range < nearest) return false;
        earlier += range * angular_size(&before->lines[i]) / (float)before->line_count;
    }
    fv_pose3 frame = frame_of(line, pilot);
    float range = fv_pose3_to_local(&frame, joint->position).x;
    float ratio = range * angular_size(line) / earlier;
    return range > nearest && FV_MAX(ratio, 1 / ratio) < SIZE_RATIO;
}

float fv_place_misfit(const fv_place *place, const fv_place *seen, const fv_pilot *pilot) {
    fv_spread drift = spindle((fv_point3){0}, 0, fv_square(POSE_ERROR));
    fv_spread both = plus(plus(drift, &place->covariance), &seen->covariance);
    fv_spread weight = inverse(&both);
    fv_point3 offset = fv_subtract3(seen->position, place->position);
    float distance = fv_dot3(offset, times(&weight, offset));
    if (!(distance < GATE)) return INFINITY;
    fv_place joint = *place;
    fv_place_add(&joint, pilot, seen->lines[0]);
    return fits_newest_line(&joint, place, pilot) ? distance + logf(determinant(&both)) : INFINITY;
}

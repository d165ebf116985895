/* After Grisetti, Stachniss and Burgard, "Improved Techniques for Grid Mapping with
 * Rao-Blackwellized Particle Filters" (T-RO 2007). They sample around the scan matcher's result to
 * fit a Gaussian proposal; here the matcher's own Hessian is that Gaussian. Motion comes from the
 * tracker, which is far tighter than wheel odometry, so that few particles do. */
#include "mapping/particles.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "base/parallel.h"

enum { MOST_SURFELS = 100 };

/* How much looser than the tracker claims the motion is taken to be. */
#define MOTION_TRUST 0.25
/* Beams are far from independent: a whole scan on the map, against none of it, is worth this. */
#define SCAN_LOG_LIKELIHOOD 40.0
/* Resampling waits until the effective number of particles falls below this share. */
#define RESAMPLE_BELOW 0.5

fv_status fv_particles_create(size_t count, uint64_t seed, fv_particles *filter, fv_error *err) {
    *filter = (fv_particles){.items = fv_alloc_zero(count, sizeof *filter->items), .seed = seed};
    if (!filter->items) return fv_out_of_memory(err);
    filter->count = count;
    return FV_OK;
}

static void free_maps(fv_particle *items, size_t count) {
    for (size_t i = 0; i < count; i++) fv_tile_map_free(&items[i].map);
}

void fv_particles_free(fv_particles *filter) {
    free_maps(filter->items, filter->count);
    fv_free(filter->items);
    fv_free(filter->history);
    fv_free(filter->best_path);
    fv_free(filter->best_places);
    fv_cloud_free(&filter->thinned);
    *filter = (fv_particles){0};
}

static fv_ancestor *generation(const fv_particles *filter, size_t step) {
    return filter->history + step * filter->count;
}

static fv_status add_to_map(fv_tile_map *map, const fv_cloud *cloud, const fv_sweep *sweep,
                            fv_pose2 pose, fv_error *err) {
    return fv_tile_map_add(map, cloud, (fv_point2){sweep->x, sweep->y}, pose, err);
}

/* Each step has a stream for every particle, and one more for resampling. */
static fv_random stream_of(const fv_particles *filter, size_t index) {
    return fv_random_seeded(filter->seed, filter->steps * (filter->count + 1) + index);
}

typedef struct {
    fv_particles *filter;
    const fv_trail *trail;
} stepping;

static fv_pose2 propose(const stepping *job, size_t index) {
    const fv_particles *filter = job->filter;
    fv_particle *particle = &filter->items[index];
    const fv_keyframe *keyframe = &job->trail->keyframes[filter->steps];
    const fv_belief *step = &keyframe->step;
    size_t ancestor = particle->parent;
    for (size_t i = filter->steps - 1; i > keyframe->previous; i--)
        ancestor = generation(filter, i)[ancestor].parent;
    fv_pose2 before = generation(filter, keyframe->previous)[ancestor].pose;
    fv_belief motion = {.pose = fv_pose2_compose(before, step->pose)};
    fv_matrix3_add(&motion.information, &step->information, MOTION_TRUST);

    fv_alignment match = fv_align(fv_tile_map_target(&particle->map), &filter->thinned, &motion);
    particle->log_weight += SCAN_LOG_LIKELIHOOD * match.overlap;
    fv_belief proposal = match.belief;
    fv_matrix3_add(&proposal.information, &step->information, 1);
    fv_random random = stream_of(filter, index);
    return fv_belief_sample(&proposal, &random);
}

static fv_status move_particle(void *context, size_t index, fv_error *err) {
    const stepping *job = context;
    fv_particles *filter = job->filter;
    fv_particle *particle = &filter->items[index];
    fv_pose2 pose = filter->steps > 0 ? propose(job, index) : (fv_pose2){0};
    generation(filter, filter->steps)[index] = (fv_ancestor){pose, particle->parent};
    particle->parent = index;
    return add_to_map(&particle->map, &filter->thinned,
                      fv_keyframe_sweep(job->trail, filter->steps), pose, err);
}

/* Scales the weights so that the best is 1. Returns their sum and their effective number. */
static double weigh(fv_particles *filter, double *effective) {
    fv_particle *items = filter->items;
    filter->best = 0;
    for (size_t i = 1; i < filter->count; i++)
        if (items[i].log_weight > items[filter->best].log_weight) filter->best = i;
    double highest = items[filter->best].log_weight, sum = 0, squares = 0;
    for (size_t i = 0; i < filter->count; i++) {
        double weight = exp(items[i].log_weight -= highest);
        sum += weight;
        squares += weight * weight;
    }
    *effective = sum * sum / squares;
    return sum;
}

/* Systematic resampling: evenly spaced marks along the summed weights. */
static fv_status resample(fv_particles *filter, double total, fv_error *err) {
    fv_particle *old = filter->items, *drawn = fv_alloc_zero(filter->count, sizeof *drawn);
    if (!drawn) return fv_out_of_memory(err);
    fv_random random = stream_of(filter, filter->count);
    double phase = fv_random_uniform(&random, 0, 1), reached = exp(old[0].log_weight);
    fv_status status = FV_OK;
    for (size_t i = 0, source = 0; i < filter->count && status == FV_OK; i++) {
        double mark = ((double)i + phase) * total / (double)filter->count;
        while (reached < mark && source + 1 < filter->count)
            reached += exp(old[++source].log_weight);
        drawn[i].parent = source;
        status = fv_tile_map_share(&old[source].map, &drawn[i].map, err);
    }
    free_maps(old, filter->count);
    fv_free(old);
    filter->items = drawn;

    return status;
}

/* Back to where it joins the path of the last step's best. */
static void trace_best_path(fv_particles *filter) {
    for (size_t step = filter->steps + 1, place = filter->best; step-- > 0;) {
        if (step < filter->steps && filter->best_places[step] == place) return;
        const fv_ancestor *ancestor = &generation(filter, step)[place];
        filter->best_path[step] = ancestor->pose;
        filter->best_places[step] = place;
        place = ancestor->parent;
    }
}

fv_status fv_particles_step(fv_particles *filter, const fv_trail *trail, fv_error *err) {
    if (!FV_RESERVE(filter->history, filter->history_capacity,
                    (filter->steps + 1) * filter->count) ||
        !FV_RESERVE(filter->best_path, filter->path_capacity, filter->steps + 1) ||
        !FV_RESERVE(filter->best_places, filter->place_capacity, filter->steps + 1))
        return fv_out_of_memory(err);
    FV_TRY(
        fv_cloud_thin(&trail->keyframes[filter->steps].cloud, MOST_SURFELS, &filter->thinned, err));
    FV_TRY(fv_parallel_try(filter->count, move_particle, &(stepping){filter, trail}, err));
    double effective, total = weigh(filter, &effective);
    trace_best_path(filter);
    if (effective < RESAMPLE_BELOW * (double)filter->count) FV_TRY(resample(filter, total, err));
    filter->steps++;
    return FV_OK;
}

fv_status fv_particles_adopt(fv_particles *filter, const fv_trail *trail, const fv_pose2 *path,
                             fv_error *err) {
    free_maps(filter->items, filter->count);
    fv_tile_map *map = &filter->items[0].map;
    for (size_t step = 0; step < filter->steps; step++) {
        generation(filter, step)[0] = (fv_ancestor){.pose = path[step]};
        filter->best_path[step] = path[step];
        filter->best_places[step] = 0;
        if (trail->keyframes[step].repeat && step + FV_RECENT_KEYFRAMES < filter->steps) continue;
        FV_TRY(fv_cloud_thin(&trail->keyframes[step].cloud, MOST_SURFELS, &filter->thinned, err));
        FV_TRY(add_to_map(map, &filter->thinned, fv_keyframe_sweep(trail, step), path[step], err));
    }
    filter->best = 0;
    for (size_t i = 0; i < filter->count; i++) {
        filter->items[i].log_weight = 0;
        filter->items[i].parent = 0;
        if (i > 0) FV_TRY(fv_tile_map_share(map, &filter->items[i].map, err));
    }
    return FV_OK;
}

/* Each scan is tracked. Each keyframe moves the particles, joins the pose graph and may close a
 * loop. The graph is smoothed now and then, and its poses are the ones that callers see. */
#include "mapping/slam.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "mapping/count_grid.h"
#include "mapping/loops.h"
#include "mapping/particles.h"
#include "mapping/refine.h"

enum { DEFAULT_PARTICLES = 8, PAPER_PARTICLES = 30, MOST_PARTICLES = 1000 };
enum { SMOOTH_EVERY = 25, LATEST_POSES = 1000, DRAW_EVERY = 10 };
enum { MANY_BEAMS_TO_KEEP = 8000000, SCANS_OF_STANDING = 100 };
/* Each of these is some 15 ms of work on a laptop. */
enum { MANY_TO_SMOOTH = 4000, MANY_TO_ADOPT = 300, MANY_BEAMS_TO_DRAW = 100000 };

/* A scan is drawn if the robot has moved or turned this much since the last that was. */
#define DRAW_AFTER 0.1
/* It is drawn again if a correction moves its points at this range by half a cell. */
#define REDRAW_RANGE 3.0
/* Seconds between the scans that are kept, when they are thinned out. */
#define KEEP_EVERY 0.07
#define KEEP_STANDING_EVERY 2.0

typedef struct {
    size_t moment;
    fv_pose2 pose;
} drawn_scan;

struct fv_slam {
    fv_method method;
    fv_pose2 origin; /* of the trail's frame, in the map frame */
    fv_trail trail;
    fv_particles particles;
    fv_graph graph;
    fv_loops loops;
    size_t smoothed_at, whole_at; /* counts of keyframes */
    bool has_new_loops;
    fv_prior prior;
    fv_forewarning forewarning;
    bool thins_out;
    double kept_at;
    size_t beams_kept;

    double resolution;
    fv_count_grid counts;
    drawn_scan *drawn;
    size_t drawn_count, drawn_capacity;
    size_t considered;  /* moments that were drawn or passed over */
    size_t beams_drawn; /* since the map was asked for */
    bool path_moved;
};

fv_slam_options fv_slam_defaults(void) {
    return (fv_slam_options){.resolution = 0.05, .max_range = 30};
}

fv_status fv_slam_check_options(const fv_slam_options *options, fv_error *err) {
    if (!(options->resolution >= 0.01 && options->resolution <= 0.5))
        return fv_fail(err, FV_ERR_ARGUMENT, "the resolution must be from 0.01 to 0.5 m, not %g",
                       options->resolution);
    if (!(options->max_range >= 0.5 && options->max_range <= 200))
        return fv_fail(err, FV_ERR_ARGUMENT, "max_range must be from 0.5 to 200 m, not %g",
                       options->max_range);
    if (options->particles < 0 || options->particles > MOST_PARTICLES)
        return fv_fail(err, FV_ERR_ARGUMENT, "particles must be from 1 to %d, not %d",
                       MOST_PARTICLES, options->particles);
    return FV_OK;
}

fv_status fv_slam_create(const fv_slam_options *options, fv_slam **slam, fv_error *err) {
    *slam = NULL;
    FV_TRY(fv_slam_check_options(options, err));
    fv_slam *made = fv_alloc(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    bool paper = options->method == FV_METHOD_PAPER;
    *made = (fv_slam){.method = options->method,
                      .trail.max_range = options->max_range,
                      .loops.searches = !paper,
                      .resolution = options->resolution,
                      .counts.resolution = options->resolution};
    int count = options->particles ? options->particles
                : paper            ? PAPER_PARTICLES
                                   : DEFAULT_PARTICLES;
    fv_status status = fv_particles_create((size_t)count, options->seed, &made->particles, err);
    if (status == FV_OK)
        *slam = made;
    else
        fv_slam_destroy(made);
    return status;
}

void fv_slam_destroy(fv_slam *slam) {
    if (!slam) return;
    fv_trail_free(&slam->trail);
    fv_particles_free(&slam->particles);
    fv_graph_free(&slam->graph);
    fv_loops_free(&slam->loops);
    fv_prior_free(&slam->prior);
    fv_count_grid_clear(&slam->counts);
    fv_free(slam->drawn);
    fv_free(slam);
}

static fv_status smooth(fv_slam *slam, size_t first, fv_error *err) {
    if (first == 0) slam->whole_at = slam->graph.pose_count;
    if (slam->graph.pose_count - first > MANY_TO_SMOOTH) fv_forewarn(slam->forewarning);
    slam->smoothed_at = slam->graph.pose_count;
    slam->has_new_loops = false;
    slam->path_moved = true;
    return fv_graph_optimise_part(&slam->graph, (fv_graph_part){.first = first}, err);
}

/* Small corrections are shared out among the latest poses alone, so that they cost the same however
 * long the path is. A large one bends the whole loop that it closes. */
static size_t first_to_smooth(const fv_slam *slam, fv_loop_result loop) {
    size_t count = slam->graph.pose_count;
    if (count <= LATEST_POSES || count >= 2 * slam->whole_at) return 0;
    bool large = loop.closed && loop.surprised_graph;
    return large ? FV_MIN(loop.partner, count - LATEST_POSES) : count - LATEST_POSES;
}

static fv_status extend_graph(fv_graph *graph, const fv_keyframe *keyframe, fv_error *err) {
    if (graph->pose_count == 0) return fv_graph_add_pose(graph, keyframe->pose, err);
    size_t last = keyframe->previous, next = graph->pose_count;
    FV_TRY(
        fv_graph_add_pose(graph, fv_pose2_compose(graph->poses[last], keyframe->step.pose), err));
    return fv_graph_add_edge(graph, (fv_edge){last, next, keyframe->step, false}, err);
}

static fv_status take_keyframe(fv_slam *slam, fv_error *err) {
    fv_trail *trail = &slam->trail;
    size_t count = trail->keyframe_count;
    FV_TRY(extend_graph(&slam->graph, &trail->keyframes[count - 1], err));
    FV_TRY(fv_particles_step(&slam->particles, trail, err));

    fv_loop_result loop;
    FV_TRY(
        fv_loops_update(&slam->loops, trail, slam->particles.best_path, &slam->graph, &loop, err));
    slam->has_new_loops |= loop.closed;
    bool urgent = loop.closed && (loop.surprised_graph || loop.surprised_particles);
    bool pulled = false;
    if (slam->prior.found) FV_TRY(fv_prior_follow(&slam->prior, trail, &slam->graph, &pulled, err));
    if (urgent || pulled || (slam->has_new_loops && count >= slam->smoothed_at + SMOOTH_EVERY))
        FV_TRY(smooth(slam, pulled ? 0 : first_to_smooth(slam, loop), err));
    if (!loop.closed || !loop.surprised_particles) return FV_OK;
    if (count > MANY_TO_ADOPT) fv_forewarn(slam->forewarning);
    return fv_particles_adopt(&slam->particles, trail, slam->graph.poses, err);
}

void fv_slam_go_live(fv_slam *slam, fv_forewarning forewarning) {
    slam->forewarning = forewarning;
    slam->thins_out = true;
}

/* Once much is kept, little more is of where the robot stands still or has been long before. */
static double keeping_period(const fv_slam *slam, const fv_moment *now) {
    const fv_trail *trail = &slam->trail;
    bool stands = trail->moment_count - trail->keyframes[now->keyframe].moment > SCANS_OF_STANDING;
    if (slam->beams_kept > MANY_BEAMS_TO_KEEP && (stands || trail->keyframes[now->keyframe].repeat))
        return stands ? KEEP_STANDING_EVERY : INFINITY;
    return slam->thins_out ? KEEP_EVERY : 0;
}

static void thin_out(fv_slam *slam) {
    fv_moment *now = &slam->trail.moments[slam->trail.moment_count - 1];
    double since = now->time - slam->kept_at;
    if (since > 0 && since < keeping_period(slam, now) && !fv_trail_at_keyframe(&slam->trail))
        fv_sweep_free(&now->sweep);
    else
        slam->kept_at = now->time;
    slam->beams_kept += now->sweep.count;
}

fv_status fv_slam_add_scan(fv_slam *slam, const fv_scan *scan, fv_pose2 odometry, fv_error *err) {
    FV_TRY(fv_trail_add(&slam->trail, scan, odometry, err));
    if (slam->trail.moment_count == 1) slam->origin = odometry;
    thin_out(slam);
    return fv_trail_at_keyframe(&slam->trail) ? take_keyframe(slam, err) : FV_OK;
}

static fv_status start_drawing(fv_slam *slam, fv_error *err) {
    fv_count_grid_clear(&slam->counts);
    slam->drawn_count = slam->considered = 0;
    if (!slam->prior.found) return FV_OK;
    return fv_count_grid_start_from(&slam->counts, &slam->prior.walls.grid, slam->resolution, err);
}

fv_status fv_slam_refine(fv_slam *slam, fv_error *err) {
    FV_TRY(smooth(slam, 0, err));
    if (slam->method != FV_METHOD_PAPER)
        FV_TRY(fv_refine_path(&slam->trail, &slam->loops, &slam->graph, err));
    return start_drawing(slam, err);
}

fv_status fv_slam_use_map(fv_slam *slam, const fv_grid *map, const fv_pose2 *start, fv_error *err) {
    return fv_prior_create(map, start, &slam->prior, err);
}

fv_status fv_slam_seek(fv_slam *slam, fv_seek effort, fv_fit *fit, fv_error *err) {
    fv_prior *prior = &slam->prior;
    FV_TRY(fv_prior_seek(prior, &slam->trail, &slam->graph, slam->origin, effort, fit, err));
    if (*fit != FV_FIT_FOUND) return FV_OK;
    slam->origin = fv_pose2_compose(prior->walls.grid.origin, prior->frame);
    FV_TRY(smooth(slam, 0, err));
    return start_drawing(slam, err);
}

bool fv_slam_doubts_map(const fv_slam *slam) {
    return fv_prior_is_doubted(&slam->prior);
}

size_t fv_slam_scan_count(const fv_slam *slam) {
    return slam->trail.moment_count;
}

fv_timed_pose fv_slam_scan_pose(const fv_slam *slam, size_t scan) {
    if (scan >= slam->trail.moment_count) return (fv_timed_pose){0};
    const fv_moment *moment = &slam->trail.moments[scan];
    fv_pose2 on_trail = fv_pose2_compose(slam->graph.poses[moment->keyframe], moment->offset);
    return (fv_timed_pose){moment->time, fv_pose2_compose(slam->origin, on_trail)};
}

static size_t latest_scan(const fv_slam *slam) {
    return FV_MAX(slam->trail.moment_count, 1) - 1;
}

fv_pose2 fv_slam_pose(const fv_slam *slam) {
    return fv_slam_scan_pose(slam, latest_scan(slam)).pose;
}

fv_anchor fv_slam_anchor(const fv_slam *slam, fv_pose2 pose) {
    return (fv_anchor){latest_scan(slam), fv_pose2_between(fv_slam_pose(slam), pose)};
}

fv_pose2 fv_slam_anchor_pose(const fv_slam *slam, fv_anchor anchor) {
    return fv_pose2_compose(fv_slam_scan_pose(slam, anchor.scan).pose, anchor.offset);
}

static double movement(fv_pose2 a, fv_pose2 b, double metres_per_radian) {
    return fv_pose2_distance(a, b) + metres_per_radian * fabs(fv_wrap_yaw(a.yaw - b.yaw));
}

static fv_status draw(fv_slam *slam, drawn_scan scan, int sign, fv_error *err) {
    const fv_sweep *sweep = &slam->trail.moments[scan.moment].sweep;
    slam->beams_drawn += sweep->count;
    if (slam->beams_drawn > MANY_BEAMS_TO_DRAW) fv_forewarn(slam->forewarning);
    return fv_count_grid_draw(&slam->counts, sweep, scan.pose, sign, err);
}

static fv_status redraw_moved(fv_slam *slam, fv_error *err) {
    for (size_t i = 0; i < slam->drawn_count; i++) {
        drawn_scan *scan = &slam->drawn[i];
        fv_pose2 pose = fv_slam_scan_pose(slam, scan->moment).pose;
        if (movement(scan->pose, pose, REDRAW_RANGE) < slam->counts.resolution / 2) continue;
        FV_TRY(draw(slam, *scan, -1, err));
        scan->pose = pose;
        FV_TRY(draw(slam, *scan, 1, err));
    }
    return FV_OK;
}

/* After the first `count` of those that are drawn. */
static bool worth_drawing(const fv_slam *slam, size_t count, drawn_scan scan) {
    if (slam->trail.moments[scan.moment].sweep.count == 0) return false;
    if (count < DRAW_EVERY) return true;
    const drawn_scan *last = &slam->drawn[count - 1];
    return scan.moment >= last->moment + DRAW_EVERY ||
           movement(last->pose, scan.pose, 1) > DRAW_AFTER;
}

static fv_status draw_new(fv_slam *slam, fv_error *err) {
    size_t count = slam->drawn_count;
    fv_extent extent = slam->counts.extent;
    for (size_t moment = slam->considered; moment < slam->trail.moment_count; moment++) {
        drawn_scan scan = {moment, fv_slam_scan_pose(slam, moment).pose};
        if (!worth_drawing(slam, count, scan)) continue;
        if (!FV_RESERVE(slam->drawn, slam->drawn_capacity, count + 1)) return fv_out_of_memory(err);
        slam->drawn[count++] = scan;
        FV_TRY(fv_count_grid_plan(&slam->counts, &slam->trail.moments[moment].sweep, scan.pose,
                                  &extent, err));
    }
    FV_TRY(fv_count_grid_grow(&slam->counts, extent, err));
    for (; slam->drawn_count < count; slam->drawn_count++)
        FV_TRY(draw(slam, slam->drawn[slam->drawn_count], 1, err));
    slam->considered = slam->trail.moment_count;
    return FV_OK;
}

fv_status fv_slam_map(fv_slam *slam, const fv_grid **map, fv_error *err) {
    *map = NULL;
    slam->beams_drawn = 0;
    if (slam->path_moved) FV_TRY(redraw_moved(slam, err));
    slam->path_moved = false;
    FV_TRY(draw_new(slam, err));
    FV_TRY(fv_count_grid_grade(&slam->counts, err));
    *map = &slam->counts.grid;
    return FV_OK;
}

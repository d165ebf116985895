#include "jobs/eval/simulated/turntable.h"

#include "base/maths.h"
#include "base/parallel.h"
#include "jobs/reply.h"
#include "recognition/lesson.h"
#include "recognition/paper/paper.h"
#include "robot/sim/make/stages.h"
#include "robot/sim/make/studio.h"

enum { WIDTH = 400, HEIGHT = 300, TEACHING_STREAM = FV_TEST_OBJECTS, STOCK_STREAM };

static const float degree = (float)FV_DEGREE;

/* Pictures as lessons of one view each. */
typedef struct {
    fv_lesson *items[FV_TESTS];
} album;
_Static_assert((int)FV_TURNTABLE_VIEWS <= (int)FV_TESTS, "an album holds a whole turn");

static void album_free(album *views) {
    for (size_t i = 0; i < FV_TESTS; i++) fv_lesson_destroy(views->items[i]);
}

/* A taught view is one of an even turn. A test view is from anywhere, on another cloth. */
static fv_vantage vantage(size_t index, size_t count, bool taught, fv_random *random) {
    fv_vantage from = {2 * FV_PI * (float)index / (float)count, 25 * degree, 0.8f};
    if (taught) return from;
    from.bearing += fv_random_uniform(random, 0, 2 * FV_PI / (float)count);
    from.rise = fv_random_uniform(random, 15, 35) * degree;
    from.filled = fv_random_uniform(random, 0.55f, 0.85f);
    return from;
}

static fv_status photograph(const fv_study *study, const fv_thing *object, uint64_t stream,
                            size_t count, fv_lesson **views, fv_error *err) {
    FV_SCOPED(fv_studio_close) fv_studio *studio = NULL;
    FV_SCOPED(fv_image_free) fv_image picture = {0};
    fv_random random = fv_random_seeded(study->job->seed, stream);
    FV_TRY(fv_studio_open(object, fv_random_bits(&random), &studio, err));
    FV_TRY(fv_image_create(WIDTH, HEIGHT, 3, &picture, err));
    for (size_t i = 0; i < count; i++) {
        FV_TRY(fv_studio_take(studio, vantage(i, count, stream == TEACHING_STREAM, &random),
                              &picture, err));
        FV_TRY(fv_study_describe(study, &(fv_example){.picture = &picture}, 1, &views[i], err));
    }
    return FV_OK;
}

static fv_features features_of(const fv_lesson *view) {
    return fv_description_features(view->descriptions, false);
}

static void choose_subjects(fv_turntable *table, const album *tests) {
    size_t richness[FV_TEST_OBJECTS] = {0};
    for (size_t t = 0; t < table->objects * FV_TEST_VIEWS; t++)
        richness[t / FV_TEST_VIEWS] += features_of(tests->items[t]).count;
    table->subject_count = table->objects < FV_SUBJECTS ? 1 : FV_SUBJECTS;
    for (size_t object = 0; object < table->objects; object++) {
        size_t rank = 0;
        for (size_t other = 0; other < table->objects; other++)
            rank += richness[other] > richness[object] ||
                    (richness[other] == richness[object] && other < object);
        for (size_t s = 0; s < table->subject_count; s++)
            if (rank == s * (table->objects - 1) / (FV_SUBJECTS - 1))
                table->subjects[s].object = object;
    }
}

/* Some views of the turn: `count` of them, `step` apart. */
typedef struct {
    const album *turn;
    size_t views, first, step, count;
} group;

static size_t member(const group *taught, size_t index) {
    return (taught->first + index * taught->step) % taught->views;
}

static fv_status teach_group(const void *context, fv_memory *memory, fv_error *err) {
    const group *taught = context;
    fv_stored_view stored[FV_TURNTABLE_VIEWS];
    fv_description descriptions[FV_TURNTABLE_VIEWS];
    fv_lesson lesson = {.count = taught->count, .views = stored, .descriptions = descriptions};
    for (size_t i = 0; i < taught->count; i++) {
        stored[i] = *taught->turn->items[member(taught, i)]->views;
        descriptions[i] = *taught->turn->items[member(taught, i)]->descriptions;
    }
    size_t views;
    return fv_lesson_teach(&lesson, memory, "subject", &views, err);
}

typedef struct {
    const fv_recognizer *published, *fused;
    const album *tests;
    size_t test_step;
    float (*scores)[FV_TESTS];
} scoring;

/* A group's score is that of its best view. */
static fv_status score_test(void *context, size_t index, fv_error *err) {
    const scoring *work = context;
    size_t test = index * work->test_step;
    fv_features features = features_of(work->tests->items[test]);
    fv_view_scores views[FV_GROUP_VIEWS] = {{0}};
    fv_answer answer;
    FV_TRY(fv_paper_score_views(work->published, &features, views, err));
    FV_TRY(fv_recognize_lesson(work->fused, work->tests->items[test], &answer, err));
    float *bag = &work->scores[FV_SCORE_BAG][test],
          *geometric = &work->scores[FV_SCORE_GEOMETRIC][test];
    for (size_t v = 0; v < FV_GROUP_VIEWS; v++) {
        *bag = fmaxf(*bag, views[v].bag);
        *geometric = fmaxf(*geometric, views[v].geometric);
    }
    work->scores[FV_SCORE_FUSED][test] = answer.score;
    return FV_OK;
}

static fv_status score_group(const fv_study *study, const group *taught, scoring *work,
                             size_t tests, fv_error *err) {
    fv_recognition_options options[] = {study->settings.recognition, study->settings.recognition};
    options[0].method = FV_METHOD_PAPER, options[0].features = FV_FEATURE_SIFT;
    options[1].method = FV_METHOD_DEFAULT, options[1].naming_only = true;
    fv_recognizer *recognizers[FV_COUNT(options)] = {0};
    fv_status status = fv_study_recognizers(study, teach_group, taught, options, FV_COUNT(options),
                                            recognizers, err);
    work->published = recognizers[0], work->fused = recognizers[1];
    if (status == FV_OK) status = fv_parallel_try(tests / work->test_step, score_test, work, err);
    for (size_t i = 0; i < FV_COUNT(options); i++) fv_recognizer_destroy(recognizers[i]);
    return status;
}

static fv_status score_subject(const fv_study *study, fv_turntable *table, size_t index,
                               const fv_world *stock, const album *tests, fv_error *err) {
    fv_subject_scores *subject = &table->subjects[index];
    FV_SCOPED(album_free) album turn = {0};
    fv_job_message(study->job, FV_NOTE, "Scoring %zu views of %s", table->views,
                   table->names[subject->object]);
    FV_TRY(photograph(study, &stock->things[subject->object], TEACHING_STREAM, table->views,
                      turn.items, err));
    for (fv_grouping how = index ? FV_GROUP_IN_A_ROW : FV_GROUP_ALONE; how < FV_GROUPINGS; how++)
        for (size_t first = 0;
             first < fv_group_count(table, how) && !fv_job_should_stop(study->job); first++) {
            group taught = {&turn, table->views, first,
                            how == FV_GROUP_SPREAD ? table->views / FV_GROUP_VIEWS : 1,
                            how == FV_GROUP_ALONE ? 1 : FV_GROUP_VIEWS};
            scoring work = {.tests = tests,
                            .test_step = how == FV_GROUP_ALONE ? FV_TEST_VIEWS : 1,
                            .scores = subject->scores[how][first]};
            FV_TRY(score_group(study, &taught, &work, table->objects * FV_TEST_VIEWS, err));
        }
    return FV_OK;
}

fv_status fv_turntable_measure(fv_study *study, fv_error *err) {
    if (study->turntable) return FV_OK;
    const fv_eval_request *request = study->request;
    FV_OWNED fv_turntable *table = fv_alloc_zero(1, sizeof *table);
    if (!table) return fv_out_of_memory(err);
    FV_SCOPED(fv_world_free) fv_world stock = {0};
    fv_random random = fv_random_seeded(study->job->seed, STOCK_STREAM);
    FV_TRY(fv_stock(&(fv_world_options){.meshes = request->meshes}, &random, &stock, err));
    table->views = request->views ? request->views : FV_TURNTABLE_VIEWS;
    table->objects = FV_MIN(stock.thing_count, FV_TEST_OBJECTS);
    if (request->objects) table->objects = FV_MIN(table->objects, request->objects);
    if (table->objects < 2)
        return fv_fail(err, FV_ERR_ARGUMENT, "ranking needs two objects or more, and there is one");

    FV_SCOPED(album_free) album tests = {0};
    fv_job_message(study->job, FV_NOTE, "Rendering %zu objects", table->objects);
    for (size_t i = 0; i < table->objects; i++) {
        if (fv_job_should_stop(study->job)) return FV_OK;
        snprintf(table->names[i], sizeof table->names[i], "%s", stock.things[i].name);
        FV_TRY(photograph(study, &stock.things[i], i, FV_TEST_VIEWS,
                          tests.items + i * FV_TEST_VIEWS, err));
    }
    choose_subjects(table, &tests);
    for (size_t s = 0; s < table->subject_count; s++) {
        FV_TRY(score_subject(study, table, s, &stock, &tests, err));
        if (fv_job_should_stop(study->job)) return FV_OK;
    }
    study->turntable = table;
    table = NULL;
    return FV_OK;
}

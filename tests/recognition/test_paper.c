/* The equations of Rudinac et al., on a matrix F of three objects with two views each and one
 * column for each modality. The expected values come from the paper's text, by way of NumPy. */
#include "recognition/paper/model.h"
#include "support/check.h"

enum { OBJECTS = 3, VIEWS = 2, COLUMNS = 3 };

typedef float row[COLUMNS];

static const int columns[COLUMNS] = {5, FV_HISTOGRAM_COLOUR, FV_HISTOGRAM_DIMENSIONS - 1};
static const row matrix[OBJECTS][VIEWS] = {{{0.8f, 0.1f, 0.5f}, {0.6f, 0.2f, 0.5f}},
                                           {{0.2f, 0.1f, 0.3f}, {0.1f, 0.4f, 0.4f}},
                                           {{0.4f, 0, 0.1f}, {0.4f, 0, 0.2f}}};
static const row near_cup = {0.7f, 0.15f, 0.5f}, near_jar = {0.15f, 0.3f, 0.35f},
                 near_jar_and_pen = {0.3f, 0.05f, 0.2f}, stranger = {0, 0.9f, 0};

static fv_recognizer taught;

static fv_look look_of(const row values) {
    fv_look look = {0};
    for (int j = 0; j < COLUMNS; j++) look.histogram.values[columns[j]] = values[j];
    return look;
}

static int reset(void **state) {
    (void)state;
    fv_paper_model_destroy(taught.paper);
    taught = (fv_recognizer){.options = fv_recognition_defaults()};
    taught.options.features = FV_FEATURE_HISTOGRAM;
    return 0;
}

static const fv_paper_model *learn(size_t views) {
    static const char *const names[OBJECTS] = {"cup", "jar", "pen"};
    static fv_look looks[OBJECTS][VIEWS];
    static fv_description descriptions[OBJECTS][VIEWS];
    static fv_known objects[OBJECTS];
    static const fv_known *listed[OBJECTS];
    for (int i = 0; i < OBJECTS; i++) {
        for (int v = 0; v < VIEWS; v++) {
            looks[i][v] = look_of(matrix[i][v]);
            descriptions[i][v].parts[FV_PART_LOOK].data = (uint8_t *)&looks[i][v];
        }
        objects[i] = (fv_known){.name = names[i], .views = descriptions[i], .view_count = views};
        listed[i] = &objects[i];
    }
    taught.gallery.catalogue.view_count = OBJECTS * views;
    taught.gallery.all = (fv_shortlist){.objects = listed, .count = OBJECTS};
    assert_ok(fv_paper_model_create(&taught, &taught.paper, &test_error));
    return taught.paper;
}

static void vote(const row values, fv_ballot ballots[OBJECTS]) {
    fv_look look = look_of(values);
    assert_ok(fv_paper_vote(&taught, &look, &(fv_features){0}, NULL, ballots, &test_error));
}

static fv_answer answer_to(const row values) {
    fv_ballot ballots[OBJECTS];
    vote(values, ballots);
    return fv_paper_count(&taught, ballots, 1);
}

static void equations_3_to_8_give_the_weights(void **state) {
    (void)state;
    const double gains[COLUMNS] = {3.25667433, 11.99765567, 3.87342008};
    const fv_paper_model *model = learn(VIEWS);
    for (int j = 0; j < COLUMNS; j++) {
        assert_near(model->gains.values[columns[j]], gains[j], 1e-5);
        assert_near(model->views[3].weighted.values[columns[j]], matrix[1][1][j] * gains[j], 1e-5);
    }
    assert_near(model->gains.values[0], 0, 0); /* An empty column, where eq. 3 divides by 0. */
}

static void without_weighting_or_a_modality_only_equation_3_is_left(void **state) {
    (void)state;
    taught.options.weighting = false;
    taught.options.modalities = FV_MODALITY_COLOUR | FV_MODALITY_EDGES;
    const fv_paper_model *model = learn(VIEWS);
    assert_near(model->gains.values[columns[0]], 1 / 0.8, 1e-6);
    assert_near(model->gains.values[columns[1]], 0, 0);
    assert_near(model->gains.values[columns[2]], 1 / 0.5, 1e-6);
}

static void equations_9_to_11_decide_what_is_novel(void **state) {
    (void)state;
    const double limit = 3.80309807; /* Of the distances 1.8511, 4.3123 and 0.3873. */
    assert_near(learn(VIEWS)->limit, limit, 1e-5);
    fv_answer known = answer_to(near_jar), novel = answer_to(stranger);
    assert_string_equal(known.object, "jar");
    assert_near(known.score, limit / (limit + 2.15615307), 1e-5);
    assert_null(novel.object);
    assert_near(novel.score, limit / (limit + 9.64267436), 1e-5);
}

static void the_nearest_views_of_every_observation_vote(void **state) {
    (void)state;
    assert_int_equal(learn(VIEWS)->votes, VIEWS);
    fv_ballot ballots[3 * OBJECTS];
    vote(near_cup, ballots);
    vote(near_jar, ballots + OBJECTS);
    vote(near_jar, ballots + 2 * OBJECTS);
    assert_int_equal(ballots[0].votes, 2);
    assert_near(ballots[0].measures, 2 * 0.92555022, 1e-5);
    assert_string_equal(fv_paper_count(&taught, ballots, 3).best, "jar");
    assert_string_equal(fv_paper_count(&taught, ballots, 2).best, "cup"); /* A tie, and nearer. */
}

static void one_vote_is_the_nearest_neighbour(void **state) {
    (void)state;
    taught.options.votes = 1;
    learn(VIEWS);
    fv_answer answer = answer_to(near_jar_and_pen);
    assert_string_equal(answer.object, "pen");
    assert_near(answer.score, 3.80309807 / (3.80309807 + 0.92555022), 1e-5);
}

static void passive_learning_takes_its_limit_from_between_objects(void **state) {
    (void)state;
    assert_near(learn(1)->limit, 1.89219012, 1e-5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(equations_3_to_8_give_the_weights, reset),
        cmocka_unit_test_setup(without_weighting_or_a_modality_only_equation_3_is_left, reset),
        cmocka_unit_test_setup(equations_9_to_11_decide_what_is_novel, reset),
        cmocka_unit_test_setup(the_nearest_views_of_every_observation_vote, reset),
        cmocka_unit_test_setup(one_vote_is_the_nearest_neighbour, reset),
        cmocka_unit_test_setup(passive_learning_takes_its_limit_from_between_objects, reset),
    };
    return cmocka_run_group_tests(tests, NULL, reset);
}

#include "base/maths.h"
#include "support/command.h"

#include <fovea/jobs.h>

#include <stdio.h>

#define CARD TEST_PHOTO("upright.png")

static void wrong_usage_exits_2_and_says_what_is_wrong(void **state) {
    (void)state;
    const struct {
        const char *words[7], *complaint;
    } cases[] = {
        {{NULL}, "VERB"},
        {{"lern"}, "no verb \"lern\""},
        {{"sim"}, "sim new, sim run"},
        {{"help", "lern"}, "no verb \"lern\"; the verbs are demo, learn, "},
        {{"find"}, "INPUT"},
        {{"find", CARD, "--frobnicate"}, "--frobnicate"},
        {{"list", "extra"}, "\"extra\""},
        {{"learn", "mug"}, "NAME INPUT"},
        {{"learn", "", CARD}, "empty"},
        {{"learn", "mug", CARD, "--tree", "."}, "--tree"},
        {{"learn", "mug", CARD, "--box", "1,2,3"}, "X,Y,W,H"},
        {{"learn", "mug", CARD, "--box", "1,2,nan,4"}, "X,Y,W,H"},
        {{"learn", "mug", CARD, "--box", "1,2,0,4"}, "X,Y,W,H"},
        {{"list", "--threads", "-1"}, "--threads"},
        {{"list", "--seed", "x"}, "--seed"},
        {{"list", "--method", "best"}, "paper"},
        {{"list", "--features", "sift,surf"}, "\"surf\""},
        {{"list", "--set", "ratio"}, "KEY=VALUE"},
        {{"list", "--set", "ratoi=1"}, "\"ratoi\""},
        {{"list", "--set", "ratio=2"}, "from 0.1 to 1"},
        {{"list", "--set", "votes=1.5"}, "whole number"},
    };
    for (size_t i = 0; i < FV_COUNT(cases); i++) {
        test_run_fovea(2, cases[i].words, __FILE__, __LINE__);
        assert_contains(test_stderr(), cases[i].complaint);
        assert_string_equal(test_stdout(), "");
    }
    assert_false(test_file_exists("memory.fovea"));
}

static void each_verb_has_help_with_examples(void **state) {
    (void)state;
    const char *verbs[] = {"demo",  "learn",  "recognize", "find",   "list",   "show", "rename",
                           "merge", "forget", "undo",      "export", "attend", "match"};
    char words[64];
    for (size_t i = 0; i < FV_COUNT(verbs); i++) {
        run_fovea(0, "--help");
        snprintf(words, sizeof words, "\n  %s ", verbs[i]);
        assert_contains(test_stdout(), words);
        run_fovea(0, verbs[i], "--help");
        snprintf(words, sizeof words, "Examples:\n  fovea %s", verbs[i]);
        assert_contains(test_stdout(), words);
    }
    assert_contains(test_stdout(), "ratio=0.8");
    run_fovea(0, "--version");
    assert_contains(test_stdout(), "fovea " FV_VERSION);
}

static void help_may_be_asked_for_in_the_usual_ways(void **state) {
    (void)state;
    const struct {
        const char *words[4], *usage;
    } cases[] = {
        {{"-h"}, "Usage: fovea [OPTION...] VERB"},
        {{"help"}, "Usage: fovea [OPTION...] VERB"},
        {{"learn", "-h"}, "Usage: fovea learn "},
        {{"help", "learn"}, "Usage: fovea learn "},
        {{"help", "sim", "new"}, "Usage: fovea sim new "},
    };
    for (size_t i = 0; i < FV_COUNT(cases); i++) {
        test_run_fovea(0, cases[i].words, __FILE__, __LINE__);
        assert_contains(test_stdout(), cases[i].usage);
        assert_contains(test_stdout(), "Examples:");
    }
}

static void a_parameter_of_another_verb_is_warned_of(void **state) {
    (void)state;
    run_fovea(0, "attend", CARD, "--set", "threshold=0.9");
    assert_contains(test_stderr(), "warning: threshold is meant for other verbs (watch recognize)");
    /* `s` is another verb's, and `side` starts with it. */
    run_fovea(0, "match", CARD, CARD, "--set", "side=200");
    assert_string_equal(test_stderr(), "");
}

static void every_default_is_a_legal_setting(void **state) {
    (void)state;
    fv_parameter parameter;
    for (size_t i = 0; fv_job_parameter(i, &parameter); i++) {
        char setting[128];
        snprintf(setting, sizeof setting, "%s=%.9g", parameter.key, parameter.default_value);
        assert_ok(fv_job_check(&(fv_job){.settings = {(const char *[]){setting}, 1}}, &test_error));
    }
}

static void options_go_anywhere_and_settings_take_effect(void **state) {
    (void)state;
    run_fovea(0, "--json", "match", "--threads", "1", CARD, "--seed=3", TEST_PHOTO("plain.jpg"),
              "--quiet", "--features", "sift", "-m", "x");
    size_t usual = json_array_size(test_array(test_line(0), "matches"));
    run_fovea(0, "match", CARD, TEST_PHOTO("plain.jpg"), "--json", "--set", "ratio=0.1");
    assert_in_range(json_array_size(test_array(test_line(0), "matches")), 1, usual - 1);
    test_copy_file(CARD, "-dash.png");
    run_fovea(0, "attend", "--", "-dash.png");
    assert_contains(test_stdout(), "-dash.png: ");
    assert_string_equal(test_stderr(), "");
}

static void the_memory_is_the_option_then_the_variable_then_the_data_folder(void **state) {
    (void)state;
    run_fovea(1, "FOVEA_MEMORY=b", "XDG_DATA_HOME=/c", "list", "-m", "a");
    assert_contains(test_stderr(), " a: ");
    run_fovea(1, "FOVEA_MEMORY=b", "XDG_DATA_HOME=/c", "list");
    assert_contains(test_stderr(), " b: ");
    run_fovea(1, "FOVEA_MEMORY=", "XDG_DATA_HOME=/nonexistent", "list");
    assert_contains(test_stderr(), " /nonexistent/fovea/memory.fovea: ");
    run_fovea(0, "FOVEA_MEMORY=", "XDG_DATA_HOME=", "HOME=home", "learn", "card", CARD);
    assert_true(test_file_exists("home/.local/share/fovea/memory.fovea"));
}

static void only_learning_makes_a_memory(void **state) {
    (void)state;
    const char *calls[][4] = {{"find", CARD},   {"recognize", CARD}, {"undo"},
                              {"show", "a"},    {"forget", "a"},     {"rename", "a", "b"},
                              {"export", "out"}};
    for (size_t i = 0; i < FV_COUNT(calls); i++) {
        test_run_fovea(1, calls[i], __FILE__, __LINE__);
        assert_contains(test_stderr(), "fovea learn");
    }
    assert_false(test_file_exists("memory.fovea") || test_file_exists("out"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(wrong_usage_exits_2_and_says_what_is_wrong),
        scratch_test(each_verb_has_help_with_examples),
        scratch_test(help_may_be_asked_for_in_the_usual_ways),
        scratch_test(a_parameter_of_another_verb_is_warned_of),
        cmocka_unit_test(every_default_is_a_legal_setting),
        scratch_test(options_go_anywhere_and_settings_take_effect),
        scratch_test(the_memory_is_the_option_then_the_variable_then_the_data_folder),
        scratch_test(only_learning_makes_a_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

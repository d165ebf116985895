/* A search for a box of cereal in a small room. Each needs a scratch_test. */
#pragma once

#include "robot/sim/make/stages.h"
#include "robot/space.h"
#include "sim/worlds.h"
#include "support/command.h"

#include <fovea/memory.h>
#include <fovea/search.h>

#include <stdio.h>
#include <stdlib.h>

#define CEREAL "shape: box, size: [0.19, 0.07, 0.26], colour: [30, 110, 220], print: 7"
#define OTHER_CEREAL "shape: box, size: [0.19, 0.07, 0.26], colour: [40, 170, 60], print: 8"
#define TABLE "{shape: table, size: [0.9, 0.6, 0.5], colour: [230, 230, 220], at: [3, 2]}"
#define ON_THE_TABLE "at: [3, 2], above: 0.5, turn: 60"
/* A partition hides the far corner from the start. */
#define PARTITION "{shape: box, size: [0.1, 1.6, 2], colour: [200, 200, 200], at: [2, 0.8]}"

#define CEREAL_ON_THE_TABLE TABLE ", {" CEREAL ", " ON_THE_TABLE "}"
#define CEREAL_IN_THE_CORNER PARTITION ", {" CEREAL ", at: [3.3, 0.5]}"

static const fv_point3 on_the_table = {3, 2, 0.63f}, in_the_corner = {3.3f, 0.5f, 0.13f};

typedef struct {
    fv_sim *sim;
    fv_robot robot;
    unsigned extra_feature;
    fv_memory *memory;
    fv_recognizer *recognizer;
    fv_pilot *pilot;
    fv_search *search;
    fv_search_options options;
    fv_search_view view;
    fv_search_phase phases[64];
    size_t phase_count;
} trial;

static inline void trial_free(trial *run) {
    fv_search_destroy(run->search);
    fv_pilot_destroy(run->pilot);
    fv_recognizer_destroy(run->recognizer);
    fv_memory_close(run->memory);
    fv_sim_close(run->sim);
}

#define TRIAL(name) FV_SCOPED(trial_free) trial name = {0}

static inline void teach_cereal(void) {
    fv_thing cereal = {.shape = FV_FORM_BOX,
                       .size = {0.19f, 0.07f, 0.26f},
                       .colour = {30 / 255.0f, 110 / 255.0f, 220 / 255.0f},
                       .print = 7};
    assert_ok(fv_photograph(&cereal, 1, "cereal", &test_error));
    run_fovea(0, "learn", "cereal", "cereal");
}

static inline void note_phase(void *user, const fv_search_event *event) {
    trial *run = user;
    if (event->kind == FV_SEARCH_EVENT_PHASE && run->phase_count < FV_COUNT(run->phases))
        run->phases[run->phase_count++] = event->phase;
}

static inline void prepare(trial *run, fv_method method, const char *robot, const char *things) {
    static const char *const names[] = {"cereal"};
    char yaml[1024];
    snprintf(
        yaml, sizeof yaml,
        "room: [4, 3]\nrobot: {at: [0.7, 0.7], turn: 180, camera_width: 320, %s}\nthings: [%s]",
        robot, things);
    run->sim = test_world(yaml);
    run->robot = *fv_sim_robot(run->sim);
    fv_recognition_options recognition = fv_recognition_defaults();
    recognition.method = method;
    recognition.features |= run->extra_feature;
    assert_ok(fv_memory_open("memory.fovea", FV_MEMORY_EXISTING, &run->memory, &test_error));
    assert_ok(fv_recognizer_create(run->memory, &recognition, &run->recognizer, &test_error));
    fv_pilot_options piloting = fv_pilot_defaults();
    assert_ok(fv_pilot_create(&run->robot, &piloting, &run->pilot, &test_error));
    run->options = fv_search_defaults();
    run->options.method = method;
    run->options.names = names;
    run->options.name_count = 1;
    run->options.on_event = note_phase;
    run->options.user = run;
}

static inline void run_to_the_end(trial *run, bool watched) {
    assert_ok(
        fv_search_create(run->pilot, run->recognizer, &run->options, &run->search, &test_error));
    while (fv_search_phase_now(run->search) != FV_SEARCH_OVER) {
        assert_ok(fv_search_step(run->search, &test_error));
        if (watched) assert_ok(fv_search_observe(run->search, &run->view, &test_error));
    }
    assert_ok(fv_search_observe(run->search, &run->view, &test_error));
    assert_int_equal(fv_sim_truth(run->sim).collisions, 0);
}

static inline void assert_found_at(const trial *run, fv_point3 truth) {
    const fv_search_object *object = run->view.objects;
    assert_int_equal(run->view.end, FV_SEARCH_ALL_FOUND);
    assert_true(object->found && run->view.things[object->thing].verified);
    assert_near(fv_length3(fv_subtract3(object->position, truth)), 0, 0.2);
    assert_non_null(object->photo.picture.pixels);
}

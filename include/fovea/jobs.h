/* Each verb of the `fovea` command from end to end, as docs/commands.md describes it.
 *
 *     static void print(void *user, const char *json, const char *text) { puts(json); }
 *
 *     fv_job job = {.memory = "kitchen.fovea", .on_result = print};
 *     fv_find_request request = {.inputs = {(const char *[]){"table.jpg"}, 1}};
 *     fv_job_find(&job, &request, &err);
 *
 * A job returns when it is done. If an input fails, it gets a result {"input", "error"}, the others
 * are still answered, and the job returns the first failure's status. Zeroed fields are defaults.
 */
#pragma once

#include <fovea/image.h>
#include <fovea/mapping.h>
#include <fovea/runtime.h>
#include <fovea/sim.h>

#include <stdbool.h>

typedef struct {
    const char *const *items;
    size_t count;
} fv_strings;

typedef enum { FV_NOTE, FV_WARNING, FV_FAILURE } fv_severity;

/** An input that is in RAM: the bytes of a photo's or a video's file, or else a picture. */
typedef struct {
    const char *name; /**< What the job, its results and its messages call it. */
    const void *data;
    size_t size;
    fv_image picture;
    fv_image mask; /**< For learning: the object's pixels in `picture`, or all zeros. */
    fv_box box;    /**< For learning: the object, or all zeros. It comes before the job's box. */
} fv_input;

typedef struct {
    const fv_input *items; /**< Borrowed for the job. Their names differ. */
    size_t count;
} fv_inputs;

/** See fovea/session.h. */
typedef struct fv_session fv_session;

/** What every job is told. Any callback may be NULL. They are called one at a time, but from any
 *  thread, and their strings last only for the call. */
typedef struct {
    const char *memory;   /**< NULL: $FOVEA_MEMORY, else fovea/memory.fovea in $XDG_DATA_HOME. */
    const char *features; /**< Such as "histogram,sift". NULL: $FOVEA_FEATURES, else all. */
    fv_method method;
    uint64_t seed;
    fv_strings settings; /**< Each is "KEY=VALUE"; see fv_job_parameter. */
    struct {
        int width, height;
        float fps;
    } camera;       /**< What to ask of a camera. */
    double seconds; /**< Read no more than this of each video, camera or stream. */

    /** One result, in the order of the inputs: as a line of JSON, and as lines for a person, which
     *  may be empty. Neither ends in a newline. */
    void (*on_result)(void *user, const char *json, const char *text);
    void (*on_message)(void *user, fv_severity severity, const char *text);
    /** `total` may grow as folders are opened, and is 0 if it is not known. */
    void (*on_progress)(void *user, size_t done, size_t total);
    /** Return true to end the job early. Unlike the others, it may be called at any moment. */
    bool (*should_stop)(void *user);
    void *user;

    /** If there are any, each photo or video that the job is given is the name of one of these,
     *  and is never taken for a path or a URL. */
    fv_inputs held;
    fv_session *session; /**< Keeps the recogniser from one job to the next. May be NULL. */
    /** If set, a lesson or other change that is stopped before it is saved is not made. Else a
     * lesson teaches what was seen so far. */
    bool discard_if_stopped;
} fv_job;

/** FV_ERR_ARGUMENT if `features` or `settings` is wrong. A job that uses them checks too. */
FV_API fv_status fv_job_check(const fv_job *job, fv_error *err);

typedef struct {
    const char *key, *meaning;
    const char *verbs; /**< Those that it affects, with spaces between. */
    double low, high, default_value;
} fv_parameter;

/** Describes the parameter with this index, from 0. False past the last one. */
FV_API bool fv_job_parameter(size_t index, fv_parameter *parameter);

/** Learns one object from all the inputs, or from none; but a video that is cut off teaches what
 *  could be read, and then fails. `box` is all zeros, or the object's place in every photo and in
 *  each video's first frame. */
FV_API fv_status fv_job_learn(const fv_job *job, const char *name, fv_strings inputs, fv_box box,
                              fv_error *err);

/** Learns one object from each subfolder. One undo takes back them all. */
FV_API fv_status fv_job_learn_tree(const fv_job *job, const char *folder, fv_error *err);

FV_API fv_status fv_job_recognize(const fv_job *job, fv_strings inputs, fv_error *err);

typedef struct {
    fv_strings inputs;
    fv_strings only;  /**< If there are any, report just these objects. */
    bool all;         /**< Add the candidates that are not trusted. */
    const char *draw; /**< A folder for annotated pictures, or NULL. */
} fv_find_request;

FV_API fv_status fv_job_find(const fv_job *job, const fv_find_request *request, fv_error *err);

/** `draw` is a folder for annotated pictures, or NULL. */
FV_API fv_status fv_job_attend(const fv_job *job, fv_strings inputs, const char *draw,
                               fv_error *err);
FV_API fv_status fv_job_match(const fv_job *job, const char *first, fv_strings others,
                              const char *draw, fv_error *err);

typedef struct {
    const char *data;   /**< A data set's folder, laid out as docs/evaluation.md says. */
    const char *output; /**< A folder that is new, empty, or the output of an earlier run. */
    fv_strings only;    /**< If there are any, run just these experiments. */
    size_t objects;     /**< The most objects to teach, and the most unknown ones. Default 20. */
    /** Run paper B's experiments, which use the simulator and need no `data`. Naming one in `only`
     *  does so too. For them `objects` is at most 10, the default. */
    bool simulate;
    const char *meshes; /**< Their objects, as in fv_world_options; NULL generates some. */
    size_t views;       /**< Round one object: a multiple of 4, up to 64, the default. */
    size_t rooms;       /**< To search. Default 1. */
    double time_limit;  /**< Of each search, in the robot's seconds. Default 300. */
} fv_eval_request;

/** FV_ERR_ARGUMENT if a folder is missing or an experiment does not exist. The job checks too. */
FV_API fv_status fv_eval_request_check(const fv_eval_request *request, fv_error *err);
/** Runs both methods, whatever `job->method` says, and leaves `job->memory` alone. The first result
 *  describes the data, if there is any, and each later one is a table. It can stop between tables.
 */
FV_API fv_status fv_job_eval(const fv_job *job, const fv_eval_request *request, fv_error *err);

/** Set either `output` or `saved_map`. */
typedef struct {
    const char *input;      /**< A CARMEN log, a ROS 2 bag, or "ros2"; see docs/bags.md. */
    const char *output;     /**< The ROS map to make: a name that ends in .yaml. */
    const char *saved_map;  /**< A ROS map to localise in. */
    const fv_pose2 *start;  /**< A guess of the first pose in the saved map, or NULL. */
    const char *trajectory; /**< NULL: beside `output`, or not written if there is none. */
    const char *picture;    /**< Likewise. */
} fv_map_request;

/** FV_ERR_ARGUMENT if the fields do not go together. The job checks too. */
FV_API fv_status fv_map_request_check(const fv_map_request *request, fv_error *err);
/** If it is told to stop, it writes what it has so far. */
FV_API fv_status fv_job_map(const fv_job *job, const fv_map_request *request, fv_error *err);

typedef struct {
    const char *input;
    fv_box box;       /**< The object in the first frame, or all zeros to follow what is shown. */
    const char *draw; /**< A file for the annotated video, or NULL. */
} fv_track_request;

FV_API fv_status fv_job_track(const fv_job *job, const fv_track_request *request, fv_error *err);

/** Asks a person to name the new `object`; `user` is the job's. It is called for each frame until
 *  it gives a name, or "" to keep the number, and returns NULL at once if there is no answer yet.
 *  After the last frame it may `wait` for one. The name must last until the next call. */
typedef const char *(*fv_name_asker)(void *user, const char *object, bool wait);

typedef struct {
    const char *input;
    bool no_learn;
    const char *draw;       /**< A file for the annotated video, or NULL. */
    fv_name_asker ask_name; /**< If NULL, new objects keep their numbers. */
} fv_watch_request;

/** If it is told to stop, it still finishes the showing under way. */
FV_API fv_status fv_job_watch(const fv_job *job, const fv_watch_request *request, fv_error *err);

FV_API fv_status fv_job_list(const fv_job *job, fv_error *err);
FV_API fv_status fv_job_rename(const fv_job *job, const char *name, const char *new_name,
                               fv_error *err);
FV_API fv_status fv_job_merge(const fv_job *job, const char *name, const char *into, fv_error *err);
/** Stops at a name that fails. With `purge`, the pictures are erased for good. */
FV_API fv_status fv_job_forget(const fv_job *job, fv_strings names, bool purge, fv_error *err);
FV_API fv_status fv_job_undo(const fv_job *job, fv_error *err);

/** Draws the object's views on one sheet: to the file `output`, or if that is NULL to
 *  NAME.show.png in `folder`, which may be NULL for the current one. */
FV_API fv_status fv_job_show(const fv_job *job, const char *name, const char *output,
                             const char *folder, fv_error *err);

/** Writes a tree that fv_job_learn_tree reads, into a folder that is new or empty. */
FV_API fv_status fv_job_export(const fv_job *job, const char *folder, fv_error *err);

/** Generates a flat in `folder`, teaches some of its objects, and has the simulated robot search
 * for them. It keeps a memory of its own there, whatever `job->memory` says. FV_ERR_UNSUPPORTED in
 * a build without the simulator. */
FV_API fv_status fv_job_demo(const fv_job *job, const char *folder, fv_error *err);

/** The fields are those of fv_world_options. `sought` has no default here. */
typedef struct {
    const char *output; /**< The world's folder. */
    const char *plan, *meshes;
    int sought, walkers;
    fv_rig rig;
} fv_sim_new_request;

FV_API fv_status fv_job_sim_new(const fv_job *job, const fv_sim_new_request *request,
                                fv_error *err);

/** FV_ERR_ARGUMENT unless `address` has the form "sim:WORLD.yaml". */
FV_API fv_status fv_robot_address_check(const char *address, fv_error *err);

/** Where a robot may drive, and on what map: see fv_pilot_options. Each part is optional. */
typedef struct {
    const char *map; /**< A ROS map's YAML file, or a folder with a map.yaml. */
    bool has_start;
    fv_pose2 start;
    const fv_point2 *area;
    size_t area_corners;
    const char *keep_out; /**< A ROS map's YAML file. */
} fv_site;

typedef struct {
    const char *robot;  /**< Its address. */
    const char *output; /**< A folder for map.yaml, path.tum, path.png and report.json. */
    double time_limit;  /**< Seconds by the robot's clock. Default 7200. */
    bool return_home;
    fv_site site;
    const fv_robot *driver; /**< A robot of the caller's own, in place of an address. */
} fv_explore_request;

/** If it is stopped, or a sensor dies, it stops the base and still writes its files. */
FV_API fv_status fv_job_explore(const fv_job *job, const fv_explore_request *request,
                                fv_error *err);

#include "jobs/each_frame.h"
#include "jobs/settings.h"

#include <fovea/attention.h>
#include <fovea/recognition.h>

#include <stdio.h>

static fv_status answer(const void *options, const fv_photo *photo, fv_reply *reply,
                        fv_drawing *drawing, fv_error *err) {
    FV_SCOPED(fv_regions_free) fv_regions regions = {0};
    FV_TRY(fv_attend(&photo->picture, options, &regions, err));
    fv_reply_set(reply, "regions", json_array());
    fv_reply_say(reply, "%zu region%s", regions.count, fv_plural(regions.count));
    for (size_t i = 0; i < regions.count; i++) {
        const fv_region *region = &regions.items[i];
        fv_box box = fv_photo_box_to_full(photo, region->box);
        fv_reply_append(
            reply, "regions",
            json_pack("{so so}", "box", fv_json_box(box), "score", fv_json_score(region->score)));
        char label[16];
        snprintf(label, sizeof label, "%.2f", region->score);
        fv_reply_say(reply, "\n  %s", label);
        fv_reply_say_box(reply, box);
        if (drawing)
            fv_sketch_mark(&drawing->sketch, &photo->picture, region->box, fv_sketch_colour(i),
                           false, label);
    }
    return FV_OK;
}

fv_status fv_job_attend(const fv_job *job, fv_strings inputs, const char *draw, fv_error *err) {
    fv_settings settings;
    FV_TRY(fv_job_settings(job, &settings, err));
    fv_attention_options options = settings.attention;
    options.max_regions = (size_t)settings.attend_regions;
    options.method = job->method;
    fv_frame_question question = {
        "attend",     inputs,           .max_side = FV_RECOGNITION_MAX_SIDE,
        .draw = draw, .answer = answer, .context = &options};
    return fv_answer_each_frame(job, &question, err);
}

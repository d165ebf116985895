#include "recognition/index/look_alikes.h"

#include "base/maths.h"
#include "base/parallel.h"

#include <string.h>

/* So many objects of one view fill a batch of keys. */
enum { GROUP = FV_KEY_BATCH, MOST_VIEWS = FV_KEY_BATCH };

typedef struct {
    const fv_index *index;
    unsigned features;
    const size_t *objects;
    size_t count;
    fv_look_alikes *lists;
} enquiry;

static void offer(fv_look_alikes *list, size_t object, const float *scores, size_t count) {
    fv_look_alike offered = {object, 0, -INFINITY};
    for (size_t k = 0; k < count; k++) {
        offered.mean += scores[k] / (float)count;
        offered.best = FV_MAX(offered.best, scores[k]);
    }
    size_t rank = list->count;
    for (; rank > 0 && list->items[rank - 1].mean < offered.mean; rank--)
        if (rank < FV_MOST_LOOK_ALIKES) list->items[rank] = list->items[rank - 1];
    if (rank == FV_MOST_LOOK_ALIKES) return;
    list->items[rank] = offered;
    list->count = FV_MIN(list->count + 1, FV_MOST_LOOK_ALIKES);
}

/* Of a group, those that are `grey` or those that are not, since their scales differ. */
static fv_status compare_members(const enquiry *group, bool grey, fv_error *err) {
    const fv_index *index = group->index;
    FV_OWNED fv_key *keys = fv_alloc_zero(group->count * MOST_VIEWS, sizeof *keys);
    if (!keys) return fv_out_of_memory(err);
    size_t starts[GROUP + 1], count = 0, objects = index->catalogue->object_count;
    for (size_t i = 0; i < group->count; i++) {
        const size_t *views = &index->catalogue->first_views[group->objects[i]];
        starts[i] = count;
        if (index->coloured[group->objects[i]] == grey) continue;
        for (size_t view = views[0]; view < FV_MIN(views[1], views[0] + MOST_VIEWS); view++)
            memcpy(&keys[count++], index->keys[view], fv_key_size(group->features));
    }
    starts[group->count] = count;
    if (count == 0) return FV_OK;
    FV_OWNED float *scores = fv_alloc(objects * count, sizeof *scores);
    if (!scores) return fv_out_of_memory(err);
    fv_key_scale scales[2];
    fv_key_scales_for(group->features, grey, false, scales);
    FV_TRY(fv_index_compare(index, keys, count, scales, scores, err));
    for (size_t other = 0; other < objects; other++)
        for (size_t i = 0; i < group->count; i++)
            if (other != group->objects[i] && starts[i] < starts[i + 1])
                offer(&group->lists[i], other, scores + other * count + starts[i],
                      starts[i + 1] - starts[i]);
    return FV_OK;
}

static fv_status compare_group(void *context, size_t task, fv_error *err) {
    enquiry group = *(const enquiry *)context;
    group.objects += task * GROUP;
    group.lists += task * GROUP;
    group.count = FV_MIN(group.count - task * GROUP, GROUP);
    FV_TRY(compare_members(&group, false, err));
    return compare_members(&group, true, err);
}

fv_status fv_index_look_alikes(const fv_index *index, unsigned features, const size_t *objects,
                               size_t count, fv_look_alikes *lists, fv_error *err) {
    for (size_t i = 0; i < count; i++) lists[i].count = 0;
    return fv_parallel_try(fv_divide_up(count, GROUP), compare_group,
                           &(enquiry){index, features, objects, count, lists}, err);
}

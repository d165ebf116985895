#include "io/bag/storage.h"

#include "io/file.h"

#include <string.h>

fv_status fv_contents_enter(fv_contents *contents, const char *name, const char *type,
                            const char *format, size_t *index, fv_error *err) {
    fv_topics *topics = &contents->topics;
    FV_OWNED char *full_type =
        strcmp(format, "cdr") == 0 ? fv_duplicate_text(type) : fv_format("%s in %s", type, format);
    if (!full_type) return fv_out_of_memory(err);
    *index = fv_topics_index(topics, name, full_type);
    if (*index < topics->count) return FV_OK;
    if (contents->complete) {
        *index = FV_NO_TOPIC;
        return FV_OK;
    }
    if (!FV_RESERVE(contents->about, contents->capacity, *index + 1)) return fv_out_of_memory(err);
    FV_TRY(fv_topics_add(topics, name, full_type, err));
    memset(&contents->about[*index], 0, sizeof *contents->about);
    topics->items[*index].empty = true;
    return FV_OK;
}

void fv_contents_count(fv_contents *contents, size_t index, size_t messages) {
    if (contents->complete || index == FV_NO_TOPIC || messages == 0) return;
    contents->about[index].messages += messages;
    contents->topics.items[index].empty = false;
}

bool fv_contents_follows(const fv_contents *contents, size_t index) {
    return index != FV_NO_TOPIC && contents->about[index].followed;
}

void fv_contents_free(fv_contents *contents) {
    fv_topics_free(&contents->topics);
    fv_free(contents->about);
}

/* One file of a bag, in either format. */
#pragma once

#include "io/bag/bag.h"

/** What all the files of a bag share. */
typedef struct {
    fv_topics topics;
    struct {
        size_t messages;
        bool followed;
    } * about; /**< One for each topic. */
    size_t capacity;
    bool complete; /**< Every file has been counted, and is now opened to be read. */
    bool damaged;  /**< Of the file in hand. */
} fv_contents;

#define FV_NO_TOPIC SIZE_MAX

/** `index` is FV_NO_TOPIC if the topic is not in contents that are complete. A `format` other than
 * "cdr" makes the type one that is not read. */
fv_status fv_contents_enter(fv_contents *contents, const char *name, const char *type,
                            const char *format, size_t *index, fv_error *err);
void fv_contents_count(fv_contents *contents, size_t index, size_t messages);
bool fv_contents_follows(const fv_contents *contents, size_t index);
void fv_contents_free(fv_contents *contents);

typedef struct {
    const char *magic;
    /** Enters and counts the topics. The file may be unlinked afterwards. Close it even if this
     *  fails. */
    fv_status (*open)(const char *path, fv_contents *contents, void **file, fv_error *err);
    /** As fv_bag_next. */
    fv_status (*next)(void *file, fv_bag_message *message, fv_error *err);
    void (*close)(void *file);
} fv_storage;

extern const fv_storage fv_db3_storage, fv_mcap_storage;

#include "io/bag/bag.h"

#include "io/bag/parts.h"
#include "io/bag/unpack.h"

#include <string.h>
#include <unistd.h>

struct fv_bag {
    fv_paths parts;
    size_t current;
    const fv_storage *storage; /* Set while the current part is open. */
    void *file;
    fv_contents contents;
    fv_unpacked message;
    fv_error damage; /* The first. */
};

static void note_damage(fv_bag *bag, const char *part, const char *cause) {
    if (!*bag->damage.message) fv_error_set(&bag->damage, "%s: %s", fv_path_name(part), cause);
}

static void check_part(fv_bag *bag) {
    if (bag->contents.damaged)
        note_damage(bag, bag->parts.items[bag->current], "the recording is cut off or damaged");
}

static void close_part(fv_bag *bag) {
    if (bag->storage) bag->storage->close(bag->file);
    bag->storage = NULL;
}

static void remove_copy(char **copy) {
    if (*copy) unlink(*copy);
    fv_free(*copy);
}

static fv_status open_part(fv_bag *bag, fv_error *err) {
    const char *path = bag->parts.items[bag->current];
    FV_SCOPED(remove_copy) char *copy = NULL;
    bool whole = true;
    if (access(path, R_OK) != 0) return fv_file_failure(path, "open it", err);
    if (fv_part_is_packed(path)) FV_TRY(fv_unpack_file(path, &copy, &whole, err));
    bag->contents.damaged = !whole;
    bag->storage = fv_storage_of(copy ? copy : path);
    if (!bag->storage) return fv_fail(err, FV_ERR_FORMAT, "it is neither SQLite nor MCAP");
    return bag->storage->open(copy ? copy : path, &bag->contents, &bag->file, err);
}

/* A part that cannot be read is damage to the bag, and no failure. */
static fv_status try_part(fv_bag *bag, fv_error *err) {
    fv_error cause;
    fv_status status = open_part(bag, &cause);
    if (status == FV_OK) {
        check_part(bag);
        return FV_OK;
    }
    close_part(bag);
    if (status != FV_ERR_FORMAT) return fv_fail(err, status, "%s", cause.message);
    note_damage(bag, bag->parts.items[bag->current], cause.message);
    return FV_OK;
}

/* A topic may begin in any part. They are opened from the last, so that the first stays open. */
static fv_status survey(fv_bag *bag, const char *path, fv_error *err) {
    FV_OWNED char *missing = NULL;
    FV_TRY(fv_bag_parts(path, &bag->parts, &missing, err));
    if (missing) note_damage(bag, missing, "this part is missing");
    for (bag->current = bag->parts.count; bag->current > 0;) {
        close_part(bag);
        bag->current--;
        FV_TRY(try_part(bag, err));
    }
    bag->contents.complete = true;
    return bag->contents.topics.count ? FV_OK : fv_bag_damage(bag, err);
}

fv_status fv_bag_open(const char *path, fv_bag **bag, fv_error *err) {
    *bag = fv_alloc_zero(1, sizeof **bag);
    if (!*bag) return fv_out_of_memory(err);
    fv_status status = survey(*bag, path, err);
    if (status == FV_OK) return FV_OK;
    fv_bag_close(*bag);
    *bag = NULL;
    return status;
}

void fv_bag_close(fv_bag *bag) {
    if (!bag) return;
    close_part(bag);
    fv_paths_free(&bag->parts);
    fv_contents_free(&bag->contents);
    fv_free(bag->message.data);
    fv_free(bag);
}

const fv_topics *fv_bag_topics(const fv_bag *bag) {
    return &bag->contents.topics;
}

size_t fv_bag_count(const fv_bag *bag, const fv_topic *topic) {
    return bag->contents.about[topic - bag->contents.topics.items].messages;
}

void fv_bag_follow(fv_bag *bag, const fv_topic *topic) {
    bag->contents.about[topic - bag->contents.topics.items].followed = true;
}

/* CDR starts with a zero, so a message that is compressed by itself can be told by its start. */
static fv_status unpack_message(fv_bag *bag, fv_bytes *bytes, fv_error *err) {
    size_t magic = strlen(FV_ZSTD_MAGIC);
    if (bytes->size < magic || memcmp(bytes->data, FV_ZSTD_MAGIC, magic) != 0) return FV_OK;
    FV_TRY(fv_unpack(FV_ZSTD, *bytes, FV_BAG_MAX_RECORD, &bag->message, err));
    *bytes = (fv_bytes){bag->message.data, bag->message.whole ? bag->message.size : 0};
    return FV_OK;
}

fv_status fv_bag_next(fv_bag *bag, fv_bag_message *message, fv_error *err) {
    *message = (fv_bag_message){0};
    while (bag->current < bag->parts.count) {
        if (bag->storage) {
            FV_TRY(bag->storage->next(bag->file, message, err));
            check_part(bag);
        }
        if (message->topic) return unpack_message(bag, &message->bytes, err);
        close_part(bag);
        if (++bag->current < bag->parts.count) FV_TRY(try_part(bag, err));
    }
    return FV_OK;
}

fv_status fv_bag_damage(const fv_bag *bag, fv_error *err) {
    return *bag->damage.message ? fv_fail(err, FV_ERR_FORMAT, "%s", bag->damage.message) : FV_OK;
}

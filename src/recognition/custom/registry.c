#include "recognition/custom/registry.h"

#include "base/maths.h"

#include <fovea/recognition.h>

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define KIND_PREFIX "descriptor "

static const struct {
    const char *name;
    unsigned bit;
} built_in[] = {
    {"histogram", FV_FEATURE_HISTOGRAM}, {"sift", FV_FEATURE_SIFT}, {"dinov2", FV_FEATURE_DINOV2}};

typedef struct {
    fv_descriptor descriptor;
    char
        kind[sizeof KIND_PREFIX + FV_DESCRIPTOR_NAME_MAX]; /* Of its caches; it ends in the name. */
    bool registered;
    size_t holders;
} entry;

static entry entries[FV_MAX_DESCRIPTORS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

unsigned fv_usual_features(void) {
#ifdef FV_HAVE_DINOV2
    return FV_FEATURE_ALL;
#else
    return FV_FEATURE_HISTOGRAM | FV_FEATURE_SIFT;
#endif
}

static fv_status check_name(const char *name, fv_error *err) {
    const char *allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
    if (!name || !*name || strlen(name) > FV_DESCRIPTOR_NAME_MAX || name[strspn(name, allowed)])
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "a descriptor's name is 1 to %d ASCII letters, digits, - or _",
                       FV_DESCRIPTOR_NAME_MAX);
    for (size_t i = 0; i < FV_COUNT(built_in); i++)
        if (strcmp(name, built_in[i].name) == 0)
            return fv_fail(err, FV_ERR_EXISTS, "\"%s\" is a built-in feature: choose another name",
                           name);
    return FV_OK;
}

static fv_status check(const fv_descriptor *descriptor, fv_error *err) {
    if (!descriptor) return fv_fail(err, FV_ERR_ARGUMENT, "the descriptor is NULL");
    FV_TRY(check_name(descriptor->name, err));
    if (descriptor->length < 1 || descriptor->length > FV_DESCRIPTOR_MAX_LENGTH)
        return fv_fail(err, FV_ERR_ARGUMENT, "descriptor \"%s\" has length %zu, expected 1 to %d",
                       descriptor->name, descriptor->length, FV_DESCRIPTOR_MAX_LENGTH);
    if (!descriptor->describe)
        return fv_fail(err, FV_ERR_ARGUMENT, "descriptor \"%s\" has no `describe` function",
                       descriptor->name);
    return FV_OK;
}

static entry *entry_named(const char *name) {
    for (entry *at = entries; at < entries + FV_MAX_DESCRIPTORS; at++)
        if (at->registered && strcmp(at->descriptor.name, name) == 0) return at;
    return NULL;
}

static bool is_filled(const entry *at) {
    return at->registered || at->holders;
}

/* That of the descriptor which is replaced, if it can be had, so that its bit stays the same. */
static entry *entry_to_fill(entry *replaced) {
    if (replaced && !replaced->holders) return replaced;
    for (entry *at = entries; at < entries + FV_MAX_DESCRIPTORS; at++)
        if (!is_filled(at)) return at;
    return NULL;
}

fv_status fv_descriptor_register(const fv_descriptor *descriptor, unsigned *feature,
                                 fv_error *err) {
    FV_TRY(check(descriptor, err));
    pthread_mutex_lock(&lock);
    entry *replaced = entry_named(descriptor->name), *at = entry_to_fill(replaced);
    if (at) {
        if (replaced) replaced->registered = false;
        *at = (entry){.descriptor = *descriptor, .registered = true};
        snprintf(at->kind, sizeof at->kind, KIND_PREFIX "%s", descriptor->name);
        at->descriptor.name = at->kind + strlen(KIND_PREFIX);
    }
    pthread_mutex_unlock(&lock);
    if (!at)
        return fv_fail(err, FV_ERR_LIMIT,
                       "%d descriptors are registered or still in use, which is the most: "
                       "unregister one, and destroy the lessons and recognisers that use it",
                       FV_MAX_DESCRIPTORS);
    if (feature) *feature = fv_custom_bit((int)(at - entries));
    return FV_OK;
}

fv_status fv_descriptor_unregister(const char *name, fv_error *err) {
    pthread_mutex_lock(&lock);
    entry *at = entry_named(name);
    if (at) at->registered = false;
    pthread_mutex_unlock(&lock);
    return at ? FV_OK : fv_fail(err, FV_ERR_NOT_FOUND, "no descriptor is called \"%s\"", name);
}

fv_status fv_custom_hold(unsigned features, fv_error *err) {
    if (!(features & FV_CUSTOM_FEATURES)) return FV_OK;
    bool filled = true;
    pthread_mutex_lock(&lock);
    FV_EACH_CUSTOM (slot, features) filled = filled && is_filled(&entries[slot]);
    FV_EACH_CUSTOM (slot, features) entries[slot].holders += filled;
    pthread_mutex_unlock(&lock);
    if (filled) return FV_OK;
    return fv_fail(err, FV_ERR_ARGUMENT,
                   "features is %u, which has the bit of a descriptor that is not registered",
                   features);
}

void fv_custom_release(unsigned features) {
    if (!(features & FV_CUSTOM_FEATURES)) return;
    pthread_mutex_lock(&lock);
    FV_EACH_CUSTOM (slot, features) entries[slot].holders--;
    pthread_mutex_unlock(&lock);
}

const fv_descriptor *fv_custom_descriptor(int slot) {
    return &entries[slot].descriptor;
}

fv_cache_tag fv_custom_tag(int slot) {
    return (fv_cache_tag){entries[slot].kind, entries[slot].descriptor.version};
}

fv_feature_name fv_name_of_feature(unsigned bit) {
    fv_feature_name name = {""};
    for (size_t i = 0; i < FV_COUNT(built_in); i++)
        if (built_in[i].bit & bit & fv_usual_features())
            snprintf(name.text, sizeof name.text, "%s", built_in[i].name);
    FV_EACH_CUSTOM (slot, bit) {
        pthread_mutex_lock(&lock);
        if (entries[slot].registered)
            snprintf(name.text, sizeof name.text, "%s", entries[slot].descriptor.name);
        pthread_mutex_unlock(&lock);
    }
    return name;
}

static fv_status add_feature(const char *word, size_t length, unsigned *features, fv_error *err) {
    char choices[(FV_COUNT(built_in) + FV_MAX_DESCRIPTORS) * sizeof(fv_feature_name) + 1];
    char *end = choices;
    for (unsigned bit = 1; bit <= FV_CUSTOM_FEATURES; bit *= 2) {
        fv_feature_name name = fv_name_of_feature(bit);
        if (!*name.text) continue;
        if (strlen(name.text) == length && strncmp(word, name.text, length) == 0) {
            *features |= bit;
            return FV_OK;
        }
        end = stpcpy(stpcpy(end, ","), name.text);
    }
    return fv_fail(err, FV_ERR_ARGUMENT,
                   "this build has no features called \"%.*s\"; choose from %s", (int)length, word,
                   choices + 1);
}

fv_status fv_features_named(const char *list, unsigned *features, fv_error *err) {
    *features = 0;
    for (const char *word = list;; word++) {
        size_t length = strcspn(word, ",");
        FV_TRY(add_feature(word, length, features, err));
        word += length;
        if (!*word) return FV_OK;
    }
}

/* The features by name: those that are built in, and users' descriptors, here called custom. Each
 * of those has a slot, and with it a bit among the features. */
#pragma once

#include "memory/views.h"

#include <fovea/descriptor.h>

enum { FV_FIRST_CUSTOM_BIT = 16 };
enum { FV_CUSTOM_FEATURES = ((1 << FV_MAX_DESCRIPTORS) - 1) << FV_FIRST_CUSTOM_BIT };

static inline unsigned fv_custom_bit(int slot) {
    return 1U << (FV_FIRST_CUSTOM_BIT + slot);
}

#define FV_EACH_CUSTOM(slot, features)                                                             \
    for (int(slot) = 0; (slot) < FV_MAX_DESCRIPTORS; (slot)++)                                     \
        if ((features)&fv_custom_bit(slot))

/** Keeps the slots of these features as they are, until they are released. FV_ERR_ARGUMENT if one
 *  is empty. */
fv_status fv_custom_hold(unsigned features, fv_error *err);
void fv_custom_release(unsigned features);

/** The slot must be held. */
const fv_descriptor *fv_custom_descriptor(int slot);
fv_cache_tag fv_custom_tag(int slot);

typedef struct {
    char text[FV_DESCRIPTOR_NAME_MAX + 1];
} fv_feature_name;

/** Of one bit; empty if it has none. */
fv_feature_name fv_name_of_feature(unsigned bit);

/** The built-in features of this build. */
unsigned fv_usual_features(void);

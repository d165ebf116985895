/* All that is worked out from one stored view. Each part is a cache in the memory file, held here
 * as the very bytes that are stored. */
#pragma once

#include "features/appearance/relit.h"
#include "features/appearance/template.h"
#include "features/embedding/embedding.h"
#include "memory/views.h"
#include "recognition/custom/vectors.h"
#include "recognition/look.h"

#include <fovea/recognition.h>

typedef enum {
    FV_PART_LOOK,
    FV_PART_RELIT,
    FV_PART_KEYPOINTS,
    FV_PART_TEMPLATES,
    FV_PART_CUT_OUT,  /**< The embedding that showings are compared with. */
    FV_PART_IN_PLACE, /**< The embedding that places in a scene are compared with. */
    FV_PART_COUNT,
} fv_part;

/** Raise a part's version whenever its bytes would change, and memories rebuild it. */
extern const fv_cache_tag fv_part_tags[FV_PART_COUNT];

typedef struct {
    fv_bytes parts[FV_PART_COUNT];
    fv_vectors vectors;
} fv_description;

/** A description is so many fv_bytes in a row: the parts, and then the vectors. */
enum { FV_CACHE_COUNT = FV_PART_COUNT + FV_MAX_DESCRIPTORS };

static inline fv_bytes *fv_description_cache(fv_description *description, int cache) {
    return cache < FV_PART_COUNT ? &description->parts[cache]
                                 : &description->vectors.slots[cache - FV_PART_COUNT];
}

bool fv_cache_is_needed(int cache, const fv_recognition_options *options);

/** These two are only for a cache that is needed. */
fv_cache_tag fv_tag_of_cache(int cache);
/** Whether bytes read from a file have its shape, and numbers that it could hold. */
bool fv_cache_is_sound(int cache, const fv_bytes *bytes);

bool fv_part_is_needed(fv_part part, const fv_recognition_options *options);

/** Makes the parts and vectors that are needed and still empty. */
fv_status fv_description_complete(fv_description *description, const fv_stored_view *stored,
                                  const fv_recognition_options *options, fv_error *err);
void fv_description_free(fv_description *description);

static inline const fv_look *fv_description_look(const fv_description *description) {
    return (const fv_look *)description->parts[FV_PART_LOOK].data;
}

/** The object's mean side, in the view's pixels. */
float fv_description_size(const fv_description *description);

static inline const fv_relit *fv_description_relit(const fv_description *description) {
    return (const fv_relit *)description->parts[FV_PART_RELIT].data;
}

static inline const fv_template *fv_description_templates(const fv_description *description) {
    return (const fv_template *)description->parts[FV_PART_TEMPLATES].data;
}

/** NULL if the part was not needed. */
static inline const fv_embedding *fv_description_embedding(const fv_description *description,
                                                           fv_part part) {
    return (const fv_embedding *)description->parts[part].data;
}

/** In the view's pixels, and borrowed. Those on the object come first, and `all` adds some from its
 *  surroundings. There are none if the part was not needed. */
fv_features fv_description_features(const fv_description *description, bool all);

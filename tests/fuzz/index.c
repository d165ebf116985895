/* The index's forged shard and vocabulary, read and then searched. */
#include "forgery.h"

#include "base/maths.h"
#include "jobs/job_memory.h"
#include "memory/database.h"
#include "recognition/gallery.h"
#include "recognition/weights.h"

enum { WARES = 3, SHARD = 0, VOCABULARY, CACHES, KEYS = 5, FEATURES = 16 };

static fv_recognition_options options;
static fv_memory *memory;
static fv_gallery gallery;
static fv_features features;
static fv_key keys[KEYS];
static fv_key_scale scales[2];
static struct {
    fv_cache_tag tag;
    uint64_t recipe;
} row;

static void prepare(void) {
    options = fuzz_options();
    options.shortlist = 1;
    memory = fuzz_memory_of_wares(WARES);
    fuzz_require(fv_gallery_load(memory, &options, &gallery, NULL) == FV_OK && gallery.index);
    features = fv_description_features(gallery.objects->views, false);
    fuzz_require(features.count >= FEATURES);
    features.count = FEATURES;
    for (size_t k = 0; k < KEYS; k++) keys[k] = fv_key_of_view(gallery.objects[k % WARES].views);
    for (int grey = 0; grey < 2; grey++)
        scales[grey] = fv_key_scale_for(&fv_weights_for(options.features, grey)->rank, false);
    FV_SCOPED(fv_query_close)
    fv_query query = fv_query_open(
        memory, "SELECT kind, version, digest FROM shared_caches WHERE kind LIKE 'index%'", NULL);
    fuzz_require(fv_query_next(&query));
    row.tag.kind = fv_duplicate_text(fv_query_text(&query, 0));
    row.tag.version = sqlite3_column_int(query.row, 1);
    row.recipe = (uint64_t)sqlite3_column_int64(query.row, 2);
}

static void search(const fv_index *index) {
    float scores[WARES * KEYS], support[WARES] = {0};
    fuzz_require(fv_index_vote(index, &features, support, NULL) == FV_OK &&
                 fv_index_compare(index, keys, 1, scales, scores, NULL) == FV_OK &&
                 fv_index_compare(index, keys, KEYS, scales, scores, NULL) == FV_OK);
    for (size_t i = 0; i < WARES * KEYS; i++) fuzz_require(isfinite(scores[i] + support[i / KEYS]));
}

/* The vocabulary does not pass through the file, as one that is refused takes long to make again.
 */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!memory) prepare();
    fv_bytes input = fuzz_bytes(data, size);
    FV_SCOPED(fv_bytes_free)
    fv_bytes shard = fuzz_forge(gallery.index->shards->bytes, SHARD, CACHES, input);
    fv_memory_keep_shared_cache(memory, row.tag, row.recipe, &shard);
    fv_index *index;
    fuzz_require(fv_index_open(memory, &gallery.catalogue, gallery.objects, &options, &index,
                               NULL) == FV_OK);
    fv_vocabulary_free(&index->vocabulary);
    index->vocabulary.centres =
        fuzz_forge(gallery.index->vocabulary.centres, VOCABULARY, CACHES, input);
    if (fv_vocabulary_prepare(&index->vocabulary, NULL) == FV_OK) search(index);
    fv_index_destroy(index);
    return 0;
}

/* Opening a file of weights through the user's cache.
 *
 * Weights are packed only from bytes whose SHA-256 has just been checked, and a packed file carries
 * a fast checksum that every start verifies. The file of weights is not read again while its size,
 * inode and times stay the same: an empty file, named after those, records that it passed. */
#include "features/dinov2/network.h"
#include "io/file.h"
#include "jobs/model/release.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <xxhash.h>

/* Paths. All are NULL for a user who has no cache. */
typedef struct {
    char *folder, *packed, *passed;
} cache_entry;

static void cache_entry_free(cache_entry *entry) {
    fv_free(entry->folder);
    fv_free(entry->packed);
    fv_free(entry->passed);
}

static fv_status name_entry(const fv_release *release, fv_network_kind kind,
                            const struct stat *file, cache_entry *entry, fv_error *err) {
    if (fv_release_cache(release, &entry->folder, NULL) != FV_OK) return FV_OK;
    const int64_t identity[] = {(int64_t)file->st_dev, (int64_t)file->st_ino, file->st_size,
                                file->st_mtim.tv_sec,  file->st_mtim.tv_nsec, file->st_ctim.tv_sec,
                                file->st_ctim.tv_nsec};
    struct utsname system = {0};
    uname(&system);
    entry->packed = fv_format("%s/%.16s-v%d-%s-%s-%s.packed", entry->folder, release->sha256,
                              FV_PACKING_VERSION, system.machine, fv_isa_name(kind.isa),
                              kind.precision == FV_PRECISION_F32 ? "f32" : "int8");
    entry->passed = fv_format("%s/%.16s-%016" PRIx64 ".passed", entry->folder, release->sha256,
                              XXH3_64bits(identity, sizeof identity));
    return entry->packed && entry->passed ? FV_OK : fv_out_of_memory(err);
}

/* It covers the name too, so that weights packed for another CPU cannot pass as these. */
static uint64_t checksum(const char *path, const uint8_t *packed, size_t size) {
    const char *name = fv_path_name(path);
    return XXH3_64bits(name, strlen(name)) ^
           XXH3_64bits(packed + FV_PACKED_HEADER, size - FV_PACKED_HEADER);
}

static bool map_packed(const char *path, fv_network_kind kind, fv_model *model) {
    int file = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (file < 0) return false;
    size_t size = fv_network_packed_size(kind);
    struct stat info;
    void *packed = MAP_FAILED;
    if (fstat(file, &info) == 0 && (size_t)info.st_size == size)
        packed = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
    close(file);
    if (packed == MAP_FAILED) return false;
    if (*(const uint64_t *)packed != checksum(path, packed, size)) {
        munmap(packed, size);
        return false;
    }
    fv_network_attach(kind, packed, model);
    model->mapped = true;
    return true;
}

/* The cache only saves time, so a failure to write it is no failure to open. */
static void remember(const cache_entry *entry, const fv_model *model) {
    if (!entry->folder || fv_make_folders(entry->folder, NULL) != FV_OK) return;
    if (!model->mapped) {
        uint64_t sum = checksum(entry->packed, model->packed.data, model->packed.size);
        memcpy(model->packed.data, &sum, sizeof sum);
        fv_file_write(entry->packed, &model->packed, NULL);
    }
    fv_file_write(entry->passed, &(fv_bytes){0}, NULL);
}

static fv_status read_release(const fv_release *release, const char *path, size_t size,
                              fv_bytes *file, fv_error *err) {
    file->size = size;
    if (size == release->size) FV_TRY(fv_file_read(path, size, file, err));
    fv_error cause;
    if (fv_release_check(release, file, &cause) == FV_OK) return FV_OK;
    return fv_fail(err, FV_ERR_FORMAT,
                   "%s: this is damaged, or is not the %s of %s: %s; download it again", path,
                   FV_WEIGHTS_FILE, release->repository, cause.message);
}

static fv_status load(const fv_release *release, const char *path, fv_network_kind kind,
                      fv_model *model, fv_error *err) {
    struct stat info;
    if (stat(path, &info) != 0) return fv_file_failure(path, "open the DINOv2 model", err);
    FV_SCOPED(cache_entry_free) cache_entry entry = {0};
    FV_TRY(name_entry(release, kind, &info, &entry, err));
    bool mapped = map_packed(entry.packed, kind, model);
    if (mapped && access(entry.passed, F_OK) == 0) return FV_OK;

    FV_SCOPED(fv_bytes_free) fv_bytes file = {0};
    FV_TRY(read_release(release, path, (size_t)info.st_size, &file, err));
    if (!mapped) FV_TRY(fv_network_pack(kind, &file, model, err));
    remember(&entry, model);
    return FV_OK;
}

fv_status fv_release_open(const fv_release *release, const char *folder, fv_precision precision,
                          fv_model **model, fv_error *err) {
    *model = NULL;
    if (precision != FV_PRECISION_INT8 && precision != FV_PRECISION_F32)
        return fv_fail(err, FV_ERR_ARGUMENT, "%d is not a precision", (int)precision);
    if (!folder || !fv_is_folder(folder))
        return fv_fail(err, FV_ERR_NOT_FOUND,
                       "%s: this is not a folder; name the one that holds %s",
                       folder ? folder : "NULL", FV_WEIGHTS_FILE);
    FV_OWNED char *path = fv_path_join(folder, FV_WEIGHTS_FILE);
    fv_model *opened = fv_alloc_zero(1, sizeof *opened);
    fv_network_kind kind = {release->layers, precision, fv_isa_best()};
    fv_status status =
        path && opened ? load(release, path, kind, opened, err) : fv_out_of_memory(err);
    if (status == FV_OK)
        *model = opened;
    else
        fv_model_destroy(opened);
    return status;
}

fv_status fv_model_open(const char *folder, fv_precision precision, fv_model **model,
                        fv_error *err) {
    return fv_release_open(&fv_dinov2_small, folder, precision, model, err);
}

void fv_model_destroy(fv_model *model) {
    if (!model) return;
    if (model->mapped)
        munmap(model->packed.data, model->packed.size);
    else
        fv_bytes_free(&model->packed);
    fv_free(model);
}

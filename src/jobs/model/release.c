#include "jobs/model/release.h"

#include "io/file.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <stdlib.h>
#include <string.h>

const fv_release fv_dinov2_small = {
    .repository = "facebook/dinov2-small",
    .revision = "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    .sha256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    .size = 88249960,
    .layers = 12,
};

void fv_sha256(const fv_bytes *bytes, char digits[FV_SHA256_DIGITS + 1]) {
    struct sha256_ctx hash;
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_init(&hash);
    sha256_update(&hash, bytes->size, bytes->data);
    sha256_digest(&hash, sizeof digest, digest);
    base16_encode_update(digits, sizeof digest, digest);
    digits[FV_SHA256_DIGITS] = '\0';
}

fv_status fv_release_check(const fv_release *release, const fv_bytes *file, fv_error *err) {
    if (file->size != release->size)
        return fv_fail(err, FV_ERR_FORMAT, "it has %zu bytes, not %zu", file->size, release->size);
    char found[FV_SHA256_DIGITS + 1];
    fv_sha256(file, found);
    if (strcmp(found, release->sha256) != 0)
        return fv_fail(err, FV_ERR_FORMAT, "its SHA-256 is %s, not %s", found, release->sha256);
    return FV_OK;
}

fv_status fv_release_cache(const fv_release *release, char **folder, fv_error *err) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    const char *name = fv_path_name(release->repository);
    if (cache && *cache == '/') /* The XDG specification says to ignore a relative path. */
        *folder = fv_format("%s/fovea/%s", cache, name);
    else if (home && *home)
        *folder = fv_format("%s/.cache/fovea/%s", home, name);
    else
        return fv_fail(
            err, FV_ERR_NOT_FOUND,
            "there is no cache to keep DINOv2 in; set HOME, XDG_CACHE_HOME or FOVEA_MODEL");
    return *folder ? FV_OK : fv_out_of_memory(err);
}

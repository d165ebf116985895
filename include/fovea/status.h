/* How every call reports failure: a code for the program, a sentence for the person.
 *
 *     fv_error err;
 *     if (fv_image_create(640, 480, 3, &image, &err) != FV_OK) puts(err.message);
 *
 * `err` may always be NULL. A call that fails leaves nothing for the caller to free. */
#pragma once

#ifdef __cplusplus
#define FV_API extern "C" __attribute__((visibility("default")))
#else
#define FV_API __attribute__((visibility("default")))
#endif

typedef enum {
    FV_OK = 0,
    FV_ERR_ARGUMENT,    /**< The caller asked for something that makes no sense. */
    FV_ERR_MEMORY,      /**< Out of RAM. */
    FV_ERR_IO,          /**< A file could not be opened, read or written. */
    FV_ERR_FORMAT,      /**< A file is damaged, or is not what it should be. */
    FV_ERR_LIMIT,       /**< An input is past a documented limit. */
    FV_ERR_NOT_FOUND,   /**< No such object, file or path. */
    FV_ERR_EXISTS,      /**< The name is taken. */
    FV_ERR_UNSUPPORTED, /**< This build or this version cannot do it. */
} fv_status;

typedef struct {
    char message[1024]; /**< UTF-8, one line, with no final newline. Set only on failure. */
} fv_error;

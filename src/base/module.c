#include "base/module.h"

#include "base/error.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

static char folder[PATH_MAX];

/* Runs at load, while a relative path to the library still means what it did. */
__attribute__((constructor)) static void find_own_folder(void) {
    Dl_info info;
    struct link_map *self;
    if (!dladdr1(folder, &info, (void **)&self, RTLD_DL_LINKMAP)) return;
    if (realpath(*self->l_name ? self->l_name : "/proc/self/exe", folder)) dirname(folder);
}

fv_status fv_module_load(const char *name, const char *symbol, const void **table, fv_error *err) {
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%s/libfovea-%s.so", folder, name);
    void *module = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    *table = module ? dlsym(module, symbol) : NULL;
    if (!*table)
        return fv_fail(err, FV_ERR_UNSUPPORTED, "cannot load Fovea's %s module: %s", name,
                       dlerror());
    return FV_OK;
}

#include "base/module.h"

#include "base/error.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder[PATH_MAX];
static bool in_program; /* Linked statically. */

/* Runs at load, while a relative path to the library still means what it did. */
__attribute__((constructor)) static void find_own_folder(void) {
    Dl_info info;
    struct link_map *self;
    if (!dladdr1(folder, &info, (void **)&self, RTLD_DL_LINKMAP)) return;
    in_program = !*self->l_name;
    if (realpath(in_program ? "/proc/self/exe" : self->l_name, folder)) dirname(folder);
}

fv_status fv_module_load(const char *name, const char *symbol, const void **table, fv_error *err) {
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%s/libfovea-%s.so", folder, name);
    /* With no library to lie beside, installed modules are found as any library is. */
    bool installed = in_program && access(path, F_OK) != 0;
    void *module = dlopen(installed ? path + strlen(folder) + 1 : path, RTLD_LAZY | RTLD_LOCAL);
    *table = module ? dlsym(module, symbol) : NULL;
    if (!*table)
        return fv_fail(
            err, FV_ERR_UNSUPPORTED,
            "cannot load Fovea's %s module: %s; install the package that has this library", name,
            dlerror());
    return FV_OK;
}

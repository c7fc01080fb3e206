/*
 * Loads the library named by its argument, uses it, and checks that dlclose unloads it, which a
 * thread-local destructor would prevent. Does it twice, as a host that reloads modules would.
 */
#define _GNU_SOURCE /* RTLD_NOLOAD */
#include <dlfcn.h>
#include <stdio.h>

#include "streamdex.h"

static int fail(const char *cause) {
    fprintf(stderr, "%s\n", cause);
    return 1;
}

static int use_and_unload(const char *path) {
    sdx_status (*create)(const char *, const sdx_ordered_options *, sdx_ordered **);
    sdx_status (*insert)(sdx_ordered *, uint64_t, uint64_t);
    sdx_status (*release)(sdx_ordered *);
    sdx_ordered *index;

    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library || !(*(void **)&create = dlsym(library, "sdx_ordered_create")) ||
        !(*(void **)&insert = dlsym(library, "sdx_ordered_insert")) ||
        !(*(void **)&release = dlsym(library, "sdx_ordered_free")))
        return fail(dlerror());
    if (create("unknown", NULL, &index) != SDX_ERR_ARGUMENT ||
        create(NULL, NULL, &index) != SDX_OK || insert(index, 1, 2) != SDX_OK ||
        release(index) != SDX_OK)
        return fail("a call gave the wrong status");
    if (dlclose(library) != 0) return fail(dlerror());
    return dlopen(path, RTLD_NOW | RTLD_NOLOAD) ? fail("the library is still loaded") : 0;
}

int main(int argc, char **argv) {
    if (argc != 2) return fail("usage: unload LIBRARY");
    return use_and_unload(argv[1]) || use_and_unload(argv[1]);
}

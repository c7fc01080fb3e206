/*
 * Loads the library named by its argument, empties the heap, and makes the thread's first errors.
 * glibc allocates a loaded library's thread-locals on first use, and aborts if it cannot.
 */
#define _POSIX_C_SOURCE 200809L
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "streamdex.h"

int main(int argc, char **argv) {
    sdx_status (*create)(const char *, const sdx_ordered_options *, sdx_ordered **);
    sdx_status (*load)(const char *, const char **);
    const char *(*last_error)(void);
    const struct rlimit limit = {64 << 20, 64 << 20};
    sdx_ordered *index;

    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    if (!library || !(*(void **)&create = dlsym(library, "sdx_ordered_create")) ||
        !(*(void **)&load = dlsym(library, "sdx_plugin_load")) ||
        !(*(void **)&last_error = dlsym(library, "sdx_last_error")) ||
        setrlimit(RLIMIT_AS, &limit) != 0)
        return 2;
    for (size_t size = 4096; size > 0; size -= 8) {
        void *volatile taken;
        do taken = malloc(size);
        while (taken);
    }
    return !last_error() || create(NULL, NULL, NULL) != SDX_ERR_ARGUMENT ||
           load("./absent.so", NULL) != SDX_ERR_NO_MEMORY ||
           load("./ttree.so", NULL) != SDX_ERR_NO_MEMORY ||
           create(NULL, NULL, &index) != SDX_ERR_NO_MEMORY || !strstr(last_error(), "no memory");
}

/*
 * Every handle with each call of malloc failing in turn. The program replaces glibc's malloc, so
 * tools that do so too (valgrind, sanitizers) need SKIP=failed_malloc.
 */
#define _POSIX_C_SOURCE 200809L
#include <errno.h>
#include <stdlib.h>

#include "subjects.h"

enum { ITEMS = 60, UNLIMITED = -1 };

/* How many more allocations may succeed. A window's helper thread only frees. */
static long allowed = UNLIMITED;
static long live_blocks;

#ifdef __GLIBC__
void *__libc_memalign(size_t alignment, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);

static int is_refused(void) {
    if (allowed == 0) return errno = ENOMEM;
    allowed -= allowed > 0;
    return 0;
}

int posix_memalign(void **block, size_t alignment, size_t size) {
    if (is_refused() || !(*block = __libc_memalign(alignment, size))) return ENOMEM;
    __atomic_fetch_add(&live_blocks, 1, __ATOMIC_RELAXED);
    return 0;
}

void *malloc(size_t size) {
    void *block;
    return posix_memalign(&block, 16, size) == 0 ? block : NULL;
}

void *calloc(size_t count, size_t size) {
    void *block;
    return posix_memalign(&block, 16, count * size) == 0 ? memset(block, 0, count * size) : NULL;
}

void *realloc(void *block, size_t size) {
    return !block ? malloc(size) : is_refused() ? NULL : __libc_realloc(block, size);
}

void free(void *block) {
    __atomic_fetch_sub(&live_blocks, block != NULL, __ATOMIC_RELAXED);
    __libc_free(block);
}

static sdx_status lift_limit(sdx_status status) {
    allowed = UNLIMITED;
    return status;
}

/* The call's status when it may allocate `count` times. */
#define WITH_ALLOCATIONS(count, call) (allowed = (count), lift_limit(call))

static void survives_from_create_to_free(const struct subject *plain) {
    uint64_t released = 0;
    struct subject subject = {plain->kind, plain->engine, plain->variant, 0, &released};
    const struct kind *kind = subject.kind;
    void *handle;
    /* glibc keeps some of what it allocates for a first thread. */
    CHECK_OK(kind->free(new_filled(plain, 0)));
    const long live_before = live_blocks;

    sdx_status status;
    long count = 0;
    while ((status = WITH_ALLOCATIONS(count++, kind->create(&subject, &handle))) != SDX_OK) {
        if (!CHECK_STATUS(status, SDX_ERR_NO_MEMORY)) return;
        CHECK(handle == NULL && *sdx_last_error());
        CHECK_EQ(live_blocks, live_before);
    }
    CHECK(count > 1);

    for (uint64_t item = 0; item < ITEMS; item++) {
        const uint64_t answers = kind->read_every_way(handle);
        for (count = 0; (status = WITH_ALLOCATIONS(count, kind->insert(handle, item))); count++) {
            if (!CHECK_STATUS(status, SDX_ERR_NO_MEMORY)) return;
            CHECK(kind->length(handle) == item && !kind->holds(handle, item));
            CHECK_EQ(kind->read_every_way(handle), answers);
        }
    }

    const uint64_t answers = kind->read_every_way(handle);
    allowed = 0;
    CHECK_EQ(kind->read_every_way(handle), answers);
    kind->remove_all(handle, ITEMS);
    CHECK_OK(kind->free(handle));
    allowed = UNLIMITED;
    CHECK_EQ(released, kind->takes_destructor ? ITEMS : 0);
    CHECK_EQ(live_blocks, live_before);
}

static void a_layout_survives(void) {
    const char *names[] = {"road", "lane"};
    const uint32_t widths[] = {8, 3};
    const long live_before = live_blocks;
    sdx_compound *layout;
    sdx_status status;
    long count = 0;
    while ((status = WITH_ALLOCATIONS(count++, sdx_compound_create(names, widths, 2, &layout))))
        if (!CHECK_STATUS(status, SDX_ERR_NO_MEMORY) || !CHECK(layout == NULL)) return;
    CHECK(count > 1);
    CHECK_OK(sdx_compound_free(layout));
    CHECK_EQ(live_blocks, live_before);
}

int main(void) {
    RUN_SUBJECTS(survives_from_create_to_free);
    RUN(a_layout_survives);
    return check_exit_status();
}
#else
int main(void) {
    return puts("ok nothing, since only glibc's malloc can be replaced here") < 0;
}
#endif

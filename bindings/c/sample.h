/* What the samples share: errors, a clock, the order of ids and growing arrays. */
#ifndef SAMPLE_H
#define SAMPLE_H

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <streamdex.h>

typedef struct {
    const char *path;
    size_t line;
} place;

#define complain(...) (fprintf(stderr, __VA_ARGS__), fputc('\n', stderr))
#define complain_at(at, ...) (fprintf(stderr, "%s:%zu: ", (at).path, (at).line), complain(__VA_ARGS__))
#define die(...) (complain(__VA_ARGS__), exit(EXIT_FAILURE))
#define die_at(at, ...) (complain_at(at, __VA_ARGS__), exit(EXIT_FAILURE))

/* Anything but SDX_OK ends the program, since a status above 0 can mean that nothing was stored. */
static inline void must(sdx_status status) {
    if (status < 0) die("%s: %s", sdx_status_message(status), sdx_last_error());
    if (status != SDX_OK) die("%s", sdx_status_message(status));
}

/* Whether a call gave the one other outcome that its caller expects. */
static inline int gave(sdx_status expected, sdx_status status) {
    if (status != expected) must(status);
    return status == expected;
}

/* Without this, a full disk would lose the output and the run would still succeed. */
static inline void flush_output(void) {
    if (fflush(stdout) != 0 || ferror(stdout)) die("cannot write the output: %s", strerror(errno));
}

static inline double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

/* For qsort and bsearch. */
static inline int compare_ids(const void *a, const void *b) {
    const uint64_t *x = a, *y = b;
    return (*x > *y) - (*x < *y);
}

/* Appends to a struct of `items` and `count` that began as zeros. */
#define PUSH(list, item)                                                          \
    ((list).items = with_room((list).items, (list).count, sizeof *(list).items), \
     (list).items[(list).count++] = (item))

static inline void *with_room(void *items, size_t count, size_t item_size) {
    int is_full = (count & (count - 1)) == 0; /* the capacity is a power of two */
    if (is_full && !(items = realloc(items, (count ? 2 * count : 1) * item_size)))
        die("out of memory");
    return items;
}

#endif

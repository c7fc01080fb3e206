/* Shorthands for the tests of sdx_ordered and sdx_predicates. */
#ifndef HANDLES_H
#define HANDLES_H

#include "check.h"

#define RUN_ORDERED(test) RUN_ENGINES(test, sdx_ordered_engine_name)
#define RUN_PREDICATES(test) RUN_ENGINES(test, sdx_predicates_engine_name)

static inline sdx_ordered *new_ordered_with(const char *engine, sdx_ordered_options options) {
    sdx_ordered *index;
    options.struct_size = sizeof options;
    CHECK_OK(sdx_ordered_create(engine, &options, &index));
    return index;
}

/* Maps 10, 20, ... 10 * count to 1, 2, ... count. */
static inline sdx_ordered *new_tens(const char *engine, uint64_t count) {
    sdx_ordered *index;
    CHECK_OK(sdx_ordered_create(engine, NULL, &index));
    for (uint64_t i = 1; i <= count; i++) CHECK_OK(sdx_ordered_insert(index, 10 * i, i));
    return index;
}

static inline uint64_t ordered_length(const sdx_ordered *index) {
    uint64_t length = 0;
    CHECK_OK(sdx_ordered_length(index, &length));
    return length;
}

static inline size_t ordered_bytes(const sdx_ordered *index) {
    size_t bytes = 0;
    CHECK_OK(sdx_ordered_bytes(index, &bytes));
    return bytes;
}

static inline uint64_t value_at(const sdx_ordered *index, uint64_t key) {
    uint64_t value = 0;
    CHECK_OK(sdx_ordered_get(index, key, &value));
    return value;
}

static inline sdx_predicates *new_predicates(const char *engine, sdx_type type) {
    sdx_predicates *index;
    CHECK_OK(sdx_predicates_create(engine, type, NULL, &index));
    return index;
}

static inline uint64_t predicates_length(const sdx_predicates *index) {
    uint64_t length = 0;
    CHECK_OK(sdx_predicates_length(index, &length));
    return length;
}

static inline size_t predicates_bytes(const sdx_predicates *index) {
    size_t bytes = 0;
    CHECK_OK(sdx_predicates_bytes(index, &bytes));
    return bytes;
}

static inline uint64_t count_i64(const sdx_predicates *index, int64_t x) {
    uint64_t count = 0;
    CHECK_OK(sdx_predicates_count_i64(index, x, &count));
    return count;
}

static inline uint64_t count_f64(const sdx_predicates *index, double x) {
    uint64_t count = 0;
    CHECK_OK(sdx_predicates_count_f64(index, x, &count));
    return count;
}

#endif

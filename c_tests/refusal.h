/* Fills an index until it refuses, checks that the refusal changed nothing, and goes on using it. */
#ifndef REFUSAL_H
#define REFUSAL_H

#include "handles.h"

/* Far more than fits, so that a missing refusal is a failure and not a hang. */
enum { TOO_MANY = 5000000 };

static inline void count_release(void *context, uint64_t value) {
    (void)value;
    ++*(uint64_t *)context;
}

static inline void fill_ordered(const char *engine, size_t max_bytes, sdx_status refusal) {
    uint64_t seed = 1, stored = 0, released = 0, keys[16], value;
    sdx_ordered *index = new_ordered_with(
        engine, (sdx_ordered_options){.max_bytes = max_bytes,
                                      .destructor = count_release,
                                      .destructor_context = &released});
    sdx_status status;
    size_t applied;
    do {
        for (size_t i = 0; i < LENGTH(keys); i++) keys[i] = check_random(&seed);
        status = sdx_ordered_insert_batch(index, keys, keys, LENGTH(keys), &applied);
        stored += applied;
    } while (status == SDX_OK && stored < TOO_MANY);
    if (!CHECK_STATUS(status, refusal) || !CHECK(stored > 0)) return;
    CHECK_STATUS(sdx_ordered_get(index, keys[applied], &value), SDX_NOT_FOUND);
    CHECK_EQ(ordered_length(index), stored);
    CHECK(max_bytes == 0 || ordered_bytes(index) <= max_bytes);

    seed = 1;
    for (uint64_t i = 0; i < stored; i++) {
        uint64_t key = check_random(&seed);
        CHECK_EQ(value_at(index, key), key);
        CHECK_OK(sdx_ordered_delete(index, key));
    }
    CHECK_OK(sdx_ordered_insert(index, keys[applied], 0));
    CHECK_OK(sdx_ordered_free(index));
    CHECK_EQ(released, stored + 1);
}

static inline void fill_predicates(const char *engine, size_t max_bytes, sdx_status refusal) {
    sdx_predicates_options options = {.struct_size = sizeof options, .max_bytes = max_bytes};
    sdx_predicates *index;
    sdx_status status;
    int64_t id = 0;
    CHECK_OK(sdx_predicates_create(engine, SDX_I64, &options, &index));
    do status = sdx_predicates_insert_i64(index, id, SDX_BETWEEN, id, id + 2);
    while (status == SDX_OK && ++id < TOO_MANY);
    if (!CHECK_STATUS(status, refusal) || !CHECK(id > 2)) return;
    CHECK_STATUS(sdx_predicates_get_i64(index, id, NULL, NULL, NULL), SDX_NOT_FOUND);
    CHECK_EQ(predicates_length(index), id);
    CHECK_EQ(count_i64(index, id), 2);
    CHECK(max_bytes == 0 || predicates_bytes(index) <= max_bytes);

    while (id > 0) CHECK_OK(sdx_predicates_delete(index, --id));
    CHECK_OK(sdx_predicates_insert_i64(index, 0, SDX_BETWEEN, 0, 2));
    CHECK_EQ(count_i64(index, 2), 1);
    CHECK_OK(sdx_predicates_free(index));
}

#endif

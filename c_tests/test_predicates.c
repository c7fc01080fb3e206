/* What each sdx_predicates function answers, on every engine. */
#include <math.h>

#include "handles.h"

/* The ids in these tests are below 64, so that a set of them is one word. */
enum { IDS = 64 };
#define ID(id) (UINT64_C(1) << (id))

static uint64_t set_of(const uint64_t *ids, size_t count) {
    uint64_t set = 0;
    for (size_t i = 0; i < count; i++)
        if (CHECK(ids[i] < IDS) && CHECK(!(set & ID(ids[i])))) set |= ID(ids[i]);
    return set;
}

static int32_t collect(void *context, const uint64_t *ids, size_t count) {
    uint64_t *set = context, run = set_of(ids, count);
    CHECK(count > 0 && !(*set & run));
    *set |= run;
    return 0;
}

/* Defines matches_i64 and overlaps_i64, or their twins, which check that all queries agree. */
#define DEFINE_QUERIES(T, number)                                                       \
    static uint64_t overlaps_##T(const sdx_predicates *index, number low, number high) { \
        uint64_t set = 0, ids[IDS];                                                     \
        size_t count = 0;                                                               \
        CHECK_OK(sdx_predicates_range_map_##T(index, low, high, collect, &set));        \
        CHECK_OK(sdx_predicates_range_into_##T(index, low, high, ids, IDS, &count));    \
        CHECK_EQ(set_of(ids, count), set);                                              \
        return set;                                                                     \
    }                                                                                   \
    static uint64_t matches_##T(const sdx_predicates *index, number x) {                \
        uint64_t set = 0, ids[IDS];                                                     \
        size_t count = 0, offsets[2] = {0};                                             \
        CHECK_OK(sdx_predicates_match_##T(index, x, collect, &set));                    \
        CHECK_OK(sdx_predicates_match_into_##T(index, x, ids, IDS, &count));            \
        CHECK_EQ(set_of(ids, count), set);                                              \
        CHECK_EQ(count_##T(index, x), count);                                           \
        CHECK_OK(sdx_predicates_match_batch_##T(index, &x, 1, ids, IDS, offsets));      \
        CHECK_EQ(set_of(ids, offsets[1]), set);                                         \
        return set;                                                                     \
    }

DEFINE_QUERIES(i64, int64_t)
DEFINE_QUERIES(f64, double)

static const sdx_op OPS[] = {SDX_LT, SDX_LE,      SDX_GT,    SDX_GE,    SDX_EQ,
                             SDX_NE, SDX_BETWEEN, SDX_GT_LT, SDX_GE_LT, SDX_GT_LE};

static int holds(sdx_op op, double a, double b, double x) {
    switch (op) {
    case SDX_LT: return x < a;
    case SDX_LE: return x <= a;
    case SDX_GT: return x > a;
    case SDX_GE: return x >= a;
    case SDX_EQ: return x == a;
    case SDX_NE: return x != a;
    case SDX_BETWEEN: return a <= x && x <= b;
    case SDX_GT_LT: return a < x && x < b;
    case SDX_GE_LT: return a <= x && x < b;
    default: return a < x && x <= b;
    }
}

static void engines_are_listed_by_name_and_in_the_error(void) {
    sdx_predicates *index;
    const char *name = NULL;
    CHECK_OK(sdx_predicates_engine_name(0, &name));
    CHECK_TEXT(name, "packed");
    for (size_t i = 0; sdx_predicates_engine_name(i, &name) == SDX_OK; i++)
        CHECK_ERROR(sdx_predicates_create("heap", SDX_I64, NULL, &index), SDX_ERR_ARGUMENT, name);
    CHECK_STATUS(sdx_predicates_engine_name(SIZE_MAX, &name), SDX_NOT_FOUND);
}

/* Bounds are even, so that integers and doubles agree on which open intervals are empty. */
static void every_operator_agrees_with_c_under_churn(const char *engine) {
    sdx_predicates *integers = new_predicates(engine, SDX_I64);
    sdx_predicates *reals = new_predicates(engine, SDX_F64);
    struct {
        sdx_op op; /* 0: not in use */
        int64_t a, b;
    } model[IDS] = {{0, 0, 0}};
    uint64_t seed = 1;
    for (int step = 0; step < 2000; step++) {
        uint64_t id = check_random(&seed) % IDS, at_low = 0, in_range = 0;
        int64_t a = 2 * (int64_t)(check_random(&seed) % 12) - 12;
        int64_t b = a + 2 * (int64_t)(check_random(&seed) % 5);
        int64_t low = (int64_t)(check_random(&seed) % 36) - 15, high = low + step % 4;
        sdx_op op = model[id].op ? 0 : OPS[check_random(&seed) % LENGTH(OPS)];
        CHECK_OK(op ? sdx_predicates_insert_i64(integers, id, op, a, b)
                    : sdx_predicates_delete(integers, id));
        CHECK_OK(op ? sdx_predicates_insert_f64(reals, id, op, a, b)
                    : sdx_predicates_delete(reals, id));
        model[id].op = op, model[id].a = a, model[id].b = b;

        for (id = 0; id < IDS; id++)
            for (int64_t x = low; model[id].op && x <= high; x++)
                if (holds(model[id].op, model[id].a, model[id].b, x)) {
                    in_range |= ID(id);
                    if (x == low) at_low |= ID(id);
                }
        CHECK_EQ(matches_i64(integers, low), at_low);
        CHECK_EQ(matches_f64(reals, low), at_low);
        CHECK_EQ(overlaps_i64(integers, low, high), in_range);
        CHECK_EQ(overlaps_f64(reals, low, high), in_range);
        CHECK_EQ(overlaps_i64(integers, high + 1, low) | overlaps_f64(reals, high + 1, low), 0);
    }
    CHECK_OK(sdx_predicates_free(integers));
    CHECK_OK(sdx_predicates_free(reals));
}

static void ids_are_the_callers(const char *engine) {
    sdx_predicates *index = new_predicates(engine, SDX_I64);
    uint64_t ids[2];
    size_t count;
    int64_t a, b;
    sdx_op op;
    CHECK_OK(sdx_predicates_insert_i64(index, 0, SDX_GE_LT, -3, 8));
    CHECK_OK(sdx_predicates_insert_i64(index, UINT64_MAX, SDX_GT, 5, -99));
    CHECK_STATUS(sdx_predicates_insert_i64(index, 0, SDX_EQ, 1, 0), SDX_EXISTS);
    CHECK_OK(sdx_predicates_get_i64(index, 0, &op, &a, &b));
    CHECK(op == SDX_GE_LT && a == -3 && b == 8);
    CHECK_OK(sdx_predicates_get_i64(index, UINT64_MAX, &op, &a, &b));
    CHECK(op == SDX_GT && a == 5 && b == 0);
    CHECK_STATUS(sdx_predicates_get_i64(index, 1, &op, &a, &b), SDX_NOT_FOUND);
    CHECK_STATUS(sdx_predicates_delete(index, 1), SDX_NOT_FOUND);

    CHECK_OK(sdx_predicates_ids(index, ids, 2, &count));
    CHECK(count == 2 && ids[0] == ~ids[1] && (ids[0] == 0 || ids[1] == 0));
    CHECK_OK(sdx_predicates_match_into_i64(index, 8, ids, 2, &count));
    CHECK(count == 1 && ids[0] == UINT64_MAX);

    CHECK_OK(sdx_predicates_clear(index));
    CHECK(predicates_length(index) == 0 && count_i64(index, 6) == 0);
    CHECK_OK(sdx_predicates_insert_i64(index, 0, SDX_BETWEEN, 4, 4));
    CHECK_EQ(matches_i64(index, 4), ID(0));
    CHECK_OK(sdx_predicates_free(index));
}

static void integers_are_exact_and_do_not_wrap(const char *engine) {
    const int64_t nanoseconds = INT64_C(1768907725507217522);
    sdx_predicates *index = new_predicates(engine, SDX_I64);
    CHECK_OK(sdx_predicates_insert_i64(index, 0, SDX_GT, nanoseconds, 0));
    CHECK_OK(sdx_predicates_insert_i64(index, 1, SDX_LT, INT64_MIN, 0));
    CHECK_OK(sdx_predicates_insert_i64(index, 2, SDX_GT, INT64_MAX, 0));
    CHECK_OK(sdx_predicates_insert_i64(index, 3, SDX_LE, INT64_MIN, 0));
    CHECK_OK(sdx_predicates_insert_i64(index, 4, SDX_GE, INT64_MAX, 0));
    CHECK_OK(sdx_predicates_insert_i64(index, 5, SDX_GT_LT, INT64_MIN, INT64_MAX));
    CHECK_OK(sdx_predicates_insert_i64(index, 6, SDX_NE, INT64_MAX, 0));
    CHECK_OK(sdx_predicates_insert_i64(index, 7, SDX_GT_LT, 5, 6));
    CHECK_EQ(matches_i64(index, nanoseconds), ID(5) | ID(6));
    CHECK_EQ(matches_i64(index, nanoseconds + 1), ID(0) | ID(5) | ID(6));
    CHECK_EQ(matches_i64(index, INT64_MIN), ID(3) | ID(6));
    CHECK_EQ(matches_i64(index, INT64_MAX), ID(0) | ID(4));
    CHECK_EQ(overlaps_i64(index, INT64_MIN, INT64_MAX), ID(0) | ID(3) | ID(4) | ID(5) | ID(6));
    CHECK_EQ(predicates_length(index), 8);
    CHECK_OK(sdx_predicates_delete(index, 1));
    CHECK_OK(sdx_predicates_free(index));
}

static void zeros_infinities_and_nan(const char *engine) {
    sdx_predicates *index = new_predicates(engine, SDX_F64);
    double a, b;
    sdx_op op;
    CHECK_OK(sdx_predicates_insert_f64(index, 0, SDX_EQ, 0, NAN));
    CHECK_OK(sdx_predicates_insert_f64(index, 1, SDX_LE, -1e6, 0));
    CHECK_OK(sdx_predicates_insert_f64(index, 2, SDX_NE, -0.0, 0));
    CHECK_OK(sdx_predicates_insert_f64(index, 3, SDX_GE, INFINITY, 0));
    CHECK_OK(sdx_predicates_insert_f64(index, 4, SDX_GT, INFINITY, 0));
    CHECK_OK(sdx_predicates_insert_f64(index, 5, SDX_GT_LT, -INFINITY, 0.5));
    CHECK_EQ(matches_f64(index, -0.0), ID(0) | ID(5));
    CHECK_EQ(matches_f64(index, 0.0), ID(0) | ID(5));
    CHECK_EQ(matches_f64(index, -5e-324), ID(2) | ID(5));
    CHECK_EQ(matches_f64(index, -INFINITY), ID(1) | ID(2));
    CHECK_EQ(matches_f64(index, INFINITY), ID(2) | ID(3));
    CHECK_EQ(matches_f64(index, NAN) | matches_f64(index, -NAN), 0);
    CHECK_OK(sdx_predicates_get_f64(index, 5, &op, &a, &b));
    CHECK(op == SDX_GT_LT && a == -INFINITY && b == 0.5);

    CHECK_ERROR(sdx_predicates_insert_f64(index, 9, SDX_LT, NAN, 0), SDX_ERR_ARGUMENT, "NaN");
    CHECK_ERROR(sdx_predicates_insert_f64(index, 9, SDX_GE_LT, 0, NAN), SDX_ERR_ARGUMENT, "NaN");
    CHECK_STATUS(sdx_predicates_insert_f64(index, 9, SDX_BETWEEN, 2, 1), SDX_ERR_ARGUMENT);
    CHECK_ERROR(sdx_predicates_range_map_f64(index, 0, NAN, collect, NULL), SDX_ERR_ARGUMENT, "NaN");
    CHECK_EQ(predicates_length(index), 6);
    CHECK_OK(sdx_predicates_free(index));
}

static void copies_of_a_predicate_are_separate(const char *engine) {
    sdx_predicates *index = new_predicates(engine, SDX_F64);
    for (uint64_t id = 0; id < 51; id++) {
        CHECK_OK(sdx_predicates_insert_f64(index, 100 + id, SDX_GT_LE, -INFINITY, 0));
        CHECK_OK(sdx_predicates_insert_f64(index, id, SDX_GT_LE, 0, 1));
    }
    CHECK_EQ(matches_f64(index, 0.5), ID(51) - 1);
    CHECK_OK(sdx_predicates_delete(index, 17));
    CHECK_EQ(matches_f64(index, 0.5), ID(51) - 1 - ID(17));
    CHECK_EQ(count_f64(index, 0), 51);
    CHECK_OK(sdx_predicates_free(index));
}

static void a_small_buffer_is_filled_and_the_count_is_whole(const char *engine) {
    sdx_predicates *index = new_predicates(engine, SDX_I64);
    const int64_t values[] = {2, -1, 9};
    uint64_t ids[6] = {0, 0, 0, 0, 0, 777};
    size_t count, offsets[4];
    for (int64_t id = 0; id < 40; id++) CHECK_OK(sdx_predicates_insert_i64(index, id, SDX_GE, id, 0));
    CHECK_STATUS(sdx_predicates_match_into_i64(index, 9, ids, 5, &count), SDX_TRUNCATED);
    CHECK(count == 10 && set_of(ids, 5) < ID(10));
    CHECK_STATUS(sdx_predicates_match_into_i64(index, 9, NULL, 0, &count), SDX_TRUNCATED);
    CHECK_EQ(count, 10);
    CHECK_OK(sdx_predicates_match_into_i64(index, 4, ids, 5, &count));
    CHECK_STATUS(sdx_predicates_range_into_i64(index, 0, 19, ids, 5, &count), SDX_TRUNCATED);
    CHECK(count == 20 && set_of(ids, 5) < ID(20));
    CHECK_STATUS(sdx_predicates_ids(index, ids, 5, &count), SDX_TRUNCATED);
    CHECK_EQ(count, 40);
    CHECK_STATUS(sdx_predicates_match_batch_i64(index, values, 3, ids, 5, offsets), SDX_TRUNCATED);
    CHECK(offsets[0] == 0 && offsets[1] == 3 && offsets[2] == 3 && offsets[3] == 13);
    CHECK(set_of(ids, 3) == ID(3) - 1 && set_of(ids + 3, 2) < ID(10));
    CHECK_EQ(ids[5], 777);
    CHECK_OK(sdx_predicates_free(index));
}

static void a_batch_stops_at_its_first_refusal(const char *engine) {
    sdx_predicates *integers = new_predicates(engine, SDX_I64);
    sdx_predicates *reals = new_predicates(engine, SDX_F64);
    const uint64_t ids[] = {1, 2, 1, 3};
    const sdx_op ops[] = {SDX_LT, SDX_BETWEEN, SDX_EQ, SDX_EQ};
    const int64_t a[] = {5, 4, 4, 4}, b[] = {0, 9, 0, 0};
    const double real_a[] = {5, NAN}, real_b[] = {0, 9};
    size_t applied;
    CHECK_STATUS(sdx_predicates_insert_batch_i64(integers, ids, ops, a, b, 4, &applied), SDX_EXISTS);
    CHECK_EQ(applied, 2);
    CHECK_EQ(matches_i64(integers, 4), ID(1) | ID(2));
    CHECK_OK(sdx_predicates_insert_batch_i64(integers, ids + 3, ops + 3, a, b, 1, &applied));
    CHECK_EQ(applied, 1);
    CHECK_ERROR(sdx_predicates_insert_batch_f64(reals, ids, ops, real_a, real_b, 2, &applied),
                SDX_ERR_ARGUMENT, "NaN");
    CHECK_EQ(applied, 1);
    CHECK_EQ(matches_f64(reals, 4), ID(1));
    CHECK_OK(sdx_predicates_free(integers));
    CHECK_OK(sdx_predicates_free(reals));
}

static void a_batch_deletes_the_ids_that_are_in_use(const char *engine) {
    sdx_predicates *index = new_predicates(engine, SDX_I64);
    const uint64_t doomed[] = {3, 99, 0, 3};
    uint64_t deleted;
    for (int64_t id = 0; id < 5; id++) CHECK_OK(sdx_predicates_insert_i64(index, id, SDX_GE, id, 0));
    CHECK_OK(sdx_predicates_delete_batch(index, doomed, LENGTH(doomed), &deleted));
    CHECK_EQ(deleted, 2);
    CHECK_EQ(matches_i64(index, 9), ID(1) | ID(2) | ID(4));
    CHECK_OK(sdx_predicates_free(index));
}

#define CHECK_EVERY_CALL_IS_REFUSED(T, index, x)                                                   \
    CHECK_STATUS(sdx_predicates_insert_##T(index, 1, op, x, x), SDX_ERR_TYPE);                     \
    CHECK_STATUS(sdx_predicates_insert_batch_##T(index, &id, &op, &x, &x, 1, NULL), SDX_ERR_TYPE); \
    CHECK_STATUS(sdx_predicates_get_##T(index, 1, &op, &x, NULL), SDX_ERR_TYPE);                   \
    CHECK_STATUS(sdx_predicates_match_##T(index, x, collect, &id), SDX_ERR_TYPE);                  \
    CHECK_STATUS(sdx_predicates_match_into_##T(index, x, &id, 1, sizes), SDX_ERR_TYPE);            \
    CHECK_STATUS(sdx_predicates_match_batch_##T(index, &x, 1, &id, 1, sizes), SDX_ERR_TYPE);       \
    CHECK_STATUS(sdx_predicates_count_##T(index, x, &id), SDX_ERR_TYPE);                           \
    CHECK_STATUS(sdx_predicates_range_map_##T(index, x, x, collect, &id), SDX_ERR_TYPE);           \
    CHECK_STATUS(sdx_predicates_range_into_##T(index, x, x, &id, 1, sizes), SDX_ERR_TYPE)

static void the_other_types_functions_are_refused(const char *engine) {
    sdx_predicates *integers = new_predicates(engine, SDX_I64);
    sdx_predicates *reals = new_predicates(engine, SDX_F64);
    sdx_op op = SDX_EQ;
    uint64_t id = 1;
    size_t sizes[2];
    int64_t integer = 1;
    double real = 1;
    CHECK_EVERY_CALL_IS_REFUSED(f64, integers, real);
    CHECK_EVERY_CALL_IS_REFUSED(i64, reals, integer);
    CHECK_OK(sdx_predicates_free(integers));
    CHECK_OK(sdx_predicates_free(reals));
}

static void memory_follows_the_live_predicates(const char *engine) {
    enum { LIVE = 500 };
    sdx_predicates *index = new_predicates(engine, SDX_I64);
    size_t settled = 0;
    for (int64_t id = 0; id < 50 * LIVE; id++) {
        CHECK_OK(sdx_predicates_insert_i64(index, id, OPS[id % LENGTH(OPS)], id, id + 9));
        if (id >= LIVE) CHECK_OK(sdx_predicates_delete(index, id - LIVE));
        if (id == 3 * LIVE) settled = predicates_bytes(index);
    }
    CHECK(predicates_bytes(index) <= 2 * settled);
    CHECK_OK(sdx_predicates_free(index));
}

int main(void) {
    RUN(engines_are_listed_by_name_and_in_the_error);
    RUN_PREDICATES(every_operator_agrees_with_c_under_churn);
    RUN_PREDICATES(ids_are_the_callers);
    RUN_PREDICATES(integers_are_exact_and_do_not_wrap);
    RUN_PREDICATES(zeros_infinities_and_nan);
    RUN_PREDICATES(copies_of_a_predicate_are_separate);
    RUN_PREDICATES(a_small_buffer_is_filled_and_the_count_is_whole);
    RUN_PREDICATES(a_batch_stops_at_its_first_refusal);
    RUN_PREDICATES(a_batch_deletes_the_ids_that_are_in_use);
    RUN_PREDICATES(the_other_types_functions_are_refused);
    RUN_PREDICATES(memory_follows_the_live_predicates);
    return check_exit_status();
}

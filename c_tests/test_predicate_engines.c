/* The published predicate engines: their names, and the options that cei reads. */
#include "check.h"

#include <math.h>

static const char *const ENGINES[] = {"packed",         "hybrid", "ibs",    "pb-tree",
                                      "grouped-filter", "cei",    "is-list"};

static void engines_are_listed(void) {
    const char *name = NULL;
    sdx_predicates *index = NULL;
    for (size_t position = 0; position < LENGTH(ENGINES); position++) {
        CHECK_OK(sdx_predicates_engine_name(position, &name));
        CHECK_TEXT(name, ENGINES[position]);
        CHECK_ERROR(sdx_predicates_create("avl", SDX_I64, NULL, &index), SDX_ERR_ARGUMENT, name);
    }
    CHECK_STATUS(sdx_predicates_engine_name(LENGTH(ENGINES), &name), SDX_NOT_FOUND);
}

static void integers_beyond_the_domain_match(const char *engine) {
    const sdx_predicates_options options = {
        .struct_size = sizeof options, .domain_high.i64 = 1000, .segment_size.i64 = 50};
    const int64_t values[] = {INT64_MIN, -6, -5, 0, 500, 501, 1000, 1001, 2001};
    const uint64_t counts[] = {1, 1, 2, 2, 2, 2, 2, 2, 1};
    sdx_predicates *index = NULL;
    if (!CHECK_OK(sdx_predicates_create(engine, SDX_I64, &options, &index))) return;
    CHECK_OK(sdx_predicates_insert_i64(index, 1, SDX_BETWEEN, -5, 2000));
    CHECK_OK(sdx_predicates_insert_i64(index, 2, SDX_LE, 500, 0));
    CHECK_OK(sdx_predicates_insert_i64(index, 3, SDX_GT, 500, 0));
    for (size_t i = 0; i < LENGTH(values); i++) {
        uint64_t count = 0;
        CHECK_OK(sdx_predicates_count_i64(index, values[i], &count));
        CHECK_EQ(count, counts[i]);
    }
    CHECK_OK(sdx_predicates_free(index));
}

static void doubles_within_one_cell_are_told_apart(const char *engine) {
    const sdx_predicates_options options = {.struct_size = sizeof options,
                                            .domain_low.f64 = -100,
                                            .domain_high.f64 = 100,
                                            .segment_size.f64 = 12.5};
    const double values[] = {-INFINITY, 1.0, 1.0 + 1e-12, 1.0 + 2e-12, 100.5};
    const uint64_t expected[] = {1, 1, 2, 3, 3};
    sdx_predicates *index = NULL;
    if (!CHECK_OK(sdx_predicates_create(engine, SDX_F64, &options, &index))) return;
    CHECK_OK(sdx_predicates_insert_f64(index, 1, SDX_LE, 1.0, 0));
    CHECK_OK(sdx_predicates_insert_f64(index, 2, SDX_GT_LT, 1.0, 1.0 + 2e-12));
    CHECK_OK(sdx_predicates_insert_f64(index, 3, SDX_GE, 1.0 + 2e-12, 0));
    for (size_t i = 0; i < LENGTH(values); i++) {
        uint64_t id = 0;
        size_t count = 0;
        CHECK_OK(sdx_predicates_match_into_f64(index, values[i], &id, 1, &count));
        CHECK_EQ(id, expected[i]);
    }
    CHECK_OK(sdx_predicates_free(index));
}

static void bad_grids_are_refused(void) {
    const struct {
        sdx_type type;
        sdx_predicates_options options;
        sdx_status status;
        const char *cause;
    } cases[] = {
        {SDX_I64, {.domain_low.i64 = 1}, SDX_ERR_ARGUMENT, "less than"},
        {SDX_I64, {.segment_size.i64 = 8}, SDX_ERR_ARGUMENT, "needs a domain"},
        {SDX_I64, {.domain_high.i64 = 9, .segment_size.i64 = -1}, SDX_ERR_ARGUMENT, "positive"},
        {SDX_F64, {.domain_high.f64 = NAN}, SDX_ERR_ARGUMENT, "NaN"},
        {SDX_F64, {.domain_high.f64 = INFINITY}, SDX_ERR_ARGUMENT, "finite"},
        {SDX_F64, {.domain_high.f64 = 1e6, .segment_size.f64 = 1}, SDX_ERR_ARGUMENT, "segments"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        sdx_predicates_options options = cases[i].options;
        sdx_predicates *index = NULL;
        options.struct_size = sizeof options;
        CHECK_ERROR(sdx_predicates_create("cei", cases[i].type, &options, &index), cases[i].status,
                    cases[i].cause);
    }
}

int main(void) {
    RUN(engines_are_listed);
    RUN_ENGINES(integers_beyond_the_domain_match, sdx_predicates_engine_name);
    RUN_ENGINES(doubles_within_one_cell_are_told_apart, sdx_predicates_engine_name);
    RUN(bad_grids_are_refused);
    return check_exit_status();
}

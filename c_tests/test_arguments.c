/* The conventions for NULL, enumerations and options, on sdx_ordered and sdx_predicates. */
#include "handles.h"

#define REFUSED(call, cause) CHECK_ERROR(call, SDX_ERR_ARGUMENT, cause)
#define NO_HANDLE(call) REFUSED(call, "the handle is NULL")

/* Somewhere valid to point. */
static uint64_t word, other;
static size_t sizes[2];
static sdx_stats stats;
static uint8_t flag;
static sdx_op op = SDX_EQ;
static int64_t i64;
static double f64;

static void ordered_functions_refuse_a_null_handle(void) {
    NO_HANDLE(sdx_ordered_clear(NULL));
    NO_HANDLE(sdx_ordered_length(NULL, &word));
    NO_HANDLE(sdx_ordered_bytes(NULL, sizes));
    NO_HANDLE(sdx_ordered_insert(NULL, 1, 1));
    NO_HANDLE(sdx_ordered_insert_new(NULL, 1, 1, &word));
    NO_HANDLE(sdx_ordered_replace(NULL, 1, 1, &word));
    NO_HANDLE(sdx_ordered_add(NULL, 1, 1, &word));
    NO_HANDLE(sdx_ordered_get(NULL, 1, &word));
    NO_HANDLE(sdx_ordered_delete(NULL, 1));
    NO_HANDLE(sdx_ordered_take(NULL, 1, &word));
    NO_HANDLE(sdx_ordered_nearest(NULL, SDX_LT, 1, &word, &other));
    NO_HANDLE(sdx_ordered_rank(NULL, 1, &word));
    NO_HANDLE(sdx_ordered_select(NULL, 1, &word, &other));
    NO_HANDLE(sdx_ordered_delete_range(NULL, 0, 1, &word));
    NO_HANDLE(sdx_ordered_count(NULL, 0, 1, &word));
    NO_HANDLE(sdx_ordered_stats(NULL, 0, 1, 0, &stats));
    NO_HANDLE(sdx_ordered_variance(NULL, 0, 1, &(sdx_variance){0}));
    NO_HANDLE(sdx_ordered_range_map(NULL, 0, 1, NULL, NULL));
    NO_HANDLE(sdx_ordered_range_map_descending(NULL, 0, 1, NULL, NULL));
    NO_HANDLE(sdx_ordered_range_map_runs(NULL, 0, 1, NULL, NULL));
    NO_HANDLE(sdx_ordered_read(NULL, 0, 1, SDX_ASCENDING, &word, &other, 1, sizes, NULL));
    NO_HANDLE(sdx_ordered_get_batch(NULL, &word, 1, &other, &flag));
    NO_HANDLE(sdx_ordered_delete_batch(NULL, &word, 1, NULL));
    NO_HANDLE(sdx_ordered_append_batch(NULL, &word, &word, 1, NULL));
    sizes[0] = 1;
    NO_HANDLE(sdx_ordered_insert_batch(NULL, &word, &word, 1, sizes));
    CHECK_EQ(sizes[0], 0);
    CHECK_OK(sdx_ordered_free(NULL));
}

static void ordered_functions_refuse_other_nulls(void) {
    sdx_ordered *index = new_tens(NULL, 1);
    REFUSED(sdx_ordered_engine_name(0, NULL), "name is NULL");
    REFUSED(sdx_ordered_create(NULL, NULL, NULL), "out is NULL");
    REFUSED(sdx_ordered_length(index, NULL), "length is NULL");
    REFUSED(sdx_ordered_bytes(index, NULL), "bytes is NULL");
    REFUSED(sdx_ordered_replace(index, 10, 5, NULL), "old is NULL");
    REFUSED(sdx_ordered_get(index, 10, NULL), "value is NULL");
    REFUSED(sdx_ordered_take(index, 10, NULL), "value is NULL");
    REFUSED(sdx_ordered_rank(index, 10, NULL), "rank is NULL");
    REFUSED(sdx_ordered_count(index, 0, 1, NULL), "count is NULL");
    REFUSED(sdx_ordered_stats(index, 0, 1, 0, NULL), "stats is NULL");
    REFUSED(sdx_ordered_variance(index, 0, 1, NULL), "variance is NULL");
    REFUSED(sdx_ordered_range_map(index, 0, 1, NULL, NULL), "visit is NULL");
    REFUSED(sdx_ordered_range_map_descending(index, 0, 1, NULL, NULL), "visit is NULL");
    REFUSED(sdx_ordered_range_map_runs(index, 0, 1, NULL, NULL), "visit is NULL");
    REFUSED(sdx_ordered_read(index, 0, 1, 0, NULL, &word, 1, sizes, NULL), "keys is NULL");
    REFUSED(sdx_ordered_read(index, 0, 1, 0, &word, &other, 1, NULL, NULL), "count is NULL");
    REFUSED(sdx_ordered_insert_batch(index, &word, NULL, 1, NULL), "values is NULL");
    REFUSED(sdx_ordered_append_batch(index, NULL, &word, 1, NULL), "keys is NULL");
    REFUSED(sdx_ordered_get_batch(index, &word, 1, &other, NULL), "found is NULL");
    REFUSED(sdx_ordered_delete_batch(index, NULL, 1, NULL), "keys is NULL");
    CHECK(ordered_length(index) == 1 && value_at(index, 10) == 1);
    CHECK_OK(sdx_ordered_free(index));
}

#define CHECK_TWINS_REFUSE_NULL(T, index)                                                       \
    NO_HANDLE(sdx_predicates_insert_##T(NULL, 1, op, 0, 0));                                    \
    NO_HANDLE(sdx_predicates_replace_##T(NULL, 1, op, 0, 0));                                   \
    NO_HANDLE(sdx_predicates_insert_batch_##T(NULL, &word, &op, &T, &T, 1, NULL));              \
    NO_HANDLE(sdx_predicates_get_##T(NULL, 1, NULL, NULL, NULL));                               \
    NO_HANDLE(sdx_predicates_match_##T(NULL, 0, NULL, NULL));                                   \
    NO_HANDLE(sdx_predicates_match_into_##T(NULL, 0, &word, 1, sizes));                         \
    NO_HANDLE(sdx_predicates_match_batch_##T(NULL, &T, 1, &word, 1, sizes));                    \
    NO_HANDLE(sdx_predicates_count_##T(NULL, 0, &word));                                        \
    NO_HANDLE(sdx_predicates_range_map_##T(NULL, 0, 1, NULL, NULL));                            \
    NO_HANDLE(sdx_predicates_range_into_##T(NULL, 0, 1, &word, 1, sizes));                      \
    REFUSED(sdx_predicates_insert_batch_##T(index, &word, NULL, &T, &T, 1, NULL), "ops is NULL"); \
    REFUSED(sdx_predicates_match_##T(index, 0, NULL, NULL), "visit is NULL");                   \
    REFUSED(sdx_predicates_match_into_##T(index, 0, NULL, 1, sizes), "ids is NULL");            \
    REFUSED(sdx_predicates_match_into_##T(index, 0, &word, 1, NULL), "count is NULL");          \
    REFUSED(sdx_predicates_match_batch_##T(index, &T, 1, &word, 1, NULL), "offsets is NULL");   \
    REFUSED(sdx_predicates_count_##T(index, 0, NULL), "count is NULL");                         \
    REFUSED(sdx_predicates_range_map_##T(index, 0, 1, NULL, NULL), "visit is NULL");            \
    REFUSED(sdx_predicates_range_into_##T(index, 0, 1, NULL, 1, sizes), "ids is NULL")

static void predicate_functions_refuse_null(void) {
    sdx_predicates *integers = new_predicates(NULL, SDX_I64), *reals = new_predicates(NULL, SDX_F64);
    CHECK_TWINS_REFUSE_NULL(i64, integers);
    CHECK_TWINS_REFUSE_NULL(f64, reals);
    NO_HANDLE(sdx_predicates_clear(NULL));
    NO_HANDLE(sdx_predicates_length(NULL, &word));
    NO_HANDLE(sdx_predicates_bytes(NULL, sizes));
    NO_HANDLE(sdx_predicates_ids(NULL, &word, 1, sizes));
    NO_HANDLE(sdx_predicates_delete(NULL, 1));
    NO_HANDLE(sdx_predicates_delete_batch(NULL, &word, 1, NULL));
    REFUSED(sdx_predicates_delete_batch(reals, NULL, 1, NULL), "ids is NULL");
    REFUSED(sdx_predicates_engine_name(0, NULL), "name is NULL");
    REFUSED(sdx_predicates_create(NULL, SDX_I64, NULL, NULL), "out is NULL");
    REFUSED(sdx_predicates_length(reals, NULL), "length is NULL");
    REFUSED(sdx_predicates_bytes(reals, NULL), "bytes is NULL");
    REFUSED(sdx_predicates_ids(reals, &word, 1, NULL), "count is NULL");
    CHECK_OK(sdx_predicates_free(NULL));
    CHECK_OK(sdx_predicates_free(integers));
    CHECK_OK(sdx_predicates_free(reals));
}

static void empty_arrays_and_incidental_results_may_be_null(void) {
    sdx_ordered *index = new_tens(NULL, 2);
    sdx_predicates *predicates = new_predicates(NULL, SDX_I64);
    CHECK_OK(sdx_ordered_insert_batch(index, NULL, NULL, 0, NULL));
    CHECK_OK(sdx_ordered_append_batch(index, NULL, NULL, 0, NULL));
    CHECK_OK(sdx_ordered_get_batch(index, NULL, 0, NULL, NULL));
    CHECK_OK(sdx_ordered_delete_batch(index, NULL, 0, NULL));
    CHECK_STATUS(sdx_ordered_read(index, 0, 99, 0, NULL, NULL, 0, sizes, NULL), SDX_MORE);
    CHECK_STATUS(sdx_ordered_insert_new(index, 10, 1, NULL), SDX_EXISTS);
    CHECK_OK(sdx_ordered_nearest(index, SDX_GE, 0, NULL, NULL));
    CHECK_OK(sdx_ordered_select(index, 0, NULL, NULL));
    CHECK_OK(sdx_ordered_delete_range(index, 0, 10, NULL));
    CHECK_EQ(ordered_length(index), 1);

    CHECK_OK(sdx_predicates_insert_batch_i64(predicates, NULL, NULL, NULL, NULL, 0, NULL));
    CHECK_OK(sdx_predicates_delete_batch(predicates, NULL, 0, NULL));
    CHECK_OK(sdx_predicates_ids(predicates, NULL, 0, sizes));
    sizes[0] = 1;
    CHECK_OK(sdx_predicates_match_batch_i64(predicates, NULL, 0, NULL, 0, sizes));
    CHECK_EQ(sizes[0], 0);
    CHECK_OK(sdx_predicates_insert_i64(predicates, 1, SDX_EQ, 0, 0));
    CHECK_OK(sdx_predicates_get_i64(predicates, 1, NULL, NULL, NULL));
    CHECK_OK(sdx_ordered_free(index));
    CHECK_OK(sdx_predicates_free(predicates));
}

static void enumerations_and_counts_are_validated(void) {
    const sdx_op bad_ops[] = {0, SDX_GT_LE + 1, -1, INT32_MIN};
    sdx_ordered *index = new_tens(NULL, 1), *refused_index = index;
    sdx_predicates *predicates = new_predicates(NULL, SDX_I64), *refused = predicates;
    sdx_ordered_options bad_type = {.struct_size = sizeof bad_type, .value_type = 99};
    sdx_ordered_options bad_key = {.struct_size = sizeof bad_key, .key_type = SDX_TEXT};
    sdx_ordered_options bad_switch = {.struct_size = sizeof bad_switch, .summaries = 2};
    for (size_t i = 0; i < LENGTH(bad_ops); i++) {
        REFUSED(sdx_predicates_insert_i64(predicates, 1, bad_ops[i], 0, 0), "op is");
        REFUSED(sdx_predicates_insert_batch_i64(predicates, &word, &bad_ops[i], &i64, &i64, 1, NULL),
                "op is");
    }
    REFUSED(sdx_predicates_create(NULL, SDX_U64, NULL, &refused), "type is 3");
    REFUSED(sdx_ordered_create(NULL, &bad_type, &refused_index), "value_type is 99");
    REFUSED(sdx_ordered_create(NULL, &bad_key, &refused_index), "key_type is 4");
    REFUSED(sdx_ordered_create(NULL, &bad_switch, &refused_index), "summaries is 2");
    REFUSED(sdx_ordered_create("\xFF", NULL, &refused_index), "UTF-8");
    CHECK(refused == NULL && refused_index == NULL);
    REFUSED(sdx_ordered_nearest(index, SDX_EQ, 1, NULL, NULL), "op is 5");
    REFUSED(sdx_ordered_read(index, 0, 1, 2, NULL, NULL, 0, sizes, NULL), "order is 2");
    REFUSED(sdx_ordered_stats(index, 0, 1, 16, &stats), "wanted is 16");
    REFUSED(sdx_ordered_delete_batch(index, &word, (size_t)-1, NULL), "keys cannot have");
    CHECK_OK(sdx_ordered_free(index));
    CHECK_OK(sdx_predicates_free(predicates));
}

static void options_carry_their_size(void) {
    sdx_ordered *index;
    sdx_predicates *predicates;
    struct {
        sdx_predicates_options known;
        uint64_t from_a_later_version;
    } newer = {{.struct_size = sizeof newer}, 0};
    sdx_ordered_options options = {0};

    CHECK_OK(sdx_ordered_create(NULL, &options, &index));
    CHECK_OK(sdx_ordered_free(index));
    options.max_bytes = 1 << 20;
    REFUSED(sdx_ordered_create(NULL, &options, &index), "struct_size is 0");
    options.struct_size = sizeof &options;
    REFUSED(sdx_ordered_create(NULL, &options, &index), "struct_size");

    CHECK_OK(sdx_predicates_create(NULL, SDX_I64, &newer.known, &predicates));
    CHECK_OK(sdx_predicates_free(predicates));
    newer.from_a_later_version = 1;
    CHECK_ERROR(sdx_predicates_create(NULL, SDX_I64, &newer.known, &predicates),
                SDX_ERR_UNSUPPORTED, "newer");
}

/* `...` are the arguments of sdx_NOUN_create before the options. */
#define CHECK_SHARED_IS_CHECKED(noun, ...)                                                \
    do {                                                                                  \
        sdx_##noun##_options options = {.shared = 1};                                     \
        sdx_##noun *handle;                                                               \
        REFUSED(sdx_##noun##_create(__VA_ARGS__, &options, &handle), "struct_size is 0"); \
        REFUSED(sdx_##noun##_load(NULL, "none", &options, &handle), "struct_size is 0");  \
        options.struct_size = offsetof(sdx_##noun##_options, shared);                     \
        REFUSED(sdx_##noun##_create(__VA_ARGS__, &options, &handle), "not the size");     \
        options.struct_size = sizeof options;                                             \
        options.shared = 2;                                                               \
        REFUSED(sdx_##noun##_create(__VA_ARGS__, &options, &handle), "shared is 2");      \
        REFUSED(sdx_##noun##_load(NULL, "none", &options, NULL), "out is NULL");          \
    } while (0)

static void the_option_shared_is_never_passed_over(void) {
    CHECK_SHARED_IS_CHECKED(ordered, NULL);
    CHECK_SHARED_IS_CHECKED(strings, NULL);
    CHECK_SHARED_IS_CHECKED(window, NULL, 9, 1);
    CHECK_SHARED_IS_CHECKED(predicates, NULL, SDX_I64);
    CHECK_SHARED_IS_CHECKED(rules, NULL, "a REAL");
}

static void settings_refuse_a_null_handle(void) {
    NO_HANDLE(sdx_ordered_settings(NULL, NULL, NULL));
    NO_HANDLE(sdx_strings_settings(NULL, NULL));
    NO_HANDLE(sdx_window_settings(NULL, NULL, NULL, NULL, NULL, NULL));
    NO_HANDLE(sdx_predicates_settings(NULL, NULL));
}

int main(void) {
    RUN(ordered_functions_refuse_a_null_handle);
    RUN(ordered_functions_refuse_other_nulls);
    RUN(predicate_functions_refuse_null);
    RUN(empty_arrays_and_incidental_results_may_be_null);
    RUN(enumerations_and_counts_are_validated);
    RUN(options_carry_their_size);
    RUN(the_option_shared_is_never_passed_over);
    RUN(settings_refuse_a_null_handle);
    return check_exit_status();
}

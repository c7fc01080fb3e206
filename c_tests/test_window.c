/* Sliding windows. */
#define _GNU_SOURCE
#include <fenv.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

#define ALL_TIMES INT64_MIN, INT64_MAX
#define ALL_KEYS 0, UINT64_MAX
#define EVERYTHING ALL_TIMES, ALL_KEYS
#define OPTIONS(...) (&(sdx_window_options){.struct_size = sizeof(sdx_window_options), __VA_ARGS__})
#define EACH_EXPIRY(expiry) \
    for (sdx_expiry expiry = SDX_EXPIRY_BULK; expiry <= SDX_EXPIRY_BACKGROUND; expiry++)

/* A window of three slides of 10. */
static sdx_window *make(const char *engine, const sdx_window_options *options) {
    sdx_window *window;
    CHECK_OK(sdx_window_create(engine, 30, 10, options, &window));
    return window;
}

static uint64_t length_of(const sdx_window *window) {
    uint64_t length = UINT64_MAX;
    CHECK_OK(sdx_window_length(window, &length));
    return length;
}

static void slides_and_expires(const char *engine) {
    EACH_EXPIRY(expiry) {
        sdx_window *window = make(engine, OPTIONS(.expiry = expiry));
        int64_t first, last;
        uint64_t count;
        CHECK_STATUS(sdx_window_span(window, &first, &last), SDX_NOT_FOUND);
        CHECK_OK(sdx_window_add(window, -11, 1, 100));
        CHECK_OK(sdx_window_add(window, 5, 1, 200));
        CHECK_OK(sdx_window_add(window, -20, 2, 300));
        CHECK_STATUS(sdx_window_add(window, -21, 3, 400), SDX_LATE);
        CHECK_OK(sdx_window_span(window, &first, &last));
        CHECK(first == -20 && last == 9);
        CHECK_OK(sdx_window_late(window, &count));
        CHECK_EQ(count, 1);
        CHECK_OK(sdx_window_count(window, -15, -15, ALL_KEYS, &count));
        CHECK_EQ(count, 2);
        CHECK_OK(sdx_window_count(window, -14, -15, ALL_KEYS, &count));
        CHECK_EQ(count, 0);
        CHECK_OK(sdx_window_advance(window, 10));
        CHECK_EQ(length_of(window), 1);
        CHECK_OK(sdx_window_advance(window, INT64_C(10000000000)));
        CHECK_EQ(length_of(window), 0);
        CHECK_OK(sdx_window_clear(window));
        CHECK_OK(sdx_window_add(window, -21, 3, 400));
        CHECK_OK(sdx_window_free(window));
    }
}

static void combines_a_repeated_key(void) {
    const uint64_t values[] = {4, (uint64_t)-2, 9, 3}, keys[4] = {0};
    const int64_t times[4] = {0};
    const uint64_t expected[] = {3, 14, (uint64_t)-2, 9, 4, sdx_value_from_f64(3.5)};
    for (sdx_combine combine = SDX_COMBINE_REPLACE; combine <= SDX_COMBINE_MEAN; combine++) {
        sdx_window *window = make(NULL, OPTIONS(.value_type = SDX_I64, .combine = combine));
        sdx_stats stats;
        CHECK_OK(sdx_window_add_batch(window, times, keys, values, 4, NULL, NULL));
        CHECK_OK(sdx_window_stats(window, EVERYTHING, 0, &stats));
        CHECK_EQ(stats.count, 1);
        CHECK_EQ(stats.sum.u64, expected[combine]);
        CHECK_OK(sdx_window_free(window));
    }
}

static void a_batch_says_what_it_applied(void) {
    const int64_t times[] = {50, 0, 40, 50, 50};
    const uint64_t keys[] = {1, 2, 3, UINT64_MAX, 5};
    sdx_window *window = make(NULL, OPTIONS(.expiry = SDX_EXPIRY_INCREMENTAL));
    uint8_t late[] = {9, 9, 9};
    size_t applied;
    CHECK_STATUS(sdx_window_add_batch(window, times, keys, keys, 3, late, &applied), SDX_LATE);
    CHECK(applied == 3 && memcmp(late, "\0\1\0", 3) == 0);
    CHECK_ERROR(sdx_window_add_batch(window, times, keys, keys, 5, NULL, &applied),
                SDX_ERR_ARGUMENT, "wider than the 61 bits");
    CHECK_EQ(applied, 3);
    CHECK_ERROR(sdx_window_add_batch(window, NULL, keys, keys, 1, NULL, &applied), SDX_ERR_ARGUMENT,
                "times is NULL");
    CHECK_EQ(applied, 0);
    CHECK_OK(sdx_window_add_batch(window, NULL, NULL, NULL, 0, NULL, NULL));
    CHECK_EQ(length_of(window), 2);
    CHECK_OK(sdx_window_free(window));
}

static void reads_entries_in_pages(const char *engine) {
    sdx_window *window = make(engine, NULL);
    sdx_window_position at;
    int64_t times[2];
    uint64_t keys[2], values[2];
    size_t count;
    for (uint64_t value = 0; value < 12; value++) {
        CHECK_OK(sdx_window_add(window, (int64_t)value / 4 * 10 + 3, value % 4, value));
    }
    CHECK_STATUS(sdx_window_read(window, ALL_TIMES, 1, 3, NULL, times, keys, values, 2, &count, &at),
                 SDX_MORE);
    CHECK(count == 2 && times[1] == 0 && keys[1] == 2 && at.time == 0 && at.key == 3);
    CHECK_OK(sdx_window_advance(window, 30));
    CHECK_STATUS(sdx_window_read(window, ALL_TIMES, 1, 3, &at, times, keys, values, 2, &count, &at),
                 SDX_MORE);
    CHECK(count == 2 && times[0] == 10 && values[0] == 5 && at.time == 10 && at.key == 3);
    CHECK_OK(sdx_window_read(window, 0, 19, 1, 3, &at, times, keys, values, 2, &count, NULL));
    CHECK(count == 1 && values[0] == 7);
    CHECK_OK(sdx_window_free(window));
}

static void reads_statistics_slide_by_slide(void) {
    sdx_window *window = make(NULL, OPTIONS(.group_bits = 1));
    sdx_stats stats[3];
    int64_t times[3], next;
    size_t count;
    CHECK_OK(sdx_window_add(window, 0, 0, 2));
    CHECK_OK(sdx_window_add(window, 0, 1, 5));
    CHECK_OK(sdx_window_add(window, 20, 0, UINT64_MAX));
    CHECK_OK(sdx_window_read_stats(window, EVERYTHING, 0, times, stats, 3, &count, NULL));
    CHECK(count == 2 && times[0] == 0 && times[1] == 20 && stats[1].sum.u64 == UINT64_MAX);
    CHECK(stats[0].min.u64 == 2 && stats[0].max.u64 == 5 && stats[0].mean == 3.5);
    CHECK_STATUS(sdx_window_read_stats(window, EVERYTHING, 0, times, stats, 1, &count, &next),
                 SDX_MORE);
    CHECK(count == 1 && next == 20);

    CHECK_ERROR(sdx_window_stats(window, EVERYTHING, SDX_STATS_SUM, stats), SDX_ERR_LIMIT, "not fit");
    CHECK_OK(sdx_window_add(window, 20, 1, 1));
    CHECK_STATUS(sdx_window_read_stats(window, EVERYTHING, 0, times, stats, 3, &count, &next),
                 SDX_MORE);
    CHECK_ERROR(sdx_window_read_stats(window, next, 99, ALL_KEYS, 0, times, stats, 3, &count, NULL),
                SDX_ERR_LIMIT, "not fit");
    CHECK_OK(sdx_window_free(window));
}

static int32_t meddle(void *window, int64_t time, uint64_t key, uint64_t value) {
    CHECK(time == 10 && key == 1 && value == 2);
    CHECK_EQ(length_of(window), 2);
    CHECK_STATUS(sdx_window_add(window, 10, 5, 5), SDX_ERR_BUSY);
    CHECK_STATUS(sdx_window_advance(window, 99), SDX_ERR_BUSY);
    CHECK_STATUS(sdx_window_free(window), SDX_ERR_BUSY);
    return 1;
}

static void a_callback_may_read_and_stop(void) {
    sdx_window *window = make(NULL, NULL);
    CHECK_OK(sdx_window_add(window, 15, UINT64_MAX, 0));
    CHECK_OK(sdx_window_add(window, 15, 1, 2));
    CHECK_STATUS(sdx_window_range_map(window, EVERYTHING, meddle, window), SDX_STOPPED);
    CHECK_OK(sdx_window_range_map(window, ALL_TIMES, 2, 1, meddle, window));
    CHECK_OK(sdx_window_free(window));
}

/* Each value has a counter of its own, so two threads may call this at once. */
static void count_release(void *releases, uint64_t value) {
    ((int *)releases)[value]++;
}

static void releases_each_stored_value_once(const char *engine) {
    EACH_EXPIRY(expiry) {
        int releases[1001] = {0};
        sdx_window *window = make(engine, OPTIONS(.expiry = expiry, .destructor = count_release,
                                                  .destructor_context = releases));
        for (uint64_t value = 0; value < 1000; value++) {
            CHECK_OK(sdx_window_add(window, (int64_t)value / 2, value % 7, value));
        }
        CHECK_STATUS(sdx_window_add(window, 0, 0, 1000), SDX_LATE);
        CHECK_OK(sdx_window_free(window));
        for (size_t value = 0; value < LENGTH(releases); value++) {
            CHECK_EQ(releases[value], value < 1000);
        }
    }
}

static void keeps_to_its_cap(void) {
    sdx_window *window = make(NULL, OPTIONS(.max_bytes = 50000));
    uint64_t key = 0;
    size_t bytes;
    while (sdx_window_add(window, 0, key, 0) == SDX_OK) {
        key++;
    }
    CHECK_ERROR(sdx_window_add(window, 0, key, 0), SDX_ERR_LIMIT, "max_bytes");
    CHECK_OK(sdx_window_bytes(window, &bytes));
    CHECK(bytes > 25000 && bytes <= 50000 && length_of(window) == key);
    CHECK_OK(sdx_window_advance(window, 30));
    CHECK_OK(sdx_window_add(window, 30, key, 0));
    CHECK_OK(sdx_window_free(window));
}

static void works_on_in_the_child_of_a_fork(void) {
    sdx_window *window = make(NULL, OPTIONS(.expiry = SDX_EXPIRY_BACKGROUND));
    int status = -1;
    CHECK_OK(sdx_window_add(window, 0, 0, 0));
    pid_t child = fork();
    alarm(60);
    CHECK_OK(sdx_window_add(window, 100, 0, 0));
    CHECK_EQ(length_of(window), 1);
    CHECK_OK(sdx_window_free(window));
    if (child == 0) {
        _exit(check_exit_status());
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    alarm(0);
}

static void raises_no_float_trap(void) {
    /* Infinity, minus infinity, a signalling NaN and the greatest double. */
    const uint64_t values[] = {UINT64_C(0x7FF) << 52, UINT64_C(0xFFF) << 52,
                               (UINT64_C(0x7FF) << 52) + 1, (UINT64_C(0x7FF) << 52) - 1};
    for (sdx_combine combine = SDX_COMBINE_REPLACE; combine <= SDX_COMBINE_MEAN; combine++) {
        sdx_window *window =
            make(NULL, OPTIONS(.value_type = SDX_F64, .combine = combine, .group_bits = 1));
        sdx_stats stats[3];
        int64_t times[3];
        size_t count;
        uint64_t seed = 1;
#ifdef __GLIBC__
        feenableexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO);
#endif
        for (int64_t step = 0; step < 200; step++) {
            uint64_t random = check_random(&seed);
            CHECK_OK(sdx_window_add(window, step, random % 3, values[random / 3 % 4]));
            CHECK_OK(sdx_window_stats(window, EVERYTHING, 0, stats));
            CHECK_OK(sdx_window_read_stats(window, EVERYTHING, 0, times, stats, 3, &count, NULL));
        }
        fesetenv(FE_DFL_ENV);
        CHECK_OK(sdx_window_free(window));
    }
}

static void check_refused(const char *engine, int64_t duration, int64_t slide,
                          const sdx_window_options *options, const char *cause) {
    sdx_window *window;
    CHECK_ERROR(sdx_window_create(engine, duration, slide, options, &window), SDX_ERR_ARGUMENT,
                cause);
    CHECK(window == NULL);
}

static void refuses_bad_arguments(void) {
    sdx_window *window;
    sdx_stats stats;
    check_refused("heap", 30, 10, NULL, "the engines are btree");
    check_refused(NULL, 30, 0, NULL, "slide must be positive");
    check_refused(NULL, 35, 10, NULL, "multiple of the slide");
    check_refused(NULL, -30, 10, NULL, "multiple of the slide");
    check_refused(NULL, 30, 10, OPTIONS(.combine = 6), "combine is 6");
    check_refused(NULL, 30, 10, OPTIONS(.expiry = -1), "expiry is -1");
    check_refused(NULL, 30, 10, OPTIONS(.value_type = 9), "value_type is 9");
    check_refused(NULL, 30, 10, OPTIONS(.group_bits = 65), "group_bits is 65");
    check_refused(NULL, 30, 10, &(sdx_window_options){.expiry = 1}, "struct_size");
    CHECK_ERROR(sdx_window_create(NULL, 30, 10,
                                  OPTIONS(.combine = SDX_COMBINE_SUM, .destructor = count_release),
                                  &window),
                SDX_ERR_UNSUPPORTED, "destructor");
    CHECK_ERROR(sdx_window_add(NULL, 0, 0, 0), SDX_ERR_ARGUMENT, "handle is NULL");
    CHECK_OK(sdx_window_free(NULL));

    window = make(NULL, NULL);
    CHECK_ERROR(sdx_window_stats(window, EVERYTHING, 16, &stats), SDX_ERR_ARGUMENT, "wanted");
    CHECK_ERROR(sdx_window_stats(window, EVERYTHING, 0, NULL), SDX_ERR_ARGUMENT, "stats is NULL");
    CHECK_ERROR(sdx_window_range_map(window, EVERYTHING, NULL, NULL), SDX_ERR_ARGUMENT, "visit");
    CHECK_ERROR(sdx_window_read(window, EVERYTHING, NULL, NULL, NULL, NULL, 0, NULL, NULL),
                SDX_ERR_ARGUMENT, "count is NULL");
    CHECK_OK(sdx_window_free(window));
}

int main(void) {
    RUN_ENGINES(slides_and_expires, sdx_ordered_engine_name);
    RUN(combines_a_repeated_key);
    RUN(a_batch_says_what_it_applied);
    RUN_ENGINES(reads_entries_in_pages, sdx_ordered_engine_name);
    RUN(reads_statistics_slide_by_slide);
    RUN(a_callback_may_read_and_stop);
    RUN_ENGINES(releases_each_stored_value_once, sdx_ordered_engine_name);
    RUN(keeps_to_its_cap);
    RUN(works_on_in_the_child_of_a_fork);
    RUN(raises_no_float_trap);
    RUN(refuses_bad_arguments);
    return check_exit_status();
}

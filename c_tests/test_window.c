/* Windows: making one, adding to it, and expiry. */
#define _GNU_SOURCE
#include <fenv.h>
#include <stddef.h>
#include <sys/wait.h>
#include <unistd.h>

#include "windows.h"

static void slides_and_expires(const char *engine) {
    EACH_EXPIRY(expiry) KEPT_AND_REPLACED(combine) {
        sdx_window *window = make(engine, OPTIONS(.expiry = expiry, .combine = combine));
        int64_t first, last;
        uint64_t count;
        CHECK_STATUS(sdx_window_span(window, &first, &last), SDX_NOT_FOUND);
        CHECK_OK(sdx_window_add(window, -11, 1, 100));
        CHECK_OK(sdx_window_add(window, 5, 1, 200));
        CHECK_OK(sdx_window_add(window, -20, 2, 300));
        CHECK_STATUS(sdx_window_add(window, -21, 3, 400), SDX_LATE);
        CHECK_OK(sdx_window_span(window, &first, &last));
        CHECK(first == -20 && last == 9);
        CHECK_EQ(late_of(window), 1);
        CHECK_OK(sdx_window_count(window, -15, -15, ALL_KEYS, &count));
        CHECK_EQ(count, combine == SDX_COMBINE_KEEP ? 0 : 2);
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

static void keeps_every_value_with_its_exact_time(const char *engine) {
    sdx_window *window = make(engine, NULL);
    CHECK_OK(sdx_window_add(window, 3, 7, 10));
    CHECK_OK(sdx_window_add(window, 4, 7, 20));
    CHECK(length_of(window) == 2 && sum_during(window, ALL_TIMES) == 30);
    CHECK_OK(sdx_window_add(window, 4, 7, 20));
    CHECK_OK(sdx_window_add(window, 12, 7, 100));
    CHECK_EQ(sum_during(window, 0, 3), 10);
    CHECK_EQ(sum_during(window, 4, 11), 40);
    CHECK_EQ(sum_during(window, 5, 12), 100);

    /* They still expire a slide at a time. */
    CHECK_OK(sdx_window_advance(window, 29));
    CHECK_EQ(sum_during(window, ALL_TIMES), 150);
    CHECK_OK(sdx_window_advance(window, 30));
    CHECK_EQ(sum_during(window, ALL_TIMES), 100);
    CHECK_OK(sdx_window_free(window));
}

static void combines_a_repeated_key(void) {
    const uint64_t values[] = {4, (uint64_t)-2, 9, 3}, keys[4] = {0};
    const int64_t times[4] = {0};
    const uint64_t expected[] = {
        [SDX_COMBINE_SUM] = 14,  [SDX_COMBINE_MIN] = (uint64_t)-2,
        [SDX_COMBINE_MAX] = 9,   [SDX_COMBINE_MEAN] = sdx_value_from_f64(3.5),
        [SDX_COMBINE_COUNT] = 4, [SDX_COMBINE_REPLACE] = 3};
    for (sdx_combine combine = SDX_COMBINE_SUM; combine <= SDX_COMBINE_REPLACE; combine++) {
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
    sdx_window *window =
        make(NULL, OPTIONS(.expiry = SDX_EXPIRY_INCREMENTAL, .combine = SDX_COMBINE_REPLACE));
    uint8_t late[] = {9, 9, 9};
    size_t applied;
    CHECK_OK(sdx_window_advance(window, 50));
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

static void releases_each_stored_value_once(const char *engine) {
    enum { STORED = 3000 };
    EACH_EXPIRY(expiry) KEPT_AND_REPLACED(combine) {
        int releases[STORED + 1] = {0};
        sdx_window *window =
            make(engine, OPTIONS(.expiry = expiry, .combine = combine, COUNTING(releases)));
        for (uint64_t value = 0; value < STORED; value++) {
            CHECK_OK(sdx_window_add(window, (int64_t)value / 20, value % 7, value));
        }
        CHECK_STATUS(sdx_window_add(window, 0, 0, STORED), SDX_LATE);
        CHECK_OK(sdx_window_free(window));
        for (size_t value = 0; value < LENGTH(releases); value++) {
            CHECK_EQ(releases[value], value < STORED);
        }
    }
}

static void keeps_to_its_cap(void) {
    KEPT_AND_REPLACED(combine) {
        sdx_window *window = make(NULL, OPTIONS(.max_bytes = 50000, .combine = combine));
        uint64_t key = 0;
        while (sdx_window_add(window, 0, key, 0) == SDX_OK) {
            key++;
        }
        CHECK_ERROR(sdx_window_add(window, 0, key, 0), SDX_ERR_LIMIT, "max_bytes");
        CHECK(bytes_of(window) > 25000 && bytes_of(window) <= 50000 && length_of(window) == key);
        CHECK_OK(sdx_window_advance(window, 30));
        CHECK_OK(sdx_window_add(window, 30, key, 0));
        CHECK_OK(sdx_window_free(window));
    }
}

static void works_on_in_the_child_of_a_fork(void) {
    sdx_window *window = make(NULL, OPTIONS(.expiry = SDX_EXPIRY_BACKGROUND));
    int status = -1;
    /* Enough for a whole piece, which is what the helper would get. */
    for (uint64_t key = 0; key < 1000; key++) CHECK_OK(sdx_window_add(window, 0, key, 0));
    pid_t child = fork();
    alarm(60);
    CHECK_OK(sdx_window_advance(window, 100));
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
    for (sdx_combine combine = SDX_COMBINE_KEEP; combine <= SDX_COMBINE_REPLACE; combine++) {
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

static void refuses_bad_options(void) {
    sdx_window *window;
    check_refused("heap", 30, 10, NULL, "the engines are btree");
    check_refused(NULL, 30, 0, NULL, "slide must be positive");
    check_refused(NULL, 35, 10, NULL, "multiple of the slide");
    check_refused(NULL, -30, 10, NULL, "multiple of the slide");
    check_refused(NULL, 30, 10, OPTIONS(.combine = 7), "combine is 7");
    check_refused(NULL, 30, 10, OPTIONS(.key_type = SDX_BOOL), "key_type is 5");
    check_refused(NULL, 30, 10, OPTIONS(.key_type = SDX_TEXT, .group_bits = 1), "no groups");
    check_refused(NULL, 30, 10, OPTIONS(.advance_only = 2), "advance_only is 2");
    check_refused(NULL, 30, 10, OPTIONS(.expiry = -1), "expiry is -1");
    check_refused(NULL, 30, 10, OPTIONS(.value_type = 9), "value_type is 9");
    check_refused(NULL, 30, 10, OPTIONS(.group_bits = 65), "group_bits is 65");
    check_refused(NULL, 30, 10, &(sdx_window_options){.expiry = 1}, "struct_size");
    CHECK_ERROR(sdx_window_create(NULL, 30, 10,
                                  OPTIONS(.combine = SDX_COMBINE_SUM, .destructor = count_release),
                                  &window),
                SDX_ERR_UNSUPPORTED, "destructor");
    CHECK_ERROR(sdx_window_create(NULL, 30, 10,
                                  OPTIONS(.key_type = SDX_I64, .combine = SDX_COMBINE_SUM,
                                          .expiry = SDX_EXPIRY_INCREMENTAL),
                                  &window),
                SDX_ERR_UNSUPPORTED, "needs u64 keys");
}

int main(void) {
    RUN_ENGINES(slides_and_expires, sdx_ordered_engine_name);
    RUN_ENGINES(keeps_every_value_with_its_exact_time, sdx_ordered_engine_name);
    RUN(combines_a_repeated_key);
    RUN(a_batch_says_what_it_applied);
    RUN_ENGINES(releases_each_stored_value_once, sdx_ordered_engine_name);
    RUN(keeps_to_its_cap);
    RUN(works_on_in_the_child_of_a_fork);
    RUN(raises_no_float_trap);
    RUN(refuses_bad_options);
    return check_exit_status();
}

/* The conventions for threads and for the host process, on sdx_ordered and sdx_predicates. */
#define _GNU_SOURCE /* feenableexcept */
#include <dirent.h>
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "handles.h"

enum { MANY = 2000, THREADS = 4, SMALL_STACK = 128 * 1024 };

/* Runs body(tasks[i]) on `count` threads at once, each with a small stack. */
static void in_threads(void *(*body)(void *), void *const *tasks, int count) {
    pthread_t threads[THREADS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    CHECK_EQ(pthread_attr_setstacksize(&attributes, SMALL_STACK), 0);
    for (int i = 0; i < count; i++)
        CHECK_EQ(pthread_create(&threads[i], &attributes, body, tasks[i]), 0);
    for (int i = 0; i < count; i++) CHECK_EQ(pthread_join(threads[i], NULL), 0);
    pthread_attr_destroy(&attributes);
}

static int32_t add_value(void *total, uint64_t key, uint64_t value) {
    (void)key;
    *(uint64_t *)total += value;
    return 0;
}

static int32_t add_count(void *total, const uint64_t *ids, size_t count) {
    (void)ids;
    *(uint64_t *)total += count;
    return 0;
}

static void *read_ordered(void *index) {
    for (uint64_t i = 1; i <= MANY; i += 7) {
        uint64_t total = 0;
        CHECK_EQ(value_at(index, 10 * i), i);
        CHECK_OK(sdx_ordered_range_map(index, 0, 10 * i, add_value, &total));
        CHECK_EQ(total, i * (i + 1) / 2);
    }
    return NULL;
}

static void *use_own_ordered(void *engine) {
    sdx_ordered *index = new_tens(engine, MANY);
    read_ordered(index);
    CHECK_OK(sdx_ordered_free(index));
    return NULL;
}

static void ordered_readers_share_and_writers_do_not(const char *engine) {
    void *index = new_tens(engine, MANY), *name = (void *)engine;
    in_threads(read_ordered, (void *[]){index, index, index, index}, THREADS);
    CHECK_OK(sdx_ordered_free(index));
    in_threads(use_own_ordered, (void *[]){name, name, name, name}, THREADS);
}

/* Nested intervals in sorted order: x matches MANY - |x| of them. */
static sdx_predicates *new_nested(const char *engine) {
    sdx_predicates *index = new_predicates(engine, SDX_I64);
    for (int64_t id = 0; id < MANY; id++)
        CHECK_OK(sdx_predicates_insert_i64(index, id, SDX_BETWEEN, -id, id));
    return index;
}

static void *read_predicates(void *index) {
    for (int64_t x = 0; x < MANY; x += 7) {
        uint64_t total = 0;
        CHECK_OK(sdx_predicates_match_i64(index, x, add_count, &total));
        CHECK_OK(sdx_predicates_range_map_i64(index, x, x + 5, add_count, &total));
        CHECK_EQ(total, 2 * (MANY - x));
    }
    return NULL;
}

static void *use_own_predicates(void *engine) {
    sdx_predicates *index = new_nested(engine);
    read_predicates(index);
    CHECK_OK(sdx_predicates_free(index));
    return NULL;
}

static void predicate_readers_share_and_writers_do_not(const char *engine) {
    void *index = new_nested(engine), *name = (void *)engine;
    in_threads(read_predicates, (void *[]){index, index, index, index}, THREADS);
    CHECK_OK(sdx_predicates_free(index));
    in_threads(use_own_predicates, (void *[]){name, name, name, name}, THREADS);
}

static void *fail_differently(void *unused) {
    CHECK_TEXT(sdx_last_error(), "");
    CHECK_ERROR(sdx_ordered_engine_name(0, NULL), SDX_ERR_ARGUMENT, "name is NULL");
    return unused;
}

static void each_thread_has_its_own_last_error(void) {
    CHECK_STATUS(sdx_ordered_clear(NULL), SDX_ERR_ARGUMENT);
    in_threads(fail_differently, (void *[]){NULL}, 1);
    CHECK_TEXT(sdx_last_error(), "the handle is NULL");
}

#ifdef __GLIBC__
enum { TRAPS = FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO };
static const double AWKWARD[] = {DBL_MAX, DBL_MAX, NAN, INFINITY, -INFINITY, -0.0, 5e-324};

/* A trap ends the program. Processors that cannot trap leave `traps` empty. */
static void sums_raise_no_float_trap(const char *engine) {
    for (uint32_t summaries = 0; summaries <= 1; summaries++) {
        sdx_ordered *index = new_ordered_with(
            engine, (sdx_ordered_options){.value_type = SDX_F64, .summaries = summaries});
        sdx_stats overflowed, all;
        feenableexcept(TRAPS);
        int traps = fegetexcept();
        for (size_t i = 0; i < MANY; i++) {
            uint64_t value = sdx_value_from_f64(AWKWARD[i % LENGTH(AWKWARD)]);
            CHECK_OK(sdx_ordered_insert(index, i, value));
            CHECK_OK(sdx_ordered_add(index, MANY, value, NULL));
        }
        CHECK_OK(sdx_ordered_stats(index, 0, 2, 0, &overflowed));
        CHECK_OK(sdx_ordered_stats(index, 0, MANY, 0, &all));
        CHECK_OK(sdx_ordered_delete_range(index, 9, MANY / 2, NULL));
        CHECK_EQ(fedisableexcept(TRAPS), traps);
        CHECK_F64(overflowed.sum.f64, INFINITY);
        CHECK_F64(all.sum.f64, NAN);
        CHECK_OK(sdx_ordered_free(index));
    }
}

static void matching_raises_no_float_trap(const char *engine) {
    sdx_predicates *index = new_predicates(engine, SDX_F64);
    size_t offsets[LENGTH(AWKWARD) + 1];
    feenableexcept(TRAPS);
    CHECK_STATUS(sdx_predicates_insert_f64(index, 0, SDX_BETWEEN, NAN, 1), SDX_ERR_ARGUMENT);
    CHECK_OK(sdx_predicates_insert_f64(index, 0, SDX_BETWEEN, -DBL_MAX, DBL_MAX));
    CHECK_OK(sdx_predicates_insert_f64(index, 1, SDX_BETWEEN, -INFINITY, INFINITY));
    CHECK_EQ(count_f64(index, NAN), 0);
    CHECK_STATUS(sdx_predicates_match_batch_f64(index, AWKWARD, LENGTH(AWKWARD), NULL, 0, offsets),
                 SDX_TRUNCATED);
    fedisableexcept(TRAPS);
    CHECK_EQ(offsets[LENGTH(AWKWARD)], 10);
    CHECK_OK(sdx_predicates_free(index));
}
#endif

/* 0 where the system does not say. */
static int count_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    if (!tasks) return 0;
    while (readdir(tasks)) count++;
    closedir(tasks);
    return count;
}

static void the_library_prints_nothing_and_starts_and_installs_nothing(void) {
    struct sigaction before[SIGSYS + 1], after;
    int threads = count_threads(), out = dup(STDOUT_FILENO), err = dup(STDERR_FILENO);
    FILE *capture = tmpfile();
    for (int number = 1; number <= SIGSYS; number++) sigaction(number, NULL, &before[number]);
    dup2(fileno(capture), STDOUT_FILENO);
    dup2(fileno(capture), STDERR_FILENO);

    sdx_ordered *ordered = new_tens(NULL, MANY);
    sdx_predicates *predicates = new_nested(NULL);
    read_ordered(ordered);
    read_predicates(predicates);
    fail_differently(NULL);

    dup2(out, STDOUT_FILENO);
    dup2(err, STDERR_FILENO);
    CHECK_EQ(lseek(fileno(capture), 0, SEEK_END), 0);
    CHECK_EQ(count_threads(), threads);
    for (int number = 1; number <= SIGSYS; number++)
        if (sigaction(number, NULL, &after) == 0)
            CHECK(after.sa_handler == before[number].sa_handler);
    CHECK_OK(sdx_ordered_free(ordered));
    CHECK_OK(sdx_predicates_free(predicates));
    fclose(capture);
}

int main(void) {
    /* First, so that it sees the library's first use. */
    RUN(the_library_prints_nothing_and_starts_and_installs_nothing);
    RUN_ORDERED(ordered_readers_share_and_writers_do_not);
    RUN_PREDICATES(predicate_readers_share_and_writers_do_not);
    RUN(each_thread_has_its_own_last_error);
#ifdef __GLIBC__
    RUN_ORDERED(sums_raise_no_float_trap);
    RUN_PREDICATES(matching_raises_no_float_trap);
#endif
    return check_exit_status();
}

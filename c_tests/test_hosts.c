/* The conventions for the host process. test_hosts.sh checks that this calls every function. */
#define _GNU_SOURCE /* feenableexcept */
#include <dirent.h>
#include <dlfcn.h>
#include <fenv.h>
#include <signal.h>
#include <unistd.h>

#include "snapshots.h"
#include "threads.h"

enum { ITEMS = 2000, SAVED_ITEMS = 100 };

static void *use_every_way(void *subject) {
    const struct kind *kind = ((const struct subject *)subject)->kind;
    void *handle = new_filled(subject, ITEMS);
    CHECK(kind->length(handle) == ITEMS && kind->bytes(handle) > 0 && kind->holds(handle, 9));
    all_answers(kind, handle);
    kind->change_every_way(handle);
    CHECK_EQ(kind->length(handle), 0);
    CHECK_OK(kind->free(handle));

    handle = new_filled(subject, ITEMS);
    kind->remove_all(handle, ITEMS);
    CHECK_OK(kind->free(handle));

    save_filled(subject, SAVED_ITEMS, "hosts.sdx");
    check_file(subject, "hosts.sdx", SAVED_ITEMS);
    struct buffer buffer = snapshot_of_filled(subject, SAVED_ITEMS);
    check_buffer(subject, &buffer, SAVED_ITEMS);
    free(buffer.bytes);
    return NULL;
}

/* Sorted and nested, which is as deep as a predicate engine gets. */
static void *use_nested_ranges(void *engine) {
    const struct subject subject = {.kind = &PREDICATES, .engine = engine};
    void *index = new_filled(&subject, 0);
    uint64_t count = 0;
    for (int64_t id = 0; id < ITEMS; id++)
        CHECK_OK(sdx_predicates_insert_i64(index, id, SDX_BETWEEN, -id, id));
    CHECK_OK(sdx_predicates_count_i64(index, 9, &count));
    CHECK_EQ(count, ITEMS - 9);
    PREDICATES.read_every_way(index);
    struct buffer buffer = snapshot_of(&PREDICATES, index);
    CHECK_OK(sdx_predicates_free(index));
    CHECK_OK(load_buffer(&subject, &buffer, &index));
    CHECK_OK(sdx_predicates_free(index));
    free(buffer.bytes);
    return NULL;
}

static void *use_keys_and_layouts(void *unused) {
    const char *names[] = {"road", "lane"};
    const uint32_t widths[] = {8, 3};
    uint64_t fields[] = {1, 2}, key = 0, high;
    sdx_compound *layout;
    CHECK_OK(sdx_compound_create(names, widths, 2, &layout));
    CHECK_OK(sdx_compound_pack(layout, fields, 2, &key));
    CHECK_OK(sdx_compound_unpack(layout, key, fields, 2));
    CHECK_OK(sdx_compound_range(layout, fields, 1, &key, &high));
    CHECK_OK(sdx_compound_free(layout));
    for (uint64_t item = 0; item < FEW; item++) {
        key = sdx_key_from_f64(sdx_value_to_f64(value_of(item)));
        CHECK_EQ(sdx_key_from_f64(sdx_key_to_f64(key)), key);
    }
    CHECK_EQ(sdx_key_to_i64(sdx_key_from_i64(-1)), -1);
    CHECK_EQ(sdx_version(), SDX_VERSION);
    return unused;
}

/* The plug-in is then one of the engines that the other tests run on. */
static void *add_a_plugin(void *path) {
    const sdx_plugin *(*describe)(void);
    if (!CHECK_OK(sdx_plugin_load(path, NULL))) return NULL;
    void *file = dlopen(path, RTLD_NOW);
    *(void **)&describe = dlsym(file, "sdx_plugin_init");
    CHECK_ERROR(sdx_plugin_register(describe()), SDX_ERR_PLUGIN, "taken");
    dlclose(file);
    return NULL;
}

struct task {
    void *(*body)(void *);
    const void *argument;
};

/* A trap ends the program. Processors that cannot trap leave `traps` empty. */
static void *with_float_traps(void *argument) {
    const struct task *task = argument;
#ifdef __GLIBC__
    feenableexcept(FE_ALL_EXCEPT);
    const int traps = fegetexcept();
    task->body((void *)task->argument);
    CHECK_EQ(fedisableexcept(FE_ALL_EXCEPT), traps);
#else
    task->body((void *)task->argument);
#endif
    return NULL;
}

/* On a small stack, and with every float trap on: even that for a result which is rounded. */
static void in_a_strict_host(void *(*body)(void *), const void *argument) {
    in_threads(with_float_traps, &(struct task){body, argument}, 1);
}

static void every_call_suits_a_strict_host(const struct subject *subject) {
    in_a_strict_host(use_every_way, subject);
}

static void nested_ranges_suit_a_strict_host(const char *engine) {
    in_a_strict_host(use_nested_ranges, engine);
}

static void the_other_calls_suit_a_strict_host(void) {
    in_a_strict_host(use_keys_and_layouts, NULL);
    in_a_strict_host(add_a_plugin, "./ttree.so");
}

static int32_t write_at_a_cancellation_point(void *buffer, const void *bytes, size_t length) {
    pthread_testcancel();
    return write_buffer(buffer, bytes, length);
}

struct cancelled {
    const struct subject *subject;
    int has_finished;
};

/* Out of line, since AddressSanitizer misreports the stack of a frame that cancellation unwinds. */
__attribute__((noinline)) static void use_while_cancelled(struct cancelled *task) {
    const struct kind *kind = task->subject->kind;
    struct buffer buffer = {0};
    CHECK_EQ(pthread_cancel(pthread_self()), 0);
    use_every_way((void *)task->subject);
    void *handle = new_filled(task->subject, 1);
    CHECK_OK(kind->save_to(handle, write_at_a_cancellation_point, &buffer));
    CHECK_OK(kind->free(handle));
    free(buffer.bytes);
    CHECK_STATUS(sdx_plugin_load("./missing.so", NULL), SDX_ERR_PLUGIN);
    task->has_finished = 1;
}

static void *use_and_end(void *task) {
    use_while_cancelled(task);
    pthread_testcancel();
    return NULL;
}

static void cancellation_waits_for_the_host(const struct subject *subject) {
    struct cancelled task = {subject, 0};
    void *result = NULL;
    CHECK_EQ(pthread_join(start_thread(use_and_end, &task), &result), 0);
    CHECK(task.has_finished && result == PTHREAD_CANCELED);
}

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
    void *handles[LENGTH(KINDS)];
    int threads = count_threads(), out = dup(STDOUT_FILENO), err = dup(STDERR_FILENO);
    FILE *capture = tmpfile();
    for (int number = 1; number <= SIGSYS; number++) sigaction(number, NULL, &before[number]);
    dup2(fileno(capture), STDOUT_FILENO);
    dup2(fileno(capture), STDERR_FILENO);

    for (size_t i = 0; i < LENGTH(KINDS); i++) {
        struct subject subject = {.kind = KINDS[i]};
        use_every_way(&subject);
        handles[i] = new_filled(&subject, ITEMS);
    }

    dup2(out, STDOUT_FILENO);
    dup2(err, STDERR_FILENO);
    CHECK_EQ(lseek(fileno(capture), 0, SEEK_END), 0);
    CHECK_EQ(count_threads(), threads);
    for (int number = 1; number <= SIGSYS; number++)
        if (sigaction(number, NULL, &after) == 0)
            CHECK(after.sa_handler == before[number].sa_handler);
    for (size_t i = 0; i < LENGTH(KINDS); i++) CHECK_OK(KINDS[i]->free(handles[i]));
    fclose(capture);
}

int main(void) {
    /* First, so that it sees the library's first use. */
    RUN(the_library_prints_nothing_and_starts_and_installs_nothing);
    RUN(the_other_calls_suit_a_strict_host);
    RUN_SUBJECTS(every_call_suits_a_strict_host);
    RUN_SHARED_SUBJECTS(every_call_suits_a_strict_host);
    RUN_DEFAULT_SUBJECTS(cancellation_waits_for_the_host);
    RUN_ENGINES(nested_ranges_suit_a_strict_host, sdx_predicates_engine_name);
    return check_exit_status();
}

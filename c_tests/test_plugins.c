/* Registering and loading plug-ins, and what the library does for one. tests/plugin/ has the
 * conformance tests. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

#include "check.h"

/* ---- A plug-in for keys below SLOTS, which can be told to misbehave ---- */

enum { SLOTS = 5000 };

typedef struct {
    uint64_t values[SLOTS];
    char present[SLOTS];
} table;

static enum { NO_FAULT, NO_MEMORY, IGNORES_RANGE, IGNORES_STOP } fault;
static long live_tables, walks, entries_walked;

static void *table_create(void) {
    if (fault == NO_MEMORY) return NULL;
    live_tables++;
    return calloc(1, sizeof(table));
}

static void table_destroy(void *index) {
    live_tables--;
    free(index);
}

static int32_t table_get(const void *index, uint64_t key, uint64_t *value) {
    const table *t = index;
    if (key >= SLOTS || !t->present[key]) return 0;
    *value = t->values[key];
    return 1;
}

static int32_t table_insert(void *index, uint64_t key, uint64_t value, uint64_t *old) {
    table *t = index;
    if (key >= SLOTS) return -1;
    int32_t replaced = table_get(t, key, old);
    t->values[key] = value;
    t->present[key] = 1;
    return replaced;
}

static int32_t table_remove(void *index, uint64_t key, uint64_t *old) {
    if (!table_get(index, key, old)) return 0;
    ((table *)index)->present[key] = 0;
    return 1;
}

static void table_range_map(const void *index, uint64_t low, uint64_t high, sdx_entry_fn visit,
                            void *context) {
    const table *t = index;
    walks++;
    if (fault == IGNORES_RANGE) high = UINT64_MAX;
    for (uint64_t key = low; key < SLOTS && key <= high; key++) {
        if (!t->present[key]) continue;
        entries_walked++;
        if (visit(context, key, t->values[key]) && fault != IGNORES_STOP) return;
    }
}

static sdx_plugin table_plugin(const char *name) {
    return (sdx_plugin){.version = SDX_PLUGIN_VERSION,
                        .name = name,
                        .create = table_create,
                        .destroy = table_destroy,
                        .insert = table_insert,
                        .get = table_get,
                        .remove = table_remove,
                        .range_map = table_range_map};
}

/* ---- Tests ---- */

static int times_listed(const char *engine) {
    const char *name;
    int times = 0;
    for (size_t at = 0; sdx_ordered_engine_name(at, &name) == SDX_OK; at++)
        times += strcmp(name, engine) == 0;
    return times;
}

/* Keys from 0, each with ten times itself as its value. */
static sdx_ordered *filled(const char *engine, uint64_t count) {
    sdx_ordered *index;
    CHECK_OK(sdx_ordered_create(engine, NULL, &index));
    for (uint64_t key = 0; key < count; key++) CHECK_OK(sdx_ordered_insert(index, key, 10 * key));
    return index;
}

static size_t bytes_of(const sdx_ordered *index) {
    size_t bytes = 0;
    CHECK_OK(sdx_ordered_bytes(index, &bytes));
    return bytes;
}

static int32_t expect_lesser(void *previous, uint64_t key, uint64_t value) {
    return key != --*(uint64_t *)previous || value != 10 * key;
}

static void registers_a_copy(void) {
    char name[] = "table";
    sdx_plugin plugin = table_plugin(name);
    CHECK_EQ(times_listed("table"), 0);
    CHECK_OK(sdx_plugin_register(&plugin));
    memset(&plugin, 0, sizeof plugin);
    name[0] = 'c';
    CHECK_EQ(times_listed("table"), 1);
    sdx_ordered *index;
    CHECK_ERROR(sdx_ordered_create("cable", NULL, &index), SDX_ERR_ARGUMENT, ", table");
}

#define CHECK_REFUSED(field, setting, cause)                            \
    do {                                                                \
        sdx_plugin plugin = table_plugin("refused");                    \
        plugin.field = setting;                                         \
        CHECK_ERROR(sdx_plugin_register(&plugin), SDX_ERR_PLUGIN, cause); \
    } while (0)

static void refuses_a_faulty_struct(void) {
    char long_name[65] = "";
    memset(long_name, 'x', 64);
    CHECK_ERROR(sdx_plugin_register(NULL), SDX_ERR_ARGUMENT, "plugin");
    CHECK_REFUSED(version, 0, "version 0");
    CHECK_REFUSED(create, NULL, "`create`");
    CHECK_REFUSED(destroy, NULL, "`destroy`");
    CHECK_REFUSED(insert, NULL, "`insert`");
    CHECK_REFUSED(get, NULL, "`get`");
    CHECK_REFUSED(remove, NULL, "`remove`");
    CHECK_REFUSED(range_map, NULL, "`range_map`");
    CHECK_REFUSED(name, NULL, "no name");
    CHECK_REFUSED(name, "", "1 to 63");
    CHECK_REFUSED(name, long_name, "1 to 63");
    CHECK_REFUSED(name, "two words", "letters");
    CHECK_REFUSED(name, "btree", "\"btree\" is taken");
    CHECK_REFUSED(name, "table", "\"table\" is taken");
    CHECK_EQ(times_listed("refused"), 0);
}

static void refuses_a_faulty_file(void) {
    CHECK_ERROR(sdx_plugin_load(NULL, NULL), SDX_ERR_ARGUMENT, "path");
    CHECK_ERROR(sdx_plugin_load("", NULL), SDX_ERR_PLUGIN, "empty");
    CHECK_ERROR(sdx_plugin_load("./absent.so", NULL), SDX_ERR_PLUGIN, "absent.so");
    CHECK_ERROR(sdx_plugin_load("./plugin_NO_SYMBOL.so", NULL), SDX_ERR_PLUGIN, "sdx_plugin_init");
    CHECK_ERROR(sdx_plugin_load("./plugin_RETURNS_NULL.so", NULL), SDX_ERR_PLUGIN, "returned NULL");
    /* A refused file may have registered an engine from an initialiser, so it must stay. */
    CHECK(dlopen("./plugin_RETURNS_NULL.so", RTLD_NOW | RTLD_NOLOAD) != NULL);
    CHECK_ERROR(sdx_plugin_load("./plugin_UNRESOLVED.so", NULL), SDX_ERR_PLUGIN, "defined_nowhere");
    CHECK_ERROR(sdx_plugin_load("./plugin_VERSION.so", NULL), SDX_ERR_PLUGIN, "version 2");
}

static void loads_a_file_for_good(void) {
    const char *name = NULL;
    CHECK_EQ(times_listed("ttree"), 0);
    CHECK_OK(sdx_plugin_load("./ttree.so", &name));
    CHECK_TEXT(name, "ttree");
    sdx_ordered *index = filled("ttree", 1000);
    CHECK_ERROR(sdx_plugin_load("./ttree.so", NULL), SDX_ERR_PLUGIN, "taken");
    sdx_stats stats;
    CHECK_OK(sdx_ordered_stats(index, 1, 100, 0, &stats));
    CHECK_EQ(stats.sum.u64, 50500);
    CHECK_OK(sdx_ordered_free(index));
}

static void *register_contested(void *status) {
    sdx_plugin plugin = table_plugin("contested");
    *(sdx_status *)status = sdx_plugin_register(&plugin);
    return NULL;
}

static void one_thread_wins_a_name(void) {
    pthread_t threads[8];
    sdx_status statuses[LENGTH(threads)];
    int winners = 0;
    for (size_t at = 0; at < LENGTH(threads); at++)
        if (!CHECK_EQ(pthread_create(&threads[at], NULL, register_contested, &statuses[at]), 0))
            return;
    for (size_t at = 0; at < LENGTH(threads); at++) {
        pthread_join(threads[at], NULL);
        winners += statuses[at] == SDX_OK;
    }
    CHECK_EQ(winners, 1);
    CHECK_EQ(times_listed("contested"), 1);
}

static void descends_at_a_bounded_cost(void) {
    sdx_ordered *index = filled("table", SLOTS);
    uint64_t key = 0, previous = SLOTS;
    walks = entries_walked = 0;
    CHECK_OK(sdx_ordered_nearest(index, SDX_LE, UINT64_MAX, &key, NULL));
    CHECK_EQ(key, SLOTS - 1);
    CHECK(walks <= 65 && entries_walked < 200);
    walks = entries_walked = 0;
    CHECK_OK(sdx_ordered_range_map_descending(index, 0, UINT64_MAX, expect_lesser, &previous));
    CHECK_EQ(previous, 0);
    CHECK(walks < 65 + SLOTS / 32 && entries_walked < SLOTS * 11 / 10);
    sdx_ordered_free(index);
}

static void check_cap(const char *engine) {
    sdx_ordered_options options = {.struct_size = sizeof options, .max_bytes = 20000};
    sdx_ordered *index;
    uint64_t key = 0, value;
    CHECK_OK(sdx_ordered_create(engine, &options, &index));
    size_t empty = bytes_of(index);
    while (key < SLOTS && sdx_ordered_insert(index, key, key) == SDX_OK) key++;
    CHECK_ERROR(sdx_ordered_insert(index, key, key), SDX_ERR_LIMIT, "max_bytes");
    CHECK_STATUS(sdx_ordered_get(index, key, &value), SDX_NOT_FOUND);
    CHECK(bytes_of(index) > 19000 && bytes_of(index) <= options.max_bytes);
    CHECK_OK(sdx_ordered_insert(index, 0, 7));
    CHECK_OK(sdx_ordered_delete_range(index, 0, UINT64_MAX, &value));
    CHECK_EQ(value, key);
    CHECK(bytes_of(index) <= empty);
    sdx_ordered_free(index);
}

static void keeps_to_the_cap_with_or_without_bytes(void) {
    check_cap("ttree");
    check_cap("table");
}

static size_t hoarded;

static size_t hoard_bytes(const void *index) {
    (void)index;
    return hoarded;
}

/* An index of one key, capped at 8,000 bytes, on a plug-in that says it holds `hoarded`. */
static sdx_ordered *hoarding(const char *name) {
    sdx_plugin plugin = table_plugin(name);
    sdx_ordered_options options = {.struct_size = sizeof options, .max_bytes = 8000};
    sdx_ordered *index;
    plugin.bytes = hoard_bytes;
    CHECK_OK(sdx_plugin_register(&plugin));
    hoarded = 0;
    CHECK_OK(sdx_ordered_create(name, &options, &index));
    CHECK_OK(sdx_ordered_insert(index, 1, 1));
    return index;
}

static void reports_what_a_plugin_takes_past_the_cap(void) {
    sdx_ordered *index = hoarding("hoard");
    size_t before = bytes_of(index);
    hoarded = 9000;
    CHECK_OK(sdx_ordered_insert(index, 1, 2));
    CHECK_EQ(bytes_of(index), before + hoarded);
    hoarded++;
    CHECK_ERROR(sdx_ordered_insert(index, 2, 2), SDX_ERR_LIMIT, "max_bytes");
    hoarded = 0;
    CHECK_OK(sdx_ordered_delete(index, 1));
    CHECK_EQ(bytes_of(index), before);
    sdx_ordered_free(index);
}

static void refills_the_room_that_a_plugin_keeps(void) {
    sdx_ordered *index = hoarding("keeper");
    hoarded = 5000;
    CHECK_OK(sdx_ordered_insert(index, 2, 2));
    CHECK_ERROR(sdx_ordered_insert(index, 3, 3), SDX_ERR_LIMIT, "max_bytes");
    CHECK_OK(sdx_ordered_delete(index, 1));
    CHECK_OK(sdx_ordered_insert(index, 3, 3));
    CHECK_ERROR(sdx_ordered_insert(index, 4, 4), SDX_ERR_LIMIT, "max_bytes");
    sdx_ordered_free(index);
}

static void passes_on_a_lack_of_memory(void) {
    sdx_ordered *index = filled("table", 10), *other;
    uint64_t value;
    CHECK_ERROR(sdx_ordered_insert(index, SLOTS, 1), SDX_ERR_NO_MEMORY, "\"table\"");
    fault = NO_MEMORY;
    CHECK_ERROR(sdx_ordered_create("table", NULL, &other), SDX_ERR_NO_MEMORY, "\"table\"");
    CHECK_OK(sdx_ordered_clear(index));
    CHECK_STATUS(sdx_ordered_get(index, 1, &value), SDX_NOT_FOUND);
    CHECK_STATUS(sdx_ordered_insert(index, 1, 1), SDX_ERR_NO_MEMORY);
    fault = NO_FAULT;
    CHECK_OK(sdx_ordered_insert(index, 1, 1));
    sdx_ordered_free(index);
    CHECK_EQ(live_tables, 0);
}

static void survives_and_reports_a_wrong_walk(void) {
    for (fault = IGNORES_RANGE; fault <= IGNORES_STOP; fault++) {
        sdx_ordered *index = filled("table", 1000);
        uint64_t count;
        CHECK_OK(sdx_ordered_count(index, 100, 599, &count));
        CHECK_EQ(count, 500);
        CHECK_ERROR(sdx_ordered_insert(index, 1, 1), SDX_ERR_PLUGIN, "range_map");
        CHECK_OK(sdx_ordered_free(index));
    }
    fault = NO_FAULT;
}

int main(void) {
    RUN(registers_a_copy);
    RUN(refuses_a_faulty_struct);
    RUN(refuses_a_faulty_file);
    RUN(loads_a_file_for_good);
    RUN(one_thread_wins_a_name);
    RUN(descends_at_a_bounded_cost);
    RUN(keeps_to_the_cap_with_or_without_bytes);
    RUN(reports_what_a_plugin_takes_past_the_cap);
    RUN(refills_the_room_that_a_plugin_keeps);
    RUN(passes_on_a_lack_of_memory);
    RUN(survives_and_reports_a_wrong_walk);
    return check_exit_status();
}

/*
 * Every handle with each call of malloc failing in turn. The program replaces glibc's malloc, so
 * tools that do so too (valgrind, sanitizers) need SKIP=failed_malloc.
 *
 * The engines include the plug-in at STREAMDEX_PLUGIN, or else the T-tree.
 */
#define _POSIX_C_SOURCE 200809L
#include <unistd.h>

#include "snapshots.h"

#ifdef __GLIBC__
#include "failing_malloc.h"

enum { ITEMS = 60, KEPT_ITEMS = 330 };

/* A window that keeps its values indexes their keys at each 64th, and seals them at the 256th. */
static uint64_t items_for(const struct subject *subject) {
    const int is_window = subject->kind == &WINDOW || subject->kind == &STRING_WINDOW;
    return is_window && subject->variant < EXPIRIES ? KEPT_ITEMS : ITEMS;
}

static void check_survey(const struct kind *kind, const void *handle) {
    const long live_before = live_blocks;
    uint64_t expected, answers;
    sdx_status status;
    long count = 0;
    CHECK_OK(kind->survey(handle, &expected));
    while ((status = WITH_ALLOCATIONS(count++, kind->survey(handle, &answers))) != SDX_OK)
        if (!CHECK_STATUS(status, SDX_ERR_NO_MEMORY)) return;
    CHECK(count > 1 && answers == expected);
    CHECK_EQ(live_blocks, live_before);
}

static void survives_from_create_to_free(const struct subject *plain) {
    const uint64_t items = items_for(plain);
    uint64_t released = 0;
    struct subject subject = limited(plain, 0, &released);
    const struct kind *kind = subject.kind;
    void *handle;
    /* glibc keeps some of what it allocates for a first thread. */
    CHECK_OK(kind->free(new_filled(plain, 0)));
    const long live_before = live_blocks;

    sdx_status status;
    long count = 0;
    while ((status = WITH_ALLOCATIONS(count++, kind->create(&subject, &handle))) != SDX_OK) {
        if (!CHECK_STATUS(status, SDX_ERR_NO_MEMORY)) return;
        CHECK(handle == NULL && *sdx_last_error());
        CHECK_EQ(live_blocks, live_before);
    }
    CHECK(count > 1);

    for (uint64_t item = 0; item < items; item++) {
        const uint64_t answers = kind->read_every_way(handle);
        for (count = 0; (status = WITH_ALLOCATIONS(count, kind->insert(handle, item))); count++) {
            if (!CHECK_STATUS(status, SDX_ERR_NO_MEMORY)) return;
            CHECK(kind->length(handle) == item && !kind->holds(handle, item));
            CHECK_EQ(kind->read_every_way(handle), answers);
        }
    }

    if (kind->survey) check_survey(kind, handle);
    const uint64_t answers = kind->read_every_way(handle);
    allowed = 0;
    CHECK_EQ(kind->read_every_way(handle), answers);
    kind->remove_all(handle, items);
    CHECK_OK(kind->free(handle));
    allowed = UNLIMITED;
    CHECK_EQ(released, kind->takes_destructor ? items : 0);
    CHECK_EQ(live_blocks, live_before);
}

/* Gives the call one more allocation each time, and runs `after_refusal`, until it gives `success`. */
#define UNTIL_IT_GIVES(success, call, after_refusal)                                  \
    for (long count = 0;; count++) {                                                  \
        const sdx_status status = WITH_ALLOCATIONS(count, call);                      \
        if (status == (success) || !CHECK_STATUS(status, SDX_ERR_NO_MEMORY)) break;   \
        after_refusal;                                                                \
    }

static void a_snapshot_survives(const struct subject *subject) {
    const struct kind *kind = subject->kind;
    const uint64_t items = items_for(subject);
    const char *path = "failed_malloc.sdx";
    void *handle = new_filled(subject, items), *loaded;
    struct buffer buffer = snapshot_of(kind, handle);
    save_filled(subject, 1, path);
    const long live_before = live_blocks, refusals_before = refusals;

    UNTIL_IT_GIVES(SDX_OK, kind->save(handle, path),
                   (check_file(subject, path, 1), CHECK(access("failed_malloc.sdx.saving", F_OK))));
    UNTIL_IT_GIVES(SDX_OK, (buffer.length = 0, kind->save_to(handle, write_buffer, &buffer)), );
    UNTIL_IT_GIVES(SDX_OK, load_file(subject, path, &loaded), CHECK(!loaded));
    check_and_free(kind, loaded, items);
    UNTIL_IT_GIVES(SDX_OK, (buffer.at = 0, load_buffer(subject, &buffer, &loaded)), CHECK(!loaded));
    check_and_free(kind, loaded, items);
    CHECK(refusals > refusals_before);
    CHECK_EQ(live_blocks, live_before);
    check_and_free(kind, handle, items);
    free(buffer.bytes);
}

/* Rust's own calls on files would allocate for these, and abort. */
static void a_long_path_and_a_link_survive(void) {
    const struct subject subject = {.kind = &ORDERED};
    void *index = new_filled(&subject, ITEMS), *loaded;
    char path[1000] = "";
    while (strlen(path) < 900) strcat(path, "./");
    unlink(strcat(path, "failed_malloc.link"));
    CHECK_EQ(symlink("failed_malloc.sdx", path), 0);
    UNTIL_IT_GIVES(SDX_OK, ORDERED.save(index, path), );
    UNTIL_IT_GIVES(SDX_OK, load_file(&subject, path, &loaded), CHECK(!loaded));
    check_and_free(&ORDERED, loaded, ITEMS);
    CHECK_OK(ORDERED.free(index));
}

/* So would the text of an error from the system. */
static void a_missing_file_survives(void) {
    void *loaded;
    for (long count = 0; count < 20; count++) {
        const sdx_status status =
            WITH_ALLOCATIONS(count, load_file(&(struct subject){.kind = &ORDERED}, "missing", &loaded));
        CHECK(!loaded && (status == SDX_ERR_NO_FILE || (count < 19 && status == SDX_ERR_NO_MEMORY)));
    }
}

static void replacing_a_predicate_survives(const char *engine) {
    const long live_before = live_blocks;
    for (int doubles = 0; doubles < 2; doubles++) {
        const struct subject subject = {.kind = &PREDICATES, .engine = engine, .variant = doubles};
        void *index = new_filled(&subject, ITEMS);
        for (uint64_t id = 0; id < ITEMS; id++) {
            const sdx_op op = id % 2 ? SDX_LT : SDX_EQ;
            const int64_t low = -9 * (int64_t)id - 9;
            UNTIL_IT_GIVES(SDX_EXISTS,
                           doubles ? sdx_predicates_replace_f64(index, id, op, low, 0)
                                   : sdx_predicates_replace_i64(index, id, op, low, 0),
                           CHECK(PREDICATES.holds(index, id) && PREDICATES.length(index) == ITEMS));
            CHECK(!PREDICATES.holds(index, id));
        }
        CHECK_OK(PREDICATES.free(index));
    }
    CHECK_EQ(live_blocks, live_before);
}

static void a_batch_of_string_keys_survives(void) {
    const long live_before = live_blocks, refusals_before = refusals;
    int64_t times[KEPT_ITEMS] = {0};
    uint64_t keys[KEPT_ITEMS];
    size_t lengths[KEPT_ITEMS];
    for (size_t i = 0; i < KEPT_ITEMS; i++) keys[i] = key_of(i), lengths[i] = sizeof keys[i];
    for (int variant = 0; variant <= EXPIRIES; variant += EXPIRIES) { /* kept, and combined */
        void *window = new_filled(&(struct subject){.kind = &STRING_WINDOW, .variant = variant}, 0);
        size_t done = 0, applied = 0;
        for (long count = 0; done < KEPT_ITEMS; count = applied ? 0 : count + 1) {
            const sdx_status status = WITH_ALLOCATIONS(
                count, sdx_window_add_batch_string(window, times, keys + done, lengths, keys + done,
                                                   KEPT_ITEMS - done, NULL, &applied));
            done += applied;
            if (!CHECK_STATUS(status, done < KEPT_ITEMS ? SDX_ERR_NO_MEMORY : SDX_OK)) break;
            CHECK_EQ(STRING_WINDOW.length(window), done);
        }
        CHECK_OK(STRING_WINDOW.free(window));
    }
    CHECK(refusals > refusals_before);
    CHECK_EQ(live_blocks, live_before);
}

static void editing_rules_survives(void) {
    const long live_before = live_blocks, refusals_before = refusals;
    void *rules = new_filled(&(struct subject){.kind = &RULES}, ITEMS);
    for (int id = 0; id < ITEMS; id++) {
        char text[80];
        size_t position = 0;
        sprintf(text, "t%d TEXT", id);
        UNTIL_IT_GIVES(SDX_OK, sdx_rules_add_attribute(rules, text, &position), );
        CHECK_EQ(position, 2 + id);
        sprintf(text, "t%d LIKE '%%a%d%%' OR t0 IN ('b', 'c') OR i < -%d", id, id, id);
        UNTIL_IT_GIVES(SDX_EXISTS, sdx_rules_replace(rules, id, text),
                       CHECK(RULES.holds(rules, id) && RULES.length(rules) == ITEMS));
        CHECK(!RULES.holds(rules, id));
    }
    CHECK(refusals > refusals_before);
    CHECK_OK(RULES.free(rules));
    CHECK_EQ(live_blocks, live_before);
}

static void a_layout_survives(void) {
    const char *names[] = {"road", "lane"};
    const uint32_t widths[] = {8, 3};
    const long live_before = live_blocks;
    sdx_compound *layout;
    sdx_status status;
    long count = 0;
    while ((status = WITH_ALLOCATIONS(count++, sdx_compound_create(names, widths, 2, &layout))))
        if (!CHECK_STATUS(status, SDX_ERR_NO_MEMORY) || !CHECK(layout == NULL)) return;
    CHECK(count > 1);
    CHECK_OK(sdx_compound_free(layout));
    CHECK_EQ(live_blocks, live_before);
}

/* ---- The plug-in, with keys that make a tree or a trie take each of its shapes ---- */

static const char *plugin;

/* Keys from `first`, in runs of neighbours whose starts are `stride` apart. */
struct pattern {
    uint64_t first, run, stride;
};

#define SCATTER UINT64_C(0x9e3779b97f4a7c15)
enum { FEW_KEYS = 64, MANY_KEYS = 1300 };

/* An index, and which of its pattern's first `span` keys it should hold. */
struct trial {
    sdx_ordered *index;
    struct pattern pattern;
    long blocks_before;
    size_t span;
    unsigned char holds[MANY_KEYS];
};

static uint64_t key_at(struct pattern pattern, size_t item) {
    return pattern.first + item / pattern.run * pattern.stride + item % pattern.run;
}

/* Inserts the item, or deletes it if it is held, with `count` allocations. True if they sufficed. */
static int toggle(struct trial *trial, size_t item, long count) {
    const uint64_t key = key_at(trial->pattern, item);
    const long refusals_before = refusals;
    if (trial->holds[item]) {
        CHECK_OK(WITH_ALLOCATIONS(count, sdx_ordered_delete(trial->index, key)));
        trial->holds[item] = 0;
    } else {
        sdx_status status = WITH_ALLOCATIONS(count, sdx_ordered_insert(trial->index, key, ~key));
        CHECK_STATUS(status, status && refusals > refusals_before ? SDX_ERR_NO_MEMORY : SDX_OK);
        trial->holds[item] = status == SDX_OK;
    }
    return refusals == refusals_before;
}

static int32_t add_value(void *sum, uint64_t key, uint64_t value) {
    *(uint64_t *)sum += value;
    return !CHECK_EQ(value, ~key);
}

static void check_contents(const struct trial *trial) {
    uint64_t held = 0, sum = 0;
    for (size_t item = 0; item < trial->span; item++) {
        uint64_t key = key_at(trial->pattern, item), value = ~key;
        CHECK_STATUS(sdx_ordered_get(trial->index, key, &value),
                     trial->holds[item] ? SDX_OK : SDX_NOT_FOUND);
        CHECK_EQ(value, ~key);
        held += trial->holds[item];
        sum += trial->holds[item] ? ~key : 0;
    }
    uint64_t walked = 0;
    CHECK_OK(sdx_ordered_range_map(trial->index, 0, UINT64_MAX, add_value, &walked));
    CHECK_EQ(walked, sum);
    CHECK_OK(sdx_ordered_count(trial->index, 0, UINT64_MAX, &walked));
    CHECK_EQ(walked, held);
    CHECK_EQ(ORDERED.length(trial->index), held);
}

static struct trial begin_trial(struct pattern pattern, size_t span) {
    struct trial trial = {.pattern = pattern, .blocks_before = live_blocks, .span = span};
    CHECK_OK(sdx_ordered_create(plugin, NULL, &trial.index));
    return trial;
}

static void end_trial(struct trial *trial) {
    check_contents(trial);
    CHECK_OK(sdx_ordered_free(trial->index));
    CHECK_EQ(live_blocks, trial->blocks_before);
}

/*
 * Fails each allocation of one change to an index of the first `size` items. A failed call may
 * leave some of its work done, and spare the next one an allocation, so each try has a new index.
 */
static void fail_each_allocation(struct pattern pattern, size_t size, size_t changed) {
    for (long count = 0, sufficed = 0; !sufficed; count++) {
        struct trial trial = begin_trial(pattern, size + 1);
        for (size_t item = 0; item < size; item++) toggle(&trial, item, UNLIMITED);
        sufficed = toggle(&trial, changed, count);
        check_contents(&trial);
        toggle(&trial, changed, UNLIMITED);
        end_trial(&trial);
    }
}

/* Judy turns its root from a leaf into a branch for the 32nd key, and back when that goes. */
static void the_32nd_key_comes_and_goes(void) {
    const struct pattern scattered = {0, 1, SCATTER};
    fail_each_allocation(scattered, 31, 31);
    fail_each_allocation(scattered, 32, 31);
}

static void small_indexes_survive(struct pattern pattern) {
    for (size_t size = 0; size < FEW_KEYS; size++) {
        fail_each_allocation(pattern, size, size);
        fail_each_allocation(pattern, size + 1, size / 2);
    }
}

/* Fills and empties an index twice. An insertion gets one more allocation each time it fails. */
static void a_large_index_survives(struct pattern pattern) {
    struct trial trial = begin_trial(pattern, MANY_KEYS);
    uint64_t seed = 1;
    for (size_t step = 0; step < 4 * MANY_KEYS; step++) {
        const size_t item = step * (step < 2 * MANY_KEYS ? 1 : 7) % MANY_KEYS;
        if (trial.holds[item]) {
            toggle(&trial, item, (long)(check_random(&seed) % 8));
        } else {
            for (long count = 0; !toggle(&trial, item, count) && !trial.holds[item];) count++;
        }
        if (step % 100 == 0) check_contents(&trial);
    }
    end_trial(&trial);
}

static void for_each_pattern(void (*test)(struct pattern)) {
    /* Keys that differ from each byte up, in few bits of it or in all, alone and in runs. */
    for (int shift = 0; shift <= 48; shift += 8) {
        test((struct pattern){0, 1, UINT64_C(1) << shift});
        test((struct pattern){0, 1, UINT64_C(37) << shift});
        test((struct pattern){0, 5, UINT64_C(41) << shift});
    }
    test((struct pattern){0, 1, SCATTER});
    test((struct pattern){0, 30, SCATTER});
    test((struct pattern){UINT64_MAX, 1, UINT64_MAX}); /* down from the greatest */
}

static void small_plugin_indexes_survive(void) { for_each_pattern(small_indexes_survive); }

static void large_plugin_indexes_survive(void) { for_each_pattern(a_large_index_survives); }

int main(void) {
    const char *path = getenv("STREAMDEX_PLUGIN");
    if (!CHECK_OK(sdx_plugin_load(path ? path : "./ttree.so", &plugin))) return 1;
    RUN_SUBJECTS(survives_from_create_to_free);
    RUN_SHARED_SUBJECTS(survives_from_create_to_free);
    RUN_SUBJECTS(a_snapshot_survives);
    RUN_ENGINES(replacing_a_predicate_survives, sdx_predicates_engine_name);
    RUN(a_batch_of_string_keys_survives);
    RUN(editing_rules_survives);
    RUN(a_layout_survives);
    RUN(the_32nd_key_comes_and_goes);
    RUN(small_plugin_indexes_survive);
    RUN(large_plugin_indexes_survive);
    RUN(a_missing_file_survives);
    RUN(a_long_path_and_a_link_survive);
    return check_exit_status();
}
#else
int main(void) {
    return puts("ok nothing, since only glibc's malloc can be replaced here") < 0;
}
#endif

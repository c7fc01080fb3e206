/* The ordered engine "judy": a JudyL array. Link with -lJudy.
 *
 * Judy allocates while it deletes, so its deletion can fail, which a plug-in's must not. The key
 * then stays in the array with the value `tombstone`, which no live key has. */
#include <Judy.h>
#include <stdlib.h>

#include "streamdex.h"

typedef char judy_words_must_hold_64_bits[sizeof(Word_t) == sizeof(uint64_t) ? 1 : -1];

typedef struct {
    Pvoid_t array;
    Word_t tombstone;
} judy;

static void *judy_create(void) {
    judy *index = malloc(sizeof *index);
    /* Any value would do. An unlikely one makes change_tombstone rare. */
    if (index) *index = (judy){NULL, (Word_t)index * 0x9e3779b97f4a7c15u};
    return index;
}

static void judy_destroy(void *opaque) {
    judy *index = opaque;
    JudyLFreeArray(&index->array, PJE0);
    free(index);
}

static Word_t *first_slot(const judy *index, Word_t *key) {
    return (Word_t *)JudyLFirst(index->array, key, PJE0);
}

static Word_t *next_slot(const judy *index, Word_t *key) {
    return (Word_t *)JudyLNext(index->array, key, PJE0);
}

static Word_t *slot_of(const judy *index, Word_t key) {
    return (Word_t *)JudyLGet(index->array, key, PJE0);
}

static int holds_value(const judy *index, Word_t value) {
    Word_t key = 0, *slot = first_slot(index, &key);
    while (slot && *slot != value) slot = next_slot(index, &key);
    return slot != NULL;
}

static void change_tombstone(judy *index) {
    Word_t fresh = index->tombstone, key = 0;
    do fresh = fresh * 6364136223846793005u + 1;
    while (holds_value(index, fresh));
    for (Word_t *slot = first_slot(index, &key); slot; slot = next_slot(index, &key))
        if (*slot == index->tombstone) *slot = fresh;
    index->tombstone = fresh;
}

static int32_t judy_get(const void *opaque, uint64_t key, uint64_t *value) {
    const judy *index = opaque;
    const Word_t *slot = slot_of(index, key);
    if (!slot || *slot == index->tombstone) return 0;
    *value = *slot;
    return 1;
}

static Word_t population(const judy *index) {
    return JudyLCount(index->array, 0, ~(Word_t)0, PJE0);
}

static int32_t judy_insert(void *opaque, uint64_t key, uint64_t value, uint64_t *old) {
    judy *index = opaque;
    if (value == index->tombstone) change_tombstone(index);
    /* A new slot holds 0, as an old one may, so only the population tells them apart. */
    Word_t before = population(index);
    PPvoid_t inserted = JudyLIns(&index->array, key, PJE0);
    if (inserted == PPJERR) return -1;
    Word_t *slot = (Word_t *)inserted;
    *old = *slot;
    *slot = value;
    return population(index) == before && *old != index->tombstone;
}

static int32_t judy_remove(void *opaque, uint64_t key, uint64_t *old) {
    judy *index = opaque;
    if (!judy_get(index, key, old)) return 0;
    if (JudyLDel(&index->array, key, PJE0) == JERR) {
        Word_t *slot = slot_of(index, key);
        if (slot) *slot = index->tombstone;
    }
    return 1;
}

static void judy_range_map(const void *opaque, uint64_t low, uint64_t high, sdx_entry_fn visit,
                           void *context) {
    const judy *index = opaque;
    Word_t key = low;
    for (Word_t *slot = first_slot(index, &key); slot && key <= high; slot = next_slot(index, &key))
        if (*slot != index->tombstone && visit(context, key, *slot)) return;
}

static size_t judy_bytes(const void *opaque) {
    const judy *index = opaque;
    return sizeof *index + JudyLMemUsed(index->array);
}

const sdx_plugin *sdx_plugin_init(void) {
    static const sdx_plugin plugin = {
        .version = SDX_PLUGIN_VERSION,
        .name = "judy",
        .create = judy_create,
        .destroy = judy_destroy,
        .insert = judy_insert,
        .get = judy_get,
        .remove = judy_remove,
        .range_map = judy_range_map,
        .bytes = judy_bytes,
    };
    return &plugin;
}

/* The ordered engine "ttree": a T-tree, which is an AVL tree whose nodes hold sorted arrays.
 *
 *                 [40 41 47 52]
 *                /             \
 *     [11 12 20 31]           [60 75]
 *
 * - A node's keys are above all in its left subtree and below all in its right one.
 * - No node is empty, and the heights of a node's subtrees differ by one at most.
 * - A node with two children refills from its predecessor when it falls below MINIMUM keys. */
#include <stdlib.h>
#include <string.h>

#include "streamdex.h"

/* An AVL tree of height 92 would have more than 2^64 nodes. */
enum { CAPACITY = 32, MINIMUM = CAPACITY - 4, MAX_HEIGHT = 92 };
enum { LEFT, RIGHT };

typedef struct {
    uint64_t key, value;
} entry;

typedef struct node {
    struct node *child[2];
    /* A copy of the last key, so that a step down the tree reads only the start of a node. */
    uint64_t greatest;
    int height, count;
    entry entries[CAPACITY];
} node;

typedef struct {
    node *root;
    size_t nodes;
} ttree;

/* The links from the root down to a node. */
typedef struct {
    node **links[MAX_HEIGHT];
    int length;
} path;

/* ---- Within a node ---- */

/* The position of the first entry whose key is not below `key`. */
static int position_of(const node *n, uint64_t key) {
    int low = 0;
    for (int span = n->count; span > 1; span -= span / 2)
        low += n->entries[low + span / 2 - 1].key < key ? span / 2 : 0;
    return low + (n->entries[low].key < key);
}

static int holds_at(const node *n, int position, uint64_t key) {
    return position < n->count && n->entries[position].key == key;
}

static void put(node *n, int position, const entry *added, int count) {
    entry *place = n->entries + position;
    memmove(place + count, place, (size_t)(n->count - position) * sizeof(entry));
    memcpy(place, added, (size_t)count * sizeof(entry));
    n->count += count;
    n->greatest = n->entries[n->count - 1].key;
}

static entry take(node *n, int position) {
    entry *place = n->entries + position, taken = *place;
    n->count--;
    memmove(place, place + 1, (size_t)(n->count - position) * sizeof(entry));
    if (n->count > 0) n->greatest = n->entries[n->count - 1].key;
    return taken;
}

/* The child towards `key`, or NULL if the key can only be in this node. */
static node *const *link_towards(const node *n, uint64_t key) {
    if (key >= n->entries[0].key && key <= n->greatest) return NULL;
    node *const *link = &n->child[key > n->greatest];
    return *link ? link : NULL;
}

/* ---- Shape ---- */

static int height(const node *n) { return n ? n->height : 0; }

static void measure(node *n) {
    int left = height(n->child[LEFT]), right = height(n->child[RIGHT]);
    n->height = 1 + (left > right ? left : right);
}

/* Lifts a child over its parent. */
static void rotate(node **link, int side) {
    node *parent = *link, *lifted = parent->child[side];
    parent->child[side] = lifted->child[!side];
    lifted->child[!side] = parent;
    measure(parent);
    measure(lifted);
    *link = lifted;
}

/* A double rotation can make a sparse leaf an inner node. It first takes entries from `donor`,
 * its neighbour on `side`, which will be a leaf. */
static void fill_from(node *n, node *donor, int side) {
    while (n->count < MINIMUM && donor->count > 1) {
        entry moved = take(donor, side == LEFT ? donor->count - 1 : 0);
        put(n, side == LEFT ? 0 : n->count, &moved, 1);
    }
}

static void rebalance(path *way) {
    while (way->length > 0) {
        node **link = way->links[--way->length], *n = *link;
        if (!n) continue;
        measure(n);
        int lean = height(n->child[RIGHT]) - height(n->child[LEFT]), side = lean > 0;
        if (abs(lean) < 2) continue;
        node *heavy = n->child[side], *inner = heavy->child[!side];
        if (height(inner) > height(heavy->child[side])) {
            if (inner->height == 1) fill_from(inner, heavy, side);
            rotate(&n->child[side], !side);
        }
        rotate(link, side);
    }
}

static node *follow(path *way, node **link) {
    way->links[way->length++] = link;
    return *link;
}

/* Goes to the node that holds `key` or is next to where it belongs. NULL in an empty tree. */
static node *descend(ttree *tree, uint64_t key, path *way) {
    way->length = 0;
    node *n = follow(way, &tree->root);
    for (node *const *link; n && (link = link_towards(n, key));) n = follow(way, (node **)link);
    return n;
}

/* Goes on from `n` to the node of the next lesser keys, in its left subtree. */
static node *predecessor(node *n, path *way) {
    n = follow(way, &n->child[LEFT]);
    while (n->child[RIGHT]) n = follow(way, &n->child[RIGHT]);
    return n;
}

static int add_leaf(ttree *tree, node **link, entry only) {
    node *leaf = malloc(sizeof *leaf);
    if (!leaf) return -1;
    leaf->child[LEFT] = leaf->child[RIGHT] = NULL;
    leaf->height = 1;
    leaf->count = 0;
    put(leaf, 0, &only, 1);
    *link = leaf;
    tree->nodes++;
    return 0;
}

/* Replaces a node that has one child at most by that child. */
static void splice_out(ttree *tree, node **link) {
    node *n = *link;
    *link = n->child[n->child[LEFT] == NULL];
    free(n);
    tree->nodes--;
}

/* An only child is a leaf. Takes in its entries if they fit, and says whether it did. */
static int absorb_leaf(ttree *tree, node *n) {
    int side = n->child[LEFT] == NULL;
    node *leaf = n->child[side];
    if (!leaf || n->child[!side] || n->count + leaf->count > CAPACITY) return 0;
    put(n, side == LEFT ? 0 : n->count, leaf->entries, leaf->count);
    splice_out(tree, &n->child[side]);
    return 1;
}

/* ---- The plug-in's functions ---- */

static void *ttree_create(void) { return calloc(1, sizeof(ttree)); }

static void ttree_destroy(void *index) {
    ttree *tree = index;
    while (tree->root) {
        if (tree->root->child[LEFT]) rotate(&tree->root, LEFT);
        else splice_out(tree, &tree->root);
    }
    free(tree);
}

static int32_t ttree_get(const void *index, uint64_t key, uint64_t *value) {
    const node *n = ((const ttree *)index)->root;
    if (!n) return 0;
    for (node *const *link; (link = link_towards(n, key));) n = *link;
    int position = position_of(n, key);
    if (!holds_at(n, position, key)) return 0;
    *value = n->entries[position].value;
    return 1;
}

static int32_t ttree_insert(void *index, uint64_t key, uint64_t value, uint64_t *old) {
    ttree *tree = index;
    path way;
    entry added = {key, value};
    node *n = descend(tree, key, &way);
    if (!n) return add_leaf(tree, &tree->root, added);

    int position = position_of(n, key);
    if (holds_at(n, position, key)) {
        *old = n->entries[position].value;
        n->entries[position].value = value;
        return 1;
    }
    if (n->count < CAPACITY) {
        put(n, position, &added, 1);
        return 0;
    }
    if (position == 0 || position == CAPACITY) {
        if (add_leaf(tree, &n->child[position > 0], added) < 0) return -1;
    } else {
        /* The least entry moves down, to the end of the predecessor or to a new leaf. */
        node *before = n->child[LEFT] ? predecessor(n, &way) : NULL;
        node **free_link = before ? &before->child[RIGHT] : &n->child[LEFT];
        if (before && before->count < CAPACITY) put(before, before->count, n->entries, 1);
        else if (add_leaf(tree, free_link, n->entries[0]) < 0) return -1;
        take(n, 0);
        put(n, position - 1, &added, 1);
        if (!*free_link) return 0;
    }
    rebalance(&way);
    return 0;
}

static int32_t ttree_remove(void *index, uint64_t key, uint64_t *old) {
    ttree *tree = index;
    path way;
    node *n = descend(tree, key, &way);
    int position = n ? position_of(n, key) : 0;
    if (!n || !holds_at(n, position, key)) return 0;

    *old = take(n, position).value;
    if (n->child[LEFT] && n->child[RIGHT]) {
        if (n->count >= MINIMUM) return 1;
        node *before = predecessor(n, &way);
        entry moved = take(before, before->count - 1);
        put(n, 0, &moved, 1);
        n = before;
    }
    if (n->count == 0) splice_out(tree, way.links[way.length - 1]);
    else if (!absorb_leaf(tree, n)) return 1;
    rebalance(&way);
    return 1;
}

static void ttree_range_map(const void *index, uint64_t low, uint64_t high, sdx_entry_fn visit,
                            void *context) {
    const node *waiting[MAX_HEIGHT], *n = ((const ttree *)index)->root;
    for (int depth = 0;; n = n->child[RIGHT]) {
        for (; n; n = n->child[n->greatest < low])
            if (n->greatest >= low) waiting[depth++] = n;
        if (depth == 0) return;
        n = waiting[--depth];
        for (int at = n->entries[0].key < low ? position_of(n, low) : 0; at < n->count; at++) {
            entry next = n->entries[at];
            if (next.key > high || visit(context, next.key, next.value)) return;
        }
    }
}

static size_t ttree_bytes(const void *index) {
    return sizeof(ttree) + ((const ttree *)index)->nodes * sizeof(node);
}

const sdx_plugin *sdx_plugin_init(void) {
    static const sdx_plugin plugin = {
        .version = SDX_PLUGIN_VERSION,
        .name = "ttree",
        .create = ttree_create,
        .destroy = ttree_destroy,
        .insert = ttree_insert,
        .get = ttree_get,
        .remove = ttree_remove,
        .range_map = ttree_range_map,
        .bytes = ttree_bytes,
    };
    return &plugin;
}

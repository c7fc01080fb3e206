/*
 * streamdex: in-memory indexes for data streams. Generated from the Rust source; do not edit.
 *
 * What the handles share comes first, and then a section for each:
 *
 *   sdx_ordered      uint64_t keys in order         sdx_predicates   conditions on one attribute
 *   sdx_strings      byte-string keys in order      sdx_rules        SQL conditions on many
 *   sdx_window       keys over a sliding window     sdx_compound     keys made of fields
 *   sdx_plugin       ordered engines of your own
 *
 * These rules hold for every function, and are not repeated below.
 *
 * Statuses   0 is success, above 0 an ordinary outcome, and below 0 an error whose cause
 *            sdx_last_error() names. A failed call changes nothing and leaves no result in its
 *            outputs, except that a batch says how many items it applied and a create sets *out
 *            to NULL. SDX_NOT_FOUND writes no output. Compare with SDX_OK, not `< 0`: a status
 *            above 0 can mean that an item was not stored, or that an answer is partial.
 * Arguments  The handle comes first, then the inputs, then the outputs. A number of items in a
 *            handle is a uint64_t. A number of bytes, or of items in your arrays, is a size_t.
 * Pointers   NULL is SDX_ERR_ARGUMENT unless it is said to be allowed. An array of no items may be
 *            NULL. Outputs are written and never read, so they need not be initialised. They must
 *            not overlap each other or an input. An input must last unchanged until the call
 *            returns, so a key must not lie in a value that the call's destructor frees. Nothing
 *            is kept after that, except a destructor and its context.
 * Creation   Every index is made from (engine, what it cannot do without, options, out). A NULL
 *            engine is the default, and an unknown one is SDX_ERR_ARGUMENT, whose cause lists them.
 * Options    Zero the struct, set struct_size to its sizeof, and set what you need. A zero field
 *            and a NULL struct mean the default. Later versions may append fields.
 * Ranges     Both ends are included, and low > high is an empty range.
 * Arrays     A _read gives one page of a walk, and SDX_MORE if it can be resumed. Any other call
 *            gives its whole answer, or as much as fits with the full count and SDX_TRUNCATED.
 *            An _into is the form with an array of a call that has a callback.
 * Memory     A change can give SDX_ERR_NO_MEMORY, or SDX_ERR_LIMIT at the handle's max_bytes.
 *            Deleting, clearing and freeing need no memory.
 * Callbacks  Return non-zero to stop the walk, which then gives SDX_STOPPED. A callback may read
 *            the handle that it is walking; changing or freeing it gives SDX_ERR_BUSY. From a
 *            destructor, every call on its handle gives SDX_ERR_BUSY. Never longjmp or throw out
 *            of either. Arrays passed to a callback last until it returns.
 * Threads    A handle serves any number of readers (calls that take it as const) or one writer at
 *            a time, and never waits. With the option shared, any threads may make any calls at
 *            once, except its free. Each call is then atomic, and readers and writers take turns.
 *            A fork waits for changes in progress, and the child can use every shared handle.
 *            Separate handles need no coordination. But a call on a shared handle from a destructor,
 *            or a change from a callback, takes a second lock: nest such handles in one order.
 *            No call is a cancellation point: a deferred pthread_cancel waits until it returns. So
 *            it does in the callback of a _save_to or _load_from. Any other callback, a destructor
 *            or a plug-in must disable cancellation if it could be cancelled.
 * Snapshots  A _save replaces a file in one step, and returns once it is on the disk. After a crash
 *            or SDX_ERR_IO the file is an earlier snapshot or this one, whole. A _load is a create.
 *            The engine, max_bytes, shared and expiry are yours to choose. An option that affects
 *            answers comes from the snapshot, and must be zero or the same. A snapshot that is cut
 *            short or changed is SDX_ERR_DAMAGED, one of another handle or type SDX_ERR_TYPE, and
 *            one of a later format SDX_ERR_UNSUPPORTED. So is saving or loading with a destructor.
 * Bugs       A bug in the library gives SDX_ERR_INTERNAL, and a message on standard error. If the
 *            call was a change, the handle then refuses everything but its free.
 *
 * In the costs, n is the number of items in the handle and k the number that a call touches. They
 * are those of the default engines.
 */

#ifndef STREAMDEX_H
#define STREAMDEX_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* For sdx_rules_match_arrow. Arrow's abi.h or nanoarrow.h defines them, before this or after it. */
struct ArrowSchema;
struct ArrowArray;

/* ==== Statuses ================================================================================ */

/** The result of a call: 0 is success, above 0 an ordinary outcome, below 0 an error. */
typedef int32_t sdx_status;
/** Success. */
#define SDX_OK 0
/** There is no such key, id or position. */
#define SDX_NOT_FOUND 1
/** The key or id was already in use. Only a _replace has then stored anything. */
#define SDX_EXISTS 2
/** A callback stopped the walk. */
#define SDX_STOPPED 3
/** The array was too small. It was filled, and the count is the full number. */
#define SDX_TRUNCATED 4
/** The item is older than the window, and was not stored. */
#define SDX_LATE 5
/** A page was read, and more of the range follows. */
#define SDX_MORE 6
/** An argument is invalid. */
#define SDX_ERR_ARGUMENT -1
/** The type of a number, a key or a snapshot is not the handle's. */
#define SDX_ERR_TYPE -2
/** The call came from inside a callback or a destructor of the same handle. */
#define SDX_ERR_BUSY -3
/** The system has no memory to give. */
#define SDX_ERR_NO_MEMORY -4
/** A memory cap or a stated limit was reached, or an integer sum does not fit. */
#define SDX_ERR_LIMIT -5
/** The engine, the options or this version of the library do not allow the call. */
#define SDX_ERR_UNSUPPORTED -6
/** A plug-in could not be loaded or registered, or it misbehaved. */
#define SDX_ERR_PLUGIN -7
/** Text could not be parsed. */
#define SDX_ERR_SYNTAX -8
/** A bug in the library. */
#define SDX_ERR_INTERNAL -9
/** A snapshot could not be written or read. */
#define SDX_ERR_IO -10
/** A snapshot is cut short or changed, or is no snapshot. */
#define SDX_ERR_DAMAGED -11
/** There is no such file to load, or no such folder to save in. */
#define SDX_ERR_NO_FILE -12

/** A short description of a status, known or not. The text is static. */
const char *sdx_status_message(sdx_status status);

/**
 * The cause of this thread's latest error, in UTF-8, or "" if it has had none. A call that does
 * not fail leaves it alone. The text lasts until the thread's next error or its end. While the
 * heap is exhausted it says only that.
 */
const char *sdx_last_error(void);

/* ==== Versions ================================================================================ */

/** The major version of this header. */
#define SDX_VERSION_MAJOR 0
/** The minor version of this header. */
#define SDX_VERSION_MINOR 2
/** The patch version of this header. */
#define SDX_VERSION_PATCH 0
/** The version of this header, as major * 1000000 + minor * 1000 + patch. */
#define SDX_VERSION 2000

/**
 * The version of the library that is running, in the form of SDX_VERSION. A program works with
 * any library whose version is at least that of its header.
 */
uint32_t sdx_version(void);

/* ==== Types, keys and values ================================================================== */

/** The type of an attribute, or of stored values. */
typedef int32_t sdx_type;
/** No value: an attribute that is missing in an event of sdx_rules. */
#define SDX_NULL 0
/** int64_t. */
#define SDX_I64 1
/** double. */
#define SDX_F64 2
/** uint64_t. For keys and stored values only, where it is the default. */
#define SDX_U64 3
/** Bytes. For the attributes of sdx_rules and a window's keys only. */
#define SDX_TEXT 4
/** True or false. This and those after it are for the attributes of sdx_rules only. */
#define SDX_BOOL 5
/** Microseconds since 1970 began in UTC, in an int64_t. */
#define SDX_TIMESTAMP 6
/** An IPv4 or IPv6 address. */
#define SDX_INET 7
/** A list. An attribute's type has that of the members added: TEXT[] is SDX_LIST | SDX_TEXT. */
#define SDX_LIST 16

/** A number whose type is known from elsewhere: use the member of that name. */
typedef union sdx_number {
  uint64_t u64;
  int64_t i64;
  double f64;
} sdx_number;

/** A test of x against the bound a, or against a and b. */
typedef int32_t sdx_op;
/** x < a. */
#define SDX_LT 1
/** x <= a. */
#define SDX_LE 2
/** x > a. */
#define SDX_GT 3
/** x >= a. */
#define SDX_GE 4
/** x == a. */
#define SDX_EQ 5
/** x != a. */
#define SDX_NE 6
/** a <= x <= b. */
#define SDX_BETWEEN 7
/** a < x < b. */
#define SDX_GT_LT 8
/** a <= x < b. */
#define SDX_GE_LT 9
/** a < x <= b. */
#define SDX_GT_LE 10

/** The direction of a walk. */
typedef int32_t sdx_order;
/** From the least key up. */
#define SDX_ASCENDING 0
/** From the greatest key down. */
#define SDX_DESCENDING 1

/** Receives a run of ids, which is never empty. */
typedef int32_t (*sdx_ids_fn)(void *context, const uint64_t *ids, size_t count);

/**
 * Releases a value that a handle no longer holds. Each insertion hands over one value to release,
 * and values are never compared. So a pointer that is inserted again under its own key is
 * released at once, as the value replaced, and again when it leaves. That suits a counted
 * reference. If the destructor frees, use a _replace, which hands the old value to you instead,
 * or an _insert_new; in a window, do not add the same pointer twice.
 */
typedef void (*sdx_destructor_fn)(void *context, uint64_t value);

/** The key of an integer. Keys sort as the integers do. */
uint64_t sdx_key_from_i64(int64_t number);

/** The inverse of sdx_key_from_i64. */
int64_t sdx_key_to_i64(uint64_t key);

/**
 * The key of a double. Keys sort as the doubles do, and -0.0 has the key of 0.0. Every NaN has
 * the key UINT64_MAX, above that of infinity.
 */
uint64_t sdx_key_from_f64(double number);

/** The inverse of sdx_key_from_f64. A key that belongs to no number gives NaN. */
double sdx_key_to_f64(uint64_t key);

/**
 * A double as the value of a handle whose value_type is SDX_F64: its bits. An int64_t needs only
 * a cast.
 */
uint64_t sdx_value_from_f64(double number);

/** The inverse of sdx_value_from_f64. */
double sdx_value_to_f64(uint64_t value);

/* ==== Statistics ============================================================================== */

/**
 * Which statistics to compute: any of the flags below joined by |, or 0 for all of them. Leaving
 * out both extremes makes a scan faster.
 */
typedef uint32_t sdx_stats_flags;
/** The sum. */
#define SDX_STATS_SUM 1
/** The least value. */
#define SDX_STATS_MIN 2
/** The greatest value. */
#define SDX_STATS_MAX 4
/** The mean. */
#define SDX_STATS_MEAN 8

/**
 * Statistics of some values, in the handle's value_type. A field that was not wanted is 0, and
 * so is every field when count is.
 *
 * A NaN that you store is a missing value, and is left out of all of them. A NaN that the library
 * computed, as from opposite infinities, is not: it counts, and the other fields are then NaN. It
 * has bits of its own, so that holds wherever you store it unchanged.
 *
 * Doubles are rounded as they are added, in an order that may change between releases. In an
 * ordered or string index without summaries, the result depends only on the stored values,
 * missing ones included, and their order by key: it is the same on every engine and CPU. In a
 * window it also depends on how they fall into slides. With summaries, group_bits or
 * SDX_COMBINE_KEEP it depends on the order of past changes too, so only the same calls reproduce
 * it. Values that are combined under one key are added in the order of their arrival.
 */
typedef struct sdx_stats {
  /** How many values there are. Always computed. */
  uint64_t count;
  /**
   * Exact for integers: one that does not fit is SDX_ERR_LIMIT. A sum of finite stored
   * doubles is infinite only if the result is too large, never because a part of it was.
   */
  sdx_number sum;
  sdx_number min;
  sdx_number max;
  /** Right even where the sum does not fit, so the mean of finite values is finite. */
  double mean;
} sdx_stats;

/**
 * How far some values spread, as a sample: the variance's divisor is one less than the count. It
 * is right for values that are large and close together, such as 1e9 + 3 and 1e9 - 3. Missing
 * values are left out. The last two fields are NaN if there are fewer than two values, or an
 * infinite one.
 */
typedef struct sdx_variance {
  uint64_t count;
  /** 0 if count is. */
  double mean;
  double variance;
  /** Right even where the variance is too large for a double. */
  double standard_deviation;
} sdx_variance;

/* ==== Snapshots =============================================================================== */

/**
 * Takes the next length bytes of a snapshot, all of them, and returns 0. Anything else ends the call
 * with SDX_ERR_IO. It is called as a walk's callback is.
 */
typedef int32_t (*sdx_write_fn)(void *context, const void *bytes, size_t length);

/**
 * Gives the next bytes of a snapshot, as read(2) does: it writes up to capacity of them, and returns
 * their number, or 0 at the end. Below 0 ends the call with SDX_ERR_IO. It is never asked for more
 * than the snapshot has.
 */
typedef int64_t (*sdx_read_fn)(void *context, void *bytes, size_t capacity);

/* ==== sdx_ordered ============================================================================= */

/** An ordered index: uint64_t keys to 64-bit values. The default engine holds 2^32 - 1 keys. */
typedef struct sdx_ordered sdx_ordered;

/** The options of sdx_ordered_create. */
typedef struct sdx_ordered_options {
  size_t struct_size;
  /** The most memory that the index may hold. The default is no cap. */
  size_t max_bytes;
  /** How sdx_ordered_add and sdx_ordered_stats read the values. The default is SDX_U64. */
  sdx_type value_type;
  /**
   * 1 keeps statistics for every subtree, which makes sdx_ordered_stats O(log n) and changes
   * slower. The btree engine honours this, and the others scan. The answers are the same, except
   * in how a sum of doubles is rounded.
   */
  uint32_t summaries;
  /**
   * Called once for each value that leaves the index without being handed to the caller: on
   * replacement, deletion, clearing and freeing. After a failed insertion the value is still
   * the caller's.
   */
  sdx_destructor_fn destructor;
  void *destructor_context;
  /**
   * SDX_I64 or SDX_F64 says that the keys come from sdx_key_from_i64 or sdx_key_from_f64. It changes
   * nothing, but a snapshot keeps it for whoever loads that. The default is SDX_U64.
   */
  sdx_type key_type;
  /** 1 lets any threads read and change it at once. Each call is then atomic. */
  uint32_t shared;
} sdx_ordered_options;

/** Receives one key and its value. */
typedef int32_t (*sdx_entry_fn)(void *context, uint64_t key, uint64_t value);

/** Receives a run of keys in ascending order, and their values. A run is never empty. */
typedef int32_t (*sdx_run_fn)(void *context, const uint64_t *keys, const uint64_t *values,
                              size_t count);

/**
 * Sets *name to the name of an ordered engine, counting from 0, or gives SDX_NOT_FOUND after the
 * last. The first is the default. The text is static.
 */
sdx_status sdx_ordered_engine_name(size_t position, const char **name);

/** Makes an empty index. */
sdx_status sdx_ordered_create(const char *engine, const sdx_ordered_options *options,
                              sdx_ordered **out);

/** Frees an index. NULL is allowed. Without a destructor, no key is visited. */
sdx_status sdx_ordered_free(sdx_ordered *index);

/** Deletes every key and gives the memory back. Without a destructor, no key is visited. */
sdx_status sdx_ordered_clear(sdx_ordered *index);

/** Sets *length to the number of keys. O(1). */
sdx_status sdx_ordered_length(const sdx_ordered *index, uint64_t *length);

/** Sets *bytes to the memory that the index holds, which is what max_bytes caps. O(1). */
sdx_status sdx_ordered_bytes(const sdx_ordered *index, size_t *bytes);

/**
 * Reads the key_type and value_type that the index was made or loaded with. Either output may be NULL.
 */
sdx_status sdx_ordered_settings(const sdx_ordered *index, sdx_type *key_type, sdx_type *value_type);

/** Stores a value, in place of any that the key had. SDX_OK either way. O(log n). */
sdx_status sdx_ordered_insert(sdx_ordered *index, uint64_t key, uint64_t value);

/**
 * Stores a value only if the key has none. Otherwise gives SDX_EXISTS and sets *existing, which
 * may be NULL, to the value that stays; the new one is then still the caller's. O(log n).
 */
sdx_status sdx_ordered_insert_new(sdx_ordered *index, uint64_t key, uint64_t value,
                                  uint64_t *existing);

/**
 * Stores a value. If the key had one, gives SDX_EXISTS and hands that to the caller in *old, and
 * not to the destructor. O(log n).
 */
sdx_status sdx_ordered_replace(sdx_ordered *index, uint64_t key, uint64_t value, uint64_t *old);

/**
 * Adds to a key's value as the index's value_type, or stores amount if the key has none. Sets
 * *sum, which may be NULL, to the result. A missing value on either side is left out, as
 * sdx_stats describes. An integer that does not fit is SDX_ERR_LIMIT, and an index with a
 * destructor gives SDX_ERR_UNSUPPORTED. O(log n).
 */
sdx_status sdx_ordered_add(sdx_ordered *index, uint64_t key, uint64_t amount, uint64_t *sum);

/** Sets *value to a key's value, or gives SDX_NOT_FOUND. O(log n). */
sdx_status sdx_ordered_get(const sdx_ordered *index, uint64_t key, uint64_t *value);

/** Deletes a key, or gives SDX_NOT_FOUND. O(log n). */
sdx_status sdx_ordered_delete(sdx_ordered *index, uint64_t key);

/**
 * Deletes a key and hands its value to the caller in *value, and not to the destructor; or gives
 * SDX_NOT_FOUND. O(log n).
 */
sdx_status sdx_ordered_take(sdx_ordered *index, uint64_t key, uint64_t *value);

/**
 * Finds the stored key x nearest to key such that "x op key" holds, or gives SDX_NOT_FOUND. op is
 * SDX_LT, SDX_LE, SDX_GE or SDX_GT. Either output may be NULL. O(log n).
 */
sdx_status sdx_ordered_nearest(const sdx_ordered *index, sdx_op op, uint64_t key,
                               uint64_t *found_key, uint64_t *value);

/** Sets *rank to the number of stored keys less than key, which need not be stored. O(log n). */
sdx_status sdx_ordered_rank(const sdx_ordered *index, uint64_t key, uint64_t *rank);

/**
 * Finds the key that has rank keys below it, or gives SDX_NOT_FOUND. Either output may be NULL.
 * O(log n).
 */
sdx_status sdx_ordered_select(const sdx_ordered *index, uint64_t rank, uint64_t *found_key,
                              uint64_t *value);

/**
 * Deletes the keys in a range, and sets *deleted, which may be NULL, to their number. Whole
 * subtrees are detached, so without a destructor no key is visited: O(log n + k / 32).
 */
sdx_status sdx_ordered_delete_range(sdx_ordered *index, uint64_t low, uint64_t high,
                                    uint64_t *deleted);

/** Sets *count to the number of keys in a range. O(log n). */
sdx_status sdx_ordered_count(const sdx_ordered *index, uint64_t low, uint64_t high,
                             uint64_t *count);

/**
 * Computes statistics of the values in a range, as the index's value_type. A wanted integer sum
 * that does not fit is SDX_ERR_LIMIT. O(log n + k), or O(log n) with summaries.
 */
sdx_status sdx_ordered_stats(const sdx_ordered *index, uint64_t low, uint64_t high,
                             sdx_stats_flags wanted, sdx_stats *stats);

/** Computes the variance of the values in a range. O(log n + k), with summaries too. */
sdx_status sdx_ordered_variance(const sdx_ordered *index, uint64_t low, uint64_t high,
                                sdx_variance *variance);

/** Calls visit for each key in a range, ascending. O(log n + k). */
sdx_status sdx_ordered_range_map(const sdx_ordered *index, uint64_t low, uint64_t high,
                                 sdx_entry_fn visit, void *context);

/** Calls visit for each key in a range, descending. O(log n + k). */
sdx_status sdx_ordered_range_map_descending(const sdx_ordered *index, uint64_t low, uint64_t high,
                                            sdx_entry_fn visit, void *context);

/**
 * Calls visit for each run of keys in a range, ascending, which spares a call for each key.
 * O(log n + k).
 */
sdx_status sdx_ordered_range_map_runs(const sdx_ordered *index, uint64_t low, uint64_t high,
                                      sdx_run_fn visit, void *context);

/**
 * Reads one page of a range into keys and values, which each hold capacity items, and sets *count
 * to the number written. If keys remain, gives SDX_MORE and sets *next, which may be NULL, to the
 * first of them: the next page's low when ascending, or its high when descending. The index may
 * be changed between pages. O(log n + k).
 */
sdx_status sdx_ordered_read(const sdx_ordered *index, uint64_t low, uint64_t high, sdx_order order,
                            uint64_t *keys, uint64_t *values, size_t capacity, size_t *count,
                            uint64_t *next);

/**
 * Inserts count keys with their values, in order, as sdx_ordered_insert does but faster. Sets
 * *applied, which may be NULL, to how many were stored: after an error, those before it.
 * O(k log n).
 */
sdx_status sdx_ordered_insert_batch(sdx_ordered *index, const uint64_t *keys,
                                    const uint64_t *values, size_t count, size_t *applied);

/**
 * As sdx_ordered_insert_batch, in linear time, for keys that ascend strictly from above the
 * greatest one stored. Any other order is SDX_ERR_ARGUMENT, and nothing is stored.
 */
sdx_status sdx_ordered_append_batch(sdx_ordered *index, const uint64_t *keys,
                                    const uint64_t *values, size_t count, size_t *applied);

/**
 * Looks up count keys, several times faster than one by one. For each it sets found[i] to 1 and
 * values[i] to the value, or found[i] to 0 and leaves values[i] alone. SDX_OK either way.
 * O(k log n).
 */
sdx_status sdx_ordered_get_batch(const sdx_ordered *index, const uint64_t *keys, size_t count,
                                 uint64_t *values, uint8_t *found);

/**
 * Deletes count keys, and sets *deleted, which may be NULL, to how many of them were stored.
 * SDX_OK either way. O(k log n).
 */
sdx_status sdx_ordered_delete_batch(sdx_ordered *index, const uint64_t *keys, size_t count,
                                    uint64_t *deleted);

/** Saves a snapshot in a file. O(n). */
sdx_status sdx_ordered_save(const sdx_ordered *index, const char *path);

/** Gives write the bytes that sdx_ordered_save would put in a file. */
sdx_status sdx_ordered_save_to(const sdx_ordered *index, sdx_write_fn write, void *context);

/**
 * Makes an index from a snapshot. It has summaries if either the snapshot or the options ask for them.
 * O(n).
 */
sdx_status sdx_ordered_load(const char *engine, const char *path,
                            const sdx_ordered_options *options, sdx_ordered **out);

/** As sdx_ordered_load, with the bytes that read gives. */
sdx_status sdx_ordered_load_from(const char *engine, sdx_read_fn read, void *context,
                                 const sdx_ordered_options *options, sdx_ordered **out);

/* ==== sdx_strings ============================================================================= */

/**
 * A string index: byte strings to 64-bit values, for up to 2^32 - 1 keys. A key is any bytes with
 * their length; the index keeps a copy. Keys sort as memcmp does, with a prefix before its
 * extensions. The costs leave out comparing and copying a key.
 */
typedef struct sdx_strings sdx_strings;

/** The options of sdx_strings_create. */
typedef struct sdx_strings_options {
  size_t struct_size;
  /** The most memory that the index may hold. The default is no cap. */
  size_t max_bytes;
  /** How sdx_strings_add and sdx_strings_stats read the values. The default is SDX_U64. */
  sdx_type value_type;
  /** As in sdx_ordered_options. The btree engine of strings does not keep them, and scans. */
  uint32_t summaries;
  /**
   * As in sdx_ordered_options: called once for each value that leaves the index without being
   * handed to the caller.
   */
  sdx_destructor_fn destructor;
  void *destructor_context;
  /** 1 lets any threads read and change it at once. Each call is then atomic. */
  uint64_t shared;
} sdx_strings_options;

/** The most bytes in a key. A longer key, bound or prefix is SDX_ERR_LIMIT in every call. */
#define SDX_STRINGS_MAX_LENGTH 65535

/**
 * How the ends of a range of strings are meant: 0 includes both, or any of the flags below
 * joined by |. With SDX_HIGH_PREFIX, low = high gives the keys with that prefix, and an empty
 * high gives no upper end.
 */
typedef uint32_t sdx_bounds;
/** The range starts just after low. */
#define SDX_LOW_EXCLUDED 1
/** The range ends just before high. */
#define SDX_HIGH_EXCLUDED 2
/** The range goes on through every key that starts with high. Not with SDX_HIGH_EXCLUDED. */
#define SDX_HIGH_PREFIX 4

/** Receives one key and its value. No NUL follows the key. */
typedef int32_t (*sdx_strings_entry_fn)(void *context, const void *key, size_t key_length,
                                        uint64_t value);

/** Makes an empty index. There is one engine, "btree". */
sdx_status sdx_strings_create(const char *engine, const sdx_strings_options *options,
                              sdx_strings **out);

/** Frees an index. NULL is allowed. */
sdx_status sdx_strings_free(sdx_strings *index);

/** Deletes every key and gives the memory back. */
sdx_status sdx_strings_clear(sdx_strings *index);

/** Sets *length to the number of keys. O(1). */
sdx_status sdx_strings_length(const sdx_strings *index, uint64_t *length);

/** Sets *bytes to the memory that the index holds, which is what max_bytes caps. O(1). */
sdx_status sdx_strings_bytes(const sdx_strings *index, size_t *bytes);

/** Reads the value_type that the index was made or loaded with. The output may be NULL. */
sdx_status sdx_strings_settings(const sdx_strings *index, sdx_type *value_type);

/** Stores a value, in place of any that the key had. SDX_OK either way. O(log n). */
sdx_status sdx_strings_insert(sdx_strings *index, const void *key, size_t key_length,
                              uint64_t value);

/**
 * Stores a value only if the key has none. Otherwise gives SDX_EXISTS and sets *existing, which
 * may be NULL, to the value that stays; the new one is then still the caller's. O(log n).
 */
sdx_status sdx_strings_insert_new(sdx_strings *index, const void *key, size_t key_length,
                                  uint64_t value, uint64_t *existing);

/**
 * Stores a value. If the key had one, gives SDX_EXISTS and hands that to the caller in *old, and
 * not to the destructor. O(log n).
 */
sdx_status sdx_strings_replace(sdx_strings *index, const void *key, size_t key_length,
                               uint64_t value, uint64_t *old);

/**
 * Adds to a key's value, or stores amount if the key has none, as sdx_ordered_add does. Sets
 * *sum, which may be NULL, to the result. O(log n).
 */
sdx_status sdx_strings_add(sdx_strings *index, const void *key, size_t key_length, uint64_t amount,
                           uint64_t *sum);

/** Sets *value to a key's value, or gives SDX_NOT_FOUND. O(log n). */
sdx_status sdx_strings_get(const sdx_strings *index, const void *key, size_t key_length,
                           uint64_t *value);

/** Deletes a key, or gives SDX_NOT_FOUND. O(log n). */
sdx_status sdx_strings_delete(sdx_strings *index, const void *key, size_t key_length);

/**
 * Deletes a key and hands its value to the caller in *value, and not to the destructor; or gives
 * SDX_NOT_FOUND. O(log n).
 */
sdx_status sdx_strings_take(sdx_strings *index, const void *key, size_t key_length,
                            uint64_t *value);

/**
 * Finds the stored key x nearest to key such that "x op key" holds, or gives SDX_NOT_FOUND. op is
 * SDX_LT, SDX_LE, SDX_GE or SDX_GT. Copies x to found_key, which holds capacity bytes and may be
 * the buffer that key is in, and sets *found_length to its full length: SDX_TRUNCATED if that is
 * more. value may be NULL. O(log n).
 */
sdx_status sdx_strings_nearest(const sdx_strings *index, sdx_op op, const void *key,
                               size_t key_length, void *found_key, size_t capacity,
                               size_t *found_length, uint64_t *value);

/** Sets *rank to the number of stored keys less than key, which need not be stored. O(log n). */
sdx_status sdx_strings_rank(const sdx_strings *index, const void *key, size_t key_length,
                            uint64_t *rank);

/**
 * Finds the key that has rank keys below it, or gives SDX_NOT_FOUND. The outputs are those of
 * sdx_strings_nearest. O(log n).
 */
sdx_status sdx_strings_select(const sdx_strings *index, uint64_t rank, void *found_key,
                              size_t capacity, size_t *found_length, uint64_t *value);

/**
 * Deletes the keys in a range, and sets *deleted, which may be NULL, to their number. Whole
 * subtrees are detached, so a key is visited only for a destructor or if it is very long.
 */
sdx_status sdx_strings_delete_range(sdx_strings *index, const void *low, size_t low_length,
                                    const void *high, size_t high_length, sdx_bounds bounds,
                                    uint64_t *deleted);

/** Sets *count to the number of keys in a range. O(log n). */
sdx_status sdx_strings_count(const sdx_strings *index, const void *low, size_t low_length,
                             const void *high, size_t high_length, sdx_bounds bounds,
                             uint64_t *count);

/**
 * Computes statistics of the values in a range, as the index's value_type. A wanted integer sum
 * that does not fit is SDX_ERR_LIMIT. O(log n + k).
 */
sdx_status sdx_strings_stats(const sdx_strings *index, const void *low, size_t low_length,
                             const void *high, size_t high_length, sdx_bounds bounds,
                             sdx_stats_flags wanted, sdx_stats *stats);

/** Computes the variance of the values in a range. O(log n + k). */
sdx_status sdx_strings_variance(const sdx_strings *index, const void *low, size_t low_length,
                                const void *high, size_t high_length, sdx_bounds bounds,
                                sdx_variance *variance);

/** Calls visit for each key in a range, ascending. O(log n + k). */
sdx_status sdx_strings_range_map(const sdx_strings *index, const void *low, size_t low_length,
                                 const void *high, size_t high_length, sdx_bounds bounds,
                                 sdx_strings_entry_fn visit, void *context);

/** Calls visit for each key in a range, descending. O(log n + k). */
sdx_status sdx_strings_range_map_descending(const sdx_strings *index, const void *low,
                                            size_t low_length, const void *high, size_t high_length,
                                            sdx_bounds bounds, sdx_strings_entry_fn visit,
                                            void *context);

/** Calls visit for each key that starts with prefix, ascending. O(log n + k). */
sdx_status sdx_strings_prefix_map(const sdx_strings *index, const void *prefix,
                                  size_t prefix_length, sdx_strings_entry_fn visit, void *context);

/**
 * Reads one page of a range, and sets *count to the number of entries written. Their keys go end
 * to end into keys, which holds keys_capacity bytes; lengths and values each hold capacity items.
 * If keys is too small for even the first, that is SDX_ERR_LIMIT: SDX_STRINGS_MAX_LENGTH serves.
 *
 * If entries remain, gives SDX_MORE. The next page starts from the last key read, which may stay
 * in keys: as low with SDX_LOW_EXCLUDED when ascending, or as high with SDX_HIGH_EXCLUDED and no
 * SDX_HIGH_PREFIX when descending. The index may be changed between pages. O(log n + k).
 */
sdx_status sdx_strings_read(const sdx_strings *index, const void *low, size_t low_length,
                            const void *high, size_t high_length, sdx_bounds bounds,
                            sdx_order order, void *keys, size_t keys_capacity, size_t *lengths,
                            uint64_t *values, size_t capacity, size_t *count);

/**
 * Inserts count keys with their values, in order. In every batch the keys lie end to end, as
 * sdx_strings_read leaves them, and one that is too long refuses the whole call. Sets *applied,
 * which may be NULL, to how many were stored: after an error, those before it.
 */
sdx_status sdx_strings_insert_batch(sdx_strings *index, const void *keys, const size_t *lengths,
                                    const uint64_t *values, size_t count, size_t *applied);

/**
 * Looks up count keys, faster than one by one. For each it sets found[i] to 1 and values[i] to
 * the value, or found[i] to 0 and leaves values[i] alone. SDX_OK either way.
 */
sdx_status sdx_strings_get_batch(const sdx_strings *index, const void *keys, const size_t *lengths,
                                 size_t count, uint64_t *values, uint8_t *found);

/**
 * Deletes count keys, and sets *deleted, which may be NULL, to how many of them were stored.
 * SDX_OK either way.
 */
sdx_status sdx_strings_delete_batch(sdx_strings *index, const void *keys, const size_t *lengths,
                                    size_t count, uint64_t *deleted);

/** Saves a snapshot in a file. O(n). */
sdx_status sdx_strings_save(const sdx_strings *index, const char *path);

/** Gives write the bytes that sdx_strings_save would put in a file. */
sdx_status sdx_strings_save_to(const sdx_strings *index, sdx_write_fn write, void *context);

/** Makes an index from a snapshot. O(n log n). */
sdx_status sdx_strings_load(const char *engine, const char *path,
                            const sdx_strings_options *options, sdx_strings **out);

/** As sdx_strings_load, with the bytes that read gives. */
sdx_status sdx_strings_load_from(const char *engine, sdx_read_fn read, void *context,
                                 const sdx_strings_options *options, sdx_strings **out);

/* ==== sdx_window ============================================================================== */

/**
 * Keys and values over a sliding window of time, which expire by themselves.
 *
 * Time is an int64_t in the caller's unit, cut into slides that start at the multiples of the
 * slide's length. The live slides are that of the latest time seen, and those before it up to the
 * window's duration. An entry is a value with its time and key. By default each value that is
 * added is one; see sdx_combine.
 *
 * A query covers the keys low to high and the times first to last, so INT64_MIN to INT64_MAX is
 * the window. Where values are combined, it covers the whole of every slide that the times touch.
 *
 * In the costs, s is the number of pieces that a query looks into. Where values are combined,
 * those are its slides that have entries. Kept values lie in a few dozen pieces, or in one for
 * each 65,536 if that is more, however many slides there are.
 */
typedef struct sdx_window sdx_window;

/**
 * What becomes of a key that is added again within one slide. All but keeping leave it one entry
 * there, whose time is the slide's first. Those that compute leave a missing value out, as
 * sdx_stats describes.
 */
typedef int32_t sdx_combine;
/** Every value is an entry of its own, with its exact time. */
#define SDX_COMBINE_KEEP 0
/** The sum. An integer that does not fit is SDX_ERR_LIMIT, and a double becomes infinite. */
#define SDX_COMBINE_SUM 1
/** The least value. */
#define SDX_COMBINE_MIN 2
/** The greatest value. */
#define SDX_COMBINE_MAX 3
/** The number of values. Walks and statistics give it as SDX_U64. */
#define SDX_COMBINE_COUNT 4
/** The mean of up to 2^32 - 1 values. Walks and statistics give it as SDX_F64. */
#define SDX_COMBINE_MEAN 5
/** The value that was added last. */
#define SDX_COMBINE_REPLACE 6

/** How a window gets rid of old slides. All ways give the same answers. */
typedef int32_t sdx_expiry;
/** Old data is dropped in whole pieces. */
#define SDX_EXPIRY_BULK 0
/**
 * One index, from which a slide is deleted as a range. The slide takes the key's top
 * 1 + ceil(log2(duration / slide)) bits, up to 32, and adding a key that uses those is
 * SDX_ERR_ARGUMENT. So a key_type of SDX_I64 or SDX_F64 is SDX_ERR_UNSUPPORTED. With
 * SDX_COMBINE_KEEP there is no such index, and this is the same as bulk.
 */
#define SDX_EXPIRY_INCREMENTAL 1
/**
 * As bulk, but freed on a helper thread, which blocks all signals and is joined by
 * sdx_window_free. In the child of a fork the window works on without it.
 */
#define SDX_EXPIRY_BACKGROUND 2

/** The options of sdx_window_create. */
typedef struct sdx_window_options {
  size_t struct_size;
  /** The most memory that the window may hold. The default is no cap. */
  size_t max_bytes;
  /** The type of the values that are added. The default is SDX_U64. */
  sdx_type value_type;
  /** The default is SDX_COMBINE_KEEP. */
  sdx_combine combine;
  /** The default is SDX_EXPIRY_BULK. */
  sdx_expiry expiry;
  /**
   * Keeps statistics for each group of keys that differ only in this many low bits, up to 64,
   * so that those of whole groups need no range search. For a compound key, give the widths
   * of the fields after the prefix, added up. The default keeps none. SDX_COMBINE_KEEP has no
   * need of them, and string keys cannot have them.
   */
  uint32_t group_bits;
  /**
   * Called once for each stored value: on replacement, expiry, clearing and freeing, or when it
   * has proved a stray. A value that was late, or whose addition failed, is still the caller's.
   * Any combination but SDX_COMBINE_KEEP and SDX_COMBINE_REPLACE is then SDX_ERR_UNSUPPORTED.
   * With SDX_EXPIRY_BACKGROUND it also runs on the helper thread, at any time until
   * sdx_window_free returns, and must not use the window.
   */
  sdx_destructor_fn destructor;
  void *destructor_context;
  /**
   * SDX_U64, which is the default, or SDX_TEXT for the calls whose names end in _string. A call
   * for the other kind of key is SDX_ERR_TYPE. SDX_I64 and SDX_F64 are as in sdx_ordered_options.
   */
  sdx_type key_type;
  /**
   * 1 makes sdx_window_advance the only call that moves time, so there are no strays. A value
   * that is ahead of it is stored, and is in the answer to any query whose times reach it.
   */
  uint32_t advance_only;
  /** 1 lets any threads read and change it at once. Each call is then atomic. */
  uint64_t shared;
} sdx_window_options;

/** What keys are ranked by. A NaN ranks above every number. */
typedef int32_t sdx_statistic;
/** The number of values. */
#define SDX_BY_COUNT 0
/** Their sum. */
#define SDX_BY_SUM 1
/** Their mean. */
#define SDX_BY_MEAN 2
/** The least of them. */
#define SDX_BY_MIN 3
/** The greatest of them. */
#define SDX_BY_MAX 4

/** Receives one entry of a window: its time, its key and its value. */
typedef int32_t (*sdx_window_entry_fn)(void *context, int64_t time, uint64_t key, uint64_t value);

/**
 * An entry's place in a walk of a window. Kept values can share a time and a key, and these two
 * then name the first of them. A page that ends among such values gives a position with another
 * key, to be passed back as it is.
 */
typedef struct sdx_window_position {
  int64_t time;
  uint64_t key;
} sdx_window_position;

/**
 * Makes an empty window on an ordered engine, which sdx_ordered_engine_name lists. slide is
 * positive, and duration is a positive multiple of it.
 */
sdx_status sdx_window_create(const char *engine, int64_t duration, int64_t slide,
                             const sdx_window_options *options, sdx_window **out);

/** Frees a window, and joins its helper thread if it has one. NULL is allowed. */
sdx_status sdx_window_free(sdx_window *window);

/** Sets *length to the number of entries. O(s log n). */
sdx_status sdx_window_length(const sdx_window *window, uint64_t *length);

/**
 * Sets *bytes to the memory that the window holds, which is what max_bytes caps. That includes
 * what is set aside after a leap in time, and what a helper thread has yet to free. O(1).
 */
sdx_status sdx_window_bytes(const sdx_window *window, size_t *bytes);

/** Sets *late to the number of values that have come too late. O(1). */
sdx_status sdx_window_late(const sdx_window *window, uint64_t *late);

/**
 * Sets *strays to the number of values that leapt past the whole window, after which the stream
 * fell back; see sdx_window_add. It falls again if the stream returns to them in time. O(1).
 */
sdx_status sdx_window_strays(const sdx_window *window, uint64_t *strays);

/**
 * Sets *first and *last to the times that the live slides cover, or gives SDX_NOT_FOUND if the
 * window has seen no time. Either output may be NULL. O(1).
 */
sdx_status sdx_window_span(const sdx_window *window, int64_t *first, int64_t *last);

/**
 * Reads what the window was made or loaded with. value_type is that of the values that are added.
 * Any output may be NULL.
 */
sdx_status sdx_window_settings(const sdx_window *window, int64_t *duration, int64_t *slide,
                               sdx_type *key_type, sdx_type *value_type, sdx_combine *combine);

/**
 * Adds a value, and moves the window forward to its time. If its slide has expired, the value is
 * counted and not stored: SDX_LATE. O(log n), and now and then a sort of up to 65,536 kept values.
 * A combined slide's first entry moves 24 bytes for each later slide that has entries.
 *
 * A time that leaps past the whole window is stored and answered from, but what it displaces is
 * only set aside, until 16 values in a row have followed the leap. Should the stream fall back
 * before then, the leap was a stray, and the window goes on as if it had never come. The very
 * first time counts as a leap.
 *
 * Up to an eighth of max_bytes is kept for leaps. At the cap the window moves first, and then gives
 * up what it has set aside, the oldest first, before it fails. So SDX_ERR_LIMIT may leave the window
 * moved. No other error does: after SDX_ERR_NO_MEMORY, call sdx_window_advance.
 */
sdx_status sdx_window_add(sdx_window *window, int64_t time, uint64_t key, uint64_t value);

/**
 * Adds count values with their times and keys, in order, as sdx_window_add does but faster, and
 * gives SDX_LATE if any was late. Sets *applied to how many were stored or late: after an error,
 * those before it. Sets late[i] to 1 for each that was late, and to 0 for the rest of the count.
 * Either output may be NULL.
 */
sdx_status sdx_window_add_batch(sdx_window *window, const int64_t *times, const uint64_t *keys,
                                const uint64_t *values, size_t count, uint8_t *late,
                                size_t *applied);

/**
 * Moves the window forward to time, and expires what that leaves behind, for good: this is never
 * taken for a stray. It never moves the window back. Needs no memory. The cost is that of freeing
 * the expired entries, however far it moves.
 */
sdx_status sdx_window_advance(sdx_window *window, int64_t time);

/** Expires every slide, and forgets the time and the counts of late values and strays. */
sdx_status sdx_window_clear(sdx_window *window);

/**
 * Sets *count to the number of entries in a range of times and keys. O(s log n) where values
 * are combined, and O(s log n + k) at worst where they are kept.
 */
sdx_status sdx_window_count(const sdx_window *window, int64_t first, int64_t last, uint64_t low,
                            uint64_t high, uint64_t *count);

/**
 * Computes statistics of the entries in a range of times and keys, all together. A wanted integer
 * sum that does not fit is SDX_ERR_LIMIT. O(s log n + k). Most kept values are not read: those of
 * all keys, of one key or of all times take O(s log n), but for the newest piece.
 *
 * With group_bits, a whole group counts as one entry in that cost. It is still searched for its
 * extremes once a repeated key has moved either inwards, and for everything once a sum of doubles
 * has met an infinity or needed over about 100 bits.
 */
sdx_status sdx_window_stats(const sdx_window *window, int64_t first, int64_t last, uint64_t low,
                            uint64_t high, sdx_stats_flags wanted, sdx_stats *stats);

/**
 * As sdx_window_stats, slide by slide. Reads the first time and the statistics of each slide that
 * has values in the range, oldest first, into times and stats, which each hold capacity items, and
 * sets *count to the number written. If slides remain, gives SDX_MORE and sets *next, which may be
 * NULL, to the next page's first. A slide whose sum does not fit ends the page before it, and is
 * SDX_ERR_LIMIT at the start of one.
 */
sdx_status sdx_window_read_stats(const sdx_window *window, int64_t first, int64_t last,
                                 uint64_t low, uint64_t high, sdx_stats_flags wanted,
                                 int64_t *times, sdx_stats *stats, size_t capacity, size_t *count,
                                 int64_t *next);

/** Computes the variance of the entries in a range of times and keys. O(s log n + k). */
sdx_status sdx_window_variance(const sdx_window *window, int64_t first, int64_t last, uint64_t low,
                               uint64_t high, sdx_variance *variance);

/**
 * Sets quantiles[i] to the exact quantile for each of count fractions from 0 to 1, or gives
 * SDX_NOT_FOUND if the range has no values. Between two values it is interpolated linearly, as
 * NumPy's default is. Missing values are left out. O(s log n + k).
 *
 * While it runs it takes 8 bytes for each value, which bytes and max_bytes do not count.
 */
sdx_status sdx_window_quantiles(const sdx_window *window, int64_t first, int64_t last, uint64_t low,
                                uint64_t high, const double *fractions, size_t count,
                                double *quantiles);

/**
 * Writes each key that has values in the range, ascending, with their statistics and variance, into
 * arrays that each hold capacity items. variances may be NULL, which halves the work. Sets *count
 * to the number of keys, and gives SDX_TRUNCATED if that is more. O(s log n + k), and a sort.
 *
 * Unless group_bits is 0, keys that differ only in that many low bits are taken together, and named
 * by the key with those bits clear. It need not be the option of that name.
 *
 * While it runs it takes up to 300 bytes for each key, which bytes and max_bytes do not count.
 */
sdx_status sdx_window_key_stats(const sdx_window *window, int64_t first, int64_t last, uint64_t low,
                                uint64_t high, uint32_t group_bits, sdx_stats_flags wanted,
                                uint64_t *keys, sdx_stats *stats, sdx_variance *variances,
                                size_t capacity, size_t *count);

/**
 * As sdx_window_key_stats, but writes the first capacity keys by a statistic: the highest first if
 * order is SDX_DESCENDING. Of those that tie, the lesser key comes first. Sets *count to the number
 * written.
 */
sdx_status sdx_window_top(const sdx_window *window, int64_t first, int64_t last, uint64_t low,
                          uint64_t high, uint32_t group_bits, sdx_statistic by, sdx_order order,
                          sdx_stats_flags wanted, uint64_t *keys, sdx_stats *stats,
                          sdx_variance *variances, size_t capacity, size_t *count);

/**
 * Calls visit for each entry in a range of times and keys. Slides come oldest first, and keys
 * ascend within each. A key's values there come by time, and then as they arrived. O(s log n + k),
 * where kept values pay the first part for each 256, and at worst a scan of the newest piece too.
 */
sdx_status sdx_window_range_map(const sdx_window *window, int64_t first, int64_t last, uint64_t low,
                                uint64_t high, sdx_window_entry_fn visit, void *context);

/**
 * Reads one page of what sdx_window_range_map visits into times, keys and values, which each hold
 * capacity items, and sets *count to the number written. The page starts at *from, or at the start
 * if that is NULL. If entries remain, gives SDX_MORE and sets *next, which may be NULL or the same
 * as from, to the first of them. The window may be changed between pages.
 */
sdx_status sdx_window_read(const sdx_window *window, int64_t first, int64_t last, uint64_t low,
                           uint64_t high, const sdx_window_position *from, int64_t *times,
                           uint64_t *keys, uint64_t *values, size_t capacity, size_t *count,
                           sdx_window_position *next);

/**
 * Saves a snapshot in a file. It has the time, the counters, and what a leap has set aside too. O(n).
 */
sdx_status sdx_window_save(const sdx_window *window, const char *path);

/** Gives write the bytes that sdx_window_save would put in a file. */
sdx_status sdx_window_save_to(const sdx_window *window, sdx_write_fn write, void *context);

/**
 * Makes a window from a snapshot, which goes on as the saved one would have. Only the last bits of a
 * sum of doubles may differ. The options' group_bits, if any, take the place of the snapshot's.
 */
sdx_status sdx_window_load(const char *engine, const char *path, const sdx_window_options *options,
                           sdx_window **out);

/** As sdx_window_load, with the bytes that read gives. */
sdx_status sdx_window_load_from(const char *engine, sdx_read_fn read, void *context,
                                const sdx_window_options *options, sdx_window **out);

/* ==== sdx_window with string keys ============================================================= */

/** Receives one entry of a window: its time, its key and its value. No NUL follows the key. */
typedef int32_t (*sdx_window_string_entry_fn)(void *context, int64_t time, const void *key,
                                              size_t key_length, uint64_t value);

/**
 * As sdx_window_add, for a window whose key_type is SDX_TEXT. A key is any bytes, up to
 * SDX_STRINGS_MAX_LENGTH. The window keeps its own copy, until the key's last entry goes.
 */
sdx_status sdx_window_add_string(sdx_window *window, int64_t time, const void *key,
                                 size_t key_length, uint64_t value);

/** As sdx_window_add_batch. The keys lie end to end in keys, and their lengths in lengths. */
sdx_status sdx_window_add_batch_string(sdx_window *window, const int64_t *times, const void *keys,
                                       const size_t *lengths, const uint64_t *values, size_t count,
                                       uint8_t *late, size_t *applied);

/**
 * As sdx_window_count. Here and below, a range of keys is as for sdx_strings, so sdx_bounds also
 * gives prefixes. One key, or all of them, costs what it does with numbers. Any other range costs
 * as much for each key in it, or else a read of all the entries of its times if that is less.
 */
sdx_status sdx_window_count_string(const sdx_window *window, int64_t first, int64_t last,
                                   const void *low, size_t low_length, const void *high,
                                   size_t high_length, sdx_bounds bounds, uint64_t *count);

/** As sdx_window_stats. */
sdx_status sdx_window_stats_string(const sdx_window *window, int64_t first, int64_t last,
                                   const void *low, size_t low_length, const void *high,
                                   size_t high_length, sdx_bounds bounds, sdx_stats_flags wanted,
                                   sdx_stats *stats);

/** As sdx_window_read_stats. */
sdx_status sdx_window_read_stats_string(const sdx_window *window, int64_t first, int64_t last,
                                        const void *low, size_t low_length, const void *high,
                                        size_t high_length, sdx_bounds bounds,
                                        sdx_stats_flags wanted, int64_t *times, sdx_stats *stats,
                                        size_t capacity, size_t *count, int64_t *next);

/** As sdx_window_variance. */
sdx_status sdx_window_variance_string(const sdx_window *window, int64_t first, int64_t last,
                                      const void *low, size_t low_length, const void *high,
                                      size_t high_length, sdx_bounds bounds,
                                      sdx_variance *variance);

/** As sdx_window_quantiles. */
sdx_status sdx_window_quantiles_string(const sdx_window *window, int64_t first, int64_t last,
                                       const void *low, size_t low_length, const void *high,
                                       size_t high_length, sdx_bounds bounds,
                                       const double *fractions, size_t count, double *quantiles);

/**
 * As sdx_window_key_stats. The keys go end to end into keys, as many whole ones as keys_capacity
 * bytes hold, and lengths holds capacity items. Sets *keys_length, which may be NULL, to the bytes
 * that all of them take. If either capacity is too small, that is SDX_TRUNCATED.
 */
sdx_status sdx_window_key_stats_string(const sdx_window *window, int64_t first, int64_t last,
                                       const void *low, size_t low_length, const void *high,
                                       size_t high_length, sdx_bounds bounds,
                                       sdx_stats_flags wanted, void *keys, size_t keys_capacity,
                                       size_t *lengths, sdx_stats *stats, sdx_variance *variances,
                                       size_t capacity, size_t *count, size_t *keys_length);

/**
 * As sdx_window_top, with the keys written as by sdx_window_key_stats_string. If keys_capacity is
 * too small for those that were chosen, that is SDX_TRUNCATED.
 */
sdx_status sdx_window_top_string(const sdx_window *window, int64_t first, int64_t last,
                                 const void *low, size_t low_length, const void *high,
                                 size_t high_length, sdx_bounds bounds, sdx_statistic by,
                                 sdx_order order, sdx_stats_flags wanted, void *keys,
                                 size_t keys_capacity, size_t *lengths, sdx_stats *stats,
                                 sdx_variance *variances, size_t capacity, size_t *count,
                                 size_t *keys_length);

/**
 * Calls visit for each entry in a range of times and keys. Keys ascend, and each one's values come
 * by time and then as they arrived. It costs what sdx_window_range_map does for each key.
 */
sdx_status sdx_window_range_map_string(const sdx_window *window, int64_t first, int64_t last,
                                       const void *low, size_t low_length, const void *high,
                                       size_t high_length, sdx_bounds bounds,
                                       sdx_window_string_entry_fn visit, void *context);

/**
 * Reads one page of what sdx_window_range_map_string visits, and sets *count to the number of entries
 * written. Their keys go end to end into keys, which holds keys_capacity bytes; times, lengths and
 * values each hold capacity items. If keys is too small for even the first, that is SDX_ERR_LIMIT.
 *
 * If entries remain, gives SDX_MORE and sets *next, which may be NULL or the same as from. The next
 * page takes that as from, and as low a copy of the last key read, without SDX_LOW_EXCLUDED. For
 * the first page, from is NULL. It applies to the key low alone, and with 0 as its key field it
 * names that key's first entry at or after its time. The window may be changed between pages.
 */
sdx_status sdx_window_read_string(const sdx_window *window, int64_t first, int64_t last,
                                  const void *low, size_t low_length, const void *high,
                                  size_t high_length, sdx_bounds bounds,
                                  const sdx_window_position *from, int64_t *times, void *keys,
                                  size_t keys_capacity, size_t *lengths, uint64_t *values,
                                  size_t capacity, size_t *count, sdx_window_position *next);

/* ==== sdx_predicates ========================================================================== */

/**
 * A predicate index: standing conditions on one attribute, each under an id of the caller's
 * choosing. A query gives each matching id once, in no promised order. Integers are compared
 * exactly; -0.0 equals 0.0; infinities are ordinary numbers; and a NaN value matches nothing. A
 * function for the other type than the index's gives SDX_ERR_TYPE. It holds up to 2^32 - 1
 * predicates.
 */
typedef struct sdx_predicates sdx_predicates;

/** The options of sdx_predicates_create. */
typedef struct sdx_predicates_options {
  size_t struct_size;
  /** The most memory that the index may hold. The default is no cap. */
  size_t max_bytes;
  /**
   * The values that the cei engine should expect, in the index's type, where low < high and both
   * are finite. Those outside get right answers too, by a scan. The default, both 0, is every
   * number. Other engines check and ignore the domain and the segment size.
   */
  sdx_number domain_low;
  sdx_number domain_high;
  /**
   * The length of the segments into which cei cuts that domain, of which there may be 65,536.
   * An integer is rounded up to a power of two. The default is a sixteenth of the domain.
   */
  sdx_number segment_size;
  /** 1 lets any threads read and change it at once. Each call is then atomic. */
  uint64_t shared;
} sdx_predicates_options;

/**
 * Sets *name to the name of a predicate engine, counting from 0, or gives SDX_NOT_FOUND after the
 * last. The first is the default. The text is static.
 */
sdx_status sdx_predicates_engine_name(size_t position, const char **name);

/** Makes an empty index for an attribute of type SDX_I64 or SDX_F64. */
sdx_status sdx_predicates_create(const char *engine, sdx_type type,
                                 const sdx_predicates_options *options, sdx_predicates **out);

/** Frees an index. NULL is allowed. */
sdx_status sdx_predicates_free(sdx_predicates *index);

/** Deletes every predicate and gives the memory back. */
sdx_status sdx_predicates_clear(sdx_predicates *index);

/** Sets *length to the number of predicates. O(1). */
sdx_status sdx_predicates_length(const sdx_predicates *index, uint64_t *length);

/** Sets *bytes to the memory that the index holds, which is what max_bytes caps. O(1). */
sdx_status sdx_predicates_bytes(const sdx_predicates *index, size_t *bytes);

/** Reads the type that the index was made or loaded with. The output may be NULL. */
sdx_status sdx_predicates_settings(const sdx_predicates *index, sdx_type *type);

/**
 * Writes the ids in use, in no promised order, and sets *count to their number. SDX_TRUNCATED if
 * that is more than capacity. O(k).
 */
sdx_status sdx_predicates_ids(const sdx_predicates *index, uint64_t *ids, size_t capacity,
                              size_t *count);

/** Deletes the predicate that has an id, or gives SDX_NOT_FOUND. O(log n). */
sdx_status sdx_predicates_delete(sdx_predicates *index, uint64_t id);

/**
 * Deletes count ids, faster than one by one, and sets *deleted, which may be NULL, to how many of
 * them were in use. SDX_OK either way. O(k log n).
 */
sdx_status sdx_predicates_delete_batch(sdx_predicates *index, const uint64_t *ids, size_t count,
                                       uint64_t *deleted);

/**
 * Stores a predicate under an id, or gives SDX_EXISTS if the id is in use. An operator with one
 * bound ignores b. A NaN bound, or a > b, is SDX_ERR_ARGUMENT. A predicate that nothing satisfies
 * is stored, and never matches. O(log n).
 */
sdx_status sdx_predicates_insert_i64(sdx_predicates *index, uint64_t id, sdx_op op, int64_t a,
                                     int64_t b);

/** As sdx_predicates_insert_i64, for doubles. */
sdx_status sdx_predicates_insert_f64(sdx_predicates *index, uint64_t id, sdx_op op, double a,
                                     double b);

/**
 * Stores a predicate in place of any that has its id, in one step. Gives SDX_EXISTS if there was one,
 * and SDX_OK if not. After any error the old one stays. O(log n).
 */
sdx_status sdx_predicates_replace_i64(sdx_predicates *index, uint64_t id, sdx_op op, int64_t a,
                                      int64_t b);

/** As sdx_predicates_replace_i64, for doubles. */
sdx_status sdx_predicates_replace_f64(sdx_predicates *index, uint64_t id, sdx_op op, double a,
                                      double b);

/**
 * Inserts count predicates in order, and stops at the first that gives SDX_EXISTS or an error,
 * with that status. Sets *applied, which may be NULL, to how many were stored. O(k log n).
 */
sdx_status sdx_predicates_insert_batch_i64(sdx_predicates *index, const uint64_t *ids,
                                           const sdx_op *ops, const int64_t *a, const int64_t *b,
                                           size_t count, size_t *applied);

/** As sdx_predicates_insert_batch_i64, for doubles. */
sdx_status sdx_predicates_insert_batch_f64(sdx_predicates *index, const uint64_t *ids,
                                           const sdx_op *ops, const double *a, const double *b,
                                           size_t count, size_t *applied);

/**
 * Reads a predicate back as it was inserted, or gives SDX_NOT_FOUND. For an operator with one
 * bound, *b is 0. Any output may be NULL. O(1).
 */
sdx_status sdx_predicates_get_i64(const sdx_predicates *index, uint64_t id, sdx_op *op, int64_t *a,
                                  int64_t *b);

/** As sdx_predicates_get_i64, for doubles. */
sdx_status sdx_predicates_get_f64(const sdx_predicates *index, uint64_t id, sdx_op *op, double *a,
                                  double *b);

/** Calls visit with runs of the ids whose predicates x satisfies. O(log n + k). */
sdx_status sdx_predicates_match_i64(const sdx_predicates *index, int64_t x, sdx_ids_fn visit,
                                    void *context);

/** As sdx_predicates_match_i64, for doubles. */
sdx_status sdx_predicates_match_f64(const sdx_predicates *index, double x, sdx_ids_fn visit,
                                    void *context);

/**
 * Writes the ids whose predicates x satisfies, and sets *count to their number. SDX_TRUNCATED if
 * that is more than capacity. O(log n + k).
 */
sdx_status sdx_predicates_match_into_i64(const sdx_predicates *index, int64_t x, uint64_t *ids,
                                         size_t capacity, size_t *count);

/** As sdx_predicates_match_into_i64, for doubles. */
sdx_status sdx_predicates_match_into_f64(const sdx_predicates *index, double x, uint64_t *ids,
                                         size_t capacity, size_t *count);

/**
 * Matches count values, faster than one by one. offsets holds count + 1 items: the ids for
 * values[i] are ids[offsets[i]] up to but not including ids[offsets[i + 1]]. If offsets[count] is
 * more than capacity, gives SDX_TRUNCATED; ids is filled, and the offsets are still the full ones.
 * O(count log n + k).
 */
sdx_status sdx_predicates_match_batch_i64(const sdx_predicates *index, const int64_t *values,
                                          size_t count, uint64_t *ids, size_t capacity,
                                          size_t *offsets);

/** As sdx_predicates_match_batch_i64, for doubles. */
sdx_status sdx_predicates_match_batch_f64(const sdx_predicates *index, const double *values,
                                          size_t count, uint64_t *ids, size_t capacity,
                                          size_t *offsets);

/**
 * Sets *count to the number of predicates that x satisfies. Long runs of ids are counted without
 * being read: O(log n + k / 2000).
 */
sdx_status sdx_predicates_count_i64(const sdx_predicates *index, int64_t x, uint64_t *count);

/** As sdx_predicates_count_i64, for doubles. */
sdx_status sdx_predicates_count_f64(const sdx_predicates *index, double x, uint64_t *count);

/**
 * Calls visit with runs of the ids whose predicates some x in a range satisfies. A NaN end is
 * SDX_ERR_ARGUMENT. O(log n + k).
 */
sdx_status sdx_predicates_range_map_i64(const sdx_predicates *index, int64_t low, int64_t high,
                                        sdx_ids_fn visit, void *context);

/** As sdx_predicates_range_map_i64, for doubles. */
sdx_status sdx_predicates_range_map_f64(const sdx_predicates *index, double low, double high,
                                        sdx_ids_fn visit, void *context);

/**
 * Writes the ids that sdx_predicates_range_map_i64 visits, and sets *count to their number.
 * SDX_TRUNCATED if that is more than capacity. O(log n + k).
 */
sdx_status sdx_predicates_range_into_i64(const sdx_predicates *index, int64_t low, int64_t high,
                                         uint64_t *ids, size_t capacity, size_t *count);

/** As sdx_predicates_range_into_i64, for doubles. */
sdx_status sdx_predicates_range_into_f64(const sdx_predicates *index, double low, double high,
                                         uint64_t *ids, size_t capacity, size_t *count);

/** Saves a snapshot in a file. O(n). */
sdx_status sdx_predicates_save(const sdx_predicates *index, const char *path);

/** Gives write the bytes that sdx_predicates_save would put in a file. */
sdx_status sdx_predicates_save_to(const sdx_predicates *index, sdx_write_fn write, void *context);

/**
 * Makes an index from a snapshot. A domain in the options is in the snapshot's type. O(n log n).
 */
sdx_status sdx_predicates_load(const char *engine, const char *path,
                               const sdx_predicates_options *options, sdx_predicates **out);

/** As sdx_predicates_load, with the bytes that read gives. */
sdx_status sdx_predicates_load_from(const char *engine, sdx_read_fn read, void *context,
                                    const sdx_predicates_options *options, sdx_predicates **out);

/* ==== sdx_rules =============================================================================== */

/**
 * A set of rules: standing SQL conditions on many attributes, each under an id of the caller's
 * choosing, such as "symbol = 'ACME' AND price BETWEEN 90 AND 110". A rule is what
 * may follow WHERE: comparisons, BETWEEN, IN, IS, LIKE and GLOB, arithmetic, CASE, CAST and a few
 * functions, under AND, OR and NOT. Its meaning is SQLite's, and PostgreSQL's for times, for networks
 * (ip <<= '10.0.0.0/8') and for lists ('a' = ANY(tags), && and @>). A missing value or NaN is NULL,
 * and a rule matches only when it is true. Text is never taken for a number without a CAST.
 * docs/rule-language.md has it all. A match gives each id once, in no promised order. It allocates
 * only for a very large event, and can then give SDX_ERR_NO_MEMORY. It holds up to 32 GiB of rules.
 */
typedef struct sdx_rules sdx_rules;

/** The most attributes in a schema. */
#define SDX_RULES_MAX_ATTRIBUTES 1024
/** The most bytes in a rule or a schema. */
#define SDX_RULES_MAX_LENGTH 67108864
/** The most conditions in a rule. An IN list is one condition, however long. */
#define SDX_RULES_MAX_CONDITIONS 1000000
/** The most parentheses that may be open at once in a rule, and objects and arrays in JSON. */
#define SDX_RULES_MAX_NESTING 64

/** The options of sdx_rules_create. */
typedef struct sdx_rules_options {
  size_t struct_size;
  /** The most memory that the rules may hold. The default is no cap. */
  size_t max_bytes;
  /** 1 lets any threads read and change it at once. Each call is then atomic. */
  uint64_t shared;
} sdx_rules_options;

/**
 * The value of one attribute in one event. All zeros is a missing value, and so is NaN. An integer
 * for a REAL attribute becomes the nearest double, and a whole double for an INTEGER attribute
 * becomes an integer. The integers 0 and 1 will do for a BOOLEAN, and times and addresses may be
 * given as text. Any other mismatch is SDX_ERR_TYPE.
 */
typedef struct sdx_rules_value {
  /** Any but SDX_U64. A list is SDX_LIST, with or without the type of its members. */
  sdx_type type;
  /** f64 for SDX_F64. i64 for SDX_I64, SDX_TIMESTAMP and SDX_BOOL, where any but 0 is true. */
  sdx_number number;
  /**
   * For SDX_TEXT: any bytes, with no NUL needed after them. For SDX_INET: 4 or 16 bytes in
   * network order. For SDX_LIST: an array of sdx_rules_value, cast to this type.
   */
  const char *text;
  /** How many bytes, or members, text has. */
  size_t text_length;
} sdx_rules_value;

/**
 * The values of one attribute in row_count events, each read as an sdx_rules_value is. All zeros
 * is an attribute that is missing in every event.
 */
typedef struct sdx_rules_column {
  /** SDX_NULL, SDX_I64, SDX_F64, SDX_TIMESTAMP or SDX_TEXT. A batch with lists needs Arrow. */
  sdx_type type;
  /** An int64_t or a double for each event, or the bytes of all the texts. */
  const void *values;
  /**
   * For SDX_TEXT: row_count + 1 positions in values, which never decrease. The text of event i
   * is from offsets[i] up to but not including offsets[i + 1].
   */
  const size_t *offsets;
  /** NULL, or a byte for each event. Where it is not 0, the value is missing. */
  const uint8_t *nulls;
} sdx_rules_column;

/**
 * Makes an empty set for a schema in UTF-8, such as "symbol TEXT, price REAL, volume INTEGER". A
 * fault in it is SDX_ERR_SYNTAX, whose cause starts "at offset N:", counting bytes from 0. There is
 * one engine, "tree".
 */
sdx_status sdx_rules_create(const char *engine, const char *schema,
                            const sdx_rules_options *options, sdx_rules **out);

/** Frees a set of rules. NULL is allowed. */
sdx_status sdx_rules_free(sdx_rules *rules);

/** Deletes every rule and gives the memory back. */
sdx_status sdx_rules_clear(sdx_rules *rules);

/** Sets *length to the number of rules. O(1). */
sdx_status sdx_rules_length(const sdx_rules *rules, uint64_t *length);

/** Sets *bytes to the memory that the rules hold, which is what max_bytes caps. O(1). */
sdx_status sdx_rules_bytes(const sdx_rules *rules, size_t *bytes);

/**
 * Reads the name and type of an attribute, counting from 0, or gives SDX_NOT_FOUND after the
 * last. INTEGER is SDX_I64, REAL is SDX_F64, BOOLEAN is SDX_BOOL, and each other type has a
 * constant of its own name. The name has no quotes, and lasts as long as the handle. Either output
 * may be NULL. O(1).
 */
sdx_status sdx_rules_attribute(const sdx_rules *rules, size_t position, const char **name,
                               sdx_type *type);

/**
 * Sets *position to where an attribute stands in the schema, or gives SDX_NOT_FOUND. The name has
 * no quotes, and ASCII case is ignored.
 */
sdx_status sdx_rules_attribute_position(const sdx_rules *rules, const char *name, size_t *position);

/**
 * Adds one attribute, such as "b REAL", to the end of the schema, and sets *position, which may be
 * NULL, to where it stands. No rule is touched. An event may leave it out, and then has NULL for it.
 * A name that is in use is SDX_ERR_SYNTAX. So are TRUE, FALSE, CASE and DISTINCT, since the stored
 * rules may have them as words of SQL. O(1).
 */
sdx_status sdx_rules_add_attribute(sdx_rules *rules, const char *declaration, size_t *position);

/**
 * Stores a rule under an id, or gives SDX_EXISTS if the id is in use. Bad grammar or an unknown
 * name is SDX_ERR_SYNTAX, a literal or operator that does not suit its attribute is SDX_ERR_TYPE,
 * and passing an SDX_RULES_MAX_ limit is SDX_ERR_LIMIT. The cause starts "at offset N:", counting
 * bytes from 0. The time follows the length of the text, and the log of the number of rules.
 */
sdx_status sdx_rules_insert(sdx_rules *rules, uint64_t id, const char *text);

/**
 * Stores a rule in place of any that has its id, in one step. Gives SDX_EXISTS if there was one, and
 * SDX_OK if not. The errors are those of sdx_rules_insert, and after any of them the old rule stays.
 * For a moment both take memory.
 */
sdx_status sdx_rules_replace(sdx_rules *rules, uint64_t id, const char *text);

/**
 * Reads a rule back as it was inserted, or gives SDX_NOT_FOUND. Sets *length to its bytes, not
 * counting a NUL. As snprintf does, writes what fits of it and a NUL, unless capacity is 0.
 * SDX_TRUNCATED unless capacity is more than *length.
 */
sdx_status sdx_rules_get(const sdx_rules *rules, uint64_t id, char *text, size_t capacity,
                         size_t *length);

/**
 * Writes the ids in use, in no promised order, and sets *count to their number. SDX_TRUNCATED if
 * that is more than capacity. O(k).
 */
sdx_status sdx_rules_ids(const sdx_rules *rules, uint64_t *ids, size_t capacity, size_t *count);

/** Deletes the rule that has an id, or gives SDX_NOT_FOUND. The time follows the rule's length. */
sdx_status sdx_rules_delete(sdx_rules *rules, uint64_t id);

/**
 * Inserts count rules in order, and stops at the first that gives SDX_EXISTS or an error, with
 * that status. Sets *applied, which may be NULL, to how many were stored.
 */
sdx_status sdx_rules_insert_batch(sdx_rules *rules, const uint64_t *ids, const char *const *texts,
                                  size_t count, size_t *applied);

/**
 * Deletes count ids, and sets *deleted, which may be NULL, to how many of them were in use.
 * SDX_OK either way.
 */
sdx_status sdx_rules_delete_batch(sdx_rules *rules, const uint64_t *ids, size_t count,
                                  uint64_t *deleted);

/**
 * Calls visit with runs of the ids of the rules that are true of an event. values holds one for
 * each attribute, in the order of the schema. It may stop short of those that were added, which are
 * then NULL; any other value_count is SDX_ERR_ARGUMENT. The time follows the number of rules that
 * match, or nearly do.
 */
sdx_status sdx_rules_match(const sdx_rules *rules, const sdx_rules_value *values,
                           size_t value_count, sdx_ids_fn visit, void *context);

/**
 * Writes the ids that sdx_rules_match visits, and sets *count to their number. SDX_TRUNCATED if
 * that is more than capacity.
 */
sdx_status sdx_rules_match_into(const sdx_rules *rules, const sdx_rules_value *values,
                                size_t value_count, uint64_t *ids, size_t capacity, size_t *count);

/**
 * Matches row_count events, given as a column for each value that sdx_rules_match takes.
 * offsets holds row_count + 1 items: the ids for event i are ids[offsets[i]] up to but not
 * including ids[offsets[i + 1]]. If offsets[row_count] is more than capacity, gives SDX_TRUNCATED;
 * ids is filled, and the offsets are still the full ones. The cause of an error names the
 * attribute and the row.
 */
sdx_status sdx_rules_match_batch(const sdx_rules *rules, const sdx_rules_column *columns,
                                 size_t column_count, size_t row_count, uint64_t *ids,
                                 size_t capacity, size_t *offsets);

/**
 * As sdx_rules_match, for an event that is one JSON object of length bytes, with no NUL needed
 * after them. A dotted name reaches into nested objects, other fields are skipped, and null or no
 * field is NULL. Times and addresses are strings, and lists are arrays. Malformed JSON is
 * SDX_ERR_SYNTAX, and nesting past SDX_RULES_MAX_NESTING is SDX_ERR_LIMIT; the cause starts
 * "at offset N:". A value that does not suit its attribute is SDX_ERR_TYPE, whose cause names that.
 * After an error, visit has not been called.
 */
sdx_status sdx_rules_match_json(const sdx_rules *rules, const char *json, size_t length,
                                sdx_ids_fn visit, void *context);

/**
 * Writes the ids that sdx_rules_match_json visits, and sets *count to their number. SDX_TRUNCATED
 * if that is more than capacity.
 */
sdx_status sdx_rules_match_json_into(const sdx_rules *rules, const char *json, size_t length,
                                     uint64_t *ids, size_t capacity, size_t *count);

/**
 * As sdx_rules_match_batch, for a struct array in the Arrow C data interface, such as a record
 * batch. offsets holds array->length + 1 items. The batch is read in place, and is still yours to
 * release. Columns are found by name, as the fields of JSON are: a dotted name reaches into nested
 * structs, other columns are skipped, and an attribute with no column is NULL. docs/events.md has
 * the formats. One that cannot suit its attribute is SDX_ERR_TYPE, even with no rows, and so is a
 * value that does not. A released or inconsistent batch is SDX_ERR_ARGUMENT, and so are two columns
 * for one attribute. Nesting past SDX_RULES_MAX_NESTING is SDX_ERR_LIMIT. Arrow does not state the
 * sizes of buffers, so they must be as large as the lengths and the last offsets imply.
 */
sdx_status sdx_rules_match_arrow(const sdx_rules *rules, const struct ArrowSchema *schema,
                                 const struct ArrowArray *array, uint64_t *ids, size_t capacity,
                                 size_t *offsets);

/** Saves a snapshot in a file. It has the schema and the text of each rule. O(n). */
sdx_status sdx_rules_save(const sdx_rules *rules, const char *path);

/** Gives write the bytes that sdx_rules_save would put in a file. */
sdx_status sdx_rules_save_to(const sdx_rules *rules, sdx_write_fn write, void *context);

/** Makes a set of rules from a snapshot, in the time that inserting them takes. */
sdx_status sdx_rules_load(const char *engine, const char *path, const sdx_rules_options *options,
                          sdx_rules **out);

/** As sdx_rules_load, with the bytes that read gives. */
sdx_status sdx_rules_load_from(const char *engine, sdx_read_fn read, void *context,
                               const sdx_rules_options *options, sdx_rules **out);

/* ==== sdx_compound ============================================================================ */

/**
 * The layout of a compound key: unsigned fields in one uint64_t key that sorts as the fields do.
 * It never changes, so any number of threads may use it. Each call is O(fields).
 */
typedef struct sdx_compound sdx_compound;

/**
 * Makes a layout of count fields from their widths in bits, most significant first. The widths
 * are positive and add up to 64 at most, and the last field takes the key's lowest bits. Errors
 * name a field by its position from 0 and by its name, of up to 31 bytes. names may be NULL.
 */
sdx_status sdx_compound_create(const char *const *names, const uint32_t *widths, size_t count,
                               sdx_compound **out);

/** Frees a layout. NULL is allowed. */
sdx_status sdx_compound_free(sdx_compound *layout);

/**
 * Sets *key to the key with these fields. count is the layout's number of fields. One that does
 * not fit its width is SDX_ERR_ARGUMENT, and the cause names it.
 */
sdx_status sdx_compound_pack(const sdx_compound *layout, const uint64_t *fields, size_t count,
                             uint64_t *key);

/**
 * Writes the fields of a key. count is the layout's number of fields. A key wider than the layout
 * is SDX_ERR_ARGUMENT.
 */
sdx_status sdx_compound_unpack(const sdx_compound *layout, uint64_t key, uint64_t *fields,
                               size_t count);

/**
 * Sets *low and *high to the range of the keys whose first count fields are prefix. A field that
 * does not fit its width is SDX_ERR_ARGUMENT, and the cause names it.
 */
sdx_status sdx_compound_range(const sdx_compound *layout, const uint64_t *prefix, size_t count,
                              uint64_t *low, uint64_t *high);

/* ==== sdx_plugin ============================================================================== */

/** The version of sdx_plugin that this header describes. Later libraries will accept it too. */
#define SDX_PLUGIN_VERSION 1

/**
 * An ordered engine supplied by the caller: a sorted map in which every key and value is usable.
 * The library derives every other sdx_ordered call from these functions. A shared object offers
 * one by exporting "const sdx_plugin *sdx_plugin_init(void)", which may return NULL to refuse.
 *
 * Any number of threads may be in get, range_map and bytes on one index at once, so those
 * must not change it. The other functions have the index to themselves. Separate indexes are used
 * in parallel, and an index may be used and destroyed on any thread. No function may jump or throw
 * out.
 */
typedef struct sdx_plugin {
  /** SDX_PLUGIN_VERSION. */
  uint32_t version;
  /** The engine's name: 1 to 63 ASCII letters, digits, hyphens, underscores and dots. */
  const char *name;
  /** Returns an empty index, or NULL if there is no memory. */
  void *(*create)(void);
  /** Frees an index and all that it holds. */
  void (*destroy)(void *index);
  /**
   * Stores a value. Returns 0 if the key is new, or 1 with the replaced value in *old, or -1
   * with nothing changed if there is no memory.
   */
  int32_t (*insert)(void *index, uint64_t key, uint64_t value, uint64_t *old);
  /** Returns 1 with the key's value in *value, or 0 if the key is absent. */
  int32_t (*get)(const void *index, uint64_t key, uint64_t *value);
  /** Deletes a key. Returns 1 with its value in *old, or 0 if it is absent. It cannot fail. */
  int32_t (*remove)(void *index, uint64_t key, uint64_t *old);
  /**
   * Calls visit on each entry from low to high, both included, in ascending order, until
   * it returns non-zero. It does so on the calling thread, before it returns itself. Always
   * low <= high, and visit never calls the plug-in.
   */
  void (*range_map)(const void *index, uint64_t low, uint64_t high,
                    int32_t (*visit)(void *context, uint64_t key, uint64_t value), void *context);
  /**
   * Returns the memory that an index holds, in constant time. sdx_ordered_bytes and the
   * memory cap go by this. It may be NULL, and then each key counts as 16 bytes.
   */
  size_t (*bytes)(const void *index);
} sdx_plugin;

/**
 * Adds an ordered engine, for all threads and for the life of the process. The struct and its
 * name are copied; the functions must never be unloaded. A wrong version, an absent function, or
 * a name that is invalid or taken is SDX_ERR_PLUGIN.
 */
sdx_status sdx_plugin_register(const sdx_plugin *plugin);

/**
 * Loads a shared object, which runs its code, and registers what its sdx_plugin_init returns.
 * Sets *name, which may be NULL, to the engine's name, as static text. The path is UTF-8. One with no
 * slash is searched for by a dlopen from this library: in the program's RPATH, LD_LIBRARY_PATH and
 * the system's folders, and in the program's RUNPATH only if it is linked with libstreamdex.a.
 * A file that cannot be loaded, a missing symbol and whatever sdx_plugin_register refuses are
 * SDX_ERR_PLUGIN. A file once loaded stays loaded, even if it is refused.
 */
sdx_status sdx_plugin_load(const char *path, const char **name);

#ifdef __cplusplus
} // extern "C"
#endif

#endif

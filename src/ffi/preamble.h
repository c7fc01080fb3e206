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

/*
 * streamdex: in-memory indexes for data streams. Generated from the Rust source; do not edit.
 *
 * Types come first, then constants, then the functions of each handle in turn:
 *
 *   sdx_ordered_*      uint64_t keys in order      sdx_window_*       keys over a sliding window
 *   sdx_strings_*      byte-string keys in order   sdx_predicates_*   conditions on one attribute
 *   sdx_plugin_*       ordered engines of your own sdx_rules_*        SQL conditions on many
 *   sdx_compound_*     keys made of fields
 *
 * These rules hold for every function, and are not repeated below.
 *
 * Statuses   0 is success, above 0 an ordinary outcome, and below 0 an error whose cause
 *            sdx_last_error() names. A failed call changes nothing and writes no output, except
 *            that a batch says how many items it applied and a create sets *out to NULL.
 *            SDX_NOT_FOUND writes no output either.
 * Pointers   NULL is SDX_ERR_ARGUMENT unless it is said to be allowed. An array of no items may be
 *            NULL. Outputs must not overlap each other or an input. Nothing is kept after a call
 *            returns, except a destructor and its context.
 * Options    Zero the struct, set struct_size to its sizeof, and set what you need. A zero field,
 *            a NULL struct and a NULL engine name all mean the default.
 * Ranges     Both ends are included, and low > high is an empty range.
 * Buffers    A _read gives one page of a walk, and SDX_MORE if it can be resumed. An _into gives a
 *            whole answer, or as much as fits with the full count and SDX_TRUNCATED.
 * Memory     A change can give SDX_ERR_NO_MEMORY, or SDX_ERR_LIMIT at the handle's max_bytes.
 *            Deleting, clearing and freeing need no memory.
 * Callbacks  Return non-zero to stop the walk, which then gives SDX_STOPPED. A callback may read
 *            the handle that it is walking; changing or freeing it gives SDX_ERR_BUSY. From a
 *            destructor, every call on its handle gives SDX_ERR_BUSY. Never longjmp or throw out
 *            of either. Arrays passed to a callback last until it returns.
 * Threads    A handle serves any number of readers (calls that take it as const) or one writer at
 *            a time. It takes no lock. Separate handles share nothing.
 * Bugs       A bug in the library gives SDX_ERR_INTERNAL. If the call was a change, the handle
 *            then refuses everything but its free.
 *
 * In the costs, n is the number of items in the handle and k the number that a call touches. They
 * are those of the default engines.
 */

/*
 * Standing SQL conditions on a stream of trades.
 *
 *     cc -Iinclude bindings/c/rules.c -Ltarget/release -lstreamdex -Wl,-rpath,target/release
 */
#define _POSIX_C_SOURCE 200809L
#include <inttypes.h>

#include "sample.h"

enum { SYMBOL, PRICE, VOLUME, ATTRIBUTES };

static int32_t print_rules(void *rules, const uint64_t *ids, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char text[100];
        size_t length;
        must(sdx_rules_get(rules, ids[i], text, sizeof text, &length)); /* reading is allowed here */
        printf("  rule %" PRIu64 ": %s\n", ids[i], text);
    }
    return 0;
}

static void match_one_trade(sdx_rules *rules, const char *symbol, double price) {
    /* The volume is left as zeros, which is NULL. */
    sdx_rules_value trade[ATTRIBUTES] = {
        [SYMBOL] = {.type = SDX_TEXT, .text = symbol, .text_length = strlen(symbol)},
        [PRICE] = {.type = SDX_F64, .number.f64 = price},
    };
    printf("%s at %g, volume unknown\n", symbol, price);
    must(sdx_rules_match(rules, trade, ATTRIBUTES, print_rules, rules));
}

static void match_columns(const sdx_rules *rules) {
    enum { ROWS = 3, CAPACITY = 16 };
    const size_t symbol_offsets[ROWS + 1] = {0, 4, 8, 14};
    const double prices[ROWS] = {99.5, 120, 3.25};
    const int64_t volumes[ROWS] = {2500, 10, 800};
    const sdx_rules_column trades[ATTRIBUTES] = {
        [SYMBOL] = {.type = SDX_TEXT, .values = "ACMEACMEGLOBEX", .offsets = symbol_offsets},
        [PRICE] = {.type = SDX_F64, .values = prices},
        [VOLUME] = {.type = SDX_I64, .values = volumes},
    };
    uint64_t ids[CAPACITY];
    size_t offsets[ROWS + 1];
    if (gave(SDX_TRUNCATED,
             sdx_rules_match_batch(rules, trades, ATTRIBUTES, ROWS, ids, CAPACITY, offsets)))
        die("room for %zu ids is needed", offsets[ROWS]);
    for (int row = 0; row < ROWS; row++) {
        printf("row %d:", row);
        for (size_t i = offsets[row]; i < offsets[row + 1]; i++) printf(" %" PRIu64, ids[i]);
        printf("\n");
    }
}

int main(void) {
    sdx_rules *rules;
    must(sdx_rules_create(NULL, "symbol TEXT, price REAL, volume INTEGER", NULL, &rules));
    must(sdx_rules_insert(rules, 1, "symbol = 'ACME' AND price BETWEEN 90 AND 110 AND volume > 1000"));
    must(sdx_rules_insert(rules, 2, "symbol IN ('GLOBEX', 'INITECH') AND (price < 5 OR price > 500)"));
    must(sdx_rules_insert(rules, 3, "volume IS NULL"));
    if (gave(SDX_ERR_SYNTAX, sdx_rules_insert(rules, 4, "price > 10 AND volum < 5")))
        printf("rule 4 was refused: %s\n", sdx_last_error());

    match_one_trade(rules, "ACME", 100);
    must(sdx_rules_delete(rules, 3));
    match_columns(rules);
    flush_output();
    must(sdx_rules_free(rules));
    return 0;
}

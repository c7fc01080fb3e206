/*
 * An alerting service. Two threads match trades while the main thread edits the rules. It then saves
 * the rules and a window of alerts in the folder that it is given, and the next run resumes from them.
 */
#define _POSIX_C_SOURCE 200809L
#include <inttypes.h>
#include <pthread.h>
#include <unistd.h>

#include "sample.h"

#define RULES_FILE "rules.sdx"
#define ALERTS_FILE "alerts.sdx"

enum { WORKERS = 2, TRADES_EACH = 20000, EDITS = 1000 };
enum { HIGH_PRICE = 17 }; /* the id of a rule */
enum { RUNS_KEPT = 3 };   /* time is counted in runs, so that the output repeats */

typedef struct {
    sdx_rules *rules;
    sdx_window *alerts; /* a count for each run and rule */
    int64_t run;
} service;

/* Only a missing snapshot means a fresh start. To go on past a damaged one would overwrite it. */
static sdx_rules *open_rules(void) {
    const sdx_rules_options options = {.struct_size = sizeof options, .shared = 1};
    sdx_rules *rules;
    if (gave(SDX_ERR_NO_FILE, sdx_rules_load(NULL, RULES_FILE, &options, &rules))) {
        must(sdx_rules_create(NULL, "price REAL", &options, &rules));
        must(sdx_rules_insert(rules, HIGH_PRICE, "price > 90"));
    }
    return rules;
}

static sdx_window *open_alerts(void) {
    const sdx_window_options options = {
        .struct_size = sizeof options, .combine = SDX_COMBINE_SUM, .shared = 1};
    sdx_window *alerts;
    if (gave(SDX_ERR_NO_FILE, sdx_window_load(NULL, ALERTS_FILE, &options, &alerts)))
        must(sdx_window_create(NULL, RUNS_KEPT, 1, &options, &alerts));
    return alerts;
}

static int32_t count_alerts(void *context, const uint64_t *ids, size_t count) {
    const service *self = context;
    for (size_t i = 0; i < count; i++) must(sdx_window_add(self->alerts, self->run, ids[i], 1));
    return 0;
}

/* One trade in ten is at 100, and the rest are at 90 or less. A worker knows only of the price. */
static void *match_trades(void *context) {
    const service *self = context;
    for (int i = 0; i < TRADES_EACH; i++) {
        const sdx_rules_value price = {.type = SDX_F64, .number.f64 = 10 * (1 + i % 10)};
        must(sdx_rules_match(self->rules, &price, 1, count_alerts, context));
    }
    return NULL;
}

/* Every form of the rule matches the trades at 100, so none of them is missed or counted twice. */
static void edit_rules(sdx_rules *rules) {
    size_t position;
    if (gave(SDX_NOT_FOUND, sdx_rules_attribute_position(rules, "venue", &position))) {
        must(sdx_rules_add_attribute(rules, "venue TEXT", NULL));
        printf("added the attribute venue\n");
    }
    for (int edit = 0; edit < EDITS; edit++) {
        char text[64];
        snprintf(text, sizeof text, "price > %d OR venue = 'XOFF'", 90 + edit % 10);
        gave(SDX_EXISTS, sdx_rules_replace(rules, HIGH_PRICE, text));
    }
    if (gave(SDX_ERR_SYNTAX, sdx_rules_replace(rules, HIGH_PRICE, "prize > 95")))
        printf("an edit was refused: %s\n", sdx_last_error());
}

static void print_rule(const sdx_rules *rules) {
    char text[64];
    size_t length;
    must(sdx_rules_get(rules, HIGH_PRICE, text, sizeof text, &length));
    printf("rule %d is %s\n", HIGH_PRICE, text);
}

static int32_t print_alerts(void *unused, int64_t run, uint64_t id, uint64_t count) {
    (void)unused;
    printf("run %" PRId64 ": %" PRIu64 " alerts from rule %" PRIu64 "\n", run, count, id);
    return 0;
}

int main(int argc, char **argv) {
    if (argc != 2) die("usage: service FOLDER");
    if (chdir(argv[1]) != 0) die("%s: %s", argv[1], strerror(errno));

    service self = {.rules = open_rules(), .alerts = open_alerts()};
    int64_t last_run = 0;
    if (gave(SDX_NOT_FOUND, sdx_window_span(self.alerts, NULL, &last_run))) printf("starting afresh\n");
    else printf("resuming after run %" PRId64 "\n", last_run);
    self.run = last_run + 1;
    print_rule(self.rules);

    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        if (pthread_create(&workers[i], NULL, match_trades, &self) != 0) die("cannot start a thread");
    edit_rules(self.rules);
    must(sdx_rules_save(self.rules, RULES_FILE)); /* matching goes on meanwhile */
    for (int i = 0; i < WORKERS; i++) pthread_join(workers[i], NULL);
    must(sdx_window_save(self.alerts, ALERTS_FILE));

    must(sdx_window_range_map(self.alerts, INT64_MIN, INT64_MAX, 0, UINT64_MAX, print_alerts, NULL));
    flush_output();
    must(sdx_window_free(self.alerts));
    must(sdx_rules_free(self.rules));
    return 0;
}

/*
 * Keeps each host's latest readings in a window, and matches their statistics against rules.
 *
 *     monitor [-d DURATION] RULES [READINGS]
 *
 * RULES has lines like "17 mean > 80 AND count >= 5". READINGS, or else the standard input, has
 * lines of time, host and value. An alert is printed when a rule starts to hold for a host.
 */
#define _POSIX_C_SOURCE 200809L
#include <inttypes.h>
#include <unistd.h>

#include <streamdex.h>

#include "monitor_input.h"
#include "rule_lines.h"

enum { HOST, COUNT, SUM, MIN, MAX, MEAN, STDDEV, MEDIAN, P95, ATTRIBUTES };
static const char SCHEMA[] = "host TEXT, count INTEGER, sum REAL, min REAL, max REAL, mean REAL, "
                             "stddev REAL, median REAL, p95 REAL";

/* A rule that held for a host at its latest reading. */
typedef struct {
    uint64_t rule;
    int64_t held_at;
} alert;

typedef struct {
    alert *items;
    size_t count;
} alert_list;

typedef struct {
    sdx_window *window;
    sdx_rules *rules;
    sdx_strings *alerts; /* from a host to its alert_list */
    uint64_t *matches, rule_count, printed;
} monitor;

/* A NaN is NULL to the rules, so no comparison with it holds. */
static sdx_rules_value real(double number) {
    return (sdx_rules_value){.type = SDX_F64, .number.f64 = number};
}

/* Fills in an event, which began as NULLs, with the statistics of a host's readings. */
static void describe(const sdx_window *window, const char *host, sdx_rules_value *event) {
    const size_t length = strlen(host);
    const double fractions[] = {0.5, 0.95};
    double quantiles[2];
    sdx_stats stats;
    sdx_variance spread;
#define ITS_READINGS window, INT64_MIN, INT64_MAX, host, length, host, length, 0
    must(sdx_window_stats_string(ITS_READINGS, 0, &stats));
    event[HOST] = (sdx_rules_value){.type = SDX_TEXT, .text = host, .text_length = length};
    event[COUNT] = (sdx_rules_value){.type = SDX_I64, .number.i64 = (int64_t)stats.count};
    if (stats.count == 0) return; /* all are missing */

    must(sdx_window_variance_string(ITS_READINGS, &spread));
    must(sdx_window_quantiles_string(ITS_READINGS, fractions, 2, quantiles));
    event[SUM] = real(stats.sum.f64);
    event[MIN] = real(stats.min.f64);
    event[MAX] = real(stats.max.f64);
    event[MEAN] = real(stats.mean);
    event[STDDEV] = real(spread.standard_deviation);
    event[MEDIAN] = real(quantiles[0]);
    event[P95] = real(quantiles[1]);
}

static void print_alert(monitor *self, reading latest, uint64_t rule, const sdx_rules_value *event) {
    printf("%" PRId64 " %s: ", latest.time, latest.host);
    print_rule(self->rules, rule);
    printf(": count %" PRId64, event[COUNT].number.i64);
    if (event[COUNT].number.i64 > 0)
        printf(", min %g, mean %g, max %g", event[MIN].number.f64, event[MEAN].number.f64,
               event[MAX].number.f64);
    printf("\n");
    flush_output(); /* an alert must not wait in a pipe's buffer */
    self->printed++;
}

static void free_alerts(void *unused, uint64_t value) {
    alert_list *alerts = (alert_list *)(uintptr_t)value;
    (void)unused;
    free(alerts->items);
    free(alerts);
}

/* Only a host with alerts has a list. For any other this gives NULL, unless one is wanted. */
static alert_list *alerts_of(monitor *self, const char *host, int is_wanted) {
    uint64_t value;
    if (gave(SDX_NOT_FOUND, sdx_strings_get(self->alerts, host, strlen(host), &value))) {
        if (!is_wanted) return NULL;
        if (!(value = (uintptr_t)calloc(1, sizeof(alert_list)))) die("out of memory");
        must(sdx_strings_insert(self->alerts, host, strlen(host), value));
    }
    return (alert_list *)(uintptr_t)value;
}

/*
 * Matches a host's statistics, and prints the rules that have started to hold.
 *
 * An alert from before the window has lapsed, but is not ended: the window may only have leapt to
 * a stray time, and then falls back to where the alert still stands. One from after the window was
 * raised by a stray.
 */
static void judge(monitor *self, reading latest) {
    sdx_rules_value event[ATTRIBUTES] = {{0}};
    size_t count;
    describe(self->window, latest.host, event);
    must(sdx_rules_match_into(self->rules, event, ATTRIBUTES, self->matches, self->rule_count, &count));
    qsort(self->matches, count, sizeof *self->matches, compare_ids);

    int64_t first, now;
    must(sdx_window_span(self->window, &first, &now));
    alert_list *alerts = alerts_of(self, latest.host, count > 0);
    if (!alerts) return;
    for (size_t i = alerts->count; i-- > 0;) {
        alert *known = &alerts->items[i];
        int holds = bsearch(&known->rule, self->matches, count, sizeof known->rule, compare_ids) != NULL;
        if (known->held_at > now || (!holds && known->held_at >= first))
            *known = alerts->items[--alerts->count];
    }
    for (const uint64_t *rule = self->matches; rule < self->matches + count; rule++) {
        size_t at = 0;
        while (at < alerts->count && alerts->items[at].rule != *rule) at++;
        if (at == alerts->count || alerts->items[at].held_at < first)
            print_alert(self, latest, *rule, event);
        if (at == alerts->count) PUSH(*alerts, ((alert){*rule, now}));
        alerts->items[at].held_at = now;
    }
    if (alerts->count == 0) must(sdx_strings_delete(self->alerts, latest.host, strlen(latest.host)));
}

static void watch(monitor *self, const char *path) {
    reading_file file = {open_lines(path), 0};
    uint64_t readings = 0, late, strays;
    for (reading next; next_reading(&file, &next); readings++) {
        sdx_status status = sdx_window_add_string(self->window, next.time, next.host,
                                                  strlen(next.host), sdx_value_from_f64(next.value));
        if (status == SDX_OK) judge(self, next);
        else if (status != SDX_LATE) die_at(file.text.at, "%s", sdx_last_error());
    }
    must(sdx_window_late(self->window, &late));
    must(sdx_window_strays(self->window, &strays));
    printf("readings %" PRIu64 ", alerts %" PRIu64 ", late %" PRIu64 ", strays %" PRIu64 "\n",
           readings, self->printed, late, strays);
}

int main(int argc, char **argv) {
    int64_t duration = 300;
    int option;
    while ((option = getopt(argc, argv, "d:")) == 'd')
        if (!parse_integer(optarg, &duration) || duration < 1)
            die("the duration is \"%s\", not a positive whole number in the times' unit", optarg);
    if (option != -1 || optind == argc || argc - optind > 2)
        die("usage: monitor [-d DURATION] RULES [READINGS]");

    monitor self = {0};
    sdx_window_options readings = {
        .struct_size = sizeof readings, .key_type = SDX_TEXT, .value_type = SDX_F64};
    sdx_strings_options alerts = {.struct_size = sizeof alerts, .destructor = free_alerts};
    /* Slides cost nothing when every value is kept, so the shortest makes expiry exact. */
    must(sdx_window_create(NULL, duration, 1, &readings, &self.window));
    must(sdx_strings_create(NULL, &alerts, &self.alerts));
    must(sdx_rules_create(NULL, SCHEMA, NULL, &self.rules));
    read_rules(argv[optind], self.rules);
    must(sdx_rules_length(self.rules, &self.rule_count));
    if (self.rule_count == 0) die("%s: there are no rules in it", argv[optind]);
    if (!(self.matches = calloc(self.rule_count, sizeof *self.matches))) die("out of memory");

    watch(&self, optind + 1 < argc ? argv[optind + 1] : "-");
    flush_output();

    free(self.matches);
    sdx_rules_free(self.rules);
    sdx_strings_free(self.alerts);
    sdx_window_free(self.window);
    return 0;
}

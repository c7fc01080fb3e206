/*
 * Streams values past standing alerts, and keeps the latest values for range statistics.
 *
 *     alerts [-e ENGINE] [-p PREDICATES] [-v VALUES]
 *
 * PREDICATES has lines like "17 between 16.5 20" or "18 >= 30", and VALUES one number a line.
 * Seeded data stands in for a file that is not given.
 */
#define _POSIX_C_SOURCE 200809L
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <streamdex.h>

#include "alerts_input.h"
#include "sample.h"

enum { RECENT = 1000, VALUES_SHOWN = 5, IDS_SHOWN = 6 };

static sdx_predicates *register_alerts(const char *engine, alert_list alerts) {
    sdx_predicates *index;
    must(sdx_predicates_create(engine, SDX_F64, NULL, &index));

    double start = seconds();
    for (const alert *a = alerts.items; a < alerts.items + alerts.count; a++) {
        sdx_status status = sdx_predicates_insert_f64(index, a->id, a->op, a->a, a->b);
        if (status == SDX_EXISTS) die_at(a->source, "the id %" PRIu64 " is already in use", a->id);
        if (status != SDX_OK) die_at(a->source, "%s", sdx_last_error());
    }
    printf("Registered %zu predicates (%.0f a second)\n\n", alerts.count,
           alerts.count / (seconds() - start));
    return index;
}

static void show_first_matches(const sdx_predicates *alerts, value_list values) {
    for (size_t i = 0; i < values.count && i < VALUES_SHOWN; i++) {
        uint64_t ids[IDS_SHOWN];
        size_t count; /* all the matches, even if the status is SDX_TRUNCATED */
        int has_more = gave(SDX_TRUNCATED, sdx_predicates_match_into_f64(alerts, values.items[i],
                                                                         ids, IDS_SHOWN, &count));

        printf("%12.15g matches %zu%s", values.items[i], count, count ? ":" : "");
        for (size_t j = 0; j < count && j < IDS_SHOWN; j++) printf(" %" PRIu64, ids[j]);
        puts(has_more ? " ..." : "");
    }
}

/* Receives the ids that a value matched, a run at a time. A real program would act on them. */
static int32_t on_matches(void *total, const uint64_t *ids, size_t count) {
    (void)ids;
    *(uint64_t *)total += count;
    return 0; /* go on */
}

/* Returns the latest values, keyed by their position in the stream. */
static sdx_ordered *stream(const sdx_predicates *alerts, value_list values) {
    sdx_ordered_options options = {.struct_size = sizeof options, .value_type = SDX_F64};
    sdx_ordered *recent;
    must(sdx_ordered_create(NULL, &options, &recent));

    uint64_t matches = 0;
    double start = seconds();
    for (size_t position = 0; position < values.count; position++) {
        double x = values.items[position];
        must(sdx_predicates_match_f64(alerts, x, on_matches, &matches));
        must(sdx_ordered_insert(recent, position, sdx_value_from_f64(x)));
        if (position >= RECENT) must(sdx_ordered_delete(recent, position - RECENT));
    }
    printf("\nStreamed %zu values: %" PRIu64 " matches (%.0f values a second)\n\n", values.count,
           matches, values.count / (seconds() - start));
    return recent;
}

static void show_statistics(const sdx_ordered *recent, size_t streamed) {
    printf("%6s %6s %14s %14s %14s\n", "Latest", "count", "min", "mean", "max");
    for (size_t span = 10; span <= RECENT; span *= 10) {
        sdx_stats stats;
        uint64_t first = streamed > span ? streamed - span : 0;
        sdx_stats_flags wanted = SDX_STATS_MIN | SDX_STATS_MEAN | SDX_STATS_MAX;
        must(sdx_ordered_stats(recent, first, UINT64_MAX, wanted, &stats));
        if (stats.count > 0)
            printf("%6zu %6" PRIu64 " %14.10g %14.10g %14.10g\n", span, stats.count, stats.min.f64,
                   stats.mean, stats.max.f64);
    }
}

int main(int argc, char **argv) {
    const char *engine = NULL, *predicates_path = NULL, *values_path = NULL;
    int option;
    while ((option = getopt(argc, argv, "e:p:v:")) != -1 && option != '?') {
        if (option == 'e') engine = optarg;
        if (option == 'p') predicates_path = optarg;
        if (option == 'v') values_path = optarg;
    }
    if (option == '?' || optind < argc) die("usage: alerts [-e ENGINE] [-p PREDICATES] [-v VALUES]");

    alert_list list = predicates_path ? read_alerts(predicates_path) : seeded_alerts();
    value_list values = values_path ? read_values(values_path) : seeded_values();
    printf("Predicates: %s. Values: %s.\n", predicates_path ? predicates_path : "seeded",
           values_path ? values_path : "seeded");

    sdx_predicates *alerts = register_alerts(engine, list);
    show_first_matches(alerts, values);
    sdx_ordered *recent = stream(alerts, values);
    show_statistics(recent, values.count);
    flush_output();

    sdx_ordered_free(recent);
    sdx_predicates_free(alerts);
    free(values.items);
    free(list.items);
    return 0;
}

/*
 * Linear Road's segment statistics. bindings/lisp/linear-road/ is the same in Lisp.
 *
 *     segment_stats [-e ENGINE] [-d bulk|incremental] [-m aggregate|mapper] INPUT
 *
 * Writes Time,VID,LAV,NOV for each position report that calls for a toll notification.
 *
 * An entry is one vehicle in one segment in one minute. Vehicles report every 30 seconds, so twice
 * its mean speed there is an integer. That is the value, which makes every answer exact.
 */
#define _POSIX_C_SOURCE 200809L
#include <inttypes.h>
#include <unistd.h>

#include "text_input.h"

enum { HISTORY = 5, MINUTE_SHIFT = 54, LAST_SECOND = 10799, EXIT_LANE = 4 };
enum { TYPE, TIME, VID, SPEED, XWAY, LANE, DIR, SEG, COLUMNS = 15 };

typedef struct {
    sdx_compound *layout;
    /* Bulk deletion has a ring of indexes, one for each minute. Incremental deletion has one. */
    sdx_ordered *indexes[HISTORY + 1];
    int index_count, by_mapper, minute;
} segment_stats;

typedef struct {
    uint64_t low, high;
} segment; /* as its range of keys */

typedef struct {
    uint64_t twice_sum, count;
} totals;

static sdx_ordered *index_of(const segment_stats *stats, int minute) {
    return stats->indexes[minute % stats->index_count];
}

static uint64_t key_in(const segment_stats *stats, int minute, uint64_t key) {
    return stats->index_count > 1 ? key : (uint64_t)minute << MINUTE_SHIFT | key;
}

/* Starts a minute, and deletes the minutes that are then too old. */
static void init_stat(segment_stats *stats, int minute) {
    if (stats->index_count > 1) {
        for (int begun = stats->minute + 1; begun <= minute; begun++)
            must(sdx_ordered_clear(index_of(stats, begun)));
    } else if (minute > HISTORY) {
        uint64_t oldest = key_in(stats, minute - HISTORY, 0);
        must(sdx_ordered_delete_range(index_of(stats, minute), 0, oldest - 1, NULL));
    }
    stats->minute = minute;
}

/* Records a position report of the current minute. */
static void add_stat(segment_stats *stats, uint64_t vehicle_key, uint64_t speed) {
    sdx_ordered *index = index_of(stats, stats->minute);
    uint64_t key = key_in(stats, stats->minute, vehicle_key), twice_first_speed;
    if (gave(SDX_EXISTS, sdx_ordered_insert_new(index, key, 2 * speed, &twice_first_speed)))
        must(sdx_ordered_insert(index, key, twice_first_speed / 2 + speed));
}

/* The number of vehicles that reported from a segment in a minute. */
static uint64_t count_visited(const segment_stats *stats, segment where, int minute) {
    uint64_t count;
    must(sdx_ordered_count(index_of(stats, minute), key_in(stats, minute, where.low),
                           key_in(stats, minute, where.high), &count));
    return count;
}

static int32_t add_entry(void *context, uint64_t key, uint64_t value) {
    totals *so_far = context;
    (void)key;
    so_far->twice_sum += value;
    so_far->count++;
    return 0;
}

/* The totals of the vehicles' mean speeds in a segment in a minute. */
static totals pre_lav(const segment_stats *stats, segment where, int minute) {
    const sdx_ordered *index = index_of(stats, minute);
    uint64_t low = key_in(stats, minute, where.low), high = key_in(stats, minute, where.high);
    if (stats->by_mapper) {
        totals mapped = {0, 0};
        must(sdx_ordered_range_map(index, low, high, add_entry, &mapped));
        return mapped;
    }
    sdx_stats found;
    must(sdx_ordered_stats(index, low, high, SDX_STATS_SUM, &found));
    return (totals){found.sum.u64, found.count};
}

/* A segment's latest average velocity: the mean of its means in those of the five minutes up to
 * last_minute that had vehicles, rounded down, or -1 if none had. */
static int avg_v(const segment_stats *stats, segment where, int last_minute) {
    __extension__ unsigned __int128 numerator = 0, denominator = 1;
    int minutes = 0;
    for (int minute = last_minute; minute > last_minute - HISTORY && minute > 0; minute--) {
        totals found = pre_lav(stats, where, minute);
        if (found.count == 0) continue;
        numerator = numerator * found.count + found.twice_sum * denominator;
        denominator *= found.count;
        minutes++;
    }
    return minutes ? (int)(numerator / (2 * minutes * denominator)) : -1;
}

/* `vehicles` holds each one's last report, as its segment's low key with the time for the vid. */
static int enters_segment(sdx_ordered *vehicles, uint64_t vid, uint64_t time, segment where) {
    uint64_t previous;
    return !gave(SDX_EXISTS, sdx_ordered_replace(vehicles, vid, where.low + time, &previous)) ||
           where.low + time - previous > 30;
}

static void process_report(segment_stats *stats, sdx_ordered *vehicles, const int64_t *row, place at) {
    uint64_t fields[] = {row[XWAY], row[DIR], row[SEG], row[VID]}, key;
    int minute = (int)(row[TIME] / 60) + 1;
    segment where;
    if (row[SPEED] < 0 || row[SPEED] > 100) die_at(at, "the speed is not from 0 to 100");
    if (row[LANE] < 0 || row[LANE] > EXIT_LANE) die_at(at, "the lane is not from 0 to 4");
    if (row[SEG] < 0 || row[SEG] > 99) die_at(at, "the segment is not from 0 to 99");
    if (sdx_compound_pack(stats->layout, fields, 4, &key) != SDX_OK)
        die_at(at, "%s", sdx_last_error());
    must(sdx_compound_range(stats->layout, fields, 3, &where.low, &where.high));

    if (minute > stats->minute) init_stat(stats, minute);
    add_stat(stats, key, row[SPEED]);
    if (enters_segment(vehicles, row[VID], row[TIME], where) && row[LANE] != EXIT_LANE)
        printf("%" PRId64 ",%" PRId64 ",%d,%" PRIu64 "\n", row[TIME], row[VID],
               avg_v(stats, where, minute - 1), count_visited(stats, where, minute - 1));
}

/* False for a blank line. */
static int parse_row(char *line, int64_t *row, place at) {
    if (is_blank_row(line)) return 0;
    char separator = strchr(trim_end(line), ';') ? ';' : strchr(line, ',') ? ',' : '\t';
    int count = 0;
    while (line) {
        char *field = next_cell(&line, separator), *end;
        errno = 0;
        int64_t value = strtoll(field, &end, 10);
        if (end == field || *end || errno)
            die_at(at, "the line is taken for a row, but field %d is \"%.40s\", not an integer",
                   count + 1, field);
        if (count < COLUMNS) row[count] = value;
        count++;
    }
    if (count != COLUMNS) die_at(at, "expected 15 fields, found %d", count);
    if (row[TYPE] != 0 && (row[TYPE] < 2 || row[TYPE] > 4)) die_at(at, "the type is not 0, 2, 3 or 4");
    return 1;
}

static void replay(segment_stats *stats, const char *path) {
    lines input = open_lines(path);
    int64_t row[COLUMNS], time = 0;
    sdx_ordered *vehicles;
    must(sdx_ordered_create(NULL, NULL, &vehicles));
    for (char *line; (line = next_line(&input));) {
        if (!parse_row(line, row, input.at) || row[TYPE] != 0) continue;
        if (row[TIME] < time || row[TIME] > LAST_SECOND)
            die_at(input.at, "the time is not from %" PRId64 " to %d", time, LAST_SECOND);
        time = row[TIME];
        process_report(stats, vehicles, row, input.at);
    }
    sdx_ordered_free(vehicles);
}

int main(int argc, char **argv) {
    static const char *const NAMES[] = {"xway", "dir", "seg", "vid"};
    static const uint32_t WIDTHS[] = {15, 1, 7, 31};
    segment_stats stats = {.index_count = HISTORY + 1};
    const char *engine = NULL;
    int option;
    while ((option = getopt(argc, argv, "e:d:m:")) != -1) {
        if (option == 'e') engine = optarg;
        else if (option == 'd' && strcmp(optarg, "bulk") == 0) stats.index_count = HISTORY + 1;
        else if (option == 'd' && strcmp(optarg, "incremental") == 0) stats.index_count = 1;
        else if (option == 'm' && strcmp(optarg, "aggregate") == 0) stats.by_mapper = 0;
        else if (option == 'm' && strcmp(optarg, "mapper") == 0) stats.by_mapper = 1;
        else break;
    }
    if (option != -1 || optind != argc - 1)
        die("usage: segment_stats [-e ENGINE] [-d bulk|incremental] [-m aggregate|mapper] INPUT");

    must(sdx_compound_create(NAMES, WIDTHS, 4, &stats.layout));
    for (int i = 0; i < stats.index_count; i++)
        must(sdx_ordered_create(engine, NULL, &stats.indexes[i]));
    replay(&stats, argv[optind]);
    flush_output();
    for (int i = 0; i < stats.index_count; i++) sdx_ordered_free(stats.indexes[i]);
    sdx_compound_free(stats.layout);
    return 0;
}

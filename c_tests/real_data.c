/* Known answers on public data, for every predicate engine. Run in the folder of vix/ and genome/. */
#include <stdlib.h>

#include "handles.h"

enum { MOST_ROWS = 100000 };

static uint64_t ids[MOST_ROWS];

static FILE *open_data(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file) perror(path), exit(EXIT_FAILURE);
    return file;
}

static void close_data(FILE *file) {
    CHECK(feof(file));
    fclose(file);
}

static void daily_closes_fall_in_daily_ranges(const char *engine) {
    sdx_predicates *index = new_predicates(engine, SDX_F64);
    uint64_t id, written = 0, counted = 0;
    double low, high, x;
    size_t count;

    FILE *file = open_data("vix/ranges.txt");
    while (fscanf(file, "%" SCNu64 " between %lf %lf", &id, &low, &high) == 3)
        CHECK_OK(sdx_predicates_insert_f64(index, id, SDX_BETWEEN, low, high));
    close_data(file);

    file = open_data("vix/closes.txt");
    while (fscanf(file, "%lf", &x) == 1) {
        CHECK_OK(sdx_predicates_match_into_f64(index, x, ids, MOST_ROWS, &count));
        written += count;
        counted += count_f64(index, x);
    }
    close_data(file);
    CHECK_EQ(written, 5694570);
    CHECK_EQ(counted, 5694570);
    CHECK_OK(sdx_predicates_free(index));
}

static uint64_t exon_starts_in(const char *path, const char *engine) {
    static int64_t starts[MOST_ROWS];
    static size_t offsets[MOST_ROWS + 1];
    sdx_predicates *index = new_predicates(engine, SDX_I64);
    uint64_t written = 0;
    int64_t start, end;
    size_t rows = 0, count;

    FILE *file = open_data(path);
    for (uint64_t id = 0; fscanf(file, "%" SCNd64 "%" SCNd64, &start, &end) == 2; id++)
        CHECK_OK(sdx_predicates_insert_i64(index, id, SDX_GE_LT, start, end));
    close_data(file);

    file = open_data("genome/exons.tsv");
    while (rows < MOST_ROWS && fscanf(file, "%" SCNd64 "%" SCNd64, &starts[rows], &end) == 2) {
        CHECK_OK(sdx_predicates_match_into_i64(index, starts[rows++], ids, MOST_ROWS, &count));
        written += count;
    }
    close_data(file);
    CHECK(sdx_predicates_match_batch_i64(index, starts, rows, ids, MOST_ROWS, offsets) >= 0);
    CHECK_EQ(offsets[rows], written);
    CHECK_OK(sdx_predicates_free(index));
    return written;
}

static void exon_starts_fall_in_exons_and_repeats(const char *engine) {
    CHECK_EQ(exon_starts_in("genome/exons.tsv", engine), 141745);
    CHECK_EQ(exon_starts_in("genome/repeats.tsv", engine), 459);
}

int main(void) {
    RUN_PREDICATES(daily_closes_fall_in_daily_ranges);
    RUN_PREDICATES(exon_starts_fall_in_exons_and_repeats);
    return check_exit_status();
}

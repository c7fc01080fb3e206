/*
 * Matches events in JSON against rules, and prints each rule that an event satisfies.
 *
 *     match RULES EVENTS
 *
 * RULES has a line like "schema status INTEGER, peer.ip INET", and then lines like
 * "17 status >= 500". EVENTS has one JSON object a line, and "-" is the standard input.
 */
#define _POSIX_C_SOURCE 200809L
#include <inttypes.h>

#include <streamdex.h>

#include "match_input.h"
#include "rule_lines.h"

typedef struct {
    sdx_rules *rules;
    uint64_t rule_count, *ids; /* with room for every rule */
    uint64_t events, matches, bad_lines;
} matcher;

static void match_event(matcher *self, place at, const char *json, size_t length) {
    size_t count;
    sdx_status status =
        sdx_rules_match_json_into(self->rules, json, length, self->ids, self->rule_count, &count);
    if (status != SDX_OK) {
        complain_at(at, "%s", sdx_last_error());
        self->bad_lines++;
        return;
    }
    self->events++;
    self->matches += count;

    qsort(self->ids, count, sizeof *self->ids, compare_ids);
    for (size_t i = 0; i < count; i++) {
        printf("line %zu: ", at.line);
        print_rule(self->rules, self->ids[i]);
        printf("\n");
    }
    if (count > 0) flush_output(); /* a match must not wait in a pipe's buffer */
}

static void match_file(matcher *self, const char *path) {
    lines input = open_lines(path);
    for (const char *line; (line = next_line(&input));) {
        if (strspn(line, " \t") < input.length) match_event(self, input.at, line, input.length);
        /* After one good event the file cannot be UTF-16, so a NUL spoils only its own line. */
        input.allows_nul = self->events > 0;
    }
}

int main(int argc, char **argv) {
    if (argc != 3) die("usage: match RULES EVENTS");

    matcher self = {.rules = read_rule_file(argv[1])};
    must(sdx_rules_length(self.rules, &self.rule_count));
    if (!(self.ids = calloc(self.rule_count, sizeof *self.ids))) die("out of memory");

    match_file(&self, argv[2]);
    printf("events %" PRIu64 ", matches %" PRIu64 ", bad lines %" PRIu64 "\n", self.events,
           self.matches, self.bad_lines);
    flush_output();

    free(self.ids);
    sdx_rules_free(self.rules);
    return self.bad_lines > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

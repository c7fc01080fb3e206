/* How the samples read lines, cells and numbers. A fault ends the program, with its place. */
#ifndef TEXT_INPUT_H
#define TEXT_INPUT_H

#include <ctype.h>
#include <math.h>

#include "sample.h"

typedef struct {
    place at;
    FILE *file;
    char *buffer;
    size_t capacity;
    size_t length;  /* of the latest line */
    int allows_nul; /* set by a reader that goes by the length */
} lines;

/* The path "-" is the standard input. */
static inline lines open_lines(const char *path) {
    lines input = {.at = {path, 0}, .file = strcmp(path, "-") == 0 ? stdin : fopen(path, "r")};
    if (!input.file) die("%s: %s", path, strerror(errno));
    if (feof(input.file)) die("two inputs cannot both come from the standard input");
    return input;
}

/* The next line without its LF, CRLF or CR, or NULL after the last, when the file is closed. */
static inline char *next_line(lines *input) {
    static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
    size_t length = 0;
    int byte;
    input->at.line++;
    do {
        byte = getc_unlocked(input->file);
        if (byte == '\0' && !input->allows_nul)
            die_at(input->at, "a NUL byte; save the file as UTF-8 text");
        if (length == input->capacity) {
            input->capacity = 2 * length + 128;
            if (!(input->buffer = realloc(input->buffer, input->capacity))) die("out of memory");
        }
        input->buffer[length++] = (char)byte;
    } while (byte != '\n' && byte != '\r' && byte != EOF);
    input->buffer[--length] = '\0';
    if (byte == '\r' && (byte = getc_unlocked(input->file)) != '\n') ungetc(byte, input->file);

    if (ferror(input->file)) die("%s: %s", input->at.path, strerror(errno));
    if (byte == EOF && length == 0) {
        if (input->file != stdin) fclose(input->file);
        free(input->buffer);
        return NULL;
    }
    size_t start = strncmp(input->buffer, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    input->length = length - start;
    return input->buffer + start;
}

/* Cuts off the padding and the empty cells that a spreadsheet leaves at the end of some text. */
static inline char *trim_end(char *text) {
    size_t length = strlen(text);
    while (length > 0 && strchr(" \t,;", text[length - 1])) text[--length] = '\0';
    return text;
}

/* A cell without its padding and its quotes. */
static inline char *bare(char *cell) {
    cell = trim_end(cell + strspn(cell, " \t"));
    size_t length = strlen(cell);
    if (length < 2 || cell[0] != '"' || cell[length - 1] != '"') return cell;
    cell[length - 1] = '\0';
    return cell + 1;
}

static inline char *find_unquoted(char *text, char wanted, char quote) {
    for (int is_quoted = 0; *text; text++) {
        if (*text == wanted && !is_quoted) return text;
        is_quoted ^= *text == quote;
    }
    return NULL;
}

static inline int is_blank_row(const char *line) {
    return !line[strspn(line, " \t,;\"")];
}

/* Cuts the first cell off a row, and leaves *row as the rest, or NULL after the last cell. */
static inline char *next_cell(char **row, char separator) {
    char *cell = *row + (separator == ' ' ? strspn(*row, " ") : 0);
    if ((*row = find_unquoted(cell, separator, '"'))) *(*row)++ = '\0';
    return bare(cell);
}

/* Refuses what spreadsheets and old C libraries write for a failed value, such as #N/A and 1.#INF,
 * which would pass for comments. */
static inline void cut_comment(place at, char *line) {
    static const char *const FAILED[] = {"#N/A",   "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!",
                                         "#NULL!", "#SPILL!", "#CALC!",  "#INF",  "#IND",   "#QNAN"};
    char *comment = find_unquoted(line, '#', '\'');
    if (!comment) return;
    for (size_t i = 0; i < sizeof FAILED / sizeof *FAILED; i++) {
        size_t length = strlen(FAILED[i]);
        if (strncmp(comment, FAILED[i], length) == 0 && !isalpha((unsigned char)comment[length]))
            die_at(at, "%s is not a number; a missing value is written nan", FAILED[i]);
    }
    *comment = '\0';
}

static inline double parse_number(place at, const char *word) {
    char *end;
    errno = 0;
    double number = strtod(word, &end);
    if (end == word || *end)
        die_at(at, "\"%.40s\" is not a number like -1234.5 or 1e6", word);
    if (errno && (number == 0 || isinf(number))) die_at(at, "%.40s does not fit a double", word);

    /* Long integers, such as times in nanoseconds, would be rounded into wrong matches. */
    const char *digits = word + strspn(word, "+-0");
    if (fabs(number) >= 0x1p53 && !digits[strspn(digits, "0123456789")]) {
        char exact[400];
        snprintf(exact, sizeof exact, "%.0f", fabs(number));
        if (strcmp(digits, exact) != 0)
            die_at(at, "%.40s is not exact as a double, which this sample uses", word);
    }
    return number;
}

static inline uint64_t parse_id(place at, const char *word, const char *example_line) {
    char *end;
    errno = 0;
    uint64_t id = strtoull(word, &end, 10);
    if (!isdigit((unsigned char)*word) || *end || errno)
        die_at(at, "\"%.40s\" is not an id; expected a line like \"%s\"", word, example_line);
    return id;
}

#endif

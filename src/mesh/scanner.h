// The tokenizer of all readers: words and numbers, as text or binary, and errors with a position.
//
// The first error sticks. It moves the scanner to its end, and later calls give zeros and empty
// words, so a reader need only check mesh_ok where it loops.
#ifndef MESH_SCANNER_H
#define MESH_SCANNER_H

#include "mesh/decimal.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MESH_COUNT_OF(array) (sizeof(array) / sizeof *(array))

typedef struct {
    bool failed;
    char *message;
    size_t size;
} mesh_error;

// A copy of a scanner is a bookmark.
typedef struct {
    mesh_error *error;
    const char *path, *file; // the file's name and its first byte; a NUL follows its last
    const char *at, *end;
    const char *blamed; // if set, the position of all errors: for data decoded from the file
    char comment;       // if set, starts a comment that runs to the end of the line
    char separator;     // if set, ends a number as white space does
    bool by_line;       // words and numbers are sought only up to the end of the line
    bool binary;        // the typed numbers below are binary, and positions are bytes
    bool big_endian;
    mesh_spelling spelling; // of the latest real number in text
} mesh_scanner;

typedef struct {
    const char *text;
    size_t length;
} mesh_word;

typedef struct {
    enum { MESH_SIGNED, MESH_UNSIGNED, MESH_FLOATING } kind;
    int size;
} mesh_number_type;

#define MESH_BYTE ((mesh_number_type){MESH_UNSIGNED, 1})
#define MESH_INT32 ((mesh_number_type){MESH_SIGNED, 4})
#define MESH_INT64 ((mesh_number_type){MESH_SIGNED, 8})
#define MESH_FLOAT32 ((mesh_number_type){MESH_FLOATING, 4})
#define MESH_FLOAT64 ((mesh_number_type){MESH_FLOATING, 8})

// ---- Errors ----

static inline bool mesh_ok(const mesh_scanner *in) { return !in->error->failed; }
__attribute__((format(printf, 2, 3))) void mesh_fail(mesh_scanner *in, const char *format, ...);
// Fails with "expected WHAT, found ...", quoting the next word.
void mesh_fail_expecting(mesh_scanner *in, const char *what);
// Fails with "out of memory" unless `allocated`, which it returns.
bool mesh_check_memory(mesh_scanner *in, bool allocated);

// A copy of the scanner, whose errors go to `error` and leave the file's own alone.
static inline mesh_scanner mesh_trial(const mesh_scanner *in, mesh_error *error) {
    mesh_scanner copy = *in;
    copy.error = error;
    copy.file = NULL; // so that no line is counted for a message
    return copy;
}

// The start of a word, in printable characters, for messages.
typedef struct {
    char text[48];
} mesh_quotation;
mesh_quotation mesh_quote(mesh_word word);

// ---- Words and lines ----

static inline bool mesh_is_line_end(char c) { return c == '\n' || c == '\r'; }
static inline bool mesh_is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
// Only for ASCII, because a locale may disagree about the letter I.
static inline char mesh_lower(char c) { return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c); }
static inline bool mesh_is_letter(char c) { return mesh_lower(c) >= 'a' && mesh_lower(c) <= 'z'; }

mesh_word mesh_word_of(const char *text);
mesh_word mesh_trim(mesh_word word); // of white space, then of double quotes
// Takes from `rest` what precedes the first `mark` outside quotes, and that mark.
mesh_word mesh_split(mesh_word *rest, char mark);
// These three ignore letter case.
bool mesh_same_words(mesh_word a, mesh_word b);
bool mesh_word_is(mesh_word word, const char *text);
bool mesh_word_starts(mesh_word word, const char *prefix);

// Skips space and comments, and tells whether a word follows (on this line, if by_line).
bool mesh_has_more(mesh_scanner *in);
// The same, going on to later lines in any case.
bool mesh_seek_word(mesh_scanner *in);
mesh_word mesh_scan_word(mesh_scanner *in); // empty if there is none
mesh_word mesh_scan_line(mesh_scanner *in); // the rest of the line, passing its end
bool mesh_accept(mesh_scanner *in, const char *word);
void mesh_expect(mesh_scanner *in, const char *word);

// ---- Numbers ----

int64_t mesh_scan_integer(mesh_scanner *in);               // always text
double mesh_scan_real(mesh_scanner *in);                   // always text
int mesh_scan_count(mesh_scanner *in, const char *things); // always text
void mesh_start_data(mesh_scanner *in); // binary data starts right after the end of a line
int64_t mesh_scan_typed_integer(mesh_scanner *in, mesh_number_type type);
double mesh_scan_typed_real(mesh_scanner *in, mesh_number_type type);
void mesh_skip_numbers(mesh_scanner *in, mesh_number_type type, int64_t count);

// Returns `count`, a header's claim of so many `things`, or fails and returns 0 if it is past
// `limit` or if the rest of the data is too short to give each of them `least_bytes`.
int mesh_check_count(mesh_scanner *in, int64_t count, const char *things, int limit,
                     int least_bytes);

#endif

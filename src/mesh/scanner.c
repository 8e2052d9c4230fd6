#include "mesh/scanner.h"

#include <math.h>
#include <string.h>

mesh_word mesh_word_of(const char *text) { return (mesh_word){text, strlen(text)}; }

mesh_word mesh_trim(mesh_word word) {
    while (word.length && mesh_is_space(word.text[0])) {
        word = (mesh_word){word.text + 1, word.length - 1};
    }
    while (word.length && mesh_is_space(word.text[word.length - 1])) {
        word.length--;
    }
    const bool quoted =
        word.length >= 2 && word.text[0] == '"' && word.text[word.length - 1] == '"';
    return quoted ? (mesh_word){word.text + 1, word.length - 2} : word;
}

mesh_word mesh_split(mesh_word *rest, char mark) {
    size_t length = 0;
    for (bool quoted = false; length < rest->length && (quoted || rest->text[length] != mark);) {
        quoted ^= rest->text[length++] == '"';
    }
    const mesh_word first = {rest->text, length};
    length += length < rest->length;
    *rest = (mesh_word){rest->text + length, rest->length - length};
    return first;
}

bool mesh_same_words(mesh_word a, mesh_word b) {
    if (a.length != b.length) {
        return false;
    }
    for (size_t i = 0; i < a.length; i++) {
        if (mesh_lower(a.text[i]) != mesh_lower(b.text[i])) {
            return false;
        }
    }
    return true;
}

bool mesh_word_is(mesh_word word, const char *text) {
    return mesh_same_words(word, mesh_word_of(text));
}

bool mesh_word_starts(mesh_word word, const char *prefix) {
    const size_t length = strlen(prefix);
    return word.length >= length && mesh_word_is((mesh_word){word.text, length}, prefix);
}

static bool starts_comment(const mesh_scanner *in, char c) { return c == in->comment && c; }

static const char *line_end(const char *at, const char *end) {
    while (at < end && !mesh_is_line_end(*at)) {
        at++;
    }
    return at;
}

static inline bool skip_space(mesh_scanner *in, bool by_line) {
    const char *at = in->at;
    while (at < in->end) {
        if (*at == ' ' || (mesh_is_space(*at) && !(by_line && mesh_is_line_end(*at)))) {
            at++;
        } else if (starts_comment(in, *at)) {
            at = line_end(at, in->end);
        } else {
            in->at = at;
            return !mesh_is_line_end(*at) && mesh_ok(in);
        }
    }
    in->at = at;
    return false;
}

bool mesh_has_more(mesh_scanner *in) { return skip_space(in, in->by_line); }

bool mesh_seek_word(mesh_scanner *in) { return skip_space(in, false); }

static bool ends_word(const mesh_scanner *in, const char *at) {
    return at >= in->end || mesh_is_space(*at) || starts_comment(in, *at);
}

mesh_word mesh_scan_word(mesh_scanner *in) {
    const bool found = mesh_has_more(in);
    const char *start = in->at;
    while (found && !ends_word(in, in->at)) {
        in->at++;
    }
    return (mesh_word){start, in->at - start};
}

void mesh_fail_expecting(mesh_scanner *in, const char *what) {
    mesh_scanner ahead = *in;
    const mesh_word found = mesh_scan_word(&ahead);
    if (found.length) {
        in->at = found.text;
        mesh_fail(in, "expected %s, found \"%s\"", what, mesh_quote(found).text);
    } else {
        mesh_fail(in, "expected %s, but the %s ends", what, ahead.at < ahead.end ? "line" : "data");
    }
}

mesh_word mesh_scan_line(mesh_scanner *in) {
    const char *end = line_end(in->at, in->end);
    const mesh_word line = {in->at, end - in->at};
    in->at = end + (end < in->end) + (in->end - end >= 2 && end[0] == '\r' && end[1] == '\n');
    return line;
}

bool mesh_accept(mesh_scanner *in, const char *word) {
    const char *before = in->at;
    if (mesh_word_is(mesh_scan_word(in), word)) {
        return true;
    }
    in->at = before;
    return false;
}

void mesh_expect(mesh_scanner *in, const char *word) {
    if (!mesh_accept(in, word)) {
        mesh_fail_expecting(in, word);
    }
}

static bool ends_number(const mesh_scanner *in, const char *at) {
    return at <= in->end && (ends_word(in, at) || (*at == in->separator && *at));
}

enum { MOST_DIGITS = 18 }; // that fit in 63 bits

static inline uint64_t scan_digits(const char **at) {
    uint64_t size = 0;
    for (; mesh_is_digit(**at); ++*at) {
        size = 10 * size + (uint64_t)(**at - '0');
    }
    return size;
}

int64_t mesh_scan_integer(mesh_scanner *in) {
    // Most of a mesh file is digits between blanks, so that case has a short way of its own.
    if (in->end - in->at > 2 && mesh_is_digit(in->at[*in->at == ' ']) && mesh_ok(in)) {
        const char *digits = in->at + (*in->at == ' '), *at = digits;
        const uint64_t size = scan_digits(&at);
        if (at - digits <= MOST_DIGITS && at < in->end && (*at == ' ' || *at == '\n')) {
            in->at = at;
            return (int64_t)size;
        }
    }
    if (skip_space(in, in->by_line)) {
        const bool negative = *in->at == '-';
        const char *digits = in->at + (negative || *in->at == '+'), *at = digits;
        const uint64_t size = scan_digits(&at);
        if (at > digits && at - digits <= MOST_DIGITS && ends_number(in, at)) {
            in->at = at;
            return negative ? -(int64_t)size : (int64_t)size;
        }
    }
    mesh_fail_expecting(in, "a whole number");
    return 0;
}

double mesh_scan_real(mesh_scanner *in) {
    double value = 0;
    const char *end =
        skip_space(in, in->by_line) ? mesh_parse_decimal(in->at, &value, &in->spelling) : NULL;
    if (end && ends_number(in, end)) {
        in->at = end;
        return value;
    }
    mesh_fail_expecting(in, end && *end == ',' ? "a number with a decimal point" : "a number");
    return 0;
}

int mesh_scan_count(mesh_scanner *in, const char *things) {
    return mesh_check_count(in, mesh_scan_integer(in), things, INT32_MAX, 0);
}

void mesh_start_data(mesh_scanner *in) {
    if (in->binary) {
        mesh_scan_line(in);
    }
}

static bool skip_bytes(mesh_scanner *in, int64_t count, int size) {
    if (count > (in->end - in->at) / size) {
        mesh_fail(in, "the data ends early");
        return false;
    }
    in->at += count * size;
    return true;
}

static uint64_t scan_bits(mesh_scanner *in, int size) {
    const unsigned char *bytes = (const unsigned char *)in->at;
    if (in->end - in->at < size) {
        skip_bytes(in, 1, size);
        return 0;
    }
    uint64_t bits = 0;
    if (size == 4 && !in->big_endian) { // the usual case, which compiles to one load
        bits = bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
    } else {
        for (int i = 0; i < size; i++) {
            bits = bits << 8 | bytes[in->big_endian ? i : size - 1 - i];
        }
    }
    in->at += size;
    return bits;
}

int64_t mesh_scan_typed_integer(mesh_scanner *in, mesh_number_type type) {
    if (type.kind == MESH_FLOATING) {
        const double value = mesh_scan_typed_real(in, type);
        if (fabs(value) < 1e18 && value == (double)(int64_t)value) {
            return (int64_t)value;
        }
        mesh_fail(in, "expected a whole number, found a fraction or a huge number");
        return 0;
    }
    if (!in->binary) {
        return mesh_scan_integer(in);
    }
    const uint64_t sign = type.kind == MESH_SIGNED ? UINT64_C(1) << (8 * type.size - 1) : 0;
    return (int64_t)((scan_bits(in, type.size) ^ sign) - sign);
}

double mesh_scan_typed_real(mesh_scanner *in, mesh_number_type type) {
    if (!in->binary) {
        return mesh_scan_real(in);
    }
    if (type.kind != MESH_FLOATING) {
        return (double)mesh_scan_typed_integer(in, type);
    }
    const union {
        uint64_t bits;
        double value;
    } wide = {scan_bits(in, type.size)};
    const union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)wide.bits};
    return type.size == 8 ? wide.value : narrow.value;
}

void mesh_skip_numbers(mesh_scanner *in, mesh_number_type type, int64_t count) {
    if (count < 0) {
        mesh_fail(in, "a count is negative");
    } else if (in->binary) {
        skip_bytes(in, count, type.size);
    }
    for (int64_t i = 0; !in->binary && i < count && mesh_ok(in); i++) {
        if (!mesh_scan_word(in).length) {
            mesh_fail_expecting(in, "a number");
        }
    }
}

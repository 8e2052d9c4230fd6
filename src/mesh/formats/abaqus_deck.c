#include "mesh/formats/abaqus_deck.h"

#include <string.h>

enum { DEEPEST_INCLUDE = 16, MOST_INCLUDES = 1000 };

typedef struct {
    mesh_builder *builder;
    mesh_list *cards;
    abaqus_card current; // which the next data belongs to
    int depth, includes;
} deck_reader;

static bool is_name(mesh_word word, const char *name) {
    for (size_t i = 0; i < word.length; i++) {
        if (!mesh_is_space(word.text[i]) && (!*name || mesh_lower(word.text[i]) != *name++)) {
            return false;
        }
    }
    return !*name;
}

mesh_word mesh_abaqus_split(mesh_word *rest, char mark) {
    size_t length = 0;
    for (bool quoted = false; length < rest->length && (quoted || rest->text[length] != mark);) {
        quoted ^= rest->text[length++] == '"';
    }
    const mesh_word first = {rest->text, length};
    length += length < rest->length;
    *rest = (mesh_word){rest->text + length, rest->length - length};
    return first;
}

bool mesh_abaqus_card_is(const abaqus_card *card, const char *name) {
    return is_name(card->keyword, name);
}

mesh_word mesh_abaqus_parameter(const abaqus_card *card, const char *name) {
    for (mesh_word rest = card->parameters; rest.length;) {
        mesh_word value = mesh_abaqus_split(&rest, ',');
        if (is_name(mesh_abaqus_split(&value, '='), name)) {
            return mesh_trim(value);
        }
    }
    return (mesh_word){NULL, 0};
}

bool mesh_abaqus_next_field(mesh_scanner *in) {
    if (mesh_has_more(in) && *in->at == ',') {
        in->at++;
    }
    return mesh_has_more(in);
}

bool mesh_abaqus_at_blank_field(mesh_scanner *in) { return !mesh_has_more(in) || *in->at == ','; }

mesh_word mesh_abaqus_scan_field(mesh_scanner *in) {
    const char *start = in->at;
    while (in->at < in->end && *in->at != ',' && !mesh_is_line_end(*in->at)) {
        in->at++;
    }
    return mesh_trim((mesh_word){start, in->at - start});
}

void mesh_abaqus_scan_reals(mesh_scanner *in, double *values, int most) {
    for (int i = 0; i < most; i++) {
        values[i] = mesh_abaqus_at_blank_field(in) ? 0 : mesh_scan_real(in);
        mesh_abaqus_next_field(in);
    }
}

// ---- Cards ----

static void read_cards(deck_reader *reader);

static void include(deck_reader *reader, mesh_word name) {
    mesh_builder *builder = reader->builder;
    if (reader->depth == DEEPEST_INCLUDE || ++reader->includes > MOST_INCLUDES) {
        mesh_fail(&builder->in, "included files are past the limit of %d, nested %d deep",
                  MOST_INCLUDES, DEEPEST_INCLUDE);
    } else if (!name.length) {
        mesh_fail(&builder->in, "INPUT names no file");
    } else {
        const mesh_scanner outer = builder->in;
        const char *slash = *name.text == '/' ? NULL : strrchr(outer.path, '/');
        mesh_open(
            builder,
            mesh_join(builder, (mesh_word){outer.path, slash ? slash + 1 - outer.path : 0}, name));
        reader->depth++;
        read_cards(reader);
        reader->depth--;
        builder->in = outer;
    }
}

static bool holds_mesh_data(const abaqus_card *card) {
    return mesh_abaqus_card_is(card, "node") || mesh_abaqus_card_is(card, "element") ||
           mesh_abaqus_card_is(card, "nset") || mesh_abaqus_card_is(card, "elset");
}

// A keyword line that ends with a comma goes on, if parameters and not data follow.
static mesh_word scan_keyword_line(mesh_scanner *in) {
    mesh_word line = mesh_trim(mesh_scan_line(in));
    while (line.text[line.length - 1] == ',') {
        mesh_scanner ahead = *in;
        ahead.comment = '\0';
        mesh_seek_word(&ahead);
        const mesh_word next = mesh_trim(mesh_scan_line(&ahead));
        if (!next.length || *next.text == '*' ||
            (!memchr(next.text, '=', next.length) && !mesh_word_is(next, "generate"))) {
            break;
        }
        line.length = next.text + next.length - line.text;
        in->at = ahead.at;
    }
    return line;
}

// Returns false if it only brought in another file.
static bool read_keyword(deck_reader *reader) {
    mesh_scanner *in = &reader->builder->in;
    abaqus_card card = {.heading = *in};
    const mesh_word line = scan_keyword_line(in);
    const char *after = in->at;
    card.parameters = (mesh_word){line.text + 1, line.length - 1};
    card.keyword = mesh_abaqus_split(&card.parameters, ',');
    const bool is_include = mesh_abaqus_card_is(&card, "include");
    if (!is_include) {
        reader->current = card;
    }
    const mesh_word input = mesh_abaqus_parameter(&card, "input");
    if (is_include || (input.text && holds_mesh_data(&card))) {
        in->at = line.text;
        include(reader, input);
        in->at = after;
        return false;
    }
    return true;
}

// The asterisk that starts the next keyword line.
static const char *find_keyword(const mesh_scanner *in) {
    for (const char *at = in->at; (at = memchr(at, '*', in->end - at)); at++) {
        const char *before = at;
        while (before > in->at && (before[-1] == ' ' || before[-1] == '\t')) {
            before--;
        }
        if (at[1] != '*' && (before == in->at || mesh_is_line_end(before[-1]))) {
            return at;
        }
    }
    return in->end;
}

static void read_cards(deck_reader *reader) {
    mesh_scanner *in = &reader->builder->in;
    in->separator = ',';
    in->comment = '*'; // between keyword lines, only comments have one
    in->by_line = true;
    for (bool opens_card = false; mesh_ok(in); opens_card = read_keyword(reader)) {
        mesh_scanner data = *in;
        in->at = data.end = find_keyword(in);
        if (reader->current.keyword.text && (opens_card || mesh_seek_word(&data))) {
            abaqus_card *card = mesh_add_item(reader->builder, reader->cards, sizeof *card);
            if (card) {
                *card = reader->current;
                card->data = data;
            }
        }
        if (in->at == in->end) {
            return;
        }
    }
}

void mesh_abaqus_read_deck(mesh_builder *builder, mesh_list *cards) {
    read_cards(&(deck_reader){.builder = builder, .cards = cards});
}

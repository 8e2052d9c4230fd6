#include "mesh/formats/abaqus_deck.h"

#include <string.h>
#include <sys/stat.h>

enum { DEEPEST_INCLUDE = 16, MOST_INCLUDES = 1000 };

typedef struct {
    mesh_builder *builder;
    mesh_list *cards;
    const char *job;     // the path of the outermost file
    abaqus_card current; // which the next data belongs to
    int depth, includes;
} deck_reader;

// Whether the word is at least `fewest` letters of the name's start.
static bool abbreviates(mesh_word word, const char *name, int fewest) {
    int letters = 0;
    for (size_t i = 0; i < word.length; i++) {
        if (mesh_is_space(word.text[i])) {
            continue;
        }
        if (!name[letters] || mesh_lower(word.text[i]) != name[letters]) {
            return false;
        }
        letters++;
    }
    return letters >= fewest;
}

bool mesh_abaqus_spells(mesh_word word, const char *name) { return abbreviates(word, name, 1); }

bool mesh_abaqus_card_is(const abaqus_card *card, const char *name) {
    return abbreviates(card->keyword, name, 2);
}

mesh_word mesh_abaqus_parameter(const abaqus_card *card, const char *name) {
    for (mesh_word rest = card->parameters; rest.length;) {
        mesh_word value = mesh_split(&rest, ',');
        if (mesh_abaqus_spells(mesh_split(&value, '='), name)) {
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
    bool quoted = false;
    for (; in->at < in->end && (quoted || *in->at != ',') && !mesh_is_line_end(*in->at); in->at++) {
        quoted ^= *in->at == '"';
    }
    return (mesh_word){start, in->at - start};
}

void mesh_abaqus_scan_reals(mesh_scanner *in, double *values, int most) {
    for (int i = 0; i < most; i++) {
        values[i] = mesh_abaqus_at_blank_field(in) ? 0 : mesh_scan_real(in);
        mesh_abaqus_next_field(in);
    }
}

// ---- Cards ----

static void read_cards(deck_reader *reader);

// The path of `name` from the folder of `file`. Windows writes backslashes.
static const char *path_beside(mesh_builder *builder, const char *file, mesh_word name) {
    const char *slash = *name.text == '/' ? NULL : strrchr(file, '/');
    const size_t folder = slash ? slash + 1 - file : 0;
    char *path = mesh_scratch(builder, folder + name.length + 1);
    if (!path) {
        return "";
    }
    memcpy(path, file, folder);
    for (size_t i = 0; i < name.length; i++) {
        path[folder + i] = (char)(name.text[i] == '\\' ? '/' : name.text[i]);
    }
    return path;
}

// A path starts at the job's folder or, if no file is there, at that of the file that names it.
static const char *locate(deck_reader *reader, mesh_word name) {
    mesh_builder *builder = reader->builder;
    const char *from_job = path_beside(builder, reader->job, name);
    const char *from_here = path_beside(builder, builder->in.path, name);
    struct stat at_job, here;
    if (stat(from_here, &here) != 0) {
        return from_job;
    }
    if (stat(from_job, &at_job) != 0) {
        return from_here;
    }
    if (at_job.st_dev != here.st_dev || at_job.st_ino != here.st_ino) {
        mesh_notice(builder,
                    "The included %s is the one in the job's folder, not the one beside %s.",
                    mesh_quote(name).text, builder->in.path);
    }
    return from_job;
}

static void include(deck_reader *reader, mesh_word name) {
    mesh_builder *builder = reader->builder;
    if (reader->depth == DEEPEST_INCLUDE || ++reader->includes > MOST_INCLUDES) {
        mesh_fail(&builder->in, "included files are past the limit of %d, nested %d deep",
                  MOST_INCLUDES, DEEPEST_INCLUDE);
    } else if (!name.length) {
        mesh_fail(&builder->in, "INPUT names no file");
    } else {
        const mesh_scanner outer = builder->in;
        mesh_open(builder, locate(reader, name));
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

static bool holds_parameters(mesh_word line) {
    mesh_word rest = line;
    const mesh_word first = mesh_split(&rest, ',');
    return memchr(line.text, '=', line.length) || abbreviates(first, "generate", 3) ||
           abbreviates(first, "internal", 8) || abbreviates(first, "unsorted", 8);
}

// A keyword line that ends with a comma goes on, if parameters and not data follow.
static mesh_word scan_keyword_line(mesh_scanner *in) {
    mesh_word line = mesh_trim(mesh_scan_line(in));
    while (line.text[line.length - 1] == ',') {
        mesh_scanner ahead = *in;
        ahead.comment = '\0';
        mesh_seek_word(&ahead);
        const mesh_word next = mesh_trim(mesh_scan_line(&ahead));
        if (!next.length || *next.text == '*' || !holds_parameters(next)) {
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
    card.keyword = mesh_split(&card.parameters, ',');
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
    read_cards(&(deck_reader){.builder = builder, .cards = cards, .job = builder->in.path});
}

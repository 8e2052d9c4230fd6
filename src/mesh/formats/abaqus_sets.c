// Abaqus node sets and element sets. An instance's are named INSTANCE.SET.
#include "mesh/formats/abaqus_scope.h"

#include "mesh/decimal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 255 };

typedef struct {
    char text[2 * LONGEST_NAME + 2];
} full_name;

static mesh_word qualify(abaqus_reader *reader, const abaqus_scope *scope, mesh_word name,
                         full_name *full) {
    if (name.length > LONGEST_NAME || scope->name.length > LONGEST_NAME) {
        mesh_fail(reader->in, "a name is past the limit of %d characters", LONGEST_NAME);
    } else if (scope->name.length) {
        memcpy(full->text, scope->name.text, scope->name.length);
        full->text[scope->name.length] = '.';
        memcpy(full->text + scope->name.length + 1, name.text, name.length);
        return (mesh_word){full->text, scope->name.length + 1 + name.length};
    }
    return name;
}

mesh_label *mesh_abaqus_set(abaqus_reader *reader, mesh_word name) {
    full_name full;
    return name.length
               ? mesh_named_label(reader->builder, qualify(reader, reader->scope, name, &full))
               : NULL;
}

mesh_label *mesh_abaqus_find_set(abaqus_reader *reader, const abaqus_scope *scope, mesh_word name) {
    full_name full;
    return mesh_find_named_label(reader->builder, qualify(reader, scope, name, &full));
}

static const abaqus_scope *find_instance(const abaqus_reader *reader, mesh_word name) {
    for (int i = 1; i < reader->scope_count; i++) {
        if (mesh_same_words(reader->scopes[i].name, name)) {
            return reader->scopes + i;
        }
    }
    return NULL;
}

static const mesh_numbering *numbering_of(abaqus_target target) {
    return target.of_nodes ? &target.scope->nodes : &target.scope->elements;
}

// Abaqus passes over numbers in a set that nothing has. Returns whether something has this one.
static bool add_number(mesh_builder *builder, abaqus_target target, int64_t number) {
    const int index = mesh_numbering_find(numbering_of(target), number);
    if (index >= 0) {
        mesh_add_int(builder, target.members, index);
    }
    return index >= 0;
}

static void add_set(abaqus_reader *reader, abaqus_target target, mesh_word name) {
    mesh_label *label = mesh_abaqus_find_set(reader, target.scope, name);
    if (!label || !(target.of_nodes ? label->is_node_set : label->is_element_set)) {
        mesh_fail(reader->in, "the %s set \"%s\" is not defined",
                  target.of_nodes ? "node" : "element", mesh_quote(name).text);
        return;
    }
    mesh_list *source = target.of_nodes ? &label->vertices : &label->cells;
    mesh_list_make_set(source);
    mesh_add_ints(reader->builder, target.members, source);
}

// Quotes may stand around each of the two names, or around both.
mesh_word mesh_abaqus_scan_name(abaqus_reader *reader, const abaqus_scope **scope) {
    const mesh_word field = mesh_abaqus_scan_field(reader->in);
    const mesh_word spellings[] = {field, mesh_trim(field)};
    for (int k = 0; k < 2 && memchr(field.text, '.', field.length); k++) {
        mesh_word rest = spellings[k];
        const abaqus_scope *instance = find_instance(reader, mesh_trim(mesh_split(&rest, '.')));
        if (instance && rest.length) {
            *scope = instance;
            return mesh_trim(rest);
        }
    }
    return spellings[1];
}

// A set's name may start with a digit, too.
static bool holds_only_numbers(mesh_word field) {
    for (size_t i = 0; i < field.length; i++) {
        if (!mesh_is_digit(field.text[i]) && !mesh_is_space(field.text[i])) {
            return false;
        }
    }
    return true;
}

void mesh_abaqus_scan_members(abaqus_reader *reader, abaqus_target target) {
    const char *start = reader->in->at;
    const mesh_word field = mesh_abaqus_scan_name(reader, &target.scope);
    const bool is_quoted = field.length && field.text > start && field.text[-1] == '"';
    if (is_quoted || !holds_only_numbers(field)) {
        add_set(reader, target, field);
        return;
    }
    mesh_scanner numbers = *reader->in;
    numbers.at = field.text;
    numbers.end = field.text + field.length;
    while (mesh_has_more(&numbers)) {
        reader->strays += !add_number(reader->builder, target, mesh_scan_integer(&numbers));
    }
}

static void add_range(abaqus_reader *reader, abaqus_target target) {
    mesh_scanner *in = reader->in;
    const mesh_numbering *numbering = numbering_of(target);
    const int64_t first = mesh_scan_integer(in);
    mesh_abaqus_next_field(in);
    const int64_t last = mesh_scan_integer(in);
    mesh_abaqus_next_field(in);
    const int64_t step = mesh_abaqus_at_blank_field(in) ? 1 : mesh_scan_integer(in);
    if (step < 1 || last < first) {
        mesh_fail(in, "cannot count from %" PRId64 " to %" PRId64 " in steps of %" PRId64, first,
                  last, step);
    } else if ((last - first) / step < numbering->count) {
        for (int64_t number = first; number <= last; number += step) {
            add_number(reader->builder, target, number);
        }
    } else { // a range may be vastly longer than the mesh
        for (size_t place = 0; place < mesh_numbering_places(numbering); place++) {
            const mesh_numbered entry = mesh_numbering_at(numbering, place);
            if (entry.index >= 0 && entry.number >= first && entry.number <= last &&
                (entry.number - first) % step == 0) {
                mesh_add_int(reader->builder, target.members, entry.index);
            }
        }
    }
    mesh_scan_line(in);
}

static void add_nodes(abaqus_reader *reader, const abaqus_scope *scope, mesh_word elements,
                      mesh_list *vertices) {
    mesh_builder *builder = reader->builder;
    mesh_list cells = {0};
    add_set(reader, (abaqus_target){scope, false, &cells}, elements);
    for (int i = 0; i < cells.count && mesh_ok(reader->in); i++) {
        const mesh_cell *cell = mesh_cell_at(builder, ((const int *)cells.items)[i]);
        for (int k = 0; k < cell->node_count; k++) {
            mesh_add_int(builder, vertices, mesh_nodes_of(builder, cell)[k]);
        }
    }
    free(cells.items);
}

// A misspelt GENERATE would leave a set with the ends of its ranges.
static void notice_unknown_parameters(abaqus_reader *reader, const abaqus_card *card,
                                      const char *set) {
    static const char *const known[] = {"nset",     "elset",    "generate", "instance",
                                        "internal", "unsorted", "input"};
    for (mesh_word rest = card->parameters; rest.length;) {
        mesh_word parameter = mesh_split(&rest, ',');
        const mesh_word name = mesh_trim(mesh_split(&parameter, '='));
        bool is_known = !name.length;
        for (size_t k = 0; k < MESH_COUNT_OF(known); k++) {
            is_known |= mesh_abaqus_spells(name, known[k]);
        }
        if (!is_known) {
            mesh_notice(reader->builder,
                        "The set %s has the unknown parameter %s, which is passed over.", set,
                        mesh_quote(name).text);
        }
    }
}

void mesh_abaqus_read_set(abaqus_reader *reader, const abaqus_card *card) {
    mesh_scanner *in = reader->in;
    const bool of_nodes = mesh_abaqus_card_is(card, "nset");
    const bool generates = mesh_abaqus_parameter(card, "generate").text;
    const mesh_word instance = mesh_abaqus_parameter(card, "instance");
    const mesh_word elements = mesh_abaqus_parameter(card, "elset");
    *in = card->heading;
    mesh_label *label =
        mesh_abaqus_set(reader, of_nodes ? mesh_abaqus_parameter(card, "nset") : elements);
    const abaqus_scope *scope = instance.text ? find_instance(reader, instance) : reader->scope;
    if (!label || !scope) {
        mesh_fail(in, label ? "the set's instance is not defined" : "the set has no name");
        return;
    }
    notice_unknown_parameters(reader, card, label->name);
    label->is_node_set |= of_nodes;
    label->is_element_set |= !of_nodes;
    if (of_nodes && elements.text) {
        add_nodes(reader, scope, elements, &label->vertices);
    }
    const abaqus_target target = {scope, of_nodes, of_nodes ? &label->vertices : &label->cells};
    *in = card->data;
    while (mesh_seek_word(in)) {
        if (generates) {
            add_range(reader, target);
        } else {
            mesh_abaqus_scan_members(reader, target);
            mesh_abaqus_next_field(in);
        }
    }
}

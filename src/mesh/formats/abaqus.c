// Abaqus and CalculiX input files: nodes, elements and sets, alone or as instances of parts.
#include "mesh/formats/abaqus_scope.h"
#include "mesh/formats/formats.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_INSTANCES = 10000 };

typedef struct {
    const abaqus_card *first, *end;
} card_range;

// A translation, then a rotation by `degrees` about the axis from a to b.
typedef struct {
    double translation[3];
    double rotation[7]; // a, b, degrees
} placement;

static void place(const placement *where, double x[3]) {
    const double *a = where->rotation, *b = a + 3, angle = where->rotation[6] * (M_PI / 180);
    double n[3], r[3];
    for (int i = 0; i < 3; i++) {
        x[i] += where->translation[i];
        n[i] = b[i] - a[i];
        r[i] = x[i] - a[i];
    }
    if (angle == 0) {
        return;
    }
    // Rodrigues: r cos + (n x r) sin + n (n . r) (1 - cos), for a unit n
    const double length = sqrt(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]);
    const double along = (n[0] * r[0] + n[1] * r[1] + n[2] * r[2]) / (length * length);
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        x[i] = a[i] + r[i] * cos(angle) + (n[j] * r[k] - n[k] * r[j]) / length * sin(angle) +
               n[i] * along * (1 - cos(angle));
    }
}

static void read_nodes(abaqus_reader *reader, const abaqus_card *card, const placement *where) {
    mesh_builder *builder = reader->builder;
    mesh_scanner *in = reader->in;
    const mesh_word system = mesh_abaqus_parameter(card, "system");
    if (system.text && !mesh_word_is(system, "R")) {
        mesh_fail(in, "only rectangular coordinates are supported");
    }
    mesh_label *set = mesh_abaqus_set(reader, mesh_abaqus_parameter(card, "nset"));
    *in = card->data;
    while (mesh_seek_word(in)) {
        const int64_t number = mesh_scan_integer(in);
        double position[3] = {0};
        if (!mesh_abaqus_next_field(in)) {
            mesh_fail_expecting(in, "coordinates");
        }
        for (int axis = 0; axis < 3; axis++) {
            if (!mesh_abaqus_at_blank_field(in)) {
                position[axis] = mesh_scan_coordinate(builder, MESH_FLOAT64);
            }
            mesh_abaqus_next_field(in);
        }
        place(where, position);
        if (set) {
            mesh_add_int(builder, &set->vertices, builder->positions.count);
        }
        mesh_add_vertex(builder, number, position);
        mesh_scan_line(in);
    }
}

static int scan_element(mesh_builder *builder, mesh_shape shape, int64_t number) {
    mesh_scanner *in = &builder->in;
    int vertices[MESH_MOST_NODES], count = 0;
    for (; count < MESH_MOST_NODES; count++) {
        const bool has_comma = mesh_has_more(in) && *in->at == ',';
        if (!mesh_abaqus_next_field(in) &&
            !(has_comma && count < shape.nodes && mesh_seek_word(in))) {
            break;
        }
        // Beams and connectors may name the ground, node 0.
        const int64_t node = mesh_scan_integer(in);
        vertices[count] =
            node == 0 && !shape.nodes && count ? vertices[0] : mesh_find_vertex(builder, node);
    }
    if (shape.nodes ? count != shape.nodes : !count) {
        mesh_fail(in, "element %" PRId64 " of type %s cannot have %d nodes", number,
                  mesh_quote(mesh_word_of(shape.name)).text, count);
    }
    shape.nodes = count;
    return mesh_add_cell(builder, shape, number, vertices);
}

static void read_elements(abaqus_reader *reader, const abaqus_card *card) {
    mesh_builder *builder = reader->builder;
    mesh_scanner *in = reader->in;
    mesh_numbering *numbers = &reader->scope->elements;
    const mesh_shape shape = mesh_abaqus_shape(builder, card);
    mesh_check_shape(builder, shape);
    mesh_label *set = mesh_abaqus_set(reader, mesh_abaqus_parameter(card, "elset"));
    *in = card->data;
    while (mesh_seek_word(in)) {
        const int64_t number = mesh_scan_integer(in);
        if (mesh_numbering_find(numbers, number) >= 0) {
            mesh_fail(in, "element %" PRId64 " is defined twice", number);
        }
        const int cell = scan_element(builder, shape, number);
        if (cell >= 0) {
            mesh_check_memory(in, mesh_numbering_add(numbers, number, cell));
        }
        if (set) {
            mesh_add_int(builder, &set->cells, cell);
        }
    }
}

// Passing over these would give a mesh that is silently incomplete or misplaced.
static void refuse_generation(abaqus_reader *reader, const abaqus_card *card) {
    static const char *const keywords[] = {"ngen",  "nfill",  "ncopy", "nmap",
                                           "elgen", "elcopy", "system"};
    mesh_scanner data = card->data;
    for (size_t k = 0; k < MESH_COUNT_OF(keywords); k++) {
        if (mesh_abaqus_card_is(card, keywords[k]) &&
            (mesh_seek_word(&data) || !mesh_abaqus_card_is(card, "system"))) {
            mesh_fail(reader->in, "*%s is not supported: write out all nodes and elements in place",
                      mesh_quote(card->keyword).text);
        }
    }
}

enum { NODES, ELEMENTS, SETS, SURFACES, PASSES };

static void read_card(abaqus_reader *reader, const abaqus_card *card, int pass,
                      const placement *where) {
    *reader->in = card->heading;
    if (pass == NODES && mesh_abaqus_card_is(card, "node")) {
        read_nodes(reader, card, where);
    } else if (pass == NODES) {
        refuse_generation(reader, card);
    } else if (pass == ELEMENTS && mesh_abaqus_card_is(card, "element")) {
        read_elements(reader, card);
    } else if (pass == SETS &&
               (mesh_abaqus_card_is(card, "nset") || mesh_abaqus_card_is(card, "elset"))) {
        mesh_abaqus_read_set(reader, card);
    } else if (pass == SURFACES && mesh_abaqus_card_is(card, "surface")) {
        mesh_abaqus_read_surface(reader, card);
    }
}

// The cards from a *PART or *INSTANCE to its *END.
static card_range block_at(abaqus_reader *reader, const abaqus_card *first,
                           const abaqus_card *end) {
    const bool is_part = mesh_abaqus_card_is(first, "part");
    const abaqus_card *last = first;
    while (last < end && !mesh_abaqus_card_is(last, is_part ? "endpart" : "endinstance")) {
        last++;
    }
    if (last == end) {
        *reader->in = first->heading;
        mesh_fail(reader->in, "the file ends without this %s",
                  is_part ? "part's *END PART" : "instance's *END INSTANCE");
    }
    return (card_range){first, last};
}

// Cards may come in any order, so each kind gets a pass.
static void read_scope(abaqus_reader *reader, abaqus_scope *scope, const card_range ranges[2],
                       const placement *where) {
    reader->scope = scope;
    for (int pass = 0; pass < PASSES; pass++) {
        for (int k = 0; k < 2; k++) {
            for (const abaqus_card *card = ranges[k].first;
                 card < ranges[k].end && mesh_ok(reader->in); card++) {
                if (scope == reader->scopes &&
                    (mesh_abaqus_card_is(card, "part") || mesh_abaqus_card_is(card, "instance"))) {
                    card = block_at(reader, card, ranges[k].end).end - 1;
                } else {
                    read_card(reader, card, pass, where);
                }
            }
        }
        if (pass == ELEMENTS) {
            scope->nodes = reader->builder->vertex_numbers;
            reader->builder->vertex_numbers = (mesh_numbering){0};
        }
    }
}

static card_range find_part(abaqus_reader *reader, card_range deck, const abaqus_card *instance) {
    const mesh_word name = mesh_abaqus_parameter(instance, "part");
    for (const abaqus_card *card = deck.first; card < deck.end; card++) {
        if (mesh_abaqus_card_is(card, "part") &&
            mesh_same_words(mesh_abaqus_parameter(card, "name"), name)) {
            return block_at(reader, card, deck.end);
        }
    }
    *reader->in = instance->heading;
    mesh_fail(reader->in, "the part \"%s\" is not defined", mesh_quote(name).text);
    return (card_range){instance, instance};
}

static placement scan_placement(mesh_scanner *in, const abaqus_card *instance) {
    placement where = {{0}, {0}};
    *in = instance->data;
    mesh_seek_word(in);
    mesh_abaqus_scan_reals(in, where.translation, 3);
    mesh_scan_line(in);
    mesh_seek_word(in);
    mesh_abaqus_scan_reals(in, where.rotation, 7);
    return where;
}

static int count_cards(card_range deck, const char *keyword) {
    int count = 0;
    for (const abaqus_card *card = deck.first; card < deck.end; card++) {
        count += mesh_abaqus_card_is(card, keyword);
    }
    return count;
}

// Without an assembly, each part stands once, where it is defined.
static void read_model(abaqus_reader *reader, card_range deck) {
    const placement in_place = {{0}, {0}};
    const bool assembled = count_cards(deck, "instance") > 0;
    const char *opener = assembled ? "instance" : "part";
    const int instances =
        mesh_check_count(reader->in, count_cards(deck, opener), "instances", MOST_INSTANCES, 0);
    reader->scopes = mesh_scratch(reader->builder, (instances + 1) * sizeof *reader->scopes);
    reader->scope_count = reader->scopes != NULL;
    for (const abaqus_card *card = deck.first;
         card < deck.end && reader->scopes && mesh_ok(reader->in); card++) {
        if (mesh_abaqus_card_is(card, opener)) {
            abaqus_scope *scope = reader->scopes + reader->scope_count++;
            scope->name = mesh_abaqus_parameter(card, "name");
            const card_range own = block_at(reader, card, deck.end);
            const card_range part =
                assembled ? find_part(reader, deck, card) : (card_range){card, card};
            const placement where = assembled ? scan_placement(reader->in, card) : in_place;
            read_scope(reader, scope, (card_range[]){part, own}, &where);
            card = own.end - 1;
        }
    }
    if (reader->scopes) {
        read_scope(reader, reader->scopes, (card_range[]){deck, {deck.end, deck.end}}, &in_place);
    }
    if (reader->scope_count > 2) {
        mesh_notice(reader->builder, "The %d instances are separate bodies: ties are not read.",
                    reader->scope_count - 1);
    }
}

void mesh_read_abaqus(mesh_builder *builder) {
    abaqus_reader reader = {.builder = builder, .in = &builder->in};
    mesh_list cards = {0};
    memcpy(builder->format, "abaqus", sizeof "abaqus");
    mesh_abaqus_read_deck(builder, &cards);
    const mesh_scanner end = builder->in;
    if (cards.count && mesh_ok(reader.in)) {
        read_model(&reader, (card_range){cards.items, (abaqus_card *)cards.items + cards.count});
    }
    for (int i = 0; i < reader.scope_count; i++) {
        mesh_numbering_clear(&reader.scopes[i].nodes);
        mesh_numbering_clear(&reader.scopes[i].elements);
    }
    free(cards.items);
    builder->in = end;
}

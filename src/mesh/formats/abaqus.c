// Abaqus and CalculiX input files: nodes, elements and sets, alone or as instances of parts.
#include "mesh/formats/abaqus_scope.h"
#include "mesh/formats/formats.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_INSTANCES = 10000 };

typedef struct {
    const abaqus_card *first, *end;
} card_range;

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
                      const abaqus_placement *where) {
    *reader->in = card->heading;
    if (pass == NODES && mesh_abaqus_card_is(card, "node")) {
        mesh_abaqus_read_nodes(reader, card, where);
    } else if (pass == NODES) {
        refuse_generation(reader, card);
    } else if (pass == ELEMENTS && mesh_abaqus_card_is(card, "element")) {
        mesh_abaqus_read_elements(reader, card);
    } else if (pass == SETS &&
               (mesh_abaqus_card_is(card, "nset") || mesh_abaqus_card_is(card, "elset"))) {
        mesh_abaqus_read_set(reader, card);
    } else if (pass == SURFACES && mesh_abaqus_card_is(card, "surface")) {
        mesh_abaqus_read_surface(reader, card);
    } else if (pass == SURFACES && (mesh_abaqus_card_is(card, "solidsection") ||
                                    mesh_abaqus_card_is(card, "shellsection") ||
                                    mesh_abaqus_card_is(card, "membranesection"))) {
        mesh_abaqus_read_section(reader, card);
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
                       const abaqus_placement *where) {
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

static abaqus_placement scan_placement(mesh_scanner *in, const abaqus_card *instance) {
    abaqus_placement where = {{0}, {0}};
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
    const abaqus_placement in_place = {{0}, {0}};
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
            const abaqus_placement where = assembled ? scan_placement(reader->in, card) : in_place;
            read_scope(reader, scope, (card_range[]){part, own}, &where);
            card = own.end - 1;
        }
    }
    if (reader->scopes) {
        read_scope(reader, reader->scopes, (card_range[]){deck, {deck.end, deck.end}}, &in_place);
    }
    mesh_abaqus_name_surfaces(reader);
    mesh_abaqus_settle_sections(reader);
}

static void give_notices(const abaqus_reader *reader) {
    if (reader->redefinitions) {
        mesh_notice(reader->builder,
                    "%d nodes or elements are defined anew: the last definition holds.",
                    reader->redefinitions);
    }
    if (reader->overlong) {
        mesh_notice(reader->builder,
                    "%d elements list more nodes than their type has: the rest are passed over.",
                    reader->overlong);
    }
    if (reader->strays) {
        mesh_notice(reader->builder,
                    "%" PRId64
                    " numbers in sets are those of no node or element, and are passed over.",
                    reader->strays);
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
    give_notices(&reader);
    for (int i = 0; i < reader.scope_count; i++) {
        mesh_numbering_clear(&reader.scopes[i].nodes);
        mesh_numbering_clear(&reader.scopes[i].elements);
    }
    free(reader.cells.items);
    free(reader.corners.items);
    free(reader.surfaces.items);
    free(cards.items);
    builder->in = end;
}

// Abaqus surfaces, as sets of vertices. They have names of their own, so each is read as
// "NAME (surface)", and becomes NAME in the end unless a node set has that name.
#include "mesh/formats/abaqus_scope.h"

#include <stdlib.h>

#define SUFFIX " (surface)"

// A surface's own label, and the one with its bare name.
typedef struct {
    int own, bare;
} surface_labels;

enum { ALL_CORNERS = 0xF };

static mesh_label *label_at(const abaqus_reader *reader, int index) {
    return (mesh_label *)reader->builder->labels.items + index;
}

static mesh_word with_suffix(abaqus_reader *reader, mesh_word name) {
    return mesh_word_of(mesh_join(reader->builder, name, mesh_word_of(SUFFIX)));
}

// The n of a face named like S3, or 0.
static int face_number(mesh_word face, char letter) {
    const bool fits = face.length == 2 && mesh_lower(face.text[0]) == letter &&
                      face.text[1] >= '1' && face.text[1] <= '9';
    return fits ? face.text[1] - '0' : 0;
}

// A shell's edges are E1, E2, ... in Abaqus. In CalculiX they are S3, S4, ..., after its two sides.
static unsigned face_of_polygon(mesh_word face, int corners, bool is_shell) {
    int edge = face_number(face, 's');
    const bool is_side = mesh_word_is(face, "SPOS") || mesh_word_is(face, "SNEG") ||
                         mesh_word_is(face, "SP") || mesh_word_is(face, "SN") ||
                         (is_shell && (edge == 1 || edge == 2));
    if (is_side) {
        return ALL_CORNERS;
    }
    if (!edge) {
        edge = face_number(face, 'e');
    } else if (is_shell) {
        edge -= 2;
    }
    return edge && edge <= corners ? 1U << (edge - 1) | 1U << edge % corners : 0;
}

// The corners of a cell's face, as bits, or 0 if it has no such face.
static unsigned face_corners(const mesh_cell *cell, bool is_shell, mesh_word face) {
    static const unsigned of_tet[] = {0, 0x7, 0xB, 0xE, 0xD};
    if (cell->dimension == 3) {
        const int number = face_number(face, 's');
        return number <= 4 ? of_tet[number] : 0;
    }
    if (cell->dimension == 2) {
        return face_of_polygon(face, cell->corners[3] == cell->corners[2] ? 3 : 4, is_shell);
    }
    if (mesh_word_is(face, "END1")) {
        return 0x1;
    }
    return mesh_word_is(face, "END2") ? 0x8 : ALL_CORNERS;
}

// Without a face's name, a solid gives its free faces, and a shell or a line all of itself.
static bool add_face(abaqus_reader *reader, mesh_label *surface, int index, mesh_word face) {
    mesh_builder *builder = reader->builder;
    const mesh_cell *cell = (const mesh_cell *)builder->cells.items + index;
    const bool is_shell = ((const bool *)reader->shells.items)[index];
    if (!face.length && !is_shell) {
        mesh_add_int(builder, &surface->skin, index);
        return true;
    }
    const unsigned corners = face.length ? face_corners(cell, is_shell, face) : ALL_CORNERS;
    for (int k = 0; k < MESH_MOST_CORNERS; k++) {
        if (corners >> k & 1) {
            mesh_add_int(builder, &surface->vertices, cell->corners[k]);
        }
    }
    return corners != 0;
}

// Each of these three returns false if it cannot tell all the surface's vertices.
static bool scan_faces(abaqus_reader *reader, mesh_label *surface) {
    mesh_scanner *in = reader->in;
    mesh_list cells = {0};
    bool known = true;
    while (known && mesh_seek_word(in)) {
        known = !mesh_abaqus_at_blank_field(in);
        cells.count = 0;
        mesh_abaqus_scan_members(reader, (abaqus_target){reader->scope, false, &cells});
        mesh_abaqus_next_field(in);
        const mesh_word face = mesh_trim(mesh_abaqus_scan_field(in));
        for (int i = 0; i < cells.count && known && mesh_ok(in); i++) {
            known = add_face(reader, surface, ((const int *)cells.items)[i], face);
        }
        mesh_scan_line(in);
    }
    free(cells.items);
    return known;
}

static bool scan_nodes(abaqus_reader *reader, mesh_label *surface) {
    while (mesh_seek_word(reader->in)) {
        mesh_abaqus_scan_members(reader, (abaqus_target){reader->scope, true, &surface->vertices});
        mesh_scan_line(reader->in); // an area may follow
    }
    return true;
}

static bool scan_union(abaqus_reader *reader, mesh_label *surface) {
    for (; mesh_seek_word(reader->in); mesh_abaqus_next_field(reader->in)) {
        const abaqus_scope *scope = reader->scope;
        const mesh_word name = mesh_abaqus_scan_name(reader, &scope);
        mesh_label *part = mesh_abaqus_find_set(reader, scope, with_suffix(reader, name));
        if (!part || part->is_left_out) {
            return false;
        }
        mesh_list_make_set(&part->vertices);
        mesh_list_make_set(&part->skin);
        mesh_add_ints(reader->builder, &surface->vertices, &part->vertices);
        mesh_add_ints(reader->builder, &surface->skin, &part->skin);
    }
    return true;
}

// Makes both labels if the surface is new, and returns its own.
static mesh_label *open_surface(abaqus_reader *reader, mesh_word name, bool is_combined) {
    mesh_builder *builder = reader->builder;
    const mesh_label *bare = mesh_abaqus_set(reader, name);
    if (!bare) {
        return NULL;
    }
    const surface_labels labels = {builder->labels.count, (int)(bare - label_at(reader, 0))};
    mesh_label *own = mesh_abaqus_set(reader, with_suffix(reader, name));
    surface_labels *stored = own && builder->labels.count > labels.own
                                 ? mesh_add_item(builder, &reader->surfaces, sizeof *stored)
                                 : NULL;
    if (stored) {
        *stored = labels;
        own->dimension = is_combined ? MESH_DERIVED : MESH_NAMED;
    }
    return own;
}

void mesh_abaqus_read_surface(abaqus_reader *reader, const abaqus_card *card) {
    const mesh_word name = mesh_abaqus_parameter(card, "name"),
                    type = mesh_abaqus_parameter(card, "type"),
                    combination = mesh_abaqus_parameter(card, "combine");
    mesh_label *surface = open_surface(reader, name, combination.text);
    if (!surface || surface->is_left_out) {
        return;
    }
    *reader->in = card->data;
    bool known = false;
    if (combination.text) {
        known = mesh_abaqus_spells(combination, "union") && scan_union(reader, surface);
    } else if (mesh_abaqus_spells(type, "node")) {
        known = scan_nodes(reader, surface);
    } else if (!type.text || mesh_abaqus_spells(type, "element")) {
        known = !mesh_abaqus_parameter(card, "crop").text && scan_faces(reader, surface);
    }
    if (!known) {
        surface->is_left_out = true;
        surface->vertices.count = surface->skin.count = 0;
        mesh_notice(reader->builder,
                    "The surface %s is left out: it is no list of known faces or nodes.",
                    mesh_quote(name).text);
    }
}

static void swap_lists(mesh_list *a, mesh_list *b) {
    const mesh_list first = *a;
    *a = *b;
    *b = first;
}

void mesh_abaqus_name_surfaces(abaqus_reader *reader) {
    const surface_labels *surfaces = reader->surfaces.items;
    for (int i = 0; i < reader->surfaces.count; i++) {
        mesh_label *own = label_at(reader, surfaces[i].own);
        mesh_label *bare = label_at(reader, surfaces[i].bare);
        if (own->is_left_out) {
            continue;
        }
        if (bare->vertices.count) {
            own->dimension = MESH_DERIVED;
            mesh_notice(reader->builder, "A node set has the name %s, so the surface is \"%s\".",
                        bare->name, own->name);
        } else {
            swap_lists(&own->vertices, &bare->vertices);
            swap_lists(&own->skin, &bare->skin);
            bare->dimension = bare->skin.count ? MESH_DERIVED : own->dimension;
        }
    }
}

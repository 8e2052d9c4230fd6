// Abaqus surfaces, as sets of vertices. They have names of their own, so each is read as
// "NAME (surface)", and becomes NAME in the end unless a node set has that name.
#include "mesh/formats/abaqus_scope.h"

#include "mesh/ring_map.h"

#include <stdlib.h>

#define SUFFIX " (surface)"

// A surface's own label, and the one with its bare name.
typedef struct {
    int own, bare;
} surface_labels;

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
// Returns 0 for a side, and -1 for an unknown face.
static int edge_number(mesh_word face, bool is_shell) {
    const int number = face_number(face, 's');
    if (mesh_word_is(face, "SPOS") || mesh_word_is(face, "SNEG") || mesh_word_is(face, "SP") ||
        mesh_word_is(face, "SN") || (is_shell && (number == 1 || number == 2))) {
        return 0;
    }
    const int edge = number ? number - 2 * is_shell : face_number(face, 'e');
    return edge ? edge : -1;
}

// The cell as the deck has it, before any collapse.
static mesh_element as_written(const abaqus_reader *reader, int index) {
    static const condense_cell_kind kinds[] = {
        [4] = CONDENSE_QUAD4, [6] = CONDENSE_WEDGE6, [8] = CONDENSE_HEX8};
    const abaqus_cell *written = (const abaqus_cell *)reader->cells.items + index;
    const mesh_cell *cell = mesh_cell_at(reader->builder, index);
    if (!written->corner_count) {
        return (mesh_element){cell_layout_of(cell->kind)->shape,
                              mesh_nodes_of(reader->builder, cell)};
    }
    return (mesh_element){cell_layout_of(kinds[written->corner_count])->shape,
                          (const int *)reader->corners.items + written->first_corner};
}

// Adds face S1, S2, ... without its repeated corners. Returns false if there is no such face.
static bool add_numbered_face(abaqus_reader *reader, mesh_label *surface, int index, int number) {
    // By the count of faces: a tet's, a wedge's and a hexahedron's, in the order of its shape.
    static const int solid_faces[][MESH_MOST_FACES] = {
        [4] = {3, 2, 0, 1}, [5] = {0, 1, 2, 3, 4}, [6] = {4, 5, 2, 1, 3, 0}};
    const mesh_element element = as_written(reader, index);
    const int face_count = element.shape->face_count;
    if (number < 1 || number > face_count) {
        return false;
    }
    const mesh_ring written = mesh_face_of(
        element, element.shape->dimension == 3 ? solid_faces[face_count][number - 1] : number - 1);
    mesh_ring ring = {{written.corners[0], -1, -1, -1}};
    for (int k = 1, count = 1; k < mesh_ring_size(written); k++) {
        if (written.corners[k] != ring.corners[count - 1] &&
            written.corners[k] != ring.corners[0]) {
            ring.corners[count++] = written.corners[k];
        }
    }
    if (ring.corners[1] < 0) {
        mesh_add_int(reader->builder, &surface->vertices, ring.corners[0]);
    } else {
        mesh_add_ring(reader->builder, surface, ring);
    }
    return true;
}

static void add_line(mesh_builder *builder, mesh_label *surface, const mesh_cell *line,
                     mesh_word face) {
    const int first = mesh_word_is(face, "END2") ? line->corner_count - 1 : 0;
    const int end = mesh_word_is(face, "END1") ? 1 : line->corner_count;
    for (int k = first; k < end; k++) {
        mesh_add_int(builder, &surface->vertices, mesh_nodes_of(builder, line)[k]);
    }
}

// Without a face's name, a solid gives its free faces, and a shell or a line all of itself.
static bool add_face(abaqus_reader *reader, mesh_label *surface, int index, mesh_word face) {
    mesh_builder *builder = reader->builder;
    const mesh_cell *cell = mesh_cell_at(builder, index);
    const bool is_shell = ((const abaqus_cell *)reader->cells.items)[index].is_shell;
    if (!face.length && !is_shell) {
        mesh_add_int(builder, &surface->skin, index);
    } else if (cell->dimension == 3) {
        return add_numbered_face(reader, surface, index, face_number(face, 's'));
    } else if (cell->dimension == 1) {
        add_line(builder, surface, cell, face);
    } else if (face.length && edge_number(face, is_shell)) {
        return add_numbered_face(reader, surface, index, edge_number(face, is_shell));
    } else {
        mesh_add_ring(builder, surface, mesh_ring_of(builder, cell));
    }
    return true;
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

// Unions of unions would otherwise double at each step.
static void drop_repeated_rings(mesh_scanner *in, mesh_list *list) {
    mesh_ring_map seen = {0};
    mesh_ring *rings = list->items;
    int kept = 0;
    for (int i = 0; i < list->count && mesh_check_memory(in, mesh_ring_add(&seen, rings[i], i));
         i++) {
        rings[kept] = rings[i];
        kept = (int)seen.count;
    }
    list->count = kept;
    free(seen.slots);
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
        mesh_add_rings(reader->builder, surface, part);
        drop_repeated_rings(reader->in, &surface->rings);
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
    const surface_labels labels = {builder->labels.count,
                                   (int)(bare - mesh_label_at(reader->builder, 0))};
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
        surface->vertices.count = surface->skin.count = surface->rings.count = 0;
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
        mesh_label *own = mesh_label_at(reader->builder, surfaces[i].own);
        mesh_label *bare = mesh_label_at(reader->builder, surfaces[i].bare);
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
            swap_lists(&own->rings, &bare->rings);
            bare->dimension = bare->skin.count ? MESH_DERIVED : own->dimension;
        }
    }
}

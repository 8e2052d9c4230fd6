// The nodes and elements of an Abaqus instance.
#include "mesh/formats/abaqus_scope.h"
#include "space/vector.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { NODES_ON_A_FULL_LINE = 15 };

static void place(const abaqus_placement *where, double x[3]) {
    const double *a = where->rotation, *b = a + 3, angle = where->rotation[6] * (M_PI / 180);
    vector_add(x, 1, where->translation, x);
    if (angle == 0) {
        return;
    }
    // Rodrigues: r cos + (n x r) sin + n (n . r) (1 - cos), for a unit n
    double n[3], r[3], across[3];
    vector_add(b, -1, a, n);
    vector_add(x, -1, a, r);
    vector_cross(n, r, across);
    const double length = vector_length(n), along = vector_dot(n, r) / (length * length);
    for (int i = 0; i < 3; i++) {
        x[i] = a[i] + r[i] * cos(angle) + across[i] / length * sin(angle) +
               n[i] * along * (1 - cos(angle));
    }
}

// Blank and missing coordinates are 0.
static void scan_position(mesh_builder *builder, double position[3]) {
    mesh_scanner *in = &builder->in;
    if (!mesh_abaqus_next_field(in) && in->at == in->end) {
        mesh_fail_expecting(in, "coordinates");
    }
    for (int axis = 0; axis < 3; axis++) {
        position[axis] =
            mesh_abaqus_at_blank_field(in) ? 0 : mesh_scan_coordinate(builder, MESH_FLOAT64);
        mesh_abaqus_next_field(in);
    }
}

void mesh_abaqus_read_nodes(abaqus_reader *reader, const abaqus_card *card,
                            const abaqus_placement *where) {
    mesh_builder *builder = reader->builder;
    mesh_scanner *in = reader->in;
    const mesh_word system = mesh_abaqus_parameter(card, "system");
    if (system.text && !mesh_abaqus_spells(system, "rectangular")) {
        mesh_fail(in, "only rectangular coordinates are supported");
    }
    mesh_label *set = mesh_abaqus_set(reader, mesh_abaqus_parameter(card, "nset"));
    if (set) {
        set->is_node_set = true;
    }
    *in = card->data;
    while (mesh_seek_word(in)) {
        const int64_t number = mesh_scan_integer(in);
        double position[3];
        scan_position(builder, position);
        place(where, position);
        int vertex = mesh_numbering_find(&builder->vertex_numbers, number);
        if (vertex >= 0) {
            reader->redefinitions += mesh_move_vertex(builder, number, position);
        } else {
            vertex = builder->positions.count;
            mesh_add_vertex(builder, number, position);
        }
        if (set) {
            mesh_add_int(builder, &set->vertices, vertex);
        }
        mesh_scan_line(in);
    }
}

// A comma at the end of a line continues an element that lacks nodes.
static bool has_next_node(mesh_scanner *in, bool lacks_nodes) {
    const bool has_comma = mesh_has_more(in) && *in->at == ',';
    return mesh_abaqus_next_field(in) || (has_comma && lacks_nodes && mesh_seek_word(in));
}

static int scan_nodes(mesh_builder *builder, mesh_shape shape, int vertices[CELL_MAX_NODES]) {
    mesh_scanner *in = &builder->in;
    int count = 0;
    while (count < CELL_MAX_NODES && has_next_node(in, count < shape.nodes)) {
        vertices[count++] = mesh_find_vertex(builder, mesh_scan_integer(in));
    }
    return count;
}

// Passes over the ground, which is 0 or blank, and the node that only orients a beam.
static int scan_line_nodes(mesh_builder *builder, mesh_shape shape, int vertices[CELL_MAX_NODES]) {
    mesh_scanner *in = &builder->in;
    const int most = shape.nodes ? shape.nodes : MESH_CHAIN_NODES;
    int count = 0;
    while (has_next_node(in, count < shape.nodes)) {
        const int64_t node = mesh_abaqus_at_blank_field(in) ? 0 : mesh_scan_integer(in);
        const bool is_ground = node == 0 && mesh_numbering_find(&builder->vertex_numbers, 0) < 0;
        if (!is_ground && count < most) {
            vertices[count++] = mesh_find_vertex(builder, node);
        }
    }
    return count;
}

static int scan_element(abaqus_reader *reader, mesh_shape shape, int64_t number,
                        int vertices[CELL_MAX_NODES]) {
    mesh_builder *builder = reader->builder;
    int count = shape.family == MESH_CHAIN ? scan_line_nodes(builder, shape, vertices)
                                           : scan_nodes(builder, shape, vertices);
    // CalculiX takes a hexahedron's first nodes. But the rest of a full line may be on the next.
    if (shape.family == MESH_HEXAHEDRON && count > shape.nodes && count < NODES_ON_A_FULL_LINE) {
        reader->overlong++;
        count = shape.nodes;
    }
    if (!count || (shape.nodes && count != shape.nodes)) {
        mesh_fail(&builder->in, "element %" PRId64 " of type %s cannot have %d nodes", number,
                  mesh_quote(mesh_word_of(shape.name)).text, count);
    }
    shape.nodes = count;
    return mesh_add_cell(builder, shape, number, vertices);
}

// Moves the newest cell to the place of an earlier one with its number. Were that of another
// dimension, it would more likely be a clash of two numberings than a correction.
static void redefine(abaqus_reader *reader, int earlier, abaqus_cell written) {
    mesh_list *list = &reader->builder->cells;
    mesh_cell *cells = list->items;
    const mesh_cell newest = cells[--list->count];
    if (newest.dimension != cells[earlier].dimension) {
        mesh_fail(reader->in, "element %d is defined twice, with %d and with %d dimensions",
                  newest.number, cells[earlier].dimension, newest.dimension);
    }
    reader->redefinitions += newest.node_count != cells[earlier].node_count ||
                             memcmp(mesh_nodes_of(reader->builder, &newest),
                                    mesh_nodes_of(reader->builder, cells + earlier),
                                    newest.node_count * sizeof(int)) != 0;
    cells[earlier] = newest;
    ((abaqus_cell *)reader->cells.items)[earlier] = written;
}

static abaqus_cell note_cell(abaqus_reader *reader, abaqus_type type, const int *vertices) {
    // Tets and triangles are never collapsed, so the builder has their corners.
    static const int corner_counts[MESH_POLYHEDRON + 1] = {
        [MESH_QUADRILATERAL] = 4, [MESH_WEDGE] = 6, [MESH_HEXAHEDRON] = 8};
    const abaqus_cell written = {type.is_shell, type.is_plane_stress, reader->corners.count,
                                 corner_counts[type.shape.family], 0};
    for (int k = 0; k < written.corner_count; k++) {
        mesh_add_int(reader->builder, &reader->corners, vertices[k]);
    }
    return written;
}

// Returns the element's cell, or -1 after an error.
static int read_element(abaqus_reader *reader, abaqus_type type) {
    mesh_numbering *numbers = &reader->scope->elements;
    const int64_t number = mesh_scan_integer(reader->in);
    int vertices[CELL_MAX_NODES] = {0};
    const int cell = scan_element(reader, type.shape, number, vertices);
    if (cell < 0) {
        return -1;
    }
    const abaqus_cell written = note_cell(reader, type, vertices);
    const int earlier = mesh_numbering_find(numbers, number);
    if (earlier >= 0) {
        redefine(reader, earlier, written);
        return earlier;
    }
    abaqus_cell *stored = mesh_add_item(reader->builder, &reader->cells, sizeof *stored);
    if (stored) {
        *stored = written;
        mesh_check_memory(reader->in, mesh_numbering_add(numbers, number, cell));
    }
    return cell;
}

void mesh_abaqus_read_elements(abaqus_reader *reader, const abaqus_card *card) {
    mesh_builder *builder = reader->builder;
    const abaqus_type type = mesh_abaqus_type(builder, card);
    mesh_check_shape(builder, type.shape);
    mesh_label *set = mesh_abaqus_set(reader, mesh_abaqus_parameter(card, "elset"));
    if (set) {
        set->is_element_set = true;
    }
    *reader->in = card->data;
    while (mesh_seek_word(reader->in)) {
        const int cell = read_element(reader, type);
        if (set) {
            mesh_add_int(builder, &set->cells, cell);
        }
    }
}

// The builder of all readers: it collects a file's vertices, cells of every dimension and labels,
// and makes a mesh of the cells of the highest dimension. Its errors go to its scanner.
#ifndef MESH_BUILDER_H
#define MESH_BUILDER_H

#include "mesh/details.h"
#include "mesh/numbering.h"
#include "mesh/precision.h"
#include "mesh/scanner.h"
#include "mesh/shapes.h"

#include <condense/mesh.h>

enum { MESH_CHAIN_NODES = 4, MESH_MOST_NODES = 286 }; // a tet of order 10 has that many

typedef struct {
    int start, number; // of its nodes in the builder's; in the file
    unsigned char dimension, corner_count, node_count;
    unsigned char kind; // of a face or a solid
} mesh_cell;

// In place of a label's dimension: it has a number and marks vertices, not cells; it has only a
// name; it has a name, and its vertices follow from other labels. Vertex sets come in this order.
enum { MESH_ON_VERTICES = -1, MESH_NAMED = -2, MESH_DERIVED = -3 };

// What a file marks with one name, or with one number in one dimension.
typedef struct {
    const char *name; // or NULL
    int dimension, number;
    mesh_list cells, vertices; // of int
    mesh_list skin;            // of int: cells whose free faces give it vertices
    mesh_list rings;           // of mesh_ring: faces and edges that give it vertices
    bool is_of_cells;          // once it is sorted: its vertices are those of cells, and not a list
    bool is_left_out;          // an Abaqus surface whose vertices are not all known
    bool is_node_set, is_element_set; // as which Abaqus has declared the name
} mesh_label;

typedef struct {
    mesh_scanner in;
    char format[MESH_FORMAT_SIZE];
    mesh_list kept;      // of void *: memory that is freed with the builder
    mesh_list positions; // of double[3]
    mesh_list midside;   // of bool, for the first vertices: whether it is a node beyond the corners
    mesh_list cells;     // of mesh_cell
    mesh_list nodes;     // of int: the vertices of the cells
    mesh_list textures;  // of mesh_texture, for the first cells
    mesh_list labels;    // of mesh_label
    mesh_list notices;   // of char *
    mesh_numbering vertex_numbers, label_keys;
    mesh_precision precision;
    int latest_label; // the index of the last one found by number: the next cell likely has it too
    int dimension;    // the highest of any cell
    int reduced_nodes[4]; // by dimension: the most of any cell that was reduced to its corners
    int collapsed[4];     // by dimension: cells that became another kind
    int repeats;          // cells that repeat an element
    int polygons;         // that were cut into triangles
    bool plane_stress;
    double thickness;
} mesh_builder;

static inline const mesh_cell *mesh_cell_at(const mesh_builder *builder, int index) {
    return (const mesh_cell *)builder->cells.items + index;
}

static inline const int *mesh_nodes_of(const mesh_builder *builder, const mesh_cell *cell) {
    return (const int *)builder->nodes.items + cell->start;
}

void mesh_builder_release(mesh_builder *builder);
// Returns NULL after any error.
condense_mesh *mesh_builder_finish(mesh_builder *builder);

static inline mesh_label *mesh_label_at(const mesh_builder *builder, int index) {
    return (mesh_label *)builder->labels.items + index;
}

// These two report a lack of memory, and then return NULL.
static inline void *mesh_add_item(mesh_builder *builder, mesh_list *list, size_t item_size) {
    void *item = mesh_ok(&builder->in) ? mesh_list_add(list, item_size) : NULL;
    if (!item) {
        mesh_check_memory(&builder->in, false);
    }
    return item;
}
void *mesh_scratch(mesh_builder *builder, size_t bytes); // lasts as long as the builder

void mesh_add_int(mesh_builder *builder, mesh_list *list, int value);
void mesh_add_ints(mesh_builder *builder, mesh_list *list, const mesh_list *others);
// Joins two words in scratch memory. Returns "" when out of memory.
const char *mesh_join(mesh_builder *builder, mesh_word first, mesh_word second);
__attribute__((format(printf, 2, 3))) void mesh_notice(mesh_builder *builder, const char *format,
                                                       ...);

// Makes `path`, which must outlast the builder, the scanner's file.
void mesh_open(mesh_builder *builder, const char *path);

// For a number that was just scanned: gives a notice if it might be cut short by the file's end.
void mesh_notice_open_end(mesh_builder *builder);

// ---- Vertices and cells ----

int mesh_check_vertex_count(mesh_builder *builder, int64_t count);
int mesh_check_cell_count(mesh_builder *builder, int64_t count);

double mesh_scan_coordinate(mesh_builder *builder, mesh_number_type type);
void mesh_add_vertex(mesh_builder *builder, int64_t number, const double position[3]);
// For formats that may define a vertex again. Returns whether its position changed.
bool mesh_move_vertex(mesh_builder *builder, int64_t number, const double position[3]);
void mesh_scan_vertex(mesh_builder *builder, int64_t number, int dimension, mesh_number_type type);
// The index of the vertex whose number was just scanned.
int mesh_find_vertex_with_care(mesh_builder *builder, int64_t number);
// The same, but quick for a known vertex that does not end the file.
static inline int mesh_find_vertex(mesh_builder *builder, int64_t number) {
    const int index = mesh_numbering_find(&builder->vertex_numbers, number);
    return index >= 0 && builder->in.at < builder->in.end
               ? index
               : mesh_find_vertex_with_care(builder, number);
}

// Fails for pyramids and polyhedra.
void mesh_check_shape(mesh_builder *builder, mesh_shape shape);
// `vertices` holds the indices of all nodes. These two return the cell's index, or -1 after an
// error.
int mesh_add_cell(mesh_builder *builder, mesh_shape shape, int64_t number, const int *vertices);
int mesh_scan_cell(mesh_builder *builder, mesh_shape shape, int64_t number, mesh_number_type type);

// Gives each cell its element, or -1 if it is of a lower dimension. Returns the count of elements.
int mesh_number_elements(mesh_builder *builder, int *element_of_cell);

// ---- Labels ----

// These find a label or make it. The result is NULL after an error, and valid until the next call.
mesh_label *mesh_numbered_label(mesh_builder *builder, int dimension, int64_t number);
mesh_label *mesh_named_label(mesh_builder *builder, mesh_word name);
// These only find one.
mesh_label *mesh_find_numbered_label(const mesh_builder *builder, int dimension, int number);
mesh_label *mesh_find_named_label(mesh_builder *builder, mesh_word name);
// This makes one that cannot be found. `name` must last as long as the builder.
mesh_label *mesh_add_derived_label(mesh_builder *builder, const char *name);

void mesh_label_cell(mesh_builder *builder, int cell, int64_t number);
void mesh_label_vertex(mesh_builder *builder, int vertex, int64_t number);

void mesh_add_ring(mesh_builder *builder, mesh_label *label, mesh_ring ring);
void mesh_add_rings(mesh_builder *builder, mesh_label *label, const mesh_label *other);
// The corners of a face, or the ends of a line, that has at least two.
mesh_ring mesh_ring_of(const mesh_builder *builder, const mesh_cell *cell);

// Leaves each label with elements in its `cells`, and with the vertices and rings of its other
// cells, given each cell's element or -1.
void mesh_sort_members(mesh_builder *builder, const int *element_of_cell,
                       const condense_mesh *mesh);
// Turns the sorted labels into the groups, node sets and vertex sets of `mesh`.
void mesh_make_sets(mesh_builder *builder, condense_mesh *mesh);

#endif

// The builder of all readers: it collects a file's vertices, cells of every dimension and labels,
// and makes a mesh of the cells of the highest dimension. Its errors go to its scanner.
#ifndef MESH_BUILDER_H
#define MESH_BUILDER_H

#include "mesh/list.h"
#include "mesh/numbering.h"
#include "mesh/precision.h"
#include "mesh/scanner.h"

#include <condense/mesh.h>

typedef enum {
    MESH_POINT,
    MESH_LINE,
    MESH_CHAIN, // a line whose nodes run along it, and all count as corners
    MESH_TRIANGLE,
    MESH_QUADRILATERAL,
    MESH_POLYGON,
    MESH_TETRAHEDRON,
    MESH_HEXAHEDRON,
    MESH_WEDGE,
    MESH_PYRAMID,
    MESH_POLYHEDRON
} mesh_family;

typedef struct {
    mesh_family family;
    int nodes;        // the corners come first
    const char *name; // the format's own, if it has one
} mesh_shape;

enum { MESH_MOST_CORNERS = 4, MESH_MOST_NODES = 286 }; // a tet of order 10 has that many

typedef struct {
    int corners[MESH_MOST_CORNERS]; // the last is repeated where there are fewer
    int number, dimension;
} mesh_cell;

// In place of a label's dimension: it has a number and marks vertices, not cells; it has only a
// name; it has a name, and its vertices follow from other labels. Vertex sets come in this order.
enum { MESH_ON_VERTICES = -1, MESH_NAMED = -2, MESH_DERIVED = -3 };

// What a file marks with one name, or with one number in one dimension.
typedef struct {
    const char *name; // or NULL
    int dimension, number;
    mesh_list cells, vertices;        // of int
    mesh_list skin;                   // of int: cells whose free faces give it vertices
    bool is_left_out;                 // an Abaqus surface whose vertices are not all known
    bool is_node_set, is_element_set; // as which Abaqus has declared the name
} mesh_label;

typedef struct {
    mesh_scanner in;
    char format[32];
    mesh_list kept;      // of void *: memory that is freed with the builder
    mesh_list positions; // of double[3]
    mesh_list midside;   // of bool, for the first vertices: whether it is a node beyond the corners
    mesh_list cells;     // of mesh_cell
    mesh_list labels;    // of mesh_label
    mesh_list notices;   // of char *
    mesh_numbering vertex_numbers, label_keys;
    mesh_precision precision;
    int dimension;      // the highest of any cell
    int most_nodes[4];  // of a cell of each dimension
    int repeats;        // cells that repeat an element
    mesh_shape refused; // the first face that is no triangle: an error unless there are tets
    mesh_scanner refused_at;
} mesh_builder;

void mesh_builder_release(mesh_builder *builder);
// Returns NULL after any error.
condense_mesh *mesh_builder_finish(mesh_builder *builder);

// These two report a lack of memory, and then return NULL.
void *mesh_add_item(mesh_builder *builder, mesh_list *list, size_t item_size);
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
int mesh_find_vertex(mesh_builder *builder, int64_t number);

void mesh_refuse_shape(mesh_scanner *in, mesh_shape shape);
// Fails for solids other than tets.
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

// Turns the labels into the groups and vertex sets of `mesh`, given each cell's element or -1.
void mesh_make_sets(mesh_builder *builder, const int *element_of_cell, condense_mesh *mesh);

#endif

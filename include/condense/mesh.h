// Meshes of solids and surfaces: files, grids, orders, defects and boundaries. See docs/meshes.md.
#ifndef CONDENSE_MESH_H
#define CONDENSE_MESH_H

#include <condense/cell.h>
#include <condense/export.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// A file past one of these limits is refused.
#define CONDENSE_MESH_MAX_VERTICES 100000000
#define CONDENSE_MESH_MAX_ELEMENTS 200000000
#define CONDENSE_MESH_MAX_SETS 100000
#define CONDENSE_MESH_MAX_FILE_BYTES (16LL << 30)

// A group of elements, or a set of vertices. Sets may overlap.
typedef struct {
    char *name; // "" where the file gives none
    int number; // the file's number; where it only has names, 1, 2, ... in order of appearance
    int count;
    int *members; // indices from 0, ascending
} condense_mesh_set;

// Only this library makes one, and it owns its arrays. The host may change their values.
typedef struct {
    const char *format;       // such as "gmsh-4.1-binary"
    const char *element_type; // "tetra", "tetra10", "quad8", "wedge+hexahedron", ...
    int dimension;            // 2 for triangles and quadrilaterals that all lie at one z, else 3
    int corners;              // 4 if all elements are tets, 3 if all are triangles, else 0
    int vertex_count, element_count;
    int midside_count;    // vertices that are no element's corner, but are or were other nodes
    double *positions;    // `dimension` for each vertex, in the file's order, unused ones included
    int *elements;        // the `corners` corners of each element, or NULL if that is 0
    int *element_numbers; // what the file calls each element, for messages
    int *element_groups;  // the number of the last group that holds each element, or 0
    int group_count, vertex_set_count, notice_count;
    condense_mesh_set *groups;
    condense_mesh_set *vertex_sets; // only their corners, to go with `elements`: see `node_sets`
    char **notices;                 // what the reader left out or reduced, a sentence each
    // The relative error with which the file stored the coordinates: one may differ from the
    // intended value by precision * |value|. From 1.1e-16 for doubles to 5.1e-6 for six digits.
    double precision;
    double level; // the z that a mesh of dimension 2 had in its file
    // The elements with all their nodes, wound as in the file. If they are all first-order tets or
    // triangles, `cells.nodes` is the same array as `elements`.
    condense_cells cells;
    int cell_dimension; // 3 for solids. A surface has 2, with dimension 3
    int order;          // 2 if any element has nodes beside its corners, else 1
    int plane_stress;   // 1 if the file's element type asks for it
    // The vertex sets with their mid-side nodes, to go with `cells`. They are in the same order,
    // followed by any that hold no corner.
    int node_set_count;
    condense_mesh_set *node_sets;
    // Vertex v is, or was, the node in the middle of the 2, 4 or 8 corners from
    // parents[parent_starts[v]] to before parents[parent_starts[v + 1]]. Other vertices have none.
    int *parent_starts, *parents;
    double thickness; // of a plane mesh or a surface, if the file gives one for all of it, else 0
    double *texture;  // u and v for each of `elements`, or NULL if the file has none
    struct condense_mesh_details *details; // private
} condense_mesh;

// Reads a Gmsh, TetGen, VTK, VTU, Medit, Abaqus, OBJ, STL or PLY file, told by its extension or its
// content. On failure, returns NULL and writes the file, the position and the cause to `message`.
CONDENSE_API condense_mesh *condense_mesh_read(const char *path, char *message,
                                               size_t message_size);

// The box from the origin to `lengths`, with `cells` along each of `dimension` (2 or 3) axes and
// two triangles or six tets in a cell, all wound positively. Vertices run along x first, then y.
// Its sides are the vertex sets "xmin", "xmax", "ymin", ... Returns NULL for an empty box, a size
// past the limits or no memory.
CONDENSE_API condense_mesh *condense_mesh_grid(int dimension, const int *cells,
                                               const double *lengths);

// The same box, filled with elements of any kind but a line. Mid-side nodes follow the corners.
CONDENSE_API condense_mesh *condense_mesh_grid_of(condense_cell_kind kind, const int *cells,
                                                  const double *lengths);

// A copy of the mesh with elements of order 1 or 2. Vertices, elements and sets keep their indices.
// Order 2 adds nodes after the last vertex, also to the node sets within which they lie. Order 1
// leaves the mid-side nodes in no element or set. Returns NULL for another order or no memory.
CONDENSE_API condense_mesh *condense_mesh_with_order(const condense_mesh *mesh, int order);

CONDENSE_API void condense_mesh_free(condense_mesh *mesh); // takes NULL

// The one of `sets` with this name or, when `name` is NULL, with this number. Returns NULL if there
// is none. Failing an exact match, a name may differ in letter case, and then may leave out the
// "INSTANCE." of an Abaqus set, if only one fits.
CONDENSE_API const condense_mesh_set *
condense_mesh_find_set(const condense_mesh_set *sets, int set_count, const char *name, int number);

// Counts and defects. They go by the corners, as if edges were straight. "Volume" is area in a
// plane or a surface.
typedef struct {
    double abs_volume;
    int positive, negative; // by winding, flat elements apart; both -1 for a surface
    int degenerate;         // flat: volume <= 1e-12 (longest span)^cell_dimension
    int folded;             // inside out against their neighbours, or in part against themselves
    int unused_vertices;    // mid-side nodes apart
    int components;         // bodies joined through vertices, unused vertices apart
    double bbox_min[3], bbox_max[3];          // of all vertices; z is 0 in two dimensions
    int *degenerate_numbers, *folded_numbers; // the file's numbers for those elements
} condense_mesh_survey;

// Returns NULL when out of memory.
CONDENSE_API condense_mesh_survey *condense_mesh_take_survey(const condense_mesh *mesh);
CONDENSE_API void condense_mesh_free_survey(condense_mesh_survey *survey); // takes NULL

// Removes the degenerate elements, from the groups too, and returns their count, or -1 when out of
// memory. Vertices stay.
CONDENSE_API int condense_mesh_drop_degenerate(condense_mesh *mesh);

// The faces that belong to one element only: those of solids, wound anticlockwise seen from
// outside, or the edges of a plane mesh or a surface, with the body on their left.
typedef struct {
    int face_count;
    int corners;          // of a face: one fewer than the mesh's `corners`, or 0 if that is 0
    int *faces;           // the `corners` corners of each face, or NULL if that is 0
    int *elements;        // the index of each face's element
    condense_cells cells; // the faces with all their nodes
    int stray_count;      // for a set: its faces that are not on the boundary, and so are left out
    // The faces cut into flat triangles, or straight lines, through all their nodes.
    int facet_count;
    int *facets;      // the mesh's `cell_dimension` vertex indices for each, wound as its face
    int *facet_faces; // the index of each facet's face, ascending
} condense_mesh_boundary;

// Returns NULL when out of memory.
CONDENSE_API condense_mesh_boundary *condense_mesh_find_boundary(const condense_mesh *mesh);
// The part of the boundary that a set means. For one of the mesh's vertex sets or node sets that
// the file made of faces, it is exactly those. Otherwise it is the faces whose corners are all
// members.
CONDENSE_API condense_mesh_boundary *condense_mesh_find_set_boundary(const condense_mesh *mesh,
                                                                     const condense_mesh_set *set);
CONDENSE_API void condense_mesh_free_boundary(condense_mesh_boundary *boundary); // takes NULL

#ifdef __cplusplus
}
#endif

#endif

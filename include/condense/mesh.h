// Meshes of tetrahedra or triangles: files, grids, defects and boundaries. See docs/meshes.md.
#ifndef CONDENSE_MESH_H
#define CONDENSE_MESH_H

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
    const char *element_type; // as in the file: "tetra", "tetra10", "triangle", "triangle6", ...
    int dimension;            // 2 for triangles that all lie at one z, else 3
    int corners;              // of an element: 4 or 3. A surface has 3, with dimension 3
    int vertex_count, element_count;
    int midside_count;    // vertices that are no element's corner, but were other nodes of one
    double *positions;    // `dimension` for each vertex, in the file's order, unused ones included
    int *elements;        // `corners` vertex indices for each element, wound as in the file
    int *element_numbers; // what the file calls each element, for messages
    int *element_groups;  // the number of the last group that holds each element, or 0
    int group_count, vertex_set_count, notice_count;
    condense_mesh_set *groups, *vertex_sets;
    char **notices; // what the reader left out or reduced, a sentence each
    // The relative error with which the file stored the coordinates: one may differ from the
    // intended value by precision * |value|. From 1.1e-16 for doubles to 5.1e-6 for six digits.
    double precision;
    double level; // the z that a mesh of dimension 2 had in its file
} condense_mesh;

// Reads a Gmsh, TetGen, VTK, VTU, Medit, Abaqus or OBJ file, told by its extension or its content.
// On failure, returns NULL and writes the file, the position and the cause to `message`.
CONDENSE_API condense_mesh *condense_mesh_read(const char *path, char *message,
                                               size_t message_size);

// The box from the origin to `lengths`, with `cells` along each of `dimension` (2 or 3) axes and
// two triangles or six tets in a cell, all wound positively. Vertices run along x first, then y.
// Its sides are the vertex sets "xmin", "xmax", "ymin", ... Returns NULL for an empty box, a size
// past the limits or no memory.
CONDENSE_API condense_mesh *condense_mesh_grid(int dimension, const int *cells,
                                               const double *lengths);

CONDENSE_API void condense_mesh_free(condense_mesh *mesh); // takes NULL

// The one of `sets` with this name or, when `name` is NULL, with this number. Returns NULL if there
// is none. Failing an exact match, a name may differ in letter case, and then may leave out the
// "INSTANCE." of an Abaqus set, if only one fits.
CONDENSE_API const condense_mesh_set *
condense_mesh_find_set(const condense_mesh_set *sets, int set_count, const char *name, int number);

// Counts and defects. "Volume" is area for triangles.
typedef struct {
    double abs_volume;
    int positive, negative; // by winding, flat elements apart; both -1 for a surface
    int degenerate;         // flat: volume <= 1e-12 (longest edge)^(corners - 1)
    int folded;             // turned inside out against their neighbours, whatever the winding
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

// The faces that belong to one element only: triangles of tets, wound anticlockwise seen from
// outside, or edges of triangles, with the body on their left.
typedef struct {
    int face_count;
    int corners;   // of a face: one fewer than an element's
    int *faces;    // `corners` vertex indices for each face
    int *elements; // the index of each face's element
} condense_mesh_boundary;

// Returns NULL when out of memory.
CONDENSE_API condense_mesh_boundary *condense_mesh_find_boundary(const condense_mesh *mesh);
CONDENSE_API void condense_mesh_free_boundary(condense_mesh_boundary *boundary); // takes NULL

#ifdef __cplusplus
}
#endif

#endif

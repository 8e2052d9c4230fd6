// What legacy VTK and VTU files share: cells as three arrays, and arrays that hold labels.
#ifndef MESH_VTK_CELLS_H
#define MESH_VTK_CELLS_H

#include "mesh/builder.h"

// A poly-vertex, poly-line, polygon or strip becomes several of the builder's cells.
typedef struct {
    int first, count;
    int section; // in polygonal data, the rank of its section; else 0
} mesh_vtk_cell;

typedef struct {
    int first_vertex, vertex_count, first_number; // of this piece within the whole file
    mesh_list connectivity;                       // of int: vertex indices
    mesh_list ends;                               // of int: where each cell's vertices end
    mesh_list cells;                              // of mesh_vtk_cell
} mesh_vtk_piece;

enum { MESH_VTK_POLY_VERTEX = 2, MESH_VTK_POLY_LINE = 4, MESH_VTK_STRIP = 6, MESH_VTK_POLYGON = 7 };

void mesh_vtk_release(mesh_vtk_piece *piece);
// Takes the names of both formats.
mesh_number_type mesh_vtk_number_type(mesh_scanner *in, mesh_word name);

// Each of these scans one array.
void mesh_vtk_scan_points(mesh_builder *builder, mesh_vtk_piece *piece, mesh_number_type type,
                          int count);
void mesh_vtk_scan_ends(mesh_builder *builder, mesh_vtk_piece *piece, mesh_number_type type,
                        int count);
void mesh_vtk_scan_connectivity(mesh_builder *builder, mesh_vtk_piece *piece, mesh_number_type type,
                                int count);
void mesh_vtk_scan_types(mesh_builder *builder, mesh_vtk_piece *piece, mesh_number_type type);
void mesh_vtk_scan_labels(mesh_builder *builder, const mesh_vtk_piece *piece, mesh_number_type type,
                          bool on_cells);

// Makes the next cell from its stretch of the connectivity.
void mesh_vtk_add_cell(mesh_builder *builder, mesh_vtk_piece *piece, int64_t cell_type,
                       int section);

// How likely an array of this name is to hold groups: higher is likelier, and 0 is not at all.
int mesh_vtk_label_rank(mesh_word name, bool on_cells);

#endif

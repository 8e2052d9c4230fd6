// The kinds of element that the mesh and fem libraries share. See docs/meshes.md.
#ifndef CONDENSE_CELL_H
#define CONDENSE_CELL_H

// A cell's nodes are in VTK's order: its corners, then the middles of its edges, of its faces and
// of itself. It may be wound either way. Lines only bound the cells of a plane mesh.
typedef enum {
    CONDENSE_LINE2,
    CONDENSE_LINE3,
    CONDENSE_TRIANGLE3,
    CONDENSE_TRIANGLE6,
    CONDENSE_QUAD4,
    CONDENSE_QUAD8,
    CONDENSE_QUAD9,
    CONDENSE_TET4,
    CONDENSE_TET10,
    CONDENSE_WEDGE6,
    CONDENSE_WEDGE15,
    CONDENSE_WEDGE18,
    CONDENSE_HEX8,
    CONDENSE_HEX20,
    CONDENSE_HEX27
} condense_cell_kind;

// Cells of any mixture of kinds. Cell i has the nodes from nodes[starts[i]] to before
// nodes[starts[i + 1]], which are indices of vertices.
typedef struct {
    const unsigned char *kinds; // a condense_cell_kind each
    const int *starts;          // one more than there are cells
    const int *nodes;
} condense_cells;

#endif

// Finds a small set of vertices that cuts a piece of a graph in two. A plane gives the first cut,
// and a maximum flow through the band round it gives the least cut in that band.
#ifndef LINALG_SEPARATOR_H
#define LINALG_SEPARATOR_H

#include "linalg/graph.h"

typedef enum { SIDE_NEAR, SIDE_FAR, SIDE_CUT } separator_side;

typedef struct {
    unsigned char side; // SIDE_CUT outside all pieces
    bool in_band, is_entry, is_exit;
    unsigned short beyond; // a bit for each plane
    int before;            // on its path through the band
    int seen;              // in this round of the search for paths
} separator_vertex;

// Of a search for a path.
typedef struct {
    int entered;
    int parent, root; // steps
    bool through;     // of a root: its search has found a path
} separator_step;

// Pieces that no edge joins share `states`, and may be cut at the same time.
typedef struct {
    const graph *g;
    const vec4 *x;
    separator_vertex *states; // of each of the graph's vertices
    int count;
    const int *vertices;
    int *band;             // scratch, of `count`
    separator_step *steps; // likewise
} separator_piece;

// Sets the side of each of the piece's vertices. Returns false, and sets none, if no plane cuts it.
bool separator_find(const separator_piece *p);

#endif

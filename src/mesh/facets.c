#include "mesh/facets.h"

#include "mesh/elements.h"
#include "mesh/list.h"

static const struct {
    int count;
    unsigned char nodes[8][3];
} cuts[] = {
    [CONDENSE_LINE2] = {1, {{0, 1}}},
    [CONDENSE_LINE3] = {2, {{0, 2}, {2, 1}}},
    [CONDENSE_TRIANGLE3] = {1, {{0, 1, 2}}},
    [CONDENSE_TRIANGLE6] = {4, {{0, 3, 5}, {1, 4, 3}, {2, 5, 4}, {3, 4, 5}}},
    [CONDENSE_QUAD4] = {2, {{0, 1, 2}, {0, 2, 3}}},
    [CONDENSE_QUAD8] = {6, {{0, 4, 7}, {1, 5, 4}, {2, 6, 5}, {3, 7, 6}, {4, 5, 6}, {4, 6, 7}}},
    [CONDENSE_QUAD9] = {
        8,
        {{0, 4, 7}, {1, 5, 4}, {2, 6, 5}, {3, 7, 6}, {4, 5, 8}, {5, 6, 8}, {6, 7, 8}, {7, 4, 8}}}};

// The same cut of eight nodes, but along the other line between opposite middles.
static const unsigned char crosswise[6][3] = {{0, 4, 7}, {1, 5, 4}, {2, 6, 5},
                                              {3, 7, 6}, {5, 6, 7}, {5, 7, 4}};

// Whether that line passes nearer to the face's centre, as it does along a cylinder's axis. Each
// line misses it by the mean bulge of the two edges that it does not end on.
static bool is_cut_crosswise(const double *positions, const int *nodes) {
    const double round_off = 1e-18; // of a squared length; below it, a face is flat
    double misses[2] = {0}, size = 0;
    for (int axis = 0; axis < 3; axis++) {
        double x[8];
        for (int k = 0; k < 8; k++) {
            x[k] = positions[3 * nodes[k] + axis] - positions[3 * nodes[0] + axis];
        }
        for (int line = 0; line < 2; line++) {
            const double miss = x[5 - line] + x[7 - line] - (x[1] + x[2] + x[3]) / 2;
            misses[line] += miss * miss;
        }
        size += x[2] * x[2];
    }
    return misses[1] + round_off * size < misses[0];
}

bool mesh_cut_into_facets(const condense_mesh *mesh, condense_mesh_boundary *boundary) {
    const int facet_corners = mesh_cell_dimension(mesh) == 3 ? 3 : 2;
    const condense_cells faces = boundary->cells;
    size_t count = 0;
    for (int face = 0; face < boundary->face_count; face++) {
        count += cuts[faces.kinds[face]].count;
    }
    boundary->facets = mesh_allocate(count, facet_corners * sizeof(int));
    boundary->facet_faces = mesh_allocate(count, sizeof(int));
    if (!boundary->facets || !boundary->facet_faces) {
        return false;
    }
    int *corner = boundary->facets;
    for (int face = 0; face < boundary->face_count; face++) {
        const int *nodes = faces.nodes + faces.starts[face];
        const bool is_crosswise =
            faces.kinds[face] == CONDENSE_QUAD8 && is_cut_crosswise(mesh->positions, nodes);
        for (int facet = 0; facet < cuts[faces.kinds[face]].count; facet++) {
            const unsigned char *places =
                is_crosswise ? crosswise[facet] : cuts[faces.kinds[face]].nodes[facet];
            for (int k = 0; k < facet_corners; k++) {
                *corner++ = nodes[places[k]];
            }
            boundary->facet_faces[boundary->facet_count++] = face;
        }
    }
    return true;
}

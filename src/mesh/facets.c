#include "mesh/facets.h"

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

bool mesh_cut_into_facets(condense_mesh_boundary *boundary, int facet_corners) {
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
        for (int facet = 0; facet < cuts[faces.kinds[face]].count; facet++) {
            const unsigned char *places = cuts[faces.kinds[face]].nodes[facet];
            for (int k = 0; k < facet_corners; k++) {
                *corner++ = faces.nodes[faces.starts[face] + places[k]];
            }
            boundary->facet_faces[boundary->facet_count++] = face;
        }
    }
    return true;
}

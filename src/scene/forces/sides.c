#include "scene/forces/sides.h"
#include "cells/edges.h"
#include "scene/forces/cells.h"
#include "sets/disjoint.h"
#include "space/vector.h"

#include <stdlib.h>

static const double CREASE_COSINE = 0.866; // of 30 degrees between neighbouring faces' normals

typedef struct {
    int whole_faces;
    bool partial;        // it has other faces too, or lies inside the body, where it has no edge
    bool leads, follows; // at some vertex no side outranks it; at some vertex one does
} side;

// The faces near the selection.
typedef struct {
    int count, outer_count; // those of the boundary come first
    scene_cell *faces;
    listed_cell *inner; // holds the nodes of the others
    int *side_of;       // each face: the index of its side's first face
    side *sides;        // at those indices
} surface;

static bool meet_smoothly(const condense_mesh *mesh, const surface *near, int face, int other) {
    const bool inner = face >= near->outer_count, other_inner = other >= near->outer_count;
    double normal[3], other_normal[3];
    region_normal(mesh, near->faces[face], normal);
    region_normal(mesh, near->faces[other], other_normal);
    const double cosine = vector_dot(normal, other_normal);
    return inner == other_inner && (inner ? fabs(cosine) : cosine) > CREASE_COSINE; // no winding
}

static bool join_smooth_faces(const condense_mesh *mesh, surface *near) {
    // Where faces meet: an edge, or in two dimensions a vertex twice.
    edge_use *ridges = malloc((near->count + 1UL) * sizeof(edge_use[CELLS_MOST_CORNERS]));
    if (!ridges) {
        return false;
    }
    size_t count = 0;
    for (int face = 0; face < near->count; face++) {
        const scene_cell cell = near->faces[face];
        for (int c = 0; c < cell.corners; c++) {
            const int a = cell.nodes[c],
                      b = cell.corners == 2 ? a : cell.nodes[(c + 1) % cell.corners];
            ridges[count++] = edge_use_of(a, b, face);
        }
    }
    edge_sort_uses(ridges, count);

    set_reset(near->side_of, near->count);
    for (size_t i = 0; i < count; i++) {
        const size_t end = edge_end_of_uses(ridges, count, i);
        for (size_t j = i + 1; j < end; j++) {
            if (meet_smoothly(mesh, near, ridges[i].owner, ridges[j].owner)) {
                set_join(near->side_of, ridges[i].owner, ridges[j].owner);
            }
        }
    }
    for (int face = 0; face < near->count; face++) {
        near->side_of[face] = set_find(near->side_of, face);
    }
    free(ridges);
    return true;
}

// Sides that are selected in full come first, and then those with more whole faces.
static int rank_of(const surface *near, const side *own) {
    return own->whole_faces + (own->partial ? 0 : near->count);
}

static bool rank_sides(const force_region *region, surface *near) {
    int *top_ranks = calloc(region->mesh->vertex_count, sizeof *top_ranks);
    if (!top_ranks) {
        return false;
    }
    for (int face = 0; face < near->count; face++) {
        const bool whole = region_is_whole(region, near->faces[face]);
        near->sides[near->side_of[face]].whole_faces += whole;
        near->sides[near->side_of[face]].partial |= !whole || face >= near->outer_count;
    }
    for (int face = 0; face < near->count; face++) {
        const scene_cell cell = near->faces[face];
        const int rank = rank_of(near, &near->sides[near->side_of[face]]);
        for (int i = 0; i < cell.corners && region_is_whole(region, cell); i++) {
            int *top = &top_ranks[cell.nodes[i]];
            *top = rank > *top ? rank : *top;
        }
    }
    for (int face = 0; face < near->count; face++) {
        const scene_cell cell = near->faces[face];
        side *own = &near->sides[near->side_of[face]];
        for (int i = 0; i < cell.corners && region_is_whole(region, cell); i++) {
            own->leads |= top_ranks[cell.nodes[i]] == rank_of(near, own);
            own->follows |= top_ranks[cell.nodes[i]] > rank_of(near, own);
        }
    }
    free(top_ranks);
    return true;
}

static bool is_spill(const side *own, sides_spill spill) {
    switch (spill) {
    case SIDES_SPILL_BY_STRAYS:
        return own->partial && (own->follows || !own->leads);
    case SIDES_SPILL_BY_CORNERS:
        return own->partial && !own->leads;
    default:
        return own->whole_faces == 0;
    }
}

static int load_faces(force_region *region, const surface *near, sides_spill spill) {
    int whole_faces = 0;
    for (int face = 0; face < near->count; face++) {
        if (!is_spill(&near->sides[near->side_of[face]], spill)) {
            region_load(region, near->faces[face]);
            whole_faces += region_is_whole(region, near->faces[face]);
        }
    }
    return whole_faces;
}

static bool gather_faces(const force_region *region, const condense_mesh_boundary *boundary,
                         bool with_inner, surface *near) {
    size_t listed_count = 0;
    listed_cell *listed =
        with_inner ? cells_list(region, region->mesh->dimension - 1, &listed_count) : NULL;
    const size_t most = boundary->face_count + listed_count + 1;
    *near = (surface){.faces = malloc(most * sizeof *near->faces),
                      .inner = listed,
                      .side_of = malloc(most * sizeof *near->side_of),
                      .sides = calloc(most, sizeof *near->sides)};
    const bool allocated = near->faces && near->side_of && near->sides && (listed || !with_inner);
    for (int index = 0; allocated && index < boundary->face_count; index++) {
        const scene_cell face = scene_cell_at(&boundary->cells, index);
        if (region_is_near(region, face)) {
            near->faces[near->count++] = face;
        }
    }
    near->outer_count = near->count;
    for (size_t i = 0; allocated && i < listed_count; i++) {
        if (listed[i].elements > 1) {
            near->faces[near->count++] = cells_view(&listed[i]);
        }
    }
    return allocated;
}

int sides_load(force_region *region, const condense_mesh_boundary *boundary, sides_spill spill) {
    surface near;
    const bool ranked = gather_faces(region, boundary, spill != SIDES_SPILL_BY_STRAYS, &near) &&
                        join_smooth_faces(region->mesh, &near) && rank_sides(region, &near);
    const int whole_faces = ranked ? load_faces(region, &near, spill) : -1;
    free(near.faces);
    free(near.inner);
    free(near.side_of);
    free(near.sides);
    return whole_faces;
}

// A sheet at rest: its triangles' shapes, and which of them meet.
#include "cells/edges.h"
#include "fem/memory.h"
#include "fem/shell/sheet.h"

membrane_law sheet_law_of(const condense_fem_material *material) {
    switch (material->model) {
    case CONDENSE_FEM_STABLE_NEO_HOOKEAN:
    case CONDENSE_FEM_NEO_HOOKEAN:
        return MEMBRANE_NEO_HOOKEAN;
    case CONDENSE_FEM_COROTATED:
        return MEMBRANE_COROTATED;
    case CONDENSE_FEM_STVK:
        return MEMBRANE_STVK;
    case CONDENSE_FEM_MOONEY_RIVLIN:
    case CONDENSE_FEM_YEOH:
        return MEMBRANE_RUBBER;
    default:
        return MEMBRANE_LAWS;
    }
}

fem_moduli sheet_moduli_of(const condense_fem_material *material) {
    const fem_moduli solid = fem_moduli_of(material, (int)material->model);
    if (sheet_law_of(material) == MEMBRANE_RUBBER) {
        return (fem_moduli){solid.mu, 2 * solid.mu};
    }
    return fem_in_plane(&(condense_fem_material){.thickness = 1}, solid);
}

sheet_shape sheet_shape_of(const sheet_draft *s, int t) {
    const double upright = 1e-6; // a direction this near the normal has no bearing in the plane
    const fem_vector origin = sheet_position(s, 3 * t, 0);
    const fem_vector edges[2] = {vector_minus(sheet_position(s, 3 * t, 1), origin),
                                 vector_minus(sheet_position(s, 3 * t, 2), origin)};
    const fem_vector doubled = vector_cross(edges[0], edges[1]), normal = vector_unit(doubled);
    const double *directions = s->given.warp_directions;
    const fem_vector wanted = directions ? vector_load(directions, 3, t) : edges[0];
    const fem_vector along = vector_across(wanted, normal);
    const fem_vector warp =
        vector_unit(vector_length(along) > upright * vector_length(wanted) ? along : edges[0]);
    sheet_shape shape = {.axes = {warp, vector_cross(normal, warp), normal},
                         .area = vector_length(doubled) / 2};
    for (int k = 0; k < 2; k++) {
        shape.corners[1].at[k] = vector_dot(edges[0], shape.axes[k]);
        shape.corners[2].at[k] = vector_dot(edges[1], shape.axes[k]);
    }
    for (int a = 0; a < 3; a++) {
        const fem_vector facing =
            vector_minus(shape.corners[(a + 2) % 3], shape.corners[(a + 1) % 3]);
        shape.gradients[a] = vector_cross((fem_vector){{0, 0, 0.5 / shape.area}}, facing);
    }
    return shape;
}

// From the side's edge into its triangle.
static fem_vector inward(const sheet_draft *s, int side) {
    const fem_vector from = sheet_position(s, side, 1);
    const fem_vector along = vector_unit(vector_minus(sheet_position(s, side, 2), from));
    return vector_unit(vector_across(vector_minus(sheet_position(s, side, 0), from), along));
}

// Of the triangles on one edge, each bends against the one that is nearest to going straight on. A
// copy of itself is no neighbour.
static int choose_neighbour(const sheet_draft *s, const edge_use *uses, int count, int side) {
    enum { MOST_CANDIDATES = 16 }; // bounds the work on an edge that a bad file shares without end
    int best = SHEET_BORDER;
    double least = INFINITY;
    for (int k = 0; k < count && k < MOST_CANDIDATES; k++) {
        const int other = uses[k].owner;
        if (sheet_corner(s, other, 0) == sheet_corner(s, side, 0)) {
            continue;
        }
        const double cosine = count > 2 ? vector_dot(inward(s, side), inward(s, other)) : 0;
        if (cosine < least) {
            least = cosine;
            best = other;
        }
    }
    return best;
}

bool sheet_find_neighbours(sheet_draft *s) {
    const int count = 3 * s->given.count;
    edge_use *uses = NULL;
    if (!FEM_RESERVE(s->fem, s->across, count) || !FEM_RESERVE(s->fem, uses, count)) {
        return false;
    }
    for (int side = 0; side < count; side++) {
        uses[side] = edge_use_of(sheet_corner(s, side, 1), sheet_corner(s, side, 2), side);
    }
    edge_sort_uses(uses, count);
    for (int first = 0, end; first < count; first = end) {
        end = (int)edge_end_of_uses(uses, count, first);
        for (int k = first; k < end; k++) {
            s->across[uses[k].owner] =
                choose_neighbour(s, uses + first, end - first, uses[k].owner);
        }
    }
    FEM_RELEASE(s->fem, uses);
    return true;
}

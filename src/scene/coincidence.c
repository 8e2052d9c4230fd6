// Each vertex stands for the small box that rounding leaves it in. Space is halved until a part
// holds one body, or few boxes, and a box that lies across a cut goes to both halves.
#include "scene/coincidence.h"
#include "scene/rounding.h"

#include <math.h>
#include <stdlib.h>

enum { FEW = 8 };

typedef struct {
    double point[3], radii[3];
    int vertex, body;
} spot;

static bool coincide(const spot *a, const spot *b) {
    bool overlap = a->body != b->body;
    for (int k = 0; k < 3; k++) {
        overlap &= fabs(a->point[k] - b->point[k]) <= a->radii[k] + b->radii[k];
    }
    return overlap;
}

static void try_all_pairs(const spot *spots, int count, int *partners) {
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < count && partners[spots[i].vertex] < 0; j++) {
            if (coincide(&spots[i], &spots[j])) {
                partners[spots[i].vertex] = spots[j].vertex;
            }
        }
    }
}

// Moves those that reach the cut's `side`, -1 or 1, to the front, and returns their number.
static int gather_side(spot *spots, int count, int axis, double cut, int side) {
    int gathered = 0;
    for (int i = 0; i < count; i++) {
        if (side * (spots[i].point[axis] - cut) >= -spots[i].radii[axis]) {
            const spot moved = spots[i];
            spots[i] = spots[gathered];
            spots[gathered++] = moved;
        }
    }
    return gathered;
}

static void search(spot *spots, int count, int *partners) {
    // The stretch of each axis where a cut leaves some box wholly on either side.
    double from[3] = {INFINITY, INFINITY, INFINITY}, to[3] = {-INFINITY, -INFINITY, -INFINITY};
    bool mixed = false, all_paired = true;
    for (int i = 0; i < count; i++) {
        mixed |= spots[i].body != spots[0].body;
        all_paired &= partners[spots[i].vertex] >= 0;
        for (int k = 0; k < 3; k++) {
            const double low = spots[i].point[k] - spots[i].radii[k];
            const double high = spots[i].point[k] + spots[i].radii[k];
            from[k] = high < from[k] ? high : from[k];
            to[k] = low > to[k] ? low : to[k];
        }
    }
    if (!mixed || all_paired) {
        return;
    }
    int axis = 0;
    for (int k = 1; k < 3; k++) {
        axis = to[k] - from[k] > to[axis] - from[axis] ? k : axis;
    }
    for (int side = -1; side <= 1; side += 2) {
        const int gathered = gather_side(spots, count, axis, (from[axis] + to[axis]) / 2, side);
        if (count <= FEW || gathered == count) {
            try_all_pairs(spots, count, partners);
            return;
        }
        search(spots, gathered, partners);
    }
}

int *coincidence_find(field place, scene_body *body, const int *body_of) {
    const condense_mesh *mesh = body->mesh;
    const double *limits = rounding_limits(place, body);
    spot *spots = field_allocate(place, mesh->vertex_count, sizeof *spots);
    int *partners = limits && spots ? field_allocate(place, mesh->vertex_count, sizeof(int)) : NULL;
    int count = 0;
    for (int vertex = 0; partners && vertex < mesh->vertex_count; vertex++) {
        partners[vertex] = -1;
        if (!body->used[vertex] || vertex >= body->file->mesh->vertex_count) {
            continue;
        }
        spot *own = &spots[count++];
        *own = (spot){.vertex = vertex, .body = body_of[vertex]};
        scene_point(mesh, mesh->positions, vertex, own->point);
        scene_point(mesh, limits, vertex, own->radii);
        for (int k = 0; k < 3; k++) {
            own->radii[k] = fmin(own->radii[k], rounding_error(body, own->point[k]));
        }
    }
    search(spots, count, partners);
    free(spots);
    return partners;
}

// A file's surface as a sheet: in three dimensions, cut into triangles, and wound alike.
#include "scene/sheet_mesh.h"
#include "cells/edges.h"
#include "scene/cell.h"
#include "sets/disjoint.h"
#include "space/vector.h"

#include <stdlib.h>
#include <string.h>

// ---- Cutting ----

// Sets `firsts` to each element's first triangle.
static void cut_elements(const condense_mesh *from, condense_mesh *to, int *firsts) {
    int count = 0;
    for (int element = 0; element < from->element_count; element++) {
        const scene_cell cell = scene_cell_at(&from->cells, element);
        for (int c = 2; c < cell.corners; c++, count++) {
            const int corners[3] = {cell.nodes[0], cell.nodes[c - 1], cell.nodes[c]};
            scene_put_cell(&to->cells, count, (scene_cell){CONDENSE_TRIANGLE3, 3, 3, corners});
            to->element_numbers[count] = from->element_numbers[element];
            to->element_groups[count] = from->element_groups[element];
        }
        firsts[element + 1] = count;
    }
    to->element_count = count;
}

static void cut_groups(const condense_mesh *from, condense_mesh *to, const int *firsts,
                       field place) {
    for (int g = 0; g < from->group_count && field_ok(place); g++) {
        const condense_mesh_set *whole = &from->groups[g];
        condense_mesh_set *cut = &to->groups[to->group_count++];
        *cut = (condense_mesh_set){whole->name, whole->number, 0,
                                   field_allocate(place, whole->count, sizeof(int[2]))};
        for (int i = 0; cut->members && i < whole->count; i++) {
            for (int t = firsts[whole->members[i]]; t < firsts[whole->members[i] + 1]; t++) {
                cut->members[cut->count++] = t;
            }
        }
    }
}

// ---- Winding ----

// Face 2 t is the front of triangle t as it is wound, and 2 t + 1 its back. Joins the faces that
// meet across an edge of two triangles, and marks those at any other edge as open.
static void join_faces(const condense_mesh *mesh, edge_use *uses, int *sides, bool *open) {
    const int count = 3 * mesh->element_count;
    for (int k = 0; k < count; k++) {
        uses[k] = edge_use_of(mesh->elements[k], mesh->elements[k - k % 3 + (k + 1) % 3], k);
    }
    edge_sort_uses(uses, count);
    set_reset(sides, 2 * mesh->element_count);
    for (int first = 0, end; first < count; first = end) {
        end = (int)edge_end_of_uses(uses, count, first);
        for (int back = 0; end - first == 2 && back < 2; back++) {
            const int a = uses[first].owner, b = uses[first + 1].owner;
            const bool same_way = mesh->elements[a] == mesh->elements[b];
            set_join(sides, 2 * (a / 3) + back, 2 * (b / 3) + (back ^ same_way));
        }
        for (int k = first; end - first != 2 && k < end; k++) {
            open[uses[k].owner / 3] = true;
        }
    }
}

// What speaks for one side of a patch being its front.
typedef struct {
    double volume; // that it faces away from
    int fronts;    // that the file has on it
    bool open;
} side_tally;

static void turn_over(condense_mesh *mesh, size_t triangle) {
    int *corners = mesh->elements + 3 * triangle;
    memcpy(corners, (int[]){corners[0], corners[2], corners[1]}, sizeof(int[3]));
    if (mesh->texture) {
        double *uv = mesh->texture + 6 * triangle + 2;
        memcpy(uv, (double[]){uv[2], uv[3], uv[0], uv[1]}, sizeof(double[4]));
    }
}

static void choose_fronts(condense_mesh *mesh, int *sides, const bool *open, side_tally *tallies) {
    for (int face = 0; face < 2 * mesh->element_count; face++) {
        const int side = set_find(sides, face), *corners = mesh->elements + 3 * (face / 2);
        const double *origin = mesh->positions + 3 * mesh->elements[3 * (side / 2)];
        double arms[3][3], across[3];
        for (int c = 0; c < 3; c++) {
            vector_add(mesh->positions + 3 * corners[c], -1, origin, arms[c]);
        }
        vector_cross(arms[1], arms[2], across);
        tallies[side].volume += (face % 2 ? -1 : 1) * vector_dot(arms[0], across);
        tallies[side].fronts += face % 2 == 0;
        tallies[side].open |= open[face / 2];
    }
    for (int t = 0; t < mesh->element_count; t++) {
        const side_tally *own = &tallies[set_find(sides, 2 * t)];
        const side_tally *other = &tallies[set_find(sides, 2 * t + 1)];
        const double lead = own->open ? own->fronts - other->fronts : own->volume - other->volume;
        if (lead < 0 || (lead == 0 && own > other)) {
            turn_over(mesh, t);
        }
    }
}

static void wind_alike(condense_mesh *mesh, field place) {
    const size_t count = mesh->element_count;
    edge_use *uses = field_allocate(place, 3 * count, sizeof *uses);
    int *sides = field_allocate(place, 2 * count, sizeof *sides);
    bool *open = field_allocate(place, count, sizeof *open);
    side_tally *tallies = field_allocate(place, 2 * count, sizeof *tallies);
    if (field_ok(place)) {
        join_faces(mesh, uses, sides, open);
        choose_fronts(mesh, sides, open, tallies);
    }
    free(uses);
    free(sides);
    free(open);
    free(tallies);
}

// ---- The whole ----

static void fill(const condense_mesh *from, condense_mesh *to, int *firsts, field place) {
    for (int vertex = 0; vertex < from->vertex_count; vertex++) {
        double *point = to->positions + 3 * (size_t)vertex;
        scene_point(from, from->positions, vertex, point);
        point[2] = from->dimension == 2 ? from->level : point[2];
    }
    if (from->texture) { // only triangles have any
        memcpy(to->texture, from->texture, from->element_count * sizeof(double[6]));
    }
    for (int i = 0; i < from->notice_count; i++) {
        if (!strstr(from->notices[i], "the mesh is plane")) {
            to->notices[to->notice_count++] = from->notices[i];
        }
    }
    cut_elements(from, to, firsts);
    cut_groups(from, to, firsts, place);
    wind_alike(to, place);
}

condense_mesh *sheet_mesh_create(const condense_mesh *from, field place) {
    const size_t most = (from->corners == 3 ? 1UL : 2UL) * from->element_count;
    condense_mesh *to = field_allocate(place, 1, sizeof *to);
    if (!to) {
        return NULL;
    }
    *to = *from;
    to->dimension = to->corners = 3;
    to->order = 1;
    to->plane_stress = to->notice_count = to->group_count = 0;
    to->notices = field_allocate(place, from->notice_count, sizeof *to->notices);
    to->positions = field_allocate(place, from->vertex_count, sizeof(double[3]));
    to->cells = scene_allocate_cells(place, most, 3 * most);
    to->elements = (int *)to->cells.nodes;
    to->element_numbers = field_allocate(place, most, sizeof(int));
    to->element_groups = field_allocate(place, most, sizeof(int));
    to->groups = field_allocate(place, from->group_count + 1, sizeof *to->groups);
    to->texture = from->texture ? field_allocate(place, most, sizeof(double[6])) : NULL;
    int *firsts = field_allocate(place, from->element_count + 1, sizeof *firsts);
    if (field_ok(place)) {
        fill(from, to, firsts, place);
    }
    free(firsts);
    return to;
}

void sheet_mesh_free(condense_mesh *mesh) {
    if (!mesh) {
        return;
    }
    for (int g = 0; g < mesh->group_count; g++) {
        free(mesh->groups[g].members);
    }
    free(mesh->positions);
    scene_free_cells(&mesh->cells);
    free(mesh->element_numbers);
    free(mesh->element_groups);
    free(mesh->groups);
    free(mesh->texture);
    free((void *)mesh->notices);
    free(mesh);
}

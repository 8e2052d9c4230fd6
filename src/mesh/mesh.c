// Makes the public mesh from a builder, searches its sets and frees it.
#include "mesh/builder.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    condense_mesh mesh;
    char format[32], element_type[32];
} mesh_with_texts;

static bool lies_at_one_z(const double *positions, int count) {
    double extent = 0, thickness = 0;
    for (const double *x = positions; x < positions + 3 * count; x += 3) {
        extent = fmax(extent, fmax(fabs(x[0] - positions[0]), fabs(x[1] - positions[1])));
        thickness = fmax(thickness, fabs(x[2] - positions[2]));
    }
    return thickness <= 1e-12 * extent;
}

static void take_positions(mesh_builder *builder, condense_mesh *mesh) {
    double *positions = mesh->positions = builder->positions.items;
    mesh->vertex_count = builder->positions.count;
    mesh->precision = mesh_precision_estimate(&builder->precision);
    builder->positions = (mesh_list){0};
    mesh->dimension = mesh->corners == 3 && lies_at_one_z(positions, mesh->vertex_count) ? 2 : 3;
    if (mesh->dimension == 3) {
        return;
    }
    mesh->level = positions[2];
    if (mesh->level != 0) {
        mesh_notice(builder, "All vertices have the same z, which is left out: the mesh is plane.");
    }
    for (int i = 0; i < mesh->vertex_count; i++) {
        memmove(positions + 2 * i, positions + 3 * i, sizeof(double[2]));
    }
}

// A vertex that is also some element's corner loses its mark.
static void count_midside_nodes(mesh_builder *builder, condense_mesh *mesh) {
    bool *midside = builder->midside.items;
    for (int i = 0; midside && i < mesh->corners * mesh->element_count; i++) {
        if (mesh->elements[i] < builder->midside.count) {
            midside[mesh->elements[i]] = false;
        }
    }
    for (int v = 0; midside && v < builder->midside.count; v++) {
        mesh->midside_count += midside[v];
    }
}

static void take_elements(mesh_builder *builder, condense_mesh *mesh) {
    const mesh_cell *cells = builder->cells.items;
    int *element_of_cell = mesh_scratch(builder, builder->cells.count * sizeof(int));
    if (!element_of_cell) {
        return;
    }
    mesh->element_count = mesh_number_elements(builder, element_of_cell);
    mesh->elements = mesh_allocate(mesh->element_count, mesh->corners * sizeof(int));
    mesh->element_numbers = mesh_allocate(mesh->element_count, sizeof(int));
    mesh->element_groups = mesh_allocate(mesh->element_count, sizeof(int));
    if (!mesh->elements || !mesh->element_numbers || !mesh->element_groups) {
        mesh_check_memory(&builder->in, false);
        return;
    }
    // An element is as its first cell has it.
    for (int i = 0, element = 0; element < mesh->element_count; i++) {
        if (element_of_cell[i] == element) {
            memcpy(mesh->elements + mesh->corners * element, cells[i].corners,
                   mesh->corners * sizeof(int));
            mesh->element_numbers[element++] = cells[i].number;
        }
    }
    count_midside_nodes(builder, mesh);
    mesh_make_sets(builder, element_of_cell, mesh);
}

static void describe(mesh_builder *builder, mesh_with_texts *whole) {
    condense_mesh *mesh = &whole->mesh;
    const int nodes = builder->most_nodes[builder->dimension];
    const bool reduced = nodes > mesh->corners;
    // A precision of 0 prints nothing for the number 0.
    (void)snprintf(whole->element_type, sizeof whole->element_type, "%s%.0d",
                   mesh->corners == 4 ? "tetra" : "triangle", reduced ? nodes : 0);
    memcpy(whole->format, builder->format, sizeof whole->format);
    mesh->element_type = whole->element_type;
    mesh->format = whole->format;
    if (reduced) {
        mesh_notice(builder, "Elements of %d nodes were reduced to their %d corners.", nodes,
                    mesh->corners);
    }
    if (builder->repeats) {
        mesh_notice(builder, "%d repeats of elements were merged: each element counts once.",
                    builder->repeats);
    }
    mesh->notices = builder->notices.items;
    mesh->notice_count = builder->notices.count;
    builder->notices = (mesh_list){0};
}

condense_mesh *mesh_builder_finish(mesh_builder *builder) {
    mesh_scanner *in = &builder->in;
    if (builder->dimension < 2) {
        mesh_fail(in, "the file ends without any tetrahedra or triangles");
    } else if (builder->dimension == 2 && builder->refused.nodes) {
        mesh_refuse_shape(&builder->refused_at, builder->refused);
    }
    mesh_with_texts *whole = mesh_ok(in) ? calloc(1, sizeof *whole) : NULL;
    if (!whole) {
        mesh_check_memory(in, false);
        return NULL;
    }
    condense_mesh *mesh = &whole->mesh;
    mesh->corners = builder->dimension + 1;
    take_positions(builder, mesh);
    take_elements(builder, mesh);
    describe(builder, whole);
    if (!mesh_ok(in)) {
        condense_mesh_free(mesh);
        return NULL;
    }
    return mesh;
}

static void free_sets(condense_mesh_set *sets, int count) {
    for (int i = 0; i < count; i++) {
        free(sets[i].name);
        free(sets[i].members);
    }
    free(sets);
}

void condense_mesh_free(condense_mesh *mesh) {
    if (!mesh) {
        return;
    }
    free(mesh->positions);
    free(mesh->elements);
    free(mesh->element_numbers);
    free(mesh->element_groups);
    free_sets(mesh->groups, mesh->group_count);
    free_sets(mesh->vertex_sets, mesh->vertex_set_count);
    for (int i = 0; i < mesh->notice_count; i++) {
        free(mesh->notices[i]);
    }
    free(mesh->notices);
    free(mesh);
}

const condense_mesh_set *condense_mesh_find_set(const condense_mesh_set *sets, int set_count,
                                                const char *name, int number) {
    const condense_mesh_set *any_case = NULL, *in_instance = NULL;
    int instances = 0;
    for (int i = 0; i < set_count; i++) {
        const condense_mesh_set *set = sets + i;
        if (name ? *name && strcmp(set->name, name) == 0 : set->number == number) {
            return set;
        }
        const char *dot = strchr(set->name, '.');
        if (name && *name && !any_case && mesh_word_is(mesh_word_of(set->name), name)) {
            any_case = set;
        } else if (name && dot && mesh_word_is(mesh_word_of(dot + 1), name)) {
            in_instance = set;
            instances++;
        }
    }
    return any_case || instances != 1 ? any_case : in_instance;
}

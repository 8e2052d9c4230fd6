// Makes the public mesh from a builder.
#include "mesh/builder.h"
#include "mesh/order.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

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
    mesh->dimension =
        mesh->cell_dimension == 2 && lies_at_one_z(positions, mesh->vertex_count) ? 2 : 3;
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
static bool take_midside_marks(mesh_builder *builder, condense_mesh *mesh, mesh_cell_arrays cells) {
    bool *midside = mesh->details->midside = mesh_allocate(mesh->vertex_count, sizeof *midside);
    if (!midside || !builder->midside.count) {
        return midside != NULL;
    }
    memcpy(midside, builder->midside.items, builder->midside.count * sizeof *midside);
    for (int element = 0; element < mesh->element_count; element++) {
        for (int k = 0; k < cell_layout_of(cells.kinds[element])->shape->corner_count; k++) {
            midside[cells.nodes[cells.starts[element] + k]] = false;
        }
    }
    for (int v = 0; v < builder->midside.count; v++) {
        mesh->midside_count += midside[v];
    }
    return true;
}

// An element is as its first cell has it.
static void copy_cells(const mesh_builder *builder, const int *element_of_cell, condense_mesh *mesh,
                       mesh_cell_arrays cells) {
    for (int i = 0, element = 0; element < mesh->element_count; i++) {
        if (element_of_cell[i] != element) {
            continue;
        }
        const mesh_cell *cell = mesh_cell_at(builder, i);
        const int *nodes = mesh_nodes_of(builder, cell), start = cells.starts[element];
        for (int k = 0; k < cell->node_count; k++) {
            cells.nodes[start + k] = nodes[k];
        }
        if (i < builder->textures.count) {
            ((mesh_texture *)mesh->texture)[element] = ((mesh_texture *)builder->textures.items)[i];
        }
        cells.kinds[element] = cell->kind;
        cells.starts[element + 1] = start + cell->node_count;
        mesh->element_numbers[element++] = cell->number;
    }
}

// Returns false when out of memory.
static bool take_elements(mesh_builder *builder, const int *element_of_cell, condense_mesh *mesh) {
    const int count = mesh->element_count;
    mesh->element_numbers = mesh_allocate(count, sizeof(int));
    mesh->element_groups = mesh_allocate(count, sizeof(int));
    mesh->texture = builder->textures.count ? mesh_allocate(count, sizeof(mesh_texture)) : NULL;
    mesh_cell_arrays cells;
    if (!mesh->element_numbers || !mesh->element_groups ||
        (builder->textures.count && !mesh->texture) ||
        !mesh_allocate_cells(&cells, count, builder->nodes.count)) {
        return false;
    }
    copy_cells(builder, element_of_cell, mesh, cells);
    if (!take_midside_marks(builder, mesh, cells)) {
        mesh_free_cells(mesh_cells_of(cells));
        return false;
    }
    return mesh_adopt_cells(mesh, cells, 0);
}

static void take_cells_and_labels(mesh_builder *builder, condense_mesh *mesh) {
    mesh_scanner *in = &builder->in;
    int *element_of_cell = mesh_scratch(builder, builder->cells.count * sizeof(int));
    if (!element_of_cell) {
        return;
    }
    mesh->element_count = mesh_number_elements(builder, element_of_cell);
    if (!mesh_ok(in) || !mesh_check_memory(in, take_elements(builder, element_of_cell, mesh))) {
        return;
    }
    mesh_sort_members(builder, element_of_cell, mesh);
    mesh_make_sets(builder, mesh);
    int hanging = -1;
    if (mesh_ok(in) && mesh_check_memory(in, mesh_conform(mesh, &hanging)) && hanging >= 0) {
        mesh_notice(builder,
                    "Element %d lacked a mid-side node of its neighbour, so all elements were "
                    "raised to the same order.",
                    mesh->element_numbers[hanging]);
    }
}

static void describe(mesh_builder *builder, condense_mesh *mesh) {
    const int reduced_nodes = builder->reduced_nodes[builder->dimension];
    memcpy(mesh->details->format, builder->format, sizeof builder->format);
    mesh->plane_stress = builder->plane_stress && mesh->dimension == 2;
    mesh->thickness = builder->thickness;
    if (builder->polygons && builder->dimension == 2) {
        mesh_notice(builder, "%d faces with more than three corners were cut into triangles.",
                    builder->polygons);
    }
    if (reduced_nodes) {
        mesh_notice(builder, "Elements of %d nodes were reduced to their corners.", reduced_nodes);
    }
    if (reduced_nodes && mesh->corners) {
        (void)snprintf(mesh->details->element_type, sizeof mesh->details->element_type, "%s%d",
                       mesh->corners == 4 ? "tetra" : "triangle", reduced_nodes);
    }
    if (builder->collapsed[builder->dimension]) {
        mesh_notice(builder, "%d elements with repeated corners became the %s that they are.",
                    builder->collapsed[builder->dimension],
                    builder->dimension == 3 ? "wedges or tetrahedra" : "triangles");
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
        mesh_fail(in,
                  "the file ends without any tetrahedra or triangles, or other solids or faces");
    }
    condense_mesh *mesh = mesh_ok(in) ? mesh_create() : NULL;
    if (!mesh) {
        mesh_check_memory(in, false);
        return NULL;
    }
    mesh->cell_dimension = builder->dimension;
    take_positions(builder, mesh);
    take_cells_and_labels(builder, mesh);
    describe(builder, mesh);
    if (!mesh_ok(in)) {
        condense_mesh_free(mesh);
        return NULL;
    }
    return mesh;
}

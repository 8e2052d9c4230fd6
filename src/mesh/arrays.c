// A mesh from the host's arrays, through the builder that the readers use.
#include "abi/sized.h"
#include "mesh/builder.h"

ABI_ENDS_WITH(condense_mesh_arrays, groups);

static void check_counts(mesh_builder *builder, const condense_mesh_arrays *arrays) {
    const condense_cells *cells = &arrays->cells;
    if (arrays->dimension != 2 && arrays->dimension != 3) {
        mesh_fail(&builder->in, "the dimension is %d, and must be 2 or 3", arrays->dimension);
    } else if (arrays->vertex_count < 1 || !arrays->positions) {
        mesh_fail(&builder->in, "there are no vertices");
    } else if (arrays->cell_count < 1 || !cells->kinds || !cells->starts || !cells->nodes) {
        mesh_fail(&builder->in, "there are no cells");
    } else if (arrays->set_count < 0 || (arrays->set_count > 0 && !arrays->sets)) {
        mesh_fail(&builder->in, "the count of sets is %d, without that many", arrays->set_count);
    }
}

static void add_vertices(mesh_builder *builder, const condense_mesh_arrays *arrays) {
    for (int vertex = 0; vertex < arrays->vertex_count && mesh_ok(&builder->in); vertex++) {
        double position[3] = {0};
        for (int axis = 0; axis < arrays->dimension; axis++) {
            position[axis] = arrays->positions[(size_t)vertex * arrays->dimension + axis];
            mesh_precision_observe(&builder->precision, position[axis], (mesh_spelling){0});
        }
        mesh_add_vertex(builder, vertex, position);
    }
}

static bool are_vertices(mesh_builder *builder, const int *vertices, int count, const char *owner,
                         int index) {
    for (int i = 0; i < count && mesh_ok(&builder->in); i++) {
        if (vertices[i] < 0 || vertices[i] >= builder->positions.count) {
            mesh_fail(&builder->in, "%s %d: vertex %d is not defined: there are %d, from 0", owner,
                      index, vertices[i], builder->positions.count);
        }
    }
    return mesh_ok(&builder->in);
}

static void add_cell(mesh_builder *builder, const condense_mesh_arrays *arrays, int index) {
    static const mesh_family families[CELL_KINDS] = {
        [CONDENSE_LINE2] = MESH_LINE,          [CONDENSE_TRIANGLE3] = MESH_TRIANGLE,
        [CONDENSE_QUAD4] = MESH_QUADRILATERAL, [CONDENSE_TET4] = MESH_TETRAHEDRON,
        [CONDENSE_WEDGE6] = MESH_WEDGE,        [CONDENSE_HEX8] = MESH_HEXAHEDRON};
    const int kind = arrays->cells.kinds[index], *starts = arrays->cells.starts + index;
    if (kind >= CELL_KINDS) {
        mesh_fail(&builder->in, "cell %d: %d is no kind of cell", index, kind);
        return;
    }
    const cell_layout *layout = cell_layout_of((condense_cell_kind)kind);
    if (starts[0] < 0 || (int64_t)starts[1] - starts[0] != layout->node_count) {
        mesh_fail(&builder->in, "cell %d: a %s has %d nodes", index, layout->name,
                  layout->node_count);
        return;
    }
    if (layout->shape->dimension > arrays->dimension) {
        mesh_fail(&builder->in, "cell %d: a %s needs three dimensions", index, layout->name);
    }
    const int *nodes = arrays->cells.nodes + starts[0];
    if (are_vertices(builder, nodes, layout->node_count, "cell", index)) {
        const mesh_shape shape = {families[layout->first_order], layout->node_count, NULL,
                                  MESH_AS_VTK};
        const int cell = mesh_add_cell(builder, shape, index, nodes);
        if (arrays->groups) {
            mesh_label_cell(builder, cell, arrays->groups[index]);
        }
    }
}

static void add_set(mesh_builder *builder, const condense_mesh_set *set, int index) {
    if (!set->name || set->count < 0 || (set->count > 0 && !set->members)) {
        mesh_fail(&builder->in, "set %d lacks its name or its members", index);
    } else if (are_vertices(builder, set->members, set->count, "set", index)) {
        mesh_label *label = mesh_named_label(builder, mesh_word_of(set->name));
        for (int i = 0; label && i < set->count; i++) {
            mesh_add_int(builder, &label->vertices, set->members[i]);
        }
    }
}

condense_mesh *condense_mesh_from_arrays(const condense_mesh_arrays *arrays, char *message,
                                         size_t message_size) {
    mesh_error error = {.message = message, .size = message ? message_size : 0};
    mesh_builder builder = {.in = {.error = &error, .path = "arrays"}, .format = "arrays"};
    condense_mesh_arrays own;
    abi_fault fault;
    if (!abi_read(arrays, &own, sizeof own, "condense_mesh_arrays", &fault)) {
        mesh_fail(&builder.in, "%s", fault.text);
    }
    check_counts(&builder, &own);
    add_vertices(&builder, &own);
    for (int cell = 0; cell < own.cell_count && mesh_ok(&builder.in); cell++) {
        add_cell(&builder, &own, cell);
    }
    for (int set = 0; set < own.set_count && mesh_ok(&builder.in); set++) {
        add_set(&builder, &own.sets[set], set);
    }
    condense_mesh *mesh = mesh_builder_finish(&builder);
    mesh_builder_release(&builder);
    return mesh;
}

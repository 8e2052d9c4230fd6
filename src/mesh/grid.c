// Boxes and rectangles, filled with elements of one kind.
#include "mesh/builder.h"
#include "mesh/order.h"

static void add_vertices(mesh_builder *builder, int dimension, const int *cells,
                         const double *lengths, int count) {
    static const char *const sides[] = {"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"};
    for (int side = 0; side < 2 * dimension; side++) {
        mesh_named_label(builder, mesh_word_of(sides[side]));
    }
    mesh_label *labels = builder->labels.items;
    for (int vertex = 0; vertex < count && mesh_ok(&builder->in); vertex++) {
        double position[3] = {0};
        for (int axis = 0, rest = vertex; axis < dimension; rest /= cells[axis++] + 1) {
            const int step = rest % (cells[axis] + 1);
            position[axis] = lengths[axis] * ((double)step / cells[axis]);
            if (step == 0 || step == cells[axis]) {
                mesh_add_int(builder, &labels[2 * axis + (step > 0)].vertices, vertex);
            }
        }
        mesh_add_vertex(builder, vertex, position);
    }
}

// The elements of one cell. A corner's bits are its steps along x, y and z. Simplices are Kuhn's:
// one for each order in which the axes lead across the cell, with two corners swapped in odd ones.
static const struct {
    mesh_family family;
    int count;
    unsigned char corners[6][CELL_MAX_CORNERS];
} fillings[CELL_KINDS] = {
    [CONDENSE_TRIANGLE3] = {MESH_TRIANGLE, 2, {{0, 1, 3}, {0, 3, 2}}},
    [CONDENSE_QUAD4] = {MESH_QUADRILATERAL, 1, {{0, 1, 3, 2}}},
    [CONDENSE_TET4] =
        {MESH_TETRAHEDRON,
         6,
         {{0, 1, 3, 7}, {0, 2, 6, 7}, {0, 4, 5, 7}, {0, 5, 1, 7}, {0, 3, 2, 7}, {0, 6, 4, 7}}},
    [CONDENSE_WEDGE6] = {MESH_WEDGE, 2, {{0, 1, 3, 4, 5, 7}, {0, 3, 2, 4, 7, 6}}},
    [CONDENSE_HEX8] = {MESH_HEXAHEDRON, 1, {{0, 1, 3, 2, 4, 5, 7, 6}}}};

static void fill_cell(mesh_builder *builder, condense_cell_kind kind, const int *cells,
                      int origin) {
    const mesh_shape shape = {.family = fillings[kind].family,
                              .nodes = cell_layout_of(kind)->node_count};
    const int row = cells[0] + 1, layer = row * (cells[1] + 1);
    for (int k = 0; k < fillings[kind].count; k++) {
        int vertices[CELL_MAX_CORNERS];
        for (int i = 0; i < shape.nodes; i++) {
            const int bits = fillings[kind].corners[k][i];
            vertices[i] = origin + (bits & 1) + (bits >> 1 & 1) * row + (bits >> 2) * layer;
        }
        mesh_add_cell(builder, shape, builder->cells.count, vertices);
    }
}

condense_mesh *condense_mesh_grid_of(condense_cell_kind kind, const int *cells,
                                     const double *lengths) {
    if (kind < CONDENSE_TRIANGLE3 || kind > CONDENSE_HEX27 || !cells || !lengths) {
        return NULL;
    }
    const condense_cell_kind first_order = cell_layout_of(kind)->first_order;
    const int dimension = cell_layout_of(kind)->shape->dimension;
    double vertex_count = 1, element_count = fillings[first_order].count;
    for (int axis = 0; axis < dimension; axis++) {
        if (cells[axis] < 1 || !(lengths[axis] > 0)) {
            return NULL;
        }
        vertex_count *= cells[axis] + 1.0;
        element_count *= cells[axis];
    }
    if (vertex_count > CONDENSE_MESH_MAX_VERTICES || element_count > CONDENSE_MESH_MAX_ELEMENTS) {
        return NULL;
    }
    mesh_error error = {0};
    mesh_builder builder = {.in = {.error = &error, .path = "grid"}, .format = "grid"};
    add_vertices(&builder, dimension, cells, lengths, (int)vertex_count);
    for (int z = 0; z < (dimension == 3 ? cells[2] : 1); z++) {
        for (int y = 0; y < cells[1]; y++) {
            for (int x = 0; x < cells[0] && mesh_ok(&builder.in); x++) {
                fill_cell(&builder, first_order, cells,
                          x + (cells[0] + 1) * (y + (cells[1] + 1) * z));
            }
        }
    }
    condense_mesh *mesh = mesh_builder_finish(&builder);
    mesh_builder_release(&builder);
    if (mesh && kind != first_order && !mesh_raise(mesh, kind > first_order + 1)) {
        condense_mesh_free(mesh);
        return NULL;
    }
    return mesh;
}

condense_mesh *condense_mesh_grid(int dimension, const int *cells, const double *lengths) {
    const condense_cell_kind kind = dimension == 3 ? CONDENSE_TET4 : CONDENSE_TRIANGLE3;
    return dimension == 2 || dimension == 3 ? condense_mesh_grid_of(kind, cells, lengths) : NULL;
}

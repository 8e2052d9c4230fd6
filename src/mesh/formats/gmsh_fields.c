#include "mesh/formats/gmsh_fields.h"

#include <inttypes.h>

mesh_shape mesh_gmsh_scan_shape(mesh_scanner *in) {
    static const struct {
        mesh_family family;
        unsigned char types[16];
        short nodes[16];
    } families[] = {
        {MESH_TETRAHEDRON,
         {4, 11, 29, 30, 31, 71, 72, 73, 74, 75, 137, 32, 33},
         {4, 10, 20, 35, 56, 84, 120, 165, 220, 286, 16, 22, 28}},
        {MESH_TRIANGLE,
         {2, 9, 20, 21, 22, 23, 24, 25, 42, 43, 44, 45, 46},
         {3, 6, 9, 10, 12, 15, 15, 21, 28, 36, 45, 55, 66}},
        {MESH_LINE, {1, 8, 26, 27, 28, 62, 63, 64, 65, 66}, {2, 3, 4, 5, 6, 7, 8, 9, 10, 11}},
        {MESH_POINT, {15}, {1}},
        {MESH_QUADRILATERAL,
         {3, 10, 16, 36, 37, 38, 39, 40, 41},
         {4, 9, 8, 16, 25, 36, 12, 16, 20}},
        {MESH_HEXAHEDRON, {5, 12, 17, 92, 93, 94}, {8, 27, 20, 64, 125, 216}},
        {MESH_WEDGE, {6, 13, 18, 90, 91}, {6, 18, 15, 40, 75}},
        {MESH_PYRAMID, {7, 14, 19, 118, 119}, {5, 14, 13, 30, 55}}};
    const int64_t type = mesh_scan_typed_integer(in, MESH_INT32);
    for (size_t k = 0; k < MESH_COUNT_OF(families); k++) {
        for (int i = 0; families[k].types[i]; i++) {
            if (families[k].types[i] == type) {
                return (mesh_shape){families[k].family, families[k].nodes[i], NULL, MESH_AS_GMSH};
            }
        }
    }
    mesh_fail(in, "Gmsh element type %" PRId64 " is not supported", type);
    return (mesh_shape){.family = MESH_POINT, .nodes = 1};
}

int mesh_gmsh_scan_int(mesh_scanner *in) {
    const int64_t value = mesh_scan_typed_integer(in, MESH_INT32);
    if (value < -INT32_MAX || value > INT32_MAX) {
        mesh_fail(in, "%" PRId64 " does not fit in 32 bits", value);
        return 0;
    }
    return (int)value;
}

int mesh_gmsh_check_dimension(mesh_scanner *in, int64_t dimension) {
    if (dimension < 0 || dimension > 3) {
        mesh_fail(in, "expected a dimension from 0 to 3, found %" PRId64, dimension);
        return 0;
    }
    return (int)dimension;
}

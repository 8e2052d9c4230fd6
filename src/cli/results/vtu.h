// The text around the arrays of a VTU file. Each array follows it raw, after its size in 8 bytes.
#ifndef CLI_RESULTS_VTU_H
#define CLI_RESULTS_VTU_H

#include <condense/mesh.h>
#include <stdint.h>
#include <stdio.h>

#define VTU_TRAILER "\n</AppendedData>\n</VTKFile>\n"

typedef struct {
    const char *section;
    char name[24];
    const char *type;
    int components;
    uint64_t bytes; // 0 leaves it out
} vtu_array;

// The arrays are in the order of their data, and those of one section stand together. The header's
// length is a multiple of 8.
void vtu_print_header(FILE *file, const char *what, const condense_mesh *mesh,
                      const vtu_array *arrays, int count);

static inline size_t vtu_stored_size(const vtu_array *array) {
    return array->bytes ? sizeof array->bytes + array->bytes : 0;
}

#endif

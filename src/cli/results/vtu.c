#include "cli/results/vtu.h"

#include <string.h>

// The arrays are listed against the order of their data: meshio looks each up by its offset while
// it renumbers them, and in the other order can find the wrong one.
static void print_arrays(FILE *file, const vtu_array *arrays, int count) {
    size_t offset = 0;
    for (int i = 0; i < count; i++) {
        offset += vtu_stored_size(&arrays[i]);
    }
    for (int i = count - 1; i >= 0; i--) {
        const vtu_array *array = &arrays[i];
        if (i == count - 1 || strcmp(array->section, arrays[i + 1].section) != 0) {
            fprintf(file, "<%s%s>\n", array->section,
                    strcmp(array->section, "CellData") == 0 ? " Scalars=\"von_mises\"" : "");
        }
        offset -= vtu_stored_size(array);
        if (array->bytes) {
            fprintf(file, "<DataArray Name=\"%s\" type=\"%s\"", array->name, array->type);
            if (array->components > 1) {
                fprintf(file, " NumberOfComponents=\"%d\"", array->components);
            }
            fprintf(file, " format=\"appended\" offset=\"%zu\"/>\n", offset);
        }
        if (i == 0 || strcmp(array->section, arrays[i - 1].section) != 0) {
            fprintf(file, "</%s>\n", array->section);
        }
    }
}

void vtu_print_header(FILE *file, const char *what, const condense_mesh *mesh,
                      const vtu_array *arrays, int count) {
    fprintf(file,
            "<?xml version=\"1.0\"?>\n<!-- condense %s, format 1 -->\n"
            "<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" byte_order=\"%s\" "
            "header_type=\"UInt64\">\n"
            "<UnstructuredGrid>\n<Piece NumberOfPoints=\"%d\" NumberOfCells=\"%d\">\n",
            what, __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "LittleEndian" : "BigEndian",
            mesh->vertex_count, mesh->element_count);
    print_arrays(file, arrays, count);
    fputs("</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n", file);
    while ((ftell(file) + 1) % sizeof(double) != 0) { // so that the arrays are aligned in memory
        fputc(' ', file);
    }
    fputc('_', file);
}

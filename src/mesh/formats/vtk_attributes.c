#include "mesh/formats/vtk_attributes.h"

#include "mesh/formats/vtk_cells.h"

// Passes the rest of this line and `count` more, which may be blank.
static void skip_lines(mesh_scanner *in, int64_t count) {
    for (int64_t i = 0; i <= count && in->at < in->end; i++) {
        mesh_scan_line(in);
    }
}

void mesh_vtk_skip_metadata(mesh_scanner *in, int components) {
    if (!mesh_accept(in, "METADATA")) {
        return;
    }
    if (mesh_accept(in, "COMPONENT_NAMES")) {
        skip_lines(in, components);
    }
    // The keys end with a blank line.
    if (mesh_accept(in, "INFORMATION")) {
        mesh_scan_line(in);
        while (mesh_trim(mesh_scan_line(in)).length) {
        }
    }
}

// The top two bits of a string's length tell the length's own size.
static void skip_binary_strings(mesh_scanner *in, int64_t count) {
    for (int64_t i = 0; i < count && mesh_ok(in); i++) {
        const mesh_number_type type = {MESH_UNSIGNED, 8 >> ((unsigned char)*in->at >> 6)};
        const int64_t mask = (INT64_C(1) << (8 * type.size - 2)) - 1;
        mesh_skip_numbers(in, MESH_BYTE, mesh_scan_typed_integer(in, type) & mask);
    }
}

static void pass_array(mesh_scanner *in, mesh_vtk_attributes *attributes, mesh_word name,
                       mesh_word type_name, int components, int tuples) {
    const int64_t count = (int64_t)components * tuples;
    mesh_start_data(in);
    if (mesh_word_is(type_name, "string")) {
        (in->binary ? skip_binary_strings : skip_lines)(in, count);
    } else if (mesh_word_is(type_name, "bit")) {
        mesh_skip_numbers(in, MESH_BYTE, in->binary ? (count + 7) / 8 : count);
    } else {
        const mesh_number_type type = mesh_vtk_number_type(in, type_name);
        mesh_vtk_label_array *best = attributes->best;
        const int rank = mesh_vtk_label_rank(name, best == attributes->labels + 1);
        if (best && rank > best->rank && components == 1 && tuples == attributes->tuples) {
            *best = (mesh_vtk_label_array){rank, *in, type};
        }
        mesh_skip_numbers(in, type, count);
    }
    mesh_vtk_skip_metadata(in, components);
}

static void pass_field(mesh_scanner *in, mesh_vtk_attributes *attributes) {
    mesh_scan_word(in);
    const int arrays = mesh_scan_count(in, "arrays");
    for (int i = 0; i < arrays && mesh_ok(in); i++) {
        const mesh_word name = mesh_scan_word(in);
        if (!mesh_word_is(name, "NULL_ARRAY")) {
            const int components = mesh_scan_count(in, "components");
            const int tuples = mesh_scan_count(in, "tuples");
            pass_array(in, attributes, name, mesh_scan_word(in), components, tuples);
        }
    }
}

static void pass_scalars(mesh_scanner *in, mesh_vtk_attributes *attributes) {
    const mesh_word name = mesh_scan_word(in);
    const mesh_word type_name = mesh_scan_word(in);
    in->by_line = true;
    const int components = mesh_has_more(in) ? mesh_scan_count(in, "components") : 1;
    in->by_line = false;
    if (mesh_accept(in, "LOOKUP_TABLE")) {
        mesh_scan_word(in);
    }
    pass_array(in, attributes, name, type_name, components, attributes->tuples);
}

static void pass_colours(mesh_scanner *in, int factor) {
    mesh_scan_word(in);
    const int64_t count = mesh_scan_count(in, "colours");
    mesh_start_data(in);
    mesh_skip_numbers(in, MESH_BYTE, count * factor);
}

static bool pass_vectors(mesh_scanner *in, mesh_vtk_attributes *attributes) {
    static const struct {
        const char *keyword;
        int components; // or 0 if the file gives them
    } kinds[] = {
        {"VECTORS", 3},    {"NORMALS", 3},      {"TENSORS", 9},    {"TENSORS6", 6},
        {"GLOBAL_IDS", 1}, {"PEDIGREE_IDS", 1}, {"EDGE_FLAGS", 1}, {"TEXTURE_COORDINATES", 0}};
    for (size_t k = 0; k < MESH_COUNT_OF(kinds); k++) {
        if (mesh_accept(in, kinds[k].keyword)) {
            const mesh_word name = mesh_scan_word(in);
            const int components =
                kinds[k].components ? kinds[k].components : mesh_scan_count(in, "components");
            pass_array(in, attributes, name, mesh_scan_word(in), components, attributes->tuples);
            return true;
        }
    }
    return false;
}

bool mesh_vtk_pass_attribute(mesh_scanner *in, mesh_vtk_attributes *attributes) {
    if (mesh_accept(in, "FIELD")) {
        pass_field(in, attributes);
    } else if (mesh_accept(in, "SCALARS")) {
        pass_scalars(in, attributes);
    } else if (mesh_accept(in, "LOOKUP_TABLE")) {
        pass_colours(in, 4);
    } else if (mesh_accept(in, "COLOR_SCALARS")) {
        pass_colours(in, attributes->tuples);
    } else {
        return pass_vectors(in, attributes);
    }
    return true;
}

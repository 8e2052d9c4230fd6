// Gmsh's formats 1, 2 and 4, text and binary. Physical groups become labels.
#include "mesh/formats/formats.h"
#include "mesh/formats/gmsh_blocks.h"
#include "mesh/formats/gmsh_fields.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    mesh_builder *builder;
    mesh_scanner *in;
    int version; // the major one, or 0 until it is known
    mesh_number_type real_type;
    gmsh_block_reader blocks;
} gmsh_reader;

static void set_version(gmsh_reader *reader, const char *version) {
    reader->version = *version - '0';
    (void)snprintf(reader->builder->format, sizeof reader->builder->format, "gmsh-%s-%s", version,
                   reader->in->binary ? "binary" : "ascii");
}

static void read_format(gmsh_reader *reader) {
    mesh_scanner *in = reader->in;
    const mesh_word version = mesh_scan_word(in);
    const bool is_2 = mesh_word_starts(version, "2");
    const bool is_4_0 = mesh_word_is(version, "4") || mesh_word_is(version, "4.0");
    if (!is_2 && !is_4_0 && !mesh_word_is(version, "4.1")) {
        mesh_fail(in, "Gmsh format \"%s\" is not supported: save as 4.1 or 2.2",
                  mesh_quote(version).text);
    }
    const bool binary = mesh_scan_integer(in) != 0;
    const int64_t size = mesh_scan_integer(in);
    if (binary && size != 8 && size != 4) {
        mesh_fail(in, "a data size of %" PRId64 " is not supported", size);
    }
    // The size is that of a real number in format 2, and that of a count in format 4.
    reader->real_type = size == 4 ? MESH_FLOAT32 : MESH_FLOAT64;
    reader->blocks.size_type = (mesh_number_type){MESH_UNSIGNED, size == 4 ? 4 : 8};
    reader->blocks.is_4_0 = is_4_0;
    in->binary = binary;
    mesh_start_data(in);
    in->big_endian = *in->at == 0;
    if (binary && mesh_gmsh_scan_int(in) != 1) {
        mesh_fail(in, "the mark of byte order is not 1");
    }
    const char *fourth = is_4_0 ? "4.0" : "4.1";
    set_version(reader, is_2 ? "2.2" : fourth);
}

static void name_group(mesh_builder *builder, int dimension, int64_t number, mesh_word name) {
    mesh_label *label = mesh_numbered_label(builder, dimension, number);
    if (label) {
        label->name = mesh_join(builder, name, mesh_word_of(""));
    }
}

// Format 2.0 gives no dimension, so its names hold in all.
static void read_name(mesh_builder *builder) {
    mesh_scanner *in = &builder->in;
    const int64_t first = mesh_scan_integer(in);
    const bool in_all = mesh_has_more(in) && *in->at == '"';
    const int lowest = in_all ? 0 : mesh_gmsh_check_dimension(in, first),
              highest = in_all ? 3 : lowest;
    const int64_t number = in_all ? first : mesh_scan_integer(in);
    const mesh_word name = mesh_trim(mesh_scan_line(in));
    for (int dimension = lowest; dimension <= highest; dimension++) {
        name_group(builder, dimension, number, name);
    }
}

static void read_names(mesh_builder *builder) {
    mesh_scanner *in = &builder->in;
    const int count =
        mesh_check_count(in, mesh_scan_integer(in), "names", CONDENSE_MESH_MAX_SETS, 4);
    for (int i = 0; i < count && mesh_ok(in); i++) {
        read_name(builder);
    }
}

// ---- Versions 1 and 2 ----

static void read_nodes(gmsh_reader *reader, bool parametric) {
    mesh_scanner *in = reader->in;
    const int count = mesh_check_vertex_count(reader->builder, mesh_scan_integer(in));
    mesh_start_data(in);
    for (int i = 0; i < count && mesh_ok(in); i++) {
        mesh_scan_vertex(reader->builder, mesh_scan_typed_integer(in, MESH_INT32), 3,
                         reader->real_type);
        if (parametric) {
            const int dimension = mesh_gmsh_check_dimension(in, mesh_gmsh_scan_int(in));
            mesh_gmsh_scan_int(in);
            mesh_skip_numbers(in, reader->real_type, dimension % 3);
        }
    }
}

static void scan_element(mesh_builder *builder, int number, mesh_shape shape, int group) {
    const int cell = mesh_scan_cell(builder, shape, number, MESH_INT32);
    if (group) {
        mesh_label_cell(builder, cell, abs(group));
    }
}

static void read_elements_1(gmsh_reader *reader) {
    mesh_scanner *in = reader->in;
    const int count = mesh_check_cell_count(reader->builder, mesh_scan_integer(in));
    for (int i = 0; i < count && mesh_ok(in); i++) {
        const int number = mesh_gmsh_scan_int(in);
        const mesh_shape shape = mesh_gmsh_scan_shape(in);
        const int group = mesh_gmsh_scan_int(in);
        mesh_gmsh_scan_int(in); // its entity
        const int nodes = mesh_gmsh_scan_int(in);
        if (nodes != shape.nodes) {
            mesh_fail(in, "element %d has %d nodes, but its type has %d", number, nodes,
                      shape.nodes);
        }
        scan_element(reader->builder, number, shape, group);
    }
}

static void read_element_2(gmsh_reader *reader, int number, mesh_shape shape, int tags) {
    const int group = tags ? mesh_gmsh_scan_int(reader->in) : 0;
    mesh_skip_numbers(reader->in, MESH_INT32, tags - (tags > 0));
    scan_element(reader->builder, number, shape, group);
}

static void read_elements_2(gmsh_reader *reader) {
    mesh_scanner *in = reader->in;
    int left = mesh_check_cell_count(reader->builder, mesh_scan_integer(in));
    mesh_start_data(in);
    for (; !in->binary && left > 0 && mesh_ok(in); left--) {
        const int number = mesh_gmsh_scan_int(in);
        const mesh_shape shape = mesh_gmsh_scan_shape(in);
        read_element_2(reader, number, shape, mesh_gmsh_scan_int(in));
    }
    while (left > 0 && mesh_ok(in)) {
        const mesh_shape shape = mesh_gmsh_scan_shape(in);
        const int count =
            mesh_check_count(in, mesh_gmsh_scan_int(in), "elements in a block", left, 8);
        const int tags = mesh_gmsh_scan_int(in);
        for (int i = 0; i < count && mesh_ok(in); i++) {
            read_element_2(reader, mesh_gmsh_scan_int(in), shape, tags);
        }
        left -= count;
    }
}

// ---- Sections ----

static void skip_section(mesh_scanner *in, const char *closing) {
    const char *at = in->at;
    while ((at = memchr(at, '$', in->end - at)) &&
           !mesh_word_starts((mesh_word){at, in->end - at}, closing)) {
        at++;
    }
    in->at = at ? at : in->end;
}

static bool opens_nodes_1(mesh_word name) {
    return mesh_word_is(name, "$NOD") || mesh_word_is(name, "$NOE");
}

// Returns false for a section that says nothing about the mesh.
static bool read_contents(gmsh_reader *reader, mesh_word name) {
    const bool parametric = mesh_word_is(name, "$ParametricNodes");
    if (mesh_word_is(name, "$MeshFormat")) {
        read_format(reader);
    } else if (mesh_word_is(name, "$PhysicalNames")) {
        read_names(reader->builder);
    } else if (reader->version == 4) {
        return mesh_gmsh_read_blocks(&reader->blocks, name);
    } else if (parametric || opens_nodes_1(name) || mesh_word_is(name, "$Nodes")) {
        read_nodes(reader, parametric);
    } else if (mesh_word_is(name, "$ELM")) {
        read_elements_1(reader);
    } else if (mesh_word_is(name, "$Elements")) {
        read_elements_2(reader);
    } else {
        return false;
    }
    return true;
}

static void read_section(gmsh_reader *reader, mesh_word name) {
    char closing[sizeof(mesh_quotation) + 4];
    (void)snprintf(closing, sizeof closing, "$%s%s", reader->version == 1 ? "END" : "End",
                   mesh_quote(name).text + 1);
    if (!read_contents(reader, name)) {
        skip_section(reader->in, closing);
    }
    mesh_expect(reader->in, closing);
}

void mesh_read_gmsh(mesh_builder *builder) {
    mesh_scanner *in = &builder->in;
    gmsh_reader reader = {.builder = builder,
                          .in = in,
                          .real_type = MESH_FLOAT64,
                          .blocks = {.builder = builder, .in = in}};
    in->comment = '#';
    while (mesh_has_more(in)) {
        mesh_scanner ahead = *in;
        const mesh_word name = mesh_scan_word(&ahead);
        if (!reader.version && opens_nodes_1(name)) {
            set_version(&reader, "1.0");
        }
        if (!reader.version && !mesh_word_is(name, "$MeshFormat") &&
            !mesh_word_starts(name, "$Comment")) {
            mesh_fail_expecting(in, "the $MeshFormat or $NOD of a Gmsh file");
        } else if (name.text[0] != '$') {
            mesh_fail_expecting(in, "a section such as $Nodes");
        } else {
            *in = ahead;
            read_section(&reader, name);
        }
    }
    mesh_gmsh_finish_blocks(&reader.blocks);
}

// Gmsh 2.2 and 4.1, text and binary. Physical groups become labels.
#include "mesh/formats/formats.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    mesh_builder *builder;
    mesh_scanner *in;
    bool version_4;
    mesh_number_type size_type, real_type;
    mesh_numbering entities[4]; // by dimension, where each one's groups start in entity_groups
    mesh_list entity_groups;    // of int: a count, then so many physical tags, and so on
} gmsh_reader;

static mesh_shape scan_shape(mesh_scanner *in) {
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
                return (mesh_shape){families[k].family, families[k].nodes[i], NULL};
            }
        }
    }
    mesh_fail(in, "Gmsh element type %" PRId64 " is not supported", type);
    return (mesh_shape){MESH_POINT, 1, NULL};
}

static int scan_int(mesh_scanner *in) {
    const int64_t value = mesh_scan_typed_integer(in, MESH_INT32);
    if (value < -INT32_MAX || value > INT32_MAX) {
        mesh_fail(in, "%" PRId64 " does not fit in 32 bits", value);
        return 0;
    }
    return (int)value;
}

static int64_t scan_size(gmsh_reader *reader) {
    return mesh_scan_typed_integer(reader->in, reader->size_type);
}

static int scan_count(gmsh_reader *reader, const char *things) {
    return mesh_check_count(reader->in, scan_size(reader), things, INT32_MAX, 1);
}

static int check_dimension(mesh_scanner *in, int64_t dimension) {
    if (dimension < 0 || dimension > 3) {
        mesh_fail(in, "expected a dimension from 0 to 3, found %" PRId64, dimension);
        return 0;
    }
    return (int)dimension;
}

static void read_format(gmsh_reader *reader) {
    mesh_scanner *in = reader->in;
    const mesh_word version = mesh_scan_word(in);
    reader->version_4 = mesh_word_is(version, "4.1");
    if (!reader->version_4 && !mesh_word_starts(version, "2")) {
        mesh_fail(in, "Gmsh format \"%s\" is not supported: save as 4.1 or 2.2",
                  mesh_quote(version).text);
    }
    const bool binary = mesh_scan_integer(in) != 0;
    const int64_t size = mesh_scan_integer(in);
    if (binary && size != 8 && size != 4) {
        mesh_fail(in, "a data size of %" PRId64 " is not supported", size);
    }
    reader->size_type = (mesh_number_type){MESH_UNSIGNED, size == 4 ? 4 : 8};
    reader->real_type = size == 4 && !reader->version_4 ? MESH_FLOAT32 : MESH_FLOAT64;
    in->binary = binary;
    mesh_start_data(in);
    in->big_endian = *in->at == 0;
    if (binary && scan_int(in) != 1) {
        mesh_fail(in, "the mark of byte order is not 1");
    }
    (void)snprintf(reader->builder->format, sizeof reader->builder->format, "gmsh-%s-%s",
                   reader->version_4 ? "4.1" : "2.2", binary ? "binary" : "ascii");
}

static void read_names(gmsh_reader *reader) {
    mesh_scanner *in = reader->in;
    const int count =
        mesh_check_count(in, mesh_scan_integer(in), "names", CONDENSE_MESH_MAX_SETS, 4);
    for (int i = 0; i < count && mesh_ok(in); i++) {
        const int dimension = check_dimension(in, mesh_scan_integer(in));
        mesh_label *label = mesh_numbered_label(reader->builder, dimension, mesh_scan_integer(in));
        const mesh_word name = mesh_trim(mesh_scan_line(in));
        if (label) {
            label->name = mesh_join(reader->builder, name, mesh_word_of(""));
        }
    }
}

// ---- Version 2 ----

static void read_nodes_2(gmsh_reader *reader, bool parametric) {
    mesh_scanner *in = reader->in;
    const int count = mesh_check_vertex_count(reader->builder, mesh_scan_integer(in));
    mesh_start_data(in);
    for (int i = 0; i < count && mesh_ok(in); i++) {
        mesh_scan_vertex(reader->builder, mesh_scan_typed_integer(in, MESH_INT32), 3,
                         reader->real_type);
        if (parametric) {
            const int dimension = check_dimension(in, scan_int(in));
            scan_int(in);
            mesh_skip_numbers(in, reader->real_type, dimension % 3);
        }
    }
}

static void read_element_2(gmsh_reader *reader, int number, mesh_shape shape, int tags) {
    const int group = tags ? scan_int(reader->in) : 0;
    mesh_skip_numbers(reader->in, MESH_INT32, tags - (tags > 0));
    const int cell = mesh_scan_cell(reader->builder, shape, number, MESH_INT32);
    if (group) {
        mesh_label_cell(reader->builder, cell, abs(group));
    }
}

static void read_elements_2(gmsh_reader *reader) {
    mesh_scanner *in = reader->in;
    int left = mesh_check_cell_count(reader->builder, mesh_scan_integer(in));
    mesh_start_data(in);
    for (; !in->binary && left > 0 && mesh_ok(in); left--) {
        const int number = scan_int(in);
        const mesh_shape shape = scan_shape(in);
        read_element_2(reader, number, shape, scan_int(in));
    }
    while (left > 0 && mesh_ok(in)) {
        const mesh_shape shape = scan_shape(in);
        const int count = mesh_check_count(in, scan_int(in), "elements in a block", left, 8);
        const int tags = scan_int(in);
        for (int i = 0; i < count && mesh_ok(in); i++) {
            read_element_2(reader, scan_int(in), shape, tags);
        }
        left -= count;
    }
}

// ---- Version 4 ----

static void read_entity(gmsh_reader *reader, int dimension, bool partitioned) {
    mesh_scanner *in = reader->in;
    const int tag = scan_int(in), start = reader->entity_groups.count;
    // A cut between partitions carries the groups of the body that it lies in.
    bool is_cut = false;
    if (partitioned) {
        is_cut = scan_int(in) != dimension;
        scan_int(in);
        mesh_skip_numbers(in, MESH_INT32, scan_size(reader));
    }
    mesh_skip_numbers(in, MESH_FLOAT64, dimension ? 6 : 3);
    const int count = scan_count(reader, "physical tags");
    mesh_add_int(reader->builder, &reader->entity_groups, count);
    for (int i = 0; i < count && mesh_ok(in); i++) {
        mesh_add_int(reader->builder, &reader->entity_groups, abs(scan_int(in)));
    }
    mesh_skip_numbers(in, MESH_INT32, dimension ? scan_size(reader) : 0);
    mesh_numbering *entities = reader->entities + dimension;
    if (mesh_ok(in) && !is_cut && mesh_numbering_find(entities, tag) < 0) {
        mesh_check_memory(in, mesh_numbering_add(entities, tag, start));
    }
}

static void read_entities(gmsh_reader *reader, bool partitioned) {
    mesh_start_data(reader->in);
    if (partitioned) {
        scan_size(reader);
        mesh_skip_numbers(reader->in, MESH_INT32, 2 * (int64_t)scan_count(reader, "ghosts"));
    }
    int counts[4];
    for (int dimension = 0; dimension < 4; dimension++) {
        counts[dimension] = scan_count(reader, "entities");
    }
    for (int dimension = 0; dimension < 4; dimension++) {
        for (int i = 0; i < counts[dimension] && mesh_ok(reader->in); i++) {
            read_entity(reader, dimension, partitioned);
        }
    }
}

// A block lists its node tags first, and then their coordinates.
static int read_node_block(gmsh_reader *reader) {
    mesh_scanner *in = reader->in;
    const int dimension = check_dimension(in, scan_int(in));
    scan_int(in);
    const int parameters = scan_int(in) ? dimension : 0;
    const int count = mesh_check_vertex_count(reader->builder, scan_size(reader));
    mesh_scanner tags = *in;
    mesh_skip_numbers(in, reader->size_type, count);
    for (int i = 0; i < count && mesh_ok(in); i++) {
        const int64_t tag = mesh_scan_typed_integer(&tags, reader->size_type);
        mesh_scan_vertex(reader->builder, tag, 3, MESH_FLOAT64);
        mesh_skip_numbers(in, MESH_FLOAT64, parameters);
    }
    return count;
}

static int read_element_block(gmsh_reader *reader) {
    mesh_scanner *in = reader->in;
    const int dimension = check_dimension(in, scan_int(in));
    const int start = mesh_numbering_find(reader->entities + dimension, scan_int(in));
    const int *groups = start < 0 ? (const int[]){0} : (int *)reader->entity_groups.items + start;
    const mesh_shape shape = scan_shape(in);
    const int count = mesh_check_cell_count(reader->builder, scan_size(reader));
    for (int i = 0; i < count && mesh_ok(in); i++) {
        const int cell =
            mesh_scan_cell(reader->builder, shape, scan_size(reader), reader->size_type);
        for (int k = 1; k <= groups[0]; k++) {
            mesh_label_cell(reader->builder, cell, groups[k]);
        }
    }
    return count;
}

static void read_blocks(gmsh_reader *reader, int (*check_count)(mesh_builder *, int64_t),
                        int (*read_block)(gmsh_reader *)) {
    mesh_start_data(reader->in);
    const int blocks = scan_count(reader, "blocks");
    const int promised = check_count(reader->builder, scan_size(reader));
    mesh_skip_numbers(reader->in, reader->size_type, 2);
    int64_t found = 0;
    for (int i = 0; i < blocks && mesh_ok(reader->in); i++) {
        found += read_block(reader);
    }
    if (found < promised) {
        mesh_fail(reader->in, "the section has %" PRId64 " entries, not %d", found, promised);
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

static void read_section(gmsh_reader *reader, mesh_word name) {
    char closing[sizeof(mesh_quotation) + 4];
    (void)snprintf(closing, sizeof closing, "$End%s", mesh_quote(name).text + 1);
    const bool parametric = mesh_word_is(name, "$ParametricNodes");
    const bool partitioned = mesh_word_is(name, "$PartitionedEntities");
    if (mesh_word_is(name, "$MeshFormat")) {
        read_format(reader);
    } else if (mesh_word_is(name, "$PhysicalNames")) {
        read_names(reader);
    } else if (reader->version_4 && (partitioned || mesh_word_is(name, "$Entities"))) {
        read_entities(reader, partitioned);
    } else if (reader->version_4 && mesh_word_is(name, "$Nodes")) {
        read_blocks(reader, mesh_check_vertex_count, read_node_block);
    } else if (reader->version_4 && mesh_word_is(name, "$Elements")) {
        read_blocks(reader, mesh_check_cell_count, read_element_block);
    } else if (parametric || mesh_word_is(name, "$Nodes")) {
        read_nodes_2(reader, parametric);
    } else if (mesh_word_is(name, "$Elements")) {
        read_elements_2(reader);
    } else {
        skip_section(reader->in, closing);
    }
    mesh_expect(reader->in, closing);
}

void mesh_read_gmsh(mesh_builder *builder) {
    mesh_scanner *in = &builder->in;
    gmsh_reader reader = {.builder = builder, .in = in};
    in->comment = '#';
    while (mesh_has_more(in)) {
        mesh_scanner ahead = *in;
        const mesh_word name = mesh_scan_word(&ahead);
        if (!*builder->format && !mesh_word_is(name, "$MeshFormat") &&
            !mesh_word_starts(name, "$Comment")) {
            mesh_fail_expecting(in, "the $MeshFormat of a Gmsh 2.2 or 4.1 file");
        } else if (name.text[0] != '$') {
            mesh_fail_expecting(in, "a section such as $Nodes");
        } else {
            *in = ahead;
            read_section(&reader, name);
        }
    }
    for (int dimension = 0; dimension < 4; dimension++) {
        mesh_numbering_clear(reader.entities + dimension);
    }
    free(reader.entity_groups.items);
}

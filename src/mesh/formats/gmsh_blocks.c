#include "mesh/formats/gmsh_blocks.h"

#include "mesh/formats/gmsh_fields.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    int dimension, tag;
} entity_name;

typedef struct {
    entity_name entity;
    int first_cell, count;
} element_block;

static int64_t scan_size(gmsh_block_reader *reader) {
    return mesh_scan_typed_integer(reader->in, reader->size_type);
}

static int scan_count(gmsh_block_reader *reader, const char *things) {
    return mesh_check_count(reader->in, scan_size(reader), things, INT32_MAX, 1);
}

static void read_entity(gmsh_block_reader *reader, int dimension, bool partitioned) {
    mesh_scanner *in = reader->in;
    const int tag = mesh_gmsh_scan_int(in), start = reader->entity_groups.count;
    // A cut between partitions carries the groups of the body that it lies in.
    bool is_cut = false;
    if (partitioned) {
        is_cut = mesh_gmsh_scan_int(in) != dimension;
        mesh_gmsh_scan_int(in);
        mesh_skip_numbers(in, MESH_INT32, scan_size(reader));
    }
    mesh_skip_numbers(in, MESH_FLOAT64, dimension || reader->is_4_0 ? 6 : 3);
    const int count = scan_count(reader, "physical tags");
    mesh_add_int(reader->builder, &reader->entity_groups, count);
    for (int i = 0; i < count && mesh_ok(in); i++) {
        mesh_add_int(reader->builder, &reader->entity_groups, abs(mesh_gmsh_scan_int(in)));
    }
    mesh_skip_numbers(in, MESH_INT32, dimension ? scan_size(reader) : 0);
    mesh_numbering *entities = reader->entities + dimension;
    if (mesh_ok(in) && !is_cut && mesh_numbering_find(entities, tag) < 0) {
        mesh_check_memory(in, mesh_numbering_add(entities, tag, start));
    }
}

static void read_entities(gmsh_block_reader *reader, bool partitioned) {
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

static entity_name scan_entity(gmsh_block_reader *reader) {
    const int first = mesh_gmsh_scan_int(reader->in);
    const int second = mesh_gmsh_scan_int(reader->in);
    return (entity_name){mesh_gmsh_check_dimension(reader->in, reader->is_4_0 ? second : first),
                         reader->is_4_0 ? first : second};
}

static mesh_number_type tag_type(const gmsh_block_reader *reader) {
    return reader->is_4_0 ? MESH_INT32 : reader->size_type;
}

// In 4.1, a block lists all its node tags first, and then their coordinates.
static int read_node_block(gmsh_block_reader *reader) {
    mesh_scanner *in = reader->in;
    const int dimension = scan_entity(reader).dimension;
    const int parameters = mesh_gmsh_scan_int(in) ? dimension : 0;
    const int count = mesh_check_vertex_count(reader->builder, scan_size(reader));
    mesh_scanner list = *in, *tags = in;
    if (!reader->is_4_0) {
        tags = &list;
        mesh_skip_numbers(in, reader->size_type, count);
    }
    for (int i = 0; i < count && mesh_ok(in); i++) {
        const int64_t tag = mesh_scan_typed_integer(tags, tag_type(reader));
        mesh_scan_vertex(reader->builder, tag, 3, MESH_FLOAT64);
        mesh_skip_numbers(in, MESH_FLOAT64, parameters);
    }
    return count;
}

static int read_element_block(gmsh_block_reader *reader) {
    mesh_builder *builder = reader->builder;
    const entity_name entity = scan_entity(reader);
    const mesh_shape shape = mesh_gmsh_scan_shape(reader->in);
    const int count = mesh_check_cell_count(builder, scan_size(reader));
    element_block *block = mesh_add_item(builder, &reader->element_blocks, sizeof *block);
    if (block) {
        *block = (element_block){entity, builder->cells.count, count};
    }
    const mesh_number_type type = tag_type(reader);
    for (int i = 0; i < count && mesh_ok(reader->in); i++) {
        mesh_scan_cell(builder, shape, mesh_scan_typed_integer(reader->in, type), type);
    }
    return count;
}

static void read_blocks(gmsh_block_reader *reader, int (*check_count)(mesh_builder *, int64_t),
                        int (*read_block)(gmsh_block_reader *)) {
    mesh_start_data(reader->in);
    const int blocks = scan_count(reader, "blocks");
    const int promised = check_count(reader->builder, scan_size(reader));
    mesh_skip_numbers(reader->in, reader->size_type, reader->is_4_0 ? 0 : 2); // the range of tags
    int64_t found = 0;
    for (int i = 0; i < blocks && mesh_ok(reader->in); i++) {
        found += read_block(reader);
    }
    if (found < promised) {
        mesh_fail(reader->in, "the section has %" PRId64 " entries, not %d", found, promised);
    }
}

bool mesh_gmsh_read_blocks(gmsh_block_reader *reader, mesh_word section) {
    const bool partitioned = mesh_word_is(section, "$PartitionedEntities");
    if (partitioned || mesh_word_is(section, "$Entities")) {
        read_entities(reader, partitioned);
    } else if (mesh_word_is(section, "$Nodes")) {
        read_blocks(reader, mesh_check_vertex_count, read_node_block);
    } else if (mesh_word_is(section, "$Elements")) {
        read_blocks(reader, mesh_check_cell_count, read_element_block);
    } else {
        return false;
    }
    return true;
}

static void label_block(gmsh_block_reader *reader, element_block block) {
    const int start =
        mesh_numbering_find(reader->entities + block.entity.dimension, block.entity.tag);
    if (start < 0) {
        return;
    }
    const int *groups = (const int *)reader->entity_groups.items + start;
    for (int k = 1; k <= groups[0] && mesh_ok(reader->in); k++) {
        for (int i = 0; i < block.count; i++) {
            mesh_label_cell(reader->builder, block.first_cell + i, groups[k]);
        }
    }
}

void mesh_gmsh_finish_blocks(gmsh_block_reader *reader) {
    for (int i = 0; i < reader->element_blocks.count && mesh_ok(reader->in); i++) {
        label_block(reader, ((const element_block *)reader->element_blocks.items)[i]);
    }
    for (int dimension = 0; dimension < 4; dimension++) {
        mesh_numbering_clear(reader->entities + dimension);
    }
    free(reader->entity_groups.items);
    free(reader->element_blocks.items);
}

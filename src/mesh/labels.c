// The labels that a file puts on cells and vertices.
#include "mesh/builder.h"

#include <inttypes.h>
#include <limits.h>

static mesh_label *find_label(const mesh_builder *builder, int64_t key) {
    const int index = mesh_numbering_find(&builder->label_keys, key);
    return index < 0 ? NULL : mesh_label_at(builder, index);
}

static mesh_label *append_label(mesh_builder *builder, mesh_label content) {
    if (builder->labels.count == CONDENSE_MESH_MAX_SETS) {
        mesh_fail(&builder->in, "the groups and sets are past the limit of %d",
                  CONDENSE_MESH_MAX_SETS);
    }
    mesh_label *label = mesh_add_item(builder, &builder->labels, sizeof *label);
    if (label) {
        *label = content;
    }
    return label;
}

static mesh_label *add_label(mesh_builder *builder, int64_t key, mesh_label content) {
    const int index = builder->labels.count;
    mesh_label *label = append_label(builder, content);
    if (label) {
        mesh_check_memory(&builder->in, mesh_numbering_add(&builder->label_keys, key, index));
    }
    return label;
}

mesh_label *mesh_add_derived_label(mesh_builder *builder, const char *name) {
    return append_label(builder, (mesh_label){.name = name, .dimension = MESH_DERIVED});
}

// Keys of numbers are positive, and keys of names negative.
static int64_t key_of_number(int dimension, int number) {
    return (int64_t)(dimension - MESH_ON_VERTICES) << 32 | (uint32_t)number;
}

static int64_t key_of_name(const mesh_builder *builder, mesh_word name) {
    uint64_t hash = 0xCBF29CE484222325U; // FNV-1a
    for (size_t i = 0; i < name.length; i++) {
        hash = (hash ^ (unsigned char)mesh_lower(name.text[i])) * 0x100000001B3U;
    }
    for (int64_t key = -1 - (int64_t)(hash >> 2);; key--) {
        const mesh_label *label = find_label(builder, key);
        if (!label || mesh_word_is(name, label->name)) {
            return key;
        }
    }
}

mesh_label *mesh_numbered_label(mesh_builder *builder, int dimension, int64_t number) {
    if (number < INT_MIN || number > INT_MAX) {
        mesh_fail(&builder->in, "group number %" PRId64 " does not fit in 32 bits", number);
        return NULL;
    }
    mesh_label *labels = builder->labels.items;
    const int latest = builder->latest_label;
    if (latest < builder->labels.count && labels[latest].number == number &&
        labels[latest].dimension == dimension) {
        return labels + latest;
    }
    const int64_t key = key_of_number(dimension, (int)number);
    mesh_label *label = find_label(builder, key);
    if (label) {
        builder->latest_label = (int)(label - labels);
        return label;
    }
    return add_label(builder, key, (mesh_label){.dimension = dimension, .number = (int)number});
}

mesh_label *mesh_find_numbered_label(const mesh_builder *builder, int dimension, int number) {
    return find_label(builder, key_of_number(dimension, number));
}

mesh_label *mesh_find_named_label(mesh_builder *builder, mesh_word name) {
    return find_label(builder, key_of_name(builder, name));
}

mesh_label *mesh_named_label(mesh_builder *builder, mesh_word name) {
    const int64_t key = key_of_name(builder, name);
    mesh_label *label = find_label(builder, key);
    if (label) {
        return label;
    }
    const char *text = mesh_join(builder, name, mesh_word_of(""));
    return add_label(builder, key, (mesh_label){.name = text, .dimension = MESH_NAMED});
}

void mesh_label_cell(mesh_builder *builder, int cell, int64_t number) {
    if (cell < 0) {
        return;
    }
    const int dimension = mesh_cell_at(builder, cell)->dimension;
    mesh_label *label = mesh_numbered_label(builder, dimension, number);
    if (label) {
        mesh_add_int(builder, &label->cells, cell);
    }
}

void mesh_add_ring(mesh_builder *builder, mesh_label *label, mesh_ring ring) {
    mesh_ring *stored = mesh_add_item(builder, &label->rings, sizeof ring);
    if (stored) {
        *stored = ring;
    }
}

void mesh_add_rings(mesh_builder *builder, mesh_label *label, const mesh_label *other) {
    for (int i = 0; label != other && i < other->rings.count; i++) {
        mesh_add_ring(builder, label, ((const mesh_ring *)other->rings.items)[i]);
    }
}

mesh_ring mesh_ring_of(const mesh_builder *builder, const mesh_cell *cell) {
    const int *nodes = mesh_nodes_of(builder, cell);
    if (cell->dimension == 1) {
        return (mesh_ring){{nodes[0], nodes[cell->corner_count - 1], -1, -1}};
    }
    return (mesh_ring){{nodes[0], nodes[1], nodes[2], cell->corner_count == 4 ? nodes[3] : -1}};
}

void mesh_label_vertex(mesh_builder *builder, int vertex, int64_t number) {
    mesh_label *label = number ? mesh_numbered_label(builder, MESH_ON_VERTICES, number) : NULL;
    if (label) {
        mesh_add_int(builder, &label->vertices, vertex);
    }
}

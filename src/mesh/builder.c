#include "mesh/builder.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Volumes stay finite below this.
static const double largest_coordinate = 1e100;

static void free_pointers(mesh_list *list) {
    for (int i = 0; i < list->count; i++) {
        free(((void **)list->items)[i]);
    }
    free(list->items);
}

void mesh_builder_release(mesh_builder *builder) {
    mesh_label *labels = builder->labels.items;
    for (int i = 0; i < builder->labels.count; i++) {
        free(labels[i].cells.items);
        free(labels[i].vertices.items);
        free(labels[i].skin.items);
        free(labels[i].rings.items);
    }
    free(labels);
    free(builder->positions.items);
    free(builder->midside.items);
    free(builder->cells.items);
    free(builder->nodes.items);
    free(builder->textures.items);
    free_pointers(&builder->notices);
    free_pointers(&builder->kept);
    mesh_numbering_clear(&builder->vertex_numbers);
    mesh_numbering_clear(&builder->label_keys);
}

void mesh_add_int(mesh_builder *builder, mesh_list *list, int value) {
    int *item = mesh_add_item(builder, list, sizeof *item);
    if (item) {
        *item = value;
    }
}

void mesh_add_ints(mesh_builder *builder, mesh_list *list, const mesh_list *others) {
    for (int i = 0; list != others && i < others->count; i++) {
        mesh_add_int(builder, list, ((const int *)others->items)[i]);
    }
}

static void *allocate_in(mesh_builder *builder, mesh_list *owner, size_t bytes) {
    void **memory = mesh_add_item(builder, owner, sizeof *memory);
    if (!memory) {
        return NULL;
    }
    *memory = mesh_allocate(bytes, 1);
    mesh_check_memory(&builder->in, *memory);
    return *memory;
}

void *mesh_scratch(mesh_builder *builder, size_t bytes) {
    return allocate_in(builder, &builder->kept, bytes);
}

const char *mesh_join(mesh_builder *builder, mesh_word first, mesh_word second) {
    char *text = mesh_scratch(builder, first.length + second.length + 1);
    if (!text) {
        return "";
    }
    memcpy(text, first.text, first.length);
    memcpy(text + first.length, second.text, second.length);
    return text;
}

void mesh_notice(mesh_builder *builder, const char *format, ...) {
    enum { SIZE = 256 };
    char *text = allocate_in(builder, &builder->notices, SIZE);
    if (text) {
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(text, SIZE, format, arguments);
        va_end(arguments);
    }
}

static bool is_at_open_end(const mesh_scanner *in) {
    return in->at == in->end && !in->binary && in->file && *in->at == '\0' && mesh_ok(in) &&
           !mesh_is_space(in->at[-1]);
}

void mesh_notice_open_end(mesh_builder *builder) {
    if (is_at_open_end(&builder->in)) {
        mesh_notice(builder, "The last line has no end: its last number is taken to be whole.");
    }
}

int mesh_check_vertex_count(mesh_builder *builder, int64_t count) {
    return mesh_check_count(&builder->in, count, "vertices", CONDENSE_MESH_MAX_VERTICES, 2);
}

int mesh_check_cell_count(mesh_builder *builder, int64_t count) {
    return mesh_check_count(&builder->in, count, "cells", CONDENSE_MESH_MAX_ELEMENTS, 1);
}

static void check_position(mesh_builder *builder, int64_t number, const double position[3]) {
    for (int axis = 0; axis < 3; axis++) {
        if (!(fabs(position[axis]) <= largest_coordinate)) {
            mesh_fail(&builder->in, "vertex %" PRId64 " has a coordinate that is NaN or past 1e100",
                      number);
        }
    }
    mesh_notice_open_end(builder);
}

bool mesh_move_vertex(mesh_builder *builder, int64_t number, const double position[3]) {
    double *stored = (double *)builder->positions.items +
                     3 * (size_t)mesh_numbering_find(&builder->vertex_numbers, number);
    check_position(builder, number, position);
    bool moved = false;
    for (int axis = 0; axis < 3; axis++) {
        moved |= stored[axis] != position[axis];
        stored[axis] = position[axis];
    }
    return moved;
}

void mesh_add_vertex(mesh_builder *builder, int64_t number, const double position[3]) {
    mesh_scanner *in = &builder->in;
    const int index = builder->positions.count;
    check_position(builder, number, position);
    if (index == CONDENSE_MESH_MAX_VERTICES) {
        mesh_fail(in, "the vertices are past the limit of %d", CONDENSE_MESH_MAX_VERTICES);
    } else if (mesh_numbering_find(&builder->vertex_numbers, number) >= 0) {
        mesh_fail(in, "vertex %" PRId64 " is defined twice", number);
    }
    double *stored = mesh_add_item(builder, &builder->positions, sizeof(double[3]));
    if (stored) {
        memcpy(stored, position, sizeof(double[3]));
        mesh_check_memory(in, mesh_numbering_add(&builder->vertex_numbers, number, index));
    }
}

double mesh_scan_coordinate(mesh_builder *builder, mesh_number_type type) {
    mesh_scanner *in = &builder->in;
    const double coordinate = mesh_scan_typed_real(in, type);
    builder->precision.declared_single |= type.kind == MESH_FLOATING && type.size == 4;
    mesh_precision_observe(&builder->precision, coordinate,
                           in->binary ? (mesh_spelling){0} : in->spelling);
    return coordinate;
}

void mesh_scan_vertex(mesh_builder *builder, int64_t number, int dimension, mesh_number_type type) {
    double position[3] = {0};
    for (int axis = 0; axis < dimension; axis++) {
        position[axis] = mesh_scan_coordinate(builder, type);
    }
    mesh_add_vertex(builder, number, position);
}

int mesh_find_vertex_with_care(mesh_builder *builder, int64_t number) {
    mesh_scanner *in = &builder->in;
    const int index = mesh_numbering_find(&builder->vertex_numbers, number);
    if (index < 0) {
        mesh_fail(in, "vertex %" PRId64 " is not defined", number);
        return 0;
    }
    // A last line may lack its end, unless another digit would name a vertex too.
    if (is_at_open_end(in) && number > 0 && number <= builder->vertex_numbers.highest / 10) {
        mesh_fail(in,
                  "the file may be cut short in the number %" PRId64
                  ": if it is whole, end its last line",
                  number);
    }
    return index;
}

// PLY, text and binary: vertices, polygons, and the texture coordinates of either.
#include "mesh/formats/formats.h"
#include "mesh/polygon.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// What a property is for. The first five are places among a vertex's values.
typedef enum { X, Y, Z, U, V, CORNERS, CORNER_TEXTURE, UNUSED } ply_role;

typedef struct {
    ply_role role;
    bool is_list;
    mesh_number_type count_type, type;
} ply_property;

typedef struct {
    enum { VERTICES, FACES, OTHERS } kind;
    int count, first_property, end_property;
    unsigned roles; // as bits
} ply_element;

typedef struct {
    mesh_builder *builder;
    mesh_scanner *in;
    mesh_list elements, properties;
    mesh_list texture; // of double[2], for each vertex if they have it
} ply_reader;

// ---- The header ----

static mesh_number_type scan_type(mesh_scanner *in) {
    static const struct {
        const char *name, *alias;
        mesh_number_type type;
    } types[] = {
        {"char", "int8", {MESH_SIGNED, 1}},       {"uchar", "uint8", {MESH_UNSIGNED, 1}},
        {"short", "int16", {MESH_SIGNED, 2}},     {"ushort", "uint16", {MESH_UNSIGNED, 2}},
        {"int", "int32", {MESH_SIGNED, 4}},       {"uint", "uint32", {MESH_UNSIGNED, 4}},
        {"long", "int64", {MESH_SIGNED, 8}},      {"ulong", "uint64", {MESH_UNSIGNED, 8}},
        {"float", "float32", {MESH_FLOATING, 4}}, {"double", "float64", {MESH_FLOATING, 8}}};
    for (size_t k = 0; k < MESH_COUNT_OF(types); k++) {
        if (mesh_accept(in, types[k].name) || mesh_accept(in, types[k].alias)) {
            return types[k].type;
        }
    }
    mesh_fail_expecting(in, "a type of number");
    return MESH_INT32;
}

static ply_role role_of(const ply_element *element, bool is_list, mesh_word name) {
    static const struct {
        const char *name;
        ply_role role;
    } roles[] = {{"x", X},
                 {"y", Y},
                 {"z", Z},
                 {"s", U},
                 {"t", V},
                 {"u", U},
                 {"v", V},
                 {"texture_u", U},
                 {"texture_v", V},
                 {"vertex_indices", CORNERS},
                 {"vertex_index", CORNERS},
                 {"texcoord", CORNER_TEXTURE}};
    for (size_t k = 0; k < MESH_COUNT_OF(roles); k++) {
        const bool of_faces = roles[k].role >= CORNERS;
        if (mesh_word_is(name, roles[k].name) && is_list == of_faces &&
            element->kind == (of_faces ? FACES : VERTICES)) {
            return roles[k].role;
        }
    }
    return UNUSED;
}

static void declare_property(ply_reader *reader) {
    mesh_scanner *in = reader->in;
    ply_element *element = (ply_element *)reader->elements.items + reader->elements.count - 1;
    ply_property property = {.is_list = mesh_accept(in, "list")};
    if (property.is_list) {
        property.count_type = scan_type(in);
    }
    property.type = scan_type(in);
    property.role = role_of(element, property.is_list, mesh_scan_word(in));
    ply_property *stored = mesh_add_item(reader->builder, &reader->properties, sizeof property);
    if (stored) {
        *stored = property;
        element->end_property++;
        element->roles |= 1U << property.role;
    }
}

static void declare_element(ply_reader *reader) {
    mesh_scanner *in = reader->in;
    const mesh_word name = mesh_scan_word(in);
    const int first = reader->properties.count;
    const int64_t count = mesh_scan_integer(in);
    ply_element element = {OTHERS, 0, first, first, 0};
    if (mesh_word_is(name, "vertex")) {
        element.kind = VERTICES;
        element.count = mesh_check_count(in, count, "vertices", CONDENSE_MESH_MAX_VERTICES, 1);
    } else if (mesh_word_is(name, "face")) {
        element.kind = FACES;
        element.count = mesh_check_count(in, count, "faces", CONDENSE_MESH_MAX_ELEMENTS, 1);
    } else {
        element.count = mesh_check_count(in, count, "items", INT32_MAX, 1);
    }
    if (mesh_word_is(name, "tristrips") && element.count) {
        mesh_fail(in, "triangle strips are not supported: export faces");
    }
    ply_element *stored = mesh_add_item(reader->builder, &reader->elements, sizeof element);
    if (stored) {
        *stored = element;
    }
}

static void read_header(ply_reader *reader) {
    mesh_scanner *in = reader->in;
    bool binary = false;
    mesh_expect(in, "ply");
    while (mesh_ok(in) && !mesh_accept(in, "end_header")) {
        if (mesh_accept(in, "format")) {
            in->big_endian = mesh_accept(in, "binary_big_endian");
            binary = in->big_endian || mesh_accept(in, "binary_little_endian");
            if (!binary) {
                mesh_expect(in, "ascii");
            }
        } else if (mesh_accept(in, "element")) {
            declare_element(reader);
        } else if (reader->elements.count && mesh_accept(in, "property")) {
            declare_property(reader);
        } else if (!mesh_accept(in, "comment") && !mesh_accept(in, "obj_info")) {
            mesh_fail_expecting(in, "an element, a property or end_header");
        }
        mesh_scan_line(in);
    }
    in->binary = binary;
    mesh_start_data(in);
    (void)snprintf(reader->builder->format, sizeof reader->builder->format, "ply-%s",
                   binary ? "binary" : "ascii");
}

// ---- The data ----

typedef struct {
    double values[V + 1];
    int corner_count, texture_count;
    int corners[MESH_POLYGON_CORNERS];
    double texture[2 * MESH_POLYGON_CORNERS];
} ply_item;

static void scan_property(ply_reader *reader, ply_property property, ply_item *item) {
    mesh_scanner *in = reader->in;
    const int64_t count = property.is_list ? mesh_scan_typed_integer(in, property.count_type) : 1;
    if (property.role <= Z) {
        item->values[property.role] = mesh_scan_coordinate(reader->builder, property.type);
    } else if (property.role <= V) {
        item->values[property.role] = mesh_scan_typed_real(in, property.type);
    } else if (property.role == CORNERS && mesh_check_polygon(in, count)) {
        for (item->corner_count = 0; item->corner_count < count; item->corner_count++) {
            item->corners[item->corner_count] =
                mesh_find_vertex(reader->builder, mesh_scan_typed_integer(in, property.type));
        }
    } else if (property.role == CORNER_TEXTURE && count >= 0 && count <= 2 * MESH_POLYGON_CORNERS) {
        for (item->texture_count = 0; item->texture_count < count; item->texture_count++) {
            item->texture[item->texture_count] = mesh_scan_typed_real(in, property.type);
        }
    } else {
        mesh_skip_numbers(in, property.type, count);
    }
}

static void add_vertex(ply_reader *reader, const ply_item *item, bool has_texture) {
    mesh_builder *builder = reader->builder;
    mesh_add_vertex(builder, builder->positions.count, item->values);
    double *uv = has_texture ? mesh_add_item(builder, &reader->texture, sizeof(double[2])) : NULL;
    if (uv) {
        memcpy(uv, item->values + U, sizeof(double[2]));
    }
}

static void add_face(ply_reader *reader, ply_item *item, int number) {
    const bool has_own = item->texture_count == 2 * item->corner_count;
    const bool inherits = !has_own && reader->texture.count == reader->builder->positions.count;
    for (int k = 0; inherits && k < item->corner_count; k++) {
        memcpy(item->texture + 2 * k, (double *)reader->texture.items + 2 * item->corners[k],
               sizeof(double[2]));
    }
    mesh_add_polygon(reader->builder, number, item->corners, item->corner_count,
                     has_own || inherits ? item->texture : NULL);
}

static void read_element(ply_reader *reader, ply_element element) {
    const unsigned plane = 1U << X | 1U << Y, texture = 1U << U | 1U << V;
    if (element.count && element.kind == VERTICES && (element.roles & plane) != plane) {
        mesh_fail(reader->in, "the vertices lack the properties x and y");
    } else if (element.count && element.kind == FACES && !(element.roles & 1U << CORNERS)) {
        mesh_fail(reader->in, "the faces lack the property vertex_indices");
    }
    ply_item item = {0};
    for (int i = 0; element.roles && i < element.count && mesh_ok(reader->in); i++) {
        for (int k = element.first_property; k < element.end_property; k++) {
            scan_property(reader, ((const ply_property *)reader->properties.items)[k], &item);
        }
        if (element.kind == VERTICES) {
            add_vertex(reader, &item, (element.roles & texture) == texture);
        } else if (element.kind == FACES && mesh_ok(reader->in)) {
            add_face(reader, &item, i);
        }
    }
}

void mesh_read_ply(mesh_builder *builder) {
    ply_reader reader = {.builder = builder, .in = &builder->in};
    read_header(&reader);
    for (int k = 0; k < reader.elements.count && mesh_ok(reader.in); k++) {
        read_element(&reader, ((const ply_element *)reader.elements.items)[k]);
    }
    if (!reader.in->binary && mesh_has_more(reader.in)) {
        mesh_fail(reader.in, "there is more data than the header counts");
    }
    free(reader.elements.items);
    free(reader.properties.items);
    free(reader.texture.items);
}

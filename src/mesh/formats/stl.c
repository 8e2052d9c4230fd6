// STL, text and binary. Corners at the very same place become one vertex, and solids become labels.
#include "mesh/formats/formats.h"
#include "mesh/polygon.h"
#include "sets/hashing.h"

#include <string.h>

enum { TITLE_BYTES = 80, FACET_BYTES = 50 };

typedef struct {
    mesh_builder *builder;
    mesh_numbering places; // from the hash of a position, or the next free number, to its vertex
    int facets;
} stl_reader;

static int scan_corner(stl_reader *reader, mesh_number_type type) {
    mesh_builder *builder = reader->builder;
    union {
        double position[3];
        uint64_t bits[3];
    } corner;
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        corner.position[axis] = mesh_scan_coordinate(builder, type) + 0.0; // -0 becomes 0
        hash = (hash ^ corner.bits[axis]) * HASH_FACTOR;
        hash ^= hash >> 32;
    }
    int64_t key = (int64_t)(hash >> 2);
    for (int vertex; (vertex = mesh_numbering_find(&reader->places, key)) >= 0; key++) {
        const double *known = (const double *)builder->positions.items + 3 * vertex;
        if (known[0] == corner.position[0] && known[1] == corner.position[1] &&
            known[2] == corner.position[2]) {
            return vertex;
        }
    }
    const int vertex = builder->positions.count;
    mesh_add_vertex(builder, vertex + 1, corner.position);
    if (mesh_ok(&builder->in)) {
        mesh_check_memory(&builder->in, mesh_numbering_add(&reader->places, key, vertex));
    }
    return vertex;
}

static void read_binary(stl_reader *reader) {
    mesh_scanner *in = &reader->builder->in;
    in->binary = true;
    mesh_skip_numbers(in, MESH_BYTE, TITLE_BYTES);
    const int count = mesh_check_count(in, mesh_scan_typed_integer(in, MESH_INT32), "STL facets",
                                       CONDENSE_MESH_MAX_ELEMENTS, FACET_BYTES);
    while (reader->facets < count && mesh_ok(in)) {
        int corners[3];
        mesh_skip_numbers(in, MESH_FLOAT32, 3); // the normal
        for (int k = 0; k < 3; k++) {
            corners[k] = scan_corner(reader, MESH_FLOAT32);
        }
        mesh_skip_numbers(in, MESH_BYTE, 2); // a colour
        mesh_add_polygon(reader->builder, ++reader->facets, corners, 3, NULL);
    }
    if (in->end - in->at >= FACET_BYTES) {
        mesh_fail(in, "there are more facets than the %d that the header counts", count);
    }
}

static void read_facet(stl_reader *reader) {
    mesh_scanner *in = &reader->builder->in;
    int corners[MESH_POLYGON_CORNERS + 1], count = 0;
    if (mesh_accept(in, "normal")) {
        mesh_skip_numbers(in, MESH_FLOAT64, 3);
    }
    mesh_expect(in, "outer");
    mesh_expect(in, "loop");
    while (count <= MESH_POLYGON_CORNERS && mesh_accept(in, "vertex")) {
        corners[count++] = scan_corner(reader, MESH_FLOAT64);
    }
    mesh_expect(in, "endloop");
    mesh_add_polygon(reader->builder, ++reader->facets, corners, count, NULL);
    mesh_expect(in, "endfacet");
}

static void read_solid(stl_reader *reader) {
    mesh_builder *builder = reader->builder;
    mesh_scanner *in = &builder->in;
    const int first_cell = builder->cells.count;
    mesh_expect(in, "solid");
    const mesh_word name = mesh_trim(mesh_scan_line(in));
    while (mesh_accept(in, "facet")) {
        read_facet(reader);
    }
    mesh_expect(in, "endsolid");
    mesh_scan_line(in);
    mesh_label *label = name.length ? mesh_named_label(builder, name) : NULL;
    for (int cell = first_cell; label && cell < builder->cells.count; cell++) {
        mesh_add_int(builder, &label->cells, cell);
    }
}

void mesh_read_stl(mesh_builder *builder) {
    mesh_scanner *in = &builder->in;
    stl_reader reader = {.builder = builder};
    // A binary file's title may start with "solid" too, but the count that follows it has a zero
    // byte below 16 million facets.
    mesh_scanner ahead = *in;
    const size_t size = in->end - in->at, head = TITLE_BYTES + sizeof(int32_t);
    if (mesh_accept(&ahead, "solid") && !memchr(in->at, '\0', size < head ? size : head)) {
        memcpy(builder->format, "stl-ascii", sizeof "stl-ascii");
        while (mesh_has_more(in)) {
            read_solid(&reader);
        }
    } else {
        memcpy(builder->format, "stl-binary", sizeof "stl-binary");
        read_binary(&reader);
    }
    mesh_numbering_clear(&reader.places);
}

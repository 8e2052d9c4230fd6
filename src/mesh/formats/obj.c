// Wavefront OBJ. Polygons are cut into triangles, and objects, groups and materials become labels.
#include "mesh/formats/formats.h"

#include <string.h>

enum { MOST_POLYGON_CORNERS = 256, MOST_GROUPS = 16 };
enum { OBJECT, MATERIAL, FIRST_GROUP };

typedef struct {
    mesh_builder *builder;
    mesh_scanner *in;
    int labels[FIRST_GROUP + MOST_GROUPS]; // indices of those that apply now, or -1
    int faces, polygons;
} obj_reader;

// A backslash continues a line.
static bool line_has_more(mesh_scanner *in) {
    while (mesh_has_more(in) && mesh_accept(in, "\\")) {
        mesh_scan_line(in);
    }
    return mesh_has_more(in);
}

static void add_cell(obj_reader *reader, mesh_family family, int nodes, const int *vertices) {
    mesh_builder *builder = reader->builder;
    const int cell =
        mesh_add_cell(builder, (mesh_shape){family, nodes, NULL}, reader->faces, vertices);
    for (size_t k = 0; k < MESH_COUNT_OF(reader->labels); k++) {
        if (reader->labels[k] >= 0) {
            mesh_add_int(builder, &((mesh_label *)builder->labels.items)[reader->labels[k]].cells,
                         cell);
        }
    }
}

// Adds (b - a) x (c - a) to `sum`.
static void add_normal(const double *positions, int a, int b, int c, double sum[3]) {
    const double *p = positions + 3 * a, *q = positions + 3 * b, *r = positions + 3 * c;
    for (int axis = 0; axis < 3; axis++) {
        const int i = (axis + 1) % 3, j = (axis + 2) % 3;
        sum[axis] += (q[i] - p[i]) * (r[j] - p[j]) - (q[j] - p[j]) * (r[i] - p[i]);
    }
}

// Positive if a, b, c turn anticlockwise about `normal`.
static double turn(const double *positions, const double normal[3], int a, int b, int c) {
    double own[3] = {0};
    add_normal(positions, a, b, c, own);
    return own[0] * normal[0] + own[1] * normal[1] + own[2] * normal[2];
}

static bool is_ear(const double *positions, const double normal[3], const int *polygon, int count,
                   int tip) {
    const int a = polygon[tip - 1], b = polygon[tip % count], c = polygon[(tip + 1) % count];
    bool ear = turn(positions, normal, a, b, c) > 0;
    for (int i = 0; ear && i < count; i++) {
        const int v = polygon[i];
        ear = v == a || v == b || v == c || turn(positions, normal, a, b, v) < 0 ||
              turn(positions, normal, b, c, v) < 0 || turn(positions, normal, c, a, v) < 0;
    }
    return ear;
}

// Clips ears, because a fan would reach outside a concave polygon.
static void add_polygon(obj_reader *reader, int *polygon, int count) {
    const double *positions = reader->builder->positions.items;
    double normal[3] = {0};
    for (int i = 2; count > 3 && i < count; i++) {
        add_normal(positions, polygon[0], polygon[i - 1], polygon[i], normal);
    }
    for (; count > 3; count--) {
        int tip = 1;
        while (tip < count && !is_ear(positions, normal, polygon, count, tip)) {
            tip++;
        }
        const int place = tip % count;
        add_cell(reader, MESH_TRIANGLE, 3,
                 (int[]){polygon[tip - 1], polygon[place], polygon[(tip + 1) % count]});
        memmove(polygon + place, polygon + place + 1, (count - place - 1) * sizeof *polygon);
    }
    add_cell(reader, MESH_TRIANGLE, 3, polygon);
}

// One of v, v/t, v//n and v/t/n, where a negative v counts back from the latest vertex.
static int scan_corner(mesh_builder *builder) {
    mesh_scanner *in = &builder->in;
    in->separator = '/';
    const int64_t number = mesh_scan_integer(in), count = builder->positions.count;
    const int vertex =
        mesh_find_vertex(builder, number < 0 && -number <= count ? count + 1 + number : number);
    in->separator = '\0';
    if (*in->at == '/') {
        mesh_scan_word(in);
    }
    return vertex;
}

static void read_face(obj_reader *reader) {
    int polygon[MOST_POLYGON_CORNERS], count = 0;
    while (count < MOST_POLYGON_CORNERS && line_has_more(reader->in)) {
        polygon[count++] = scan_corner(reader->builder);
    }
    reader->faces++;
    reader->polygons += count > 3;
    if (count < 3) {
        mesh_fail(reader->in, "a face needs three corners, but has %d", count);
    } else if (line_has_more(reader->in)) {
        mesh_fail(reader->in, "a face's corners are past the limit of %d", MOST_POLYGON_CORNERS);
    } else if (mesh_ok(reader->in)) {
        add_polygon(reader, polygon, count);
    }
}

static void read_points(obj_reader *reader) {
    while (line_has_more(reader->in)) {
        add_cell(reader, MESH_POINT, 1, (int[]){scan_corner(reader->builder)});
    }
}

static int label_named(mesh_builder *builder, mesh_word name) {
    const mesh_label *label = name.length ? mesh_named_label(builder, name) : NULL;
    return label ? (int)(label - (const mesh_label *)builder->labels.items) : -1;
}

static void read_groups(obj_reader *reader) {
    for (int k = 0; k < MOST_GROUPS; k++) {
        line_has_more(reader->in);
        reader->labels[FIRST_GROUP + k] = label_named(reader->builder, mesh_scan_word(reader->in));
    }
    if (line_has_more(reader->in)) {
        mesh_fail(reader->in, "the groups on one line are past the limit of %d", MOST_GROUPS);
    }
}

static void read_statement(obj_reader *reader) {
    mesh_builder *builder = reader->builder;
    mesh_scanner *in = reader->in;
    const mesh_word keyword = mesh_scan_word(in);
    const int letter = keyword.length == 1 ? mesh_lower(*keyword.text) : 0;
    if (letter == 'v') {
        double position[3] = {0};
        for (int axis = 0; axis < 3; axis++) {
            line_has_more(in);
            position[axis] = mesh_scan_coordinate(builder, MESH_FLOAT64);
        }
        mesh_add_vertex(builder, builder->positions.count + 1, position);
    } else if (letter == 'f') {
        read_face(reader);
    } else if (letter == 'l' || letter == 'p') {
        read_points(reader);
    } else if (letter == 'g') {
        read_groups(reader);
    } else if (letter == 'o' || mesh_word_is(keyword, "usemtl")) {
        mesh_scanner rest = *in;
        reader->labels[letter ? OBJECT : MATERIAL] =
            label_named(builder, mesh_trim(mesh_scan_line(&rest)));
    } else if (mesh_word_is(keyword, "surf")) {
        mesh_fail(in, "free-form surfaces are not supported: export polygons");
    } else if (mesh_lower(*keyword.text) < 'a' || mesh_lower(*keyword.text) > 'z') {
        in->at = keyword.text;
        mesh_fail_expecting(in, "a statement such as v or f");
    }
    mesh_scan_line(in);
}

void mesh_read_obj(mesh_builder *builder) {
    obj_reader reader = {.builder = builder, .in = &builder->in};
    memset(reader.labels, -1, sizeof reader.labels);
    memcpy(builder->format, "obj", sizeof "obj");
    reader.in->comment = '#';
    reader.in->by_line = true;
    while (mesh_seek_word(reader.in)) {
        read_statement(&reader);
    }
    if (reader.polygons) {
        mesh_notice(builder, "%d faces with more than three corners were cut into triangles.",
                    reader.polygons);
    }
}

// Wavefront OBJ. Polygons are cut into triangles, and objects, groups and materials become labels.
#include "mesh/formats/formats.h"

#include "mesh/polygon.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_GROUPS = 16 };
enum { OBJECT, MATERIAL, FIRST_GROUP };

typedef struct {
    mesh_builder *builder;
    mesh_scanner *in;
    int labels[FIRST_GROUP + MOST_GROUPS]; // indices of those that apply now, or -1
    mesh_list texture;                     // of double[2]
    int faces, unmapped_faces;
} obj_reader;

// A backslash continues a line.
static bool line_has_more(mesh_scanner *in) {
    while (mesh_has_more(in) && mesh_accept(in, "\\")) {
        mesh_scan_line(in);
    }
    return mesh_has_more(in);
}

static void label_cells_from(obj_reader *reader, int first) {
    mesh_builder *builder = reader->builder;
    for (size_t k = 0; k < MESH_COUNT_OF(reader->labels); k++) {
        for (int cell = first; reader->labels[k] >= 0 && cell < builder->cells.count; cell++) {
            mesh_add_int(builder, &mesh_label_at(builder, reader->labels[k])->cells, cell);
        }
    }
}

// A mesh is of use without its texture, so faults there are no errors.
static void read_texture_point(obj_reader *reader) {
    mesh_error ignored = {0};
    mesh_scanner line = mesh_trial(reader->in, &ignored);
    double *uv = mesh_add_item(reader->builder, &reader->texture, sizeof(double[2]));
    for (int k = 0; uv && k < 2; k++) {
        uv[k] = line_has_more(&line) ? mesh_scan_real(&line) : 0;
    }
}

// A negative number counts back from the latest.
static int64_t counted_from_one(int64_t number, int count) {
    return number < 0 && -number <= count ? count + 1 + number : number;
}

// One of v, v/t, v//n and v/t/n. `*uv` becomes NULL unless t is that of a texture point.
static int scan_corner(obj_reader *reader, const double **uv) {
    mesh_builder *builder = reader->builder;
    mesh_scanner *in = reader->in;
    in->separator = '/';
    const int vertex = mesh_find_vertex(
        builder, counted_from_one(mesh_scan_integer(in), builder->positions.count));
    *uv = NULL;
    if (*in->at == '/' && reader->texture.count && in->at[1] != '/' && !mesh_is_space(in->at[1])) {
        mesh_error ignored = {0};
        mesh_scanner field = mesh_trial(in, &ignored);
        field.at++;
        const int64_t point = counted_from_one(mesh_scan_integer(&field), reader->texture.count);
        if (point >= 1 && point <= reader->texture.count) {
            *uv = (const double *)reader->texture.items + 2 * (point - 1);
        }
    }
    in->separator = '\0';
    if (*in->at == '/') {
        mesh_scan_word(in);
    }
    return vertex;
}

static void read_face(obj_reader *reader) {
    int polygon[MESH_POLYGON_CORNERS + 1], count = 0;
    double texture[MESH_POLYGON_CORNERS + 1][2];
    bool is_mapped = true;
    for (; count <= MESH_POLYGON_CORNERS && line_has_more(reader->in); count++) {
        const double *uv;
        polygon[count] = scan_corner(reader, &uv);
        is_mapped &= uv != NULL;
        if (uv) {
            memcpy(texture[count], uv, sizeof *texture);
        }
    }
    reader->faces++;
    reader->unmapped_faces += !is_mapped;
    mesh_add_polygon(reader->builder, reader->faces, polygon, count, is_mapped ? *texture : NULL);
}

// The points of a `p`, or the lines between those of an `l`.
static void read_points(obj_reader *reader, bool are_joined) {
    int ends[2] = {-1, -1};
    while (line_has_more(reader->in)) {
        const double *uv;
        ends[1] = ends[0];
        ends[0] = scan_corner(reader, &uv);
        const bool is_line = are_joined && ends[1] >= 0;
        mesh_add_cell(
            reader->builder,
            (mesh_shape){.family = is_line ? MESH_LINE : MESH_POINT, .nodes = 1 + is_line},
            reader->faces, ends);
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
        read_points(reader, letter == 'l');
    } else if (mesh_word_is(keyword, "vt")) {
        read_texture_point(reader);
    } else if (letter == 'g') {
        read_groups(reader);
    } else if (letter == 'o' || mesh_word_is(keyword, "usemtl")) {
        mesh_scanner rest = *in;
        reader->labels[letter ? OBJECT : MATERIAL] =
            label_named(builder, mesh_trim(mesh_scan_line(&rest)));
    } else if (mesh_word_is(keyword, "surf")) {
        mesh_fail(in, "free-form surfaces are not supported: export polygons");
    } else if (!mesh_is_letter(*keyword.text)) {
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
        const int first_cell = builder->cells.count;
        read_statement(&reader);
        if (builder->cells.count > first_cell) {
            label_cells_from(&reader, first_cell);
        }
    }
    if (builder->textures.count && reader.unmapped_faces) {
        mesh_notice(builder, "%d faces lack texture coordinates, which are taken to be 0.",
                    reader.unmapped_faces);
    }
    free(reader.texture.items);
}

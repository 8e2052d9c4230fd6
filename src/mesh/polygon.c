// Clips ears, because a fan would reach outside a concave polygon.
#include "mesh/polygon.h"
#include "space/vector.h"

#include <inttypes.h>
#include <string.h>

// An ear gives way only to a clearly better one, so that round-off chooses no diagonal, and the
// quadrilaterals of a regular sheet are all cut alike.
static const double clear_gain = 1.5;

typedef struct {
    const double *positions;
    const int *vertices;
    int count, left[MESH_POLYGON_CORNERS]; // the places of the corners that are not yet clipped
    double normal[3];
} polygon;

static const double *point_at(const polygon *shape, int place) {
    return shape->positions + 3 * shape->vertices[shape->left[place % shape->count]];
}

// Positive if p, q, r turn anticlockwise about the polygon's normal.
static double turn(const polygon *shape, const double *p, const double *q, const double *r) {
    double own[3];
    vector_triangle_cross(p, q, r, own);
    return vector_dot(own, shape->normal);
}

static bool is_ear(const polygon *shape, int tip) {
    const double *a = point_at(shape, tip - 1), *b = point_at(shape, tip),
                 *c = point_at(shape, tip + 1);
    const double area = turn(shape, a, b, c);
    // A corner that all but lies on the cut would be left with a sliver.
    const double margin = -1e-6 * area;
    bool ear = area > 0;
    for (int i = 0; ear && i < shape->count; i++) {
        const double *v = point_at(shape, i);
        ear = v == a || v == b || v == c || turn(shape, a, b, v) < 0 || turn(shape, b, c, v) < 0 ||
              turn(shape, c, a, v) < margin;
    }
    return ear;
}

// The area of the triangle at `tip` over its squared sides, up to a factor.
static double plumpness(const polygon *shape, int tip) {
    const double *p[] = {point_at(shape, tip - 1), point_at(shape, tip), point_at(shape, tip + 1)};
    double squares = 0;
    for (int k = 0; k < 3; k++) {
        for (int axis = 0; axis < 3; axis++) {
            const double step = p[(k + 1) % 3][axis] - p[k][axis];
            squares += step * step;
        }
    }
    return squares > 0 ? turn(shape, p[0], p[1], p[2]) / squares : 0;
}

// The plumpest ear. Clipping one of a quadrilateral settles the opposite triangle too.
static int choose_tip(const polygon *shape) {
    int best = shape->count;
    double best_score = 0;
    for (int tip = 1; tip <= shape->count; tip++) {
        const double own = plumpness(shape, tip);
        const double rest = shape->count == 4 ? plumpness(shape, tip + 2) : own;
        const double score = own < rest ? own : rest;
        if (score > clear_gain * best_score && is_ear(shape, tip)) {
            best = tip;
            best_score = score;
        }
    }
    return best;
}

static void add_triangle(mesh_builder *builder, int number, const polygon *shape, int tip,
                         const double *texture) {
    int corners[3];
    mesh_texture mapped = {{0}};
    for (int k = 0; k < 3; k++) {
        const int place = shape->left[(tip - 1 + k) % shape->count];
        corners[k] = shape->vertices[place];
        if (texture) {
            memcpy(mapped.uv + 2 * k, texture + 2 * place, sizeof(double[2]));
        }
    }
    const int cell =
        mesh_add_cell(builder, (mesh_shape){.family = MESH_TRIANGLE, .nodes = 3}, number, corners);
    while (texture && builder->textures.count <= cell) {
        mesh_texture *stored = mesh_add_item(builder, &builder->textures, sizeof *stored);
        if (!stored) {
            return;
        }
        *stored = builder->textures.count > cell ? mapped : (mesh_texture){{0}};
    }
}

bool mesh_check_polygon(mesh_scanner *in, int64_t count) {
    if (count < 3) {
        mesh_fail(in, "a face needs three corners, but has %" PRId64, count);
    } else if (count > MESH_POLYGON_CORNERS) {
        mesh_fail(in, "a face's corners are past the limit of %d", MESH_POLYGON_CORNERS);
    }
    return mesh_ok(in);
}

void mesh_add_polygon(mesh_builder *builder, int number, const int *vertices, int count,
                      const double *texture) {
    if (!mesh_check_polygon(&builder->in, count) || count < 3) {
        return;
    }
    polygon shape; // most of it stays unused, and clearing it would slow down every triangle
    shape.positions = builder->positions.items;
    shape.vertices = vertices;
    shape.count = count;
    memset(shape.normal, 0, sizeof shape.normal);
    for (int i = 0; i < count; i++) {
        shape.left[i] = i;
    }
    for (int i = 2; count > 3 && i < count; i++) {
        double own[3];
        vector_triangle_cross(point_at(&shape, 0), point_at(&shape, i - 1), point_at(&shape, i),
                              own);
        vector_add(shape.normal, 1, own, shape.normal);
    }
    builder->polygons += count > 3;
    for (; shape.count > 3; shape.count--) {
        const int tip = choose_tip(&shape), place = tip % shape.count;
        add_triangle(builder, number, &shape, tip, texture);
        memmove(shape.left + place, shape.left + place + 1,
                (shape.count - place - 1) * sizeof *shape.left);
    }
    add_triangle(builder, number, &shape, 1, texture);
}

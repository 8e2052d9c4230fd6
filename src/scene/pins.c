// Pins and their motion.
#include "scene/sections.h"
#include "space/vector.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static unsigned read_axes(field value, int dimension) {
    const char *letters = value.json ? field_text(value) : "xyz";
    unsigned axes = 0;
    for (const char *letter = letters; *letter; letter++) {
        const int axis = tolower((unsigned char)*letter) - 'x';
        if (axis < 0 || axis > 2) {
            return field_fail(value, "expected some of the letters xyz, not \"%.20s\"", letters);
        }
        axes |= axis < dimension ? 1U << axis : 0;
    }
    if (!axes) {
        field_fail(value, "names no axis of this %d-dimensional mesh", dimension);
    }
    return axes;
}

static scene_motion read_motion(field entry, scene_description *scene, unsigned axes) {
    const scene_motion motion = scene_read_motion(entry, scene);
    for (int k = 0; k < 3; k++) {
        if (motion.translate[k] != 0 && !(axes & 1U << k)) {
            field_fail(field_member(entry, "translate"),
                       "moves along %c, which \"axes\" leaves free", "xyz"[k]);
        }
    }
    return motion;
}

static bool agree_at(const scene_curve *moments, const scene_motion *a, const scene_motion *b,
                     const double rest[3], int axis) {
    for (int i = 0; i < moments->count; i++) {
        const double progress = fmin(fmax(moments->moments[i], 0), 1);
        double by_a[3], by_b[3];
        scene_move(a, progress, rest, by_a);
        scene_move(b, progress, rest, by_b);
        if (fabs(by_a[axis] - by_b[axis]) >
            1e-12 * sqrt(vector_dot(by_a, by_a) + vector_dot(rest, rest))) {
            return false;
        }
    }
    return true;
}

// At the end, at a moment that no whole number of turns hides, and wherever a curve bends.
static bool motions_agree(const scene_motion *a, const scene_motion *b, const double rest[3],
                          int axis) {
    const scene_curve always = {.count = 2, .moments = (double[]){M_SQRT1_2, 1}};
    return agree_at(&always, a, b, rest, axis) && agree_at(&a->curve, a, b, rest, axis) &&
           agree_at(&b->curve, a, b, rest, axis);
}

// Until they are packed, `owners` and `axes` have a row for every vertex of the scene. The body's
// own entries start at `first`.
static void claim_vertex(field entry, int first, int index, unsigned axes, int vertex,
                         scene_description *scene) {
    scene_pins *pins = &scene->pins;
    double rest[3];
    scene_point(scene->mesh, scene->mesh->positions, vertex, rest);
    for (int k = 0; k < 3; k++) {
        const bool held = pins->axes[vertex] & 1U << k, wanted = axes & 1U << k;
        int *owner = &pins->owners[vertex][k];
        if (!held) {
            *owner = wanted ? index : -1;
        } else if (wanted &&
                   !motions_agree(&pins->motions[*owner], &pins->motions[index], rest, k)) {
            field_fail(
                entry,
                "pins[%d] also holds the vertex at [%g, %g, %g] along %c, with another motion",
                *owner - first, rest[0], rest[1], rest[2], "xyz"[k]);
        }
    }
    pins->axes[vertex] |= axes;
}

void scene_pack_pins(scene_description *scene) {
    scene_pins *pins = &scene->pins;
    for (int vertex = 0; vertex < scene->mesh->vertex_count; vertex++) {
        if (pins->axes[vertex]) {
            memmove(pins->owners[pins->count], pins->owners[vertex], sizeof *pins->owners);
            pins->axes[pins->count] = pins->axes[vertex];
            pins->vertices[pins->count++] = vertex;
        }
    }
}

void scene_read_pins(scene_body *body) {
    const field list = field_member(body->keys, "pins");
    scene_pins *pins = &body->scene->pins;
    const int dimension = body->mesh->dimension;
    const int first = pins->entry_count, count = field_list(list, SCENE_MAX_ENTRIES);
    pins->motions = field_extend(list, pins->motions, first, count, sizeof *pins->motions);
    for (int index = first; index < first + count && field_ok(list); index++) {
        const field entry = field_item(list, index - first);
        field_object(entry, FIELD_NAMES("box", "set", "axes", "translate", "rotate", "curve"));
        const unsigned axes = read_axes(field_member(entry, "axes"), dimension);
        pins->motions[pins->entry_count++] = read_motion(entry, body->scene, axes);
        const scene_selection selection = scene_select(entry, body);
        for (int i = 0; i < selection.count; i++) {
            claim_vertex(entry, first, index, axes, scene_body_vertex(body, selection.vertices[i]),
                         body->scene);
        }
        free(selection.vertices);
    }
}

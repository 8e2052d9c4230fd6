// Pins and their motion.
#include "scene/sections.h"
#include "scene/vector.h"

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

static scene_motion read_motion(field entry, int dimension, unsigned axes) {
    const scene_motion motion = scene_read_motion(entry, dimension);
    for (int k = 0; k < 3; k++) {
        if (motion.translate[k] != 0 && !(axes & 1U << k)) {
            field_fail(field_member(entry, "translate"),
                       "moves along %c, which \"axes\" leaves free", "xyz"[k]);
        }
    }
    return motion;
}

// At the end, and at a moment that no whole number of turns hides.
static bool motions_agree(const scene_motion *a, const scene_motion *b, const double rest[3],
                          int axis) {
    const double moments[] = {M_SQRT1_2, 1};
    for (int i = 0; i < 2; i++) {
        double by_a[3], by_b[3];
        scene_move(a, moments[i], rest, by_a);
        scene_move(b, moments[i], rest, by_b);
        if (fabs(by_a[axis] - by_b[axis]) >
            1e-12 * sqrt(vector_dot(by_a, by_a) + vector_dot(rest, rest))) {
            return false;
        }
    }
    return true;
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
        field_object(entry, FIELD_NAMES("box", "set", "axes", "translate", "rotate"));
        const unsigned axes = read_axes(field_member(entry, "axes"), dimension);
        pins->motions[pins->entry_count++] = read_motion(entry, dimension, axes);
        const scene_selection selection = scene_select(entry, body);
        for (int i = 0; i < selection.count; i++) {
            claim_vertex(entry, first, index, axes, body->first.vertex + selection.vertices[i],
                         body->scene);
        }
        free(selection.vertices);
    }
}

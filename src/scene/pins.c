// Pins and their motion.
#include "scene/sections.h"
#include "scene/vector.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void scene_move(const scene_motion *motion, double progress, const double rest[3],
                double moved[3]) {
    vector_add(rest, progress, motion->translate, moved);
    if (motion->radians != 0) {
        // Rodrigues: R r - r = sin(angle) a x r + (1 - cos(angle)) a x (a x r)
        const double angle = progress * motion->radians;
        double arm[3], across[3], inward[3];
        vector_add(rest, -1, motion->center, arm);
        vector_cross(motion->axis, arm, across);
        vector_cross(motion->axis, across, inward);
        vector_add(moved, sin(angle), across, moved);
        vector_add(moved, 1 - cos(angle), inward, moved);
    }
}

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

static void read_rotation(field rotate, int dimension, scene_motion *motion) {
    const field axis = field_member(rotate, "axis"), degrees = field_member(rotate, "degrees");
    field_object(rotate, FIELD_NAMES("axis", "center", "degrees"));
    motion->axis[2] = 1;
    if (axis.json || dimension == 3) {
        field_direction(axis, 3, motion->axis);
    }
    if (dimension == 2 && (motion->axis[0] != 0 || motion->axis[1] != 0)) {
        field_fail(axis, "must lie along z, as the mesh is two-dimensional");
    }
    field_point(field_member(rotate, "center"), dimension, motion->center);
    const double angle = field_number(degrees);
    if (fabs(angle) > SCENE_MAX_DEGREES) {
        field_fail(degrees, "%g is past the limit of %d", angle, SCENE_MAX_DEGREES);
    }
    motion->radians = angle * M_PI / 180;
}

static void read_motion(field entry, int dimension, unsigned axes, scene_motion *motion) {
    const field translate = field_member(entry, "translate"),
                rotate = field_member(entry, "rotate");
    if (translate.json) {
        field_vector(translate, dimension, motion->translate);
    }
    for (int k = 0; k < 3; k++) {
        if (motion->translate[k] != 0 && !(axes & 1U << k)) {
            field_fail(translate, "moves along %c, which \"axes\" leaves free", "xyz"[k]);
        }
    }
    if (rotate.json) {
        read_rotation(rotate, dimension, motion);
    }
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

// Until they are packed, `owners` and `axes` have a row for every vertex of the mesh.
static void claim_vertex(field entry, int index, unsigned axes, int vertex,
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
                *owner, rest[0], rest[1], rest[2], "xyz"[k]);
        }
    }
    pins->axes[vertex] |= axes;
}

static void pack(scene_pins *pins, int vertex_count) {
    for (int vertex = 0; vertex < vertex_count; vertex++) {
        if (pins->axes[vertex]) {
            memmove(pins->owners[pins->count], pins->owners[vertex], sizeof *pins->owners);
            pins->axes[pins->count] = pins->axes[vertex];
            pins->vertices[pins->count++] = vertex;
        }
    }
}

void scene_read_pins(field list, scene_description *scene) {
    const int dimension = scene->mesh->dimension, vertex_count = scene->mesh->vertex_count;
    scene_pins *pins = &scene->pins;
    pins->entry_count = field_list(list, SCENE_MAX_ENTRIES);
    pins->motions = field_allocate(list, pins->entry_count, sizeof *pins->motions);
    pins->vertices = field_allocate(list, vertex_count, sizeof *pins->vertices);
    pins->axes = field_allocate(list, vertex_count, sizeof *pins->axes);
    pins->owners = field_allocate(list, vertex_count, sizeof *pins->owners);
    for (int index = 0; index < pins->entry_count && field_ok(list); index++) {
        const field entry = field_item(list, index);
        field_object(entry, FIELD_NAMES("box", "set", "axes", "translate", "rotate"));
        const unsigned axes = read_axes(field_member(entry, "axes"), dimension);
        read_motion(entry, dimension, axes, &pins->motions[index]);
        const scene_selection selection = scene_select(entry, scene);
        for (int i = 0; i < selection.count; i++) {
            claim_vertex(entry, index, axes, selection.vertices[i], scene);
        }
        free(selection.vertices);
    }
    if (field_ok(list)) {
        pack(pins, vertex_count);
    }
}

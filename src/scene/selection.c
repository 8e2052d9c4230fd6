#include "scene/selection.h"
#include "scene/fingerprint.h"
#include "scene/rounding.h"

#include <limits.h>
#include <math.h>

const condense_mesh_set *scene_look_up_set(field name, const condense_mesh_set *sets, int count) {
    return json_is_number(name.json)
               ? condense_mesh_find_set(sets, count, NULL, field_integer(name, -INT_MAX, INT_MAX))
               : condense_mesh_find_set(sets, count, field_text(name), 0);
}

static const condense_mesh_set *find_set(field name, const char *kind,
                                         const condense_mesh_set *sets, int count,
                                         scene_description *scene) {
    const condense_mesh_set *set = scene_look_up_set(name, sets, count);
    if (set) {
        fingerprint_add_set(scene, name, set);
        return set;
    }
    const char *text = json_string_value(name.json);
    enum { MOST_LISTED = 256 };
    char numbers[MOST_LISTED + 1][16];
    const char *names[MOST_LISTED + 1] = {NULL};
    for (int i = 0; i < count && i < MOST_LISTED; i++) {
        snprintf(numbers[i], sizeof numbers[i], "%d", sets[i].number);
        names[i] = text && *sets[i].name ? sets[i].name : numbers[i];
    }
    snprintf(numbers[MOST_LISTED], sizeof numbers[0], "%.0f", json_number_value(name.json));
    field_fail_unknown(name, kind, text ? text : numbers[MOST_LISTED], names);
    return NULL;
}

const condense_mesh_set *scene_find_group(field name, scene_description *scene) {
    return find_set(name, "group", scene->mesh->groups, scene->mesh->group_count, scene);
}

static void read_box(field box, int dimension, double low[3], double high[3]) {
    if (json_array_size(box.json) != 2) {
        field_fail(box, "expected two corners, [low, high]");
    }
    field_point(field_item(box, 0), dimension, low);
    field_point(field_item(box, 1), dimension, high);
    for (int k = 0; k < dimension; k++) {
        if (low[k] > high[k]) {
            field_fail(box, "the low corner's %c, %g, is above the high corner's, %g", "xyz"[k],
                       low[k], high[k]);
        }
    }
}

// Bounds are included, also where rounding has put a vertex just past one.
static bool is_in_box(field box, scene_description *scene, const double low[3],
                      const double high[3], int vertex) {
    const int dimension = scene->mesh->dimension;
    for (int k = 0; k < 3 && k < dimension; k++) {
        const size_t index = (size_t)vertex * dimension + k;
        const double coordinate = scene->mesh->positions[index];
        if (coordinate >= low[k] && coordinate <= high[k]) {
            continue;
        }
        const double bound = coordinate < low[k] ? low[k] : high[k];
        const double excess = fabs(coordinate - bound);
        if (excess > rounding_error(scene, bound)) {
            return false;
        }
        const double *limits = rounding_limits(box, scene);
        if (!limits || excess > limits[index]) {
            return false;
        }
    }
    return true;
}

static void fail_empty(field entry, const condense_mesh *mesh) {
    condense_mesh_survey *survey = condense_mesh_take_survey(mesh);
    if (survey) {
        const double *low = survey->bbox_min, *high = survey->bbox_max;
        field_fail(entry,
                   "selects no vertex; the mesh, once scaled, spans [%.9g, %.9g, %.9g] to [%.9g, "
                   "%.9g, %.9g]",
                   low[0], low[1], low[2], high[0], high[1], high[2]);
    }
    field_fail(entry, "selects no vertex");
    condense_mesh_free_survey(survey);
}

scene_selection scene_select(field entry, scene_description *scene) {
    const condense_mesh *mesh = scene->mesh;
    const field box = field_member(entry, "box"), name = field_member(entry, "set");
    double low[3] = {-INFINITY, -INFINITY, -INFINITY}, high[3] = {INFINITY, INFINITY, INFINITY};
    if (box.json) {
        read_box(box, mesh->dimension, low, high);
    } else if (!name.json) {
        field_fail(entry, "needs a \"box\" or a \"set\" to select its vertices");
    }
    const condense_mesh_set *set =
        name.json ? find_set(name, "vertex set", mesh->vertex_sets, mesh->vertex_set_count, scene)
                  : NULL;
    const int candidates = set ? set->count : mesh->vertex_count;
    int count = 0, *vertices = field_allocate(entry, candidates, sizeof *vertices);
    for (int i = 0; vertices && i < candidates; i++) {
        const int vertex = set ? set->members[i] : i;
        if (scene->used[vertex] && is_in_box(box, scene, low, high, vertex)) {
            vertices[count++] = vertex;
        }
    }
    if (count == 0 && field_ok(entry)) {
        fail_empty(entry, mesh);
    }
    return (scene_selection){field_ok(entry) ? count : 0, vertices, set};
}

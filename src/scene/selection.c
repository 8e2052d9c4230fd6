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

static const condense_mesh_set *
find_set(field name, const char *kind, const condense_mesh_set *sets, int count, scene_body *body) {
    const condense_mesh_set *set = scene_look_up_set(name, sets, count);
    if (set) {
        fingerprint_add_set(body->scene, name, set);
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

const condense_mesh_set *scene_find_group(field name, scene_body *body) {
    return find_set(name, "group", body->file->mesh->groups, body->file->mesh->group_count, body);
}

// It is looked up in the file's mesh, which alone goes into the fingerprint.
static const condense_mesh_set *find_node_set(field name, scene_body *body) {
    const condense_mesh *own = body->file->mesh;
    const condense_mesh_set *set =
        find_set(name, "vertex set", own->node_sets, own->node_set_count, body);
    return set ? &body->mesh->node_sets[set - own->node_sets] : NULL;
}

// Bounds are included, also where rounding has put a vertex just past one.
static bool is_in_box(field box, scene_body *body, const double low[3], const double high[3],
                      int vertex) {
    const int dimension = body->mesh->dimension;
    for (int k = 0; k < 3 && k < dimension; k++) {
        const size_t index = (size_t)vertex * dimension + k;
        const double coordinate = body->mesh->positions[index];
        if (coordinate >= low[k] && coordinate <= high[k]) {
            continue;
        }
        const double bound = coordinate < low[k] ? low[k] : high[k];
        const double excess = fabs(coordinate - bound);
        if (excess > rounding_error(body, bound)) {
            return false;
        }
        const double *limits = rounding_limits(box, body);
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
                   "selects no vertex; the mesh, once scaled and placed, spans [%.9g, %.9g, %.9g] "
                   "to [%.9g, %.9g, %.9g]",
                   low[0], low[1], low[2], high[0], high[1], high[2]);
    }
    field_fail(entry, "selects no vertex");
    condense_mesh_free_survey(survey);
}

scene_selection scene_select(field entry, scene_body *body) {
    const condense_mesh *mesh = body->mesh;
    const field box = field_member(entry, "box"), name = field_member(entry, "set");
    double bounds[2][3] = {{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}};
    if (box.json) {
        field_box(box, mesh->dimension, bounds);
    } else if (!name.json) {
        field_fail(entry, "needs a \"box\" or a \"set\" to select its vertices");
    }
    const condense_mesh_set *set = name.json ? find_node_set(name, body) : NULL;
    const int candidates = set ? set->count : mesh->vertex_count;
    int count = 0, *vertices = field_allocate(entry, candidates, sizeof *vertices);
    for (int i = 0; vertices && i < candidates; i++) {
        const int vertex = set ? set->members[i] : i;
        if (body->used[vertex] && is_in_box(box, body, bounds[0], bounds[1], vertex)) {
            vertices[count++] = vertex;
        }
    }
    if (count == 0 && field_ok(entry)) {
        fail_empty(entry, mesh);
    }
    return (scene_selection){field_ok(entry) ? count : 0, vertices, set};
}

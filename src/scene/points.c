// The entries of "springs" and "probes", which pick vertices of any body by points near them.
#include "scene/sections.h"
#include "space/vector.h"

static int nearest_vertex(field value, const scene_description *scene, double found[3]) {
    const condense_mesh *mesh = scene->mesh;
    double wanted[3], least = INFINITY;
    field_point(value, mesh->dimension, wanted);
    int nearest = 0;
    // Of the files' own, so that the order does not change it.
    for (int vertex = 0; vertex < scene->offsets[scene_body_count(scene)].vertex; vertex++) {
        scene_point(mesh, mesh->positions, vertex, found);
        const double distance = vector_distance(found, wanted);
        if (scene->used[vertex] && distance < least) {
            least = distance;
            nearest = vertex;
        }
    }
    if (isinf(least)) {
        field_fail(value, "is too far from the bodies to have a nearest vertex");
    }
    scene_point(mesh, mesh->positions, nearest, found);
    return nearest;
}

static scene_spring read_spring(field entry, const scene_description *scene) {
    const field between = field_member(entry, "between"), length = field_member(entry, "length");
    const field from_step = field_member(entry, "from_step");
    field_object(entry, FIELD_NAMES("between", "stiffness", "length", "from_step"));
    if (json_array_size(between.json) != 2) {
        field_fail(between, "expected two points");
    }
    scene_spring spring;
    double ends[2][3];
    for (int end = 0; end < 2; end++) {
        spring.ends[end] = nearest_vertex(field_item(between, end), scene, ends[end]);
    }
    if (spring.ends[0] == spring.ends[1]) {
        field_fail(between, "both points are nearest to the vertex at [%g, %g, %g]", ends[0][0],
                   ends[0][1], ends[0][2]);
    }
    spring.stiffness = field_positive(field_member(entry, "stiffness"));
    spring.length = length.json ? field_not_negative(length) : vector_distance(ends[0], ends[1]);
    spring.from_step = from_step.json ? field_integer(from_step, 0, SCENE_MAX_STEPS) : 0;
    return spring;
}

void scene_read_springs(field list, scene_description *scene) {
    scene->spring_count = field_list(list, SCENE_MAX_SPRINGS);
    scene->springs = field_allocate(list, scene->spring_count, sizeof *scene->springs);
    for (int index = 0; index < scene->spring_count && field_ok(list); index++) {
        scene->springs[index] = read_spring(field_item(list, index), scene);
    }
}

void scene_read_probes(field list, scene_description *scene) {
    scene->probe_count = field_list(list, SCENE_MAX_ENTRIES);
    scene->probes = field_allocate(list, scene->probe_count, sizeof *scene->probes);
    for (int index = 0; index < scene->probe_count && field_ok(list); index++) {
        double found[3];
        scene->probes[index] = nearest_vertex(field_item(list, index), scene, found);
    }
}

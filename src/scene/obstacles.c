// The entries of "obstacles".
#include "scene/fingerprint.h"
#include "scene/sections.h"

#include <math.h>
#include <string.h>

#define SHAPE_KEYS "plane", "sphere", "box", "capsule", "mesh"

static void read_plane(field plane, int dimension, condense_collision_obstacle *shape) {
    field_object(plane, FIELD_NAMES("point", "normal"));
    field_point(field_member(plane, "point"), dimension, shape->points[0]);
    field_direction(field_member(plane, "normal"), dimension, shape->normal);
}

static void read_sphere(field sphere, int dimension, condense_collision_obstacle *shape) {
    field_object(sphere, FIELD_NAMES("center", "radius"));
    field_point(field_member(sphere, "center"), dimension, shape->points[0]);
    shape->radius = field_positive(field_member(sphere, "radius"));
}

// A selection's box may reach to 1e300, but distances from an obstacle get squared.
static void check_reach(field pair, const condense_collision_obstacle *shape) {
    for (int i = 0; i < 6; i++) {
        if (fabs(shape->points[i / 3][i % 3]) > FIELD_LARGEST_NUMBER) {
            field_fail(field_item(pair, i / 3), "expected coordinates of at most %g",
                       FIELD_LARGEST_NUMBER);
        }
    }
}

static void read_box(field box, int dimension, condense_collision_obstacle *shape) {
    field_box(box, dimension, shape->points);
    check_reach(box, shape);
    for (int k = 0; k < 3 && k < dimension; k++) {
        if (shape->points[0][k] == shape->points[1][k]) {
            field_fail(box, "has no thickness along %c", "xyz"[k]);
        }
    }
}

static void read_capsule(field capsule, int dimension, condense_collision_obstacle *shape) {
    field_object(capsule, FIELD_NAMES("ends", "radius"));
    const field ends = field_member(capsule, "ends");
    field_two_points(ends, dimension, "two points", shape->points);
    check_reach(ends, shape);
    shape->radius = field_positive(field_member(capsule, "radius"));
}

// From two numbers a vertex to three, in place.
static void lift_to_space(double *positions, int count, double z) {
    for (size_t vertex = count; vertex-- > 0;) {
        const double point[3] = {positions[2 * vertex], positions[2 * vertex + 1], z};
        memcpy(positions + 3 * vertex, point, sizeof point);
    }
}

// A surface as it is, or the boundary of a solid.
static void read_mesh(field entry, scene_description *scene, scene_obstacle *obstacle) {
    const field name = field_member(entry, "mesh");
    const int dimension = scene->mesh->dimension;
    scene_file *file = files_open(scene->files, name);
    if (!file) {
        return;
    }
    const condense_mesh *mesh = file->mesh;
    if (mesh->dimension > dimension) {
        field_fail(name, "%s has 3 dimensions, and the bodies have 2", file->path);
    }
    if (mesh->cell_dimension == 2) {
        obstacle->triangles = scene_cut_into_triangles(mesh, &obstacle->triangle_count);
    }
    if (mesh->cell_dimension == dimension) {
        const condense_mesh_boundary *boundary = files_boundary(&file->forms[0], name);
        obstacle->shape.face_count = boundary ? boundary->facet_count : 0;
        obstacle->shape.faces = boundary ? boundary->facets : NULL;
    } else {
        obstacle->shape.face_count = obstacle->triangle_count;
        obstacle->shape.faces = obstacle->triangles;
    }
    if (!obstacle->shape.faces || (mesh->cell_dimension == 2 && !obstacle->triangles)) {
        field_fail(name, "out of memory");
    }
    obstacle->positions = field_allocate(name, mesh->vertex_count, dimension * sizeof(double));
    if (!field_ok(name)) {
        return;
    }
    const double scale = scene_scale_mesh(entry, mesh, obstacle->positions);
    uint32_t checksum = file->checksum;
    if (mesh->dimension < dimension) { // the reader's notice that it is plane does not hold here
        lift_to_space(obstacle->positions, mesh->vertex_count, scale * mesh->level);
        checksum = fingerprint_mix(checksum, &mesh->level, 1, sizeof mesh->level);
    } else {
        scene_note_file(scene, entry, file);
    }
    obstacle->shape.vertex_count = mesh->vertex_count;
    obstacle->shape.positions = obstacle->positions;
    fingerprint_add_mesh(scene, entry, checksum);
}

// Sets the kind of shape, and returns its key.
static field choose_shape(field entry, condense_collision_obstacle *shape) {
    static const char *const NAMES[] = {SHAPE_KEYS}; // by condense_collision_shape
    int count = 0;
    for (int kind = 0; kind < (int)(sizeof NAMES / sizeof *NAMES); kind++) {
        if (field_member(entry, NAMES[kind]).json) {
            shape->shape = (condense_collision_shape)kind;
            count++;
        }
    }
    if (count != 1) {
        field_fail(entry, "needs %s of \"plane\", \"sphere\", \"box\", \"capsule\" and \"mesh\"",
                   count == 0 ? "one" : "only one");
    }
    return field_member(entry, NAMES[shape->shape]);
}

static void read_obstacle(field entry, scene_description *scene, scene_obstacle *obstacle) {
    const int dimension = scene->mesh->dimension;
    const field friction = field_member(entry, "friction"), scale = field_member(entry, "scale");
    condense_collision_obstacle *shape = &obstacle->shape;
    field_object(entry,
                 FIELD_NAMES(SHAPE_KEYS, "scale", "friction", "translate", "rotate", "curve"));
    shape->size = sizeof *shape;
    shape->friction = friction.json ? field_not_negative(friction) : 0;
    obstacle->motion = scene_read_motion(entry, scene);
    const field value = choose_shape(entry, shape);
    if (scale.json && shape->shape != CONDENSE_COLLISION_MESH) {
        field_fail(scale, "only goes with a \"mesh\"");
    }
    switch (shape->shape) {
    case CONDENSE_COLLISION_PLANE:
        read_plane(value, dimension, shape);
        break;
    case CONDENSE_COLLISION_SPHERE:
        read_sphere(value, dimension, shape);
        break;
    case CONDENSE_COLLISION_BOX:
        read_box(value, dimension, shape);
        break;
    case CONDENSE_COLLISION_CAPSULE:
        read_capsule(value, dimension, shape);
        break;
    case CONDENSE_COLLISION_MESH:
        read_mesh(entry, scene, obstacle);
        break;
    }
}

void scene_read_obstacles(field list, scene_description *scene) {
    const int count = field_list(list, SCENE_MAX_ENTRIES);
    scene->obstacles = field_allocate(list, count, sizeof *scene->obstacles);
    long long faces = 0, vertices = 0;
    for (int index = 0; index < count && field_ok(list); index++) {
        const field entry = field_item(list, index);
        scene_obstacle *obstacle = &scene->obstacles[scene->obstacle_count++];
        read_obstacle(entry, scene, obstacle);
        faces += obstacle->shape.face_count;
        vertices += obstacle->shape.vertex_count;
        if (faces > SCENE_MAX_OBSTACLE_FACES || vertices > SCENE_MAX_OBSTACLE_FACES) {
            field_fail(
                entry,
                "the obstacles so far have %lld faces and %lld vertices; the limit is %d of each",
                faces, vertices, SCENE_MAX_OBSTACLE_FACES);
        }
    }
}

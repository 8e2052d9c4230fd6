// The host's obstacles. All but planes become points and faces, as surfaces are.
#include "collision/input.h"

#include "abi/sized.h"

ABI_ENDS_WITH(condense_collision_obstacle, friction);
ABI_ENDS_WITH(condense_collision_pose, jumps);

static const placement UNMOVED = {.rows = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
static const double ROTATION_ERROR = 1e-5; // allows for a matrix in single precision
static const double ENDLESS = 1e6;         // times the size of all the vertices together

// Bit i of a box's corner says which end of axis i it is at.
static const int BOX_EDGES[] = {0, 1, 1, 3, 3, 2, 2, 0};
static const int BOX_TRIANGLES[] = {0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4,
                                    2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5};

// Makes room for its points, which count only once the whole obstacle is accepted.
static point *new_points(condense_collision *c, barrier *o, int count) {
    if (!RESERVE(&c->pool, c->points, (size_t)c->points.count + count)) {
        return NULL;
    }
    o->points.end += count;
    for (int p = o->points.first; p < o->points.end; p++) {
        c->points.at[p] =
            (point){.radius = o->radius, .friction = o->friction, .obstacle = c->obstacles.count};
    }
    return c->points.at + o->points.first;
}

static bool add_plane(condense_collision *c, const char *name, barrier *o) {
    if (!vec_is_finite(o->normal) || vec_largest(o->normal) == 0) {
        return fail(c, vec_is_finite(o->normal) ? SOLVER_BAD_ARGUMENT : SOLVER_NOT_FINITE,
                    "%s: its normal must be finite and not zero", name);
    }
    o->normal = vec_unit(o->normal / vec_largest(o->normal));
    return APPEND(&c->pool, c->planes, c->obstacles.count);
}

static bool add_round(condense_collision *c, const char *name, barrier *o, double radius) {
    if (!input_check_amount(c, name, "radius", radius)) {
        return false;
    }
    if (radius == 0) {
        return fail(c, SOLVER_BAD_ARGUMENT, "%s: its radius is 0", name);
    }
    o->radius = radius;
    const int last = !vec_equal(o->ends[0], o->ends[1]), first = o->points.first;
    point *points = new_points(c, o, last + 1);
    if (!points) {
        return false;
    }
    points[0].rest = o->ends[0];
    points[last].rest = o->ends[last];
    return APPEND(&c->pool, c->faces, (face){{first, first + last, first + last}});
}

// A box that stands for a half space would take every digit of the gaps to its faces.
static void trim_box(const condense_collision *c, barrier *o) {
    box near = box_empty();
    for (int v = 0; v < c->vertex_count; v++) {
        box_include(&near, c->points.at[v].rest);
    }
    const double far = ENDLESS * vec_largest(near.high - near.low);
    for (int i = 0; far > 0 && i < c->dimension; i++) {
        o->ends[0][i] = greater(o->ends[0][i], lesser(near.low[i], o->ends[1][i]) - far);
        o->ends[1][i] = lesser(o->ends[1][i], greater(near.high[i], o->ends[0][i]) + far);
    }
}

static bool add_box(condense_collision *c, const char *name, barrier *o) {
    const int d = c->dimension;
    trim_box(c, o);
    point *points = new_points(c, o, 1 << d);
    for (int i = 0; points && i < d; i++) {
        if (!(o->ends[0][i] < o->ends[1][i])) {
            return fail(c, SOLVER_BAD_ARGUMENT,
                        "%s: along %c its box goes from %g to %g, which is not upwards", name,
                        'x' + i, o->ends[0][i], o->ends[1][i]);
        }
        for (int k = 0; k < 1 << d; k++) {
            points[k].rest[i] = o->ends[k >> i & 1][i];
        }
    }
    return points &&
           input_add_faces(c, name, d == 2 ? 4 : 12, d == 2 ? BOX_EDGES : BOX_TRIANGLES, o->points);
}

static bool add_mesh(condense_collision *c, const char *name, barrier *o,
                     const condense_collision_obstacle *given) {
    if (given->vertex_count <= 0 || given->face_count == 0 || !given->positions) {
        return fail(c, SOLVER_BAD_ARGUMENT, "%s: its mesh needs positions and faces", name);
    }
    if (!input_check_count(c, name, "vertices", c->points.count, given->vertex_count)) {
        return false;
    }
    point *points = new_points(c, o, given->vertex_count);
    for (int v = 0; points && v < given->vertex_count; v++) {
        points[v].rest = vec_load(given->positions, c->dimension, v);
        if (!vec_is_finite(points[v].rest)) {
            return fail(c, SOLVER_NOT_FINITE, "%s: vertex %d is not finite", name, v);
        }
    }
    return points && input_add_faces(c, name, given->face_count, given->faces, o->points);
}

static bool add_shape(condense_collision *c, const char *name, barrier *o,
                      const condense_collision_obstacle *given) {
    switch (o->shape) {
    case CONDENSE_COLLISION_PLANE:
        return add_plane(c, name, o);
    case CONDENSE_COLLISION_SPHERE:
    case CONDENSE_COLLISION_CAPSULE:
        return add_round(c, name, o, given->radius);
    case CONDENSE_COLLISION_BOX:
        return add_box(c, name, o);
    case CONDENSE_COLLISION_MESH:
        return add_mesh(c, name, o, given);
    }
    return fail(c, SOLVER_BAD_ARGUMENT, "%s: there is no shape %d", name, (int)o->shape);
}

static bool add_obstacle(condense_collision *c, const condense_collision_obstacle *host) {
    condense_collision_obstacle given;
    abi_fault fault;
    char name[32];
    (void)snprintf(name, sizeof name, "obstacle %d", c->obstacles.count);
    if (!abi_read(host, &given, sizeof given, name, &fault)) {
        return fail(c, SOLVER_BAD_ARGUMENT, "%s", fault.text);
    }
    const bool has_two =
        given.shape == CONDENSE_COLLISION_BOX || given.shape == CONDENSE_COLLISION_CAPSULE;
    barrier o = {.shape = given.shape,
                 .ends = {vec_load(given.points[0], c->dimension, 0),
                          vec_load(given.points[has_two], c->dimension, 0)},
                 .normal = vec_load(given.normal, c->dimension, 0),
                 .friction = given.friction,
                 .points = {c->points.count, c->points.count},
                 .first = UNMOVED,
                 .last = UNMOVED,
                 .goal = UNMOVED};
    if (!vec_is_finite(o.ends[0]) || !vec_is_finite(o.ends[1])) {
        return fail(c, SOLVER_NOT_FINITE, "%s: its points are not finite", name);
    }
    if (!input_check_amount(c, name, "friction", o.friction) ||
        !RESERVE(&c->pool, c->obstacles, c->obstacles.count + 1) ||
        !add_shape(c, name, &o, &given)) {
        return false;
    }
    c->points.count = o.points.end;
    c->obstacles.at[c->obstacles.count++] = o;
    c->geometry.built = false;
    return true;
}

solver_error condense_collision_add_obstacle(condense_collision *collision,
                                             const condense_collision_obstacle *obstacle) {
    return collision ? outcome(collision, add_obstacle(collision, obstacle)) : SOLVER_BAD_ARGUMENT;
}

static bool check_index(condense_collision *c, int index) {
    return (index >= 0 && index < c->obstacles.count) ||
           fail(c, SOLVER_BAD_ARGUMENT, "there is no obstacle %d: there are %d", index,
                c->obstacles.count);
}

static bool is_rotation(const vec rows[3]) {
    bool right = vec_dot(vec_cross(rows[0], rows[1]), rows[2]) > 0;
    for (int k = 0; k < 9; k++) {
        right &= fabs(vec_dot(rows[k / 3], rows[k % 3]) - (k % 4 == 0)) <= ROTATION_ERROR;
    }
    return right;
}

static bool move_obstacle(condense_collision *c, int index, const condense_collision_pose *host) {
    condense_collision_pose given;
    abi_fault fault;
    if (!abi_read(host, &given, sizeof given, "pose", &fault)) {
        return fail(c, SOLVER_BAD_ARGUMENT, "%s", fault.text);
    }
    placement p = UNMOVED;
    double sum = 0;
    for (int i = 0; i < c->dimension; i++) {
        p.rows[i] = vec_load(given.rotation[i], c->dimension, 0);
        sum += vec_square(p.rows[i]);
    }
    if (sum == 0) {
        p = UNMOVED;
    }
    p.translation = vec_load(given.translation, c->dimension, 0);
    if (!isfinite(sum) || !vec_is_finite(p.translation)) {
        return fail(c, SOLVER_NOT_FINITE, "obstacle %d: its pose is not finite", index);
    }
    if (!is_rotation(p.rows)) {
        return fail(c, SOLVER_BAD_ARGUMENT, "obstacle %d: its matrix is not a rotation", index);
    }
    barrier *o = &c->obstacles.at[index];
    o->last = p;
    if (given.jumps) {
        o->landing = p;
        o->jumps = true;
    }
    return true;
}

solver_error condense_collision_move_obstacle(condense_collision *collision, int index,
                                              const condense_collision_pose *pose) {
    return collision ? outcome(collision, check_index(collision, index) &&
                                              move_obstacle(collision, index, pose))
                     : SOLVER_BAD_ARGUMENT;
}

solver_error condense_collision_obstacle_force(condense_collision *collision, int index,
                                               double *force) {
    if (!collision) {
        return SOLVER_BAD_ARGUMENT;
    }
    const bool ok = check_index(collision, index) &&
                    (force || fail(collision, SOLVER_BAD_ARGUMENT, "force is NULL"));
    if (ok && force) {
        vec_store(collision->obstacles.at[index].force, collision->dimension, force);
    }
    return outcome(collision, ok);
}

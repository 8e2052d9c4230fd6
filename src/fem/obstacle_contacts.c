// Finds the vertices that meet an obstacle, and gives the solver a tangent plane for each.
#include "fem/obstacle.h"

#include "fem/memory.h"
#include <condense/gradient.h>
#include <float.h>
#include <stdio.h>

// Of the body's extent. A start this deep is round-off, also of single precision.
static const double TOUCHING = 1e-7;
static const double HOLDING = 1e-3;       // a static body this near may come to rest on it
static const double LEAST_FREEDOM = 1e-6; // that pins must leave a vertex along the normal
// In statics, a sphere's tangent plane follows its vertex to within this angle.
static const double SETTLED_ANGLE = 1e-4;

static double gap_at(const fem_obstacle *obstacle, fem_vector x) {
    const fem_vector offset = vector_minus(x, obstacle->point);
    return obstacle->shape == CONDENSE_FEM_PLANE ? vector_dot(offset, obstacle->normal)
                                                 : vector_length(offset) - obstacle->radius;
}

static fem_vector normal_at(const fem_obstacle *obstacle, fem_vector x) {
    const fem_vector offset = vector_minus(x, obstacle->point);
    const bool curved = obstacle->shape == CONDENSE_FEM_SPHERE && vector_length(offset) > 0;
    return curved ? vector_unit(offset) : obstacle->normal;
}

// Whether the straight path comes within `reach`, and the normal where it first does. A time step
// keeps that plane: one that followed a fast vertex would lead it round to the far side.
static bool sweep(const fem_obstacle *obstacle, fem_vector from, fem_vector to, double reach,
                  fem_vector *normal) {
    if (obstacle->shape == CONDENSE_FEM_PLANE) {
        *normal = obstacle->normal;
        return gap_at(obstacle, to) <= reach;
    }
    const fem_vector offset = vector_minus(from, obstacle->point), path = vector_minus(to, from);
    const double radius = obstacle->radius + reach, approach = -vector_dot(offset, path);
    const double outside = vector_dot(offset, offset) - radius * radius;
    const double square = approach * approach - vector_dot(path, path) * outside;
    const bool aimed = approach > 0 && square >= 0;
    const double share = outside <= 0 ? 0 : aimed ? outside / (approach + sqrt(square)) : INFINITY;
    if (share <= 1) {
        *normal = normal_at(obstacle, vector_add(from, share, path));
    }
    return share <= 1;
}

// What a callback works with.
typedef struct {
    fem_obstacle *obstacle;
    solver_update *update;
    int dimension;
    double touching;
} visit;

static fem_vector free_part(const visit *job, int vertex, fem_vector direction) {
    for (int axis = 0; axis < 3; axis++) {
        direction.at[axis] = job->update->pins[vertex] >> axis & 1 ? 0 : direction.at[axis];
    }
    return direction;
}

static fem_vector start_of(const visit *job, int vertex) {
    return vector_load(job->update->start, job->dimension, vertex);
}

static fem_vector end_of(const visit *job, int vertex) {
    const fem_vector x = vector_load(job->update->x, job->dimension, vertex);
    const double *dx = job->update->dx;
    return dx ? vector_add(x, 1, vector_load(dx, job->dimension, vertex)) : x;
}

static bool can_be_pushed(const visit *job, int vertex, fem_vector normal) {
    const condense_fem *fem = job->obstacle->fem;
    return (fem->masses[vertex] > 0 || fem->joined[vertex]) &&
           vector_dot(free_part(job, vertex, normal), normal) > LEAST_FREEDOM;
}

static void set_plane(const visit *job, fem_vector normal, solver_contact *c) {
    const fem_vector offset = vector_minus(start_of(job, c->vertices[0]), job->obstacle->point);
    vector_store(normal, 3, c->normal);
    c->gap = vector_dot(offset, normal) - job->obstacle->radius;
    c->form =
        job->obstacle->shape == CONDENSE_FEM_SPHERE ? SOLVER_CONTACT_CURVED : SOLVER_CONTACT_FLAT;
    job->update->changed = 1;
}

static bool pushes(const solver_contact *c) {
    return vector_dot(vector_load(c->force, 3, 0), vector_load(c->normal, 3, 0)) > 0;
}

static int by_vertex(const void *a, const void *b) {
    return ((const solver_contact *)a)->vertices[0] - ((const solver_contact *)b)->vertices[0];
}

// Lists the vertices that come within `reach`, and says how deep the deepest of them ends.
static solver_error list_arrivals(const visit *job, double reach, double *deepest) {
    fem_obstacle *obstacle = job->obstacle;
    const int known = obstacle->count;
    for (int v = 0, next = 0; v < obstacle->fem->vertex_count; v++) {
        fem_vector normal;
        if (next < known && obstacle->contacts[next].vertices[0] == v) {
            next++;
        } else if (sweep(obstacle, start_of(job, v), end_of(job, v), reach, &normal) &&
                   can_be_pushed(job, v, normal)) {
            if (!FEM_RESERVE(obstacle->fem, obstacle->contacts, obstacle->count + (size_t)1)) {
                return fem_out_of_memory(obstacle->fem);
            }
            solver_contact *c = &obstacle->contacts[obstacle->count++];
            *c = (solver_contact){sizeof *c, 1, {v}, {1}, .friction = obstacle->friction};
            set_plane(job, normal, c);
            *deepest = fmax(*deepest, -gap_at(obstacle, end_of(job, v)));
        }
    }
    if (obstacle->count > known) {
        qsort(obstacle->contacts, obstacle->count, sizeof *obstacle->contacts, by_vertex);
    }
    return SOLVER_OK;
}

// Contacts that bore load go on, if their vertices are still there.
static solver_error begin(const visit *job) {
    fem_obstacle *obstacle = job->obstacle;
    const int before = obstacle->count;
    obstacle->count = 0;
    for (int k = 0; k < before; k++) {
        solver_contact c = obstacle->contacts[k];
        const fem_vector normal = normal_at(obstacle, start_of(job, c.vertices[0]));
        if (pushes(&c) && can_be_pushed(job, c.vertices[0], normal)) {
            set_plane(job, normal, &c);
            obstacle->contacts[obstacle->count++] = c;
        }
    }
    double deepest = 0;
    const solver_error error = list_arrivals(
        job, (job->update->time_step > 0 ? 1 : HOLDING / TOUCHING) * job->touching, &deepest);
    for (int k = 0; k < obstacle->count && !error; k++) {
        const solver_contact *c = &obstacle->contacts[k];
        if (c->gap < -job->touching) {
            return fem_fail(obstacle->fem, SOLVER_INFEASIBLE,
                            "vertex %d starts inside obstacle %d, by %g", c->vertices[0],
                            obstacle->index, -c->gap);
        }
    }
    return error;
}

static void follow_vertices(const visit *job) {
    for (int k = 0; k < job->obstacle->count; k++) {
        solver_contact *c = &job->obstacle->contacts[k];
        const fem_vector normal = normal_at(job->obstacle, end_of(job, c->vertices[0]));
        if (pushes(c) && vector_distance(normal, vector_load(c->normal, 3, 0)) > SETTLED_ANGLE) {
            set_plane(job, normal, c);
        }
    }
}

// Listing those that are nearly there too saves changing the list often. A sphere has no such
// margin: a near miss would get a tangent plane that it may have to pass.
static solver_error extend(const visit *job) {
    double deepest = 0;
    const solver_error error = list_arrivals(job, 0, &deepest);
    const bool widens = !error && deepest > 0 && job->obstacle->shape == CONDENSE_FEM_PLANE;
    return widens ? list_arrivals(job, deepest, &deepest) : error;
}

static bool is_inside_any_obstacle(const condense_fem *fem, fem_vector x) {
    bool inside = false;
    for (int p = 0; p < fem->part_count; p++) {
        inside |= fem->parts[p]->obstacle && gap_at(fem->parts[p]->obstacle, x) < 0;
    }
    return inside;
}

static void push_out(const visit *job) {
    for (int k = 0; k < job->obstacle->count; k++) {
        const solver_contact *c = &job->obstacle->contacts[k];
        const int v = c->vertices[0];
        const fem_vector x = end_of(job, v), normal = vector_load(c->normal, 3, 0);
        const fem_vector back = vector_minus(start_of(job, v), x), free = free_part(job, v, normal);
        const double depth = vector_dot(back, normal) - c->gap;
        if (depth <= 0 && gap_at(job->obstacle, x) >= 0) {
            continue;
        }
        fem_vector push = vector_scale((depth + job->touching) / vector_dot(free, free), free);
        if (is_inside_any_obstacle(job->obstacle->fem, vector_add(x, 1, push))) { // as in a wedge
            push = free_part(job, v, back);
        }
        vector_store(push, job->dimension, job->update->correction + v * job->dimension);
    }
}

static solver_error run_phase(const visit *job) {
    const solver_update *update = job->update;
    condense_fem *fem = job->obstacle->fem;
    if (update->dimension != (size_t)fem->dimension ||
        update->vertex_count < (size_t)fem->vertex_count) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "obstacle %d is for %d vertices in %d dimensions",
                        job->obstacle->index, fem->vertex_count, fem->dimension);
    }
    if (update->phase == SOLVER_PHASE_BEGIN) {
        return begin(job);
    }
    if (update->phase == SOLVER_PHASE_CONVERGED && update->time_step == 0) {
        follow_vertices(job);
    }
    const solver_error error = extend(job);
    if (update->phase == SOLVER_PHASE_STOPPED) {
        push_out(job);
    }
    return error;
}

int fem_obstacle_update(void *user, solver_update *update) {
    fem_obstacle *obstacle = ((fem_part *)user)->obstacle;
    const condense_fem *fem = obstacle->fem;
    const double size = vector_length(obstacle->point) + obstacle->radius;
    const visit job = {obstacle, update, fem->dimension,
                       TOUCHING * fem_box_diagonal(fem->bounds) + 1e-13 * size + DBL_MIN};
    obstacle->count = (int)update->contact_count;
    solver_error error = FEM_RESERVE(fem, obstacle->contacts, update->contact_count + 1)
                             ? SOLVER_OK
                             : fem_out_of_memory(obstacle->fem);
    if (!error && obstacle->count > 0) {
        memcpy(obstacle->contacts, update->contacts, obstacle->count * sizeof *obstacle->contacts);
    }
    error = error ? error : run_phase(&job);
    if (error) {
        update->failure->error = error;
        snprintf(update->failure->message, sizeof update->failure->message, "%.200s", fem->message);
    }
    update->contacts = obstacle->contacts;
    update->contact_count = obstacle->count;
    return error;
}

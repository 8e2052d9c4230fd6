#include "audit.h"

#include "space/vector.h"

#include <stdlib.h>
#include <string.h>

static double diagonal_of(const condense_mesh *mesh) {
    condense_mesh_survey *survey = condense_mesh_take_survey(mesh);
    const double diagonal = survey ? vector_distance(survey->bbox_min, survey->bbox_max) : 0;
    condense_mesh_free_survey(survey);
    return diagonal;
}

static double height_above_planes(const scene_description *scene, const double *x, int vertex) {
    double point[3], offset[3], least = INFINITY;
    scene_point(scene->mesh, x, vertex, point);
    for (int k = 0; k < scene->obstacle_count; k++) {
        vector_add(point, -1, scene->obstacles[k].shape.points[0], offset);
        least = fmin(least, vector_dot(offset, scene->obstacles[k].shape.normal));
    }
    return least;
}

// `surface` is NULL without collisions.
static double free_norm(const scene_description *scene, const condense_mesh_boundary *surface,
                        const double *x, double touching, double *gradient) {
    const int d = scene->mesh->dimension;
    for (int i = 0; surface && i < d * surface->facet_count; i++) {
        memset(gradient + d * surface->facets[i], 0, d * sizeof *gradient);
    }
    for (int i = 0; i < scene->pins.count; i++) {
        for (int axis = 0; axis < d; axis++) {
            gradient[d * scene->pins.vertices[i] + axis] *= !(scene->pins.axes[i] >> axis & 1);
        }
    }
    double sum = 0;
    for (int v = 0; v < scene->mesh->vertex_count; v++) {
        const double height = height_above_planes(scene, x, v);
        for (int k = d * v; k < d * (v + 1) && height > touching; k++) {
            sum += gradient[k] * gradient[k];
        }
        sum = height < 0 ? INFINITY : sum;
    }
    return sqrt(sum);
}

void audit_trial(const bench_case *c, const double *poses, trial *t) {
    if (c->scene->collisions && c->scene->shells.count > 0) {
        t->worst_residual = NAN;
        return;
    }
    scene_description bare = *c->scene;
    bench_case without_contact = *c;
    bare.obstacle_count = 0;
    bare.collisions = false;
    without_contact.scene = &bare;
    scene_simulation fresh;
    case_start(&without_contact, (solver_options){0}, &fresh);

    condense_mesh_boundary *surface =
        c->scene->collisions ? condense_mesh_find_boundary(bare.mesh) : NULL;
    const size_t size = case_coordinates(c);
    const double h = bare.dt,
                 touching = c->scene->obstacle_count ? 1e-3 * diagonal_of(bare.mesh) : 0;
    double *predicted = bench_allocate(2 * size, sizeof *predicted), *gradient = predicted + size;
    for (size_t k = 0; k < size; k++) {
        predicted[k] = fresh.x[k] + h * fresh.v[k];
    }
    for (int step = 0; step < t->count; step++) {
        const double *x = poses + step * size, *before = step > 0 ? x - size : fresh.x;
        double gravity[3];
        vector_add((double[3]){0}, h > 0 ? 1 : scene_time(&bare, step + 1), bare.gravity, gravity);
        const bool evaluated = solver_set_gravity(fresh.solver, gravity) == SOLVER_OK &&
                               solver_evaluate(fresh.solver, h, h > 0 ? predicted : NULL, x, NULL,
                                               gradient) == SOLVER_OK;
        const double residual =
            evaluated ? free_norm(c->scene, surface, x, touching, gradient) / c->tolerance
                      : INFINITY;
        // A time step in parts has velocities that the poses do not show, and the next starts on
        // one.
        const bool hidden = t->steps[step].in_parts || (step > 0 && t->steps[step - 1].in_parts);
        if (h == 0 || !hidden) {
            t->worst_residual = fmax(t->worst_residual, residual);
            t->steps[step].converged &= residual <= 1.001; // this sum has its own round-off
        }
        for (size_t k = 0; k < size; k++) {
            predicted[k] = x[k] + (x[k] - before[k]);
        }
    }
    free(predicted);
    condense_mesh_free_boundary(surface);
    scene_stop(&fresh);
}

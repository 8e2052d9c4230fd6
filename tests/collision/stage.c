#include "collision/stage.h"

#include "collision/crossing.h"

#include <condense/mesh.h>
#include <stdlib.h>
#include <string.h>

static void *longer(void *array, size_t count, size_t size) {
    void *made = realloc(array, count * size + 1);
    if (!made) {
        abort();
    }
    return made;
}

static void expect_ok(const stage *s, solver_error error) {
    if (error) {
        fail_msg("%s (%s)", solver_message(s->solver), condense_fem_message(s->fem));
    }
}

static double or_else(double value, double fallback) { return value != 0 ? value : fallback; }

static condense_mesh *add_vertices(stage *s, block_plan b, double unit) {
    for (int i = 0; i < 3; i++) {
        b.cells[i] = (int)or_else(b.cells[i], 1);
        b.size[i] = or_else(b.size[i], 1);
    }
    condense_mesh *mesh = condense_mesh_grid(s->d, b.cells, b.size);
    const size_t length = (size_t)(s->count + mesh->vertex_count) * s->d;
    s->rest = longer(s->rest, length, sizeof(double));
    s->x = longer(s->x, length, sizeof(double));
    s->v = longer(s->v, length, sizeof(double));
    for (int v = 0; v < mesh->vertex_count; v++, s->count++) {
        double point[3] = {0};
        memcpy(point, mesh->positions + v * s->d, s->d * sizeof *point);
        if (b.shape) {
            b.shape(&b, point);
        }
        for (int i = 0; i < s->d && i < 3; i++) {
            const int k = s->count * s->d + i;
            s->x[k] = s->rest[k] = unit * (point[i] + b.at[i]);
            s->v[k] = unit * b.velocity[i];
        }
    }
    return mesh;
}

static solver_error add_block(stage *s, const stage_plan *plan, int index, condense_mesh *mesh) {
    const block_plan *b = &plan->blocks[index];
    condense_mesh_boundary *boundary = condense_mesh_find_boundary(mesh);
    s->faces = longer(s->faces, (size_t)(s->face_count + boundary->face_count) * s->d, sizeof(int));
    int *faces = s->faces + s->face_count * s->d;
    for (int k = 0; k < boundary->face_count * s->d; k++) {
        faces[k] = boundary->faces[k] + s->first[index];
    }
    for (int k = 0; k < mesh->element_count * mesh->corners; k++) {
        mesh->elements[k] += s->first[index];
    }
    s->face_count += boundary->face_count;
    const double unit = or_else(plan->unit, 1);
    const condense_fem_material material = {sizeof material,
                                            .young = or_else(b->young, 1e7) * unit * unit,
                                            .poisson = 0.3, .density = or_else(b->density, 1000)};
    const condense_fem_solid solid = {sizeof solid, mesh->element_count, mesh->elements,
                                      .materials = &material};
    const condense_collision_surface surface = {
        sizeof surface, boundary->face_count, b->only_obstacles, faces, .friction = plan->friction};
    expect_ok(s, condense_fem_add_solid(s->fem, &solid));
    condense_mesh_free_boundary(boundary);
    return s->collision ? condense_collision_add_surface(s->collision, &surface) : SOLVER_NO_MEMORY;
}

static void pin_blocks(const stage *s, const stage_plan *plan) {
    int *pins = longer(NULL, s->count, sizeof *pins), count = 0;
    for (int b = 0; b < plan->block_count; b++) {
        for (int v = s->first[b]; plan->blocks[b].pinned && v < s->first[b + 1]; v++) {
            pins[count++] = v;
        }
    }
    expect_ok(s, solver_set_pins(s->solver, count, pins, NULL, NULL));
    free(pins);
}

solver_error stage_try_open(const stage_plan *plan, stage *s) {
    *s = (stage){.d = plan->dimension ? plan->dimension : 3};
    const double unit = or_else(plan->unit, 1);
    condense_mesh *meshes[MOST_BLOCKS];
    for (int b = 0; b < plan->block_count; b++) {
        meshes[b] = add_vertices(s, plan->blocks[b], unit);
        s->first[b + 1] = s->count;
    }
    condense_fem *fem;
    assert_false(condense_fem_create(s->d, s->count, s->rest, &fem));
    s->fem = fem;
    condense_collision *collision;
    solver_error error = condense_collision_create(s->d, s->count, s->rest, plan->host, &collision);
    s->collision = collision;
    for (int b = 0; b < plan->block_count; b++) {
        const solver_error own = add_block(s, plan, b, meshes[b]);
        error = error ? error : own;
        condense_mesh_free(meshes[b]);
    }
    for (int k = 0; k < plan->obstacle_count && !error; k++) {
        condense_collision_obstacle obstacle = plan->obstacles[k];
        obstacle.size = sizeof obstacle;
        error = condense_collision_add_obstacle(s->collision, &obstacle);
    }
    solver_options options = plan->options;
    options.size = sizeof options;
    options.threads = (int)or_else(options.threads, 1);
    const double *g = plan->gravity;
    expect_ok(s, solver_create(s->d, s->count, NULL, &s->solver));
    expect_ok(s, solver_set_options(s->solver, &options));
    expect_ok(s, solver_set_gravity(s->solver, (double[]){unit * g[0], unit * g[1], unit * g[2]}));
    expect_ok(s, condense_fem_install(s->fem, s->solver));
    pin_blocks(s, plan);
    return error ? error : condense_collision_install(s->collision, s->solver, NULL);
}

stage stage_open(const stage_plan *plan) {
    stage s;
    if (stage_try_open(plan, &s)) {
        fail_msg("%s", condense_collision_message(s.collision));
    }
    return s;
}

void stage_close(stage *s) {
    solver_destroy(s->solver);
    condense_collision_destroy(s->collision);
    condense_fem_destroy(s->fem);
    free(s->rest);
    free(s->x);
    free(s->v);
    free(s->faces);
}

int stage_crossings(const stage *s) {
    return crossing_count(s->d, s->x, s->face_count, s->faces, NULL);
}

solver_stats stage_solve(stage *s, double h) {
    solver_status status;
    solver_stats stats = {.size = sizeof stats};
    expect_ok(s, h > 0 ? solver_step(s->solver, h, s->x, s->v, &status)
                       : solver_equilibrate(s->solver, s->x, &status));
    expect_ok(s, solver_get_stats(s->solver, &stats));
    assert_int_equal(stage_crossings(s), 0);
    s->most_iterations = (int)fmax(s->most_iterations, stats.iterations);
    return stats;
}

void stage_run(stage *s, double h, int steps) {
    for (int k = 0; k < steps; k++) {
        assert_string_equal(solver_status_name(stage_solve(s, h).status),
                            solver_status_name(SOLVER_CONVERGED));
    }
}

double stage_mass(const stage *s, int block) {
    double mass = 0;
    for (int v = s->first[block]; v < s->first[block + 1]; v++) {
        mass += condense_fem_masses(s->fem)[v];
    }
    return mass;
}

double stage_mean(const stage *s, int block, const double *vector, int axis) {
    double sum = 0;
    for (int v = s->first[block]; v < s->first[block + 1]; v++) {
        sum += condense_fem_masses(s->fem)[v] * vector[v * s->d + axis];
    }
    return sum / stage_mass(s, block);
}

static double extreme(const stage *s, int block, const double *entries, double sign) {
    double most = -INFINITY;
    for (int v = s->first[block]; v < s->first[block + 1]; v++) {
        most = fmax(most, sign * entries[v * s->d]);
    }
    return sign * most;
}

double stage_least(const stage *s, int block, const double *vector, int axis) {
    return extreme(s, block, vector + axis, -1);
}

double stage_most(const stage *s, int block, const double *vector, int axis) {
    return extreme(s, block, vector + axis, 1);
}

double stage_top_speed(const stage *s) {
    double most = 0;
    for (int k = 0; k < s->count * s->d; k++) {
        most = fmax(most, fabs(s->v[k]));
    }
    return most;
}

double stage_kinetic_energy(const stage *s) {
    double energy = 0;
    for (int k = 0; k < s->count * s->d; k++) {
        energy += condense_fem_masses(s->fem)[k / s->d] * s->v[k] * s->v[k] / 2;
    }
    return energy;
}

double stage_obstacle_force(const stage *s, int obstacle, int axis) {
    double force[3];
    assert_false(condense_collision_obstacle_force(s->collision, obstacle, force));
    return force[axis];
}

void stage_place_obstacle(const stage *s, int obstacle, double x, double y) {
    const condense_collision_pose pose = {sizeof pose, .translation = {x, y}};
    assert_false(condense_collision_move_obstacle(s->collision, obstacle, &pose));
}

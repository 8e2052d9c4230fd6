#include "core/problem.h"

#include <condense/mesh.h>

static void release_problem(void *thing) {
    problem *p = thing;
    problem_close(p);
    condense_fem_destroy(p->fem);
}

problem *problem_empty(int d, int n) {
    problem *p = scratch(1, sizeof *p);
    *p = (problem){.d = d, .n = n, .size = d * n, .diagonal = 1};
    double **vectors[] = {&p->rest, &p->masses, &p->forces,   &p->targets,
                          &p->x,    &p->v,      &p->predicted};
    for (int k = 0; k < COUNT(vectors); k++) {
        *vectors[k] = numbers(p->size);
    }
    p->pins = scratch(n, 1);
    at_test_end(release_problem, p);
    return p;
}

static problem *problem_rod(int cells, double length) {
    problem *p = problem_empty(1, cells + 1);
    p->element_count = cells;
    p->elements = scratch(2 * cells, sizeof *p->elements);
    for (int k = 0; k < 2 * cells; k++) {
        const int v = p->elements[k] = (k + 1) / 2;
        p->rest[v] = length * v / cells;
    }
    return p;
}

problem *problem_grid(int d, const int *cells, const double *lengths) {
    if (d == 1) {
        return problem_rod(cells[0], lengths[0]);
    }
    condense_mesh *mesh = condense_mesh_grid(d, cells, lengths);
    problem *p = problem_empty(d, mesh->vertex_count);
    const size_t bytes = sizeof(int) * mesh->element_count * (d + 1);
    p->element_count = mesh->element_count;
    p->elements = memcpy(scratch(bytes, 1), mesh->elements, bytes);
    memcpy(p->rest, mesh->positions, p->size * sizeof *p->rest);
    condense_mesh_free(mesh);
    return p;
}

static double bounding_diagonal(const problem *p) {
    double diagonal = 0;
    for (int axis = 0; axis < p->d; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (int k = axis; k < p->size; k += p->d) {
            low = fmin(low, p->rest[k]);
            high = fmax(high, p->rest[k]);
        }
        diagonal = hypot(diagonal, high - low);
    }
    return diagonal;
}

void problem_fill(problem *p, int material_count, const condense_fem_material *materials,
                  const int *material_of) {
    const condense_fem_bars bars = {sizeof bars, p->element_count,  p->elements, materials->young,
                                    1,           materials->density};
    const condense_fem_solid solid = {sizeof solid, p->element_count, p->elements,
                                      materials,    material_count,   .material_of = material_of};
    assert_int_equal(condense_fem_create(p->d, p->n, p->rest, &p->fem), SOLVER_OK);
    assert_int_equal(p->d == 1 ? condense_fem_add_bars(p->fem, &bars)
                               : condense_fem_add_solid(p->fem, &solid),
                     SOLVER_OK);
    for (int k = 0; k < condense_fem_term_count(p->fem); k++) {
        problem_add_term(p, *condense_fem_term(p->fem, k));
    }
    memcpy(p->masses, condense_fem_masses(p->fem), p->n * sizeof *p->masses);
    memcpy(p->targets, p->rest, p->size * sizeof *p->rest);
    p->diagonal = bounding_diagonal(p);
}

condense_fem_material material(condense_fem_model model, double young) {
    return (condense_fem_material){sizeof(condense_fem_material), model, young, 0.3,
                                   .density = 1000};
}

condense_fem_material rubber(double young) {
    return material(CONDENSE_FEM_STABLE_NEO_HOOKEAN, young);
}

problem *problem_cube(int d, int cells, condense_fem_material made_of) {
    problem *p = problem_grid(d, (int[]){cells, cells, cells}, (double[]){1, 1, 1});
    problem_fill(p, 1, &made_of, NULL);
    return p;
}

problem *problem_bare_beam(int d) {
    problem *p = problem_grid(d, (int[]){6, 2, 1}, (double[]){1, 0.12, 0.04});
    problem_pin_side(p, 0, 0, ALL_AXES);
    p->gravity[d - 1] = -9.81;
    return p;
}

problem *problem_beam(int d, condense_fem_material made_of) {
    problem *p = problem_bare_beam(d);
    problem_fill(p, 1, &made_of, NULL);
    return p;
}

problem *problem_plucked(double damping) {
    condense_fem_material made_of = rubber(1e5);
    made_of.damping = damping;
    problem *p = problem_cube(3, PLUCKED_CELLS, made_of);
    problem_pin_side(p, 2, 0, ALL_AXES);
    return p;
}

void problem_pluck(problem *p, int step) {
    p->forces[3 * PLUCKED_VERTEX] = 2500 * sin(0.8 * (step + 1));
    p->forces[3 * PLUCKED_VERTEX + 2] = 2000 * (1 - cos(0.8 * (step + 1)));
    if (p->solver) {
        problem_send(p);
    }
}

double beam_young(solver_options options) { return options.method == SOLVER_JGS2 ? 3e5 : 1e7; }

static bool lies_at(const problem *p, int v, int axis, double place) {
    return fabs(p->rest[p->d * v + axis] - place) <= 1e-9 * fabs(place);
}

void problem_pin_side(problem *p, int axis, double place, unsigned axes) {
    for (int v = 0; v < p->n; v++) {
        p->pins[v] |= lies_at(p, v, axis, place) ? axes : 0;
    }
}

void problem_shift_side(problem *p, int axis, double place, int along, double shift) {
    for (int v = 0; v < p->n; v++) {
        if (lies_at(p, v, axis, place)) {
            p->targets[p->d * v + along] = p->rest[p->d * v + along] + shift;
        }
    }
}

void problem_scatter(problem *p, double *vector, double amplitude) {
    for (int k = 0; k < p->size; k++) {
        vector[k] += p->pins[k / p->d] >> k % p->d & 1 ? 0 : random_between(-amplitude, amplitude);
    }
}

int problem_add_term(problem *p, solver_term added) {
    assert_true(p->term_count < MAX_TERMS);
    p->terms[p->term_count] = added;
    if (p->solver) {
        expect_ok(p, solver_add_term(p->solver, &added, &p->ids[p->term_count]));
    }
    return p->term_count++;
}

void problem_replace_term(problem *p, int index, solver_term replacement) {
    p->terms[index] = replacement;
    if (p->solver) {
        expect_ok(p, solver_replace_term(p->solver, p->ids[index], &replacement));
    }
}

void problem_remove_term(problem *p, int index) {
    if (p->solver) {
        expect_ok(p, solver_remove_term(p->solver, p->ids[index]));
    }
    for (p->term_count--; index < p->term_count; index++) {
        p->terms[index] = p->terms[index + 1];
        p->ids[index] = p->ids[index + 1];
    }
}

void problem_configure(problem *p, solver_options options) {
    options.size = sizeof options;
    expect_ok(p, solver_set_options(p->solver, &options));
}

void problem_send(problem *p) {
    int *every_vertex = malloc((p->n + 1) * sizeof *every_vertex);
    for (int v = 0; v < p->n; v++) {
        every_vertex[v] = v;
    }
    expect_ok(p, solver_set_masses(p->solver, p->masses));
    expect_ok(p, solver_set_gravity(p->solver, p->gravity));
    expect_ok(p, solver_set_forces(p->solver, p->forces));
    expect_ok(p, solver_set_pins(p->solver, p->n, every_vertex, p->pins, p->targets));
    free(every_vertex);
}

void problem_close(problem *p) {
    solver_destroy(p->solver);
    p->solver = NULL;
}

solver_error problem_try_open(problem *p, solver_options options) {
    problem_close(p);
    memcpy(p->x, p->rest, p->size * sizeof *p->x);
    memset(p->v, 0, p->size * sizeof *p->v);
    solver_error error = solver_create(p->d, p->n, p->host, &p->solver);
    for (int k = 0; k < p->term_count && !error; k++) {
        error = solver_add_term(p->solver, &p->terms[k], &p->ids[k]);
    }
    if (!error) {
        problem_configure(p, options);
        problem_send(p);
    }
    return error;
}

void problem_open(problem *p, solver_options options) {
    assert_int_equal(problem_try_open(p, options), SOLVER_OK);
}

static solver_error fetch_stats(problem *p, solver_error error, solver_status status) {
    p->stats = (solver_stats){.size = sizeof p->stats};
    if (!error) {
        expect_ok(p, solver_get_stats(p->solver, &p->stats));
        expect_equal(p->stats.status, status);
    }
    return error;
}

void problem_prepare(problem *p, double h) {
    expect_ok(p, fetch_stats(p, solver_prepare(p->solver, h, p->x), SOLVER_UNFINISHED));
}

solver_error problem_try(problem *p, double h) {
    solver_status status = SOLVER_UNFINISHED;
    p->h = h;
    for (int k = 0; k < p->size; k++) {
        p->predicted[k] = p->x[k] + h * p->v[k];
    }
    const solver_error error = h == 0 ? solver_equilibrate(p->solver, p->x, &status)
                                      : solver_step(p->solver, h, p->x, p->v, &status);
    return fetch_stats(p, error, status);
}

solver_status problem_solve(problem *p, double h) {
    expect_ok(p, problem_try(p, h));
    return p->stats.status;
}

solver_status problem_minimize(problem *p, double h) {
    solver_status status = SOLVER_UNFINISHED;
    p->h = h;
    const solver_error error = solver_minimize(p->solver, h, p->predicted, p->x, &status);
    expect_ok(p, fetch_stats(p, error, status));
    return status;
}

double problem_least_volume(const problem *p, const double *x) {
    double *ratios = malloc(p->element_count * sizeof *ratios), least = INFINITY;
    expect_equal(condense_fem_measure(p->fem, x, NULL, ratios), SOLVER_OK);
    for (int e = 0; e < p->element_count; e++) {
        least = fmin(least, ratios[e]);
    }
    free(ratios);
    return least;
}

bool backend(int index, solver_options *options) {
    static const char *const names[] = {"cc", "newton", "cd", "jgs2", "cd, Jacobi", ""};
    describe_backend(names[index]);
    *options = index <= SOLVER_JGS2
                   ? (solver_options){.method = (solver_method)index}
                   : (solver_options){.method = SOLVER_CD, .sweep = SOLVER_SWEEP_JACOBI};
    return index < COUNT(names) - 1;
}

bool problem_check(const problem *p, solver_error found, solver_error wanted, const char *words,
                   const char *file, int line) {
    const char *message = found ? solver_message(p->solver) : "";
    return check_that(found == wanted && strstr(message, words), file, line,
                      "got '%s: %s', not '%s: %s'", solver_error_name(found), message,
                      solver_error_name(wanted), words);
}

#include "experiment.h"

#include <stdlib.h>
#include <string.h>

enum { WEIGHTS_X = INPUT_COUNT, WEIGHTS_V };

// Irregular, so that no error hides behind a symmetry.
static double pattern(int input, int k) { return 0.3 + sin(1.7 * k + 2.3 * input + 0.1 * k * k); }

// No vertex starts nearer to the floor than it would.
static double direction(const run *r, int input, int k) {
    const bool touches = r->given.has_floor && k % r->b.d == 1 && r->b.rest[k] == 0;
    return input == INPUT_X && touches && r->given.height == 0 ? 0 : pattern(input, k);
}

static double moved(const run *r, int input, int k) {
    return r->change[input] * direction(r, input, k);
}

static double along(const run *r, int input, int count, const double *gradient) {
    double sum = 0;
    for (int k = 0; k < count; k++) {
        sum += direction(r, input, k) * gradient[k];
    }
    return sum;
}

static double share_at(const run *r, int solve) { return (solve + 1.0) / r->given.solves; }

static void change_material(const double *change, condense_fem_material *m) {
    m->young += change[CONDENSE_FEM_YOUNG];
    m->poisson += change[CONDENSE_FEM_POISSON];
    m->damping += change[CONDENSE_FEM_DAMPING];
    m->bulk += change[CONDENSE_FEM_BULK];
    m->c10 += change[CONDENSE_FEM_C10];
    m->c01 += change[CONDENSE_FEM_C01];
    m->c20 += change[CONDENSE_FEM_C20];
    m->c30 += change[CONDENSE_FEM_C30];
    m->fibre_stiffness += change[CONDENSE_FEM_FIBRE_STIFFNESS];
    m->active_stress += change[CONDENSE_FEM_ACTIVE_STRESS];
    m->density += change[INPUT_DENSITY];
    for (int k = 0; k < CONDENSE_FEM_OGDEN_TERMS; k++) {
        m->mu[k] += change[CONDENSE_FEM_MU + k];
        m->alpha[k] += change[CONDENSE_FEM_ALPHA + k];
    }
}

static void add_terms(run *r) {
    const experiment *e = &r->given;
    if (e->pressed_sides) {
        block_add_pressure(&r->b, e->pressed_sides, 0);
    }
    if (e->has_floor) {
        const condense_fem_obstacle floor = {.size = sizeof floor,
                                             .point = {0, -e->height},
                                             .normal = {0, 1},
                                             .friction = e->friction + r->change[INPUT_FRICTION]};
        assert_int_equal(condense_fem_add_obstacle(r->b.fem, &floor), SOLVER_OK);
    }
    if (e->has_spring) {
        const int ends[] = {block_vertex(&r->b, 0, 1, 0), block_vertex(&r->b, 1, 0, 1)};
        const double stiffness = 300 + r->change[INPUT_SPRING_STIFFNESS];
        const double length = 1 + r->change[INPUT_SPRING_LENGTH];
        const condense_fem_springs spring = {sizeof spring, 1, ends, &stiffness, &length};
        r->spring_id = condense_fem_term_count(r->b.fem);
        assert_int_equal(condense_fem_add_springs(r->b.fem, &spring), SOLVER_OK);
    }
}

static int cut_steps(void *user, solver_update *update) {
    const bool first_half = update->span[0] == 0 && update->span[1] >= 0.5;
    update->subdivide = *(const bool *)user && update->may_subdivide && first_half;
    return 0;
}

static void set_up(run *r) {
    block_plan plan = r->given.plan;
    plan.options.tolerance = 1e-11;
    change_material(r->change, &plan.material);
    r->b = block_create(plan);
    block *b = &r->b;
    r->v = calloc(3 * (size_t)b->count, sizeof *r->v);
    r->masses = calloc(b->count, sizeof *r->masses);
    add_terms(r);
    for (int axis = 0; axis < b->d; axis++) {
        r->gravity[axis] = r->given.gravity[axis] + moved(r, INPUT_GRAVITY, axis);
    }
    for (int k = 0; k < b->count * b->d; k++) {
        b->x[k] += moved(r, INPUT_X, k);
        b->forces[k] = moved(r, INPUT_FORCES, k);
        r->v[k] = r->given.velocity[k % b->d] + moved(r, INPUT_V, k);
        r->masses[k / b->d] =
            condense_fem_masses(b->fem)[k / b->d] + moved(r, INPUT_MASSES, k / b->d);
    }
    assert_int_equal(condense_fem_correct_gravity(b->fem, r->given.gravity, b->forces), SOLVER_OK);
    block_pin(b, r->given.pinned_sides, r->given.pinned_axes ? r->given.pinned_axes : ALL_AXES);
    block_install(b);
    assert_int_equal(solver_set_masses(b->solver, r->masses), SOLVER_OK);
    assert_int_equal(solver_set_gravity(b->solver, r->gravity), SOLVER_OK);
    if (r->given.cut) {
        r->cuts = calloc(1, sizeof *r->cuts);
        const solver_term cutter = {sizeof cutter, 1, .user = r->cuts, .update = cut_steps};
        assert_int_equal(solver_add_term(b->solver, &cutter, NULL), SOLVER_OK);
    }
    assert_int_equal(solver_record(b->solver, 1), SOLVER_OK);
}

void run_set_levels(const run *r, int solve) {
    const double pressure = r->given.pressure * share_at(r, solve);
    const double activation = r->given.activation * share_at(r, solve);
    if (r->given.pressed_sides) {
        assert_int_equal(
            condense_fem_set_pressure(r->b.fem, 0, pressure + r->change[CONDENSE_FEM_PRESSURE]), 0);
    }
    assert_int_equal(
        condense_fem_set_activation(r->b.fem, 0, activation + r->change[CONDENSE_FEM_ACTIVATION]),
        0);
}

static void solve_once(run *r, int solve) {
    block *b = &r->b;
    const experiment *e = &r->given;
    const double h = e->h * (e->uneven ? 1 + 0.3 * sin(solve) : 1), share = share_at(r, solve);
    for (int k = 0; k < b->count * b->d; k++) {
        b->targets[k] = b->rest[k] + 0.02 * share * share + moved(r, INPUT_TARGETS, k);
    }
    if (e->release > 0 && solve == e->release) {
        memset(b->pinned, 0, b->count);
    }
    block_install(b);
    run_set_levels(r, solve);
    if (r->cuts) {
        *r->cuts = solve % 3 == 1;
    }
    solver_stats stats = {.size = sizeof stats};
    if (h > 0 ? solver_step(b->solver, h, b->x, r->v, &stats.status)
              : solver_equilibrate(b->solver, b->x, &stats.status)) {
        fail_msg("%s: %s", e->name, solver_message(b->solver));
    }
    assert_int_equal(solver_get_stats(b->solver, &stats), SOLVER_OK);
    assert_true(!r->cuts || !*r->cuts || stats.parts >= 3);
    r->most_contacts = stats.contacts > r->most_contacts ? stats.contacts : r->most_contacts;
}

run run_forward(const experiment *e, int input, double change) {
    run r = {.given = *e};
    r.change[input] = change;
    set_up(&r);
    for (int solve = 0; solve < e->solves; solve++) {
        solve_once(&r, solve);
        for (int k = 0; k < r.b.count * r.b.d; k++) {
            r.loss += (pattern(WEIGHTS_X, k) * r.b.x[k] + 0.1 * pattern(WEIGHTS_V, k) * r.v[k]) *
                      (solve % 7 == 0 || solve == e->solves - 1);
        }
    }
    return r;
}

static void reverse_terms(const run *r, double slopes[INPUT_COUNT]) {
    for (int constant = 0; constant < CONDENSE_FEM_CONSTANT_COUNT; constant++) {
        assert_int_equal(condense_fem_reverse(r->b.fem, r->b.solver, constant, &slopes[constant]),
                         0);
    }
    if (r->given.has_spring) {
        assert_int_equal(solver_reverse_parameters(r->b.solver, r->spring_id, 0, 2,
                                                   &slopes[INPUT_SPRING_STIFFNESS]),
                         SOLVER_OK);
    }
}

void run_backward(const run *r, double slopes[INPUT_COUNT]) {
    const block *b = &r->b;
    const int n = b->count * b->d;
    double *room = calloc(5 * (size_t)n, sizeof *room), gravity[3] = {0};
    memset(slopes, 0, INPUT_COUNT * sizeof *slopes);
    const solver_adjoint adjoint = {.size = sizeof adjoint,
                                    .x = room,
                                    .v = room + n,
                                    .forces = room + 2 * n,
                                    .targets = room + 3 * n,
                                    .masses = room + 4 * n,
                                    .gravity = gravity,
                                    .friction = &slopes[INPUT_FRICTION]};
    assert_int_equal(solver_recorded(b->solver), r->given.solves);
    for (int solve = r->given.solves - 1; solve >= 0; solve--) {
        for (int k = 0; (solve % 7 == 0 || solve == r->given.solves - 1) && k < n; k++) {
            adjoint.x[k] += pattern(WEIGHTS_X, k);
            adjoint.v[k] += 0.1 * pattern(WEIGHTS_V, k);
        }
        solver_status status;
        run_set_levels(r, solve);
        if (solver_reverse(b->solver, &adjoint, &status)) {
            fail_msg("%s: %s", r->given.name, solver_message(b->solver));
        }
        assert_int_equal(status, SOLVER_CONVERGED);
        reverse_terms(r, slopes);
    }
    slopes[INPUT_X] = along(r, INPUT_X, n, adjoint.x);
    slopes[INPUT_V] = along(r, INPUT_V, n, adjoint.v);
    slopes[INPUT_FORCES] = along(r, INPUT_FORCES, n, adjoint.forces);
    slopes[INPUT_TARGETS] = along(r, INPUT_TARGETS, n, adjoint.targets);
    slopes[INPUT_MASSES] = along(r, INPUT_MASSES, b->count, adjoint.masses);
    slopes[INPUT_GRAVITY] = along(r, INPUT_GRAVITY, b->d, gravity);
    assert_int_equal(condense_fem_reverse_density(b->fem, adjoint.masses, r->given.gravity,
                                                  adjoint.forces, &slopes[INPUT_DENSITY]),
                     0);
    free(room);
}

void run_destroy(run *r) {
    block_destroy(&r->b);
    free(r->v);
    free(r->cuts);
    free(r->masses);
}

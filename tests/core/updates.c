// Each back-end's update against its formula in dense algebra. One iteration with no acceleration
// and no line search shows the update.
#include "core/reference.h"
#include "core/suites.h"
#include "core/terms.h"
#include <condense/experimental.h>

static const double time_step = 0.05;

static problem *bare_block(int d) {
    problem *p = problem_grid(d, (int[]){4, 2, 1}, (double[]){1, 0.5, 0.3});
    problem_pin_side(p, 0, 0, ALL_AXES);
    problem_scatter(p, p->rest, 0.02);
    problem_scatter(p, p->forces, 20);
    problem_fill(p, 1, (condense_fem_material[]){rubber(1e6)}, NULL);
    memcpy(p->predicted, p->rest, p->size * sizeof *p->rest);
    p->h = time_step;
    return p;
}

static problem *block_with_rollers(int d) {
    problem *p = bare_block(d);
    p->pins[2] |= SOLVER_AXIS_Y;
    p->pins[p->n - 1] |= d > 1 ? SOLVER_AXIS_X | SOLVER_AXIS_Z : 0;
    return p;
}

static double *hessian_at(const problem *p, const double *x, double *g) {
    double *H = numbers(p->size * p->size);
    reference_energy(p, x, g, H);
    return H;
}

// The free axes of vertex i, and those of the others.
typedef struct {
    int own_count, other_count;
    int own[3], *others;
} partition;

static partition split(const problem *p, int i) {
    partition s = {.others = scratch(p->size, sizeof(int))};
    for (int k = 0; k < p->size; k++) {
        if (!is_pinned(p, k)) {
            *(k / p->d == i ? &s.own[s.own_count++] : &s.others[s.other_count++]) = k;
        }
    }
    return s;
}

// W = [I 0; 0 U_i], a whole vector for each of its columns, where H0_CC U_i = -H0_Ci.
static double *subspace_of(const problem *p, partition s, const double *H0, double noise) {
    const int n = p->size, c = s.other_count, f = s.own_count;
    double *A = numbers(c * c), *U = numbers(c * f), *W = numbers(2 * f * n);
    for (int k = 0; k < c * c; k++) {
        A[k] = H0[s.others[k / c] * n + s.others[k % c]];
    }
    for (int k = 0; k < c * f; k++) {
        U[k] = -H0[s.others[k / f] * n + s.own[k % f]];
    }
    expect(gauss_solve(c, A, f, U));
    for (int a = 0; a < f; a++) {
        W[a * n + s.own[a]] = 1;
        for (int k = 0; k < c; k++) {
            W[(f + a) * n + s.others[k]] = U[k * f + a] + noise;
        }
    }
    return W;
}

// For cc, vertex i's move and the subspace's amplitude come from the 2d x 2d system
// [H_ii B; B' K] = W' H W. For jgs2 its diagonal blocks are added, and cd keeps the first.
static void add_vertex_update(const problem *p, solver_method method, partition s, const double *W,
                              const double *H, const double *g, double *dx) {
    const int n = p->size, f = s.own_count, order = method == SOLVER_CC ? 2 * f : f;
    const int columns = method == SOLVER_CD ? f : 2 * f;
    double A[36] = {0}, b[6] = {0};
    for (int row = 0; row < columns; row++) {
        for (int k = 0; k < n; k++) {
            b[row % order] -= W[row * n + k] * g[k];
        }
        for (int column = row - row % order; column < row - row % order + order; column++) {
            for (int k = 0; k < n * n; k++) {
                A[row % order * order + column % order] +=
                    W[row * n + k / n] * H[k] * W[column * n + k % n];
            }
        }
    }
    expect(gauss_solve(order, A, 1, b));
    for (int a = 0; a < f; a++) {
        dx[s.own[a]] = b[a];
    }
}

// The update at p->x, with the basis built at `pose`.
static double *dense_update(const problem *p, solver_method method, const double *pose,
                            double noise) {
    double *g = numbers(p->size), *dx = numbers(p->size);
    const double *H = hessian_at(p, p->x, g), *H0 = hessian_at(p, pose, NULL);
    for (int i = 0; i < p->n; i++) {
        const partition s = split(p, i);
        add_vertex_update(p, method, s, subspace_of(p, s, H0, noise), H, g, dx);
    }
    return dx;
}

static void open_plain(problem *p, solver_options o) {
    o.no_acceleration = o.no_line_search = 1;
    o.precision = SOLVER_PRECISION_DOUBLE;
    problem_open(p, o);
}

static double *first_move(problem *p) {
    const double *start = copy_of(p->size, p->x);
    witness *w = witness_attach(p, 1);
    problem_minimize(p, time_step);
    expect_equal(p->stats.iterations, 1);
    for (int k = 0; k < p->size; k++) {
        w->x[k] -= start[k];
    }
    return w->x;
}

static double move_error(problem *p, const double *expected) {
    return distance(p->size, first_move(p), expected) / distance(p->size, expected, NULL);
}

static void newton_and_jacobi_updates_equal_dense_solves(void) {
    for (int d = 1; d <= 3; d++) {
        describe("%dD", d);
        problem *p = block_with_rollers(d);
        double *step = numbers(p->size);
        open_plain(p, (solver_options){.method = SOLVER_NEWTON});
        problem_scatter(p, p->x, 0.005);
        expect(reference_newton_step(p, p->x, step));
        expect_at_most(move_error(p, step), 1e-10);
        open_plain(p, (solver_options){.method = SOLVER_CD, .sweep = SOLVER_SWEEP_JACOBI});
        problem_scatter(p, p->x, 0.005);
        expect_at_most(move_error(p, dense_update(p, SOLVER_CD, p->rest, 0)), 1e-10);
    }
}

// Each round makes the moves that solve their vertex's equation as things then stand. A sweep whose
// colours share no element is used up that way, and no round holds two coupled vertices.
static void gauss_seidel_never_moves_coupled_vertices_together(void) {
    for (int d = 1; d <= 3; d++) {
        describe("%dD", d);
        problem *p = block_with_rollers(d);
        p->terms[0] = truss(p, 1e5);
        problem_add_term(p, ties(p, 2, 1, (int[]){1, p->n - 2}, 1e6));
        open_plain(p, (solver_options){.method = SOLVER_CD});
        const double *dx = first_move(p), *H = hessian_at(p, p->rest, NULL);
        const double tolerance = 1e-9 * distance(p->size, dx, NULL);
        double *left = copy_of(p->size, dx);
        memcpy(p->x, p->rest, p->size * sizeof *p->x);
        for (int round = 0; round < p->n && distance(p->size, left, NULL) > 0; round++) {
            const double *jacobi = dense_update(p, SOLVER_CD, p->rest, 0);
            bool *moves = scratch(p->n, sizeof *moves);
            for (int v = 0; v < p->n; v++) {
                moves[v] = distance(d, left + d * v, NULL) > 0 &&
                           distance(d, left + d * v, jacobi + d * v) <= tolerance;
            }
            for (int k = 0; k < p->size; k++) {
                for (int j = 0; moves[k / d] && j < k - k % d; j++) {
                    expect(!moves[j / d] || H[k * p->size + j] == 0);
                }
                p->x[k] += moves[k / d] ? dx[k] : 0;
                left[k] = moves[k / d] ? 0 : left[k];
            }
        }
        expect_equal(distance(p->size, left, NULL), 0);
    }
}

static void explicit_updates_equal_block_solves_away_from_the_basis_pose(void) {
    for (int k = 0; k < 12; k++) {
        const solver_method method = k % 2 ? SOLVER_JGS2 : SOLVER_CC;
        const double noise = k % 4 < 2 ? 0 : 0.01;
        problem *p = block_with_rollers(k / 4 + 1);
        describe("%dD, method %d, noise %g", p->d, method, noise);
        open_plain(p, (solver_options){.method = method,
                                       .basis_form = SOLVER_BASIS_EXPLICIT,
                                       .basis_policy = SOLVER_POLICY_FIXED});
        expect_ok(p, solver_set_basis_noise(p->solver, noise));
        problem_prepare(p, time_step);
        problem_scatter(p, p->x, 0.01);
        expect_at_most(move_error(p, dense_update(p, method, p->rest, noise)), 1e-9);
    }
}

// Where only vertex i has left the basis pose, the rest of the body is as it was, so the implicit
// blocks of that vertex are exact too. The floor is a term that feels a translation.
static void implicit_update_is_exact_for_a_vertex_that_has_moved_alone(void) {
    for (int k = 0; k < 12; k++) {
        const solver_method method = k % 2 ? SOLVER_JGS2 : SOLVER_CC;
        const bool packed = k / 2 % 2;
        problem *p = block_with_rollers(k / 4 + 1);
        const int d = p->d;
        problem_add_term(p, penalty_floor(p, -0.025, 1e6));
        for (int v = 1; v < 5; v++) {
            describe("%dD, method %d, packed %d, vertex %d", d, method, packed, v);
            problem_open(p, (solver_options){.method = method,
                                             .basis_policy = SOLVER_POLICY_FIXED,
                                             .block_refresh = SOLVER_BLOCKS_EACH_ITERATION,
                                             .precision = packed ? 0 : SOLVER_PRECISION_DOUBLE,
                                             .no_acceleration = 1,
                                             .no_line_search = 1});
            problem_prepare(p, time_step);
            for (int axis = d * v; axis < d * v + d; axis++) {
                p->x[axis] -= is_pinned(p, axis) ? 0 : 0.05;
            }
            const double *expected = dense_update(p, method, p->rest, 0) + d * v;
            expect_at_most(distance(d, first_move(p) + d * v, expected),
                           (packed ? 1e-2 : 1e-5) * distance(d, expected, NULL));
        }
    }
}

// Every method, form and time of refreshing, with the basis built at rest and the body then turned.
static void expect_exact_updates(problem *p, double angle) {
    double rotation[9], *turned = copy_of(p->size, p->rest);
    rotation_by(p->d, angle, rotation);
    move_rigidly(p, rotation, angle, turned);
    memcpy(p->targets, turned, p->size * sizeof *turned);
    memcpy(p->predicted, turned, p->size * sizeof *turned);
    memcpy(p->x, turned, p->size * sizeof *turned);
    const double *expected[] = {dense_update(p, SOLVER_CC, turned, 0),
                                dense_update(p, SOLVER_JGS2, turned, 0)};
    for (int k = 0; k < 12; k++) {
        const solver_options o = {.method = k % 2 ? SOLVER_JGS2 : SOLVER_CC,
                                  .basis_form = k / 2 % 2,
                                  .basis_policy = SOLVER_POLICY_COROTATED,
                                  .block_refresh = k / 4 + 1};
        describe("%dD, method %d, form %d, refresh %d", p->d, o.method, o.basis_form,
                 o.block_refresh);
        open_plain(p, o);
        problem_prepare(p, time_step);
        memcpy(p->x, turned, p->size * sizeof *turned);
        expect_at_most(move_error(p, expected[k % 2]), angle == 0 ? 1e-9 : 1e-4);
        expect_equal(p->stats.factorizations, 0);
    }
}

static void both_forms_give_the_exact_update_at_the_basis_pose(void) {
    for (int d = 1; d <= 3; d++) {
        expect_exact_updates(block_with_rollers(d), 0);
    }
}

static void both_forms_give_the_exact_update_under_rigid_motion(void) {
    for (int d = 1; d <= 3; d++) {
        expect_exact_updates(bare_block(d), 2.2);
    }
}

static void vertex_without_free_neighbours_moves_as_in_descent(void) {
    problem *p = bare_block(3);
    for (int v = 0; v < p->n; v++) {
        p->pins[v] = v == 1 || v == p->n - 1 ? 0 : ALL_AXES;
    }
    problem_scatter(p, p->forces, 20);
    for (int k = 0; k < 4; k++) {
        describe("case %d", k);
        open_plain(p, (solver_options){.method = k % 2 ? SOLVER_JGS2 : SOLVER_CC,
                                       .basis_form = k / 2,
                                       .block_refresh = SOLVER_BLOCKS_EACH_ITERATION});
        expect_at_most(move_error(p, dense_update(p, SOLVER_CD, p->rest, 0)), 1e-9);
    }
}

static void expect_quadratic_solved(int d, double h, double angle, solver_options o, int most) {
    problem *p = bare_block(d);
    p->terms[0] = truss(p, 1e5);
    problem_open(p, o);
    problem_prepare(p, h);
    double *rotation = data_of(p, 0)->rotation;
    rotation_by(d, angle, rotation);
    move_rigidly(p, rotation, angle, p->x);
    move_rigidly(p, rotation, angle, p->targets);
    problem_send(p);
    memcpy(p->predicted, p->x, p->size * sizeof *p->x);
    expect_equal(h > 0 ? problem_minimize(p, h) : problem_solve(p, h), SOLVER_CONVERGED);
    expect_between(p->stats.iterations, 1, most);
    expect_at_most(reference_residuals(p).relative, 1e-5);
    expect(h == 0 || p->stats.factorizations == 0);
}

static void one_cc_iteration_solves_a_quadratic_even_when_turned(void) {
    for (int k = 0; k < 12; k++) {
        const int d = k / 4 + 1;
        const double h = k % 2 ? time_step : 0, angle = k / 2 % 2 ? 2.2 : 0;
        describe("%dD, h %g, angle %g", d, h, angle);
        describe_backend("double");
        expect_quadratic_solved(d, h, angle, (solver_options){.precision = SOLVER_PRECISION_DOUBLE},
                                1);
        describe_backend("explicit");
        expect_quadratic_solved(d, h, angle, (solver_options){.basis_form = SOLVER_BASIS_EXPLICIT},
                                1);
        describe_backend("packed");
        expect_quadratic_solved(d, h, angle, (solver_options){0}, 3);
    }
}

static void expect_minimiser(problem *p, solver_options o) {
    describe("%dD, acceleration %d, form %d, policy %d, refresh %d, precision %d", p->d,
             !o.no_acceleration, o.basis_form, o.basis_policy, o.block_refresh, o.precision);
    o.tolerance = 1e-7;
    o.rebuild_interval = 1;
    problem_open(p, o);
    expect_equal(problem_solve(p, 0.01), SOLVER_CONVERGED);
    expect_solves(p, 0.01);
}

static void every_combination_of_options_reaches_the_minimiser(void) {
    for (int d = 1; d <= 3; d++) {
        problem *p = block_with_rollers(d);
        solver_options o;
        p->gravity[d - 1] = -100;
        for (int b = 0; backend(b, &o); b++) {
            const bool has_basis = o.method == SOLVER_CC || o.method == SOLVER_JGS2;
            for (int k = 0; k < (has_basis ? 48 : 2); k++) {
                o.no_acceleration = k % 2;
                o.basis_form = k / 2 % 2;
                o.basis_policy = k / 4 % 4;
                o.block_refresh = k / 16 + 1;
                o.precision = k / 4 % 2;
                expect_minimiser(p, o);
            }
        }
    }
}

int run_update_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(newton_and_jacobi_updates_equal_dense_solves),
        TEST(gauss_seidel_never_moves_coupled_vertices_together),
        TEST(explicit_updates_equal_block_solves_away_from_the_basis_pose),
        TEST(implicit_update_is_exact_for_a_vertex_that_has_moved_alone),
        TEST(both_forms_give_the_exact_update_at_the_basis_pose),
        TEST(both_forms_give_the_exact_update_under_rigid_motion),
        TEST(vertex_without_free_neighbours_moves_as_in_descent),
        TEST(one_cc_iteration_solves_a_quadratic_even_when_turned),
        TEST(every_combination_of_options_reaches_the_minimiser),
    };
    return cmocka_run_group_tests_name("updates", tests, NULL, NULL);
}

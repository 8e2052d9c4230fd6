// Gradients through a host's own terms, contacts and history.
#include "core/terms.h"
#include "gradient/reversing.h"

// ---- Parameters ----

static const double WIDTH = 1e-3;
enum { ANCHOR, ROOT, WELL_PARAMETERS };

// With u = x - anchor - sqrt(root), the force is u (1 + (u / WIDTH)^2).
static int well(void *user, const solver_batch *batch) {
    (void)user;
    for (size_t e = 0; e < (size_t)batch->count; e++) {
        const double *own = batch->parameters + WELL_PARAMETERS * e;
        const double u = batch->x[e] - own[ANCHOR] - sqrt(own[ROOT]), s = u * u / (WIDTH * WIDTH);
        batch->energy[e] = u * u * (0.5 + s / 4);
        batch->gradient[e] = u * (1 + s);
        if (batch->hessian) {
            batch->hessian[e] = 1 + 3 * s;
        }
    }
    return 0;
}

static problem *settle_in_wells(int count, const double *parameters, unsigned flags) {
    problem *p = problem_empty(1, count);
    int *stencils = scratch(count, sizeof *stencils);
    for (int v = 0; v < count; v++) {
        const double *own = parameters + WELL_PARAMETERS * (size_t)v;
        stencils[v] = v;
        p->rest[v] = own[ANCHOR] + sqrt(own[ROOT]);
        p->forces[v] = 2 * WIDTH;
    }
    problem_add_term(p, (solver_term){sizeof(solver_term), 1, count, stencils, well, NULL, flags,
                                      WELL_PARAMETERS, .parameters = parameters});
    problem_record(p, (solver_options){.tolerance = 1e-8});
    expect_equal(problem_solve(p, 0), SOLVER_CONVERGED);
    problem_reverse_all(p);
    return p;
}

// A bead follows its well one to one, though an anchor's size says nothing of the well's width.
static void parameters_of_any_size_get_their_own_steps(void) {
    const double parameters[] = {1000, 4, 0, 1, 1e-20, 9, 1e-200, 1, -30, 1e-6, 1e-9, 0.25};
    const unsigned layouts[] = {0, SOLVER_TERM_WHOLE, SOLVER_TERM_THREAD_SAFE};
    for (int k = 0; k < COUNT(layouts); k++) {
        const problem *p = settle_in_wells(COUNT(parameters) / 2, parameters, layouts[k]);
        double gradient[COUNT(parameters)] = {0};
        expect_ok(p, solver_reverse_parameters(p->solver, p->ids[0], 0, 2, gradient));
        for (int j = 0; j < COUNT(parameters); j++) {
            const double slope = j % 2 == ANCHOR ? 1 : 0.5 / sqrt(parameters[j]);
            describe("flags %u, parameter %d", layouts[k], j);
            expect_between(gradient[j] / (weight_at(j / 2) * slope), 1 - 1e-5, 1 + 1e-5);
        }
    }
}

static void a_parameter_at_the_end_of_its_range_is_refused(void) {
    const problem *p = settle_in_wells(2, (double[]){0, 1, 0, 0}, 0);
    double gradient[2] = {0};
    expect_error(p, solver_reverse_parameters(p->solver, p->ids[0], ROOT, 1, gradient),
                 SOLVER_NOT_FINITE, "term 0, element 1");
    expect_equal(distance(2, gradient, NULL), 0);
}

static void a_removed_element_has_no_gradient(void) {
    problem *p = problem_empty(1, 1);
    p->masses[0] = 1;
    problem_add_term(p, ties(p, 1, 3, (int[]){0, 0, 0}, 100));
    problem_record(p, (solver_options){0});
    const solver_edit cut = {sizeof cut, 1, .remove = 1, .elements = (int[]){1}};
    expect_ok(p, solver_edit_term(p->solver, p->ids[0], &cut));
    problem_solve(p, 0);
    problem_reverse_all(p);
    double gradient[3] = {0};
    expect_ok(p, solver_reverse_parameters(p->solver, p->ids[0], 0, 1, gradient));
    expect_at_most(distance(3, gradient, (double[]){weight_at(0) / 2, 0, weight_at(0) / 2}), 1e-8);
}

// The forces are round-off, which ever shorter steps would magnify.
static void the_moduli_of_a_body_at_rest_do_not_matter(void) {
    problem *p = problem_bare_beam(3);
    const condense_fem_material materials[] = {rubber(1e6), rubber(2e6)};
    int *material_of = scratch(p->element_count, sizeof *material_of);
    material_of[0] = 1;
    problem_fill(p, 2, materials, material_of);
    memset(p->gravity, 0, sizeof p->gravity);
    problem_record(p, (solver_options){0});
    problem_solve(p, 0);
    problem_reverse_all(p);
    const solver_term *solid = p->terms;
    const int mu = solid->parameter_count - 2;
    double *gradient = numbers(solid->count);
    expect_ok(p, solver_reverse_parameters(p->solver, p->ids[0], mu, 1, gradient));
    expect_at_most(solid->parameters[mu] * distance(solid->count, gradient, NULL), 1e-9);
}

// ---- Whole runs ----

typedef void scenario(problem *p);

static void run_from(problem *p, solver_options o, scenario *run, const double *change,
                     double share) {
    problem_record(p, o);
    for (int k = 0; k < p->size; k++) {
        p->x[k] += share * change[k];
        p->v[k] += share * change[p->size + k];
    }
    run(p);
}

static void expect_slope_for_the_start(problem *p, solver_integrator integrator, scenario *run) {
    const solver_options o = {.integrator = integrator, .tolerance = 1e-11};
    const double step = 1e-6;
    double *change = numbers(2 * p->size), slope = 0;
    describe("integrator %d", integrator);
    problem_scatter(p, change, 0.1);
    problem_scatter(p, change + p->size, 1);
    run_from(p, o, run, change, 0);
    const solver_adjoint adjoint = problem_reverse_all(p);
    for (int k = 0; k < p->size; k++) {
        slope += adjoint.x[k] * change[k] + adjoint.v[k] * change[p->size + k];
    }
    run_from(p, o, run, change, step);
    const double ahead = problem_loss(p);
    run_from(p, o, run, change, -step);
    expect_between(slope * 2 * step / (ahead - problem_loss(p)), 1 - 1e-4, 1 + 1e-4);
}

// The bead 2 lands on the bar 0 1 and slides, while the bead 3 falls by itself on a spring. The bar
// is moved after two steps, so that it has no past where the others have.
static void land_on_a_bar(problem *p) {
    size_t loaded = 0;
    p->v[4] += 2;
    for (int step = 0; step < 50; step++) {
        const solver_contact touch = {sizeof touch,   3,
                                      {2, 0, 1},      {1, -0.3, -0.7},
                                      {0, 1},         p->x[5] - 0.3 * p->x[1] - 0.7 * p->x[3],
                                      .friction = 0.4};
        p->v[0] += step == 2 ? 0.1 : 0;
        expect_ok(p, solver_set_contacts(p->solver, 1, &touch));
        expect_equal(problem_solve(p, 0.02), SOLVER_CONVERGED);
        loaded += p->stats.contacts;
    }
    expect_at_least(loaded, 20);
}

static void given_contacts_join_bodies(void) {
    problem *p = problem_empty(2, 4);
    memcpy(p->rest, (double[]){0, 0, 1, 0, 0.7, 0.05, 3, 3}, sizeof(double[8]));
    memcpy(p->masses, (double[]){1, 2, 0.5, 1}, sizeof(double[4]));
    p->gravity[1] = -10;
    problem_add_term(p, ties(p, 1, 3, (int[]){0, 1, 3}, 900));
    problem_add_term(p, ties(p, 2, 1, (int[]){0, 1}, 300));
    for (solver_integrator k = SOLVER_BACKWARD_EULER; k <= SOLVER_NEWMARK; k++) {
        expect_slope_for_the_start(p, k, land_on_a_bar);
    }
}

static void swing_from_a_history(problem *p) {
    double *x = copy_of(p->size, p->rest), *v = numbers(p->size);
    x[p->size - 1] += 1e-3;
    v[p->size - 1] = -0.05;
    expect_ok(p, solver_set_history(p->solver, 0.015, x, v));
    for (int step = 0; step < 4; step++) {
        problem_solve(p, 0.01);
    }
}

// It settles, swings under another load and other masses, and is then set down again.
static void mix_statics_and_steps(problem *p) {
    for (int solve = 0; solve < 8; solve++) {
        p->gravity[0] = solve < 4 ? 0 : 5;
        p->masses[1] = solve < 4 ? 1 : 3;
        problem_send(p);
        problem_solve(p, solve == 2 ? 0 : 0.02);
    }
}

static void histories_and_static_solves_are_followed(void) {
    problem *p = problem_cube(2, 2, rubber(1e5));
    p->gravity[1] = -10;
    problem_add_term(p, ties(p, 1, 2, (int[]){0, 2}, 1e5));
    for (solver_integrator k = SOLVER_BDF2; k <= SOLVER_NEWMARK; k++) {
        expect_slope_for_the_start(p, k, swing_from_a_history);
        expect_slope_for_the_start(p, k, mix_statics_and_steps);
    }
}

// ---- The handle ----

static void a_run_goes_on_after_it_has_been_reversed(void) {
    problem *p = problem_beam(2, rubber(1e6));
    const double *plain = NULL;
    for (int reverses = 0; reverses < 2; reverses++) {
        problem_record(p, (solver_options){.integrator = SOLVER_BDF2, .tolerance = 1e-10});
        for (int step = 0; step < 9; step++) {
            problem_solve(p, 0.02);
            if (reverses && step == 4) {
                const solver_adjoint adjoint = problem_adjoint(p);
                expect_ok(p, problem_try_reverse(p, &adjoint));
                expect_ok(p, problem_try_reverse(p, &adjoint));
            }
        }
        expect_equal(solver_recorded(p->solver), reverses ? 4 : 9);
        plain = plain ? plain : copy_of(p->size, p->x);
    }
    expect_at_most(distance(p->size, p->x, plain), 1e-9);
}

static void threads_change_no_bit(void) {
    condense_fem_material damped = rubber(1e6);
    damped.damping = 0.01;
    problem *p = problem_cube(2, 40, damped);
    const int count = p->terms[0].count;
    const double *first[2] = {0};
    p->gravity[0] = 10;
    problem_pin_side(p, 1, 0, ALL_AXES);
    for (int threads = 1; threads <= 3; threads += 2) {
        problem_record(p, (solver_options){.threads = threads});
        problem_solve(p, 0.02);
        problem_solve(p, 0.02);
        const solver_adjoint adjoint = problem_reverse_all(p);
        double *gradient = numbers(count);
        expect_ok(p, solver_reverse_parameters(p->solver, p->ids[0], 0, 1, gradient));
        first[0] = first[0] ? first[0] : adjoint.x;
        first[1] = first[1] ? first[1] : gradient;
        expect(identical(p->size, adjoint.x, first[0]) && identical(count, gradient, first[1]));
        expect(gradient[count - 1] != 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(parameters_of_any_size_get_their_own_steps),
                                       TEST(a_parameter_at_the_end_of_its_range_is_refused),
                                       TEST(a_removed_element_has_no_gradient),
                                       TEST(the_moduli_of_a_body_at_rest_do_not_matter),
                                       TEST(given_contacts_join_bodies),
                                       TEST(histories_and_static_solves_are_followed),
                                       TEST(a_run_goes_on_after_it_has_been_reversed),
                                       TEST(threads_change_no_bit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Products and solves with the true Hessian, and terms that take all their elements at once.
#include "core/reference.h"
#include "core/suites.h"
#include "core/terms.h"

static double *random_vector(const problem *p) {
    double *vector = numbers(p->size);
    for (int k = 0; k < p->size; k++) {
        vector[k] = random_between(-1, 1);
    }
    return vector;
}

static double *dense_product(problem *p, double h, const double *vector) {
    double *H = numbers(p->size * p->size), *product = numbers(p->size);
    p->h = h;
    reference_energy(p, p->x, NULL, H);
    for (int k = 0; k < p->size * p->size; k++) {
        product[k / p->size] += H[k] * vector[k % p->size];
    }
    return product;
}

static double free_norm(const problem *p, const double *a, const double *b) {
    double norm = 0;
    for (int k = 0; k < p->size; k++) {
        norm = hypot(norm, is_pinned(p, k) ? 0 : a[k] - (b ? b[k] : 0));
    }
    return norm;
}

static void product_is_that_of_the_dense_hessian(void) {
    solver_options o;
    for (int b = 0; backend(b / 6, &o); b++) {
        problem *p = problem_beam(b % 3 + 1, rubber(1e6));
        const double h = b % 2 ? 0.01 : 0;
        describe("%dD, h %g", p->d, h);
        problem_open(p, o);
        problem_scatter(p, p->x, 0.01);
        for (int call = 0; call < 2; call++) {
            double *vector = random_vector(p);
            const double *wanted = dense_product(p, h, vector);
            expect_ok(p, solver_multiply_hessian(p->solver, h, call ? NULL : p->x, vector, vector));
            expect_at_most(distance(p->size, vector, wanted),
                           1e-13 * distance(p->size, wanted, NULL));
        }
    }
}

// From the basis of a pose that it has long left, and at a pose where the Hessian is indefinite.
static void solve_meets_its_tolerance_with_any_back_end(void) {
    solver_options o;
    for (int b = 0; backend(b / 4, &o); b++) {
        problem *p = problem_beam(3, rubber(1e6));
        const bool indefinite = b % 2;
        const double h = b / 2 % 2 ? 0.05 : 0;
        describe("indefinite %d, h %g", indefinite, h);
        problem_open(p, o);
        problem_prepare(p, h);
        for (int v = 0; v < p->n; v++) {
            p->x[3 * v + 2] += 0.05 * pow(p->x[3 * v], 2);
            p->x[3 * v] *= indefinite ? 0.8 : 1.02;
        }
        p->h = h;
        expect(reference_newton_step(p, p->x, numbers(p->size)) != indefinite);
        for (int call = 0; call < 2; call++) {
            const double *forces = random_vector(p);
            double *solution = numbers(p->size);
            solver_status status = SOLVER_UNFINISHED;
            expect_ok(p, solver_solve_hessian(p->solver, h, call ? NULL : p->x, forces, 1e-8,
                                              solution, &status));
            expect_equal(status, SOLVER_CONVERGED);
            expect_at_most(free_norm(p, dense_product(p, h, solution), forces),
                           1.01e-8 * free_norm(p, forces, NULL));
            expect(solution[0] == 0 && solution[1] == 0);
        }
        expect(problem_solve(p, 0.01) == SOLVER_CONVERGED);
    }
}

static void solve_says_when_it_falls_short(void) {
    problem *p = problem_beam(3, rubber(1e6));
    double *solution = numbers(p->size);
    const double *forces = random_vector(p);
    solver_status status;
    problem_open(p, (solver_options){0});
    expect_ok(p, solver_solve_hessian(p->solver, 0, p->x, forces, 1e-18, solution, &status));
    expect_equal(status, SOLVER_PRECISION_LIMIT);
    problem_configure(p, (solver_options){.max_iterations = 1});
    expect_ok(p, solver_solve_hessian(p->solver, 0, p->x, forces, 1e-10, solution, &status));
    expect_equal(status, SOLVER_ITERATION_LIMIT);
    expect_ok(p,
              solver_solve_hessian(p->solver, 0, NULL, numbers(p->size), 1e-10, solution, &status));
    expect(status == SOLVER_CONVERGED && distance(p->size, solution, NULL) == 0);
}

static void hessian_that_is_gone_cannot_be_used_again(void) {
    problem *p = problem_beam(3, rubber(1e6));
    double *vector = random_vector(p);
    solver_status status;
    problem_open(p, (solver_options){0});
    expect_error(p, solver_multiply_hessian(p->solver, 0, NULL, vector, vector),
                 SOLVER_BAD_ARGUMENT, "no Hessian");
    expect_ok(p, solver_multiply_hessian(p->solver, 0, p->x, vector, vector));
    expect_error(p, solver_multiply_hessian(p->solver, 0.1, NULL, vector, vector),
                 SOLVER_BAD_ARGUMENT, "no Hessian");
    expect_error(p, solver_solve_hessian(p->solver, 0, NULL, vector, 0, vector, &status),
                 SOLVER_BAD_ARGUMENT, "tolerance");
    problem_send(p);
    expect_error(p, solver_multiply_hessian(p->solver, 0, NULL, vector, vector),
                 SOLVER_BAD_ARGUMENT, "no Hessian");
}

typedef struct {
    solver_term inner;
    int partial_calls, calls;
} whole_watch;

static int expect_whole(void *user, const solver_batch *batch) {
    whole_watch *watch = user;
    watch->calls++;
    for (int e = 0; e < batch->count; e++) {
        watch->partial_calls += batch->count != watch->inner.count || batch->elements[e] != e;
    }
    return watch->inner.evaluate(watch->inner.user, batch);
}

static void whole_term_gets_all_its_elements_in_each_call(void) {
    solver_options o;
    for (int b = 0; backend(b, &o); b++) {
        problem *p = problem_beam(3, rubber(1e5));
        whole_watch watch = {.inner = truss(p, 1e4)};
        solver_term whole = watch.inner;
        whole.flags |= SOLVER_TERM_WHOLE;
        whole.evaluate = expect_whole;
        whole.user = &watch;
        problem_add_term(p, whole);
        problem_open(p, o);
        double gradient_error, hessian_error;
        problem_scatter(p, p->x, 0.01);
        expect_ok(p, solver_check_term(p->solver, 1, p->x, &gradient_error, &hessian_error));
        expect_at_most(fmax(gradient_error, hessian_error), 1e-6);
        problem_solve(p, 0.01);
        expect(watch.calls > 0 && watch.partial_calls == 0);
        expect_solved(p);
        whole.flags |= SOLVER_TERM_PACKED;
        expect_error(p, solver_add_term(p->solver, &whole, NULL), SOLVER_BAD_ARGUMENT,
                     "cannot be packed");
    }
}

int run_hessian_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(product_is_that_of_the_dense_hessian),
        TEST(solve_meets_its_tolerance_with_any_back_end),
        TEST(solve_says_when_it_falls_short),
        TEST(hessian_that_is_gone_cannot_be_used_again),
        TEST(whole_term_gets_all_its_elements_in_each_call),
    };
    return cmocka_run_group_tests_name("Hessian", tests, NULL, NULL);
}

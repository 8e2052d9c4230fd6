// Contacts that follow their vertices, among loose particles that tilt them far in one step.
#include "core/check.h"
#include "core/suites.h"

#include <condense/solver.h>
#include <math.h>

typedef struct {
    int d, split;
    double x[12], v[12], weights[4];
} collision;

static const collision CASES[] = {
    {2, 1, {0.3, 0.01, 1, 0, 0, 0}, {1, -3, 0, 2, 0, -1}, {1, -0.3, -0.7}},
    {3,
     1,
     {0.3, 0.3, 0.01, 0, 0, 0, 1, 0, 0, 0, 1, 0},
     {1, 0.5, -3, 0, 0, -1, 0, 0, 2, 0, 0, 0},
     {1, -0.4, -0.3, -0.3}},
    {3,
     2,
     {-0.5, 0, 0.01, 0.5, 0, 0.01, 0, -0.5, 0, 0, 0.5, 0},
     {1, 1, -4, 1, 0, -1, 0, 0, 2, 0, 0, -1},
     {0.5, 0.5, -0.5, -0.5}}};

static void cross(const double *a, const double *b, double *out) {
    for (int i = 0; i < 3; i++) {
        out[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
    }
}

static void take_step(const collision *c, solver_method method, double *x, double *v) {
    solver_contact contact = {
        sizeof contact, c->d + 1, {0, 1, 2, 3}, .gap = 0.01, .split = c->split};
    solver_handle *solver;
    solver_status status;
    memcpy(contact.weights, c->weights, sizeof contact.weights);
    contact.normal[c->d - 1] = 1;
    expect_equal(solver_create(c->d, c->d + 1, NULL, &solver), SOLVER_OK);
    const solver_options options = {sizeof options, method, .threads = 1, .tolerance = 1e-8};
    expect_equal(solver_set_options(solver, &options), SOLVER_OK);
    expect_equal(solver_set_masses(solver, (double[]){1, 1, 1, 1}), SOLVER_OK);
    expect_equal(solver_set_contacts(solver, 1, &contact), SOLVER_OK);
    expect_equal(solver_step(solver, 0.1, x, v, &status), SOLVER_OK);
    expect_equal(status, SOLVER_CONVERGED);
    solver_destroy(solver);
}

// The features end in one plane. The impulses are square to it, and have no moment.
static void expect_true_contact(const collision *c, const double *x, const double *v) {
    double at[4][3] = {0}, kicks[4][3] = {0}, sides[2][3], normal[3], moment[3] = {0};
    for (int k = 0; k < c->d * (c->d + 1); k++) {
        at[k / c->d][k % c->d] = x[k];
        kicks[k / c->d][k % c->d] = v[k] - c->v[k];
    }
    for (int i = 0; i < 3; i++) {
        sides[0][i] = at[3 - c->split][i] - at[2 - c->split][i];
        sides[1][i] = c->d == 2 ? i == 2 : at[3][i] - at[c->split][i];
    }
    cross(sides[0], sides[1], normal);
    double height = 0;
    for (int i = 0; i < 3; i++) {
        height += normal[i] * (at[0][i] - at[2][i]);
    }
    expect_between(height, -1e-6, 1e-6);
    expect_at_least(fabs(normal[0]), 0.1); // it has tilted
    expect_at_least(kicks[0][c->d - 1], 0.3);
    for (int k = 0; k <= c->d; k++) {
        double product[3];
        cross(kicks[k], normal, product);
        expect_at_most(distance(3, product, NULL), 1e-5);
        cross(at[k], kicks[k], product);
        for (int i = 0; i < 3; i++) {
            moment[i] += product[i];
        }
    }
    expect_at_most(distance(3, moment, NULL), 1e-5);
}

static void contact_acts_where_its_features_end(void) {
    for (int k = 0; k < 4 * COUNT(CASES); k++) {
        const collision *c = &CASES[k / 4];
        double *x = copy_of(12, c->x), *v = copy_of(12, c->v);
        describe("case %d, method %d", k / 4, k % 4);
        take_step(c, k % 4, x, v);
        expect_true_contact(c, x, v);
    }
}

int run_followed_contact_tests(void) {
    const struct CMUnitTest tests[] = {TEST(contact_acts_where_its_features_end)};
    return cmocka_run_group_tests_name("followed contacts", tests, NULL, NULL);
}

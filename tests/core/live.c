// A handle that is edited in place gives the answers of one that is set up afresh.
#include "core/reference.h"
#include "core/suites.h"
#include "core/terms.h"

static const double STEP = 0.02;
enum { SPARE_VERTICES = 40, SPARE_ELEMENTS = 400 };

// The test's own copy of the first term, with a gap where an element has been removed. The problem
// holds the same without gaps, for the reference.
typedef struct {
    problem *p;
    solver_term term;
    int *stencils, *compact_stencils;
    double *parameters, *compact_parameters;
} mirror;

static double *longer(const problem *p, const double *vector) {
    return memcpy(numbers(p->size + 3 * SPARE_VERTICES), vector, p->size * sizeof *vector);
}

// Its two materials give each element moduli of its own, as its last two parameters.
static mirror mirror_of_block(int cells) {
    problem *p = problem_grid(3, (int[]){2 * cells, cells, cells}, (double[]){0.4, 0.2, 0.2});
    int *material_of = scratch(p->element_count, sizeof *material_of);
    material_of[0] = 1;
    problem_fill(p, 2, (condense_fem_material[]){rubber(1e5), rubber(1.1e5)}, material_of);
    problem_pin_side(p, 0, 0, ALL_AXES);
    p->gravity[2] = -9.81;
    double **vectors[] = {&p->rest, &p->masses, &p->forces,   &p->targets,
                          &p->x,    &p->v,      &p->predicted};
    for (int k = 0; k < COUNT(vectors); k++) {
        *vectors[k] = longer(p, *vectors[k]);
    }
    p->pins = memcpy(scratch(p->n + SPARE_VERTICES, 1), p->pins, p->n);
    const solver_term t = p->terms[0];
    const int room = t.count + SPARE_ELEMENTS;
    const mirror m = {p,
                      t,
                      scratch(4 * room, sizeof(int)),
                      scratch(4 * room, sizeof(int)),
                      numbers(room * t.parameter_count),
                      numbers(room * t.parameter_count)};
    memcpy(m.stencils, t.stencils, sizeof(int) * 4 * t.count);
    memcpy(m.parameters, t.parameters, sizeof(double) * t.parameter_count * t.count);
    return m;
}

static void update_reference(const mirror *m) {
    const size_t width = m->term.parameter_count;
    solver_term *t = &m->p->terms[0];
    t->count = 0;
    t->stencils = m->compact_stencils;
    t->parameters = m->compact_parameters;
    for (int e = 0; e < m->term.count; e++) {
        if (m->stencils[4 * e] >= 0) {
            memcpy(m->compact_stencils + 4 * t->count, m->stencils + 4 * e, sizeof(int[4]));
            memcpy(m->compact_parameters + width * t->count++, m->parameters + width * e,
                   width * sizeof(double));
        }
    }
}

static int random_element(const mirror *m) {
    for (;;) {
        const int e = random_below(m->term.count);
        if (m->stencils[4 * e] >= 0) {
            return e;
        }
    }
}

static void send(const mirror *m, solver_edit edit) {
    edit.size = sizeof edit;
    edit.count = 1;
    expect_ok(m->p, solver_edit_term(m->p->solver, m->p->ids[0], &edit));
}

static void stiffen(const mirror *m, int e, double factor) {
    double *own = m->parameters + e * m->term.parameter_count;
    own[m->term.parameter_count - 2] *= factor;
    own[m->term.parameter_count - 1] *= factor;
    send(m, (solver_edit){.elements = &e, .parameters = own});
}

static void take_out(const mirror *m, int e) {
    m->stencils[4 * e] = -1;
    send(m, (solver_edit){.elements = &e, .remove = 1});
}

static void copy_element(mirror *m, int e) {
    const size_t width = m->term.parameter_count, next = m->term.count++;
    memcpy(m->stencils + 4 * next, m->stencils + 4 * e, sizeof(int[4]));
    memcpy(m->parameters + width * next, m->parameters + width * e, width * sizeof(double));
    send(m, (solver_edit){.stencils = m->stencils + 4 * next,
                          .parameters = m->parameters + width * next});
}

// Gives the element a vertex of its own, in place of one of its corners.
static void split_corner(const mirror *m, int e) {
    problem *p = m->p;
    const int old = m->stencils[4 * e], twin = m->stencils[4 * e] = p->n++;
    p->size += 3;
    double *vectors[] = {p->rest, p->targets, p->x, p->v};
    for (int k = 0; k < COUNT(vectors); k++) {
        memcpy(vectors[k] + 3 * twin, vectors[k] + 3 * old, sizeof(double[3]));
    }
    p->masses[twin] = p->masses[old] /= 2;
    expect_ok(p, solver_add_vertices(p->solver, 1));
    send(m, (solver_edit){.elements = &e, .stencils = m->stencils + 4 * e});
    problem_send(p);
}

static void edit_at_random(mirror *m) {
    const int e = random_element(m), kind = random_below(5);
    if (kind < 2) {
        stiffen(m, e, kind ? 30 : 0.1);
    } else if (kind == 2) {
        take_out(m, e);
    } else if (kind == 3) {
        copy_element(m, e);
    } else {
        split_corner(m, e);
    }
}

static void expect_balanced(const mirror *m) {
    update_reference(m);
    expect_equal(problem_solve(m->p, STEP), SOLVER_CONVERGED);
    expect_at_most(reference_residuals(m->p).relative, 1.01e-5);
}

static void random_edits_leave_true_answers(void) {
    solver_options o;
    for (int b = 0; backend(b, &o); b++) {
        mirror m = mirror_of_block(2);
        problem_open(m.p, o);
        for (int step = 0; step < 12; step++) {
            describe("step %d", step);
            for (int k = 0; k < step % 3; k++) {
                edit_at_random(&m);
            }
            expect_balanced(&m);
        }
    }
}

// It is large enough to be refactored in part, and to gain vertices in place.
static void random_edits_of_a_large_body_leave_true_answers_and_a_good_basis(void) {
    const solver_options variants[] = {
        {0}, {.rebuild_steps = 4, .threads = 3}, {.defer_rebuilds = 1}};
    for (int k = 0; k < COUNT(variants); k++) {
        mirror m = mirror_of_block(7);
        int iterations = 0;
        problem_open(m.p, variants[k]);
        for (int step = 0; step < 30; step++) {
            describe("variant %d, step %d", k, step);
            for (int count = step % 4; count > 1; count--) {
                edit_at_random(&m);
            }
            expect_balanced(&m);
            iterations += m.p->stats.iterations;
            expect_equal(m.p->stats.islands, 1);
        }
        expect_at_most(iterations, 30 * (variants[k].defer_rebuilds ? 60 : 12));
    }
}

static void rebuild_in_instalments_gives_the_same_motion(void) {
    const double *at_once = NULL;
    for (size_t steps = 0; steps <= 6; steps += 6) {
        problem *p = mirror_of_block(7).p;
        int rebuilds = 0;
        p->gravity[2] *= 3;
        problem_open(p, (solver_options){.rebuild_steps = steps, .tolerance = 1e-7});
        problem_prepare(p, STEP);
        for (int step = 0, due_for = 0; step < 40; step++) {
            expect_equal(problem_solve(p, STEP), SOLVER_CONVERGED);
            expect(steps == 0 || p->stats.rebuild_cause != SOLVER_REBUILD_DRIFT || due_for >= 3);
            due_for = p->stats.rebuild_due ? due_for + 1 : 0;
            rebuilds += p->stats.factorizations;
        }
        at_once = at_once ? at_once : copy_of(p->size, p->x);
        expect_at_least(rebuilds, 1);
        expect_at_most(distance(p->size, p->x, at_once), 1e-6);
    }
}

// A bar that is clamped near one end, where only that end's part of the factor drifts.
static void drift_of_one_part_is_followed(void) {
    const double *stale_x = NULL;
    int iterations[2] = {0};
    for (int adaptive = 0; adaptive < 2; adaptive++) {
        problem *p = problem_grid(3, (int[]){80, 4, 4}, (double[]){3, 0.15, 0.15});
        problem_fill(p, 1, (condense_fem_material[]){rubber(1e6)}, NULL);
        problem_pin_side(p, 0, 0.75, ALL_AXES);
        problem_open(p, (solver_options){.tolerance = 1e-7,
                                         .basis_policy = adaptive ? SOLVER_POLICY_ADAPTIVE
                                                                  : SOLVER_POLICY_COROTATED});
        for (int step = 1; step <= 40; step++) {
            for (int v = 0; v < p->n; v++) {
                p->forces[3 * v + 2] = p->rest[3 * v] == 0 ? step : 0;
            }
            problem_send(p);
            expect_equal(problem_solve(p, 0.1), SOLVER_CONVERGED);
            iterations[adaptive] += p->stats.iterations;
        }
        stale_x = stale_x ? stale_x : p->x;
        expect_at_most(distance(p->size, p->x, stale_x), 1e-6);
    }
    expect_at_most(iterations[1], 0.6 * iterations[0]);
}

static void bad_edit_changes_nothing(void) {
    const mirror m = mirror_of_block(2);
    problem *p = m.p;
    problem_open(p, (solver_options){0});
    take_out(&m, 5);
    const double *any = m.parameters;
    const struct {
        solver_edit edit;
        const char *words;
    } cases[] = {
        {{.count = 2, .remove = 1, .elements = (int[]){1, 5}}, "element 5 has been removed"},
        {{.count = 2, .elements = (int[]){1, 96}, .parameters = any}, "element 96 is out of range"},
        {{.count = 1, .elements = (int[]){1}, .stencils = (int[]){0, 1, 2, 45}},
         "vertex 45 is out of range"},
        {{.count = 1, .stencils = (int[]){0, 1, 2, 2}, .parameters = any},
         "element 96: vertex 2 comes twice"},
        {{.count = 1, .stencils = (int[]){0, 1, 2, 3}}, "parameters is NULL"},
        {{.count = 1, .remove = 1}, "to remove are NULL"},
        {{.count = -1}, "negative"},
    };
    for (int k = 0; k < COUNT(cases); k++) {
        solver_edit edit = cases[k].edit;
        edit.size = sizeof edit;
        expect_error(p, solver_edit_term(p->solver, 0, &edit), SOLVER_BAD_ARGUMENT, cases[k].words);
    }
    expect_error(p, solver_add_vertices(p->solver, -1), SOLVER_BAD_ARGUMENT, "-1");
    expect_error(p, solver_add_vertices(p->solver, 100000000), SOLVER_TOO_LARGE, "vertices");
    expect_balanced(&m);
}

int run_edit_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(random_edits_leave_true_answers),
        TEST(random_edits_of_a_large_body_leave_true_answers_and_a_good_basis),
        TEST(rebuild_in_instalments_gives_the_same_motion),
        TEST(drift_of_one_part_is_followed),
        TEST(bad_edit_changes_nothing),
    };
    return cmocka_run_group_tests_name("edits", tests, NULL, NULL);
}

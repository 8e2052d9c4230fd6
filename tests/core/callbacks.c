// What a host's term is promised: its batches, and its update callback in every phase.
#include "core/reference.h"
#include "core/suites.h"
#include "core/terms.h"

// A barrier at zero on the last axis, on only those vertices that come near it.
typedef struct {
    const problem *p;
    int count, *near;
    bool *is_near;
    int calls[SOLVER_PHASE_STOPPED + 1];
    solver_phase last;
} wall;

static const double wall_reach = 0.05, wall_stiffness = 1e5;

// -k (z - r)^2 log(z / r)
static int evaluate_wall(void *user, const solver_batch *batch) {
    const int d = ((const wall *)user)->p->d;
    for (int e = 0; e < batch->count; e++) {
        const double z = batch->x[d * e + d - 1], gap = z - wall_reach, k = -wall_stiffness;
        if (z <= 0) {
            batch->energy[e] = INFINITY;
        } else if (gap < 0) {
            const double ratio = log(z / wall_reach);
            batch->energy[e] = k * gap * gap * ratio;
            batch->gradient[d * e + d - 1] = k * gap * (2 * ratio + gap / z);
            if (batch->hessian) {
                batch->hessian[d * d * (e + 1) - 1] = k * (2 * ratio + gap / z * (4 - gap / z));
            }
        }
    }
    return 0;
}

static int update_wall(void *user, solver_update *update) {
    wall *w = user;
    const problem *p = w->p;
    w->calls[w->last = update->phase]++;
    expect((update->dx != NULL) == (update->phase == SOLVER_PHASE_MOVE));
    expect(update->phase != SOLVER_PHASE_CONVERGED || update->progress <= 1);
    if (update->phase == SOLVER_PHASE_BEGIN) {
        expect(identical(p->size, update->x, p->x));
        memset(w->is_near, 0, p->n * sizeof *w->is_near);
        w->count = 0;
        update->changed = 1;
    }
    for (int v = 0; v < p->n; v++) {
        const int k = p->d * v + p->d - 1;
        const double z = update->x[k], fall = update->dx ? fmax(-update->dx[k], 0) : 0;
        expect(z > 0);
        update->fraction = fall > 0 ? fmin(update->fraction, 0.9 * z / fall) : update->fraction;
        if (z - fall < wall_reach && !w->is_near[v]) {
            w->is_near[w->near[w->count++] = v] = true;
            update->changed = 1;
        }
    }
    update->count = w->count;
    update->stencils = w->near;
    return 0;
}

static wall *add_wall(problem *p) {
    wall *w = scratch(1, sizeof *w);
    *w = (wall){p, .near = scratch(p->n, sizeof(int)), .is_near = scratch(p->n, sizeof(bool))};
    solver_term t = {sizeof t, 1, .evaluate = evaluate_wall, .user = w, .update = update_wall};
    const int index = problem_add_term(p, t);
    // The reference sees every vertex.
    p->terms[index].count = p->n;
    p->terms[index].stencils = random_permutation(p->n);
    return w;
}

static void host_collisions_stop_a_fast_body_on_every_back_end(void) {
    solver_options o;
    for (int b = 0; backend(b / 3, &o); b++) {
        const int d = b % 3 + 1;
        problem *p = problem_cube(d, 2, rubber(1e6));
        o.tolerance = 1e-6;
        problem_open(p, o);
        const wall *w = add_wall(p);
        for (int k = d - 1; k < p->size; k += d) {
            p->x[k] += 0.2;
            p->v[k] = -12;
        }
        for (int step = 1; step <= 12; step++) {
            describe("%dD, step %d", d, step);
            expect_solves(p, 0.01);
            expect_equal(w->calls[SOLVER_PHASE_BEGIN], step);
            expect_equal(w->last, SOLVER_PHASE_CONVERGED);
        }
        expect(p->v[p->size - 1] > 0 && w->calls[SOLVER_PHASE_STOPPED] == 0);
    }
}

// A scripted update callback on an anchor at the last vertex.
typedef struct {
    term_data ties;
    solver_phase phase;
    int times; // that it acts in that phase
    int code, vertex;
    double fraction, anchor[3], correction;
} script;

static int follow_script(void *user, solver_update *update) {
    script *s = user;
    if (update->phase != s->phase || s->times == 0) {
        return 0;
    }
    s->times--;
    update->fraction = s->fraction;
    update->changed = update->count = 1;
    update->stencils = &s->vertex;
    update->parameters = s->anchor;
    for (int k = 0; update->correction && k < 3 * (s->vertex + 1); k++) {
        expect_equal(update->correction[k], 0);
        update->correction[k] = s->correction;
    }
    return s->code;
}

static script *open_scripted(problem *p, solver_options o, solver_phase phase, int times) {
    script *s = scratch(1, sizeof *s);
    solver_term t = ties(p, 1, 1, (int[]){p->n - 1}, 1e3);
    *s = (script){*(term_data *)t.user, phase, times, .vertex = p->n - 1, .fraction = 1};
    memcpy(s->anchor, t.parameters, sizeof s->anchor);
    t.user = s;
    t.update = follow_script;
    t.parameters = s->anchor;
    p->term_count = 1;
    problem_close(p);
    problem_add_term(p, t);
    problem_open(p, o);
    return s;
}

static void term_that_changes_in_any_phase_is_solved_as_changed(void) {
    problem *p = problem_beam(3, rubber(1e6));
    solver_options o;
    for (int b = 0; backend(b / 3, &o); b++) {
        describe("phase %d", b % 3);
        open_scripted(p, o, b % 3, 2)->anchor[1] += 0.01;
        expect_solves(p, 0.01);
    }
}

static void term_that_never_settles_meets_the_iteration_limit(void) {
    problem *p = problem_beam(3, rubber(1e6));
    open_scripted(p, (solver_options){.max_iterations = 50}, SOLVER_PHASE_CONVERGED, -1);
    expect_equal(problem_solve(p, 0.01), SOLVER_ITERATION_LIMIT);
}

static void term_that_allows_no_move_stalls_the_solve(void) {
    problem *p = problem_beam(3, rubber(1e6));
    solver_options o;
    for (int b = 0; backend(b, &o); b++) {
        open_scripted(p, o, SOLVER_PHASE_MOVE, -1)->fraction = 0;
        expect_equal(problem_solve(p, 0.01), SOLVER_STALLED);
        expect(identical(p->size, p->x, p->rest));
    }
}

static void correction_of_an_unfinished_solve_reaches_x_and_v_but_no_pin(void) {
    problem *p = problem_beam(3, rubber(1e6));
    const solver_options o = {.method = SOLVER_CD, .max_iterations = 2};
    open_scripted(p, o, SOLVER_PHASE_STOPPED, 0);
    expect_equal(problem_solve(p, 0.01), SOLVER_ITERATION_LIMIT);
    const double *plain = copy_of(p->size, p->x);
    open_scripted(p, o, SOLVER_PHASE_STOPPED, 1)->correction = 0.001;
    expect_equal(problem_solve(p, 0.01), SOLVER_ITERATION_LIMIT);
    for (int k = 0; k < p->size; k++) {
        expect_equal(p->x[k], plain[k] + (is_pinned(p, k) ? 0 : 0.001));
        expect_at_most(fabs(p->v[k] - (p->x[k] - p->rest[k]) / 0.01), 1e-12);
    }
    expect_between(p->stats.residual / reference_residuals(p).norm, 0.999, 1.001);
}

static void expect_refusal(problem *p, solver_error error, const char *words) {
    expect_error(p, problem_try(p, 0.01), error, words);
    expect(identical(p->size, p->x, p->rest) && distance(p->size, p->v, NULL) == 0);
    problem_configure(p, (solver_options){0});
    expect_equal(problem_solve(p, 0.01), SOLVER_CONVERGED);
}

static void bad_answer_from_an_update_callback_is_an_error(void) {
    problem *p = problem_beam(3, rubber(1e6));
    for (int phase = 0; phase <= SOLVER_PHASE_STOPPED; phase++) {
        const solver_options o = {.max_iterations = phase == SOLVER_PHASE_STOPPED};
        describe("phase %d", phase);
        open_scripted(p, o, phase, 1)->code = 7;
        expect_refusal(p, SOLVER_CALLBACK_FAILED, "term 1: its update callback returned 7");
        open_scripted(p, o, phase, 1)->fraction = NAN;
        expect_refusal(p, SOLVER_CALLBACK_FAILED, "fraction");
        open_scripted(p, o, phase, 1)->vertex = -5;
        expect_refusal(p, SOLVER_BAD_ARGUMENT, "vertex -5");
    }
    open_scripted(p, (solver_options){.max_iterations = 1}, SOLVER_PHASE_STOPPED, 1)->correction =
        NAN;
    expect_refusal(p, SOLVER_NOT_FINITE, "correction");
}

static int explain(const solver_failure *given, solver_failure *failure) {
    expect(failure->size == sizeof *failure && failure->error == SOLVER_CALLBACK_FAILED);
    expect_equal(failure->message[0], 0);
    *failure = *given;
    return 1;
}

static int explain_batch(void *user, const solver_batch *batch) {
    return explain(user, batch->failure);
}

static int explain_update(void *user, solver_update *update) {
    return explain(user, update->failure);
}

static void callbacks_own_error_reaches_the_host(void) {
    for (int in_update = 0; in_update < 2; in_update++) {
        problem *p = problem_beam(3, rubber(1e6));
        solver_failure given = {sizeof given, SOLVER_INFEASIBLE, "100%s of the table is missing"};
        solver_term failing = ties(p, 1, p->n, random_permutation(p->n), 1);
        failing.user = &given;
        failing.evaluate = explain_batch;
        failing.update = in_update ? explain_update : NULL;
        problem_add_term(p, failing);
        problem_open(p, (solver_options){0});
        expect_error(p, problem_try(p, 0.01), SOLVER_INFEASIBLE, "100%s of the table is missing");
        // A failure is never reported as a success, and its text need not be ended.
        given.error = SOLVER_OK;
        memset(given.message, 'x', sizeof given.message);
        expect_error(p, problem_try(p, 0.01), SOLVER_CALLBACK_FAILED, "xxx");
        expect_equal(strlen(solver_message(p->solver)), sizeof given.message);
        given = (solver_failure){sizeof given, SOLVER_NO_MEMORY, ""};
        expect_error(p, problem_try(p, 0.01), SOLVER_NO_MEMORY, "term 1: its");
        expect(identical(p->size, p->x, p->rest));
    }
}

// Has no energy. Each element's one parameter is its index, and it joins vertices e and e + 1.
typedef struct {
    const problem *p;
    bool packed;
    int elements_seen;
} inspector;

static int inspect_batch(void *user, const solver_batch *batch) {
    inspector *own = user;
    const int n = 2 * own->p->d, lanes = own->packed ? SOLVER_LANES : batch->count;
    expect(batch->size == sizeof *batch && batch->time_step == own->p->h);
    expect_between(batch->count, 1, SOLVER_LANES);
    own->elements_seen += batch->count;
    for (int k = 0; k < lanes * n; k++) {
        const int lane = own->packed ? k % lanes : k / n, entry = own->packed ? k / lanes : k % n;
        const int e = (int)batch->parameters[lane];
        expect(lane >= batch->count || e == batch->elements[lane]);
        expect_equal(batch->start[k], own->p->x[own->p->d * e + entry]);
        expect(own->packed || (batch->gradient[k] == 0 && batch->energy[lane] == 0));
        batch->gradient[k] = batch->energy[lane] = 0;
    }
    for (int k = 0; batch->hessian && k < lanes * n * n; k++) {
        const int entry = own->packed ? k / lanes : k % (n * n);
        expect(own->packed || batch->hessian[k] == 0);
        batch->hessian[k] = entry % n > entry / n ? NAN : 0; // only the lower triangle is read
    }
    expect(!own->packed ||
           ((uintptr_t)batch->x | (uintptr_t)batch->start | (uintptr_t)batch->parameters |
            (uintptr_t)batch->energy | (uintptr_t)batch->gradient | (uintptr_t)batch->hessian) %
                   64 ==
               0);
    return 0;
}

static void batches_are_laid_out_as_documented(void) {
    solver_options o;
    for (int b = 0; backend(b / 6, &o); b++) {
        problem *p = problem_beam(b % 3 + 1, rubber(1e5));
        inspector own = {p, b % 2, 0};
        const int count = p->n - 1;
        int *stencils = scratch(2 * count, sizeof *stencils);
        double *indices = numbers(count);
        for (int k = 0; k < 2 * count; k++) {
            stencils[k] = (k + 1) / 2;
            indices[k / 2] = stencils[k - k % 2];
        }
        const unsigned flags = SOLVER_TERM_NEEDS_START | (own.packed ? SOLVER_TERM_PACKED : 0);
        problem_add_term(p, (solver_term){sizeof(solver_term), 2, count, stencils, inspect_batch,
                                          &own, flags, 1, indices, .update = NULL});
        problem_open(p, o);
        memset(stencils, -1, 2 * count * sizeof *stencils); // the solver has its own copy
        expect_equal(problem_solve(p, 0.01), SOLVER_CONVERGED);
        expect_equal(problem_solve(p, 0.005), SOLVER_CONVERGED);
        expect_at_least(own.elements_seen, 2 * count);
        problem_close(p);
    }
}

static void terms_of_every_arity_are_solved_and_pass_the_checker(void) {
    const int arities[] = {1, 3, 5, SOLVER_MAX_ARITY};
    solver_options o;
    for (int b = 0; backend(b, &o); b++) {
        problem *p = problem_beam(3, rubber(1e5));
        problem_open(p, o);
        for (int k = 0; k < COUNT(arities); k++) {
            double gradient_error, hessian_error;
            describe("arity %d", arities[k]);
            problem_add_term(p, ties(p, arities[k], 1, random_permutation(p->n), 1e3));
            expect_solves(p, 0.01);
            expect_ok(
                p, solver_check_term(p->solver, p->ids[k], p->x, &gradient_error, &hessian_error));
            expect_at_most(fmax(gradient_error, hessian_error), 1e-4);
        }
    }
}

int run_callback_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(host_collisions_stop_a_fast_body_on_every_back_end),
        TEST(term_that_changes_in_any_phase_is_solved_as_changed),
        TEST(term_that_never_settles_meets_the_iteration_limit),
        TEST(term_that_allows_no_move_stalls_the_solve),
        TEST(correction_of_an_unfinished_solve_reaches_x_and_v_but_no_pin),
        TEST(callbacks_own_error_reaches_the_host),
        TEST(bad_answer_from_an_update_callback_is_an_error),
        TEST(batches_are_laid_out_as_documented),
        TEST(terms_of_every_arity_are_solved_and_pass_the_checker),
    };
    return cmocka_run_group_tests_name("callbacks", tests, NULL, NULL);
}

// The host's allocator: steps that leave it alone, and every allocation failing in turn.
#include "core/reference.h"
#include "core/suites.h"
#include "core/terms.h"
#include "gradient/reversing.h"
#include <SuiteSparse_config.h>

// One ledger serves the host's allocator and CHOLMOD's, which takes no user pointer.
static struct {
    long requests, live, failing; // the request that fails, counted from 1
    size_t live_bytes;
} ledger;

static bool grant(void) { return ++ledger.requests != ledger.failing; }

// The header before the memory holds its size, and the header's own.
static void *host_allocate(void *user, size_t bytes, size_t alignment) {
    expect(user == &ledger && alignment >= 2 * sizeof(size_t));
    char *memory = grant() ? aligned_alloc(alignment, bytes + alignment) : NULL;
    if (!memory) {
        return NULL;
    }
    ledger.live++;
    ledger.live_bytes += bytes;
    memory += alignment;
    memcpy(memory - 2 * sizeof(size_t), (size_t[]){bytes, alignment}, 2 * sizeof(size_t));
    return memset(memory, 0xFF, bytes);
}

static void host_release(void *user, void *memory) {
    const size_t *header = (const size_t *)memory - 2;
    expect(user == &ledger);
    ledger.live--;
    ledger.live_bytes -= header[0];
    free((char *)memory - header[1]);
}

static const solver_host counting_host = {sizeof counting_host, &ledger, .allocate = host_allocate,
                                          .release = host_release};

static void *counted_calloc(size_t count, size_t size) {
    void *memory = grant() ? calloc(count, size) : NULL;
    ledger.live += memory != NULL;
    return memory;
}

static void *counted_malloc(size_t bytes) { return counted_calloc(bytes, 1); }

static void counted_free(void *memory) {
    ledger.live -= memory != NULL;
    free(memory);
}

#if SUITESPARSE_MAIN_VERSION >= 7
#define SET_ALLOCATOR(name, function) SuiteSparse_config_##name##_func_set(function)
#else
#define SET_ALLOCATOR(name, function) (SuiteSparse_config.name##_func = (function))
#endif

static int count_cholmod(void **state) {
    (void)state;
    SET_ALLOCATOR(malloc, counted_malloc);
    SET_ALLOCATOR(calloc, counted_calloc);
    SET_ALLOCATOR(free, counted_free);
    return 0;
}

static int restore_cholmod(void **state) {
    (void)state;
    SET_ALLOCATOR(malloc, malloc);
    SET_ALLOCATOR(calloc, calloc);
    SET_ALLOCATOR(free, free);
    return 0;
}

static void step_without_a_rebuild_allocates_nothing(void) {
    solver_options o;
    for (int b = 0; backend(b / 2, &o); b++) {
        problem *p = problem_beam(2, rubber(1e5));
        int quiet_steps = 0;
        p->host = &counting_host;
        o.block_refresh = b % 2 ? SOLVER_BLOCKS_EACH_ITERATION : SOLVER_BLOCKS_DEFAULT;
        problem_add_term(p, penalty_floor(p, -0.01, 1e4));
        problem_open(p, o);
        problem_prepare(p, 0.01);
        for (int step = 0; step < 12; step++) {
            const long before = ledger.requests;
            describe("refresh %d, step %d", o.block_refresh, step);
            if (step == 8 && o.method == SOLVER_CC) {
                p->pins[p->n - 1] = ALL_AXES;
            }
            problem_send(p);
            expect_equal(problem_solve(p, 0.01), SOLVER_CONVERGED);
            quiet_steps += p->stats.factorizations == 0;
            expect(p->stats.factorizations > 0 || ledger.requests == before);
        }
        expect(quiet_steps > 0 || o.method == SOLVER_NEWTON);
        problem_close(p);
        expect_equal(ledger.live, 0);
    }
}

static void ten_thousand_steps_have_flat_memory(void) {
    problem *p = problem_beam(2, rubber(1e5));
    size_t peaks[2] = {0};
    long counts[2] = {0};
    solver_term couplings[5];
    for (int k = 0; k < COUNT(couplings); k++) {
        couplings[k] = ties(p, 2, k + 1, random_permutation(p->n), 1e4);
    }
    p->host = &counting_host;
    problem_open(p, (solver_options){0});
    for (int step = 0; step < 10000; step++) {
        if (step % 50 == 10) {
            problem_add_term(p, couplings[step / 50 % COUNT(couplings)]);
        } else if (step % 50 == 30) {
            problem_remove_term(p, 1);
        }
        p->gravity[1] = 10 * sin(0.05 * step);
        problem_send(p);
        expect_equal(problem_solve(p, 0.01), SOLVER_CONVERGED);
        const int late = step >= 1000;
        peaks[late] = ledger.live_bytes > peaks[late] ? ledger.live_bytes : peaks[late];
        counts[late] = ledger.live > counts[late] ? ledger.live : counts[late];
    }
    expect_at_most(peaks[1], 1.02 * peaks[0]);
    expect_at_most(counts[1], counts[0]);
    problem_close(p);
    expect_equal(ledger.live, 0);
}

// Only one allocation fails, so a second try must succeed.
static void solve_despite_failure(problem *p, double h) {
    const double *x = copy_of(p->size, p->x), *v = copy_of(p->size, p->v);
    const solver_error error = problem_try(p, h);
    if (error) {
        expect_error(p, error, SOLVER_NO_MEMORY, "memory");
        expect(identical(p->size, p->x, x) && identical(p->size, p->v, v));
        problem_solve(p, h);
    }
    expect_equal(p->stats.status, SOLVER_CONVERGED);
}

// Starts where the Hessian is indefinite, gains a coupling, and ends in statics.
static void live_through_failure(problem *p, solver_options o, const solver_term *coupling) {
    const solver_error error = problem_try_open(p, o);
    if (error) {
        expect_equal(error, SOLVER_NO_MEMORY);
        problem_open(p, o);
    }
    p->x[p->size - 1] = 0.1;
    solve_despite_failure(p, 0.1);
    if (solver_add_term(p->solver, coupling, NULL) == SOLVER_NO_MEMORY) {
        expect_ok(p, solver_add_term(p->solver, coupling, NULL));
    }
    solve_despite_failure(p, 0);
    problem_close(p);
    expect_equal(ledger.live, 0);
}

static void each_allocation_may_fail_in_turn(void) {
    const solver_options variants[] = {{.threads = 2},
                                       {.method = SOLVER_NEWTON},
                                       {.method = SOLVER_CD},
                                       {.method = SOLVER_JGS2},
                                       {.basis_form = SOLVER_BASIS_EXPLICIT}};
    problem *p = problem_cube(2, 1, rubber(1e6));
    const solver_term coupling = ties(p, 2, 1, (int[]){1, 2}, 1e5);
    p->host = &counting_host;
    p->gravity[0] = 9.81;
    problem_pin_side(p, 1, 0, ALL_AXES);
    p->pins[1] = SOLVER_AXIS_Y;
    for (int k = 0; k < COUNT(variants); k++) {
        const double *answer = NULL;
        for (long failing = 0; failing == 0 || ledger.requests >= failing - 1; failing++) {
            describe("variant %d, allocation %ld", k, failing);
            ledger.requests = 0;
            ledger.failing = failing;
            live_through_failure(p, variants[k], &coupling);
            answer = answer ? answer : copy_of(p->size, p->x);
            expect_at_most(distance(p->size, p->x, answer), 1e-5);
        }
        expect_at_least(ledger.failing, 100);
    }
    ledger.failing = 0;
}

// Makes the call again if it ran out of memory.
#define DESPITE_FAILURE(p, call)                                                                   \
    do {                                                                                           \
        const solver_error first_error = call;                                                     \
        expect_ok(p, first_error == SOLVER_NO_MEMORY ? (call) : first_error);                      \
    } while (0)

static void each_allocation_for_modes_may_fail(void) {
    problem *p = problem_cube(2, 3, rubber(1e6));
    const double *answer = NULL;
    p->host = &counting_host;
    for (long failing = 0; failing == 0 || ledger.requests >= failing - 1; failing++) {
        describe("allocation %ld", failing);
        const solver_modes modes = {sizeof modes, 5, .frequencies = numbers(5)};
        solver_status status;
        ledger.requests = 0;
        ledger.failing = failing;
        DESPITE_FAILURE(p, problem_try_open(p, (solver_options){.threads = 1}));
        DESPITE_FAILURE(p, solver_find_modes(p->solver, p->x, &modes, &status));
        answer = answer ? answer : modes.frequencies;
        expect_at_most(distance(5, modes.frequencies, answer), 1e-8);
        problem_close(p);
        expect_equal(ledger.live, 0);
    }
    ledger.failing = 0;
}

// Three chains, of which two are then linked and the third is cut and lengthened.
static void edit_through_failure(problem *p, const solver_term *link, double *response) {
    solver_status status;
    const solver_options o = {.threads = 1, .tolerance = 1e-9};
    DESPITE_FAILURE(p, problem_try_open(p, o));
    solve_despite_failure(p, 0.1);
    expect_equal(p->stats.islands, 3);
    DESPITE_FAILURE(p, solver_add_term(p->solver, link, NULL));
    solve_despite_failure(p, 0.1);
    expect_equal(p->stats.islands, 2);
    const solver_edit edits[] = {
        {sizeof *edits, 1, .remove = 1, .elements = (int[]){5}},
        {sizeof *edits, 1, .elements = (int[]){0}},
        {sizeof *edits, 2, .stencils = (int[]){8, 9, 9, 6}, .parameters = p->terms[0].parameters}};
    DESPITE_FAILURE(p, solver_add_vertices(p->solver, 1));
    for (int k = 0; k < COUNT(edits); k++) {
        DESPITE_FAILURE(p, solver_edit_term(p->solver, p->ids[0], &edits[k]));
    }
    double x[10] = {0}, v[10] = {0}, forces[10] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    DESPITE_FAILURE(p, solver_step(p->solver, 0.1, x, v, &status));
    DESPITE_FAILURE(p, solver_solve_hessian(p->solver, 0.1, x, forces, 1e-10, response, &status));
    expect_equal(status, SOLVER_CONVERGED);
    problem_close(p);
    expect_equal(ledger.live, 0);
}

static void allocations_of_islands_edits_and_the_hessian_may_fail(void) {
    problem *p = problem_empty(1, 9);
    for (int v = 0; v < p->n; v++) {
        p->masses[v] = 1 + v;
        p->pins[v] = v % 3 == 0;
    }
    p->gravity[0] = 9.81;
    p->host = &counting_host;
    solver_term link = ties(p, 2, 1, (int[]){2, 5}, 100);
    link.update = watch_idly;
    problem_add_term(p, ties(p, 2, 6, (int[]){0, 1, 1, 2, 3, 4, 4, 5, 6, 7, 7, 8}, 100));
    double response[10], answer[10];
    ledger.failing = 0;
    edit_through_failure(p, &link, answer);
    for (long failing = 1; failing == 1 || ledger.requests >= failing - 1; failing++) {
        describe("allocation %ld", failing);
        ledger.requests = 0;
        ledger.failing = failing;
        edit_through_failure(p, &link, response);
        expect_at_most(distance(COUNT(answer), response, answer), 1e-8);
    }
    expect_at_least(ledger.failing, 100);
    ledger.failing = 0;
}

// A square lands on a floor and then rests on it in statics.
static void allocations_of_contacts_may_fail(void) {
    problem *p = problem_cube(2, 2, rubber(1e6));
    const double *answer = NULL;
    p->host = &counting_host;
    p->gravity[1] = -9.81;
    for (long failing = 0; failing == 0 || ledger.requests >= failing - 1; failing++) {
        describe("allocation %ld", failing);
        ledger.requests = 0;
        ledger.failing = failing;
        DESPITE_FAILURE(p, problem_try_open(p, (solver_options){.threads = 1}));
        for (int solve = 0; solve < 2; solve++) {
            solver_contact floor[3];
            for (int v = 0; v < COUNT(floor); v++) {
                floor[v] = (solver_contact){sizeof *floor, 1, {v}, {1}, {0, 1}, p->x[2 * v + 1],
                                            .friction = 1};
            }
            DESPITE_FAILURE(p, solver_set_contacts(p->solver, COUNT(floor), floor));
            solve_despite_failure(p, solve == 0 ? 0.1 : 0);
        }
        answer = answer ? answer : copy_of(p->size, p->x);
        expect_at_most(distance(p->size, p->x, answer), 1e-5);
        problem_close(p);
        expect_equal(ledger.live, 0);
    }
    expect_at_least(ledger.failing, 100);
    ledger.failing = 0;
}

// Returns the step in which the solver first used a hot spot.
static int pluck_despite_failure(problem *p, int failing_step, long failing) {
    int step = 0;
    problem_pluck(p, 0);
    problem_open(p, (solver_options){0});
    for (p->stats.local_iterations = 0; step < 20 && p->stats.local_iterations == 0; step++) {
        ledger.failing = step == failing_step ? ledger.requests + failing : ledger.failing;
        problem_pluck(p, step);
        solve_despite_failure(p, PLUCKED_STEP);
    }
    problem_close(p);
    expect_equal(ledger.live, 0);
    return step - 1;
}

static void allocations_of_a_hot_spot_may_fail(void) {
    problem *p = problem_plucked(0);
    p->host = &counting_host;
    const int step = pluck_despite_failure(p, -1, 0);
    expect_between(step, 1, 18);
    for (long failing = 1; failing < 100; failing += 1 + failing / 8) {
        describe("allocation %ld", failing);
        pluck_despite_failure(p, step, failing);
        expect_at_least(ledger.requests, ledger.failing);
    }
    ledger.failing = 0;
}

// Two steps of a damped square, the second in halves on a rough floor. The failure is in a
// reversal.
static const double *reverse_through_failure(problem *p, long failing) {
    const solver_contact floor = {sizeof floor, 1, {0}, {1}, {0, 1}, .friction = 0.2};
    const solver_adjoint adjoint = problem_adjoint(p);
    ledger.failing = 0;
    problem_record(p, (solver_options){.threads = 1});
    problem_solve(p, 0.05);
    const solver_term cutter = {sizeof cutter, 1, .update = halve_steps};
    expect_ok(p, solver_add_term(p->solver, &cutter, NULL));
    expect_ok(p, solver_set_contacts(p->solver, 1, &floor));
    problem_solve(p, 0.05);
    ledger.requests = 0;
    ledger.failing = failing;
    for (int step = 0; step < 2; step++) {
        DESPITE_FAILURE(p, problem_try_reverse(p, &adjoint));
        DESPITE_FAILURE(p, solver_reverse_parameters(p->solver, p->ids[0], 0, 1, adjoint.x));
    }
    problem_close(p);
    expect_equal(ledger.live, 0);
    return adjoint.x;
}

static void allocations_of_gradients_may_fail(void) {
    condense_fem_material damped = rubber(1e5);
    damped.damping = 0.01;
    problem *p = problem_cube(2, 1, damped);
    p->host = &counting_host;
    p->gravity[1] = -10;
    const double *answer = reverse_through_failure(p, 0);
    for (long failing = 1; failing == 1 || ledger.requests >= failing - 1; failing++) {
        describe("allocation %ld", failing);
        expect_at_most(distance(p->size, reverse_through_failure(p, failing), answer), 1e-6);
    }
    expect_at_least(ledger.failing, 50);
    ledger.failing = 0;
}

static void a_record_holds_two_vectors_a_step(void) {
    problem *p = problem_cube(2, 20, rubber(1e6));
    size_t bytes[2];
    p->host = &counting_host;
    p->gravity[1] = -10;
    for (int on = 0; on < 2; on++) {
        problem_open(p, (solver_options){.threads = 1});
        expect_ok(p, solver_record(p->solver, on));
        for (int step = 0; step < 50; step++) {
            problem_solve(p, 0.01);
        }
        bytes[on] = ledger.live_bytes;
    }
    expect_between((double)(bytes[1] - bytes[0]) / (50.0 * p->size * sizeof(double)), 2, 2.5);
    problem_close(p);
}

int run_memory_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(step_without_a_rebuild_allocates_nothing),
        TEST(ten_thousand_steps_have_flat_memory),
        TEST(allocations_of_islands_edits_and_the_hessian_may_fail),
        TEST(allocations_of_contacts_may_fail),
        TEST(allocations_of_a_hot_spot_may_fail),
        TEST(allocations_of_gradients_may_fail),
        TEST(a_record_holds_two_vectors_a_step),
        TEST(each_allocation_may_fail_in_turn),
        TEST(each_allocation_for_modes_may_fail),
    };
    return cmocka_run_group_tests_name("memory", tests, count_cholmod, restore_cholmod);
}

// A host's own factor, which here is dense.
#include "core/external_claims.h"
#include "core/reference.h"
#include <pthread.h>
#include <stdio.h>

typedef struct {
    solver_pattern p;
    size_t *starts;
    int *rows;
    double *L; // with D on its diagonal
} dense;

static struct {
    pthread_t caller;
    size_t factorizations, exact_ones;
    long alive, requests, failing; // the call or allocation that fails, counted from 1
    // A factor that is allowed to drop more than this has that added to its diagonal.
    double tolerated, error;
} host;

static bool refuses(solver_failure *failure) {
    expect(pthread_equal(pthread_self(), host.caller));
    if (++host.requests != host.failing) {
        return false;
    }
    failure->error = SOLVER_NO_MEMORY;
    snprintf(failure->message, sizeof failure->message, "out of memory, in the host's factor");
    return true;
}

static double get(const dense *f, const void *numbers, size_t k) {
    return f->p.exact ? ((const double *)numbers)[k] : ((const float *)numbers)[k];
}

static void put(const dense *f, void *numbers, size_t k, double value) {
    f->p.exact ? (void)(((double *)numbers)[k] = value) : (void)(((float *)numbers)[k] = value);
}

static int analyse(void *user, const solver_pattern *p, void **factor, solver_failure *failure) {
    expect(user == &host);
    if (refuses(failure)) {
        return 1;
    }
    const size_t n = p->count, entries = p->starts[n];
    dense *f = *factor = malloc(sizeof *f);
    *f = (dense){*p, memcpy(malloc((n + 1) * sizeof(size_t)), p->starts, (n + 1) * sizeof(size_t)),
                 memcpy(malloc(entries * sizeof(int)), p->rows, entries * sizeof(int)),
                 malloc(n * n * sizeof(double))};
    host.alive++;
    return 0;
}

static void release(void *factor) {
    dense *f = factor;
    expect(pthread_equal(pthread_self(), host.caller));
    free(f->starts);
    free(f->rows);
    free(f->L);
    free(f);
    host.alive--;
}

static int compute(void *factor, const void *entries, double negligible, double *least_pivot,
                   solver_failure *failure) {
    const dense *f = factor;
    const int n = f->p.count;
    double *L = memset(f->L, 0, sizeof(double) * n * n);
    for (int j = 0; j < n; j++) {
        for (size_t k = f->starts[j]; k < f->starts[j + 1]; k++) {
            L[f->rows[k] * n + j] = get(f, entries, k);
        }
        L[j * n + j] += negligible > host.tolerated ? host.error : 0;
    }
    *least_pivot = INFINITY;
    for (int j = 0; j < n && 0 < *least_pivot; j++) {
        *least_pivot = fmin(*least_pivot, L[j * n + j]);
        for (int i = n - 1; i > j; i--) {
            const double ratio = L[i * n + j] / L[j * n + j];
            for (int k = j + 1; ratio != 0 && k <= i; k++) {
                L[i * n + k] -= ratio * L[k * n + j];
            }
            L[i * n + j] = ratio;
        }
    }
    host.factorizations++;
    host.exact_ones += f->p.exact;
    return refuses(failure);
}

static void substitute(const dense *f, double *x) {
    const int n = f->p.count;
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++) {
            x[i] -= f->L[i * n + j] * x[j];
        }
    }
    for (int j = n - 1; j >= 0; j--) {
        x[j] /= f->L[j * n + j];
        for (int i = j + 1; i < n; i++) {
            x[j] -= f->L[i * n + j] * x[i];
        }
    }
}

static int solve(void *factor, int count, void *vectors, solver_failure *failure) {
    const dense *f = factor;
    const size_t n = f->p.count;
    double *x = numbers(f->p.count);
    for (size_t first = 0; first < count * n; first += n) {
        for (size_t i = 0; i < n; i++) {
            x[i] = get(f, vectors, first + i);
        }
        substitute(f, x);
        for (size_t i = 0; i < n; i++) {
            put(f, vectors, first + i, x[i]);
        }
    }
    return refuses(failure);
}

static int invert(void *factor, int row_count, const int *rows, int column_count,
                  const int *columns, void *entries, solver_failure *failure) {
    const dense *f = factor;
    for (int j = 0; j < column_count; j++) {
        double *x = numbers(f->p.count);
        expect(j == 0 || columns[j] > columns[j - 1]);
        x[columns[j]] = 1;
        substitute(f, x);
        for (int i = 0; i < row_count; i++) {
            put(f, entries, j * row_count + i, x[rows[i]]);
        }
    }
    return refuses(failure);
}

static const solver_external DENSE = {sizeof DENSE, &host,   0,     analyse,
                                      release,      compute, solve, invert};

static void install(problem *p, size_t least_vertices) {
    solver_external external = DENSE;
    external.least_vertices = least_vertices;
    expect_ok(p, solver_set_external(p->solver, &external));
}

static size_t factorizations(void) { return host.factorizations; }

static void by_default_a_small_body_stays_inside(void) {
    problem *p = problem_beam(3, rubber(1e6));
    problem_open(p, (solver_options){0});
    install(p, 0);
    expect_solves(p, 0.02);
    expect_equal(host.alive, 0);
}

static void a_struct_that_lacks_something_is_refused(void) {
    problem *p = problem_beam(3, rubber(1e6));
    solver_external external = DENSE;
    problem_open(p, (solver_options){0});
    external.invert = NULL;
    expect_error(p, solver_set_external(p->solver, &external), SOLVER_BAD_ARGUMENT, "invert");
    external.size = 0;
    expect_error(p, solver_set_external(p->solver, &external), SOLVER_BAD_ARGUMENT, "size");
    expect_equal(solver_set_external(NULL, &DENSE), SOLVER_BAD_ARGUMENT);
}

// A finer factor in floats takes half the memory of one in doubles, so it is tried first.
static void a_factor_that_drops_too_much_is_made_finer(void) {
    // The first error is a little under the beam's least eigenvalue, and the second far over it.
    const struct {
        double error, tolerated;
        size_t exact_ones;
    } cases[] = {{-7e-5, 1e-6, 0}, {-0.5, 1e-5, 0}, {-7e-5, 0, 1}};
    for (int k = 0; k < COUNT(cases); k++) {
        describe("case %d", k);
        problem *p = problem_beam(3, rubber(1e7));
        problem_open(p, (solver_options){0});
        install(p, 1);
        host.factorizations = host.exact_ones = 0;
        host.error = cases[k].error;
        host.tolerated = cases[k].tolerated;
        problem_prepare(p, 0);
        expect_at_least(host.factorizations, 2);
        expect_equal(host.exact_ones, cases[k].exact_ones);
        expect_solves(p, 0);
    }
    host.error = 0;
}

static void *allocate(void *user, size_t bytes, size_t alignment) {
    (void)user;
    const bool refused = ++host.requests == host.failing;
    host.alive += !refused;
    return refused ? NULL : aligned_alloc(alignment, bytes);
}

static void deallocate(void *user, void *memory) {
    (void)user;
    host.alive--;
    free(memory);
}

static void step_into_a_failure(void) {
    static const solver_host counting = {sizeof counting, .allocate = allocate,
                                         .release = deallocate};
    const long failing = host.failing;
    problem *p = problem_beam_over_floor();
    p->host = &counting;
    host.failing = 0;
    problem_open(p, (solver_options){.threads = 1});
    install(p, 1);
    host.requests = 0;
    host.failing = failing;
    const solver_error error = problem_try(p, 0.02);
    if (host.requests >= failing) {
        expect_error(p, error, SOLVER_NO_MEMORY, "out of memory");
        expect(identical(p->size, p->x, p->rest));
        problem_solve(p, 0.02);
    }
    expect_equal(p->stats.status, SOLVER_CONVERGED);
    expect_at_least(p->stats.contacts, 1);
    problem_close(p);
    expect_equal(host.alive, 0);
}

static void each_failure_is_reported_and_the_handle_goes_on(void) {
    host.failing = 0;
    do {
        describe("request %ld", ++host.failing);
        check_scoped(step_into_a_failure);
    } while (host.requests >= host.failing);
    host.failing = 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(by_default_a_small_body_stays_inside),
        TEST(a_struct_that_lacks_something_is_refused),
        TEST(a_factor_that_drops_too_much_is_made_finer),
        TEST(each_failure_is_reported_and_the_handle_goes_on),
    };
    host.caller = pthread_self();
    return run_external_claims((external_fixture){install, factorizations}) +
               cmocka_run_group_tests_name("a host's factor", tests, NULL, NULL) !=
           0;
}

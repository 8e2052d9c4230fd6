// The factors, the selected inverse and the explicit basis against dense algebra, on every
// instruction set that this processor runs.
#include "base/tasks.h"
#include "core/inside.h"
#include "core/matrix.h"
#include "core/reference.h"
#include "linalg/vector.h"

static const struct {
    shape kind;
    int n;
} cases[] = {{LONE, 1},    {LONE, 40},      {CHAIN, 2},    {CHAIN, 61},
             {STAR, 50},   {CLIQUE, 5},     {CLIQUE, 17},  {ISLANDS, 70},
             {TANGLE, 80}, {LATTICE, 64},   {CLIQUE, 97},  {CHAIN, 1300},
             {STAR, 1300}, {ISLANDS, 1300}, {TANGLE, 400}, {LATTICE, 1331}};

enum { SMALL_CASES = 10 };

static void double_factor_solves_to_round_off(void) {
    for (int k = 0; k < 3 * COUNT(cases) * ((int)isa_detect() + 1); k++) {
        const int c = k / 3 % COUNT(cases);
        double serial = 0;
        for (int threads = 1; threads <= (c < SMALL_CASES ? 1 : 3); threads += 2) {
            matrix *m =
                random_matrix(cases[c].kind, k % 3 + 1, cases[c].n, k / 3 / COUNT(cases), threads);
            expect(compute(m));
            expect_at_most(solve_error(m), 1e-12);
            const double again = solve_error(m);
            expect_at_most(again, 1e-12);
            serial = threads == 1 ? again : serial;
            expect_equal(again, serial);
            tasks_stop(&m->ctx);
        }
    }
}

static mat3 turn_by(double angle) {
    return (mat3){{{cos(angle), -sin(angle), 0}, {sin(angle), cos(angle), 0}, {0, 0, 1}}};
}

static vec4 *solve_turned(matrix *m, const vec4 *b) {
    vec4 *x = vectors_of(m);
    expect(factor_solve_turned(m->f, b, x));
    return x;
}

static void turned_solve_is_symmetric_and_positive(void) {
    for (int k = 0; k < 2 * COUNT(cases); k++) {
        matrix *m = random_matrix(cases[k / 2].kind, k % 2 + 2, cases[k / 2].n, isa_detect(), 2);
        m->request.form = FACTOR_PACKED;
        expect(compute(m));
        for (int v = 0; v < m->ctx.vertex_count; v++) {
            const mat3 R = turn_by(m->fixed[v] ? 0 : random_between(-1, 1));
            factor_set_rotations(m->f, v, 1, &R);
        }
        const vec4 *a = random_vectors(m), *b = random_vectors(m);
        const vec4 *Ga = solve_turned(m, a), *Gb = solve_turned(m, b);
        const double size = sqrt(vector_dot(&m->ctx, a, Ga) * vector_dot(&m->ctx, b, Gb));
        expect(vector_dot(&m->ctx, a, Ga) > 0);
        expect_at_most(fabs(vector_dot(&m->ctx, b, Ga) - vector_dot(&m->ctx, a, Gb)), 1e-5 * size);
        for (int v = 0; v < m->ctx.vertex_count; v++) {
            expect_equal(vec4_length(vec4_only(Ga[v], m->fixed[v])), 0);
        }
        tasks_stop(&m->ctx);
    }
}

// Isotropic springs and light masses have the same matrix in any pose, and their weight moves them
// all alike. Turning vertex by vertex would miss that by most of the move.
static void turned_solve_translates_a_bent_body(void) {
    const double mass = 1e-4;
    for (int isa = 0; isa <= (int)isa_detect(); isa++) {
        matrix *m = random_matrix(BAND, 3, 600, isa, 1);
        const graph *g = &m->pattern;
        vec4 *weight = vectors_of(m);
        memset(m->fixed, 0, m->ctx.vertex_count);
        for (int v = 0; v < m->ctx.vertex_count; v++) {
            weight[v] = (vec4){mass};
            for (int edge = g->start[v]; edge < g->start[v + 1]; edge++) {
                const int springs = g->start[v + 1] - g->start[v] - 1;
                const mat3 block = mat3_diagonal(g->neighbour[edge] == v ? springs + mass : -1);
                memcpy(m->values + graph_offset(g, g->block[edge]), &block, sizeof block);
            }
        }
        m->request.form = FACTOR_PACKED;
        expect(compute(m));
        for (int v = 0; v < m->ctx.vertex_count; v++) {
            const mat3 R = turn_by(v / 300.0);
            factor_set_rotations(m->f, v, 1, &R);
        }
        const vec4 *x = solve_turned(m, weight);
        double worst = 0;
        for (int v = 0; v < m->ctx.vertex_count; v++) {
            worst = fmax(worst, vec4_length(x[v] - (vec4){1}));
        }
        expect_at_most(worst, 0.15);
    }
}

// The first packed factor is CHOLMOD's, and later ones are computed in single precision.
static void packed_factor_solves_to_sixteen_bits_on_any_threads(void) {
    for (int k = 0; k < 3 * COUNT(cases) * ((int)isa_detect() + 1); k++) {
        const int c = k / 3 % COUNT(cases);
        double serial[2] = {0};
        for (int threads = 1; threads <= (c < SMALL_CASES ? 1 : 3); threads += 2) {
            matrix *m =
                random_matrix(cases[c].kind, k % 3 + 1, cases[c].n, k / 3 / COUNT(cases), threads);
            m->request.form = FACTOR_PACKED;
            for (int round = 0; round < 2; round++, fill_values(m)) {
                expect(compute(m));
                const double error = solve_error(m);
                expect_at_most(error, 0.01);
                serial[round] = threads == 1 ? error : serial[round];
                expect_equal(error, serial[round]);
            }
            tasks_stop(&m->ctx);
        }
    }
}

static void every_factor_notices_an_indefinite_matrix_and_recovers(void) {
    for (int k = 0; k < 2 * COUNT(cases) * ((int)isa_detect() + 1); k++) {
        const int c = k / 2 % COUNT(cases);
        matrix *m = random_matrix(cases[c].kind, 2, cases[c].n, k / 2 / COUNT(cases), 2);
        m->request.form = k % 2 ? FACTOR_PACKED : FACTOR_DOUBLES;
        for (int round = 0; round < 2; round++) {
            // The diagonal stays positive, so only the elimination can tell.
            const int v = random_below(cases[c].n);
            double *block = m->values + graph_offset(&m->pattern, m->pattern.diagonal[v]);
            const double coupling = block[1];
            m->fixed[v] = 0;
            block[1] = block[2] = 2 * sqrt(block[0] * block[3]);
            expect(!compute(m));
            block[1] = block[2] = coupling;
            expect(compute(m));
            expect_at_most(solve_error(m), 0.01);
        }
        tasks_stop(&m->ctx);
    }
}

static void compare_inverse(const matrix *m, int row, int column, size_t place, void *data) {
    const double *selected = ((double **)data)[0], *G = ((double **)data)[1];
    const int n = size_of(m);
    expect_at_most(fabs(selected[place] - G[row * n + column]),
                   1e-11 * sqrt(G[row * n + row] * G[column * n + column]));
}

static void selected_inverse_equals_the_dense_one(void) {
    for (int k = 0; k < 3 * (SMALL_CASES + 1); k++) {
        matrix *m = random_matrix(cases[k / 3].kind, k % 3 + 1, cases[k / 3].n, isa_detect(), 1);
        const int n = size_of(m);
        double *A = dense_matrix(m), *G = numbers(n * n);
        double *selected = numbers((int)graph_offset(&m->pattern, m->pattern.block_count));
        for (int j = 0; j < n; j++) {
            G[j * n + j] = 1;
        }
        expect(gauss_solve(n, A, n, G));
        expect(compute(m) && factor_selected_inverse(m->f, selected));
        visit_entries(m, compare_inverse, (double *[]){selected, G});
    }
}

static double *selected_inverse_of(matrix *m, factor_form form) {
    double *selected = numbers((int)graph_offset(&m->pattern, m->pattern.block_count));
    m->request.form = form;
    expect(compute(m) && factor_selected_inverse(m->f, selected));
    return selected;
}

static void compare_packed_inverse(const matrix *m, int row, int column, size_t place, void *data) {
    const double *packed = ((double **)data)[0], *exact = ((double **)data)[1];
    const int d = m->ctx.dimension;
    const double size = sqrt(exact[graph_diagonal_entry(&m->pattern, row / d, row % d)] *
                             exact[graph_diagonal_entry(&m->pattern, column / d, column % d)]);
    expect_at_most(fabs(packed[place] - exact[place]), 0.01 * size);
}

static void packed_selected_inverse_is_near_the_exact_one_on_any_threads(void) {
    for (int k = 0; k < 3 * COUNT(cases) * ((int)isa_detect() + 1); k++) {
        const int c = k / 3 % COUNT(cases), isa = k / 3 / COUNT(cases);
        matrix *m = random_matrix(cases[c].kind, k % 3 + 1, cases[c].n, isa, 1);
        double *packed = selected_inverse_of(m, FACTOR_PACKED);
        visit_entries(m, compare_packed_inverse,
                      (double *[]){packed, selected_inverse_of(m, FACTOR_DOUBLES)});
        if (c >= SMALL_CASES) {
            m = random_matrix(cases[c].kind, k % 3 + 1, cases[c].n, isa, 3);
            expect(identical((int)graph_offset(&m->pattern, m->pattern.block_count),
                             selected_inverse_of(m, FACTOR_PACKED), packed));
            tasks_stop(&m->ctx);
        }
    }
}

// That is, H [I; U_i] vanishes on every free axis but vertex i's own.
static void explicit_basis_solves_its_defining_equation(void) {
    for (int d = 1; d <= 3; d++) {
        problem *p = problem_beam(d, rubber(1e6));
        double *H = numbers(p->size * p->size);
        p->pins[3] = SOLVER_AXIS_Y;
        problem_open(p, (solver_options){.basis_form = SOLVER_BASIS_EXPLICIT});
        problem_scatter(p, p->x, 0.001);
        problem_prepare(p, p->h = 0.01);
        reference_energy(p, p->x, NULL, H);
        const int *own_of = inside_engine(p->solver)->m->own_of;
        for (int k = 0; k < p->size * p->size; k++) {
            const int moved = k / p->size, row = k % p->size;
            const vec4 *U = inside_basis(p->solver)->subspace.columns +
                            (own_of[moved / d] * d + moved % d) * p->n;
            double force = H[row * p->size + moved];
            for (int j = 0; j < p->size; j++) {
                force += H[row * p->size + j] * U[own_of[j / d]][j % d];
            }
            if (row / d != moved / d && !is_pinned(p, row) && !is_pinned(p, moved)) {
                expect_at_most(fabs(force), 1e-10 * H[moved * p->size + moved]);
            }
        }
    }
}

typedef struct {
    matrix *m;
    const vec4 *load;
    vec4 *x;
    bool ok;
} lone_solve;

static void solve_island(void *data, int index, int worker) {
    (void)worker;
    lone_solve *own = (lone_solve *)data + index;
    factor *f = factor_create(&own->m->ctx);
    bool definite;
    own->ok = f && factor_compute(f, &own->m->request, &definite) &&
              factor_compute(f, &own->m->request, &definite) && factor_solve(f, own->load, own->x);
    factor_destroy(f);
}

static void small_factors_on_many_threads_give_what_each_gives_alone(void) {
    lone_solve islands[60];
    for (int k = 0; k < COUNT(islands); k++) {
        matrix *m = random_matrix(LATTICE, 3, 8 + 2 * k, isa_detect(), 1);
        m->request.form = k % 2 ? FACTOR_PACKED : FACTOR_DOUBLES;
        islands[k] = (lone_solve){m, random_vectors(m), vectors_of(m), false};
    }
    tasks_run(&random_matrix(LONE, 3, 1, isa_detect(), 4)->ctx, COUNT(islands), solve_island,
              islands);
    for (lone_solve *own = islands; own < islands + COUNT(islands); own++) {
        lone_solve alone = {own->m, own->load, vectors_of(own->m), false};
        solve_island(&alone, 0, 0);
        expect(own->ok && alone.ok);
        expect(identical(4 * own->m->ctx.vertex_count, (double *)own->x, (double *)alone.x));
    }
}

static void factor_refuses_what_it_does_not_hold(void) {
    matrix *m = random_matrix(CLIQUE, 3, 5, isa_detect(), 1);
    vec4 *x = random_vectors(m);
    factor_progress progress;
    expect(!factor_solve(m->f, x, x));
    expect(!factor_selected_inverse(m->f, m->values));
    m->request.form = FACTOR_PACKED;
    expect(compute(m));
    expect(!factor_continue(m->f, 1, &progress));
    expect_equal(m->ctx.error, SOLVER_BAD_ARGUMENT);
    expect_at_most(solve_error(m), 0.01);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(double_factor_solves_to_round_off),
        TEST(turned_solve_is_symmetric_and_positive),
        TEST(turned_solve_translates_a_bent_body),
        TEST(packed_factor_solves_to_sixteen_bits_on_any_threads),
        TEST(every_factor_notices_an_indefinite_matrix_and_recovers),
        TEST(selected_inverse_equals_the_dense_one),
        TEST(packed_selected_inverse_is_near_the_exact_one_on_any_threads),
        TEST(small_factors_on_many_threads_give_what_each_gives_alone),
        TEST(factor_refuses_what_it_does_not_hold),
        TEST(explicit_basis_solves_its_defining_equation),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    return cmocka_run_group_tests_name("factor", tests, NULL, NULL);
}

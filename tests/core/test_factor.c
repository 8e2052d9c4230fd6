// The factors, the selected inverse and the explicit basis against dense algebra, on every
// instruction set that this processor runs.
#include "base/tasks.h"
#include "core/inside.h"
#include "core/reference.h"
#include "linalg/vector.h"

typedef enum { LONE, CHAIN, STAR, CLIQUE, ISLANDS, TANGLE, LATTICE, BAND } shape;

typedef struct {
    context ctx;
    arena memory;
    graph pattern;
    factor *f;
    factor_request request;
    double *values;
    unsigned char *fixed;
} matrix;

static void release_matrix(void *thing) {
    matrix *m = thing;
    factor_destroy(m->f);
    arena_clear(&m->ctx, &m->memory);
    arena_clear(&m->ctx, &m->pattern.memory);
    tasks_stop(&m->ctx);
}

// Whether u and a later v are coupled.
static bool coupled(shape kind, int n, int u, int v) {
    const int side = (int)lround(cbrt(n)), gap = v - u;
    switch (kind) {
    case CHAIN:
        return gap == 1;
    case STAR:
        return u == 0;
    case CLIQUE:
        return true;
    case ISLANDS:
        return (int)sqrt(u) == (int)sqrt(v);
    case TANGLE:
        return random_below(n) < 4;
    case LATTICE:
        return gap == 1 || gap == side || gap == side + 1 || gap == side * side;
    case BAND:
        return gap <= 6;
    default:
        return false;
    }
}

// Each pair adds squares, as springs with unsymmetric couplings would. The axes' scales
// differ by a factor of up to a thousand.
static void fill_values(matrix *m) {
    const graph *g = &m->pattern;
    const int d = g->dimension, n = m->ctx.vertex_count;
    double *scale = numbers(d * n);
    for (int k = 0; k < d * n; k++) {
        scale[k] = pow(10, random_between(0, 3));
    }
    memset(m->values, 0, graph_offset(g, g->block_count) * sizeof *m->values);
    for (int v = 0; v < n; v++) {
        for (int edge = g->start[v]; edge < g->start[v + 1] && g->neighbour[edge] <= v; edge++) {
            const int u = g->neighbour[edge];
            for (int round = 0; round < 2 * d; round++) {
                double a[3] = {0}, b[3] = {0};
                for (int i = 0; i < d; i++) {
                    const double shared = (i == round % d) + random_between(-0.3, 0.3);
                    a[i] = scale[d * v + i] * shared * (u == v ? 0.1 : 1);
                    b[i] = u == v ? 0 : -scale[d * u + i] * (shared + random_between(-0.1, 0.1));
                }
                for (int k = 0; k < d * d; k++) {
                    m->values[graph_offset(g, g->diagonal[v]) + k] += a[k / d] * a[k % d];
                    m->values[graph_offset(g, g->diagonal[u]) + k] += b[k / d] * b[k % d];
                    m->values[graph_offset(g, g->block[edge]) + k] += a[k / d] * b[k % d];
                }
            }
        }
    }
}

// Vertex v's is (v, 0, 0).
static vec4 *vectors_of(matrix *m) {
    vec4 *x = arena_take(&m->ctx, &m->memory, m->ctx.vertex_count, sizeof *x);
    for (int v = 0; v < m->ctx.vertex_count; v++) {
        x[v][0] = v;
    }
    return x;
}

static matrix *random_matrix(shape kind, int d, int n, isa_level isa, int threads) {
    matrix *m = scratch(1, sizeof *m);
    int *pairs = scratch((size_t)n * MIN(n, 100), sizeof *pairs), count = 0;
    describe("shape %d, %dD, %d vertices, set %d, %d threads", kind, d, n, isa, threads);
    random_seed(n);
    context_init(&m->ctx, d, n, &(solver_host){0});
    m->ctx.isa = isa;
    m->fixed = scratch(n, 1);
    for (int v = 0; v < n; v++) {
        m->fixed[v] = random_below(8) ? 0 : random_below(1 << d);
        for (int u = 0; u < v; u++) {
            if (coupled(kind, n, u, v)) {
                pairs[2 * count] = u;
                pairs[2 * count++ + 1] = v;
            }
        }
    }
    at_test_end(release_matrix, m);
    assert_true(tasks_start(&m->ctx, threads));
    assert_true(graph_build(&m->ctx, 1, &(graph_cliques){2, count, pairs}, &m->pattern));
    m->f = factor_create(&m->ctx);
    assert_non_null(m->f);
    m->values = numbers((int)graph_offset(&m->pattern, m->pattern.block_count));
    m->request = (factor_request){.pattern = &m->pattern,
                                  .pattern_version = 1,
                                  .material = &m->pattern,
                                  .values = m->values,
                                  .fixed = m->fixed,
                                  .pose = vectors_of(m),
                                  .blas_threads = 1};
    fill_values(m);
    return m;
}

static bool is_fixed(const matrix *m, int k) {
    return m->fixed[k / m->ctx.dimension] >> k % m->ctx.dimension & 1;
}

typedef void entry_visitor(const matrix *m, int row, int column, size_t place, void *data);

// The stored entries on free axes.
static void visit_entries(const matrix *m, entry_visitor *visit, void *data) {
    const graph *g = &m->pattern;
    const int d = g->dimension;
    for (int v = 0; v < m->ctx.vertex_count; v++) {
        for (int edge = g->start[v]; edge < g->start[v + 1] && g->neighbour[edge] <= v; edge++) {
            for (int k = 0; k < d * d; k++) {
                const int row = d * v + k / d, column = d * g->neighbour[edge] + k % d;
                if (!is_fixed(m, row) && !is_fixed(m, column)) {
                    visit(m, row, column, graph_offset(g, g->block[edge]) + k, data);
                }
            }
        }
    }
}

static int size_of(const matrix *m) { return m->ctx.dimension * m->ctx.vertex_count; }

static void add_product(const matrix *m, int row, int column, size_t place, void *data) {
    double **x_and_y = data;
    x_and_y[1][row] += m->values[place] * x_and_y[0][column];
    if (row / m->ctx.dimension != column / m->ctx.dimension) {
        x_and_y[1][column] += m->values[place] * x_and_y[0][row];
    }
}

static double *product(const matrix *m, double *x) {
    double *y = numbers(size_of(m));
    visit_entries(m, add_product, (double *[]){x, y});
    return y;
}

static double energy_norm(const matrix *m, double *x) {
    const double *y = product(m, x);
    double sum = 0;
    for (int k = 0; k < size_of(m); k++) {
        sum += x[k] * y[k];
    }
    return sqrt(sum);
}

static bool compute(matrix *m) {
    bool definite;
    assert_true(factor_compute(m->f, &m->request, &definite));
    return definite;
}

// Solves A x = A known, and returns the error in energy as a share of the answer's.
static double solve_error(matrix *m) {
    const int d = m->ctx.dimension;
    double *known = numbers(size_of(m)), *error = numbers(size_of(m));
    vec4 *x = vectors_of(m);
    for (int k = 0; k < size_of(m); k++) {
        const double *block = m->values + graph_offset(&m->pattern, m->pattern.diagonal[k / d]);
        known[k] = is_fixed(m, k) ? 0 : random_between(0, 1) / sqrt(block[k % d * (d + 1)]);
    }
    const double *load = product(m, known);
    for (int k = 0; k < size_of(m); k++) {
        x[k / d][k % d] = is_fixed(m, k) ? 1e6 : load[k];
    }
    expect(factor_solve(m->f, x, x));
    for (int k = 0; k < size_of(m); k++) {
        error[k] = x[k / d][k % d] - known[k];
        expect(!is_fixed(m, k) || error[k] == 0);
    }
    return energy_norm(m, error) / fmax(energy_norm(m, known), 1e-300);
}

static const struct {
    shape kind;
    int n;
} cases[] = {{LONE, 1},    {LONE, 40},      {CHAIN, 2},    {CHAIN, 61},
             {STAR, 50},   {CLIQUE, 5},     {CLIQUE, 17},  {ISLANDS, 70},
             {TANGLE, 80}, {LATTICE, 64},   {CLIQUE, 97},  {CHAIN, 1300},
             {STAR, 1300}, {ISLANDS, 1300}, {TANGLE, 400}, {LATTICE, 1331}};

enum { SMALL_CASES = 10 };

static void double_factor_solves_to_round_off(void) {
    for (int k = 0; k < 3 * COUNT(cases); k++) {
        matrix *m = random_matrix(cases[k / 3].kind, k % 3 + 1, cases[k / 3].n, isa_detect(), 2);
        expect(compute(m));
        expect_at_most(solve_error(m), 1e-12);
        tasks_stop(&m->ctx);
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

static vec4 *random_vectors(matrix *m) {
    vec4 *x = vectors_of(m);
    for (int k = 0; k < size_of(m); k++) {
        x[k / m->ctx.dimension][k % m->ctx.dimension] = random_between(-1, 1);
    }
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

static void write_dense(const matrix *m, int row, int column, size_t place, void *data) {
    double *A = data;
    A[row * size_of(m) + column] = A[column * size_of(m) + row] = m->values[place];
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
        double *A = numbers(n * n), *G = numbers(n * n);
        double *selected = numbers((int)graph_offset(&m->pattern, m->pattern.block_count));
        for (int j = 0; j < n; j++) {
            A[j * n + j] = G[j * n + j] = 1;
        }
        visit_entries(m, write_dense, A);
        expect(dense_solve(n, A, n, G));
        expect(compute(m) && factor_selected_inverse(m->f, selected));
        visit_entries(m, compare_inverse, (double *[]){selected, G});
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

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(double_factor_solves_to_round_off),
        TEST(turned_solve_is_symmetric_and_positive),
        TEST(turned_solve_translates_a_bent_body),
        TEST(packed_factor_solves_to_sixteen_bits_on_any_threads),
        TEST(every_factor_notices_an_indefinite_matrix_and_recovers),
        TEST(selected_inverse_equals_the_dense_one),
        TEST(explicit_basis_solves_its_defining_equation),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    return cmocka_run_group_tests_name("factor", tests, NULL, NULL);
}

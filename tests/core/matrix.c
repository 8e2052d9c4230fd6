#include "core/matrix.h"

#include "base/tasks.h"

static void release_matrix(void *thing) {
    matrix *m = thing;
    factor_destroy(m->f);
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
void fill_values(matrix *m) {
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

vec4 *vectors_of(matrix *m) {
    vec4 *x = aligned_alloc(sizeof *x, m->ctx.vertex_count * sizeof *x);
    at_test_end(free, x);
    for (int v = 0; v < m->ctx.vertex_count; v++) {
        x[v] = (vec4){v};
    }
    return x;
}

matrix *random_matrix(shape kind, int d, int n, isa_level isa, int threads) {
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

bool is_fixed(const matrix *m, int k) {
    return m->fixed[k / m->ctx.dimension] >> k % m->ctx.dimension & 1;
}

void visit_entries(const matrix *m, entry_visitor *visit, void *data) {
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

int size_of(const matrix *m) { return m->ctx.dimension * m->ctx.vertex_count; }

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

bool compute(matrix *m) {
    bool definite;
    assert_true(factor_compute(m->f, &m->request, &definite));
    return definite;
}

double solve_error(matrix *m) {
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

vec4 *random_vectors(matrix *m) {
    vec4 *x = vectors_of(m);
    for (int k = 0; k < size_of(m); k++) {
        x[k / m->ctx.dimension][k % m->ctx.dimension] = random_between(-1, 1);
    }
    return x;
}

static void write_dense(const matrix *m, int row, int column, size_t place, void *data) {
    double *A = data;
    A[row * size_of(m) + column] = A[column * size_of(m) + row] = m->values[place];
}

double *dense_matrix(const matrix *m) {
    const int n = size_of(m);
    double *A = numbers(n * n);
    for (int j = 0; j < n; j++) {
        A[j * n + j] = 1;
    }
    visit_entries(m, write_dense, A);
    return A;
}

memory_ledger ledger;

static void *allocate(void *user, size_t bytes, size_t alignment) {
    (void)user;
    ledger.requests += ledger.counting;
    if (ledger.counting && ledger.requests == ledger.failing) {
        return NULL;
    }
    ledger.live++;
    ledger.bytes += ledger.counting ? bytes : 0;
    return aligned_alloc(alignment, bytes);
}

static void release(void *user, void *memory) {
    (void)user;
    ledger.live--;
    free(memory);
}

void watch_memory(matrix *m) {
    m->ctx.host.allocate = allocate;
    m->ctx.host.release = release;
    ledger.requests = 0;
    ledger.bytes = 0;
}

long fail_each_request(void (*body)(void)) {
    long runs = 0;
    do {
        ledger.failing = ++runs;
        check_scoped(body);
    } while (ledger.requests >= runs);
    ledger.failing = 0;
    return runs;
}

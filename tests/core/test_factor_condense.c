// The inverse among a few vertices against whole solves, on every instruction set that this
// processor runs.
#include "base/tasks.h"
#include "core/edits.h"

// The last is large enough to share among threads. Chains and bands turn within the factor.
static const struct {
    shape kind;
    int n;
} cases[] = {{LONE, 1},     {LONE, 40},   {CHAIN, 61},  {STAR, 50},    {CLIQUE, 17},
             {ISLANDS, 70}, {TANGLE, 80}, {BAND, 1200}, {LATTICE, 729}};

enum { MOST_VERTICES = 36, STRIDE = 3 * MOST_VERTICES + 2 };

static const double untouched = -7;

typedef struct {
    matrix *m;
    bool turned;
    int count, *vertices;
    double *G;
} selection;

// Nearly this angle in the plane of each two neighbouring axes.
static mat3 rotation_near(int d, double mean_angle) {
    mat3 R = mat3_diagonal(1);
    for (int i = 0; i + 1 < d; i++) {
        const double angle = mean_angle + random_between(-0.002, 0.002);
        mat3 turn = mat3_diagonal(1);
        turn.m[i][i] = turn.m[i + 1][i + 1] = cos(angle);
        turn.m[i + 1][i] = sin(angle);
        turn.m[i][i + 1] = -sin(angle);
        R = mat3_product(turn, R);
    }
    return R;
}

// Turning mixes axes, so scales that differ by a thousand would magnify the solves' own round-off.
// This leaves them within a few times of each other.
static void even_scales(matrix *m) {
    const graph *g = &m->pattern;
    const int d = g->dimension;
    double *scale = numbers(size_of(m));
    for (int k = 0; k < size_of(m); k++) {
        scale[k] = random_between(20, 50) / sqrt(m->values[graph_diagonal_entry(g, k / d, k % d)]);
    }
    for (int v = 0; v < m->ctx.vertex_count; v++) {
        for (int edge = g->start[v]; edge < g->start[v + 1] && g->neighbour[edge] <= v; edge++) {
            for (int k = 0; k < d * d; k++) {
                m->values[graph_offset(g, g->block[edge]) + k] *=
                    scale[d * v + k / d] * scale[d * g->neighbour[edge] + k % d];
            }
        }
    }
}

// A bend, as rotations that jump from vertex to vertex would make a long chain overflow.
static void bend(const matrix *m) {
    for (int v = 0; v < m->ctx.vertex_count; v++) {
        const mat3 R = rotation_near(m->ctx.dimension, 1 + 0.5 * v / m->ctx.vertex_count);
        factor_set_rotations(m->f, v, 1, &R);
    }
}

static void compute_and_turn(matrix *m) {
    even_scales(m);
    expect(compute(m));
    bend(m);
}

static void wipe(const selection *s) {
    for (int k = 0; k < STRIDE * STRIDE; k++) {
        s->G[k] = untouched;
    }
}

static selection select_vertices(matrix *m, bool turned) {
    const int n = m->ctx.vertex_count;
    const selection s = {m, turned, MIN(n, MOST_VERTICES), random_permutation(n),
                         numbers(STRIDE * STRIDE)};
    wipe(&s);
    return s;
}

static bool condense(const selection *s, int known, int count) {
    return factor_condense(s->m->f, s->turned, known, count, s->vertices, s->G, STRIDE);
}

static double *solve_each_load(const selection *s) {
    double *G = numbers(STRIDE * STRIDE);
    vec4 *x = vectors_of(s->m);
    for (int k = 0; k < 3 * s->count; k++) {
        memset(x, 0, s->m->ctx.vertex_count * sizeof *x);
        x[s->vertices[k / 3]][k % 3] = k % 3 < s->m->ctx.dimension;
        expect((s->turned ? factor_solve_turned : factor_solve)(s->m->f, x, x));
        for (int j = 0; j < 3 * s->count; j++) {
            G[k * STRIDE + j] = x[s->vertices[j / 3]][j % 3];
        }
    }
    return G;
}

// Only the rows and columns of the vertices after the `known` ones must have been written. An error
// counts against the diagonal, so a fixed or spare axis must be exactly zero.
static void compare_with_solves(const selection *s, int known) {
    const double *wanted = solve_each_load(s);
    const double round_off = s->m->request.form == FACTOR_PACKED ? 4e-6 : 1e-14;
    int wrong = 0, unsymmetric = 0, strayed = 0;
    for (int k = 0; k < STRIDE * STRIDE; k++) {
        const int i = k / STRIDE, j = k % STRIDE, later = MAX(i, j) / 3;
        if (later < known || later >= s->count) {
            strayed += s->G[k] != untouched;
            continue;
        }
        const double size = sqrt(wanted[i * STRIDE + i] * wanted[j * STRIDE + j]);
        wrong += !(fabs(s->G[k] - wanted[k]) <= round_off * size);
        unsymmetric += s->G[k] != s->G[j * STRIDE + i];
    }
    expect_equal(wrong, 0);
    expect_equal(unsymmetric, 0);
    expect_equal(strayed, 0);
}

static void condense_in_batches(const selection *s) {
    for (int known = 0, count; known < s->count; known = count) {
        const int added = random_below(20);
        count = MIN(s->count, known + added);
        expect(condense(s, known, count));
    }
}

static void condensed_inverse_is_that_of_the_solves(void) {
    for (int k = 0; k < 3 * COUNT(cases) * ((int)isa_detect() + 1); k++) {
        const int c = k / 3 % COUNT(cases);
        matrix *m = random_matrix(cases[c].kind, k % 3 + 1, cases[c].n, k / 3 / COUNT(cases), 1);
        for (int round = 0; round < 3; round++) {
            m->request.form = round ? FACTOR_PACKED : FACTOR_DOUBLES;
            compute_and_turn(m);
            const selection s = select_vertices(m, round != 1);
            condense_in_batches(&s);
            compare_with_solves(&s, 0);
        }
    }
}

static void threads_change_no_bit(void) {
    for (int form = FACTOR_DOUBLES; form <= FACTOR_PACKED; form++) {
        const double *G[2];
        for (int k = 0; k < 2; k++) {
            matrix *m = random_matrix(LATTICE, 3, 729, isa_detect(), 1 + 2 * k);
            m->request.form = form;
            compute_and_turn(m);
            const selection s = select_vertices(m, true);
            expect(condense(&s, 0, 17) && condense(&s, 17, s.count));
            G[k] = s.G;
            tasks_stop(&m->ctx);
        }
        expect(identical(STRIDE * STRIDE, G[0], G[1]));
    }
}

// Whatever it holds from the call before, it uses only what still stands.
static void known_blocks_are_left_and_new_ones_are_fresh(void) {
    enum { NOTHING, FEWER, OTHERS, TURNING, FACTOR, CHANGES };
    for (int change = NOTHING; change < CHANGES; change++) {
        matrix *m = random_matrix(BAND, 3, 600, isa_detect(), 1);
        describe("change %d", change);
        m->request.form = FACTOR_PACKED;
        compute_and_turn(m);
        selection s = select_vertices(m, change != TURNING);
        expect(condense(&s, 0, change == FEWER ? 20 : 11));
        if (change == OTHERS) {
            s.vertices[3] = s.vertices[MOST_VERTICES];
        } else if (change == FACTOR) {
            fill_values(m);
            compute_and_turn(m);
        }
        s.turned = true;
        wipe(&s);
        expect(condense(&s, 11, s.count));
        compare_with_solves(&s, 11);
    }
}

// The newest vertex is always among them, both before the factor has it and after.
static void edited_factor_is_condensed_as_it_solves(void) {
    edited *e = edits_start(random_matrix(LATTICE, 3, 729, isa_detect(), 1));
    expect(compute(e->m));
    for (int step = 0; step < 2 * EDIT_KINDS; step++) {
        describe("step %d", step);
        if (step % 2) {
            expect(compute(e->m));
            bend(e->m);
        } else {
            edits_make(e, step / 2);
        }
        selection s = select_vertices(e->m, true);
        for (int k = 0; k < e->m->ctx.vertex_count; k++) {
            if (s.vertices[k] == e->m->ctx.vertex_count - 1) {
                s.vertices[k] = s.vertices[0];
            }
        }
        s.vertices[0] = e->m->ctx.vertex_count - 1;
        expect(condense(&s, 0, s.count));
        compare_with_solves(&s, 0);
    }
}

static void fixed_body_gives_zeros_and_no_factor_an_error(void) {
    matrix *m = random_matrix(CLIQUE, 3, 11, isa_detect(), 1);
    const selection s = select_vertices(m, true);
    expect(!condense(&s, 0, s.count));
    expect_equal(m->ctx.error, SOLVER_BAD_ARGUMENT);
    memset(m->fixed, all_axes(3), m->ctx.vertex_count);
    expect(compute(m) && condense(&s, 0, s.count));
    compare_with_solves(&s, 0);
    expect_equal(s.G[0], 0);
}

// The call that failed succeeds when it is made again, and the same work then takes no memory.
static void meet_one_failure(void) {
    matrix *m = random_matrix(BAND, 3, 100, isa_detect(), 1);
    watch_memory(m);
    const long live = ledger.live;
    m->request.form = FACTOR_PACKED;
    compute_and_turn(m);
    const selection s = select_vertices(m, true);
    describe("request %ld fails", ledger.failing);
    ledger.counting = true;
    int failures = 0;
    for (int known = 0; known < s.count; known += 9) {
        if (!condense(&s, known, known + 9)) {
            failures++;
            expect(condense(&s, known, known + 9));
        }
    }
    const long requests = ledger.requests;
    expect_equal(failures, requests >= ledger.failing);
    expect_equal(m->ctx.error, failures ? SOLVER_NO_MEMORY : SOLVER_OK);
    compare_with_solves(&s, 0);
    for (int known = 0; !failures && known < s.count; known += 9) {
        expect(condense(&s, known, known + 9));
    }
    expect_equal(ledger.requests, requests);
    ledger.counting = false;
    factor_destroy(m->f);
    m->f = NULL;
    expect_equal(ledger.live, live - 1); // the factor itself was there before
}

static void each_allocation_may_fail(void) {
    expect_at_least(fail_each_request(meet_one_failure), 7);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(condensed_inverse_is_that_of_the_solves),
        TEST(threads_change_no_bit),
        TEST(known_blocks_are_left_and_new_ones_are_fresh),
        TEST(edited_factor_is_condensed_as_it_solves),
        TEST(fixed_body_gives_zeros_and_no_factor_an_error),
        TEST(each_allocation_may_fail),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    return cmocka_run_group_tests_name("factor condense", tests, NULL, NULL);
}

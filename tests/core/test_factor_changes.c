// A factor that follows edits, or is rebuilt in instalments, against one that is computed whole.
#include "base/tasks.h"
#include "core/edits.h"
#include "core/reference.h"

// Sixteen bits of a matrix whose condition is about 50.
static const double packed_error = 1e-3;

static void destroy_factor(void *thing) { factor_destroy(thing); }

static factor *another_factor(matrix *m) {
    factor *f = factor_create(&m->ctx);
    at_test_end(destroy_factor, f);
    return f;
}

static void compute_whole(matrix *m, factor *f) {
    factor_request request = m->request;
    bool definite;
    request.changed = NULL;
    request.expects_changes = false;
    assert_true(factor_compute(f, &request, &definite) && definite);
}

static bool solve_alike(matrix *m, factor *f, factor *other) {
    const vec4 *load = random_vectors(m);
    vec4 *x = vectors_of(m), *y = vectors_of(m);
    return factor_solve_turned(f, load, x) && factor_solve_turned(other, load, y) &&
           identical(4 * m->ctx.vertex_count, (double *)x, (double *)y);
}

static edited *lattice(isa_level isa, int threads) {
    return edits_start(random_matrix(LATTICE, 3, 1000, isa, threads));
}

static double distance_from_dense_solve(matrix *m) {
    const int d = m->ctx.dimension, n = size_of(m);
    vec4 *x = random_vectors(m);
    double *dense = numbers(n), *sparse = numbers(n);
    for (int k = 0; k < n; k++) {
        dense[k] = is_fixed(m, k) ? 0 : x[k / d][k % d];
    }
    expect(gauss_solve(n, dense_matrix(m), 1, dense) && factor_solve(m->f, x, x));
    for (int k = 0; k < n; k++) {
        sparse[k] = x[k / d][k % d];
    }
    return distance(n, sparse, dense) / fmax(distance(n, dense, NULL), 1e-300);
}

static void edited_factor_solves_as_the_dense_matrix_does(void) {
    for (int k = 0; k < 3 * (BAND + 1); k++) {
        const int n = k / 3 == CLIQUE ? 3 : 27;
        matrix *m = random_matrix(k / 3, k % 3 + 1, n, isa_detect(), 1);
        memset(m->fixed, all_axes(m->ctx.dimension), k % 4 == 0 ? n : 0);
        edited *e = edits_start(m);
        for (int step = 0; step < 40; step++) {
            const bool packed = step / 10 % 2;
            m->request.form = packed ? FACTOR_PACKED : FACTOR_DOUBLES;
            expect(compute(m));
            expect_at_most(distance_from_dense_solve(m), packed ? packed_error : 1e-12);
            edits_make(e, random_below(EDIT_KINDS));
        }
    }
}

// Of another matrix than the held factor's. Unless it is finished, the next edit drops it.
static void rebuild_aside(edited *e, bool finished) {
    bool begun;
    factor_progress progress;
    if (finished) {
        edits_make(e, EDIT_STIFFEN);
    }
    factor_request request = e->m->request;
    request.shift = finished ? 0 : 0.5;
    expect(factor_begin(e->m->f, &request, &begun) && begun);
    expect(factor_continue(e->m->f, finished ? 1 : 0.6, &progress));
}

static void follow_edits(edited *e, int steps) {
    matrix *m = e->m;
    factor *whole = another_factor(m);
    int partial_steps = 0;
    for (int step = 0; step < steps; step++) {
        partial_steps += factor_share_reached(m->f, e->marks) < 1;
        expect(compute(m));
        compute_whole(m, whole);
        expect(solve_alike(m, m->f, whole));
        expect_at_most(solve_error(m), packed_error);
        if (step % 7 == 6) {
            rebuild_aside(e, step % 2);
        }
        edits_make(e, random_below(EDIT_KINDS));
    }
    expect_at_least(partial_steps, steps / 2.0);
    tasks_stop(&m->ctx);
}

static void partial_factorisation_has_the_bits_of_a_whole_one(void) {
    for (int isa = 0; isa <= (int)isa_detect(); isa++) {
        for (int threads = 1; threads <= 3; threads += 2) {
            edited *e = lattice(isa, threads);
            random_seed(10 * isa + threads);
            follow_edits(e, 30);
        }
    }
    follow_edits(edits_start(random_matrix(ISLANDS, 3, 1500, isa_detect(), 2)), 40);
    follow_edits(edits_start(random_matrix(BAND, 3, 2500, isa_detect(), 2)), 40);
    follow_edits(edits_start(random_matrix(LATTICE, 2, 1331, isa_detect(), 2)), 40);
}

// Were an unmarked vertex read again, it would make the factor indefinite.
static void change_reads_only_what_it_reaches(void) {
    edited *e = edits_start(random_matrix(BAND, 3, 2500, isa_detect(), 1));
    matrix *m = e->m;
    factor *whole = another_factor(m);
    expect(compute(m));
    compute_whole(m, whole);
    edits_make(e, EDIT_PART);
    expect_equal(factor_share_reached(m->f, e->marks), 0);
    memset(m->values, -1, graph_offset(&m->pattern, m->pattern.block_count) * sizeof *m->values);
    expect(compute(m) && solve_alike(m, m->f, whole));
    memset(e->marks, 1, m->ctx.vertex_count);
    expect_equal(factor_share_reached(m->f, e->marks), 1);
    expect(!compute(m));
}

static void change_is_whole_unless_the_held_factor_serves(void) {
    edited *e = lattice(isa_detect(), 1);
    matrix *m = e->m;
    factor *whole = another_factor(m);
    memset(m->fixed, 0, m->ctx.vertex_count);
    const unsigned char *marks = m->request.changed;
    m->request.changed = NULL;
    m->request.expects_changes = false;
    expect(compute(m));
    m->request.changed = marks;

    describe("after one that expected none, and so kept no fronts");
    edits_make(e, EDIT_STIFFEN);
    expect_equal(factor_share_reached(m->f, e->marks), 1);
    compute_whole(m, whole);
    expect(compute(m) && solve_alike(m, m->f, whole));
    expect_between(factor_share_reached(m->f, e->marks), 0.01, 0.9);

    describe("with another shift");
    m->request.shift = 0.1;
    compute_whole(m, whole);
    expect(compute(m) && solve_alike(m, m->f, whole));

    describe("after an indefinite matrix");
    double *block = m->values + graph_offset(&m->pattern, m->pattern.diagonal[0]);
    block[1] = block[3] = 1e3;
    e->marks[0] = true;
    expect(!compute(m));
    edits_make(e, EDIT_CUT);
    compute_whole(m, whole);
    expect(compute(m) && solve_alike(m, m->f, whole));
}

static void first_change_that_was_not_expected_is_whole(void) {
    edited *e = lattice(isa_detect(), 1);
    matrix *m = e->m;
    factor *whole = another_factor(m);
    m->request.expects_changes = false;
    compute_whole(m, m->f);
    for (int change = 0; change < 2; change++) {
        edits_make(e, EDIT_STIFFEN);
        expect_equal(factor_share_reached(m->f, e->marks) == 1, change == 0);
        compute_whole(m, whole);
        expect(compute(m) && solve_alike(m, m->f, whole));
    }
}

static double entries_of(matrix *m) {
    expect(compute(m));
    return factor_describe(m->f).entries;
}

// If every separator gains its share of the new vertices, the entries grow as the square.
static void hundred_cuts_add_little_fill(void) {
    edited *e = lattice(isa_detect(), 1);
    matrix *m = e->m;
    const double before = entries_of(m);
    for (int cut = 0; cut < 100; cut++) {
        edits_make(e, EDIT_CUT);
        expect_at_most(entries_of(m), before * pow(m->ctx.vertex_count / 1000.0, 2));
    }
    expect_at_most(solve_error(m), packed_error);
}

static void pairs_that_pass_leave_the_order_as_it_was(void) {
    edited *e = lattice(isa_detect(), 1);
    matrix *m = e->m;
    factor *untouched = another_factor(m);
    memset(m->fixed, 0, m->ctx.vertex_count);
    compute_whole(m, untouched);
    const double entries = factor_describe(untouched).entries;
    edits_fold(e, 5);
    expect_between(entries_of(m), entries + 1, 1.05 * entries);
    edits_make(e, EDIT_PART);
    expect_equal(entries_of(m), entries);
}

// In the order of the straight band, half of the folded one would be dense.
static void band_folded_onto_itself_is_ordered_anew(void) {
    edited *e = edits_start(random_matrix(BAND, 2, 1000, isa_detect(), 1));
    const double straight = entries_of(e->m);
    edits_fold(e, 490);
    expect_at_most(entries_of(e->m), 4 * straight);
    expect_at_most(solve_error(e->m), packed_error);
}

static void body_that_is_mostly_released_is_ordered_anew(void) {
    matrix *m = lattice(isa_detect(), 1)->m;
    factor *fresh = another_factor(m);
    memset(m->fixed, all_axes(3), 990);
    expect(compute(m));
    memset(m->fixed, 0, 1000);
    compute_whole(m, fresh);
    expect(compute(m) && solve_alike(m, m->f, fresh));
}

static int finish_instalments(matrix *m, factor *before, double share, factor_progress wanted) {
    int calls = 0;
    factor_progress progress = FACTOR_UNDER_WAY;
    for (; progress == FACTOR_UNDER_WAY; calls++) {
        expect(solve_alike(m, m->f, before));
        assert_true(factor_continue(m->f, share, &progress));
    }
    expect_equal(progress, wanted);
    return calls;
}

static void instalments_give_the_bits_of_a_whole_factorisation(void) {
    static const int call_counts[] = {1, 3, 10, 97};
    for (int k = 0; k < 4 * ((int)isa_detect() + 1); k++) {
        const int n = k % 4 == 3 ? 27 : 729;
        matrix *m = random_matrix(LATTICE, 3, n, k / 4, k % 4 % 3 + 1);
        factor *before = another_factor(m), *after = another_factor(m);
        m->request.form = FACTOR_PACKED;
        m->request.expects_changes = k % 2;
        expect(compute(m));
        for (int round = 0; round < COUNT(call_counts); round++) {
            bool begun;
            compute_whole(m, before);
            fill_values(m);
            compute_whole(m, after);
            double *values = m->values;
            const int length = (int)graph_offset(&m->pattern, m->pattern.block_count);
            m->request.values = m->values = copy_of(length, values);
            factor_request request = m->request;
            request.values = values;
            expect(factor_begin(m->f, &request, &begun) && begun);
            memset(values, -1, length * sizeof *values);
            expect_equal(finish_instalments(m, before, 1.0 / call_counts[round], FACTOR_REPLACED),
                         call_counts[round]);
            expect(solve_alike(m, m->f, after));
        }
        tasks_stop(&m->ctx);
    }
}

static void indefinite_instalments_leave_the_held_factor(void) {
    edited *e = lattice(isa_detect(), 2);
    matrix *m = e->m;
    factor *whole = another_factor(m);
    bool begun;
    m->fixed[0] = 0;
    expect(compute(m));
    compute_whole(m, whole);
    double *block = m->values + graph_offset(&m->pattern, m->pattern.diagonal[0]);
    block[1] = block[3] = 1e3;
    expect(factor_begin(m->f, &m->request, &begun) && begun);
    expect_equal(finish_instalments(m, whole, 0.25, FACTOR_INDEFINITE), 4);
    expect(solve_alike(m, m->f, whole));
    edits_make(e, EDIT_CUT);
    expect(factor_begin(m->f, &m->request, &begun) && !begun);
    compute_whole(m, whole);
    expect(compute(m) && solve_alike(m, m->f, whole));
}

// ---- Memory ----

static bool counted_compute(matrix *m) {
    bool definite;
    ledger.counting = true;
    const bool ok = factor_compute(m->f, &m->request, &definite);
    ledger.counting = false;
    return ok;
}

static bool counted_instalments(matrix *m) {
    bool begun;
    factor_progress progress;
    ledger.counting = true;
    const bool ok = factor_begin(m->f, &m->request, &begun) &&
                    factor_continue(m->f, 0.5, &progress) && factor_continue(m->f, 0.5, &progress);
    ledger.counting = false;
    return ok;
}

// After a failed computation the next succeeds, and failed instalments leave the held factor.
static void meet_one_failure(void) {
    edited *e = edits_start(random_matrix(LATTICE, 3, 729, isa_detect(), 1));
    matrix *m = e->m;
    int failures = 0;
    watch_memory(m);
    const long live = ledger.live;
    describe("request %ld fails", ledger.failing);
    for (int step = 0; step < 2; step++) {
        if (!counted_compute(m)) {
            failures++;
            expect(compute(m));
        }
        failures += step == 0 && !counted_instalments(m);
        expect_at_most(solve_error(m), packed_error);
        edits_make(e, EDIT_CUT);
    }
    expect_equal(failures, ledger.requests >= ledger.failing);
    expect_equal(m->ctx.error, failures ? SOLVER_NO_MEMORY : SOLVER_OK);
    factor_destroy(m->f);
    m->f = NULL;
    expect_equal(ledger.live, live - 1); // the factor itself was there before
}

static void each_allocation_may_fail(void) {
    expect_at_least(fail_each_request(meet_one_failure), 50);
}

static void cuts_use_memory_again(void) {
    edited *e = lattice(isa_detect(), 1);
    watch_memory(e->m);
    expect(counted_compute(e->m));
    const double first = (double)ledger.bytes;
    for (int cut = 0; cut < 30; cut++) {
        ledger.bytes = cut == 10 ? 0 : ledger.bytes;
        edits_make(e, EDIT_CUT);
        expect(counted_compute(e->m));
    }
    expect_at_most((double)ledger.bytes / 20, 0.05 * first);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(edited_factor_solves_as_the_dense_matrix_does),
        TEST(partial_factorisation_has_the_bits_of_a_whole_one),
        TEST(change_reads_only_what_it_reaches),
        TEST(change_is_whole_unless_the_held_factor_serves),
        TEST(first_change_that_was_not_expected_is_whole),
        TEST(hundred_cuts_add_little_fill),
        TEST(pairs_that_pass_leave_the_order_as_it_was),
        TEST(band_folded_onto_itself_is_ordered_anew),
        TEST(body_that_is_mostly_released_is_ordered_anew),
        TEST(instalments_give_the_bits_of_a_whole_factorisation),
        TEST(indefinite_instalments_leave_the_held_factor),
        TEST(each_allocation_may_fail),
        TEST(cuts_use_memory_again),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    return cmocka_run_group_tests_name("factor changes", tests, NULL, NULL);
}

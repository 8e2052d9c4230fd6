// Dense systems against their residuals, on every instruction set that this processor runs.
#include "core/check.h"
#include "linalg/dense.h"

typedef enum { FULL, BANDED, PILE, SHUFFLED_BAND, PATTERNS } pattern;

static const int larger_sizes[] = {71, 96, 97, 150, 301};

// Of exactly its size, so that a sanitizer sees what strays. The padding is stale.
static double *stale_rows(int rows, int columns) {
    const size_t count = rows * dense_stride(columns);
    double *A = aligned_alloc(64, count * sizeof *A);
    at_test_end(free, A);
    for (size_t k = 0; k < count; k++) {
        A[k] = random_between(-1, 1) * 1e308;
    }
    return A;
}

// Bodies of eleven rows touch their neighbours, and in a pile some others.
static bool touches(pattern kind, int i, int j) {
    const int a = i / 11, b = j / 11;
    return kind == FULL || abs(a - b) <= 1 || (kind == PILE && (a * 7 + b * 3) % 13 == 0);
}

static double *random_system(pattern kind, int n) {
    double *A = stale_rows(n, n);
    const int *shuffled = random_permutation(n);
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) {
            const bool filled = touches(kind, kind == SHUFFLED_BAND ? shuffled[i] : i, j);
            A[i * dense_stride(n) + j] = filled ? random_between(-1, 1) : 0;
        }
    }
    return A;
}

static double *random_numbers(int count) {
    double *x = numbers(count);
    for (int k = 0; k < count; k++) {
        x[k] = random_between(-1, 1);
    }
    return x;
}

static void check_residual(isa_level isa, pattern kind, int n) {
    describe("set %d, pattern %d, %d rows", isa, kind, n);
    const size_t stride = dense_stride(n);
    double *A = random_system(kind, n);
    const double *original = copy_of(n * (int)stride, A), *b = random_numbers(n);
    double *x = copy_of(n, b), *product = numbers(n);
    expect(dense_solve(&(context){.isa = isa}, n, A, stride, x));
    for (int k = 0; k < n * n; k++) {
        product[k / n] += original[k / n * stride + k % n] * x[k % n];
    }
    expect_at_most(distance(n, product, b), 2e-15 * n * distance(n, x, NULL));
}

static void solution_leaves_a_residual_of_round_off(void) {
    for (int k = 0; k < PATTERNS * ((int)isa_detect() + 1); k++) {
        for (int n = 1; n <= 57; n++) {
            check_residual(k / PATTERNS, k % PATTERNS, n);
        }
        for (int size = 0; size < COUNT(larger_sizes); size++) {
            check_residual(k / PATTERNS, k % PATTERNS, larger_sizes[size]);
        }
    }
}

// The narrowest vectors take more than one mask of tiles across it.
static void wide_system_is_solved_too(void) { check_residual(ISA_BASELINE, PILE, 500); }

static void singular_or_broken_system_is_refused(void) {
    const int n = 40;
    const size_t stride = dense_stride(n);
    for (int isa = 0; isa <= (int)isa_detect(); isa++) {
        const context ctx = {.isa = isa};
        for (int k = 0; k < n; k++) {
            describe("set %d, column %d", isa, k);
            double *A = random_system(BANDED, n);
            for (int i = 0; i < n; i++) {
                A[i * stride + k] = 0;
            }
            expect(!dense_solve(&ctx, n, A, stride, random_numbers(n)));
            A = random_system(BANDED, n);
            A[random_below(n) * stride + k] = k % 2 ? NAN : INFINITY;
            expect(!dense_solve(&ctx, n, A, stride, random_numbers(n)));
        }
    }
}

static void added_rows_equal_plain_sums(void) {
    enum { ROWS = 9 };
    for (int k = 0; k < 140 * ((int)isa_detect() + 1); k++) {
        const int columns = k % 140 + 1, count = random_below(ROWS + 1);
        const int *rows = random_below(2) ? random_permutation(ROWS) : NULL;
        const size_t stride = dense_stride(columns);
        const double *weights = random_numbers(ROWS);
        double *A = stale_rows(ROWS, columns), *y = stale_rows(1, columns);
        double *wanted = random_numbers(columns);
        describe("set %d, %d columns", k / 140, columns);
        memcpy(y, wanted, columns * sizeof *y);
        for (int i = 0; i < ROWS; i++) {
            memcpy(A + i * stride, random_numbers(columns), columns * sizeof *A);
        }
        for (int i = 0; i < count; i++) {
            for (int j = 0; j < columns; j++) {
                wanted[j] += weights[i] * A[(rows ? rows[i] : i) * stride + j];
            }
        }
        dense_add_rows(&(context){.isa = k / 140}, count, rows, weights, A, stride, columns, y);
        expect_at_most(distance(columns, y, wanted), 1e-14);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(solution_leaves_a_residual_of_round_off),
        TEST(wide_system_is_solved_too),
        TEST(singular_or_broken_system_is_refused),
        TEST(added_rows_equal_plain_sums),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    return cmocka_run_group_tests_name("dense", tests, NULL, NULL);
}

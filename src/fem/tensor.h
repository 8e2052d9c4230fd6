// Vectors and matrices of dimension d, one in each lane. Since d is a constant wherever these are
// inlined, every loop unrolls and every entry stays in a register.
#ifndef FEM_TENSOR_H
#define FEM_TENSOR_H

#include "simd/lanes.h"
#include <condense/solver.h>

// Counts up to `end`, which is at most 3. Clang optimises a function before it inlines it, so the
// loop's own bound has to be a literal for its arrays to end up in registers.
// NOLINTBEGIN(bugprone-macro-parentheses): `index` is declared here
#define EACH(index, end) UNROLLED for (int index = 0; index < 3; index++) if (index < (end))
// NOLINTEND(bugprone-macro-parentheses)

// Entry k of a packed array, for the lanes from `lane` on.
KERNEL lanes packed_load(const double *array, int k, int lane) {
    return *(const lanes *)(array + k * SOLVER_LANES + lane);
}

KERNEL void packed_store(double *array, int k, int lane, lanes value) {
    *(lanes *)(array + k * SOLVER_LANES + lane) = value;
}

// Sums start from this: unlike +0, adding it changes nothing, so the compiler drops the addition.
KERNEL lanes tensor_empty_sum(void) { return lanes_of(-0.0); }

KERNEL lanes tensor_dot(int d, const lanes *a, const lanes *b) {
    lanes sum = tensor_empty_sum();
    EACH(i, d) { sum += a[i] * b[i]; }
    return sum;
}

KERNEL void tensor_cross(const lanes *a, const lanes *b, lanes *product) {
    EACH(i, 3) { product[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]; }
}

// A : B
KERNEL lanes tensor_contract(int d, lanes A[3][3], lanes B[3][3]) {
    lanes sum = tensor_empty_sum();
    EACH(i, d) { sum += tensor_dot(d, A[i], B[i]); }
    return sum;
}

KERNEL lanes tensor_trace(int d, lanes A[3][3]) {
    lanes sum = tensor_empty_sum();
    EACH(i, d) { sum += A[i][i]; }
    return sum;
}

// A B', for a product that is known to be symmetric.
KERNEL void tensor_symmetric_product(int d, lanes A[3][3], lanes B[3][3], lanes product[3][3]) {
    EACH(i, d) {
        EACH(j, i + 1) { product[i][j] = product[j][i] = tensor_dot(d, A[i], B[j]); }
    }
}

// A' A - shift I
KERNEL void tensor_gram(int d, lanes A[3][3], double shift, lanes product[3][3]) {
    EACH(i, d) {
        EACH(j, i + 1) {
            lanes sum = i == j ? lanes_of(-shift) : tensor_empty_sum();
            EACH(k, d) { sum += A[k][i] * A[k][j]; }
            product[i][j] = product[j][i] = sum;
        }
    }
}

// The derivative of the determinant, which is returned.
KERNEL lanes tensor_cofactor(int d, lanes A[3][3], lanes cofactor[3][3]) {
    if (d == 2) {
        EACH(i, 2) {
            EACH(j, 2) { cofactor[i][j] = i == j ? A[1 - i][1 - j] : -A[1 - i][1 - j]; }
        }
    } else {
        EACH(i, 3) { tensor_cross(A[(i + 1) % 3], A[(i + 2) % 3], cofactor[i]); }
    }
    return tensor_dot(d, A[0], cofactor[0]);
}

// The natural logarithm of positive, normal numbers, to a few units in the last place.
KERNEL lanes tensor_log(lanes a) {
    // a = 2^exponent m, with m between sqrt(1/2) and sqrt(2).
    typedef uint64_t bits __attribute__((vector_size(VECTOR_BYTES)));
    const bits one = (bits)lanes_of(1), integers = (bits)lanes_of(0x1p52);
    const bits biased = ((bits)a + (one - (bits)lanes_of(0.70710678118654752))) >> 52;
    const lanes m = (lanes)((bits)a + one - (biased << 52));
    const lanes exponent = (lanes)(biased | integers) - (0x1p52 + 1023);
    // log m = 2 (s + s^3/3 + s^5/5 + ...), in two interleaved halves for a shorter wait.
    const lanes s = (m - 1) / (m + 1), s2 = s * s, s4 = s2 * s2;
    lanes even = lanes_of(2.0 / 17), odd = lanes_of(2.0 / 19);
    UNROLLED for (int k = 0; k < 4; k++) {
        even = even * s4 + 2.0 / (13 - 4 * k);
        odd = odd * s4 + 2.0 / (15 - 4 * k);
    }
    return exponent * 0.69314718055994531 + s * (even + s2 * odd);
}

// The exponential, to a few units in the last place. It saturates short of overflow and underflow.
KERNEL lanes tensor_exp(lanes a) {
    typedef uint64_t bits __attribute__((vector_size(VECTOR_BYTES)));
    const double limit = 700, integers = 0x1.8p52;
    a = -lanes_max(-lanes_max(a, lanes_of(-limit)), lanes_of(-limit));
    // a = exponent log 2 + r, where log 2 comes in two parts so that the first product is exact.
    const lanes shifted = a * 1.4426950408889634 + integers, exponent = shifted - integers;
    const lanes r = a - exponent * 0x1.62e42feep-1 - exponent * 0x1.a39ef35793c76p-33;
    lanes sum = lanes_of(1);
    UNROLLED for (int k = 13; k > 0; k--) { sum = 1 + r * (1.0 / k) * sum; }
    return (lanes)((bits)sum + ((bits)shifted << 52));
}

#endif

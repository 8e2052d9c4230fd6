#include "linalg/block.h"

bool mat3_invert(int dimension, unsigned fixed, double least, mat3 A, mat3 *inverse) {
    // Conjugates the axes one by one: the inverse is the sum of u u' / (u' A u).
    bool definite = true;
    *inverse = (mat3){0};
    for (int axis = 0; axis < dimension; axis++) {
        if (fixed >> axis & 1) {
            continue;
        }
        vec4 u = -mat3_apply(inverse, (vec4){A.m[0][axis], A.m[1][axis], A.m[2][axis], 0});
        u[axis] = 1;
        const double pivot = vec4_dot(u, mat3_apply(&A, u));
        if (pivot > least) {
            for (int k = 0; k < 9; k++) {
                inverse->m[k / 3][k % 3] += u[k / 3] * u[k % 3] / pivot;
            }
        } else {
            definite = false;
        }
    }
    return definite;
}

int dense_eliminate(int n, int width, double *rows, double least) {
    bool done[DENSE_LIMIT] = {false};
    for (int rank = 0; rank < n; rank++) {
        int row = 0, column = 0;
        double pivot = 0;
        for (int i = 0; i < n; i++) {
            for (int j = 0; j < n && !done[i]; j++) {
                if (!done[j] && fabs(rows[i * width + j]) > fabs(pivot)) {
                    pivot = rows[i * width + j];
                    row = i;
                    column = j;
                }
            }
        }
        if (!(fabs(pivot) > least)) {
            return rank;
        }
        // The pivot's row moves to the place of the unknown that it solves for.
        done[column] = true;
        for (int j = 0; j < width; j++) {
            const double entry = rows[row * width + j];
            rows[row * width + j] = rows[column * width + j];
            rows[column * width + j] = entry / pivot;
        }
        for (int i = 0; i < n; i++) {
            const double multiple = i == column ? 0 : rows[i * width + column];
            for (int j = 0; multiple != 0 && j < width; j++) {
                rows[i * width + j] -= multiple * rows[column * width + j];
            }
        }
    }
    return n;
}

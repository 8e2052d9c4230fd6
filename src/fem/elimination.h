// Gauss and Jordan's elimination, for the small systems of one cell.
#ifndef FEM_ELIMINATION_H
#define FEM_ELIMINATION_H

// Turns [A B; C D], stored by rows, into [. inverse(A) B; . D - C inverse(A) B]. A has `pivots`
// rows, and is positive definite.
static inline void fem_eliminate(int rows, int columns, int pivots, double *matrix) {
    for (int p = 0; p < pivots; p++) {
        double *pivot_row = matrix + p * columns;
        for (int column = p + 1; column < columns; column++) {
            pivot_row[column] /= pivot_row[p];
        }
        for (double *row = matrix; row < matrix + rows * columns; row += columns) {
            for (int column = p + 1; row != pivot_row && column < columns; column++) {
                row[column] -= row[p] * pivot_row[column];
            }
        }
    }
}

#endif

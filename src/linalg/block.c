#include "linalg/block.h"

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

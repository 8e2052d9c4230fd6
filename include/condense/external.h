// Lets another library compute and hold the solver's large factors. condense/mpi.h is built on it.
#ifndef CONDENSE_EXTERNAL_H
#define CONDENSE_EXTERNAL_H

#include <condense/solver.h>

#ifdef __cplusplus
extern "C" {
#endif

// The lower triangle of a symmetric matrix, by columns. Its unknowns are in a good order for
// elimination, and its diagonal is near 1.
typedef struct {
    size_t size;
    int count;            // of unknowns
    int block;            // each run of this many is one vertex's
    const size_t *starts; // column j has the entries from starts[j] to starts[j + 1]
    const int *rows;      // of each entry, rising in a column
    // If nonzero, the numbers of this factor's calls are doubles, and it must be as exact as those.
    // Otherwise they are floats, and an approximation will do.
    size_t exact;
} solver_pattern;

// The functions run on the thread that called the solver, and borrow arrays only until they return.
// They return 0, or else fail the solve. Several factors may be alive at once.
typedef struct {
    size_t size;
    void *user;
    size_t least_vertices; // the solver factors smaller islands itself; default 1,000
    // Makes a factor without numbers. After a failure there is none to release.
    int (*analyse)(void *user, const solver_pattern *pattern, void **factor,
                   solver_failure *failure);
    void (*release)(void *factor);
    // Factors the matrix that has these entries as L D L', and gives the least of D. Any number up
    // to zero says that the matrix is not positive definite. Parts of L of size `negligible` may be
    // dropped.
    int (*compute)(void *factor, const void *entries, double negligible, double *least_pivot,
                   solver_failure *failure);
    // Multiplies `count` vectors, which lie one after another, by the inverse.
    int (*solve)(void *factor, int count, void *vectors, solver_failure *failure);
    // Gives the inverse's entries in these rows and columns, column after column. Both lists rise.
    int (*invert)(void *factor, int row_count, const int *rows, int column_count,
                  const int *columns, void *entries, solver_failure *failure);
} solver_external;

// Releases the factors that are held. With NULL, the solver computes all its own again. It always
// does for `jgs2` and for any other loop over coordinates, which reads the factor itself.
CONDENSE_API solver_error solver_set_external(solver_handle *solver,
                                              const solver_external *external);

// The bytes that this process could still take: of its machine or control group, were it alone
// there, and under its own limits. Either may be infinite.
CONDENSE_API void solver_spare_memory(double *of_machine, double *of_process);

#ifdef __cplusplus
}
#endif

#endif

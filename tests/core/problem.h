// A host: a body with its loads, pins and terms, kept apart from the solver that it is given to.
#ifndef TESTS_CORE_PROBLEM_H
#define TESTS_CORE_PROBLEM_H

#include "core/check.h"
#include <condense/fem.h>

enum { MAX_TERMS = 16, ALL_AXES = 7 };

// It lives until the test ends.
typedef struct {
    int d, n, size; // dimension, vertices, and numbers in a vector
    int element_count, *elements;
    double *rest, diagonal;
    condense_fem *fem;

    // What problem_send gives the solver.
    double *masses, gravity[3], *forces, *targets;
    unsigned char *pins; // a mask for each vertex

    int term_count, ids[MAX_TERMS];
    solver_term terms[MAX_TERMS];

    const solver_host *host;
    solver_handle *solver;
    double *x, *v;

    // Of the latest solve.
    double h, *predicted;
    solver_stats stats;
} problem;

// Vertices at the origin, with no elements.
problem *problem_empty(int d, int n);
// A box of bars, triangles or tets, which problem_fill then gives a material.
problem *problem_grid(int d, const int *cells, const double *lengths);
// Takes `rest` as it is now. `material_of` may be NULL.
void problem_fill(problem *p, int material_count, const condense_fem_material *materials,
                  const int *material_of);

// With a Poisson ratio of 0.3 and a density of 1000.
condense_fem_material material(condense_fem_model model, double young);
condense_fem_material rubber(double young);

// A free box of edge 1.
problem *problem_cube(int d, int cells, condense_fem_material made_of);
// 1 x 0.12 x 0.04, pinned at x = 0, with gravity along its last axis. The first has no material.
problem *problem_bare_beam(int d);
problem *problem_beam(int d, condense_fem_material made_of);

// A soft cube that stands on a face, and whose opposite face is pulled at its middle vertex.
enum { PLUCKED_CELLS = 12, PLUCKED_VERTEX = 13 * 13 * 12 + 13 * 6 + 6 };
#define PLUCKED_STEP 0.05
problem *problem_plucked(double damping);
// Sets the pull for this step, and tells the solver if there is one.
void problem_pluck(problem *p, int step);

// The usual 1e7, or less for jgs2, whose iterations grow in proportion to it.
double beam_young(solver_options options);

// Pins `axes` of the vertices that lie at `place` along `axis`.
void problem_pin_side(problem *p, int axis, double place, unsigned axes);
// Moves those vertices' targets to their rest positions plus `shift` along `along`.
void problem_shift_side(problem *p, int axis, double place, int along, double shift);
void problem_scatter(problem *p, double *vector, double amplitude);

// These three also tell the solver, if there is one. The first returns an index into `terms`.
int problem_add_term(problem *p, solver_term added);
void problem_replace_term(problem *p, int index, solver_term replacement);
void problem_remove_term(problem *p, int index);

// Makes a new solver, and puts the body at rest.
void problem_open(problem *p, solver_options options);
solver_error problem_try_open(problem *p, solver_options options);
void problem_close(problem *p);
void problem_configure(problem *p, solver_options options);
void problem_send(problem *p);
void problem_prepare(problem *p, double h);

// A time step, or statics where h is 0.
solver_error problem_try(problem *p, double h);
solver_status problem_solve(problem *p, double h);
// With `predicted` as it is.
solver_status problem_minimize(problem *p, double h);

// Of the smallest element, over its volume at rest.
double problem_least_volume(const problem *p, const double *x);

// Sets the options of one back-end after another, and is false past the last.
bool backend(int index, solver_options *options);

#define expect_ok(p, call) expect_error(p, call, SOLVER_OK, "")
// The message must hold `words`.
#define expect_error(p, call, error, words) problem_check(p, call, error, words, __FILE__, __LINE__)
bool problem_check(const problem *p, solver_error found, solver_error wanted, const char *words,
                   const char *file, int line);

#endif

// A box of one material, with its solver.
#ifndef TESTS_FEM_BODY_H
#define TESTS_FEM_BODY_H

#include "fem/probe.h"
#include <condense/mesh.h>
#include <stdbool.h>

// The y axis points up.
enum { UP = 1 };
#define GRAVITY 9.81

typedef struct {
    int dimension; // default 3
    int cells[3];
    double lengths[3];
    condense_fem_material material;
    condense_fem_obstacle obstacles[2];
    int obstacle_count;
    double gravity[3], velocity[3];
    solver_options options;
    bool attached;
} body_plan;

typedef struct {
    int d, count;
    condense_mesh *mesh;
    condense_fem *fem;
    solver_handle *solver;
    double *x, *v;
    const double *rest, *masses;
    int pin_count, *pins;
    unsigned char *axes;
    double *targets;
} body;

body body_create(body_plan plan);
void body_destroy(body *b);
// Pins `axes` of a side, such as "xmin", at the rest positions plus `shift` along `shift_axis`.
// Returns the side.
const condense_mesh_set *body_pin(body *b, const char *side, unsigned char axes, int shift_axis,
                                  double shift);
// These two fail unless the solve converges, and return its iterations.
int body_step(body *b, double h);
int body_equilibrate(body *b);

// The mass-weighted mean of one axis of a vector.
double body_mean(const body *b, const double *vector, int axis);
double body_mass(const body *b);
double body_lowest(const body *b);
// Kinetic, elastic and gravitational, contact apart.
double body_energy(const body *b, double gravity);
double body_distance(const body *a, const body *b, double scale_of_b);

// Runs the tests with Coordinate Condensation, then with Newton's method.
#define body_run_tests(tests)                                                                      \
    (cmocka_run_group_tests_name("cc", tests, body_use_cc, NULL) +                                 \
     cmocka_run_group_tests_name("newton", tests, body_use_newton, NULL))
int body_use_cc(void **state);
int body_use_newton(void **state);
static inline solver_method body_method(void **state) { return *(const solver_method *)*state; }

#endif

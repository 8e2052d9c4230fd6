// What the manual's fragments of C take for granted.
#include <condense/collision.h>
#include <condense/fem.h>
#include <condense/gradient.h>
#include <condense/mesh.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>

extern solver_handle *solver;
extern solver_status status;
extern const solver_batch *batch;
extern condense_fem *fem;
extern condense_mesh *mesh;
extern const condense_mesh_set *cavity;
extern double h, *x, *v, *rest, *direction, *product, *forces, *response, *shapes;
extern double *dx, *dv, *dforces, *dmasses, *dparameters, *dyoung;
extern const double *stiffer, *stiffness_and_length;
extern const int *which, *cut, *halves, *ends, *tets, *triangles, *side, *side_corners;
extern int id, e, steps, vertex_count, tet_count, triangle_count, side_count, spring_count;

typedef struct {
    int pair_count, *pairs;
    double *normals;
} collider;

bool collider_add_pairs(collider *c, const double *from, const double *move);
double collider_first_impact(const collider *c, const double *from, const double *move);

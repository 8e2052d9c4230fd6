// An obstacle: its geometry, and the contacts with it.
#ifndef FEM_OBSTACLE_H
#define FEM_OBSTACLE_H

#include "fem/part.h"

// A vertex near the obstacle. It must stay in front of the tangent plane that has this normal.
typedef struct {
    int vertex;
    fem_vector normal;
    fem_vector seen; // where the vertex was at the latest round, or at the end of the solve
    double stiffness, pressure, limit; // see contact.h
    fem_vector traction;
} fem_contact;

// How one body's rounds are going, in one solve.
typedef struct {
    int rounds, slow_rounds, moves_since_round;
    double miss, limit_error; // of the gaps and of friction, when the solver last converged
    double relaxation, least_skin;
    bool abandoned; // friction did not settle, and the solve is to stall where it is
} fem_progress;

// One body's contacts with an obstacle. Each body settles by its own loads and its own size.
typedef struct {
    const fem_obstacle *obstacle;
    int *vertices;
    int vertex_count;
    double extent; // the diagonal of the box round its rest positions
    int count;
    fem_contact *contacts; // room for each of its vertices, so that no solve allocates
    double skin;           // the gap that the multipliers aim for
    double boost;          // on every stiffness, raised when the multipliers converge slowly
    fem_progress progress;
} fem_site;

struct fem_obstacle {
    condense_fem *fem;
    fem_part *part;
    int index; // among the obstacles
    condense_fem_shape shape;
    fem_vector point, normal;
    double radius, friction;

    int site_count, sited_vertices;
    fem_site *sites;
    // For each vertex. The first two are shared out among the sites.
    int *by_site;
    fem_contact *contacts;
    int *site_of;
    bool *listed;
    double *start; // of this solve
    double time_step;
    const unsigned char *pins; // the solver's, during a callback
};

// Makes room for that many vertices, and keeps the contacts.
bool fem_obstacle_reserve(fem_obstacle *obstacle, int vertex_count);
void fem_obstacle_destroy(fem_obstacle *obstacle); // takes NULL

// Makes a site for each of the solver's bodies, unless they are as they were. Contacts go with
// their vertices.
solver_error fem_obstacle_find_sites(fem_obstacle *obstacle, const solver_update *update);
// Points each site at its share of the obstacle's arrays.
void fem_obstacle_share_out(fem_obstacle *obstacle);

// The signed distance from the obstacle.
static inline double fem_obstacle_gap(const fem_obstacle *obstacle, fem_vector x) {
    const fem_vector offset = vector_minus(x, obstacle->point);
    return obstacle->shape == CONDENSE_FEM_PLANE ? vector_dot(offset, obstacle->normal)
                                                 : vector_length(offset) - obstacle->radius;
}

// The signed distance from the tangent plane that has this normal.
static inline double fem_obstacle_height(const fem_obstacle *obstacle, fem_vector normal,
                                         fem_vector x) {
    return vector_dot(vector_minus(x, obstacle->point), normal) - obstacle->radius;
}

// The normal at the point of the surface that is nearest to x.
fem_vector fem_obstacle_normal(const fem_obstacle *obstacle, fem_vector x);
// Whether the straight path comes within `reach` of the surface, and the normal where it first
// does.
bool fem_obstacle_sweep(const fem_obstacle *obstacle, fem_vector from, fem_vector to, double reach,
                        fem_vector *normal);
// `direction` without the axes on which the vertex is pinned.
fem_vector fem_free_part(const fem_obstacle *obstacle, int vertex, fem_vector direction);

// The term's `update` callback.
int fem_obstacle_update(void *user, solver_update *update);

#endif

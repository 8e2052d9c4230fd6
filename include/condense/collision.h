// Collision detection for the solver: surfaces that never cross, and obstacles. See
// docs/collisions.md.
//
// The conventions are those of solver.h: any consistent units, arrays are copied, structs start
// with `size`, and a field left zero takes its default. After an error the handle is as it was.
#ifndef CONDENSE_COLLISION_H
#define CONDENSE_COLLISION_H

#include <condense/solver.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct condense_collision condense_collision;

// `dimension` is 2 or 3, and `rest` holds that many numbers for each of the solver's vertices.
// `host` gives an allocator, and may be NULL.
CONDENSE_API solver_error condense_collision_create(int dimension, int vertex_count,
                                                    const double *rest, const solver_host *host,
                                                    condense_collision **collision);
CONDENSE_API void condense_collision_destroy(condense_collision *collision); // takes NULL
// The cause of the latest error. Takes the NULL of a failed condense_collision_create.
CONDENSE_API const char *condense_collision_message(const condense_collision *collision);

// Adds its term to a solver with the same vertices. It serves one solver, and must outlive that
// one's use of it. `id` may be NULL.
CONDENSE_API solver_error condense_collision_install(condense_collision *collision,
                                                     solver_handle *solver, int *id);

// ---- Surfaces ----

// Triangles, or edges in two dimensions, of any number of bodies.
typedef struct {
    size_t size;
    int count;
    int only_obstacles; // it passes through surfaces, and through itself
    // `dimension` vertices each. A solid's are wound as by condense_mesh_find_boundary.
    const int *faces;
    double friction;  // two surfaces have the geometric mean of theirs
    double thickness; // of a sheet, whose faces are its middle; 0 for the boundary of a solid
} condense_collision_surface;

CONDENSE_API solver_error condense_collision_add_surface(condense_collision *collision,
                                                         const condense_collision_surface *surface);

// ---- Obstacles ----

typedef enum {
    CONDENSE_COLLISION_PLANE,   // through the first point, with `normal` towards the free side
    CONDENSE_COLLISION_SPHERE,  // of `radius`, round the first point
    CONDENSE_COLLISION_BOX,     // from the first point to the second
    CONDENSE_COLLISION_CAPSULE, // of `radius`, round the line between the two points
    CONDENSE_COLLISION_MESH     // open or closed, and of any winding
} condense_collision_shape;

// A rigid body that the host moves. Obstacles are numbered from 0, and pass through each other.
typedef struct {
    size_t size;
    size_t shape; // a condense_collision_shape
    double points[2][3];
    double normal[3];
    double radius;
    int vertex_count, face_count; // of a mesh
    const double *positions;      // `dimension` numbers each
    const int *faces;             // `dimension` vertices each
    double friction;              // Coulomb's coefficient, against every surface
} condense_collision_obstacle;

CONDENSE_API solver_error condense_collision_add_obstacle(
    condense_collision *collision, const condense_collision_obstacle *obstacle);

// Takes each point p of an obstacle, as it was added, to rotation p + translation.
typedef struct {
    size_t size;
    double rotation[3][3]; // by rows; all zero for none
    double translation[3];
    size_t jumps; // it is there when the next solve starts, and sweeps nothing on the way
} condense_collision_pose;

// Says where the next solve leaves it. Like a pin, it can be left short by a budget.
CONDENSE_API solver_error condense_collision_move_obstacle(condense_collision *collision, int index,
                                                           const condense_collision_pose *pose);

// ---- Results of the latest solve ----

// The obstacle's total force on the surfaces, as `dimension` numbers.
CONDENSE_API solver_error condense_collision_obstacle_force(condense_collision *collision,
                                                            int index, double *force);

// A place where surfaces were crossed when a solve started. It is ignored until they part.
typedef struct {
    size_t size;
    int vertices[2]; // one from each side; for an obstacle, the second is -1 - its index
    double position[3];
} condense_collision_crossing;

CONDENSE_API int condense_collision_crossing_count(const condense_collision *collision);
// Set crossing->size first.
CONDENSE_API solver_error condense_collision_get_crossing(condense_collision *collision, int index,
                                                          condense_collision_crossing *crossing);

#ifdef __cplusplus
}
#endif

#endif

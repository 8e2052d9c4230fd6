// Ready-made terms for the solver: elastic solids, bars, springs and obstacles.
//
// A condense_fem describes the physics of one set of vertices. Each condense_fem_add_* call appends
// terms to its list, and the host hands them to a solver with condense_fem_install, or one by one
// with solver_add_term. To change the body as it runs, use condense_fem_attach instead. The handle
// must outlive the solver's use of its terms.
//
// The conventions are those of solver.h: any consistent units, arrays are copied, structs start
// with `size`, and a field left zero takes its default. After an error the handle is as it was.
#ifndef CONDENSE_FEM_H
#define CONDENSE_FEM_H

#include <condense/solver.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct condense_fem condense_fem;

// `dimension` is 1, 2 or 3, and `rest` holds that many numbers for each vertex.
CONDENSE_API solver_error condense_fem_create(int dimension, int vertex_count, const double *rest,
                                              condense_fem **fem);
// The same, with all its memory from the allocator in `host`, which may be NULL.
CONDENSE_API solver_error condense_fem_create_with_host(int dimension, int vertex_count,
                                                        const double *rest, const solver_host *host,
                                                        condense_fem **fem);
CONDENSE_API void condense_fem_destroy(condense_fem *fem);
// The cause of the latest error. Takes the NULL of a failed condense_fem_create.
CONDENSE_API const char *condense_fem_message(const condense_fem *fem);

// ---- Solids ----

typedef enum {
    CONDENSE_FEM_STABLE_NEO_HOOKEAN,
    CONDENSE_FEM_NEO_HOOKEAN, // logarithmic: the energy of an inverted element is infinite
    CONDENSE_FEM_COROTATED,
    CONDENSE_FEM_STVK,
    CONDENSE_FEM_LINEAR
} condense_fem_model;

// "stable-neo-hookean", "neo-hookean", "corotated", "stvk" or "linear"; NULL past the last model.
CONDENSE_API const char *condense_fem_model_name(condense_fem_model model);

typedef struct {
    size_t size;
    condense_fem_model model;
    double young;   // positive
    double poisson; // above -1 and below 0.5
    double density;
    // In seconds: viscosity over stiffness. A vibration of angular frequency w gets the damping
    // ratio damping * w / 2. Rigid motion and statics are not affected.
    double damping;
} condense_fem_material;

// Triangles in two dimensions (plane strain, unit thickness) or tets in three, of either winding.
typedef struct {
    size_t size;
    int count;
    const int *elements; // dimension + 1 vertices each
    const condense_fem_material *materials;
    int material_count;     // default 1
    const int *material_of; // for each element, an index into `materials`; NULL for the first
} condense_fem_solid;

// Appends a term for each model in use, and one for damping if there is any. Its elements and its
// materials take the handle's next indices.
CONDENSE_API solver_error condense_fem_add_solid(condense_fem *fem,
                                                 const condense_fem_solid *solid);

// The von Mises value of the elastic Cauchy stress, and volume over rest volume, at positions x.
// Each has one number for each solid element, in the order they were added, or is NULL. An element
// that has been removed reads 0 and 1.
CONDENSE_API solver_error condense_fem_measure(condense_fem *fem, const double *x,
                                               double *von_mises, double *volume_ratios);

// ---- Bars and springs ----

// Linear bars: only motion along a bar's rest direction strains it, so the energy is quadratic.
typedef struct {
    size_t size;
    int count;
    const int *ends; // two vertices each
    double young;
    double area; // default 1
    double density;
} condense_fem_bars;

// Massless springs that turn with their ends: stiffness / 2 (distance - length)^2.
typedef struct {
    size_t size;
    int count;
    const int *ends; // two vertices each
    const double *stiffnesses;
    const double *lengths; // may hold 0; NULL for the distances at rest
} condense_fem_springs;

// Each appends one term.
CONDENSE_API solver_error condense_fem_add_bars(condense_fem *fem, const condense_fem_bars *bars);
CONDENSE_API solver_error condense_fem_add_springs(condense_fem *fem,
                                                   const condense_fem_springs *springs);

// ---- Sheets ----

// Cloth or a thin shell, in three dimensions: see docs/cloth.md. It may be flat or curved at rest,
// open or closed, and of any winding, and an edge may join any number of triangles.
typedef struct {
    size_t size;
    int count;
    int material_count;   // default 1
    const int *triangles; // three vertices each
    const condense_fem_material *materials;
    const int *material_of; // for each triangle, an index into `materials`; NULL for the first
    double thickness;       // positive
    double bending;         // multiplies the bending stiffness; default 1
    double strain_limit;    // of the stretch in any direction, as 0.06 for 6%; default none
    // What threads add to Young's modulus. The warp lies along a vector for each triangle, as far
    // as that lies in its plane, and the weft across it.
    double warp, weft;
    const double *warp_directions;
    // Nonzero for each of the handle's vertices that is pinned on all axes; may be NULL. A triangle
    // with three such corners is rigid, so it clamps its neighbours exactly at its edges.
    const unsigned char *held;
    size_t no_bending; // nonzero for a membrane alone
} condense_fem_sheet;

// Appends terms. Its triangles and materials take no index among the solids', and cannot be edited.
CONDENSE_API solver_error condense_fem_add_sheet(condense_fem *fem,
                                                 const condense_fem_sheet *sheet);

// ---- Obstacles ----

typedef enum { CONDENSE_FEM_PLANE, CONDENSE_FEM_SPHERE } condense_fem_shape;

// A fixed, rigid body that no vertex enters. In two dimensions it is a line or a disc.
typedef struct {
    size_t size;
    condense_fem_shape shape;
    double point[3];  // on the plane, or the sphere's centre
    double normal[3]; // of the plane, towards the free side; any length
    double radius;
    double friction; // Coulomb's coefficient
} condense_fem_obstacle;

// Appends one term, which remembers its contact forces and so serves one solver at a time. A solve
// that starts with a vertex inside the obstacle fails with SOLVER_INFEASIBLE, and names it.
CONDENSE_API solver_error condense_fem_add_obstacle(condense_fem *fem,
                                                    const condense_fem_obstacle *obstacle);

// Only checks its arguments: obstacles read the pins from the solver.
CONDENSE_API solver_error condense_fem_set_pins(condense_fem *fem, int count, const int *vertices,
                                                const unsigned char *axes);

// ---- Masses and terms ----

// Adds a mass of the host's own to each vertex.
CONDENSE_API solver_error condense_fem_add_masses(condense_fem *fem, const double *masses);
// One for each vertex: every element gives an equal share of its mass to its corners. Valid until
// condense_fem_add_vertices.
CONDENSE_API const double *condense_fem_masses(const condense_fem *fem);

CONDENSE_API int condense_fem_term_count(const condense_fem *fem);
// Valid until condense_fem_destroy; NULL if there is no such term. Attaching and editing change it,
// and outdate copies of it.
CONDENSE_API const solver_term *condense_fem_term(const condense_fem *fem, int index);

// Gives a solver with the same vertices the masses and every term so far, or else nothing. After an
// error, see solver_message.
CONDENSE_API solver_error condense_fem_install(const condense_fem *fem, solver_handle *solver);

// ---- Live edits ----

// Installs the handle, and from then on passes each change to that solver too, all or nothing: the
// edits below, and every condense_fem_add_*. The solver's masses and vertices must then change only
// through this handle. `ids` is NULL, or gets the solver's id for each term. Attaching to another
// solver leaves the first as it is.
CONDENSE_API solver_error condense_fem_attach(condense_fem *fem, solver_handle *solver, int *ids);
// The attached solver's id for a term, also for one added since; -1 if there is none.
CONDENSE_API int condense_fem_term_id(const condense_fem *fem, int index);

// Changes a material, for every element that has it. The index after the last adds one.
CONDENSE_API solver_error condense_fem_set_material(condense_fem *fem, int index,
                                                    const condense_fem_material *material);

// Appends vertices, which have no mass until an element takes them. Lengthen x and v to match.
CONDENSE_API solver_error condense_fem_add_vertices(condense_fem *fem, int count,
                                                    const double *rest);

// A change to some of the solid elements. As with solver_edit, an element keeps its index: removal
// leaves a gap, and new ones take the indices after the highest so far.
typedef struct {
    size_t size;
    int count;
    int remove;          // takes the elements out, and reads neither array below
    const int *elements; // all different; NULL to append `count` new ones
    // For each of those. Either may be NULL, to keep what they have.
    const int *corners;     // dimension + 1 vertices, whose rest positions give the rest shape
    const int *material_of; // an index into the handle's materials; for new elements, default 0
} condense_fem_edit;

// Masses follow. A model that had no term gets one.
CONDENSE_API solver_error condense_fem_edit_elements(condense_fem *fem,
                                                     const condense_fem_edit *edit);

#ifdef __cplusplus
}
#endif

#endif

// Ready-made terms for the solver: elastic solids, pressure, bars, springs and obstacles.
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

#include <condense/cell.h>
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
    CONDENSE_FEM_LINEAR,
    // Rubbers, in Abaqus's conventions. The energy of an inverted element is infinite.
    CONDENSE_FEM_MOONEY_RIVLIN,
    CONDENSE_FEM_YEOH,
    CONDENSE_FEM_OGDEN
} condense_fem_model;

enum { CONDENSE_FEM_OGDEN_TERMS = 6 };

// "stable-neo-hookean", "neo-hookean", "corotated", "stvk", "linear", "mooney-rivlin", "yeoh" or
// "ogden"; NULL past the last model.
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

    // A rubber reads these in place of `young` and `poisson`.
    double bulk;               // Abaqus's 2 / D1; positive
    double c10, c01, c20, c30; // Mooney-Rivlin reads c10 and c01; Yeoh c10, c20 and c30
    double mu[CONDENSE_FEM_OGDEN_TERMS], alpha[CONDENSE_FEM_OGDEN_TERMS]; // a mu of 0 is no term

    // Fibres, in any model. There are none while both moduli are zero.
    double fibre[3];        // their direction at rest; any length
    double fibre_stiffness; // what they add to Young's modulus, in tension only
    double active_stress;   // their pull at rest length, with an activation of 1

    // In two dimensions, plane stress in a sheet this thick. Default: plane strain, thickness 1.
    double thickness;
    size_t plain; // nonzero for the textbook elements, with no cure for locking
} condense_fem_material;

// Young's modulus and the Poisson ratio at small strain, fibres apart; either may be NULL. A
// material that is not valid is an error.
CONDENSE_API solver_error condense_fem_moduli(const condense_fem_material *material, double *young,
                                              double *poisson);
// Nonzero if cells of this kind lock in this material: first-order triangles and tets above a
// Poisson ratio of 0.45, and six-node wedges always. Raise such a mesh to second order.
CONDENSE_API int condense_fem_locks(condense_cell_kind kind, const condense_fem_material *material);

// Cells of the handle's dimension, of either winding.
typedef struct {
    size_t size;
    int count;
    const int *elements; // triangles or tets of dimension + 1 vertices each; NULL to give `cells`
    const condense_fem_material *materials;
    int material_count;     // default 1
    const int *material_of; // for each element, an index into `materials`; NULL for the first
    condense_cells cells;   // of any kinds
    const double *fibres;   // a vector for each element, in place of its material's; may be NULL
} condense_fem_solid;

// Appends a term for each model and kind of cell in use, and likewise for damping. Its elements and
// its materials take the handle's next indices.
CONDENSE_API solver_error condense_fem_add_solid(condense_fem *fem,
                                                 const condense_fem_solid *solid);

// Scales a material's `active_stress` in the solves that follow. It starts at 0. The terms read it
// from the handle, so this needs no attaching and costs the solver nothing.
CONDENSE_API solver_error condense_fem_set_activation(condense_fem *fem, int material,
                                                      double activation);

// The von Mises value of the mean Cauchy stress, less damping's, and volume over rest volume, at
// positions x. Each has one number for each solid element, in the order they were added, or is
// NULL. An element that has been removed reads 0 and 1.
CONDENSE_API solver_error condense_fem_measure(condense_fem *fem, const double *x,
                                               double *von_mises, double *volume_ratios);

enum { CONDENSE_FEM_ALL_MATERIALS = -1 };

// That stress at each vertex, as xx, yy, zz, xy, yz and xz in any dimension: the mean over the
// elements of one material there, or zero. With CONDENSE_FEM_ALL_MATERIALS, a vertex where
// materials meet takes that of the one with the highest von Mises value.
CONDENSE_API solver_error condense_fem_stress(condense_fem *fem, const double *x, int material,
                                              double *stresses);
// What all but the loads and obstacles store at positions x. Active stress stores nothing.
CONDENSE_API solver_error condense_fem_energy(condense_fem *fem, const double *x, double *energy);

// Where to put what the three calls above give. Any may be NULL.
typedef struct {
    size_t size;
    double *von_mises, *volume_ratios;
    double *stresses; // of all materials
    double *energy;
} condense_fem_readings;

// All of those in one pass over the elements.
CONDENSE_API solver_error condense_fem_read(condense_fem *fem, const double *x,
                                            const condense_fem_readings *readings);

// ---- Loads ----

// Pushes on faces, along their normals as they move and on their areas as they stretch.
typedef struct {
    size_t size;
    size_t count;
    // Triangles and quadrilaterals, anticlockwise from where the pressure is. In two dimensions,
    // lines with the body on their left. They need not close.
    condense_cells faces;
    double pressure;  // negative to suck
    double thickness; // of a body in plane stress; default 1
} condense_fem_pressure;

// Appends terms. Pressures are numbered from 0, in the order they were added. One whose faces do
// not close follows each solve, and so serves one solver at a time.
CONDENSE_API solver_error condense_fem_add_pressure(condense_fem *fem,
                                                    const condense_fem_pressure *pressure);
// For the solves that follow. Like an activation, it needs no attaching and costs nothing.
CONDENSE_API solver_error condense_fem_set_pressure(condense_fem *fem, int index, double pressure);

// Each node's share of its cell's length, area or volume at rest, which is its share of an even
// load on the cell. `shares` runs beside cells->nodes. The cells may have fewer dimensions than the
// handle. A corner of a second-order cell can have a share that is zero or negative.
CONDENSE_API solver_error condense_fem_shares(condense_fem *fem, int count,
                                              const condense_cells *cells, double *shares);
// The solver applies gravity to the masses, but second-order cells share out their weight in
// another way. This adds the difference, which sums to zero, to a vector for solver_set_forces.
// Leave it out in time steps of a body that can fall, which it would strain.
CONDENSE_API solver_error condense_fem_correct_gravity(condense_fem *fem, const double *gravity,
                                                       double *forces);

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

// As condense_fem_measure, for the sheets' triangles in the order they were added, on whichever
// face has the higher von Mises value. `stresses` is as in condense_fem_stress, on the face from
// which a triangle runs anticlockwise, and keeps what it has at other vertices. Any of the three
// may be NULL.
CONDENSE_API solver_error condense_fem_measure_sheets(condense_fem *fem, const double *x,
                                                      double *von_mises, double *volume_ratios,
                                                      double *stresses);

enum { CONDENSE_FEM_TIE_VERTICES = 5 };

// Each ties a vertex, as of a sheet, to the point that it has at rest among four anchors, as of a
// solid. That point follows their affine motion, and need not lie between them.
typedef struct {
    size_t size;
    size_t count;
    const int *vertices;       // the tied one, and then its anchors, which are not in one plane
    const double *stiffnesses; // force over distance
} condense_fem_ties;

// Appends one term.
CONDENSE_API solver_error condense_fem_add_ties(condense_fem *fem, const condense_fem_ties *ties);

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
// One for each vertex: every element gives a positive share of its mass to each of its nodes. Valid
// until condense_fem_add_vertices.
CONDENSE_API const double *condense_fem_masses(const condense_fem *fem);

CONDENSE_API int condense_fem_term_count(const condense_fem *fem);
// Valid until condense_fem_destroy; NULL if there is no such term. Attaching and editing change it,
// and outdate copies of it.
CONDENSE_API const solver_term *condense_fem_term(const condense_fem *fem, int index);

// Gives a solver with the same vertices the masses and every term so far, or else nothing. After an
// error, see solver_message.
CONDENSE_API solver_error condense_fem_install(const condense_fem *fem, solver_handle *solver);

// ---- Gradients: see gradient.h ----

typedef enum {
    CONDENSE_FEM_PRESSURE,
    CONDENSE_FEM_ACTIVATION,
    // The fields of a material.
    CONDENSE_FEM_YOUNG,
    CONDENSE_FEM_POISSON,
    CONDENSE_FEM_DAMPING,
    CONDENSE_FEM_BULK,
    CONDENSE_FEM_C10,
    CONDENSE_FEM_C01,
    CONDENSE_FEM_C20,
    CONDENSE_FEM_C30,
    CONDENSE_FEM_FIBRE_STIFFNESS,
    CONDENSE_FEM_ACTIVE_STRESS,
    CONDENSE_FEM_MU, // add the index of Ogden's term to these two
    CONDENSE_FEM_ALPHA = CONDENSE_FEM_MU + CONDENSE_FEM_OGDEN_TERMS,
    CONDENSE_FEM_CONSTANT_COUNT = CONDENSE_FEM_ALPHA + CONDENSE_FEM_OGDEN_TERMS
} condense_fem_constant;

// After solver_reverse, adds that solve's share of the gradient for one constant: a number for each
// pressure, or else for each of the solids' materials. It is NaN for damping, fibres or a term of
// Ogden's that a material lacks.
CONDENSE_API solver_error condense_fem_reverse(condense_fem *fem, solver_handle *solver,
                                               condense_fem_constant constant, double *gradient);
// Adds the gradient for each material's density, from that for the masses. If the forces held
// condense_fem_correct_gravity, give that gravity and the gradient for the forces; else NULL twice.
CONDENSE_API solver_error condense_fem_reverse_density(condense_fem *fem, const double *masses,
                                                       const double *gravity, const double *forces,
                                                       double *gradient);
// The same two for a sheet, which must be given as it was added: a number for each of its
// materials.
CONDENSE_API solver_error condense_fem_reverse_sheet(condense_fem *fem, solver_handle *solver,
                                                     const condense_fem_sheet *sheet,
                                                     condense_fem_constant constant,
                                                     double *gradient);
CONDENSE_API solver_error condense_fem_reverse_sheet_density(condense_fem *fem,
                                                             const condense_fem_sheet *sheet,
                                                             const double *masses,
                                                             double *gradient);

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
    const int *corners;     // as many nodes as its kind has, whose rest positions give its shape
    const int *material_of; // an index into the handle's materials; for new elements, default 0
    // For each new element, a condense_cell_kind; NULL for first-order triangles or tets.
    const unsigned char *kinds;
} condense_fem_edit;

// Masses follow. A model that had no term gets one.
CONDENSE_API solver_error condense_fem_edit_elements(condense_fem *fem,
                                                     const condense_fem_edit *edit);

#ifdef __cplusplus
}
#endif

#endif

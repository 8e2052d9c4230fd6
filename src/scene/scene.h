// A scene file, checked and resolved against its meshes. See docs/scenes.md.
#ifndef SCENE_SCENE_H
#define SCENE_SCENE_H

#include "scene/message.h"

#include <condense/collision.h>
#include <condense/fem.h>
#include <condense/mesh.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    SCENE_VERSION = 1,
    SCENE_MAX_BYTES = 4 << 20,
    SCENE_MAX_ENTRIES = 1000, // of a list
    SCENE_MAX_BODIES = 10000,
    SCENE_MAX_MODES = 200,
    SCENE_MAX_SPRINGS = 10000,
    SCENE_MAX_CURVE_POINTS = 100000,
    SCENE_MAX_OBSTACLE_FACES = 10000000, // of all meshes together
    SCENE_MAX_STEPS = 10000000,
    SCENE_MAX_DEGREES = 360000,
    SCENE_MAX_TOUCHES = 10,
    SCENE_MAX_NOTICES = 24
};

// The share of a load or a motion that acts, against the share of the run that has passed. Without
// points the two are equal.
typedef struct {
    int count;
    const double *moments, *shares; // the scene owns them
} scene_curve;

// Vectors of three numbers have z = 0 in two dimensions.
typedef struct {
    double translate[3];
    double axis[3], center[3], radians; // the axis has length 1
    scene_curve curve;
} scene_motion;

// An entry of "forces" that has a curve of its own.
typedef struct {
    scene_curve curve;
    double total[3];
    int count;
    int *vertices;
    double *shares; // of the total, for each of those
} scene_force;

typedef struct {
    condense_fem_pressure load; // in full; the scene owns its faces
    scene_curve curve;
} scene_pressure;

// How a body starts to move. It spins about its centre of mass.
typedef struct {
    double velocity[3], spin[3];
} scene_launch;

typedef enum {
    SCENE_FIELD_VON_MISES,
    SCENE_FIELD_DISPLACEMENT,
    SCENE_FIELD_VELOCITY,
    SCENE_FIELD_PRESSURE,
    SCENE_FIELD_STRESS // and the five after it: xx, yy, zz, xy, yz, xz
} scene_picture_field;

// Two directions that are nearer to each other than this do not fix a camera.
#define SCENE_PARALLEL_COSINE 0.9999

typedef struct {
    double from[3], up[3]; // directions of length 1, or zero for the command's choice
    scene_picture_field field;
    double range[2];    // of the colours; equal for the command's choice
    double deformation; // multiplies the displacements
} scene_picture;

// The entries of "pins", body after body, merged so that each vertex appears once.
typedef struct {
    int entry_count;
    scene_motion *motions; // of each entry
    int count;
    int *vertices;
    unsigned char *axes;
    int (*owners)[3]; // for each vertex and axis, the first entry that holds it, or -1
} scene_pins;

typedef struct {
    condense_collision_obstacle shape; // before it moves
    scene_motion motion;
    double *positions; // of its mesh, scaled; `shape` borrows them
    int triangle_count;
    int *triangles; // of a mesh that is plane or a surface
} scene_obstacle;

typedef struct {
    int ends[2];
    double stiffness, length;
    int from_step;
} scene_spring;

// What lets a user find a body.
typedef struct {
    int element;      // the file's number for its first
    double center[3]; // of its bounding box
} scene_body_name;

typedef struct {
    int entry; // of "bodies", or -1
    scene_body_name bodies[2];
    double position[3]; // one of the places where each has a vertex
} scene_touch;

// The parts that share no vertex. One mesh file may hold many, and only those are told as touching.
typedef struct {
    int count;
    int coincident_vertices, unjoined; // those on a vertex of another body, and their bodies
    int touch_count;                   // the first few pairs of them
    scene_touch touches[SCENE_MAX_TOUCHES];
} scene_bodies;

// Checksums of what this release makes of a scene's loads. Another release's may differ.
typedef struct {
    uint32_t pins, forces;
} scene_load_sums;

// Where an entry of "bodies" starts in the scene's mesh.
typedef struct {
    int vertex, element;
    int added; // the nodes that a higher order gave it, which follow all bodies' own
} scene_offsets;

// A body with "shell".
typedef struct {
    condense_fem_sheet given; // but for what is held
    int first_element;
    bool textured;
} scene_sheet;

typedef struct {
    int count;
    scene_sheet *sheets;
    unsigned char *held; // each vertex, if on all axes
    double *texture;     // u and v at three corners of each element; NULL if no sheet has any
    // The other elements, with the scene's vertices. Without sheets, both are the scene's own.
    condense_mesh *solids;
    int *solid_material_of;
    int tie_count, *ties; // as in condense_fem_ties
    double *tie_stiffnesses;
} scene_shells;

typedef struct scene_files scene_files; // see scene/files.h

typedef struct {
    scene_files *files;
    // All bodies, scaled and placed, one after another, and then the nodes that were added. It has
    // no notices, `elements` only if they are all first-order tets or triangles, `vertex_sets` only
    // if there is one entry, and `element_groups` only if some file has groups.
    condense_mesh *mesh;
    bool *used;             // whether each vertex belongs to an element
    int entry_count;        // of "bodies", or 0 for a scene with a "mesh"
    scene_offsets *offsets; // of each entry, and of the end
    scene_bodies bodies;
    scene_shells shells;
    int material_count;
    condense_fem_material *materials;
    scene_curve *activations; // of each material's fibres
    int *material_of;         // each element
    double gravity[3];
    scene_curve gravity_curve;
    scene_launch *launches;   // of each body
    double *forces;           // a vector over the vertices, or NULL
    scene_curve forces_curve; // the default, which all in `forces` follow
    int own_force_count;
    scene_force *own_forces; // the others
    int pressure_count;
    scene_pressure *pressures;
    scene_pins pins;
    int obstacle_count, spring_count;
    scene_obstacle *obstacles;
    scene_spring *springs;
    bool collisions; // of bodies with each other and themselves
    double friction; // in those
    double dt;       // 0 in statics
    int steps;
    solver_options options;
    bool as_first_release; // plain first-order elements, in plane strain, whatever the meshes say
    int mode_count, probe_count;
    int *probes; // their vertices
    scene_picture picture;
    int curve_count;
    double **curves;      // the memory of all that have points
    char *keys;           // the file's, but for "mesh", as JSON
    uint32_t fingerprint; // of those, the meshes, and the groups and sets that they name
    scene_load_sums loads;
    int notice_count;
    scene_message notices[SCENE_MAX_NOTICES];
} scene_description;

// These return NULL for bad input, with the file, the key and the cause in `message`.
scene_description *scene_read(const char *path, scene_message *message);
// With the elements that 0.1.0 made of it, for a run that began with those.
scene_description *scene_read_as_first_release(const char *path, scene_message *message);
// `path` names the text in messages, and is where the meshes' paths start from.
scene_description *scene_parse(const char *text, size_t size, const char *path,
                               scene_message *message);

// Arrays that stand in for the mesh file of this name. A list of them ends with a NULL name.
typedef struct {
    const char *name;
    const condense_mesh_arrays *arrays;
} scene_given_mesh;

scene_description *scene_parse_with_meshes(const char *text, size_t size, const char *path,
                                           const scene_given_mesh *given, scene_message *message);
void scene_free(scene_description *scene); // takes NULL

// The fingerprint that a run of format 1 has for this scene, and the loads that it ran under. False
// when out of memory.
bool scene_recall_first_format(const scene_description *scene, uint32_t *fingerprint,
                               scene_load_sums *loads);

// What the user should know about the meshes and the loads, a sentence each. NULL past the last.
const char *scene_notice(const scene_description *scene, int index);

// By solver_method, ended by NULL.
extern const char *const SCENE_METHOD_NAMES[];

// By scene_picture_field, ended by NULL.
extern const char *const SCENE_FIELD_NAMES[];

static inline bool scene_shows_stress(const scene_description *scene) {
    const scene_picture_field field = scene->picture.field;
    return field != SCENE_FIELD_DISPLACEMENT && field != SCENE_FIELD_VELOCITY;
}

// Whether a step depends on the state before the one that it starts from.
static inline bool scene_needs_history(const scene_description *scene) {
    return scene->options.integrator != SOLVER_BACKWARD_EULER;
}

// Writes those of the used vertices, which have these masses.
void scene_starting_velocities(const scene_description *scene, const double *masses,
                               double *velocities);

// The curve's share when `progress`, from 0 to 1, of the run has passed.
double scene_share(const scene_curve *curve, double progress);

// Where `motion` has taken the point `rest` when `progress`, from 0 to 1, of the run has passed.
void scene_move(const scene_motion *motion, double progress, const double rest[3], double moved[3]);

static inline bool scene_is_motion(const scene_motion *motion) {
    const double *shift = motion->translate;
    return motion->radians != 0 || shift[0] != 0 || shift[1] != 0 || shift[2] != 0;
}

// The same motion as a matrix and a shift.
condense_collision_pose scene_pose(const scene_motion *motion, double progress);

static inline int scene_body_count(const scene_description *scene) {
    return scene->entry_count > 0 ? scene->entry_count : 1;
}

// The index of the body that has this vertex.
int scene_body_of(const scene_description *scene, int vertex);

// The length of a vector over the vertices.
static inline size_t scene_coordinate_count(const scene_description *scene) {
    return (size_t)scene->mesh->vertex_count * scene->mesh->dimension;
}

// One vertex's share of a vector over the vertices, with z = 0 in two dimensions.
static inline void scene_point(const condense_mesh *mesh, const double *vector, int vertex,
                               double point[3]) {
    const double *entries = vector + (size_t)vertex * mesh->dimension;
    point[0] = entries[0];
    point[1] = entries[1];
    point[2] = mesh->dimension == 3 ? entries[2] : 0;
}

// The cells of a plane mesh or a surface, as triangles. The caller frees them; NULL for no memory.
int *scene_cut_into_triangles(const condense_mesh *mesh, int *count);

#endif

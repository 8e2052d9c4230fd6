// Several blocks and obstacles, with their solver. Every solve is checked for crossings.
#ifndef TESTS_COLLISION_STAGE_H
#define TESTS_COLLISION_STAGE_H

#include "fem/probe.h"

#include <condense/collision.h>
#include <stdbool.h>

enum { UP = 1, MOST_BLOCKS = 32, MOST_OBSTACLES = 8 };
#define GRAVITY 9.81

typedef struct block_plan block_plan;
struct block_plan {
    int cells[3];   // default 1
    double size[3]; // default 1
    double at[3];   // its low corner
    // If given, moves each point of the box from the origin to `size`, before `at` is added.
    void (*shape)(const block_plan *plan, double point[3]);
    double parameter; // for that
    double velocity[3];
    double young, density; // default 1e7 and 1000
    bool pinned, only_obstacles;
};

typedef struct {
    int dimension; // default 3
    double unit;   // of length, which scales the blocks and gravity; default 1
    double gravity[3], friction;
    solver_options options;  // threads default to 1
    const solver_host *host; // for the collisions
    int block_count, obstacle_count;
    block_plan blocks[MOST_BLOCKS];
    condense_collision_obstacle obstacles[MOST_OBSTACLES];
} stage_plan;

typedef struct {
    int d, count, face_count;
    int first[MOST_BLOCKS + 1]; // each block's vertices
    double *rest, *x, *v;
    int *faces;
    condense_fem *fem;
    condense_collision *collision;
    solver_handle *solver;
    int most_iterations; // of any solve so far
} stage;

// Gives the first error of the collision library, after which the stage can only be closed.
solver_error stage_try_open(const stage_plan *plan, stage *s);
stage stage_open(const stage_plan *plan);
void stage_close(stage *s);

// Fails on an error or a crossing. A step of 0 is statics.
solver_stats stage_solve(stage *s, double h);
// Also fails unless every one converges.
void stage_run(stage *s, double h, int steps);
int stage_crossings(const stage *s);

// Of one axis of a vector, over a block's vertices. The mean is by mass.
double stage_mean(const stage *s, int block, const double *vector, int axis);
double stage_least(const stage *s, int block, const double *vector, int axis);
double stage_most(const stage *s, int block, const double *vector, int axis);
double stage_mass(const stage *s, int block);
double stage_top_speed(const stage *s);
double stage_kinetic_energy(const stage *s);
double stage_obstacle_force(const stage *s, int obstacle, int axis);
void stage_place_obstacle(const stage *s, int obstacle, double x, double y);

static inline condense_collision_obstacle stage_floor(double friction) {
    return (condense_collision_obstacle){.normal = {0, 1, 0}, .friction = friction};
}

#endif

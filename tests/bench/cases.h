// The cases of cases.json. Each entry may have:
//   suites          those that run it
//   peers           the only ones that it has time for, unless others are asked for
//   like            an entry to start from
//   file, mesh      an outside scene to start from, or an outside mesh
//   cells, lengths  a box of tets or triangles, whose far half along x is group 2
//   start           "flat" or "scattered": the pose that it is released from
//   cloth           the box's bottom layer becomes a cloth of host terms, on a round table
//   answer          the least and the most that is right for the figure in deck.h
//   scene           keys of a scene file, merged into what it starts from
// "collisions" is false unless `scene` sets it, since most peers and references have none.
#ifndef BENCH_CASES_H
#define BENCH_CASES_H

#include "bench.h"
#include "scene/simulation.h"

typedef struct {
    const char *name, *start, *peers;
    bench_text path; // of its scene file
    scene_description *scene;
    condense_mesh *cloth; // its triangles, or NULL
    int elements, steps;
    double tolerance; // on the 2-norm of the unbalanced force
    double answer[2];
} bench_case;

// Calls `visit` with each case that the plan chooses.
void cases_visit(const bench_plan *plan, void (*visit)(const bench_case *c, void *data),
                 void *data);
void cases_list(void);

// Sets a solver up at the case's first pose, with the case's tolerance unless `options` has one.
void case_start(const bench_case *c, solver_options options, scene_simulation *simulation);

static inline bool case_has_contact(const bench_case *c) {
    return c->scene->collisions || c->scene->obstacle_count > 0;
}

static inline size_t case_coordinates(const bench_case *c) {
    return (size_t)c->scene->mesh->vertex_count * c->scene->mesh->dimension;
}

#endif

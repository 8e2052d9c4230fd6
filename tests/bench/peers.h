// The solvers that are compared. Of a family's set-ups, the fastest that converges is reported.
#ifndef BENCH_PEERS_H
#define BENCH_PEERS_H

#include <condense/solver.h>
#include <stdbool.h>

typedef enum {
    PEER_CHOLMOD = 1,
    PEER_CG = 2,
    PEER_MULTIGRID = 4,
    PEER_CALLBACK = 8,
    PEER_NO_COLLISIONS = 16
} peer_trait;

typedef struct {
    const char *family, *name;
    unsigned traits;
    int factor_lag;   // PETSc's preconditioner is renewed at every so many Hessians
    const char *snes; // PETSc's options
    solver_options options;
} peer;

enum { PEER_LIMIT = 40 };
extern const peer PEERS[]; // cc comes first, and one without a name last

#endif

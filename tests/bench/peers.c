#include "peers.h"

#define CHOLMOD                                                                                    \
    " -pc_type cholesky -pc_factor_mat_solver_type cholmod -pc_factor_mat_ordering_type natural"
#define DIRECT "-ksp_type preonly" CHOLMOD
#define LBFGS "-snes_type qn -snes_qn_scale_type jacobian " DIRECT
#define ADAPTIVE_CG "-ksp_type cg -ksp_norm_type unpreconditioned -snes_ksp_ew"
#define FIXED_CG "-ksp_type cg -ksp_norm_type unpreconditioned -ksp_rtol 1e-2"
#define MULTIGRID " -pc_type gamg -pc_gamg_reuse_interpolation true"

// The library's Newton does no work of its own before PETSc takes over.
#define PETSC(name, traits, lag, snes)                                                             \
    {                                                                                              \
        "petsc", "petsc-" name, traits, lag, snes, .options = {                                    \
            .method = SOLVER_NEWTON,                                                               \
            .no_subdivision = 1                                                                    \
        }                                                                                          \
    }

#define POLICY(name, kind, interval)                                                               \
    {                                                                                              \
        "policy", name, .options = {                                                               \
            .basis_policy = SOLVER_POLICY_##kind,                                                  \
            .rebuild_interval = (interval)                                                         \
        }                                                                                          \
    }

// Likely winners come first in a family, so that the pilot can stop the others early.
const peer PEERS[] = {
    {"cc", "cc", .options = {.method = SOLVER_CC}},
    {"one-thread", "one-thread", .options = {.threads = 1}},
    {"default-tolerance", "default-tolerance", .options = {.tolerance = 1e-5}},
    {"callback", "callback", .traits = PEER_CALLBACK},
    {"no-collisions", "no-collisions", .traits = PEER_NO_COLLISIONS},
    {"no-acceleration", "no-acceleration", .options = {.no_acceleration = 1}},
    {"no-rebuilds", "no-rebuilds", .options = {.basis_policy = SOLVER_POLICY_COROTATED}},
    POLICY("every-10", PERIODIC, 10),
    POLICY("every-3", PERIODIC, 3),
    POLICY("every-step", PERIODIC, 1),
    POLICY("corotated", COROTATED, 0),
    POLICY("fixed", FIXED, 0),
    {"doubles", "doubles", .options = {.precision = SOLVER_PRECISION_DOUBLE}},
    {"step-blocks", "step-blocks", .options = {.block_refresh = SOLVER_BLOCKS_EACH_STEP}},
    {"iteration-blocks", "iteration-blocks",
     .options = {.block_refresh = SOLVER_BLOCKS_EACH_ITERATION}},
    {"newton", "newton", PEER_CHOLMOD, .options = {.method = SOLVER_NEWTON}},
    {"cd", "cd", .options = {.method = SOLVER_CD, .max_iterations = 1000000}},
    PETSC("cg-factor-ew", PEER_CG | PEER_CHOLMOD, 8, ADAPTIVE_CG CHOLMOD),
    PETSC("cg-jacobi-ew", PEER_CG, 0, ADAPTIVE_CG " -pc_type jacobi"),
    PETSC("cg-factor", PEER_CG | PEER_CHOLMOD, 8, FIXED_CG CHOLMOD),
    PETSC("cg-jacobi", PEER_CG, 0, FIXED_CG " -pc_type jacobi"),
    PETSC("lagged", PEER_CHOLMOD, 0,
          DIRECT " -snes_lag_jacobian 5 -snes_lag_jacobian_persists true"),
    PETSC("lbfgs", PEER_CHOLMOD, 0, LBFGS),
    PETSC("lbfgs-backtracking", PEER_CHOLMOD, 0, LBFGS " -snes_linesearch_type bt"),
    PETSC("newton", PEER_CHOLMOD, 0, DIRECT),
    PETSC("cg-multigrid-ew", PEER_CG | PEER_MULTIGRID, 0, ADAPTIVE_CG MULTIGRID),
    PETSC("cg-multigrid", PEER_CG | PEER_MULTIGRID, 0, FIXED_CG MULTIGRID),
    {0}};

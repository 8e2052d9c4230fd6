#include "snes.h"

#include "core/inside.h"
#include "linalg/symbolic.h"
#include "model/pattern.h"
#include "petsc_matrix.h"
#include "petsc_threads.h"

#include <cblas.h>
#include <petscsnes.h>

enum { MAX_ATTEMPTS = 50 };

// Only the force tolerance ends a solve. A direction that CG gave up on is still tried.
static const char COMMON_OPTIONS[] =
    "-snes_rtol 0 -snes_stol 0 -snes_max_it 500 -snes_max_funcs 1000000 "
    "-snes_divergence_tolerance 1e30 -snes_max_linear_solve_fail 500 -mat_cholmod_print 0";

struct snes_peer {
    const trial_request *request;
    scene_simulation *simulation;
    engine *e;
    petsc_order order;
    petsc_matrix A, P; // P is A unless CG runs on a factor
    SNES snes;
    Vec x;
    vec4 *pose;
    bool evaluated;                // the engine's `now` is at `pose`
    bool repair;                   // the next Hessian is made positive definite
    int hessians;                  // since the latest failure
    double allowed;                // for the step
    double deadline, free_seconds; // of the solve under way
    trial_step step;
};

static void require_library(const snes_peer *p, bool ok) {
    if (!ok) {
        bench_die("%s: %s", p->request->solver.name, p->e->ctx->message);
    }
}

static void move_to(snes_peer *p, Vec x) {
    const int d = p->e->ctx->dimension;
    const double *values;
    REQUIRE(VecGetArrayRead(x, &values));
    for (int k = 0; k < p->order.count; k++) {
        vec4 *position = &p->pose[p->order.vertex[k]];
        for (int axis = 0; axis < d; axis++) {
            p->evaluated &= (*position)[axis] == values[d * k + axis];
            (*position)[axis] = values[d * k + axis];
        }
    }
    REQUIRE(VecRestoreArrayRead(x, &values));
}

static void store(const snes_peer *p, const vec4 *from, Vec to) {
    const int d = p->e->ctx->dimension;
    double *values;
    REQUIRE(VecGetArrayWrite(to, &values));
    for (int k = 0; k < p->order.count; k++) {
        vec4_store(d, from[p->order.vertex[k]], values + d * k);
    }
    REQUIRE(VecRestoreArrayWrite(to, &values));
}

// The objective and the residual at one point cost one evaluation.
static PetscErrorCode objective(SNES snes, Vec x, PetscReal *energy, void *data) {
    (void)snes;
    snes_peer *p = data;
    move_to(p, x);
    p->evaluated = p->evaluated || energy_evaluate(p->e->m, p->pose, 0, NULL, &p->e->now);
    *energy = p->evaluated ? p->e->now.energy : INFINITY;
    return 0;
}

static PetscErrorCode residual(SNES snes, Vec x, Vec g, void *data) {
    snes_peer *p = data;
    double energy;
    REQUIRE(objective(snes, x, &energy, p));
    store(p, p->e->now.g, g);
    return isfinite(energy) ? 0 : VecSet(g, INFINITY);
}

static void repair_for_nothing(snes_peer *p) {
    const double start = scene_clock();
    bench_watchdog(0);
    require_library(p,
                    basis_build(inside_basis(p->simulation->solver), p->pose, SOLVER_REBUILD_NONE));
    p->free_seconds += scene_clock() - start;
    bench_watchdog(fmax(p->deadline + p->free_seconds - scene_clock(), 1e-5));
}

// Returns whether the preconditioner could be made.
static bool load_hessian(snes_peer *p, bool repaired, bool renew) {
    if (repaired) {
        repair_for_nothing(p);
    }
    require_library(p, repaired || hessian_assemble(p->e->m, p->pose));
    petsc_matrix_fill(&p->A);
    if (renew && p->P.mat != p->A.mat) {
        petsc_matrix_fill(&p->P);
    }
    if (!renew || !(p->request->solver.traits & PEER_CHOLMOD)) {
        return true;
    }
    KSP ksp;
    PC pc;
    PCFailedReason reason;
    REQUIRE(SNESGetKSP(p->snes, &ksp) || KSPGetPC(ksp, &pc));
    REQUIRE(KSPSetOperators(ksp, p->A.mat, p->P.mat) || PCSetFailedReason(pc, PC_NOERROR));
    p->step.factorizations++;
    REQUIRE(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
    const bool made = PCSetUp(pc) == 0 && PCGetFailedReason(pc, &reason) == 0 && !reason;
    REQUIRE(PetscPopErrorHandler());
    return made;
}

// Lagging the factor here, and not by PETSc's option, saves copying a matrix that goes unused.
static PetscErrorCode jacobian(SNES snes, Vec x, Mat A, Mat P, void *data) {
    (void)snes, (void)A, (void)P;
    snes_peer *p = data;
    const bool renew = p->hessians++ % MAX(1, p->request->solver.factor_lag) == 0;
    move_to(p, x);
    const bool loaded =
        (!p->repair && load_hessian(p, false, renew)) || load_hessian(p, true, true);
    p->repair = false;
    return loaded ? 0 : PETSC_ERR_MAT_CH_ZRPVT;
}

// After a failure it goes on with fresh Hessians, the first one repaired, and with backtracking:
// on the energy and on the residual's norm by turns, as the energy may be down to its round-off.
static bool solve(snes_peer *p) {
    SNESLineSearch search;
    SNESLineSearchType type;
    PetscInt lag, iterations;
    SNESConvergedReason reason = 0;
    REQUIRE(SNESGetLineSearch(p->snes, &search) || SNESLineSearchGetType(search, &type) ||
            SNESGetLagJacobian(p->snes, &lag));
    const bench_text usual = bench_format("%s", type);
    for (int attempt = 0; attempt < MAX_ATTEMPTS && reason != SNES_CONVERGED_FNORM_ABS; attempt++) {
        p->repair = attempt > 0;
        p->hessians = attempt > 0 ? 0 : p->hessians;
        REQUIRE(SNESSetLagJacobian(p->snes, attempt > 0 ? 1 : lag));
        REQUIRE(SNESLineSearchSetType(search, attempt > 0 ? SNESLINESEARCHBT : usual.text));
        REQUIRE(SNESSetObjective(p->snes, attempt > 0 && attempt % 2 == 0 ? NULL : objective, p));
        REQUIRE(SNESSolve(p->snes, NULL, p->x));
        REQUIRE(SNESGetConvergedReason(p->snes, &reason));
        REQUIRE(SNESGetIterationNumber(p->snes, &iterations));
        p->step.iterations += iterations;
    }
    REQUIRE(SNESSetLagJacobian(p->snes, lag) || SNESLineSearchSetType(search, usual.text));
    double energy;
    REQUIRE(objective(p->snes, p->x, &energy, p));
    return reason == SNES_CONVERGED_FNORM_ABS;
}

// Leaves SNES's answer as the engine's iterate, which the engine then finds converged.
static int take_over(void *data, const solver_stats *stats, const double *x) {
    (void)stats, (void)x;
    snes_peer *p = data;
    memcpy(p->pose, p->e->now.x, p->e->ctx->vertex_count * sizeof *p->pose);
    store(p, p->pose, p->x);
    p->evaluated = true;
    p->free_seconds = 0;
    const double allowed = p->allowed - p->step.seconds, start = scene_clock();
    p->deadline = start + allowed;
    bench_watchdog(fmax(allowed, 1e-5));
    p->step.converged = solve(p);
    bench_watchdog(0);
    p->step.seconds += scene_clock() - start - p->free_seconds;
    inside_basis(p->simulation->solver)->built =
        false; // so that the next response to the pins is exact
    return !p->step.converged;
}

trial_step snes_advance(snes_peer *p, double allowed) {
    scene_message message;
    solver_stats stats;
    p->step = (trial_step){0};
    p->allowed = allowed;
    require_library(p, scene_advance(p->simulation, &stats, &message) == SOLVER_OK);
    if (!p->step.converged) {
        bench_die("%s, %s: no convergence", p->request->c->name, p->request->solver.name);
    }
    return p->step;
}

// CHOLMOD gets the library's own elimination order, and takes another only if that is better.
static void choose_order(snes_peer *p) {
    const model *m = p->e->m;
    const int n = m->ctx->vertex_count;
    ordering groups = {0};
    symbolic analysis = {0};
    require_library(p, !(p->request->solver.traits & PEER_CHOLMOD) ||
                           symbolic_analyse(m->ctx, &m->pattern, NULL, m->fixed, p->e->now.x,
                                            &groups, &analysis));
    p->order = (petsc_order){0, bench_allocate(n, sizeof(int)), bench_allocate(n, sizeof(int))};
    memset(p->order.place, -1, n * sizeof(int));
    for (int k = 0; k < (analysis.order ? analysis.size : n); k++) {
        const int vertex = analysis.order ? analysis.order[k] : k;
        if (!m->fixed[vertex]) {
            p->order.place[vertex] = p->order.count;
            p->order.vertex[p->order.count++] = vertex;
        } else if (m->fixed[vertex] != all_axes(m->ctx->dimension)) {
            bench_die("%s: PETSc is not set up for pins on single axes", p->request->c->name);
        }
    }
    buffer_clear(m->ctx, &analysis.memory);
    ordering_clear(m->ctx, &groups);
}

static void create_matrices(snes_peer *p) {
    const unsigned traits = p->request->solver.traits;
    p->A = petsc_matrix_create(p->e->m, &p->order,
                               traits & PEER_MULTIGRID ? PETSC_FORMAT_ROWS
                               : traits & PEER_CG      ? PETSC_FORMAT_BLOCK_TRIANGLE
                                                       : PETSC_FORMAT_TRIANGLE);
    p->P = traits & PEER_CG && traits & PEER_CHOLMOD
               ? petsc_matrix_create(p->e->m, &p->order, PETSC_FORMAT_TRIANGLE)
               : p->A;
    REQUIRE(MatCreateVecs(p->A.mat, &p->x, NULL));
    store(p, p->e->now.x, p->x);
    if (traits & PEER_MULTIGRID) {
        MatNullSpace rigid;
        REQUIRE(MatNullSpaceCreateRigidBody(p->x, &rigid) || MatSetNearNullSpace(p->A.mat, rigid));
    }
}

void snes_initialize(void) {
    // One process, with no daemon and no network.
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 1);
    setenv("OMPI_MCA_pml", "ob1", 1);
    setenv("OMPI_MCA_btl", "self", 1);
    REQUIRE(PetscInitializeNoArguments());
}

snes_peer *snes_create(const trial_request *request, scene_simulation *simulation) {
    const peer *solver = &request->solver;
    snes_peer *p = bench_allocate(1, sizeof *p);
    // PETSc cannot recover when its first factorisation fails, so that one is at rest.
    const double *rest = simulation->scene->mesh->positions;
    if (solver_evaluate(simulation->solver, simulation->scene->dt, rest, rest, NULL, NULL) !=
            SOLVER_OK ||
        simulation->solver->w.islands.count != 1) {
        bench_die("%s: PETSc is set up for one body, which can be evaluated at rest",
                  request->c->name);
    }
    *p = (snes_peer){request, simulation, .e = inside_engine(simulation->solver), .deadline = 1e9};
    model *m = p->e->m;
    require_library(p, engine_ready_inverse(p->e) && pattern_update(m, p->e->now.x, NULL) &&
                           TAKE(m->ctx, &p->e->memory, p->pose, m->ctx->vertex_count) &&
                           solver_set_trace(simulation->solver, take_over, p, 0) == SOLVER_OK);
    memcpy(p->pose, p->e->now.x, m->ctx->vertex_count * sizeof *p->pose);
    choose_order(p);
    create_matrices(p);
    // Without a factor, BLAS sees only vectors, where its threads would fight the kernels'.
    if (solver->options.blas_threads == 1 || !(solver->traits & PEER_CHOLMOD)) {
        openblas_set_num_threads(1);
    }
    const bench_text options =
        bench_format("%s -snes_atol %.17g %s", COMMON_OPTIONS, request->c->tolerance, solver->snes);
    KSP ksp;
    REQUIRE(PetscOptionsInsertString(NULL, options.text));
    REQUIRE(SNESCreate(PETSC_COMM_SELF, &p->snes));
    REQUIRE(SNESSetFunction(p->snes, NULL, residual, p));
    REQUIRE(SNESSetJacobian(p->snes, p->A.mat, p->P.mat, jacobian, p));
    REQUIRE(SNESSetFromOptions(p->snes));
    REQUIRE(jacobian(p->snes, p->x, p->A.mat, p->P.mat, p));
    REQUIRE(SNESGetKSP(p->snes, &ksp));
    if (request->share_out) {
        request->share_out(ksp);
    }
    REQUIRE(KSPSetOperators(ksp, p->A.mat, p->P.mat) || KSPSetUp(ksp));
    if (!request->share_out && (solver->traits & (PEER_CG | PEER_MULTIGRID)) == PEER_CG) {
        petsc_share_out(m->ctx, p->A.mat, ksp);
    }
    return p;
}

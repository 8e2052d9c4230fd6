#include "trial.h"

#include "audit.h"
#include "core/inside.h"
#include "scalar_term.h"
#include "snes.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

// Shared with the parent, which so learns how far a stopped run came.
static trial *progress;

static void stop(int signal_number) {
    (void)signal_number;
    progress->outcome = TRIAL_STOPPED;
    _exit(0);
}

static void require(solver_error error, const trial_request *request, const scene_message *cause) {
    if (error != SOLVER_OK) {
        bench_die("%s, %s: %s", request->c->name, request->solver.name, cause->text);
    }
}

// Returns PETSc's solver, where that is the one asked for.
static snes_peer *set_up(const trial_request *request, scene_simulation *simulation) {
    scene_message message;
    snes_peer *petsc = NULL;
    if (request->solver.snes) {
        snes_initialize();
    }
    if (request->solver.traits & PEER_NO_COLLISIONS) {
        request->c->scene->collisions = false; // in this trial's process alone
    }
    solver_options options = request->solver.options;
    // Only a whole step's residual can be recomputed. Colliding bodies may need theirs in parts.
    options.no_subdivision = !request->c->scene->collisions;
    const double start = scene_clock();
    case_start(request->c, options, simulation);
    if (request->solver.traits & PEER_CALLBACK) {
        scalar_term_install(simulation);
    }
    if (request->install) {
        request->install(simulation->solver);
    }
    if (request->solver.snes) {
        petsc = snes_create(request, simulation);
    } else {
        require(scene_prepare(simulation, &message), request, &message);
    }
    progress->setup_seconds = scene_clock() - start;
    return petsc;
}

static trial_step advance(const trial_request *request, scene_simulation *simulation,
                          double allowed) {
    scene_message message;
    solver_stats stats;
    bench_watchdog(allowed);
    require(scene_advance(simulation, &stats, &message), request, &message);
    bench_watchdog(0);
    return (trial_step){stats.seconds, stats.iterations, stats.factorizations,
                        stats.status == SOLVER_CONVERGED, stats.parts > 1};
}

static void work(void *data) {
    const trial_request *request = data;
    const size_t size = case_coordinates(request->c);
    // Checked afterwards, so that checking does not empty the caches between steps.
    double *poses = bench_allocate(size * request->steps, sizeof *poses);
    scene_simulation simulation;
    signal(SIGALRM, stop);
    snes_peer *petsc = set_up(request, &simulation);
    double spent = 0;
    for (int k = 0; k < request->steps && spent < request->budget; k++) {
        const double allowed = fmax(request->cap - spent, 1e-5);
        progress->steps[k] =
            petsc ? snes_advance(petsc, allowed) : advance(request, &simulation, allowed);
        progress->count++;
        spent += progress->steps[k].seconds;
        memcpy(poses + k * size, simulation.x, size * sizeof *poses);
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    progress->peak_bytes = 1024.0 * usage.ru_maxrss;
    progress->factor_entries = inside_basis(simulation.solver)->facts.entries;
    progress->displacement = scene_largest_displacement(&simulation);
    scene_stop(&simulation);
    audit_trial(request->c, poses, progress);
    progress->outcome = TRIAL_DONE;
    free(poses);
}

void trial_run(const trial_request *request, trial *result) {
    progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (progress == MAP_FAILED) {
        bench_die("out of memory");
    }
    bench_isolate(work, (void *)request);
    *result = *progress;
    munmap(progress, sizeof *progress);
}

void trial_run_here(const trial_request *request, trial *result) {
    progress = result;
    work((void *)request);
}

trial_totals trial_total(const trial *t, int count) {
    trial_totals total = {0};
    for (const trial_step *step = t->steps; step < t->steps + count; step++) {
        total.seconds += step->seconds;
        total.iterations += step->iterations;
        total.factorizations += step->factorizations;
        total.converged += step->converged;
        total.in_parts += step->in_parts;
    }
    return total;
}

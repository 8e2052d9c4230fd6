// One solver on one case, on the ranks that it is started on. It prints a row of the table that
// tests/bench/ranks makes.
#include "petsc_ranks.h"
#include "trial.h"

#include <cblas.h>
#include <condense/mpi.h>
#include <sys/resource.h>
#include <sys/stat.h>

// Beside those of peers.c, whose `cc` has the packed factor.
static const peer OWN_PEERS[] = {
    {"mumps", "mumps", .options = {.method = SOLVER_CC}},
    {"mumps", "mumps-out-of-core", .options = {.method = SOLVER_CC}},
    {"petsc", "petsc-cg-mumps", PEER_CG, 8,
     "-ksp_type cg -ksp_norm_type unpreconditioned -ksp_rtol 1e-2 -pc_type cholesky "
     "-pc_factor_mat_solver_type mumps",
     .options = {.method = SOLVER_NEWTON, .no_subdivision = 1}},
    {0}};

static trial_request request;
static trial result;
static condense_mpi *ranks;
static int elements;

static const peer *find_peer(const peer *list, const char *name) {
    while (list->name && strcmp(list->name, name) != 0) {
        list++;
    }
    return list->name ? list : NULL;
}

static void install(solver_handle *solver) {
    const bool on_disk = strstr(request.solver.name, "out-of-core");
    const condense_mpi_options options = {sizeof options, .out_of_core = on_disk ? OUT_DIR : NULL};
    if (condense_mpi_install(ranks, solver, &options) != SOLVER_OK) {
        bench_die("%s", condense_mpi_message(ranks));
    }
}

static void run_case(const bench_case *c, void *data) {
    (void)data;
    request.c = c;
    request.steps = c->steps;
    elements = c->elements;
    trial_run_here(&request, &result);
}

static void lead(const bench_plan *plan) {
    mkdir(OUT_DIR, 0777);
    mkdir(OUT_DIR "/scenes", 0777);
    cases_visit(plan, run_case, NULL);
    if (result.count == 0) {
        bench_die("there is no case \"%s\"", plan->cases);
    }
    if (ranks) {
        condense_mpi_stats stats = {.size = sizeof stats};
        condense_mpi_get_stats(ranks, &stats);
        result.factor_entries = stats.entries;
    }
    condense_mpi_destroy(ranks);
    if (request.solver.snes) {
        result.factor_entries = 0;
        petsc_ranks_stop();
    }
}

static void print_row(int size, const double *peaks) {
    const trial_totals total = trial_total(&result, result.count);
    printf("| %d | `%s` | %d | %.1f | %.1f | %.0f | %d of %d | %.2f | %d | %.0f | %.0f", elements,
           request.solver.name, size, result.setup_seconds, (double)total.iterations / result.count,
           1e3 * trial_mean(&result), total.converged, result.count, result.worst_residual,
           total.factorizations, 1e-6 * result.factor_entries, 1e-6 * result.peak_bytes);
    for (int rank = 1; rank < size; rank++) {
        printf(", %.0f", 1e-6 * peaks[rank]);
    }
    puts(" |");
}

int main(int count, char **words) {
    if (count != 5) {
        bench_die("usage: %s CASE SOLVER STEPS SECONDS", words[0]);
    }
    const peer *own = find_peer(OWN_PEERS, words[2]);
    const peer *solver = own ? own : find_peer(PEERS, words[2]);
    if (!solver || (solver->snes && solver->traits & PEER_CHOLMOD)) {
        bench_die("there is no solver \"%s\" for several ranks", words[2]);
    }
    int level, rank, size;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    openblas_set_num_threads(1);
    request = (trial_request){.solver = *solver, .budget = strtod(words[4], NULL), .cap = 1e6};
    if (solver->snes) {
        request.share_out = petsc_ranks_share_out;
        petsc_ranks_start(solver);
    } else if (own) {
        request.install = install;
        condense_mpi_create(MPI_COMM_WORLD, &ranks);
    }
    if (rank == 0) {
        lead(&(bench_plan){
            .cases = words[1], .steps = (int)strtol(words[3], NULL, 10), .folder = OUT_DIR});
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    double *peaks = bench_allocate(size, sizeof *peaks), peak = 1024.0 * usage.ru_maxrss;
    MPI_Gather(&peak, 1, MPI_DOUBLE, peaks, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        print_row(size, peaks);
    }
    free(peaks);
    MPI_Finalize();
    return 0;
}

// The command on MPI ranks.
#include "cli/processes.h"

#include <condense/mpi.h>
#include <math.h>
#include <stdio.h>

static condense_mpi *ranks;

command_status processes_run(command_status (*command)(int count, char **words), int count,
                             char **words) {
    int level, rank;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank > 0) {
        command_catch_interrupts(); // a scheduler signals every rank, and rank 0 still needs them
    }
    command_status status = COMMAND_OK;
    if (condense_mpi_create(MPI_COMM_WORLD, &ranks) != SOLVER_OK && rank == 0) {
        fprintf(stderr, "condense: %s\n", condense_mpi_message(NULL));
        status = COMMAND_FAILED;
    } else if (ranks) {
        status = command(count, words);
    }
    condense_mpi_destroy(ranks);
    MPI_Finalize();
    return status;
}

solver_error processes_install(const command_arguments *arguments, solver_handle *solver,
                               scene_message *message) {
    const condense_mpi_options options = {sizeof options, .out_of_core = arguments->out_of_core};
    const solver_error error = condense_mpi_install(ranks, solver, &options);
    if (error) {
        scene_fail(message, "%s", condense_mpi_message(ranks));
    }
    return error;
}

void processes_print(void) {
    condense_mpi_stats stats = {.size = sizeof stats};
    condense_mpi_get_stats(ranks, &stats);
    if (stats.factorizations == 0) {
        puts("MUMPS computed no factor: rank 0 keeps those of small bodies, and of jgs2.");
        return;
    }
    printf("MUMPS computed %zu factor%s on %zu rank%s. Rank 0 took at most %.0f MB",
           stats.factorizations, stats.factorizations == 1 ? "" : "s", stats.ranks,
           stats.ranks == 1 ? "" : "s", 1e-6 * stats.peak_bytes[0]);
    double most = 0;
    for (size_t rank = 1; rank < stats.ranks; rank++) {
        most = fmax(most, stats.peak_bytes[rank]);
    }
    if (stats.ranks > 1) {
        printf(", and any other %.0f MB", 1e-6 * most);
    }
    puts(".");
}

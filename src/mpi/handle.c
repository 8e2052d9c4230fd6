// The public functions.
#include "abi/sized.h"
#include "mpi/factor.h"
#include <condense/mpi.h>
#include <stdlib.h>

ABI_ENDS_WITH(condense_mpi_options, out_of_core);
ABI_ENDS_WITH(condense_mpi_stats, peak_bytes);

struct condense_mpi {
    factor_service service;
    factor_client *clients;
    solver_failure failure;
};

static bool may_start(MPI_Comm communicator) {
    int started, ended, level = MPI_THREAD_SINGLE;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (started && !ended) {
        MPI_Query_thread(&level);
    }
    return level >= MPI_THREAD_FUNNELED && communicator != MPI_COMM_NULL;
}

solver_error condense_mpi_create(MPI_Comm communicator, condense_mpi **ranks) {
    if (ranks) {
        *ranks = NULL;
    }
    if (!ranks || !may_start(communicator)) {
        return SOLVER_BAD_ARGUMENT;
    }
    team formed;
    if (!team_form(&formed, communicator)) {
        return SOLVER_NO_MEMORY;
    }
    if (formed.rank > 0) {
        team_serve(&formed);
        return SOLVER_OK;
    }
    *ranks = calloc(1, sizeof **ranks);
    if (!*ranks) {
        team_order(&formed, (order){.kind = ORDER_STOP}, NULL);
        return SOLVER_NO_MEMORY;
    }
    (*ranks)->service.ranks = formed;
    return SOLVER_OK;
}

void condense_mpi_destroy(condense_mpi *ranks) {
    if (!ranks) {
        return;
    }
    team_order(&ranks->service.ranks, (order){.kind = ORDER_STOP}, NULL);
    while (ranks->clients) {
        factor_client *client = ranks->clients;
        ranks->clients = client->next;
        free(client);
    }
    free(ranks);
}

const char *condense_mpi_message(const condense_mpi *ranks) {
    return ranks ? ranks->failure.message
                 : "there are no ranks: condense_mpi_create needs MPI started by MPI_Init_thread "
                   "with at least MPI_THREAD_FUNNELED, a communicator and enough memory";
}

static solver_error fail(condense_mpi *ranks, solver_error error, const char *cause) {
    team_fail(&ranks->failure, error, "%s", cause);
    return error;
}

// Solvers that ask for the same share one, so a host may install any number of times.
static factor_client *find_client(condense_mpi *ranks, const char *folder) {
    factor_client *client = ranks->clients;
    while (client && strcmp(client->folder, folder) != 0) {
        client = client->next;
    }
    if (!client && (client = malloc(sizeof *client))) {
        *client = (factor_client){ranks->clients, .service = &ranks->service};
        snprintf(client->folder, sizeof client->folder, "%s", folder);
        ranks->clients = client;
    }
    return client;
}

solver_error condense_mpi_install(condense_mpi *ranks, solver_handle *solver,
                                  const condense_mpi_options *options) {
    condense_mpi_options o = {0};
    abi_fault fault;
    if (!ranks) {
        return SOLVER_BAD_ARGUMENT;
    }
    if (options && !abi_read(options, &o, sizeof o, "options", &fault)) {
        return fail(ranks, SOLVER_BAD_ARGUMENT, fault.text);
    }
    if (o.out_of_core && (!*o.out_of_core || strlen(o.out_of_core) > LONGEST_FOLDER)) {
        team_fail(&ranks->failure, SOLVER_BAD_ARGUMENT,
                  "the folder for a factor out of core needs a name of 1 to %d bytes",
                  LONGEST_FOLDER);
        return SOLVER_BAD_ARGUMENT;
    }
    factor_client *client = find_client(ranks, o.out_of_core ? o.out_of_core : "");
    if (!client) {
        return fail(ranks, SOLVER_NO_MEMORY, "out of memory");
    }
    solver_external external = factor_external(client);
    external.least_vertices = o.least_vertices;
    const solver_error error = solver_set_external(solver, &external);
    return error ? fail(ranks, error, solver_message(solver)) : SOLVER_OK;
}

solver_error condense_mpi_get_stats(condense_mpi *ranks, condense_mpi_stats *stats) {
    if (!ranks || !factor_check_thread(&ranks->failure)) {
        return SOLVER_BAD_ARGUMENT;
    }
    factor_service *service = &ranks->service;
    team_order(&service->ranks, (order){.kind = ORDER_MEASURE}, NULL);
    const condense_mpi_stats own = {.ranks = service->ranks.size,
                                    .factorizations = service->factorizations,
                                    .entries = service->most_entries,
                                    .peak_bytes = service->ranks.peak_bytes};
    abi_fault fault;
    return abi_write(stats, &own, sizeof own, "stats", &fault)
               ? SOLVER_OK
               : fail(ranks, SOLVER_BAD_ARGUMENT, fault.text);
}

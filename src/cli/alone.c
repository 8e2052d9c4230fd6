// The command as one process.
#include "cli/processes.h"

command_status processes_run(command_status (*command)(int count, char **words), int count,
                             char **words) {
    return command(count, words);
}

solver_error processes_install(const command_arguments *arguments, solver_handle *solver,
                               scene_message *message) {
    (void)solver;
    if (arguments->out_of_core) {
        scene_fail(message, "only condense-mpi takes --out-of-core; it runs on one rank too");
        return SOLVER_BAD_ARGUMENT;
    }
    return SOLVER_OK;
}

void processes_print(void) {}

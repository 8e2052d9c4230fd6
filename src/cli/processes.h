// All that differs between the two commands. `condense` links alone.c, and `condense-mpi` ranks.c.
#ifndef CLI_PROCESSES_H
#define CLI_PROCESSES_H

#include "cli/command.h"

// Runs the command in one process, while any others serve it.
command_status processes_run(command_status (*command)(int count, char **words), int count,
                             char **words);
// Gives the solver's factors to those.
solver_error processes_install(const command_arguments *arguments, solver_handle *solver,
                               scene_message *message);
// Prints what they have done.
void processes_print(void);

#endif

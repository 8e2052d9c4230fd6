// The subcommands. See docs/command.md.
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "scene/simulation.h"

typedef enum {
    COMMAND_OK,
    COMMAND_NOT_CONVERGED,
    COMMAND_BAD_INPUT,
    COMMAND_FAILED, // for want of disk or memory
    COMMAND_INTERRUPTED = 130
} command_status;

typedef struct {
    const char *input;
    const char *out;
    const char *out_of_core; // or NULL
    int method;              // a solver_method, or -1 for the scene's
    int threads;             // 0 for all
    int every;
    double seconds;
    bool quiet, resume, animation, surfaces, json;
} command_arguments;

command_status command_run(const command_arguments *arguments);
command_status command_compare(const command_arguments *arguments);
command_status command_info(const command_arguments *arguments);

// Prints the message as an error, and returns `status`.
command_status command_report(command_status status, const scene_message *message);
// Prints the notice, unless it is empty or the command is quiet.
void command_note(const command_arguments *arguments, const char *notice);
command_status command_out_of_memory(void);
// Whether want of memory caused any error reported so far.
bool command_lacked_memory(void);
// The solver_method of that name, in any letter case, or -1.
int command_find_method(const char *name);
// Reads the scene, and applies the flags to its options. NULL is reported.
scene_description *command_read_scene(const command_arguments *arguments, bool as_first_release);
void command_note_scene(const command_arguments *arguments, const scene_description *scene);
// The status that a solver's error before any result ends the command with.
command_status command_report_solver(const command_arguments *arguments, solver_error error,
                                     const scene_message *message);

// After this, Ctrl-C and SIGTERM only set the flag below. A second one kills.
void command_catch_interrupts(void);
bool command_interrupted(void);

#endif

// What the subcommands share.
#include "cli/command.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static atomic_bool interrupted;
static bool lacked_memory;

// A second signal kills, unless it follows at once: `timeout` sends its own twice.
static void note_interrupt(int signal_number) {
    static _Atomic double first_time;
    const double now = scene_clock();
    if (!atomic_exchange(&interrupted, true)) {
        first_time = now;
    } else if (first_time > 0 && now > first_time + 0.05) {
        signal(signal_number, SIG_DFL);
        raise(signal_number);
    }
}

void command_catch_interrupts(void) {
    const struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    signal(SIGXFSZ, SIG_IGN); // a limit on file size is then an error like a full disk
}

bool command_interrupted(void) { return interrupted; }

command_status command_report(command_status status, const scene_message *message) {
    // A library may put a failed allocation in other words, or blame the input for it.
    lacked_memory |= errno == ENOMEM || strstr(message->text, "out of memory");
    fprintf(stderr, "condense: %s\n", message->text);
    return status;
}

bool command_lacked_memory(void) { return lacked_memory; }

void command_note(const command_arguments *arguments, const char *notice) {
    if (*notice && !arguments->quiet) {
        fprintf(stderr, "condense: note: %s\n", notice);
    }
}

command_status command_out_of_memory(void) {
    return command_report(COMMAND_FAILED, &(scene_message){"out of memory"});
}

command_status command_report_solver(const command_arguments *arguments, solver_error error,
                                     const scene_message *message) {
    // A factor that has no room says itself what was short.
    lacked_memory |= error == SOLVER_NO_MEMORY && !strstr(message->text, "no room for the factor");
    fprintf(stderr, "condense: %s: %s\n", arguments->input, message->text);
    return error == SOLVER_NO_MEMORY ? COMMAND_FAILED : COMMAND_BAD_INPUT;
}

int command_find_method(const char *name) {
    for (int method = 0; SCENE_METHOD_NAMES[method]; method++) {
        if (strcasecmp(name, SCENE_METHOD_NAMES[method]) == 0) {
            return method;
        }
    }
    return -1;
}

scene_description *command_read_scene(const command_arguments *arguments, bool as_first_release) {
    scene_message message;
    scene_description *scene =
        (as_first_release ? scene_read_as_first_release : scene_read)(arguments->input, &message);
    if (!scene) {
        command_report(COMMAND_BAD_INPUT, &message);
        return NULL;
    }
    scene->options.threads = arguments->threads;
    if (arguments->method >= 0) {
        scene->options.method = (solver_method)arguments->method;
    }
    return scene;
}

void command_note_scene(const command_arguments *arguments, const scene_description *scene) {
    for (int i = 0; scene_notice(scene, i); i++) {
        command_note(arguments, scene_notice(scene, i));
    }
}

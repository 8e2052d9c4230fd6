// The command line.
#include "cli/processes.h"
#include "cli/startup.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char HELP[] =
    "Simulates elastic solids.\n"
    "\n"
    "Usage:\n"
    "  condense run SCENE.json [options]      simulate; write frames, a summary and a picture\n"
    "  condense compare SCENE.json [options]  race the four methods; write a table and a plot\n"
    "  condense info MESH [--json]            count a mesh's elements, volume and defects\n"
    "  condense --help | --version\n"
    "\n"
    "Options of run and compare:\n"
    "  --out DIR      where results go (default: out/NAME for the scene NAME.json)\n"
    "  --threads N    threads to use (default: one for each processor)\n"
    "  --quiet        print errors only\n"
    "Options of run:\n"
    "  --method NAME  cc, newton, cd or jgs2 (default: the scene's, or cc)\n"
    "  --resume       go on from the last whole frame in DIR\n"
    "  --every N      write every Nth frame, and the last\n"
    "  --animation    also write animation.gif\n"
    "  --surfaces     also write each frame's surface as surface_NNNN.obj, for Blender\n"
    "  --out-of-core DIR  keep the factor on disk (condense-mpi only)\n"
    "Options of compare:\n"
    "  --seconds S    the time that each method may take (default: 20)\n"
    "\n"
    "Examples:\n"
    "  condense info beam.msh\n"
    "  condense run beam.json --out beam --animation\n"
    "  condense run beam.json --out beam --resume\n"
    "  condense compare beam.json\n"
    "  mpirun -n 8 condense-mpi run beam.json\n"
    "\n"
    "A scene, in any consistent units:\n"
    "  {\"mesh\": \"beam.msh\",\n"
    "   \"material\": {\"young\": 1e7, \"poisson\": 0.3, \"density\": 1000},\n"
    "   \"gravity\": [0, 0, -9.81],\n"
    "   \"pins\": [{\"box\": [[-1, -1, -1], [0, 1, 1]]}],\n"
    "   \"time\": {\"dt\": 0.02, \"steps\": 50}}\n"
    "\n"
    "Exit status: 0 every step converged, 1 a step did not, 2 bad input,\n"
    "3 out of disk or memory, 130 interrupted.\n";

static const struct option FLAGS[] = {
    {"out", required_argument, NULL, 'o'},    {"out-of-core", required_argument, NULL, 'c'},
    {"method", required_argument, NULL, 'm'}, {"threads", required_argument, NULL, 't'},
    {"every", required_argument, NULL, 'e'},  {"seconds", required_argument, NULL, 's'},
    {"quiet", no_argument, NULL, 'q'},        {"resume", no_argument, NULL, 'r'},
    {"animation", no_argument, NULL, 'a'},    {"surfaces", no_argument, NULL, 'u'},
    {"json", no_argument, NULL, 'j'},         {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},      {0}};

typedef struct {
    const char *name;
    const char *input; // what it reads
    const char *flags; // the letters, from FLAGS, of those it takes
    command_status (*run)(const command_arguments *arguments);
} subcommand;

static const subcommand SUBCOMMANDS[] = {{"run", "scene", "ocmteqrau", command_run},
                                         {"compare", "scene", "otsq", command_compare},
                                         {"info", "mesh", "j", command_info},
                                         {0}};

enum { MAX_THREADS = 1024, DEFAULT_SECONDS = 20 };

static bool read_count(const char *flag, int limit, int *count, scene_message *message) {
    char *end = NULL;
    const long number = strtol(optarg, &end, 10);
    *count = (int)number;
    return (!*end && number >= 1 && number <= limit) ||
           scene_fail(message, "--%s takes a whole number from 1 to %d, not \"%s\"", flag, limit,
                      optarg);
}

static bool read_seconds(double *seconds, scene_message *message) {
    char *end = NULL;
    *seconds = strtod(optarg, &end);
    return (!*end && isfinite(*seconds) && *seconds > 0) ||
           scene_fail(message, "--seconds takes a positive number such as 2.5, not \"%s\"", optarg);
}

static bool read_flag(int letter, command_arguments *arguments, scene_message *message) {
    switch (letter) {
    case 'o':
        arguments->out = optarg;
        return *optarg || scene_fail(message, "--out takes a folder, not an empty name");
    case 'c':
        arguments->out_of_core = optarg;
        return true;
    case 'm':
        arguments->method = command_find_method(optarg);
        return arguments->method >= 0 ||
               scene_fail(message, "--method takes cc, newton, cd or jgs2, not \"%s\"", optarg);
    case 't':
        return read_count("threads", MAX_THREADS, &arguments->threads, message);
    case 'e':
        return read_count("every", SCENE_MAX_STEPS, &arguments->every, message);
    case 's':
        return read_seconds(&arguments->seconds, message);
    default:
        arguments->quiet |= letter == 'q';
        arguments->resume |= letter == 'r';
        arguments->animation |= letter == 'a';
        arguments->surfaces |= letter == 'u';
        arguments->json |= letter == 'j';
        return true;
    }
}

// `words` are what is left of the command line without its flags.
static const subcommand *choose_subcommand(int count, char **words, const bool *given,
                                           scene_message *message) {
    const subcommand *chosen = SUBCOMMANDS;
    while (chosen->name && strcmp(chosen->name, words[0]) != 0) {
        chosen++;
    }
    if (!chosen->name) {
        scene_fail(message, "unknown command \"%s\"; choose run, compare or info", words[0]);
        return NULL;
    }
    for (const struct option *flag = FLAGS; flag->name; flag++) {
        if (given[flag->val] && !strchr(chosen->flags, flag->val)) {
            scene_fail(message, "%s does not take --%s", chosen->name, flag->name);
            return NULL;
        }
    }
    if (count != 2) {
        scene_fail(message, "%s takes one %s file, and was given %d", chosen->name, chosen->input,
                   count - 1);
        return NULL;
    }
    return chosen;
}

static const char *default_folder(const char *scene_path, char folder[PATH_MAX]) {
    const char *name = basename(scene_path), *dot = strrchr(name, '.');
    snprintf(folder, PATH_MAX, "out/%.*s",
             (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name)), name);
    return folder;
}

static command_status refuse(const scene_message *message) {
    if (message) {
        command_report(COMMAND_BAD_INPUT, message);
    }
    fputs("Try \"condense --help\".\n", stderr);
    return COMMAND_BAD_INPUT;
}

static command_status dispatch(int count, char **words) {
    command_arguments arguments = {.method = -1, .every = 1, .seconds = DEFAULT_SECONDS};
    scene_message message;
    bool given[UCHAR_MAX + 1] = {false};
    for (int letter; (letter = getopt_long(count, words, "ho:q", FLAGS, NULL)) != -1;) {
        if (letter == '?' || !read_flag(letter, &arguments, &message)) {
            return refuse(letter == '?' ? NULL : &message); // getopt has named what it refused
        }
        given[letter] = true;
    }
    if (given['V']) {
        printf("condense %s\n", solver_version());
        return COMMAND_OK;
    }
    const bool wants_help = given['h'] || (optind < count && strcmp(words[optind], "help") == 0);
    if (wants_help || optind == count) {
        fputs(HELP, wants_help ? stdout : stderr);
        return wants_help ? COMMAND_OK : COMMAND_BAD_INPUT;
    }
    const subcommand *chosen = choose_subcommand(count - optind, words + optind, given, &message);
    if (!chosen) {
        return refuse(&message);
    }
    char folder[PATH_MAX];
    arguments.input = words[optind + 1];
    arguments.out = arguments.out ? arguments.out : default_folder(arguments.input, folder);
    return chosen->run(&arguments);
}

static command_status run_command(int count, char **words) {
    const command_status status = dispatch(count, words);
    if (fflush(stdout) != 0) {
        fprintf(stderr, "condense: cannot write the standard output: %s\n", strerror(errno));
        return COMMAND_FAILED;
    }
    if (command_lacked_memory()) {
        fputs("condense: no memory is left; see ulimit -v and ulimit -d\n", stderr);
        return COMMAND_FAILED;
    }
    return status;
}

int main(int count, char **words) {
    startup_finish();
    return processes_run(run_command, count, words);
}

// The benchmark's command line and its suites.
#include "cases.h"
#include "peers.h"
#include "suites.h"

#include <cblas.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    void (*run)(const bench_plan *plan);
    bench_plan plan;
} suite;

// `full` is all but the first.
static const suite SUITES[] = {
    {suite_compare, {"short", "A quick look", "newton cd petsc", .steps = 20, .budget = 5}},
    // A short pilot can drop PETSc's best set-up.
    {suite_compare,
     {"scenes", "Five real meshes", "newton cd petsc", .pilot_steps = BENCH_MAX_STEPS,
      .budget = 60}},
    {suite_compare,
     {"tolerance", "The same at the default tolerance", "default-tolerance", .budget = 10}},
    {suite_compare, {"long", "The same for 300 steps", "", .steps = 300, .runs = 1, .budget = 900}},
    {suite_compare, {"variety", "Other bodies and loads", "newton petsc", .budget = 8}},
    {suite_compare, {"plane", "Two dimensions", "newton petsc", .budget = 15}},
    {suite_compare,
     {"policies", "Seeded scenes, against the best fixed policy", "policy",
      .pilot_steps = BENCH_MAX_STEPS, .budget = 8}},
    {suite_compare, {"contact", "Drops on a floor with friction", "newton", .budget = 45}},
    {suite_compare,
     {"collisions", "Bodies that meet themselves and each other", "newton", .budget = 120}},
    {suite_compare,
     {"untouched", "Collisions where nothing touches", "no-collisions", .runs = 5, .budget = 10}},
    {suite_compare, {"cloth", "Sheets that are wrung", "newton default-tolerance", .budget = 30}},
    {suite_compare, {"materials", "Each material model", "newton", .budget = 2}},
    {suite_compare, {"turning", "Blocks that swing on a hinge", "newton", .budget = 10}},
    {suite_compare, {"torture", "Hard cases", "newton", .budget = 10}},
    {suite_compare,
     {"sizes", "From 500 tets to a million", "newton cd petsc", .steps = 10, .budget = 4}},
    {suite_compare, {"callbacks", "A host's scalar callback", "callback", .budget = 10}},
    {suite_compare,
     {"threads", "One thread, on steps without a factorisation", "one-thread", .budget = 10}},
    {suite_compare,
     {"options", "`cc` with other options",
      "no-acceleration no-rebuilds doubles step-blocks iteration-blocks", .runs = 1, .budget = 15}},
    {suite_compare, {"loop", "The paper's own loop", "iteration-blocks newton", .budget = 8}},
    {suite_iterations,
     {"iterations", "One iteration of each back-end",
      "cc iteration-blocks jgs2 jgs2-iteration-blocks cd cd-plain cd-jacobi newton", .steps = 3,
      .budget = 5}},
    {suite_compare, {"statics", "Loads in five increments", "newton", .budget = 15}},
    {suite_compare, {"quadratic", "Dynamics on ten-node tets", "newton", .budget = 30}},
    {suite_calculix, {"calculix", "The whole command beside CalculiX", .peers = "", .budget = 30}},
    {suite_islands, {"islands", "Many bodies", .peers = "", .runs = 5, .budget = 5}},
    {suite_scaling, {"scaling", "What sixteen cores would allow", .peers = ""}},
    {suite_pairs, {"pairs", "Pairs that exert no force", .peers = ""}},
    {suite_hessian, {"hessian", "Solves with the Hessian", .peers = ""}},
    {suite_live, {"live", "An operation at 60 Hz, with live edits", .peers = "", .runs = 5}},
    {suite_bandwidth, {"bandwidth", "The sparse solve against plain reading", .peers = ""}},
    {suite_command, {"command", "What `condense run` adds to the solver", .peers = ""}},
    {suite_errors,
     {"errors", "Error against time in one step", "newton cd jgs2", .steps = 10, .budget = 3}},
    {0}};

static const char HELP[] =
    "Usage: tests/bench/run [short | full | SUITE...] [OPTION...]\n"
    "Prints Markdown tables, and leaves CSV files, plots and scene files in a folder.\n\n"
    "  --cases A,B    these cases in place of the suite's own\n"
    "  --peers A,B    these families or set-ups beside cc; `cc` for none\n"
    "  --steps N      this many steps\n"
    "  --runs N       alternating runs of each solver (3)\n"
    "  --budget S     seconds after which a peer takes no further step and no run is repeated\n"
    "  --pilot N      steps of the pilot that picks a family's set-ups (5; in `scenes`, all)\n"
    "  --out FOLDER   (" OUT_DIR ")\n"
    "  --list         the suites, solvers and cases\n\n"
    "Every solver stops at the same bound on the unbalanced force. The benchmark recomputes each\n"
    "step's residual, and shows the worst as a share of that bound. A step's time is the median\n"
    "run's, with the range of the runs, and includes rebuilds. A ratio is over the steps that\n"
    "both solvers took. cd is stopped at 75 times cc's time for the whole run.\n"
    "The recomputed residual leaves out vertices on a plane and, with collisions, the surface.\n"
    "Sheets in contact, a time step in parts and the one after it rest on the solver's word.\n\n"
    "The pilot drops a set-up at 1.5 times the leader's time (CG: 2, with Jacobi: 3). Its first\n"
    "two and the first of each kind run in full, and the rest if those fail. The CSV has each "
    "run.\n"
    "PETSc runs as one process, and on no case with contact. Its element kernels, its BLAS and,\n"
    "except under multigrid, CG's products and vector operations use every core.\n";

static void list(void) {
    puts("Suites, and their peers:");
    for (const suite *s = SUITES; s->run; s++) {
        printf("  %-22s %s: %s\n", s->plan.name, s->plan.title, s->plan.peers);
    }
    puts("Solvers:");
    for (const peer *p = PEERS; p->name; p++) {
        printf("  %-22s %s\n", p->name, p->snes ? p->snes : "");
    }
    puts("Cases, and their suites:");
    cases_list();
}

// OpenBLAS and OpenMP read their settings as the program loads, so it starts again without any that
// would hold a solver back. CHOLMOD 3 would otherwise start four threads on any machine.
static void clean_environment(char **arguments) {
    static const char *const unwanted[] = {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE",
                                           "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"};
    bool again = !getenv("OMP_MAX_ACTIVE_LEVELS");
    setenv("OMP_MAX_ACTIVE_LEVELS", "0", 1);
    for (size_t k = 0; k < sizeof unwanted / sizeof *unwanted; k++) {
        again |= getenv(unwanted[k]) != NULL;
        unsetenv(unwanted[k]);
    }
    if (again) {
        execv("/proc/self/exe", arguments);
        bench_die("the benchmark could not start itself again");
    }
}

static int read_count(const char *text, int most) {
    char *end;
    const long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > most) {
        bench_die("expected a whole number from 1 to %d, not \"%s\"", most, text);
    }
    return (int)count;
}

static bench_plan read_options(int count, char **arguments) {
    static const struct option options[] = {{"cases", 1, 0, 'c'}, {"peers", 1, 0, 'p'},
                                            {"steps", 1, 0, 's'}, {"runs", 1, 0, 'r'},
                                            {"pilot", 1, 0, 'i'}, {"budget", 1, 0, 'b'},
                                            {"out", 1, 0, 'o'},   {"list", 0, 0, 'l'},
                                            {"help", 0, 0, 'h'},  {0}};
    bench_plan given = {.folder = OUT_DIR};
    for (int option; (option = getopt_long(count, arguments, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'c':
            given.cases = optarg;
            break;
        case 'p':
            given.peers = optarg;
            break;
        case 's':
            given.steps = read_count(optarg, BENCH_MAX_STEPS);
            break;
        case 'r':
            given.runs = read_count(optarg, BENCH_MAX_RUNS);
            break;
        case 'i':
            given.pilot_steps = read_count(optarg, BENCH_MAX_STEPS);
            break;
        case 'b':
            given.budget = read_count(optarg, 100000);
            break;
        case 'o':
            given.folder = optarg;
            break;
        case 'l':
            list();
            exit(0);
        default:
            fputs(HELP, option == 'h' ? stdout : stderr);
            exit(option == 'h' ? 0 : 2);
        }
    }
    return given;
}

static void run_suite(const suite *s, bench_plan plan) {
    plan.name = s->plan.name;
    plan.peers_given = plan.peers != NULL;
    plan.peers = plan.peers ? plan.peers : s->plan.peers;
    plan.steps = plan.steps ? plan.steps : s->plan.steps;
    plan.runs = plan.runs ? plan.runs : s->plan.runs ? s->plan.runs : 3;
    plan.pilot_steps = plan.pilot_steps      ? plan.pilot_steps
                       : s->plan.pilot_steps ? s->plan.pilot_steps
                                             : 5;
    plan.budget = plan.budget > 0 ? plan.budget : s->plan.budget;
    const double start = scene_clock();
    printf("\n## %s\n\n", s->plan.title);
    s->run(&plan);
    fprintf(stderr, "%s took %.0f s\n", plan.name, scene_clock() - start);
}

static const suite *find_suite(const char *name) {
    for (const suite *s = SUITES; s->run; s++) {
        if (strcmp(s->plan.name, name) == 0) {
            return s;
        }
    }
    bench_die("there is no suite \"%s\": see --list", name);
}

int main(int count, char **arguments) {
    clean_environment(arguments);
    const bench_plan given = read_options(count, arguments);
    setvbuf(stdout, NULL, _IOLBF, 0);
    mkdir(given.folder, 0777);
    mkdir(bench_format("%s/scenes", given.folder).text, 0777);
    printf("Condense %s on %d threads. OpenBLAS picks its %s kernels.\n", solver_version(),
           openblas_get_num_procs(), openblas_get_corename());
    if (optind == count) {
        run_suite(SUITES, given);
    }
    for (int k = optind; k < count; k++) {
        const bool full = strcmp(arguments[k], "full") == 0;
        const suite *s = full ? SUITES + 1 : find_suite(arguments[k]);
        do {
            run_suite(s++, given);
        } while (full && s->run);
    }
    return 0;
}

#include "cli/startup.h"

#include "cli/command.h"
#include <malloc.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

static cpu_set_t allowed;
static bool confined, watching;

static void confine(void) {
    cpu_set_t current;
    CPU_ZERO(&current);
    CPU_SET(sched_getcpu(), &current);
    confined = sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
               sched_setaffinity(0, sizeof current, &current) == 0;
}

// These are meant for other programs, and OpenMP would complain of places that `confine` rules out.
static void ignore_openmp_binding(char **environment) {
    static const char *const NAMES[] = {
        "OMP_PROC_BIND=", "OMP_PLACES=", "GOMP_CPU_AFFINITY=", "KMP_AFFINITY="};
    for (char **entry = environment; *entry; entry++) {
        for (size_t k = 0; k < sizeof NAMES / sizeof *NAMES; k++) {
            if (strncmp(*entry, NAMES[k], strlen(NAMES[k])) == 0) {
                *entry = "OMP_PROC_BIND=false";
            }
        }
    }
}

static bool is_limited(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

static void give_up_loading(void) {
    static const char MESSAGE[] =
        "condense: no memory for OpenBLAS to load; see ulimit -v and ulimit -d\n";
    if (watching) {
        const ssize_t written = write(STDERR_FILENO, MESSAGE, sizeof MESSAGE - 1);
        (void)written;
        _exit(COMMAND_FAILED);
    }
}

static void on_overrun(int signal_number) {
    (void)signal_number;
    give_up_loading();
}

// Some builds of OpenBLAS take their buffers as they load, and without room they spin or exit.
// Loading takes a few milliseconds of processor time.
static void watch_loading(void) {
    watching = true;
    atexit(give_up_loading);
    signal(SIGPROF, on_overrun);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = 1}, NULL);
}

static void prepare(int count, char **words, char **environment) {
    (void)count, (void)words;
    ignore_openmp_binding(environment);
    confine();
    if (is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA)) {
        mallopt(M_ARENA_MAX, 1); // or each thread that allocates reserves 64 MB
        watch_loading();
    }
}

// The loader runs this section before the libraries' constructors.
__attribute__((used, section(".preinit_array"))) static void (*const PREPARE)(int, char **,
                                                                              char **) = prepare;

void startup_finish(void) {
    if (watching) {
        setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
        signal(SIGPROF, SIG_DFL);
        watching = false;
    }
    if (confined) {
        sched_setaffinity(0, sizeof allowed, &allowed);
    }
}

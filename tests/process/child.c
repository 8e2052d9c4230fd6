#include "process/child.h"

#include "core/check.h"
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 60, MOST_WORDS = 16 };

static pid_t fork_mortal(void) {
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        alarm(PATIENCE_SECONDS);
    }
    return child;
}

int child_wait(pid_t child) {
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child) {
        return -1;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

bool child_confirms(bool (*claim)(void *data), void *data) {
    const pid_t child = fork_mortal();
    if (child == 0) {
        signal(SIGSEGV, SIG_DFL); // or cmocka would go on to the next test here
        _exit(claim(data) ? 0 : 1);
    }
    return child_wait(child) == 0;
}

pid_t child_start(const launch *how, int output) {
    const pid_t child = fork_mortal();
    if (child != 0) {
        return child;
    }
    char *words[MOST_WORDS + 1] = {strdup(how->program)}, *rest = strdup(how->arguments);
    for (int k = 1; k < MOST_WORDS && rest; k++) {
        words[k] = strsep(&rest, " ");
    }
    for (rest = how->environment ? strdup(how->environment) : NULL; rest;) {
        putenv(strsep(&rest, " "));
    }
    if (how->processors) {
        sched_setaffinity(0, sizeof *how->processors, how->processors);
    }
    if (how->limit > 0) {
        setrlimit(how->resource, &(struct rlimit){1024 * how->limit, 1024 * how->limit});
    }
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    execv(how->program, words);
    _exit(127);
}

outcome child_run(const launch *how) {
    FILE *output = tmpfile();
    assert_non_null(output);
    outcome found = {child_wait(child_start(how, fileno(output))), ""};
    assert_true(pread(fileno(output), found.printed, sizeof found.printed - 1, 0) >= 0);
    fclose(output);
    return found;
}

static int last_of(const cpu_set_t *processors) {
    int last = CPU_SETSIZE - 1;
    while (!CPU_ISSET(last, processors)) {
        last--;
    }
    return last;
}

void child_need_processors(cpu_set_t *all, cpu_set_t *last) {
    assert_int_equal(sched_getaffinity(0, sizeof *all, all), 0);
    if (CPU_COUNT(all) < 2) {
        skip();
    }
    CPU_ZERO(last);
    CPU_SET(last_of(all), last);
}

const char *child_binding(int index, const cpu_set_t *all) {
    static char ways[4][64] = {"OMP_PROC_BIND=true", "OMP_PLACES=threads"};
    snprintf(ways[2], sizeof *ways, "OMP_PLACES={%d}", last_of(all));
    snprintf(ways[3], sizeof *ways, "GOMP_CPU_AFFINITY=%d", last_of(all));
    return index < COUNT(ways) ? ways[index] : NULL;
}

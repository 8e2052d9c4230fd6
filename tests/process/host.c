// A host for tests that need a process of their own.
//   host METHOD THREADS BLAS_THREADS   steps a cube, and prints a line about the answer
//   host size                          prints its address space and data, in kB
//   host processors [pinned]           prints those of its own thread, how many threads the solver
//                                      used, and the most that any thread may run on
#include <condense/fem.h>
#include <condense/mesh.h>
#include <dirent.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CELLS = 7, VERTICES = (CELLS + 1) * (CELLS + 1) * (CELLS + 1) };

static double x[3 * VERTICES], v[3 * VERTICES];
static condense_fem *fem;
static solver_handle *solver;

static void require(solver_error error) {
    if (error) {
        puts(solver_error_name(error));
        exit(error == SOLVER_NO_MEMORY ? 3 : 1);
    }
}

static void step(solver_options options) {
    condense_mesh *mesh = condense_mesh_grid(3, (int[]){CELLS, CELLS, CELLS}, (double[]){1, 1, 1});
    require(mesh ? SOLVER_OK : SOLVER_NO_MEMORY);
    memcpy(x, mesh->positions, sizeof x);
    const condense_fem_material rubber = {sizeof rubber, .model = CONDENSE_FEM_NEO_HOOKEAN,
                                          .young = 1e6, .poisson = 0.3, .density = 1000};
    require(condense_fem_create(3, VERTICES, x, &fem));
    require(condense_fem_add_solid(fem, &(condense_fem_solid){sizeof(condense_fem_solid),
                                                              mesh->element_count, mesh->elements,
                                                              .materials = &rubber}));
    require(solver_create(3, VERTICES, NULL, &solver));
    require(condense_fem_install(fem, solver));
    condense_mesh_free(mesh);
    options.size = sizeof options;
    options.max_iterations = 2;
    solver_status status;
    require(solver_set_options(solver, &options));
    require(solver_set_gravity(solver, (double[]){0, 0, -9.81}));
    require(solver_set_pins(solver, 1, (int[]){0}, NULL, NULL));
    require(solver_step(solver, 0.01, x, v, &status));
}

static void print_answer(void) {
    uint64_t hash = 0;
    for (size_t k = 0; k < sizeof x; k++) {
        hash = 1000003 * hash + ((const unsigned char *)x)[k];
    }
    printf("%016llx\n", (unsigned long long)hash);
}

static long kilobytes(const char *name) {
    FILE *file = fopen("/proc/self/status", "r");
    long found = 0;
    for (char line[256]; fgets(line, sizeof line, file);) {
        if (strncmp(line, name, strlen(name)) == 0) {
            found = strtol(line + strlen(name), NULL, 10);
        }
    }
    fclose(file);
    return found;
}

static int processors_of(pid_t thread) {
    cpu_set_t set;
    return sched_getaffinity(thread, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 0;
}

static void print_processors(int pinned) {
#ifdef _OPENMP
    volatile int entered = 0;
#pragma omp parallel num_threads(1)
    entered = 1;
    (void)entered;
#endif
    if (pinned) {
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(sched_getcpu(), &one);
        sched_setaffinity(0, sizeof one, &one);
    }
    step((solver_options){0});
    solver_stats stats = {.size = sizeof stats};
    require(solver_get_stats(solver, &stats));
    int most = 0;
    DIR *threads = opendir("/proc/self/task");
    for (const struct dirent *thread; (thread = readdir(threads));) {
        const int count = processors_of((pid_t)strtol(thread->d_name, NULL, 10));
        most = count > most ? count : most;
    }
    closedir(threads);
    printf("%d %d %d\n", processors_of(0), stats.threads, most);
}

int main(int count, char **words) {
    if (count == 4) {
        step((solver_options){.method = (solver_method)strtol(words[1], NULL, 10),
                              .threads = (int)strtol(words[2], NULL, 10),
                              .blas_threads = (int)strtol(words[3], NULL, 10)});
        print_answer();
    } else if (count > 1 && strcmp(words[1], "processors") == 0) {
        print_processors(count > 2);
    } else {
        printf("%ld %ld\n", kilobytes("VmSize:"), kilobytes("VmData:"));
    }
    solver_destroy(solver);
    condense_fem_destroy(fem);
    return 0;
}

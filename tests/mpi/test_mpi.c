// The library, on the ranks that this is started on. Rank 0 runs the tests.
#include "core/external_claims.h"
#include "core/reference.h"
#include <condense/mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static condense_mpi *ranks;

static void install(problem *p, size_t least_vertices) {
    const condense_mpi_options options = {sizeof options, .least_vertices = least_vertices};
    expect_equal(condense_mpi_install(ranks, p->solver, &options), SOLVER_OK);
}

static condense_mpi_stats stats_so_far(void) {
    condense_mpi_stats stats = {.size = sizeof stats};
    expect_equal(condense_mpi_get_stats(ranks, &stats), SOLVER_OK);
    return stats;
}

static size_t factorizations(void) { return stats_so_far().factorizations; }

// It is large enough for MUMPS to compress its fronts, and its inner engine has a factor too.
static void a_body_with_a_hot_spot_converges(void) {
    problem *p = problem_plucked(0);
    problem_open(p, (solver_options){.threads = 2});
    install(p, 1);
    for (int step = 0; step < 10 && p->stats.local_iterations == 0; step++) {
        problem_pluck(p, step);
        expect_equal(problem_solve(p, PLUCKED_STEP), SOLVER_CONVERGED);
        expect_at_most(reference_residuals(p).relative, 1.01e-5);
    }
    expect_at_least(p->stats.local_iterations, 1);
}

static void keep_in(const problem *p, const char *folder, solver_error wanted) {
    const condense_mpi_options options = {sizeof options, 1, folder};
    expect_equal(condense_mpi_install(ranks, p->solver, &options), wanted);
}

static void factors_out_of_core_serve_and_leave_no_files(void) {
    char folder[] = P_tmpdir "/condense-factors-XXXXXX";
    assert_non_null(mkdtemp(folder));
    problem *p = problem_three_blocks();
    problem_open(p, (solver_options){0});
    keep_in(p, folder, SOLVER_OK);
    expect_solves(p, 0.02);
    expect_solves(p, 0);
    expect(rmdir(folder) != 0);
    problem_close(p);
    expect(rmdir(folder) == 0);

    problem_open(p, (solver_options){0});
    keep_in(p, folder, SOLVER_OK);
    expect_error(p, problem_try(p, 0.02), SOLVER_BAD_ARGUMENT, folder);
    keep_in(p, "", SOLVER_BAD_ARGUMENT);
    keep_in(p, memset(scratch(257, 1), 'a', 256), SOLVER_BAD_ARGUMENT);
    expect(strstr(condense_mpi_message(ranks), "255 bytes"));
    keep_in(p, NULL, SOLVER_OK);
    expect_solves(p, 0.02);
}

static void *step_aside(void *p) {
    expect_error(p, problem_try(p, 0.02), SOLVER_BAD_ARGUMENT, "this thread may not call MPI");
    return NULL;
}

static void misuse_is_refused(void) {
    problem *p = problem_beam(3, rubber(1e6));
    problem_open(p, (solver_options){0});
    install(p, 1);
    int level;
    pthread_t thread;
    MPI_Query_thread(&level);
    if (level == MPI_THREAD_FUNNELED && pthread_create(&thread, NULL, step_aside, p) == 0) {
        pthread_join(thread, NULL);
    }
    expect_solves(p, 0.02);
    expect_equal(condense_mpi_install(NULL, p->solver, NULL), SOLVER_BAD_ARGUMENT);
    expect_equal(condense_mpi_install(ranks, NULL, NULL), SOLVER_BAD_ARGUMENT);
    expect_equal(condense_mpi_install(ranks, p->solver, &(condense_mpi_options){0}),
                 SOLVER_BAD_ARGUMENT);
    expect_equal(condense_mpi_get_stats(ranks, NULL), SOLVER_BAD_ARGUMENT);
    expect(strstr(condense_mpi_message(ranks), "stats is NULL"));
}

static void every_rank_reports_its_memory(void) {
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const condense_mpi_stats stats = stats_so_far();
    expect_equal(stats.ranks, size);
    for (int rank = 0; rank < size; rank++) {
        expect_between(stats.peak_bytes[rank], 1e6, 1e10);
    }
}

static int run_tests_on_rank_0(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_body_with_a_hot_spot_converges),
        TEST(factors_out_of_core_serve_and_leave_no_files),
        TEST(misuse_is_refused),
        TEST(every_rank_reports_its_memory),
    };
    return run_external_claims((external_fixture){install, factorizations}) +
           cmocka_run_group_tests_name("mpi", tests, NULL, NULL);
}

int main(void) {
    int level, failed = condense_mpi_create(MPI_COMM_WORLD, &ranks) != SOLVER_BAD_ARGUMENT;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    failed += condense_mpi_create(MPI_COMM_WORLD, &ranks) != SOLVER_OK;
    failed += ranks ? run_tests_on_rank_0() : 0;
    condense_mpi_destroy(ranks);
    MPI_Finalize();
    return failed != 0;
}

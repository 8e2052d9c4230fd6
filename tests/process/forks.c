// Handles in a child of fork.
#include "process/body.h"
#include "process/child.h"
#include "process/suites.h"
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

static int count_threads(void) {
    struct stat folder;
    return stat("/proc/self/task", &folder) == 0 ? (int)folder.st_nlink - 2 : -1;
}

static bool only_destroys(void *data) {
    problem_close(((body *)data)->p);
    return true;
}

static bool goes_on(void *b) { return body_step(b) && body_is_as_expected(b) && only_destroys(b); }

static bool goes_on_in_grandchild_too(void *b) { return child_confirms(goes_on, b) && goes_on(b); }

static bool goes_on_with_its_own_workers(void *data) {
    const body *b = data;
    return body_step(b) && count_threads() == b->options.threads && body_is_as_expected(b);
}

static void take_first_step(const body *b) {
    problem_open(b->p, b->options);
    expect(body_step(b));
}

static void handle_works_and_ends_on_both_sides(void) {
    solver_options o;
    for (int k = 0; backend(k, &o); k++) {
        o.threads = 3;
        body b = body_create(o);
        take_first_step(&b);
        expect(child_confirms(only_destroys, &b));
        expect(child_confirms(goes_on_in_grandchild_too, &b));
        expect(child_confirms(goes_on_with_its_own_workers, &b));
        expect(child_confirms(body_repeats, &b));
        expect(goes_on(&b));
    }
}

static void blas_threads_work_on_both_sides(void) {
    body b = body_create_large((solver_options){.method = SOLVER_NEWTON, .blas_threads = 3});
    take_first_step(&b);
    expect(child_confirms(goes_on_in_grandchild_too, &b));
    expect(child_confirms(body_repeats, &b));
    expect(goes_on(&b));
}

static int fork_once(void *user, const solver_stats *stats, const double *x) {
    (void)stats, (void)x;
    pid_t *child = user;
    if (*child < 0) {
        *child = fork();
    }
    return 0;
}

static bool finishes_on_both_sides(void *data) {
    const body *b = data;
    pid_t child = -1;
    solver_set_trace(b->p->solver, fork_once, &child, 0);
    const bool finished = goes_on(data);
    return finished && (child == 0 || child_wait(child) == 0);
}

static void solve_that_forks_in_a_callback_finishes_twice(void) {
    body b = body_create((solver_options){.threads = 3});
    take_first_step(&b);
    expect(child_confirms(finishes_on_both_sides, &b));
}

int run_fork_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(handle_works_and_ends_on_both_sides),
        TEST(blas_threads_work_on_both_sides),
        TEST(solve_that_forks_in_a_callback_finishes_twice),
    };
    return cmocka_run_group_tests_name("forks", tests, NULL, NULL);
}

typedef struct {
    body b;
    atomic_bool stop, faulty;
} toil;

static void *factor_until_stopped(void *data) {
    toil *t = data;
    while (!t->stop) {
        t->faulty |= !body_repeats(&t->b);
    }
    return NULL;
}

static bool has_hosts_random_numbers_and_repeats(void *b) {
    const int drawn = rand();
    srand(7);
    return drawn == rand() && body_repeats(b);
}

// The child's BLAS threads differ from the other thread's, so it would have to wait for that.
static void fork_while_another_thread_factorizes(void) {
    for (int blas_threads = 1; blas_threads <= 2; blas_threads++) {
        solver_options o = {.method = SOLVER_NEWTON, .threads = 1, .blas_threads = blas_threads};
        toil other = {.b = body_create(o)};
        o.blas_threads = 3 - blas_threads;
        body own = body_create(o);
        pthread_t thread;
        srand(7);
        assert_int_equal(pthread_create(&thread, NULL, factor_until_stopped, &other), 0);
        for (int k = 0; k < 10; k++) {
            describe("%d BLAS threads, fork %d", blas_threads, k);
            if (!expect(child_confirms(has_hosts_random_numbers_and_repeats, &own))) {
                break;
            }
        }
        other.stop = true;
        pthread_join(thread, NULL);
        expect(!other.faulty);
    }
}

int run_busy_fork_tests(void) {
    const struct CMUnitTest tests[] = {TEST(fork_while_another_thread_factorizes)};
    return cmocka_run_group_tests_name("busy forks", tests, NULL, NULL);
}

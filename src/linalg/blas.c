#include "linalg/blas.h"

#include "base/binding.h"
#include "base/thread.h"
#include "linalg/blas_memory.h"
#include "linalg/openblas.h"

enum {
    SLACK_BYTES = 2 << 20,  // OpenBLAS and OpenMP crash or exit if their small allocations fail
    SMALL_BYTES = 64 << 10, // work for which a look at the limits would be a noticeable cost
    HEAP_BYTES = 64 << 20,  // what malloc reserves for a new thread
    CHOLMOD_THREADS = 4
};

// OpenBLAS has one thread count and one stock of buffers for the process, so all handles share
// this.
static struct {
    pthread_mutex_t lock;
    pthread_cond_t vacated;
    int callers, users; // at the gate or past it; past it
    int forks;          // that wait for the users to leave
    int threads, hosts_threads;
    int most_callers, seats; // so far; that have a buffer each
    int most_threads, thread_buffers;
    bool in_child;
} gate = {.lock = PTHREAD_MUTEX_INITIALIZER, .vacated = PTHREAD_COND_INITIALIZER};

static bool uses_openmp(void) { return openblas_get_parallel() == OPENBLAS_OPENMP; }

static bool is_stopped(void) { return &blas_server_avail && !blas_server_avail; }

static size_t bytes_of_a_thread(void) { return thread_stack_bytes() + HEAP_BYTES; }

static bool run_on_new_thread(thread_body *body, void *data) {
    cpu_set_t given;
    return thread_run(binding_given_processors(&given), body, data);
}

// Not by openblas_set_num_threads. For one thread, that would restart all the threads that a fork
// stopped, or free buffers that the host's are using. In later OpenMP builds it also stops OpenBLAS
// from following OpenMP, for good.
static void set_threads(int threads, bool for_team) {
    if (&blas_cpu_number && for_team) {
        goto_set_num_threads(threads);
    } else if (&blas_cpu_number) {
        blas_cpu_number = threads;
    }
}

// On a new thread, whose processors, signal mask and OpenMP settings OpenBLAS then takes over.
static void *start_team(void *threads) {
    if (is_stopped()) {
        blas_thread_init();
    }
    set_threads(*(int *)threads, true);
    set_threads(gate.hosts_threads, true);
    return NULL;
}

static bool add_buffers(int seats, int thread_buffers, size_t spare) {
    seats = MAX(seats, gate.seats);
    thread_buffers = MAX(thread_buffers, gate.thread_buffers);
    const bool grows = seats > gate.seats || thread_buffers > gate.thread_buffers;
    if (grows && !blas_map_buffers(gate.seats, seats + thread_buffers, spare)) {
        return false;
    }
    gate.seats = seats;
    gate.thread_buffers = thread_buffers;
    return true;
}

// A thread that fails to start makes OpenBLAS hang, and OpenMP exit.
static bool prepare_team(int threads, size_t bytes) {
    const int running = is_stopped() ? 0 : gate.hosts_threads;
    const int team = MAX(threads, gate.hosts_threads);
    const bool starts = running == 0 || threads > MAX(gate.most_threads, running);
    if (starts || uses_openmp()) {
        bytes += MAX(team, CHOLMOD_THREADS) * bytes_of_a_thread();
    }
    if (!add_buffers(1, team - running, bytes) || !blas_has_room(bytes)) {
        return false;
    }
    if (starts && !run_on_new_thread(start_team, &threads)) {
        return false;
    }
    gate.most_threads = MAX(gate.most_threads, threads);
    return true;
}

// For the first user. Callers take turns while there is no room to spare for a buffer each.
static bool open_gate(const blas_work *work) {
    const size_t bytes = work->bytes + SLACK_BYTES;
    gate.hosts_threads = openblas_get_num_threads();
    if (!add_buffers(1, 0, bytes)) {
        return false;
    }
    add_buffers(gate.most_callers, 0, gate.most_callers * (bytes + BLAS_BUFFER_BYTES));
    if (work->threads > 1 && !prepare_team(work->threads, bytes)) {
        return false;
    }
    gate.threads = work->threads;
    set_threads(gate.threads, gate.threads > 1);
    return true;
}

static bool may_enter(int threads) {
    // Each caller would bring an OpenMP team, and the buffers serve one.
    const bool shares = threads == gate.threads && gate.most_callers <= gate.seats &&
                        (threads == 1 || !uses_openmp());
    return gate.forks == 0 && (gate.users == 0 || shares);
}

static bool enter(const blas_work *work) {
    pthread_mutex_lock(&gate.lock);
    gate.callers++;
    gate.most_callers = MAX(gate.most_callers, gate.callers);
    while (!may_enter(work->threads)) {
        pthread_cond_wait(&gate.vacated, &gate.lock);
    }
    const bool entered = gate.users > 0 || open_gate(work);
    gate.users += entered;
    gate.callers -= !entered;
    pthread_mutex_unlock(&gate.lock);
    return entered;
}

static void leave(void) {
    pthread_mutex_lock(&gate.lock);
    gate.callers--;
    gate.users--;
    if (gate.users == 0) {
        set_threads(gate.hosts_threads, gate.threads > 1);
        pthread_cond_broadcast(&gate.vacated);
    }
    pthread_mutex_unlock(&gate.lock);
}

static bool pass_gate(const blas_work *work) {
    if (!enter(work)) {
        return false;
    }
    const bool has_room = work->bytes <= SMALL_BYTES || blas_has_room(work->bytes + SLACK_BYTES);
    if (has_room) {
        work->run(work->data);
    }
    leave();
    return has_room;
}

static bool run_here(const blas_work *work) {
    const openmp_settings hosts = openmp_serialize();
    const bool ran = pass_gate(work);
    openmp_restore(hosts);
    return ran;
}

typedef struct {
    blas_work work;
    bool ran;
} errand;

static void *run_errand(void *data) {
    errand *e = data;
    if (uses_openmp()) {
        e->work.threads = openmp_guarantee_team(e->work.threads);
    }
    const bool needs_team = uses_openmp() && e->work.threads > 1;
    e->ran = needs_team ? pass_gate(&e->work) : run_here(&e->work);
    return NULL;
}

static bool needs_new_thread(int threads) {
    // The parts of an OpenMP build's work wait for each other, and only a new thread is sure of a
    // whole team: the caller may be in a parallel region, or have lost its team in a fork. The
    // other builds print warnings in a region.
    if (threads > 1) {
        return uses_openmp() || openmp_in_region();
    }
    // In a region, an OpenMP build may have been told to ignore OpenMP's thread count.
    return &blas_omp_threads_local && blas_omp_threads_local > 1 && uses_openmp() &&
           openmp_in_region();
}

static bool try_to_run(const blas_work *work) {
    if (!needs_new_thread(work->threads)) {
        return run_here(work);
    }
    errand e = {.work = *work};
    return run_on_new_thread(run_errand, &e) && e.ran;
}

static bool may_try_team(const blas_work *work) {
    if (!uses_openmp()) {
        return true;
    }
    // LLVM's runtime forgets its locks in a child. OpenBLAS's teams share one from 0.3.27 on, the
    // version that brought this variable, and would crash.
    if (gate.in_child && openmp_is_llvms() && &blas_omp_threads_local) {
        return false;
    }
    // The new thread must not take the room that a second try needs.
    return blas_has_room(work->bytes + SLACK_BYTES + BLAS_BUFFER_BYTES + bytes_of_a_thread());
}

bool blas_run(context *ctx, blas_work work) {
    if (work.threads > 1 && may_try_team(&work) && try_to_run(&work)) {
        return true;
    }
    work.threads = 1;
    return try_to_run(&work) ||
           FAIL(ctx, SOLVER_NO_MEMORY,
                "out of memory: could not get %.3g MB for the factor and %zu MB for OpenBLAS",
                1e-6 * (double)(work.bytes + SLACK_BYTES), BLAS_BUFFER_BYTES >> 20);
}

// A fork waits for BLAS to be idle: OpenBLAS stops its threads then, and its locks are copied.
static void before_fork(void) {
    pthread_mutex_lock(&gate.lock);
    gate.forks++;
    while (gate.users > 0) {
        pthread_cond_wait(&gate.vacated, &gate.lock);
    }
}

static void after_fork_in_parent(void) {
    gate.forks--;
    pthread_cond_broadcast(&gate.vacated);
    pthread_mutex_unlock(&gate.lock);
}

static void after_fork_in_child(void) {
    gate.callers = gate.forks = 0;
    gate.in_child = true;
    pthread_cond_init(&gate.vacated, NULL);
    pthread_mutex_unlock(&gate.lock);
}

// This follows OpenBLAS's constructor, so before_fork precedes OpenBLAS's own handler.
__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

#include "base/tasks.h"

#include "base/arena.h"
#include "base/binding.h"
#include "base/quota.h"
#include "base/thread.h"
#include <unistd.h>

// Loops follow each other within microseconds inside a solve, so a worker polls for about a tenth
// of a millisecond before it sleeps.
enum { POLLS_BEFORE_SLEEP = 6000, POLLS_BEFORE_YIELD = 2000 };

typedef struct {
    _Alignas(64) _Atomic uint64_t unclaimed; // chunks from the low half up to the high half
    struct task_pool *pool;
    pthread_t thread;
} worker;

typedef struct task_pool {
    arena memory;
    worker *workers; // the first is the calling thread
    int count, started;
    unsigned generation; // of the process that its threads are in
    pthread_mutex_t mutex;
    pthread_cond_t wake;
    _Alignas(64) atomic_int round;
    atomic_int sleepers, stopping;
    solver_job *job;
    void *data;
    _Alignas(64) atomic_int finished;
} task_pool;

// A child of fork has none of its parent's workers, and their locks may be taken.
static unsigned generation;

static void note_fork(void) { generation++; }

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, note_fork);
}

static void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

void tasks_pause(int *polls) {
    if (*polls < POLLS_BEFORE_YIELD) {
        ++*polls;
        relax();
    } else {
        sched_yield();
    }
}

void tasks_wait_until(atomic_int *counter, int value) {
    for (int polls = 0; atomic_load_explicit(counter, memory_order_acquire) < value;) {
        tasks_pause(&polls);
    }
}

// An owner takes its chunks from the front and a thief from the back. A thief leaves the last chunk
// of an owner who is at work, since that chunk's data is in the owner's cache. Returns -1 when none
// is left.
static int claim(worker *from, bool own) {
    const uint64_t at_work = (uint64_t)1 << 63;
    for (uint64_t range = atomic_load(&from->unclaimed);;) {
        const int begin = (int)(uint32_t)range, end = (int)((range & ~at_work) >> 32);
        if (end - begin <= (!own && range & at_work)) {
            return -1;
        }
        const uint64_t rest = own ? (range + 1) | at_work : range - ((uint64_t)1 << 32);
        if (atomic_compare_exchange_weak(&from->unclaimed, &range, rest)) {
            return own ? begin : end - 1;
        }
    }
}

static void work(task_pool *pool, int self) {
    int done = 0;
    for (int k = 0; k < pool->count; k++) {
        worker *from = &pool->workers[(self + k) % pool->count];
        for (int chunk; (chunk = claim(from, k == 0)) >= 0; done++) {
            pool->job(pool->data, chunk, self);
        }
    }
    if (done) {
        atomic_fetch_add(&pool->finished, done);
    }
}

static void await_round(task_pool *pool, int seen) {
    for (int polls = 0; polls < POLLS_BEFORE_SLEEP; polls++) {
        if (atomic_load(&pool->round) != seen) {
            return;
        }
        relax();
    }
    pthread_mutex_lock(&pool->mutex);
    atomic_fetch_add(&pool->sleepers, 1);
    while (atomic_load(&pool->round) == seen) {
        pthread_cond_wait(&pool->wake, &pool->mutex);
    }
    atomic_fetch_sub(&pool->sleepers, 1);
    pthread_mutex_unlock(&pool->mutex);
}

static void announce_round(task_pool *pool) {
    atomic_fetch_add(&pool->round, 1);
    if (atomic_load(&pool->sleepers) > 0) {
        pthread_mutex_lock(&pool->mutex);
        pthread_cond_broadcast(&pool->wake);
        pthread_mutex_unlock(&pool->mutex);
    }
}

static void *worker_main(void *argument) {
    worker *self = argument;
    task_pool *pool = self->pool;
    for (int seen = 0;;) {
        await_round(pool, seen);
        seen = atomic_load(&pool->round);
        if (atomic_load(&pool->stopping)) {
            return NULL;
        }
        work(pool, (int)(self - pool->workers));
    }
}

static int usable_processors(void) {
    cpu_set_t set;
    if (binding_given_processors(&set) || sched_getaffinity(0, sizeof set, &set) == 0) {
        return CPU_COUNT(&set);
    }
    return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

// If a thread fails to start, the others take its share.
static void start_workers(task_pool *pool) {
    pool->generation = generation;
    atomic_store(&pool->sleepers, 0);
    pthread_mutex_init(&pool->mutex, NULL);
    pthread_cond_init(&pool->wake, NULL);
    cpu_set_t given;
    const cpu_set_t *processors = binding_given_processors(&given);
    for (pool->started = 1; pool->started < pool->count; pool->started++) {
        worker *next = &pool->workers[pool->started];
        next->pool = pool;
        if (!thread_start(&next->thread, processors, worker_main, next)) {
            break;
        }
    }
}

static void stop_workers(task_pool *pool) {
    atomic_store(&pool->stopping, 1);
    announce_round(pool);
    for (int k = 1; k < pool->started; k++) {
        pthread_join(pool->workers[k].thread, NULL);
    }
    pthread_cond_destroy(&pool->wake);
    pthread_mutex_destroy(&pool->mutex);
}

static bool pool_create(context *ctx, int count) {
    arena memory = {0};
    task_pool *pool = arena_take(ctx, &memory, 1, sizeof *pool);
    worker *workers = arena_take(ctx, &memory, count, sizeof *workers);
    if (!pool || !workers) {
        arena_clear(ctx, &memory);
        return false;
    }
    *pool = (task_pool){.memory = memory, .workers = workers, .count = count};
    start_workers(pool);
    ctx->pool = pool;
    return true;
}

bool tasks_start(context *ctx, int threads) {
    if (ctx->host.parallel_for) {
        ctx->workers = threads == 1 ? 1 : (int)ctx->host.workers;
        return true;
    }
    if (threads == 0 && ctx->default_workers == 0) {
        const int processors = usable_processors();
        ctx->default_workers = quota_limit("", MIN(processors, ctx->parts));
    }
    const int count = MIN(MAX(threads ? threads : ctx->default_workers, 1), MAX_WORKERS);
    if (count != ctx->workers) {
        tasks_stop(ctx);
        if (count > 1 && !pool_create(ctx, count)) {
            return false;
        }
        ctx->workers = count;
    }
    return true;
}

void tasks_stop(context *ctx) {
    task_pool *pool = ctx->pool;
    if (pool) {
        if (pool->generation == generation) {
            stop_workers(pool);
        }
        arena_clear(ctx, &pool->memory);
    }
    ctx->pool = NULL;
    ctx->workers = 1;
}

void tasks_run(context *ctx, int chunks, solver_job *job, void *data) {
    task_pool *pool = ctx->pool;
    if (chunks <= 1 || ctx->workers == 1) {
        for (int chunk = 0; chunk < chunks; chunk++) {
            job(data, chunk, 0);
        }
    } else if (!pool) {
        ctx->host.parallel_for(ctx->host.user, chunks, job, data);
    } else {
        if (pool->generation != generation) {
            start_workers(pool);
        }
        pool->job = job;
        pool->data = data;
        atomic_store(&pool->finished, 0);
        for (int k = 0; k < pool->count; k++) {
            const uint64_t begin = (uint64_t)chunks * k / pool->count;
            const uint64_t end = (uint64_t)chunks * (k + 1) / pool->count;
            atomic_store(&pool->workers[k].unclaimed, end << 32 | begin);
        }
        announce_round(pool);
        work(pool, 0);
        tasks_wait_until(&pool->finished, chunks);
    }
}

typedef struct {
    atomic_int next;
    int chunks;
    solver_job *job;
    void *data;
} ordered_loop;

static void drain_in_order(void *data, int chunk, int self) {
    ordered_loop *loop = data;
    while ((chunk = atomic_fetch_add(&loop->next, 1)) < loop->chunks) {
        loop->job(loop->data, chunk, self);
    }
}

void tasks_run_in_order(context *ctx, int chunks, solver_job *job, void *data) {
    ordered_loop loop = {.chunks = chunks, .job = job, .data = data};
    tasks_run(ctx, MIN(chunks, ctx->workers), drain_in_order, &loop);
}

typedef struct {
    const context *ctx;
    part_job *job;
    void *data;
} vertex_loop;

static void run_part(void *data, int part, int self) {
    (void)self;
    const vertex_loop *loop = data;
    loop->job(loop->data, part, context_part_begin(loop->ctx, part),
              context_part_begin(loop->ctx, part + 1));
}

void tasks_over_vertices(context *ctx, part_job *job, void *data) {
    tasks_run(ctx, ctx->parts, run_part, &(vertex_loop){ctx, job, data});
}

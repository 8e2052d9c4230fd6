// The work is a row of pieces, in the order of the branches: a whole subtree, or one strip or panel
// of a trunk front. An instalment takes the pieces whose middles lie in its stretch of that row.
#include "linalg/frontal.h"

#include "base/tasks.h"

// Of a trunk front's work. The rest goes to packing its panels.
static const double elimination_share = 0.85;

// A trunk front's pieces are its strips, and then its panels.
typedef struct {
    int branch, piece;
} position;

typedef struct {
    frontal *f;
    position begin, end;
} stretch;

static front_task task_of(const frontal *f, int k) {
    return f->job.partial ? f->tasks[k] : FRONT_WHOLE;
}

static int panels_to_store(const frontal *f, int k) {
    return task_of(f, k) == FRONT_WHOLE ? f->job.into->nodes[k].panel_count : 0;
}

static void store_panel(frontal *f, int k, int panel_index, int worker) {
    const front_columns columns = {front_memory(f, k, worker), f->fronts[k].padding};
    packed_store_panel(f->job.into, k, panel_index, f->kernels->read, &columns,
                       frontal_panel_scratch(f, worker));
}

static void factor_subtree(void *data, int chunk, int worker) {
    const stretch *work = data;
    frontal *f = work->f;
    const int b = f->tree.downward[chunk];
    const branch *own = &f->tree.list[b];
    if (own->trunk || b < work->begin.branch || b >= work->end.branch) {
        return;
    }
    for (int k = own->first; k <= own->last && !atomic_load(&f->indefinite); k++) {
        if (task_of(f, k) == FRONT_IDLE) {
            continue;
        }
        for (int strip = 0; strip < strip_count(&f->fronts[k]); strip++) {
            f->kernels->strip(f, k, strip, NULL, worker);
        }
        for (int j = 0; j < panels_to_store(f, k); j++) {
            store_panel(f, k, j, worker);
        }
    }
}

typedef struct {
    frontal *f;
    int k, first_piece;
} trunk_front;

static void factor_trunk_piece(void *data, int chunk, int worker) {
    const trunk_front *job = data;
    frontal *f = job->f;
    const int strips = strip_count(&f->fronts[job->k]), piece = job->first_piece + chunk;
    if (piece < strips) {
        f->kernels->strip(f, job->k, piece, f->strips_done, worker);
    } else {
        for (int strip = 0; strip < strips; strip++) {
            tasks_wait_until(&f->strips_done[strip], 1);
        }
        store_panel(f, job->k, piece - strips, worker);
    }
}

static void factor_trunk(context *ctx, const stretch *work, int b) {
    frontal *f = work->f;
    const int k = f->tree.list[b].last, strips = strip_count(&f->fronts[k]);
    const int begin = b == work->begin.branch ? work->begin.piece : 0;
    const int end = b == work->end.branch ? work->end.piece : strips + panels_to_store(f, k);
    for (int strip = 0; strip < strips; strip++) {
        atomic_store_explicit(&f->strips_done[strip], strip < begin, memory_order_relaxed);
    }
    tasks_run_in_order(ctx, end - begin, factor_trunk_piece, &(trunk_front){f, k, begin});
}

// A strip's work grows with its length.
static int pieces_within(const frontal *f, const branch *own, double share) {
    if (!own->trunk) {
        return 0;
    }
    const double of_strips = sqrt(fmin(share / elimination_share, 1));
    const double of_panels = fmax(share - elimination_share, 0) / (1 - elimination_share);
    return (int)lround(of_strips * strip_count(&f->fronts[own->last])) +
           (int)lround(of_panels * panels_to_store(f, own->last));
}

static position position_at(const frontal *f, double share) {
    double left = share * f->tree.work;
    for (int b = 0; share < 1 && b < f->tree.count; b++) {
        const branch *own = &f->tree.list[b];
        if (left < (own->trunk ? 1 : 0.5) * own->work) {
            return (position){b, pieces_within(f, own, fmax(left, 0) / own->work)};
        }
        left -= own->work;
    }
    return (position){f->tree.count, 0};
}

void frontal_start(frontal *f, frontal_job job) {
    f->job = job;
    f->done = 0;
    atomic_store(&f->indefinite, false);
}

bool frontal_advance(context *ctx, frontal *f, double until) {
    const branches *tree = &f->tree;
    stretch work = {f, position_at(f, f->done), position_at(f, until)};
    const int first = work.begin.branch, last = MIN(work.end.branch, tree->count - 1);
    f->done = until;
    if (first > last) {
        return true;
    }
    if (!frontal_place_kept(ctx, f, f->job.kept, tree->list[first].first,
                            tree->list[last].last + 1)) {
        return false;
    }
    tasks_run_in_order(ctx, tree->count, factor_subtree, &work);
    for (int b = first; b <= last && !atomic_load(&f->indefinite); b++) {
        if (tree->list[b].trunk && task_of(f, tree->list[b].last) != FRONT_IDLE) {
            factor_trunk(ctx, &work, b);
        }
    }
    return true;
}

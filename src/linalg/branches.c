#include "linalg/branches.h"

#include "base/tasks.h"

typedef struct {
    double key;
    int index;
} ranked;

typedef struct {
    const symbolic *s;
    bool factoring;
    double *subtree; // the work at and below each supernode
    double limit;    // of a whole subtree's
    int *branch_of;
    ranked *ranks;
    branches *out;
} cutting;

static int greatest_first(const void *left, const void *right) {
    const ranked *a = left, *b = right;
    return a->key != b->key ? (a->key < b->key ? 1 : -1) : a->index - b->index;
}

// The constants stand for what a row costs apart from its arithmetic.
double branches_supernode_work(const supernode *node, bool factoring) {
    const double mean_height = node->height - 0.5 * node->width;
    return factoring ? (node->width + 12.0) * mean_height * (mean_height + 20)
                     : (node->width + 3.0) * mean_height;
}

static bool ends_branch(const cutting *c, int k) {
    const int parent = c->s->supernodes[k].parent;
    return parent < 0 || c->subtree[parent] > c->limit;
}

static void count_branches(cutting *c, int pieces) {
    const symbolic *s = c->s;
    for (int k = 0; k < s->supernode_count; k++) {
        const int parent = s->supernodes[k].parent;
        c->subtree[k] += branches_supernode_work(&s->supernodes[k], c->factoring);
        *(parent < 0 ? &c->out->work : &c->subtree[parent]) += c->subtree[k];
    }
    c->limit = c->out->work / pieces;
    for (int k = 0; k < s->supernode_count; k++) {
        c->branch_of[k] = c->out->count;
        c->out->count += ends_branch(c, k);
    }
}

static void cut(const cutting *c) {
    const symbolic *s = c->s;
    branches *out = c->out;
    for (int k = 0, first = 0; k < s->supernode_count; k++) {
        if (ends_branch(c, k)) {
            const supernode *node = &s->supernodes[k];
            const bool trunk = c->subtree[k] > c->limit;
            const double work = trunk ? branches_supernode_work(node, c->factoring) : c->subtree[k];
            out->list[c->branch_of[k]] = (branch){first, k, node->parent, -1, -1, trunk, work, 0};
            first = k + 1;
        }
    }
    for (int b = 0; b < out->count; b++) {
        branch *own = &out->list[b];
        if (own->parent >= 0) {
            own->parent = c->branch_of[own->parent];
            own->next_sibling = out->list[own->parent].first_child;
            out->list[own->parent].first_child = b;
        }
    }
}

static void sort_into(const cutting *c, int *order) {
    qsort(c->ranks, c->out->count, sizeof *c->ranks, greatest_first);
    for (int b = 0; b < c->out->count; b++) {
        order[b] = c->ranks[b].index;
    }
}

static void find_homes(const cutting *c) {
    const symbolic *s = c->s;
    branches *out = c->out;
    for (int b = 0; b < out->count; b++) {
        const supernode *last = &s->supernodes[out->list[b].last];
        const int begin = s->supernodes[out->list[b].first].first, end = last->first + last->width;
        c->ranks[b] = (ranked){0, b};
        for (int column = begin; column < end; column++) {
            c->ranks[b].key -= (double)s->order[column] / (end - begin);
        }
    }
    sort_into(c, out->upward);
    double before = 0;
    for (int k = 0; k < out->count; k++) {
        branch *own = &out->list[out->upward[k]];
        own->home = (before + 0.5 * own->work) / out->work;
        before += own->work;
    }
}

static void order_by_chains(const cutting *c) {
    branches *out = c->out;
    for (int b = out->count - 1; b >= 0; b--) {
        const branch *own = &out->list[b];
        c->ranks[b] = (ranked){own->work + (own->parent < 0 ? 0 : c->ranks[own->parent].key), b};
    }
    sort_into(c, out->upward);
    for (int b = 0; b < out->count; b++) {
        double longest = 0;
        for (int child = out->list[b].first_child; child >= 0;
             child = out->list[child].next_sibling) {
            longest = fmax(longest, c->ranks[child].key);
        }
        c->ranks[b] = (ranked){out->list[b].work + longest, b};
    }
    sort_into(c, out->downward);
}

bool branches_cut(context *ctx, const symbolic *s, int pieces, bool factoring, branches *out) {
    const size_t n = s->supernode_count;
    buffer scratch = {0};
    cutting c = {.s = s, .factoring = factoring, .out = out};
    *out = (branches){.memory = out->memory};
    if (!BUFFER_ZEROED(ctx, &scratch, PART(c.subtree, n), PART(c.branch_of, n), PART(c.ranks, n))) {
        return false;
    }
    count_branches(&c, pieces);
    const bool ok =
        BUFFER_ZEROED(ctx, &out->memory, PART(out->list, out->count), PART(out->upward, out->count),
                      PART(out->downward, out->count), PART(out->progress, out->count));
    if (ok) {
        cut(&c);
        find_homes(&c);
        order_by_chains(&c);
    }
    buffer_clear(ctx, &scratch);
    return ok;
}

enum { UNTOUCHED, GOING_UP, UP, GOING_DOWN, DOWN };

typedef struct {
    const branches *tree;
    branch_job *job;
    void *data;
    int shares;
} traversal;

static int progress_of(const branches *tree, int b) {
    return atomic_load_explicit(&tree->progress[b], memory_order_acquire);
}

static bool is_ready(const branches *tree, int b, bool upward) {
    const branch *own = &tree->list[b];
    if (progress_of(tree, b) != (upward ? UNTOUCHED : UP)) {
        return false;
    }
    for (int child = own->first_child; upward && child >= 0;
         child = tree->list[child].next_sibling) {
        if (progress_of(tree, child) < UP) {
            return false;
        }
    }
    return upward || own->parent < 0 || progress_of(tree, own->parent) == DOWN;
}

// Visits are numbered along the upward order and then the downward one.
static int branch_of_visit(const branches *tree, int visit) {
    return visit < tree->count ? tree->upward[visit] : tree->downward[visit - tree->count];
}

// The first ready visit of this share's, or else of any. Only so many are looked at, since a matrix
// of many small bodies has very many.
static int choose_visit(const traversal *t, int share, int first_open) {
    const branches *tree = t->tree;
    int other = -1;
    for (int visit = first_open; visit < MIN(2 * tree->count, first_open + 256); visit++) {
        const int b = branch_of_visit(tree, visit);
        const bool own = (int)(tree->list[b].home * t->shares) == share;
        if ((own || other < 0) && is_ready(tree, b, visit < tree->count)) {
            if (own) {
                return visit;
            }
            other = visit;
        }
    }
    return other;
}

static void take_visits(void *data, int share, int worker) {
    const traversal t = *(const traversal *)data;
    const branches *tree = t.tree;
    for (int first_open = 0, idle = 0; first_open < 2 * tree->count;) {
        if (progress_of(tree, branch_of_visit(tree, first_open)) >=
            (first_open < tree->count ? GOING_UP : GOING_DOWN)) {
            first_open++;
            continue;
        }
        const int visit = choose_visit(&t, share, first_open);
        const bool upward = visit < tree->count;
        unsigned char state = upward ? UNTOUCHED : UP;
        atomic_uchar *progress = visit < 0 ? NULL : &tree->progress[branch_of_visit(tree, visit)];
        if (progress && atomic_compare_exchange_strong(progress, &state, state + 1)) {
            t.job(t.data, branch_of_visit(tree, visit), upward, worker);
            atomic_store_explicit(progress, state + 2, memory_order_release);
            idle = 0;
        } else {
            tasks_pause(&idle);
        }
    }
}

void branches_traverse(context *ctx, const branches *tree, branch_job *job, void *data) {
    if (ctx->workers == 1 || tree->count == 1) {
        for (int k = 0; k < 2 * tree->count; k++) {
            job(data, k < tree->count ? k : 2 * tree->count - 1 - k, k < tree->count, 0);
        }
        return;
    }
    for (int b = 0; b < tree->count; b++) {
        atomic_store_explicit(&tree->progress[b], UNTOUCHED, memory_order_relaxed);
    }
    tasks_run(ctx, ctx->workers, take_visits, &(traversal){tree, job, data, ctx->workers});
}

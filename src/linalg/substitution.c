#include "linalg/substitution.h"

enum { CACHE_LINE_DOUBLES = 8 }; // between two workers' columns

static size_t work_stride(const symbolic *s) {
    return (size_t)s->dimension * s->tallest + CACHE_LINE_DOUBLES;
}

// The rows above a branch are those below its root's columns.
static const int *tail_rows(const symbolic *s, const branch *own, int *count) {
    const supernode *root = &s->supernodes[own->last];
    *count = root->height - root->width;
    return root->rows + root->width;
}

// `place_of` is scratch, for each column.
static void place_branch(const symbolic *s, substitution *plan, int b, int *place_of) {
    const branch *list = plan->tree.list, *own = &list[b];
    const supernode *root = &s->supernodes[own->last];
    int count, *place = plan->places + plan->row_start[b];
    const int *rows = tail_rows(s, own, &count);
    for (int column = s->supernodes[own->first].first; column < root->first + root->width;
         column++) {
        place_of[column] = column;
    }
    for (int r = 0; r < count; r++) {
        place_of[rows[r]] = plan->tail_start[b] + r;
    }
    plan->tail_start[b + 1] = plan->tail_start[b] + count;
    plan->L_start[b + 1] = plan->L_start[b];
    for (const supernode *node = &s->supernodes[own->first]; node <= root; node++) {
        for (int r = 0; r < node->height; r++) {
            *place++ = place_of[node->rows[r]];
        }
        plan->L_start[b + 1] += substitution_entries(s->dimension, node);
    }
    plan->row_start[b + 1] = (int)(place - plan->places);
    for (int child = own->first_child; child >= 0; child = list[child].next_sibling) {
        rows = tail_rows(s, &list[child], &count);
        for (int r = 0; r < count; r++) {
            plan->lifts[plan->tail_start[child] - s->size + r] = place_of[rows[r]];
        }
    }
}

bool substitution_lay_out(context *ctx, const symbolic *s, substitution *plan) {
    if (symbolic_is_small(s)) {
        return true;
    }
    if (!branches_cut(ctx, s, ctx->parts, false, &plan->tree)) {
        return false;
    }
    const size_t count = plan->tree.count;
    size_t tails = 0;
    int *place_of, rows;
    for (size_t b = 0; b < count; b++) {
        tail_rows(s, &plan->tree.list[b], &rows);
        tails += rows;
    }
    if (!BUFFER_ZEROED(ctx, &plan->memory, PART(plan->tail_start, count + 1),
                       PART(plan->row_start, count + 1), PART(plan->L_start, count + 1),
                       PART(plan->lifts, tails), PART(plan->places, s->row_total),
                       PART(plan->y, s->dimension * (s->size + tails)),
                       PART(plan->work, ctx->workers * work_stride(s)), PART(place_of, s->size))) {
        return false;
    }
    plan->tail_start[0] = s->size;
    for (int b = 0; b < plan->tree.count; b++) {
        place_branch(s, plan, b, place_of);
    }
    return true;
}

void substitution_clear(context *ctx, substitution *plan) {
    buffer_clear(ctx, &plan->tree.memory);
    buffer_clear(ctx, &plan->memory);
}

typedef struct {
    const symbolic *s;
    const substitution *plan;
    const substitution_kernels *kernels;
    const double *L;
} solving;

// Leaves the children's tails at zero, for the next solve.
static void lift_tails(const symbolic *s, const substitution *plan, const branch *own) {
    const size_t d = s->dimension;
    for (int child = own->first_child; child >= 0; child = plan->tree.list[child].next_sibling) {
        for (int from = plan->tail_start[child]; from < plan->tail_start[child + 1]; from++) {
            for (size_t axis = 0; axis < d; axis++) {
                plan->y[d * plan->lifts[from - s->size] + axis] += plan->y[d * from + axis];
                plan->y[d * from + axis] = 0;
            }
        }
    }
}

static void solve_branch(void *data, int b, bool upward, int worker) {
    const solving *job = data;
    const substitution *plan = job->plan;
    const branch *own = &plan->tree.list[b];
    const substitution_run run = {job->s,
                                  own->first,
                                  own->last,
                                  job->L + plan->L_start[b],
                                  plan->places + plan->row_start[b],
                                  plan->y,
                                  plan->work + worker * work_stride(job->s)};
    if (upward) {
        lift_tails(job->s, plan, own);
        job->kernels->upward(&run);
    } else {
        job->kernels->downward(&run);
    }
}

void substitution_solve(context *ctx, const symbolic *s, const substitution *plan, const double *L,
                        double *y, double *work) {
    const substitution_kernels *kernels = ISA_SELECT(substitution_kernels, ctx->isa);
    if (symbolic_is_small(s)) {
        substitution_run whole = {s, 0, s->supernode_count - 1, .L = L};
        whole.y = y;
        whole.work = work;
        kernels->upward(&whole);
        kernels->downward(&whole);
        return;
    }
    const size_t bytes = (size_t)s->dimension * s->size * sizeof *y;
    memcpy(plan->y, y, bytes);
    branches_traverse(ctx, &plan->tree, solve_branch, &(solving){s, plan, kernels, L});
    memcpy(y, plan->y, bytes);
}

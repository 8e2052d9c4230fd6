#include "linalg/frontal_inverse.h"

#include "base/tasks.h"

enum { CHUNK_GRANULES = 4 }; // of a trunk front, for one thread at a time

typedef struct {
    context *ctx;
    const frontal *f;
    const packed *p;
    const vec4 *scale;
    double *values;
    const frontal_inverse_kernels *kernels;
} inversion;

// The granules of a front from `begin` on: of a panel's step, or else of a child that inherits.
typedef struct {
    const inversion *inv;
    const panel_step *step;
    const front *child;
    float *inherited;
    int begin, end;
} granule_range;

static void work_on(const granule_range *r, int begin, int end) {
    if (r->child) {
        r->inv->kernels->inherit(r->step->own, r->step->Z, r->child, r->inherited, begin, end);
    } else {
        r->inv->kernels->multiply(r->step, begin, end);
    }
}

static void work_on_chunk(void *data, int chunk, int worker) {
    (void)worker;
    const granule_range *r = data;
    const int begin = r->begin + chunk * CHUNK_GRANULES;
    work_on(r, begin, MIN(begin + CHUNK_GRANULES, r->end));
}

static void work_on_rows(granule_range r, int first_row, int size, bool shares) {
    r.begin = first_row / GRANULE;
    r.end = round_up(size, GRANULE) / GRANULE;
    if (shares) {
        // The first granule may hold rows of the panel, which all the others write to.
        work_on(&r, r.begin, MIN(r.begin + 1, r.end));
        r.begin = MIN(r.begin + 1, r.end);
        tasks_run(r.inv->ctx, round_up(r.end - r.begin, CHUNK_GRANULES) / CHUNK_GRANULES,
                  work_on_chunk, &r);
    } else {
        work_on(&r, r.begin, r.end);
    }
}

static void extract(const inversion *inv, int k, const float *Z) {
    const symbolic *s = inv->f->s;
    const supernode *node = &s->supernodes[k];
    const front *own = &inv->f->fronts[k];
    const int d = s->dimension;
    for (int column = node->first; column < node->first + node->width; column++) {
        const int left = own->padding + d * (column - node->first);
        for (int e = s->entry_start[column]; e < s->entry_start[column + 1]; e++) {
            const symbolic_entry *entry = &s->entries[e];
            double *block = inv->values + (size_t)entry->block * d * d;
            for (int i = 0; i < d; i++) {
                const float *row =
                    Z + square_place(own, own->padding + d * entry->local_row + i, left);
                for (int j = 0; j < d; j++) {
                    block[entry->transposed ? j * d + i : i * d + j] =
                        inv->scale[entry->row][i] * row[j * GRANULE] * inv->scale[column][j];
                }
            }
        }
    }
}

static void invert_front(const inversion *inv, int k, int worker, bool shares) {
    const frontal *f = inv->f;
    const front *own = &f->fronts[k];
    const packed_node *node = &inv->p->nodes[k];
    panel_step step = {.p = inv->p,
                       .shift = own->padding - node->lead,
                       .own = own,
                       .Z = front_memory(f, k, worker),
                       .Y = frontal_panel_scratch(f, worker)};
    granule_range range = {.inv = inv, .step = &step};
    for (int j = node->panel_count - 1; j >= 0; j--) {
        step.numbers = &inv->p->panels[node->first_panel + j];
        inv->kernels->unpack(&step);
        work_on_rows(range, step.numbers->first + step.numbers->width + step.shift, own->size,
                     shares);
        inv->kernels->finish(&step);
    }
    extract(inv, k, step.Z);
    for (int child = own->first_child; child >= 0; child = f->fronts[child].next_sibling) {
        range.child = &f->fronts[child];
        range.inherited = front_memory(f, child, worker);
        work_on_rows(range, range.child->pivots, range.child->size, shares);
    }
}

static void invert_subtree(void *data, int chunk, int worker) {
    const inversion *inv = data;
    const branch *own = &inv->f->tree.list[inv->f->tree.downward[chunk]];
    for (int k = own->last; !own->trunk && k >= own->first; k--) {
        invert_front(inv, k, worker, false);
    }
}

void frontal_invert(context *ctx, const frontal *f, const packed *p, const vec4 *scale,
                    double *values) {
    inversion inv = {ctx, f, p, scale, NULL, ISA_SELECT(frontal_inverse_kernels, ctx->isa)};
    inv.values = values;
    for (int b = f->tree.count - 1; b >= 0; b--) {
        if (f->tree.list[b].trunk) {
            invert_front(&inv, f->tree.list[b].last, 0, true);
        }
    }
    tasks_run_in_order(ctx, f->tree.count, invert_subtree, &inv);
}

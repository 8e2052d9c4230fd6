#include "linalg/packed.h"

static int granule_floats(int width) { return GRANULE * ((width + 1) / 2); }

static int header_floats(int width, int granules) { return width + (granules + 1) / 2; }

// Panels are cut from the right, so only a supernode's first can be narrow.
static bool place_panels(context *ctx, packed *p) {
    const int d = p->s->dimension;
    panel next = {0};
    for (int k = 0; k < p->s->supernode_count; k++) {
        const packed_node *node = &p->nodes[k];
        const int end = node->lead + d * p->s->supernodes[k].width;
        for (int j = 0; j < node->panel_count; j++) {
            const int right = end - (node->panel_count - 1 - j) * PANEL_WIDTH;
            const int granules = node->granules - right / GRANULE;
            next.first = MAX(node->lead, right - PANEL_WIDTH);
            next.width = right - next.first;
            p->panels[node->first_panel + j] = next;
            next.header += header_floats(next.width, granules);
            next.inverse += (size_t)next.width * next.width;
            next.granules += (size_t)granules * granule_floats(next.width);
        }
    }
    return BUFFER_DIRTY(ctx, &p->number_memory, PART(p->headers, next.header),
                        PART(p->inverses, next.inverse), PART(p->granules, next.granules));
}

// Parents come first, because a branch looks its rows up in its parent.
static void assign_slots(packed *p, int b, int *slot_of, int **free_ints) {
    const branch *own = &p->tree.list[b];
    const supernode *top = &p->s->supernodes[own->last];
    for (int c = p->s->supernodes[own->first].first; c < top->first + top->width; c++) {
        slot_of[c] = c;
    }
    for (int r = top->width; r < top->height; r++) {
        slot_of[top->rows[r]] = p->branches[b].first_slot + r - top->width;
    }
    for (int k = own->first; k <= own->last; k++) {
        p->nodes[k].slots = *free_ints;
        for (int r = 0; r < p->s->supernodes[k].height; r++) {
            *(*free_ints)++ = slot_of[p->s->supernodes[k].rows[r]];
        }
    }
    for (int child = own->first_child; child >= 0; child = p->tree.list[child].next_sibling) {
        const supernode *below = &p->s->supernodes[p->tree.list[child].last];
        p->branches[child].parent_slots = *free_ints;
        for (int r = below->width; r < below->height; r++) {
            *(*free_ints)++ = slot_of[below->rows[r]];
        }
    }
}

static int panel_count(const symbolic *s, int k) {
    return round_up(s->dimension * s->supernodes[k].width, PANEL_WIDTH) / PANEL_WIDTH;
}

static int rows_below(const packed *p, int b) {
    const supernode *top = &p->s->supernodes[p->tree.list[b].last];
    return top->height - top->width;
}

// Returns the memory for assign_slots, or NULL.
static int *take_indices(context *ctx, packed *p) {
    const symbolic *s = p->s;
    size_t panels = 0, slots = s->size;
    for (int k = 0; k < s->supernode_count; k++) {
        panels += panel_count(s, k);
    }
    for (int b = 0; b < p->tree.count; b++) {
        slots += rows_below(p, b);
    }
    int *ints;
    const bool ok = BUFFER_ZEROED(ctx, &p->index_memory, PART(p->nodes, s->supernode_count),
                                  PART(p->branches, p->tree.count), PART(p->panels, panels),
                                  PART(ints, s->row_total + slots), PART(p->y, slots),
                                  PART(p->work, p->stride * ctx->workers));
    return ok ? ints : NULL;
}

bool packed_lay_out(context *ctx, const symbolic *s, const turning *turned, bool will_grow,
                    packed *p) {
    const int d = s->dimension;
    p->s = s;
    p->kernels = ISA_SELECT(packed_kernels, ctx->isa);
    p->turned = turned;
    p->stride = packed_stride(s);
    // The cut sets the order of sums, so it must not depend on the threads.
    if (!branches_cut(ctx, s, ctx->parts, false, &p->tree)) {
        return false;
    }
    int *slot_of = take_indices(ctx, p);
    if (!slot_of) {
        return false;
    }
    for (int k = 0, first_panel = 0; k < s->supernode_count; k++) {
        const int width = d * s->supernodes[k].width, lead = round_up(width, GRANULE) - width;
        const int granules = round_up(lead + d * s->supernodes[k].height, GRANULE) / GRANULE;
        p->nodes[k] = (packed_node){lead, granules, first_panel, panel_count(s, k), NULL};
        first_panel += p->nodes[k].panel_count;
    }
    for (int b = 0, first_slot = s->size; b < p->tree.count; b++) {
        p->branches[b] = (packed_branch){first_slot, rows_below(p, b), NULL};
        first_slot += p->branches[b].slot_count;
    }
    int *free_ints = slot_of + s->size;
    for (int b = p->tree.count - 1; b >= 0; b--) {
        assign_slots(p, b, slot_of, &free_ints);
    }
    p->number_memory.will_grow = will_grow;
    return place_panels(ctx, p);
}

void packed_clear(context *ctx, packed *p) {
    buffer_clear(ctx, &p->tree.memory);
    buffer_clear(ctx, &p->index_memory);
    buffer_clear(ctx, &p->number_memory);
    *p = (packed){0};
}

void packed_store_panel(packed *p, int supernode_index, int panel_index, column_reader *read,
                        const void *source, float *scratch) {
    const packed_node *node = &p->nodes[supernode_index];
    panel *into = &p->panels[node->first_panel + panel_index];
    const int height = p->s->dimension * p->s->supernodes[supernode_index].height;
    float *columns = scratch + GRANULE;
    for (int j = 0; j < into->width; j++) {
        float *to = columns + j * p->stride + node->lead;
        const int column = into->first + j - node->lead;
        read(source, column, column, height, to + column);
        memset(to + height, 0, GRANULE * sizeof *to);
    }
    p->kernels->store(p, into, node->granules, columns);
}

void packed_copy_supernode(packed *p, int supernode_index, const packed *from, int origin) {
    const packed_node *node = &p->nodes[supernode_index];
    for (int j = 0; j < node->panel_count; j++) {
        panel *into = &p->panels[node->first_panel + j];
        const panel *old = &from->panels[from->nodes[origin].first_panel + j];
        into->kept = old->kept;
        memcpy(p->headers + into->header, from->headers + old->header,
               sizeof(float) * header_floats(old->width, old->kept));
        memcpy(p->inverses + into->inverse, from->inverses + old->inverse,
               sizeof(float) * old->width * old->width);
        memcpy(p->granules + into->granules, from->granules + old->granules,
               sizeof(float) * old->kept * granule_floats(old->width));
    }
}

void packed_solve(context *ctx, packed *p, bool rotated, const vec4 *b, vec4 *x) {
    p->rotated = rotated;
    p->b = b;
    p->x = x;
    branches_traverse(ctx, &p->tree, p->kernels->solve, p);
}

double packed_bytes(const packed *p) {
    const symbolic *s = p->s;
    double inverses = 0;
    double each_pass =
        (double)s->size * (sizeof(column_frame) + 2 * sizeof(float4) + sizeof(vec4)) +
        (double)s->row_total * 2 * sizeof(int);
    for (const packed_node *node = p->nodes; node < p->nodes + s->supernode_count; node++) {
        for (int j = 0; j < node->panel_count; j++) {
            const panel *own = &p->panels[node->first_panel + j];
            const size_t floats = header_floats(own->width, own->kept) +
                                  (size_t)own->kept * granule_floats(own->width);
            each_pass += (double)(sizeof *own + floats * sizeof(float));
            inverses += (double)sizeof(float) * own->width * own->width;
        }
    }
    return 2 * each_pass + inverses;
}

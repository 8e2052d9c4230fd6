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
    TAKE(ctx, &p->memory, p->headers, next.header);
    TAKE(ctx, &p->memory, p->inverses, next.inverse);
    return TAKE(ctx, &p->memory, p->granules, next.granules) != NULL;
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

bool packed_create(context *ctx, const symbolic *s, const vec4 *pose, packed *p) {
    const int d = s->dimension;
    *p = (packed){.s = s, .kernels = ISA_SELECT(packed_kernels, ctx->isa)};
    TAKE(ctx, &p->memory, p->nodes, s->supernode_count);
    // The cut sets the order of sums, so it must not depend on the threads.
    if (!branches_cut(ctx, &p->memory, s, ctx->parts, false, &p->tree) ||
        !turning_create(ctx, &p->memory, s, pose, &p->turned) ||
        !TAKE(ctx, &p->memory, p->branches, p->tree.count)) {
        return false;
    }
    int panel_count = 0, slot_count = s->size;
    for (int k = 0; k < s->supernode_count; k++) {
        const int width = d * s->supernodes[k].width, lead = round_up(width, GRANULE) - width;
        const int granules = round_up(lead + d * s->supernodes[k].height, GRANULE) / GRANULE;
        const int panels = round_up(width, PANEL_WIDTH) / PANEL_WIDTH;
        p->nodes[k] = (packed_node){lead, granules, panel_count, panels, NULL};
        panel_count += panels;
    }
    for (int b = 0; b < p->tree.count; b++) {
        const supernode *top = &s->supernodes[p->tree.list[b].last];
        p->branches[b].first_slot = slot_count;
        slot_count += p->branches[b].slot_count = top->height - top->width;
    }
    // An odd number of granules keeps the columns out of each other's cache sets.
    p->stride = round_up(d * s->tallest + 2 * GRANULE, 2 * GRANULE) + GRANULE;
    int *slot_of = arena_take(ctx, &p->memory, (size_t)s->row_total + slot_count, sizeof *slot_of);
    TAKE(ctx, &p->memory, p->y, slot_count);
    TAKE(ctx, &p->memory, p->scratch, p->stride * (PANEL_WIDTH + 1) * ctx->workers);
    if (!TAKE(ctx, &p->memory, p->panels, panel_count) || !place_panels(ctx, p)) {
        return false;
    }
    int *free_ints = slot_of + s->size;
    for (int b = p->tree.count - 1; b >= 0; b--) {
        assign_slots(p, b, slot_of, &free_ints);
    }
    return true;
}

void packed_store_panel(packed *p, int supernode_index, int panel_index, column_reader *read,
                        const void *source, int worker) {
    const packed_node *node = &p->nodes[supernode_index];
    panel *into = &p->panels[node->first_panel + panel_index];
    const int height = p->s->dimension * p->s->supernodes[supernode_index].height;
    float *columns = packed_scratch(p, worker);
    for (int j = 0; j < into->width; j++) {
        float *to = columns + j * p->stride + node->lead;
        const int column = into->first + j - node->lead;
        read(source, column, column, height, to + column);
        memset(to + height, 0, GRANULE * sizeof *to);
    }
    p->kernels->store(p, into, node->granules, columns);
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

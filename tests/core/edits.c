#include "core/edits.h"

enum { MOST_VERTICES = 4000, MOST_PAIRS = 40000 };

static void release_edited(void *thing) {
    edited *e = thing;
    arena_clear(&e->m->ctx, &e->material.memory);
}

static void build_graph(edited *e, int pair_count, graph *g) {
    context *ctx = &e->m->ctx;
    arena_clear(ctx, &g->memory);
    assert_true(graph_build(ctx, 1, &(graph_cliques){2, pair_count, e->pairs}, g));
}

// From -1 to 1, and the same until one of the two vertices is marked.
static double noise(const edited *e, int v, int u, int k) {
    return sin(12.9 * v + 78.2 * u + 37.7 * k +
               3.1 * (e->vertices[v].epoch + e->vertices[u].epoch));
}

static double scale_of(const edited *e, int v, int axis) { return 3 + 2 * noise(e, v, v, axis); }

// A scaled graph Laplacian. It is definite as long as no vertex gains a pair without a mark.
static void write_block(const edited *e, int v, int u, double *block) {
    const int d = e->m->ctx.dimension;
    const double degrees = sqrt(e->vertices[v].degree * e->vertices[u].degree);
    for (int k = 0; k < d * d; k++) {
        const int i = k / d, j = k % d;
        const double entry =
            u == v ? i == j : (0.01 * noise(e, v, u, k) - 0.96 * (i == j)) / degrees;
        block[k] = scale_of(e, v, i) * entry * scale_of(e, u, j);
    }
}

static void update_request(edited *e) {
    matrix *m = e->m;
    const graph *g = &m->pattern;
    if (e->restructured) {
        build_graph(e, e->pair_count, &m->pattern);
        build_graph(e, e->lasting_count, &e->material);
        m->values = numbers((int)graph_offset(g, g->block_count));
        m->request.values = m->values;
        m->request.pose = vectors_of(m);
        m->request.pattern_version++;
    }
    for (int v = 0; v < m->ctx.vertex_count; v++) {
        if (e->marks[v]) {
            e->vertices[v].epoch++;
            e->vertices[v].degree = MAX(g->start[v + 1] - g->start[v] - 1, 1);
        }
        for (int edge = g->start[v]; edge < g->start[v + 1] && g->neighbour[edge] <= v; edge++) {
            write_block(e, v, g->neighbour[edge], m->values + graph_offset(g, g->block[edge]));
        }
    }
}

static void add_pair(edited *e, int u, int v, bool lasts) {
    assert_true(e->pair_count < MOST_PAIRS);
    const int place = lasts ? e->lasting_count++ : e->pair_count;
    memmove(e->pairs + 2 * e->pair_count++, e->pairs + 2 * place, 2 * sizeof *e->pairs);
    e->pairs[2 * place] = u;
    e->pairs[2 * place + 1] = v;
    e->marks[u] = e->marks[v] = e->restructured = true;
}

edited *edits_start(matrix *m) {
    const graph *g = &m->pattern;
    edited *e = scratch(1, sizeof *e);
    *e = (edited){.m = m,
                  .vertices = scratch(MOST_VERTICES, sizeof *e->vertices),
                  .marks = scratch(MOST_VERTICES, 1),
                  .pairs = scratch(MOST_PAIRS, 2 * sizeof *e->pairs),
                  .restructured = true};
    at_test_end(release_edited, e);
    m->fixed = memcpy(scratch(MOST_VERTICES, 1), m->fixed, m->ctx.vertex_count);
    for (int v = 0; v < m->ctx.vertex_count; v++) {
        e->marks[v] = true;
        for (int edge = g->start[v]; g->neighbour[edge] < v; edge++) {
            add_pair(e, g->neighbour[edge], v, true);
        }
    }
    m->request.fixed = m->fixed;
    m->request.material = &e->material;
    m->request.form = FACTOR_PACKED;
    m->request.expects_changes = true;
    m->request.changed = e->marks;
    update_request(e);
    return e;
}

static int add_vertex(edited *e) {
    const int v = e->m->ctx.vertex_count++;
    assert_true(v < MOST_VERTICES);
    e->marks[v] = e->restructured = true;
    return v;
}

// A twin takes over v's pairs with later vertices.
static void cut(edited *e, int v) {
    const int twin = add_vertex(e);
    e->marks[v] = true;
    for (int k = 0; k < 2 * e->lasting_count; k++) {
        e->pairs[k] = e->pairs[k] == v && e->pairs[k ^ 1] > v ? twin : e->pairs[k];
    }
}

// Each of v's pairs goes, and one end of each is marked: v, or else the other.
static void tear(edited *e, int v) {
    const bool marks_others = random_below(2);
    for (int k = 0; k < 2 * e->lasting_count; k++) {
        if (e->pairs[k] == v) {
            e->marks[marks_others ? e->pairs[k ^ 1] : v] = true;
            e->pairs[k ^ 1] = v;
        }
    }
    e->restructured = true;
}

static void part(edited *e) {
    while (e->pair_count > e->lasting_count) {
        e->marks[e->pairs[2 * --e->pair_count + random_below(2)]] = true;
    }
    e->restructured = true;
}

// Pins need no marks, since they change no block.
static void release(edited *e, int from) {
    const int n = e->m->ctx.vertex_count;
    for (int k = 0, left = 3; k < n && left > 0; k++) {
        left -= e->m->fixed[(from + k) % n] != 0;
        e->m->fixed[(from + k) % n] = 0;
    }
}

static void add_body(edited *e) {
    const int first = add_vertex(e), second = add_vertex(e);
    add_pair(e, first, second, true);
}

static void forget_marks(edited *e) {
    memset(e->marks, 0, MOST_VERTICES);
    e->restructured = false;
}

void edits_make(edited *e, edit_kind kind) {
    const int n = e->m->ctx.vertex_count, v = random_below(n);
    forget_marks(e);
    switch (kind) {
    case EDIT_GRAB:
        e->m->fixed[v] = random_below(1 << e->m->ctx.dimension);
        break;
    case EDIT_RELEASE:
        release(e, v);
        break;
    case EDIT_CUT:
        cut(e, v);
        cut(e, (v + 1) % n);
        break;
    case EDIT_TEAR:
        tear(e, v);
        break;
    case EDIT_STITCH:
    case EDIT_TOUCH:
        add_pair(e, v, random_below(n), kind == EDIT_STITCH);
        break;
    case EDIT_PART:
        part(e);
        break;
    case EDIT_ADD_BODY:
        add_body(e);
        break;
    default:
        e->marks[v] = true;
    }
    update_request(e);
}

void edits_fold(edited *e, int count) {
    forget_marks(e);
    for (int v = 0; v < count; v++) {
        add_pair(e, v, e->m->ctx.vertex_count - 1 - v, false);
    }
    update_request(e);
}

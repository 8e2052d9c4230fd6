#include "basis/patch.h"

#include "basis/basis.h"
#include "linalg/vector.h"

// Each column of Z costs a solve. Beyond this many, a rebuild is cheaper.
enum { MOST_RANK = 18 };
// Deformation alone changes an element's stiffness somewhat. The host's edits are meant.
static const float NOTICED_RATIO = 3, EDITED_RATIO = 1.5F;
// A pin is a spring this many times stiffer than anything else at its vertex.
static const double PIN_STIFFNESS = 1e6;
// Eigenvalues that are negative by less than this share are round-off.
static const double SEMIDEFINITE = 1e-12;

struct patch {
    arena memory;
    int count, known; // the first `count` vertices are in use, and `known` have their columns of Z
    int vertices[MOST_RANK];
    vec4 *Z[MOST_RANK];
    double response[MOST_RANK][MOST_RANK]; // (I + D W' Z)^-1 D
};

typedef struct {
    basis *b;
    int capacity; // in vertices
    int count;    // of the wanted vertices; past the capacity if they do not fit
    int wanted[MOST_RANK + 1];
    double D[MOST_RANK][MOST_RANK];
} scan;

patch *patch_create(context *ctx) {
    arena memory = {0};
    patch *p = arena_take(ctx, &memory, 1, sizeof *p);
    for (int k = 0; p && k < MOST_RANK; k++) {
        TAKE_VERTICES(ctx, &memory, p->Z[k]);
    }
    if (!p || memory.failed) {
        arena_clear(ctx, &memory);
        return NULL;
    }
    p->memory = memory;
    return p;
}

void patch_destroy(context *ctx, patch *p) {
    if (p) {
        arena_clear(ctx, &p->memory);
    }
}

void patch_forget(patch *p) {
    if (p) {
        p->count = p->known = 0;
    }
}

bool patch_is_empty(const patch *p) { return !p || p->count == 0; }

static int find(const int *vertices, int count, int v) {
    for (int k = 0; k < count; k++) {
        if (vertices[k] == v) {
            return k;
        }
    }
    return -1;
}

// ---- Which vertices need it ----

static void want(scan *s, int v) {
    const basis *b = s->b;
    if (s->count <= s->capacity && b->held.fixed[v] != all_axes(b->m->ctx->dimension) &&
        find(s->wanted, s->count, v) < 0) {
        s->wanted[s->count++] = v;
    }
}

// The stiffness that an element has and the factor lacks, if that is enough to matter.
static float gain(const term_record *record, int element) {
    const float now = record->now[element], built = record->built[element];
    return now > (record->edited ? EDITED_RATIO : NOTICED_RATIO) * built ? now - built : 0;
}

static void scan_term(scan *s, const term *t, term_record *record, patch_report *report) {
    const model *m = s->b->m;
    record->patched = false;
    report->softened |= record->edited && record->lost_elements;
    for (int e = 0; e < t->host.count; e++) {
        report->softened |= record->edited && EDITED_RATIO * record->now[e] < record->built[e];
        const double share = gain(record, e) / (double)(t->host.arity * m->ctx->dimension);
        for (int a = 0; share > 0 && a < t->host.arity; a++) {
            const int v = t->stencils[e * t->host.arity + a];
            if (m->fixed[v] != all_axes(m->ctx->dimension)) {
                report->missing += share / (share + m->stiffness[v]);
            }
            record->patched = true;
            want(s, v);
        }
    }
}

// ---- Z = G W ----

static void exchange(patch *p, int d, int i, int j) {
    const int vertex = p->vertices[i];
    p->vertices[i] = p->vertices[j];
    p->vertices[j] = vertex;
    for (int axis = 0; axis < d; axis++) {
        vec4 *column = p->Z[d * i + axis];
        p->Z[d * i + axis] = p->Z[d * j + axis];
        p->Z[d * j + axis] = column;
    }
}

// Puts the wanted vertices first, and solves for the columns that are not yet known.
static bool find_columns(const scan *s) {
    basis *b = s->b;
    context *ctx = b->m->ctx;
    patch *p = b->patch;
    const int d = ctx->dimension;
    for (int k = 0; k < p->known; k++) {
        if (find(s->wanted, s->count, p->vertices[k]) >= 0) {
            exchange(p, d, p->count++, k);
        }
    }
    b->stats->basis_updates += p->count < s->count;
    for (int k = 0; k < s->count; k++) {
        if (find(p->vertices, p->count, s->wanted[k]) >= 0) {
            continue;
        }
        // Known columns that are not in use move back, and are the last to be overwritten.
        p->known = MIN(p->known + 1, s->capacity);
        exchange(p, d, p->count, p->known - 1);
        p->vertices[p->count] = s->wanted[k];
        for (int axis = 0; axis < d; axis++) {
            vec4 *column = p->Z[d * p->count + axis];
            memset(column, 0, ctx->vertex_count * sizeof *column);
            column[s->wanted[k]][axis] = 1;
            if (!factor_solve(b->factor, column, column)) {
                return false;
            }
        }
        p->count++;
    }
    return true;
}

// ---- D, in the basis's frame ----

static void add_element(scan *s, const element_block *block, const element_block *negative,
                        int lane, double share) {
    const basis *b = s->b;
    const int d = block->dimension, arity = block->t->host.arity;
    for (int pair = 0; pair < arity * arity; pair++) {
        const int first = pair / arity, second = pair % arity;
        const int v = block->vertices[first * SOLVER_LANES + lane];
        const int u = block->vertices[second * SOLVER_LANES + lane];
        const int i = find(b->patch->vertices, b->patch->count, v);
        const int j = find(b->patch->vertices, b->patch->count, u);
        const mat3 definite = mat3_add(block_corner_hessian(block, lane, first, second), 1,
                                       block_corner_hessian(negative, lane, first, second));
        const mat3 H = mat3_between(basis_rotation(b, v), definite, basis_rotation(b, u));
        for (int k = 0; i >= 0 && j >= 0 && k < d * d; k++) {
            s->D[d * i + k / d][d * j + k % d] += share * H.m[k / d][k % d];
        }
    }
}

static const term_record *record_of(const scan *s, const term *t) {
    return snapshot_record(s->b->m, &s->b->held, t);
}

static bool is_patched(void *data, const term *t) { return record_of(data, t)->patched; }

static bool has_gain(void *data, const element_block *block) {
    bool any = false;
    for (int lane = 0; lane < block->batch.count; lane++) {
        any |= gain(record_of(data, block->t), block->members[lane]) > 0;
    }
    return any;
}

static void add_block(void *data, const element_block *block, int range) {
    (void)range;
    scan *s = data;
    const term_record *record = record_of(s, block->t);
    element_block negative;
    ISA_SELECT(block_kernels, s->b->m->ctx->isa)->negative_part(block, SEMIDEFINITE, &negative);
    for (int lane = 0; lane < block->batch.count; lane++) {
        const int e = block->members[lane];
        if (gain(record, e) > 0) {
            add_element(s, block, &negative, lane, gain(record, e) / record->now[e]);
        }
    }
}

static void add_pins(scan *s) {
    const basis *b = s->b;
    const int d = b->m->ctx->dimension;
    for (int k = 0; k < d * b->patch->count; k++) {
        const int v = b->patch->vertices[k / d];
        if ((b->m->fixed[v] & ~b->held.fixed[v]) >> k % d & 1) {
            s->D[k][k] += PIN_STIFFNESS * (b->m->stiffness[v] + 1 / b->patch->Z[k][v][k % d]);
        }
    }
}

// ---- The response, (I + D W' Z)^-1 D ----

static bool solve_response(const scan *s) {
    patch *p = s->b->patch;
    const int d = s->b->m->ctx->dimension, n = d * p->count;
    double rows[MOST_RANK * 2 * MOST_RANK];
    for (int k = 0; k < n * n; k++) {
        const int i = k / n, j = k % n;
        double entry = i == j;
        for (int l = 0; l < n; l++) {
            entry += s->D[i][l] * p->Z[j][p->vertices[l / d]][l % d];
        }
        rows[2 * n * i + j] = entry;
        rows[2 * n * i + n + j] = s->D[i][j];
    }
    const bool solved = dense_eliminate(n, 2 * n, rows, 0) == n;
    for (int k = 0; k < n * n; k++) {
        p->response[k / n][k % n] = rows[2 * n * (k / n) + n + k % n];
    }
    return solved;
}

static bool fill(scan *s, const vec4 *x, bool *fits) {
    basis *b = s->b;
    const sweep gains = {.x = x,
                         .hessian = true,
                         .visit = add_block,
                         .data = s,
                         .takes_term = is_patched,
                         .takes_block = has_gain,
                         .serial = true};
    b->patch = b->patch ? b->patch : patch_create(b->m->ctx);
    if (!b->patch || !find_columns(s) || !sweep_run(b->m, &gains)) {
        return false;
    }
    add_pins(s);
    *fits = solve_response(s);
    return true;
}

bool patch_scan(basis *b, const vec4 *x, patch_report *report) {
    model *m = b->m;
    scan s = {.b = b, .capacity = MOST_RANK / m->ctx->dimension};
    *report = (patch_report){0};
    EACH_TERM(m, t) {
        term_record *record = snapshot_record(m, &b->held, t);
        record->selected |= record->patched;
    }
    if (!snapshot_scan(m, &b->held, x)) {
        return false;
    }
    EACH_PINNED(m, v) {
        if (m->fixed[v] & ~b->held.fixed[v]) {
            report->missing += 1;
            want(&s, v);
        }
    }
    EACH_TERM(m, t) {
        term_record *record = snapshot_record(m, &b->held, t);
        if (record->selected) {
            scan_term(&s, t, record, report);
        }
    }
    if (b->patch) {
        b->patch->count = 0;
    }
    if (s.count == 0 || s.count > s.capacity || report->softened) {
        report->fits = s.count == 0 && !report->softened;
        return true;
    }
    const bool ok = fill(&s, x, &report->fits);
    if (!report->fits) {
        patch_forget(b->patch);
    }
    return ok;
}

void patch_apply(context *ctx, const patch *p, vec4 *z) {
    if (patch_is_empty(p)) {
        return;
    }
    const int d = ctx->dimension, n = d * p->count;
    double weights[MOST_RANK] = {0};
    for (int k = 0; k < n * n; k++) {
        weights[k / n] -= p->response[k / n][k % n] * z[p->vertices[k % n / d]][k % n % d];
    }
    vector_combine(ctx, 1, z, n, weights, (const vec4 *const *)p->Z, z);
}

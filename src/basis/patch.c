#include "basis/patch.h"

#include "basis/basis.h"
#include "linalg/vector.h"

// Deformation alone changes an element's stiffness somewhat. The host's edits are meant.
static const float noticed_ratio = 3, edited_ratio = 1.5F;

typedef struct {
    basis *b;
    const vec4 *x;
    int count; // of the wanted vertices; past the capacity if they do not fit
    int wanted[PATCH_RANK + 1];
    double D[PATCH_RANK][PATCH_RANK];
} survey;

bool patch_allocate(basis *b) {
    context *ctx = b->m->ctx;
    patch *p = &b->patch;
    const solver_options *o = b->options;
    if (o->method == SOLVER_CC && o->basis_policy == SOLVER_POLICY_ADAPTIVE &&
        basis_has_closed_form(b)) {
        p->capacity = PATCH_RANK / ctx->dimension;
    }
    for (int k = 0; k < p->capacity * ctx->dimension; k++) {
        TAKE(ctx, &p->memory, p->Z[k], ctx->vertex_count);
    }
    return !p->memory.failed;
}

void patch_forget(patch *p) { p->count = p->known = 0; }

static int find(const int *vertices, int count, int v) {
    for (int k = 0; k < count; k++) {
        if (vertices[k] == v) {
            return k;
        }
    }
    return -1;
}

static void want(survey *s, int v) {
    const basis *b = s->b;
    if (s->count <= b->patch.capacity && b->fixed[v] != all_axes(b->m->ctx->dimension) &&
        find(s->wanted, s->count, v) < 0) {
        s->wanted[s->count++] = v;
    }
}

static float gain(const term *t, int element) {
    const float now = t->stiffness[element], built = t->built_stiffness[element];
    return now > (t->edited ? edited_ratio : noticed_ratio) * built ? now - built : 0;
}

static void survey_term(survey *s, term *t, patch_report *report) {
    const model *m = s->b->m;
    t->patched = false;
    report->softened |= t->edited && t->lost_elements;
    for (int e = 0; e < t->host.count; e++) {
        report->softened |= t->edited && edited_ratio * t->stiffness[e] < t->built_stiffness[e];
        const double share = gain(t, e) / (double)(t->host.arity * m->ctx->dimension);
        for (int a = 0; share > 0 && a < t->host.arity; a++) {
            const int v = m->names.own_of[t->stencils[e * t->host.arity + a]];
            if (m->fixed[v] != all_axes(m->ctx->dimension)) {
                report->missing += share / (share + m->stiffness[v]);
            }
            t->patched = true;
            want(s, v);
        }
    }
}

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
static bool find_columns(const survey *s) {
    basis *b = s->b;
    context *ctx = b->m->ctx;
    patch *p = &b->patch;
    const int d = ctx->dimension;
    p->count = 0;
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
        p->known = MIN(p->known + 1, p->capacity);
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

static void add_element(survey *s, const element_block *block, const element_block *negative,
                        int lane, double share) {
    const basis *b = s->b;
    const int d = block->dimension, arity = block->t->host.arity;
    for (int pair = 0; pair < arity * arity; pair++) {
        const int first = pair / arity, second = pair % arity;
        const int v = block->vertices[first * SOLVER_LANES + lane],
                  u = block->vertices[second * SOLVER_LANES + lane];
        const int i = find(b->patch.vertices, b->patch.count, v),
                  j = find(b->patch.vertices, b->patch.count, u);
        const mat3 H = mat3_between(basis_rotation(b, v),
                                    mat3_add(block_corner_hessian(block, lane, first, second), 1,
                                             block_corner_hessian(negative, lane, first, second)),
                                    basis_rotation(b, u));
        for (int k = 0; i >= 0 && j >= 0 && k < d * d; k++) {
            s->D[d * i + k / d][d * j + k % d] += share * H.m[k / d][k % d];
        }
    }
}

static bool add_term(survey *s, const term *t) {
    model *m = s->b->m;
    for (int index = 0; index < layout_block_count(m->ctx, &t->blocks); index++) {
        element_block block = {0}, negative;
        for (int lane = 0; lane < t->blocks.counts[index]; lane++) {
            const int e = t->blocks.elements[index * SOLVER_LANES + lane];
            if (gain(t, e) == 0) {
                continue;
            }
            if (!block.t) {
                block_gather(m, t, &t->blocks, index, s->x, true, 0, &block);
                const int code = block_evaluate(&block);
                if (code != 0) {
                    return block_failure(m, &block, code);
                }
                ISA_SELECT(block_kernels, m->ctx->isa)->negative_part(&block, 1e-12, &negative);
            }
            add_element(s, &block, &negative, lane, gain(t, e) / t->stiffness[e]);
        }
    }
    return true;
}

// A pin is a spring far stiffer than anything else at its vertex.
static void add_pins(survey *s) {
    const basis *b = s->b;
    const int d = b->m->ctx->dimension;
    for (int k = 0; k < d * b->patch.count; k++) {
        const int v = b->patch.vertices[k / d];
        if ((b->m->fixed[v] & ~b->fixed[v]) >> k % d & 1) {
            s->D[k][k] += 1e6 * (b->m->stiffness[v] + 1 / b->patch.Z[k][v][k % d]);
        }
    }
}

static bool solve_response(const survey *s) {
    patch *p = &s->b->patch;
    const int d = s->b->m->ctx->dimension, n = d * p->count;
    double rows[PATCH_RANK * 2 * PATCH_RANK];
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

bool patch_survey(basis *b, const vec4 *x, patch_report *report) {
    model *m = b->m;
    survey s = {.b = b, .x = x};
    *report = (patch_report){0};
    for (term *t = m->terms; t < m->terms + m->term_count; t++) {
        t->selected |= t->patched;
    }
    if (!hessian_survey(m, x)) {
        return false;
    }
    EACH_ANCHOR(m, v) {
        if (m->fixed[v] & ~b->fixed[v]) {
            report->missing += 1;
            want(&s, v);
        }
    }
    for (term *t = m->terms; t < m->terms + m->term_count; t++) {
        if (t->selected) {
            survey_term(&s, t, report);
        }
    }
    b->patch.count = 0;
    if (s.count > b->patch.capacity || report->softened) {
        return true;
    }
    bool ok = find_columns(&s);
    for (term *t = m->terms; ok && t < m->terms + m->term_count; t++) {
        ok = !t->patched || add_term(&s, t);
    }
    if (ok) {
        add_pins(&s);
    }
    report->fits = ok && solve_response(&s);
    if (!report->fits) {
        patch_forget(&b->patch);
    }
    return ok;
}

void patch_apply(const basis *b, vec4 *z) {
    const patch *p = &b->patch;
    const int d = b->m->ctx->dimension, n = d * p->count;
    double weights[PATCH_RANK] = {0};
    for (int k = 0; k < n * n; k++) {
        weights[k / n] -= p->response[k / n][k % n] * z[p->vertices[k % n / d]][k % n % d];
    }
    if (n > 0) {
        vector_combine(b->m->ctx, 1, z, n, weights, (const vec4 *const *)p->Z, z);
    }
}

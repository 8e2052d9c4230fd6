#include "driver/compliance.h"

#include "linalg/dense.h"
#include "model/pattern.h"

// A block starts afresh once it holds this many times what is asked of it, and this many more.
enum { STALE_RATIO = 2, STALE_MARGIN = 32 };
enum { LEAST_BLOCK = 32 }; // vertices, so that loose particles share blocks
enum { ROW_ENTRIES = 3 * SOLVER_CONTACT_ARITY };

void compliance_release(context *ctx, compliance *c) {
    for (compliant_block *b = c->blocks.at; b && b < c->blocks.at + c->blocks.capacity; b++) {
        arena_clear(ctx, &b->touched.memory);
        arena_clear(ctx, &b->known.memory);
        arena_clear(ctx, &b->among_vertices.memory);
        arena_clear(ctx, &b->among_contacts.memory);
    }
    arena_clear(ctx, &c->blocks.memory);
    arena_clear(ctx, &c->block_of.memory);
    arena_clear(ctx, &c->place_of.memory);
    buffer_clear(ctx, &c->scratch);
    *c = (compliance){0};
}

static double *row_of(const growing_matrix *A, int row) {
    return A->at + row * dense_stride(A->room);
}

static bool make_room(context *ctx, growing_matrix *A, int size) {
    if (size <= A->room) {
        return true;
    }
    growing_matrix larger = {.size = A->size, .room = size + size / 2};
    if (!TAKE(ctx, &larger.memory, larger.at, larger.room * dense_stride(larger.room))) {
        return false;
    }
    for (int row = 0; row < A->size; row++) {
        memcpy(row_of(&larger, row), row_of(A, row), A->size * sizeof *A->at);
    }
    arena_clear(ctx, &A->memory);
    *A = larger;
    return true;
}

static void forget(compliance *c, compliant_block *b, bool vertices_too) {
    b->known.count = b->computed = b->rows = b->among_contacts.size = 0;
    for (; vertices_too && b->touched.count > 0; b->touched.count--) {
        c->place_of.at[b->touched.at[b->touched.count - 1]] = 0;
        b->among_vertices.size = 0;
    }
}

// ---- Listing ----

static bool divide_into_blocks(compliance *c, model *m) {
    bool coupled = false;
    EACH_TERM(m, t) { coupled |= t->passing && t->host.arity > 1 && t->host.count > 0; }
    for (int k = 0; k < c->blocks.count; k++) {
        forget(c, &c->blocks.at[k], true);
    }
    c->blocks.count = 0;
    if (!pattern_find_bodies(m) || !LIST_RESERVE(m->ctx, c->block_of, m->body_count) ||
        !LIST_RESERVE(m->ctx, c->place_of, m->ctx->vertex_capacity)) {
        return false;
    }
    int *block_of = memset(c->block_of.at, 0, m->body_count * sizeof *block_of), count = 1;
    for (int v = 0; v < m->ctx->vertex_count; v++) {
        block_of[m->body_of.at[v]]++;
    }
    for (int body = 0, filled = 0; body < m->body_count; body++) {
        const bool opens = !coupled && filled >= LEAST_BLOCK;
        count += opens;
        filled = (opens ? 0 : filled) + block_of[body];
        block_of[body] = count - 1;
    }
    const bool ok = LIST_RESERVE(m->ctx, c->blocks, count);
    c->blocks.count = ok ? count : 0;
    return ok;
}

// Sets the blocks of its shares.
static void find_blocks(compliance *c, const model *m, const contact *own, coulomb_contact *small) {
    small->share_count = 0;
    for (int a = 0; a < own->count; a++) {
        const int block = c->block_of.at[m->body_of.at[own->vertices[a]]];
        int k = 0;
        while (k < small->share_count && small->shares[k].block != block) {
            k++;
        }
        if (k == small->share_count) {
            small->shares[small->share_count++].block = block;
            c->blocks.at[block].wanted++;
        }
    }
}

static bool prepare_block(context *ctx, compliance *c, compliant_block *b) {
    const int most = STALE_RATIO * b->wanted + STALE_MARGIN;
    const bool too_wide = b->touched.count > SOLVER_CONTACT_ARITY * most;
    if (too_wide || b->known.count > most || b->computed < b->known.count) {
        forget(c, b, too_wide);
    }
    return LIST_RESERVE(ctx, b->touched, b->touched.count + SOLVER_CONTACT_ARITY * b->wanted) &&
           LIST_RESERVE(ctx, b->known, b->known.count + b->wanted);
}

static known_share share_in(const compliance *c, const model *m, const contact *own, int block) {
    known_share share = {.rows = contact_rows(m, own), .claim = c->requests};
    for (int a = 0; a < own->count; a++) {
        if (c->block_of.at[m->body_of.at[own->vertices[a]]] == block) {
            share.vertices[share.count] = own->vertices[a];
            share.weights[0][share.count] = own->plane.weights[a];
            share.weights[1][share.count++] = own->weights[a];
        }
    }
    contact_axes(own, share.rows, share.axes);
    share.axes[0] = own->plane.normal;
    return share;
}

static bool may_serve(const known_share *known, const known_share *share) {
    bool same = known->vertices[0] == share->vertices[0] && known->count == share->count &&
                known->rows == share->rows && known->claim != share->claim;
    for (int k = 0; same && k < SOLVER_CONTACT_ARITY; k++) {
        same = known->vertices[k] == share->vertices[k] &&
               known->weights[1][k] == share->weights[1][k] &&
               known->axes[1][k] == share->axes[1][k] &&
               known->weights[0][k] == share->weights[0][k] &&
               known->axes[0][k] == share->axes[0][k];
    }
    return same;
}

// Returns its first row. `hint` is where it was the last time.
static int enter(compliance *c, compliant_block *b, const known_share *share, int *hint) {
    if (*hint >= b->computed || !may_serve(&b->known.at[*hint], share)) {
        for (*hint = 0; *hint < b->computed && !may_serve(&b->known.at[*hint], share);) {
            ++*hint;
        }
    }
    if (*hint == b->computed) {
        *hint = b->known.count++;
        b->known.at[*hint] = *share;
        b->known.at[*hint].first = b->rows;
        b->rows += share->rows;
    }
    for (const int *v = share->vertices; v < share->vertices + share->count; v++) {
        if (!c->place_of.at[*v]) {
            b->touched.at[b->touched.count++] = *v;
            c->place_of.at[*v] = b->touched.count;
        }
    }
    b->known.at[*hint].claim = share->claim;
    return b->known.at[*hint].first;
}

bool compliance_list(compliance *c, model *m, unsigned version, contact *const *contacts,
                     coulomb_problem *p, int *most_rows, double *squares) {
    if ((c->version != version || c->blocks.count == 0) && !divide_into_blocks(c, m)) {
        return false;
    }
    c->version = version;
    c->requests++;
    for (int k = 0; k < c->blocks.count; k++) {
        c->blocks.at[k].wanted = 0;
    }
    for (int k = 0; k < p->count; k++) {
        find_blocks(c, m, contacts[k], &p->contacts[k]);
    }
    *most_rows = 0;
    *squares = 0;
    for (compliant_block *b = c->blocks.at; b < c->blocks.at + c->blocks.count; b++) {
        const int rows = (int)((int64_t)b->wanted * p->rows / p->count);
        *most_rows = MAX(*most_rows, rows);
        *squares += (double)rows * rows;
        if (!prepare_block(m->ctx, c, b)) {
            return false;
        }
    }
    for (int k = 0; k < p->count; k++) {
        for (int s = 0; s < p->contacts[k].share_count; s++) {
            coulomb_share *small = &p->contacts[k].shares[s];
            const known_share share = share_in(c, m, contacts[k], small->block);
            small->first = enter(c, &c->blocks.at[small->block], &share, &contacts[k]->known_as[s]);
        }
    }
    return true;
}

// ---- Computing ----

// One row of the share k, as far as its own block. `response` is scratch.
static void compute_row(const context *ctx, const compliance *c, const compliant_block *b, int k,
                        int axis, double *response) {
    const growing_matrix *G = &b->among_vertices, *A = &b->among_contacts;
    const known_share *own = &b->known.at[k];
    int rows[ROW_ENTRIES], count = 0;
    double weights[ROW_ENTRIES];
    for (int entry = 0; entry < 3 * own->count; entry++) {
        rows[count] = 3 * (c->place_of.at[own->vertices[entry / 3]] - 1) + entry % 3;
        weights[count] = own->weights[axis > 0][entry / 3] * own->axes[axis][entry % 3];
        count += weights[count] != 0;
    }
    memset(response, 0, dense_stride(G->size) * sizeof *response);
    dense_add_rows(ctx, count, rows, weights, G->at, dense_stride(G->room), G->size, response);
    const int row = own->first + axis;
    for (const known_share *other = b->known.at; other <= own; other++) {
        vec4 sums[2] = {0};
        for (int a = 0; a < other->count; a++) {
            const size_t place = c->place_of.at[other->vertices[a]] - 1;
            const vec4 move = vec4_load(3, response + 3 * place);
            sums[0] += other->weights[0][a] * move;
            sums[1] += other->weights[1][a] * move;
        }
        for (int j = 0; j < other->rows; j++) {
            row_of(A, row)[other->first + j] = vec4_dot(other->axes[j], sums[j > 0]);
            row_of(A, other->first + j)[row] = row_of(A, row)[other->first + j];
        }
    }
}

static bool compute_block(compliance *c, compliant_block *b, inverse *inv,
                          const inverse_moment *now, context *ctx) {
    growing_matrix *G = &b->among_vertices;
    double *response;
    if (!make_room(ctx, G, 3 * b->touched.count) || !make_room(ctx, &b->among_contacts, b->rows) ||
        !BUFFER_DIRTY(ctx, &c->scratch, PART(response, dense_stride(G->room)))) {
        return false;
    }
    if (G->size < 3 * b->touched.count &&
        !inverse_condense(inv, now, G->size / 3, b->touched.count, b->touched.at, G->at,
                          dense_stride(G->room))) {
        return false;
    }
    G->size = 3 * b->touched.count;
    b->among_contacts.size = b->rows;
    for (; b->computed < b->known.count; b->computed++) {
        for (int axis = 0; axis < b->known.at[b->computed].rows; axis++) {
            compute_row(ctx, c, b, b->computed, axis, response);
        }
    }
    return true;
}

bool compliance_compute(compliance *c, inverse *inv, const inverse_moment *now, context *ctx,
                        coulomb_problem *p) {
    if (!LIST_RESERVE(ctx, p->blocks, c->blocks.count)) {
        return false;
    }
    p->blocks.count = c->blocks.count;
    for (int k = 0; k < c->blocks.count; k++) {
        compliant_block *b = &c->blocks.at[k];
        if (b->computed < b->known.count && !compute_block(c, b, inv, now, ctx)) {
            return false;
        }
        p->blocks.at[k] = (coulomb_block){b->among_contacts.at,
                                          dense_stride(b->among_contacts.room), .size = b->rows};
    }
    return true;
}

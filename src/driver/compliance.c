#include "driver/compliance.h"

#include "linalg/dense.h"

// It starts afresh once it holds this many times what is asked for, and this many more.
enum { STALE_RATIO = 2, STALE_MARGIN = 48 };
enum { ROW_ENTRIES = 3 * SOLVER_CONTACT_ARITY };

void compliance_release(context *ctx, compliance *c) {
    arena_clear(ctx, &c->touched.memory);
    arena_clear(ctx, &c->place_of.memory);
    arena_clear(ctx, &c->among_vertices.memory);
    arena_clear(ctx, &c->among_contacts.memory);
    arena_clear(ctx, &c->known.memory);
    buffer_clear(ctx, &c->scratch);
    *c = (compliance){0};
}

static double *row_of(const growing_matrix *A, int row) {
    return A->at + row * dense_stride(A->room);
}

const double *compliance_row(const compliance *c, int row) {
    return row_of(&c->among_contacts, row);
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

static void forget_contacts(compliance *c) { c->known.count = c->among_contacts.size = 0; }

static void forget_all(compliance *c) {
    for (int k = 0; k < c->touched.count; k++) {
        c->place_of.at[c->touched.at[k]] = 0;
    }
    c->touched.count = c->among_vertices.size = 0;
    forget_contacts(c);
}

static bool is_same(const known_contact *known, const model *m, const contact *own) {
    bool same = known->vertices[0] == own->vertices[0] && known->count == own->count &&
                known->rows == contact_rows(m, own);
    for (int k = 0; same && k < SOLVER_CONTACT_ARITY; k++) {
        same = known->vertices[k] == own->vertices[k] && known->weights[k] == own->weights[k] &&
               known->axes[0][k] == own->normal[k];
    }
    return same;
}

static known_contact describe(const model *m, const contact *own, int first) {
    const vec4 n = own->normal;
    known_contact known = {{n}, .count = own->count, .rows = contact_rows(m, own), .first = first};
    memcpy(known.weights, own->weights, sizeof known.weights);
    memcpy(known.vertices, own->vertices, sizeof known.vertices);
    if (known.rows > 1) {
        const bool upright = known.rows == 3 && fabs(n[2]) > fabs(n[0]);
        const vec4 side = upright ? (vec4){0, -n[2], n[1]} : (vec4){-n[1], n[0]};
        known.axes[1] = side / vec4_length(side);
        known.axes[2] = vec4_cross(n, known.axes[1]);
    }
    return known;
}

// Lists those that are new, and their vertices. Returns the count of all rows.
static int recognise(compliance *c, const model *m, int count, contact *const *contacts) {
    const int before = c->known.count;
    int rows = c->among_contacts.size;
    for (contact *const *own = contacts; own < contacts + count; own++) {
        int k = (*own)->known_as;
        if (k < before && is_same(&c->known.at[k], m, *own)) {
            continue;
        }
        for (k = 0; k < before && !is_same(&c->known.at[k], m, *own);) {
            k++;
        }
        (*own)->known_as = k < before ? k : c->known.count;
        if (k == before) {
            c->known.at[c->known.count++] = describe(m, *own, rows);
            rows += contact_rows(m, *own);
        }
        for (const int *v = (*own)->vertices; v < (*own)->vertices + (*own)->count; v++) {
            if (!c->place_of.at[*v]) {
                c->touched.at[c->touched.count++] = *v;
                c->place_of.at[*v] = c->touched.count;
            }
        }
    }
    return rows;
}

// One row of the contact k, as far as its own block. `response` is scratch.
static void compute_row(const context *ctx, const compliance *c, int k, int axis,
                        double *response) {
    const growing_matrix *G = &c->among_vertices, *A = &c->among_contacts;
    const known_contact *own = &c->known.at[k];
    int rows[ROW_ENTRIES], count = 0;
    double weights[ROW_ENTRIES];
    for (int entry = 0; entry < 3 * own->count; entry++) {
        rows[count] = 3 * (c->place_of.at[own->vertices[entry / 3]] - 1) + entry % 3;
        weights[count] = own->weights[entry / 3] * own->axes[axis][entry % 3];
        count += weights[count] != 0;
    }
    memset(response, 0, dense_stride(G->size) * sizeof *response);
    dense_add_rows(ctx, count, rows, weights, G->at, dense_stride(G->room), G->size, response);
    const int row = own->first + axis;
    for (const known_contact *other = c->known.at; other <= own; other++) {
        vec4 sum = {0};
        for (int a = 0; a < other->count; a++) {
            const size_t place = c->place_of.at[other->vertices[a]] - 1;
            sum += other->weights[a] * vec4_load(3, response + 3 * place);
        }
        for (int j = 0; j < other->rows; j++) {
            row_of(A, row)[other->first + j] = vec4_dot(other->axes[j], sum);
            row_of(A, other->first + j)[row] = row_of(A, row)[other->first + j];
        }
    }
}

static bool learn(compliance *c, model *m, inverse *inv, const inverse_moment *now, int count,
                  contact *const *contacts) {
    context *ctx = m->ctx;
    growing_matrix *G = &c->among_vertices;
    if (!LIST_RESERVE(ctx, c->place_of, ctx->vertex_capacity) ||
        !LIST_RESERVE(ctx, c->touched, c->touched.count + SOLVER_CONTACT_ARITY * count) ||
        !LIST_RESERVE(ctx, c->known, c->known.count + count)) {
        return false;
    }
    const int before = c->known.count, rows = recognise(c, m, count, contacts);
    double *response;
    if (!make_room(ctx, G, 3 * c->touched.count) || !make_room(ctx, &c->among_contacts, rows) ||
        !BUFFER_DIRTY(ctx, &c->scratch, PART(response, dense_stride(G->room)))) {
        return false;
    }
    if (G->size < 3 * c->touched.count &&
        !inverse_condense(inv, now, G->size / 3, c->touched.count, c->touched.at, G->at,
                          dense_stride(G->room))) {
        return false;
    }
    G->size = 3 * c->touched.count;
    c->among_contacts.size = rows;
    for (int k = before; k < c->known.count; k++) {
        for (int axis = 0; axis < c->known.at[k].rows; axis++) {
            compute_row(ctx, c, k, axis, response);
        }
    }
    return true;
}

bool compliance_learn(compliance *c, model *m, inverse *inv, const inverse_moment *now, int count,
                      contact *const *contacts) {
    const int most = STALE_RATIO * count + STALE_MARGIN;
    if (c->version != inverse_version(inv) || c->touched.count > SOLVER_CONTACT_ARITY * most) {
        forget_all(c);
    }
    if (c->known.count > most) {
        forget_contacts(c);
    }
    c->version = inverse_version(inv);
    const bool ok = learn(c, m, inv, now, count, contacts);
    if (!ok) {
        forget_all(c);
    }
    return ok;
}

#include "adjoint/rows.h"

// Their dense matrix then takes 0.3 GB, and some seconds to factor.
enum { MOST_ROWS = 6000 };
// Pins that leave a row less than this share of its freedom have overruled it.
static const double LEAST_FREEDOM = 1e-6;
// Of the body's. Rows that repeat each other would otherwise leave their reactions open.
static const double LEAST_COMPLIANCE = 1e-10;

vec4 rows_gather(const taped_contact *c, int dimension, const double *vector) {
    vec4 sum = {0};
    for (int a = 0; a < c->count; a++) {
        sum += c->weights[a] * vec4_load(dimension, vector + (size_t)dimension * c->vertices[a]);
    }
    return sum;
}

void rows_scatter(const taped_contact *c, int dimension, vec4 force, double *vector) {
    for (int a = 0; a < c->count; a++) {
        for (int axis = 0; axis < dimension; axis++) {
            vector[(size_t)dimension * c->vertices[a] + axis] += c->weights[a] * force[axis];
        }
    }
}

static void add_row(const taped_solve *solve, row_set *rows, contact_row row) {
    const taped_contact *c = row.contact;
    double freedom = 0, whole = 0;
    for (int a = 0; a < c->count; a++) {
        const vec4 free = vec4_without(row.pushed, solve->vertices[c->vertices[a]].fixed);
        freedom += c->weights[a] * c->weights[a] * vec4_dot(free, free);
        whole += c->weights[a] * c->weights[a];
    }
    if (freedom > LEAST_FREEDOM * whole || row.compliance > 0) {
        rows->at[rows->count++] = row;
    }
}

static void add_contact(const taped_solve *solve, row_set *rows, const taped_contact *c) {
    const double slid = vec4_length(c->slip);
    if (slid == 0) {
        const int count = c->friction > 0 ? rows->dimension : 1;
        vec4 axes[3];
        contact_axes(&(contact){.normal = c->normal}, count, axes);
        for (int k = 0; k < count; k++) {
            add_row(solve, rows, (contact_row){c, axes[k], axes[k], .rubs = k > 0});
        }
        return;
    }
    add_row(solve, rows,
            (contact_row){c, c->normal - c->friction / slid * c->slip, .pushed = c->normal});
    if (rows->dimension == 3) {
        const vec4 side = vec4_cross(c->normal, c->slip) / slid;
        add_row(solve, rows,
                (contact_row){c, side, side, slid / (c->friction * c->load), .rubs = true});
    }
}

bool rows_list(context *ctx, arena *memory, const taped_solve *solve, row_set *rows) {
    *rows = (row_set){.dimension = ctx->dimension};
    if (!TAKE(ctx, memory, rows->at, (size_t)ctx->dimension * solve->contact_count)) {
        return false;
    }
    for (int k = 0; k < solve->contact_count; k++) {
        add_contact(solve, rows, &solve->contacts[k]);
    }
    if (rows->count > MOST_ROWS) {
        return FAIL(ctx, SOLVER_TOO_LARGE, "the contacts rule %d directions, past the limit of %d",
                    rows->count, MOST_ROWS);
    }
    return lu_allocate(ctx, memory, rows->count, &rows->answers);
}

// ---- Their answers to each other ----

// An island's compliance among its touched vertices.
typedef struct {
    int count;
    int *vertices; // the island's own numbers
    int *place_of; // each of the host's vertices among those, from 1; else 0
    double *G;
} touched;

static double answer(const touched *t, const contact_row *row, const contact_row *to) {
    const size_t stride = 3 * (size_t)t->count;
    double sum = 0;
    for (int a = 0; a < row->contact->count; a++) {
        for (int b = 0; b < to->contact->count; b++) {
            const size_t i = t->place_of[row->contact->vertices[a]];
            const size_t j = t->place_of[to->contact->vertices[b]];
            for (size_t axis = 0; i > 0 && j > 0 && axis < 3; axis++) {
                const vec4 line = vec4_load(3, t->G + (3 * (i - 1) + axis) * stride + 3 * (j - 1));
                sum += row->contact->weights[a] * to->contact->weights[b] * row->held[axis] *
                       vec4_dot(line, to->pushed);
            }
        }
    }
    return sum;
}

static void list_touched(const world *w, const island *isle, const row_set *rows, touched *t) {
    for (int r = 0; r < rows->count; r++) {
        const taped_contact *c = rows->at[r].contact;
        for (int a = 0; a < c->count; a++) {
            const int v = c->vertices[a];
            if (w->island_of.at[v] == isle->index && t->place_of[v] == 0) {
                t->vertices[t->count] = w->own_of.at[v];
                t->place_of[v] = ++t->count;
            }
        }
    }
}

static bool add_island(world *w, island *isle, void *data) {
    const row_set *rows = data;
    context *ctx = &isle->ctx;
    const size_t n = rows->count;
    arena scratch = {0};
    touched t = {0};
    TAKE(ctx, &scratch, t.vertices, SOLVER_CONTACT_ARITY * n);
    if (TAKE(ctx, &scratch, t.place_of, w->ctx->vertex_count)) {
        list_touched(w, isle, rows, &t);
    }
    const inverse_moment now = engine_moment(&isle->e);
    const bool ok = TAKE(ctx, &scratch, t.G, 9 * (size_t)t.count * t.count) &&
                    (t.count == 0 || inverse_condense(isle->e.inverse, &now, 0, t.count, t.vertices,
                                                      t.G, 3 * (size_t)t.count));
    for (size_t column = 0; ok && t.count > 0 && column < n; column++) {
        for (size_t r = 0; r < n; r++) {
            rows->answers.values[column * n + r] += answer(&t, &rows->at[r], &rows->at[column]);
        }
    }
    arena_clear(ctx, &scratch);
    return ok || FAIL(w->ctx, ctx->error, "%s", ctx->message);
}

static double stiffness_at(const world *w, const taped_contact *c) {
    double stiffness = 0;
    for (int a = 0; a < c->count; a++) {
        const model *m = &w->islands.at[w->island_of.at[c->vertices[a]]]->m;
        stiffness = fmax(stiffness, m->stiffness[w->own_of.at[c->vertices[a]]]);
    }
    return stiffness;
}

bool rows_condense(world *w, row_set *rows) {
    const size_t n = rows->count;
    if (n == 0) {
        return true;
    }
    memset(rows->answers.values, 0, n * n * sizeof(double));
    for (size_t r = 0; r < n; r++) {
        contact_row *row = &rows->at[r];
        if (row->stiffness == 0) {
            const double own = 1 / stiffness_at(w, row->contact);
            row->stiffness = 1 / (own + row->compliance);
            row->compliance += LEAST_COMPLIANCE * own;
        }
        rows->answers.values[r * n + r] = row->compliance;
    }
    EACH_ISLAND(w, isle) {
        isle->ctx.first_worker = 0;
        if (!add_island(w, isle, rows)) {
            return false;
        }
    }
    return lu_compute(w->ctx, &rows->answers);
}

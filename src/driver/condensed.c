#include "driver/condensed.h"

#include "linalg/dense.h"
#include "linalg/vector.h"
#include "model/contact.h"

// Few of the contacts that a move would break come to bear load, so the deepest are added first:
// this many, or half as many as there are.
enum { LEAST_BATCH = 16, MOST_PASSES = 8 };
// A depth under this share of the move can wait for the next iteration.
static const double SHALLOW = 0.02;
enum { LEAST_ROOM = 16 };
enum { ROW_ENTRIES = 3 * SOLVER_CONTACT_ARITY };

void condensed_release(context *ctx, condensed *c) {
    arena_clear(ctx, &c->memory);
    arena_clear(ctx, &c->touched.memory);
    arena_clear(ctx, &c->matrix_memory);
    arena_clear(ctx, &c->chosen.memory);
    buffer_clear(ctx, &c->row_memory);
    buffer_clear(ctx, &c->problem.memory);
    *c = (condensed){0};
}

// One direction's work.
typedef struct {
    condensed *c;
    const condensed_request *request;
    model *m;
    int count, rows; // that have been chosen
    // For each row of the small problem.
    vec4 *axes;
    // W' s and W' G y for each pair of the history, and what each row adds of them to W' B W.
    double *low_rank;
    double *row; // scratch, of W' G
} job;

static contact *chosen_contact(const job *j, int k) {
    return &j->m->contacts.all.at[j->c->chosen.at[k].index];
}

// ---- Choosing the contacts ----

static int deepest_first(const void *a, const void *b) {
    const contact_choice *first = a, *second = b;
    return first->depth != second->depth ? (first->depth < second->depth ? 1 : -1)
                                         : first->index - second->index;
}

static int by_index(const void *a, const void *b) {
    return ((const contact_choice *)a)->index - ((const contact_choice *)b)->index;
}

static void choose_loaded(job *j) {
    EACH_CONTACT(j->m, c) {
        if (contact_load(c) > 0) {
            j->c->chosen.at[j->count++] = (contact_choice){0, (int)(c - j->m->contacts.all.at)};
            j->rows += contact_rows(j->m, c);
        }
    }
}

// Returns whether there were any. The chosen ones stay in the model's order.
static bool choose_deepest(job *j, const vec4 *direction, double least_depth) {
    const model *m = j->m;
    contact_choice *chosen = j->c->chosen.at, *others = chosen + j->count;
    int found = 0;
    for (int index = 0, next = 0; index < m->contacts.all.count; index++) {
        const contact *c = &m->contacts.all.at[index];
        if (next < j->count && chosen[next].index == index) {
            next++;
            continue;
        }
        const vec4 move = contact_move(m, c, j->request->now->it->x) + contact_gather(c, direction);
        others[found] = (contact_choice){-contact_opening(m, c, move), index};
        found += c->stiffness > 0 && others[found].depth > least_depth;
    }
    qsort(others, found, sizeof *others, deepest_first);
    for (int left = MIN(found, MAX(LEAST_BATCH, j->count / 2)); left > 0; left--) {
        j->rows += contact_rows(m, chosen_contact(j, j->count++));
    }
    qsort(chosen, j->count, sizeof *chosen, by_index);
    return found > 0;
}

// ---- The inverse among their vertices ----

static void forget_touched(condensed *c) {
    for (int k = 0; k < c->touched.count; k++) {
        c->place_of[c->touched.at[k]] = 0;
    }
    c->touched.count = c->known = 0;
}

static bool make_room(context *ctx, condensed *c) {
    if (c->touched.count <= c->room) {
        return true;
    }
    const int room = MAX(LEAST_ROOM, c->touched.count + c->touched.count / 2);
    arena_clear(ctx, &c->matrix_memory);
    c->known = 0;
    c->room =
        TAKE(ctx, &c->matrix_memory, c->G, 3 * (size_t)room * dense_stride(3 * room)) ? room : 0;
    return c->room > 0;
}

static bool condense_inverse(const job *j) {
    condensed *c = j->c;
    context *ctx = j->m->ctx;
    const unsigned version = inverse_version(j->request->inv);
    if (c->version != version || c->touched.count > 2 * j->request->most_rows) {
        forget_touched(c);
    }
    c->version = version;
    if (!LIST_RESERVE(ctx, c->touched, c->touched.count + SOLVER_CONTACT_ARITY * j->count)) {
        return false;
    }
    for (int k = 0; k < j->count; k++) {
        const contact *own = chosen_contact(j, k);
        for (const int *v = own->vertices; v < own->vertices + own->count; v++) {
            if (!c->place_of[*v]) {
                c->touched.at[c->touched.count++] = *v;
                c->place_of[*v] = c->touched.count;
            }
        }
    }
    const bool ok = make_room(ctx, c) &&
                    (c->known == c->touched.count ||
                     inverse_condense(j->request->inv, j->request->now, c->known, c->touched.count,
                                      c->touched.at, c->G, dense_stride(3 * c->room)));
    c->known = ok ? c->touched.count : 0;
    return ok;
}

// ---- The small problem ----

static void set_axes(const contact *c, int rows, vec4 *axes) {
    const vec4 n = axes[0] = c->normal;
    if (rows > 1) {
        const bool upright = rows == 3 && fabs(n[2]) > fabs(n[0]);
        const vec4 side = upright ? (vec4){0, -n[2], n[1]} : (vec4){-n[1], n[0]};
        axes[1] = side / vec4_length(side);
    }
    if (rows > 2) {
        axes[2] = vec4_cross(n, axes[1]);
    }
}

static bool lay_out_rows(job *j) {
    condensed *c = j->c;
    coulomb_problem *p = &c->problem;
    context *ctx = j->m->ctx;
    p->count = j->count;
    p->rows = j->rows;
    p->exact = inverse_is_exact(j->request->inv);
    p->bound = j->m->contacts.bound;
    c->row_memory.will_grow = true;
    if (!coulomb_reserve(ctx, p) || !BUFFER_ZEROED(ctx, &c->row_memory, PART(j->axes, j->rows),
                                                   PART(j->low_rank, 2 * p->stride * LBFGS_PAIRS),
                                                   PART(j->row, dense_stride(3 * c->room)))) {
        return false;
    }
    memset(p->u, 0, p->stride * sizeof *p->u);
    for (int k = 0, first = 0; k < j->count; k++) {
        const contact *own = chosen_contact(j, k);
        const int rows = contact_rows(j->m, own);
        const vec4 move = contact_move(j->m, own, j->request->now->it->x) +
                          contact_gather(own, c->free_direction);
        p->contacts[k] = (coulomb_contact){first, rows, own->friction, own->stiffness};
        set_axes(own, rows, j->axes + first);
        for (int r = first; r < first + rows; r++) {
            p->f[r] = vec4_dot(j->axes[r], own->multiplier);
            p->u[r] = r == first ? contact_opening(j->m, own, move) : vec4_dot(j->axes[r], move);
        }
        first += rows;
    }
    return true;
}

// out = W' vector
static void gather_rows(const job *j, const vec4 *vector, double *out) {
    for (int k = 0; k < j->count; k++) {
        const coulomb_contact *small = &j->c->problem.contacts[k];
        const vec4 sum = contact_gather(chosen_contact(j, k), vector);
        for (int r = small->first; r < small->first + small->rows; r++) {
            out[r] = vec4_dot(j->axes[r], sum);
        }
    }
}

// Row r of W' G W, which belongs to the contact k, as far as the diagonal's block.
static void condense_row(const job *j, int k, int r) {
    const condensed *c = j->c;
    const coulomb_problem *p = &c->problem;
    const contact *own = chosen_contact(j, k);
    int rows[ROW_ENTRIES], count = 0;
    double weights[ROW_ENTRIES];
    for (int entry = 0; entry < 3 * own->count; entry++) {
        rows[count] = 3 * (c->place_of[own->vertices[entry / 3]] - 1) + entry % 3;
        weights[count] = own->weights[entry / 3] * j->axes[r][entry % 3];
        count += weights[count] != 0;
    }
    memset(j->row, 0, dense_stride(3 * c->known) * sizeof *j->row);
    dense_add_rows(j->m->ctx, count, rows, weights, c->G, dense_stride(3 * c->room), 3 * c->known,
                   j->row);
    for (int other = 0; other <= k; other++) {
        const contact *second = chosen_contact(j, other);
        const coulomb_contact *small = &p->contacts[other];
        vec4 sum = {0};
        for (int a = 0; a < second->count; a++) {
            const size_t place = c->place_of[second->vertices[a]] - 1;
            sum += second->weights[a] * vec4_load(3, j->row + 3 * place);
        }
        for (int s = small->first; s < small->first + small->rows; s++) {
            p->A[r * p->stride + s] = p->A[s * p->stride + r] = vec4_dot(j->axes[s], sum);
        }
    }
}

static void add_history(const job *j) {
    const lbfgs *history = j->request->history;
    const coulomb_problem *p = &j->c->problem;
    const int pairs = history->count;
    for (int k = 0; k < pairs; k++) {
        gather_rows(j, history->s[k], j->low_rank + k * p->stride);
        gather_rows(j, history->answers[k], j->low_rank + (pairs + k) * p->stride);
    }
    for (int r = 0; pairs > 0 && r < p->rows; r++) {
        double entries[2 * LBFGS_PAIRS], weights[2 * LBFGS_PAIRS];
        for (int k = 0; k < 2 * pairs; k++) {
            entries[k] = j->low_rank[k * p->stride + r];
        }
        lbfgs_weigh_update(history, entries, weights);
        dense_add_rows(j->m->ctx, 2 * pairs, NULL, weights, j->low_rank, p->stride, p->rows,
                       p->A + r * p->stride);
    }
}

static bool set_up_problem(job *j) {
    const coulomb_problem *p = &j->c->problem;
    if (!condense_inverse(j) || !lay_out_rows(j)) {
        return false;
    }
    for (int k = 0; k < j->count; k++) {
        for (int r = p->contacts[k].first; r < p->contacts[k].first + p->contacts[k].rows; r++) {
            memset(p->A + r * p->stride + p->rows, 0, (p->stride - p->rows) * sizeof *p->A);
            condense_row(j, k, r);
        }
    }
    add_history(j);
    return true;
}

static vec4 force_of(const job *j, int k) {
    const coulomb_problem *p = &j->c->problem;
    vec4 force = {0};
    for (int r = p->contacts[k].first; r < p->contacts[k].first + p->contacts[k].rows; r++) {
        force += p->f[r] * j->axes[r];
    }
    return force;
}

static bool follow_forces(const job *j, vec4 *direction) {
    const model *m = j->m;
    vec4 *push = memset(j->c->push, 0, m->ctx->vertex_count * sizeof *push);
    for (int k = 0; k < j->count; k++) {
        const contact *own = chosen_contact(j, k);
        contact_scatter(own, own->multiplier - force_of(j, k), push);
    }
    EACH_PINNED(m, v) { push[v] = vec4_without(push[v], m->fixed[v]); }
    if (!inverse_apply(j->request->inv, j->request->now, push, j->c->response)) {
        return false;
    }
    lbfgs_direct_from(m->ctx, j->request->history, j->c->free_direction, push, j->c->response,
                      direction);
    return true;
}

static void take_forces(const job *j) {
    context *ctx = j->m->ctx;
    condensed *c = j->c;
    iterate *it = j->request->it;
    for (int k = 0; k < j->count; k++) {
        contact *own = chosen_contact(j, k);
        const vec4 force = force_of(j, k);
        it->energy -= vec4_dot(force - own->multiplier, contact_move(j->m, own, it->x));
        own->multiplier = force;
    }
    vector_add(ctx, it->g, 1, c->push, it->g);
    it->norm = sqrt(vector_dot(ctx, it->g, it->g));
    vector_copy(ctx, it->g, c->gradient);
    vector_add(ctx, c->answer, 1, c->response, c->answer);
    c->chained = true;
}

// ---- The direction ----

static bool allocate(context *ctx, condensed *c) {
    if (!c->place_of) {
        TAKE_VERTICES(ctx, &c->memory, c->free_direction);
        TAKE_VERTICES(ctx, &c->memory, c->push);
        TAKE_VERTICES(ctx, &c->memory, c->response);
        TAKE_VERTICES(ctx, &c->memory, c->last);
        TAKE_VERTICES(ctx, &c->memory, c->gradient);
        TAKE_VERTICES(ctx, &c->memory, c->answer);
        if (!TAKE_VERTICES(ctx, &c->memory, c->place_of)) {
            arena_clear(ctx, &c->memory);
        }
    }
    return c->place_of != NULL;
}

// Where the newest pair leads from the last gradient to this one, the difference of their answers
// is its own, which saves a solve.
static bool find_free_direction(condensed *c, const condensed_request *request) {
    context *ctx = request->m->ctx;
    lbfgs *history = request->history;
    const vec4 *g = request->it->g;
    bool follows = c->chained && history->count > 0;
    c->chained = false;
    if (!inverse_apply(request->inv, request->now, g, c->response)) {
        return false;
    }
    if (follows && c->version == inverse_version(request->inv)) {
        vector_add(ctx, g, -1, c->gradient, c->push);
        follows =
            memcmp(c->push, history->y[history->count - 1], ctx->vertex_count * sizeof *g) == 0;
        vector_add(ctx, c->response, -1, c->answer, c->push);
    } else {
        follows = false;
    }
    if (!lbfgs_answer(ctx, history, request->inv, request->now, follows ? c->push : NULL)) {
        return false;
    }
    vector_copy(ctx, c->response, c->answer);
    lbfgs_direct_from(ctx, history, NULL, g, c->answer, c->free_direction);
    return true;
}

bool condensed_direct(condensed *c, const condensed_request *request, vec4 *direction,
                      condensed_outcome *outcome) {
    model *m = request->m;
    job j = {c, request, m, .count = 0};
    const double least_depth = m->contacts.skin / 2;
    *outcome = CONDENSED_FREE;
    if (!LIST_RESERVE(m->ctx, c->chosen, m->contacts.all.count)) {
        return false;
    }
    choose_loaded(&j);
    const bool loaded = j.count > 0;
    if (!loaded) {
        if (!lbfgs_direct(m->ctx, request->history, request->inv, request->now, request->it->g,
                          direction)) {
            return false;
        }
        if (!choose_deepest(&j, direction, least_depth)) {
            return true;
        }
    }
    if (!allocate(m->ctx, c) || !find_free_direction(c, request)) {
        return false;
    }
    if (loaded) {
        choose_deepest(&j, c->free_direction, least_depth);
    }
    for (int pass = 1;; pass++) {
        if (j.rows > request->most_rows) {
            *outcome = CONDENSED_CROWDED;
            return true;
        }
        if (!set_up_problem(&j)) {
            return false;
        }
        const int steps = coulomb_solve(m->ctx, &c->problem);
        TRACE("    pass %d rows %d steps %d touched %d\n", pass, j.rows, steps, c->known);
        if (!follow_forces(&j, direction)) {
            return false;
        }
        const double shallow = KNOB("SHALLOW", SHALLOW) * vector_largest(m->ctx, direction);
        if (pass == MOST_PASSES || !choose_deepest(&j, direction, fmax(least_depth, shallow))) {
            break;
        }
    }
    take_forces(&j);
    *outcome = CONDENSED_FORCES;
    return true;
}

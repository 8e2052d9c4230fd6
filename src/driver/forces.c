#include "driver/forces.h"

#include "linalg/vector.h"
#include "model/contact.h"

// Few of the contacts that a move would break come to bear load, so the deepest are added first:
// this many, or half as many as there are.
enum { LEAST_BATCH = 16, MOST_PASSES = 8 };
// A depth under this share of the move can wait for the next iteration.
static const double SHALLOW = 0.1;
// A body's block costs the square of its rows, in memory and in time.
enum { MOST_BLOCK_ROWS = 1500 };
// Each entry of a block is worth so many nanoseconds of factoring. A small one is never too dear.
static const double ENTRY_COST = 50;
static const double LEAST_DEAR_ROWS = 150;
_Static_assert(COULOMB_RANK == 2 * (int)LBFGS_PAIRS, "each pair gives two columns");
static const double EXCUSED_SLACK = 0.5;

void forces_release(context *ctx, force_search *c) {
    arena_clear(ctx, &c->memory);
    arena_clear(ctx, &c->chosen.memory);
    arena_clear(ctx, &c->candidates.memory);
    compliance_release(ctx, &c->responses);
    arena_clear(ctx, &c->axes.memory);
    coulomb_release(ctx, &c->problem);
    *c = (force_search){0};
}

// One direction's work.
typedef struct {
    force_search *c;
    const forces_request *request;
    model *m;
    vec4 *direction; // for the forces that have been tried
    int count, rows; // that have been chosen
} job;

static vec4 *axes_of(const job *j, int k) { return j->c->axes.at + 3 * (size_t)k; }

static vec4 move_of(const job *j, const contact *own, const vec4 *direction) {
    return contact_move(j->m, own, &own->plane, j->request->it->x) +
           contact_gather(own, &own->plane, direction);
}

// ---- Choosing the contacts ----

static int in_order(const void *a, const void *b) {
    const contact *first = *(contact *const *)a, *second = *(contact *const *)b;
    return (first > second) - (first < second);
}

static int deepest_first(const void *a, const void *b) {
    const contact_choice *first = a, *second = b;
    return first->depth != second->depth ? (first->depth < second->depth ? 1 : -1)
                                         : in_order(&first->own, &second->own);
}

static void choose(job *j, contact *own) {
    j->c->chosen.at[j->count++] = own;
    own->tried = own->multiplier;
    j->rows += contact_rows(j->m, own);
}

static void choose_loaded(job *j) {
    EACH_CONTACT(j->m, own) {
        if (contact_load(own) > 0) {
            choose(j, own);
        }
    }
}

// Returns whether there were any.
static bool choose_deepest(job *j, const vec4 *direction, double least_depth) {
    const model *m = j->m;
    contact_choice *candidates = j->c->candidates.at;
    int found = 0, next = 0;
    EACH_CONTACT(m, own) {
        if (next < j->count && j->c->chosen.at[next] == own) {
            next++;
            continue;
        }
        const vec4 move = move_of(j, own, direction);
        candidates[found] = (contact_choice){-contact_opening(m, own, move), own};
        found += own->stiffness > 0 && candidates[found].depth > least_depth;
    }
    qsort(candidates, found, sizeof *candidates, deepest_first);
    const int batch = MAX(LEAST_BATCH, j->count / 2);
    for (int k = 0; k < MIN(found, batch); k++) {
        choose(j, candidates[k].own);
    }
    qsort(j->c->chosen.at, j->count, sizeof(contact *), in_order);
    return found > 0;
}

// ---- The small problem ----

// Contacts that the pass before had start from its forces.
static bool lay_out_rows(job *j) {
    force_search *c = j->c;
    coulomb_problem *p = &c->problem;
    context *ctx = j->m->ctx;
    p->count = j->count;
    p->rows = j->rows;
    p->exact = inverse_is_exact(j->request->inv);
    p->bound = j->m->contacts.bound;
    if (!coulomb_reserve(ctx, p) || !LIST_RESERVE(ctx, c->axes, 3 * j->count)) {
        return false;
    }
    for (int k = 0, first = 0; k < j->count; k++) {
        const contact *own = c->chosen.at[k];
        const vec4 move = move_of(j, own, j->direction);
        const int rows = contact_rows(j->m, own);
        vec4 *axes = axes_of(j, k);
        contact_axes(own, rows, axes);
        p->contacts[k] = (coulomb_contact){first, rows, own->friction, .stiffness = own->stiffness};
        for (int i = 0; i < rows; i++, first++) {
            p->f[first] = vec4_dot(axes[i], own->tried);
            p->u[first] = i == 0 ? contact_opening(j->m, own, move) : vec4_dot(axes[i], move);
        }
    }
    return true;
}

// out = W' vector
static void gather_rows(const job *j, const vec4 *vector, double *out) {
    for (int k = 0; k < j->count; k++) {
        const contact *own = j->c->chosen.at[k];
        const vec4 sum = contact_gather(own, &own->plane, vector), *axes = axes_of(j, k);
        for (int i = 0; i < j->c->problem.contacts[k].rows; i++) {
            *out++ = vec4_dot(axes[i], sum);
        }
    }
}

// W' B W is W' P W and the history's update, which has low rank.
static void write_update(const job *j) {
    const lbfgs *history = j->request->history;
    coulomb_problem *p = &j->c->problem;
    const int pairs = history->count;
    p->rank = 2 * pairs;
    for (int k = 0; k < pairs; k++) {
        gather_rows(j, history->s[k], p->columns + k * p->stride);
        gather_rows(j, history->answers[k], p->columns + (pairs + k) * p->stride);
    }
    for (int r = 0; r < p->rows; r++) {
        double entries[COULOMB_RANK];
        for (int k = 0; k < p->rank; k++) {
            entries[k] = p->columns[k * p->stride + r];
        }
        lbfgs_weigh_update(history, entries, p->weights[r]);
    }
}

static bool find_forces(job *j, bool *too_many) {
    const forces_request *request = j->request;
    force_search *c = j->c;
    coulomb_problem *p = &c->problem;
    int widest;
    double squares;
    if (!lay_out_rows(j) || !compliance_list(&c->responses, j->m, inverse_version(request->inv),
                                             c->chosen.at, p, &widest, &squares)) {
        return false;
    }
    const bool dear =
        squares > LEAST_DEAR_ROWS * LEAST_DEAR_ROWS && ENTRY_COST * squares > request->factor_cost;
    *too_many = widest > MOST_BLOCK_ROWS || dear;
    if (*too_many) {
        return true;
    }
    write_update(j);
    if (!compliance_compute(&c->responses, request->inv, request->now, j->m->ctx, p) ||
        !coulomb_solve(j->m->ctx, p, too_many)) {
        return false;
    }
    for (int k = 0; k < j->count; k++) {
        vec4 force = {0};
        for (int i = 0; i < p->contacts[k].rows; i++) {
            force += p->f[p->contacts[k].first + i] * axes_of(j, k)[i];
        }
        j->c->chosen.at[k]->tried = force;
    }
    return true;
}

static bool follow_forces(const job *j) {
    const model *m = j->m;
    vec4 *push = memset(j->c->push, 0, m->ctx->vertex_count * sizeof *push);
    for (int k = 0; k < j->count; k++) {
        const contact *own = j->c->chosen.at[k];
        contact_scatter(own, &own->plane, own->multiplier - own->tried, push);
    }
    EACH_PINNED(m, v) { push[v] = vec4_without(push[v], m->fixed[v]); }
    if (!inverse_apply(j->request->inv, j->request->now, push, j->c->response)) {
        return false;
    }
    // The push is zero elsewhere, so its products need no pass over the vertices.
    const lbfgs *history = j->request->history;
    double products[2 * LBFGS_PAIRS] = {0};
    for (int k = 0; k < j->count; k++) {
        const contact *own = j->c->chosen.at[k];
        const coulomb_problem *p = &j->c->problem;
        for (int i = 0; i < p->contacts[k].rows; i++) {
            const double change = vec4_dot(axes_of(j, k)[i], own->multiplier - own->tried);
            for (int pair = 0; pair < 2 * history->count; pair++) {
                products[pair] += change * p->columns[pair * p->stride + p->contacts[k].first + i];
            }
        }
    }
    lbfgs_direct_from(m->ctx, history, j->c->free_direction, products, j->c->response,
                      j->direction);
    return true;
}

// Contacts that nearly repeat each other can disagree by a hair, and their forces would grow
// without end in trying to mend that.
static void excuse(const job *j, int k) {
    const coulomb_problem *p = &j->c->problem;
    const coulomb_contact *small = &p->contacts[k];
    contact *own = j->c->chosen.at[k];
    const double load = p->f[small->first];
    const bool sticks = contact_sticks(own, own->tried);
    vec4 excused = own->excused;
    for (int i = 0; load > 0 && i < (sticks ? small->rows : 1); i++) {
        excused += p->u[small->first + i] * axes_of(j, k)[i];
    }
    if (vec4_length(excused) <= EXCUSED_SLACK * own->slack) {
        j->request->it->energy += vec4_dot(own->multiplier, excused - own->excused);
        own->excused = excused;
    }
}

static void take_forces(const job *j) {
    context *ctx = j->m->ctx;
    force_search *c = j->c;
    iterate *it = j->request->it;
    for (int k = 0; k < j->count; k++) {
        contact *own = c->chosen.at[k];
        it->energy -=
            vec4_dot(own->tried - own->multiplier, contact_move(j->m, own, &own->plane, it->x));
        own->multiplier = own->tried;
        if (j->request->excuses) {
            excuse(j, k);
        }
    }
    vector_add(ctx, it->g, 1, c->push, it->g);
    it->norm = sqrt(vector_dot(ctx, it->g, it->g));
    vector_copy(ctx, it->g, c->gradient);
    vector_add(ctx, c->answer, 1, c->response, c->answer);
    c->chained = true;
    c->version = inverse_version(j->request->inv);
}

// ---- The direction ----

static bool allocate(context *ctx, force_search *c) {
    if (!c->answer) {
        TAKE_VERTICES(ctx, &c->memory, c->free_direction);
        TAKE_VERTICES(ctx, &c->memory, c->push);
        TAKE_VERTICES(ctx, &c->memory, c->response);
        TAKE_VERTICES(ctx, &c->memory, c->last);
        TAKE_VERTICES(ctx, &c->memory, c->gradient);
        if (!TAKE_VERTICES(ctx, &c->memory, c->answer)) {
            arena_clear(ctx, &c->memory);
        }
    }
    return c->answer != NULL;
}

// Where the newest pair leads from the last gradient to this one, the difference of their answers
// is its own, which saves a solve.
static bool find_free_direction(force_search *c, const forces_request *request) {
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
    double products[2 * LBFGS_PAIRS];
    vector_dots(ctx, history->count, (const vec4 *const *)history->s, g, products);
    vector_dots(ctx, history->count, (const vec4 *const *)history->answers, g,
                products + history->count);
    lbfgs_direct_from(ctx, history, NULL, products, c->answer, c->free_direction);
    return true;
}

bool forces_direct(force_search *c, const forces_request *request, vec4 *direction,
                   forces_outcome *outcome) {
    model *m = request->m;
    job j = {c, request, m, direction, .count = 0};
    const double least_depth = m->contacts.skin / 2;
    *outcome = FORCES_NONE;
    if (!LIST_RESERVE(m->ctx, c->chosen, m->contacts.all.count) ||
        !LIST_RESERVE(m->ctx, c->candidates, m->contacts.all.count)) {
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
    vector_copy(m->ctx, c->free_direction, direction);
    if (loaded) {
        choose_deepest(&j, direction, least_depth);
    }
    for (int pass = 1;; pass++) {
        bool too_many;
        if (!find_forces(&j, &too_many)) {
            return false;
        }
        if (too_many) {
            *outcome = FORCES_TOO_MANY;
            return true;
        }
        if (!follow_forces(&j)) {
            return false;
        }
        const double shallow = SHALLOW * vector_largest(m->ctx, direction);
        if (pass == MOST_PASSES || !choose_deepest(&j, direction, fmax(least_depth, shallow))) {
            break;
        }
    }
    take_forces(&j);
    *outcome = FORCES_FOUND;
    return true;
}

#include "adjoint/reverse.h"

#include "linalg/vector.h"

// Sums of the same forces in another order differ by less than this share.
static const double SAME_SIGNATURE = 1e-11;

typedef struct {
    world *w;
    const solver_adjoint *host;
    const taped_solve *solve;
    const taped_solve *earlier; // whose result is its past, or NULL
    const reversed_part *later; // of the step whose past it is, or NULL
    reversal *past;
    reversed_part own;
    adjoint_system system;
    double *end, *start; // the gradients for those poses
} reversing;

static bool check_solve(world *w, const taped_solve *solve, int index, bool approximate) {
    const element_poses poses = {solve->h, solve->start, solve->end, NULL};
    const char *cause = solve->refusal;
    double signature;
    if (!cause && solve->vertex_count != w->ctx->vertex_count) {
        cause = "vertices have been added since";
    }
    if (!cause && solve->has_curved_contacts && !approximate) {
        cause = "a contact is curved, as between bodies or on a turning obstacle; set "
                "`approximate` for a rough estimate";
    }
    if (!cause && !elements_sign(&w->given, &poses, &signature)) {
        return false;
    }
    if (!cause && !(fabs(signature - solve->signature) <= SAME_SIGNATURE * signature)) {
        cause = "the terms give other forces than they did; put their parameters and data back";
    }
    return !cause || FAIL(w->ctx, SOLVER_BAD_ARGUMENT, "recorded solve %d cannot be reversed: %s",
                          index, cause);
}

// ---- The integrator ----

static bool is_fixed(const taped_solve *solve, int vertex, int axis) {
    return solve->vertices[vertex].fixed >> axis & 1;
}

// Few vertices differ from the one before.
typedef struct {
    integrator_rule rule;
    integrator_blend of[2]; // an axis whose past was not steady, and one whose was
} blend_cache;

static const integrator_blend *blend_at(const reversing *r, blend_cache *cache, int v, int axis) {
    const integrator_rule rule = taped_rule(r->solve, v);
    if (cache->rule.h == 0 || rule.scheme != cache->rule.scheme ||
        rule.h_before != cache->rule.h_before) {
        *cache = (blend_cache){rule,
                               {integrator_blend_of(rule, false), integrator_blend_of(rule, true)}};
    }
    return &cache->of[r->earlier && (r->earlier->vertices[v].scheme == SOLVER_BACKWARD_EULER ||
                                     is_fixed(r->earlier, v, axis))];
}

// The end's position also sets its velocity, and the next step's past.
static void gather_end(const reversing *r) {
    const int d = r->w->ctx->dimension;
    const double h = r->solve->h;
    blend_cache cache = {0};
    for (size_t v = 0, k = 0; v < (size_t)r->solve->vertex_count; v++) {
        for (int axis = 0; axis < d; axis++, k++) {
            double through_move = r->later ? r->later->move[k] : 0;
            if (h > 0) {
                const bool fixed = is_fixed(r->solve, (int)v, axis);
                through_move +=
                    r->host->v[k] / (fixed ? h : blend_at(r, &cache, (int)v, axis)->lag);
            }
            r->end[k] = r->host->x[k] + through_move;
            r->start[k] = -through_move;
        }
    }
}

static void reverse_free_axis(const reversing *r, const integrator_blend *blend, double mass,
                              size_t k) {
    const double coast = r->host->v[k];
    const double predicted = mass / (blend->h_effective * blend->h_effective) * r->own.response[k];
    const double lead = predicted - coast / blend->lag;
    const vec4 past = lead * blend->lead + coast * blend->coast;
    r->start[k] += predicted + (r->earlier ? 0 : past[BLEND_MOVE]);
    r->host->v[k] = past[BLEND_V];
    r->own.v_before[k] = r->earlier ? past[BLEND_V_BEFORE] : 0;
    r->own.move[k] = r->earlier ? past[BLEND_MOVE] : 0;
}

static void reverse_fixed_axis(const reversing *r, bool aimed, size_t k) {
    const double gradient = r->end[k] - r->system.reactions[k];
    const double lag = aimed ? r->solve->pins_lag : 1;
    r->start[k] += lag * gradient;
    if (r->host->targets) {
        r->host->targets[k] += (1 - lag) * gradient;
    }
    if (r->solve->h > 0) {
        r->host->v[k] = 0;
    }
}

static void deliver_state(const reversing *r) {
    const taped_solve *solve = r->solve;
    blend_cache cache = {0};
    for (size_t v = 0, k = 0; v < (size_t)solve->vertex_count; v++) {
        for (int axis = 0; axis < r->w->ctx->dimension; axis++, k++) {
            if (is_fixed(solve, (int)v, axis)) {
                reverse_fixed_axis(r, solve->has_targets && solve->pins[v] >> axis & 1, k);
            } else if (solve->h > 0) {
                reverse_free_axis(r, blend_at(r, &cache, (int)v, axis), solve->masses[v], k);
            }
            if (r->later) {
                r->host->v[k] += r->later->v_before[k];
            }
            r->host->x[k] = r->start[k];
        }
    }
}

// ---- Loads and contacts ----

static void deliver_loads(const reversing *r) {
    const solver_adjoint *host = r->host;
    const taped_solve *solve = r->solve;
    for (size_t v = 0, k = 0; v < (size_t)solve->vertex_count; v++) {
        for (int axis = 0; axis < r->w->ctx->dimension; axis++, k++) {
            const double response = r->own.response[k];
            if (host->forces) {
                host->forces[k] += response;
            }
            if (host->masses) {
                host->masses[v] += response * (solve->gravity[axis] - solve->acceleration[k]);
            }
            if (host->gravity) {
                host->gravity[axis] += response * solve->masses[v];
            }
        }
    }
}

static void reverse_contacts(const reversing *r) {
    const row_set *rows = &r->system.rows;
    const int d = rows->dimension;
    const double *reactions = r->system.response + (size_t)d * r->solve->vertex_count;
    for (int k = 0; k < rows->count; k++) {
        const contact_row *row = &rows->at[k];
        if (row->rubs || row->contact->constant) {
            rows_scatter(row->contact, d, reactions[k] * row->pushed, r->start);
        }
    }
    for (int k = 0; r->host->friction && k < r->solve->contact_count; k++) {
        const taped_contact *c = &r->solve->contacts[k];
        const double slid = vec4_length(c->slip);
        if (slid > 0) {
            *r->host->friction -=
                c->load / slid * vec4_dot(c->slip, rows_gather(c, d, r->own.response));
        }
    }
}

// ---- The guess ----

// The responses of a run of steps vibrate as its accelerations do, and are forecast alike.
static bool guess_response(const reversing *r) {
    context *ctx = r->w->ctx;
    reversal *past = r->past;
    if (!past->scratch && (!forecast_init(ctx, &past->memory, &past->responses) ||
                           !TAKE_VERTICES(ctx, &past->memory, past->scratch))) {
        arena_clear(ctx, &past->memory);
        return false;
    }
    double weights[FORECAST_ORDER];
    const int terms = r->later ? forecast_weights(&past->responses, weights) : 0;
    vector_combine(ctx, 1, NULL, terms, weights, (const vec4 *const *)past->responses.past,
                   past->scratch);
    for (size_t v = 0; v < (size_t)ctx->vertex_count; v++) {
        vec4_store(ctx->dimension, past->scratch[v], r->own.response + ctx->dimension * v);
    }
    return true;
}

static void note_response(const reversing *r) {
    context *ctx = r->w->ctx;
    reversal *past = r->past;
    for (size_t v = 0; v < (size_t)ctx->vertex_count; v++) {
        past->scratch[v] = vec4_load(ctx->dimension, r->own.response + ctx->dimension * v);
    }
    past->responses.count = r->later ? past->responses.count : 0;
    forecast_append(ctx, &past->responses, 1, past->scratch, NULL);
}

void reversal_release(context *ctx, reversal *past) {
    arena_clear(ctx, &past->latest.memory);
    arena_clear(ctx, &past->memory);
    *past = (reversal){0};
}

// ---- One solve ----

// The islands read the masses and pins from the input, which gets the solve's for the while.
static bool solve_system(reversing *r) {
    input *given = &r->w->given;
    double *masses = given->masses;
    unsigned char *pins = given->pins;
    const size_t n = r->solve->vertex_count;
    const bool differs = memcmp(masses, r->solve->masses, n * sizeof *masses) != 0 ||
                         memcmp(pins, r->solve->pins, n) != 0;
    given->masses = (double *)r->solve->masses;
    given->pins = (unsigned char *)r->solve->pins;
    given->loads_version += differs;
    const bool ok = system_solve(&r->system);
    given->masses = masses;
    given->pins = pins;
    given->loads_version += differs;
    return ok;
}

static bool compute(reversing *r, arena *memory) {
    context *ctx = r->w->ctx;
    const taped_solve *solve = r->solve;
    const size_t length = (size_t)ctx->dimension * ctx->vertex_count;
    TAKE(ctx, memory, r->own.response, length);
    TAKE(ctx, memory, r->own.move, length);
    if (!TAKE(ctx, memory, r->own.v_before, length) ||
        !TAKE(ctx, &r->system.memory, r->end, length) ||
        !TAKE(ctx, &r->system.memory, r->start, length)) {
        return false;
    }
    gather_end(r);
    r->system.forces = r->end;
    r->system.guess = r->own.response;
    if (!guess_response(r) || !solve_system(r)) {
        return false;
    }
    memcpy(r->own.response, r->system.response, length * sizeof(double));
    const element_poses poses = {solve->h, solve->start, solve->end, r->own.response};
    return elements_reverse_start(&r->w->given, &poses, r->start);
}

static bool reverse_part(reversing *r, arena *memory) {
    r->earlier = r->solve->linked ? r->solve - 1 : NULL;
    r->system = (adjoint_system){r->w, r->solve, &r->past->ledger, .tolerance = r->host->tolerance};
    const bool ok = compute(r, memory);
    if (ok) {
        reverse_contacts(r);
        deliver_loads(r);
        deliver_state(r);
        note_response(r);
    }
    system_release(&r->system);
    return ok;
}

// ---- A step, which may have several parts ----

enum { ADJOINT_ARRAYS = 7 };

typedef struct {
    double **at;
    size_t length;
} adjoint_array;

static adjoint_array array_of(const context *ctx, solver_adjoint *a, int index) {
    const size_t d = ctx->dimension, n = ctx->vertex_count;
    const adjoint_array arrays[ADJOINT_ARRAYS] = {
        {&a->x, d * n},  {&a->v, d * n},   {&a->forces, d * n}, {&a->targets, d * n},
        {&a->masses, n}, {&a->gravity, d}, {&a->friction, 1}};
    return arrays[index];
}

// Copies the arrays that `from` has. With `memory`, `to` first gets its own.
static bool copy_arrays(context *ctx, solver_adjoint from, solver_adjoint *to, arena *memory) {
    for (int k = 0; k < ADJOINT_ARRAYS; k++) {
        const double *values = *array_of(ctx, &from, k).at;
        const adjoint_array own = array_of(ctx, to, k);
        if (values && memory && !TAKE(ctx, memory, *own.at, own.length)) {
            return false;
        }
        if (values) {
            memcpy(*own.at, values, own.length * sizeof *values);
        }
    }
    return true;
}

static bool reverse_parts(reversing *r, const tape *t, reversed_step *step, solver_stats *stats) {
    const taped_solve *end = tape_end(t);
    const int parts = tape_latest_parts(t);
    if (!TAKE(r->w->ctx, &step->memory, step->parts, parts)) {
        return false;
    }
    r->later = t->reversed > 0 && end->linked ? r->past->latest.parts : NULL;
    for (int k = parts - 1; k >= 0; k--) {
        r->solve = end - parts + k;
        if (!reverse_part(r, &step->memory)) {
            return false;
        }
        step->parts[k] = r->own;
        r->later = r->solve->linked ? &step->parts[k] : NULL;
        const solver_stats *own = &r->system.stats;
        if (k == parts - 1) {
            *stats = *own;
        } else {
            stats_add_work(stats, own);
            stats->status = status_worse(stats->status, own->status);
            stats->relative_residual = fmax(stats->relative_residual, own->relative_residual);
        }
    }
    stats->parts = parts;
    return true;
}

bool reverse_step(world *w, tape *t, reversal *past, const solver_adjoint *adjoint,
                  solver_stats *stats) {
    context *ctx = w->ctx;
    const int parts = tape_latest_parts(t);
    for (int k = 1; k <= parts; k++) {
        if (!check_solve(w, tape_end(t) - k, t->steps - 1, adjoint->approximate)) {
            return false;
        }
    }
    if (t->reversed == 0) {
        reversal_release(ctx, past);
    }
    // The host's arrays are written only once every part has succeeded.
    solver_adjoint given = *adjoint, copy = given;
    arena scratch = {0};
    reversed_step step = {0};
    solver_stats total = {0};
    const bool ok = (parts == 1 || copy_arrays(ctx, given, &copy, &scratch)) &&
                    reverse_parts(&(reversing){w, &copy, .past = past}, t, &step, &total);
    if (ok && parts > 1) {
        copy_arrays(ctx, copy, &given, NULL);
    }
    arena_clear(ctx, &scratch);
    arena_clear(ctx, ok ? &past->latest.memory : &step.memory);
    if (ok) {
        past->latest = step;
        *stats = total;
        tape_pop(ctx, t);
    }
    return ok;
}

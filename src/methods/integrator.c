#include "methods/integrator.h"

#include "base/tasks.h"
#include "linalg/vector.h"

// BDF2 is unstable if steps keep growing faster than 1 + sqrt(2).
static const double GREATEST_GROWTH = 2.4;
// Motion is smooth once the forecast has come this near to the acceleration, this often in a row.
static const double SMOOTH_MISS = 0.05;
enum { SMOOTH_STEPS = 3 };

bool integrator_init(context *ctx, arena *memory, integrator *in) {
    TAKE(ctx, memory, in->x, ctx->vertex_count);
    TAKE(ctx, memory, in->v, ctx->vertex_count);
    TAKE(ctx, memory, in->remainder, ctx->vertex_count);
    TAKE(ctx, memory, in->move, ctx->vertex_count);
    TAKE(ctx, memory, in->v_before, ctx->vertex_count);
    TAKE(ctx, memory, in->v_start, ctx->vertex_count);
    TAKE(ctx, memory, in->lead, ctx->vertex_count);
    return forecast_init(ctx, memory, &in->accelerations);
}

void integrator_set_history(model *m, integrator *in, double h, const double *x, const double *v) {
    model_number(m, x);
    model_import(m, x, in->move);
    model_import(m, v, in->v_before);
    in->h_before = h;
    in->given = true;
    in->accelerations.count = 0;
}

typedef struct {
    engine *e;
    integrator *in;
    double h, h_effective, b;
    atomic_bool jumped; // the step does not start from the last one's result
} time_step;

static void compare_part(void *data, int part, int begin, int end) {
    (void)part;
    time_step *s = data;
    const model *m = &s->e->model;
    vec4_mask differs = {0};
    for (int v = begin; v < end; v++) {
        differs |= (m->start[v] + m->origin != s->in->x[v]) | (s->in->v_start[v] != s->in->v[v]);
    }
    if (differs[0] | differs[1] | differs[2]) {
        atomic_store(&s->jumped, true);
    }
}

// Adding one move to every vertex rounds each differently, and would strain a stiff body that
// coasts. A move that is a whole number of the coarsest position's last digits adds exactly.
static void keep_translation_exact(const model *m, vec4 *move) {
    const int n = m->ctx->vertex_count;
    for (int v = 1; v < n; v++) {
        if (vec4_length(move[v] - move[0]) > 0) {
            return;
        }
    }
    const double reach = n > 1 ? model_seen_reach(m, vector_largest(m->ctx, m->start)) : 0;
    const double coarsest = reach > 0 ? ldexp(3, ilogb(reach + vec4_length(move[0]))) : 0;
    for (int v = 0; v < n; v++) {
        move[v] = (move[v] + coarsest) - coarsest;
    }
}

static vec4 move_before(const model *m, const integrator *in, int v) {
    return in->given ? m->start[v] - (in->move[v] - m->origin) : in->move[v];
}

// The velocity that a vertex would keep with no force on it.
static vec4 base_velocity(const time_step *s, int v) {
    const integrator *in = s->in;
    return in->v_start[v] + s->b * (in->v_start[v] - in->v_before[v]);
}

static void lead_part(void *data, int part, int begin, int end) {
    (void)part;
    const time_step *s = data;
    for (int v = begin; v < end; v++) {
        s->in->lead[v] =
            s->h_effective * base_velocity(s, v) + s->b * move_before(&s->e->model, s->in, v);
    }
}

static void predict(time_step *s) {
    model *m = &s->e->model;
    model_set_inertia(m, s->h_effective);
    if (s->b > 0) {
        tasks_over_vertices(m->ctx, lead_part, s);
    } else {
        vector_rescale(m->ctx, s->h, s->in->v_start, s->in->lead);
    }
    keep_translation_exact(m, s->in->lead);
    vector_add(m->ctx, m->start, 1, s->in->lead, m->predicted);
}

static bool has_pins(const model *m) {
    bool any = false;
    for (int v = 0; v < m->ctx->vertex_count && !any; v++) {
        any = m->given.pins[v] != 0;
    }
    return any;
}

// The guess is where the forecast acceleration leads. Before there is one, a free body falls.
static void guess(const time_step *s, bool continues) {
    engine *e = s->e;
    const model *m = &e->model;
    const integrator *in = s->in;
    const vec4 *parts[3 + FORECAST_ORDER] = {in->lead, in->v_start, in->v_before};
    double weights[3 + FORECAST_ORDER] = {1, -s->h_effective * s->b, s->h_effective * s->b};
    const int used = s->b > 0 ? 3 : 1;
    const int terms = continues ? forecast_weights(&in->accelerations, weights + used) : 0;
    for (int k = 0; k < terms; k++) {
        parts[used + k] = in->accelerations.past[k];
        weights[used + k] *= s->h_effective * s->h;
    }
    vector_combine(e->ctx, 1, NULL, used + terms, weights, parts, e->direction);
    if ((!continues || in->accelerations.count == 0) && !has_pins(m)) {
        const vec4 fall = s->h_effective * s->h * vec4_load(e->ctx->dimension, m->given.gravity);
        for (int v = 0; v < e->ctx->vertex_count; v++) {
            e->direction[v] += fall;
        }
    }
    keep_translation_exact(m, e->direction);
}

static vec4 end_velocity(const time_step *s, int v) {
    const model *m = &s->e->model;
    const vec4 x = s->e->now.x[v];
    const vec4 velocity = base_velocity(s, v) + (x - m->predicted[v]) * (1 / s->h_effective);
    if (!m->fixed[v]) {
        return velocity;
    }
    return vec4_without(velocity, m->fixed[v]) + vec4_only(x - m->start[v], m->fixed[v]) / s->h;
}

static void velocity_part(void *data, int part, int begin, int end) {
    (void)part;
    const time_step *s = data;
    for (int v = begin; v < end; v++) {
        s->e->spare[v] = end_velocity(s, v);
    }
}

// The step's change of kinetic energy, less the work of the loads and the pins.
static double kinetic_gain(const time_step *s) {
    const engine *e = s->e;
    const model *m = &e->model;
    double gain = 0;
    for (int v = 0; v < e->ctx->vertex_count; v++) {
        const vec4 before = s->in->v_start[v], after = e->spare[v];
        const vec4 force = m->load[v] + iterate_reaction(m, &e->now, v);
        gain += 0.5 * m->mass[v] * vec4_dot(after - before, after + before);
        gain -= vec4_dot(force, e->now.x[v] - m->start[v]);
    }
    return gain;
}

// Leaves the velocities in the engine's `spare`. A gain within the solve's own error does not
// count.
static bool gains_energy(const time_step *s, bool *gains) {
    engine *e = s->e;
    if (!energy_evaluate(&e->model, e->model.start, 0, NULL, &e->trial)) {
        return false;
    }
    const double kinetic = kinetic_gain(s), stored = e->now.stored - e->trial.stored;
    *gains = kinetic + stored >
             e->options.tolerance * (fabs(kinetic) + fabs(stored)) + e->now.energy_roundoff;
    return true;
}

static bool solve(time_step *s, start_kind start, int *smooth_steps) {
    engine *e = s->e;
    const integrator *in = s->in;
    if (!engine_open(e, start) || !start_move(e, start) || !engine_iterate(e)) {
        return false;
    }
    *smooth_steps = 0;
    if (s->b == 0) {
        return engine_close(e);
    }
    tasks_over_vertices(e->ctx, velocity_part, s);
    const double miss =
        forecast_miss(e->ctx, &in->accelerations, 1 / s->h, e->spare, in->v_start, e->direction);
    *smooth_steps = miss <= SMOOTH_MISS ? MIN(in->smooth_steps + 1, SMOOTH_STEPS) : 0;
    bool gains = false;
    if (*smooth_steps < SMOOTH_STEPS && !gains_energy(s, &gains)) {
        return false;
    }
    if (gains &&
        (e->stats.status == SOLVER_CONVERGED || e->stats.status == SOLVER_PRECISION_LIMIT)) {
        s->b = 0;
        s->h_effective = s->h;
        predict(s);
        if (!engine_resume(e)) {
            return false;
        }
    }
    return engine_close(e);
}

static void advance_part(void *data, int part, int begin, int end) {
    (void)part;
    const time_step *s = data;
    const integrator in = *s->in;
    const model *m = &s->e->model;
    const vec4 *x = s->e->now.x;
    for (int v = begin; v < end; v++) {
        in.v[v] = end_velocity(s, v);
        in.move[v] = in.lead[v] + (x[v] - m->predicted[v]);
        in.x[v] = x[v] + m->origin;
        in.remainder[v] = x[v] - (in.x[v] - m->origin);
    }
}

bool integrator_step(engine *e, integrator *in, double h, double *x, double *v) {
    time_step s = {e, in, h, h, 0, false};
    model *m = &e->model;
    if (!engine_begin(e, h, x)) {
        return false;
    }
    model_import(m, v, in->v_start);
    tasks_over_vertices(e->ctx, compare_part, &s);
    const bool jumped = in->h_before == 0 || atomic_load(&s.jumped);
    if (!jumped && m->shifted) {
        vector_add(e->ctx, m->start, 1, in->remainder, m->start);
    }
    const bool continues = (in->given || !jumped) && h <= GREATEST_GROWTH * in->h_before;
    if (continues && e->options.integrator == SOLVER_BDF2) {
        const double r = h / in->h_before;
        s.b = r * r / (1 + 2 * r);
        s.h_effective = h * (1 + r) / (1 + 2 * r);
    }
    predict(&s);
    guess(&s, continues);
    // Update callbacks are told the residual at the start, so it must be evaluated for them.
    const bool skips_start = continues && !in->given && !m->watched;
    int smooth_steps;
    if (!solve(&s, skips_start ? START_CONTINUING : START_AT_GUESS, &smooth_steps)) {
        return false;
    }
    tasks_over_vertices(e->ctx, advance_part, &s);
    // A forecast from steps that were cut short would feed on their errors.
    if (!continues || e->stats.status != SOLVER_CONVERGED) {
        in->accelerations.count = 0;
    }
    forecast_append(e->ctx, &in->accelerations, 1 / h, in->v, in->v_start);
    vec4 *unused = in->v_before;
    in->v_before = in->v_start;
    in->v_start = unused;
    in->h_before = h;
    in->given = false;
    in->smooth_steps = smooth_steps;
    model_export(m, in->x, x);
    model_export(m, in->v, v);
    return true;
}

#include "driver/integrator.h"

#include "base/tasks.h"
#include "driver/gain.h"
#include "driver/newmark.h"
#include "linalg/vector.h"

// BDF2 is unstable if steps keep growing faster than 1 + sqrt(2).
static const double GREATEST_GROWTH = 2.4;
// Motion is smooth once the forecast has come this near to the acceleration, this often in a row.
static const double SMOOTH_MISS = 0.05;
enum { SMOOTH_STEPS = 3 };
// A step in contact is suspect after this many iterations, and wrong if it then gains this share of
// the energy in play.
enum { SUSPECT_ITERATIONS = 4 };
static const double SUSPECT_GAIN = 0.003;
// After contact, the history holds its blow for about this many steps.
enum { RINGING_STEPS = 4 };

bool integrator_init(context *ctx, arena *memory, integrator *in) {
    TAKE_VERTICES(ctx, memory, in->x);
    TAKE_VERTICES(ctx, memory, in->v);
    TAKE_VERTICES(ctx, memory, in->remainder);
    TAKE_VERTICES(ctx, memory, in->move);
    TAKE_VERTICES(ctx, memory, in->v_before);
    TAKE_VERTICES(ctx, memory, in->v_start);
    TAKE_VERTICES(ctx, memory, in->lead);
    TAKE_VERTICES(ctx, memory, in->coast);
    return forecast_init(ctx, memory, &in->accelerations);
}

void integrator_set_history(model *m, integrator *in, double h, const double *x, const double *v) {
    model_import(m, x, in->move);
    model_import(m, v, in->v_before);
    in->h_before = h;
    in->given = true;
    in->accelerations.count = 0;
    in->known_count = m->ctx->vertex_count;
}

void integrator_adopt(integrator *in, int v, const integrator *from, int from_v) {
    if (from_v >= from->known_count) {
        return;
    }
    in->x[v] = from->x[from_v];
    in->v[v] = from->v[from_v];
    in->remainder[v] = from->remainder[from_v];
    in->move[v] = from->move[from_v];
    in->v_before[v] = from->v_before[from_v];
    for (int k = 0; k < from->accelerations.count; k++) {
        in->accelerations.past[k][v] = from->accelerations.past[k][from_v];
    }
    const int count = from->accelerations.count;
    in->accelerations.count = in->known_count > 0 ? MIN(in->accelerations.count, count) : count;
    in->h_before = from->h_before;
    in->given = from->given;
    in->ringing_steps = MAX(in->ringing_steps, from->ringing_steps);
    in->has_remainder |= from->has_remainder;
    in->known_count++;
}

void integrator_finish_adoption(context *ctx, integrator *in) {
    const bool whole = in->known_count == ctx->vertex_count;
    in->h_before = whole ? in->h_before : 0;
    in->known_count = whole ? ctx->vertex_count : 0;
    forecast_recount(ctx, &in->accelerations, whole ? in->accelerations.count : 0);
}

typedef struct {
    engine *e;
    integrator *in;
    atomic_bool jumped; // the step does not start from the last one's result
} time_step;

static void compare_part(void *data, int part, int begin, int end) {
    (void)part;
    time_step *s = data;
    const model *m = s->e->m;
    vec4_mask differs = {0};
    for (int v = begin; v < MIN(end, s->in->known_count); v++) {
        differs |= (vec4_mask)(m->start[v] + m->origin) ^ (vec4_mask)s->in->x[v];
        differs |= (vec4_mask)s->in->v_start[v] ^ (vec4_mask)s->in->v[v];
    }
    if (differs[0] | differs[1] | differs[2]) {
        atomic_store(&s->jumped, true);
    }
}

// Adding one move to every vertex rounds each differently, and would strain a stiff body that
// coasts. A move that is a whole number of the coarsest position's last digits adds exactly.
// Returns whether it is one move for all.
static bool keep_translation_exact(const model *m, vec4 *move) {
    const int n = m->ctx->vertex_count;
    for (int v = 1; v < n; v++) {
        if (vec4_length(move[v] - move[0]) > 0) {
            return false;
        }
    }
    const double reach = n > 1 ? model_seen_reach(m, vector_largest(m->ctx, m->start)) : 0;
    const double coarsest = reach > 0 ? ldexp(3, ilogb(reach + vec4_length(move[0]))) : 0;
    for (int v = 0; v < n; v++) {
        move[v] = (move[v] + coarsest) - coarsest;
    }
    return true;
}

static vec4 move_before(const model *m, const integrator *in, int v) {
    return in->given ? m->start[v] - (in->move[v] - m->origin) : in->move[v];
}

static const vec4 *coast_of(const integrator *in) {
    return in->scheme == SOLVER_BACKWARD_EULER ? in->v_start : in->coast;
}

static double bdf2_lag(double h, double h_before) {
    const double r = h / h_before;
    return h * (1 + r) / (1 + 2 * r);
}

static double bdf2_share(double h, double h_before) {
    const double r = h / h_before;
    return r * r / (1 + 2 * r);
}

static void bdf2_part(void *data, int part, int begin, int end) {
    (void)part;
    const time_step *s = data;
    const integrator *in = s->in;
    const double b = bdf2_share(in->h, in->h_before);
    for (int v = begin; v < end; v++) {
        in->coast[v] = in->v_start[v] + b * (in->v_start[v] - in->v_before[v]);
        in->lead[v] = in->h_effective * in->coast[v] + b * move_before(s->e->m, in, v);
    }
}

static double usable_past(const integrator *in) { return in->continues ? in->h_before : 0; }

static void newmark_part(void *data, int part, int begin, int end) {
    (void)part;
    const time_step *s = data;
    const integrator *in = s->in;
    const model *m = s->e->m;
    for (int v = begin; v < end; v++) {
        const newmark_past past = {in->v_start[v], in->v_before[v], move_before(m, in, v),
                                   vec4_length(m->start[v] + m->origin)};
        const newmark_flight flight = newmark_fly(in->h, usable_past(in), &past);
        in->coast[v] = flight.coast;
        in->lead[v] = flight.lead;
    }
}

// A pinned axis has the mean velocity of its latest move, not the last. Its lead only decides the
// inertia in its reaction, and this one makes that exact for a steady acceleration.
static void lead_pins(const model *m, const integrator *in) {
    const double reach = in->h * (in->h + in->h_before) / 2 - in->h_effective * in->h_effective;
    for (int v = 0; v < m->ctx->vertex_count; v++) {
        const unsigned pinned = m->given->pins[m->host_of[v]];
        if (pinned) {
            const vec4 acceleration = (in->v_start[v] - in->v_before[v]) / in->h_before;
            const vec4 lead = in->h * in->v_start[v] + reach * acceleration;
            in->lead[v] = vec4_without(in->lead[v], pinned) + vec4_only(lead, pinned);
        }
    }
}

static void predict(time_step *s, solver_integrator scheme) {
    model *m = s->e->m;
    integrator *in = s->in;
    in->scheme = scheme;
    if (scheme == SOLVER_NEWMARK) {
        const newmark_response response = newmark_respond(in->h, usable_past(in));
        in->h_effective = response.h_effective;
        in->lag = response.lag;
        tasks_over_vertices(m->ctx, newmark_part, s);
    } else if (scheme == SOLVER_BDF2) {
        in->lag = in->h_effective = bdf2_lag(in->h, in->h_before);
        tasks_over_vertices(m->ctx, bdf2_part, s);
    } else {
        in->lag = in->h_effective = in->h;
        vector_rescale(m->ctx, in->h, in->v_start, in->lead);
    }
    if (scheme != SOLVER_BACKWARD_EULER && in->continues) {
        lead_pins(m, in);
    }
    model_set_inertia(m, in->h_effective);
    const bool alike = keep_translation_exact(m, s->in->lead);
    m->launched |= !alike && !s->in->continues;
    vector_add(m->ctx, m->start, 1, s->in->lead, m->predicted);
}

// Each axis of one vertex probes one input. Newmark's scheme tells a steady past by its move, so
// the others' probes need some of the move's, which is taken out again.
static integrator_blend blend_newmark(integrator_rule rule, bool steady) {
    const newmark_response response = newmark_respond(rule.h, rule.h_before);
    const double unit = rule.h_before > 0 ? rule.h_before : 1;
    const vec4 moves = steady ? (vec4){unit, 0, 0} : (vec4){2 * unit, unit, unit};
    const newmark_flight flight =
        newmark_fly(rule.h, rule.h_before, &(newmark_past){{1, 0, 0}, {0, 1, 0}, moves, 0});
    const vec4 shares = moves / unit - (vec4){0, 0, 1 / unit};
    return (integrator_blend){response.h_effective, response.lag,
                              flight.lead - flight.lead[BLEND_MOVE] * shares,
                              flight.coast - flight.coast[BLEND_MOVE] * shares};
}

integrator_blend integrator_blend_of(integrator_rule rule, bool steady) {
    if (rule.scheme == SOLVER_NEWMARK) {
        return blend_newmark(rule, steady);
    }
    const bool euler = rule.scheme == SOLVER_BACKWARD_EULER;
    const double b = euler ? 0 : bdf2_share(rule.h, rule.h_before);
    const double lag = euler ? rule.h : bdf2_lag(rule.h, rule.h_before);
    const vec4 coast = {1 + b, -b, 0};
    return (integrator_blend){lag, lag, lag * coast + (vec4){0, 0, b}, coast};
}

static bool has_pins(const model *m) {
    bool any = false;
    for (int v = 0; v < m->ctx->vertex_count && !any; v++) {
        any = m->given->pins[m->host_of[v]] != 0;
    }
    return any;
}

// The guess is where the forecast acceleration leads. Before there is one, a free body falls.
static void guess(const time_step *s) {
    engine *e = s->e;
    const model *m = e->m;
    const integrator *in = s->in;
    const vec4 *parts[3 + FORECAST_ORDER] = {in->lead, in->v_start, in->coast};
    double weights[3 + FORECAST_ORDER] = {1, in->lag, -in->lag};
    const int used = in->scheme == SOLVER_BACKWARD_EULER ? 1 : 3;
    const int terms = in->continues ? forecast_weights(&in->accelerations, weights + used) : 0;
    for (int k = 0; k < terms; k++) {
        parts[used + k] = in->accelerations.past[k];
        weights[used + k] *= in->lag * in->h;
    }
    vector_combine(e->ctx, 1, NULL, used + terms, weights, parts, e->direction);
    if ((!in->continues || in->accelerations.count == 0) && !has_pins(m)) {
        const vec4 fall = in->lag * in->h * vec4_load(e->ctx->dimension, m->given->gravity);
        for (int v = 0; v < e->ctx->vertex_count; v++) {
            e->direction[v] += fall;
        }
    }
    keep_translation_exact(m, e->direction);
}

static vec4 end_velocity(const time_step *s, int v) {
    const model *m = s->e->m;
    const vec4 x = s->e->now.x[v];
    const vec4 velocity = coast_of(s->in)[v] + (x - m->predicted[v]) * (1 / s->in->lag);
    if (!m->fixed[v]) {
        return velocity;
    }
    return vec4_without(velocity, m->fixed[v]) + vec4_only(x - m->start[v], m->fixed[v]) / s->in->h;
}

static void velocity_part(void *data, int part, int begin, int end) {
    (void)part;
    const time_step *s = data;
    for (int v = begin; v < end; v++) {
        s->e->spare[v] = end_velocity(s, v);
    }
}

// A vertex that the host has added has moved steadily until now.
static void welcome_new_vertices(const model *m, integrator *in) {
    for (int v = in->known_count; v < m->ctx->vertex_count; v++) {
        const vec4 move = in->h_before * in->v_start[v];
        in->move[v] = in->given ? m->start[v] + m->origin - move : move;
        in->v_before[v] = in->v_start[v];
    }
}

bool integrator_open(engine *e, integrator *in, const double *v, bool midway, bool watched) {
    time_step s = {e, in, false};
    model *m = e->m;
    const double h = in->h = m->time_step;
    model_import(m, v, in->v_start);
    tasks_over_vertices(e->ctx, compare_part, &s);
    welcome_new_vertices(m, in);
    const bool jumped = in->h_before == 0 || atomic_load(&s.jumped);
    if (!jumped && m->shifted) {
        vector_add(e->ctx, m->start, 1, in->remainder, m->start);
    }
    in->continues = (in->given || !jumped) && h <= GREATEST_GROWTH * in->h_before;
    in->smooth_steps_after = 0;
    const solver_integrator chosen = engine_options(e)->integrator;
    predict(&s, chosen == SOLVER_BDF2 && !in->continues ? SOLVER_BACKWARD_EULER : chosen);
    if (midway) {
        return engine_open(e, START_MIDWAY);
    }
    guess(&s);
    return engine_open(e,
                       in->continues && !in->given && !watched ? START_CONTINUING : START_AT_GUESS);
}

// An answer that took long to find may lie in another valley, as with a body that friction has
// thrown over or jammed, or one that backward Euler has taken over from Newmark.
static bool review_euler(time_step *s) {
    engine *e = s->e;
    const bool took_over = engine_options(e)->integrator == SOLVER_NEWMARK;
    if (!e->s.doubts_gains || (e->now.contact.load == 0 && !took_over) ||
        e->s.stats.iterations < SUSPECT_ITERATIONS) {
        return true;
    }
    tasks_over_vertices(e->ctx, velocity_part, s);
    const double allowed = SUSPECT_GAIN * gain_energy_in_play(e, s->in->v_start);
    return gain_exceeds(e, s->in->v_start, allowed, &e->s.gave_up);
}

bool integrator_review(engine *e, integrator *in) {
    time_step s = {e, in, false};
    const solver_status status = e->s.stats.status;
    if (status != SOLVER_CONVERGED && status != SOLVER_PRECISION_LIMIT) {
        return true;
    }
    if (in->scheme == SOLVER_BACKWARD_EULER) {
        return review_euler(&s);
    }
    tasks_over_vertices(e->ctx, velocity_part, &s);
    const double miss =
        forecast_miss(e->ctx, &in->accelerations, 1 / in->h, e->spare, in->v_start, e->direction);
    in->smooth_steps_after = miss <= SMOOTH_MISS ? MIN(in->smooth_steps + 1, SMOOTH_STEPS) : 0;
    if (in->smooth_steps_after == SMOOTH_STEPS) {
        return true;
    }
    const bool wavers =
        in->scheme == SOLVER_NEWMARK && e->now.contact.load == 0 && in->ringing_steps == 0;
    bool gains;
    if (!gain_exceeds(e, in->v_start, wavers ? gain_waver(e, in->v_start) : 0, &gains)) {
        return false;
    }
    if (!gains) {
        return true;
    }
    predict(&s, SOLVER_BACKWARD_EULER);
    return engine_resume(e, e->now.x);
}

static void advance_part(void *data, int part, int begin, int end) {
    (void)part;
    const time_step *s = data;
    const integrator in = *s->in;
    const model *m = s->e->m;
    const vec4 *x = s->e->now.x;
    for (int v = begin; v < end; v++) {
        in.v[v] = end_velocity(s, v);
        in.move[v] = in.lead[v] + (x[v] - m->predicted[v]);
        in.x[v] = x[v] + m->origin;
        if (m->shifted || in.has_remainder) {
            in.remainder[v] = x[v] - (in.x[v] - m->origin);
        }
    }
}

void integrator_commit(engine *e, integrator *in, double *x, double *v) {
    tasks_over_vertices(e->ctx, advance_part, &(time_step){e, in, false});
    // A forecast from steps that were cut short would feed on their errors.
    if (!in->continues || e->s.stats.status != SOLVER_CONVERGED) {
        in->accelerations.count = 0;
    }
    forecast_append(e->ctx, &in->accelerations, 1 / in->h, in->v, in->v_start);
    vec4 *unused = in->v_before;
    in->v_before = in->v_start;
    in->v_start = unused;
    in->h_before = in->h;
    in->given = false;
    in->has_remainder = e->m->shifted;
    in->ringing_steps = e->now.contact.load > 0 ? RINGING_STEPS : MAX(in->ringing_steps - 1, 0);
    in->smooth_steps = in->smooth_steps_after;
    in->known_count = e->ctx->vertex_count;
    model_export(e->m, in->x, x);
    model_export(e->m, in->v, v);
}

#include "model/balance.h"

#include "base/tasks.h"
#include "linalg/vector.h"
#include "model/pattern.h"
#include "model/stress.h"
#include <float.h>

// The worst vertex's error may be this many times the mean that the tolerance bounds.
static const double WORST_OVER_MEAN = 100;
// An error in a steady motion adds up from step to step, so only this share of one counts.
static const double STEADY_SHARE = 0.03;
// Motion dies away ahead of a wave. Every vertex counts as having this share of the largest.
static const double LEAST_MOTION_SHARE = 1e-5;
// A factor needs no check where a force is within this many times its bound, or this share of the
// stress.
static const double NEARLY_BALANCED = 10, STRESS_SHARE = 1e-3;
// The share of a motion that round-off may spoil: in a solve, where that adds up from step to step,
// and in the host's doubles, where it does not.
static const double ROUNDOFF_SHARE = 1e-3, ROUNDING_SHARE = 3e-3;
// No position is better than this share of its distance from the origin.
static const double RESOLUTION = 8 * DBL_EPSILON;
// A body that nothing drives is at rest, if it moves by less than this share of its distance.
static const double STILLNESS = 1e-13;
static const double NET_ROUNDOFF = 1e-6; // the share of round-off forces that does not cancel
static const double MOST_WANDER = 1e-5;  // of the extent, in a step

typedef struct {
    const balance_question *q;
    double least_motion;
    bool *doubted; // each vertex
    double largest[MAX_PARTS];
    balance_answer answers[MAX_PARTS];
} judgement;

// What this solve's forces have done to the vertex, with its steady motion cut off at
// `most_steady`.
static double motion_of(const balance_question *q, int v, double most_steady) {
    const double moved = vec4_length(q->it->x[v] - q->m->start[v]);
    const double deflected = vec4_length(q->it->x[v] - q->m->predicted[v]);
    return fmin(moved, deflected + STEADY_SHARE * fmin(moved, most_steady));
}

static double whole_motion_of(const balance_question *q, int v) {
    return fmax(vec4_length(q->it->x[v] - q->m->start[v]), q->sag ? vec4_length(q->sag[v]) : 0);
}

static void find_largest_motion(void *data, int part, int begin, int end) {
    judgement *job = data;
    double largest = 0;
    for (int v = begin; v < end; v++) {
        const vec4 moved = job->q->it->x[v] - job->q->m->start[v];
        largest = MAX(largest, vec4_dot(moved, moved));
        largest = job->q->sag ? MAX(largest, vec4_dot(job->q->sag[v], job->q->sag[v])) : largest;
    }
    job->largest[part] = sqrt(largest);
}

// Round-off turns a stiff body that is free to turn. Where nothing drives it, that may be all the
// motion it has left. One that was set going is still judged by how far it has been.
static double allowed_wander(const balance_question *q) {
    const model *m = q->m;
    const double most = q->driven ? 0 : fmin(q->tolerance, MOST_WANDER) * m->extent;
    return m->launched ? fmin(most, ROUNDOFF_SHARE * m->largest_motion) : most;
}

// A vertex on a node of a vibration has no motion of its own, so its neighbours' count too. Their
// steady motion may not hide a soft part that lags behind.
static double allowed_move(const judgement *job, int v, double share, bool lenient) {
    const balance_question *q = job->q;
    const graph *g = &q->m->material;
    const double most_steady = vec4_length(q->it->x[v] - q->m->start[v]) / STEADY_SHARE;
    double motion = job->least_motion, reach = 0;
    for (int edge = g->start[v]; edge < g->start[v + 1]; edge++) {
        const int u = g->neighbour[edge];
        motion = fmax(motion, lenient ? whole_motion_of(q, u) : motion_of(q, u, most_steady));
        reach = fmax(reach, vec4_length(q->it->x[u]));
    }
    const double wander = lenient ? allowed_wander(q) : 0;
    return share * motion + RESOLUTION * model_seen_reach(q->m, reach) + wander;
}

typedef struct {
    double force, share, acting, inertia;
    bool noisy, lenient;
} vertex_facts;

static vertex_facts facts_of(const balance_question *q, int v) {
    const model *m = q->m;
    vertex_facts f = {.force = vec4_length(q->it->g[v]), .inertia = m->weight * m->mass[v]};
    f.noisy = f.force <= q->it->allowance * m->stiffness[v];
    f.lenient = f.noisy && q->exhausted;
    f.share = MAX(WORST_OVER_MEAN * q->tolerance, f.lenient ? ROUNDOFF_SHARE : 0);
    f.acting = vec4_length(m->load[v]) + f.inertia * vec4_length(q->it->x[v] - m->predicted[v]);
    return f;
}

// Inertia alone would stop a vertex within force / inertia.
static double error_by_force(const vertex_facts *f, double allowed) {
    return f->force / (f->share * f->acting + f->inertia * allowed);
}

static double error_by_move(const balance_question *q, int v, double allowed) {
    return q->remaining ? q->remaining_share * vec4_length(q->remaining[v]) / allowed : INFINITY;
}

static void add_doubt(balance_answer *worst, const vertex_facts *f, double doubt) {
    double *own = f->noisy ? &worst->noisy_doubt : &worst->doubt;
    *own = fmax(*own, doubt);
}

// Returns whether the vertex is in doubt.
static bool judge_vertex(const judgement *job, int v, balance_answer *worst) {
    const balance_question *q = job->q;
    const vertex_facts f = facts_of(q, v);
    if (f.force <= f.share * f.acting) {
        return false;
    }
    // Most vertices pass by their own motion, which spares the look at their neighbours.
    const double least_allowed = f.share * motion_of(q, v, INFINITY);
    const double most_by_force = error_by_force(&f, least_allowed);
    if (most_by_force <= 1 ||
        (most_by_force <= NEARLY_BALANCED && error_by_move(q, v, least_allowed) <= 1)) {
        return false;
    }
    const double allowed = allowed_move(job, v, f.share, f.lenient);
    const double by_force = error_by_force(&f, allowed);
    const double error = fmin(by_force, error_by_move(q, v, allowed));
    const double roundoff = q->it->allowance * q->m->stiffness[v] / q->m->roundoff_share;
    worst->error = fmax(worst->error, error);
    worst->improvable |= error > 1 && f.force > NEAR_ROUNDOFF * roundoff;
    add_doubt(worst, &f, by_force / NEARLY_BALANCED);
    return by_force > NEARLY_BALANCED;
}

static void judge_part(void *data, int part, int begin, int end) {
    judgement *job = data;
    balance_answer worst = {0};
    for (int v = begin; v < end && !(job->q->wants_verdict && worst.error > 1); v++) {
        job->doubted[v] = judge_vertex(job, v, &worst);
    }
    job->answers[part] = worst;
}

static void gather_answers(const judgement *job, balance_answer *answer) {
    for (const balance_answer *own = job->answers; own < job->answers + job->q->m->ctx->parts;
         own++) {
        answer->error = fmax(answer->error, own->error);
        answer->improvable |= own->improvable;
        answer->doubt = fmax(answer->doubt, own->doubt);
        answer->noisy_doubt = fmax(answer->noisy_doubt, own->noisy_doubt);
    }
}

static void doubt_part(void *data, int part, int begin, int end) {
    judgement *job = data;
    const balance_question *q = job->q;
    balance_answer worst = {0};
    for (int v = begin; v < end; v++) {
        if (job->doubted[v]) {
            const vertex_facts f = facts_of(q, v);
            const double by_force = error_by_force(&f, allowed_move(job, v, f.share, f.lenient));
            add_doubt(&worst, &f,
                      fmin(by_force / NEARLY_BALANCED, f.force / (STRESS_SHARE * q->stress[v])));
        }
    }
    job->answers[part] = worst;
}

static bool settle_doubts(judgement *job, balance_answer *answer) {
    const balance_question *q = job->q;
    if (!stress_measure(q->m, q->it->x, job->doubted, q->stress)) {
        return false;
    }
    tasks_over_vertices(q->m->ctx, doubt_part, job);
    answer->doubt = answer->noisy_doubt = 0;
    gather_answers(job, answer);
    return true;
}

bool balance_judge(const balance_question *question, balance_answer *answer) {
    model *m = question->m;
    judgement job = {.q = question, .doubted = (bool *)m->tally};
    if (!pattern_update_material(m)) {
        return false;
    }
    tasks_over_vertices(m->ctx, find_largest_motion, &job);
    for (int part = 0; part < m->ctx->parts; part++) {
        job.least_motion = fmax(job.least_motion, LEAST_MOTION_SHARE * job.largest[part]);
    }
    tasks_over_vertices(m->ctx, judge_part, &job);
    *answer = (balance_answer){0};
    gather_answers(&job, answer);
    // One estimate of the move is as noisy as the move, and can be small by chance.
    if (question->remaining &&
        (question->exhausted || (answer->noisy_doubt > 1 && question->jitter > 0))) {
        const double motion = job.least_motion / LEAST_MOTION_SHARE;
        const double floor =
            RESOLUTION * model_seen_reach(m, vector_largest(m->ctx, question->it->x));
        const double bound = ROUNDOFF_SHARE * motion + allowed_wander(question) + floor;
        answer->error = fmax(answer->error, question->jitter / bound);
    }
    const bool in_doubt = answer->error <= 1 && fmax(answer->doubt, answer->noisy_doubt) > 1;
    return !in_doubt || !question->stress || settle_doubts(&job, answer);
}

// The force that the terms would have to give.
static vec4 demand_on(const model *m, const iterate *it, int v) {
    return m->load[v] - m->weight * m->mass[v] * (it->x[v] - m->predicted[v]);
}

bool balance_is_inertial(const model *m, const iterate *it, double tolerance) {
    for (int v = 0; v < m->ctx->vertex_count; v++) {
        const double still = (m->load_total > 0 ? RESOLUTION : STILLNESS) *
                             model_seen_reach(m, m->extent + vec4_length(it->x[v]));
        const double bound = tolerance * vec4_length(m->load[v]) + m->weight * m->mass[v] * still;
        if (vec4_length(vec4_without(demand_on(m, it, v), m->fixed[v])) > bound) {
            return false;
        }
    }
    return true;
}

// The force on a vertex of a displacement too small to count.
static double still_force(const model *m, const iterate *it, int v) {
    return STILLNESS * model_seen_reach(m, m->extent + vec4_length(it->x[v])) * m->stiffness[v];
}

// A term's own constants are rounded, so at rest its forces can exceed those of rounded positions.
// Its elements then all have next to no stress, which cannot be said of a body that is slightly
// bent.
static bool is_unstressed(model *m, const iterate *it, double *stress, bool *unstressed) {
    if (!stress_measure(m, it->x, NULL, stress)) {
        return false;
    }
    *unstressed = true;
    for (int v = 0; v < m->ctx->vertex_count; v++) {
        *unstressed &= stress[v] <= still_force(m, it, v);
    }
    return true;
}

bool balance_terms_are_idle(model *m, const iterate *it, double *stress, bool *idle) {
    vec4 net = {0};
    double net_bound = 0;
    bool roundoff = true, small = true;
    for (int v = 0; v < m->ctx->vertex_count && small; v++) {
        const vec4 demand = demand_on(m, it, v), reaction = iterate_reaction(m, it, v);
        const vec4 given = it->g[v] + reaction + demand;
        const double summing = RESOLUTION * (vec4_length(demand) + vec4_length(reaction));
        const double force = vec4_length(vec4_without(given, m->fixed[v])) - summing;
        roundoff &= force <= it->allowance * m->stiffness[v];
        small &= force <= still_force(m, it, v);
        net += given;
        net_bound += NET_ROUNDOFF * vec4_length(given) + summing;
    }
    // Round-off within an element balances itself, and a term that pulls from outside does not.
    *idle = small && vec4_length(net) <= net_bound;
    return !*idle || roundoff || is_unstressed(m, it, stress, idle);
}

// Past a motion that dwarfs every floor here, its size no longer matters.
static void note_motion(model *m, const vec4 *x, double last_digit) {
    const size_t d = m->ctx->dimension;
    const double wander = m->launched ? MOST_WANDER * m->extent : 0;
    const bool matters = ROUNDOFF_SHARE * m->largest_motion < last_digit + wander;
    double square = m->largest_motion * m->largest_motion;
    for (int v = 0; matters && v < m->ctx->vertex_count; v++) {
        const vec4 moved =
            x[v] - (vec4_load((int)d, m->given->first_pose + d * m->host_of[v]) - m->origin);
        square = MAX(square, vec4_dot(moved, moved));
    }
    m->largest_motion = sqrt(square);
}

bool balance_fits_host(model *m, const vec4 *x, double *stress, bool *fits) {
    const int n = m->ctx->vertex_count;
    const double last_digit = DBL_EPSILON * (vec4_length(m->origin) + m->extent);
    note_motion(m, x, last_digit);
    // Under a load, the solver's own last digit counts too. A body that only sheds the strain of
    // its own rounding has no motion to lose.
    const bool loaded = m->load_total > 0;
    const bool rests = !loaded && !m->launched && m->largest_motion <= 4 * last_digit;
    double lost = loaded ? DBL_EPSILON * m->extent : 0;
    for (int v = 0; v < n && last_digit > ROUNDING_SHARE * m->largest_motion; v++) {
        lost = fmax(lost, vec4_length(((x[v] + m->origin) - m->origin) - x[v]));
    }
    *fits =
        rests || lost <= ROUNDING_SHARE * m->largest_motion + (loaded ? 0 : RESOLUTION * m->extent);
    if (*fits) {
        return true;
    }
    // A body that began at its equilibrium does not move, but its strain shows the load.
    if (!stress_measure(m, x, NULL, stress)) {
        return false;
    }
    for (int v = 0; v < n; v++) {
        *fits |= m->stiffness[v] > 0 && lost * m->stiffness[v] <= ROUNDING_SHARE * stress[v];
    }
    return true;
}

#include "driver/turn.h"

#include "base/tasks.h"
#include "model/pattern.h"
#include "model/pieces.h"

// In the fit, the pins together weigh this many times as much as the body.
static const double PIN_WEIGHT = 1e9;
// Pins that are within about the root of this share of a line, beside the extent, make a hinge.
static const double HINGE_SLACK = 1e-12;
// Keeps the fit regular for motions that move nothing, as a straight rod's spin about itself.
static const double LEAST_INERTIA = 1e-14;

enum { SAMPLED_PINS = 8 };          // usually enough to show that a body cannot turn
enum { WIDTH = RIGID_MOTIONS + 1 }; // of the normal equations, with their right side

static turning_body *body_at(const engine *e, int v) {
    const int *labels = e->m->piece_count > 0 ? e->m->piece_of.at : e->m->body_of.at;
    return e->bodies.at + (e->bodies.count > 1 ? labels[v] : 0);
}

// Offsets are in extents, so that translations and spins weigh alike.
static void add_pins(const engine *e, double weight, int stride) {
    const model *m = e->m;
    for (int k = 0; k < m->pinned_count; k += stride) {
        const int v = m->pinned[k];
        turning_body *body = body_at(e, v);
        vec4 moves[RIGID_MOTIONS];
        for (int i = 0; i < RIGID_MOTIONS && m->mass[v] > 0 && body->extent > 0; i++) {
            const vec4 move =
                rigid_motion(e->ctx->dimension, i, (e->now.x[v] - body->centre) / body->extent);
            moves[i] = vec4_only(move, m->fixed[v]);
            for (int j = 0; j <= i; j++) {
                body->equations[i][j] += weight / m->pinned_count * vec4_dot(moves[i], moves[j]);
                body->equations[j][i] = body->equations[i][j];
            }
        }
    }
}

static bool pins_leave_freedom(const engine *e, int stride) {
    const int d = e->ctx->dimension;
    turning_body *whole = e->bodies.at;
    whole->centre = e->now.x[0];
    memset(whole->equations, 0, sizeof whole->equations);
    add_pins(e, 1, stride);
    return dense_eliminate(RIGID_MOTIONS, WIDTH, &whole->equations[0][0], HINGE_SLACK) <
           d * (d + 1) / 2;
}

static void measure_bodies(const engine *e) {
    const model *m = e->m;
    for (int v = 0; v < e->ctx->vertex_count; v++) {
        turning_body *body = body_at(e, v);
        body->centre = body->mass == 0 ? m->start[v] : body->centre;
        body->mass += m->mass[v];
        body->stiffness_ratio += m->stiffness[v];
        body->extent =
            fmax(body->extent, vec4_dot(m->start[v] - body->centre, m->start[v] - body->centre));
    }
    EACH_TURNING_BODY(e, body) {
        body->extent = body->mass > 0 ? sqrt(body->extent) : 0;
        body->stiffness_ratio =
            body->mass > 0 ? body->stiffness_ratio / (m->weight * body->mass) : 0;
    }
}

bool turn_prepare(engine *e) {
    const model *m = e->m;
    if (e->ctx->dimension == 1 || m->weight * m->mass_total * m->extent == 0 ||
        !inverse_traits_of(e->inverse).global || engine_options(e)->no_line_search) {
        return true;
    }
    const bool apart = m->contacts.all.count > 0 || e->bodies.count > 1;
    if (!pieces_find(e->m) || (apart && !pattern_find_bodies(e->m))) {
        return false;
    }
    const int count = m->piece_count > 0 ? m->piece_count : apart ? m->body_count : 1;
    if (!LIST_RESERVE(e->ctx, e->bodies, count)) {
        return false;
    }
    e->bodies.count = count;
    memset(e->bodies.at, 0, count * sizeof *e->bodies.at);
    if (count > 1) {
        measure_bodies(e);
        e->s.may_turn = true;
        return true;
    }
    e->bodies.at->mass = m->mass_total;
    e->bodies.at->extent = m->extent;
    const int stride = m->pinned_count / SAMPLED_PINS;
    e->s.may_turn = m->pinned_count == 0 ||
                    ((stride < 2 || pins_leave_freedom(e, stride)) && pins_leave_freedom(e, 1));
    return true;
}

typedef struct {
    const engine *e;
    const vec4 *move;
    moments parts[MAX_PARTS];
} moment_pass;

static void add_moments(moments *all, const moments *part) {
    all->first += part->first;
    for (int axis = 0; axis < 3; axis++) {
        all->second[axis] += part->second[axis];
    }
    all->momentum += part->momentum;
    all->square += part->square;
    all->angular_momentum += part->angular_momentum;
}

// Of some vertices of one body.
static moments moments_of(const engine *e, const vec4 *move, int begin, int end) {
    const vec4 *x = e->now.x, from = body_at(e, begin)->centre;
    const double *mass = e->m->mass;
    moments sums = {0};
    for (int v = begin; v < end; v++) {
        const vec4 r = x[v] - from, weighted = mass[v] * r;
        sums.first += weighted;
        for (int axis = 0; axis < 3; axis++) {
            sums.second[axis] += weighted * r[axis];
        }
        sums.momentum += mass[v] * move[v];
        sums.square += mass[v] * vec4_dot(move[v], move[v]);
        sums.angular_momentum += vec4_cross(weighted, move[v]);
    }
    return sums;
}

static void sum_part(void *data, int part, int begin, int end) {
    moment_pass *pass = data;
    pass->parts[part] = moments_of(pass->e, pass->move, begin, end);
}

static void find_moments(const engine *e, const vec4 *move) {
    if (e->bodies.count == 1) {
        moment_pass pass;
        pass.e = e;
        pass.move = move;
        tasks_over_vertices(e->ctx, sum_part, &pass);
        for (int part = 0; part < e->ctx->parts; part++) {
            add_moments(&e->bodies.at->sums, &pass.parts[part]);
        }
        return;
    }
    for (int begin = 0, end = 0; begin < e->ctx->vertex_count; begin = end) {
        while (end < e->ctx->vertex_count && body_at(e, end) == body_at(e, begin)) {
            end++;
        }
        const moments run = moments_of(e, move, begin, end);
        add_moments(&body_at(e, begin)->sums, &run);
    }
}

// A body that is pinned at a point or along a line turns about that, and any other about its centre
// of mass.
static void find_pivots(const engine *e) {
    const model *m = e->m;
    if (e->bodies.count == 1) {
        e->bodies.at->centre = e->now.x[0];
        e->bodies.at->stiffness_ratio = m->stiffness_total / (m->weight * m->mass_total);
    }
    EACH_TURNING_BODY(e, body) {
        body->pivots = false;
        body->sums = (moments){0};
        memset(body->equations, 0, sizeof body->equations);
    }
    EACH_PINNED(m, v) {
        turning_body *body = body_at(e, v);
        if (!body->pivots && m->fixed[v] == all_axes(e->ctx->dimension) && m->mass[v] > 0) {
            body->centre = e->now.x[v];
            body->pivots = true;
        }
    }
}

// The normal equations for a translation and a spin about its centre, over the mass.
static void fit_body(turning_body *body) {
    const moments sums = body->sums;
    const double mass = body->mass, extent = body->extent;
    const vec4 mean = sums.first / (mass * extent);
    const double scale = 1 / (mass * extent * extent);
    const double trace = sums.second[0][0] + sums.second[1][1] + sums.second[2][2];
    double(*rows)[WIDTH] = body->equations;
    for (int i = 0; i < 3; i++) {
        const vec4 coupling = rigid_motion(3, 3 + i, mean);
        for (int j = 0; j < 3; j++) {
            rows[3 + i][3 + j] += scale * ((i == j) * trace - sums.second[i][j]);
            rows[3 + i][j] += coupling[j];
            rows[j][3 + i] += coupling[j];
        }
        rows[i][i] += 1;
        rows[3 + i][3 + i] += LEAST_INERTIA;
        rows[i][RIGID_MOTIONS] = sums.momentum[i] / mass;
        rows[3 + i][RIGID_MOTIONS] = sums.angular_momentum[i] / (mass * extent);
    }
    if (dense_eliminate(RIGID_MOTIONS, WIDTH, &rows[0][0], 0) < RIGID_MOTIONS) {
        return;
    }
    for (int i = 0; i < 3; i++) {
        body->translation[i] = body->pivots ? 0 : rows[i][RIGID_MOTIONS];
        body->spin[i] = rows[3 + i][RIGID_MOTIONS] / extent;
    }
    body->flexing = fmax(0, sums.square - vec4_dot(body->translation, sums.momentum) -
                                vec4_dot(body->spin, sums.angular_momentum)) /
                    (mass * extent * extent);
    if (!body->pivots) {
        body->centre += mean * extent;
        body->translation += vec4_cross(body->spin, mean * extent);
    }
}

void turn_fit(engine *e, const vec4 *move) {
    find_pivots(e);
    find_moments(e, move);
    add_pins(e, PIN_WEIGHT, 1);
    EACH_TURNING_BODY(e, body) {
        body->translation = body->spin = (vec4){0};
        body->flexing = 0;
        body->rigid = false;
        if (body->extent > 0) {
            fit_body(body);
        }
    }
}

typedef struct {
    const engine *e;
    const vec4 *move;
    vec4 *chord;
    double s;
} bending;

// Rodrigues: exp(w) p - p = sine w x p + versine w x (w x p).
static void bend_part(void *data, int part, int begin, int end) {
    (void)part;
    const bending job = *(const bending *)data;
    const vec4 *x = job.e->now.x;
    const unsigned char *fixed = job.e->m->fixed;
    for (int v = begin; v < end; v++) {
        const turning_body *body = body_at(job.e, v);
        const vec4 r = x[v] - body->centre, w = job.s * body->spin,
                   shift = job.s * body->translation;
        const vec4 rest = !body->rigid ? job.s * job.move[v] - shift - vec4_cross(w, r) : (vec4){0};
        const vec4 across = vec4_cross(w, r + rest);
        const vec4 chord =
            shift + rest + body->sine * across + body->versine * vec4_cross(w, across);
        job.chord[v] = vec4_without(chord, fixed[v]);
    }
}

void turn_bend(const engine *e, const vec4 *move, double s, vec4 *chord) {
    EACH_TURNING_BODY(e, body) {
        const double angle = s * vec4_length(body->spin);
        const double half = angle > 0 ? sin(angle / 2) / angle : 0;
        body->sine = angle > 0 ? sin(angle) / angle : 0;
        body->versine = 2 * half * half;
    }
    tasks_over_vertices(e->ctx, bend_part, &(bending){e, move, chord, s});
}

#include "driver/turn.h"

#include "base/tasks.h"
#include "model/rigid.h"

// In the fit, the pins together weigh this many times as much as the body.
static const double PIN_WEIGHT = 1e9;
// Pins that are within about the root of this share of a line, beside the extent, make a hinge.
static const double HINGE_SLACK = 1e-12;
// Keeps the fit regular for motions that move nothing, as a straight rod's spin about itself.
static const double LEAST_INERTIA = 1e-14;

enum { SAMPLED_PINS = 8 };          // usually enough to show that a body cannot turn
enum { WIDTH = RIGID_MOTIONS + 1 }; // of the normal equations, with their right side

// Offsets are in extents, so that translations and spins weigh alike.
static void add_pins(const engine *e, vec4 centre, double weight, int stride,
                     double rows[RIGID_MOTIONS][WIDTH]) {
    const model *m = e->m;
    for (int k = 0; k < m->pinned_count; k += stride) {
        const int v = m->pinned[k];
        vec4 moves[RIGID_MOTIONS];
        for (int i = 0; i < RIGID_MOTIONS && m->mass[v] > 0; i++) {
            const vec4 move =
                rigid_motion(e->ctx->dimension, i, (e->now.x[v] - centre) / m->extent);
            moves[i] = vec4_only(move, m->fixed[v]);
            for (int j = 0; j <= i; j++) {
                rows[j][i] = rows[i][j] += weight / m->pinned_count * vec4_dot(moves[i], moves[j]);
            }
        }
    }
}

static bool pins_leave_freedom(const engine *e, int stride) {
    const int d = e->ctx->dimension;
    double rows[RIGID_MOTIONS][WIDTH] = {0};
    add_pins(e, e->now.x[0], 1, stride, rows);
    return dense_eliminate(RIGID_MOTIONS, WIDTH, &rows[0][0], HINGE_SLACK) < d * (d + 1) / 2;
}

bool turn_is_possible(const engine *e) {
    const model *m = e->m;
    if (e->ctx->dimension == 1 || m->weight * m->mass_total * m->extent == 0 ||
        !inverse_traits_of(e->inverse).global || engine_options(e)->no_line_search) {
        return false;
    }
    const int stride = m->pinned_count / SAMPLED_PINS;
    return m->pinned_count == 0 ||
           ((stride < 2 || pins_leave_freedom(e, stride)) && pins_leave_freedom(e, 1));
}

// Sums over the vertices, weighted by mass, with r from a point of the body.
typedef struct {
    vec4 first, second[3]; // of r, and of r r'
    vec4 momentum, angular_momentum;
    double square; // of the move
} moments;

typedef struct {
    vec4 from;
    const engine *e;
    const vec4 *move;
    moments parts[MAX_PARTS];
} moment_pass;

static void sum_moments(void *data, int part, int begin, int end) {
    moment_pass *pass = data;
    const vec4 *x = pass->e->now.x, from = pass->from;
    const double *mass = pass->e->m->mass;
    moments sums = {0};
    for (int v = begin; v < end; v++) {
        const vec4 r = x[v] - from, weighted = mass[v] * r;
        sums.first += weighted;
        for (int axis = 0; axis < 3; axis++) {
            sums.second[axis] += weighted * r[axis];
        }
        sums.momentum += mass[v] * pass->move[v];
        sums.square += mass[v] * vec4_dot(pass->move[v], pass->move[v]);
        sums.angular_momentum += vec4_cross(weighted, pass->move[v]);
    }
    pass->parts[part] = sums;
}

static moments find_moments(const engine *e, vec4 from, const vec4 *move) {
    moment_pass pass;
    pass.from = from;
    pass.e = e;
    pass.move = move;
    tasks_over_vertices(e->ctx, sum_moments, &pass);
    moments *all = pass.parts;
    for (const moments *part = all + 1; part < all + e->ctx->parts; part++) {
        all->first += part->first;
        for (int axis = 0; axis < 3; axis++) {
            all->second[axis] += part->second[axis];
        }
        all->momentum += part->momentum;
        all->square += part->square;
        all->angular_momentum += part->angular_momentum;
    }
    return *all;
}

// A body that is pinned at a point or along a line turns about that, and any other about its centre
// of mass.
static bool find_pivot(const engine *e, vec4 *pivot) {
    const model *m = e->m;
    EACH_PINNED(m, v) {
        if (m->fixed[v] == all_axes(e->ctx->dimension) && m->mass[v] > 0) {
            *pivot = e->now.x[v];
            return true;
        }
    }
    return false;
}

screw turn_fit(const engine *e, const vec4 *move) {
    const model *m = e->m;
    vec4 centre = e->now.x[0];
    const bool pivots = find_pivot(e, &centre);
    const moments sums = find_moments(e, centre, move);
    // The normal equations for a translation and a spin about that point, over the mass.
    const vec4 mean = sums.first / (m->mass_total * m->extent);
    const double scale = 1 / (m->mass_total * m->extent * m->extent);
    const double trace = sums.second[0][0] + sums.second[1][1] + sums.second[2][2];
    double rows[RIGID_MOTIONS][WIDTH] = {0};
    add_pins(e, centre, PIN_WEIGHT, 1, rows);
    for (int i = 0; i < 3; i++) {
        const vec4 coupling = rigid_motion(3, 3 + i, mean);
        for (int j = 0; j < 3; j++) {
            rows[3 + i][3 + j] += scale * ((i == j) * trace - sums.second[i][j]);
            rows[3 + i][j] += coupling[j];
            rows[j][3 + i] += coupling[j];
        }
        rows[i][i] += 1;
        rows[3 + i][3 + i] += LEAST_INERTIA;
        rows[i][RIGID_MOTIONS] = sums.momentum[i] / m->mass_total;
        rows[3 + i][RIGID_MOTIONS] = sums.angular_momentum[i] / (m->mass_total * m->extent);
    }
    screw turn = {.centre = centre};
    if (dense_eliminate(RIGID_MOTIONS, WIDTH, &rows[0][0], 0) < RIGID_MOTIONS) {
        return turn;
    }
    for (int i = 0; i < 3; i++) {
        turn.translation[i] = pivots ? 0 : rows[i][RIGID_MOTIONS];
        turn.spin[i] = rows[3 + i][RIGID_MOTIONS] / m->extent;
    }
    turn.flexing = fmax(0, sums.square - vec4_dot(turn.translation, sums.momentum) -
                               vec4_dot(turn.spin, sums.angular_momentum)) /
                   (m->mass_total * m->extent * m->extent);
    if (!pivots) {
        turn.centre += mean * m->extent;
        turn.translation += vec4_cross(turn.spin, mean * m->extent);
    }
    return turn;
}

double turn_stretch(const engine *e, double angle) {
    const model *m = e->m;
    return angle * angle * m->stiffness_total / (m->weight * m->mass_total);
}

typedef struct {
    screw turn;
    const engine *e;
    const vec4 *move;
    vec4 *chord;
    double s;
    double sine, versine; // of the angle, over it and over its square
} bending;

// Rodrigues: exp(w) p - p = sine w x p + versine w x (w x p).
static void bend_part(void *data, int part, int begin, int end) {
    (void)part;
    const bending job = *(const bending *)data;
    const vec4 *x = job.e->now.x, w = job.s * job.turn.spin, shift = job.s * job.turn.translation;
    const unsigned char *fixed = job.e->m->fixed;
    for (int v = begin; v < end; v++) {
        const vec4 r = x[v] - job.turn.centre;
        const vec4 rest = job.move ? job.s * job.move[v] - shift - vec4_cross(w, r) : (vec4){0};
        const vec4 across = vec4_cross(w, r + rest);
        const vec4 chord = shift + rest + job.sine * across + job.versine * vec4_cross(w, across);
        job.chord[v] = vec4_without(chord, fixed[v]);
    }
}

void turn_bend(const engine *e, const screw *turn, const vec4 *move, double s, vec4 *chord) {
    const double angle = s * vec4_length(turn->spin), half = sin(angle / 2) / angle;
    tasks_over_vertices(e->ctx, bend_part,
                        &(bending){*turn, e, move, chord, s, sin(angle) / angle, 2 * half * half});
}

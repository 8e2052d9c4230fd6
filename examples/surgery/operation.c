#include "operation.h"

#include <math.h>
#include <string.h>
#include <time.h>

const int OPERATION_CELLS[3] = {25, 14, 7};
// Rebuilds are spread over frames. There is no budget, so each frame is solved to the tolerance.
const solver_options OPERATION_OPTIONS = {.size = sizeof OPERATION_OPTIONS, .rebuild_steps = 8};

static const double FRAME_TIME = 1.0 / 60;
// Only vertices feel the probe, so a much smaller one would slip between them.
static const double PROBE_RADIUS = 0.03, PROBE_STIFFNESS = 1000, POKE_DEPTH = 0.015;
static const double JAW_RADIUS = 0.012, PULL[3] = {0.01, 0.04, 0.09};
static const double BURN_RADIUS = 0.03;
static const double CUT_PLACE = 0.72, CUT_SHARE = 0.7; // of the length, and of the section

// The vertex on top, halfway across, at this share of the length.
static int top_vertex(const organ *o, double share) {
    return organ_vertex(o, (int)lround(share * o->cells[0]), o->cells[1] / 2, o->cells[2]);
}

// From 0 to 1, starting and ending at rest.
static double ease(double t) { return t * t * (3 - 2 * t); }

// ---- A ball-tipped probe: a term of the host's, which pushes vertices out of the ball ----

static int evaluate_probe(void *centre, const solver_batch *batch) {
    for (int e = 0; e < batch->count; e++) {
        const double *x = batch->x + 3 * e, *c = centre, distance = organ_distance(x, c);
        const double depth = PROBE_RADIUS - distance, k = PROBE_STIFFNESS;
        if (depth <= 0) {
            continue;
        }
        batch->energy[e] = k * depth * depth / 2;
        for (int i = 0; i < 3; i++) {
            const double n = (x[i] - c[i]) / distance;
            batch->gradient[3 * e + i] = -k * depth * n;
            for (int j = 0; batch->hessian && j <= i; j++) {
                const double along = n * (x[j] - c[j]) / distance, across = (i == j) - along;
                batch->hessian[9 * e + 3 * i + j] = k * (along - depth / distance * across);
            }
        }
    }
    return 0;
}

static bool add_probe(operation *op) {
    organ *o = &op->body;
    const condense_mesh_set *top =
        condense_mesh_find_set(o->mesh->vertex_sets, o->mesh->vertex_set_count, "zmax", 0);
    const solver_term term = {.size = sizeof term,
                              .arity = 1,
                              .count = top->count,
                              .stencils = top->members,
                              .evaluate = evaluate_probe,
                              .user = op->probe,
                              .flags = SOLVER_TERM_THREAD_SAFE};
    memcpy(op->poked, o->x + 3 * top_vertex(o, 0.36), sizeof op->poked);
    memcpy(op->probe, op->poked, sizeof op->probe);
    op->probe[2] += PROBE_RADIUS;
    return organ_check_solver(o, solver_add_term(o->solver, &term, NULL));
}

// ---- The phases. Each edits the body for the frame that takes it from t0 to t, in [0, 1] ----

static bool poke(operation *op, double t0, double t) {
    (void)t0;
    const double depth = t < 1 ? POKE_DEPTH * ease(1 - fabs(2 * t - 1)) : -1; // at last, far away
    op->probe[2] = op->poked[2] + PROBE_RADIUS - depth;
    return true;
}

// Forceps pin the vertices near the tip of the lobe, and lift them aside.
static bool drag(operation *op, double t0, double t) {
    organ *o = &op->body;
    int *held = o->pins + o->fixed_count;
    for (int v = 0; t0 == 0 && v < o->vertex_count; v++) {
        if (organ_distance(o->x + 3 * v, o->x + 3 * top_vertex(o, 0.96)) < JAW_RADIUS) {
            held[op->held_count++] = v;
        }
    }
    for (int k = 0; k < 3 * op->held_count; k++) {
        o->targets[3 * o->fixed_count + k] =
            o->x[3 * held[k / 3] + k % 3] + (ease(t) - ease(t0)) * PULL[k % 3];
    }
    return organ_check_solver(
        o, solver_set_pins(o->solver, o->fixed_count + op->held_count, o->pins, NULL, o->targets));
}

static bool release(operation *op, double t0, double t) {
    (void)t;
    organ *o = &op->body;
    return t0 > 0 ||
           organ_check_solver(o, solver_set_pins(o->solver, o->fixed_count, o->pins, NULL, NULL));
}

// A burn spreads from a point, and makes the tissue that it reaches ten times as stiff.
static bool stiffen(operation *op, double t0, double t) {
    (void)t0;
    organ *o = &op->body;
    const double *centre = o->rest + 3 * top_vertex(o, 0.56);
    condense_fem_edit edit = {
        .size = sizeof edit, .elements = o->chosen, .material_of = o->changes};
    for (int e = 0; e < o->mesh->element_count; e++) {
        double middle[3] = {0};
        for (int k = 0; k < 12; k++) {
            middle[k % 3] += o->rest[3 * o->mesh->elements[4 * e + k / 3] + k % 3] / 4;
        }
        if (o->material_of[e] == ORGAN_HEALTHY &&
            organ_distance(middle, centre) < t * BURN_RADIUS) {
            o->chosen[edit.count] = e;
            o->changes[edit.count++] = o->material_of[e] = ORGAN_BURNT;
        }
    }
    return organ_check_fem(o, condense_fem_edit_elements(o->fem, &edit));
}

// Gives the elements on the lobe's side of a vertex to a copy of it.
static bool split(organ *o, int vertex) {
    const int copy = o->vertex_count++, layer = vertex % (o->cells[0] + 1);
    memcpy(o->rest + 3 * copy, o->rest + 3 * vertex, sizeof(double[3]));
    memcpy(o->x + 3 * copy, o->x + 3 * vertex, sizeof(double[3]));
    memcpy(o->v + 3 * copy, o->v + 3 * vertex, sizeof(double[3]));
    condense_fem_edit edit = {.size = sizeof edit, .elements = o->chosen, .corners = o->changes};
    for (int k = 0; k < 4 * o->mesh->element_count; k++) {
        const int e = k / 4; // cells run along x first, and have six tets each
        if (o->mesh->elements[k] == vertex && e / 6 % o->cells[0] == layer) {
            o->mesh->elements[k] = copy;
            memcpy(o->changes + 4 * edit.count, o->mesh->elements + 4 * e, sizeof(int[4]));
            o->chosen[edit.count++] = e;
        }
    }
    return organ_check_fem(o, condense_fem_add_vertices(o->fem, 1, o->rest + 3 * copy) ||
                                  condense_fem_edit_elements(o->fem, &edit));
}

// A blade works across the lobe, from top to bottom in each column of vertices, and leaves it
// hanging by the rest.
static bool cut(operation *op, double t0, double t) {
    (void)t0;
    organ *o = &op->body;
    const int layer = (int)lround(CUT_PLACE * o->cells[0]), column = o->cells[2] + 1;
    bool ok = true;
    for (; ok && op->cut_count < (int)(t * CUT_SHARE * (o->cells[1] + 1) * column);
         op->cut_count++) {
        ok = split(o, organ_vertex(o, layer, op->cut_count / column,
                                   o->cells[2] - op->cut_count % column));
    }
    return ok;
}

static const struct {
    const char *name;
    bool (*edit)(operation *op, double t0, double t);
} PHASES[OPERATION_PHASES] = {
    {"poke", poke}, {"drag", drag}, {"release", release}, {"stiffen", stiffen}, {"cut", cut}};

const char *operation_phase_name(int phase) { return PHASES[phase].name; }

bool operation_start(operation *op, const int cells[3], const solver_options *options) {
    *op = (operation){0};
    organ *o = &op->body;
    // Preparing now keeps the set-up out of the first frame.
    return organ_create(o, cells, options) && add_probe(op) &&
           organ_check_solver(o, solver_prepare(o->solver, FRAME_TIME, o->x));
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

bool operation_advance(operation *op, operation_frame *frame) {
    organ *o = &op->body;
    const int phase = op->frame / PHASE_FRAMES;
    const double done = op->frame++ % PHASE_FRAMES, started = seconds_now();
    solver_status status;
    frame->stats.size = sizeof frame->stats;
    const bool ok = PHASES[phase].edit(op, done / PHASE_FRAMES, (done + 1) / PHASE_FRAMES) &&
                    organ_check_solver(o, solver_step(o->solver, FRAME_TIME, o->x, o->v, &status));
    frame->seconds = seconds_now() - started;
    return ok && organ_check_solver(o, solver_get_stats(o->solver, &frame->stats));
}

operation_summary operation_summarize(const operation_frame *frames, int count) {
    operation_summary sum = {0};
    for (const operation_frame *frame = frames; frame < frames + count; frame++) {
        sum.mean_seconds += frame->seconds / count;
        sum.worst_seconds = fmax(sum.worst_seconds, frame->seconds);
        sum.iterations += frame->stats.iterations;
        sum.most_iterations = (int)fmax(sum.most_iterations, frame->stats.iterations);
        sum.factorizations += frame->stats.factorizations;
        sum.converged += frame->stats.status == SOLVER_CONVERGED;
    }
    return sum;
}

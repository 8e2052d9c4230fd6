#include "sweep/sample.h"

#include <stdio.h>

static double random_scale(double low, double high) {
    return exp(random_between(log(low), log(high)));
}

static double wave_speed(const sample_part *part) { return sqrt(part->young / part->density); }

static void draw_parts(sample *s) {
    sample_part *heavy = &s->parts[0], *light = &s->parts[1];
    s->part_count = 1 + (random_below(3) > 0);
    s->joined = s->part_count == 2 && random_below(2);
    s->mass_ratio = s->part_count == 2 ? random_scale(1e-9, 1) : 1;
    heavy->size = random_scale(1e-6, 1e3);
    heavy->density = random_scale(500, 8000);
    // The ratio comes partly from the size and partly from the density.
    const double size_ratio = pow(s->mass_ratio, random_between(0, 1) / 3);
    light->size = fmax(1e-6, heavy->size * size_ratio);
    light->density = heavy->density * s->mass_ratio * pow(heavy->size / light->size, 3);
    for (int k = 0; k < 2; k++) {
        sample_part *part = &s->parts[k];
        part->young = random_scale(1e4, 2e11) * (k ? light->density / heavy->density : 1);
        part->hold = s->h > 0 ? (holding)random_below(3) : HOLD_CLAMPED;
        part->start = s->h > 0 ? (launch)random_below(4) : LAUNCH_NONE;
    }
}

static void add_part(sample *s, int index, const problem *box, const double corner[3]) {
    problem *p = s->p;
    sample_part *part = &s->parts[index];
    part->first_vertex = index * box->n;
    part->end_vertex = part->first_vertex + box->n;
    for (int k = 0; k < box->size; k++) {
        p->rest[3 * part->first_vertex + k] = corner[k % 3] + part->size * box->rest[k];
    }
    for (int k = 0; k < 4 * box->element_count; k++) {
        p->elements[4 * p->element_count + k] = part->first_vertex + box->elements[k];
        s->part_of[p->element_count + k / 4] = index;
    }
    p->element_count += box->element_count;
    for (int v = 0; v < box->n && !(index == 1 && s->joined); v++) {
        const bool at_end = box->rest[3 * v] == 0, on_top = box->rest[3 * v + 2] > 0;
        const bool held =
            part->hold == HOLD_CLAMPED ? at_end : part->hold == HOLD_HINGED && at_end && on_top;
        p->pins[part->first_vertex + v] = held ? ALL_AXES : 0;
    }
}

// The light part's near end takes its corners from the heavy part's far end, whatever their sizes.
static void join_parts(sample *s, const problem *box) {
    problem *p = s->p;
    const int row = box->n / 4;
    for (int k = 4 * box->element_count; k < 4 * p->element_count; k++) {
        const int v = p->elements[k] - box->n;
        p->elements[k] = v % row == 0 ? v + row - 1 : p->elements[k];
    }
}

static void build_mesh(sample *s) {
    const int cells = 1 + random_below(3);
    const double width = random_scale(0.1, 1), size = s->parts[0].size;
    const problem *box =
        problem_grid(3, (int[]){cells + s->joined, 1, 1}, (double[]){1, width, width});
    problem *p = s->p = problem_empty(3, s->part_count * box->n);
    p->elements = scratch(8 * box->element_count, sizeof *p->elements);
    s->part_of = scratch(2 * box->element_count, sizeof *s->part_of);
    s->offset = random_below(3) ? size * random_scale(1, 1e7) : 0;
    double corner[3];
    for (int axis = 0; axis < 3; axis++) {
        corner[axis] = s->offset * random_between(-1, 1);
    }
    add_part(s, 0, box, corner);
    if (s->part_count == 2) {
        corner[0] += s->joined ? 1.3 * size : size * random_scale(2, 1e3);
        add_part(s, 1, box, corner);
    }
    if (s->joined) {
        join_parts(s, box);
    }
    condense_fem_material materials[2] = {rubber(s->parts[0].young), rubber(s->parts[1].young)};
    materials[0].density = s->parts[0].density;
    materials[1].density = s->parts[1].density;
    problem_fill(p, 2, materials, s->part_of);
}

// Loads and speeds are ordinary ones, cut down where they would crush a part.
static void set_in_motion(sample *s) {
    problem *p = s->p;
    double gravity = random_below(3) ? 9.81 : 0;
    s->velocity = numbers(p->size);
    for (const sample_part *part = s->parts; part < s->parts + s->part_count; part++) {
        const double span = s->joined ? s->parts[0].size : part->size;
        const double strength = 1e-4 * pow(wave_speed(part), 2) / span;
        gravity = fmin(gravity, strength);
        if (s->h > 0 && (part->hold != HOLD_FREE || s->joined)) {
            gravity = fmin(gravity, 1e3 * span / (s->h * s->h));
        }
        const double speed =
            fmin(1e-2 * wave_speed(part), 0.3 * part->size / s->h) * random_scale(1e-3, 1);
        const double *first = p->rest + 3 * part->first_vertex;
        for (int v = part->first_vertex; v < part->end_vertex && s->h > 0; v++) {
            const double along = (p->rest[3 * v] - first[0]) / part->size;
            const double up = (p->rest[3 * v + 2] - first[2]) / part->size;
            const double shapes[][3] = {[LAUNCH_NONE] = {0},
                                        [LAUNCH_STRAIGHT] = {3, -2, 1},
                                        [LAUNCH_SPIN] = {-up, 0, along},
                                        [LAUNCH_BEND] = {0, 0, along * along}};
            const bool moves = !p->pins[v] && p->masses[v] > 0;
            for (int axis = 0; moves && axis < 3; axis++) {
                s->velocity[3 * v + axis] = speed * shapes[part->start][axis];
            }
        }
    }
    p->gravity[2] = -gravity;
}

double sample_condition(const sample *s) {
    double stiffness = 0, inertia = INFINITY, condition = 0;
    for (const sample_part *part = s->parts; part < s->parts + s->part_count; part++) {
        stiffness = fmax(s->joined ? stiffness : 0, part->young * part->size);
        inertia = part->density * pow(part->size, 3) / (s->h * s->h);
        condition = fmax(condition, s->h > 0 ? stiffness / inertia : 0);
    }
    return condition;
}

sample *sample_draw(int seed) {
    static const solver_method methods[] = {SOLVER_CC, SOLVER_CC,     SOLVER_CC, SOLVER_CC,
                                            SOLVER_CC, SOLVER_NEWTON, SOLVER_CD, SOLVER_JGS2};
    sample *s = scratch(1, sizeof *s);
    random_seed(seed + 1);
    s->h = random_below(6) ? random_scale(1e-4, 0.1) : 0;
    s->options.method = methods[random_below(COUNT(methods))];
    draw_parts(s);
    build_mesh(s);
    set_in_motion(s);
    const sample_part *a = &s->parts[0], *b = &s->parts[1];
    snprintf(s->text, sizeof s->text,
             "seed %d: method %d, h %.1e, offset %.0e, gravity %.0e; size %.0e, E %.0e, hold %d, "
             "launch %d",
             seed, s->options.method, s->h, s->offset, s->p->gravity[2], a->size, a->young, a->hold,
             a->start);
    if (s->part_count == 2) {
        const size_t used = strlen(s->text);
        snprintf(s->text + used, sizeof s->text - used,
                 "; %s %.0e of the mass, size %.0e, E %.0e, hold %d, launch %d",
                 s->joined ? "joined" : "apart", s->mass_ratio, b->size, b->young, b->hold,
                 b->start);
    }
    return s;
}

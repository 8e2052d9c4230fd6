#include "driver/gain.h"

// The share of the energy that one of Newmark's steps may gain in free motion.
static const double WAVER = 0.01;

// The step's change of kinetic energy, less the work of the loads, the pins and moving obstacles.
static double kinetic_gain(const engine *e, const vec4 *v_start) {
    const model *m = e->m;
    double gain = 0;
    for (int v = 0; v < e->ctx->vertex_count; v++) {
        const vec4 before = v_start[v], after = e->spare[v];
        const vec4 force = m->load[v] + iterate_reaction(m, &e->now, v);
        gain += 0.5 * m->mass[v] * vec4_dot(after - before, after + before);
        gain -= vec4_dot(force, e->now.x[v] - m->start[v]);
    }
    EACH_CONTACT(m, c) {
        const contact_state pressed = contact_state_at(m, c, e->now.x);
        const double lift = fmax(0, vec4_dot(pressed.move, c->normal)); // out to its skin
        gain -= vec4_dot(pressed.force, c->shift + lift * c->normal);
    }
    return gain;
}

bool gain_exceeds(engine *e, const vec4 *v_start, double allowed, bool *gains) {
    if (!energy_evaluate(e->m, e->m->start, 0, NULL, &e->trial)) {
        return false;
    }
    const double kinetic = kinetic_gain(e, v_start), stored = e->now.stored - e->trial.stored;
    *gains = kinetic + stored - allowed >
             engine_options(e)->tolerance * (fabs(kinetic) + fabs(stored)) + e->now.energy_roundoff;
    return true;
}

double gain_energy_in_play(const engine *e, const vec4 *v_start) {
    const model *m = e->m;
    double flow = 0; // the kinetic energy, were nothing to hold the body
    for (int v = 0; v < e->ctx->vertex_count; v++) {
        const double momentum =
            m->mass[v] * vec4_length(v_start[v]) + m->time_step * vec4_length(m->load[v]);
        flow += m->mass[v] > 0 ? momentum * momentum / (2 * m->mass[v]) : 0;
    }
    return flow + fabs(e->now.stored);
}

// Coasting across the net force is not counted, or a body that slides fast over a host's floor
// could bounce as it liked.
double gain_waver(const engine *e, const vec4 *v_start) {
    const model *m = e->m;
    if (m->mass_total == 0) {
        return 0;
    }
    vec4 momentum = {0}, impulse = {0};
    double energy = fabs(e->now.stored);
    for (int v = 0; v < e->ctx->vertex_count; v++) {
        momentum += m->mass[v] * v_start[v];
        impulse += m->mass[v] * (e->spare[v] - v_start[v]);
        energy += m->mass[v] / 2 * vec4_dot(v_start[v], v_start[v]);
    }
    const double size = vec4_length(impulse);
    const vec4 along = size > 0 ? impulse / size : impulse;
    const vec4 across = momentum - vec4_dot(momentum, along) * along;
    return WAVER * fmax(0, energy - vec4_dot(across, across) / (2 * m->mass_total));
}

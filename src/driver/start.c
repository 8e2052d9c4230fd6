// Where the iterations start: at the guess, with the pins on their targets and the body carried
// along.
#include "driver/line_search.h"
#include "driver/stages.h"
#include "driver/turn.h"
#include "linalg/vector.h"

// Pins that the guess brings within this share of their way simply go to their targets.
static const double NEAR_MISS = 0.05;
// A guess whose residual is within this factor of the last one's needs no comparison with the
// start.
static const double AS_GOOD = 4;
// A corrected region is balanced to this share of the residual that the last guess had.
static const double CORRECTED_SHARE = 0.3;
// A guess that turns the body is tried as a rigid motion first, where a straight one would have
// this much stretch.
static const double RIGID_STRETCH = 100;
// A difference of gradients moves the pins by the first share of the positions, and by at most the
// second share of their way.
static const double NUDGE = 1e-7, LONGEST_NUDGE = 1e-3;
// Moves of the pins, before they are refused; iterations between two of them; trials of each.
enum { MOST_CARRIES = 200, RELAXATIONS = 4, CARRY_TRIALS = 31 };

// What vertex v has left to go to its target.
static vec4 gap_of(const engine *e, int v) {
    return vec4_only(e->targets[v] - e->now.x[v], e->m->fixed[v]);
}

static double largest_gap(const engine *e) {
    double largest = 0;
    EACH_PINNED(e->m, v) { largest = fmax(largest, vec4_length(gap_of(e, v))); }
    return largest;
}

static void aim_at_targets(engine *e) {
    EACH_PINNED(e->m, v) {
        e->direction[v] = vec4_without(e->direction[v], e->m->fixed[v]) + gap_of(e, v);
    }
}

// ---- The guess ----

// The guess extrapolates the pins too.
static bool nearly_arrives(const engine *e) {
    const double gap = largest_gap(e);
    double miss = 0;
    EACH_PINNED(e->m, v) {
        miss = fmax(miss, vec4_length(vec4_only(e->direction[v], e->m->fixed[v]) - gap_of(e, v)));
    }
    return gap == 0 || miss <= NEAR_MISS * gap;
}

// The guess is a chord, so its linear fit gives the sine of the angle. Keeps the guess's end in
// `straight`.
static bool aim_at_rigid_part(engine *e) {
    bool stretches = false;
    turn_fit(e, e->direction);
    EACH_TURNING_BODY(e, body) {
        const double sine = vec4_length(body->spin), angle = asin(fmin(sine, 1));
        const bool stiff = turn_stretch(body, angle) > RIGID_STRETCH;
        stretches |= stiff;
        body->rigid =
            stiff || e->m->piece_count == 0; // a soft piece must bend to follow a stiff one
        body->spin *= body->rigid && sine > 0 ? angle / sine : 0;
    }
    if (!stretches) {
        return false;
    }
    vector_add(e->ctx, e->now.x, 1, e->direction, e->straight);
    turn_bend(e, e->direction, 1, e->direction);
    return true;
}

bool guess_propose(engine *e) {
    solve_state *s = &e->s;
    s->proposed = true;
    if (s->turned_first) {
        s->turned_first = false;
        vector_add(e->ctx, e->straight, -1, e->now.x, e->direction);
        return true;
    }
    s->arrives = nearly_arrives(e);
    if (!s->arrives) {
        return true;
    }
    aim_at_targets(e);
    s->turned_first = s->may_turn && !s->pins_moved && aim_at_rigid_part(e);
    return s->turned_first || !e->correct ||
           e->correct(e->corrector_data, CORRECTED_SHARE * e->guess_norm);
}

static bool trust_guess(engine *e, bool arrives, bool *trusted) {
    if (!line_search_try(e, 1, arrives)) {
        return false;
    }
    *trusted = isfinite(e->trial.energy) && e->trial.norm < AS_GOOD * e->guess_norm;
    return true;
}

bool guess_take(engine *e, double fraction) {
    solve_state *s = &e->s;
    const bool arrives = s->arrives && s->pins_moved, unevaluated = s->start == START_CONTINUING;
    bool trusted = false;
    s->start = START_AT_GUESS;
    if (unevaluated && fraction == 1 && !s->turned_first && !trust_guess(e, arrives, &trusted)) {
        return false;
    }
    s->step = 1;
    const search_request once = {s->pins_moved ? SEEK_FEASIBLE : SEEK_LOWER, fraction, 1,
                                 .arrives = arrives};
    if (!trusted && ((unevaluated && !engine_evaluate(e, e->now.x)) || !line_search(e, &once))) {
        return false;
    }
    if (s->step > 0) {
        engine_accept(e);
    }
    e->guess_norm = s->step == 1 ? e->now.norm : 0;
    s->stage = s->turned_first ? STAGE_GUESS : STAGE_CARRY;
    return true;
}

// ---- Carrying the pins ----

// The linear response to the pins' gap: H_ff dx = -H_fp gap. The product is a difference of
// gradients.
static bool find_response(engine *e) {
    model *m = e->m;
    vec4 *response = e->spare;
    const double reach = model_seen_reach(m, fmax(m->extent, vector_largest(e->ctx, e->now.x)));
    const double nudge =
        reach > 0 ? fmin(LONGEST_NUDGE, NUDGE * reach / largest_gap(e)) : LONGEST_NUDGE;
    memset(e->direction, 0, e->ctx->vertex_count * sizeof *e->direction);
    aim_at_targets(e);
    inverse_factor found;
    if (!inverse_find_factor(e->inverse, e->s.carries == 0 ? INVERSE_NEARBY : INVERSE_RENEWED,
                             e->now.x, &found) ||
        !line_search_try(e, nudge, false)) {
        return false;
    }
    if (isinf(e->trial.energy)) {
        return true;
    }
    vector_combine(e->ctx, 1 / nudge, e->now.g, 1, (double[]){-1}, (const vec4 *[]){e->trial.g},
                   response);
    if (!inverse_respond(e->inverse, response, response)) {
        return false;
    }
    vector_add(e->ctx, e->direction, 1, response, e->direction);
    return true;
}

static bool stops_on_budget(engine *e) {
    const solver_status status = engine_check_budgets(e);
    if (status != SOLVER_UNFINISHED) {
        engine_stop(e, status);
    }
    return status != SOLVER_UNFINISHED;
}

// The first move is part of the start. Each later one counts as an iteration.
bool carry_propose(engine *e) {
    solve_state *s = &e->s;
    s->age = 0;
    if (largest_gap(e) == 0) {
        s->stage = STAGE_ITERATE;
        s->flat = (plateau){INFINITY, INFINITY, 0, 0};
        s->stuck = false;
        s->news = true;
        return true;
    }
    if (s->carries > 0 && stops_on_budget(e)) {
        return true;
    }
    s->proposed = true;
    return find_response(e);
}

static bool refuse_pins(engine *e) {
    int farthest = 0;
    const double largest = largest_gap(e);
    EACH_PINNED(e->m, v) { farthest = vec4_length(gap_of(e, v)) == largest ? v : farthest; }
    return FAIL(
        e->ctx, SOLVER_INFEASIBLE,
        "the pins' motion is infeasible: vertex %d stays %g short of its target, and going on "
        "gives an infinite energy or a collision",
        e->m->host_of[farthest], largest);
}

bool carry_take(engine *e, double fraction) {
    solve_state *s = &e->s;
    if (!line_search(e,
                     &(search_request){SEEK_FEASIBLE, fraction, CARRY_TRIALS, .arrives = true})) {
        return false;
    }
    // A budget may have left the body against a barrier, so the first move proves nothing.
    if ((s->step == 0 && s->carries > 0) || s->carries == MOST_CARRIES) {
        return refuse_pins(e);
    }
    if (s->step > 0) {
        engine_accept(e);
    }
    s->news = s->carries > 0;
    s->stats.iterations += s->carries > 0;
    s->carries++;
    // A move that was cut short leaves the body near a barrier, so it settles before the next.
    s->relaxations = 0;
    s->stage = s->step < 1 ? STAGE_RELAX : STAGE_CARRY;
    return true;
}

static void note_relaxation(solve_state *s) {
    if (s->search.under_way) {
        return;
    }
    s->news = s->search.moved;
    if (!s->search.moved || ++s->relaxations == RELAXATIONS) {
        s->stage = STAGE_CARRY;
    }
}

bool relax_propose(engine *e) {
    if (!e->s.search.under_way && stops_on_budget(e)) {
        return true;
    }
    const bool ok = search_propose(e);
    note_relaxation(&e->s);
    return ok;
}

bool relax_take(engine *e, double fraction) {
    const bool ok = search_take(e, fraction);
    note_relaxation(&e->s);
    return ok;
}

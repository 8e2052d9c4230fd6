// Nothing that is minimised describes friction, so whole moves can go round in a circle. Moves that
// do not shrink are then shortened, and in the end the step is given up. L-BFGS guards small moves
// by itself.
#include "driver/contacts.h"

#include "linalg/vector.h"
#include "model/balance.h"

// A course is judged after its first few moves. A move shrinks if it falls to this share of
// another, and goes straight on above this cosine. It is wide past this share of the extent.
enum { FREE_MOVES = 4, LONG_COURSE = 40, MOST_DAMPING = 4, MOST_WANDERING = 3 };
static const double SHRINKING = 0.65, STRAIGHT_ON = 0.3, WIDE_MOVE = 0.05;
static const double NARROW_WANDERING = 0.3; // what a move counts for, if it is not wide
// A term that keeps changing its contacts for this many moves is chasing a violent one.
enum { LONG_CHASE = 60, MOST_CHANGES = 20 };
// A stiff body that keeps turning starts afresh at each move, and gains little by any. More inertia
// cures that.
enum { MOST_FRESH_STARTS = 15 };
static const double THROWN = 10; // a move, over the furthest that anything travels in the step

static bool is_thrown(const engine *e) {
    const model *m = e->m;
    const double largest = vector_largest(e->ctx, e->direction);
    if (m->weight == 0 || m->extent == 0 || largest <= m->extent) {
        return false;
    }
    double travel = 0;
    for (int v = 0; v < e->ctx->vertex_count; v++) {
        travel = fmax(travel, vec4_length(e->now.x[v] - m->start[v]));
        travel = fmax(travel, vec4_length(m->predicted[v] - m->start[v]));
    }
    EACH_CONTACT(m, c) { travel = fmax(travel, vec4_length(c->shift)); }
    return largest > THROWN * travel;
}

bool course_refuse_throw(engine *e, bool *refused) {
    *refused = is_thrown(e);
    if (!*refused) {
        return true;
    }
    EACH_CONTACT(e->m, c) { c->multiplier = (vec4){0}; }
    memset(e->direction, 0, e->ctx->vertex_count * sizeof *e->direction);
    e->s.gave_up |= e->s.may_give_up;
    return engine_evaluate(e, e->now.x);
}

void course_follow(engine *e) {
    contact_course *course = &e->s.course;
    vec4 *last = e->pressed.last;
    const double size = sqrt(vector_dot(e->ctx, e->direction, e->direction));
    const bool wide = vector_largest(e->ctx, e->direction) > WIDE_MOVE * e->m->extent;
    const bool is_new = course->moves == 0 || course->iteration != e->s.stats.iterations;
    course->moves += is_new;
    course->fresh_starts += is_new && e->s.age == 0;
    const bool noise =
        e->now.total <= NEAR_ROUNDOFF * e->now.roundoff && e->now.contact.unsettled <= 1;
    if (is_new && course->moves > FREE_MOVES && !noise) {
        const double cosine = vector_dot(e->ctx, e->direction, last) / (size * course->size);
        const bool unguarded = wide || e->history.count == 0 || course->moves > LONG_COURSE;
        const bool circles = unguarded && size > SHRINKING * course->size && cosine < STRAIGHT_ON;
        course->damping =
            circles ? fmin(course->damping + 1, MOST_DAMPING) : fmax(course->damping - 0.5, 0);
        if (course->least_size == 0 || size < SHRINKING * course->least_size) {
            course->least_size = size;
            course->wandering /= 2;
        } else {
            course->wandering += wide ? 1 : unguarded ? NARROW_WANDERING : 0;
        }
    }
    course->iteration = e->s.stats.iterations;
    course->size = size;
    vector_copy(e->ctx, e->direction, last);
    if (course->damping > 0) {
        vector_rescale(e->ctx, exp2(-course->damping), e->direction, e->direction);
    }
    const bool chases = course->moves > LONG_CHASE && course->changes > MOST_CHANGES;
    const bool crawls = course->fresh_starts > MOST_FRESH_STARTS && !noise;
    e->s.gave_up |= e->s.may_give_up && (chases || crawls);
    course->lost = course->wandering >= MOST_WANDERING;
}

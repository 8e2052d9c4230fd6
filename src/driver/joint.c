#include "driver/joint.h"

#include "driver/contacts.h"
#include "linalg/vector.h"

enum { STRICT_MOVES = 3 }; // of a solve, before it makes use of the contacts' slack
// After this many moves that have not halved the best progress, shorter steps are the cheaper way.
enum { MOST_IDLE_MOVES = 40 };
// A system that leaves this share of its residual is jammed by friction. It is tried again with
// half of friction's drag, and then with none.
static const double JAMMED = 0.3;
static const double DRAGS[] = {1, 0.5, 0};
static const double GROWTH = 4; // of a move, over the one before
// A move is wild past this many times the solve's reach, which is at least this share of the
// extent.
static const double WILD = 4, LEAST_REACH = 0.005;
// The energy's slope is taken to be at least this share of the system's work.
static const double LEAST_SLOPE = 0.2;
// In the square of the corners' width: the mean squares of the breaches, and of the residual.
static const double BREACH_WEIGHT = 3, IMBALANCE_WEIGHT = 0.3;

static void follow_progress(engine *e) {
    joint_course *course = &e->s.joint;
    const double progress = engine_progress(e);
    const bool gains = course->moves++ == 0 || progress < course->best / 2;
    course->best = gains ? progress : course->best;
    course->idle = gains ? 0 : course->idle + 1;
    e->s.gave_up |= e->s.may_give_up && course->idle > MOST_IDLE_MOVES;
}

// The forces go only as far as the line search took the positions.
static bool review_last_move(engine *e) {
    const double untaken = 1 - e->s.step;
    bool changed = untaken > 0;
    if (e->s.joint.moves == 1) {
        return true;
    }
    joint_read_notes(e);
    EACH_CONTACT(e->m, c) {
        if (untaken > 0) {
            joint_retreat(c, untaken);
        }
        changed |= e->s.joint.moves > STRICT_MOVES && joint_excuse(e->m, c, e->now.x);
    }
    return !changed || energy_evaluate_feasible(e->m, e->now.x, &e->now);
}

// Both fall with the residual, so the last iterations are Newton's own.
static joint_care choose_care(const engine *e) {
    const iterate *it = &e->now;
    double square = 0;
    int count = 0;
    EACH_CONTACT(e->m, c) {
        const double breach = joint_breach(e->m, c, it->x);
        square += breach * breach;
        count += breach != 0;
    }
    const double imbalance = IMBALANCE_WEIGHT * it->norm * it->norm / e->ctx->vertex_count;
    return (joint_care){.width = sqrt(BREACH_WEIGHT * square / MAX(count, 1) + imbalance),
                        .caution = it->total > 0 ? it->total / fmax(it->acting, it->total) : 0};
}

static bool find_direction(engine *e, joint_solution *solution) {
    joint_care care = choose_care(e);
    bool drags = true;
    *solution = (joint_solution){.left = INFINITY};
    for (size_t k = 0; k < sizeof DRAGS / sizeof *DRAGS && drags && solution->left > JAMMED; k++) {
        care.drag = DRAGS[k];
        drags = false;
        EACH_CONTACT(e->m, c) {
            joint_linearise(e->m, c, e->now.x, &care);
            drags |= vec4_dot(c->spring.drag, c->spring.drag) > 0;
        }
        inverse_factor found;
        if ((k == 0 && !inverse_find_factor(e->inverse, INVERSE_ANEW, e->now.x, &found)) ||
            !joint_solve(e, e->now.norm + care.width, solution)) {
            return false;
        }
    }
    return true;
}

// Contacts that are far from true of the iterate can contradict each other, and then throw the body
// further than it has gone in the whole step. A shorter step keeps them true.
static double share_to_take(engine *e) {
    joint_course *course = &e->s.joint;
    const double size = vector_largest(e->ctx, e->direction), before = course->size * e->s.step;
    const double shortest = joint_short_move(e->m);
    if (course->moves == 1) {
        vector_add(e->ctx, e->now.x, -1, e->m->start, e->spare);
        course->reach =
            fmax(fmax(size, vector_largest(e->ctx, e->spare)), LEAST_REACH * e->m->extent);
    }
    e->s.gave_up |= e->s.may_give_up && size > WILD * course->reach && e->s.step == 1;
    const double most =
        fmin(course->reach, before > 0 ? fmax(GROWTH * before, shortest) : INFINITY);
    course->size = fmin(size, most);
    return size > most ? most / size : 1;
}

bool joint_direct(engine *e) {
    model *m = e->m;
    joint_solution solution;
    follow_progress(e);
    if (!lbfgs_allocate(e->ctx, &e->history) || !review_last_move(e) ||
        !find_direction(e, &solution)) {
        return false;
    }
    e->history.count = 0;
    bool thrown = false;
    if (e->s.may_give_up && !course_refuse_throw(e, &thrown)) {
        return false;
    }
    if (thrown) {
        return true;
    }
    const double share = share_to_take(e);
    EACH_CONTACT(m, c) {
        // The energy's springs are softer than the system's.
        if (c->spring.along > 0) {
            const vec4 move = contact_gather(c, &c->plane, e->direction);
            const double held = vec4_dot(move, joint_relief(c, move));
            solution.work -= held - fmin(held, c->stiffness * vec4_dot(move, move));
        }
        joint_advance(m, c, e->now.x, e->direction, share);
    }
    vector_rescale(e->ctx, share, e->direction, e->direction);
    contacts_choose_skin(m);
    if (!joint_take_notes(e) || !engine_evaluate(e, e->now.x)) {
        return false;
    }
    const double slope = vector_dot(e->ctx, e->now.g, e->direction);
    e->s.search.allowance = fmax(0, slope + LEAST_SLOPE * share * fabs(solution.work));
    return true;
}

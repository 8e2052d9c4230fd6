// Recording solves, and reversing them.
#include "api/handle.h"

// A gradient that is a small difference of large ones then still has four digits after fifty steps.
static const double DEFAULT_TOLERANCE = 1e-8;
// The residual of a stiff or slender body rounds to more than that. Up to this, it is noise among
// the stiffest modes, which move the least.
static const double DEFAULT_AT_PRECISION_LIMIT = 1e-5;

solver_error solver_record(solver_handle *solver, int on) {
    if (!solver) {
        return SOLVER_BAD_ARGUMENT;
    }
    tape_clear(&solver->ctx, &solver->record);
    reversal_release(&solver->ctx, &solver->reversed);
    solver->record.on = on != 0;
    return SOLVER_OK;
}

int solver_recorded(const solver_handle *solver) { return solver ? solver->record.steps : 0; }

static bool reverse(solver_handle *s, const solver_adjoint *given, solver_status *status) {
    context *ctx = &s->ctx;
    solver_adjoint adjoint;
    if (!copy_sized(ctx, given, &adjoint, sizeof adjoint, "adjoint") ||
        !check_present(ctx, status, "status") || !check_vector(ctx, adjoint.x, "x")) {
        return false;
    }
    if (s->record.solves.count == 0) {
        return FAIL(ctx, SOLVER_BAD_ARGUMENT, "there is no solve on the record: %s",
                    s->record.on ? "all have been reversed" : "call solver_record first");
    }
    if (!(adjoint.tolerance >= 0 && adjoint.tolerance < 1)) {
        return FAIL(ctx, SOLVER_BAD_ARGUMENT, "the tolerance is %g, but must be between 0 and 1",
                    adjoint.tolerance);
    }
    const bool by_default = adjoint.tolerance == 0;
    adjoint.tolerance = by_default ? DEFAULT_TOLERANCE : adjoint.tolerance;
    if ((tape_end(&s->record)[-1].h > 0 && !check_vector(ctx, adjoint.v, "v")) ||
        !reverse_step(&s->w, &s->record, &s->reversed, &adjoint, &s->stats)) {
        return false;
    }
    if (by_default && s->stats.status == SOLVER_PRECISION_LIMIT &&
        s->stats.relative_residual <= DEFAULT_AT_PRECISION_LIMIT) {
        s->stats.status = SOLVER_CONVERGED;
    }
    *status = s->stats.status;
    return true;
}

solver_error solver_reverse(solver_handle *solver, const solver_adjoint *adjoint,
                            solver_status *status) {
    return API_CALL(solver, reverse(solver, adjoint, status));
}

// Of the parts of the step that was reversed last. The caller clears `memory`.
static bool find_poses(solver_handle *s, arena *memory, step_poses *poses) {
    const tape *t = &s->record;
    if (t->reversed == 0 || tape_end(t)->vertex_count != s->ctx.vertex_count) {
        return FAIL(&s->ctx, SOLVER_BAD_ARGUMENT, "no solve has just been reversed");
    }
    poses->count = t->reversed;
    if (!TAKE(&s->ctx, memory, poses->parts, poses->count)) {
        return false;
    }
    for (int k = 0; k < poses->count; k++) {
        const taped_solve *solve = tape_end(t) + k;
        poses->parts[k] = (element_poses){solve->h, solve->start, solve->end,
                                          s->reversed.latest.parts[k].response};
    }
    return true;
}

static bool reverse_parameters(solver_handle *s, int id, int first, int count, double *gradient) {
    context *ctx = &s->ctx;
    const input_term *t = input_find_term(&s->w.given, id);
    if (!t || !check_present(ctx, gradient, "gradient")) {
        return false;
    }
    if (first < 0 || count < 0 || count > t->host.parameter_count - first) {
        return FAIL(ctx, SOLVER_BAD_ARGUMENT, "term %d has %d parameters, and not %d from %d on",
                    id, t->host.parameter_count, count, first);
    }
    arena scratch = {0};
    step_poses poses;
    const bool ok = find_poses(s, &scratch, &poses) &&
                    elements_reverse_parameters(ctx, id, &t->host, poses, first, count, gradient);
    arena_clear(ctx, &scratch);
    return ok;
}

solver_error solver_reverse_parameters(solver_handle *solver, int id, int first, int count,
                                       double *gradient) {
    return API_READ(solver, reverse_parameters(solver, id, first, count, gradient));
}

static bool reverse_elements(solver_handle *s, const solver_term *given, double *gains) {
    context *ctx = &s->ctx;
    solver_term host;
    arena scratch = {0};
    step_poses poses;
    const bool ok = copy_sized(ctx, given, &host, sizeof host, "term") &&
                    find_poses(s, &scratch, &poses) && check_present(ctx, gains, "gains") &&
                    input_term_check(ctx, -1, &host) &&
                    elements_find_gains(ctx, &host, poses, gains);
    arena_clear(ctx, &scratch);
    return ok;
}

solver_error solver_reverse_elements(solver_handle *solver, const solver_term *host_term,
                                     double *gains) {
    return API_READ(solver, reverse_elements(solver, host_term, gains));
}

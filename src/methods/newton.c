// Newton's method: dx = -H^-1 g, with H factored by CHOLMOD at every iteration.
#include "methods/backend.h"

static basis_plan set_up(inverse *inv) {
    const solver_options *o = inv->given.options;
    return (basis_plan){.corotates = options_corotate(o), .blas_threads = o->blas_threads};
}

static bool refresh(inverse *inv, inverse_reason reason, const inverse_moment *now, bool *changed) {
    *changed = false;
    return reason != INVERSE_HOST_ASKS ||
           basis_build(&inv->basis, now->it->x, SOLVER_REBUILD_FIRST);
}

static bool apply(inverse *inv, const inverse_moment *now, const vec4 *q, vec4 *z) {
    basis *b = &inv->basis;
    const model *m = b->m;
    // Finding the contacts' forces takes several solves at one point.
    const bool again = m->contacts.all.count > 0 && m->contacts.spring == 0 && b->built &&
                       !b->rotated && b->assembly == m->assemblies && b->held.weight == m->weight &&
                       b->held.term_version == m->term_version &&
                       memcmp(b->held.pose, now->it->x, m->ctx->vertex_count * sizeof *q) == 0;
    return (again || basis_build(b, now->it->x, SOLVER_REBUILD_NONE)) && basis_respond(b, q, z);
}

static bool basis_serves(const inverse *inv, inverse_grade grade) {
    const basis *b = &inv->basis;
    const bool same_material = b->held.material_edits == b->m->material_edits;
    return grade != INVERSE_RENEWED && same_material && !basis_repinned(b) && !basis_outdated(b);
}

const backend_table backend_newton = {
    sizeof(inverse), {.global = true}, set_up, refresh, apply, .basis_serves = basis_serves};

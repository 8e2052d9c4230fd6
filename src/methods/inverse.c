#include "methods/backend.h"

#include "linalg/vector.h"
#include "model/pattern.h"

// A checked factor goes on being believed while no vertex is further from its pose than this share
// of the extent.
static const double CHECKED_RANGE = 1e-6;

static const backend_table *backend_for(const solver_options *o) {
    if (o->method == SOLVER_CD) {
        return o->sweep == SOLVER_SWEEP_JACOBI ? &backend_jacobi : &backend_gauss_seidel;
    }
    return o->method == SOLVER_NEWTON ? &backend_newton : &backend_subspace;
}

inverse *inverse_create(const inverse_setup *setup) {
    const backend_table *kind = backend_for(setup->options);
    arena memory = {0};
    inverse *inv = arena_take(setup->m->ctx, &memory, 1, kind->size);
    if (!inv) {
        return NULL;
    }
    inv->kind = kind;
    inv->given = *setup;
    inv->memory = memory;
    basis_plan plan = kind->set_up(inv);
    plan.frugal = setup->one_of_many;
    basis_init(&inv->basis, setup->m, &plan, setup->stats);
    return inv;
}

void inverse_destroy(inverse *inv) {
    if (!inv) {
        return;
    }
    if (inv->kind->release) {
        inv->kind->release(inv);
    }
    if (inv->spare) {
        basis_clear(inv->spare);
    }
    basis_clear(&inv->basis);
    arena_clear(inv->given.m->ctx, &inv->memory);
}

bool inverse_survives(const solver_options *before, const solver_options *after) {
    return backend_for(before) == backend_for(after) && before->method == after->method &&
           before->basis_form == after->basis_form && before->basis_policy == after->basis_policy &&
           before->block_refresh == after->block_refresh && before->precision == after->precision &&
           before->blas_threads == after->blas_threads;
}

bool inverse_only_steers(const solver_options *o) {
    return options_collapse(o) && !o->no_acceleration;
}

inverse_traits inverse_traits_of(const inverse *inv) {
    inverse_traits traits = inv->kind->traits;
    traits.faithful = traits.global && !inv->basis.plan.loop;
    return traits;
}

bool inverse_refresh(inverse *inv, inverse_reason reason, const inverse_moment *now,
                     bool *changed) {
    *changed = false;
    if (reason == INVERSE_SOLVE_ENDS && inv->spare) {
        basis_clear(inv->spare);
    }
    const bool had_basis = inv->basis.built;
    if (!pattern_update_material(inv->given.m) || !inv->kind->refresh(inv, reason, now, changed)) {
        return false;
    }
    if (reason == INVERSE_HOST_ASKS && had_basis) {
        inv->given.stats->rebuild_cause = SOLVER_REBUILD_SCHEDULE;
    }
    return true;
}

bool inverse_apply(inverse *inv, const inverse_moment *now, const vec4 *q, vec4 *z) {
    return inv->kind->apply(inv, now, q, z);
}

double inverse_rebuild_cost(const inverse *inv) {
    return inv->kind->rebuild_cost ? inv->kind->rebuild_cost(inv) : 0;
}

double inverse_factor_cost(const inverse *inv) { return inv->basis.facts.compute_cost; }

double inverse_factor_in_solves(const inverse *inv) {
    const factor_facts *facts = &inv->basis.facts;
    return facts->compute_cost / (facts->solve_cost + 1);
}

unsigned inverse_version(const inverse *inv) { return inv->basis.version; }

bool inverse_is_repaired(const inverse *inv) { return inv->basis.repair > 0; }
bool inverse_is_exact(const inverse *inv) { return inv->basis.facts.exact; }

// A whole solve for each axis of each vertex, which serves whatever has been added to the factor.
static bool condense_by_solves(inverse *inv, const inverse_moment *now, int known, int count,
                               const int *vertices, double *G, size_t stride) {
    const model *m = inv->given.m;
    vec4 *column = inv->basis.work[2];
    for (size_t row = 3 * (size_t)known; row < 3 * (size_t)count; row++) {
        const int v = vertices[row / 3];
        memset(column, 0, m->ctx->vertex_count * sizeof *column);
        column[v][row % 3] = (int)(row % 3) < m->ctx->dimension;
        column[v] = vec4_without(column[v], m->fixed[v]);
        if (!inverse_apply(inv, now, column, column)) {
            return false;
        }
        for (size_t other = 0; other <= row; other++) {
            G[row * stride + other] = column[vertices[other / 3]][other % 3];
            G[other * stride + row] = G[row * stride + other];
        }
    }
    return true;
}

bool inverse_condense(inverse *inv, const inverse_moment *now, int known, int count,
                      const int *vertices, double *G, size_t stride) {
    basis *b = &inv->basis;
    return patch_is_empty(b->patch) && !basis_repinned(b)
               ? basis_condense(b, known, count, vertices, G, stride)
               : condense_by_solves(inv, now, known, count, vertices, G, stride);
}

static bool choose_spare(inverse *inv) {
    context *ctx = inv->given.m->ctx;
    if (!inv->spare) {
        inv->memory.failed = false; // an earlier attempt may have
        if (!TAKE(ctx, &inv->memory, inv->spare, 1)) {
            return false;
        }
        basis_init(inv->spare, inv->given.m, &(basis_plan){.packs = true}, &inv->spare_stats);
    }
    inv->chosen = inv->spare;
    return true;
}

static double distance_from_pose(basis *b, const vec4 *x) {
    vector_add(b->m->ctx, x, -1, b->held.pose, b->work[0]);
    return vector_largest(b->m->ctx, b->work[0]);
}

static bool is_current(basis *b, inverse_grade grade, const vec4 *x) {
    const model *m = b->m;
    if (!basis_is_whole(b) || b->held.term_version != m->term_version || basis_repinned(b) ||
        basis_outdated(b)) {
        return false;
    }
    if (grade == INVERSE_HERE) {
        return b->assembly == m->assemblies && distance_from_pose(b, x) == 0;
    }
    return b->checked && distance_from_pose(b, x) <= CHECKED_RANGE * m->extent;
}

bool inverse_has_factored(inverse *inv, const vec4 *x) {
    basis *b = inv->chosen;
    return b && b->repair == 0 && is_current(b, INVERSE_HERE, x);
}

// A new basis would also serve the next solve, which the old one serves no better than this.
double inverse_steps_worth_a_factor(const inverse *inv) {
    const double cost = inverse_rebuild_cost(inv);
    return cost > 0 ? cost - inv->given.stats->iterations : inverse_factor_in_solves(inv);
}

static bool find_fresh_factor(inverse *inv, inverse_grade grade, const vec4 *x, bool *built) {
    if (inv->kind->keeps_basis && inv->kind->keeps_basis(inv) && !choose_spare(inv)) {
        return false;
    }
    *built = grade == INVERSE_ANEW || !is_current(inv->chosen, grade, x);
    if (!*built) {
        return true;
    }
    return grade == INVERSE_CHECKED ? basis_build_checked(inv->chosen, x)
                                    : basis_build(inv->chosen, x,
                                                  grade == INVERSE_ANEW ? SOLVER_REBUILD_SLOW
                                                                        : SOLVER_REBUILD_STABILITY);
}

bool inverse_find_factor(inverse *inv, inverse_grade grade, const vec4 *x, inverse_factor *found) {
    basis *b = inv->chosen = &inv->basis;
    bool built = false, ok = true;
    *found = (inverse_factor){0};
    if (grade >= INVERSE_HERE) {
        ok = find_fresh_factor(inv, grade, x, &built);
    } else if (basis_is_whole(b) && inv->kind->basis_serves(inv, grade)) {
        if (grade != INVERSE_IF_HELD) {
            basis_follow(b, x);
        }
    } else if (grade == INVERSE_IF_HELD) {
        return true;
    } else {
        built = true;
        ok = basis_build(b, x, SOLVER_REBUILD_SLOW);
    }
    b = inv->chosen;
    *found =
        (inverse_factor){ok, built, b->facts.exact, b->repair > 0, b->singular, b->held.stiffness};
    return ok;
}

bool inverse_respond(inverse *inv, const vec4 *q, vec4 *z) {
    const model *m = inv->given.m;
    const bool ok = basis_respond(inv->chosen, q, z);
    EACH_PINNED(m, v) { z[v] = vec4_without(z[v], m->fixed[v]); }
    return ok;
}

// A light part beside a heavy one moves as it would alone.
#include "core/reference.h"
#include "core/suites.h"
#include "core/terms.h"

// The rubber beam, a tenth as large, with a steel block's vertices after its own. The block stands
// on one face.
static problem *beam_beside_block(const problem *beam, bool joined) {
    const problem *block = problem_cube(3, 2, rubber(2e11));
    problem *p = problem_empty(3, beam->n + block->n);
    p->element_count = beam->element_count + block->element_count;
    p->elements = scratch(4 * p->element_count, sizeof *p->elements);
    int *is_steel = scratch(p->element_count, sizeof *is_steel);
    for (int k = 0; k < 4 * p->element_count; k++) {
        const int own = k - 4 * beam->element_count;
        p->elements[k] = own < 0 ? beam->elements[k] : beam->n + block->elements[own];
        is_steel[k / 4] = own >= 0;
    }
    for (int k = 0; k < p->size; k++) {
        p->rest[k] = k < beam->size ? beam->rest[k] : block->rest[k - beam->size] + (k % 3 == 1);
    }
    memcpy(p->pins, beam->pins, beam->n);
    memset(p->pins + beam->n, ALL_AXES, 9);
    memcpy(p->gravity, beam->gravity, sizeof p->gravity);
    condense_fem_material materials[] = {rubber(2e6), rubber(2e11)};
    materials[1].density = 7800;
    problem_fill(p, 2, materials, is_steel);
    if (joined) { // by a thread too weak to matter
        problem_add_term(p, ties(p, 2, 1, (int[]){beam->n - 1, p->n - 1}, 1e-9));
    }
    return p;
}

static problem *small_beam(double gravity) {
    problem *p = problem_bare_beam(3);
    for (int k = 0; k < p->size; k++) {
        p->rest[k] *= 0.1;
    }
    p->gravity[2] = gravity;
    problem_fill(p, 1, (condense_fem_material[]){rubber(2e6)}, NULL);
    return p;
}

typedef enum { SAGS, SAGS_IN_STATICS, VIBRATES_BESIDE_STRAIN } loading;

static void run(problem *p, int beam_vertices, solver_options o, loading how) {
    problem_open(p, o);
    for (int v = 0; v < beam_vertices && how == VIBRATES_BESIDE_STRAIN; v++) {
        p->v[3 * v + 2] = p->pins[v] ? 0 : 0.05;
    }
    for (int step = 0; step < (how == SAGS_IN_STATICS ? 1 : 20); step++) {
        expect_equal(problem_solve(p, how == SAGS_IN_STATICS ? 0 : 1e-3), SOLVER_CONVERGED);
    }
}

static void light_beam_moves_as_it_does_alone(void) {
    for (loading how = SAGS; how <= VIBRATES_BESIDE_STRAIN; how++) {
        problem *alone = small_beam(how == VIBRATES_BESIDE_STRAIN ? 0 : -9.81);
        run(alone, alone->n, (solver_options){.method = SOLVER_NEWTON, .tolerance = 1e-10}, how);
        const double motion = distance(alone->size, alone->x, alone->rest);
        solver_options o;
        for (int b = 0; backend(b / 2, &o); b++) {
            if (how == SAGS_IN_STATICS && o.method == SOLVER_JGS2) { // it needs half a minute
                continue;
            }
            describe("loading %d, joined %d", how, b % 2);
            problem *p = beam_beside_block(alone, b % 2);
            if (how == VIBRATES_BESIDE_STRAIN) {
                problem_pin_side(p, 2, 1, ALL_AXES);
                problem_shift_side(p, 2, 1, 2, 1e-3);
            }
            o.max_iterations = 1000000;
            run(p, alone->n, o, how);
            expect_at_most(distance(alone->size, p->x, alone->x), 1e-3 * motion);
        }
    }
}

int run_light_part_tests(void) {
    const struct CMUnitTest tests[] = {TEST(light_beam_moves_as_it_does_alone)};
    return cmocka_run_group_tests_name("light parts", tests, NULL, NULL);
}

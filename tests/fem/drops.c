// Seeded drops of a box, soft to steel, on a floor, into a wedge or on a ball.
#include "fem/body.h"

#include <stdint.h>
#include <stdlib.h>

enum { DROPS = 400, STEPS = 20, MOST_ITERATIONS = 100 };

static double uniform(uint64_t *seed, double low, double high) {
    uint64_t bits = *seed += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return low + (high - low) * 0x1p-53 * (double)((bits ^ bits >> 31) >> 11);
}

static double spread(uint64_t *seed, double low, double high) {
    return exp(uniform(seed, log(low), log(high)));
}

static int among(uint64_t *seed, int count) { return (int)uniform(seed, 0, count); }

// The box is turned about the origin, and so lies within `reach` of it.
static void place_obstacles(uint64_t *seed, double reach, body_plan *plan) {
    const double frictions[] = {0, 0.1, 0.3, 0.5, 1, 2, 10}, friction = frictions[among(seed, 7)];
    const int kind = among(seed, 4);
    const double tilt = kind == 0 ? 0 : uniform(seed, 0.1, kind == 1 ? 0.6 : 1.1);
    const double distance = reach * uniform(seed, 1.01, 2);
    plan->obstacle_count = kind == 2 ? 2 : 1;
    for (int k = 0; k < plan->obstacle_count; k++) {
        const double across = k ? -sin(tilt) : sin(tilt);
        plan->obstacles[k] =
            (condense_fem_obstacle){.point = {-distance * across, -distance * cos(tilt)},
                                    .normal = {across, cos(tilt)},
                                    .friction = friction};
    }
    if (kind == 3) {
        plan->obstacles[0].shape = CONDENSE_FEM_SPHERE;
        plan->obstacles[0].radius = 4 * reach;
        plan->obstacles[0].point[0] = uniform(seed, -reach, reach);
        plan->obstacles[0].point[UP] = -distance - 4 * reach;
    }
}

static body_plan draw_plan(uint64_t *seed) {
    const double size = spread(seed, 0.01, 1);
    body_plan plan = {.dimension = 2 + (among(seed, 3) > 0), .gravity[UP] = -GRAVITY};
    double reach = 0;
    for (int axis = 0; axis < plan.dimension; axis++) {
        plan.cells[axis] = 1 + among(seed, 4);
        plan.lengths[axis] = size * uniform(seed, 0.4, 1);
        plan.velocity[axis] = uniform(seed, -1, 1) * sqrt(GRAVITY * size);
        reach = hypot(reach, plan.lengths[axis] / 2);
    }
    const condense_fem_model models[] = {CONDENSE_FEM_STABLE_NEO_HOOKEAN, CONDENSE_FEM_NEO_HOOKEAN,
                                         CONDENSE_FEM_COROTATED};
    plan.material.model = models[among(seed, 3)];
    plan.material.density = spread(seed, 500, 8000);
    // The softest sags by a few percent under its own weight.
    plan.material.young = spread(seed, 20 * plan.material.density * GRAVITY * size, 2e11);
    plan.material.poisson = uniform(seed, 0.2, 0.45);
    plan.options.threads = 1;
    plan.options.max_iterations = 10 * MOST_ITERATIONS;
    plan.options.integrator = among(seed, 4) ? SOLVER_BACKWARD_EULER : SOLVER_BDF2;
    place_obstacles(seed, reach, &plan);
    return plan;
}

// Half of the boxes fall flat.
static void turn(uint64_t *seed, const body_plan *plan, body *b) {
    const double tilt = among(seed, 2) ? uniform(seed, 0, M_PI) : 0;
    const double roll = b->d == 3 && tilt > 0 ? uniform(seed, 0, M_PI) : 0;
    for (double *x = b->x; x < b->x + b->d * b->count; x += b->d) {
        const double p[3] = {x[0] - plan->lengths[0] / 2, x[1] - plan->lengths[1] / 2,
                             b->d == 3 ? x[2] - plan->lengths[2] / 2 : 0};
        const double y = sin(tilt) * p[0] + cos(tilt) * p[1];
        x[0] = cos(tilt) * p[0] - sin(tilt) * p[1];
        x[1] = cos(roll) * y - sin(roll) * p[2];
        if (b->d == 3) {
            x[2] = sin(roll) * y + cos(roll) * p[2];
        }
    }
}

static double least_gap(const body_plan *plan, const body *b) {
    double least = INFINITY;
    for (int k = 0; k < plan->obstacle_count * b->count; k++) {
        const condense_fem_obstacle *o = &plan->obstacles[k / b->count];
        double height = 0, distance = 0;
        for (int axis = 0; axis < b->d; axis++) {
            const double offset = b->x[k % b->count * b->d + axis] - o->point[axis];
            height += offset * o->normal[axis];
            distance = hypot(distance, offset);
        }
        least = fmin(least, o->shape == CONDENSE_FEM_PLANE ? height : distance - o->radius);
    }
    return least;
}

typedef struct {
    int failed, slow, worst;
    double iterations;
} tally;

static void drop(int number, tally *sum) {
    uint64_t seed = 1000003 * (uint64_t)number;
    const body_plan plan = draw_plan(&seed);
    const double h = spread(&seed, 0.003, 0.1);
    body b = body_create(plan);
    turn(&seed, &plan, &b);
    const double initial = body_energy(&b, GRAVITY),
                 scale = body_mass(&b) * GRAVITY * plan.lengths[0];
    int worst = 0, worst_step = 0;
    const char *fault = NULL;
    for (int step = 0; step < STEPS && !fault; step++) {
        solver_status status;
        solver_stats stats = {.size = sizeof stats};
        const solver_error error = solver_step(b.solver, h, b.x, b.v, &status);
        assert_int_equal(solver_get_stats(b.solver, &stats), SOLVER_OK);
        fault = error                                               ? solver_error_name(error)
                : status != SOLVER_CONVERGED                        ? solver_status_name(status)
                : least_gap(&plan, &b) < 0                          ? "inside"
                : body_energy(&b, GRAVITY) > initial + 1e-3 * scale ? "energy gained"
                                                                    : NULL;
        worst_step = stats.iterations > worst || fault ? step : worst_step;
        worst = stats.iterations > worst ? stats.iterations : worst;
        sum->iterations += stats.iterations;
    }
    if (fault || worst > MOST_ITERATIONS) {
        print_message("drop %d (%dD, model %d, size %.2g, E %.2g, friction %g, h %.2g), step %d: "
                      "%s, %d iterations\n",
                      number, b.d, plan.material.model, plan.lengths[0], plan.material.young,
                      plan.obstacles[0].friction, h, worst_step, fault ? fault : "slow", worst);
    }
    sum->failed += fault != NULL;
    sum->slow += worst > MOST_ITERATIONS;
    sum->worst = worst > sum->worst ? worst : sum->worst;
    body_destroy(&b);
}

static void every_step_converges_soon_outside_and_with_no_energy_gained(void **state) {
    const int *range = *state;
    tally sum = {0};
    for (int number = range[1]; number < range[1] + range[0]; number++) {
        drop(number, &sum);
    }
    print_message("%d drops: %d failed, %d slow; %.2f iterations a step, and %d at most\n",
                  range[0], sum.failed, sum.slow, sum.iterations / (STEPS * range[0]), sum.worst);
    assert_int_equal(sum.failed + sum.slow, 0);
}

// test_fem_drops [COUNT [FIRST]]
int main(int argc, char **argv) {
    int range[2] = {DROPS, 0};
    for (int k = 1; k < argc && k <= 2; k++) {
        range[k - 1] = (int)strtol(argv[k], NULL, 10);
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(
        every_step_converges_soon_outside_and_with_no_energy_gained, range)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Every gradient against central differences of whole runs.
#include "experiment.h"

static const double AGREEMENT = 1e-4;
// Of each input's scale. A short step drowns in the solves' own error, but over many steps of
// contact a long one takes some vertex from sticking to sliding. So there it may be shortened.
static const double STEP = 3e-4, IMPACT_STEP = 1e-5, SHORTEST_IMPACT_STEP = 0.9e-9;

static const condense_fem_material SOFT = {.young = 2e4, .poisson = 0.3, .density = 100};

// Zero for an input that the experiment does not have.
static double scale_of(const experiment *e, int input) {
    const condense_fem_material *m = &e->plan.material;
    const double scales[INPUT_COUNT] = {[CONDENSE_FEM_PRESSURE] = e->pressure,
                                        [CONDENSE_FEM_ACTIVATION] = m->active_stress > 0,
                                        [CONDENSE_FEM_YOUNG] = m->young,
                                        [CONDENSE_FEM_POISSON] =
                                            m->young > 0 ? 0.5 - m->poisson : 0,
                                        [CONDENSE_FEM_DAMPING] = m->damping,
                                        [CONDENSE_FEM_BULK] = m->bulk,
                                        [CONDENSE_FEM_C10] = m->c10,
                                        [CONDENSE_FEM_C01] = m->c01,
                                        [CONDENSE_FEM_C20] = m->c20,
                                        [CONDENSE_FEM_C30] = m->c30,
                                        [CONDENSE_FEM_FIBRE_STIFFNESS] = m->fibre_stiffness,
                                        [CONDENSE_FEM_ACTIVE_STRESS] = m->active_stress,
                                        [CONDENSE_FEM_MU + 1] = m->mu[1],
                                        [CONDENSE_FEM_ALPHA + 1] = m->alpha[1],
                                        [INPUT_X] = e->h > 0 || e->friction > 0 ? 0.01 : 0,
                                        [INPUT_V] = e->h > 0 ? 0.1 : 0,
                                        [INPUT_FORCES] = 1,
                                        [INPUT_TARGETS] = e->pinned_sides ? 0.03 : 0,
                                        [INPUT_MASSES] = 1,
                                        [INPUT_GRAVITY] = 1,
                                        [INPUT_DENSITY] = m->density,
                                        [INPUT_FRICTION] = e->friction,
                                        [INPUT_SPRING_STIFFNESS] = 300 * e->has_spring,
                                        [INPUT_SPRING_LENGTH] = e->has_spring};
    return fabs(scales[input]);
}

static double loss_with(const experiment *e, int input, double change) {
    run r = run_forward(e, input, change);
    const double loss = r.loss;
    run_destroy(&r);
    return loss;
}

static void check(const experiment *e) {
    double slopes[INPUT_COUNT];
    run r = run_forward(e, 0, 0);
    run_backward(&r, slopes);
    assert_true(!e->has_floor || r.most_contacts > 0);
    run_destroy(&r);
    int wrong = 0;
    for (int input = 0; input < INPUT_COUNT; input++) {
        const bool impacts = e->has_floor && e->h > 0;
        const double scale = scale_of(e, input);
        double share = impacts ? IMPACT_STEP : STEP, slope;
        bool agrees;
        if (scale == 0) {
            continue;
        }
        do {
            const double step = share * scale;
            slope = (loss_with(e, input, step) - loss_with(e, input, -step)) / (2 * step);
            agrees = fabs(slopes[input] - slope) <= AGREEMENT * fabs(slope);
            share /= 10;
        } while (!agrees && impacts && share > SHORTEST_IMPACT_STEP);
        if (!agrees) {
            print_error("%s, input %d: %.9g, but differences give %.9g\n", e->name, input,
                        slopes[input], slope);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

static experiment beam(const char *name, condense_cell_kind kind) {
    return (experiment){name,
                        {kind, {3, 1, 1}, {2, 0.7, 0.6}, .material = SOFT},
                        .solves = 2,
                        .pinned_sides = X_LOW,
                        .gravity = {0.5, -2, 0.3},
                        .has_spring = true};
}

static experiment swing(const char *name, solver_integrator integrator) {
    experiment e = beam(name, CONDENSE_TET4);
    e.plan.options.integrator = integrator;
    e.solves = 50;
    e.h = 0.02;
    e.velocity[1] = 0.4;
    return e;
}

static void statics_of_each_kind(void **state) {
    (void)state;
    EACH_KIND(kind) {
        experiment e = beam(cell_layout_of(kind)->name, kind);
        e.plan.attached = kind % 2;
        e.plan.material.model = kind % MODEL_COUNT;
        e.plan.material.thickness = kind == CONDENSE_QUAD4 ? 0.8 : 0;
        check(&e);
    }
}

static void rubbers_and_fibres(void **state) {
    (void)state;
    const condense_fem_material materials[] = {
        {.model = CONDENSE_FEM_MOONEY_RIVLIN, .bulk = 1e6, .c10 = 3e3, .c01 = 1e3},
        {.model = CONDENSE_FEM_YEOH, .bulk = 1e5, .c10 = 4e3, .c20 = -2e3, .c30 = 5e4},
        {.model = CONDENSE_FEM_OGDEN, .bulk = 1e5, .mu = {5e3, 3e3}, .alpha = {2, -3}},
        {.young = 2e4, .fibre = {1, 0.3}, .fibre_stiffness = 1e4, .active_stress = 2e3}};
    const condense_cell_kind kinds[] = {CONDENSE_TET10, CONDENSE_HEX8, CONDENSE_TET4,
                                        CONDENSE_HEX8};
    for (int k = 0; k < 4; k++) {
        experiment e = beam(condense_fem_model_name(materials[k].model), kinds[k]);
        e.plan.material = materials[k];
        e.plan.material.density = SOFT.density;
        e.activation = -0.5; // which stretches the fibres
        check(&e);
    }
}

// A load on an open patch has no energy, so its stiffness is not symmetric.
static void pressures(void **state) {
    (void)state;
    const unsigned sides[] = {ALL_SIDES, ALL_SIDES & ~X_LOW, Y_HIGH};
    for (int k = 0; k < 6; k++) {
        experiment e = k < 3 ? beam("pressure", CONDENSE_HEX8) : swing("blow", SOLVER_BDF2);
        e.solves = k < 3 ? 2 : 6;
        e.pressed_sides = sides[k % 3];
        e.pressure = k % 3 == 2 ? 150 : 2000;
        check(&e);
    }
}

static void fifty_steps_of_each_integrator(void **state) {
    (void)state;
    for (int k = 0; k < 6; k++) {
        experiment e = swing(k < 3 ? "even steps" : "uneven, damped and let go", k % 3);
        e.uneven = k >= 3;
        e.release = k >= 3 ? 30 : 0;
        e.plan.material.damping = k >= 3 ? 0.02 : 0;
        check(&e);
    }
}

static void each_back_end(void **state) {
    (void)state;
    for (solver_method method = SOLVER_NEWTON; method <= SOLVER_JGS2; method++) {
        experiment e = swing("back-end", SOLVER_BACKWARD_EULER);
        e.plan.options.method = method;
        e.solves = 3;
        check(&e);
    }
}

static experiment landing(const char *name, condense_cell_kind kind, double friction) {
    return (experiment){name,
                        {kind, {2, 1, 2}, {1, 0.5, 0.8}, .jitter = 0.1, .material = SOFT},
                        .solves = 50,
                        .h = 0.01,
                        .gravity = {1, -10, 0.5},
                        .velocity = {1.3, -0.5, -0.6},
                        .has_floor = true,
                        .friction = friction,
                        .height = 0.02};
}

// The blow makes the schemes of second order fall back on backward Euler.
static void landing_sliding_and_sticking(void **state) {
    (void)state;
    const double frictions[] = {0, 0.2, 0.7};
    for (int k = 0; k < 9; k++) {
        experiment e =
            landing("landing", k == 7 ? CONDENSE_QUAD4 : CONDENSE_TET4, frictions[k / 3]);
        e.plan.options.integrator = k % 3;
        check(&e);
    }
}

static void steps_in_parts(void **state) {
    (void)state;
    for (int k = 0; k < 4; k++) {
        experiment e = k < 3 ? swing("cut", k) : landing("cut landing", CONDENSE_TET4, 0.2);
        e.cut = true;
        e.solves = 14;
        e.plan.material.damping = 0.01;
        check(&e);
    }
}

static void contact_in_statics(void **state) {
    (void)state;
    experiment held = landing("held by friction", CONDENSE_HEX8, 0.6);
    held.solves = 1;
    held.h = held.height = 0;
    check(&held);
    experiment dragged = beam("dragged", CONDENSE_TET4);
    dragged.has_floor = true;
    dragged.height = 0.03;
    dragged.friction = 0.3;
    dragged.gravity[1] = -10;
    check(&dragged);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(statics_of_each_kind),
                                       cmocka_unit_test(rubbers_and_fibres),
                                       cmocka_unit_test(pressures),
                                       cmocka_unit_test(fifty_steps_of_each_integrator),
                                       cmocka_unit_test(each_back_end),
                                       cmocka_unit_test(landing_sliding_and_sticking),
                                       cmocka_unit_test(steps_in_parts),
                                       cmocka_unit_test(contact_in_statics)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

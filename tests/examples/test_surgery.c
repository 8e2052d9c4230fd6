// The operation of examples/surgery, on coarser organs.
#include "fem/probe.h"
#include "surgery/operation.h"

static void start(operation *op, const int *cells, solver_options options) {
    if (!operation_start(op, cells, &options)) {
        fail_msg("%s", op->body.error);
    }
}

static void advance_to(operation *op, int last) {
    while (op->frame < last) {
        operation_frame frame;
        if (!operation_advance(op, &frame)) {
            fail_msg("%s", op->body.error);
        }
        assert_int_equal(frame.stats.status, SOLVER_CONVERGED);
    }
}

static double total_mass(const organ *o) {
    double mass = 0;
    for (int v = 0; v < o->vertex_count; v++) {
        mass += condense_fem_masses(o->fem)[v];
    }
    return mass;
}

static double widest_gap(const organ *o) {
    double widest = 0;
    for (int copy = o->mesh->vertex_count; copy < o->vertex_count; copy++) {
        for (int v = 0; v < o->mesh->vertex_count; v++) {
            if (organ_distance(o->rest + 3 * v, o->rest + 3 * copy) == 0) {
                widest = fmax(widest, organ_distance(o->x + 3 * v, o->x + 3 * copy));
            }
        }
    }
    return widest;
}

static void each_tool_has_its_effect(void **state) {
    (void)state;
    operation op;
    start(&op, (int[]){14, 12, 3}, OPERATION_OPTIONS); // fine enough on top to feel the probe
    const organ *o = &op.body;
    const double *poked = o->x + 3 * organ_vertex(o, 5, 6, 3);
    const double *tip = o->x + 3 * organ_vertex(o, 13, 6, 3);
    const double top = poked[2], hanging = tip[2], mass = total_mass(o);

    advance_to(&op, PHASE_FRAMES / 2);
    assert_near(top - poked[2], 0.013, 0.002); // the probe goes 15 mm deep, and gives a little
    double gradient_error, hessian_error;
    assert_false(solver_check_term(o->solver, 2, o->x, &gradient_error, &hessian_error));
    assert_near(fmax(gradient_error, hessian_error), 0, 1e-4);

    advance_to(&op, PHASE_FRAMES);
    const double grasped = tip[2];
    advance_to(&op, 2 * PHASE_FRAMES);
    assert_near(tip[2] - grasped, 0.09, 1e-12);
    advance_to(&op, 3 * PHASE_FRAMES);
    assert_near(tip[2], hanging, 1e-3);
    advance_to(&op, 4 * PHASE_FRAMES); // the root of the lobe is stiffer, so it sags less
    assert_true(tip[2] > hanging + 2e-3);
    advance_to(&op, OPERATION_FRAMES);
    assert_true(tip[2] < hanging - 5e-3 && widest_gap(o) > 0.01);
    assert_near(total_mass(o), mass, 1e-13);
    organ_destroy(&op.body);
}

static void every_frame_agrees_with_newtons(void **state) {
    (void)state;
    operation op, reference;
    const int cells[] = {11, 6, 2};
    start(&op, cells, OPERATION_OPTIONS);
    start(&reference, cells,
          (solver_options){sizeof(solver_options), SOLVER_NEWTON, .tolerance = 1e-8});
    for (int frame = 1; frame <= OPERATION_FRAMES; frame++) {
        advance_to(&op, frame);
        advance_to(&reference, frame);
        for (int k = 0; k < 3 * op.body.vertex_count; k++) {
            assert_near(op.body.x[k], reference.body.x[k], 2e-5);
        }
    }
    organ_destroy(&op.body);
    organ_destroy(&reference.body);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_tool_has_its_effect),
                                       cmocka_unit_test(every_frame_agrees_with_newtons)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// A handle that is edited live gives the answers of a fresh one.
#include "fem/body.h"
#include "fem/twin.h"

#include <string.h>

static twin *attached_twin(int dimension, int cells, uint64_t seed, const solver_host *host) {
    twin *t = twin_create(dimension, cells, seed, host);
    assert_false(twin_create_fem(t, host, &t->fem) || twin_give_solid(t, t->fem) ||
                 condense_fem_attach(t->fem, t->solver, NULL));
    return t;
}

static void random_edits_give_the_answers_of_a_fresh_handle(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 20; seed++) {
        twin *t = seed > 10 ? attached_twin(3, 3, seed, NULL) : attached_twin(2, 6, seed, NULL);
        for (int k = 0; k < 50; k++) {
            const int kind = (int)(TWIN_EDIT_KINDS * (probe_random(&t->seed) + 1) / 2);
            if (twin_edit(t, k == 20 ? 0 : kind)) {
                fail_msg("seed %d, edit %d: %s", (int)seed, k, condense_fem_message(t->fem));
            }
            // The solver meets some edits first in a step, and some only after others.
            if (probe_random(&t->seed) > 0) {
                assert_int_equal(twin_step(t), SOLVER_OK);
                twin_compare(t);
            }
        }
        twin_compare_floors(t);
        twin_destroy(t);
    }
}

static void an_edited_handle_serves_another_solver(void **state) {
    (void)state;
    twin *t = attached_twin(3, 2, 1, NULL);
    for (int round = 0; round < 3; round++) {
        for (int kind = 0; kind < TWIN_EDIT_KINDS; kind++) {
            assert_false(twin_edit(t, kind));
        }
        twin_compare(t);
        solver_destroy(t->solver);
        t->solver = twin_create_solver(t, SOLVER_CC, NULL);
        assert_false(condense_fem_attach(t->fem, t->solver, NULL));
        twin_compare(t);
    }
    twin_destroy(t);
}

static void attaching_spares_a_solver_that_has_the_shared_moduli(void **state) {
    (void)state;
    twin *t = twin_create(3, 2, 1, NULL);
    solver_handle *second = twin_create_solver(t, SOLVER_CC, NULL);
    assert_false(twin_create_fem(t, NULL, &t->fem) || twin_give_solid(t, t->fem) ||
                 condense_fem_install(t->fem, t->solver) ||
                 condense_fem_attach(t->fem, second, NULL));
    twin_compare(t);
    solver_destroy(second);
    twin_destroy(t);
}

static void ids_are_the_solvers(void **state) {
    (void)state;
    twin *t = twin_create(2, 2, 1, NULL);
    int ids[2];
    assert_false(twin_create_fem(t, NULL, &t->fem) || twin_give_solid(t, t->fem) ||
                 solver_add_term(t->solver, condense_fem_term(t->fem, 0), ids) ||
                 solver_remove_term(t->solver, ids[0]));
    assert_int_equal(condense_fem_term_id(t->fem, 0), -1);
    assert_false(condense_fem_attach(t->fem, t->solver, ids));
    assert_int_equal(condense_fem_term_id(t->fem, 1), ids[1]);
    assert_int_equal(condense_fem_term_id(t->fem, 2), -1);

    t->links[0][1] = 1;
    assert_false(twin_give_link(t, 0, t->fem) ||
                 solver_remove_term(t->solver, condense_fem_term_id(t->fem, 2)) ||
                 solver_remove_term(t->solver, ids[0]) || solver_set_gravity(t->solver, NULL));
    double energy = 1; // only damping is left
    assert_false(solver_evaluate(t->solver, 0, NULL, t->x, &energy, NULL));
    assert_near(energy, 0, 0);
    assert_false(solver_remove_term(t->solver, ids[1]));
    twin_destroy(t);
}

static void assert_refused(twin *t, solver_error error, const char *text) {
    assert_int_not_equal(error, SOLVER_OK);
    assert_message_has(t->fem, text);
    twin_compare(t);
}

static void bad_edits_are_refused_by_name_and_change_nothing(void **state) {
    (void)state;
    twin *t = attached_twin(2, 2, 1, NULL);
    const condense_fem_edit removal = {sizeof removal, 1, 1, .elements = (int[]){7}};
    assert_false(condense_fem_edit_elements(t->fem, &removal) ||
                 condense_fem_add_vertices(t->fem, 1, memcpy(t->rest + 18, t->rest, 16)));
    t->material_of[7] = -1;
    t->vertex_count++;
    const int pair[] = {0, 1};
    const struct {
        condense_fem_edit edit;
        const char *text;
    } cases[] = {
        {{.count = -1}, "count is -1"},
        {{.count = 1}, "corners of the new elements are NULL"},
        {{.count = 1, .remove = 1, .corners = t->corners[0]}, "elements to remove are NULL"},
        {{.count = 2, .remove = 1, .elements = (int[]){0, 8}}, "element 8 is out of range"},
        {{.count = 2, .remove = 1, .elements = (int[]){0, -1}}, "element -1 is out of range"},
        {{.count = 2, .remove = 1, .elements = (int[]){0, 7}}, "element 7 has been removed"},
        {{.count = 2, .remove = 1, .elements = (int[]){3, 3}}, "names element 3 twice"},
        {{.count = 2, .elements = pair, .material_of = pair}, "element 1: material 1 is out"},
        {{.count = 2, .corners = (int[]){0, 1, 4, 0, 1, 10}}, "element 9: vertex 10 is out"},
        {{.count = 2, .elements = pair, .corners = (int[]){0, 1, 3, 0, 1, 1}}, "vertex 1 twice"},
        {{.count = 2, .elements = pair, .corners = (int[]){0, 1, 3, 0, 1, 9}}, "element 1 is flat"},
        {{.count = 2000000000, .corners = pair}, "more than"}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        condense_fem_edit edit = cases[k].edit;
        edit.size = sizeof edit;
        assert_refused(t, condense_fem_edit_elements(t->fem, &edit), cases[k].text);
    }
    condense_fem_material material = t->materials[0];
    assert_refused(t, condense_fem_set_material(t->fem, 2, &material), "material 2 is out");
    material.density = 1e308;
    assert_refused(t, condense_fem_set_material(t->fem, 0, &material), "the mass is");
    material.young = -1;
    assert_refused(t, condense_fem_set_material(t->fem, 1, &material), "material 1: Young's");
    assert_refused(t, condense_fem_add_vertices(t->fem, 1, NULL), "rest positions are NULL");
    assert_refused(t, condense_fem_add_vertices(t->fem, 2, (double[]){0, 0, 0, NAN}), "vertex 11");
    assert_refused(t, condense_fem_attach(t->fem, NULL, NULL), "solver is NULL");
    assert_false(twin_edit(t, TWIN_EDIT_KINDS - 1)); // which reads the material again
    twin_compare(t);
    twin_destroy(t);
}

static void edits_of_a_handle_that_is_only_installed_are_refused(void **state) {
    (void)state;
    twin *t = twin_create(2, 2, 1, NULL);
    assert_false(twin_create_fem(t, NULL, &t->fem) || twin_give_solid(t, t->fem) ||
                 condense_fem_install(t->fem, t->solver));
    const condense_fem_edit edit = {sizeof edit, 1, 1, .elements = (int[]){0}};
    assert_refused(t, condense_fem_edit_elements(t->fem, &edit), "condense_fem_attach");
    assert_refused(t, condense_fem_set_material(t->fem, 0, t->materials), "condense_fem_attach");
    assert_refused(t, condense_fem_add_vertices(t->fem, 1, t->rest), "condense_fem_attach");
    twin_destroy(t);
}

// A block rests on a slope. New vertices, which no element takes, must not disturb its contacts.
static void contacts_keep_their_grip_while_vertices_are_added(void **state) {
    (void)state;
    const body_plan plan = {.cells = {2, 2, 2},
                            .lengths = {0.2, 0.1, 0.2},
                            .material = {.young = 1e6, .poisson = 0.3, .density = 1000},
                            .obstacles = {{.normal = {0, 1}, .friction = 0.8}},
                            .obstacle_count = 1,
                            .gravity = {4, -GRAVITY},
                            .attached = true};
    enum { STEPS = 40, SIZE = 3 * (27 + STEPS) };
    body still = body_create(plan), growing = body_create(plan);
    double x[SIZE] = {0}, v[SIZE] = {0};
    memcpy(x, still.x, 3 * sizeof(double) * still.count);
    for (int step = 0; step < STEPS; step++) {
        solver_status status;
        body_step(&still, 0.01);
        assert_false(solver_step(growing.solver, 0.01, x, v, &status) ||
                     condense_fem_add_vertices(growing.fem, 1, (double[3]){0}));
        assert_int_equal(status, SOLVER_CONVERGED);
        for (int k = 0; k < 3 * still.count; k++) {
            assert_near(x[k], still.x[k], 1e-8);
        }
    }
    body_destroy(&still);
    body_destroy(&growing);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_edits_give_the_answers_of_a_fresh_handle),
        cmocka_unit_test(an_edited_handle_serves_another_solver),
        cmocka_unit_test(attaching_spares_a_solver_that_has_the_shared_moduli),
        cmocka_unit_test(ids_are_the_solvers),
        cmocka_unit_test(bad_edits_are_refused_by_name_and_change_nothing),
        cmocka_unit_test(edits_of_a_handle_that_is_only_installed_are_refused),
        cmocka_unit_test(contacts_keep_their_grip_while_vertices_are_added),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

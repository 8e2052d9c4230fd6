// The host's allocator, failing at each request in turn.
#include "fem/block.h"
#include "fem/laws.h"
#include "fem/twin.h"

#include <condense/gradient.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    long requests, failing; // the request that fails, counted from 1
    bool keeps_failing;     // until the test has seen the error
    bool in_solve;          // the solver's own failures there are not this test's business
    long live;
} ledger;

static ledger books;

static void *allocate(void *is_solver, size_t bytes, size_t alignment) {
    if (!is_solver || !books.in_solve) {
        books.requests++;
        if (books.requests == books.failing) {
            books.failing += books.keeps_failing;
            return NULL;
        }
    }
    void *memory = aligned_alloc(alignment, bytes);
    books.live++;
    return memory ? memset(memory, 0xFF, bytes) : NULL;
}

static void release(void *user, void *memory) {
    (void)user;
    books.live--;
    free(memory);
}

static const solver_host FOR_FEM = {sizeof FOR_FEM, NULL, allocate, .release = release};
static const solver_host FOR_SOLVER = {sizeof FOR_SOLVER, &books, allocate, .release = release};

// Returns whether the call failed. No later one does.
static bool was_refused(solver_error error, const char *message) {
    if (error) {
        assert_int_equal(error, SOLVER_NO_MEMORY);
        assert_non_null(strstr(message, "memory"));
        books.failing = -1;
    }
    return error;
}

static void compare(twin *t) {
    books.in_solve = true;
    twin_compare(t);
    books.in_solve = false;
}

static void assert_solver_is_empty(const twin *t) {
    double energy = 1;
    assert_false(solver_evaluate(t->solver, 0.1, t->rest, t->x, &energy, NULL));
    assert_near(energy, 0, 0);
    for (int id = 0; id < 4; id++) {
        assert_int_not_equal(solver_remove_term(t->solver, id), SOLVER_OK);
    }
}

static void set_up(twin *t, bool attaches) {
    solver_error error = twin_create_fem(t, &FOR_FEM, &t->fem);
    if (was_refused(error, condense_fem_message(t->fem))) {
        assert_null(t->fem);
        assert_false(twin_create_fem(t, &FOR_FEM, &t->fem));
    }
    if (was_refused(twin_give_solid(t, t->fem), condense_fem_message(t->fem))) {
        assert_int_equal(condense_fem_term_count(t->fem), 0);
        assert_false(twin_give_solid(t, t->fem));
    }
    const char *message = attaches ? condense_fem_message(t->fem) : solver_message(t->solver);
    do {
        error = attaches ? condense_fem_attach(t->fem, t->solver, NULL)
                         : condense_fem_install(t->fem, t->solver);
        if (was_refused(error, message)) {
            assert_solver_is_empty(t);
        }
    } while (error);
}

static void step(twin *t) {
    books.in_solve = true;
    if (was_refused(twin_step(t), solver_message(t->solver))) {
        assert_false(twin_step(t));
    }
    books.in_solve = false;
}

static void edit_in_every_way(twin *t) {
    for (int kind = 0; kind < TWIN_EDIT_KINDS; kind++) {
        const int terms = condense_fem_term_count(t->fem);
        if (was_refused(twin_edit(t, kind), condense_fem_message(t->fem))) {
            assert_int_equal(condense_fem_term_count(t->fem), terms);
            compare(t);
            assert_false(twin_edit(t, kind));
        }
    }
    step(t);
}

// Returns how many requests there were to fail.
static int fail_each_request(int dimension, uint64_t seed, int rounds, bool keeps_failing) {
    for (int failing = 1;; failing++) {
        books = (ledger){.in_solve = true, .failing = failing, .keeps_failing = keeps_failing};
        twin *t = twin_create(dimension, 2, seed, &FOR_SOLVER);
        books.in_solve = false;
        set_up(t, rounds > 0);
        for (int round = 0; round < rounds; round++) {
            edit_in_every_way(t);
        }
        compare(t);
        twin_destroy(t);
        assert_int_equal(books.live, 0);
        if (books.requests < failing) {
            return failing - 1;
        }
        assert_int_equal(books.failing, -1); // the failure was reported
    }
}

static void installing_is_all_or_nothing(void **state) {
    (void)state;
    assert_true(fail_each_request(3, 1, 0, false) > 15);
}

static void attaching_and_editing_are_all_or_nothing(void **state) {
    (void)state;
    assert_true(fail_each_request(3, 1, 2, false) > 100);
}

static void undoing_an_edit_needs_no_memory(void **state) {
    (void)state;
    assert_true(fail_each_request(2, 2, 2, true) > 100);
    assert_true(fail_each_request(3, 5, 1, true) > 100);
}

// Each change of model leaves gaps in the solver's terms.
static void endless_edits_stop_asking_for_memory(void **state) {
    (void)state;
    books = (ledger){0};
    twin *t = twin_create(2, 4, 1, &FOR_SOLVER);
    set_up(t, true);
    long settled = 0;
    for (int k = 0; k < 300; k++) {
        t->materials[0].model = k % 2 ? CONDENSE_FEM_LINEAR : CONDENSE_FEM_STVK;
        assert_false(condense_fem_set_material(t->fem, 0, t->materials));
        settled = k == 30 ? books.requests : settled;
    }
    assert_int_equal(books.requests, settled);
    step(t);
    compare(t);
    twin_destroy(t);
}

static void half_an_allocator_is_refused(void **state) {
    (void)state;
    const solver_host hosts[] = {{sizeof *hosts, .allocate = allocate},
                                 {sizeof *hosts, .release = release},
                                 {0, NULL, allocate, .release = release}};
    for (int k = 0; k < 3; k++) {
        condense_fem *fem;
        assert_int_equal(condense_fem_create_with_host(1, 0, NULL, &hosts[k], &fem),
                         SOLVER_BAD_ARGUMENT);
        assert_message_has(fem, "solver_host");
    }
}

enum { ADD_CELLS, ADD_PRESSURE, CHANGE_MATERIAL, SMOOTH_STRESS, CELL_CALLS };

static solver_error call_on_cells(condense_fem *fem, const block *b, const block_cells *faces,
                                  int call) {
    condense_fem_material material =
        law_material(CONDENSE_FEM_YEOH, call == ADD_CELLS ? 0.3 : 0.499);
    material.fibre_stiffness = 1;
    material.damping = call == ADD_CELLS ? 0 : 0.1;
    const condense_fem_solid solid = {sizeof solid, b->cells.count, .materials = &material,
                                      .cells = block_view(&b->cells), .fibres = b->x + 3};
    const condense_fem_pressure pressure = {sizeof pressure, faces->count, block_view(faces),
                                            .pressure = 1};
    double stresses[6 * 3 * 3 * 5];
    return call == ADD_CELLS         ? condense_fem_add_solid(fem, &solid)
           : call == ADD_PRESSURE    ? condense_fem_add_pressure(fem, &pressure)
           : call == CHANGE_MATERIAL ? condense_fem_set_material(fem, 0, &material)
                                     : condense_fem_stress(fem, b->x, 0, stresses);
}

static double energy_at(solver_handle *solver, const double *x) {
    double energy = 0;
    books.in_solve = true;
    assert_false(solver_evaluate(solver, 0, NULL, x, &energy, NULL));
    books.in_solve = false;
    return energy;
}

static void cells_and_pressure_are_all_or_nothing(void **state) {
    (void)state;
    block b =
        block_create((block_plan){CONDENSE_WEDGE15, {2, 1, 1}, .mixed = true, .material.young = 1});
    block_cells faces = block_faces(&b, Z_LOW | Y_HIGH);
    block_disturb(&b, 0.01);
    double first = NAN;
    for (int failing = 1; failing == 1 || books.failing < 0; failing++) {
        condense_fem *fem = NULL;
        solver_handle *solver = NULL;
        books = (ledger){0};
        assert_false(condense_fem_create_with_host(3, b.count, b.rest, &FOR_FEM, &fem));
        assert_false(solver_create(3, b.count, &FOR_SOLVER, &solver));
        assert_false(condense_fem_attach(fem, solver, NULL));
        books.failing = books.requests + failing;
        for (int call = 0; call < CELL_CALLS; call++) {
            const int terms = condense_fem_term_count(fem);
            const double before = energy_at(solver, b.x);
            if (was_refused(call_on_cells(fem, &b, &faces, call), condense_fem_message(fem))) {
                assert_int_equal(condense_fem_term_count(fem), terms);
                assert_near(energy_at(solver, b.x), before, 1e-12);
                assert_false(call_on_cells(fem, &b, &faces, call));
            }
        }
        first = failing == 1 ? energy_at(solver, b.x) : first;
        assert_near(energy_at(solver, b.x), first, 1e-12);
        solver_destroy(solver);
        condense_fem_destroy(fem);
        assert_int_equal(books.live, 0);
    }
    block_release_cells(&faces);
    block_destroy(&b);
}

// A tet, with a sheet of two triangles that is tied to it.
enum { KITE_VERTICES = 8, KITE_SIZE = 3 * KITE_VERTICES, KITE_GRADIENTS = 5 };
static const double KITE[KITE_SIZE] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1,
                                       0, 0, 2, 1, 0, 2, 1, 1, 2, 0, 1, 2.1};

#define UNTIL_GRANTED(call)                                                                        \
    while (was_refused(call, condense_fem_message(fem))) {                                         \
    }

static void fly_kite(condense_fem *fem, solver_handle *solver, double gradients[KITE_GRADIENTS]) {
    const condense_fem_material material = {sizeof material, .young = 100, .poisson = 0.3,
                                            .density = 1, .damping = 0.1};
    const condense_fem_solid solid = {sizeof solid, 1, .elements = (int[]){0, 1, 2, 3},
                                      .materials = &material};
    const condense_fem_sheet sheet = {sizeof sheet, 2, .triangles = (int[]){4, 5, 6, 4, 6, 7},
                                      .materials = &material, .thickness = 0.1};
    const condense_fem_pressure pressure = {
        sizeof pressure, 1,
        .faces = {(unsigned char[]){CONDENSE_TRIANGLE3}, (int[]){0, 3}, sheet.triangles},
        .pressure = 0.1};
    const condense_fem_ties ties = {sizeof ties, 1, (int[]){4, 0, 1, 2, 3}, (double[]){10}};
    UNTIL_GRANTED(condense_fem_add_solid(fem, &solid))
    UNTIL_GRANTED(condense_fem_add_sheet(fem, &sheet))
    UNTIL_GRANTED(condense_fem_add_pressure(fem, &pressure))
    UNTIL_GRANTED(condense_fem_add_ties(fem, &ties))

    double x[KITE_SIZE], v[KITE_SIZE] = {[11] = -1}, by_x[KITE_SIZE] = {[11] = 1, [20] = 1};
    double by_v[KITE_SIZE] = {0}, by_masses[KITE_VERTICES] = {0};
    const solver_adjoint adjoint = {sizeof adjoint, by_x, by_v, .masses = by_masses};
    solver_status status;
    memcpy(x, KITE, sizeof x);
    books.in_solve = true;
    assert_false(condense_fem_install(fem, solver) || solver_record(solver, 1) ||
                 solver_step(solver, 0.1, x, v, &status) ||
                 solver_reverse(solver, &adjoint, &status));
    books.in_solve = false;
    UNTIL_GRANTED(condense_fem_reverse(fem, solver, CONDENSE_FEM_YOUNG, gradients))
    UNTIL_GRANTED(condense_fem_reverse(fem, solver, CONDENSE_FEM_PRESSURE, gradients + 1))
    UNTIL_GRANTED(condense_fem_reverse_density(fem, by_masses, NULL, NULL, gradients + 2))
    UNTIL_GRANTED(
        condense_fem_reverse_sheet(fem, solver, &sheet, CONDENSE_FEM_YOUNG, gradients + 3))
    UNTIL_GRANTED(condense_fem_reverse_sheet_density(fem, &sheet, by_masses, gradients + 4))
}

// Where materials meet, a vertex needs room for the stress of each.
static void stresses_of_many_materials_are_all_or_nothing(void **state) {
    (void)state;
    const condense_cell_kind kinds[] = {CONDENSE_TET4, CONDENSE_TET10};
    for (int k = 0; k < 2; k++) {
        block b = block_create((block_plan){kinds[k], {1, 1, 1}, .material.young = 1});
        const condense_fem_material law = law_material(CONDENSE_FEM_STVK, 0.3);
        const condense_fem_solid solid = {sizeof solid,
                                          b.cells.count,
                                          .materials = (condense_fem_material[]){law, law, law},
                                          .material_count = 3,
                                          .material_of = (int[]){0, 1, 2, 0, 1, 2},
                                          .cells = block_view(&b.cells)};
        assert_true(b.cells.count <= 6 && b.count <= 27);
        block_disturb(&b, 0.01);
        double stresses[2][6 * 27];
        condense_fem *fem = NULL;
        books = (ledger){0};
        assert_false(condense_fem_create_with_host(3, b.count, b.rest, &FOR_FEM, &fem) ||
                     condense_fem_add_solid(fem, &solid) ||
                     condense_fem_stress(fem, b.x, CONDENSE_FEM_ALL_MATERIALS, stresses[0]));
        int failing = 0;
        do {
            books.failing = books.requests + ++failing;
            UNTIL_GRANTED(condense_fem_stress(fem, b.x, CONDENSE_FEM_ALL_MATERIALS, stresses[1]))
            assert_memory_equal(stresses[0], stresses[1], b.count * sizeof(double[6]));
        } while (books.failing < 0);
        assert_true(failing > 2);
        condense_fem_destroy(fem);
        assert_int_equal(books.live, 0);
        block_destroy(&b);
    }
}

// A refused call that had added anything would be counted twice.
static void ties_and_gradients_are_all_or_nothing(void **state) {
    (void)state;
    double undisturbed[KITE_GRADIENTS];
    for (int failing = 0; failing <= 1 || books.failing < 0; failing++) {
        condense_fem *fem = NULL;
        solver_handle *solver = NULL;
        double gradients[KITE_GRADIENTS] = {0};
        books = (ledger){0};
        assert_false(condense_fem_create_with_host(3, KITE_VERTICES, KITE, &FOR_FEM, &fem));
        assert_false(solver_create(3, KITE_VERTICES, &FOR_SOLVER, &solver));
        books.failing = books.requests + failing;
        fly_kite(fem, solver, gradients);
        for (int k = 0; k < KITE_GRADIENTS; k++) {
            undisturbed[k] = failing == 0 ? gradients[k] : undisturbed[k];
            assert_true(gradients[k] != 0);
            assert_near(gradients[k] / undisturbed[k], 1, 1e-9);
        }
        solver_destroy(solver);
        condense_fem_destroy(fem);
        assert_int_equal(books.live, 0);
    }
    assert_true(books.requests < books.failing); // none went unreported
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(installing_is_all_or_nothing),
        cmocka_unit_test(attaching_and_editing_are_all_or_nothing),
        cmocka_unit_test(undoing_an_edit_needs_no_memory),
        cmocka_unit_test(endless_edits_stop_asking_for_memory),
        cmocka_unit_test(cells_and_pressure_are_all_or_nothing),
        cmocka_unit_test(ties_and_gradients_are_all_or_nothing),
        cmocka_unit_test(stresses_of_many_materials_are_all_or_nothing),
        cmocka_unit_test(half_an_allocator_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

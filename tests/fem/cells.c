// Every kind of cell: derivatives, patch tests, spectra, masses and edits.
#include "fem/block.h"
#include "fem/laws.h"
#include <stdlib.h>
#include <string.h>

// x = A rest
static void transform(const block *b, double A[3][3], const double *rest, double *x) {
    for (int k = 0; k < b->count * b->d; k++) {
        x[k] = 0;
        for (int j = 0; j < b->d; j++) {
            x[k] += A[k % b->d][j] * rest[k - k % b->d + j];
        }
    }
}

// The variants, which take turns, are: compressible; nearly incompressible; and that with fibres,
// in plane stress or plain.
static void derivatives_match_differences(void **state) {
    (void)state;
    EACH_KIND(kind) {
        EACH_MODEL(model) {
            const int variant = (int)(kind + model) % 3;
            if (cell_layout_of(kind)->node_count > 10 && (kind + model) % 4 != 0) {
                continue; // the same kernels, at great length
            }
            block_plan plan = {kind, .map = block_warp,
                               .material = law_material(model, variant ? 0.497 : 0.3)};
            if (variant == 2) {
                plan.material.thickness = block_dimension(kind) == 2 ? 0.3 : 0;
                plan.material.plain = model % 2;
                plan.material.fibre[0] = 3;
                plan.material.fibre[1] = 0.5;
                plan.material.fibre_stiffness = plan.material.active_stress = 20;
            }
            block b = block_create(plan);
            assert_int_equal(condense_fem_set_activation(b.fem, 0, 0.4), SOLVER_OK);
            block_disturb(&b, 0.01);
            block_check_terms(&b);
            block_destroy(&b);
        }
    }
}

// In a body at rest in any attitude, damping adds damping / h times the stiffness to a step's
// Hessian.
static void damping_is_in_proportion_to_stiffness(void **state) {
    (void)state;
    EACH_KIND(kind) {
        for (int variant = 0; variant < 2; variant++) {
            const double h = 0.1, damping = 0.03;
            block_plan plan = {kind, .map = block_warp,
                               .material = law_material(CONDENSE_FEM_YEOH, 0.498)};
            plan.material.damping = damping;
            plan.material.density = 0;
            plan.material.thickness = variant && block_dimension(kind) == 2 ? 0.2 : 0;
            plan.material.plain = variant;
            block b = block_create(plan);
            block_install(&b);
            double v[81], statics[81], stepping[81], R[3][3];
            uint64_t seed = 3;
            for (int k = 0; k < b.count * b.d; k++) {
                v[k] = probe_random(&seed);
            }
            probe_rotation(b.d, 1, R);
            transform(&b, R, b.rest, b.x);
            assert_int_equal(solver_multiply_hessian(b.solver, 0, b.x, v, statics), SOLVER_OK);
            assert_int_equal(solver_multiply_hessian(b.solver, h, b.x, v, stepping), SOLVER_OK);
            for (int k = 0; k < b.count * b.d; k++) {
                assert_near(stepping[k], (1 + damping / h) * statics[k], 1e-9);
            }
            block_destroy(&b);
        }
    }
}

// Nodes inside, which are out of place so that every cell is distorted or curved, must follow an
// affine move of the boundary, with one stress throughout.
static void check_patch(block_plan plan) {
    const double s[] = {1.2, 0.85, block_dimension(plan.kind) == 3 ? 0.98 : 1};
    block b = block_create(plan);
    double R[3][3], F[3][3];
    probe_rotation(b.d, 0.7, R);
    for (int k = 0; k < 9; k++) {
        F[k / 3][k % 3] = R[k / 3][k % 3] * s[k % 3];
    }
    transform(&b, F, b.rest, b.targets);
    transform(&b, R, b.rest, b.x);
    block_pin(&b, ALL_SIDES, ALL_AXES);
    block_solve(&b);
    double *stresses = block_stresses(&b), cauchy[3], energy;
    for (int m = 0; m < 3; m++) {
        cauchy[m] = law_nominal_stress(&plan.material, s, m) * s[m] / (s[0] * s[1] * s[2]);
    }
    for (int k = 0; k < b.count * b.d; k++) {
        assert_near(b.x[k], b.targets[k], 1e-7);
    }
    for (int k = 0; k < 6 * b.count; k++) {
        const int i = k % 3, j = k % 6 < 3 ? i : (i + 1) % 3;
        double expected = 0;
        for (int m = 0; m < 3; m++) {
            expected += R[i][m] * cauchy[m] * R[j][m];
        }
        assert_near(stresses[k], expected, 1e-5);
    }
    assert_int_equal(condense_fem_energy(b.fem, b.x, &energy), SOLVER_OK);
    assert_near(energy, law_energy(&plan.material, s), 1e-9);
    free(stresses);
    block_destroy(&b);
}

static void every_kind_passes_the_patch_test(void **state) {
    (void)state;
    const int models[] = {CONDENSE_FEM_NEO_HOOKEAN, CONDENSE_FEM_MOONEY_RIVLIN, CONDENSE_FEM_OGDEN};
    EACH_KIND(kind) {
        for (int variant = 0; variant < 3; variant++) {
            block_plan plan = {kind,
                               {2, 2, 2},
                               .jitter = cell_is_first_order(kind) ? 0.2 : 0.04,
                               .mirrored = variant == 1,
                               .material =
                                   law_material(models[variant], variant == 1 ? 0.499 : 0.3)};
            plan.material.plain = variant == 2;
            check_patch(plan);
        }
    }
}

static void mixtures_pass_the_patch_test(void **state) {
    (void)state;
    const condense_cell_kind kinds[] = {CONDENSE_TRIANGLE3, CONDENSE_TRIANGLE6, CONDENSE_WEDGE6,
                                        CONDENSE_WEDGE15, CONDENSE_WEDGE18};
    for (int k = 0; k < 5; k++) {
        check_patch((block_plan){kinds[k],
                                 {2, 2, 2},
                                 .jitter = 0.04,
                                 .mixed = true,
                                 .material = law_material(CONDENSE_FEM_YEOH, 0.3)});
    }
}

static void energy_and_forces_turn_with_the_body(void **state) {
    (void)state;
    EACH_KIND(kind) {
        EACH_MODEL(model) {
            if (model == CONDENSE_FEM_LINEAR) {
                continue;
            }
            block b = block_create(
                (block_plan){kind, .map = block_warp, .material = law_material(model, 0.495)});
            double R[3][3], turned[81], energies[2], forces[2][81], expected[81];
            block_disturb(&b, 0.02);
            block_install(&b);
            probe_rotation(b.d, 2.5, R);
            transform(&b, R, b.x, turned);
            assert_int_equal(solver_evaluate(b.solver, 0, NULL, b.x, energies, forces[0]),
                             SOLVER_OK);
            assert_int_equal(solver_evaluate(b.solver, 0, NULL, turned, energies + 1, forces[1]),
                             SOLVER_OK);
            assert_true(energies[0] > 0.01);
            assert_near(energies[1], energies[0], 1e-11);
            transform(&b, R, forces[0], expected);
            for (int k = 0; k < b.count * b.d; k++) {
                assert_near(forces[1][k], expected[k], 1e-10);
            }
            block_destroy(&b);
        }
    }
}

// Of a positive semidefinite matrix, by elimination with the largest pivot first.
static int rank_of(int n, double A[81][81], double least_pivot) {
    for (int rank = 0;; rank++) {
        int p = 0;
        for (int k = 0; k < n; k++) {
            p = A[k][k] > A[p][p] ? k : p;
            assert_true(A[k][k] > -1e-9);
        }
        if (A[p][p] < least_pivot) {
            return rank;
        }
        double row[81];
        memcpy(row, A[p], sizeof row);
        for (int k = 0; k < n * n; k++) {
            A[k / n][k % n] -= row[k / n] * row[k % n] / row[p];
        }
    }
}

static void only_rigid_motion_is_free(void **state) {
    (void)state;
    EACH_KIND(kind) {
        for (int variant = 0; variant < 2; variant++) {
            block b =
                block_create((block_plan){kind, .map = variant ? block_warp : NULL,
                                          .material = law_material(0, variant ? 0.4999 : 0.3)});
            const int n = b.count * b.d;
            double R[3][3], H[81][81] = {0};
            probe_rotation(b.d, 2, R);
            transform(&b, R, b.rest, b.x);
            block_install(&b);
            for (int k = 0; k < n; k++) {
                H[k][k] = 1;
                assert_int_equal(solver_multiply_hessian(b.solver, 0, k ? NULL : b.x, H[k], H[k]),
                                 SOLVER_OK);
            }
            assert_int_equal(rank_of(n, H, 5e-3), n - b.d * (b.d + 1) / 2);
            block_destroy(&b);
        }
    }
}

// Widens towards x = 1, so that the area is 1.5 and the centroid's x is 5/9.
static void flare(double p[3]) { p[1] *= 1 + p[0]; }

static void masses_are_positive_and_weight_is_consistent(void **state) {
    (void)state;
    EACH_KIND(kind) {
        block_plan plan = {kind, {2, 1, 1}, .map = flare, .material = law_material(0, 0.3)};
        plan.material.density = 2;
        block b = block_create(plan);
        const double *masses = condense_fem_masses(b.fem);
        assert_int_equal(condense_fem_correct_gravity(b.fem, (double[]){0, 1, 0}, b.forces),
                         SOLVER_OK);
        double mass = 0, weight = 0, moment = 0;
        for (int v = 0; v < b.count; v++) {
            assert_true(masses[v] > 0);
            mass += masses[v];
            weight += masses[v] + b.forces[v * b.d + 1];
            moment += (masses[v] + b.forces[v * b.d + 1]) * b.rest[v * b.d];
        }
        assert_near(mass, 3, 1e-13);
        assert_near(weight, 3, 1e-13);
        assert_near(moment, 3 * 5.0 / 9, 1e-13);
        block_destroy(&b);
    }
}

// A middle node is past the quarter of its edge, so the cell is inside out at that corner.
static void pinched_tet_is_taken(void **state) {
    (void)state;
    double rest[10][3];
    for (int a = 0; a < 10; a++) {
        cell_node_position(cell_layout_of(CONDENSE_TET10)->shape, a, rest[a]);
    }
    rest[4][0] = 0.08;
    const condense_fem_material material = law_material(CONDENSE_FEM_NEO_HOOKEAN, 0.3);
    const condense_fem_solid solid = {sizeof solid, 1, .materials = &material,
                                      .cells = {(unsigned char[]){CONDENSE_TET10}, (int[]){0, 10},
                                                (int[]){0, 1, 2, 3, 4, 5, 6, 7, 8, 9}}};
    condense_fem *fem = NULL;
    double energy;
    assert_int_equal(condense_fem_create(3, 10, (double *)rest, &fem), SOLVER_OK);
    assert_int_equal(condense_fem_add_solid(fem, &solid), SOLVER_OK);
    for (int a = 0; a < 10; a++) {
        assert_true(condense_fem_masses(fem)[a] > 0);
        rest[a][0] *= 1.1;
    }
    assert_int_equal(condense_fem_energy(fem, (double *)rest, &energy), SOLVER_OK);
    assert_near(6 * energy, law_energy(&material, (double[]){1.1, 1, 1}), 1e-14);
    condense_fem_destroy(fem);
}

// One cell, on the reference cell's nodes after `spoil` has moved them.
static solver_error add_spoilt(condense_cell_kind kind,
                               void spoil(int node, double p[3], double by), double by) {
    const cell_layout *layout = cell_layout_of(kind);
    const int d = layout->shape->dimension;
    double rest[3 * CELL_MAX_NODES];
    int nodes[CELL_MAX_NODES];
    for (int a = 0; a < layout->node_count; a++) {
        double p[3];
        cell_node_position(layout->shape, a, p);
        spoil(a - layout->shape->corner_count, p, by);
        memcpy(rest + a * d, p, d * sizeof *p);
        nodes[a] = a;
    }
    const condense_fem_material material = law_material(CONDENSE_FEM_LINEAR, 0.3);
    const condense_fem_solid solid = {
        sizeof solid, 1, .materials = &material,
        .cells = {(unsigned char[]){kind}, (int[]){0, layout->node_count}, nodes}};
    condense_fem *fem = NULL;
    assert_int_equal(condense_fem_create(d, layout->node_count, rest, &fem), SOLVER_OK);
    const solver_error error = condense_fem_add_solid(fem, &solid);
    assert_true(!error || strstr(condense_fem_message(fem), "element 0 is tangled"));
    condense_fem_destroy(fem);
    return error;
}

// These count the nodes from the first that is no corner.
static void push_first_middle(int node, double p[3], double by) { p[1] += node == 0 ? by : 0; }

static void turn_top(int node, double p[3], double by) {
    (void)node;
    const double x = p[0], y = p[1];
    p[0] += p[2] * (x * cos(by) - y * sin(by) - x);
    p[1] += p[2] * (x * sin(by) + y * cos(by) - y);
}

// It keeps the area, and takes the corner at y = 1 across the line through the other two.
static void bend_thin(int node, double p[3], double by) {
    (void)node;
    p[0] += 0.5 * p[1];
    p[1] = 0.01 * p[1] + by * p[0] * p[0];
}

static void tangles_between_the_points_are_refused(void **state) {
    (void)state;
    EACH_KIND(kind) {
        for (int k = 0; k < 12 && !cell_is_first_order(kind); k++) {
            assert_int_equal(add_spoilt(kind, push_first_middle, 1.3 * pow(1.5, k)),
                             SOLVER_BAD_ARGUMENT);
        }
        assert_int_equal(add_spoilt(kind, push_first_middle, 0.1), SOLVER_OK);
        if (block_dimension(kind) == 3 && !cell_is_simplex(kind)) {
            assert_int_equal(add_spoilt(kind, turn_top, M_PI), SOLVER_BAD_ARGUMENT);
            assert_int_equal(add_spoilt(kind, turn_top, 1), SOLVER_OK);
        }
    }
    assert_int_equal(add_spoilt(CONDENSE_TRIANGLE6, bend_thin, 1), SOLVER_OK);
    assert_int_equal(add_spoilt(CONDENSE_TET10, bend_thin, 1), SOLVER_OK);
}

static void assert_same_physics(block *edited, block *fresh) {
    double energies[2], forces[2][200];
    assert_true(fresh->count * fresh->d <= 200);
    block_disturb(fresh, 0.01);
    block_install(fresh);
    assert_int_equal(solver_evaluate(edited->solver, 0, NULL, fresh->x, energies, forces[0]),
                     SOLVER_OK);
    assert_int_equal(solver_evaluate(fresh->solver, 0, NULL, fresh->x, energies + 1, forces[1]),
                     SOLVER_OK);
    assert_near(energies[0], energies[1], 1e-12);
    for (int k = 0; k < fresh->count * fresh->d; k++) {
        assert_near(forces[0][k], forces[1][k], 1e-11);
        assert_near(condense_fem_masses(edited->fem)[k / fresh->d],
                    condense_fem_masses(fresh->fem)[k / fresh->d], 1e-14);
    }
}

// Takes every element out, adds them again, and changes their material.
static void edits_give_what_a_new_solid_has(void **state) {
    (void)state;
    EACH_KIND(kind) {
        const bool mixes = cell_layout_of(kind)->shape->corner_count % 3 == 0;
        block_plan plan = {
            kind,           {2, 1, 1},        .map = block_warp,
            .mixed = mixes, .attached = true, .material = law_material(CONDENSE_FEM_STVK, 0.3)};
        block edited = block_create(plan);
        block_install(&edited);
        const int count = edited.cells.count, all[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
        const condense_fem_edit edits[] = {
            {sizeof *edits, count, .elements = all, .corners = edited.cells.nodes},
            {sizeof *edits, count, .remove = 1, .elements = all},
            {sizeof *edits, count, .corners = edited.cells.nodes, .kinds = edited.cells.kinds}};
        for (int k = 0; k < 3; k++) {
            assert_int_equal(condense_fem_edit_elements(edited.fem, &edits[k]), SOLVER_OK);
        }
        plan.material = law_material(CONDENSE_FEM_OGDEN, 0.499);
        plan.material.density = 3;
        plan.material.damping = 0.1;
        plan.attached = false;
        assert_int_equal(condense_fem_set_material(edited.fem, 0, &plan.material), SOLVER_OK);
        block fresh = block_create(plan);
        assert_same_physics(&edited, &fresh);
        block_destroy(&edited);
        block_destroy(&fresh);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(derivatives_match_differences),
        cmocka_unit_test(damping_is_in_proportion_to_stiffness),
        cmocka_unit_test(every_kind_passes_the_patch_test),
        cmocka_unit_test(mixtures_pass_the_patch_test),
        cmocka_unit_test(energy_and_forces_turn_with_the_body),
        cmocka_unit_test(only_rigid_motion_is_free),
        cmocka_unit_test(masses_are_positive_and_weight_is_consistent),
        cmocka_unit_test(pinched_tet_is_taken),
        cmocka_unit_test(tangles_between_the_points_are_refused),
        cmocka_unit_test(edits_give_what_a_new_solid_has),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

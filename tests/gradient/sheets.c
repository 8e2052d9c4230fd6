// The constants of a sheet's two materials, against central differences of whole runs.
#include "shell/rig.h"
#include <condense/gradient.h>
#include <stdlib.h>
#include <string.h>

enum { TRIANGLES = 24, DENSITY = CONDENSE_FEM_CONSTANT_COUNT };

typedef struct {
    rig r;
    condense_fem_material materials[2];
    int material_of[TRIANGLES];
    double h;
} flag;

static bool at_the_pole(const double point[3]) { return point[0] < 0.3; }

static condense_fem_sheet sheet_of(const flag *f) {
    condense_fem_sheet sheet = rig_sheet(&f->r);
    sheet.materials = f->materials;
    sheet.material_count = 2;
    sheet.material_of = f->material_of;
    return sheet;
}

// The loss is the sum of these times x.
static double weight_at(int k) { return 0.3 + sin(1.7 * k); }

static double wave(flag *f) {
    rig *r = &f->r;
    *r = rig_lay_out(
        (rig_plan){{4, 3}, {1, 0.6}, .jitter = 0.2, .holds = at_the_pole, .sheet.thickness = 0.03});
    assert_int_equal(r->triangle_count, TRIANGLES);
    for (int t = 0; t < TRIANGLES; t++) {
        f->material_of[t] = t >= TRIANGLES / 3;
    }
    const condense_fem_sheet sheet = sheet_of(f);
    const solver_options options = {sizeof options, .threads = 1, .tolerance = 1e-10};
    assert_false(condense_fem_create(3, r->count, r->rest, &r->fem) ||
                 condense_fem_add_sheet(r->fem, &sheet) ||
                 solver_create(3, r->count, NULL, &r->solver) ||
                 solver_set_options(r->solver, &options) ||
                 solver_set_gravity(r->solver, (double[]){3, 2, -10}) ||
                 condense_fem_install(r->fem, r->solver) || solver_record(r->solver, 1));
    for (int solve = 0; solve < (f->h > 0 ? 5 : 1); solve++) {
        rig_solve(r, f->h);
    }
    double loss = 0;
    for (int k = 0; k < 3 * r->count; k++) {
        loss += weight_at(k) * r->x[k];
    }
    return loss;
}

static solver_error reverse(const flag *f, int constant, double gradient[2]) {
    const rig *r = &f->r;
    const condense_fem_sheet sheet = sheet_of(f);
    const size_t n = 3 * (size_t)r->count;
    double *room = calloc(3 * n, sizeof *room);
    const solver_adjoint adjoint = {sizeof adjoint, room, room + n, .masses = room + 2 * n};
    for (size_t k = 0; k < n; k++) {
        adjoint.x[k] = weight_at((int)k);
    }
    solver_error error = SOLVER_OK;
    while (!error && solver_recorded(r->solver) > 0) {
        solver_status status;
        error = solver_reverse(r->solver, &adjoint, &status);
        if (!error && constant != DENSITY) {
            error = condense_fem_reverse_sheet(r->fem, r->solver, &sheet, constant, gradient);
        }
    }
    if (!error && constant == DENSITY) {
        error = condense_fem_reverse_sheet_density(r->fem, &sheet, adjoint.masses, gradient);
    }
    free(room);
    return error;
}

static flag two_materials(double h) {
    const size_t size = sizeof(condense_fem_material);
    return (flag){
        .materials = {{size, .young = 2e7, .poisson = 0.3, .density = 500, .damping = 0.02},
                      {size, CONDENSE_FEM_MOONEY_RIVLIN, .density = 900, .bulk = 1e9, .c10 = 4e6,
                       .c01 = 1e6}},
        .h = h};
}

static void each_constant(void **state) {
    (void)state;
    flag f;
    const struct {
        int constant, material;
        double *value, h;
    } cases[] = {{CONDENSE_FEM_YOUNG, 0, &f.materials[0].young, 0},
                 {CONDENSE_FEM_YOUNG, 0, &f.materials[0].young, 0.05},
                 {CONDENSE_FEM_POISSON, 0, &f.materials[0].poisson, 0},
                 {CONDENSE_FEM_DAMPING, 0, &f.materials[0].damping, 0.05},
                 {CONDENSE_FEM_C10, 1, &f.materials[1].c10, 0.05},
                 {CONDENSE_FEM_C01, 1, &f.materials[1].c01, 0},
                 {DENSITY, 1, &f.materials[1].density, 0.05}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        double gradient[2] = {0}, difference = 0;
        f = two_materials(cases[k].h);
        const double centre = *cases[k].value, step = 1e-3 * centre;
        wave(&f);
        assert_int_equal(reverse(&f, cases[k].constant, gradient), SOLVER_OK);
        assert_int_equal(isnan(gradient[1]) != 0, cases[k].constant == CONDENSE_FEM_DAMPING);
        for (int sign = -1; sign <= 1; sign += 2) {
            rig_destroy(&f.r);
            *cases[k].value = centre + sign * step;
            difference += sign * wave(&f) / (2 * step);
        }
        rig_destroy(&f.r);
        if (!(fabs(gradient[cases[k].material] - difference) <= 1e-4 * fabs(difference))) {
            fail_msg("case %zu: %.9g, but differences give %.9g", k, gradient[cases[k].material],
                     difference);
        }
    }
}

static void equal_materials_that_meet_are_refused(void **state) {
    (void)state;
    flag f = two_materials(0);
    double gradient[2] = {0};
    f.materials[1] = f.materials[0];
    wave(&f);
    assert_int_equal(reverse(&f, CONDENSE_FEM_YOUNG, gradient), SOLVER_BAD_ARGUMENT);
    assert_non_null(strstr(condense_fem_message(f.r.fem), "equally stiff"));
    assert_true(gradient[0] == 0 && gradient[1] == 0);
    rig_destroy(&f.r);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_constant),
                                       cmocka_unit_test(equal_materials_that_meet_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Bad input is refused with its cause and place, and changes nothing.
#include "fem/probe.h"

#include <string.h>

static const condense_fem_material RUBBER = {sizeof RUBBER, .young = 1e6, .poisson = 0.4,
                                             .density = 6};

// A unit tet, then a vertex in the plane of its base, one at the origin, and one that is NaN.
static int make_tet(void **state) {
    const double rest[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 1e-13, 0, 0, 0, NAN, 0, 0};
    const condense_fem_solid solid = {sizeof solid, 1, (int[]){0, 1, 2, 3}, .materials = &RUBBER};
    condense_fem *fem = NULL;
    assert_int_equal(condense_fem_create(3, 7, rest, &fem), SOLVER_OK);
    *state = fem;
    return condense_fem_add_solid(fem, &solid);
}

static int destroy(void **state) {
    condense_fem_destroy(*state);
    return 0;
}

static void assert_refused(const condense_fem *fem, solver_error error, const char *text) {
    assert_int_not_equal(error, SOLVER_OK);
    assert_message_has(fem, text);
    assert_int_equal(condense_fem_term_count(fem), 1);
    assert_near(condense_fem_masses(fem)[0], 0.25, 1e-16);
}

static void bad_materials_are_refused_by_name(void **state) {
    const struct {
        condense_fem_material material;
        const char *text;
    } cases[] = {
        {{.young = 1, .poisson = 0.5}, "material 1: the Poisson ratio is 0.5"},
        {{.young = 1, .poisson = -1}, "Poisson ratio is -1"},
        {{.young = 1, .poisson = NAN}, "Poisson ratio is nan"},
        {{.young = 0}, "Young's modulus is 0"},
        {{.young = INFINITY}, "Young's modulus is inf"},
        {{.young = 1, .density = -1}, "density is -1"},
        {{.young = 1, .damping = NAN}, "damping is nan"},
        {{.young = 1, .model = (condense_fem_model)8}, "model is 8"},
        {{.model = CONDENSE_FEM_YEOH, .c10 = 1}, "bulk modulus is 0"},
        {{.model = CONDENSE_FEM_YEOH, .c01 = 1, .bulk = 1}, "2 c10 is 0"},
        {{.model = CONDENSE_FEM_YEOH, .c10 = 1, .c30 = NAN, .bulk = 1}, "c30 is nan"},
        {{.model = CONDENSE_FEM_MOONEY_RIVLIN, .c10 = 1, .c01 = -2, .bulk = 1},
         "2 (c10 + c01) is -2"},
        {{.model = CONDENSE_FEM_OGDEN, .mu = {1, 1}, .alpha = {2}, .bulk = 1}, "an alpha is 0"},
        {{.young = 1, .fibre_stiffness = -1}, "fibres' stiffness is -1"},
        {{.young = 1, .thickness = 2}, "plane stress needs two dimensions"}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        condense_fem_material materials[] = {RUBBER, cases[k].material};
        materials[1].size = sizeof RUBBER;
        const condense_fem_solid solid = {sizeof solid, 1, (int[]){0, 1, 2, 3}, materials,
                                          .material_count = 2};
        assert_refused(*state, condense_fem_add_solid(*state, &solid), cases[k].text);
    }
}

static void bad_elements_are_refused_by_index(void **state) {
    const struct {
        int corner, material;
        const char *text;
    } cases[] = {{4, 0, "element 1 is flat"},
                 {5, 0, "element 1 is flat"},
                 {6, 0, "element 1: a rest position is not finite"},
                 {7, 0, "element 1: vertex 7 is out of range"},
                 {-1, 0, "element 1: vertex -1 is out of range"},
                 {2, 0, "element 1 names vertex 2 twice"},
                 {3, 1, "element 1: material 1 is out of range"}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        const int elements[] = {0, 1, 2, 3, 0, 1, 2, cases[k].corner};
        const condense_fem_solid solid = {
            sizeof solid, 2, elements, &RUBBER, 1, .material_of = (int[]){0, cases[k].material}};
        assert_refused(*state, condense_fem_add_solid(*state, &solid), cases[k].text);
    }
}

static void bad_cells_and_pressures_are_refused_by_index(void **state) {
    condense_fem *fem = *state;
    unsigned char kinds[] = {CONDENSE_TET4, 99};
    int starts[] = {0, 4, 7};
    const int nodes[] = {0, 1, 2, 3, 0, 1, 2, 3};
    condense_fem_material material = RUBBER;
    condense_fem_solid solid = {sizeof solid, 2, .materials = &material,
                                .cells = {kinds, starts, nodes}};
    assert_refused(fem, condense_fem_add_solid(fem, &solid), "element 1: its kind is 99");
    kinds[1] = CONDENSE_TRIANGLE3;
    assert_refused(fem, condense_fem_add_solid(fem, &solid), "element 1 is a triangle");
    condense_fem_pressure pressure = {sizeof pressure, 2, solid.cells, .pressure = 1};
    assert_refused(fem, condense_fem_add_pressure(fem, &pressure), "face 0 is a tetra");
    pressure.pressure = NAN;
    assert_refused(fem, condense_fem_add_pressure(fem, &pressure), "pressure 0 is nan");
    assert_refused(fem, condense_fem_set_pressure(fem, 0, 1), "pressure 0 is out of range");
    kinds[1] = CONDENSE_TET4;
    assert_refused(fem, condense_fem_add_solid(fem, &solid),
                   "element 1 has the nodes from 4 to before 7");
    starts[2] = 8;
    material.active_stress = 1;
    solid.fibres = (double[]){1, 0, 0, 0, 0, 0};
    assert_refused(fem, condense_fem_add_solid(fem, &solid),
                   "element 1: its fibres need a direction");
    solid.elements = nodes;
    assert_refused(fem, condense_fem_add_solid(fem, &solid), "not both");
    assert_refused(fem, condense_fem_set_activation(fem, 1, 1), "material 1 is out of range");
    assert_refused(fem, condense_fem_set_activation(fem, 0, INFINITY), "activation is inf");
}

static void flat_and_tangled_cells_are_refused_by_index(void **state) {
    (void)state;
    // A unit square, two more points on its base, and the middles of a triangle's edges.
    const double rest[] = {0, 0, 1, 0, 1, 1, 0, 1, 2, 0, 3, 0, 0.5, 0.9, 0.5, 0.5, 0, 0.5};
    const struct {
        condense_cell_kind kind;
        int count, nodes[10];
        const char *text;
    } cases[] = {{CONDENSE_QUAD4, 4, {0, 1, 2, 3, 0, 1, 3, 2}, "element 1 is tangled"},
                 {CONDENSE_QUAD4, 4, {0, 1, 2, 3, 0, 1, 4, 5}, "element 1 is flat"},
                 {CONDENSE_TRIANGLE6, 6, {0, 1, 2, 3, 0, 1, 3, 6, 7, 8}, "element 1 is tangled"}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        const condense_cells cells = {(unsigned char[]){CONDENSE_QUAD4, cases[k].kind},
                                      (int[]){0, 4, 4 + cases[k].count}, cases[k].nodes};
        const condense_fem_solid solid = {sizeof solid, 2, .materials = &RUBBER, .cells = cells};
        condense_fem *fem = NULL;
        assert_int_equal(condense_fem_create(2, 9, rest, &fem), SOLVER_OK);
        assert_int_equal(condense_fem_add_solid(fem, &solid), SOLVER_BAD_ARGUMENT);
        assert_message_has(fem, cases[k].text);
        condense_fem_destroy(fem);
    }
}

static void bad_links_and_masses_are_refused_by_index(void **state) {
    condense_fem *fem = *state;
    const int ends[] = {0, 1, 0, 5};
    condense_fem_bars bars = {sizeof bars, 2, ends, .young = 1, .density = 1};
    assert_refused(fem, condense_fem_add_bars(fem, &bars), "bar 1 has a rest length of 0");
    bars.area = -1;
    assert_refused(fem, condense_fem_add_bars(fem, &bars), "area");
    condense_fem_springs springs = {sizeof springs, 2, ends, (double[]){1, -2}, NULL};
    assert_refused(fem, condense_fem_add_springs(fem, &springs), "spring 1: the stiffness is -2");
    springs.stiffnesses = NULL;
    assert_refused(fem, condense_fem_add_springs(fem, &springs), "stiffnesses is NULL");
    assert_refused(fem, condense_fem_add_masses(fem, (double[7]){1, 1, NAN}), "vertex 2");
}

static void bad_obstacles_and_pins_are_refused(void **state) {
    const struct {
        condense_fem_obstacle obstacle;
        const char *text;
    } cases[] = {{{.normal = {0}}, "obstacle 0: the normal"},
                 {{.normal = {1}, .point = {NAN}}, "the point"},
                 {{.normal = {1}, .friction = -0.1}, "the friction"},
                 {{.shape = CONDENSE_FEM_SPHERE}, "the radius"},
                 {{.shape = (condense_fem_shape)2}, "the shape"}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        condense_fem_obstacle obstacle = cases[k].obstacle;
        obstacle.size = sizeof obstacle;
        assert_refused(*state, condense_fem_add_obstacle(*state, &obstacle), cases[k].text);
    }
    assert_refused(*state, condense_fem_set_pins(*state, 2, (int[]){0, 9}, NULL),
                   "pin 1: vertex 9");
}

static void missing_arguments_are_refused(void **state) {
    condense_fem *fem = *state, *none = fem;
    assert_refused(fem, condense_fem_add_solid(fem, NULL), "solid is NULL");
    condense_fem_solid solid = {.count = 1};
    assert_refused(fem, condense_fem_add_solid(fem, &solid), "size is 0");
    solid.size = sizeof solid;
    assert_refused(fem, condense_fem_add_solid(fem, &solid), "material is NULL");
    solid.materials = &RUBBER;
    assert_refused(fem, condense_fem_add_solid(fem, &solid), "vertices are NULL");
    assert_refused(fem, condense_fem_measure(fem, NULL, NULL, NULL), "x is NULL");
    assert_null(condense_fem_term(fem, 1));
    assert_int_equal(condense_fem_create(4, 0, NULL, &none), SOLVER_BAD_ARGUMENT);
    assert_null(none);
    assert_message_has(none, "dimension");
    assert_int_equal(condense_fem_add_solid(none, &solid), SOLVER_BAD_ARGUMENT);
}

// A material as a later version might have it.
typedef struct {
    condense_fem_material known;
    double later;
} longer_material;

static solver_error add_tet_of_second_material(condense_fem *fem, const void *materials) {
    const condense_fem_solid solid = {sizeof solid, 1, (int[]){0, 1, 2, 3},
                                      materials,    2, .material_of = (int[]){1}};
    return condense_fem_add_solid(fem, &solid);
}

static void older_and_newer_structs_are_read_at_their_own_stride(void **state) {
    longer_material newer[] = {{RUBBER, 0}, {RUBBER, 1}};
    newer[0].known.size = newer[1].known.size = sizeof *newer;
    newer[1].known.density = 24;
    assert_refused(*state, add_tet_of_second_material(*state, newer), "material sets a field");
    newer[1].later = 0;

    enum { OLDER = offsetof(condense_fem_material, damping) };
    size_t older[OLDER / sizeof(size_t) * 2];
    for (int k = 0; k < 2; k++) {
        size_t *material = memcpy((char *)older + k * OLDER, &newer[k], OLDER);
        *material = OLDER;
    }
    void *other;
    assert_int_equal(make_tet(&other), SOLVER_OK);
    assert_int_equal(add_tet_of_second_material(other, newer), SOLVER_OK);
    assert_int_equal(add_tet_of_second_material(other, older), SOLVER_OK);
    assert_near(condense_fem_masses(other)[0], 0.25 + 1 + 1, 1e-15);
    assert_int_equal(condense_fem_term_count(other), 3); // and so no damping
    destroy(&other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_materials_are_refused_by_name),
        cmocka_unit_test(bad_elements_are_refused_by_index),
        cmocka_unit_test(bad_cells_and_pressures_are_refused_by_index),
        cmocka_unit_test(flat_and_tangled_cells_are_refused_by_index),
        cmocka_unit_test(bad_links_and_masses_are_refused_by_index),
        cmocka_unit_test(bad_obstacles_and_pins_are_refused),
        cmocka_unit_test(missing_arguments_are_refused),
        cmocka_unit_test(older_and_newer_structs_are_read_at_their_own_stride),
    };
    return cmocka_run_group_tests(tests, make_tet, destroy);
}

// Sheets of springs, with a thickness.
#include "collision/stage.h"

#include <stdlib.h>
#include <string.h>

enum { SIDE = 7, SHEET = SIDE * SIDE, SHEETS = 3, COUNT = SHEETS * SHEET };
enum { FACES = 2 * SHEETS * (SIDE - 1) * (SIDE - 1) };

static void *zeros(size_t bytes) {
    void *memory = calloc(1, bytes);
    if (!memory) {
        abort();
    }
    return memory;
}

// Unit squares, each turned against the one below it, that start 0.5 apart above the height 0.
static void lay_out(stage *s) {
    for (int v = 0; v < COUNT; v++) {
        const int sheet = v / SHEET, i = v % SIDE, j = v % SHEET / SIDE;
        const double scale = (1 - 0.2 * sheet) / (SIDE - 1), angle = 0.15 * sheet;
        const double a = scale * (i - (SIDE - 1) / 2.0), b = scale * (j - (SIDE - 1) / 2.0);
        const double point[3] = {cos(angle) * a - sin(angle) * b, 0.5 * (sheet + 1),
                                 sin(angle) * a + cos(angle) * b};
        memcpy(s->rest + 3 * v, point, sizeof point);
        s->first[sheet + 1] = v + 1;
        if (i < SIDE - 1 && j < SIDE - 1) {
            const int corners[6] = {v, v + 1, v + SIDE, v + 1, v + SIDE, v + SIDE + 1};
            memcpy(s->faces + 3 * s->face_count, corners, sizeof corners);
            s->face_count += 2;
        }
    }
    memcpy(s->x, s->rest, sizeof(double[3 * COUNT]));
}

static stage open_sheets(double thickness, condense_collision_obstacle obstacle) {
    stage s = {.d = 3,
               .count = COUNT,
               .rest = zeros(sizeof(double[3 * COUNT])),
               .x = zeros(sizeof(double[3 * COUNT])),
               .v = zeros(sizeof(double[3 * COUNT])),
               .faces = zeros(sizeof(int[3 * FACES]))};
    lay_out(&s);
    int ends[6 * FACES];
    double stiffnesses[3 * FACES], masses[COUNT];
    for (int k = 0; k < 3 * FACES; k++) {
        ends[2 * k] = s.faces[k];
        ends[2 * k + 1] = s.faces[k - k % 3 + (k + 1) % 3];
        stiffnesses[k] = 100;
        masses[k % COUNT] = 0.002;
    }
    const condense_fem_springs springs = {sizeof springs, 3 * FACES, ends,
                                          .stiffnesses = stiffnesses};
    const condense_collision_surface surface = {sizeof surface, FACES, .faces = s.faces,
                                                .friction = 0.4, .thickness = thickness};
    const solver_options options = {sizeof options, .threads = 1};
    obstacle.size = sizeof obstacle;
    obstacle.friction = 0.4;
    assert_false(
        condense_fem_create(3, COUNT, s.rest, &s.fem) ||
        condense_fem_add_springs(s.fem, &springs) || condense_fem_add_masses(s.fem, masses) ||
        condense_collision_create(3, COUNT, s.rest, NULL, &s.collision) ||
        condense_collision_add_surface(s.collision, &surface) ||
        condense_collision_add_obstacle(s.collision, &obstacle) ||
        solver_create(3, COUNT, NULL, &s.solver) || solver_set_options(s.solver, &options) ||
        solver_set_gravity(s.solver, (double[]){0, -GRAVITY, 0}) ||
        condense_fem_install(s.fem, s.solver) ||
        condense_collision_install(s.collision, s.solver, NULL));
    return s;
}

static void sheets_lie_their_thickness_apart(void **state) {
    (void)state;
    const condense_collision_obstacle table = {.shape = CONDENSE_COLLISION_BOX,
                                               .points = {{-1, -1, -1}, {1, 0, 1}}};
    // The last is thicker than the edges are long.
    for (int k = 0; k < 3; k++) {
        const double thickness = k < 2 ? 0.01 : 0.2;
        stage s = open_sheets(thickness, k == 1 ? table : stage_floor(0));
        stage_run(&s, 0.04, 20);
        for (int sheet = 0; sheet < SHEETS; sheet++) {
            assert_near(stage_mean(&s, sheet, s.x, UP) / thickness, sheet + 0.5, 0.15);
            assert_near(stage_most(&s, sheet, s.x, 0), stage_most(&s, sheet, s.rest, 0), 0.01);
        }
        stage_close(&s);
    }
}

static void sheets_drape_over_a_ball(void **state) {
    (void)state;
    stage s = open_sheets(0.005, (condense_collision_obstacle){.shape = CONDENSE_COLLISION_SPHERE,
                                                               .points = {{0, 0.2, 0}},
                                                               .radius = 0.25});
    stage_run(&s, 0.02, 35);
    for (int sheet = 0; sheet < SHEETS; sheet++) {
        assert_near(stage_most(&s, sheet, s.x, UP), 0.475, 0.025);
        assert_true(stage_least(&s, sheet, s.x, UP) < 0.4);
    }
    stage_close(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(sheets_lie_their_thickness_apart),
                                       cmocka_unit_test(sheets_drape_over_a_ball)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

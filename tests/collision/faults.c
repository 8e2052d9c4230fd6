// Crossed starts, forced crossings, bad input and a want of memory.
#include "collision/stage.h"

#include <stdlib.h>
#include <string.h>

static solver_error try_step(stage *s, double h) {
    solver_status status = SOLVER_CONVERGED;
    const solver_error error = h > 0 ? solver_step(s->solver, h, s->x, s->v, &status)
                                     : solver_equilibrate(s->solver, s->x, &status);
    assert_true(error || status == SOLVER_CONVERGED);
    return error;
}

static void assert_has(const char *message, const char *text) {
    if (!strstr(message, text)) {
        fail_msg("\"%s\" lacks \"%s\"", message, text);
    }
}

static void set_velocity(stage *s, int block, double speed) {
    for (int k = s->first[block] * s->d; k < s->first[block + 1] * s->d; k++) {
        s->v[k] = k % s->d == 0 ? speed : 0;
    }
}

static void a_crossed_start_is_named_and_ignored_until_it_parts(void **state) {
    (void)state;
    for (int k = 0; k < 4; k++) {
        stage s = stage_open(&(stage_plan){
            .dimension = 2 + k % 2,
            .block_count = 2,
            .blocks = {{.cells = {6, 6, 6}}, {.cells = {5, 5, 5}, .at = {1.5, 0.23, 0.12}}}});
        if (k >= 2) { // the host jumps there later
            stage_run(&s, 0.02, 1);
            assert_int_equal(condense_collision_crossing_count(s.collision), 0);
        }
        for (int v = s.first[1]; v < s.count; v++) {
            s.x[v * s.d] -= 0.95;
        }
        set_velocity(&s, 1, 4);
        assert_false(try_step(&s, 0.02));
        condense_collision_crossing crossing = {.size = sizeof crossing};
        assert_false(condense_collision_get_crossing(s.collision, 0, &crossing));
        assert_true(crossing.vertices[0] < s.first[1] && crossing.vertices[1] >= s.first[1]);
        assert_near(crossing.position[0], 0.775, 0.226);
        for (int step = 0; step < 7; step++) {
            assert_false(try_step(&s, 0.02));
        }
        assert_near(stage_mean(&s, 1, s.v, 0), 4, 1e-6);
        assert_int_equal(condense_collision_crossing_count(s.collision), 0);
        set_velocity(&s, 1, -4);
        stage_run(&s, 0.02, 8);
        assert_true(stage_mean(&s, 0, s.v, 0) < -1.5);
        stage_close(&s);
    }
}

static void a_sphere_that_starts_through_a_face_is_named(void **state) {
    (void)state;
    stage s = stage_open(&(stage_plan){
        .block_count = 1,
        .obstacle_count = 2,
        .obstacles = {
            stage_floor(0),
            {.shape = CONDENSE_COLLISION_SPHERE, .points = {{0.3, 1.05, 0.6}}, .radius = 0.1}}});
    stage_run(&s, 0.01, 1);
    condense_collision_crossing crossing = {.size = sizeof crossing};
    assert_int_equal(condense_collision_crossing_count(s.collision), 1);
    assert_false(condense_collision_get_crossing(s.collision, 0, &crossing));
    assert_int_equal(crossing.vertices[1], -2);
    assert_near(crossing.position[0], 0.3, 1e-5);
    assert_near(stage_top_speed(&s), 0, 1e-3);
    stage_close(&s);
}

// Pins the first `count` vertices, at this far above their rest positions.
static void drive(const stage *s, int count, int moving, double height) {
    int *pins = test_calloc(count, sizeof *pins);
    double *targets = test_calloc((size_t)count * s->d, sizeof *targets);
    for (int k = 0; k < count * s->d; k++) {
        pins[k / s->d] = k / s->d;
        targets[k] = s->rest[k] + (k % s->d == UP && k / s->d < moving ? height : 0);
    }
    assert_false(solver_set_pins(s->solver, count, pins, NULL, targets));
    test_free(pins);
    test_free(targets);
}

static void expect_forced_crossing(stage *s, double h, const char *culprit) {
    assert_int_equal(try_step(s, h), SOLVER_INFEASIBLE);
    assert_has(solver_message(s->solver), "force surfaces to cross");
    assert_has(solver_message(s->solver), culprit);
    assert_has(solver_message(s->solver), "near (");
}

static void pins_that_force_a_crossing_are_refused(void **state) {
    (void)state;
    for (int k = 0; k < 8; k++) {
        const double h = k & 2 ? 0 : 0.02;
        const bool crushes = k & 4; // a free block lies between the two
        stage s =
            stage_open(&(stage_plan){.dimension = 2 + k % 2,
                                     .friction = 0.5,
                                     .block_count = 2 + crushes,
                                     .blocks = {{.at = {0.1, 0.5, 0.2}},
                                                {.size = {2, 1, 2}, .at = {0, -1}},
                                                {.size = {0.5, 0.5, 0.5}, .at = {0.3, 0, 0.4}}}});
        drive(&s, s.first[2], s.first[1], -0.8);
        expect_forced_crossing(&s, h, "vertex");
        drive(&s, s.first[2], s.first[1], -0.01);
        stage_run(&s, h, 1);
        stage_close(&s);
    }
}

static void obstacles_that_force_a_crossing_are_refused(void **state) {
    (void)state;
    for (int k = 0; k < 8; k++) {
        const bool round = k & 2, pinned = k & 4;
        stage s = stage_open(&(stage_plan){
            .dimension = 2 + k % 2,
            .block_count = 1,
            .blocks = {{.cells = {2, 2, 2}, .pinned = pinned}},
            .obstacle_count = 2,
            .obstacles = {
                {.shape = round ? CONDENSE_COLLISION_SPHERE : CONDENSE_COLLISION_BOX,
                 .points = {{round ? 0.5 : -9, round ? 10.1 : 1.1, round ? 0.5 : -9}, {9, 9, 9}},
                 .radius = 9,
                 .friction = 1},
                stage_floor(1)}});
        stage_place_obstacle(&s, 0, 0, -1.5);
        expect_forced_crossing(&s, 0.02, pinned ? "obstacle 0" : "vertex");
        stage_place_obstacle(&s, 0, 0, -0.05);
        stage_run(&s, 0.02, 1);
        stage_close(&s);
    }
}

static const double SQUARE[] = {0, 0, 1, 0, 1, 1, 0, 1};

static void expect(condense_collision *c, solver_error error, solver_error wanted,
                   const char *text) {
    assert_int_equal(error, wanted);
    assert_has(condense_collision_message(c), text);
}

static void bad_handles_and_surfaces_are_refused(void **state) {
    (void)state;
    condense_collision *c;
    expect(NULL, condense_collision_create(1, 4, SQUARE, NULL, &c), SOLVER_BAD_ARGUMENT,
           "dimension");
    assert_null(c);
    assert_int_equal(condense_collision_create(2, 1, (double[]){0, NAN}, NULL, &c),
                     SOLVER_NOT_FINITE);
    assert_int_equal(condense_collision_create(2, 4, NULL, NULL, &c), SOLVER_BAD_ARGUMENT);
    assert_int_equal(condense_collision_add_surface(NULL, NULL), SOLVER_BAD_ARGUMENT);
    condense_collision_destroy(NULL);
    assert_false(condense_collision_create(2, 4, SQUARE, NULL, &c));
    const struct {
        condense_collision_surface surface;
        const char *text;
    } cases[] = {{{.count = 2, .faces = (int[]){0, 1, 1, 4}}, "face 1: vertex 4 is out of range"},
                 {{.count = 1, .faces = (int[]){2, 2}}, "face 0: vertex 2 comes twice"},
                 {{.count = 1}, "NULL"},
                 {{.count = -1}, "-1 faces"},
                 {{.friction = -1}, "friction"},
                 {{.thickness = -1}, "thickness"}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        condense_collision_surface surface = cases[k].surface;
        expect(c, condense_collision_add_surface(c, &surface), SOLVER_BAD_ARGUMENT, "size");
        surface.size = sizeof surface;
        expect(c, condense_collision_add_surface(c, &surface), SOLVER_BAD_ARGUMENT, cases[k].text);
    }
    condense_collision_crossing crossing = {.size = sizeof crossing};
    expect(c, condense_collision_get_crossing(c, 0, &crossing), SOLVER_BAD_ARGUMENT,
           "no crossing 0");
    assert_int_equal(condense_collision_install(c, NULL, NULL), SOLVER_BAD_ARGUMENT);
    stage s = stage_open(&(stage_plan){.block_count = 1});
    assert_false(condense_collision_install(c, s.solver, NULL));
    assert_int_equal(try_step(&s, 0.1), SOLVER_BAD_ARGUMENT);
    assert_has(solver_message(s.solver), "4 vertices in 2 dimensions, and the solver has 8 in 3");
    stage_close(&s);
    condense_collision_destroy(c);
}

static void bad_obstacles_are_refused(void **state) {
    (void)state;
    condense_collision *c;
    assert_false(condense_collision_create(2, 4, SQUARE, NULL, &c));
    const struct {
        condense_collision_obstacle obstacle;
        const char *text;
    } cases[] = {{{.normal = {0, 0, 1}}, "normal"},
                 {{.normal = {0, 1}, .friction = -1}, "friction"},
                 {{.shape = CONDENSE_COLLISION_SPHERE}, "radius"},
                 {{.shape = CONDENSE_COLLISION_CAPSULE, .radius = -1}, "radius"},
                 {{.shape = CONDENSE_COLLISION_BOX, .points = {{0, 1}, {1, 0}}}, "along y"},
                 {{.shape = CONDENSE_COLLISION_MESH}, "positions"},
                 {{.shape = CONDENSE_COLLISION_MESH,
                   .vertex_count = 2,
                   .face_count = 1,
                   .positions = SQUARE,
                   .faces = (int[]){0, 2}},
                  "face 0: vertex 2"},
                 {{.shape = 9}, "no shape 9"}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        condense_collision_obstacle obstacle = cases[k].obstacle;
        obstacle.size = sizeof obstacle;
        expect(c, condense_collision_add_obstacle(c, &obstacle), SOLVER_BAD_ARGUMENT,
               cases[k].text);
        assert_has(condense_collision_message(c), "obstacle 0");
    }
    condense_collision_pose pose = {sizeof pose, .rotation = {{1, 0}, {0, -1}}};
    expect(c, condense_collision_move_obstacle(c, 0, &pose), SOLVER_BAD_ARGUMENT, "no obstacle 0");
    condense_collision_obstacle floor = stage_floor(0);
    floor.size = sizeof floor;
    assert_false(condense_collision_add_obstacle(c, &floor));
    expect(c, condense_collision_move_obstacle(c, 0, &pose), SOLVER_BAD_ARGUMENT, "not a rotation");
    pose.translation[1] = INFINITY;
    expect(c, condense_collision_move_obstacle(c, 0, &pose), SOLVER_NOT_FINITE, "not finite");
    expect(c, condense_collision_obstacle_force(c, 0, NULL), SOLVER_BAD_ARGUMENT, "NULL");
    condense_collision_destroy(c);
}

// The arrays are far shorter than the counts, so a refusal must come before they are read.
static void counts_past_the_limit_are_refused(void **state) {
    (void)state;
    condense_collision *c;
    assert_false(condense_collision_create(2, 4, SQUARE, NULL, &c));
    const condense_collision_surface surface = {sizeof surface, 200000001, .faces = (int[]){0, 1}};
    expect(c, condense_collision_add_surface(c, &surface), SOLVER_TOO_LARGE, "200000000 faces");
    const condense_collision_obstacle mesh = {
        sizeof mesh,     CONDENSE_COLLISION_MESH, .vertex_count = 199999997,
        .face_count = 1, .positions = SQUARE,     .faces = surface.faces};
    expect(c, condense_collision_add_obstacle(c, &mesh), SOLVER_TOO_LARGE, "200000000 vertices");
    condense_collision_destroy(c);
}

typedef struct {
    long requests, failing, live;
    size_t bytes; // ever given
} ledger;

static void *allocate(void *user, size_t bytes, size_t alignment) {
    ledger *books = user;
    void *memory = ++books->requests == books->failing ? NULL : aligned_alloc(alignment, bytes);
    books->bytes += bytes;
    books->live += memory != NULL;
    return memory ? memset(memory, 0xFF, bytes) : NULL;
}

static void release(void *user, void *memory) {
    ((ledger *)user)->live--;
    free(memory);
}

static void each_allocation_may_fail(void **state) {
    (void)state;
    ledger books = {0};
    const solver_host host = {sizeof host, &books, allocate, .release = release};
    const stage_plan plan = {
        .host = &host,
        .gravity = {0, -GRAVITY},
        .friction = 0.5,
        .block_count = 2,
        .blocks = {{.velocity = {0}}, {.at = {0.1, 1.1, 0.2}, .velocity = {0, -20}}},
        .obstacle_count = 2,
        .obstacles = {stage_floor(0.5),
                      {.shape = CONDENSE_COLLISION_BOX, .points = {{-2, 0, 0}, {-1, 1, 1}}}}};
    double height = 0;
    do {
        stage s;
        solver_error error = stage_try_open(&plan, &s);
        for (int step = 0, opened = !error; opened && step < 2; step++) {
            const solver_error own = try_step(&s, 0.02);
            if (own) {
                assert_has(solver_message(s.solver), "memory");
                error = own;
                assert_false(try_step(&s, 0.02));
            }
            assert_int_equal(stage_crossings(&s), 0);
            if (step == 1) {
                height = books.failing == 0 ? stage_mean(&s, 1, s.x, UP) : height;
                assert_near(stage_mean(&s, 1, s.x, UP), height, 5e-3);
            }
        }
        assert_int_equal(
            error, books.failing > 0 && books.requests >= books.failing ? SOLVER_NO_MEMORY : 0);
        stage_close(&s);
        assert_int_equal(books.live, 0);
        books = (ledger){.failing = books.requests >= books.failing ? books.failing + 1 : 0};
    } while (books.failing > 0);
}

// A crossed start, a moving box, a sphere and a corner between planes each have lists of their own.
static void each_allocation_for_crossings_and_obstacles_may_fail(void **state) {
    (void)state;
    for (int d = 2; d <= 3; d++) {
        ledger books = {0};
        const solver_host host = {sizeof host, &books, allocate, .release = release};
        const stage_plan plan = {
            .dimension = d,
            .host = &host,
            .block_count = 2,
            .blocks = {{.velocity = {-5, -5}}, {.at = {0.6, 0.23, 0.12}}},
            .obstacle_count = 4,
            .obstacles = {
                stage_floor(0),
                {.normal = {1}},
                {.shape = CONDENSE_COLLISION_SPHERE, .points = {{0.3, 1.05, 0.6}}, .radius = 0.1},
                {.shape = CONDENSE_COLLISION_BOX, .points = {{1.65, 0.5, 0}, {3, 1, 1}}}}};
        int crossings = 0;
        do {
            stage s;
            solver_error error = stage_try_open(&plan, &s);
            if (!error) {
                stage_place_obstacle(&s, 3, -0.1, 0);
                error = try_step(&s, 0.02);
                assert_false(error && try_step(&s, 0.02));
                const int found = condense_collision_crossing_count(s.collision);
                crossings = books.failing == 0 ? found : crossings;
                assert_true(found > 0 && found == crossings);
            }
            const bool failed = books.failing > 0 && books.requests >= books.failing;
            assert_int_equal(error, failed ? SOLVER_NO_MEMORY : SOLVER_OK);
            stage_close(&s);
            assert_int_equal(books.live, 0);
            books = (ledger){.failing = books.requests >= books.failing ? books.failing + 1 : 0};
        } while (books.failing > 0);
    }
}

static void a_thousand_spheres_take_little_memory(void **state) {
    (void)state;
    ledger books = {0};
    const solver_host host = {sizeof host, &books, allocate, .release = release};
    stage s = stage_open(
        &(stage_plan){.host = &host,
                      .gravity = {0, -GRAVITY},
                      .block_count = 1,
                      .blocks = {{.cells = {40, 1, 40}, .size = {1, 0.025, 1}, .young = 1e9}}});
    // Only the corners are high enough to touch.
    for (int k = 0; k < 1024; k++) {
        const int i = k % 32, j = k / 32;
        const condense_collision_obstacle sphere = {
            sizeof sphere,
            CONDENSE_COLLISION_SPHERE,
            {{(i + 0.5) / 32, i % 31 == 0 && j % 31 == 0 ? -0.01 : -0.0115, (j + 0.5) / 32}},
            .radius = 0.01,
            .friction = 0.5};
        assert_false(condense_collision_add_obstacle(s.collision, &sphere));
    }
    stage_run(&s, 0.005, 2);
    assert_true(stage_obstacle_force(&s, 0, UP) > 0);
    assert_true(books.bytes < 20 << 20);

    stage_close(&s);
}

int main(int argc, char **argv) {
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crossed_start_is_named_and_ignored_until_it_parts),
        cmocka_unit_test(a_sphere_that_starts_through_a_face_is_named),
        cmocka_unit_test(pins_that_force_a_crossing_are_refused),
        cmocka_unit_test(obstacles_that_force_a_crossing_are_refused),
        cmocka_unit_test(bad_handles_and_surfaces_are_refused),
        cmocka_unit_test(bad_obstacles_are_refused),
        cmocka_unit_test(counts_past_the_limit_are_refused),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(each_allocation_for_crossings_and_obstacles_may_fail),
        cmocka_unit_test(a_thousand_spheres_take_little_memory)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

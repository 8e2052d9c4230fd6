// Closest points and continuous detection, for one pair at a time.
#include "collision/crossing.h"
#include "collision/kernels.h"
#include "fem/probe.h"

#include <stdio.h>

static void scatter(uint64_t *seed, vec points[4]) {
    for (int k = 0; k < 4; k++) {
        points[k] = (vec){0};
        for (int i = 0; i < 3; i++) {
            points[k][i] = probe_random(seed);
        }
    }
}

// The least distance between samples of the two sides.
static double sampled_distance(const vec *x, int split) {
    enum { SAMPLES = 60 };
    double least = INFINITY;
    for (int i = 0; i <= SAMPLES; i++) {
        for (int j = 0; j <= (split == 1 ? SAMPLES - i : SAMPLES); j++) {
            const double s = (double)i / SAMPLES, t = (double)j / SAMPLES;
            const vec offset = split == 1 ? x[0] - (1 - s - t) * x[1] - s * x[2] - t * x[3]
                                          : vec_between(x[0], x[1], s) - vec_between(x[2], x[3], t);
            least = fmin(least, vec_length(offset));
        }
    }
    return least;
}

static void no_sample_is_nearer_than_the_closest_points(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 600; trial++) {
        const pair p = {{0, 1, 2, 3}, 1 + trial % 2};
        vec x[4];
        scatter(&seed, x);
        if (trial % 3 == 0) { // parallel edges, or a triangle with no area
            x[3] = x[2] + 0.7 * (x[1] - x[p.split == 1 ? 2 : 0]);
        }
        closest where = pair_closest(&p, x);
        assert_true(where.distance <= sampled_distance(x, p.split) + 1e-14);
        const pair features = pair_features(&p, &where);
        const vec offset = pair_offset(&features, where.weights, x);
        assert_true(vec_length(offset - where.distance * where.normal) < 1e-12);
        for (int k = 0; k < 4; k++) {
            assert_true((k < features.split ? 1 : -1) * where.weights[k] >= 0);
        }
    }
}

// By the kernel and then the search, as the library goes about it.
static bool meets(const vec *from, const vec *to, int split, double near) {
    const pair p = {{0, 1, 2, 3}, split};
    path_measures measures;
    ISA_SELECT(collision_path_kernels, isa_detect())->measure(&p, 1, from, to, &measures);
    const polygon first = pair_polygon(&p, from), second = pair_polygon(&p, to);
    return !(measures.kept[0] > near) &&
           polygon_first_approach(&first, &second, split, near / 2, near) <= 1;
}

static void the_kernel_never_overstates_a_distance(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (int trial = 0; trial < 2000; trial++) {
        const pair p = {{0, 1, 2, trial % 4 == 0 ? 2 : 3}, 1 + trial % 2};
        vec from[4], to[4], x[4];
        scatter(&seed, from);
        scatter(&seed, to);
        for (int k = 0; k < 4; k++) {
            to[k] = from[k] + 0.2 * to[k];
        }
        path_measures measures;
        ISA_SELECT(collision_path_kernels, isa_detect())->measure(&p, 1, from, to, &measures);
        assert_true(fabs(measures.last[0] - pair_closest(&p, to).distance) < 1e-12);
        for (int step = 0; step <= 20; step++) {
            for (int k = 0; k < 4; k++) {
                x[k] = vec_between(from[k], to[k], step / 20.0);
            }
            assert_true(measures.kept[0] <= pair_closest(&p, x).distance + 1e-12);
        }
    }
}

static void a_pair_that_turns_at_a_tiny_gap_is_free(void **state) {
    (void)state;
    const vec shapes[2][4] = {{{0.2, 0.3, 1e-7}, {0, 0, 0}, {1, 0, 0}, {0, 1, 0}},
                              {{0, 0, 1e-7}, {1, 0, 1e-7}, {0, 0, 0}, {1, 0, 0}}};
    for (int split = 1; split <= 2; split++) {
        const vec *from = shapes[split - 1];
        vec to[4];
        for (int k = 0; k < 4; k++) {
            to[k] = (vec){0.96 * from[k][0] - 0.28 * from[k][2], from[k][1] + 5,
                          0.28 * from[k][0] + 0.96 * from[k][2], 0};
        }
        assert_false(meets(from, to, split, 5e-8));
    }
}

static void corners_that_line_up_at_a_tiny_gap_are_free(void **state) {
    (void)state;
    uint64_t seed = 3;
    for (int trial = 0; trial < 4000; trial++) {
        vec way[4], from[4], to[4];
        scatter(&seed, way);
        const vec up = vec_unit(vec_cross(way[1], way[2])), corner = way[0];
        const vec above = corner + 1e-7 * up + pow(10, -9 - trial % 9) * way[3];
        const int split = 1 + trial % 2;
        from[0] = above;
        from[1] = split == 1 ? corner + way[2] : above + way[1 + trial / 2 % 2];
        from[2] = corner;
        from[3] = corner + way[1];
        for (int k = 0; k < 4; k++) {
            to[k] = from[k] + (k < split ? 1e-3 : 0) * (way[1] + way[2]);
        }
        const pair p = {{0, 1, 2, 3}, split};
        const polygon first = pair_polygon(&p, from), last = pair_polygon(&p, to);
        assert_true(polygon_first_approach(&first, &last, split, 2e-8, 4e-8) > 1);
    }
}

static void run_queries(const char *name, int split, int queries, int collisions) {
    char path[1024];
    (void)snprintf(path, sizeof path, "%s/contact/ccd/%s.csv", SHARED_DIR, name);
    FILE *file = fopen(path, "r");
    if (!file) {
        skip();
        return;
    }
    int rows = 0, hits = 0, misses = 0, alarms = 0;
    vec x[8];
    for (char line[2048]; fgets(line, sizeof line, file); rows++) {
        double numbers[7];
        char *next = line;
        for (int k = 0; k < 7; k++) {
            numbers[k] = strtod(next + (k > 0), &next);
        }
        x[rows % 8] =
            (vec){numbers[0] / numbers[1], numbers[2] / numbers[3], numbers[4] / numbers[5], 0};
        if (rows % 8 == 7) {
            const bool truth = numbers[6] != 0, found = meets(x, x + 4, split, 1e-13);
            hits += truth;
            misses += truth && !found;
            alarms += found && !truth;
        }
    }
    (void)fclose(file);
    print_message("%s: %d queries, %d collide, %d missed, %d false alarms\n", name, rows / 8, hits,
                  misses, alarms);
    assert_int_equal(rows / 8, queries);
    assert_int_equal(hits, collisions);
    assert_int_equal(misses, 0);
    assert_true(alarms < queries / 8);
}

static void no_exact_query_is_missed(void **state) {
    (void)state;
    run_queries("vertex-face", 1, 3085, 248);
    run_queries("edge-edge", 2, 4194, 187);
}

static void the_crossing_test_tells_crossing_from_touching(void **state) {
    (void)state;
    const int faces[] = {0, 1, 2, 3, 4, 5};
    for (int side = -1; side <= 1; side++) {
        const double tip = side * 1e-9;
        const double space[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0.2, 0.2, tip, 0.2, 0.5, 1, 0.5, 0.2, 1};
        const double flat[] = {0, 0, 1, 0, 0.3, tip, 0.5, 1};
        assert_int_equal(crossing_count(3, space, 2, faces, NULL), side < 0);
        assert_int_equal(crossing_count(2, flat, 2, faces, NULL), side < 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_sample_is_nearer_than_the_closest_points),
        cmocka_unit_test(the_kernel_never_overstates_a_distance),
        cmocka_unit_test(a_pair_that_turns_at_a_tiny_gap_is_free),
        cmocka_unit_test(corners_that_line_up_at_a_tiny_gap_are_free),
        cmocka_unit_test(no_exact_query_is_missed),
        cmocka_unit_test(the_crossing_test_tells_crossing_from_touching)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

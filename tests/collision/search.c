// The broad phase against every pair, on a sheet that crumples.
#include "collision/search.h"

#include "collision/phases.h"
#include "fem/probe.h"

#include <string.h>

enum { SIDE = 11, COUNT = SIDE * SIDE, FACES = 2 * (SIDE - 1) * (SIDE - 1), SAMPLES = 4 };

static condense_collision *open_sheet(uint64_t *seed, double *rest) {
    int faces[3 * FACES], count = 0;
    for (int v = 0; v < COUNT; v++) {
        const int row = v / SIDE, column = v % SIDE;
        rest[3 * v] = column + 0.2 * probe_random(seed);
        rest[3 * v + 1] = row + 0.2 * probe_random(seed);
        rest[3 * v + 2] = sin(0.7 * column) + 0.2 * probe_random(seed);
        if (row < SIDE - 1 && column < SIDE - 1) {
            const int corners[6] = {v, v + 1, v + SIDE, v + 1, v + SIDE + 1, v + SIDE};
            memcpy(faces + 6 * count++, corners, sizeof corners);
        }
    }
    condense_collision *c;
    const condense_collision_surface surface = {sizeof surface, FACES, .faces = faces};
    assert_false(condense_collision_create(3, COUNT, rest, NULL, &c));
    assert_false(condense_collision_add_surface(c, &surface));
    return c;
}

// Turns the sheet and carries it far away, with noise and a few vertices well out of place.
static void crumple(uint64_t *seed, const double *rest, double angle, double noise, vec *pose) {
    for (int v = 0; v < COUNT; v++) {
        const vec p = vec_load(rest, 3, v);
        const double size = probe_random(seed) > 0.97 ? 1.2 : noise;
        pose[v] = (vec){cos(angle) * p[0] - sin(angle) * p[2], p[1] + 100 * angle,
                        sin(angle) * p[0] + cos(angle) * p[2], 0};
        for (int i = 0; i < 3; i++) {
            pose[v][i] += size * probe_random(seed);
        }
    }
}

// Returns whether it comes near, and fails unless it is then a candidate.
static bool check_pair(const condense_collision *c, pair p, const vec *from, const vec *to) {
    for (int k = 0; k < 8; k++) {
        if (k / 4 < p.split && k % 4 >= p.split && p.points[k / 4] == p.points[k % 4]) {
            return false;
        }
    }
    const polygon first = pair_polygon(&p, from), last = pair_polygon(&p, to);
    bool near = false;
    for (int k = 0; k <= SAMPLES && vec_length(first.corners[0]) < 6; k++) {
        const polygon q = polygon_between(&first, &last, (double)k / SAMPLES);
        near |= polygon_closest(&q, p.split).distance < search_reach(&p, c->geometry.pads.at);
    }
    const pair swapped = {{p.points[2], p.points[3], p.points[0], p.points[1]}, 2};
    int found = 0;
    for (int k = 0; near && k < c->search.candidates.count; k++) {
        const pair *listed = &c->search.candidates.at[k].pair;
        found +=
            !memcmp(listed, &p, sizeof p) || (p.split == 2 && !memcmp(listed, &swapped, sizeof p));
    }
    assert_int_equal(found, near);
    return near;
}

static int check_all_pairs(const condense_collision *c, const vec *from, const vec *to) {
    int near = 0;
    EACH(const face, f, c->faces) {
        for (int v = 0; v < COUNT; v++) {
            near += check_pair(c, (pair){{v, f->at[0], f->at[1], f->at[2]}, 1}, from, to);
        }
    }
    EACH(const couple, a, c->geometry.edges) {
        for (const couple *b = c->geometry.edges.at; b < a; b++) {
            near += check_pair(c, (pair){{a->at[0], a->at[1], b->at[0], b->at[1]}, 2}, from, to);
        }
    }
    return near;
}

static void every_pair_that_comes_near_is_found_once(void **state) {
    (void)state;
    uint64_t seed = 1;
    double rest[3 * COUNT];
    condense_collision *c = open_sheet(&seed, rest);
    const unsigned char pins[COUNT] = {0};
    solver_update update = {sizeof update,        SOLVER_PHASE_BEGIN, rest,
                            .pins = pins,         .span = {0, 1},     .dimension = 3,
                            .vertex_count = COUNT};
    assert_false(phases_update(c, &update));
    assert_int_equal(c->geometry.edges.count, COUNT + FACES - 1);
    c->update = &update;
    int near = 0, clear = 0;
    for (int trial = 0; trial < 16; trial++) {
        vec from[COUNT], to[COUNT];
        crumple(&seed, rest, trial, 0.003 * trial, from);
        crumple(&seed, rest, trial + 0.3 * (trial % 4), 0.01 * trial, to);
        bool renewed;
        assert_true(search_cover(c, from, to, &renewed) && renewed);
        assert_true(search_cover(c, to, to, &renewed) && !renewed);
        near += check_all_pairs(c, from, to);
        for (int k = 0; k < c->search.patches.count; k++) {
            clear += c->patch_kernels->are_clear(c->search.patches.at, k, k);
        }
    }
    assert_true(near > 100 && clear > 10); // both ways have been tried
    condense_collision_destroy(c);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_pair_that_comes_near_is_found_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

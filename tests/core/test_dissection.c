// Cuts of blocks of points, where each is joined to the 26 round it.
#include "base/tasks.h"
#include "core/check.h"
#include "linalg/dissection.h"
#include "linalg/separator.h"

enum { SIDE = 9, LAYERS = 21, PER_LAYER = SIDE * SIDE, POINTS = LAYERS * PER_LAYER };

typedef struct {
    context ctx;
    graph g;
    vec4 x[POINTS];
    int count, vertices[POINTS]; // those that are present
} block;

static void release_block(void *thing) {
    block *b = thing;
    arena_clear(&b->ctx, &b->g.memory);
    tasks_stop(&b->ctx);
    free(b);
}

static block *make_block(int threads) {
    block *b = memset(aligned_alloc(_Alignof(block), sizeof *b), 0, sizeof *b);
    int(*cubes)[8] = scratch(POINTS, sizeof *cubes), count = 0;
    at_test_end(release_block, b);
    context_init(&b->ctx, 3, POINTS, &(solver_host){0});
    for (int v = 0; v < POINTS; v++) {
        const int i = v % SIDE, j = v / SIDE % SIDE, layer = v / PER_LAYER;
        const bool has_cube = i + 1 < SIDE && j + 1 < SIDE && layer + 1 < LAYERS;
        b->x[v] = (vec4){i, j, layer};
        for (int k = 0; has_cube && k < 8; k++) {
            cubes[count][k] = v + k % 2 + k / 2 % 2 * SIDE + k / 4 * PER_LAYER;
        }
        count += has_cube;
    }
    assert_true(tasks_start(&b->ctx, threads));
    assert_true(graph_build(&b->ctx, 1, &(graph_cliques){8, count, *cubes}, &b->g));
    return b;
}

static void keep_share(block *b, double share) {
    for (int v = 0; v < POINTS; v++) {
        if (random_between(0, 1) <= share) {
            b->vertices[b->count++] = v;
        }
    }
}

// Checks that it separates, and returns its size.
static int cut_block(const block *b) {
    separator_vertex *states = scratch(POINTS, sizeof *states);
    for (int v = 0; v < POINTS; v++) {
        states[v].side = SIDE_CUT;
    }
    expect(separator_find(&(separator_piece){&b->g, b->x, states, b->count, b->vertices,
                                             scratch(POINTS, sizeof(int)),
                                             scratch(POINTS, sizeof(separator_step))}));
    int sizes[3] = {0};
    for (const int *v = b->vertices; v < b->vertices + b->count; v++) {
        sizes[states[*v].side]++;
        for (int e = b->g.start[*v]; states[*v].side == SIDE_NEAR && e < b->g.start[*v + 1]; e++) {
            expect(states[b->g.neighbour[e]].side != SIDE_FAR);
        }
    }
    expect_at_least(MIN(sizes[SIDE_NEAR], sizes[SIDE_FAR]), 0.2 * b->count);
    return sizes[SIDE_CUT];
}

static void a_neck_beside_the_middle_is_the_cut(void) {
    for (int neck = LAYERS / 2 - 1; neck <= LAYERS / 2 + 1; neck++) {
        block *b = make_block(1);
        for (int v = 0; v < POINTS; v++) {
            if (v / PER_LAYER != neck || v % SIDE < 5) {
                b->vertices[b->count++] = v;
            }
        }
        expect_equal(cut_block(b), 5 * SIDE);
    }
}

static void a_porous_block_is_cut_by_less_than_a_layer(void) {
    for (int seed = 1; seed <= 40; seed++) {
        describe("seed %d", seed);
        random_seed(seed);
        block *b = make_block(1);
        const double share = random_between(0.3, 0.9);
        keep_share(b, share);
        for (int v = 0; v < POINTS; v++) {
            b->x[v][2] += random_between(-0.7, 0.7);
        }
        expect_at_most(cut_block(b), (share + 0.05) * PER_LAYER);
    }
}

static int *dissect(block *b) {
    int *stage = scratch(POINTS, sizeof *stage);
    expect(dissection_run(&b->ctx, &b->g, b->x, b->count, b->vertices, stage));
    return stage;
}

static void a_layer_is_the_last_stage_on_any_threads(void) {
    int *stages[2];
    for (int k = 0; k < 2; k++) {
        block *b = make_block(1 + 3 * k);
        keep_share(b, 1);
        stages[k] = dissect(b);
    }
    expect(memcmp(stages[0], stages[1], POINTS * sizeof(int)) == 0);
    for (int v = 0; v < POINTS; v++) {
        expect_equal(stages[0][v] == POINTS - PER_LAYER, v / PER_LAYER == LAYERS / 2);
    }
}

static void points_in_one_place_are_one_stage(void) {
    block *b = make_block(1);
    keep_share(b, 1);
    memset(b->x, 0, sizeof b->x);
    const int *stage = dissect(b);
    for (int v = 0; v < POINTS; v++) {
        expect_equal(stage[v], 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_neck_beside_the_middle_is_the_cut),
        TEST(a_porous_block_is_cut_by_less_than_a_layer),
        TEST(a_layer_is_the_last_stage_on_any_threads),
        TEST(points_in_one_place_are_one_stage),
    };
    return cmocka_run_group_tests_name("dissection", tests, NULL, NULL);
}

// Bad sheets and ties, and a host's allocator that fails at each request in turn.
#include "shell/rig.h"

#include <stdlib.h>
#include <string.h>

static const rig_plan SQUARE = {.cells = {4, 4},
                                .size = {1, 1},
                                .diagonals = DIAGONALS_AT_RANDOM,
                                .jitter = 0.2,
                                .material = {.young = 1e4, .density = 100, .damping = 0.1},
                                .sheet = {.thickness = 0.01}};

static void assert_refused(const rig *r, condense_fem_sheet sheet, const char *text) {
    condense_fem *fem;
    assert_false(condense_fem_create(3, r->count, r->rest, &fem));
    assert_true(condense_fem_add_sheet(fem, &sheet));
    assert_message_has(fem, text);
    assert_int_equal(condense_fem_term_count(fem), 0);
    condense_fem_destroy(fem);
}

#define ASSERT_REFUSED(change, text)                                                               \
    do {                                                                                           \
        rig r = rig_lay_out(SQUARE);                                                               \
        condense_fem_sheet sheet = rig_sheet(&r);                                                  \
        change;                                                                                    \
        assert_refused(&r, sheet, text);                                                           \
        rig_destroy(&r);                                                                           \
    } while (0)

static void bad_sheets_are_named(void **state) {
    (void)state;
    static const int second_material[32] = {[5] = 1};
    ASSERT_REFUSED(sheet.thickness = 0, "the thickness is 0");
    ASSERT_REFUSED(sheet.count = 715827883, "at most 715827882 triangles");
    ASSERT_REFUSED(sheet.bending = -1, "bending is -1");
    ASSERT_REFUSED(sheet.strain_limit = INFINITY, "strain_limit is inf");
    ASSERT_REFUSED((sheet.warp = 1, sheet.warp_directions = NULL), "need warp_directions");
    ASSERT_REFUSED(sheet.material_of = second_material, "triangle 5: material 1 is out of range");
    ASSERT_REFUSED(r.triangles[7] = 99, "triangle 2: vertex 99 is out of range");
    ASSERT_REFUSED(r.directions[9] = NAN, "triangle 3: a rest position or its warp");
    ASSERT_REFUSED(memcpy(r.triangles + 3, (int[3]){0, 1, 2}, sizeof(int[3])),
                   "triangle 1 is flat");
    ASSERT_REFUSED(r.plan.material.model = CONDENSE_FEM_LINEAR, "cannot have the model linear");
    ASSERT_REFUSED(r.plan.material.young = 0, "Young's modulus is 0");
}

static void bad_ties_are_named(void **state) {
    (void)state;
    rig r = rig_create(SQUARE);
    double stiffness = 0;
    const condense_fem_ties ties = {sizeof ties, 1, (int[]){0, 1, 2, 6, 7}, &stiffness};
    assert_true(condense_fem_add_ties(r.fem, &ties));
    assert_message_has(r.fem, "tie 0: the stiffness is 0");
    stiffness = 1;
    assert_true(condense_fem_add_ties(r.fem, &ties));
    assert_message_has(r.fem, "tie 0: its anchors lie in one plane");
    rig_destroy(&r);
}

typedef struct {
    long requests, failing, live;
} ledger;

static void *allocate(void *user, size_t bytes, size_t alignment) {
    ledger *books = user;
    void *memory = ++books->requests == books->failing ? NULL : aligned_alloc(alignment, bytes);
    books->live += memory != NULL;
    return memory ? memset(memory, 0xFF, bytes) : NULL;
}

static void release(void *user, void *memory) {
    ((ledger *)user)->live--;
    free(memory);
}

static void a_failed_allocation_leaves_the_handle_as_it_was(void **state) {
    (void)state;
    rig r = rig_create(SQUARE);
    const condense_fem_sheet sheet = rig_sheet(&r);
    r.x[3 * 12 + 2] = 0.1;
    long failures = 0;
    for (bool failed = true; failed; failures += failed) {
        ledger books = {0};
        const solver_host host = {sizeof host, &books, allocate, .release = release};
        condense_fem *fem;
        double energy, von_mises[32];
        assert_false(condense_fem_create_with_host(3, r.count, r.rest, &host, &fem));
        books.failing = books.requests + failures + 1;
        if (condense_fem_add_sheet(fem, &sheet)) {
            assert_message_has(fem, "memory");
            assert_int_equal(condense_fem_term_count(fem), 0);
            assert_near(condense_fem_masses(fem)[0], 0, 0);
            assert_false(condense_fem_add_sheet(fem, &sheet));
        }
        if (condense_fem_measure_sheets(fem, r.x, von_mises, NULL, NULL)) {
            assert_message_has(fem, "memory");
        }
        failed = books.requests >= books.failing;
        assert_false(condense_fem_energy(fem, r.x, &energy));
        assert_near(energy, rig_energy(&r), 0);
        condense_fem_destroy(fem);
        assert_int_equal(books.live, 0);
    }
    assert_true(failures > 20);
    rig_destroy(&r);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_sheets_are_named), cmocka_unit_test(bad_ties_are_named),
        cmocka_unit_test(a_failed_allocation_leaves_the_handle_as_it_was)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

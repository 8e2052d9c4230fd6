// "Converged" is true of every part of a random scene, and ordinary scenes converge.
//   test_sweep [COUNT [FIRST_SEED]]
#include "sweep/exact.h"

#include <float.h>
#include <stdio.h>

enum { STEPS = 8 };
static const double MOST_ERROR = 0.01; // of a part's own motion
// A scene is ordinary if doubles leave four digits to its solves and to its positions.
static const double MOST_CONDITION = 1e10, LEAST_DIGITS = 1e4;

static int scene_count = 300, first_seed;

typedef struct {
    int wrong, unchecked;
    int ordinary, ordinary_failures;
    int statuses[SOLVER_CANCELLED + 1];
    double worst_error;
} tally;

static tally counts;
static int seed;

typedef struct {
    double motion, error;
    double resolution; // the last digit of its positions
} part_record;

static void compare_part(const exact_motion *exact, int index, part_record *record) {
    const sample_part *part = &exact->s->parts[index];
    const problem *p = exact->s->p;
    for (int k = 3 * part->first_vertex; k < 3 * part->end_vertex; k++) {
        const long double moved = (long double)p->x[k] - p->rest[k];
        record->motion = fmax(record->motion, (double)fabsl(exact->u[k]));
        record->error = fmax(record->error, (double)fabsl(moved - exact->u[k]));
        record->resolution = fmax(record->resolution, DBL_EPSILON * fabs(p->x[k]));
    }
}

// Beyond what doubles resolve. That is 1e-12 of a body's size where it has no load or moves more
// elsewhere, and otherwise its last digits. A part that should not move at all, or is joined to one
// that does, cannot be nearer than the last digit of its place either.
static double relative_error(const sample *s, int index, const part_record *record) {
    const double size = s->parts[s->joined ? 0 : index].size;
    if (record->motion <= 1e-15 * size) {
        return MOST_ERROR * record->error / (4 * record->resolution + 1e-13 * size);
    }
    const double stillness = s->p->gravity[2] == 0 || s->joined ? 1e-12 : 4 * DBL_EPSILON;
    const double last_digit = stillness * size + (s->joined ? record->resolution : 0);
    return fmax(0, record->error - last_digit) / record->motion;
}

static bool is_ordinary(const sample *s, const part_record *records) {
    bool resolved = true, idle = s->p->gravity[2] == 0 && !s->joined;
    for (int k = 0; k < s->part_count; k++) {
        const sample_part *part = &s->parts[k];
        const bool unstrained = part->start == LAUNCH_NONE ||
                                (part->start == LAUNCH_STRAIGHT && part->hold == HOLD_FREE);
        const bool rests = part->start == LAUNCH_NONE && s->p->gravity[2] == 0 && !s->joined;
        idle &= unstrained;
        resolved &= rests || records[k].motion >= LEAST_DIGITS * records[k].resolution;
    }
    // cd and jgs2 need iterations in proportion to the condition number or its root.
    return resolved &&
           (idle || (s->options.method <= SOLVER_NEWTON && sample_condition(s) <= MOST_CONDITION));
}

static void run_scene(void) {
    const sample *s = sample_draw(seed);
    problem *p = s->p;
    describe("%s", s->text);
    solver_options options = s->options;
    options.max_iterations = options.method > SOLVER_NEWTON ? 2000 : 0;
    problem_open(p, options);
    memcpy(p->v, s->velocity, p->size * sizeof *p->v);
    exact_motion exact = exact_start(s);
    part_record records[2] = {0};
    solver_status status = SOLVER_CONVERGED;
    double error = 0;
    bool checked = true;
    for (int step = 0; step < (s->h > 0 ? STEPS : 1) && status == SOLVER_CONVERGED && checked;
         step++) {
        status = problem_solve(p, s->h);
        checked = exact_step(&exact, p->x);
        for (int k = 0; k < s->part_count && checked; k++) {
            compare_part(&exact, k, &records[k]);
            error = fmax(error, status == SOLVER_CONVERGED ? relative_error(s, k, &records[k]) : 0);
        }
    }
    counts.statuses[status]++;
    counts.unchecked += !checked && status == SOLVER_CONVERGED;
    counts.worst_error = fmax(counts.worst_error, error);
    counts.wrong += !expect_at_most(error, MOST_ERROR);
    if (is_ordinary(s, records)) {
        counts.ordinary++;
        counts.ordinary_failures += !expect_equal(status, SOLVER_CONVERGED);
    }
}

static void converged_is_true_at_every_scale(void) {
    for (seed = first_seed; seed < first_seed + scene_count; seed++) {
        check_scoped(run_scene);
    }
    printf("%d scenes:", scene_count);
    for (int status = SOLVER_CONVERGED; status < SOLVER_CANCELLED; status++) {
        printf(" %d %s,", counts.statuses[status], solver_status_name((solver_status)status));
    }
    printf("\n%d wrong while converged (the worst error is %.2g), and %d with no reference.\n"
           "%d of the %d ordinary ones failed.\n",
           counts.wrong, counts.worst_error, counts.unchecked, counts.ordinary_failures,
           counts.ordinary);
    describe("all scenes");
    expect_at_most(counts.unchecked, 0.02 * scene_count);
}

// A soft part that lags behind a steady motion, and stiff hinged ones whose round-off is small by
// chance.
static void converged_is_true_in_rare_scenes(void) {
    const int seeds[] = {6146, 3665, 8795, 11284};
    for (int k = 0; k < COUNT(seeds); k++) {
        seed = seeds[k];
        check_scoped(run_scene);
    }
}

int main(int argc, char **argv) {
    scene_count = argc > 1 ? (int)strtol(argv[1], NULL, 10) : scene_count;
    first_seed = argc > 2 ? (int)strtol(argv[2], NULL, 10) : first_seed;
    const struct CMUnitTest tests[] = {TEST(converged_is_true_at_every_scale),
                                       TEST(converged_is_true_in_rare_scenes)};
    return cmocka_run_group_tests_name("sweep", tests, NULL, NULL);
}

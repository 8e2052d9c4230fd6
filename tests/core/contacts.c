// Contacts that a host gives, against the laws that they must obey.
#include "core/reference.h"
#include "core/suites.h"
#include "core/terms.h"

enum { MOST_CONTACTS = 1000 };

typedef struct {
    int count;
    solver_contact *at;
    double *start, *forces;
} contact_list;

static contact_list empty_list(const problem *p) {
    return (contact_list){0, scratch(MOST_CONTACTS, sizeof(solver_contact)), numbers(p->size),
                          numbers(3 * MOST_CONTACTS)};
}

// Each vertex that rests at `place` on the last axis meets a floor at that place.
static void meet_floor(const problem *p, double place, double friction, contact_list *list) {
    list->count = 0;
    for (int v = 0, up = p->d - 1; v < p->n; v++) {
        if (p->rest[p->d * v + up] == place) {
            solver_contact *c = &list->at[list->count++];
            *c = (solver_contact){
                sizeof *c, 1, {v}, {1}, .gap = p->x[p->d * v + up] - place, .friction = friction};
            c->normal[up] = 1;
            memcpy(c->force, list->forces + p->d * (list->count - 1), p->d * sizeof(double));
        }
    }
}

static void solve_with(problem *p, contact_list *list, double h) {
    memcpy(list->start, p->x, p->size * sizeof *p->x);
    expect_ok(p, solver_set_contacts(p->solver, list->count, list->at));
    expect_equal(problem_solve(p, h), SOLVER_CONVERGED);
    expect_ok(p, solver_get_contact_forces(p->solver, -1, list->count, list->forces));
}

static double total_force(const problem *p, const contact_list *list, int axis) {
    double total = 0;
    for (int k = 0; k < list->count; k++) {
        total += list->forces[p->d * k + axis];
    }
    return total;
}

static double dot(int d, const double *a, const double *b) {
    double sum = 0;
    for (int axis = 0; axis < d; axis++) {
        sum += a[axis] * b[axis];
    }
    return sum;
}

static void expect_law(const problem *p, const contact_list *list, int k, double most_force) {
    const solver_contact *c = &list->at[k];
    const int d = p->d;
    const double *force = list->forces + d * k, reach = 1e-3 * distance(p->size, p->x, list->start);
    double slip[3], friction[3];
    for (int axis = 0; axis < d; axis++) {
        slip[axis] = -c->shift[axis];
        for (size_t a = 0; a < c->count; a++) {
            const int entry = d * c->vertices[a] + axis;
            slip[axis] += c->weights[a] * (p->x[entry] - list->start[entry]);
        }
    }
    const double lift = dot(d, slip, c->normal), load = dot(d, force, c->normal);
    for (int axis = 0; axis < d; axis++) {
        slip[axis] -= lift * c->normal[axis];
        friction[axis] = force[axis] - load * c->normal[axis];
    }
    const double slid = sqrt(dot(d, slip, slip)), error = 3e-3 * most_force;
    expect_between(c->gap + lift, 0, load > 1e-9 * most_force ? 3 * reach : INFINITY);
    expect_at_least(load, -1e-12 * most_force);
    expect_at_most(sqrt(dot(d, friction, friction)), c->friction * load + error);
    expect(slid <= 3 * reach || dot(d, friction, slip) / slid <= -c->friction * load + error);
}

// The forces are what the energy's own gradient leaves, and each obeys Signorini and Coulomb.
static void expect_laws(const problem *p, const contact_list *list) {
    double *g = numbers(p->size);
    const double most_force = distance(p->d * list->count, list->forces, NULL);
    const double load =
        1000 * distance(p->d, p->gravity, NULL) + distance(p->size, p->forces, NULL);
    reference_energy(p, p->x, g, NULL);
    for (int k = 0; k < list->count; k++) {
        const solver_contact *c = &list->at[k];
        for (size_t entry = 0; entry < c->count * p->d; entry++) {
            g[p->d * c->vertices[entry / p->d] + entry % p->d] -=
                c->weights[entry / p->d] * list->forces[p->d * k + entry % p->d];
        }
        expect_law(p, list, k, most_force);
    }
    for (int k = 0; k < p->size; k++) {
        expect_at_most(is_pinned(p, k) ? 0 : fabs(g[k]), 1e-3 * most_force + 1e-5 * load);
    }
}

static solver_contact random_contact(const problem *p, const int *vertices) {
    solver_contact c = {sizeof c, 1 + random_below(SOLVER_CONTACT_ARITY),
                        .gap = random_between(-1e-3, 2e-3), .friction = 0.2 * random_below(3)};
    for (size_t a = 0; a < c.count; a++) {
        c.vertices[a] = vertices[a];
        c.weights[a] = a == 0 ? 1 : -1 / ((double)c.count - 1);
    }
    for (int axis = 0; axis < p->d; axis++) {
        c.normal[axis] = random_between(0.2, 1) * (random_below(2) ? 1 : -1);
        c.shift[axis] = c.count == 1 ? random_between(-1e-3, 1e-3) : 0;
    }
    const double length = sqrt(dot(p->d, c.normal, c.normal));
    for (int axis = 0; axis < p->d; axis++) {
        c.normal[axis] /= length;
    }
    return c;
}

static void random_contacts_obey_their_laws_on_every_back_end(void) {
    solver_options o;
    for (int k = 0; backend(k / 12, &o); k++) {
        const int d = 1 + k % 3;
        const double h = k % 2 ? 0.02 : 0;
        describe("case %d", k);
        problem *p = problem_cube(d, d == 1 ? 30 : 7 - d * d / 2, rubber(1e6));
        problem_pin_side(p, 0, 0, ALL_AXES);
        p->gravity[d - 1] = -1;
        o.precision = k % 12 < 6 ? SOLVER_PRECISION_AUTO : SOLVER_PRECISION_DOUBLE;
        problem_open(p, o);
        contact_list list = empty_list(p);
        for (int solve = 0; solve < 2; solve++) {
            const int *order = random_permutation(p->n);
            list.count = 0;
            for (int first = 0; first + SOLVER_CONTACT_ARITY <= p->n;
                 first += SOLVER_CONTACT_ARITY) {
                list.at[list.count] = random_contact(p, order + first);
                list.count += !p->pins[order[first]];
            }
            solve_with(p, &list, h);
            expect_laws(p, &list);
        }
    }
}

static void belt_drags_a_point_up_to_its_speed(void) {
    solver_options o;
    for (int b = 0; backend(b, &o); b++) {
        problem *p = problem_empty(2, 1);
        const double h = 0.01, friction = 0.4, speed = 0.5;
        p->masses[0] = 3;
        p->gravity[1] = -10;
        problem_open(p, o);
        contact_list list = empty_list(p);
        for (int step = 1; step <= 20; step++) {
            meet_floor(p, 0, friction, &list);
            list.at->shift[0] = speed * h;
            solve_with(p, &list, h);
            expect_at_most(fabs(p->v[0] - fmin(speed, 10 * friction * h * step)), 1e-3 * speed);
            expect_equal(p->stats.contacts, 1);
        }
    }
}

static problem *slide_block(solver_method method, int cells, int layers, double young) {
    const double height = 0.05 * layers;
    problem *p = problem_grid(3, (int[]){cells, cells, layers}, (double[]){1, 1, height});
    problem_fill(p, 1, (condense_fem_material[]){rubber(young)}, NULL);
    memcpy(p->gravity, (double[]){3, 4, -10}, sizeof p->gravity);
    problem_open(p, (solver_options){.method = method});
    contact_list list = empty_list(p);
    for (int step = 0; step < 5; step++) {
        meet_floor(p, 0, 0.3, &list);
        solve_with(p, &list, 0.02);
    }
    expect_at_most(fabs(total_force(p, &list, 2) / (1e4 * height) - 1), 1e-3);
    expect_at_most(fabs(p->v[3 * 55 + 1] / (0.8 * (5 - 3) * 0.1) - 1), 0.01);
    return p;
}

// The larger has too many for the small problem, so they hang on springs.
static void slab_on_many_contacts_slides_as_coulomb_says(void) {
    for (int k = 0; k < 4; k++) {
        const solver_method method = k % 2 ? SOLVER_NEWTON : SOLVER_CC;
        const int cells = k < 2 ? 7 : 23;
        const problem *p = slide_block(method, cells, 1, k < 2 ? 1e5 : 1e8);
        expect_equal(p->stats.contacts, (cells + 1) * (cells + 1));
    }
}

// Friction tips it enough to unload a few of its 576 lowest vertices.
static void bulky_block_slides_on_many_contacts_with_few_factors(void) {
    const problem *p = slide_block(SOLVER_CC, 23, 12, 1e8);
    expect_at_most(560, p->stats.contacts);
    expect_at_most(2 * p->stats.factorizations + 1, p->stats.iterations);
}

static void friction_holds_a_static_body_or_it_is_refused(void) {
    solver_options o;
    for (int k = 0; backend(k / 4, &o); k++) {
        problem *p = problem_cube(2 + k % 2, 2, rubber(1e6));
        const bool holds = k % 4 < 2;
        p->gravity[0] = holds ? 0.2 : 0.45;
        p->gravity[p->d - 1] = -1;
        problem_open(p, o);
        contact_list list = empty_list(p);
        meet_floor(p, 0, 0.3, &list);
        if (holds) {
            solve_with(p, &list, 0);
            expect_laws(p, &list);
            expect_at_most(fabs(total_force(p, &list, 0) + 200), 0.1);
        } else if (o.method <= SOLVER_NEWTON) {
            expect_ok(p, solver_set_contacts(p->solver, list.count, list.at));
            expect_error(p, problem_try(p, 0), SOLVER_NOT_HELD, "vertex");
        }
    }
}

static void contact_joins_two_islands_and_keeps_their_momentum(void) {
    problem *p = problem_empty(1, 4);
    memcpy(p->masses, (double[]){1, 1, 3, 3}, sizeof(double[4]));
    problem_add_term(p, ties(p, 2, 2, (int[]){0, 1, 2, 3}, 1e12));
    problem_open(p, (solver_options){0});
    p->v[0] = p->v[1] = 4;
    contact_list list = empty_list(p);
    list.count = 1;
    for (int step = 0; step < 6; step++) {
        *list.at = (solver_contact){sizeof *list.at, 2,   {2, 1},
                                    {1, -1},         {1}, .gap = 0.1 + p->x[2] - p->x[1]};
        solve_with(p, &list, 0.01);
        expect_equal(p->stats.islands, step < 2 ? 2 : 1);
        expect_at_most(fabs(p->v[0] + p->v[1] + 3 * (p->v[2] + p->v[3]) - 8), 1e-4);
    }
    expect_at_most(distance(4, p->v, (double[]){1, 1, 1, 1}), 1e-4);
}

static void contacts_last_for_one_solve_and_stay_out_of_the_energy(void) {
    problem *p = problem_empty(1, 1);
    p->masses[0] = 2;
    p->gravity[0] = -10;
    problem_open(p, (solver_options){0});
    contact_list list = empty_list(p);
    double gradient;
    meet_floor(p, 0, 0, &list);
    solve_with(p, &list, 0.1);
    expect_ok(p, solver_evaluate(p->solver, 0.1, p->x, p->x, NULL, &gradient));
    expect_ok(p, solver_get_contact_forces(p->solver, -1, 1, list.forces));
    expect_equal(gradient, 20);
    expect_at_most(fabs(list.forces[0] / 20 - 1), 1e-3);
    problem_solve(p, 0.1);
    expect_at_most(fabs(p->x[0] + 0.1), 1e-3);
    expect_error(p, solver_get_contact_forces(p->solver, -1, 1, list.forces), SOLVER_BAD_ARGUMENT,
                 "there are 0 contacts");
    expect_error(p, solver_get_contact_forces(p->solver, 7, 0, NULL), SOLVER_BAD_ARGUMENT, "id 7");
}

static void bad_contact_is_named(void) {
    problem *p = problem_cube(2, 1, rubber(1e6));
    problem_open(p, (solver_options){0});
    const size_t size = sizeof(solver_contact);
    const struct {
        solver_contact contact;
        const char *words;
    } cases[] = {{{size, 0, .normal = {1}}, "contact 1: its count"},
                 {{size, 5, .normal = {1}}, "contact 1: its count"},
                 {{size, 1, {4}, .normal = {1}}, "out of range"},
                 {{size, 2, {1, 1}, .normal = {1}}, "comes twice"},
                 {{size, 1, .normal = {1, 1}}, "length"},
                 {{size, 1, .normal = {1}, .gap = NAN}, "not finite"},
                 {{size, 1, .normal = {1}, .friction = -1}, "friction"},
                 {{size, 1, .normal = {1}, .slack = -1}, "slack"},
                 {{size, 2, {0, 1}, .normal = {1}, .split = 1}, "split"},
                 {{size - 8, 1, .normal = {1}}, "first one's"},
                 {{0, 1, .normal = {1}}, "size is 0"}};
    for (int k = 0; k < COUNT(cases); k++) {
        const solver_contact pair[] = {{size, 1, .normal = {1}}, cases[k].contact};
        expect_error(p, solver_set_contacts(p->solver, 2, pair), SOLVER_BAD_ARGUMENT,
                     cases[k].words);
    }
    expect_error(p, solver_set_contacts(p->solver, -1, NULL), SOLVER_BAD_ARGUMENT, "count");
    expect_error(p, solver_set_contacts(p->solver, 1, NULL), SOLVER_BAD_ARGUMENT, "NULL");
}

static void hot_spot_works_beside_contacts(void) {
    problem *p = problem_plucked(0);
    int local_iterations = 0;
    problem_open(p, (solver_options){0});
    contact_list list = empty_list(p);
    list.count = 1;
    for (int step = 0, v = PLUCKED_VERTEX - 1; step < 10; step++) {
        *list.at = (solver_contact){
            sizeof *list.at, 1, {v}, {1}, {0, 0, -1}, p->rest[3 * v + 2] - p->x[3 * v + 2],
            .friction = 0.3};
        problem_pluck(p, step);
        solve_with(p, &list, PLUCKED_STEP);
        expect_laws(p, &list);
        local_iterations += p->stats.contacts > 0 ? p->stats.local_iterations : 0;
    }
    expect_at_least(local_iterations, 1);
}

static void contacts_follow_a_basis_that_is_patched_for_a_new_pin(void) {
    problem *p = problem_cube(3, 5, rubber(1e7));
    p->gravity[2] = -10;
    problem_open(p, (solver_options){0});
    contact_list list = empty_list(p);
    for (int step = 0; step < 4; step++) {
        p->pins[p->n - 1] = step >= 2 ? ALL_AXES : 0;
        problem_send(p);
        meet_floor(p, 0, 0.5, &list);
        solve_with(p, &list, 0.01);
        expect_laws(p, &list);
        expect(step != 2 || (p->stats.basis_updates > 0 && p->stats.factorizations == 0));
    }
}

// Two steel triangles stand on their tips, which press on each other as they fall apart.
static void steel_bodies_that_touch_each_turn_their_own_way(void) {
    problem *p = problem_empty(2, 6);
    memcpy(p->rest, (double[]){0, 0, -0.3, 0.5, -0.5, 0.3, 0, 0, 0.5, 0.3, 0.3, 0.5},
           sizeof(double[12]));
    const condense_fem_material steel = rubber(2e11);
    const condense_fem_solid solid = {sizeof solid, 2, (int[]){0, 1, 2, 3, 4, 5},
                                      .materials = &steel};
    condense_fem *fem;
    expect_equal(condense_fem_create(2, 6, p->rest, &fem) || condense_fem_add_solid(fem, &solid),
                 0);
    memcpy(p->masses, condense_fem_masses(fem), sizeof(double[6]));
    problem_add_term(p, *condense_fem_term(fem, 0));
    p->gravity[1] = -10;
    problem_open(p, (solver_options){0});
    contact_list list = empty_list(p);
    for (int step = 0; step < 6; step++) {
        meet_floor(p, 0, 0, &list);
        list.at[list.count++] =
            (solver_contact){sizeof *list.at, 2, {3, 0}, {1, -1}, {1}, .gap = p->x[6] - p->x[0]};
        solve_with(p, &list, 0.04);
        expect_at_most(p->stats.iterations, 8);
    }
    expect_equal(p->stats.islands, 1);
    expect_at_most(p->x[2 * 4 + 1], 0.1);
    condense_fem_destroy(fem);
}

typedef struct {
    const problem *p;
    double *pose;
    int chunks_run;
} retreater;

static void count_chunk(void *data, int chunk, int worker) {
    (void)worker;
    ((int *)data)[chunk] = 1;
}

static int retreat_halfway(void *user, solver_update *update) {
    retreater *r = user;
    int chunks[5] = {0};
    update->threads->parallel_for(update->threads->user, COUNT(chunks), count_chunk, chunks);
    r->chunks_run = chunks[0] + chunks[4];
    for (int k = 0; update->phase == SOLVER_PHASE_STOPPED && k < r->p->size; k++) {
        r->pose[k] += (update->start[k] + update->x[k]) / 2;
        update->retreat = r->pose;
    }
    return 0;
}

static void unfinished_solve_ends_at_the_retreat_with_its_pins(void) {
    problem *p = problem_beam(2, rubber(1e5));
    retreater r = {p, numbers(p->size), 0};
    const solver_term term = {sizeof term, .user = &r, .update = retreat_halfway};
    problem_shift_side(p, 0, 0, 1, 0.01);
    problem_open(p, (solver_options){.max_iterations = 1, .tolerance = 1e-12});
    expect_ok(p, solver_add_term(p->solver, &term, NULL));
    expect_equal(problem_solve(p, 0.1), SOLVER_ITERATION_LIMIT);
    expect(identical(p->size, p->x, r.pose));
    expect_equal(p->x[1], 0.005);
    expect_equal(r.chunks_run, 2);
    r.pose[3] = NAN;
    expect_error(p, problem_try(p, 0.1), SOLVER_NOT_FINITE, "retreat for vertex 1");
}

static int note_span(void *user, solver_update *update) {
    double *covered = user;
    if (update->phase == SOLVER_PHASE_BEGIN) {
        expect(update->span[0] == covered[0] || update->span[0] == covered[1]);
        expect_equal(update->time_step, 0.1 * (update->span[1] - update->span[0]));
        expect_equal(update->same_step, covered[1] > 0);
        memcpy(covered, update->span, sizeof update->span);
    }
    return 0;
}

// Small steel squares fall many times their size into a rough corner, beside a pin that moves.
static void step_that_is_taken_in_parts_keeps_its_pins_and_contacts(void) {
    int cut = 0;
    for (int k = 0; k < 300; k++) {
        describe("drop %d", k);
        problem *p = problem_grid(2, (int[]){2, 2}, (double[]){0.01, 0.006});
        double covered[2] = {0}, rotation[9], x[20] = {0}, v[20] = {0};
        const solver_term watcher = {sizeof watcher, .user = covered, .update = note_span};
        problem_fill(p, 1, (condense_fem_material[]){rubber(1e10)}, NULL);
        p->gravity[0] = random_between(-9, 9);
        p->gravity[1] = -9.81;
        problem_open(p, (solver_options){0});
        rotation_by(2, random_between(0, 3), rotation);
        move_rigidly(p, rotation, 0, p->x);
        memcpy(x, p->x, p->size * sizeof *x);
        solver_contact walls[18];
        for (int c = 0; c < COUNT(walls); c++) {
            const double across = c % 2 ? 0.6 : -0.6;
            walls[c] = (solver_contact){
                sizeof *walls, 1,
                {c / 2},       {1},
                {across, 0.8}, 0.015 + across * x[c / 2 * 2] + 0.8 * x[c / 2 * 2 + 1],
                .friction = 10};
        }
        solver_status status;
        expect_ok(p, solver_add_term(p->solver, &watcher, NULL));
        expect_ok(p, solver_add_vertices(p->solver, 1));
        expect_ok(p, solver_set_pins(p->solver, 1, (int[]){9}, NULL, (double[]){0.3, 0}));
        expect_ok(p, solver_set_contacts(p->solver, COUNT(walls), walls));
        expect_ok(p, solver_step(p->solver, 0.1, x, v, &status));
        p->stats.size = sizeof p->stats;
        expect_ok(p, solver_get_stats(p->solver, &p->stats));
        expect_equal(status, SOLVER_CONVERGED);
        expect(covered[1] == 1 && x[18] == 0.3 && fabs(v[18] - 3) < 1e-9);
        for (int c = 0; c < 9; c++) {
            expect_at_least(0.015 - 0.6 * fabs(x[2 * c]) + 0.8 * x[2 * c + 1], 0);
        }
        cut += p->stats.parts > 1;
    }
    expect_between(cut, 3, 150);
}

int run_contact_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(random_contacts_obey_their_laws_on_every_back_end),
        TEST(belt_drags_a_point_up_to_its_speed),
        TEST(slab_on_many_contacts_slides_as_coulomb_says),
        TEST(bulky_block_slides_on_many_contacts_with_few_factors),
        TEST(friction_holds_a_static_body_or_it_is_refused),
        TEST(contact_joins_two_islands_and_keeps_their_momentum),
        TEST(contacts_last_for_one_solve_and_stay_out_of_the_energy),
        TEST(bad_contact_is_named),
        TEST(hot_spot_works_beside_contacts),
        TEST(contacts_follow_a_basis_that_is_patched_for_a_new_pin),
        TEST(steel_bodies_that_touch_each_turn_their_own_way),
        TEST(unfinished_solve_ends_at_the_retreat_with_its_pins),
        TEST(step_that_is_taken_in_parts_keeps_its_pins_and_contacts),
    };
    return cmocka_run_group_tests_name("contacts", tests, NULL, NULL);
}

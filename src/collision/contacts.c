// Each change to a contact that bears load costs the solver iterations. So a contact stays as it is
// while it describes the surfaces well enough, and a body's stay as they are while all of them do.
#include "collision/contacts.h"

#include "collision/geometry.h"
#include "collision/linear.h"
#include "sets/hashing.h"

#include <string.h>

// When others change anyway, so does one with this share of the error that is allowed.
static const double WORTH_RENEWING = 0.3;
// After so many rounds, the allowance doubles again and again. That ends every cycle.
enum { STRICT_ROUNDS = 8, DOUBLING_ROUNDS = 4 };
// Contacts that differ by no more than these are at one place.
static const double LITTLE_WEIGHT = 0.05, LITTLE_TURN = 0.03;
enum { CHUNK = 256 };

static double looseness_of(const condense_collision *c, const pair *p) {
    const double rounds =
        greater(body_at(c, p->points[0])->polishes, body_at(c, p->points[3])->polishes);
    return rounds > STRICT_ROUNDS ? exp2(lesser((rounds - STRICT_ROUNDS) / DOUBLING_ROUNDS, 100))
                                  : 1;
}

static bool is_troubled(const condense_collision *c, const pair *p) {
    const body *a = body_at(c, p->points[0]), *b = body_at(c, p->points[3]);
    return (a->troubled && a->obstacle < 0) || (b->troubled && b->obstacle < 0);
}

static bool lags(const condense_collision *c, const pair *p) {
    return body_at(c, p->points[0])->lags || body_at(c, p->points[3])->lags;
}

static void trouble(const condense_collision *c, const pair *p) {
    body_at(c, p->points[0])->troubled = body_at(c, p->points[3])->troubled = true;
}

static bool is_too_near(const condense_collision *c, const contact *k, double aim, double band) {
    return k->where.distance < aim - band * looseness_of(c, &k->pair);
}

// ---- On the threads ----

static void revise_chunk(void *data, int chunk, int worker) {
    (void)worker;
    const condense_collision *c = data;
    for (int k = chunk * CHUNK; k < (chunk + 1) * CHUNK && k < c->contacts.count; k++) {
        const contact *old = &c->contacts.at[k];
        const pair *p = &old->pair;
        // What holds the solver's pose far ahead cannot be judged from here.
        const bool ahead = lags(c, p) && contact_is_loaded(old) &&
                           pair_closest(p, c->safe.at).distance > linear_reach(c, p);
        c->revisions.at[k] =
            ahead ? (revision){.now = *old} : linear_revise(c, old, looseness_of(c, p));
    }
}

// An anchored contact is right wherever it is taken, and does most good where the solver is.
static bool find_contact(const condense_collision *c, const pair *p, contact *made) {
    const bool usable =
        c->update->phase != SOLVER_PHASE_BEGIN && linear_is_anchored(c, p) && !lags(c, p);
    const vec *pose = usable ? c->target.at : c->safe.at;
    return linear_find(c, p, (moment){pose, pose, 0}, made);
}

// Where two edges are nearest at an end of one, that point and a face give the same contact.
static bool may_touch(const condense_collision *c, const candidate *k) {
    return (k->flat || k->pair.split == 1 || pair_radius(c, &k->pair) > 0) &&
           k->distance < linear_reach(c, &k->pair);
}

// Candidates far outnumber contacts, so they keep only whether one was found. `admit_all` finds it
// again, which takes under 1% of a run of piled bodies.
static void sift_chunk(void *data, int chunk, int worker) {
    (void)worker;
    const condense_collision *c = data;
    for (int j = chunk * CHUNK; j < (chunk + 1) * CHUNK && j < c->search.candidates.count; j++) {
        candidate *k = &c->search.candidates.at[j];
        contact made;
        k->listed =
            (k->blocked && is_stuck(c)) || (may_touch(c, k) && find_contact(c, &k->pair, &made));
        k->blocked = false;
    }
}

// ---- Each place once ----

static void find_place(revision *r) {
    closest main = r->now.where;
    for (int k = 0; k < 4; k++) {
        main.weights[k] = fabs(main.weights[k]) < LITTLE_WEIGHT ? 0 : main.weights[k];
    }
    r->place = pair_features(&r->now.pair, &main);
    r->sign = vec_dot(main.normal, r->now.where.normal) < 0 ? -1 : 1;
}

// Where meshes line up, a dozen pairs meet at each vertex. One does for all, while none is nearer.
static bool does_for(const condense_collision *c, const revision *a, const revision *b,
                     const vec *pose) {
    const double own = linear_distance(c, &a->now, pose), other = linear_distance(c, &b->now, pose);
    if (linear_is_anchored(c, &a->now.pair)) {
        return memcmp(&a->place, &b->place, sizeof(pair)) == 0 &&
               fabs(other - own) < a->now.band / 4;
    }
    if (memcmp(&a->now.pair, &b->now.pair, sizeof(pair)) == 0) {
        return true;
    }
    const vec turn = a->sign * a->now.where.normal - b->sign * b->now.where.normal;
    const double apart =
        vec_length(pair_point(&a->now.pair, a->now.where.weights, c->safe.at, false) -
                   pair_point(&b->now.pair, b->now.where.weights, c->safe.at, false));
    const double gap = fabs(own - pair_radius(c, &a->now.pair));
    return memcmp(&a->place, &b->place, sizeof(pair)) == 0 && vec_length(turn) < LITTLE_TURN &&
           apart < linear_reach(c, &a->now.pair) && other >= own - lesser(a->now.band, gap / 2) / 2;
}

// Enters a revision in the table, unless one there does for it. Returns that one, or NULL.
static revision *enter(condense_collision *c, int index, const vec *pose) {
    revision *r = &c->revisions.at[index];
    find_place(r);
    for (size_t k = hash_ints(r->place.points, 4);; k++) {
        int *slot = &c->table.at[k & (c->table.count - 1)];
        if (*slot < 0) {
            *slot = index;
            return NULL;
        }
        revision *other = &c->revisions.at[*slot];
        if (pose && other->place.points[0] == r->place.points[0] && does_for(c, other, r, pose)) {
            return other;
        }
    }
}

static void admit(condense_collision *c, contact *made, const vec *pose) {
    c->revisions.at[c->revisions.count] = (revision){.now = *made};
    if (pair_mobility(c, &made->pair, &made->where) <= IMMOBILE ||
        enter(c, c->revisions.count, pose)) {
        return;
    }
    made = &c->revisions.at[c->revisions.count++].now;
    linear_aim(c, made);
    if (is_too_near(c, made, made->aim, made->band)) {
        trouble(c, &made->pair);
    }
}

// Those that bear load go first. Between solves, they are thinned out too.
static void enter_old(condense_collision *c, bool afresh) {
    for (int k = 0; k < 2 * c->contacts.count; k++) {
        const int index = k % c->contacts.count;
        revision *r = &c->revisions.at[index];
        if (r->gone || contact_is_loaded(&c->contacts.at[index]) != (k == index)) {
            continue;
        }
        revision *heir = enter(c, index, afresh ? c->safe.at : NULL);
        if (heir) {
            heir->now.force += heir->sign * r->sign * r->now.force;
            r->now.force = (vec){0};
            r->gone = true;
        }
    }
}

// Appends the new pairs to the revisions, vertices before edges.
static bool admit_all(condense_collision *c, bool afresh) {
    const vec *pose = afresh ? c->safe.at : c->target.at;
    size_t most = (size_t)c->contacts.count + c->forecasts.count;
    EACH(const candidate, k, c->search.candidates) { most += k->listed; }
    const size_t slots = hash_slot_count(2 * most);
    if (!RESERVE(&c->pool, c->revisions, most) || !RESIZE(&c->pool, c->table, slots)) {
        return false;
    }
    memset(c->table.at, -1, slots * sizeof *c->table.at);
    enter_old(c, afresh);
    for (int split = 1; split <= 2; split++) {
        EACH(const candidate, k, c->search.candidates) {
            if (k->listed && k->pair.split == split) {
                contact made;
                find_contact(c, &k->pair, &made);
                admit(c, &made, pose);
            }
        }
    }
    EACH(contact, made, c->forecasts) { admit(c, made, pose); }
    c->forecasts.count = 0;
    return true;
}

// ---- The new list ----

static int heaviest_vertex(const condense_collision *c, const contact *k, double *sign) {
    int best = k->pair.points[0] < c->vertex_count ? 0 : k->pair.split;
    for (int j = 0; j < 4; j++) {
        if (k->pair.points[j] < c->vertex_count &&
            fabs(k->where.weights[j]) > fabs(k->where.weights[best])) {
            best = j;
        }
    }
    *sign = best < k->pair.split ? 1 : -1;
    return k->pair.points[best];
}

// A point that slides from one face to the next takes its force along, as the solver's guess.
static bool hand_on_forces(condense_collision *c) {
    bool any = false;
    for (int k = 0; k < c->contacts.count; k++) {
        any |= c->revisions.at[k].gone && contact_is_loaded(&c->contacts.at[k]);
    }
    if (!any || !RESIZE(&c->pool, c->vectors, c->vertex_count)) {
        return !any;
    }
    vec *left = memset(c->vectors.at, 0, c->vertex_count * sizeof *left);
    for (int k = 0; k < c->revisions.count; k++) {
        contact *now = &c->revisions.at[k].now;
        double sign;
        const int vertex = heaviest_vertex(c, now, &sign);
        if (k < c->contacts.count) {
            left[vertex] += c->revisions.at[k].gone ? sign * now->force : (vec){0};
        } else if (now->where.distance < now->aim + 2 * now->band &&
                   sign * vec_dot(now->where.normal, left[vertex]) > 0) {
            now->force = sign * left[vertex];
            left[vertex] = (vec){0};
        }
    }
    return true;
}

static void find_trouble(const condense_collision *c) {
    for (int k = 0; k < c->contacts.count; k++) {
        const contact *old = &c->contacts.at[k];
        const revision *r = &c->revisions.at[k];
        if (contact_is_loaded(old) ? r->gone || r->error > looseness_of(c, &old->pair)
                                   : !r->gone && is_too_near(c, &r->now, old->aim, old->band)) {
            trouble(c, &old->pair);
        }
    }
}

bool contacts_review(condense_collision *c, bool afresh, bool *changed) {
    const int old_count = c->contacts.count;
    if (!RESIZE(&c->pool, c->revisions, old_count)) {
        return false;
    }
    run_chunks(c, (old_count + CHUNK - 1) / CHUNK, revise_chunk, c);
    run_chunks(c, (c->search.candidates.count + CHUNK - 1) / CHUNK, sift_chunk, c);
    for (int k = 0; afresh && k < old_count; k++) {
        revision *r = &c->revisions.at[k];
        const bool useless = linear_is_anchored(c, &r->now.pair) ||
                             r->now.where.distance > linear_reach(c, &r->now.pair);
        r->gone |= r->buried || (useless && !contact_is_loaded(&r->now));
    }
    find_trouble(c);
    if (!admit_all(c, afresh) || !hand_on_forces(c) ||
        !RESERVE(&c->pool, c->contacts, c->revisions.count)) {
        return false;
    }
    int count = 0;
    for (int k = 0; k < c->revisions.count; k++) {
        revision *r = &c->revisions.at[k];
        const bool is_old = k < old_count;
        const bool changes = afresh || (is_troubled(c, &r->now.pair) &&
                                        (!is_old || r->gone || r->error > WORTH_RENEWING));
        if (changes && is_old && !afresh) {
            linear_damp(c, &c->contacts.at[k], &r->now);
        }
        if (changes ? !r->gone : is_old) {
            c->contacts.at[count++] = changes ? r->now : c->contacts.at[k];
        }
        *changed |= changes;
    }
    c->contacts.count = count;
    return true;
}

#include "linalg/separator.h"

// The axes of a cube, and the diagonals of its faces and of itself.
static const vec4 NORMALS[] = {{1, 0, 0},  {0, 1, 0},  {0, 0, 1}, {1, 1, 0},  {1, -1, 0},
                               {1, 0, 1},  {1, 0, -1}, {0, 1, 1}, {0, 1, -1}, {1, 1, 1},
                               {-1, 1, 1}, {1, -1, 1}, {1, 1, -1}};
enum { PLANES = sizeof NORMALS / sizeof *NORMALS, SAMPLES = 63 };
// Of the samples' range. It keeps a layer of a regular mesh on one side, whatever its round-off.
static const double PAST_MEDIAN = 1e-3;
// The band reaches this many edges from the plane, and takes at most this share of either side.
enum { BAND_LAYERS = 2 };
static const double BAND_SHARE = 0.3;

enum { NO_PATH = -1, PATH_BEGINS = -2 };

// NOLINTBEGIN(bugprone-macro-parentheses): the name is declared here
#define EACH_NEIGHBOUR(g, v, u)                                                                    \
    for (const int *u = (g)->neighbour + (g)->start[v]; u < (g)->neighbour + (g)->start[(v) + 1];  \
         u++)
// NOLINTEND(bugprone-macro-parentheses)

// ---- The plane ----

static double median_height(const separator_piece *p, vec4 normal) {
    double sorted[SAMPLES];
    for (int k = 0; k < SAMPLES; k++) {
        const int v = p->vertices[(int64_t)p->count * (2 * k + 1) / (2 * SAMPLES)];
        const double height = vec4_dot(normal, p->x[v]);
        int place = k;
        for (; place > 0 && sorted[place - 1] > height; place--) {
            sorted[place] = sorted[place - 1];
        }
        sorted[place] = height;
    }
    return sorted[SAMPLES / 2] + PAST_MEDIAN * (sorted[SAMPLES - 1] - sorted[0]);
}

static void mark_planes(const separator_piece *p, int beyond[PLANES]) {
    double heights[PLANES];
    for (int k = 0; k < PLANES; k++) {
        heights[k] = median_height(p, NORMALS[k]);
    }
    for (const int *v = p->vertices; v < p->vertices + p->count; v++) {
        unsigned bits = 0;
        for (int k = 0; k < PLANES; k++) {
            const bool is_beyond = vec4_dot(NORMALS[k], p->x[*v]) > heights[k];
            bits |= (unsigned)is_beyond << k;
            beyond[k] += is_beyond;
        }
        p->states[*v] = (separator_vertex){.beyond = (unsigned short)bits, .before = NO_PATH};
    }
}

// A bit for each plane that lies between v, on its near side, and a neighbour.
static unsigned planes_crossed(const separator_piece *p, int v) {
    unsigned bits = 0;
    EACH_NEIGHBOUR(p->g, v, u) { bits |= p->states[*u].beyond; }
    return bits & ~p->states[v].beyond;
}

// The one that cuts fewest for its balance, or -1.
static int choose_plane(const separator_piece *p) {
    int beyond[PLANES] = {0}, cut[PLANES] = {0}, best = -1;
    mark_planes(p, beyond);
    for (const int *v = p->vertices; v < p->vertices + p->count; v++) {
        for (unsigned bits = planes_crossed(p, *v); bits; bits &= bits - 1) {
            cut[__builtin_ctz(bits)]++;
        }
    }
    double least = INFINITY;
    for (int k = 0; k < PLANES; k++) {
        const double pairs = (double)beyond[k] * (p->count - beyond[k] - cut[k]);
        if (pairs > 0 && cut[k] / pairs < least) {
            least = cut[k] / pairs;
            best = k;
        }
    }
    return best;
}

// ---- The band ----

// Starts with the `cut` vertices that it holds, and returns its size.
static int grow_band(const separator_piece *p, int cut, int far) {
    int room[] = {[SIDE_NEAR] = (int)(BAND_SHARE * (p->count - cut - far)),
                  [SIDE_FAR] = (int)(BAND_SHARE * far),
                  [SIDE_CUT] = 0};
    int size = cut;
    for (int layer = 0, next = 0; layer < BAND_LAYERS; layer++) {
        for (const int end = size; next < end; next++) {
            EACH_NEIGHBOUR(p->g, p->band[next], u) {
                separator_vertex *state = &p->states[*u];
                if (!state->in_band && room[state->side] > 0) {
                    room[state->side]--;
                    state->in_band = true;
                    p->band[size++] = *u;
                }
            }
        }
    }
    for (const int *v = p->band; v < p->band + size; v++) {
        EACH_NEIGHBOUR(p->g, *v, u) {
            const separator_vertex *state = &p->states[*u];
            p->states[*v].is_entry |= !state->in_band && state->side == SIDE_NEAR;
            p->states[*v].is_exit |= !state->in_band && state->side == SIDE_FAR;
        }
    }
    return size;
}

// ---- Paths through it, no two of which share a vertex ----

// A search that enters a vertex of another path takes over the rest of that path, and must find a
// new way on from the vertex before.
static int way_on(const separator_piece *p, int entered) {
    return p->states[entered].before == NO_PATH ? entered : p->states[entered].before;
}

static void take_path(const separator_piece *p, int last) {
    for (int k = last; k >= 0; k = p->steps[k].parent) {
        const int parent = p->steps[k].parent, v = p->steps[k].entered;
        const int before = parent < 0 ? PATH_BEGINS : way_on(p, p->steps[parent].entered);
        p->states[v].before = before == v ? NO_PATH : before;
    }
    p->steps[p->steps[last].root].through = true;
}

// A search spreads from each entry at once, until it finds an exit. Returns how many have.
static int add_paths(const separator_piece *p, int size, int round) {
    int steps = 0, found = 0;
    for (const int *v = p->band; v < p->band + size; v++) {
        if (p->states[*v].is_entry) {
            p->states[*v].seen = round;
            p->steps[steps] = (separator_step){*v, -1, steps, false};
            steps++;
        }
    }
    for (int k = 0; k < steps; k++) {
        const int root = p->steps[k].root, left = way_on(p, p->steps[k].entered);
        if (p->steps[root].through || left == PATH_BEGINS) {
            continue;
        }
        if (p->states[left].is_exit) {
            take_path(p, k);
            found++;
            continue;
        }
        EACH_NEIGHBOUR(p->g, left, u) {
            if (p->states[*u].in_band && p->states[*u].seen != round) {
                p->states[*u].seen = round;
                p->steps[steps++] = (separator_step){*u, k, root, false};
            }
        }
    }
    return found;
}

// There are as many paths as the least cut has vertices. Once no more can be added, that cut is
// where the search could enter and not leave.
static void shrink_cut(const separator_piece *p, int cut, int size) {
    const int *end = p->band + size;
    int round = 0, paths = 0;
    for (int before = -1; paths > before && paths < cut;) {
        before = paths;
        paths += add_paths(p, size, ++round);
    }
    if (paths == cut) {
        return;
    }
    for (const int *v = p->band; v < end; v++) {
        p->states[*v].side = p->states[*v].seen == round ? SIDE_CUT : SIDE_FAR;
    }
    for (const int *v = p->band; v < end; v++) {
        if (p->states[*v].seen == round && way_on(p, *v) != PATH_BEGINS) {
            p->states[way_on(p, *v)].side = SIDE_NEAR;
        }
    }
}

bool separator_find(const separator_piece *p) {
    const int plane = choose_plane(p);
    if (plane < 0) {
        return false;
    }
    int cut = 0, far = 0;
    for (const int *v = p->vertices; v < p->vertices + p->count; v++) {
        separator_vertex *state = &p->states[*v];
        state->in_band = planes_crossed(p, *v) >> plane & 1;
        state->side = state->in_band ? SIDE_CUT : state->beyond >> plane & 1;
        far += state->side == SIDE_FAR;
        if (state->in_band) {
            p->band[cut++] = *v;
        }
    }
    shrink_cut(p, cut, grow_band(p, cut, far));
    for (const int *v = p->vertices; v < p->vertices + p->count; v++) {
        p->states[*v] = (separator_vertex){.side = p->states[*v].side};
    }
    return true;
}

#include "linalg/condensed.h"

#include "base/tasks.h"
#include "linalg/buffer.h"
#include "linalg/bundles.h"

struct condensed {
    arena memory;
    context *ctx;
    bundles Y;
    bool turned;
    buffer scratch;
};

typedef struct {
    const condensed_request *request;
    const bundles *Y;
    int first_new;    // bundle
    load_row *solved; // -D^-1 Y of the new bundles, if there is a D
    load_row *work;   // these two for each worker
    int *places;
} extension;

condensed *condensed_create(context *ctx) {
    arena memory = {0};
    condensed *c = arena_take(ctx, &memory, 1, sizeof *c);
    if (c) {
        *c = (condensed){.memory = memory, .ctx = ctx};
    }
    return c;
}

void condensed_destroy(condensed *c) {
    if (c) {
        bundles_clear(c->ctx, &c->Y);
        buffer_clear(c->ctx, &c->scratch);
        arena_clear(c->ctx, &c->memory);
    }
}

void condensed_forget(condensed *c) {
    if (c) {
        bundles_empty(&c->Y);
    }
}

// ---- The upward pass ----

static size_t work_rows(const symbolic *s) { return s->dimension * s->tallest + SPARE_LOAD_ROWS; }

// A new bundle's rows of -D^-1 Y, or of Y where there is no D.
static load_row *solved_rows(const extension *job, const bundle *own) {
    if (!job->request->carrier.has_diagonal) {
        return job->Y->rows.at + own->first_row;
    }
    return job->solved + (own->first_row - job->Y->list.at[job->first_new].first_row);
}

// Moves `at` on to the stop that has the column.
static int place_of(const symbolic *s, const bundle_stop **at, int column) {
    while ((*at)->supernode != s->supernode_of[column]) {
        ++*at;
    }
    return (*at)->row + s->dimension * (column - s->supernodes[(*at)->supernode].first);
}

static void place_loads(const extension *job, const bundle *own, load_row *forces) {
    const symbolic *s = job->request->s;
    const load_carrier *carrier = &job->request->carrier;
    const bundle_stop *at = job->Y->stops.at + own->first_stop;
    memset(forces, 0, own->row_count * sizeof *forces);
    for (int k = 0; k < own->member_count; k++) {
        const int column = job->Y->members.at[own->first_member + k].column;
        if (column < 0) {
            continue;
        }
        const mat3 loads = carrier->unit_loads(carrier->self, job->request->turned, column);
        load_row *rows = forces + place_of(s, &at, column);
        for (int n = 0; n < 3 * s->dimension; n++) {
            const int axis = n % 3, row = n / 3;
            if (carrier->in_floats) {
                rows[row].floats[3 * k + axis] = (float)loads.m[axis][row];
            } else {
                rows[row].doubles[3 * k + axis] = loads.m[axis][row];
            }
        }
    }
}

static void carry_bundle(void *data, int chunk, int worker) {
    const extension *job = data;
    const symbolic *s = job->request->s;
    const bundle *own = &job->Y->list.at[job->first_new + chunk];
    if (own->stop_count == 0) {
        return;
    }
    const bundle_stop *stops = job->Y->stops.at + own->first_stop;
    int *places = job->places + (size_t)worker * s->tallest;
    load_row *forces = job->Y->rows.at + own->first_row;
    place_loads(job, own, forces);
    for (const bundle_stop *here = stops; here < stops + own->stop_count; here++) {
        const supernode *node = &s->supernodes[here->supernode];
        const bundle_stop *at = here;
        for (int r = 0; r < node->height; r++) {
            places[r] = place_of(s, &at, node->rows[r]);
        }
        const load_front front = {.supernode = here->supernode,
                                  .turned = job->request->turned,
                                  .loads = here->loads,
                                  .forces = forces,
                                  .places = places,
                                  .solved = solved_rows(job, own) + here->row,
                                  .work = job->work + worker * work_rows(s)};
        job->request->carrier.carry(job->request->carrier.self, &front);
    }
}

// ---- Products ----

static bool same_loads(const bundle_stop *a, const bundle_stop *b) {
    return a->loads.begin == b->loads.begin && a->loads.end == b->loads.end;
}

// Takes the product of a new bundle and another over each run of stops that they share.
static void multiply_shared(const extension *job, const bundle *own, const bundle *other,
                            load_row *block) {
    const symbolic *s = job->request->s;
    for (int i = 0, j = 0; i < own->stop_count && j < other->stop_count;) {
        const bundle_stop *left = job->Y->stops.at + own->first_stop + i;
        const bundle_stop *right = job->Y->stops.at + other->first_stop + j;
        const int most = MIN(own->stop_count - i, other->stop_count - j);
        int run = 0, depth = 0;
        while (run < most && left[run].supernode == right[run].supernode &&
               same_loads(left, left + run) && same_loads(right, right + run)) {
            depth += s->dimension * s->supernodes[left[run++].supernode].width;
        }
        if (run > 0) {
            job->request->carrier.multiply(left->loads, right->loads, depth,
                                           solved_rows(job, own) + left->row,
                                           job->Y->rows.at + other->first_row + right->row, block);
        }
        i += run + (left->supernode < right->supernode);
        j += run + (right->supernode < left->supernode);
    }
}

// An entry is always written with its mirror image, so G is symmetric whichever comes last.
static void write_blocks(const extension *job, const bundle *own, const bundle *other,
                         const load_row *product) {
    const condensed_request r = *job->request;
    const double scale = (r.carrier.has_diagonal ? 1 : -1) * r.carrier.unit * r.carrier.unit;
    for (int m = 0; m < own->member_count; m++) {
        for (int n = 0; n < (own == other ? m + 1 : other->member_count); n++) {
            const int a = job->Y->members.at[own->first_member + m].index;
            const int b = job->Y->members.at[other->first_member + n].index;
            if (MAX(a, b) < r.known) {
                continue;
            }
            double *block = r.G + 3 * (a * r.stride + b), *mirror = r.G + 3 * (b * r.stride + a);
            for (int i = 0; i < 3; i++) {
                const load_row *row = &product[3 * m + i];
                for (int j = 0; j < 3; j++) {
                    const double value =
                        r.carrier.in_floats ? row->floats[3 * n + j] : row->doubles[3 * n + j];
                    block[i * r.stride + j] = mirror[j * r.stride + i] = scale * value;
                }
            }
        }
    }
}

// One bundle, old or new, against the new ones that are not before it.
static void multiply_bundle(void *data, int b, int worker) {
    (void)worker;
    const extension *job = data;
    const bundle *list = job->Y->list.at;
    for (int a = MAX(b, job->first_new); a < job->Y->list.count; a++) {
        load_row product[MOST_LOADS];
        memset(product, 0, 3 * list[a].member_count * sizeof *product);
        multiply_shared(job, &list[a], &list[b], product);
        write_blocks(job, &list[a], &list[b], product);
    }
}

// ---- Both ----

static void run(context *ctx, int workers, int chunks, solver_job *job, void *data) {
    if (workers > 1) {
        tasks_run(ctx, chunks, job, data);
        return;
    }
    for (int chunk = 0; chunk < chunks; chunk++) {
        job(data, chunk, 0);
    }
}

static bool extend(condensed *c, const condensed_request *request) {
    const symbolic *s = request->s;
    const int size = MOST_LOADS / 3 / (request->carrier.in_floats ? 1 : 2);
    const int workers = symbolic_is_small(s) ? 1 : c->ctx->workers;
    extension job = {.request = request, .Y = &c->Y};
    if (!bundles_add(c->ctx, &c->Y, s, size, request->count, request->vertices, &job.first_new)) {
        return false;
    }
    const int new_rows = c->Y.rows.count - c->Y.list.at[job.first_new].first_row;
    if (!BUFFER_DIRTY(c->ctx, &c->scratch, PART(job.work, workers * work_rows(s)),
                      PART(job.places, (size_t)workers * s->tallest),
                      PART(job.solved, request->carrier.has_diagonal ? new_rows : 0))) {
        return false;
    }
    run(c->ctx, workers, c->Y.list.count - job.first_new, carry_bundle, &job);
    run(c->ctx, workers, c->Y.list.count, multiply_bundle, &job);
    return true;
}

bool condensed_extend(condensed *c, const condensed_request *request) {
    if (c->turned != request->turned || !bundles_hold(&c->Y, request->known, request->vertices)) {
        bundles_empty(&c->Y);
    }
    c->turned = request->turned;
    const bool ok = request->count <= request->known || extend(c, request);
    if (!ok) {
        bundles_empty(&c->Y);
    }
    return ok;
}

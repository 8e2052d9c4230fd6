// A factor that the host's solver_external holds, as a form. That sees the scaled matrix in the
// order of elimination, with a vertex's axes side by side.
#include "linalg/form.h"

#include <stdlib.h>

// A pivot of D that is all round-off marks a singular matrix, whatever its sign.
static const double least_exact_pivot = 1e-14, least_single_pivot = 2e-7;

// What an approximate factor may drop, beside the unit diagonal. Its error is about that over the
// least eigenvalue, which falls as the square of the vertices across the body. So it starts at this
// over that square, and shrinks whenever it proves too much.
static const double first_negligible = 0.1, most_negligible = 1e-4, least_negligible = 1e-8;
static const double sharpening = 20;

typedef struct {
    arena memory;
    context *ctx;
    bool exact; // the numbers that pass are doubles, and otherwise floats
    const symbolic *s;
    const vec4 *scale;
    bool analysed;
    void *held;
    double least_pivot, negligible;
    bool has_been_definite;
    buffer vectors;
    solver_failure failure;
} external_form;

static void *create(context *ctx, bool exact) {
    arena memory = {0};
    external_form *f = arena_take(ctx, &memory, 1, sizeof *f);
    if (f) {
        *f = (external_form){.memory = memory, .ctx = ctx, .exact = exact};
        const double across = pow(ctx->vertex_count, 1.0 / ctx->dimension);
        f->negligible = exact ? 0 : fmin(first_negligible / (across * across), most_negligible);
    }
    return f;
}

static void *create_exact(context *ctx) { return create(ctx, true); }
static void *create_single(context *ctx) { return create(ctx, false); }

static void forget_shape(void *self) {
    external_form *f = self;
    if (f->analysed) {
        f->ctx->external->release(f->held);
    }
    f->analysed = false;
}

static void destroy(void *self) {
    external_form *f = self;
    forget_shape(f);
    buffer_clear(f->ctx, &f->vectors);
    arena_clear(f->ctx, &f->memory);
}

// ---- What passes ----

static size_t number_bytes(const external_form *f) {
    return f->exact ? sizeof(double) : sizeof(float);
}

static void put(const external_form *f, void *numbers, size_t k, double value) {
    if (f->exact) {
        ((double *)numbers)[k] = value;
    } else {
        ((float *)numbers)[k] = (float)value;
    }
}

static double get(const external_form *f, const void *numbers, size_t k) {
    return f->exact ? ((const double *)numbers)[k] : ((const float *)numbers)[k];
}

static solver_failure *await_failure(external_form *f) {
    context_await_failure(&f->failure);
    return &f->failure;
}

static bool succeeded(external_form *f, int code) {
    return code == 0 || context_record_failure(f->ctx, &f->failure, "the external factor failed");
}

// ---- Computing ----

static size_t entry_count(const symbolic *s) {
    const size_t d = s->dimension;
    return d * d * s->entry_start[s->size] - d * (d - 1) / 2 * s->size;
}

// Takes either the pattern, in the first two, or the numbers.
typedef struct {
    size_t *starts;
    int *rows;
    const scaled_matrix *A;
    void *entries;
} listing;

// Returns false at an entry that no positive definite matrix has, or that is not a number.
static bool list_entries(const external_form *f, listing to) {
    const symbolic *s = f->s;
    const int d = s->dimension;
    size_t k = 0;
    for (int unknown = 0; unknown < d * s->size; unknown++) {
        const int c = unknown / d, j = unknown % d;
        for (int e = s->entry_start[c]; e < s->entry_start[c + 1]; e++) {
            const symbolic_entry *entry = &s->entries[e];
            for (int i = entry->row == c ? j : 0; i < d; i++, k++) {
                if (to.rows) {
                    to.rows[k] = d * entry->row + i;
                    to.starts[unknown + 1] = k + 1;
                    continue;
                }
                const double value = scaled_entry(d, to.A, c, entry, i, j);
                if (!(fabs(value) <= 1 + to.A->shift)) {
                    return false;
                }
                put(f, to.entries, k, value);
            }
        }
    }
    return true;
}

static bool analyse(external_form *f) {
    const solver_external *external = f->ctx->external;
    const int d = f->s->dimension, count = d * f->s->size;
    arena scratch = {0};
    listing to = {0};
    TAKE(f->ctx, &scratch, to.starts, count + 1);
    if (TAKE(f->ctx, &scratch, to.rows, entry_count(f->s))) {
        list_entries(f, to);
        const solver_pattern pattern = {sizeof pattern, count, d, to.starts, to.rows, f->exact};
        f->analysed =
            succeeded(f, external->analyse(external->user, &pattern, &f->held, await_failure(f)));
    }
    arena_clear(f->ctx, &scratch);
    return f->analysed;
}

static bool sharpen(void *self) {
    external_form *f = self;
    const bool can = f->negligible > least_negligible;
    f->negligible = can ? fmax(f->negligible / sharpening, least_negligible) : f->negligible;
    return can;
}

static bool factor_entries(external_form *f, const void *entries, double negligible,
                           bool *definite) {
    const int code =
        f->ctx->external->compute(f->held, entries, negligible, &f->least_pivot, await_failure(f));
    *definite = f->least_pivot > (f->exact ? least_exact_pivot : least_single_pivot);
    return succeeded(f, code);
}

// What is dropped may itself make a matrix indefinite, until a factor has shown otherwise.
static bool find_numbers(external_form *f, const void *entries, bool *definite) {
    bool ok = factor_entries(f, entries, f->negligible, definite);
    if (ok && !*definite && !f->has_been_definite && f->negligible > least_negligible) {
        ok = factor_entries(f, entries, least_negligible, definite);
        if (ok && *definite) {
            sharpen(f);
        }
    } else {
        f->has_been_definite |= *definite;
    }
    return ok;
}

static bool compute(void *self, const form_request *request, bool *definite) {
    external_form *f = self;
    f->s = request->s;
    f->scale = request->A.scale;
    *definite = false;
    if (!f->analysed && !analyse(f)) {
        return false;
    }
    arena scratch = {0};
    void *entries = arena_take(f->ctx, &scratch, entry_count(f->s), number_bytes(f));
    bool ok = entries != NULL;
    if (ok && list_entries(f, (listing){.A = &request->A, .entries = entries})) {
        ok = find_numbers(f, entries, definite);
    }
    arena_clear(f->ctx, &scratch);
    return ok;
}

static double least_pivot(const void *self) {
    return sqrt(((const external_form *)self)->least_pivot);
}

// ---- Solving ----

// Floats have little range, so forces pass in units of the largest.
static double find_unit(const external_form *f, const vec4 *b) {
    double largest = 0;
    for (int c = 0; !f->exact && c < f->s->size; c++) {
        const vec4 force = f->scale[c] * b[f->s->order[c]];
        largest = MAX(largest, fabs(force[0]) + fabs(force[1]) + fabs(force[2]));
    }
    return isnormal(largest) ? largest : 1;
}

static bool solve_several(external_form *f, int count, const vec4 *b, vec4 *x) {
    const symbolic *s = f->s;
    const size_t d = s->dimension, length = d * s->size, stride = f->ctx->vertex_count;
    const double unit = find_unit(f, b);
    char *numbers;
    if (!BUFFER_DIRTY(f->ctx, &f->vectors, PART(numbers, count * length * number_bytes(f)))) {
        return false;
    }
    for (size_t k = 0, next = 0; k < (size_t)count; k++) {
        for (int c = 0; c < s->size; c++) {
            const vec4 force = f->scale[c] * b[k * stride + s->order[c]] * (1 / unit);
            for (size_t axis = 0; axis < d; axis++) {
                put(f, numbers, next++, force[axis]);
            }
        }
    }
    if (!succeeded(f, f->ctx->external->solve(f->held, count, numbers, await_failure(f)))) {
        return false;
    }
    for (size_t k = 0, next = 0; k < (size_t)count; k++) {
        for (int c = 0; c < s->size; c++) {
            vec4 move = {0};
            for (size_t axis = 0; axis < d; axis++) {
                move[axis] = get(f, numbers, next++);
            }
            x[k * stride + s->order[c]] = f->scale[c] * move * unit;
        }
    }
    return true;
}

static bool solve(void *self, bool turned, const vec4 *b, vec4 *x) {
    (void)turned;
    return solve_several(self, 1, b, x);
}

static bool solve_block(void *self, int count, vec4 *vectors) {
    return count == 0 || solve_several(self, count, vectors, vectors);
}

static double solve_bytes(const void *self) {
    const external_form *f = self;
    return 2 * (double)number_bytes(f) * f->s->nonzeros;
}

// ---- The inverse among a few vertices ----

// Unknowns, rising, and the row of G that each stands for.
typedef struct {
    int count;
    int *unknowns, *places;
} selection;

typedef struct {
    int column, index;
} chosen_vertex;

static int by_column(const void *a, const void *b) {
    return ((const chosen_vertex *)a)->column - ((const chosen_vertex *)b)->column;
}

// Of the request's vertices from `first` on.
static bool select_unknowns(const external_form *f, const condensed_request *r, int first,
                            arena *memory, selection *out) {
    const int d = f->s->dimension, count = r->count - first;
    chosen_vertex *chosen;
    TAKE(f->ctx, memory, out->unknowns, d * count);
    TAKE(f->ctx, memory, out->places, d * count);
    if (!TAKE(f->ctx, memory, chosen, count)) {
        return false;
    }
    for (int k = 0; k < count; k++) {
        const int v = r->vertices[first + k];
        chosen[k] = (chosen_vertex){v < f->s->vertex_count ? f->s->column[v] : -1, first + k};
    }
    qsort(chosen, count, sizeof *chosen, by_column);
    for (const chosen_vertex *own = chosen; own < chosen + count; own++) {
        for (int axis = 0; own->column >= 0 && axis < d; axis++) {
            out->unknowns[out->count] = d * own->column + axis;
            out->places[out->count++] = 3 * own->index + axis;
        }
    }
    return true;
}

static double scale_of(const external_form *f, int unknown) {
    return f->scale[unknown / f->s->dimension][unknown % f->s->dimension];
}

// An entry is always written with its mirror image, so G is symmetric whichever comes last.
static void write_inverse(const external_form *f, const condensed_request *r, selection rows,
                          selection columns, const void *entries) {
    for (size_t j = 3 * (size_t)r->known; j < 3 * (size_t)r->count; j++) {
        for (size_t i = 0; i <= j; i++) {
            r->G[i * r->stride + j] = r->G[j * r->stride + i] = 0;
        }
    }
    for (int j = 0; j < columns.count; j++) {
        for (int i = 0; i < rows.count; i++) {
            const size_t row = rows.places[i], column = columns.places[j];
            r->G[row * r->stride + column] = r->G[column * r->stride + row] =
                scale_of(f, rows.unknowns[i]) * get(f, entries, (size_t)j * rows.count + i) *
                scale_of(f, columns.unknowns[j]);
        }
    }
}

static bool condense(void *self, const condensed_request *r) {
    external_form *f = self;
    if (r->count <= r->known) {
        return true;
    }
    arena scratch = {0};
    selection rows = {0}, columns = {0};
    void *entries = NULL;
    if (select_unknowns(f, r, 0, &scratch, &rows) &&
        select_unknowns(f, r, r->known, &scratch, &columns)) {
        entries = arena_take(f->ctx, &scratch, (size_t)rows.count * columns.count, number_bytes(f));
    }
    bool ok = entries != NULL;
    if (ok && columns.count > 0) {
        ok =
            succeeded(f, f->ctx->external->invert(f->held, rows.count, rows.unknowns, columns.count,
                                                  columns.unknowns, entries, await_failure(f)));
    }
    if (ok) {
        write_inverse(f, r, rows, columns, entries);
    }
    arena_clear(f->ctx, &scratch);
    return ok;
}

// The costs are those of MUMPS.
const form_table form_external_exact = {.create = create_exact,
                                        .destroy = destroy,
                                        .forget_shape = forget_shape,
                                        .compute = compute,
                                        .solve = solve,
                                        .solve_block = solve_block,
                                        .condense = condense,
                                        .solve_bytes = solve_bytes,
                                        .least_pivot = least_pivot,
                                        .exact = true,
                                        .solve_cost_per_entry = 1.5,
                                        .compute_cost_per_entry = 15,
                                        .compute_cost_per_flop = 0.03};

const form_table form_external_single = {.create = create_single,
                                         .destroy = destroy,
                                         .forget_shape = forget_shape,
                                         .compute = compute,
                                         .solve = solve,
                                         .condense = condense,
                                         .solve_bytes = solve_bytes,
                                         .sharpen = sharpen,
                                         .solve_cost_per_entry = 0.7,
                                         .compute_cost_per_entry = 12,
                                         .compute_cost_per_flop = 0.006};

#include "model/excerpt.h"

#include "base/tasks.h"

bool excerpt_choose(const model *whole, const float *score, float least, excerpt *out) {
    context *ctx = whole->ctx;
    const graph *g = &whole->pattern;
    *out = (excerpt){.whole = whole, .term_version = whole->term_version};
    TAKE(ctx, &out->memory, out->source, ctx->vertex_count);
    TAKE(ctx, &out->memory, out->place, ctx->vertex_count);
    if (!TAKE(ctx, &out->memory, out->fixed, ctx->vertex_count)) {
        return false;
    }
    memcpy(out->fixed, whole->fixed, ctx->vertex_count);
    int count = 0;
    for (int v = 0; v < ctx->vertex_count; v++) {
        out->source[count] = v;
        out->place[v] = score[v] > least ? count++ : -1;
    }
    out->free_count = count;
    for (int k = 0; k < out->free_count; k++) {
        for (int edge = g->start[out->source[k]]; edge < g->start[out->source[k] + 1]; edge++) {
            if (out->place[g->neighbour[edge]] < 0) {
                out->place[g->neighbour[edge]] = count;
                out->source[count++] = g->neighbour[edge];
            }
        }
    }
    context_init_within(&out->ctx, ctx, count);
    return true;
}

// Lists the elements that touch a free vertex, and returns how many.
static int touching_elements(const excerpt *e, const term *t, int *elements) {
    int count = 0;
    for (int k = 0; k < t->host.count; k++) {
        bool touches = false;
        for (int a = 0; a < t->host.arity; a++) {
            touches |= excerpt_frees(e, e->whole->names.own_of[t->stencils[k * t->host.arity + a]]);
        }
        elements[count] = k;
        count += touches;
    }
    return count;
}

static bool copy_term(excerpt *e, const term *t, model *part) {
    const size_t arity = t->host.arity, width = t->host.parameter_count;
    solver_term copy = t->host;
    copy.count = touching_elements(e, t, t->order);
    arena scratch = {0};
    int *elements = arena_take(&e->ctx, &e->memory, copy.count, sizeof *elements);
    int *stencils = arena_take(&e->ctx, &scratch, copy.count * arity, sizeof *stencils);
    double *parameters = arena_take(&e->ctx, &scratch, copy.count * width, sizeof *parameters);
    bool ok = elements && stencils && parameters;
    for (int k = 0; ok && k < copy.count; k++) {
        elements[k] = t->order[k];
        for (size_t a = 0; a < arity; a++) {
            stencils[k * arity + a] =
                e->place[e->whole->names.own_of[t->stencils[elements[k] * arity + a]]];
        }
        memcpy(parameters + k * width, t->parameters + elements[k] * width, width * sizeof(double));
    }
    copy.stencils = stencils;
    copy.parameters = parameters;
    int id;
    part->next_id = t->id; // errors name the term and the element as the host knows them
    ok = ok && model_add_term(part, &copy, &id);
    if (ok) {
        model_find_term(part, id)->host_elements = elements;
    }
    arena_clear(&e->ctx, &scratch);
    return ok;
}

bool excerpt_fill(excerpt *e, const vec4 *x, model *part) {
    const model *whole = e->whole;
    const int d = e->ctx.dimension;
    for (const term *t = whole->terms; t < whole->terms + whole->term_count; t++) {
        if (!copy_term(e, t, part)) {
            return false;
        }
    }
    for (int k = 0; k < e->ctx.vertex_count; k++) {
        part->given.masses[k] = whole->mass[e->source[k]];
        part->given.pins[k] = k < e->free_count ? whole->fixed[e->source[k]] : all_axes(d);
        vec4_store(d, x[e->source[k]], part->host_x + d * k);
    }
    part->keeps_origin = true; // it takes the whole's, when it reads
    return model_begin(part, whole->time_step, part->host_x) && model_settle(part);
}

bool excerpt_is_current(const excerpt *e) {
    return e->term_version == e->whole->term_version &&
           memcmp(e->fixed, e->whole->fixed, e->whole->ctx->vertex_count) == 0;
}

typedef struct {
    const excerpt *e;
    const model *part;
    const vec4 *x, *from;
    vec4 *to, *own_x;
} exchange;

static void read_part(void *data, int index, int begin, int end) {
    (void)index;
    const exchange job = *(const exchange *)data;
    const model *whole = job.e->whole;
    for (int k = begin; k < end; k++) {
        const int v = job.e->source[job.part->names.host_of[k]];
        job.own_x[k] = job.x[v];
        job.to[k] = job.from[v];
        job.part->mass[k] = whole->mass[v];
        job.part->load[k] = whole->load[v];
        job.part->start[k] = whole->start[v];
        job.part->predicted[k] = whole->predicted[v];
    }
}

void excerpt_read(const excerpt *e, model *part, const vec4 *x, const vec4 *dx, vec4 *own_x,
                  vec4 *own_dx) {
    part->origin = e->whole->origin;
    part->shifted = e->whole->shifted;
    part->weight = e->whole->weight;
    part->time_step = e->whole->time_step;
    part->softenings = e->whole->softenings;
    part->evaluations = 0;
    tasks_over_vertices(part->ctx, read_part, &(exchange){e, part, x, dx, own_dx, own_x});
}

static void write_part(void *data, int index, int begin, int end) {
    (void)index;
    const exchange job = *(const exchange *)data;
    for (int k = begin; k < end; k++) {
        const int v = job.e->source[job.part->names.host_of[k]];
        job.to[v] += vec4_without(job.from[k] - (job.x[v] + job.to[v]), job.part->fixed[k]);
    }
}

void excerpt_write(const excerpt *e, const model *part, const vec4 *position, const vec4 *x,
                   vec4 *dx) {
    tasks_over_vertices(part->ctx, write_part, &(exchange){e, part, x, position, dx, NULL});
}

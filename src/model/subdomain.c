#include "model/subdomain.h"

#include "base/tasks.h"
#include "model/contact.h"
#include "model/sweep.h"

// Lists the host's vertices that it frees and then their neighbours, and returns the count.
static int list_vertices(subdomain *s, const float *score, float least, int *vertices) {
    const model *whole = s->whole;
    const graph *g = &whole->material;
    int count = 0;
    for (int v = 0; v < whole->ctx->vertex_count; v++) {
        s->frees[v] = score[v] > least;
        if (s->frees[v]) {
            s->own_of[whole->host_of[v]] = count;
            vertices[count++] = whole->host_of[v];
        }
    }
    for (int k = 0, free_count = count; k < free_count; k++) {
        const int v = whole->own_of[vertices[k]];
        for (int edge = g->start[v]; edge < g->start[v + 1]; edge++) {
            const int host = whole->host_of[g->neighbour[edge]];
            if (s->own_of[host] < 0) {
                s->own_of[host] = count;
                vertices[count++] = host;
            }
        }
    }
    return count;
}

static bool take_terms(subdomain *s, bool only_passing) {
    const model *whole = s->whole;
    model_drop_removed_terms(&s->m);
    EACH_TERM(whole, t) {
        if (only_passing && !t->passing) {
            continue;
        }
        int count = 0;
        for (int e = 0; !t->host.update && e < t->host.count; e++) {
            bool touches = false, within = true;
            for (int a = 0; a < t->host.arity; a++) {
                const int v = t->stencils[e * t->host.arity + a];
                touches |= s->frees[v];
                within &= s->own_of[whole->host_of[v]] >= 0;
            }
            t->order[count] = t->elements[e];
            count += touches && within;
        }
        term *own = model_term_with(&s->m, t->id);
        if (own) {
            own->data_seen = 0; // single elements may have been edited
        }
        if (!model_take_term(&s->m, input_term_with(whole->given, t->id), count, t->order)) {
            return false;
        }
    }
    s->term_version = whole->term_version;
    return true;
}

// It has no contacts, so a vertex on which one acts stays where the whole puts it.
static void hold_pressed_vertices(subdomain *s, const vec4 *x) {
    const model *whole = s->whole;
    model *m = &s->m;
    const unsigned char all = all_axes(m->ctx->dimension);
    for (int k = 0; k < m->ctx->vertex_count; k++) {
        m->fixed[k] = s->frees[s->source[k]] ? whole->fixed[s->source[k]] : all;
    }
    EACH_CONTACT(whole, c) {
        const vec4 force = contact_state_at(whole, c, x).force;
        for (int a = 0; a < c->count && vec4_dot(force, force) > 0; a++) {
            if (s->frees[c->vertices[a]]) {
                m->fixed[s->own_of[whole->host_of[c->vertices[a]]]] = all;
            }
        }
    }
    model_list_pinned(m);
}

bool subdomain_init(subdomain *s, const model *whole, const vec4 *x, const float *score,
                    float least) {
    context *outer = whole->ctx;
    const int n = outer->vertex_count, host_count = whole->given->ctx->vertex_count;
    *s = (subdomain){.whole = whole, .material_edits = whole->material_edits};
    TAKE(outer, &s->memory, s->own_of, host_count);
    TAKE(outer, &s->memory, s->source, n);
    TAKE(outer, &s->memory, s->frees, n);
    TAKE(outer, &s->memory, s->fixed, n);
    if (s->memory.failed) {
        return false;
    }
    memcpy(s->fixed, whole->fixed, n);
    memset(s->own_of, -1, host_count * sizeof *s->own_of);
    context_init_within(&s->ctx, outer, list_vertices(s, score, least, s->source));
    model *m = &s->m;
    double *host_x = whole->given->x;
    model_export_pose(whole, x, host_x);
    if (!model_init(&s->ctx, m, whole->given, s->source, host_x)) {
        return false;
    }
    m->own_of = s->own_of;
    for (int k = 0; k < s->ctx.vertex_count; k++) {
        s->source[k] = whole->own_of[m->host_of[k]];
        s->own_of[m->host_of[k]] = k;
    }
    hold_pressed_vertices(s, x);
    model_begin(m, whole->time_step, host_x, true);
    const bool ok = take_terms(s, false);
    model_choose_guides(m, whole->guides > 0);
    return ok;
}

void subdomain_release(subdomain *s) {
    if (s->m.ctx) {
        model_release(&s->m);
    }
    arena_clear(s->whole->ctx, &s->memory);
}

bool subdomain_is_current(const subdomain *s) {
    return s->material_edits == s->whole->material_edits &&
           memcmp(s->fixed, s->whole->fixed, s->whole->ctx->vertex_count) == 0;
}

static bool is_watched(void *data, const term *t) {
    (void)data;
    return t->host.update != NULL;
}

static void note_force(void *data, const element_block *block, int range) {
    (void)range;
    for (int k = 0; k < block->shape.size; k++) {
        for (int lane = 0; lane < block->batch.count; lane++) {
            if (block->batch.gradient[k * block->shape.step + lane * block->shape.lane_step] != 0) {
                atomic_store((atomic_bool *)data, true);
            }
        }
    }
}

bool subdomain_is_possible(model *whole, const vec4 *x, bool *possible) {
    bool watched = false;
    *possible = true;
    EACH_TERM(whole, t) {
        watched |= t->host.update != NULL;
        *possible &= !(t->host.flags & SOLVER_TERM_WHOLE) && (t->passing || !t->host.update);
    }
    if (!watched || !*possible) {
        return true;
    }
    atomic_bool acts = false;
    const bool ok = sweep_run(
        whole, &(sweep){.x = x, .visit = note_force, .data = &acts, .takes_term = is_watched});
    *possible = !atomic_load(&acts);
    return ok;
}

typedef struct {
    const subdomain *s;
    const vec4 *x, *from;
    vec4 *to, *own_x;
} exchange;

static void read_part(void *data, int part, int begin, int end) {
    (void)part;
    const exchange job = *(const exchange *)data;
    const model *whole = job.s->whole, *own = &job.s->m;
    for (int k = begin; k < end; k++) {
        const int v = job.s->source[k];
        job.own_x[k] = job.x[v];
        job.to[k] = job.from[v];
        own->mass[k] = whole->mass[v];
        own->load[k] = whole->load[v];
        own->start[k] = whole->start[v];
        own->predicted[k] = whole->predicted[v];
    }
}

bool subdomain_read(subdomain *s, const vec4 *x, const vec4 *dx, vec4 *own_x, vec4 *own_dx) {
    const model *whole = s->whole;
    model *m = &s->m;
    s->ctx.pool = whole->ctx->pool;
    s->ctx.first_worker = whole->ctx->first_worker;
    m->origin = whole->origin;
    m->shifted = whole->shifted;
    m->weight = whole->weight;
    m->time_step = whole->time_step;
    m->mass_version = whole->mass_version;
    m->evaluations = 0;
    m->assemblies++;
    hold_pressed_vertices(s, x);
    tasks_over_vertices(m->ctx, read_part, &(exchange){s, x, dx, own_dx, own_x});
    return s->term_version == whole->term_version || take_terms(s, true);
}

static void write_part(void *data, int part, int begin, int end) {
    (void)part;
    const exchange job = *(const exchange *)data;
    for (int k = begin; k < end; k++) {
        const int v = job.s->source[k];
        job.to[v] += vec4_without(job.from[k] - (job.x[v] + job.to[v]), job.s->m.fixed[k]);
    }
}

void subdomain_write(const subdomain *s, const vec4 *position, const vec4 *x, vec4 *dx) {
    tasks_over_vertices(s->m.ctx, write_part, &(exchange){s, x, position, dx, NULL});
}

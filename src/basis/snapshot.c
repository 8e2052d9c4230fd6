#include "basis/snapshot.h"

bool snapshot_allocate(context *ctx, snapshot *s) {
    if (s->memory.newest) {
        return true;
    }
    TAKE_VERTICES(ctx, &s->memory, s->pose);
    TAKE_VERTICES(ctx, &s->memory, s->start);
    TAKE_VERTICES(ctx, &s->memory, s->fixed);
    TAKE_VERTICES(ctx, &s->memory, s->stiffness);
    const bool ok = !s->memory.failed;
    if (!ok) {
        snapshot_clear(ctx, s);
    }
    return ok;
}

void snapshot_clear(context *ctx, snapshot *s) {
    for (int k = 0; k < s->records.count; k++) {
        arena_clear(ctx, &s->records.at[k].memory);
    }
    arena_clear(ctx, &s->records.memory);
    arena_clear(ctx, &s->memory);
    *s = (snapshot){0};
}

// Odd, so that a table can use 0 for an empty place and 2 for one that has been claimed.
static uint64_t stencil_key(const term *t, int element) {
    uint64_t key = t->host.arity;
    for (int a = 0; a < t->host.arity; a++) {
        key = (key ^ key >> 29 ^ (uint64_t)t->stencils[element * t->host.arity + a] << 8) *
              0x9E3779B97F4A7C15U;
    }
    return key | 1;
}

// Open addressing: the place of `key`, or the empty one where it would go.
static remembered_element *find_place(remembered_element *table, size_t size, uint64_t key) {
    size_t k = (key >> 32) * size >> 32;
    while (table[k].key && table[k].key != key) {
        k = k + 1 < size ? k + 1 : 0;
    }
    return &table[k];
}

// Finds the new elements among those that the factor has. `next` may share the arrays of `old`.
static void carry_stiffness(const term *t, const term_record *old, term_record *next) {
    const size_t size = 2 * (size_t)old->count + 1;
    int unclaimed = 0;
    if (old->count > 0) {
        memset(next->table, 0, size * sizeof *next->table);
    }
    for (int e = 0; e < old->count; e++) {
        if (old->built[e] != 0) {
            remembered_element *place = find_place(next->table, size, old->keys[e]);
            unclaimed += place->key == 0;
            *place = (remembered_element){old->keys[e], place->stiffness + old->built[e]};
        }
    }
    for (int e = 0; e < t->host.count; e++) {
        next->keys[e] = stencil_key(t, e);
        next->built[e] = 0;
        remembered_element *place =
            unclaimed > 0 ? find_place(next->table, size, next->keys[e]) : NULL;
        if (place && place->key) {
            next->built[e] = place->stiffness;
            place->key = 2;
            unclaimed--;
        }
    }
    next->lost_elements |= unclaimed > 0;
    next->count = t->host.count;
}

static bool follow_wiring(context *ctx, const term *t, term_record *record) {
    term_record next = *record;
    const bool fits = record->table && t->host.count <= record->capacity;
    if (!fits) {
        next.memory = (arena){0};
        next.capacity = MAX(t->capacity, record->count);
        next.table = NULL;
        TAKE(ctx, &next.memory, next.keys, next.capacity);
        TAKE(ctx, &next.memory, next.built, next.capacity);
        TAKE(ctx, &next.memory, next.now, next.capacity);
        if (t->passing || record->memory.newest) {
            TAKE(ctx, &next.memory, next.table, 2 * (size_t)next.capacity + 1);
        }
        if (next.memory.failed) {
            arena_clear(ctx, &next.memory);
            return false;
        }
    }
    carry_stiffness(t, record, &next);
    if (!fits) {
        arena_clear(ctx, &record->memory);
    }
    *record = next;
    record->wiring_version = t->wiring_version;
    return true;
}

static void drop_records_of_removed_terms(const model *m, snapshot *s) {
    int kept = 0;
    for (int k = 0; k < s->records.count; k++) {
        term_record *record = &s->records.at[k];
        if (model_term_with(m, record->id)) {
            s->records.at[kept++] = *record;
            continue;
        }
        s->lost_term |= record->lost_elements;
        for (int e = 0; e < record->count; e++) {
            s->lost_term |= record->built[e] != 0;
        }
        arena_clear(m->ctx, &record->memory);
    }
    s->records.count = kept;
}

bool snapshot_follow_terms(const model *m, snapshot *s) {
    if (s->followed_version == m->term_version + 1) {
        return true;
    }
    drop_records_of_removed_terms(m, s);
    if (!LIST_RESERVE(m->ctx, s->records, m->terms.count)) {
        return false;
    }
    for (int k = 0; k < m->terms.count; k++) {
        const term *t = &m->terms.at[k];
        term_record *record = &s->records.at[k];
        if (k == s->records.count || record->id != t->id) {
            memmove(record + 1, record, (s->records.count++ - k) * sizeof *record);
            *record = (term_record){.id = t->id};
        }
        const bool rewired =
            record->wiring_version != t->wiring_version || record->count != t->host.count;
        if (rewired && !follow_wiring(m->ctx, t, record)) {
            return false;
        }
        record->edited |= record->host_edits != t->host_edits;
        record->host_edits = t->host_edits;
    }
    s->followed_version = m->term_version + 1;
    return true;
}

typedef struct {
    const model *m;
    const snapshot *s;
    bool scanning;
} recording;

static void record_block(void *data, const element_block *block, int range) {
    (void)range;
    const recording *job = data;
    const term_record *record = snapshot_record(job->m, job->s, block->t);
    float *stiffness = job->scanning ? record->now : record->built;
    double traces[SOLVER_LANES];
    block_traces(block, traces);
    for (int lane = 0; lane < block->batch.count; lane++) {
        stiffness[block->members[lane]] = (float)traces[lane];
    }
}

bool snapshot_assemble(model *m, snapshot *s, bool by_element) {
    const hessian_request request = {s->pose, s->start, by_element ? record_block : NULL,
                                     &(recording){m, s, false}};
    return (!by_element || snapshot_follow_terms(m, s)) && hessian_assemble_as(m, &request);
}

void snapshot_take(const model *m, snapshot *s) {
    const int n = s->vertex_count = m->ctx->vertex_count;
    memcpy(s->fixed, m->fixed, n);
    memcpy(s->stiffness, m->stiffness, n * sizeof *s->stiffness);
    s->origin = m->origin;
    s->weight = m->weight;
    s->guides = m->guides;
    s->springs = contacts_have_springs(m);
    s->mass_version = m->mass_version;
    s->pattern_version = m->pattern_version;
    s->term_version = m->term_version;
    s->material_edits = m->material_edits;
    s->lost_term = false;
    for (int k = 0; k < s->records.count; k++) {
        term_record *record = &s->records.at[k];
        record->lost_elements = record->edited = record->patched = false;
    }
}

static bool is_selected(void *data, const term *t) {
    const recording *job = data;
    return snapshot_record(job->m, job->s, t)->selected;
}

bool snapshot_scan(model *m, snapshot *s, const vec4 *x) {
    return sweep_run(m, &(sweep){.x = x,
                                 .hessian = true,
                                 .visit = record_block,
                                 .data = &(recording){m, s, true},
                                 .takes_term = is_selected});
}

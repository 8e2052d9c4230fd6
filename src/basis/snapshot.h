// What a factor was computed from, so that later changes can be told and measured.
#ifndef BASIS_SNAPSHOT_H
#define BASIS_SNAPSHOT_H

#include "model/hessian.h"

typedef struct {
    uint64_t key;
    float stiffness;
} remembered_element;

// An element's "stiffness" is the trace of its Hessian.
typedef struct {
    int id;
    unsigned wiring_version, host_edits; // of the model's term, when last seen
    arena memory;
    int count, capacity;
    uint64_t *keys;            // of the stencils, by which elements are known again in a new list
    float *built, *now;        // each element's stiffness: in the factor, and at the latest scan
    remembered_element *table; // scratch, for a term that has been rewired
    bool lost_elements;        // that the factor has
    bool edited;               // by the host, since the latest scan
    bool patched;              // has elements in the low-rank update
    bool selected;             // for the next scan
} term_record;

// All zero is empty.
typedef struct {
    vec4 origin;
    arena memory;
    int vertex_count;
    vec4 *pose, *start;
    unsigned char *fixed;
    double *stiffness; // of each vertex
    double weight;
    bool springs; // of contacts
    int guides;
    unsigned mass_version, pattern_version, term_version, material_edits;

    LIST(term_record) records; // one for each of the model's terms, once it has followed them
    unsigned followed_version;
    bool lost_term; // that the factor has
} snapshot;

bool snapshot_allocate(context *ctx, snapshot *s);
void snapshot_clear(context *ctx, snapshot *s);

// Matches the records to the model's terms as they are now.
bool snapshot_follow_terms(const model *m, snapshot *s);
// Assembles the model's Hessian at the snapshot's pose and start. With `by_element`, it also
// records each element's stiffness.
bool snapshot_assemble(model *m, snapshot *s, bool by_element);
// Notes the rest, once that Hessian has been factored.
void snapshot_take(const model *m, snapshot *s);
// Sets `now` for the selected terms.
bool snapshot_scan(model *m, snapshot *s, const vec4 *x);

static inline term_record *snapshot_record(const model *m, const snapshot *s, const term *t) {
    return &s->records.at[t - m->terms.at];
}

#endif

// A term may give all its contacts anew after each direction, so what is known of their course is
// kept here, by their vertices.
#include "driver/joint.h"

#include <stdlib.h>

static const double SAME_NORMAL = 0.9; // a cosine

static int by_vertices(const void *a, const void *b) {
    const joint_note *first = a, *second = b;
    return memcmp(first->vertices, second->vertices, sizeof first->vertices);
}

static joint_note note_of(const contact *c) {
    joint_note note = {.normal = c->normal, .change = c->change, .swing = c->swing};
    memcpy(note.vertices, c->vertices, sizeof note.vertices);
    return note;
}

// Notes that tie keep their order, so that no result depends on the sort.
static int by_vertices_and_place(const void *a, const void *b) {
    const int order = by_vertices(a, b);
    return order ? order : ((const joint_note *)a)->place - ((const joint_note *)b)->place;
}

bool joint_take_notes(engine *e) {
    e->notes.count = 0;
    if (!LIST_RESERVE(e->ctx, e->notes, e->m->contacts.all.count)) {
        return false;
    }
    EACH_CONTACT(e->m, c) {
        if (c->swing > 0 || vec4_dot(c->change, c->change) > 0) {
            e->notes.at[e->notes.count] = note_of(c);
            e->notes.at[e->notes.count].place = e->notes.count;
            e->notes.count++;
        }
    }
    qsort(e->notes.at, e->notes.count, sizeof *e->notes.at, by_vertices_and_place);
    e->s.joint.noted = e->s.course.changes;
    return true;
}

static const joint_note *find_note(const engine *e, const contact *c) {
    const joint_note key = note_of(c), *end = list_end(e->notes);
    const joint_note *note = bsearch(&key, e->notes.at, e->notes.count, sizeof key, by_vertices);
    while (note && note > e->notes.at && by_vertices(note - 1, &key) == 0) {
        note--;
    }
    for (; note && note < end && by_vertices(note, &key) == 0; note++) {
        if (vec4_dot(note->normal, c->normal) > SAME_NORMAL) {
            return note;
        }
    }
    return NULL;
}

void joint_read_notes(const engine *e) {
    if (e->s.joint.noted == e->s.course.changes || e->notes.count == 0) {
        return;
    }
    EACH_CONTACT(e->m, c) {
        const joint_note *note = find_note(e, c);
        c->change = note ? note->change : (vec4){0};
        c->swing = note ? note->swing : 0;
    }
}

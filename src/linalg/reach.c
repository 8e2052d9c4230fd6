#include "linalg/reach.h"

int reach_origin(const symbolic *s, const symbolic *before, int supernode_index) {
    const int v = s->order[s->supernodes[supernode_index].first];
    const int column = v < before->vertex_count ? before->column[v] : -1;
    return column < 0 ? -1 : before->supernode_of[column];
}

// Children with the same rows had the same parent, so a count tells whether any is missing.
static bool has_same_shape(const symbolic *s, const symbolic *before, int k) {
    const int origin = reach_origin(s, before, k);
    if (origin < 0) {
        return false;
    }
    const supernode *node = &s->supernodes[k], *old = &before->supernodes[origin];
    bool same = node->group == old->group && node->width == old->width &&
                node->height == old->height && node->child_count == old->child_count;
    for (int r = 0; same && r < node->height; r++) {
        same = s->order[node->rows[r]] == before->order[old->rows[r]];
    }
    return same;
}

static bool has_changed_row(const symbolic *s, int k, const unsigned char *changed) {
    const supernode *node = &s->supernodes[k];
    unsigned char any = 0;
    for (int r = 0; r < node->height; r++) {
        any |= changed[s->order[node->rows[r]]];
    }
    return any;
}

void reach_find(const frontal *f, const symbolic *before, const unsigned char *changed) {
    const symbolic *s = f->s;
    for (int k = 0; k < s->supernode_count; k++) {
        bool reached = false;
        for (int child = f->fronts[k].first_child; child >= 0;
             child = f->fronts[child].next_sibling) {
            reached |= f->tasks[child] == FRONT_WHOLE;
        }
        reached = reached || has_changed_row(s, k, changed) ||
                  (before != s && !has_same_shape(s, before, k));
        f->tasks[k] = reached ? FRONT_WHOLE : FRONT_IDLE;
    }
    for (int k = s->supernode_count - 1; k >= 0; k--) {
        const int parent = s->supernodes[k].parent;
        const bool needed = parent >= 0 && f->tasks[parent] != FRONT_IDLE;
        if (needed && f->tasks[k] == FRONT_IDLE && !f->fronts[k].kept) {
            f->tasks[k] = FRONT_UPDATE;
        }
    }
}

double reach_share(const frontal *f) {
    double reached = 0, total = 0;
    for (int k = 0; k < f->s->supernode_count; k++) {
        const double work = branches_supernode_work(&f->s->supernodes[k], true);
        reached += f->tasks[k] == FRONT_IDLE ? 0 : work;
        total += work;
    }
    return reached / total;
}

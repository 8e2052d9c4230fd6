#include "linalg/dissection.h"

#include "base/tasks.h"
#include "linalg/buffer.h"
#include "linalg/separator.h"

// Minimum degree orders a smaller piece as well.
enum { LEAST_PIECE = 100 };

typedef struct {
    int begin, end;
} span;

typedef struct {
    separator_piece whole;
    int *order, *stage;
    span *pieces, *halves; // two halves for each piece, which are empty if it has not been cut
} dissection;

static void cut_piece(void *data, int index, int worker) {
    (void)worker;
    const dissection *d = data;
    const span own = d->pieces[index];
    separator_piece p = d->whole;
    p.count = own.end - own.begin;
    p.vertices = d->order + own.begin;
    p.band += own.begin;
    p.steps += own.begin;
    span *halves = d->halves + 2 * index;
    halves[SIDE_NEAR] = halves[SIDE_FAR] = (span){0};
    if (!separator_find(&p)) {
        return;
    }
    memcpy(p.band, p.vertices, p.count * sizeof *p.band);
    for (int side = SIDE_NEAR, place = own.begin; side <= SIDE_CUT; side++) {
        const int begin = place;
        for (const int *v = p.band; v < p.band + p.count; v++) {
            if (p.states[*v].side == side) {
                d->order[place++] = *v;
                d->stage[*v] = begin;
            }
        }
        if (side != SIDE_CUT) {
            halves[side] = (span){begin, place};
        }
    }
}

bool dissection_run(context *ctx, const graph *g, const vec4 *x, int count, const int *vertices,
                    int *stage) {
    const int most_pieces = count / LEAST_PIECE + 1;
    dissection d = {.whole = {.g = g, .x = x}, .stage = stage};
    buffer scratch = {0};
    if (!BUFFER_DIRTY(ctx, &scratch, PART(d.whole.states, ctx->vertex_count),
                      PART(d.whole.band, count), PART(d.whole.steps, count), PART(d.order, count),
                      PART(d.pieces, most_pieces), PART(d.halves, 2 * most_pieces))) {
        return false;
    }
    for (int v = 0; v < ctx->vertex_count; v++) {
        d.whole.states[v] = (separator_vertex){.side = SIDE_CUT};
    }
    for (int k = 0; k < count; k++) {
        d.order[k] = vertices[k];
        stage[vertices[k]] = 0;
    }
    d.pieces[0] = (span){0, count};
    for (int pieces = 1; pieces > 0;) {
        tasks_run(ctx, pieces, cut_piece, &d);
        const span *end = d.halves + 2 * pieces;
        pieces = 0;
        for (const span *half = d.halves; half < end; half++) {
            if (half->end - half->begin >= LEAST_PIECE) {
                d.pieces[pieces++] = *half;
            }
        }
    }
    buffer_clear(ctx, &scratch);
    return true;
}

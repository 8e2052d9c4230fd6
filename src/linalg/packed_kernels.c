#include "linalg/granule.h"
#include "linalg/node_rows.h"

// About what rounding to 16 bits loses anyway. Dropping more costs iterations.
static const float negligible = 2e-5F;

// Instantiates a function for each number of column pairs, so that its loops unroll.
#define BY_PAIRS(width, function, ...)                                                             \
    switch (((width) + 1) / 2) {                                                                   \
    case 1:                                                                                        \
        function(1, __VA_ARGS__);                                                                  \
        break;                                                                                     \
    case 2:                                                                                        \
        function(2, __VA_ARGS__);                                                                  \
        break;                                                                                     \
    case 3:                                                                                        \
        function(3, __VA_ARGS__);                                                                  \
        break;                                                                                     \
    case 4:                                                                                        \
        function(4, __VA_ARGS__);                                                                  \
        break;                                                                                     \
    case 5:                                                                                        \
        function(5, __VA_ARGS__);                                                                  \
        break;                                                                                     \
    default:                                                                                       \
        function(6, __VA_ARGS__);                                                                  \
    }

// ---- Storing a panel ----

// Sets `inverse` to L11^-1 and `product` to (L11 L11')^-1.
static void invert_triangle(const float *L11, size_t stride, int width,
                            float inverse[PANEL_WIDTH][GRANULE], float *product) {
    for (int i = 0; i < width; i++) {
        const float reciprocal = 1 / L11[i * stride + i];
        UNROLLED for (int v = 0; v < GRANULE_VECTORS; v++) {
            floats row = -first_of((words)(floats_lane_numbers() + v * FLOAT_COUNT == i));
            for (int k = 0; k < i; k++) {
                row -= L11[k * stride + i] * ((floats *)inverse[k])[v];
            }
            ((floats *)inverse[i])[v] = row * reciprocal;
        }
    }
    for (int j = 0; j < width; j++) {
        floats row[GRANULE_VECTORS] = {0};
        for (int k = j; k < width; k++) {
            UNROLLED for (int v = 0; v < GRANULE_VECTORS; v++) {
                row[v] += inverse[k][j] * ((floats *)inverse[k])[v];
            }
        }
        for (int i = 0; i < width; i++) {
            product[j * width + i] = ((float *)row)[i];
        }
    }
}

KERNEL floats larger_magnitude(floats largest, floats value) {
    const floats magnitude = (floats)((words)value & INT32_MAX);
    return floats_select((words)(magnitude > largest), magnitude, largest);
}

KERNEL float largest_lane(floats a) {
    UNROLLED for (int level = 0; 1 << level < FLOAT_COUNT; level++) {
        a = larger_magnitude(SHUFFLE(words, a, a, EVERY_OTHER(0)),
                             SHUFFLE(words, a, a, EVERY_OTHER(1)));
    }
    return a[0];
}

KERNEL words nearest_integer(floats value) {
    const float integers_only = 12582912; // 1.5 * 2^23
    return (words)(value + integers_only) - 0x4B400000;
}

KERNEL void store_pairs(int pairs, const packed *p, panel *into, int granules, float *columns) {
    const int width = into->width, below = into->first + width;
    const size_t stride = p->stride / FLOAT_COUNT;
    float *header = p->headers + into->header, to_integer[PANEL_WIDTH];
    _Alignas(64) float inverse[PANEL_WIDTH][GRANULE];
    memset(inverse[2 * pairs - 1], 0, sizeof inverse[0]);
    invert_triangle(columns + into->first, p->stride, width, inverse, p->inverses + into->inverse);

    // L21 L11^-1 replaces L21.
    floats *column = (floats *)columns, largest[PANEL_WIDTH] = {0};
    for (int v = below / GRANULE * GRANULE_VECTORS; v < granules * GRANULE_VECTORS; v++) {
        const words live = (words)(floats_lane_numbers() + v * FLOAT_COUNT >= below);
        floats L21[PANEL_WIDTH];
        UNROLLED for (int j = 2 * pairs - 1; j >= 0; j--) {
            L21[j] = j < width ? (floats)(live & (words)column[j * stride + v]) : (floats){0};
            floats sum = {0};
            UNROLLED for (int k = j; k < 2 * pairs; k++) { sum += L21[k] * inverse[k][j]; }
            column[j * stride + v] = sum;
            largest[j] = larger_magnitude(largest[j], sum);
        }
    }
    UNROLLED for (int j = 0; j < 2 * pairs; j++) {
        const float unit = (largest_lane(largest[j]) + 1e-20F) / 32766;
        to_integer[j] = 1 / unit;
        if (j < width) {
            header[j] = unit / 65536;
        }
    }

    words *out = (words *)(p->granules + into->granules);
    into->kept = 0;
    for (int g = below / GRANULE; g < granules; g++) {
        floats size = {0};
        UNROLLED for (int k = 0; k < pairs * GRANULE_VECTORS; k++) {
            const int j = k % pairs * 2, v = g * GRANULE_VECTORS + k / pairs;
            const floats first = column[j * stride + v], second = column[(j + 1) * stride + v];
            const words low = nearest_integer(second * to_integer[j + 1]) & 0xFFFF;
            // The low half adds a fraction to the high half, which its rounding takes into account.
            const words high = nearest_integer(first * to_integer[j] - first_of(low) / 65536);
            out[k] = (words)((unsigned_words)high << 16) | low;
            size = larger_magnitude(larger_magnitude(size, first), second);
        }
        if (largest_lane(size) > negligible) {
            granule_numbers(header, width)[into->kept++] = (uint16_t)g;
            out += pairs * GRANULE_VECTORS;
        }
    }
}

static void store(const packed *p, panel *into, int granules, float *columns) {
    const unsigned mode = floats_flush_subnormals();
    BY_PAIRS(into->width, store_pairs, p, into, granules, columns)
    floats_restore_mode(mode);
}

// ---- Solving ----

// work[below] -= L21 L11^-1 work[columns], and then work[columns] = (L11 L11')^-1 work[columns].
KERNEL void eliminate(int pairs, const packed *p, const panel *own, float *work) {
    const int width = own->width;
    float weight[PANEL_WIDTH], *header = p->headers + own->header;
    const float *inverse = p->inverses + own->inverse;
    floats solved[GRANULE_VECTORS] = {0};
    UNROLLED for (int j = 0; j < 2 * pairs; j++) {
        const bool real = j < 2 * pairs - 1 || j < width;
        const float value = real ? work[own->first + j] : 0;
        weight[j] = real ? value * header[j] : 0;
        __builtin_prefetch(inverse + PREFETCH_FLOATS / 4 + j * 2 * pairs);
        UNROLLED for (int v = 0; v * FLOAT_COUNT < 2 * pairs; v++) {
            solved[v] += value * ((const loose_floats *)(inverse + width * (real ? j : j - 1)))[v];
        }
    }
    const granule_number *numbers = granule_numbers(header, width);
    const words *in = (const words *)(p->granules + own->granules);
    for (int g = 0; g < own->kept; g++) {
        floats *rows = (floats *)(work + GRANULE * numbers[g]);
        UNROLLED for (int k = 0; k < pairs; k++) {
            __builtin_prefetch((const float *)in + PREFETCH_FLOATS + k * GRANULE);
        }
        UNROLLED for (int v = 0; v < GRANULE_VECTORS; v++, in += pairs) {
            floats even = rows[v], odd = {0};
            UNROLLED for (int k = 0; k < pairs; k++) {
                even -= first_of(in[k]) * weight[2 * k];
                odd += second_of(in[k]) * weight[2 * k + 1];
            }
            rows[v] = even - odd;
        }
    }
    memcpy(work + own->first, solved, (2 * pairs - 1) * sizeof(float));
    work[own->first + width - 1] = ((float *)solved)[width - 1];
}

// work[columns] -= (L21 L11^-1)' work[below], reading the factor backwards.
KERNEL void substitute(int pairs, const packed *p, const panel *own, float *work) {
    float *header = p->headers + own->header;
    const granule_number *numbers = granule_numbers(header, own->width);
    floats sums[GRANULE] = {0};
    for (int g = own->kept - 1; g >= 0; g--) {
        const floats *rows = (const floats *)(work + GRANULE * numbers[g]);
        const float *granule = p->granules + own->granules + g * pairs * GRANULE;
        UNROLLED for (int k = pairs - 1; k >= 0; k--) {
            __builtin_prefetch(granule - PREFETCH_FLOATS + k * GRANULE);
        }
        UNROLLED for (int k = pairs * GRANULE_VECTORS - 1; k >= 0; k--) {
            const words pair = ((const words *)granule)[k];
            sums[k % pairs * 2] += first_of(pair) * rows[k / pairs];
            sums[k % pairs * 2 + 1] += second_of(pair) * rows[k / pairs];
        }
    }
    UNROLLED for (int v = 0; v * FLOAT_COUNT < 2 * pairs; v++) {
        const words real = (words)(floats_lane_numbers() + v * FLOAT_COUNT < own->width);
        const floats change =
            floats_sums(sums + v * FLOAT_COUNT) * ((const loose_floats *)header)[v];
        ((loose_floats *)(work + own->first))[v] -= (floats)(real & (words)change);
    }
}

// Everything that a solve reads comes in streams, in the order of the supernodes.
KERNEL void prefetch_rows(ptrdiff_t ahead, const packed *p, int k, const node_rows *n) {
    __builtin_prefetch(p->nodes + k + ahead * 8);
    __builtin_prefetch(p->turned->nodes + k + ahead * 8);
    __builtin_prefetch(p->s->supernodes + k + ahead * 8);
    for (int r = 0; r < n->height; r += 16) {
        __builtin_prefetch(n->slots + r + ahead * 256);
        __builtin_prefetch(n->columns + r + ahead * 256);
        __builtin_prefetch(p->turned->nodes[k].weights + r + ahead * 256);
    }
    for (int c = n->first - 64; ahead < 0 && c < n->first - 64 + n->width; c++) {
        __builtin_prefetch(n->frames + c);
        __builtin_prefetch(n->scales + c);
        __builtin_prefetch(n->y + c);
    }
}

KERNEL void solve_panels(bool upward, const packed *p, packed_node node, float *work) {
    const ptrdiff_t ahead = upward ? 1 : -1;
    for (int j = 0; j < node.panel_count; j++) {
        const panel *own = &p->panels[node.first_panel + (upward ? j : node.panel_count - 1 - j)];
        __builtin_prefetch(own + ahead * 16);
        __builtin_prefetch(p->headers + own->header + ahead * PREFETCH_FLOATS / 8);
        __builtin_prefetch(p->headers + own->header + ahead * PREFETCH_FLOATS / 8 + GRANULE);
        if (upward) {
            BY_PAIRS(own->width, eliminate, p, own, work)
        } else {
            BY_PAIRS(own->width, substitute, p, own, work)
        }
    }
}

KERNEL void solve_supernode(bool upward, const packed *p, int k, float *work) {
    const packed_node node = p->nodes[k];
    const supernode *shape = &p->s->supernodes[k];
    node_frame *frame = &p->turned->nodes[k];
    const node_rows n = {.d = p->s->dimension,
                         .first = shape->first,
                         .width = shape->width,
                         .height = shape->height,
                         .slots = node.slots,
                         .columns = shape->rows,
                         .y = p->y,
                         .rows = work + node.lead,
                         .scales = p->turned->scales,
                         .frames = p->turned->columns,
                         .weights = p->rotated && frame->turns ? frame->weights : NULL,
                         .rotation = frame->rotation};
    prefetch_rows(upward ? 1 : -1, p, k, &n);
    memset(work, 0, GRANULE * sizeof *work);
    if (upward) {
        const net_force kept = load_forces(&n);
        for (int v = (node.lead + n.d * n.width) / FLOAT_COUNT; v < node.granules * GRANULE_VECTORS;
             v++) {
            ((floats *)work)[v] = (floats){0};
        }
        solve_panels(true, p, node, work);
        store_forces(&n, kept);
    } else {
        memset(work + (node.granules - 1) * GRANULE, 0, GRANULE * sizeof *work);
        const translation moved = load_displacements(&n);
        solve_panels(false, p, node, work);
        store_displacements(&n, moved);
    }
}

static void solve_upward(const packed *p, int b, int begin, int end, float *work) {
    const branch *own = &p->tree.list[b];
    const turning t = *p->turned;
    for (int c = begin; c < end; c++) {
        const float4 force = float4_where(
            t.scales[c] > 0, __builtin_convertvector(t.unit * p->b[p->s->order[c]], float4));
        p->y[c] = p->rotated ? rotate_back(t.columns[c].rotation, force) : force;
    }
    memset(p->y + p->branches[b].first_slot, 0, p->branches[b].slot_count * sizeof *p->y);
    for (int child = own->first_child; child >= 0; child = p->tree.list[child].next_sibling) {
        const packed_branch *below = &p->branches[child];
        for (int r = 0; r < below->slot_count; r++) {
            p->y[below->parent_slots[r]] += p->y[below->first_slot + r];
        }
    }
    for (int k = own->first; k <= own->last; k++) {
        solve_supernode(true, p, k, work);
    }
}

static void solve_downward(const packed *p, int b, int begin, int end, float *work) {
    const branch *own = &p->tree.list[b];
    const packed_branch *slots = &p->branches[b];
    const turning t = *p->turned;
    for (int r = 0; r < slots->slot_count; r++) {
        p->y[slots->first_slot + r] = p->y[slots->parent_slots[r]];
    }
    for (int k = own->last; k >= own->first; k--) {
        solve_supernode(false, p, k, work);
    }
    for (int c = begin; c < end; c++) {
        const float4 moved = p->rotated ? rotate(t.columns[c].rotation, p->y[c]) : p->y[c];
        p->x[p->s->order[c]] =
            t.unit * __builtin_convertvector(float4_where(t.scales[c] > 0, moved), vec4);
    }
}

static void solve(void *data, int b, bool upward, int worker) {
    const packed *p = data;
    const supernode *last = &p->s->supernodes[p->tree.list[b].last];
    const int begin = p->s->supernodes[p->tree.list[b].first].first;
    const unsigned mode = floats_flush_subnormals();
    (upward ? solve_upward : solve_downward)(p, b, begin, last->first + last->width,
                                             p->work + p->stride * worker);
    floats_restore_mode(mode);
}

const packed_kernels ISA_NAME(packed_kernels) = {store, solve};

#include "linalg/buffer.h"

enum {
    ALIGNMENT = 64,
    HEADROOM_DIVISOR = 4,         // what has grown once will grow again, so it gets a quarter more
    FORESEEN_HEADROOM_DIVISOR = 2 // about what a factor gains before it is ordered anew
};

static size_t part_bytes(const buffer_part *part) {
    return (part->count * part->size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

void buffer_clear(context *ctx, buffer *b) {
    arena_clear(ctx, &b->memory);
    *b = (buffer){0};
}

static bool grow(context *ctx, buffer *b, size_t bytes) {
    size_t capacity = bytes;
    if (b->will_grow) {
        capacity += bytes / FORESEEN_HEADROOM_DIVISOR;
    } else if (b->bytes) {
        capacity += bytes / HEADROOM_DIVISOR;
    }
    buffer_clear(ctx, b);
    b->bytes = arena_take_dirty(ctx, &b->memory, capacity, 1);
    if (!b->bytes) {
        buffer_clear(ctx, b);
        return false;
    }
    b->capacity = capacity;
    return true;
}

bool buffer_divide(context *ctx, buffer *b, bool zeroed, const buffer_part *parts, size_t count) {
    size_t bytes = 0;
    for (size_t k = 0; k < count; k++) {
        bytes += part_bytes(&parts[k]);
    }
    if ((!b->bytes || bytes > b->capacity) && !grow(ctx, b, bytes)) {
        return false;
    }
    if (zeroed) {
        memset(b->bytes, 0, bytes);
    }
    char *next = b->bytes;
    for (size_t k = 0; k < count; k++) {
        memcpy(parts[k].array, &next, sizeof next);
        next += part_bytes(&parts[k]);
    }
    return true;
}

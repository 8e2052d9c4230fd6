// One allocation that holds several arrays, and serves again when they change size. Fresh pages
// cost more than the work that is done in them, and a small body's arrays less than their margins.
#ifndef LINALG_BUFFER_H
#define LINALG_BUFFER_H

#include "base/arena.h"

// All zero is empty.
typedef struct {
    arena memory;
    char *bytes;
    size_t capacity;
    bool will_grow; // its owner may say so, and it then gets headroom from the start
} buffer;

typedef struct {
    void *array; // the address of the pointer to set
    size_t count, size;
} buffer_part;

// Replaces the buffer's arrays with these, each aligned to 64 bytes. Unless `zeroed`, they hold
// anything, though a lone array that has not grown is left as it is. A failure empties the buffer.
bool buffer_divide(context *ctx, buffer *b, bool zeroed, const buffer_part *parts, size_t count);
void buffer_clear(context *ctx, buffer *b);

// NOLINTNEXTLINE(bugprone-sizeof-expression): arrays of pointers are meant
#define PART(array, count) ((buffer_part){&(array), count, sizeof *(array)})
#define BUFFER_PARTS(...)                                                                          \
    (buffer_part[]){__VA_ARGS__}, sizeof((buffer_part[]){__VA_ARGS__}) / sizeof(buffer_part)
#define BUFFER_ZEROED(ctx, b, ...) buffer_divide(ctx, b, true, BUFFER_PARTS(__VA_ARGS__))
#define BUFFER_DIRTY(ctx, b, ...) buffer_divide(ctx, b, false, BUFFER_PARTS(__VA_ARGS__))

#endif

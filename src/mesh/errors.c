// The scanner's errors.
#include "mesh/scanner.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void describe_position(const mesh_scanner *in, char *text, size_t size) {
    const char *place = in->blamed ? in->blamed : in->at;
    if (in->binary && !in->blamed) {
        (void)snprintf(text, size, ", byte %td", place - in->file);
        return;
    }
    size_t line = 1;
    for (const char *at = in->file; at < place; at++) {
        line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    }
    (void)snprintf(text, size, ", line %zu", line);
}

void mesh_fail(mesh_scanner *in, const char *format, ...) {
    if (mesh_ok(in)) {
        char position[32] = "", cause[512];
        if (in->file) {
            describe_position(in, position, sizeof position);
        }
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(cause, sizeof cause, format, arguments);
        va_end(arguments);
        (void)snprintf(in->error->message, in->error->size, "%s%s: %s", in->path, position, cause);
        in->error->failed = true;
    }
    in->at = in->end;
}

bool mesh_check_memory(mesh_scanner *in, bool allocated) {
    if (!allocated) {
        mesh_fail(in, "out of memory");
    }
    return allocated;
}

mesh_quotation mesh_quote(mesh_word word) {
    mesh_quotation quotation = {""};
    const size_t longest = sizeof quotation.text - sizeof "...";
    for (size_t i = 0; i < word.length && i < longest; i++) {
        quotation.text[i] = (char)(word.text[i] >= ' ' && word.text[i] <= '~' ? word.text[i] : '?');
    }
    if (word.length > longest) {
        memcpy(quotation.text + longest, "...", sizeof "...");
    }
    return quotation;
}

int mesh_check_count(mesh_scanner *in, int64_t count, const char *things, int limit,
                     int least_bytes) {
    if (count < 0) {
        mesh_fail(in, "the count of %s is negative (%" PRId64 ")", things, count);
    } else if (count > limit) {
        mesh_fail(in, "%" PRId64 " %s are past the limit of %d", count, things, limit);
    } else if (count * least_bytes > in->end - in->at) {
        mesh_fail(in, "%" PRId64 " %s cannot fit in the %td bytes that follow: is it cut short?",
                  count, things, in->end - in->at);
    }
    return mesh_ok(in) ? (int)count : 0;
}

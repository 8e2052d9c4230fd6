// Loads a file for the scanner.
#include "mesh/builder.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void show(mesh_scanner *in, const char *text, size_t size) {
    in->file = in->at = text;
    in->end = text + size;
}

// Some programs end a text with a NUL or with DOS's Ctrl-Z. Returns the size without it.
static size_t drop_end_mark(char *text, size_t size) {
    const bool has_mark = size >= 2 && (text[size - 1] == '\0' || text[size - 1] == '\x1A') &&
                          mesh_is_line_end(text[size - 2]) && !memchr(text, '\0', size - 1);
    if (has_mark) {
        text[--size] = '\0';
    }
    return size;
}

static void load(mesh_builder *builder, int descriptor) {
    mesh_scanner *in = &builder->in;
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        mesh_fail(in, "is not a regular file");
        return;
    }
    if (status.st_size > CONDENSE_MESH_MAX_FILE_BYTES || (uint64_t)status.st_size > SIZE_MAX / 2) {
        mesh_fail(in, "its %lld bytes are past the limit of %lld GiB", (long long)status.st_size,
                  CONDENSE_MESH_MAX_FILE_BYTES >> 30);
        return;
    }
    char *text = mesh_scratch(builder, (size_t)status.st_size + 1);
    size_t size = 0;
    for (ssize_t got = 1; text && got != 0 && size < (size_t)status.st_size;) {
        got = read(descriptor, text + size, (size_t)status.st_size - size);
        if (got < 0 && errno != EINTR) {
            mesh_fail(in, "cannot be read: %s", strerror(errno));
            return;
        }
        size += got > 0 ? (size_t)got : 0;
    }
    if (text) {
        show(in, text, drop_end_mark(text, size));
    }
}

static void convert_utf16(mesh_builder *builder, const char *encoding) {
    mesh_scanner *in = &builder->in;
    size_t left = in->end - in->at, room = left / 2 * 3;
    char *text = mesh_scratch(builder, room + 1), *source = (char *)in->at, *target = text;
    if (!text) {
        return;
    }
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        mesh_fail(in, "cannot convert UTF-16 text: save it as UTF-8");
        return;
    }
    iconv(converter, &source, &left, &target, &room);
    iconv_close(converter);
    show(in, text, target - text);
    if (left) {
        in->at = in->end;
        mesh_fail(in, "the UTF-16 text is broken");
    }
}

// Every format starts with ASCII, so without a byte order mark the first characters tell.
static const char *utf16_encoding(const mesh_scanner *in) {
    const char *at = in->at;
    if (in->end - at < 4) {
        return NULL;
    }
    if (memcmp(at, "\xFF\xFE", 2) == 0 || (at[0] && !at[1] && at[2] && !at[3])) {
        return "UTF-16LE";
    }
    return memcmp(at, "\xFE\xFF", 2) == 0 || (!at[0] && at[1] && !at[2] && at[3]) ? "UTF-16BE"
                                                                                  : NULL;
}

void mesh_open(mesh_builder *builder, const char *path) {
    mesh_scanner *in = &builder->in;
    const char *nothing = "";
    *in = (mesh_scanner){.error = in->error, .path = path, .at = nothing, .end = nothing};
    // Opening a pipe must not wait for a writer.
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
        mesh_fail(in, "cannot be opened: %s", strerror(errno));
        return;
    }
    load(builder, descriptor);
    close(descriptor);
    const char *encoding = utf16_encoding(in);
    if (encoding) {
        convert_utf16(builder, encoding);
    }
    if (mesh_ok(in) && strncmp(in->at, "\xEF\xBB\xBF", 3) == 0) {
        in->at += 3;
    }
}

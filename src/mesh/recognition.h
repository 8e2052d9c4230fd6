// Tells a file's format from its extension or its content, also for formats that are not read.
#ifndef MESH_RECOGNITION_H
#define MESH_RECOGNITION_H

#include "mesh/builder.h"

typedef struct {
    void (*read)(mesh_builder *builder); // NULL if the format is not read
    const char *name;
    // Alternatives, parted by |, in any letter case. A space stands for any white space.
    const char *extensions;
    const char *first; // how the first line starts, comments with a # apart; NULL for any way
    const char *early; // how one of the early lines or XML tags starts; NULL if none need to
} mesh_format;

// These return NULL if they cannot tell.
const mesh_format *mesh_format_of_path(const char *path);
const mesh_format *mesh_format_of_content(const mesh_scanner *in);

#endif

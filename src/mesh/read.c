// Chooses the reader for a file: the one for its extension and, if that fails, for its content.
#include "mesh/recognition.h"

static void read_as(mesh_builder *builder, const mesh_format *format) {
    if (format && format->read) {
        format->read(builder);
        return;
    }
    builder->in.file = NULL; // no line is to blame
    if (format) {
        mesh_fail(&builder->in,
                  "the format is %s, which is not read; those that are: Gmsh, TetGen, VTK, VTU, "
                  "Medit, Abaqus, OBJ, STL and PLY",
                  format->name);
    } else {
        mesh_fail(&builder->in, "unknown kind of mesh file: neither its content nor its extension "
                                "(.msh, .node, .ele, .vtk, .vtu, .mesh, .meshb, .inp, .obj, .stl "
                                "or .ply) is that of a known format");
    }
}

// Reads the file afresh, from the scanner's place.
static condense_mesh *try_format(mesh_scanner file, const mesh_format *format) {
    mesh_builder builder = {.in = file};
    file.error->failed = false;
    if (file.error->size) {
        file.error->message[0] = '\0';
    }
    read_as(&builder, format);
    condense_mesh *mesh = mesh_builder_finish(&builder);
    mesh_builder_release(&builder);
    return mesh;
}

// The extension has the first try, because a title or a comment may look like another format.
static condense_mesh *read_file(mesh_scanner file) {
    const mesh_format *named = mesh_format_of_path(file.path);
    condense_mesh *mesh = try_format(file, named);
    if (mesh) {
        return mesh;
    }
    mesh_error unspoilt = {0};
    const mesh_scanner start = mesh_trial(&file, &unspoilt);
    const mesh_format *found = mesh_format_of_content(&start);
    return found && found != named ? try_format(file, found) : NULL;
}

condense_mesh *condense_mesh_read(const char *path, char *message, size_t message_size) {
    mesh_error error = {.message = message, .size = message ? message_size : 0};
    mesh_builder loader = {.in = {.error = &error, .path = "(no path)"}};
    if (path) {
        mesh_open(&loader, path);
    }
    condense_mesh *mesh = NULL;
    if (loader.in.at == loader.in.end) {
        mesh_fail(&loader.in, path ? "the file is empty" : "there is no file to read");
    } else {
        mesh = read_file(loader.in);
    }
    mesh_builder_release(&loader);
    return mesh;
}

// The libFuzzer harness for all readers; docs/meshes.md says how to run it. An input is an
// extension, a line end and the file. For ".node", NULs part the .node, .ele and .face files.
#include <condense/mesh.h>

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char folder[] = "fuzz-files-XXXXXX";

static void require(bool condition) {
    if (!condition) {
        abort();
    }
}

static const char *path_for(const char *extension) {
    static char path[64];
    (void)snprintf(path, sizeof path, "%s/input%s", folder, extension);
    return path;
}

static void save(const char *extension, const char *text, const char *end) {
    FILE *file = fopen(path_for(extension), "wb");
    require(file && fwrite(text, 1, end - text, file) == (size_t)(end - text) && fclose(file) == 0);
}

static void check_sets(const condense_mesh_set *sets, int count, int bound) {
    for (int k = 0; k < count; k++) {
        for (int i = 0; i < sets[k].count; i++) {
            require(sets[k].members[i] > (i ? sets[k].members[i - 1] : -1) &&
                    sets[k].members[i] < bound);
        }
    }
}

static void check_cells(const condense_mesh *mesh, condense_cells cells, int count) {
    for (int i = 0; i < cells.starts[count]; i++) {
        require(cells.nodes[i] >= 0 && cells.nodes[i] < mesh->vertex_count);
    }
}

static void check_mesh(condense_mesh *mesh) {
    require(mesh);
    for (int i = 0; i < mesh->corners * mesh->element_count; i++) {
        require(mesh->elements[i] >= 0 && mesh->elements[i] < mesh->vertex_count);
    }
    condense_mesh_free_survey(condense_mesh_take_survey(mesh));
    condense_mesh_boundary *boundary = mesh->node_set_count
                                           ? condense_mesh_find_set_boundary(mesh, mesh->node_sets)
                                           : condense_mesh_find_boundary(mesh);
    require(boundary);
    check_cells(mesh, boundary->cells, boundary->face_count);
    condense_mesh_free_boundary(boundary);
    condense_mesh_drop_degenerate(mesh);
    check_cells(mesh, mesh->cells, mesh->element_count);
    check_sets(mesh->groups, mesh->group_count, mesh->element_count);
    check_sets(mesh->vertex_sets, mesh->vertex_set_count, mesh->vertex_count);
    check_sets(mesh->node_sets, mesh->node_set_count, mesh->vertex_count);
    condense_mesh_free(mesh);
}

static void check_file(const char *path) {
    char message[256];
    condense_mesh *mesh = condense_mesh_read(path, message, sizeof message);
    require(!mesh == (*message != '\0'));
    if (!mesh) {
        return;
    }
    check_mesh(condense_mesh_with_order(mesh, 3 - mesh->order));
    check_mesh(mesh);
}

static void check_tetgen(const char *text, const char *end) {
    static const char *const parts[] = {".node", ".ele", ".face"};
    for (int i = 0; i < 3 && text < end; i++) {
        const char *part_end = text + strnlen(text, end - text);
        save(parts[i], text, part_end);
        text = part_end + (part_end < end);
    }
    check_file(path_for(".node"));
    for (int i = 0; i < 3; i++) {
        (void)unlink(path_for(parts[i]));
    }
}

// Without a slash, *INCLUDE stays within the folder. Under another extension, a file is taken for
// Abaqus only if it starts like none of the other formats.
static bool may_stray(const char *extension, const char *text, const char *end) {
    static const char vtk[] = "# vtk DataFile";
    const size_t size = end - text;
    const bool is_other =
        strcmp(extension, ".inp") != 0 && size >= sizeof vtk &&
        (*text == '$' || *text == '<' || *text == 1 || memcmp(text, vtk, sizeof vtk - 1) == 0);
    return !is_other && memchr(text, '*', size) &&
           (memchr(text, '/', size) || memchr(text, '\\', size));
}

static void remove_folder(void) { (void)rmdir(folder); }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const extensions[] = {".node",  ".msh", ".vtk", ".vtu", ".mesh",
                                             ".meshb", ".obj", ".inp", ".stl", ".ply"};
    static bool has_folder;
    if (!has_folder) {
        require(mkdtemp(folder) && atexit(remove_folder) == 0);
        has_folder = true;
    }
    const char *text = (const char *)data, *end = text + size;
    for (size_t k = 0; k < sizeof extensions / sizeof *extensions; k++) {
        const size_t length = strlen(extensions[k]);
        if (size <= length || memcmp(text, extensions[k], length) != 0 || text[length] != '\n') {
            continue;
        }
        if (may_stray(extensions[k], text + length + 1, end)) {
            break;
        }
        if (k == 0) {
            check_tetgen(text + length + 1, end);
        } else {
            save(extensions[k], text + length + 1, end);
            check_file(path_for(extensions[k]));
            (void)unlink(path_for(extensions[k]));
        }
    }
    return 0;
}

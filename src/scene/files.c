#include "scene/files.h"
#include "scene/fingerprint.h"
#include "scene/sheet_mesh.h"

#include <stdlib.h>
#include <string.h>

struct scene_files {
    char *folder;    // empty, or with its last slash
    json_t *indices; // into `list`, by name
    int count;
    scene_file **list;
    const scene_given_mesh *given;
};

scene_files *files_create(field place, const char *scene_path, const scene_given_mesh *given) {
    scene_files *files = field_allocate(place, 1, sizeof *files);
    if (!files) {
        return NULL;
    }
    const char *slash = strrchr(scene_path, '/');
    files->folder = strndup(scene_path, slash ? slash + 1 - scene_path : 0);
    files->indices = json_object();
    files->given = given;
    if (!files->folder || !files->indices) {
        field_fail(place, "out of memory");
        files_free(files);
        return NULL;
    }
    return files;
}

void files_free(scene_files *files) {
    if (!files) {
        return;
    }
    for (int i = 0; i < files->count; i++) {
        scene_file *file = files->list[i];
        free(file->path);
        condense_mesh_free_survey(file->survey);
        for (int order = 0; order <= 2; order++) {
            condense_mesh_free(file->forms[order].mesh);
            condense_mesh_free_boundary(file->forms[order].boundary);
        }
        if (file->sheet) {
            sheet_mesh_free(file->sheet->mesh);
            condense_mesh_free_boundary(file->sheet->forms[0].boundary);
        }
        free(file->sheet);
        free(file);
    }
    free(files->list);
    free(files->folder);
    json_decref(files->indices);
    free(files);
}

static const condense_mesh_arrays *find_given(const scene_files *files, const char *text) {
    for (const scene_given_mesh *given = files->given; given && given->name; given++) {
        if (strcmp(given->name, text) == 0) {
            return given->arrays;
        }
    }
    return NULL;
}

static void read_file(field name, const condense_mesh_arrays *arrays, scene_file *file) {
    scene_message cause;
    file->mesh = arrays ? condense_mesh_from_arrays(arrays, cause.text, sizeof cause.text)
                        : condense_mesh_read(file->path, cause.text, sizeof cause.text);
    if (!file->mesh) {
        field_fail(name, "%s", cause.text);
        return;
    }
    file->forms[0].mesh = file->mesh;
    file->checksum = fingerprint_mesh(file->mesh);
    file->survey = condense_mesh_take_survey(file->mesh);
    if (file->survey && file->survey->degenerate == file->mesh->element_count) {
        field_fail(name, "no element has any volume");
    } else if (!file->survey ||
               (file->survey->degenerate > 0 && condense_mesh_drop_degenerate(file->mesh) < 0)) {
        field_fail(name, "out of memory");
    }
}

static scene_file *add_file(scene_files *files, field name, const char *text) {
    files->list = field_extend(name, files->list, files->count, 1, sizeof(scene_file *));
    scene_file *file = field_ok(name) ? field_allocate(name, 1, sizeof *file) : NULL;
    if (!file) {
        return NULL;
    }
    files->list[files->count++] = file;
    const condense_mesh_arrays *arrays = find_given(files, text);
    if (json_object_set_new(files->indices, text, json_integer(files->count - 1)) != 0 ||
        asprintf(&file->path, "%s%s", arrays || text[0] == '/' ? "" : files->folder, text) < 0) {
        file->path = NULL;
        field_fail(name, "out of memory");
        return NULL;
    }
    read_file(name, arrays, file);
    return field_ok(name) ? file : NULL;
}

scene_file *files_open(scene_files *files, field name) {
    const char *text = field_text(name);
    if (!field_ok(name)) {
        return NULL;
    }
    const json_t *index = json_object_get(files->indices, text);
    return index ? files->list[json_integer_value(index)] : add_file(files, name, text);
}

scene_file *files_open_sheet(scene_files *files, field name) {
    scene_file *file = files_open(files, name);
    if (file && file->mesh->cell_dimension != 2) {
        field_fail(name, "%s is a solid, and \"shell\" needs a surface", file->path);
    } else if (file && !file->sheet) {
        file->sheet = field_allocate(name, 1, sizeof *file);
        condense_mesh *mesh = file->sheet ? sheet_mesh_create(file->mesh, name) : NULL;
        if (mesh) {
            *file->sheet = (scene_file){file->path, mesh, file->survey, .forms = {{.mesh = mesh}}};
        }
        if (mesh && field_ok(name)) {
            file->sheet->checksum = fingerprint_mix(fingerprint_mesh(mesh), mesh->texture,
                                                    mesh->element_count, sizeof(double[6]));
        }
    }
    return file && field_ok(name) ? file->sheet : NULL;
}

scene_form *files_form(scene_file *file, int order, field place) {
    scene_form *form = &file->forms[order == 1 && file->mesh->order == 1 ? 0 : order];
    if (!form->mesh) {
        form->mesh = condense_mesh_with_order(file->mesh, order);
    }
    if (!form->mesh) {
        field_fail(place, "out of memory");
    }
    return form->mesh ? form : NULL;
}

const condense_mesh_boundary *files_boundary(scene_form *form, field place) {
    if (!form->boundary) {
        form->boundary = condense_mesh_find_boundary(form->mesh);
    }
    if (!form->boundary) {
        field_fail(place, "out of memory");
    }
    return form->boundary;
}

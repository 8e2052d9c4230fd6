#include "cli/results/modes.h"

enum { CELL_ARRAYS = FRAME_ARRAY_COUNT - FRAME_CONNECTIVITY };

static void copy_array(FILE *file, const frame *pose, int array) {
    const uint64_t bytes = pose->layout[array].bytes;
    fwrite(&bytes, sizeof bytes, 1, file);
    fwrite(pose->arrays[array], 1, bytes, file);
}

static void write_shape(FILE *file, const condense_mesh *mesh, const double *shape) {
    const uint64_t bytes = mesh->vertex_count * sizeof(double[3]);
    fwrite(&bytes, sizeof bytes, 1, file);
    for (int vertex = 0; vertex < mesh->vertex_count; vertex++) {
        double vector[3];
        scene_point(mesh, shape, vertex, vector);
        fwrite(vector, sizeof vector, 1, file);
    }
}

bool modes_write(folder *home, const frame *pose, const scene_simulation *simulation) {
    const scene_description *scene = simulation->scene;
    FILE *file = folder_begin(home);
    if (!file) {
        return false;
    }
    vtu_array arrays[1 + SCENE_MAX_MODES + CELL_ARRAYS] = {pose->layout[FRAME_POINTS]};
    int count = 1;
    for (int mode = 1; mode <= scene->mode_count; mode++, count++) {
        arrays[count] = pose->layout[FRAME_DISPLACEMENT];
        snprintf(arrays[count].name, sizeof arrays[count].name, "mode_%d", mode);
    }
    for (int array = FRAME_CONNECTIVITY; array < FRAME_ARRAY_COUNT; array++) {
        arrays[count++] = pose->layout[array];
    }
    vtu_print_header(file, "modes", scene->mesh, arrays, count);
    copy_array(file, pose, FRAME_POINTS);
    for (int mode = 0; mode < scene->mode_count; mode++) {
        write_shape(file, scene->mesh, simulation->shapes + mode * scene_coordinate_count(scene));
    }
    for (int array = FRAME_CONNECTIVITY; array < FRAME_ARRAY_COUNT; array++) {
        copy_array(file, pose, array);
    }
    fputs(VTU_TRAILER, file);
    return folder_commit(home, file, MODES_FILE);
}

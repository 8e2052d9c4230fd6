#include "cli/results/frame.h"
#include "cli/aside.h"
#include "scene/loads.h"
#include "scene/shell.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

// Here `bytes` are those of one row.
static const vtu_array ARRAYS[FRAME_ARRAY_COUNT] = {
    {"Points", "Points", "Float64", 3, 24},
    {"PointData", "displacement", "Float64", 3, 24},
    {"PointData", "velocity", "Float64", 3, 24},
    {"PointData", "previous_position", "Float64", 3, 24},
    {"PointData", "previous_velocity", "Float64", 3, 24},
    {"PointData", "texture_coordinates", "Float32", 2, 8},
    {"PointData", "stress", "Float32", FRAME_TENSOR, 24},
    {"CellData", "von_mises", "Float32", 1, 4},
    {"CellData", "volume_ratio", "Float32", 1, 4},
    {"CellData", "group", "Int32", 1, 4},
    {"CellData", "body", "Int32", 1, 4},
    {"CellData", "corner_texture", "Float32", 6, 24},
    {"Cells", "connectivity", "Int32", 1, 4},
    {"Cells", "offsets", "Int32", 1, 4},
    {"Cells", "types", "UInt8", 1, 1}};

static const unsigned char VTK_TYPES[] = {
    [CONDENSE_TRIANGLE3] = 5, [CONDENSE_TRIANGLE6] = 22, [CONDENSE_QUAD4] = 9,
    [CONDENSE_QUAD8] = 23,    [CONDENSE_QUAD9] = 28,     [CONDENSE_TET4] = 10,
    [CONDENSE_TET10] = 24,    [CONDENSE_WEDGE6] = 13,    [CONDENSE_WEDGE15] = 26,
    [CONDENSE_WEDGE18] = 32,  [CONDENSE_HEX8] = 12,      [CONDENSE_HEX20] = 25,
    [CONDENSE_HEX27] = 29};

enum { MAX_HEADER = 4096, LARGE_FRAME = 1 << 19 };

static uint64_t count_rows(const scene_description *scene, int array) {
    const condense_mesh *mesh = scene->mesh;
    switch (array) {
    case FRAME_PREVIOUS_POINTS:
    case FRAME_PREVIOUS_VELOCITY:
        return scene_needs_history(scene) ? mesh->vertex_count : 0;
    case FRAME_TEXTURE:
        return scene->shells.texture ? mesh->vertex_count : 0;
    case FRAME_CORNER_TEXTURE:
        return scene->shells.texture ? mesh->element_count : 0;
    case FRAME_GROUP:
        return mesh->element_groups ? mesh->element_count : 0;
    case FRAME_BODY:
        return scene->entry_count > 0 ? mesh->element_count : 0;
    case FRAME_CONNECTIVITY:
        return mesh->cells.starts[mesh->element_count];
    default:
        return array < FRAME_VON_MISES ? mesh->vertex_count : mesh->element_count;
    }
}

// Returns its length, or 0 when out of memory.
static size_t print_header(char text[MAX_HEADER], const condense_mesh *mesh,
                           const vtu_array *layout) {
    FILE *header = fmemopen(text, MAX_HEADER, "w");
    if (!header) {
        return 0;
    }
    vtu_print_header(header, "frame", mesh, layout, FRAME_ARRAY_COUNT);
    const size_t size = ftell(header);
    fclose(header);
    return size;
}

static void fill_elements(frame *self, const scene_description *scene) {
    const condense_mesh *mesh = self->mesh;
    const size_t count = mesh->element_count;
    unsigned char *types = self->arrays[FRAME_TYPES];
    for (size_t element = 0; element < count; element++) {
        types[element] = VTK_TYPES[mesh->cells.kinds[element]];
    }
    memcpy(self->arrays[FRAME_OFFSETS], mesh->cells.starts + 1, count * sizeof(int));
    memcpy(self->arrays[FRAME_CONNECTIVITY], mesh->cells.nodes,
           self->layout[FRAME_CONNECTIVITY].bytes);
    if (self->arrays[FRAME_GROUP]) {
        memcpy(self->arrays[FRAME_GROUP], mesh->element_groups, count * sizeof(int));
    }
    int32_t *bodies = self->arrays[FRAME_BODY];
    for (int entry = 0; entry < scene->entry_count; entry++) {
        for (int i = scene->offsets[entry].element; i < scene->offsets[entry + 1].element; i++) {
            bodies[i] = entry;
        }
    }
}

// A vertex on a seam has several places in the texture, and takes its first triangle's.
static void fill_texture(frame *self, const scene_shells *shells) {
    float *of_vertices = self->arrays[FRAME_TEXTURE],
          *of_corners = self->arrays[FRAME_CORNER_TEXTURE];
    for (int index = 0; index < shells->count; index++) {
        const scene_sheet *sheet = &shells->sheets[index];
        const size_t first = 6 * (size_t)sheet->first_element;
        for (size_t k = 6 * (size_t)sheet->given.count; k-- > 0;) {
            of_corners[first + k] = (float)shells->texture[first + k];
            of_vertices[2 * (size_t)sheet->given.triangles[k / 2] + k % 2] = of_corners[first + k];
        }
    }
}

bool frame_create(frame *self, const scene_description *scene) {
    const condense_mesh *mesh = scene->mesh;
    *self = (frame){.mesh = mesh};
    size_t data_size = 0;
    for (int array = 0; array < FRAME_ARRAY_COUNT; array++) {
        self->layout[array] = ARRAYS[array];
        self->layout[array].bytes *= count_rows(scene, array);
        data_size += vtu_stored_size(&self->layout[array]);
    }
    self->bytes = calloc(MAX_HEADER + data_size + sizeof VTU_TRAILER, 1);
    self->measures = malloc(mesh->element_count * sizeof(double[3]) +
                            mesh->vertex_count * sizeof(double[FRAME_TENSOR]));
    const size_t header_size = self->bytes ? print_header(self->bytes, mesh, self->layout) : 0;
    if (!header_size || !self->measures) {
        return false;
    }
    char *data = self->bytes + header_size;
    for (int array = 0; array < FRAME_ARRAY_COUNT; array++) {
        const uint64_t bytes = self->layout[array].bytes;
        if (bytes) {
            memcpy(data, &bytes, sizeof bytes);
            self->arrays[array] = data + sizeof bytes;
            data += sizeof bytes + bytes;
        }
    }
    memcpy(data, VTU_TRAILER, sizeof VTU_TRAILER);
    self->size = header_size + data_size + strlen(VTU_TRAILER);
    fill_elements(self, scene);
    if (scene->shells.texture) {
        fill_texture(self, &scene->shells);
    }
    return true;
}

void frame_free(frame *self) {
    free(self->bytes);
    free(self->measures);
}

// Between a vector of the mesh's dimension and one of three numbers a vertex.
static void copy_vector(const condense_mesh *mesh, double *to, int to_stride, const double *from,
                        int from_stride) {
    if (to && from && to_stride == from_stride) {
        memcpy(to, from, (size_t)mesh->vertex_count * to_stride * sizeof *to);
    } else if (to && from) {
        for (size_t vertex = 0; vertex < (size_t)mesh->vertex_count; vertex++) {
            memcpy(to + vertex * to_stride, from + vertex * from_stride, sizeof(double[2]));
        }
    }
}

static void fill_vectors(frame *self, const scene_simulation *simulation, bool one_step_back) {
    const condense_mesh *mesh = self->mesh;
    const int dimension = mesh->dimension;
    const double *x = one_step_back ? simulation->previous_x : simulation->x;
    const double *v = one_step_back ? simulation->previous_v : simulation->v;
    const bool at_start = one_step_back || simulation->step == 0;
    for (size_t i = 0; i < (size_t)mesh->vertex_count * dimension; i++) {
        simulation->scratch[i] = x[i] - mesh->positions[i];
    }
    copy_vector(mesh, self->arrays[FRAME_POINTS], 3, x, dimension);
    copy_vector(mesh, self->arrays[FRAME_DISPLACEMENT], 3, simulation->scratch, dimension);
    copy_vector(mesh, self->arrays[FRAME_VELOCITY], 3, v, dimension);
    copy_vector(mesh, self->arrays[FRAME_PREVIOUS_POINTS], 3, at_start ? x : simulation->previous_x,
                dimension);
    copy_vector(mesh, self->arrays[FRAME_PREVIOUS_VELOCITY], 3,
                at_start ? v : simulation->previous_v, dimension);
}

typedef struct {
    frame *into;
    const scene_simulation *simulation;
    const double *x;
    bool failed; // for want of memory
} measurement;

static void *fill_measures(void *data) {
    measurement *job = data;
    frame *self = job->into;
    const int count = self->mesh->element_count;
    double *nodal = self->measures + 2 * (size_t)count;
    const condense_fem_readings to = {sizeof to, self->measures, self->measures + count, nodal,
                                      &self->elastic_energy};
    job->failed = shell_measure(job->simulation->scene, job->simulation->fem, job->x, &to);
    float *stresses = self->arrays[FRAME_VON_MISES], *ratios = self->arrays[FRAME_VOLUME_RATIO];
    for (int element = 0; element < count; element++) {
        stresses[element] = (float)self->measures[element];
        ratios[element] = (float)self->measures[count + element];
    }
    float *tensors = self->arrays[FRAME_STRESS];
    for (size_t i = 0; !job->failed && i < (size_t)self->mesh->vertex_count * FRAME_TENSOR; i++) {
        tensors[i] = (float)nodal[i];
    }
    self->lacks_stress = false;
    return NULL;
}

void frame_complete(frame *self, const scene_simulation *simulation) {
    if (self->lacks_stress) {
        copy_vector(self->mesh, simulation->scratch, self->mesh->dimension,
                    self->arrays[FRAME_POINTS], 3);
        fill_measures(&(measurement){self, simulation, simulation->scratch, false});
    }
}

static bool write_part(const frame *self, const char *start, const char *end, FILE *file) {
    const size_t size = end - start;
    return fseeko(file, start - self->bytes, SEEK_SET) == 0 && fwrite(start, 1, size, file) == size;
}

// Fresh memory for the file cache can cost ten times the write itself, as in virtual machines. So
// each large frame is written into the memory that the ones before it have just left.
static void recycle_cache(frame *self, const folder *home, int step) {
    char name[FRAME_NAME_SIZE];
    for (int i = 0; i < FRAMES_IN_FLIGHT && i < self->saved_count; i++) {
        folder_uncache(home, frame_name(self->saved_steps[i], name));
    }
    self->saved_steps[self->saved_count++ % FRAMES_IN_FLIGHT] = step;
}

// Measuring the stresses takes about as long as writing the rest, so the two go on together.
bool frame_save(frame *self, folder *home, const scene_simulation *simulation, int step) {
    FILE *file = folder_begin(home);
    if (!file) {
        return false;
    }
    const bool one_step_back = step < simulation->step, large = self->size >= LARGE_FRAME;
    loads_activate(simulation, (double)step / simulation->scene->steps);
    measurement job = {self, simulation, one_step_back ? simulation->previous_x : simulation->x,
                       false};
    aside measuring =
        aside_start(large && simulation->scene->options.threads != 1, fill_measures, &job);
    fill_vectors(self, simulation, one_step_back);
    if (large) {
        recycle_cache(self, home, step);
    }
    const char *start = self->arrays[FRAME_STRESS];
    const char *end =
        (char *)self->arrays[FRAME_VOLUME_RATIO] + self->mesh->element_count * sizeof(float);
    setbuf(file, NULL);
    const bool rest_written = write_part(self, self->bytes, start, file) &&
                              write_part(self, end, self->bytes + self->size, file);
    aside_wait(&measuring);
    char name[FRAME_NAME_SIZE];
    frame_name(step, name);
    if (job.failed) {
        folder_abandon(home, file);
        return scene_fail(home->error, "out of memory");
    }
    if (rest_written && write_part(self, start, end, file)) {
        return folder_commit(home, file, name);
    }
    folder_fail(home, "write", name);
    folder_abandon(home, file);
    return false;
}

void frame_restore(const frame *self, scene_simulation *simulation) {
    const condense_mesh *mesh = self->mesh;
    copy_vector(mesh, simulation->x, mesh->dimension, self->arrays[FRAME_POINTS], 3);
    copy_vector(mesh, simulation->v, mesh->dimension, self->arrays[FRAME_VELOCITY], 3);
    copy_vector(mesh, simulation->previous_x, mesh->dimension, self->arrays[FRAME_PREVIOUS_POINTS],
                3);
    copy_vector(mesh, simulation->previous_v, mesh->dimension,
                self->arrays[FRAME_PREVIOUS_VELOCITY], 3);
}

int frame_count_inverted(const frame *self) {
    const float *ratios = self->arrays[FRAME_VOLUME_RATIO];
    int count = 0;
    for (int element = 0; element < self->mesh->element_count; element++) {
        count += ratios[element] <= 0;
    }
    return count;
}

const char *frame_name(int step, char name[FRAME_NAME_SIZE]) {
    snprintf(name, FRAME_NAME_SIZE, "frame_%04d.vtu", step);
    return name;
}

static bool continues_with(FILE *file, const void *expected, size_t size) {
    char found[MAX_HEADER];
    return fread(found, 1, size, file) == size && memcmp(found, expected, size) == 0;
}

static bool read_as(frame *self, FILE *file, const vtu_array *layout) {
    char header[MAX_HEADER];
    const size_t header_size = print_header(header, self->mesh, layout);
    rewind(file);
    bool whole = header_size > 0 && continues_with(file, header, header_size);
    for (int array = 0; array < FRAME_ARRAY_COUNT && whole; array++) {
        const uint64_t bytes = layout[array].bytes;
        if (array > FRAME_VOLUME_RATIO) {
            whole = fseeko(file, (off_t)vtu_stored_size(&layout[array]), SEEK_CUR) == 0;
        } else if (bytes) {
            whole = continues_with(file, &bytes, sizeof bytes) &&
                    fread(self->arrays[array], 1, bytes, file) == bytes;
        }
    }
    return whole && continues_with(file, VTU_TRAILER, strlen(VTU_TRAILER));
}

bool frame_load(frame *self, const folder *from, int step) {
    char name[FRAME_NAME_SIZE];
    FILE *file = folder_stream(from, frame_name(step, name), O_RDONLY, "r");
    if (!file) {
        return false;
    }
    vtu_array without_stress[FRAME_ARRAY_COUNT];
    memcpy(without_stress, self->layout, sizeof without_stress);
    without_stress[FRAME_STRESS].bytes = 0;
    self->lacks_stress = !read_as(self, file, self->layout);
    const bool whole = !self->lacks_stress || read_as(self, file, without_stress);
    fclose(file);
    return whole;
}

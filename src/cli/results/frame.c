#include "cli/results/frame.h"
#include "cli/aside.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *section, *name, *type;
    int components, size;
} ARRAYS[FRAME_ARRAY_COUNT] = {{"Points", "Points", "Float64", 3, 8},
                               {"PointData", "displacement", "Float64", 3, 8},
                               {"PointData", "velocity", "Float64", 3, 8},
                               {"PointData", "previous_position", "Float64", 3, 8},
                               {"PointData", "previous_velocity", "Float64", 3, 8},
                               {"CellData", "von_mises", "Float32", 1, 4},
                               {"CellData", "volume_ratio", "Float32", 1, 4},
                               {"CellData", "group", "Int32", 1, 4},
                               {"CellData", "body", "Int32", 1, 4},
                               {"Cells", "connectivity", "Int32", 1, 4},
                               {"Cells", "offsets", "Int32", 1, 4},
                               {"Cells", "types", "UInt8", 1, 1}};

static const char TRAILER[] = "\n</AppendedData>\n</VTKFile>\n";
enum { VTK_TRIANGLE = 5, VTK_TETRA = 10, MAX_HEADER = 4096, LARGE_FRAME = 1 << 19 };

static uint64_t array_bytes(const scene_description *scene, int array) {
    const condense_mesh *mesh = scene->mesh;
    const bool history = array == FRAME_PREVIOUS_POINTS || array == FRAME_PREVIOUS_VELOCITY;
    if ((history && scene->options.integrator != SOLVER_BDF2) ||
        (array == FRAME_GROUP && !mesh->element_groups) ||
        (array == FRAME_BODY && scene->entry_count == 0)) {
        return 0;
    }
    const uint64_t rows = array < FRAME_VON_MISES ? mesh->vertex_count : mesh->element_count;
    return rows * ARRAYS[array].size *
           (array == FRAME_CONNECTIVITY ? mesh->corners : ARRAYS[array].components);
}

// The arrays are listed against the order of their data: meshio looks each up by its offset while
// it renumbers them, and in the other order can find the wrong one.
static void print_arrays(FILE *header, const size_t offsets[]) {
    const char *open = NULL;
    for (int array = FRAME_ARRAY_COUNT - 1; array >= 0; array--) {
        const char *section = ARRAYS[array].section;
        if (open && strcmp(open, section) != 0) {
            fprintf(header, "</%s>\n", open);
        }
        if (!open || strcmp(open, section) != 0) {
            fprintf(header, "<%s%s>\n", section,
                    strcmp(section, "CellData") == 0 ? " Scalars=\"von_mises\"" : "");
        }
        open = section;
        if (offsets[array + 1] > offsets[array]) {
            fprintf(header,
                    "<DataArray Name=\"%s\" type=\"%s\"%s format=\"appended\" offset=\"%zu\"/>\n",
                    ARRAYS[array].name, ARRAYS[array].type,
                    ARRAYS[array].components == 3 ? " NumberOfComponents=\"3\"" : "",
                    offsets[array]);
        }
    }
    fprintf(header, "</%s>\n", open);
}

static size_t print_header(char *text, const condense_mesh *mesh, const size_t offsets[]) {
    FILE *header = fmemopen(text, MAX_HEADER, "w");
    if (!header) {
        return 0;
    }
    fprintf(header,
            "<?xml version=\"1.0\"?>\n<!-- condense frame, format 1 -->\n"
            "<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" byte_order=\"%s\" "
            "header_type=\"UInt64\">\n"
            "<UnstructuredGrid>\n<Piece NumberOfPoints=\"%d\" NumberOfCells=\"%d\">\n",
            __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "LittleEndian" : "BigEndian",
            mesh->vertex_count, mesh->element_count);
    print_arrays(header, offsets);
    fputs("</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n", header);
    while ((ftell(header) + 1) % sizeof(double) != 0) { // so that the arrays are aligned in memory
        fputc(' ', header);
    }
    fputc('_', header);
    const size_t size = ftell(header);
    fclose(header);
    return size;
}

static void fill_elements(frame *self, const scene_description *scene) {
    const condense_mesh *mesh = self->mesh;
    const size_t count = mesh->element_count;
    int32_t *offsets = self->arrays[FRAME_OFFSETS];
    for (size_t element = 0; element < count; element++) {
        offsets[element] = (int32_t)(element + 1) * mesh->corners;
    }
    memcpy(self->arrays[FRAME_CONNECTIVITY], mesh->elements, count * mesh->corners * sizeof(int));
    memset(self->arrays[FRAME_TYPES], mesh->corners == 4 ? VTK_TETRA : VTK_TRIANGLE, count);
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

bool frame_create(frame *self, const scene_description *scene) {
    size_t offsets[FRAME_ARRAY_COUNT + 1] = {0};
    for (int array = 0; array < FRAME_ARRAY_COUNT; array++) {
        const uint64_t bytes = array_bytes(scene, array);
        offsets[array + 1] = offsets[array] + (bytes ? sizeof bytes + bytes : 0);
    }
    const size_t data_size = offsets[FRAME_ARRAY_COUNT];
    *self = (frame){.mesh = scene->mesh,
                    .bytes = calloc(MAX_HEADER + data_size + sizeof TRAILER, 1),
                    .measures = malloc(scene->mesh->element_count * sizeof(double[2]))};
    self->header_size = self->bytes ? print_header(self->bytes, scene->mesh, offsets) : 0;
    if (!self->header_size || !self->measures) {
        return false;
    }
    char *data = self->bytes + self->header_size;
    for (int array = 0; array < FRAME_ARRAY_COUNT; array++) {
        const uint64_t bytes = array_bytes(scene, array);
        if (bytes) {
            memcpy(data + offsets[array], &bytes, sizeof bytes);
            self->arrays[array] = data + offsets[array] + sizeof bytes;
        }
    }
    memcpy(data + data_size, TRAILER, sizeof TRAILER);
    self->size = self->header_size + data_size + strlen(TRAILER);
    fill_elements(self, scene);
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
    condense_fem *fem;
    const double *x;
} measurement;

static void *fill_measures(void *data) {
    const measurement *job = data;
    const frame *self = job->into;
    const int count = self->mesh->element_count;
    condense_fem_measure(job->fem, job->x, self->measures, self->measures + count);
    float *stresses = self->arrays[FRAME_VON_MISES], *ratios = self->arrays[FRAME_VOLUME_RATIO];
    for (int element = 0; element < count; element++) {
        stresses[element] = (float)self->measures[element];
        ratios[element] = (float)self->measures[count + element];
    }
    return NULL;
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
    measurement job = {self, simulation->fem,
                       one_step_back ? simulation->previous_x : simulation->x};
    aside measuring =
        aside_start(large && simulation->scene->options.threads != 1, fill_measures, &job);
    fill_vectors(self, simulation, one_step_back);
    if (large) {
        recycle_cache(self, home, step);
    }
    const char *start = self->arrays[FRAME_VON_MISES];
    const char *end =
        (char *)self->arrays[FRAME_VOLUME_RATIO] + self->mesh->element_count * sizeof(float);
    setbuf(file, NULL);
    const bool rest_written = write_part(self, self->bytes, start, file) &&
                              write_part(self, end, self->bytes + self->size, file);
    aside_wait(&measuring);
    char name[FRAME_NAME_SIZE];
    frame_name(step, name);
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

static bool continues_with(FILE *file, const char *expected, size_t size) {
    char found[MAX_HEADER];
    return fread(found, 1, size, file) == size && memcmp(found, expected, size) == 0;
}

bool frame_load(frame *self, const folder *from, int step) {
    char name[FRAME_NAME_SIZE];
    FILE *file = folder_stream(from, frame_name(step, name), O_RDONLY, "r");
    if (!file) {
        return false;
    }
    bool whole = continues_with(file, self->bytes, self->header_size);
    for (int array = 0; array <= FRAME_VOLUME_RATIO && whole; array++) {
        if (self->arrays[array]) {
            uint64_t bytes;
            const char *count = (char *)self->arrays[array] - sizeof bytes;
            memcpy(&bytes, count, sizeof bytes);
            whole = continues_with(file, count, sizeof bytes) &&
                    fread(self->arrays[array], 1, bytes, file) == bytes;
        }
    }
    whole = whole && fseeko(file, (off_t)(self->size - strlen(TRAILER)), SEEK_SET) == 0 &&
            continues_with(file, TRAILER, strlen(TRAILER));
    fclose(file);
    return whole;
}

#include "deck.h"
#include "bench.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

deck_figure deck_figure_of(const scene_description *scene) {
    return scene->mode_count > 0    ? DECK_FREQUENCY
           : scene->probe_count > 0 ? DECK_PROBE
                                    : DECK_REACTION;
}

static void write_mesh(FILE *file, const condense_mesh *mesh) {
    fputs("*NODE\n", file);
    for (int vertex = 0; vertex < mesh->vertex_count; vertex++) {
        const double *x = mesh->positions + 3 * vertex;
        fprintf(file, "%d,%.12g,%.12g,%.12g\n", vertex + 1, x[0], x[1], x[2]);
    }
    fputs("*ELEMENT,TYPE=C3D10,ELSET=BODY\n", file);
    for (int element = 0; element < mesh->element_count; element++) {
        if (mesh->cells.kinds[element] != CONDENSE_TET10) {
            bench_die("a deck for CalculiX takes ten-node tets only");
        }
        fprintf(file, "%d", element + 1);
        for (int i = 0; i < 10; i++) {
            fprintf(file, ",%d", mesh->cells.nodes[10 * element + i] + 1);
        }
        fputc('\n', file);
    }
}

static void write_material(FILE *file, const condense_fem_material *law) {
    fputs("*MATERIAL,NAME=SOLID\n", file);
    if (law->model == CONDENSE_FEM_LINEAR) {
        fprintf(file, "*ELASTIC\n%.12g,%.12g\n", law->young, law->poisson);
    } else if (law->model == CONDENSE_FEM_NEO_HOOKEAN) { // with the same small-strain moduli
        fprintf(file, "*HYPERELASTIC,NEO HOOKE\n%.12g,%.12g\n",
                law->young / (4 * (1 + law->poisson)), 6 * (1 - 2 * law->poisson) / law->young);
    } else if (law->model == CONDENSE_FEM_YEOH) { // CalculiX would replace a D2 or D3 of zero
        fprintf(file, "*HYPERELASTIC,YEOH\n%.12g,%.12g,%.12g,%.12g,1e30,1e30\n", law->c10, law->c20,
                law->c30, 2 / law->bulk);
    } else {
        bench_die("a deck for CalculiX does not take %s", condense_fem_model_name(law->model));
    }
    fprintf(file, "*DENSITY\n%.12g\n*SOLID SECTION,ELSET=BODY,MATERIAL=SOLID\n", law->density);
}

static void write_pins(FILE *file, const scene_pins *pins) {
    fputs("*BOUNDARY\n", file);
    for (int i = 0; i < pins->count; i++) {
        for (int k = 0; k < 3; k++) {
            if (pins->owners[i][k] >= 0) {
                fprintf(file, "%d,%d,%d,%.12g\n", pins->vertices[i] + 1, k + 1, k + 1,
                        pins->motions[pins->owners[i][k]].translate[k]);
            }
        }
    }
}

// CalculiX names a face by its element, and by a number that tells which corner it leaves out.
static void write_face(FILE *file, const condense_mesh *mesh, const int *face, double pressure) {
    static const int FACE_WITHOUT[] = {3, 4, 2, 1};
    for (int element = 0; element < mesh->element_count; element++) {
        int shared = 0, left_out = 0;
        for (int c = 0; c < 4; c++) {
            const int corner = mesh->cells.nodes[10 * element + c];
            const bool on_face = corner == face[0] || corner == face[1] || corner == face[2];
            shared += on_face;
            left_out = on_face ? left_out : c;
        }
        if (shared == 3) {
            fprintf(file, "%d,P%d,%.12g\n", element + 1, FACE_WITHOUT[left_out], pressure);
        }
    }
}

static void write_watched_set(FILE *file, const scene_description *scene) {
    fputs("*NSET,NSET=WATCHED\n", file);
    if (deck_figure_of(scene) == DECK_PROBE) {
        fprintf(file, "%d\n", scene->probes[0] + 1);
        return;
    }
    for (int i = 0; i < scene->pins.count; i++) {
        if (scene->pins.owners[i][2] == 0) {
            fprintf(file, "%d\n", scene->pins.vertices[i] + 1);
        }
    }
}

// CalculiX starts with the scene's increment, may lengthen it, and writes a result for each.
static void write_static_step(FILE *file, const scene_description *scene) {
    write_watched_set(file, scene);
    fprintf(file, "*STEP,NLGEOM,INC=1000\n*STATIC\n%.12g,1.\n", 1.0 / scene->steps);
    write_pins(file, &scene->pins);
    for (int i = 0; i < scene->pressure_count; i++) {
        const condense_fem_pressure *load = &scene->pressures[i].load;
        fputs("*DLOAD\n", file);
        for (int face = 0; face < (int)load->count; face++) {
            write_face(file, scene->mesh, load->faces.nodes + load->faces.starts[face],
                       load->pressure);
        }
    }
    fputs(deck_figure_of(scene) == DECK_PROBE ? "*NODE PRINT,NSET=WATCHED\nU\n"
                                              : "*NODE PRINT,NSET=WATCHED,TOTALS=ONLY\nRF\n",
          file);
    fputs("*NODE FILE\nU\n*EL FILE\nS\n*END STEP\n", file);
}

void deck_write(const scene_description *scene, const char *path) {
    FILE *file = bench_create(path);
    write_mesh(file, scene->mesh);
    write_material(file, scene->materials);
    if (deck_figure_of(scene) == DECK_FREQUENCY) {
        write_pins(file, &scene->pins);
        fprintf(file, "*STEP\n*FREQUENCY\n%d\n*NODE FILE\nU\n*END STEP\n", scene->mode_count);
    } else {
        write_static_step(file, scene);
    }
    bench_close(file);
}

static int read_numbers(char *line, double numbers[5]) {
    int count = 0;
    for (char *end = line; count < 5; count++, line = end) {
        numbers[count] = strtod(line, &end);
        if (end == line) {
            break;
        }
    }
    return count;
}

double deck_read_figure(const scene_description *scene, const char *path) {
    const deck_figure wanted = deck_figure_of(scene);
    FILE *file = fopen(path, "r");
    double figure = NAN, time = 0;
    for (char line[256]; file && isnan(figure) && fgets(line, sizeof line, file);) {
        double row[5];
        const int count = read_numbers(line, row);
        const char *heading = strstr(line, "and time");
        time = heading ? strtod(heading + strlen("and time"), NULL) : time;
        if (wanted == DECK_FREQUENCY && count == 5) { // mode, eigenvalue, radians, cycles
            figure = row[3];
        } else if (time == 1 && count >= 3) {
            figure = wanted == DECK_PROBE ? hypot(hypot(row[1], row[2]), row[3]) : fabs(row[2]);
        }
    }
    if (file) {
        fclose(file);
    }
    return figure;
}

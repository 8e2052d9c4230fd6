// Reads what generate.py had other programs write.
#include "mesh/support.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    char path[128], dimension[16], vertices[16], elements[16], groups[16], wall[16];
} listed_file;

static listed_file files[256];
static int file_count;

#define CHECK(file, condition)                                                                     \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            print_error("%s\n", (file)->path);                                                     \
            stop_test(#condition, __FILE__, __LINE__);                                             \
        }                                                                                          \
    } while (0)

static void every_file_holds_the_whole_body(void **state) {
    (void)state;
    for (const listed_file *file = files; file < files + file_count; file++) {
        condense_mesh *mesh = read_good(file->path);
        condense_mesh_survey *survey = condense_mesh_take_survey(mesh);
        CHECK(file, mesh->dimension == strtol(file->dimension, NULL, 10));
        CHECK(file, mesh->vertex_count == strtol(file->vertices, NULL, 10));
        CHECK(file, mesh->element_count == strtol(file->elements, NULL, 10));
        CHECK(file, survey && fabs(survey->abs_volume - 2) < 1e-12);
        CHECK(file, survey->components == 1 && !survey->folded && !survey->degenerate);
        const bool reduced = mesh->notice_count && strstr(mesh->notices[0], "reduced");
        CHECK(file, reduced == (mesh->order == 1 && mesh->midside_count > 0));
        CHECK(file,
              reduced == (strstr(file->path, "order3") != NULL) && survey->unused_vertices == 0);
        CHECK(file, worst_bulge(mesh, mesh->cells, mesh->element_count) < 1e-6);
        CHECK(file, mesh->order == 1 + (strstr(file->path, "order2") ||
                                        strstr(file->path, "quadratic.1.ele") ||
                                        strstr(file->path, "quadratic.1.node")));
        condense_mesh_free_survey(survey);
        condense_mesh_free(mesh);
    }
}

static double x_of(const condense_mesh *mesh, int vertex) {
    return mesh->positions[mesh->dimension * vertex];
}

static void groups_hold_their_halves(void **state) {
    (void)state;
    for (const listed_file *file = files; file < files + file_count; file++) {
        if (*file->groups == '-') {
            continue;
        }
        condense_mesh *mesh = read_good(file->path);
        const bool named = !strcmp(file->groups, "names");
        const condense_mesh_set *halves[] = {group_of(mesh, named ? "left" : NULL, 1),
                                             group_of(mesh, named ? "right" : NULL, 2)};
        CHECK(file, halves[0] && halves[1]);
        CHECK(file, halves[0]->count + halves[1]->count == mesh->element_count);
        for (int half = 0; half < 2; half++) {
            for (int i = 0; i < mesh->corners * halves[half]->count; i++) {
                const int element = halves[half]->members[i / mesh->corners];
                const double x =
                    x_of(mesh, mesh->elements[mesh->corners * element + i % mesh->corners]);
                CHECK(file, fabs(x - 0.5 - half) < 0.5 + 1e-9);
            }
        }
        const condense_mesh_set *both = group_of(mesh, "both", 0);
        CHECK(file,
              !strstr(file->path, "overlapping") || (both && both->count == mesh->element_count));
        condense_mesh_free(mesh);
    }
}

static void the_wall_holds_the_corners_at_x_zero(void **state) {
    (void)state;
    for (const listed_file *file = files; file < files + file_count; file++) {
        if (*file->wall == '-') {
            continue;
        }
        condense_mesh *mesh = read_good(file->path);
        const condense_mesh_set *wall =
            vertex_set_of(mesh, strcmp(file->wall, "names") ? NULL : "wall", 7);
        bool *on_wall = calloc(mesh->vertex_count, sizeof *on_wall);
        CHECK(file, wall && on_wall);
        for (int i = 0; i < mesh->corners * mesh->element_count; i++) {
            on_wall[mesh->elements[i]] = fabs(x_of(mesh, mesh->elements[i])) < 1e-9;
        }
        int count = 0;
        for (int v = 0; v < mesh->vertex_count; v++) {
            CHECK(file, !on_wall[v] || (count < wall->count && wall->members[count++] == v));
        }
        CHECK(file, count == wall->count);
        free(on_wall);
        condense_mesh_free(mesh);
    }
}

static void a_cut_file_is_an_error_or_whole(void **state) {
    (void)state;
    for (int i = 0; i < file_count; i++) {
        assert_cuts_are_noticed(files[i].path);
    }
}

static void a_decimal_comma_locale_changes_nothing(void **state) {
    (void)state;
    assert_int_equal(setenv("LOCPATH", GENERATED_DIR, 1), 0);
    write_text("long.obj", "v 0.1234567890123456789012345 1.5e-200 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    for (int i = 0; i <= file_count; i++) {
        const char *path = i < file_count ? files[i].path : "long.obj";
        condense_mesh *plain = read_good(path);
        assert_non_null(setlocale(LC_ALL, "de_DE"));
        condense_mesh *german = read_good(path);
        assert_string_equal(localeconv()->decimal_point, ",");
        assert_non_null(setlocale(LC_ALL, "C"));
        assert_same_mesh(plain, german);
        condense_mesh_free(plain);
        condense_mesh_free(german);
    }
}

int main(void) {
    FILE *list = enter_folder(GENERATED_DIR) ? fopen("files.txt", "r") : NULL;
    if (!list) {
        return 77;
    }
    for (listed_file *file = files; file < files + COUNT_OF(files); file++, file_count++) {
        if (fscanf(list, "%127s %15s %15s %15s %15s %15s", file->path, file->dimension,
                   file->vertices, file->elements, file->groups, file->wall) != 6) {
            break;
        }
    }
    (void)fclose(list);
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_file_holds_the_whole_body),
                                       cmocka_unit_test(groups_hold_their_halves),
                                       cmocka_unit_test(the_wall_holds_the_corners_at_x_zero),
                                       cmocka_unit_test(a_cut_file_is_an_error_or_whole),
                                       cmocka_unit_test(a_decimal_comma_locale_changes_nothing)};
    return file_count ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
}

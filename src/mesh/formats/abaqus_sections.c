// What an Abaqus deck says of a plane mesh or a surface: its thickness, and plane stress.
#include "mesh/formats/abaqus_scope.h"

#include <math.h>

void mesh_abaqus_read_section(abaqus_reader *reader, const abaqus_card *card) {
    const mesh_label *set =
        mesh_abaqus_find_set(reader, reader->scope, mesh_abaqus_parameter(card, "elset"));
    // The mesh is whole without its sections, so one that cannot be read gives no thickness.
    mesh_error ignored = {0};
    mesh_scanner data = mesh_trial(&card->data, &ignored);
    if (!set || !mesh_seek_word(&data) || mesh_abaqus_parameter(card, "composite").text ||
        mesh_abaqus_parameter(card, "nodalthickness").text) {
        return;
    }
    const double thickness = mesh_scan_real(&data);
    for (int i = 0; thickness > 0 && isfinite(thickness) && i < set->cells.count; i++) {
        ((abaqus_cell *)reader->cells.items)[((const int *)set->cells.items)[i]].thickness =
            thickness;
    }
}

void mesh_abaqus_settle_sections(abaqus_reader *reader) {
    mesh_builder *builder = reader->builder;
    const abaqus_cell *cells = reader->cells.items;
    int first = -1, other_type = -1, other_thickness = -1;
    for (int i = 0; builder->dimension == 2 && mesh_ok(reader->in) && i < reader->cells.count;
         i++) {
        if (mesh_cell_at(builder, i)->dimension == 2) {
            first = first < 0 ? i : first;
            other_type = cells[i].is_plane_stress != cells[first].is_plane_stress ? i : other_type;
            other_thickness = cells[i].thickness != cells[first].thickness ? i : other_thickness;
        }
    }
    if (first < 0) {
        return;
    }
    builder->plane_stress = other_type < 0 && cells[first].is_plane_stress;
    builder->thickness = other_thickness < 0 ? cells[first].thickness : 0;
    if (other_type >= 0) {
        mesh_notice(builder,
                    "Only one of elements %d and %d is of a plane-stress type, so the file's types "
                    "do not choose plane stress.",
                    mesh_cell_at(builder, first)->number,
                    mesh_cell_at(builder, other_type)->number);
    }
    if (other_thickness >= 0) {
        mesh_notice(
            builder,
            "Elements %d and %d differ in thickness, so the file's thicknesses are left out.",
            mesh_cell_at(builder, first)->number, mesh_cell_at(builder, other_thickness)->number);
    }
}

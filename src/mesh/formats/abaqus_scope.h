// An Abaqus instance, or the model outside all instances: each has its own numbers and set names.
#ifndef MESH_ABAQUS_SCOPE_H
#define MESH_ABAQUS_SCOPE_H

#include "mesh/formats/abaqus_deck.h"

typedef struct {
    mesh_word name; // empty for the model
    mesh_numbering nodes, elements;
} abaqus_scope;

// What the deck says of a cell, beside what the builder keeps.
typedef struct {
    bool is_shell, is_plane_stress;
    // Its corners as they were written, which its faces' numbers go by even if it is collapsed.
    int first_corner, corner_count;
    double thickness; // 0 until a section gives it
} abaqus_cell;

typedef struct {
    mesh_builder *builder;
    mesh_scanner *in;
    abaqus_scope *scopes; // the model's, then the instances'
    int scope_count;
    abaqus_scope *scope; // the one being read
    mesh_list cells;     // of abaqus_cell
    mesh_list corners;   // of int
    mesh_list surfaces;
    int redefinitions; // of nodes and elements, that changed them
    int overlong;      // elements that list more nodes than their type has
    int64_t strays;    // numbers in sets and surfaces that nothing has
} abaqus_reader;

// A translation, then a rotation by `degrees` about the axis from a to b.
typedef struct {
    double translation[3];
    double rotation[7]; // a, b, degrees
} abaqus_placement;

// These read the data of *NODE and of *ELEMENT. Of two definitions of a number, the last holds.
void mesh_abaqus_read_nodes(abaqus_reader *reader, const abaqus_card *card,
                            const abaqus_placement *where);
void mesh_abaqus_read_elements(abaqus_reader *reader, const abaqus_card *card);

// The set of this name in the current scope, which is made if need be. NULL if the name is empty.
mesh_label *mesh_abaqus_set(abaqus_reader *reader, mesh_word name);
mesh_label *mesh_abaqus_find_set(abaqus_reader *reader, const abaqus_scope *scope, mesh_word name);

// Where the members of a set come from, and where they go.
typedef struct {
    const abaqus_scope *scope;
    bool of_nodes;
    mesh_list *members;
} abaqus_target;

// Scans a field. If it starts with an instance's name and a dot, that goes to `scope`.
mesh_word mesh_abaqus_scan_name(abaqus_reader *reader, const abaqus_scope **scope);
// Scans a field that is a number or a set's name.
void mesh_abaqus_scan_members(abaqus_reader *reader, abaqus_target target);

// These read one card's data: *NSET or *ELSET, and *SURFACE as a set of vertices.
void mesh_abaqus_read_set(abaqus_reader *reader, const abaqus_card *card);
void mesh_abaqus_read_surface(abaqus_reader *reader, const abaqus_card *card);
void mesh_abaqus_name_surfaces(abaqus_reader *reader); // once all cards are read

// Takes the thickness from a *SOLID SECTION, *SHELL SECTION or *MEMBRANE SECTION.
void mesh_abaqus_read_section(abaqus_reader *reader, const abaqus_card *card);
// Once all cards are read, settles the thickness, and whether the mesh is in plane stress.
void mesh_abaqus_settle_sections(abaqus_reader *reader);

#endif

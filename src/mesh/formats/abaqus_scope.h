// An Abaqus instance, or the model outside all instances: each has its own numbers and set names.
#ifndef MESH_ABAQUS_SCOPE_H
#define MESH_ABAQUS_SCOPE_H

#include "mesh/formats/abaqus_deck.h"

typedef struct {
    mesh_word name; // empty for the model
    mesh_numbering nodes, elements;
} abaqus_scope;

typedef struct {
    mesh_builder *builder;
    mesh_scanner *in;
    abaqus_scope *scopes; // the model's, then the instances'
    int scope_count;
    abaqus_scope *scope; // the one being read
    mesh_list shells;    // of bool: whether each cell is one
    mesh_list surfaces;
    int redefinitions; // of nodes and elements, that changed them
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

#endif

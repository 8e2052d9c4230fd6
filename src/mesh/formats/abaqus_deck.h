// The syntax of Abaqus and CalculiX input: cards of a keyword line and its lines of data.
#ifndef MESH_ABAQUS_DECK_H
#define MESH_ABAQUS_DECK_H

#include "mesh/builder.h"

// An included file splits a card into several with the same keyword line.
typedef struct {
    mesh_word keyword, parameters;
    mesh_scanner heading; // at the keyword line, for errors
    mesh_scanner data;
} abaqus_card;

// Appends the cards of the scanner's file and of those that it includes.
void mesh_abaqus_read_deck(mesh_builder *builder, mesh_list *cards);

// These three ignore letter case and spaces, and take abbreviations. `name` is in lower case, and
// has no spaces.
bool mesh_abaqus_spells(mesh_word word, const char *name);
bool mesh_abaqus_card_is(const abaqus_card *card, const char *name);
// The value, which is empty for a flag. Its text is NULL if the parameter is absent.
mesh_word mesh_abaqus_parameter(const abaqus_card *card, const char *name);

// Passes the comma after a field, and tells whether another field follows on the line.
bool mesh_abaqus_next_field(mesh_scanner *in);
bool mesh_abaqus_at_blank_field(mesh_scanner *in);
mesh_word mesh_abaqus_scan_field(mesh_scanner *in); // with its spaces and quotes
// Scans up to `most` numbers, of which blank and missing ones are 0.
void mesh_abaqus_scan_reals(mesh_scanner *in, double *values, int most);

typedef struct {
    // Its count of nodes is 0 where the line must tell. A beam's line may have one more, which only
    // orients it.
    mesh_shape shape;
    bool is_shell; // or a membrane: its faces are its two sides
    bool is_plane_stress;
} abaqus_type;

// The type of an *ELEMENT card.
abaqus_type mesh_abaqus_type(mesh_builder *builder, const abaqus_card *card);

#endif

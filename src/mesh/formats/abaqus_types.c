// Abaqus element types: a prefix, a digit or two that usually count the nodes, and options.
#include "mesh/formats/abaqus_deck.h"

#include "mesh/decimal.h"

static const char solids[] = "C3D DC3D DCC3D AC3D F3D Q3D EMC3D";
static const char planes[] = "CPS CPE CPEG DC2D DCC2D AC2D EMC2D";
static const char shells[] = "S STRI DS M3D SFM3D R3D";
static const char beams[] = "B2 B3 PIPE2 PIPE3"; // then a 2 if they have three nodes
static const char lines[] = "T2D T3D ELBOW R2D RB2D RB3D DC1D DCC1D AC1D CONN2D CONN3D SPRING "
                            "DASHPOT GAP DGAP JOINTC ITSUNI ITSCYL MASS ROTARYI HEATCAP DCOUP";

// What follows the longest of `prefixes` that starts `type`, or NULL.
static const char *after_prefix(const char *type, const char *prefixes) {
    const mesh_word word = mesh_word_of(type);
    size_t longest = 0;
    for (mesh_word rest = mesh_word_of(prefixes); rest.length;) {
        const mesh_word prefix = mesh_split(&rest, ' ');
        if (prefix.length > longest && prefix.length <= word.length &&
            mesh_same_words((mesh_word){type, prefix.length}, prefix)) {
            longest = prefix.length;
        }
    }
    return longest ? type + longest : NULL;
}

static mesh_family solid_with(int nodes) {
    if (nodes == 4 || nodes == 10) {
        return MESH_TETRAHEDRON;
    }
    if (nodes == 6 || nodes == 15) {
        return MESH_WEDGE;
    }
    return nodes == 5 || nodes == 13 ? MESH_PYRAMID : MESH_HEXAHEDRON;
}

static const char *without_spaces(mesh_builder *builder, mesh_word word) {
    char *text = mesh_scratch(builder, word.length + 1);
    for (size_t i = 0, length = 0; text && i < word.length; i++) {
        if (!mesh_is_space(word.text[i])) {
            text[length++] = word.text[i];
        }
    }
    return text ? text : "";
}

// CAX, CGAX, DCAX, SAX, MAX, RAX and all their kin, and no other type, have these letters.
static bool is_axisymmetric(const char *type) {
    while (*type && !(mesh_lower(type[0]) == 'a' && mesh_lower(type[1]) == 'x')) {
        type++;
    }
    return *type;
}

// A line's nodes run from one end to the other, with any middle one between them.
static mesh_shape line_shape(mesh_scanner *in, const char *type) {
    const char *beam = after_prefix(type, beams);
    if (beam) {
        return (mesh_shape){MESH_CHAIN, *beam == '2' ? 3 : 2, type, MESH_AS_ABAQUS};
    }
    if (after_prefix(type, "FRAME")) {
        return (mesh_shape){MESH_CHAIN, 2, type, MESH_AS_ABAQUS};
    }
    if (!after_prefix(type, lines) && !mesh_word_is(mesh_word_of(type), "D")) {
        mesh_fail(in, "the element type \"%s\" is not supported",
                  mesh_quote(mesh_word_of(type)).text);
    }
    return (mesh_shape){MESH_CHAIN, 0, type, MESH_AS_ABAQUS};
}

abaqus_type mesh_abaqus_type(mesh_builder *builder, const abaqus_card *card) {
    const char *type = without_spaces(builder, mesh_abaqus_parameter(card, "type"));
    if (is_axisymmetric(type)) {
        mesh_fail(&builder->in,
                  "axisymmetric elements (%s) are not supported: mesh the revolved body",
                  mesh_quote(mesh_word_of(type)).text);
    }
    const char *solid = after_prefix(type, solids), *shell = after_prefix(type, shells);
    if (solid && mesh_is_digit(solid[0])) {
        const int first = solid[0] - '0';
        const int nodes = mesh_is_digit(solid[1]) ? 10 * first + solid[1] - '0' : first;
        return (abaqus_type){{solid_with(nodes), nodes, type, MESH_AS_ABAQUS}, false, false};
    }
    const char *face = shell ? shell : after_prefix(type, planes);
    if (face && face[0] >= '3' && face[0] <= '9') {
        const bool is_triangle = face[0] == '3' || face[0] == '6';
        return (abaqus_type){
            {is_triangle ? MESH_TRIANGLE : MESH_QUADRILATERAL, face[0] - '0', type, MESH_AS_ABAQUS},
            shell != NULL,
            after_prefix(type, "CPS") != NULL};
    }
    return (abaqus_type){line_shape(&builder->in, type), false, false};
}

#include "mesh/formats/vtu_outline.h"

#include "mesh/formats/vtk_cells.h"

#include <expat.h>

enum { IN_POINTS, IN_CELLS, IN_POINT_DATA, IN_CELL_DATA, ELSEWHERE };
enum { PIECE_DEPTH = 3, SECTION_DEPTH, ARRAY_DEPTH, DEEPEST = 32 };

typedef struct {
    mesh_builder *builder;
    mesh_scanner *in;
    vtu_outline outline;
    XML_Parser parser;
    int depth, section;
    vtu_array *open_array; // whose text is being passed
} xml_reader;

static const char *position(const xml_reader *reader) {
    const XML_Index index = XML_GetCurrentByteIndex(reader->parser);
    return reader->outline.whole.at + (index > 0 ? index : 0);
}

static mesh_word attribute(const XML_Char **attributes, const char *name, const char *otherwise) {
    for (; *attributes; attributes += 2) {
        if (mesh_word_is(mesh_word_of(attributes[0]), name)) {
            return mesh_trim(mesh_word_of(attributes[1]));
        }
    }
    return mesh_word_of(otherwise);
}

static int64_t count_in(xml_reader *reader, const XML_Char **attributes, const char *name,
                        const char *otherwise, int64_t limit) {
    const mesh_word word = attribute(attributes, name, otherwise);
    mesh_error error = {0};
    mesh_scanner text = {
        .error = &error, .path = "", .at = word.text, .end = word.text + word.length};
    const int64_t count = mesh_scan_integer(&text);
    if (error.failed || mesh_has_more(&text) || count < 0) {
        mesh_fail(reader->in, "%s is \"%s\", not a count", name, mesh_quote(word).text);
    } else if (count > limit) {
        mesh_fail(reader->in, "%s of %lld is past the limit of %lld", name, (long long)count,
                  (long long)limit);
    }
    return mesh_ok(reader->in) ? count : 0;
}

static void start_file(xml_reader *reader, mesh_word tag, const XML_Char **attributes) {
    const mesh_word type = attribute(attributes, "type", "");
    const mesh_word compressor = attribute(attributes, "compressor", "");
    if (!mesh_word_is(tag, "VTKFile")) {
        mesh_fail(reader->in, "expected a VTKFile, found %s", mesh_quote(tag).text);
    } else if (!mesh_word_is(type, "UnstructuredGrid")) {
        mesh_fail(reader->in,
                  "VTK's XML format \"%s\" is not read: save it as one unstructured grid (.vtu)",
                  mesh_quote(type).text);
    } else if (compressor.length && !mesh_word_is(compressor, "vtkZLibDataCompressor")) {
        mesh_fail(reader->in, "%s is not supported: save with zlib or without compression",
                  mesh_quote(compressor).text);
    }
    const bool wide = mesh_word_is(attribute(attributes, "header_type", ""), "UInt64");
    reader->outline.layout = (mesh_vtu_layout){
        .header_type = {MESH_UNSIGNED, wide ? 8 : 4},
        .big_endian = mesh_word_is(attribute(attributes, "byte_order", ""), "BigEndian"),
        .compressed = compressor.length > 0};
}

static void start_piece(xml_reader *reader, const XML_Char **attributes) {
    vtu_piece *piece = mesh_add_item(reader->builder, &reader->outline.pieces, sizeof *piece);
    reader->open_array = NULL;
    if (piece) {
        *piece = (vtu_piece){.tag = reader->in->blamed};
        piece->point_count =
            (int)count_in(reader, attributes, "NumberOfPoints", "", CONDENSE_MESH_MAX_VERTICES);
        piece->cell_count =
            (int)count_in(reader, attributes, "NumberOfCells", "", CONDENSE_MESH_MAX_ELEMENTS);
    }
}

// Returns the array's place in the piece, or NULL if it is not needed.
static vtu_array *choose_array(xml_reader *reader, const XML_Char **attributes) {
    static const char *const names[] = {
        [VTU_CONNECTIVITY] = "connectivity", [VTU_OFFSETS] = "offsets", [VTU_TYPES] = "types"};
    vtu_array *arrays =
        ((vtu_piece *)reader->outline.pieces.items)[reader->outline.pieces.count - 1].arrays;
    const mesh_word name = attribute(attributes, "Name", "");
    const mesh_word components = attribute(attributes, "NumberOfComponents", "");
    if (reader->section == IN_POINTS) {
        if (!mesh_word_is(components, "3")) {
            mesh_fail(reader->in, "points must have 3 components");
        }
        return arrays + VTU_POINTS;
    }
    if (reader->section == IN_CELLS) {
        for (int role = VTU_CONNECTIVITY; role <= VTU_TYPES; role++) {
            if (mesh_word_is(name, names[role])) {
                return arrays + role;
            }
        }
        return NULL;
    }
    vtu_array *labels =
        arrays + (reader->section == IN_CELL_DATA ? VTU_CELL_LABELS : VTU_POINT_LABELS);
    const int rank = mesh_vtk_label_rank(name, reader->section == IN_CELL_DATA);
    if (rank <= labels->rank || (components.length && !mesh_word_is(components, "1"))) {
        return NULL;
    }
    labels->rank = rank;
    return labels;
}

static void start_array(xml_reader *reader, const XML_Char **attributes) {
    vtu_array *array = reader->open_array = choose_array(reader, attributes);
    if (!array) {
        return;
    }
    *array = (vtu_array){.tag = reader->in->blamed, .rank = array->rank};
    array->type = mesh_vtk_number_type(reader->in, attribute(attributes, "type", ""));
    const mesh_word format = attribute(attributes, "format", "ascii");
    if (mesh_word_is(format, "appended")) {
        array->format = VTU_APPENDED;
        array->offset = count_in(reader, attributes, "offset", "", INT64_MAX);
    } else if (mesh_word_is(format, "binary")) {
        array->format = VTU_AS_BASE64;
    } else if (!mesh_word_is(format, "ascii")) {
        mesh_fail(reader->in, "the array format \"%s\" is unknown", mesh_quote(format).text);
    }
}

static void XMLCALL start_element(void *data, const XML_Char *name, const XML_Char **attributes) {
    static const char *const sections[] = {"Points", "Cells", "PointData", "CellData"};
    xml_reader *reader = data;
    const mesh_word tag = mesh_word_of(name);
    reader->in->blamed = position(reader);
    if (++reader->depth == 1) {
        start_file(reader, tag, attributes);
    } else if (reader->depth > DEEPEST) {
        mesh_fail(reader->in, "the XML is nested past the limit of %d", DEEPEST);
    } else if (mesh_word_is(tag, "AppendedData")) {
        reader->outline.appended = position(reader) + XML_GetCurrentByteCount(reader->parser);
        reader->outline.appended_base64 =
            !mesh_word_is(attribute(attributes, "encoding", ""), "raw");
    } else if (reader->depth == PIECE_DEPTH && mesh_word_is(tag, "Piece")) {
        start_piece(reader, attributes);
    } else if (reader->depth == SECTION_DEPTH) {
        reader->section = 0;
        while (reader->section < ELSEWHERE && !mesh_word_is(tag, sections[reader->section])) {
            reader->section++;
        }
    } else if (reader->depth == ARRAY_DEPTH && reader->section != ELSEWHERE &&
               reader->outline.pieces.count && mesh_word_is(tag, "DataArray")) {
        start_array(reader, attributes);
    }
    // Appended data need not be XML.
    if (reader->outline.appended || !mesh_ok(reader->in)) {
        XML_StopParser(reader->parser, XML_FALSE);
    }
}

static void XMLCALL end_element(void *data, const XML_Char *name) {
    xml_reader *reader = data;
    (void)name;
    if (reader->depth-- == ARRAY_DEPTH) {
        reader->open_array = NULL;
    }
}

static void XMLCALL pass_text(void *data, const XML_Char *text, int length) {
    xml_reader *reader = data;
    vtu_array *array = reader->open_array;
    if (array && reader->depth == ARRAY_DEPTH && mesh_trim((mesh_word){text, length}).length) {
        array->text = array->text ? array->text : position(reader);
        array->text_end = position(reader) + XML_GetCurrentByteCount(reader->parser);
    }
}

// Entities would put text where it does not stand in the file.
static void XMLCALL refuse_doctype(void *data, const XML_Char *name, const XML_Char *system,
                                   const XML_Char *public, int has_subset) {
    xml_reader *reader = data;
    (void)name, (void)system, (void)public;
    if (has_subset) {
        reader->in->blamed = position(reader);
        mesh_fail(reader->in, "a DOCTYPE with declarations is not supported");
        XML_StopParser(reader->parser, XML_FALSE);
    }
}

static void parse_xml(xml_reader *reader) {
    enum { CHUNK = 1 << 20 };
    // All that matters is ASCII, and any bytes are valid in this encoding. The declared one may be
    // out of date: UTF-16 has been converted by now.
    XML_Parser parser = reader->parser = XML_ParserCreate("ISO-8859-1");
    if (!mesh_check_memory(reader->in, parser)) {
        return;
    }
    XML_SetUserData(parser, reader);
    XML_SetElementHandler(parser, start_element, end_element);
    XML_SetCharacterDataHandler(parser, pass_text);
    XML_SetStartDoctypeDeclHandler(parser, refuse_doctype);
    bool going = true;
    for (const char *at = reader->outline.whole.at, *end = reader->outline.whole.end;
         going && at < end;) {
        const int size = end - at < CHUNK ? (int)(end - at) : CHUNK;
        going = XML_Parse(parser, at, size, at + size == end) == XML_STATUS_OK;
        at += size;
    }
    if (!going && !reader->outline.appended) {
        reader->in->blamed = position(reader);
        mesh_fail(reader->in, "the XML cannot be read: %s",
                  XML_ErrorString(XML_GetErrorCode(parser)));
    }
    XML_ParserFree(parser);
}

vtu_outline mesh_vtu_outline(mesh_builder *builder) {
    mesh_seek_word(&builder->in);
    xml_reader reader = {
        .builder = builder, .in = &builder->in, .outline.whole = builder->in, .section = ELSEWHERE};
    parse_xml(&reader);
    return reader.outline;
}

#include "mesh/recognition.h"

#include "mesh/formats/formats.h"

#include <string.h>

enum { EARLY_BYTES = 1 << 16 };

// These two are told by numbers, not by text.
enum { BINARY_MEDIT, STL };

// The first that fits counts.
static const mesh_format formats[] = {
    [BINARY_MEDIT] = {mesh_read_medit_binary, "binary Medit", ".meshb", NULL, NULL},
    [STL] = {mesh_read_stl, "STL", ".stl", "solid", "facet "},
    {NULL, "gzip (unpack it first)", ".gz|.tgz", "\x1F\x8B", NULL},
    {NULL, "zip (unpack it first)", ".zip", "PK\3\4", NULL},
    {NULL, "bzip2 (unpack it first)", ".bz2", "BZh", NULL},
    {NULL, "xz (unpack it first)", ".xz", "\3757zXZ", NULL},
    {NULL, "Zstandard (unpack it first)", ".zst", "\x28\xB5\x2F\xFD", NULL},
    {NULL, "7-Zip (unpack it first)", ".7z", "7z\xBC\xAF", NULL},
    {NULL, "HDF5 (MED, CGNS, Exodus II, VTKHDF)", ".h5|.hdf5|.med|.cgns|.vtkhdf", "\x89HDF", NULL},
    {NULL, "NetCDF (Exodus II)", ".e|.exo|.ex2|.nc", "CDF\1|CDF\2|CDF\5", NULL},
    {NULL, "Git LFS pointer (run \"git lfs pull\")", "", "version https://git-lfs", NULL},
    {mesh_read_vtk, "legacy VTK", ".vtk", NULL, "# vtk DataFile"},
    {mesh_read_vtu, "VTU", ".vtu", "<", "<VTKFile"},
    {mesh_read_gmsh, "Gmsh", ".msh|.msh1|.msh2|.msh4", "$", "$MeshFormat |$NOD |$NOE "},
    {mesh_read_medit, "Medit", ".mesh", "MeshVersionFormatted", NULL},
    {mesh_read_tetgen, "TetGen", ".node|.ele", NULL, NULL},
    {NULL, "LS-DYNA", ".k|.key|.dyn", "*|$", "*KEYWORD|*ELEMENT_"},
    {NULL, "Vega", ".veg", "*VERTICES ", NULL},
    {mesh_read_abaqus, "Abaqus", ".inp", "*", "*NODE|*ELEMENT|*HEADING|*INCLUDE|*PART"},
    {mesh_read_obj, "OBJ", ".obj", "v |vn |vt |o |g |s |mtllib |usemtl ", "v "},
    {NULL, "XDMF", ".xdmf|.xmf", "<", "<Xdmf"},
    {NULL, "DOLFIN XML", "", "<", "<dolfin"},
    {NULL, "FEBio", ".feb", "<", "<febio_spec"},
    {NULL, "HTML (a web page)", ".html", "<", "<html|<!DOCTYPE html"},
    {NULL, "MFEM", "", "MFEM ", NULL},
    {NULL, "Fluent", ".cas", "(0 |(1 |(2 |(4 |(10 ", NULL},
    {NULL, "Netgen", ".vol", "mesh3d ", NULL},
    {mesh_read_ply, "PLY", ".ply", "ply ", NULL},
    {NULL, "OFF", ".off", "OFF |COFF |NOFF ", NULL},
    {NULL, "STEP", ".step|.stp", "ISO-10303-21", NULL},
    {NULL, "IGES", ".iges|.igs", NULL, NULL},
    {NULL, "Open CASCADE BRep", ".brep", "DBRep_|CASCADE Topology", NULL},
    {NULL, "Gmsh geometry", ".geo", NULL, "SetFactory(|Point("},
    {NULL, "TetGen or Triangle geometry", ".poly|.smesh", NULL, NULL},
    {NULL, "I-DEAS universal (UNV)", ".unv", "-1 ", NULL},
    {NULL, "Gambit neutral", ".neu", NULL, "** GAMBIT"},
    {NULL, "SU2", ".su2", NULL, "NDIME="},
    {NULL, "Ansys", ".cdb", NULL, "/PREP7|NBLOCK,"},
    {NULL, "Nastran", ".bdf|.nas|.fem", NULL, "BEGIN BULK|GRID |GRID*|GRID,"}};

static bool starts_with(const char *at, const char *end, mesh_word start) {
    if ((size_t)(end - at) < start.length) {
        return false;
    }
    for (size_t i = 0; i < start.length; i++) {
        if (start.text[i] == ' ' ? !mesh_is_space(at[i])
                                 : mesh_lower(at[i]) != mesh_lower(start.text[i])) {
            return false;
        }
    }
    return true;
}

static bool starts_with_any(const char *at, const char *end, const char *alternatives) {
    for (mesh_word rest = mesh_word_of(alternatives); rest.length;) {
        if (starts_with(at, end, mesh_split(&rest, '|'))) {
            return true;
        }
    }
    return false;
}

static bool has_early_line(const mesh_scanner *in, const char *alternatives) {
    bool at_start = true;
    for (const char *at = in->at; at < in->end && at - in->at < EARLY_BYTES; at++) {
        if (at_start && starts_with_any(at, in->end, alternatives)) {
            return true;
        }
        at_start = mesh_is_line_end(*at) || *at == '>' || (at_start && mesh_is_space(*at));
    }
    return false;
}

static uint32_t number_at(mesh_scanner in, int offset, bool big_endian) {
    in.at += offset;
    in.binary = true;
    in.big_endian = big_endian;
    return in.end - in.at < 4 ? 0 : (uint32_t)mesh_scan_typed_integer(&in, MESH_INT32);
}

const mesh_format *mesh_format_of_content(const mesh_scanner *in) {
    // Medit starts with the number 1. STL has a title and a count, then 50 bytes a triangle.
    const int64_t size = in->end - in->at;
    if (number_at(*in, 0, false) == 1 || number_at(*in, 0, true) == 1) {
        return formats + BINARY_MEDIT;
    }
    if (size > 84 && size == 84 + 50 * (int64_t)number_at(*in, 80, false)) {
        return formats + STL;
    }
    mesh_scanner first = *in;
    first.comment = '#';
    mesh_seek_word(&first);
    for (const mesh_format *format = formats; format < formats + MESH_COUNT_OF(formats); format++) {
        if ((format->first || format->early) &&
            (!format->first || starts_with_any(first.at, in->end, format->first)) &&
            (!format->early || has_early_line(in, format->early))) {
            return format;
        }
    }
    return NULL;
}

const mesh_format *mesh_format_of_path(const char *path) {
    const char *extension = strrchr(path, '.');
    for (size_t k = 0; extension && k < MESH_COUNT_OF(formats); k++) {
        for (mesh_word rest = mesh_word_of(formats[k].extensions); rest.length;) {
            if (mesh_word_is(mesh_split(&rest, '|'), extension)) {
                return formats + k;
            }
        }
    }
    return NULL;
}

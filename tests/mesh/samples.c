#include "mesh/suites.h"

#define POINTS "0 0 0\n1.5 0 0\n0 1 0\n0 0 1\n1 1 1\n"
#define NUMBERED_POINTS "5\n1 0 0 0\n2 1.5 0 0\n3 0 1 0\n4 0 0 1\n5 1 1 1\n"
#define FIRST_ELEMENTS "$ELM\n3\n1 2 7 9 3 1 2 3\n2 4 1 9 4 1 2 3 4\n3 4 2 9 4 2 3 4 5\n$ENDELM\n"

const sample_file samples[SAMPLE_COUNT] = {
    {"old.msh", "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Comments\n$Nodes\n$EndComments\n"
                "$Nodes\n5\n10 0 0 0\n20 1.5 0 0\n7 0 1 0\n40 0 0 1\n999 1 1 1\n$EndNodes\n"
                "$Elements\n3\n1 2 2 7 1 10 20 7\n2 4 2 1 1 10 20 7 40\n3 4 1 2 20 7 40 999\n"
                "$EndElements\n"},
    {"first.msh", "$NOD\n" NUMBERED_POINTS "$ENDNOD\n" FIRST_ELEMENTS},
    {"noe.msh", "$NOE\n" NUMBERED_POINTS "$ENDNOE\n" FIRST_ELEMENTS},
    {"fourth.msh",
     "$MeshFormat\n4 0 8\n$EndMeshFormat\n$Nodes\n1 5\n1 3 0 " NUMBERED_POINTS "$EndNodes\n"
     "$Elements\n3 3\n5 2 2 1\n1 1 2 3\n1 3 4 1\n2 1 2 3 4\n2 3 4 1\n3 2 3 4 5\n$EndElements\n"
     "$Entities\n1 0 1 2\n1 0 0 0 0 0 0 0\n5 0 0 0 1 1 0 1 7 0\n1 0 0 0 1 1 1 1 1 0\n"
     "2 0 0 0 1 1 1 1 2 0\n$EndEntities\n"},
    {"blocks.msh",
     "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n"
     "$PhysicalNames\n2\n2 7 \"the base\"\n3 1 \"soft\"\n$EndPhysicalNames\n"
     "$Entities\n1 0 1 2\n1 0 0 0 0\n1 0 0 0 1 1 0 1 7 0\n1 0 0 0 1 1 1 1 1 1 -1\n"
     "2 0 0 0 1 1 1 1 2 0\n$EndEntities\n"
     "$Nodes\n3 5 1 5\n0 1 0 0\n3 1 0 5\n1\n2\n3\n4\n5\n" POINTS "3 2 0 0\n$EndNodes\n"
     "$Elements\n3 3 1 3\n2 1 2 1\n1 1 2 3\n3 1 4 1\n2 1 2 3 4\n3 2 4 1\n3 2 3 4 "
     "5\n$EndElements\n"},
    {"pair.node", "# points\n5 3 1 1\n0 0 0 0 0.5 7\n1 1.5 0 0 0.5 7 # marked\n2 0 1 0 0.5 7\n"
                  "3 0 0 1 0.5 0\n4 1 1 1 0.5 0\n"},
    {"pair.mesh",
     "MeshVersionFormatted 2\nDimension\n3\n# points\nVertices\n5\n0 0 0 0\n1.5 0 0 0\n"
     "0 1 0 0\n0 0 1 0\n1 1 1 0\nCorners\n1\n1\nTriangles\n1\n1 2 3 7\n"
     "Tetrahedra\n2\n1 2 3 4 1\n2 3 4 5 2\nHexahedra\n0\nEnd\n"},
    {"old.vtk", "# vtk DataFile Version 3.0\ntitle\nASCII\nDATASET UNSTRUCTURED_GRID\n"
                "FIELD FieldData 2\nTIME 1 1 double\n0.5\nCYCLE 1 1 int\n3\n"
                "POINTS 5 float\n" POINTS "CELLS 3 14\n3 0 1 2\n4 0 1 2 3\n4 1 2 3 4\n"
                "CELL_TYPES 3\n5 10 10\nPOINT_DATA 5\nVECTORS u double\n" POINTS
                "CELL_DATA 3\nSCALARS heat float\nLOOKUP_TABLE default\nnan 1 2\n"
                "SCALARS mat_id int 1\nLOOKUP_TABLE default\n7 1 2\n"},
    {"new.vtk", "# vtk DataFile Version 5.1\ntitle\nASCII\nDATASET UNSTRUCTURED_GRID\n"
                "POINTS 5 double\n" POINTS "METADATA\nINFORMATION 0\n\n"
                "CELLS 4 11\nOFFSETS vtktypeint64\n0 3 7 11\n"
                "CONNECTIVITY vtktypeint64\n0 1 2 0 1 2 3 1 2 3 4\nCELL_TYPES 3\n5 10 10\n"
                "CELL_DATA 3\nFIELD FieldData 1\nMaterialIds 1 3 double\n7.0 1.0 2.0\n"},
    {"pair.vtu", "<?xml version='1.0' encoding='UTF-16'?>\n<!-- two tets -->\n<VTKFile "
                 "type='UnstructuredGrid'>\n"
                 "<UnstructuredGrid><Piece NumberOfPoints='5' NumberOfCells='3'>\n"
                 "<CellData><DataArray type='Int32' Name='region'>7 1 2</DataArray></CellData>\n"
                 "<Points><DataArray type='Float32' NumberOfComponents='3' format='ascii'>\n" POINTS
                 "<InformationKey><Value>9</Value></InformationKey></DataArray></Points>\n<Cells>\n"
                 "<DataArray type='Int32' Name='connectivity'>0 1 2 0 1 2 3 1 2 3 4</DataArray>\n"
                 "<DataArray type='Int32' Name='offsets'>3 7 11</DataArray>\n"
                 "<DataArray type='UInt8' Name='types'>5 10 10</DataArray>\n"
                 "</Cells></Piece></UnstructuredGrid></VTKFile>\n"},
    {"pair.inp",
     "*Heading\na * b\n*Element, type=C3D4H,\n elset=\"soft, inner\"\n1, 10, 20, 30, 40\n"
     "*ELEMENT,TYPE=c3d4,ELSET=hard\n2, 20, 30,\n** a comment\n40, 50\n"
     "*Node\n10, 0., 0., 0.\n20, 1.5D0\n30, , 1.\n** more\n40, 0, 0, 1, 0, 0, 1\n"
     "50, 1, 1, 1,\n*Nset, nset=base, generate\n10, 30, 10\n*Node Print\nU\n"}};

const sample_file other_samples[OTHER_SAMPLE_COUNT] = {
    {"mixed.inp", "*NODE\n1,0,0,0\n2,1,0,0\n3,1,1,0\n4,0,1,0\n5,0,0,1\n6,1,0,1\n7,1,1,1\n8,0,1,1\n"
                  "9,2,0,0\n10,2,0,1\n11,1,0,2\n12,1.5,0,1\n13,1.5,.5,1\n14,1,.5,1\n15,1,0,1.5\n"
                  "16,1.5,0,1.5\n17,1,.5,1.5\n*ELEMENT,TYPE=C3D8\n1,1,2,3,4,5,6,7,8\n"
                  "*ELEMENT,TYPE=C3D6\n2,2,9,3,6,10,7\n"
                  "*ELEMENT,TYPE=C3D10\n3,6,10,7,11,12,13,14,15,16,17\n"
                  "*SURFACE,NAME=floor\n1,S1\n2,S1\n*NSET,NSET=middle\n17\n"},
    {"square.obj", "v 0 0 0\nv 1 0 0\nv 1 0 1\nv 0 0 1\nvt 0 0\nvt .5 0 0\nvt .5 .25\nvt 0 .25\n"
                   "vn 0 -1 0\nf 1/1/1 2/2/1 3/-2/1 4/4/1\n"},
    {"square.ply", "ply\nformat ascii 1.0\ncomment a square\nelement vertex 4\nproperty float x\n"
                   "property uchar red\nproperty float y\nproperty float z\nproperty float s\n"
                   "property float t\nelement face 1\nproperty list uchar int vertex_indices\n"
                   "element edge 1\nproperty list int int ends\nend_header\n0 9 0 0 0 0\n"
                   "1 9 0 0 .5 0\n1 9 0 1 .5 .25\n0 9 0 1 0 .25\n4 0 1 2 3\n2 0 1\n"},
    {"square.stl",
     "solid one half\nfacet normal nan nan nan\nouter loop\nvertex 0 0 0\nvertex 1 0 0\n"
     "vertex 1 0 1\nendloop\nendfacet\nendsolid one half\nSOLID\nFACET NORMAL 0 0 0\n"
     "OUTER LOOP\nVERTEX -0 0 0\nVERTEX 1e0 0 1\nVERTEX 0 0 1\nENDLOOP\nENDFACET\nENDSOLID"}};

void write_companions(void) { write_text("pair.ele", "2 4 1\n0 0 1 2 3 1\n1 1 2 3 4 2.0\n"); }

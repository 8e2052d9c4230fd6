// Half a pneumatic finger, cut along y = 0, in millimetres: five chambers on a thick sole, joined
// by a duct. To mesh it: gmsh -3 finger.geo
SetFactory("OpenCASCADE");

chambers = 5;
pitch = 10;
gap = 3;   // between two chambers
wall = 1.5;
width = 7; // of the half
height = 13;
sole = 3;
duct = 1.5;
length = chambers * pitch - gap;

Box(1) = {0, 0, 0, length, width, sole + duct + wall};
Box(2) = {wall, 0, sole, length - 2 * wall, duct, duct};
For i In {0 : chambers - 1}
  Box(10 + i) = {i * pitch, 0, 0, pitch - gap, width, height};
  Box(30 + i) = {i * pitch + wall, 0, sole, pitch - gap - 2 * wall, width - wall, height - sole - wall};
EndFor
BooleanUnion(50) = {Volume{1}; Delete;}{Volume{10 : 9 + chambers}; Delete;};
BooleanUnion(51) = {Volume{2}; Delete;}{Volume{30 : 29 + chambers}; Delete;};
BooleanDifference(52) = {Volume{50}; Delete;}{Volume{51}; Delete;};
Physical Volume("silicone") = {52};

e = 0.01;
cavity[] = Surface In BoundingBox {wall - e, -e, sole - e, length - wall + e, width - wall + e, height - wall + e};
cavity[] -= Surface In BoundingBox {-e, -e, -e, length + e, e, height + e};
Physical Surface("cavity") = {cavity[]};

Mesh.MeshSizeMin = 3.5;
Mesh.MeshSizeMax = 3.5;

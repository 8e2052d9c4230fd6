// A rubber ring, 13 cm across, in metres. To mesh it: gmsh -3 ring.geo
SetFactory("OpenCASCADE");

Torus(1) = {0, 0, 0, 0.05, 0.014};
Physical Volume("body") = {1};

Mesh.MeshSizeMax = 0.0085;

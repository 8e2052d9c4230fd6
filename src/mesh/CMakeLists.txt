find_package(EXPAT)
find_package(ZLIB)
if(NOT EXPAT_FOUND OR NOT ZLIB_FOUND)
  message(FATAL_ERROR "The mesh library needs Expat and zlib (Debian: libexpat1-dev zlib1g-dev)")
endif()

condense_library(mesh
  SOURCES arrays.c boundary.c builder.c builder_cells.c collapse.c decimal.c details.c errors.c
          faces.c facets.c file.c grid.c labels.c lifetime.c list.c measure.c mesh.c middles.c
          node_orders.c numbering.c order.c polygon.c precision.c read.c recognition.c repeats.c
          ring_map.c scanner.c set_members.c sets.c survey.c topology.c
          formats/abaqus.c formats/abaqus_deck.c formats/abaqus_elements.c
          formats/abaqus_sections.c formats/abaqus_sets.c formats/abaqus_surfaces.c
          formats/abaqus_types.c formats/gmsh.c formats/gmsh_blocks.c formats/gmsh_fields.c
          formats/medit.c formats/obj.c formats/ply.c formats/stl.c formats/tetgen.c formats/vtk.c
          formats/vtk_attributes.c formats/vtk_cells.c formats/vtu.c formats/vtu_data.c
          formats/vtu_outline.c
  LINK EXPAT::EXPAT ZLIB::ZLIB m)

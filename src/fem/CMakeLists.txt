condense_library(fem
  SOURCES attach.c checks.c edit.c handle.c install.c links.c material.c
          measure.c memory.c obstacle.c obstacle_contacts.c part.c registry.c shape.c solid.c
          vertices.c
          shell/plate.c shell/shape.c shell/sheet.c
  KERNELS shell/bending_kernels.c shell/membrane_kernels.c
          link_kernels.c solid_kernels.c
  LINK m)

target_link_libraries(condense_fem_static PUBLIC condense_solver_static)
target_link_libraries(condense_fem_shared PUBLIC condense_solver_shared)

condense_library(fem
  SOURCES attach.c checks.c edit.c feed.c follower.c form.c geometry.c handle.c hourglass.c install.c links.c
          material.c measure.c memory.c new_solid.c obstacle.c obstacle_contacts.c part.c pressure.c
          registry.c rule.c shares.c solid.c stress.c vertices.c
          constant.c gradient.c shell/gradient.c
          shell/measure.c shell/plate.c shell/shape.c shell/sheet.c shell/terms.c shell/ties.c
  KERNELS link_kernels.c mean_gradient_kernels.c point_kernels.c pressure_kernels.c
          quadrature_kernels.c simplex_kernels.c
          shell/bending_kernels.c shell/membrane_kernels.c
  LINK m)

target_link_libraries(condense_fem_static PUBLIC condense_solver_static)
target_link_libraries(condense_fem_shared PUBLIC condense_solver_shared)

condense_library(collision
  SOURCES advance.c approach.c closest.c contacts.c errors.c exchange.c geometry.c handle.c
          headway.c input.c linear.c list.c obstacles.c patches.c phases.c planes.c search.c shares.c
          start.c tangles.c trace.c tree.c
  KERNELS bounds_kernels.c patch_kernels.c path_kernels.c
  LINK m)

target_link_libraries(condense_collision_static PUBLIC condense_solver_static)
target_link_libraries(condense_collision_shared PUBLIC condense_solver_shared)

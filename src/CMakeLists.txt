include(cmake/dependencies.cmake)

# The solver. Each layer includes only those listed after it.
condense_library(solver
  SOURCES
    api/checks.c api/edit.c api/experimental.c api/handle.c api/solve.c
    methods/accuracy.c methods/descent.c methods/engine.c methods/forecast.c methods/hot_spot.c
    methods/integrator.c methods/lbfgs.c methods/leap.c methods/line_search.c methods/newton.c
    methods/saddle.c methods/search.c methods/start.c methods/statics.c methods/stopping.c
    methods/subspace_methods.c
    basis/basis.c basis/explicit.c basis/implicit.c basis/patch.c basis/policy.c basis/repair.c
    basis/subspace.c
    model/check.c model/colouring.c model/energy.c model/excerpt.c model/held.c model/hessian.c
    model/layout.c model/model.c model/numbering.c model/strain.c model/sweep.c model/term.c
    model/balance.c model/transfer.c model/update.c
    linalg/blas.c linalg/blas_memory.c linalg/openmp.c
    linalg/block.c linalg/branches.c linalg/cholesky.c linalg/factor.c linalg/foreign.c
    linalg/form_doubles.c linalg/form_packed.c
    linalg/frontal.c linalg/graph.c linalg/packed.c linalg/selected_inverse.c linalg/symbolic.c
    linalg/turning.c linalg/vector.c
    base/arena.c base/binding.c base/context.c base/quota.c base/tasks.c base/thread.c
  KERNELS
    basis/rotation_kernels.c model/block_kernels.c model/energy_kernels.c
    linalg/frontal_kernels.c linalg/packed_kernels.c linalg/vector_kernels.c
  LINK ${CHOLMOD_LIBRARY} ${OPENBLAS_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS} m)
target_include_directories(condense_solver SYSTEM PRIVATE ${CHOLMOD_INCLUDE_DIR}
                           ${OPENBLAS_INCLUDE_DIR})
target_compile_definitions(condense_solver PRIVATE CONDENSE_VERSION="${PROJECT_VERSION}")

add_subdirectory(fem)
add_subdirectory(mesh)
if(CONDENSE_BUILD_COMMAND)
  include(cli/packages.cmake)
  add_subdirectory(plot)
  add_subdirectory(scene)
  add_subdirectory(cli)
endif()
if(CONDENSE_INSTALL)
  include(cmake/install.cmake)
endif()

include(cmake/dependencies.cmake)

# The solver. Each layer includes only those listed after it.
condense_library(solver
  SOURCES
    api/checks.c api/edit.c api/experimental.c api/handle.c api/inspect.c api/results.c api/solve.c
    api/step.c api/gradient.c api/external.c
    adjoint/batches.c adjoint/differences.c adjoint/elements.c adjoint/reverse.c adjoint/rows.c
    adjoint/system.c adjoint/tape.c
    islands/callbacks.c islands/dealing.c islands/grouping.c islands/island.c islands/partition.c
    islands/modes.c islands/rounds.c islands/world.c
    driver/accuracy.c driver/compliance.c
    driver/forces.c driver/contacts.c driver/coulomb.c
    driver/coulomb_newton.c driver/coulomb_sweeps.c driver/joint.c driver/joint_law.c driver/joint_notes.c driver/joint_system.c driver/course.c
    driver/springs.c
    driver/engine.c driver/forecast.c driver/hot_spot.c driver/integrator.c driver/newmark.c
    driver/krylov.c driver/lbfgs.c driver/line_search.c driver/saddle.c driver/search.c
    driver/stages.c driver/start.c driver/state.c driver/statics.c driver/stopping.c driver/turn.c
    driver/gain.c driver/vibration.c
    methods/descent.c methods/inverse.c methods/newton.c methods/subspace_methods.c
    basis/basis.c basis/build.c basis/explicit.c basis/implicit.c basis/patch.c basis/policy.c
    basis/refactor.c basis/repair.c basis/snapshot.c
    model/balance.c model/colouring.c model/contact.c model/contact_law.c model/contact_plane.c model/contact_stiffness.c
    model/energy.c model/hessian.c model/layout.c model/model.c
    model/numbering.c model/pattern.c model/pieces.c model/strain.c model/stress.c model/subdomain.c model/support.c
    model/sweep.c model/term.c model/transfer.c
    input/call.c input/check.c input/contacts.c input/input.c input/term.c
    linalg/blas.c linalg/blas_memory.c linalg/openmp.c
    linalg/block.c linalg/branches.c linalg/buffer.c linalg/cholesky.c linalg/factor.c
    linalg/foreign.c linalg/form_doubles.c linalg/form_packed.c linalg/frontal.c
    linalg/frontal_inverse.c
    linalg/frontal_layout.c linalg/graph.c linalg/ordering.c linalg/dissection.c linalg/separator.c linalg/packed.c linalg/reach.c
    linalg/selected_inverse.c linalg/substitution.c linalg/symbolic.c linalg/turning.c
    linalg/bundles.c linalg/condensed.c linalg/dense.c linalg/eigen.c linalg/vector.c
    linalg/gmres.c linalg/lu.c linalg/footprint.c linalg/form_external.c
    base/arena.c base/binding.c base/context.c base/quota.c base/spare.c base/tasks.c base/thread.c
  KERNELS
    basis/rotation_kernels.c basis/star_kernels.c model/block_kernels.c model/energy_kernels.c
    linalg/cholesky_load_kernels.c linalg/dense_kernels.c linalg/packed_load_kernels.c
    linalg/frontal_inverse_kernels.c linalg/substitution_kernels.c
    linalg/frontal_kernels.c linalg/packed_kernels.c linalg/vector_kernels.c
  LINK ${CHOLMOD_LIBRARY} ${OPENBLAS_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS} m)
target_include_directories(condense_solver SYSTEM PRIVATE ${CHOLMOD_INCLUDE_DIR}
                           ${OPENBLAS_INCLUDE_DIR})

add_subdirectory(collision)
add_subdirectory(fem)
add_subdirectory(mesh)
if(CONDENSE_BUILD_MPI)
  add_subdirectory(mpi)
endif()
if(CONDENSE_BUILD_COMMAND OR CONDENSE_BUILD_PYTHON)
  include(cli/packages.cmake)
  if(CONDENSE_BUILD_COMMAND)
    add_subdirectory(plot)
    add_subdirectory(cli)
  endif()
  add_subdirectory(scene)
  add_subdirectory(picture)
  if(CONDENSE_BUILD_PYTHON)
    add_subdirectory(python)
  endif()
endif()
if(CONDENSE_INSTALL)
  include(cmake/install.cmake)
endif()

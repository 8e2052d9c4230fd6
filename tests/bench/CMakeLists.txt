option(CONDENSE_BUILD_BENCHMARK "Build the benchmark, which needs PETSc" OFF)
if(NOT CONDENSE_BUILD_BENCHMARK)
  return()
endif()

pkg_check_modules(PETSC QUIET IMPORTED_TARGET PETSc mpi)
if(NOT PETSC_FOUND)
  message(FATAL_ERROR "The benchmark needs PETSc (Debian: petsc-dev).")
endif()

# The solver's internal library comes after the scenes, so that it also serves their calls.
condense_program(condense_bench
  SOURCES main.c audit.c bandwidth.c bench.c calculix.c cases.c command.c compare.c contest.c deck.c
          errors.c iterations.c peers.c
          hessian.c islands.c pairs.c petsc_matrix.c petsc_threads.c scalar_term.c snes.c trial.c
          cloth_terms.c draws.c scaling.c
          live.c ${PROJECT_SOURCE_DIR}/examples/surgery/operation.c
          ${PROJECT_SOURCE_DIR}/examples/surgery/organ.c
  LINK condense_scene condense_solver_internal condense_plot PkgConfig::JANSSON PkgConfig::PETSC)
add_dependencies(condense_bench condense)
target_include_directories(condense_bench PRIVATE ${PROJECT_SOURCE_DIR}/examples
                           ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(condense_bench SYSTEM PRIVATE ${OPENBLAS_INCLUDE_DIR})
target_compile_definitions(condense_bench PRIVATE SHARED_DIR="${CONDENSE_SHARED_DIR}"
                           CASES_FILE="${CMAKE_CURRENT_SOURCE_DIR}/cases.json"
                           COMMAND="$<TARGET_FILE:condense>"
                           OUT_DIR="${PROJECT_BINARY_DIR}/results")

option(CONDENSE_BUILD_BENCHMARK "Build the benchmark, which needs PETSc" OFF)
if(NOT CONDENSE_BUILD_BENCHMARK)
  return()
endif()

pkg_check_modules(PETSC QUIET IMPORTED_TARGET PETSc mpi)
if(NOT PETSC_FOUND)
  message(FATAL_ERROR "The benchmark needs PETSc (Debian: petsc-dev).")
endif()

add_library(bench_trials OBJECT audit.c bench.c cases.c cloth_terms.c draws.c peers.c
            petsc_matrix.c petsc_threads.c scalar_term.c snes.c trial.c)
condense_configure(bench_trials)
# The solver's internal library comes after the scenes, so that it also serves their calls.
target_link_libraries(bench_trials PUBLIC condense_scene condense_solver_internal PkgConfig::JANSSON
                      PkgConfig::PETSC)
target_include_directories(bench_trials PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(bench_trials SYSTEM PUBLIC ${OPENBLAS_INCLUDE_DIR})
target_compile_definitions(bench_trials PUBLIC SHARED_DIR="${CONDENSE_SHARED_DIR}"
                           CASES_FILE="${CMAKE_CURRENT_SOURCE_DIR}/cases.json"
                           OUT_DIR="${PROJECT_BINARY_DIR}/results")

condense_program(condense_bench
  SOURCES main.c bandwidth.c calculix.c command.c compare.c contest.c deck.c errors.c hessian.c
          islands.c iterations.c pairs.c scaling.c
          live.c ${PROJECT_SOURCE_DIR}/examples/surgery/operation.c
          ${PROJECT_SOURCE_DIR}/examples/surgery/organ.c
  LINK bench_trials condense_plot)
add_dependencies(condense_bench condense)
target_include_directories(condense_bench PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_compile_definitions(condense_bench PRIVATE COMMAND="$<TARGET_FILE:condense>")

if(TARGET condense::mpi)
  condense_program(condense_bench_ranks SOURCES on_ranks.c petsc_ranks.c
                   LINK condense_mpi_internal bench_trials)
endif()

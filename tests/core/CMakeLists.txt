add_library(core_fixtures OBJECT check.c problem.c reference.c terms.c)
condense_configure(core_fixtures)
target_include_directories(core_fixtures PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(core_fixtures PUBLIC condense::fem condense::mesh PkgConfig::CMOCKA)

# CHOLMOD's allocator is set in a library beside it.
get_filename_component(cholmod_directory ${CHOLMOD_LIBRARY} DIRECTORY)
find_library(SUITESPARSE_CONFIG_LIBRARY suitesparseconfig HINTS ${cholmod_directory} REQUIRED)

condense_test(solver
  SOURCES
    test_solver.c adaptive.c budgets.c callbacks.c errors.c handle.c hard_starts.c hot_spots.c
    contacts.c followed.c far.c hessian.c impacts.c islands.c light_parts.c live.c turning.c
    memory.c modes.c newmark.c pins.c properties.c scales.c statics.c stopping.c updates.c
  LINK core_fixtures condense::solver ${SUITESPARSE_CONFIG_LIBRARY})
target_include_directories(test_solver SYSTEM PRIVATE ${CHOLMOD_INCLUDE_DIR})
foreach(set baseline avx2)
  add_test(NAME solver_updates_${set} COMMAND test_solver *update*)
  add_test(NAME solver_${set} COMMAND test_solver)
  set_tests_properties(solver_${set} solver_updates_${set} PROPERTIES ENVIRONMENT CONDENSE_ISA=${set})
  set_tests_properties(solver_${set} PROPERTIES LABELS no_sanitizer)
endforeach()

condense_thread_test(solver_islands solver *island*)
condense_thread_test(solver_factor_partial solver_factor_changes partial*)
condense_thread_test(solver_factor_instalments solver_factor_changes *instalments*)

add_subdirectory(../sweep sweep)

find_package(Threads REQUIRED)
condense_test(solver_threads SOURCES test_threads.c
              LINK core_fixtures condense::solver Threads::Threads ${CMAKE_DL_LIBS})
condense_test(solver_factor SOURCES test_factor.c matrix.c
              LINK core_fixtures condense_solver_internal)
condense_test(solver_factor_changes SOURCES test_factor_changes.c edits.c matrix.c
              LINK core_fixtures condense_solver_internal)
condense_test(solver_factor_condense SOURCES test_factor_condense.c edits.c matrix.c
              LINK core_fixtures condense_solver_internal)
set_tests_properties(solver_factor_condense PROPERTIES LABELS threads)
condense_test(solver_external SOURCES test_external.c external_claims.c
              LINK core_fixtures condense::solver Threads::Threads)
condense_test(solver_dense SOURCES test_dense.c LINK core_fixtures condense_solver_internal)
condense_test(solver_dissection SOURCES test_dissection.c
              LINK core_fixtures condense_solver_internal)
set_tests_properties(solver_threads solver_factor solver_dissection solver_external
                     PROPERTIES LABELS threads)
add_subdirectory(../process process)

if(NOT MPIEXEC_EXECUTABLE)
  return()
endif()
execute_process(COMMAND ${MPIEXEC_EXECUTABLE} --version OUTPUT_VARIABLE launcher ERROR_QUIET)
if(NOT launcher MATCHES "Open ?(MPI|RTE)")
  message(STATUS "Leaving out the tests on several ranks, which need Open MPI's mpirun")
  return()
endif()
set(launch ${CMAKE_CURRENT_SOURCE_DIR}/launch)

find_package(Threads REQUIRED)
condense_program(test_mpi SOURCES test_mpi.c ../core/external_claims.c
                 LINK core_fixtures condense::mpi Threads::Threads)
target_include_directories(test_mpi PRIVATE ${PROJECT_SOURCE_DIR}/tests)
foreach(ranks 1 2 4)
  add_test(NAME mpi_${ranks} COMMAND ${launch} -n ${ranks} $<TARGET_FILE:test_mpi>)
  list(APPEND tests mpi_${ranks})
endforeach()

if(TARGET example_cluster)
  add_test(NAME mpi_example COMMAND ${launch} -n 2 $<TARGET_FILE:example_cluster>)
  set_tests_properties(mpi_example PROPERTIES PASS_REGULAR_EXPRESSION
                       "sinks by 0.12[2-5] mm, and in theory by 0.123 mm.\nconverged")
  list(APPEND tests mpi_example)
endif()

if(TARGET condense-mpi)
  condense_test(mpi_command SOURCES test_command.c
                LINK process_fixtures core_fixtures command_harness)
  target_compile_definitions(test_mpi_command PRIVATE LAUNCH_PATH="${launch}"
                             COMMAND_PATH="$<TARGET_FILE:condense-mpi>")
  add_dependencies(test_mpi_command condense-mpi)
  set_tests_properties(mpi_command PROPERTIES LABELS no_sanitizer)
endif()

# Open MPI keeps memory until the process ends.
set_tests_properties(${tests} PROPERTIES TIMEOUT 600 ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)

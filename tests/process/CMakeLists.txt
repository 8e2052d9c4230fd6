# .ci/run also runs these on OpenMP builds of OpenBLAS, through the loader's path.

condense_program(process_host SOURCES host.c LINK condense::fem condense::mesh)

add_library(process_fixtures OBJECT body.c child.c)
condense_configure(process_fixtures)
target_include_directories(process_fixtures PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(process_fixtures INTERFACE HOST_PATH="$<TARGET_FILE:process_host>")
target_link_libraries(process_fixtures PUBLIC core_fixtures Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(process_fixtures process_host)

condense_test(process SOURCES test_process.c binding.c forks.c openmp.c quota.c
              LINK process_fixtures core_fixtures condense_solver_internal)

find_package(OpenMP QUIET COMPONENTS C)
if(OpenMP_C_FOUND)
  condense_program(process_openmp_host SOURCES host.c
                   LINK condense::fem condense::mesh OpenMP::OpenMP_C)
  target_compile_definitions(test_process PRIVATE
                             OPENMP_HOST_PATH="$<TARGET_FILE:process_openmp_host>")
  add_dependencies(test_process process_openmp_host)
endif()

# The sanitizers need terabytes of address space, and a fork may copy their allocator locked.
add_test(NAME process_busy_fork COMMAND test_process busy)
condense_test(process_limits SOURCES test_limits.c sweep.c LINK process_fixtures core_fixtures)
set_tests_properties(process_busy_fork process_limits PROPERTIES LABELS no_sanitizer TIMEOUT 600)

if(TARGET condense)
  condense_test(process_command SOURCES test_command.c sweep.c
                LINK process_fixtures core_fixtures command_harness)
  target_compile_definitions(test_process_command PRIVATE COMMAND_PATH="$<TARGET_FILE:condense>")
  set_tests_properties(process_command PROPERTIES LABELS no_sanitizer)
endif()

# What users made with earlier releases still works.

if(TARGET command_harness)
  condense_test(released_run SOURCES test_released_run.c LINK command_harness)
  set_tests_properties(released_run PROPERTIES LABELS no_sanitizer)
endif()

# The example hosts of 0.1.0 and that release's own test of them, from the repository's history.
set(release 0.1.0)
file(STRINGS commit commit)
set(folder ${CMAKE_CURRENT_BINARY_DIR}/${release})
find_package(Git QUIET)
execute_process(COMMAND ${GIT_EXECUTABLE} archive --output ${folder}.tar ${commit} examples
                        tests/examples
                WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} RESULT_VARIABLE failure ERROR_QUIET)
if(failure)
  add_test(NAME released_hosts COMMAND ${CMAKE_COMMAND} -E echo
           "Skipped: git does not have the commit of ${release}, ${commit}")
  set_tests_properties(released_hosts PROPERTIES LABELS no_sanitizer SKIP_REGULAR_EXPRESSION Skipped)
  return()
endif()
file(ARCHIVE_EXTRACT INPUT ${folder}.tar DESTINATION ${folder})
set(examples ${folder}/examples)

add_executable(test_released_hosts ${folder}/tests/examples/test_examples.c
               ${examples}/cloth/cloth_terms.c)
target_include_directories(test_released_hosts PRIVATE ${examples})
target_compile_definitions(test_released_hosts PRIVATE EXAMPLES_DIR="${folder}/hosts")
target_link_libraries(test_released_hosts PRIVATE condense::solver condense::mesh PkgConfig::CMOCKA m)
add_test(NAME released_hosts COMMAND test_released_hosts)
set_tests_properties(released_hosts PROPERTIES LABELS no_sanitizer TIMEOUT 600)

# As a user builds them: with the public headers, and none of the project's flags.
foreach(host minimal cantilever material realtime cloth collision)
  file(GLOB sources ${examples}/${host}.c ${examples}/${host}/*.c)
  add_executable(released_${host} ${sources})
  target_compile_options(released_${host} PRIVATE -Werror=implicit-function-declaration
                         -Werror=incompatible-pointer-types -Werror=int-conversion)
  target_link_libraries(released_${host} PRIVATE condense::fem condense::mesh condense::solver m)
  set_target_properties(released_${host} PROPERTIES OUTPUT_NAME ${host}
                        RUNTIME_OUTPUT_DIRECTORY ${folder}/hosts)
  add_dependencies(test_released_hosts released_${host})
endforeach()

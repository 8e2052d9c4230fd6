condense_test(collision_detection SOURCES detection.c crossing.c ../fem/probe.c
              LINK condense_collision_internal condense::fem)
condense_test(collision_search SOURCES search.c ../fem/probe.c
              LINK condense_collision_internal condense::fem)
foreach(name collision_detection collision_search)
  foreach(set baseline avx2)
    add_test(NAME ${name}_${set} COMMAND test_${name})
    set_tests_properties(${name}_${set} PROPERTIES ENVIRONMENT CONDENSE_ISA=${set})
  endforeach()
endforeach()

add_library(collision_stage OBJECT stage.c crossing.c ../fem/probe.c)
condense_configure(collision_stage)
target_include_directories(collision_stage PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(collision_stage
                      PUBLIC condense::collision condense::fem condense::mesh PkgConfig::CMOCKA)
foreach(name faults hertz impacts obstacles physics sheets)
  condense_test(collision_${name} SOURCES ${name}.c LINK collision_stage)
endforeach()
condense_thread_test(collision_threads collision_impacts threads*)
set_tests_properties(collision_hertz PROPERTIES LABELS slow)

condense_test(collision_detection SOURCES detection.c crossing.c LINK condense_collision_internal)
foreach(set baseline avx2)
  add_test(NAME collision_detection_${set} COMMAND test_collision_detection)
  set_tests_properties(collision_detection_${set} PROPERTIES ENVIRONMENT CONDENSE_ISA=${set})
endforeach()
foreach(name physics)
  condense_test(collision_${name} SOURCES ${name}.c stage.c crossing.c ../fem/probe.c
                LINK condense::collision condense::fem condense::mesh)
endforeach()

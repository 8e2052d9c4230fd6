# Each is built as examples/NAME in the build folder.
function(condense_example name)
  condense_program(example_${name} ${ARGN})
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

condense_example(minimal SOURCES minimal.c LINK condense::solver)
condense_example(material SOURCES material.c LINK condense::solver condense::mesh)
condense_example(cantilever SOURCES cantilever.c LINK condense::fem condense::mesh)
condense_example(realtime SOURCES realtime.c LINK condense::fem condense::mesh)
condense_example(cloth SOURCES cloth/cloth.c LINK condense::fem condense::mesh)
condense_example(collision SOURCES collision/collision.c collision/barrier.c
                 LINK condense::fem condense::mesh)
condense_example(surgery SOURCES surgery/surgery.c surgery/operation.c surgery/organ.c
                 LINK condense::fem condense::mesh)
if(TARGET condense::mpi)
  condense_example(cluster SOURCES cluster.c LINK condense::mpi condense::fem condense::mesh)
endif()
if(TARGET condense_plot)
  add_subdirectory(paper)
endif()

condense_test(mesh LINK condense_mesh_internal
              SOURCES test_mesh.c abaqus.c cells.c formats.c geometry.c kinds.c memory.c numbers.c
                      orders.c precision.c recognition.c refusals.c samples.c support.c surfaces.c)
target_link_options(test_mesh PRIVATE LINKER:--wrap=calloc,--wrap=realloc,--wrap=strdup)
condense_test(mesh_collection SOURCES test_collection.c support.c LINK condense::mesh)
foreach(name mesh mesh_collection)
  target_compile_definitions(test_${name} PRIVATE
                             SCRATCH_DIR="${CMAKE_CURRENT_BINARY_DIR}/${name}_files")
endforeach()
condense_test(mesh_arrays SOURCES test_arrays.c LINK condense::mesh)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
condense_test(mesh_writers SOURCES test_writers.c support.c LINK condense::mesh)
condense_test(mesh_curved SOURCES test_curved.c support.c LINK condense::mesh)
foreach(name mesh_writers mesh_curved)
  target_compile_definitions(test_${name} PRIVATE GENERATED_DIR="${generated}")
endforeach()

# The system's Python comes first, since it is the one that sees a packaged meshio.
find_program(CONDENSE_MESHIO_PYTHON python3 HINTS /usr/bin DOC "A Python that has meshio")
find_program(CONDENSE_GMSH gmsh)
find_program(CONDENSE_TETGEN tetgen)
execute_process(COMMAND ${CONDENSE_MESHIO_PYTHON} -c "import meshio" RESULT_VARIABLE lacks_meshio
                ERROR_QUIET)
if(CONDENSE_GMSH AND CONDENSE_TETGEN AND NOT lacks_meshio)
  add_test(NAME mesh_generate
           COMMAND ${CONDENSE_MESHIO_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/generate.py ${generated})
  set_tests_properties(mesh_generate PROPERTIES FIXTURES_SETUP generated_meshes)
  set_tests_properties(mesh_writers mesh_curved PROPERTIES FIXTURES_REQUIRED generated_meshes)
else()
  message(STATUS "Two mesh tests are skipped without gmsh, tetgen, python3-meshio and locales")
endif()

condense_program(mesh_benchmark SOURCES benchmark.c LINK condense::mesh)

option(CONDENSE_FUZZ_MESH "Build the mesh readers' fuzzer, with Clang" OFF)
if(CONDENSE_FUZZ_MESH)
  get_target_property(sources condense_mesh_internal SOURCES)
  list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/src/mesh/)
  find_package(EXPAT REQUIRED)
  find_package(ZLIB REQUIRED)
  condense_program(mesh_fuzzer SOURCES fuzz.c ${sources} LINK EXPAT::EXPAT ZLIB::ZLIB)
  set(sanitizers -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(mesh_fuzzer PRIVATE -O1 ${sanitizers})
  target_compile_definitions(mesh_fuzzer PRIVATE CONDENSE_VERSION="${PROJECT_VERSION}")
  target_link_options(mesh_fuzzer PRIVATE ${sanitizers})
endif()

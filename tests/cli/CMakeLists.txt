add_library(command_harness STATIC harness.c)
condense_configure(command_harness)
target_include_directories(command_harness PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(command_harness PRIVATE COMMAND_PATH="$<TARGET_FILE:condense>"
                           SHARED_DIR="${CONDENSE_SHARED_DIR}")
target_link_libraries(command_harness PUBLIC condense_scene PkgConfig::JANSSON PkgConfig::CMOCKA)
add_dependencies(command_harness condense)

condense_test(command SOURCES test_command.c bodies.c body_lists.c boxes.c curves.c drawing.c
              forces.c input.c physics.c pictures.c results.c saved_runs.c
              LINK command_harness condense_picture condense_plot)
condense_test(command_contact SOURCES test_command_contact.c collisions.c obstacles.c
              LINK command_harness)
condense_test(command_elements SOURCES test_command_elements.c element_contact.c elements.c
              materials.c vibrations.c LINK command_harness)

condense_test(scene_memory SOURCES test_scene_memory.c LINK command_harness condense_picture)
target_compile_definitions(test_scene_memory PRIVATE SEED_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/fuzz")
target_link_options(test_scene_memory PRIVATE
                    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strndup)

condense_test(bundled_scenes SOURCES test_bundled_scenes.c LINK command_harness)
target_compile_definitions(test_bundled_scenes PRIVATE
                           BUNDLED_SCENES="${PROJECT_SOURCE_DIR}/examples/scenes")
set_tests_properties(bundled_scenes PROPERTIES LABELS no_sanitizer)

condense_test(outside_scenes SOURCES test_outside_scenes.c LINK command_harness)
set_tests_properties(outside_scenes PROPERTIES LABELS no_sanitizer)
add_test(NAME outside_scenes_newton COMMAND test_outside_scenes slow)
set_tests_properties(outside_scenes_newton PROPERTIES LABELS slow SKIP_RETURN_CODE 77)

condense_test(outside_elements SOURCES test_outside_elements.c
              LINK command_harness PkgConfig::COMMAND_ZLIB)
set_tests_properties(outside_elements PROPERTIES LABELS no_sanitizer)
add_test(NAME outside_raised_mount COMMAND test_outside_elements slow)
set_tests_properties(outside_raised_mount PROPERTIES LABELS slow SKIP_RETURN_CODE 77)

foreach(name contact cloth)
  condense_test(outside_${name} SOURCES test_outside_${name}.c uncrossed.c ../collision/crossing.c
                LINK command_harness)
  set_tests_properties(outside_${name} PROPERTIES LABELS no_sanitizer)
endforeach()
add_test(NAME whole_twist COMMAND test_outside_cloth twist)
set_tests_properties(whole_twist PROPERTIES LABELS slow SKIP_RETURN_CODE 77)
# The other whole scenes take many minutes each: run them by hand, as `test_outside_contact mat_twist`.
foreach(scene chain pile dinosaur_drop)
  add_test(NAME whole_${scene} COMMAND test_outside_contact ${scene})
  set_tests_properties(whole_${scene} PROPERTIES LABELS slow SKIP_RETURN_CODE 77 TIMEOUT 3600)
endforeach()

# Debian's meshio is installed for the system's Python.
find_program(CONDENSE_MESHIO_PYTHON python3 HINTS /usr/bin)
if(CONDENSE_MESHIO_PYTHON)
  add_test(NAME frames_in_meshio COMMAND ${CONDENSE_MESHIO_PYTHON}
           ${CMAKE_CURRENT_SOURCE_DIR}/test_meshio.py $<TARGET_FILE:condense>)
  set_tests_properties(frames_in_meshio PROPERTIES SKIP_RETURN_CODE 77)
endif()

option(CONDENSE_FUZZ_SCENE "Build the scene reader's fuzzer, with Clang" OFF)
if(CONDENSE_FUZZ_SCENE)
  # The reader's sources again, with the fuzzer's probes and the harness's meshes.
  get_target_property(sources condense_scene SOURCES)
  list(REMOVE_ITEM sources contact.c loads.c simulation.c)
  list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/src/scene/)
  set_source_files_properties(${sources} PROPERTIES COMPILE_DEFINITIONS
                              condense_mesh_read=fuzz_read_mesh)
  condense_program(fuzz_scene SOURCES fuzz_scene.c ${sources}
                   LINK condense::fem condense::mesh PkgConfig::JANSSON PkgConfig::COMMAND_ZLIB)
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(fuzz_scene PRIVATE -g -O1 ${sanitizers})
  target_link_options(fuzz_scene PRIVATE ${sanitizers})
  target_compile_definitions(fuzz_scene PRIVATE FUZZ_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/fuzz")
endif()

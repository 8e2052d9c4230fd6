# Makes the package in the folder `python` of the build, where it can be imported as it is.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
set(package ${PROJECT_BINARY_DIR}/python/condense)

file(GLOB_RECURSE headers ${PROJECT_SOURCE_DIR}/include/*.h ../cells/*.h ../picture/*.h ../scene/*.h *.h)
get_directory_property(gd_flags DIRECTORY ../picture DEFINITION GD_CFLAGS)
add_custom_command(OUTPUT library.c DEPENDS generate.py ${headers} VERBATIM
  COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/generate.py library.c ${CMAKE_C_COMPILER}
          -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src ${gd_flags})

Python_add_library(condense_python MODULE ${CMAKE_CURRENT_BINARY_DIR}/library.c watch.c)
condense_configure(condense_python)
# The generated wrappers only pass arguments on, and are many.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/library.c PROPERTIES COMPILE_OPTIONS "-w;-O0")
target_link_libraries(condense_python PRIVATE condense_picture condense_scene)
# Its copies of the libraries must not meet those of a host that embeds Python.
target_link_options(condense_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(condense_python PROPERTIES OUTPUT_NAME _library SUFFIX .abi3.so
                      LIBRARY_OUTPUT_DIRECTORY ${package}$<0:>)

file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/condense condense/*.py)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/condense/${module} ${package}/${module} SYMBOLIC)
endforeach()

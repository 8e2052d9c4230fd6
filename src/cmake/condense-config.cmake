# find_package(condense) gives the shared libraries condense::solver, condense::fem,
# condense::collision and condense::mesh. The component `static` adds condense::solver_static and so
# on, which need their dependencies' development files.

include(${CMAKE_CURRENT_LIST_DIR}/condense-shared.cmake)

foreach(condense_component IN LISTS condense_FIND_COMPONENTS)
  if(condense_component STREQUAL "static")
    include(CMakeFindDependencyMacro)
    find_dependency(Threads)
    find_dependency(EXPAT)
    find_dependency(ZLIB)
    include(${CMAKE_CURRENT_LIST_DIR}/condense-static.cmake)
  elseif(NOT TARGET condense::${condense_component})
    if(condense_FIND_REQUIRED_${condense_component})
      set(condense_FOUND FALSE)
      set(condense_NOT_FOUND_MESSAGE
          "Condense has no component ${condense_component}, only solver, fem, collision, mesh and static.")
    endif()
    continue()
  endif()
  set(condense_${condense_component}_FOUND TRUE)
endforeach()

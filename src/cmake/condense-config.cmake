# find_package(condense) gives the shared libraries condense::solver, condense::fem,
# condense::collision and condense::mesh. The component `static` adds condense::solver_static and so
# on, which need their dependencies' development files. The component `mpi` adds
# condense::mpi where it was built, and with `static` condense::mpi_static.

include(${CMAKE_CURRENT_LIST_DIR}/condense-shared.cmake)

foreach(condense_component IN LISTS condense_FIND_COMPONENTS)
  if(condense_component STREQUAL "static")
    include(CMakeFindDependencyMacro)
    find_dependency(Threads)
    find_dependency(EXPAT)
    find_dependency(ZLIB)
    include(${CMAKE_CURRENT_LIST_DIR}/condense-static.cmake)
  elseif(condense_component STREQUAL "mpi" AND
         EXISTS ${CMAKE_CURRENT_LIST_DIR}/condense-mpi-shared.cmake)
    include(CMakeFindDependencyMacro)
    find_dependency(MPI COMPONENTS C)
    include(${CMAKE_CURRENT_LIST_DIR}/condense-mpi-shared.cmake)
  elseif(NOT TARGET condense::${condense_component})
    if(condense_FIND_REQUIRED_${condense_component})
      set(condense_FOUND FALSE)
      set(condense_NOT_FOUND_MESSAGE
          "Condense has no component ${condense_component}, only solver, fem, collision, mesh, static and, where it was built with MUMPS, mpi.")
    endif()
    continue()
  endif()
  set(condense_${condense_component}_FOUND TRUE)
endforeach()

if(condense_static_FOUND AND condense_mpi_FOUND)
  include(${CMAKE_CURRENT_LIST_DIR}/condense-mpi-static.cmake)
endif()

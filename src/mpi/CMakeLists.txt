find_package(MPI QUIET COMPONENTS C)
find_path(MUMPS_INCLUDE_DIR smumps_c.h PATH_SUFFIXES mumps)
find_library(MUMPS_SINGLE_LIBRARY smumps)
find_library(MUMPS_DOUBLE_LIBRARY dmumps)
if(NOT MPI_C_FOUND OR NOT MUMPS_INCLUDE_DIR OR NOT MUMPS_SINGLE_LIBRARY OR NOT MUMPS_DOUBLE_LIBRARY)
  message(STATUS "Leaving out condense-mpi and its library, which need MPI and MUMPS "
          "(Debian: libopenmpi-dev libmumps-dev)")
  return()
endif()
message(STATUS "Building condense-mpi and its library on ${MUMPS_SINGLE_LIBRARY}")

condense_library(mpi SOURCES factor.c handle.c instance.c team.c
                 LINK ${MUMPS_SINGLE_LIBRARY} ${MUMPS_DOUBLE_LIBRARY} MPI::MPI_C m)
target_include_directories(condense_mpi SYSTEM PRIVATE ${MUMPS_INCLUDE_DIR})
foreach(kind static shared)
  target_link_libraries(condense_mpi_${kind} PUBLIC condense_solver_${kind} MPI::MPI_C)
endforeach()

cmake_minimum_required(VERSION 3.21)
project(condense VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "Implicit steps of elastic simulation by Coordinate Condensation")

option(CONDENSE_BUILD_COMMAND "Build the condense command" ${PROJECT_IS_TOP_LEVEL})
option(CONDENSE_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(CONDENSE_BUILD_MPI "Build the distributed factor, where MPI and MUMPS are found"
       ${PROJECT_IS_TOP_LEVEL})
option(CONDENSE_BUILD_PYTHON "Build the Python package in the build folder; pip sets this" OFF)
option(CONDENSE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(CONDENSE_INSTALL "Add the rules that install and package Condense" ${PROJECT_IS_TOP_LEVEL})
option(CONDENSE_WARNINGS_AS_ERRORS "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

include(src/cmake/targets.cmake)

add_subdirectory(src)
if(CONDENSE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(CONDENSE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

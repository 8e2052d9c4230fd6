# How every target of the project is compiled.

function(condense_configure target)
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF
                        C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  if(NOT PROJECT_IS_TOP_LEVEL)
    # A parent's flags must not optimise away the tests for NaN and infinity.
    target_compile_options(${target} PRIVATE -fno-fast-math)
  endif()
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes
                         -Wmissing-prototypes -Wvla -Wno-psabi -fno-math-errno
                         $<$<BOOL:${CONDENSE_WARNINGS_AS_ERRORS}>:-Werror>)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include
                             ${PROJECT_SOURCE_DIR}/src)
endfunction()

# Compiles the sources once for each instruction set (see src/simd/isa.h), into `targets`.
function(condense_kernels name targets)
  set(sets baseline)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND sets avx2 avx512)
  endif()
  set(flags_avx2 -mavx2 -mfma)
  set(flags_avx512 ${flags_avx2} -mavx512f -mavx512vl -mavx512dq -mavx512bw
      -mprefer-vector-width=512)
  foreach(set IN LISTS sets)
    add_library(condense_${name}_${set} OBJECT ${ARGN})
    condense_configure(condense_${name}_${set})
    target_compile_definitions(condense_${name}_${set} PRIVATE ISA_SUFFIX=${set})
    target_compile_options(condense_${name}_${set} PRIVATE ${flags_${set}} -ffp-contract=fast)
    target_sources(condense_${name} PRIVATE $<TARGET_OBJECTS:condense_${name}_${set}>)
  endforeach()
  list(TRANSFORM sets PREPEND condense_${name}_)
  set(${targets} ${sets} PARENT_SCOPE)
endfunction()

# Joins the objects into one whose private names are local, so that they cannot clash with a host's.
function(condense_seal output)
  add_custom_command(OUTPUT ${output} DEPENDS ${ARGN} COMMAND_EXPAND_LISTS VERBATIM
    COMMAND ${CMAKE_LINKER} -r -o ${output}.open ${ARGN}
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${output}.open ${output})
endfunction()

# Makes three libraries from one compilation of SOURCES and KERNELS:
#   condense::NAME_shared and condense::NAME_static, which offer only the public functions;
#   condense_NAME_internal, for tests of the private ones.
# condense::NAME follows BUILD_SHARED_LIBS. Compile settings go on the target condense_NAME.
function(condense_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;KERNELS;LINK" ${ARGN})
  set(base condense_${name})
  add_library(${base} STATIC ${ARG_SOURCES})
  add_library(${base}_internal ALIAS ${base})
  condense_configure(${base})
  target_compile_definitions(${base} PRIVATE CONDENSE_VERSION="${PROJECT_VERSION}")
  target_include_directories(${base} INTERFACE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${base} PUBLIC ${ARG_LINK})
  set_target_properties(${base} PROPERTIES OUTPUT_NAME ${base}_internal)
  if(ARG_KERNELS)
    condense_kernels(${name} kernel_targets ${ARG_KERNELS})
  endif()
  foreach(part ${base} ${kernel_targets})
    set_target_properties(${part} PROPERTIES EXCLUDE_FROM_ALL ON)
    # Sealing needs machine code, also where a parent project optimises at link time.
    target_compile_options(${part} PRIVATE -fno-lto)
    list(APPEND part_objects $<TARGET_OBJECTS:${part}>)
  endforeach()

  set(sealed ${CMAKE_CURRENT_BINARY_DIR}/${base}_$<CONFIG>.o)
  condense_seal(${sealed} ${part_objects})
  add_library(${base}_static STATIC ${sealed})
  add_library(${base}_shared SHARED ${part_objects})
  if(NOT CONDENSE_INSTALL)
    set_target_properties(${base}_static ${base}_shared PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  string(REPLACE _solver "" file_name ${base})
  foreach(kind static shared)
    add_library(condense::${name}_${kind} ALIAS ${base}_${kind})
    add_dependencies(${base}_${kind} ${base})
    target_link_libraries(${base}_${kind} PRIVATE ${ARG_LINK})
    target_include_directories(${base}_${kind} INTERFACE
                               $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    set_target_properties(${base}_${kind} PROPERTIES OUTPUT_NAME ${file_name} LINKER_LANGUAGE C)
  endforeach()
  # The name that hosts load stays that of the first release, whose programs still run.
  set_target_properties(${base}_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0.1)
  if(BUILD_SHARED_LIBS)
    add_library(condense::${name} ALIAS ${base}_shared)
  else()
    add_library(condense::${name} ALIAS ${base}_static)
  endif()
endfunction()

function(condense_program name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  condense_configure(${name})
  target_link_libraries(${name} PRIVATE ${ARG_LINK} m)
endfunction()

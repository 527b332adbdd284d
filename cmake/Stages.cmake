# Headers are included as <nestim/STAGE/FILE>, in this tree as when installed. Plugins get an
# include root of their own that shows nothing but the ABI and the SDK.

set(NESTIM_INCLUDE_ROOT ${PROJECT_BINARY_DIR}/include/all)
set(NESTIM_SDK_ROOT ${PROJECT_BINARY_DIR}/include/sdk)
file(MAKE_DIRECTORY ${NESTIM_INCLUDE_ROOT} ${NESTIM_SDK_ROOT}/nestim)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/framework ${NESTIM_INCLUDE_ROOT}/nestim SYMBOLIC)
foreach(folder abi sdk)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/framework/${folder} ${NESTIM_SDK_ROOT}/nestim/${folder}
       SYMBOLIC)
endforeach()

add_library(nestim_sdk INTERFACE)
add_library(nestim::sdk ALIAS nestim_sdk)
target_include_directories(nestim_sdk INTERFACE $<BUILD_INTERFACE:${NESTIM_SDK_ROOT}>)
target_compile_features(nestim_sdk INTERFACE cxx_std_20)

# Most of the time that a source takes to compile, or to lint, goes to the same standard headers.
function(nestim_compile_together target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${NESTIM_UNITY} UNITY_BUILD_BATCH_SIZE 16)
endfunction()

# For code that no fit runs through, which then compiles in two thirds of the time.
function(nestim_optimize_lightly target)
  if(NOT NESTIM_SANITIZE)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
endfunction()

# For code that runs at every step of a search. Its loops are over a few variables: unrolling them
# pays, and vectors do not. At -O3, GCC 12 sees overlaps in std::string that are not there.
set(NESTIM_SEARCHING_STAGES optimize model solve inference)
function(nestim_optimize_short_loops target)
  if(NOT NESTIM_SANITIZE)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O3 -fno-tree-vectorize -fno-plt>
                           $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
  endif()
endfunction()

# nestim_add_stage(NAME SOURCES file... [AFTER stage...] [USES library...])
# One folder of the framework as the static library nestim_NAME. AFTER names the stages it reads.
function(nestim_add_stage name)
  cmake_parse_arguments(PARSE_ARGV 1 stage "" "" "SOURCES;AFTER;USES")
  list(TRANSFORM stage_AFTER PREPEND nestim_)
  add_library(nestim_${name} STATIC ${stage_SOURCES})
  nestim_compile_together(nestim_${name})
  if(name IN_LIST NESTIM_SEARCHING_STAGES)
    nestim_optimize_short_loops(nestim_${name})
  endif()
  target_include_directories(nestim_${name} PUBLIC $<BUILD_INTERFACE:${NESTIM_INCLUDE_ROOT}>)
  target_link_libraries(nestim_${name} PUBLIC ${stage_AFTER} PRIVATE ${stage_USES})
endfunction()

# The bundled plugins sit where the program looks first: ../lib/nestim beside bin/.
set(NESTIM_PLUGIN_DIR ${PROJECT_BINARY_DIR}/lib/nestim)
add_custom_target(nestim_plugins)

function(nestim_bundle_plugin kind name)
  nestim_add_plugin(${name} KIND ${kind} DIRECTORY ${NESTIM_PLUGIN_DIR} ${ARGN})
  add_dependencies(nestim_plugins ${kind}-${name})
  if(NESTIM_INSTALL)
    get_target_property(levels ${kind}-${name} MANUALLY_ADDED_DEPENDENCIES)
    install(TARGETS ${levels} DESTINATION lib/nestim)
  endif()
endfunction()

# Checks on each temporary and each reference keep jets from dissolving into registers, and make a
# plugin ten times as slow to compile. Every access to memory is still checked.
if(NESTIM_SANITIZE MATCHES address)
  target_compile_options(nestim_sdk INTERFACE -O1 -fno-sanitize-address-use-after-scope
                         -fno-sanitize=null,alignment,pointer-overflow,object-size,vptr)
endif()

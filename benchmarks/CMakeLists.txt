# nestim_add_benchmark(NAME SOURCES file... [USES library...]) builds bin/benchmark-NAME.
function(nestim_add_benchmark name)
  cmake_parse_arguments(PARSE_ARGV 1 benchmark "" "" "SOURCES;USES")
  add_executable(benchmark-${name} ${benchmark_SOURCES})
  target_link_libraries(benchmark-${name} PRIVATE nestim_study ${benchmark_USES})
  set_target_properties(benchmark-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  add_dependencies(benchmark-${name} nestim_plugins)
endfunction()

# Peers are built as their users would build them, for this very CPU.
find_library(NESTIM_BASELINE_NLOPT NAMES nlopt_cxx nlopt REQUIRED)
add_library(weibull_baseline STATIC weibull_baseline.cpp)
target_compile_options(weibull_baseline PRIVATE -O2 -march=native -fmath-errno)
target_link_libraries(weibull_baseline PRIVATE ${NESTIM_BASELINE_NLOPT})

nestim_add_benchmark(weibull SOURCES weibull.cpp USES weibull_baseline)
nestim_add_benchmark(simulate SOURCES simulate.cpp USES weibull_baseline)
nestim_add_benchmark(bookkeeping SOURCES bookkeeping.cpp)
nestim_add_benchmark(calls SOURCES calls.cpp)
# tests/reliability builds reliability.cpp and curve_reliability.cpp.

# Hidden symbols keep this CPU's Eigen apart from the one inside the installed Ceres.
find_package(Ceres REQUIRED)
add_library(regression_peers STATIC regression_peers.cpp)
target_compile_options(regression_peers PRIVATE -O2 -march=native -fvisibility=hidden
  "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-uninitialized>")
target_link_libraries(regression_peers PRIVATE Ceres::ceres)

nestim_add_benchmark(regression SOURCES regression.cpp nist_file.cpp USES regression_peers Ceres::ceres)
nestim_add_benchmark(fits SOURCES survey/fits.cpp
  USES regression_peers weibull_baseline Ceres::ceres)

# It runs the program, and so only the peer's code is in it.
find_package(fmt REQUIRED)
add_executable(benchmark-groups groups.cpp)
target_compile_options(benchmark-groups PRIVATE -O2 -march=native
  "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>")
target_link_libraries(benchmark-groups PRIVATE Ceres::ceres fmt::fmt)
set_target_properties(benchmark-groups PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_library(NESTIM_PEER_IPOPT ipopt REQUIRED)
nestim_add_benchmark(objectives SOURCES objectives/main.cpp objectives/peers.cpp
  USES Ceres::ceres ${NESTIM_PEER_IPOPT} ${NESTIM_BASELINE_NLOPT})
target_compile_definitions(benchmark-objectives PRIVATE NESTIM_SUITES="${PROJECT_SOURCE_DIR}/suites")

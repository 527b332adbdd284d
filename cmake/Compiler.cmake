# Language level, warnings and sanitizers for everything in this tree.

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
else()
  # Inside another project: fast, exact and quiet, whatever that project chose for its own code.
  add_compile_options(-O2 -DNDEBUG -fno-fast-math -w)
  add_link_options(-fno-fast-math)
  set(CMAKE_CXX_VISIBILITY_PRESET default)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Or Make would compile the stages one after another, each waiting for those that it reads.
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)

# Where the processor can, compilers fuse a*b + c unasked, and the same sum then rounds differently
# in two places. Only the loops over rows, in plugins, gain enough to allow it.
add_compile_options(-ffp-contract=off)
add_compile_options(
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
  -Wno-missing-field-initializers -fno-math-errno -fno-semantic-interposition
  $<$<BOOL:${NESTIM_WARNINGS_AS_ERRORS}>:-Werror>)

if(NESTIM_SANITIZE)
  add_compile_options(-fsanitize=${NESTIM_SANITIZE} -fno-sanitize-recover=all -O0 -g1 -UNDEBUG)
  add_link_options(-fsanitize=${NESTIM_SANITIZE})
endif()

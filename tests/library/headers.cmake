# Fails if the manual or an example names a header that is not installed.
# Usage: cmake -DSOURCE=folder -DINSTALLED=file -P headers.cmake
cmake_minimum_required(VERSION 3.25)

file(READ ${INSTALLED} installed)
string(STRIP "${installed}" installed)
file(GLOB_RECURSE pages ${SOURCE}/docs/guide/*.md ${SOURCE}/docs/reference/*.md
     ${SOURCE}/examples/*.[ch] ${SOURCE}/examples/*.[ch]pp)
list(TRANSFORM installed PREPEND ${SOURCE}/framework/ OUTPUT_VARIABLE headers)
foreach(page ${SOURCE}/README.md ${pages} ${headers})
  file(READ ${page} text)
  string(REGEX MATCHALL "<nestim/[a-z_/]+\\.h(pp)?>" named "${text}")
  list(TRANSFORM named REPLACE "<nestim/(.*)>" "\\1")
  foreach(header IN LISTS named)
    if(NOT EXISTS ${SOURCE}/framework/${header}
       OR NOT (header IN_LIST installed OR header MATCHES "^(abi|sdk)/"))
      message(SEND_ERROR "${page} names ${header}, which is not installed")
    endif()
  endforeach()
endforeach()

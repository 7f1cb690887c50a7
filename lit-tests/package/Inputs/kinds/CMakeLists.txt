cmake_minimum_required(VERSION 3.22)
project(Kinds C CXX)
find_package(Seedpoint REQUIRED ${PARTS})

# The program is the library's main, and a file that is not instrumented.
foreach(kind STATIC SHARED)
  add_library(stack-${kind} ${kind} "${STACK}")
  seedpoint_instrument(stack-${kind})
  add_executable(with-${kind} plain.cpp)
  target_link_libraries(with-${kind} stack-${kind})
endforeach()

add_executable(alone "${STACK}" plain.cpp)
seedpoint_instrument(alone STATIC_RUNTIME)
target_link_options(alone PRIVATE -static)

# The runtime links into users' programs, so it is C++ that needs only libc.
# One object without these marks would take them from a hardened program.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  set(branch_protection -mbranch-protection=standard)
else()
  set(branch_protection -fcf-protection=full)
endif()

function(seedpoint_runtime_objects name)
  list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE cxx)
  file(GLOB sources CONFIGURE_DEPENDS ${cxx})
  add_library(${name} OBJECT ${sources})
  target_link_libraries(${name} PRIVATE seedpoint_runtime_headers)
  target_compile_options(${name} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti>"
    -fasynchronous-unwind-tables -ftls-model=initial-exec
    -ffunction-sections -fdata-sections ${branch_protection})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

add_library(seedpoint_runtime_headers INTERFACE)
target_include_directories(seedpoint_runtime_headers INTERFACE . include)
target_compile_definitions(seedpoint_runtime_headers INTERFACE SP_PLAIN_POINTERS)
if(SEEDPOINT_ASSERTIONS)
  target_compile_options(seedpoint_runtime_headers INTERFACE -UNDEBUG)
endif()

seedpoint_runtime_objects(seedpoint_schedule_objects
  base os unwind results settings schedule interleave run detect)
seedpoint_runtime_objects(seedpoint_collector_objects
  heap roots threads inspect collect api)
file(GLOB assembly CONFIGURE_DEPENDS "arch/${CMAKE_SYSTEM_PROCESSOR}/*.S")
target_sources(seedpoint_collector_objects PRIVATE ${assembly})
# The transition stubs call these with a program's arguments in vector registers.
set_source_files_properties(threads/Transitions.cpp threads/Cleanups.cpp
  threads/Switches.cpp threads/UnseenSwitches.cpp api/Callbacks.cpp api/Calls.cpp
  os/ThreadLocals.cpp
  PROPERTIES COMPILE_OPTIONS -mgeneral-regs-only)

set(schedule $<TARGET_OBJECTS:seedpoint_schedule_objects>)
set(collector $<TARGET_OBJECTS:seedpoint_collector_objects>)

add_library(seedpoint_schedule STATIC ${schedule})
add_library(seedpoint_static STATIC ${schedule} ${collector})
add_library(seedpoint_shared SHARED ${schedule} ${collector})
set_target_properties(seedpoint_schedule PROPERTIES OUTPUT_NAME seedpoint-schedule)
set_target_properties(seedpoint_static seedpoint_shared PROPERTIES OUTPUT_NAME seedpoint)

# -z now: lazy binding would clobber registers that the entry stubs preserve.
# -z nodelete: the heap outlives any library that loaded the runtime.
target_link_options(seedpoint_shared PRIVATE
  LINKER:-z,now LINKER:-z,nodelete LINKER:--gc-sections LINKER:--as-needed
  LINKER:-Bsymbolic-functions)

foreach(library seedpoint_schedule seedpoint_static seedpoint_shared)
  set_target_properties(${library} PROPERTIES LINKER_LANGUAGE C)
  target_include_directories(${library} INTERFACE
    "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
    "$<INSTALL_INTERFACE:include>")
endforeach()

# For unit tests: the whole runtime, with its private headers.
add_library(seedpoint_internals INTERFACE)
target_link_libraries(seedpoint_internals INTERFACE
  seedpoint_static seedpoint_runtime_headers)

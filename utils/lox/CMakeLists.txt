# Only the runtime is instrumented. The compiler is ordinary C++.
add_library(lox-runtime STATIC
  runtime/Objects.c runtime/Process.c runtime/Strings.c runtime/Table.c)
set_target_properties(lox-runtime PROPERTIES POSITION_INDEPENDENT_CODE ON)
seedpoint_instrument(lox-runtime)

add_executable(lox
  Expressions.cpp Main.cpp Parser.cpp Resolver.cpp Scanner.cpp Statements.cpp)
target_compile_definitions(lox PRIVATE LOX_VERSION="${PROJECT_VERSION}")
# JIT code finds the runtime among the compiler's own exported symbols.
target_link_libraries(lox PRIVATE
  -Wl,--whole-archive lox-runtime -Wl,--no-whole-archive Seedpoint::JIT)
target_link_options(lox PRIVATE "LINKER:--export-dynamic-symbol=lox_*")

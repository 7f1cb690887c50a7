seedpoint_unittest(HeapTests
  SOURCES Model.cpp ModelTest.cpp ServicesTest.cpp MisuseTest.cpp ThreadsTest.cpp
    OwnHeapTest.cpp PausesTest.cpp LimitsTest.cpp
  LIBRARIES seedpoint_internals)

# The runtime reads its settings once, so each set needs a process of its own.
function(heap_test_under name)
  add_test(NAME HeapTests.${name} COMMAND HeapTests)
  set_tests_properties(HeapTests.${name} PROPERTIES ENVIRONMENT "GTEST_FILTER=Model.*:Threads.*;${ARGN}")
endfunction()

# The model's ambiguous words pin objects and retain dead ones, so it needs more room.
heap_test_under(SmallHeapWithUnions SEEDPOINT_NURSERY=64k SEEDPOINT_HEAP_LIMIT=16M GTEST_FILTER=Model.Unions*)
heap_test_under(SmallHeap SEEDPOINT_NURSERY=64k SEEDPOINT_HEAP_LIMIT=3M GTEST_FILTER=Model.*:Threads.*-*Unions*)
heap_test_under(Helped SEEDPOINT_GC_THREADS=3)
heap_test_under(Verified SEEDPOINT_PROTECT=1 SEEDPOINT_VERIFY=1)
heap_test_under(Poisoned SEEDPOINT_SEED=1 SEEDPOINT_RATE=0.02)
heap_test_under(Protected SEEDPOINT_SEED=2 SEEDPOINT_POLICY=guided SEEDPOINT_PROTECT=1 SEEDPOINT_VERIFY=1)

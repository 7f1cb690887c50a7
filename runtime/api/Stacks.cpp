// Fibers' stacks and coroutines' frames. sp_stack_switch is a stub in arch/.
#include "api/Arguments.h"
#include "collect/Collector.h"
#include "collect/Startup.h"
#include "threads/AllRoots.h"
#include "threads/StackTable.h"
#include "threads/Switches.h"

#ifdef __x86_64__
#include "arch/x86_64/Contexts.h"

#include <dlfcn.h>
#include <link.h>
#endif

using namespace seedpoint;

/// Ours stands in only for glibc's own, and not for one that a sanitizer or the
/// program has put before it.
static void chooseContextSwapper() {
#ifdef __x86_64__
  dl_find_object Image;
  if (!hasShadowStack() &&
      _dl_find_object(reinterpret_cast<void *>(&swapcontext), &Image) == 0 &&
      strcmp(basename(Image.dlfo_link_map->l_name), "libc.so.6") == 0)
    __atomic_store_n(&SeedpointContextSwapper, &seedpointSwapContext,
                     __ATOMIC_RELAXED);
#endif
}

SP_EXPORT sp_stack *sp_stack_add(void *Low, size_t Size, sp_ref Owner) {
  startRuntime();
  if (Owner)
    runningThread(__func__);
  if (!TheStacks.isUsed())
    chooseContextSwapper();
  StackRecord *Added;
  {
    HeapAccess Held(__func__);
    Added =
        &TheStacks.add(addressOf(Low), Size, objectArgument(Owner, __func__));
  }
  if (Thread *Self = ThisThread; Self && sp_mutator_v1.outside == SP_INSIDE)
    adoptIfCurrent(*Self, *Added);
  return reinterpret_cast<sp_stack *>(Added);
}

SP_EXPORT void sp_stack_remove(sp_stack *Stack) {
  if (!Stack)
    return;
  HeapAccess Held(__func__);
  TheStacks.remove(*reinterpret_cast<StackRecord *>(Stack));
}

SP_EXPORT void sp_frame_add(void *Frame, const sp_layout *Layout) {
  HeapAccess Held("a coroutine");
  TheRoots.Coroutines.add(addressOf(Frame), *Layout,
                          addressOf(__builtin_return_address(0)));
}

SP_EXPORT void sp_frame_remove(void *Frame) {
  HeapAccess Held("a coroutine");
  if (TheRoots.Coroutines.remove(addressOf(Frame)) && ThisThread &&
      ThisThread->Finalizing)
    TheCollector.Pace.noteRootFinalized();
}

SP_EXPORT void sp_frame_own(void *Frame, sp_ref Owner) {
  runningThread(__func__);
  HeapAccess Held(__func__);
  TheRoots.Coroutines.setOwner(addressOf(Frame),
                               objectArgument(Owner, __func__));
}

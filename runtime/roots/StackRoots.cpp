// The frame walker.
//
// No frame is passed over: each is stepped by its own unwind data, each in a
// mapped function must have a record, and the walk must end at the stack's
// base. Anything else stops the program. Only between a callback and the call
// during which it came does the walk leap, since all those frames are foreign.
//
// A minor scan may end early, at a mark. A frame zeroes its mark before a call
// and a scan stamps it, so a stamp means that the frame has been waiting since
// an earlier scan, and so have all older ones. Their private slots are as that
// scan left them. They matter only if they point at young objects, and
// YoungLimit bounds the frames that do. Their shared roots may have been
// written, so SharedFrames lists those frames, and every scan visits them.

#include "roots/StackRoots.h"

#include "base/Bits.h"
#include "roots/CallSites.h"
#include "roots/Registry.h"
#include "unwind/UnwindTables.h"

#include <algorithm>

/// Where the main thread's stack pointer was when the program was entered.
extern "C" __attribute__((visibility("default"))) void *__libc_stack_end;

namespace seedpoint {
namespace {

constexpr uintptr_t Stamp = 0x5eed'5ca9'9ed0'0001;

bool isNearMainBase(uintptr_t SP, uintptr_t Distance) {
  auto Base = reinterpret_cast<uintptr_t>(__libc_stack_end);
  return (SP < Base ? Base - SP : SP - Base) <= Distance;
}

uintptr_t addressOf(Place P, const Frame &F) {
  return F.get(P.Register) + P.Offset;
}

uintptr_t &wordAt(Place P, const Frame &F) {
  return *reinterpret_cast<uintptr_t *>(addressOf(P, F));
}

bool visitRegion(const MapRoot &Root, const Frame &F, RootVisitor &Visitor) {
  bool Again = false;
  for (ByteReader Runs = Root.runs(); !Runs.atEnd();)
    Again |= Visitor.visitRun(addressOf(Root.At, F), readMapRun(Runs));
  return Again;
}

bool visitSharedRoots(const CallSite &Site, const Frame &F,
                      RootVisitor &Visitor) {
  bool Again = false;
  for (const MapRoot &Root : TheCallSites.roots(Site)) {
    if (Root.Form == MapRoot::SharedRegion)
      Again |= visitRegion(Root, F, Visitor);
    if (Root.Form != MapRoot::Chain)
      continue;
    for (auto *Node =
             reinterpret_cast<const sp_frame_node *>(wordAt(Root.At, F));
         Node; Node = Node->next)
      for (uint64_t I = 0; I < Node->count; ++I)
        Again |= Visitor.visitLayout(
            reinterpret_cast<uintptr_t>(Node->address) + I * Node->layout->size,
            *Node->layout);
  }
  return Again;
}

/// Returns whether a private slot must be seen again.
bool visitFrame(const CallSite &Site, const Frame &F, RootVisitor &Visitor) {
  Visitor.ReturnAddress = F.PC;
  // While its base moves, a derived pointer is kept as a distance from it.
  std::span<const MapRoot> Roots = TheCallSites.roots(Site);
  for (const MapRoot &Root : Roots.first(Site.DerivedCount))
    wordAt(Root.At, F) -= wordAt(Root.Base, F);

  bool Again = false;
  for (Place Slot : TheCallSites.slots(Site))
    Again |= Visitor.visitSlot(addressOf(Slot, F), Slot.Kind);
  if (Roots.empty())
    return Again;

  if (Site.HasSharedRoots)
    visitSharedRoots(Site, F, Visitor);
  for (const MapRoot &Root : Roots.subspan(Site.DerivedCount))
    if (Root.Form == MapRoot::Region)
      Again |= visitRegion(Root, F, Visitor);
  for (const MapRoot &Root : Roots.first(Site.DerivedCount))
    wordAt(Root.At, F) += wordAt(Root.Base, F);
  return Again;
}

/// The kernel resumes a thread after its system call, or at it to restart it.
bool isAtSystemCall(uintptr_t Address) {
#if defined(__x86_64__)
  constexpr uint8_t Call[] = {0x0f, 0x05};
#else
  constexpr uint32_t Call[] = {0xd4000001};
#endif
  const auto *Code = reinterpret_cast<const char *>(Address);
  return memcmp(Code, Call, sizeof Call) == 0 ||
         memcmp(Code - sizeof Call, Call, sizeof Call) == 0;
}

/// F has just been stepped out of a callback's stub.
const Transition &callbackBelow(const Frame &F) {
  return reinterpret_cast<const Transition *>(F.SP)[-1];
}

template <class Function>
void forEachPin(const CallSite &Site, const Frame &F, Function Visit) {
  for (const MapRoot &Root : TheCallSites.roots(Site)) {
    if (Root.Form == MapRoot::Pin)
      Visit(wordAt(Root.At, F));
    if (Root.Form == MapRoot::Pins)
      for (uintptr_t At = alignUp(wordAt(Root.Base, F), 8);
           At + 8 <= wordAt(Root.At, F); At += 8)
        Visit(loadStackWord(At));
  }
}

/// A pinned object may stay young, and must then be pinned by the next minor
/// collection too. It cannot move, so the visitor is given a copy of the word.
bool pinsYoungObject(const CallSite &Site, const Frame &F,
                     RootVisitor &Visitor) {
  bool Again = false;
  forEachPin(Site, F, [&](uintptr_t Word) {
    Word &= SP_TARGET_ADDRESS;
    Again |= Visitor.Visit(Visitor, &Word, SP_SLOT_REF);
  });
  return Again;
}

constexpr const char *SwitchAdvice =
    "A fiber needs sp_stack_add, and must be reached by swapcontext or from "
    "native code under sp_stack_switch";

} // namespace

class StackRoots::Scan {
public:
  Scan(StackRoots &Stack, Frame Top, StackScan Mode, RootVisitor &Visitor)
      : Stack(Stack), Visitor(Visitor), F(Top),
        IsMinor(Mode == StackScan::Minor),
        Remembers(Mode != StackScan::Inspect),
        TrustsMarks(Mode == StackScan::Minor &&
                    Stack.Generation == TheCallSites.generation()),
        OldFrames(Stack.SharedFrames.size()) {}

  void run() {
    while (!Stack.isBase(F)) {
      const CallSite &Site = TheCallSites.at(F.PC);
      if (Site.Kind == CallSite::Recorded) {
        if (Site.HasMark && checkMark(wordAt(Site.Mark, F)))
          return finish(revisitOldFrames());
        if (visitFrame(Site, F, Visitor) ||
            (Site.HasPins && (IsMinor || Visitor.SeesPins) &&
             pinsYoungObject(Site, F, Visitor)))
          YoungLimit = F.SP;
        if (Site.HasSharedRoots && Remembers)
          Stack.SharedFrames.push(F);
        JustInterrupted = false;
      } else if (Site.Kind == CallSite::Callback) {
        if (!leaveCallback(Site))
          break;
        continue;
      } else if (Site.Kind != CallSite::Foreign) {
        checkUnrecorded(Site);
      }

      uintptr_t CalleeSP = F.SP;
      Step Result = stepFrame(F, Site.Rule);
      if (Result != Step::Caller || F.SP <= CalleeSP) [[unlikely]]
        handleUnusualStep(Result);
    }
    finish(0);
  }

private:
  /// False if the thread has no older frames that matter.
  bool leaveCallback(const CallSite &Site) {
    stepFrame(F, Site.Rule);
    const Transition &Callback = callbackBelow(F);
    if (Callback.Origin == Transition::Interrupted)
      refuseSignal("a call into foreign code", F.PC);
    SP_CHECK(Callback.Origin != Transition::Arrived || !Stack.Size ||
                 Stack.holds(reinterpret_cast<uintptr_t>(&Callback)),
             "cannot walk the stack: the fiber that began at %s was resumed "
             "unseen. %s",
             CodeName(Callback.Target & SP_TARGET_ADDRESS).str(), SwitchAdvice);
    if (!Callback.Outer)
      return false;
    OutOfOrder |= Callback.Outer < &Callback;
    F = callerOf(*Callback.Outer);
    return true;
  }

  /// Whether the walk may end here.
  bool checkMark(uintptr_t &Mark) const {
    if (Mark == Stamp)
      return TrustsMarks && F.SP > Stack.YoungLimit;
    if (Remembers)
      Mark = Stamp;
    return false;
  }

  /// Visits the shared roots of F and older frames, and counts those frames.
  size_t revisitOldFrames() {
    size_t Count = 0;
    for (; Count < OldFrames && Stack.SharedFrames[Count].SP >= F.SP; ++Count) {
      const Frame &Old = Stack.SharedFrames[Count];
      Visitor.ReturnAddress = Old.PC;
      visitSharedRoots(TheCallSites.at(Old.PC), Old, Visitor);
    }
    return Count;
  }

  void finish(size_t KeptFrames) {
    Visitor.ReturnAddress = 0;
    if (!Remembers)
      return;
    FrameList &Frames = Stack.SharedFrames;
    std::reverse(Frames.begin() + OldFrames, Frames.end());
    size_t NewFrames = Frames.size() - OldFrames;
    for (size_t I = 0; I < NewFrames; ++I)
      Frames[KeptFrames + I] = Frames[OldFrames + I];
    Frames.truncate(KeptFrames + NewFrames);
    Stack.YoungLimit = YoungLimit;
    // A handler or a callback may run on another stack, where addresses do not
    // give age.
    Stack.Generation = OutOfOrder ? 0 : TheCallSites.generation();
  }

  void checkUnrecorded(const CallSite &Site) const {
    // What a signal interrupted may be an ordinary leaf call, whose caller has
    // references in registers; it cannot be told from a tail call.
    if (JustInterrupted)
      refuseSignal("instrumented code", F.PC);
    SP_CHECK(Site.Kind == CallSite::Rootless,
             "the call that returns to %s has no stack-map record, yet it led "
             "to a collection. Its callee is wrongly marked as one that cannot "
             "collect (\"gc-leaf-function\"), or the map is corrupt",
             CodeName(F.PC).str());
  }

  [[noreturn]] static void refuseSignal(const char *What, uintptr_t Address) {
    fatal("cannot collect in a signal handler: the signal interrupted %s at "
          "%s, where roots cannot be found. Install the handler with "
          "sigaction or signal, and have it leave by a return or a jump",
          What, CodeName(Address).str());
  }

  void crossSignal() {
    uintptr_t Address;
    Step Result = crossSignalFrame(F, Address);
    UnwindEntry Entry;
    bool Found = findUnwindEntry(Address, Entry) != Lifetime::NotFound;
    if (Found && TheCode.findMappedFunction(Entry.Begin))
      refuseSignal("instrumented code", Address);
    // An instrumented function with no safepoint has no map, so it looks
    // native, yet it has references in registers. It makes no system call.
    if (!Found || Result != Step::Caller || !isAtSystemCall(Address))
      refuseSignal("code", Address);
    OutOfOrder = JustInterrupted = true;
  }

  [[gnu::noinline]] void handleUnusualStep(Step Result) {
    if (Result == Step::Signal)
      return crossSignal();
    SP_CHECK(
        Result != Step::Caller,
        "cannot walk the stack: the frame at %s is not above its callee's. "
        "%s",
        CodeName(F.PC).str(), SwitchAdvice);
    // The entry points of the program and of the dynamic loader push a few
    // words, and not all have unwind data.
    if (isNearMainBase(F.SP, 64)) {
      Stack.BaseSP = F.SP;
      Stack.BasePC = F.PC;
      return;
    }
    SP_CHECK(Result != Step::Outermost,
             "cannot walk the stack: it ends at %s, which is not the thread's "
             "base. %s",
             CodeName(F.PC).str(), SwitchAdvice);
    fatal("cannot walk the stack: the code at %s has no unwind data. Build it "
          "with -fasynchronous-unwind-tables, or give its .eh_frame to "
          "sp_code_add. %s",
          CodeName(F.PC).str(), SwitchAdvice);
  }

  StackRoots &Stack;
  RootVisitor &Visitor;
  Frame F;
  const bool IsMinor, Remembers, TrustsMarks;
  /// SharedFrames has this many from the last scan, and then this scan's.
  const size_t OldFrames;
  uintptr_t YoungLimit = 0;
  bool OutOfOrder = false, JustInterrupted = false;
};

void StackRoots::attach() {
  SoughtBase = true;
  Frame F;
  captureFrame(F);
  // The main thread's base is known, so start-up reads no unwind data.
  if (isNearMainBase(F.SP, 64 << 10))
    return;
  for (;;) {
    uintptr_t CalleeSP = F.SP, Ignored;
    Step Result = stepFrame(F);
    if (Result == Step::Signal && crossSignalFrame(F, Ignored) == Step::Caller)
      continue;
    if (Result == Step::Outermost) {
      BaseSP = F.SP;
      BasePC = F.PC;
    }
    if (F.SP <= CalleeSP)
      return; // If the base was not found, the first scan says why.
  }
}

uintptr_t StackRoots::attachFiber() {
  SoughtBase = true;
  BasePC = 0;
  Frame F;
  captureFrame(F);
  do
    BaseSP = F.SP;
  while (stepFrame(F) == Step::Caller && F.SP > BaseSP &&
         (!Size || F.SP <= Low + Size));
  return BaseSP;
}

void StackRoots::detach() {
  Lock Guard(TheCode.Mutex);
  SharedFrames.release();
  *this = {};
}

void StackRoots::scan(Frame Top, StackScan Mode, RootVisitor &Visitor) {
  Lock Guard(TheCode.Mutex);
  Scan(*this, Top, Mode, Visitor).run();
}

bool StackRoots::scanSharedRoots(RootVisitor &Visitor) const {
  Lock Guard(TheCode.Mutex);
  bool Again = false;
  for (const Frame &F : SharedFrames) {
    Visitor.ReturnAddress = F.PC;
    Again |= visitSharedRoots(TheCallSites.at(F.PC), F, Visitor);
  }
  return Again;
}

/// Gives Visit each frame but the unchanged ones above SkipAbove, and returns
/// whether one of them is a signal's. Where the stack cannot be walked it ends,
/// and leaves the message to a scan.
template <class Function>
bool StackRoots::survey(Frame F, uintptr_t SkipAbove, Function Visit) const {
  Lock Guard(TheCode.Mutex);
  bool TrustsMarks = Generation == TheCallSites.generation();
  bool InHandler = false;
  while (!isBase(F)) {
    const CallSite &Site = TheCallSites.at(F.PC);
    if (Site.HasMark && TrustsMarks && F.SP > SkipAbove &&
        wordAt(Site.Mark, F) == Stamp)
      break;
    Visit(Site, F);
    uintptr_t CalleeSP = F.SP, Ignored;
    Step Result = stepFrame(F, Site.Rule);
    if (Site.Kind == CallSite::Callback) {
      const Transition &Callback = callbackBelow(F);
      InHandler |= Callback.Origin == Transition::Interrupted;
      if (!Callback.Outer)
        break;
      F = callerOf(*Callback.Outer);
    } else if (Result == Step::Signal) {
      InHandler = true;
      if (crossSignalFrame(F, Ignored) != Step::Caller)
        break;
    } else if (F.SP <= CalleeSP) {
      break;
    }
  }
  return InHandler;
}

uintptr_t findFrameWithRoots(Frame Top, RootVisitor &IsReference) {
  uintptr_t Found = 0;
  StackRoots().survey(Top, 0, [&](const CallSite &Site, const Frame &F) {
    if (!Found && Site.Kind == CallSite::Recorded &&
        (Site.HasSharedRoots || visitFrame(Site, F, IsReference) ||
         pinsYoungObject(Site, F, IsReference)))
      Found = F.PC;
  });
  return Found;
}

bool StackRoots::isInSignalHandler(Frame Top) const {
  return survey(Top, /*SkipAbove=*/0, [](auto &, auto &) {});
}

bool StackRoots::leadsToBase(Frame Top) const {
  bool Leads = false;
  survey(Top, UINTPTR_MAX, [&](const CallSite &Site, Frame F) {
    stepFrame(F, Site.Rule);
    Leads |= Site.Kind == CallSite::Callback || isBase(F) ||
             isNearMainBase(F.SP, 64);
  });
  return Leads;
}

void StackRoots::listPins(Frame Top, StackScan Mode,
                          Vector<uintptr_t> &Words) const {
  survey(Top, Mode == StackScan::Minor ? YoungLimit : UINTPTR_MAX,
         [&](const CallSite &Site, const Frame &F) {
           if (Site.HasPins)
             forEachPin(Site, F, [&](uintptr_t Word) { Words.push(Word); });
         });
}

} // namespace seedpoint

// The protocol between a supervisor (`seedpoint sweep`) and the schedule
// library in the program that it runs. Both ends include this header and run on
// one machine, so messages are plain structs.
//
// A RUN is one process with one set of SEEDPOINT_* settings. It writes what it
// does into a result file, through a shared mapping, so that the result
// survives any death. There are two ways to start one.
//
// By exec: put the settings and SEEDPOINT_RESULT_FD=<inherited descriptor> in
// the program's environment. If Result::Magic is still 0 after the exit, the
// program has no Seedpoint runtime.
//
// By fork: start the program once, with SEEDPOINT_SERVER_FD=<inherited end of
// an AF_UNIX SOCK_SEQPACKET pair>. Each datagram from the program is one Reply.
//
//   1. The runtime sends Hello before main. Without the runtime none comes, and
//      the program simply runs; the socket reads end-of-file when it has ended.
//   2. At the fork point it sends Ready, or SecondThread and exits. The fork
//      point is start-up, or the first sp_fork_point() if the environment has
//      SEEDPOINT_FORK_POINT=1. Hello and then end-of-file means that the
//      program ended before it got there. Warm-up output, flushed, goes to the
//      descriptors that the server was started with.
//   3. Each Request gets Started and later Exited, or else ForkFailed. Any
//      number of runs may be live. A run leads its own process group, whose id
//      is its pid, before Started is sent. To cut a run off, kill that group.
//      When a run ends, the server kills what is left of its group.
//   4. When the socket closes, the server kills every live group and exits. A
//      run is also killed if the server dies.
//
// The first process with a runtime claims the result file. It closes the
// descriptors and removes the variables that name them. Any other process of
// the run is a GUEST, and writes only to Result::Others: a child of fork, a
// wrapper's later command, or a program that finds SEEDPOINT_RUN_PATH.
//
// A run with a result file always counts its safepoints, schedule or not.
// Unless it has the wish WantSilence it prints what it would print alone, but
// starts no symbolizer.
//
// Any process that has SEEDPOINT_RUN_PATH also appends NOTICES to the end of
// the result file, each in one write. They are for what has no fixed size or
// number.
//
// REPLAY. The settings of a run, in the environment of a plain exec, give the
// same fingerprint; with a fork point they include SEEDPOINT_FORK_POINT=1 and
// SEEDPOINT_INPUT=<file>. So does SEEDPOINT_AT=<its entries> in place of the
// seed, with SEEDPOINT_SWITCHES=<its switches> if it was interleaved.
// docs/settings.md has the syntax of these, which a supervisor needs:
//
//   SEEDPOINT_AT=@FILE
//       Entries from a file, between commas or white space.
//   SEEDPOINT_AT_CODE=[IMAGE+]0xBEGIN-0xEND[:KIND],...   or @FILE, one a line
//       Collects at every safepoint where a call among the innermost four
//       frames lies in a range (return address - 1, as an ELF address). IMAGE
//       is a library's file name, without folders; with none it is the
//       executable. KIND defaults to full.
//   SEEDPOINT_EXPLAIN=<Finding::Explain>
//       Added to a failing run's settings, makes the same run, more slowly,
//       with Finding::Allocated in full and, for a missing barrier,
//       Finding::Stored. The token belongs to one schedule: take it from the
//       run being explained.
#ifndef SEEDPOINT_RESULTS_PROTOCOL_H
#define SEEDPOINT_RESULTS_PROTOCOL_H

#include <stddef.h>
#include <stdint.h>

namespace seedpoint::protocol {

/// Raised when anything here changes. Magic and Version never move.
inline constexpr uint32_t Version = 5;
inline constexpr uint32_t Magic = 0x53504e54;

inline constexpr char ServerVariable[] = "SEEDPOINT_SERVER_FD";
inline constexpr char ResultVariable[] = "SEEDPOINT_RESULT_FD";
/// Optional: a path to the same file, such as /proc/PID/fd/N. It comes first,
/// since a wrapper may close the descriptor or reuse its number.
inline constexpr char ResultPathVariable[] = "SEEDPOINT_RESULT_PATH";
/// Optional: the same path again. It is handed down, and makes only guests.
inline constexpr char RunPathVariable[] = "SEEDPOINT_RUN_PATH";

/// Its only use is to take up room, which fixes where the stack starts.
inline constexpr char PaddingVariable[] = "SEEDPOINT_PADDING";

//--- Messages -----------------------------------------------------------------

/// A datagram is a Request, then "NAME=VALUE\0" any number of times. These are
/// set on top of the server's environment, and an empty value unsets. The run's
/// corpus file is SEEDPOINT_INPUT. SEEDPOINT_HEAP_LIMIT and SEEDPOINT_NURSERY
/// are fixed by the server's environment. SCM_RIGHTS carries four descriptors:
/// standard input, output and error, and the result file.
struct Request {
  uint32_t Magic = protocol::Magic;
  uint32_t Version = protocol::Version;
  uint64_t Id = 0; ///< The supervisor's own; replies repeat it.
};
inline constexpr size_t MaxRequestBytes = 32768;
inline constexpr unsigned RequestDescriptors = 4;

enum class Event : uint32_t {
  Hello = 1,
  Ready,
  SecondThread, ///< Status is the number of live threads.
  Started,
  ForkFailed, ///< Status is an errno value.
  Exited      ///< Status is as from waitpid.
};

struct Reply {
  uint32_t Magic = protocol::Magic;
  uint32_t Version = protocol::Version;
  Event What = Event::Hello;
  int32_t Pid = 0; ///< The run's, or else the server's.
  uint64_t Id = 0;
  int64_t Status = 0;
  uint64_t UserMicroseconds = 0; ///< This and the next two come with Exited.
  uint64_t SystemMicroseconds = 0;
  uint64_t PeakKilobytes = 0;
};

//--- Results ------------------------------------------------------------------

/// A place in code: an index into Result::Images, and an ELF virtual address as
/// llvm-symbolizer takes it. A call is named by its return address less one,
/// so no address needs adjusting.
struct Place {
  uint64_t Offset;
  uint32_t Image;
  uint32_t Unused;
};
/// Code in no file, such as a JIT's. A site's Offset is then its rank among
/// such sites by first visit, and a frame's is its address.
inline constexpr uint32_t NoImage = ~0U;
/// Offset is the number given to sp_schedule_poll_at.
inline constexpr uint32_t NamedSite = ~1U;

inline constexpr unsigned MaxFrames = 32;
/// Innermost first, without the runtime's own frames. Empty if unknown.
struct Stack {
  uint64_t Depth;
  Place Frames[MaxFrames];
};

/// What one collection does. KindNames has the spelling of each.
enum class Kind : uint8_t {
  None,
  Minor,   ///< Survivors age as usual.
  Full,    ///< Every unpinned object moves, the old ones too.
  Promote, ///< A minor collection that makes every survivor old.
  Keep     ///< A minor collection that leaves every survivor young.
};
inline constexpr const char *KindNames[] = {"none", "minor", "full", "promote",
                                            "keep"};

/// A scheduled collection. In SEEDPOINT_AT it is [tTHREAD:]SAFEPOINT[:KIND],
/// where thread 0 (the main one) and "minor" may be left out.
struct Entry {
  uint64_t Safepoint;
  uint32_t Thread;
  Kind What;
};

/// A thread's departure from the fixed order of an interleaved run. In
/// SEEDPOINT_SWITCHES it is tTHREAD:STEP:tTO.
struct Switch {
  uint64_t Step;
  uint32_t Thread;
  uint32_t To;
};

/// A safepoint's site, or a frame of calling contexts. The frames make a tree
/// whose roots are sites, and one that is Reached stands for the context that
/// ends with it.
struct Site {
  Place Where;
  uint32_t Flags;
  /// The frame that this one called: an earlier position in the list, from 1.
  uint32_t Callee;
};
/// A native call to sp_alloc is a site that is reached but was not compiled.
enum SiteFlag : uint32_t {
  Compiled = 1,
  Reached = 2,
  Collected = 4,
  ContextFrame = 8,
  CutShort = 16 ///< The context has more frames than were looked at.
};
/// The Image of a frame that only says that the stack ended there.
inline constexpr uint32_t NoFrame = ~2U;

enum class Fault : uint32_t {
  None,
  Signal,         ///< A crash that no detector recognises.
  RuntimeError,   ///< The runtime stopped the program; Message says why.
  StalePointer,   ///< An access to memory that a collection had emptied.
  PoisonUsed,     ///< A crash on a word that was read from such memory.
  MissingBarrier, ///< An old-to-young reference that nothing recorded.
  StaleReference, ///< A root or field that points at emptied memory.
  BadReference,   ///< A root or field that points at no object's start.
  Deadlock        ///< Used is the first thread's, and notices have them all.
};
inline constexpr const char *FaultNames[] = {
    "none",        "signal",          "runtime error",   "stale pointer",
    "poison used", "missing barrier", "stale reference", "bad reference",
    "deadlock"};

/// The first thing that went wrong. Strings are terminated, and empty if
/// unknown. Two runs fail in the same way if What, Signal, Holder, HolderOffset
/// and, when there is one, Used.Frames[0] agree.
struct Finding {
  Fault What; ///< Written last.
  int32_t Signal;
  uint32_t Thread;
  uint16_t Threaded;     ///< The process has had more than one thread.
  uint16_t WasFreed;     ///< Moved is where the object was freed.
  uint64_t Safepoint;    ///< The last one that Thread counted.
  Entry MovedBy;         ///< Any cause of collection. What is None if unknown.
  uint64_t HolderOffset; ///< Of the field, for the verifier's findings.
  char Message[512];     ///< The report's first line, less seed and safepoint.
  char Type[128];        ///< Of the object pointed at.
  char Holder[128];      ///< The type that holds the field, or the root's kind.
  char Explain[64];      ///< For SEEDPOINT_EXPLAIN; empty if it adds nothing.
  Stack Used;            ///< The faulting instruction.
  Stack Moved;           ///< The safepoint of MovedBy.
  Stack Allocated;       ///< One frame at most, without SEEDPOINT_EXPLAIN.
  Stack Stored;          ///< The store that had no barrier.
  Stack Noticed;         ///< The safepoint at which the verifier ran.
};

/// Totals over all threads since the fork point, as in the exit summary. After
/// SIGKILL they are as of the last collection.
struct Counters {
  uint64_t Safepoints;
  uint64_t Polls;
  uint64_t Scheduled;
  uint64_t Pressure;
  uint64_t Explicit;
  uint64_t Minors;
  uint64_t Fulls;
  uint64_t Moved;
  /// Scheduled collections that moved or freed something, or that a runtime's
  /// own collector finished. 0 means vacuous.
  uint64_t Effective;
  /// The most objects that one collection moved: a measure of what one costs.
  uint64_t MostMoved;
  uint64_t Fingerprint;
  /// Of an interleaved run: how often another thread got the turn, a hash of
  /// where, and whether the program read a clock.
  uint64_t Switches, Order, ReadClock;
};

enum Wish : uint32_t {
  WantEntries = 1,       ///< List the scheduled collections, and the switches.
  WantCompiledSites = 2, ///< At exit, list the sites never reached too.
  WantSymbols = 4,       ///< A person reads the run's own report.
  /// Print no start line, trace, summary or report, and put warnings in
  /// Result::Messages. The program's own tests may check standard error.
  WantSilence = 8,
  WantStacks = 16 ///< Give a notice of each of the first MaxStacks collections.
};

enum class Topic : uint32_t {
  /// A program was executed. Value is its count of arguments. The body is
  /// terminated strings: its folder, its executable, what its standard input
  /// is, the arguments and the environment.
  Started,
  /// Value is the status. The body is a uint64_t, the process's safepoints.
  Exited,
  Crashed,    ///< Value is the signal, and the body is as for Exited.
  Sanitizer,  ///< The body is AddressSanitizer's report.
  Collection, ///< The body is an Entry, and then its Places, innermost first.
  Switched,   ///< The body is a Switch, and with WantStacks perhaps its Stack.
  Stuck,      ///< The body is a StuckThread.
  Threaded,   ///< The process has started a second thread. There is no body.
  Inexact     ///< The body says why the interleaved run will not replay.
};

/// A thread of a deadlock.
struct StuckThread {
  uint32_t Number;
  char Reason[68]; ///< Follows "waits", as in "for a mutex".
  Stack Where;
};

struct Notice {
  Topic About;
  int32_t Pid;
  int32_t Value;
  uint32_t BodyBytes;
};

inline constexpr uint64_t MaxNoticeBytes = 256 << 20; ///< Of all together.
inline constexpr unsigned MaxStacks = 4096, MaxCollectionFrames = 256;

inline constexpr unsigned MaxImages = 64;
inline constexpr unsigned MaxPath = 1024;

/// The safepoints of an exhaustive run, over all its threads and processes.
/// Each is added atomically as it is met, so no death or exec loses one.
struct Census {
  uint64_t Safepoints;
  /// A sum of hashes of each one's thread, number and site. Two runs that agree
  /// in it mean the same thing by each number.
  uint64_t Path;
  /// Those of the run's share whose full collection came to its end.
  uint64_t Covered;
  uint32_t Threaded;     ///< Whether any was off a main thread.
  uint32_t OwnCollector; ///< Whether any was not of Seedpoint's collector.
};

/// What all of a run's guests did. They update it atomically.
struct Guests {
  uint64_t Safepoints, Scheduled, Moved, Effective; ///< As in Counters.
  /// Signals and runtime errors. A test may expect these of its children.
  uint64_t Crashes;
  Census Met;       ///< The first process adds to this too.
  uint32_t Claimed; ///< By the guest that writes the rest.
  uint32_t ImageCount;
  Finding Found; ///< A detector's, with places in the images below.
  char Images[MaxImages][MaxPath];
};

/// The start of a result file, such as a memfd. The supervisor sizes a zeroed
/// file with resultBytes, and sets the three fields marked "in". Untouched
/// pages cost nothing. The program can scribble here: bound what you read.
struct Result {
  uint32_t Magic;
  uint32_t Version;
  uint32_t Wishes; ///< In.
  uint32_t ImageCount;
  uint64_t SiteCapacity;  ///< In.
  uint64_t EntryCapacity; ///< In.
  uint64_t SiteCount;     ///< Above the capacity if some were left out.
  uint64_t EntryCount;    ///< Likewise.
  uint32_t ForkPointReached;
  uint32_t Exited;      ///< The run reached exit or _exit.
  uint32_t ManagedHeap; ///< Seedpoint's collector made a collection.
  uint32_t Unused;
  uint64_t MessageBytes; ///< Above the capacity if some were left out.
  Counters Totals;
  Finding Found;
  /// Absolute paths. Image 0 is the executable; other indices vary by run.
  char Images[MaxImages][MaxPath];
  Guests Others;
  char Messages[16 << 10]; ///< Of all the run's processes.
};

constexpr size_t resultBytes(uint64_t SiteCapacity, uint64_t EntryCapacity) {
  return sizeof(Result) + SiteCapacity * sizeof(Site) +
         EntryCapacity * sizeof(Entry);
}
/// Where the sites are in the file: each one once, in no order.
inline constexpr size_t SitesOffset = sizeof(Result);
/// Where the entries are in the file, in the order that they happened.
constexpr size_t entriesOffset(uint64_t SiteCapacity) {
  return resultBytes(SiteCapacity, 0);
}

} // namespace seedpoint::protocol

#endif

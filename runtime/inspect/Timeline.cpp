// Each collection is one write, over the bracket that ended the last. So the
// file is whole at any moment, however the process ends.
//
// The writer locks its file. A second process that is given the same name, by
// a fork or by its environment, adds its process id to the name.
#include "inspect/Timeline.h"

#include "base/Print.h"
#include "inspect/JsonStream.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

namespace seedpoint::inspect {
namespace {

/// Some releases of Perfetto stop at the first key that they do not know.
constexpr char Ending[] = "\n],\"seedpoint_format\":1}\n";

void addMicroseconds(Text &Out, const char *Key, uint64_t Nanoseconds) {
  Out.add(",\"%s\":%lu.%03lu", Key, Nanoseconds / 1000, Nanoseconds % 1000);
}

/// Leaves the event open.
void addEvent(Text &Out, char Type, const char *Name, uint64_t At, pid_t Thread,
              pid_t Process) {
  Out.add(",\n{\"ph\":\"%c\",\"cat\":\"gc\",\"name\":\"%s\",\"pid\":%d,"
          "\"tid\":%d",
          Type, Name, Process, Thread);
  addMicroseconds(Out, "ts", At);
}

void addCollection(Text &Out, const sp_event &Event, pid_t Process) {
  static constexpr const char *Causes[] = {"schedule", "pressure", "explicit"};
  pid_t Thread = gettid();
  auto AddSlice = [&](const char *Name, uint64_t Start, uint64_t End) {
    addEvent(Out, 'X', Name, Start, Thread, Process);
    addMicroseconds(Out, "dur", End - Start);
  };
  auto AddSize = [&](const char *Name, uint64_t At, uint64_t Bytes) {
    addEvent(Out, 'C', Name, At, Thread, Process);
    Out.add(",\"args\":{\"bytes\":%lu}}", Bytes);
  };
  AddSlice(Event.kind == SP_FULL ? "full collection" : "minor collection",
           Event.start_ns, Event.end_ns);
  Out.add(",\"args\":{\"cause\":\"%s\",\"moved\":%lu}}", Causes[Event.cause],
          Event.objects_moved);
  AddSize("heap in use", Event.start_ns, Event.bytes_before);
  for (size_t I = 0; I < Event.phase_count; ++I) {
    const sp_phase &Phase = Event.phases[I];
    AddSlice(Phase.name, Phase.start_ns, Phase.end_ns);
    Out.put('}');
  }
  AddSize("heap in use", Event.end_ns, Event.bytes_after);
  AddSize("heap committed", Event.end_ns, Event.bytes_committed);
  if (Event.kind == SP_FULL)
    AddSize("heap live", Event.end_ns, Event.bytes_live);
}

} // namespace

uint64_t nanoseconds() {
  timespec Now{};
  clock_gettime(CLOCK_MONOTONIC, &Now);
  return Now.tv_sec * 1'000'000'000ULL + Now.tv_nsec;
}

void PhaseLog::reset(bool Active, uint64_t Now) {
  Phases[0] = {"stop threads", Now, 0};
  Count = Active;
}

void PhaseLog::add(const char *Name) {
  SP_ASSERT(Count < sizeof Phases / sizeof *Phases);
  uint64_t Now = nanoseconds();
  Phases[Count - 1].end_ns = Now;
  Phases[Count++] = {Name, Now, 0};
}

void PhaseLog::finish(sp_event &Event) {
  Phases[Count - 1].end_ns = Event.end_ns;
  Event.phases = Phases;
  Event.phase_count = Count;
}

/// A program may close descriptors that it did not open, and use their numbers.
bool Timeline::ownsDescriptor() const {
  struct stat Now;
  return fstat(Descriptor, &Now) == 0 && Now.st_dev == Device &&
         Now.st_ino == Inode;
}

/// EWOULDBLOCK if another process is writing that file.
int Timeline::adopt(const char *Name) {
  int New = ::open(Name, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
  if (New < 0)
    return errno;
  struct stat File = {};
  fstat(New, &File);
  if (Writer == getpid() && ownsDescriptor() && File.st_dev == Device &&
      File.st_ino == Inode) {
    close(New);
    return 0;
  }
  int Error = S_ISREG(File.st_mode) ? 0 : ESPIPE;
  // A file system that has no locks is no reason to write nothing.
  if (!Error && flock(New, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    Error = EWOULDBLOCK;
  if (!Error && ftruncate(New, 0) != 0)
    Error = errno;
  if (!Error) {
    char Buffer[256];
    JsonStream Out(New, Buffer);
    Out.raw("{\"traceEvents\":[\n"
            "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":");
    Out.number(getpid());
    Out.raw(",\"args\":{\"name\":");
    Out.string(program_invocation_short_name);
    Out.raw("}}");
    Out.raw(Ending);
    Error = Out.flush();
  }
  if (Error) {
    close(New);
    return Error;
  }
  if (ownsDescriptor())
    close(Descriptor);
  Descriptor = New, Device = File.st_dev, Inode = File.st_ino;
  Writer = getpid();
  return 0;
}

int Timeline::open(const char *NewPath) {
  // The program may change its folder before a child needs the name.
  *Scratch = '\0';
  if (*NewPath != '/' && !getcwd(Scratch, sizeof Scratch))
    return errno;
  size_t Folder = strlen(Scratch);
  if (Folder + strlen(NewPath) + sizeof "/.4294967295" > sizeof Scratch)
    return ENAMETOOLONG;
  Text(Scratch + Folder, sizeof Scratch - Folder)
      .add("%s%s", Folder ? "/" : "", NewPath);
  int Error = adopt(Scratch);
  if (Error && Error != EWOULDBLOCK)
    return Error;
  // The file with a number is made at the first collection, if there is one.
  if (Error)
    Writer = 0;
  Text(Path).add("%s", Scratch);
  return 0;
}

int Timeline::append(const sp_event &Event) {
  if (pid_t Self = getpid(); Self != Writer) {
    Text(Scratch).add("%s.%d", Path, Self);
    if (int Error = adopt(Scratch))
      return Error;
  }
  struct stat File;
  if (fstat(Descriptor, &File) != 0 || File.st_dev != Device ||
      File.st_ino != Inode)
    return EBADF;
  char Buffer[4096];
  Text Out(Buffer);
  addCollection(Out, Event, Writer);
  Out.add("%s", Ending);
  off_t End = File.st_size - off_t(strlen(Ending));
  ssize_t Written = pwrite(Descriptor, Buffer, Out.size(), End);
  if (size_t(Written) == Out.size())
    return 0;
  int Error = Written < 0 ? errno : ENOSPC;
  if (pwrite(Descriptor, Ending, strlen(Ending), End) > 0)
    (void)!ftruncate(Descriptor, File.st_size);
  return Error;
}

void Timeline::publish(const sp_event &Event) {
  if (int Error = *Path ? append(Event) : 0) {
    print("warning: the timeline '%s' ends here: %s", Path,
          strerrordesc_np(Error));
    *Path = '\0';
  }
  if (Listener)
    Listener(&Event, Context);
}

} // namespace seedpoint::inspect

#include "roots/Sites.h"

#include "base/Vector.h"
#include "roots/Registry.h"

namespace seedpoint {
namespace {

class SiteFinder final : public MapSink {
public:
  SiteFinder(void (*Visit)(uintptr_t, void *), void *Context)
      : Visit(Visit), Context(Context) {}
  SiteFinder(const SiteFinder &) = delete;
  SiteFinder &operator=(const SiteFinder &) = delete;
  ~SiteFinder() { IsSite.release(); }

  void search(const MappedFunction &Map) {
    Start = Map.Start;
    IsSite.clear();
    Map.decode(*this);
  }

  void root(const MapRoot &Root) override {
    IsSite.push(Root.Form == MapRoot::Site);
  }
  void record(uint32_t Offset) override { ReturnAddress = Start + Offset; }
  void live(size_t Index) override {
    if (IsSite[Index])
      Visit(ReturnAddress, Context);
  }

private:
  void (*Visit)(uintptr_t, void *);
  void *Context;
  Vector<bool> IsSite;
  uintptr_t Start = 0, ReturnAddress = 0;
};

} // namespace

void forEachCompiledSite(void (*Visit)(uintptr_t, void *), void *Context) {
  // The exit summary asks, and a program may exit from a signal handler that
  // interrupted the lock's holder. So the wait has an end.
  timespec Deadline;
  clock_gettime(CLOCK_REALTIME, &Deadline);
  Deadline.tv_sec += 2;
  if (pthread_mutex_timedlock(&TheCode.Mutex, &Deadline) != 0)
    return;
  SiteFinder Finder(Visit, Context);
  TheCode.forEach(CodeUnit::All, [&](const CodeUnit &Unit) {
    MapReader Reader = Unit.reader();
    for (MappedFunction Map; Reader.next(Map);)
      Finder.search(Map);
    Unit.check(Reader);
  });
  pthread_mutex_unlock(&TheCode.Mutex);
}

} // namespace seedpoint

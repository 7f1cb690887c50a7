// Facts about this process. All are async-signal-safe and keep errno.
#ifndef SEEDPOINT_OS_PROCESS_H
#define SEEDPOINT_OS_PROCESS_H

#include "base/Print.h"

#include <stdint.h>

namespace seedpoint {

/// 0 if the system will not say.
unsigned liveThreads();

bool isBeingDebugged();

/// Asks the kernel whether a word can be read.
bool isReadable(uintptr_t Address);

/// Read once. Empty if the system will not say.
const char *executablePath();

/// Copies the program's arguments, before it can change them.
void rememberCommandLine();
/// The copy: each argument and its terminator, one after another.
const char *commandLine(size_t &Bytes);
/// Adds those arguments, quoted for a shell.
void addCommandLine(Text &Out);

} // namespace seedpoint

#endif

// Adds and removes the code that the root scanners know. Any thread may, at any
// time, whether or not it is attached.
#ifndef SEEDPOINT_ROOTS_CODE_H
#define SEEDPOINT_ROOTS_CODE_H

#include <seedpoint/gc.h>

namespace seedpoint {

/// Reads none of the image's maps. Adding an image again does nothing.
void addImage(const sp_image &Image);

/// Whether the running destructor of the image at Address precedes an unmapping
/// of [Begin, End). It does not as the process exits: other threads and later
/// destructors may still run the image's code, so its roots must stay.
bool isBeingUnloaded(const void *Address, uintptr_t &Begin, uintptr_t &End);

/// Checks all of the code's maps at once.
void addCode(const sp_code &Code);

/// The key is an sp_image or sp_code.
bool isRegistered(const void *Key);
void removeCode(const void *Key);

/// Stops the program if two of its images each hold a copy of the runtime.
void checkOneRuntime();

} // namespace seedpoint

#endif

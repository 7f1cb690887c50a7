#ifndef SEEDPOINT_BASE_EXPORT_H
#define SEEDPOINT_BASE_EXPORT_H

/// Marks the definition of a public function. All else is hidden.
#define SP_EXPORT extern "C" __attribute__((visibility("default")))

#endif

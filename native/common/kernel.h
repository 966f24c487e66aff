// What every kernel's header needs.
#ifndef RIG_KERNEL_H
#define RIG_KERNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(RIG_ENGINE) // The runtime for engines exports rig.h alone.
#define RIG_API
#elif defined(_WIN32)
#define RIG_API __declspec(dllexport)
#else
#define RIG_API __attribute__((visibility("default")))
#endif

// The result of a kernel that allocates. It has freed everything when it returns.
typedef enum { RIG_DONE = 0, RIG_NO_MEMORY = 1 } RigStatus;

// The result of a kernel that checks: the name of the first check that failed, or NULL. The caller has the words.
typedef const char* RigFault;

enum { RIG_INFLUENCES = 4 }; // Joints and weights on a vertex.

#endif

#ifndef RIG_PROCESSOR_H
#define RIG_PROCESSOR_H

#include "kernel.h"

// Whether the processor and the system can run code that was built for AVX2, and for the FMA that came with it.
RIG_API bool rig_has_avx2(void);

#endif

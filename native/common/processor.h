#ifndef RIG_PROCESSOR_H
#define RIG_PROCESSOR_H

#include "kernel.h"

// Whether the processor and the system can run the library that was built for AVX2.
RIG_API bool rig_has_avx2(void);

#endif

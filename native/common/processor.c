// Intel 64 and IA-32 Architectures Software Developer's Manual, volume 1, "Detection of Intel AVX2".
#include "processor.h"

#include <float.h>

#if defined(__FAST_MATH__) || FLT_EVAL_METHOD != 0
#error "The kernels need IEEE 754 arithmetic, with each operation rounded to its own type."
#endif

#ifdef __x86_64__
#include <cpuid.h>

enum { FEATURES_LEAF = 1, EXTENDED_FEATURES_LEAF = 7, SSE_AND_AVX_STATE = 6 };

bool rig_has_avx2(void) {
    unsigned a = 0, b = 0, c = 0, d = 0;
    if (!__get_cpuid(FEATURES_LEAF, &a, &b, &c, &d) || !(c & bit_OSXSAVE) || !(c & bit_AVX) || !(c & bit_FMA))
        return false;
    __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    if ((a & SSE_AND_AVX_STATE) != SSE_AND_AVX_STATE) return false;
    return __get_cpuid_count(EXTENDED_FEATURES_LEAF, 0, &a, &b, &c, &d) && (b & bit_AVX2);
}
#else
bool rig_has_avx2(void) { return false; }
#endif

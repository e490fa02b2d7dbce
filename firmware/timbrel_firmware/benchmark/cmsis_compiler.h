/* The part of CMSIS-Core that CMSIS-DSP needs, so that it keeps its DSP instructions. */
#ifndef CMSIS_COMPILER_H
#define CMSIS_COMPILER_H

#include <arm_acle.h>

#define __STATIC_INLINE static inline
#define __STATIC_FORCEINLINE static inline __attribute__((always_inline))
#define __ALIGNED(bytes) __attribute__((aligned(bytes)))
#define __WEAK __attribute__((weak))

/* It reads pairs of words through memcpy, which a freestanding build would otherwise call. */
#define memcpy __builtin_memcpy

#define __CLZ __clz
#define __ROR __ror
#define __SSAT __ssat
#define __USAT __usat
#define __QADD __qadd
#define __QSUB __qsub
#define __QADD16 __qadd16
#define __QSUB16 __qsub16
#define __QASX __qasx
#define __QSAX __qsax
#define __SHADD16 __shadd16
#define __SHSUB16 __shsub16
#define __SHASX __shasx
#define __SHSAX __shsax
#define __SMUAD __smuad
#define __SMUADX __smuadx
#define __SMUSD __smusd
#define __SMUSDX __smusdx
#define __SMLAD __smlad
#define __SMLADX __smladx
#define __SMLSDX __smlsdx
#define __SMLALD __smlald
#define __PKHBT(low, high, shift) (((low) & 0xffffu) | ((uint32_t)(high) << (shift) & ~0xffffu))
#define __PKHTB(high, low, shift) (((high) & ~0xffffu) | ((uint32_t)(low) >> (shift) & 0xffffu))

#endif

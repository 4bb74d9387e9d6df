/* The loops for each instruction set, and which of those this processor has.
 *
 * A VECTOR has LANES 32-bit sums. DOT adds to each lane the products of its four bytes in the
 * inputs and in the weights. x86 takes the inputs unsigned, and so they have a ZERO_POINT there.
 */

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* As wide as a pointer: indices that could wrap around would not be vectorized. */
typedef ptrdiff_t Size;

enum { PANEL = 64, BLOCK_ROWS = 32, TILE_ROWS = 4, TARGETS = 32, MIXED = 32, PARTS = 16 };
/* A softmax takes no value that is further below its peak. */
#define REACH 20

typedef struct {
    const int8_t *panels;   /* (outputs / PANEL, n_quads, PANEL, 4), padded with zeros */
    const int32_t *offsets; /* what takes the zero point out of each output's sum */
    const float *scales, *biases;
    Size n_inputs, n_quads, n_outputs;
} Weights;

typedef struct {
    float value, total;
    int32_t place;
} Peak;

typedef struct {
    const char *name;
    int zero_point;
    float (*quantize)(const float *, Size, uint8_t *);
    void (*mix)(const float *, Size, float *);
    void (*multiply)(const Weights *, const uint8_t *, const float *, Size, float *);
    void (*elu)(float *, Size);
    void (*pair)(const float *, const float *, Size, float *);
    void (*step)(const float *, const float *, Size, float *, float *);
    void (*pool)(const float *, Size, Size, const int64_t *, Size, float *, float *);
    void (*transpose)(const float *, Size, Size, Size, float *);
    void (*add_distances)(const float *, Size, const float *, Size, Size, float *);
    void (*compare)(const float *const *, const float *, Size, float *);
    void (*gelu)(float *, Size);
    void (*normalize)(float *, const float *, const float *, const float *, Size, float);
    void (*attend)(const float *, Size, Size, Size, float *, float *);
    Peak (*peak)(const float *, Size);
} Loops;

#ifdef __GNUC__
#define INLINE static inline __attribute__((always_inline))
#define APART static __attribute__((noinline))
#define USING(features) __attribute__((target(features)))
/* GCC would unroll a short loop before it tries to vectorize it. */
#define ROLLED _Pragma("GCC unroll 1")
#define PREFETCH __builtin_prefetch
#define HAS_AVX2 __builtin_cpu_supports("avx2")
#else
#include <windows.h>
#define INLINE static __forceinline
#define APART static __declspec(noinline)
#define USING(features)
#define ROLLED
#define PREFETCH(address) ((void)0)
#define HAS_AVX2 IsProcessorFeaturePresent(PF_AVX2_INSTRUCTIONS_AVAILABLE)
#endif

/* A batch's arrays do not fit the cache, and its rows are not taken in order. */
INLINE void prefetch(const void *row, Size n_bytes)
{
    for (Size i = 0; i < n_bytes; i += 64)
        PREFETCH((const char *)row + i);
}

#if defined(__x86_64__) || defined(_M_X64)
#define WITH_AVX2
#include <immintrin.h>
#define TITLE "AVX2"
#define NAME(name) avx2_##name
#define TARGET USING("avx2")
#define VECTOR __m256i
#define LANES 8
#define TILE_VECTORS 2
#define ZERO_POINT 128
#define LOAD(from) _mm256_loadu_si256((const __m256i *)(from))
#define STORE(to, vector) _mm256_storeu_si256((__m256i *)(to), vector)
#define SPREAD _mm256_set1_epi32
#define DOT(sums, inputs, weights) \
    _mm256_add_epi32( \
        sums, _mm256_madd_epi16(_mm256_maddubs_epi16(inputs, weights), _mm256_set1_epi16(1)))
#include "loops.h"
#endif

#ifdef __x86_64__
#define WITH_VNNI
#define TITLE "AVX-512 VNNI"
#define NAME(name) vnni_##name
#define TARGET USING("avx512f,avx512bw,avx512vl,avx512vnni")
#define VECTOR __m512i
#define LANES 16
#define TILE_VECTORS 4
#define ZERO_POINT 128
#define LOAD _mm512_loadu_si512
#define STORE _mm512_storeu_si512
#define SPREAD _mm512_set1_epi32
#define DOT vnni_dot
/* With the intrinsic, GCC 12 runs out of registers and takes twice as long. */
TARGET INLINE __m512i vnni_dot(__m512i sums, __m512i inputs, __m512i weights)
{
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(inputs), "v"(weights));
    return sums;
}
#include "loops.h"
#endif

#ifdef __aarch64__
#include <arm_neon.h>
#define TITLE "NEON"
#define NAME(name) neon_##name
#define TARGET
#define VECTOR int32x4_t
#define LANES 4
#define TILE_VECTORS 4
#define ZERO_POINT 0
#define LOAD(from) vreinterpretq_s32_s8(vld1q_s8((const int8_t *)(from)))
#define STORE vst1q_s32
#define SPREAD vdupq_n_s32
#define DOT(sums, inputs, weights) \
    neon_dot(sums, vreinterpretq_s8_s32(inputs), vreinterpretq_s8_s32(weights))
INLINE int32x4_t neon_dot(int32x4_t sums, int8x16_t inputs, int8x16_t weights)
{
#ifdef __ARM_FEATURE_DOTPROD
    return vdotq_s32(sums, inputs, weights);
#else
    const int16x8_t low = vmull_s8(vget_low_s8(inputs), vget_low_s8(weights));
    return vpadalq_s16(sums, vpaddq_s16(low, vmull_high_s8(inputs, weights)));
#endif
}
#include "loops.h"
#endif

/* Those that this processor can run, the fastest as number 0; NULL after the last. */
static const Loops *find_loops(int number)
{
#ifdef WITH_VNNI
    if (__builtin_cpu_supports("avx512vnni") && number-- == 0)
        return &vnni_loops;
#endif
#ifdef WITH_AVX2
    if (HAS_AVX2 && number-- == 0)
        return &avx2_loops;
#endif
#ifdef __aarch64__
    if (number-- == 0)
        return &neon_loops;
#endif
    return NULL;
}

/* Run-time choice among the compiled variants of a kernel.
 *
 * A file named *_kernels.c is compiled once for each instruction set. It fills one table:
 *
 *     blur_kernels.h    typedef struct { void (*row)(...); } fv_blur_kernels;
 *                       FV_DECLARE_KERNELS(fv_blur_kernels)
 *     blur_kernels.c    FV_DEFINE_KERNELS(fv_blur_kernels) = {.row = blur_row};
 *     callers           FV_KERNELS(fv_blur_kernels)->row(...);
 *     tests             fv_blur_kernels_for(isa), for each isa up to fv_isa_best() */
#pragma once

/** In rising order: a CPU that runs one runs all before it. The baseline is SSE2, or NEON. */
#if defined(__aarch64__)
typedef enum { FV_ISA_BASELINE, FV_ISA_DOTPROD } fv_isa;
#else
typedef enum { FV_ISA_BASELINE, FV_ISA_SSE42, FV_ISA_AVX2, FV_ISA_AVX512 } fv_isa;
#endif

/** The best that this CPU runs, capped by $FOVEA_CPU. */
fv_isa fv_isa_best(void);
const char *fv_isa_name(fv_isa isa);

#if defined(__x86_64__)
#define FV_DECLARE_KERNELS(type)                                                                   \
    extern const type type##_baseline, type##_sse42, type##_avx2, type##_avx512;                   \
    static inline const type *type##_for(fv_isa isa) {                                             \
        const type *variants[] = {&type##_baseline, &type##_sse42, &type##_avx2, &type##_avx512};  \
        return variants[isa];                                                                      \
    }
#elif defined(__aarch64__)
#define FV_DECLARE_KERNELS(type)                                                                   \
    extern const type type##_baseline, type##_dotprod;                                             \
    static inline const type *type##_for(fv_isa isa) {                                             \
        return isa == FV_ISA_DOTPROD ? &type##_dotprod : &type##_baseline;                         \
    }
#else
#define FV_DECLARE_KERNELS(type)                                                                   \
    extern const type type##_baseline;                                                             \
    static inline const type *type##_for(fv_isa isa) {                                             \
        (void)isa;                                                                                 \
        return &type##_baseline;                                                                   \
    }
#endif

#define FV_KERNELS(type) type##_for(fv_isa_best())

#define FV_JOIN_EXPANDED(a, b) a##_##b
#define FV_JOIN(a, b) FV_JOIN_EXPANDED(a, b)
#define FV_DEFINE_KERNELS(type) const type FV_JOIN(type, FV_ISA_NAME)

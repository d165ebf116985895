#include "base/cpu.h"

#include <fovea/runtime.h>

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

static fv_isa best;

static fv_isa supported(void) {
#if defined(__x86_64__)
    if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("popcnt"))
        return FV_ISA_BASELINE;
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2"))
        return FV_ISA_SSE42;
#ifndef FV_EMULATE_AVX512
    /* CPUs with AVX-512 and no VNNI slow their clock for it, and are as fast on AVX2. */
    if (!__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512dq") ||
        !__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512vnni"))
        return FV_ISA_AVX2;
#endif
    return FV_ISA_AVX512;
#elif defined(__aarch64__)
    return getauxval(AT_HWCAP) & HWCAP_ASIMDDP ? FV_ISA_DOTPROD : FV_ISA_BASELINE;
#else
    return FV_ISA_BASELINE;
#endif
}

static void choose(void) {
    const char *cap = getenv("FOVEA_CPU");
    fv_isa most = supported();
    while (best < most && !(cap && strcmp(cap, fv_isa_name(best)) == 0)) best++;
}

fv_isa fv_isa_best(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose);
    return best;
}

const char *fv_isa_name(fv_isa isa) {
#if defined(__aarch64__)
    static const char *const names[] = {"baseline", "dotprod"};
#else
    static const char *const names[] = {"baseline", "sse42", "avx2", "avx512"};
#endif
    return names[isa];
}

const char *fv_instruction_set(void) {
    return fv_isa_name(fv_isa_best());
}

const char *fv_version(void) {
    return FV_VERSION;
}

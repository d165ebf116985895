/* Moving and narrowing bytes, for kernels on packed pixels. CPUs do that cheaply only within each
 * 16-byte part of a vector, so each part is loaded from where its pixels lie. */
#pragma once

#include "base/intrinsics.h"

#include <stddef.h>

enum { FV_PART = 16, FV_PARTS = FV_VECTOR_BYTES / FV_PART };

typedef int16_t fv_vw __attribute__((vector_size(FV_VECTOR_BYTES)));

/* FV_X86 names an instruction at this width, where there is one. */
#if FV_VECTOR_BYTES == 64 && defined(__AVX512BW__)
#define FV_X86(name, a, b) _mm512_##name((__m512i)(a), (__m512i)(b))
#elif FV_VECTOR_BYTES == 32 && defined(__AVX2__)
#define FV_X86(name, a, b) _mm256_##name((__m256i)(a), (__m256i)(b))
#elif FV_VECTOR_BYTES == 16 && defined(__SSSE3__)
#define FV_X86(name, a, b) _mm_##name((__m128i)(a), (__m128i)(b))
#endif

/** A vector with these 16 bytes in each part. */
#if FV_VECTOR_BYTES == 64
#define FV_PATTERN(...) ((fv_vb){__VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__})
#elif FV_VECTOR_BYTES == 32
#define FV_PATTERN(...) ((fv_vb){__VA_ARGS__, __VA_ARGS__})
#else
#define FV_PATTERN(...) ((fv_vb){__VA_ARGS__})
#endif

/** In a pattern, gives a zero. It still does with up to 127 added. */
#define FV_NIL 0x80

FV_INLINE fv_vb fv_load_bytes(const uint8_t *from) {
    fv_vb bytes;
    memcpy(&bytes, from, sizeof bytes);
    return bytes;
}

/** Part i is from `from + i * step`. */
FV_INLINE fv_vb fv_load_parts(const uint8_t *from, size_t step) {
    if (step == FV_PART) return fv_load_bytes(from);
#if FV_VECTOR_BYTES == 64 && defined(__AVX512BW__)
    __m256i low = _mm256_loadu2_m128i((const void *)(from + step), (const void *)from);
    from += 2 * step;
    __m256i high = _mm256_loadu2_m128i((const void *)(from + step), (const void *)from);
    return (fv_vb)_mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
#elif FV_VECTOR_BYTES == 32 && defined(__AVX2__)
    return (fv_vb)_mm256_loadu2_m128i((const void *)(from + step), (const void *)from);
#else
    fv_vb bytes;
    for (size_t i = 0; i < FV_PARTS; i++)
        memcpy((uint8_t *)&bytes + i * FV_PART, from + i * step, FV_PART);
    return bytes;
#endif
}

/** Part i goes to `to + i * step`, in rising order. */
FV_INLINE void fv_store_parts(uint8_t *to, size_t step, fv_vb bytes) {
#if FV_VECTOR_BYTES == 32 && defined(__AVX2__)
    _mm256_storeu2_m128i((void *)(to + step), (void *)to, (__m256i)bytes);
#else
    for (size_t i = 0; i < FV_PARTS; i++)
        memcpy(to + i * step, (const uint8_t *)&bytes + i * FV_PART, FV_PART);
#endif
}

/** Each byte of `pattern` picks a byte of its own part, or is FV_NIL. */
FV_INLINE fv_vb fv_shuffle(fv_vb bytes, fv_vb pattern) {
#ifdef FV_X86
    return (fv_vb)FV_X86(shuffle_epi8, bytes, pattern);
#elif defined(__aarch64__)
    return vqtbl1q_u8(bytes, pattern);
#else
    uint8_t chosen[FV_VECTOR_BYTES];
    for (int i = 0; i < FV_VECTOR_BYTES; i++)
        chosen[i] = pattern[i] < FV_NIL ? bytes[i - i % FV_PART + pattern[i]] : 0;
    fv_vb picked;
    memcpy(&picked, chosen, sizeof picked);
    return picked;
#endif
}

/** `mask` is a comparison's result. */
FV_INLINE fv_vb fv_select_bytes(fv_vb mask, fv_vb yes, fv_vb no) {
#if FV_VECTOR_BYTES == 32 && defined(__AVX2__)
    return (fv_vb)_mm256_blendv_epi8((__m256i)no, (__m256i)yes, (__m256i)mask);
#else
    return (mask & yes) | (~mask & no);
#endif
}

/** Each part has its words of `low` and then of `high`, clamped to bytes. */
FV_INLINE fv_vb fv_narrow(fv_vw low, fv_vw high) {
#ifdef FV_X86
    return (fv_vb)FV_X86(packus_epi16, low, high);
#elif defined(__aarch64__)
    return vqmovun_high_s16(vqmovun_s16(low), high);
#else
    fv_vb bytes;
    for (int i = 0, words = FV_PART / 2; i < FV_VECTOR_BYTES; i++) {
        int word = (i % FV_PART < words ? low : high)[i / FV_PART * words + i % words];
        bytes[i] = (uint8_t)(word < 0 ? 0 : word > UINT8_MAX ? UINT8_MAX : word);
    }
    return bytes;
#endif
}

/** words * share / 32768, with halves rounded up. No share may be -32768. */
FV_INLINE fv_vw fv_scale_words(fv_vw words, fv_vw share) {
#ifdef FV_X86
    return (fv_vw)FV_X86(mulhrs_epi16, words, share);
#elif defined(__aarch64__)
    return vqrdmulhq_s16(words, share);
#else
    for (int i = 0; i < FV_VECTOR_BYTES / 2; i++)
        words[i] = (int16_t)((words[i] * share[i] + (1 << 14)) >> 15);
    return words;
#endif
}

/** (a + b + c + d + 2) / 4. Means of means round up twice, which the last term takes back. */
FV_INLINE fv_vb fv_bytes_mean_of_four(fv_vb a, fv_vb b, fv_vb c, fv_vb d) {
    fv_vb first = fv_bytes_mean(a, b), second = fv_bytes_mean(c, d);
    return fv_bytes_mean(first, second) - (((a ^ b) | (c ^ d)) & (first ^ second) & 1);
}

/** Writes FV_VECTOR_BYTES pixels from a vector of each channel. */
FV_INLINE void fv_store_planes(uint8_t *pixels, const fv_vb planes[3]) {
#ifdef __aarch64__
    vst3q_u8(pixels, (uint8x16x3_t){{planes[0], planes[1], planes[2]}});
#else
    /* A part's pixels fill three parts. Place i of third t has channel (t + i) % 3, so a channel
     * takes each place in just one third, and one shuffle serves all three. */
    const fv_vb place = FV_PATTERN(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    fv_vb placed[3];
#pragma GCC unroll 3
    for (uint8_t c = 0; c < 3; c++)
        placed[c] = fv_shuffle(planes[c], ((c + 2 * place) % 3 * FV_PART + place) / 3);
#pragma GCC unroll 3
    for (uint8_t third = 0; third < 3; third++) {
        fv_vb channel = (third + place) % 3;
        fv_vb others = fv_select_bytes((fv_vb)(channel == 1), placed[1], placed[2]);
        fv_store_parts(pixels + third * FV_PART, 3 * FV_PART,
                       fv_select_bytes((fv_vb)(channel == 0), placed[0], others));
    }
#endif
}

/** Bit i is set if byte i of a comparison's result is. */
FV_INLINE uint64_t fv_byte_bits(fv_vb mask) {
#if FV_VECTOR_BYTES == 64 && defined(__AVX512BW__)
    return _mm512_movepi8_mask((__m512i)mask);
#elif FV_VECTOR_BYTES == 32 && defined(__AVX2__)
    return (uint32_t)_mm256_movemask_epi8((__m256i)mask);
#elif FV_VECTOR_BYTES == 16 && defined(__SSE2__)
    return (uint32_t)_mm_movemask_epi8((__m128i)mask);
#else
    /* The product sums eight bytes into its highest. */
    uint64_t eights[FV_VECTOR_BYTES / 8], bits = 0;
    mask &= FV_PATTERN(1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128);
    memcpy(eights, &mask, sizeof eights);
    for (int i = 0; i < FV_VECTOR_BYTES / 8; i++)
        bits |= eights[i] * 0x0101010101010101u >> 56 << 8 * i;
    return bits;
#endif
}

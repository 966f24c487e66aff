#include "sha256.h"

#include <string.h>

// The first 32 bits of the fractions of the square roots of 8 primes, and of the cube roots of 64.
static const uint32_t START[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                  0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
static const uint32_t ROUNDS[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

static inline uint32_t rotated(uint32_t word, int bits) { return word >> bits | word << (32 - bits); }

static void compress_plainly(uint32_t* state, const uint8_t* blocks, size_t count) {
    for (; count; count--, blocks += SHA256_BLOCK) {
        uint32_t words[64];
        memcpy(words, blocks, SHA256_BLOCK);
        for (int i = 0; i < 16; i++) words[i] = __builtin_bswap32(words[i]);
        for (int i = 16; i < 64; i++) {
            uint32_t early = words[i - 15], late = words[i - 2];
            words[i] = words[i - 16] + (rotated(early, 7) ^ rotated(early, 18) ^ early >> 3) + words[i - 7] +
                       (rotated(late, 17) ^ rotated(late, 19) ^ late >> 10);
        }
        uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
        uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
        for (int i = 0; i < 64; i++) {
            uint32_t choice = (e & f) ^ (~e & g), majority = (a & b) ^ (a & c) ^ (b & c);
            uint32_t first = h + (rotated(e, 6) ^ rotated(e, 11) ^ rotated(e, 25)) + choice + ROUNDS[i] + words[i];
            uint32_t second = (rotated(a, 2) ^ rotated(a, 13) ^ rotated(a, 22)) + majority;
            h = g, g = f, f = e, e = d + first;
            d = c, c = b, b = a, a = first + second;
        }
        const uint32_t worked[8] = {a, b, c, d, e, f, g, h};
        for (int i = 0; i < 8; i++) state[i] += worked[i];
    }
}

#if defined(__x86_64__)
#include <cpuid.h>
#include <immintrin.h>

static bool has_instructions(void) {
    unsigned a, b, c, d;
    return __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_SHA);
}

// The instructions hold the state as a, b, e, f and c, d, g, h, from the highest lane down.
__attribute__((target("sha,ssse3"))) static void compress_quickly(uint32_t* state, const uint8_t* blocks,
                                                                  size_t count) {
    const __m128i big_endian = _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3);
    uint32_t lanes[8] = {state[5], state[4], state[1], state[0], state[7], state[6], state[3], state[2]};
    __m128i abef = _mm_loadu_si128((const void*)lanes), cdgh = _mm_loadu_si128((const void*)(lanes + 4));
    for (; count; count--, blocks += SHA256_BLOCK) {
        __m128i abef_before = abef, cdgh_before = cdgh, words[4];
#pragma GCC unroll 16
        for (int i = 0; i < 16; i++) {
            __m128i* own = &words[i % 4];
            if (i < 4) {
                *own = _mm_shuffle_epi8(_mm_loadu_si128((const void*)(blocks + 16 * i)), big_endian);
            } else {
                __m128i seventh = _mm_alignr_epi8(words[(i + 3) % 4], words[(i + 2) % 4], 4);
                __m128i partial = _mm_add_epi32(_mm_sha256msg1_epu32(*own, words[(i + 1) % 4]), seventh);
                *own = _mm_sha256msg2_epu32(partial, words[(i + 3) % 4]);
            }
            __m128i terms = _mm_add_epi32(*own, _mm_loadu_si128((const void*)(ROUNDS + 4 * i)));
            cdgh = _mm_sha256rnds2_epu32(cdgh, abef, terms);
            abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_unpackhi_epi64(terms, terms));
        }
        abef = _mm_add_epi32(abef, abef_before);
        cdgh = _mm_add_epi32(cdgh, cdgh_before);
    }
    _mm_storeu_si128((void*)lanes, abef);
    _mm_storeu_si128((void*)(lanes + 4), cdgh);
    const uint32_t ordered[8] = {lanes[3], lanes[2], lanes[7], lanes[6], lanes[1], lanes[0], lanes[5], lanes[4]};
    memcpy(state, ordered, sizeof ordered);
}

#elif defined(__ARM_FEATURE_SHA2)
#include <arm_neon.h>

static bool has_instructions(void) { return true; }

static void compress_quickly(uint32_t* state, const uint8_t* blocks, size_t count) {
    for (; count; count--, blocks += SHA256_BLOCK) {
        uint32x4_t abcd = vld1q_u32(state), efgh = vld1q_u32(state + 4), words[4];
#pragma GCC unroll 16
        for (int i = 0; i < 16; i++) {
            uint32x4_t* own = &words[i % 4];
            if (i < 4) {
                *own = vreinterpretq_u32_u8(vrev32q_u8(vld1q_u8(blocks + 16 * i)));
            } else {
                uint32x4_t partial = vsha256su0q_u32(*own, words[(i + 1) % 4]);
                *own = vsha256su1q_u32(partial, words[(i + 2) % 4], words[(i + 3) % 4]);
            }
            uint32x4_t terms = vaddq_u32(*own, vld1q_u32(ROUNDS + 4 * i)), abcd_before = abcd;
            abcd = vsha256hq_u32(abcd, efgh, terms);
            efgh = vsha256h2q_u32(efgh, abcd_before, terms);
        }
        vst1q_u32(state, vaddq_u32(abcd, vld1q_u32(state)));
        vst1q_u32(state + 4, vaddq_u32(efgh, vld1q_u32(state + 4)));
    }
}

#else
static bool has_instructions(void) { return false; }
#define compress_quickly NULL
#endif

Sha256 rig_sha256_start(void) {
    Sha256 hash = {.compress = has_instructions() ? compress_quickly : compress_plainly};
    memcpy(hash.state, START, sizeof START);
    return hash;
}

void rig_sha256_add(Sha256* hash, const void* bytes, size_t size) {
    for (const uint8_t* next = bytes; size;) {
        size_t held = hash->length % SHA256_BLOCK, taken = size - size % SHA256_BLOCK;
        if (!held && taken) {
            hash->compress(hash->state, next, taken / SHA256_BLOCK);
        } else {
            taken = size < SHA256_BLOCK - held ? size : SHA256_BLOCK - held;
            memcpy(hash->pending + held, next, taken);
            if (held + taken == SHA256_BLOCK) hash->compress(hash->state, hash->pending, 1);
        }
        hash->length += taken;
        next += taken;
        size -= taken;
    }
}

void rig_sha256_finish(uint8_t* digest, Sha256* hash) {
    static const uint8_t PADDING[SHA256_BLOCK] = {0x80};
    uint64_t bits = __builtin_bswap64(8 * hash->length);
    rig_sha256_add(hash, PADDING, SHA256_BLOCK - (hash->length + sizeof bits) % SHA256_BLOCK);
    rig_sha256_add(hash, &bits, sizeof bits);
    for (int i = 0; i < SHA256_BYTES; i++) digest[i] = (uint8_t)(hash->state[i / 4] >> (24 - 8 * (i % 4)));
}

void rig_sha256_hex(char* hex, const uint8_t* digest) {
    for (int i = 0; i < SHA256_HEX; i++) hex[i] = "0123456789abcdef"[digest[i / 2] >> (i % 2 ? 0 : 4) & 15];
    hex[SHA256_HEX] = 0;
}

bool rig_sha256_matches(const char* hex, Sha256 empty, const void* bytes, size_t size) {
    uint8_t digest[SHA256_BYTES];
    char actual[SHA256_HEX + 1];
    rig_sha256_add(&empty, bytes, size);
    rig_sha256_finish(digest, &empty);
    rig_sha256_hex(actual, digest);
    return memcmp(actual, hex, SHA256_HEX) == 0;
}

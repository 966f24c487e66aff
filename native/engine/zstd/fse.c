// The tables of finite state entropy: RFC 8878, 4.1.1.
#include "blocks.h"

enum { RARE = -1, COARSEST_ACCURACY = 5, MORE_ZEROS = 3 };

void zstd_build_table(FseTable* table, const int16_t* shares, int symbols, int accuracy) {
    int size = 1 << accuracy, common = size, stride = size / 2 + size / 8 + 3, at = 0;
    uint16_t next[MOST_FSE_SYMBOLS];
    for (int symbol = 0; symbol < symbols; symbol++) {
        next[symbol] = shares[symbol] == RARE ? 1 : (uint16_t)shares[symbol];
        if (shares[symbol] == RARE) table->states[--common].symbol = (uint8_t)symbol;
    }
    for (int symbol = 0; symbol < symbols; symbol++) {
        for (int i = 0; i < shares[symbol]; i++) {
            table->states[at].symbol = (uint8_t)symbol;
            do at = (at + stride) & (size - 1);
            while (at >= common);
        }
    }
    for (FseState* state = table->states; state < table->states + size; state++) {
        uint32_t rank = next[state->symbol]++;
        state->bits = (uint8_t)(accuracy - highest_bit(rank));
        state->base = (uint16_t)((rank << state->bits) - size);
    }
    table->accuracy = accuracy;
}

// Up to 16 bits from bit `at` on, with zeros after the end. A table's description is read forwards.
static int bits_at(const Bytes* bytes, size_t at, int count) {
    uint32_t word = 0;
    for (size_t i = 0; i < 3 && at / 8 + i < bytes->left; i++) word |= (uint32_t)bytes->next[at / 8 + i] << (8 * i);
    return (int)(word >> at % 8) & ((1 << count) - 1);
}

// A number from 0 to `most`. The lowest ones take a bit less.
static int read_up_to(const Bytes* bytes, size_t* at, int most) {
    int width = highest_bit((uint32_t)most), half = 1 << width, short_ones = 2 * half - 1 - most;
    int number = bits_at(bytes, *at, width + 1);
    bool is_short = number % half < short_ones;
    *at += (size_t)width + !is_short;
    return is_short ? number % half : number < half ? number : number - short_ones;
}

bool zstd_read_table(FseTable* table, Bytes* bytes, int most_symbols, int finest_accuracy) {
    int accuracy = COARSEST_ACCURACY + bits_at(bytes, 0, 4), symbols = 0;
    if (accuracy > finest_accuracy) return false;
    int16_t shares[MOST_FSE_SYMBOLS] = {0};
    size_t at = 4;
    for (int left = 1 << accuracy; left > 0;) {
        if (symbols >= most_symbols) return false;
        int share = read_up_to(bytes, &at, left + 1) - 1;
        shares[symbols++] = (int16_t)share;
        left -= share == RARE ? 1 : share;
        for (int zeros = MORE_ZEROS; share == 0 && zeros == MORE_ZEROS && symbols < most_symbols; at += 2) {
            zeros = bits_at(bytes, at, 2);
            symbols += zeros;
        }
    }
    if (!take_bytes(bytes, (at + 7) / 8)) return false;
    zstd_build_table(table, shares, symbols, accuracy);
    return true;
}

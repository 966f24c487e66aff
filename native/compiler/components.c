#include "components.h"

#include <string.h>

#include "accessor_table.h"

enum { MAX_WIDTH = 16, MAX_STRIDE = 4096 };

static const float LARGEST[NORMALIZED] = {INT8_MAX, UINT8_MAX, INT16_MAX, UINT16_MAX, 0x1p31F, 0x1p32F, 1, 1};

static float integer_at(const uint8_t* bytes, int type) {
    uint32_t word = 0;
    for (size_t i = 0; i < component_bytes(type); i++) word |= (uint32_t)bytes[i] << 8 * i;
    switch (type) {
    case BYTE:
        return (int8_t)word;
    case SHORT:
        return (int16_t)word;
    case INT:
        return (float)(int32_t)word;
    default:
        return (float)word;
    }
}

static void read_rows(float* values, const uint8_t* first, size_t rows, size_t stride, size_t width, int format) {
    int type = BYTE + (format - BYTE) % NORMALIZED;
    if (type == FLOAT && stride == width * sizeof(float)) {
        memcpy(values, first, rows * stride);
        return;
    }
    for (size_t row = 0; row < rows; row++, first += stride, values += width) {
        if (type == FLOAT) {
            memcpy(values, first, width * sizeof(float));
            continue;
        }
        for (size_t i = 0; i < width; i++) {
            float whole = integer_at(first + i * component_bytes(type), type), share = whole / LARGEST[type - BYTE];
            values[i] = format == type ? whole : (share < -1 ? -1 : share);
        }
    }
}

bool rig_gather_accessors(float* values, const int64_t* offsets, const int64_t* chosen, size_t count,
                          const int64_t* table, size_t accessors, const uint8_t* buffer, size_t bytes, int64_t source) {
    for (size_t i = 0; i < count; i++) {
        const int64_t* own = table + chosen[i];
        if (own[ACCESSOR_SOURCES * accessors] != source || offsets[i] == offsets[i + 1]) continue;
        uint64_t start = own[ACCESSOR_STARTS * accessors], stride = own[ACCESSOR_STRIDES * accessors];
        uint64_t width = own[ACCESSOR_WIDTHS * accessors], floats = offsets[i + 1] - offsets[i];
        int64_t format = own[ACCESSOR_FORMATS * accessors];
        if (!component_bytes(format) || !width || width > MAX_WIDTH) return false;
        uint64_t rows = floats / width;
        if (rows * width != floats || start > bytes || stride > MAX_STRIDE) return false;
        if (start + (rows - 1) * stride + width * component_bytes(format) > bytes) return false;
        read_rows(values + offsets[i], buffer + start, rows, stride, width, (int)format);
    }
    return true;
}

// Reads JSON arrays of plain objects straight into columns of integers, without making an object of each.
// It is no judge of JSON: the text has passed a parser, and a record that is not plain is only marked for that parser.
#ifndef RIG_RECORD_SCANNER_H
#define RIG_RECORD_SCANNER_H

#include "../common/kernel.h"

enum { SCAN_NAME_BYTES = 16, SCAN_MAX_NAMES = 32 };

// What a field must be for its record to be plain, and what its column then holds.
enum {
    SCAN_INTEGER,  // Digits alone, from `low` to `high`: the number.
    SCAN_BOOLEAN,  // true or false: 1 or 0.
    SCAN_WORD,     // One of the names from `low` to below `high`: its distance from `low`.
    SCAN_ANYTHING, // 1.
    SCAN_OBJECT,   // An object of the fields from `low` to below `high`, which come after this one: 1.
    SCAN_NOTHING,  // It must be absent.
};

// The five numbers that describe a field.
typedef struct {
    int64_t kind, low, high;
    int64_t required, fallback; // A field that is absent and not required has its fallback.
} ScanRule;

// `text` is `arrays` arrays, one after another, and then SCAN_NAME_BYTES zeros. `names` holds each field's key and then
// the words, each followed by a quote and padded with zeros. A record's own fields are the first `top`; other keys are
// passed over. An escape in a key, a key that repeats, or an empty object is not plain.
//
// `columns` has a row of `capacity` for each field, and `spans` two: where each record starts and ends in the text.
// `plain` says whether a record's columns hold. `offsets` gets the first record of each array, then their number.
// False if an element is no object, or there are more than `capacity`, or the arguments break these rules.
RIG_API bool rig_scan_records(int64_t* columns, int64_t* spans, bool* plain, size_t capacity, int64_t* offsets,
                              size_t arrays, const uint8_t* text, size_t bytes, const int64_t* rules, size_t fields,
                              size_t top, const uint8_t* names, size_t name_count);

#endif

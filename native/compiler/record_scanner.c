// No step passes a zero byte, and none looks further ahead than SCAN_NAME_BYTES, so the padding bounds every read.
#include "record_scanner.h"

#include <string.h>

enum { MAX_DIGITS = 18 }; // So many fit an int64_t.

typedef const uint8_t* Text; // A step returns the place after what it read, or NULL if it could not.

typedef struct {
    uint64_t bytes[2], mask[2];
    size_t length; // With the closing quote.
} Name;

typedef struct {
    const ScanRule* rules;
    Name names[SCAN_MAX_NAMES];
    int64_t* row; // The record's place in the first column.
    size_t capacity;
} Scanner;

static inline Text skip_space(Text at) {
    while (*at <= ' ' && (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r')) at++;
    return at;
}

// From after the opening quote.
static Text skip_string(Text at, bool escapes) {
    for (; *at != '"'; at++) {
        if (*at == '\\' && escapes)
            at++;
        else if (*at == '\\')
            return NULL;
        if (!*at) return NULL;
    }
    return at + 1;
}

// Stops at the comma or bracket after the value.
static Text skip_value(Text at) {
    for (size_t depth = 0; at && *at;) {
        bool closing = *at == '}' || *at == ']';
        if (!depth && (closing || *at == ',')) return at;
        depth += *at == '{' || *at == '[';
        depth -= closing;
        at = *at == '"' ? skip_string(at + 1, true) : at + 1;
    }
    return NULL;
}

// Which of the names from `low` to below `high` follows the quote at `at`, or -1. The search starts at `likely`.
static inline int64_t find_name(const Name* names, Text at, int64_t low, int64_t high, int64_t likely) {
    uint64_t seen[2];
    memcpy(seen, at + 1, sizeof seen);
    for (int64_t left = high - low, i = likely; left > 0; left--, i++) {
        if (i >= high) i = low;
        if (!(((seen[0] & names[i].mask[0]) ^ names[i].bytes[0]) | ((seen[1] & names[i].mask[1]) ^ names[i].bytes[1])))
            return i;
    }
    return -1;
}

// A fraction or an exponent is left unread, and then fails in the place of a comma.
static inline Text read_integer(int64_t* value, Text at, const ScanRule* rule) {
    int64_t number = 0;
    int digits = 0;
    for (; digits < MAX_DIGITS && at[digits] >= '0' && at[digits] <= '9'; digits++)
        number = 10 * number + (at[digits] - '0');
    *value = number;
    return digits && number >= rule->low && number <= rule->high ? at + digits : NULL;
}

static Text read_object(const Scanner* scanner, Text at, int64_t low, int64_t high);

static inline Text read_value(const Scanner* scanner, Text at, int64_t field) {
    const ScanRule* rule = scanner->rules + field;
    int64_t* value = scanner->row + (size_t)field * scanner->capacity;
    if (rule->kind == SCAN_INTEGER) return read_integer(value, at, rule);
    if (rule->kind == SCAN_WORD) {
        int64_t word = *at == '"' ? find_name(scanner->names, at, rule->low, rule->high, rule->low) : -1;
        *value = word - rule->low;
        return word < 0 ? NULL : at + 1 + scanner->names[word].length;
    }
    *value = 1;
    if (rule->kind == SCAN_OBJECT) return *at == '{' ? read_object(scanner, at, rule->low, rule->high) : NULL;
    if (rule->kind == SCAN_ANYTHING) return skip_value(at);
    if (rule->kind != SCAN_BOOLEAN) return NULL;
    if (memcmp(at, "true", 4) == 0) return at + 4;
    *value = 0;
    return memcmp(at, "false", 5) == 0 ? at + 5 : NULL;
}

static Text read_object(const Scanner* scanner, Text at, int64_t low, int64_t high) {
    uint32_t seen = 0;
    int64_t likely = low; // Keys mostly come in the order of the fields.
    do {
        at = skip_space(at + 1);
        if (*at != '"') return NULL;
        int64_t field = find_name(scanner->names, at, low, high, likely);
        at = field < 0 ? skip_string(at + 1, false) : at + 1 + scanner->names[field].length;
        if (at) at = skip_space(at);
        if (!at || *at != ':' || (field >= 0 && seen >> field & 1)) return NULL;
        at = field < 0 ? skip_value(at + 1) : read_value(scanner, skip_space(at + 1), field);
        if (!at) return NULL;
        if (field >= 0) {
            seen |= (uint32_t)1 << field;
            likely = field + 1;
        }
        at = skip_space(at);
    } while (*at == ',');
    for (int64_t field = low; field < high; field++) {
        if (seen >> field & 1) continue;
        if (scanner->rules[field].required) return NULL;
        scanner->row[(size_t)field * scanner->capacity] = scanner->rules[field].fallback;
    }
    return *at == '}' ? at + 1 : NULL;
}

static bool prepare(Scanner* scanner, size_t fields, const uint8_t* names, size_t name_count) {
    if (name_count > SCAN_MAX_NAMES || fields > name_count) return false;
    for (size_t i = 0; i < name_count; i++, names += SCAN_NAME_BYTES) {
        uint8_t mask[SCAN_NAME_BYTES] = {0};
        Name* name = scanner->names + i;
        for (name->length = 0; name->length < SCAN_NAME_BYTES && names[name->length];) mask[name->length++] = UINT8_MAX;
        memcpy(name->bytes, names, SCAN_NAME_BYTES);
        memcpy(name->mask, mask, SCAN_NAME_BYTES);
    }
    for (size_t field = 0; field < fields; field++) {
        ScanRule rule = scanner->rules[field];
        if (rule.kind == SCAN_WORD && (rule.low < 0 || rule.high < rule.low || rule.high > (int64_t)name_count))
            return false;
        if (rule.kind == SCAN_OBJECT &&
            (rule.low <= (int64_t)field || rule.high < rule.low || rule.high > (int64_t)fields))
            return false;
    }
    return true;
}

bool rig_scan_records(int64_t* columns, int64_t* spans, bool* plain, size_t capacity, int64_t* offsets, size_t arrays,
                      const uint8_t* text, size_t bytes, const int64_t* rules, size_t fields, size_t top,
                      const uint8_t* names, size_t name_count) {
    static const uint8_t PADDING[SCAN_NAME_BYTES] = {0};
    Scanner scanner = {.rules = (const ScanRule*)rules, .capacity = capacity};
    if (bytes < sizeof PADDING || memcmp(text + bytes - sizeof PADDING, PADDING, sizeof PADDING) != 0) return false;
    if (!top || top > fields || !prepare(&scanner, fields, names, name_count)) return false;

    Text at = text;
    size_t count = 0;
    for (size_t array = 0; array < arrays; array++, at++) {
        offsets[array] = (int64_t)count;
        at = skip_space(at);
        if (*at != '[') return false;
        if (*skip_space(at + 1) == ']') at = skip_space(at + 1);
        for (; *at != ']'; count++) {
            Text start = skip_space(at + 1);
            if (*start != '{' || count == capacity) return false;
            scanner.row = columns + count;
            Text end = read_object(&scanner, start, 0, (int64_t)top);
            plain[count] = end != NULL;
            at = end ? skip_space(end) : skip_value(start);
            if (!at || (*at != ',' && *at != ']')) return false;
            spans[count] = start - text;
            spans[capacity + count] = at - text;
        }
    }
    offsets[arrays] = (int64_t)count;
    return true;
}

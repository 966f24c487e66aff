#include "json.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXACT_DIGITS = 15, KEPT_DIGITS = 40, HUGE_EXPONENT = 100000000 };

// The zero byte after the text is in no token, so nothing reads past it.
typedef struct {
    const char* at;
    char* strings;
} Parser;

static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

static bool skip(Parser* parser, char letter) {
    if (*parser->at != letter) return false;
    parser->at++;
    return true;
}

static void skip_space(Parser* parser) {
    while (*parser->at == ' ' || *parser->at == '\n' || *parser->at == '\r' || *parser->at == '\t') parser->at++;
}

static bool skip_word(Parser* parser, const char* word) {
    while (*word && skip(parser, *word)) word++;
    return !*word;
}

// The four hex digits after \u, or -1.
static int32_t read_unit(Parser* parser) {
    int32_t unit = 0;
    for (int i = 0; i < 4; i++, parser->at++) {
        int lower = *parser->at | 0x20;
        if (!is_digit(*parser->at) && (lower < 'a' || lower > 'f')) return -1;
        unit = 16 * unit + (is_digit(*parser->at) ? *parser->at - '0' : lower - 'a' + 10);
    }
    return unit;
}

// The code point of an escape, from after its backslash, or -1.
static int32_t read_escape(Parser* parser) {
    static const char LETTERS[] = "\"\\/bfnrt", MEANINGS[] = "\"\\/\b\f\n\r\t";
    for (int i = 0; LETTERS[i]; i++)
        if (skip(parser, LETTERS[i])) return (uint8_t)MEANINGS[i];
    int32_t high = skip(parser, 'u') ? read_unit(parser) : -1;
    if (high < 0xD800 || high > 0xDBFF) return high;
    int32_t low = skip_word(parser, "\\u") ? read_unit(parser) : -1;
    return low >= 0xDC00 && low <= 0xDFFF ? 0x10000 + (high - 0xD800) * 0x400 + (low - 0xDC00) : -1;
}

// The code point of UTF-8 in its shortest form, or -1. A control character must be escaped.
static int32_t read_letter(Parser* parser) {
    static const int32_t LEAST[4] = {0x20, 0x80, 0x800, 0x10000};
    uint8_t lead = (uint8_t)*parser->at;
    if (lead < 0x20 || (lead >= 0x80 && lead < 0xC0) || lead >= 0xF8) return -1;
    int more = (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
    int32_t point = more ? lead & 0x3F >> more : lead;
    parser->at++;
    for (int i = 0; i < more; i++) {
        if (((uint8_t)*parser->at & 0xC0) != 0x80) return -1;
        point = point << 6 | (*parser->at++ & 0x3F);
    }
    return point >= LEAST[more] && point <= 0x10FFFF ? point : -1;
}

static void write_letter(Parser* parser, int32_t point) {
    static const uint8_t LEADS[4] = {0, 0xC0, 0xE0, 0xF0};
    int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    *parser->strings++ = (char)(LEADS[more] | point >> 6 * more);
    while (more--) *parser->strings++ = (char)(0x80 | (point >> 6 * more & 0x3F));
}

static bool read_string(Parser* parser, RigText* string) {
    if (!skip(parser, '"')) return false;
    string->text = parser->strings;
    while (!skip(parser, '"')) {
        int32_t point = skip(parser, '\\') ? read_escape(parser) : read_letter(parser);
        if (point < 0 || (point >= 0xD800 && point <= 0xDFFF)) return false;
        write_letter(parser, point);
    }
    string->length = (size_t)(parser->strings - string->text);
    *parser->strings++ = 0;
    return true;
}

// Significant digits and a power of ten. strtod gets no decimal point, which is all that a locale can change.
typedef struct {
    char digits[KEPT_DIGITS + 16];
    int count, exponent;
} Decimal;

static bool read_digits(Parser* parser, Decimal* decimal, bool fraction) {
    const char* start = parser->at;
    for (; is_digit(*parser->at); parser->at++) {
        decimal->exponent += (decimal->count == KEPT_DIGITS) - fraction;
        if (decimal->count < KEPT_DIGITS && (decimal->count || *parser->at != '0'))
            decimal->digits[decimal->count++] = *parser->at;
    }
    return parser->at > start;
}

static bool read_exponent(Parser* parser, Decimal* decimal) {
    bool negative = !skip(parser, '+') && skip(parser, '-');
    if (!is_digit(*parser->at)) return false;
    int power = 0;
    for (; is_digit(*parser->at); parser->at++)
        if (power < HUGE_EXPONENT) power = 10 * power + (*parser->at - '0');
    decimal->exponent += negative ? -power : power;
    return true;
}

static bool read_number(Parser* parser, Json* value) {
    Decimal decimal = {.count = 0};
    bool negative = skip(parser, '-');
    if (!skip(parser, '0') && !read_digits(parser, &decimal, false)) return false;
    const char* whole_end = parser->at;
    if (skip(parser, '.') && !read_digits(parser, &decimal, true)) return false;
    if ((skip(parser, 'e') || skip(parser, 'E')) && !read_exponent(parser, &decimal)) return false;
    value->whole = parser->at == whole_end;
    double magnitude = 0;
    if (!decimal.exponent && decimal.count <= EXACT_DIGITS) {
        for (int i = 0; i < decimal.count; i++) magnitude = 10 * magnitude + (decimal.digits[i] - '0');
    } else if (decimal.count) {
        snprintf(decimal.digits + decimal.count, sizeof decimal.digits - KEPT_DIGITS, "e%d", decimal.exponent);
        magnitude = strtod(decimal.digits, NULL);
    }
    value->number = negative ? -magnitude : magnitude;
    return value->whole || isfinite(magnitude);
}

// A whole scalar, or the bracket that opens a container.
static bool start_value(Parser* parser, Json* value) {
    value->source.text = parser->at;
    switch (*parser->at) {
    case '{':
    case '[':
        value->kind = *parser->at++ == '{' ? JSON_OBJECT : JSON_ARRAY;
        value->height = 1;
        return true;
    case '"':
        value->kind = JSON_STRING;
        return read_string(parser, &value->string);
    case 't':
        value->kind = JSON_TRUE;
        return skip_word(parser, "true");
    case 'f':
        value->kind = JSON_FALSE;
        return skip_word(parser, "false");
    case 'n':
        value->kind = JSON_NULL;
        return skip_word(parser, "null");
    default:
        value->kind = JSON_NUMBER;
        return read_number(parser, value);
    }
}

// Up to where the next value of a container starts.
static bool start_member(Parser* parser, Json* container, RigText* key) {
    if (container->count++ && !skip(parser, ',')) return false;
    skip_space(parser);
    if (container->kind == JSON_ARRAY) return true;
    if (!read_string(parser, key)) return false;
    skip_space(parser);
    if (!skip(parser, ':')) return false;
    skip_space(parser);
    return true;
}

size_t rig_json_room(const char* text, size_t size) {
    size_t room = 1;
    for (size_t i = 0; i < size; i++) room += text[i] == ',' || text[i] == '[' || text[i] == '{';
    return room;
}

const char* rig_json_parse(Json* values, char* strings, const char* text, size_t size) {
    Parser parser = {text, strings};
    Json *next = values, *open = NULL;
    skip_space(&parser);
    do {
        Json* value = open;
        if (open && skip(&parser, open->kind == JSON_OBJECT ? '}' : ']')) {
            open = value->parent;
            if (open && open->height <= value->height) open->height = value->height + 1;
        } else {
            Json fresh = {.count = 0};
            if (open && !start_member(&parser, open, &fresh.key)) return parser.at;
            if (!start_value(&parser, &fresh)) return parser.at;
            value = next++;
            *value = fresh;
            if (value->height) {
                value->parent = open;
                open = value;
            }
        }
        value->span = (uint32_t)(next - value);
        value->source.length = (size_t)(parser.at - value->source.text);
        skip_space(&parser);
    } while (open);
    return parser.at == text + size ? NULL : parser.at;
}

const Json* rig_json_member(const Json* object, const char* key) {
    const Json* found = NULL;
    FOR_EACH(member, object) {
        if (text_is(member->key, key)) found = member;
    }
    return found && found->kind != JSON_NULL ? found : NULL;
}

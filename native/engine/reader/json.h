// A strict JSON parser (RFC 8259), without recursion and whatever the locale is.
#ifndef RIG_JSON_H
#define RIG_JSON_H

#include "../../common/kernel.h"
#include "../include/rig.h"

typedef enum { JSON_NULL, JSON_FALSE, JSON_TRUE, JSON_NUMBER, JSON_STRING, JSON_ARRAY, JSON_OBJECT } JsonKind;

// Values lie in the order of the text, so a container is followed by all that it holds.
typedef struct Json {
    RigText key;    // In an object.
    RigText source; // As it is written.
    union {
        RigText string;
        double number;
        struct Json* parent; // Of a container, while it is parsed.
    };
    uint32_t count;  // Of items or members.
    uint32_t span;   // Values to its next sibling.
    uint32_t height; // Containers inside one another, with its own.
    uint8_t kind;
    bool whole; // A number without a fraction or an exponent.
} Json;

// The most values that a text can hold.
size_t rig_json_room(const char* text, size_t size);

// `text` is followed by a zero byte. `strings` takes the keys and strings, and has room for `size` bytes.
// Returns NULL, or where the text stops being JSON.
const char* rig_json_parse(Json* values, char* strings, const char* text, size_t size);

// NULL if the member is absent or null, or if `object` is NULL.
const Json* rig_json_member(const Json* object, const char* key);

// Walks the items or members of a container, which may be NULL.
#define FOR_EACH(item, container)                                                                                      \
    for (const Json *item##_holder = (container), *(item) = item##_holder ? item##_holder + 1 : NULL;                  \
         (item) && (item) < item##_holder + item##_holder->span; (item) += (item)->span)

static inline bool text_is(RigText text, const char* word) {
    return text.length == __builtin_strlen(word) && __builtin_memcmp(text.text, word, text.length) == 0;
}

// These are for members whose type has been checked.
static inline double json_number(const Json* object, const char* key, double otherwise) {
    const Json* value = rig_json_member(object, key);
    return value ? value->number : otherwise;
}

static inline int32_t json_count(const Json* object, const char* key, int32_t otherwise) {
    return (int32_t)json_number(object, key, otherwise);
}

static inline size_t json_length(const Json* object, const char* key) {
    const Json* value = rig_json_member(object, key);
    return value ? value->count : 0;
}

static inline RigText json_string(const Json* object, const char* key) {
    const Json* value = rig_json_member(object, key);
    return value ? value->string : (RigText){NULL, 0};
}

static inline RigText json_source(const Json* object, const char* key) {
    const Json* value = rig_json_member(object, key);
    return value ? value->source : (RigText){NULL, 0};
}

#endif

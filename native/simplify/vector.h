// One vector of three floats.
#ifndef RIG_SIMPLIFY_VECTOR_H
#define RIG_SIMPLIFY_VECTOR_H

typedef struct {
    float x, y, z;
} Vector;

static inline float larger(float a, float b) { return a > b ? a : b; }
static inline float smaller(float a, float b) { return a < b ? a : b; }

static inline Vector vector_at(const float* three) { return (Vector){three[0], three[1], three[2]}; }
static inline Vector vector_minus(Vector a, Vector b) { return (Vector){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline Vector vector_times(Vector a, float by) { return (Vector){a.x * by, a.y * by, a.z * by}; }
static inline float vector_dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

// a + b × by.
static inline Vector vector_step(Vector a, Vector b, float by) {
    return (Vector){a.x + b.x * by, a.y + b.y * by, a.z + b.z * by};
}

static inline Vector vector_cross(Vector a, Vector b) {
    return (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

#endif

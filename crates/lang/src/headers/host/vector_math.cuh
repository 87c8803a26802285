// The arithmetic on vectors that NVIDIA's samples have in helper_math.h.

#define EACH2(F, a, b) F(a, b, x), F(a, b, y)
#define EACH3(F, a, b) EACH2(F, a, b), F(a, b, z)
#define EACH4(F, a, b) EACH3(F, a, b), F(a, b, w)
#define BETWEEN(op, T, c) T(a.c op b.c)
#define OF_ONE(f, T, c) T(f(a.c))
#define OF_TWO(f, T, c) T(f(a.c, b.c))
#define SAME(value, T, c) value

#define OPERATOR(T, n, op) \
    BOTH T##n operator op(T##n a, T##n b) { return {EACH##n(BETWEEN, op, T)}; } \
    BOTH T##n operator op(T##n a, T b) { return a op make_##T##n(b); } \
    BOTH T##n operator op(T a, T##n b) { return make_##T##n(a) op b; } \
    BOTH void operator op##=(T##n &a, T##n b) { a = a op b; } \
    BOTH void operator op##=(T##n &a, T b) { a = a op b; }

#define VECTOR(T, n, least, most) \
    BOTH T##n make_##T##n(T all) { return {EACH##n(SAME, all, T)}; } \
    OPERATOR(T, n, +) \
    OPERATOR(T, n, -) \
    OPERATOR(T, n, *) \
    BOTH T##n operator-(T##n a) { return {EACH##n(OF_ONE, -, T)}; } \
    BOTH T##n least(T##n a, T##n b) { return {EACH##n(OF_TWO, least, T)}; } \
    BOTH T##n most(T##n a, T##n b) { return {EACH##n(OF_TWO, most, T)}; } \
    BOTH T##n clamp(T##n a, T##n low, T##n high) { return most(low, least(a, high)); } \
    BOTH T##n clamp(T##n a, T low, T high) { return clamp(a, make_##T##n(low), make_##T##n(high)); }

#define VECTORS(T, least, most) \
    VECTOR(T, 2, least, most) \
    VECTOR(T, 3, least, most) \
    VECTOR(T, 4, least, most) \
    BOTH T clamp(T a, T low, T high) { return most(low, least(a, high)); } \
    BOTH T dot(T##2 a, T##2 b) { return a.x * b.x + a.y * b.y; } \
    BOTH T dot(T##3 a, T##3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; } \
    BOTH T dot(T##4 a, T##4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; } \
    BOTH T##2 make_##T##2(T##3 a) { return {a.x, a.y}; } \
    BOTH T##3 make_##T##3(T##2 a, T z = 0) { return {a.x, a.y, z}; } \
    BOTH T##3 make_##T##3(T##4 a) { return {a.x, a.y, a.z}; } \
    BOTH T##4 make_##T##4(T##3 a, T w = 0) { return {a.x, a.y, a.z, w}; }

VECTORS(float, fminf, fmaxf)
VECTORS(int, min, max)
VECTORS(uint, min, max)

#define REAL(n) \
    OPERATOR(float, n, /) \
    BOTH float##n make_float##n(int##n a) { return {EACH##n(OF_ONE, +, float)}; } \
    BOTH float##n make_float##n(uint##n a) { return {EACH##n(OF_ONE, +, float)}; } \
    BOTH int##n make_int##n(float##n a) { return {EACH##n(OF_ONE, +, int)}; } \
    BOTH float##n floorf(float##n a) { return {EACH##n(OF_ONE, floorf, float)}; } \
    BOTH float##n fabs(float##n a) { return {EACH##n(OF_ONE, fabsf, float)}; } \
    BOTH float##n fracf(float##n a) { return a - floorf(a); } \
    BOTH float##n lerp(float##n a, float##n b, float share) { return a + share * (b - a); } \
    BOTH float length(float##n a) { return sqrtf(dot(a, a)); } \
    BOTH float##n normalize(float##n a) { return a * rsqrtf(dot(a, a)); }

REAL(2)
REAL(3)
REAL(4)
BOTH float fracf(float a) { return a - floorf(a); }
BOTH float lerp(float a, float b, float share) { return a + share * (b - a); }

BOTH float smoothstep(float low, float high, float x) {
    x = clamp((x - low) / (high - low), 0.0f, 1.0f);
    return x * x * (3 - 2 * x);
}

BOTH float3 cross(float3 a, float3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

BOTH float3 reflect(float3 incoming, float3 normal) {
    return incoming - 2.0f * normal * dot(normal, incoming);
}

#undef EACH2
#undef EACH3
#undef EACH4
#undef BETWEEN
#undef OF_ONE
#undef OF_TWO
#undef SAME
#undef OPERATOR
#undef VECTOR
#undef VECTORS
#undef REAL

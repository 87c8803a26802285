// <cuComplex.h>: arithmetic on complex numbers of floats or doubles.

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

// Sums of products are fused on the GPU, as a program's own are.
#define COMPLEX(Complex, T, f) \
    BOTH Complex make_##Complex(T real, T imaginary) asm("Construct"); \
    BOTH T cuCreal##f(Complex z) { return z.x; } \
    BOTH T cuCimag##f(Complex z) { return z.y; } \
    BOTH Complex cuConj##f(Complex z) { return make_##Complex(z.x, -z.y); } \
    BOTH Complex cuCadd##f(Complex a, Complex b) { return make_##Complex(a.x + b.x, a.y + b.y); } \
    BOTH Complex cuCsub##f(Complex a, Complex b) { return make_##Complex(a.x - b.x, a.y - b.y); } \
    Complex cuCmul##f(Complex a, Complex b) { \
        return make_##Complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); \
    } \
    BOTH Complex cuCmul##f(Complex a, Complex b) { \
        return make_##Complex(fma##f(a.x, b.x, -(a.y * b.y)), fma##f(a.x, b.y, a.y * b.x)); \
    } \
    BOTH Complex cuCfma##f(Complex a, Complex b, Complex c) { \
        return make_##Complex(fma##f(-a.y, b.y, fma##f(a.x, b.x, c.x)), \
                              fma##f(a.y, b.x, fma##f(a.x, b.y, c.y))); \
    } \
    /* Both are scaled first, so that no square overflows. */ \
    BOTH Complex cuCdiv##f(Complex a, Complex b) { \
        T scale = 1 / (fabs##f(b.x) + fabs##f(b.y)); \
        Complex top = {a.x * scale, a.y * scale}, bottom = {b.x * scale, b.y * scale}; \
        T inverse = 1 / (bottom.x * bottom.x + bottom.y * bottom.y); \
        return {(top.x * bottom.x + top.y * bottom.y) * inverse, \
                (top.y * bottom.x - top.x * bottom.y) * inverse}; \
    } \
    BOTH T cuCabs##f(Complex z) { return hypot##f(z.x, z.y); }

COMPLEX(cuFloatComplex, float, f)
COMPLEX(cuDoubleComplex, double, )
#undef COMPLEX

BOTH cuComplex make_cuComplex(float real, float imaginary) asm("Construct");

BOTH cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) {
    return make_cuDoubleComplex(z.x, z.y);
}

BOTH cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) {
    return make_cuFloatComplex(z.x, z.y);
}

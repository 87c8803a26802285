// The <math.h> functions for `long double`, which is a `double` here.

#define UNARY(name) double name##l(double x) { return name(x); }
#define BINARY(name) double name##l(double x, double y) { return name(x, y); }
UNARY(sqrt)
UNARY(cbrt)
UNARY(exp)
UNARY(exp2)
UNARY(log)
UNARY(log2)
UNARY(log10)
UNARY(sin)
UNARY(cos)
UNARY(tan)
UNARY(asin)
UNARY(acos)
UNARY(atan)
UNARY(sinh)
UNARY(cosh)
UNARY(tanh)
UNARY(fabs)
UNARY(floor)
UNARY(ceil)
UNARY(round)
UNARY(trunc)
BINARY(pow)
BINARY(fmod)
BINARY(atan2)
BINARY(hypot)
BINARY(fmax)
BINARY(fmin)
#undef UNARY
#undef BINARY

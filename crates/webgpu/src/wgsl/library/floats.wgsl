fn float_of(bits: u32) -> f32 { return bitcast<f32>(bits); }

fn is_nan(x: f32) -> bool { return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u; }

fn is_finite(x: f32) -> bool { return (bitcast<u32>(x) & 0x7fffffffu) < 0x7f800000u; }

// A shader compiler may assume that there are no NaNs, so they are told by their bits.
fn ne_f32(x: f32, y: f32) -> bool { return x != y || is_nan(x) || is_nan(y); }

fn neg_f32(x: f32) -> f32 { return float_of(bitcast<u32>(x) ^ 0x80000000u); }

fn abs_f32(x: f32) -> f32 { return abs(x); }

fn min_f32(x: f32, y: f32) -> f32 {
    return select(select(min(x, y), x, is_nan(y)), y, is_nan(x));
}

fn max_f32(x: f32, y: f32) -> f32 {
    return select(select(max(x, y), x, is_nan(y)), y, is_nan(x));
}

// CUDA's division is correctly rounded, and WGSL's is not, so the remainder mends the last digits.
fn div_f32(x: f32, y: f32) -> f32 {
    let bits = bitcast<vec2u>(vec2f(x, y));
    let powers = vec2i((bits >> vec2u(23u)) & vec2u(255u));
    let digits = vec2i((bits & vec2u(0x7fffffu)) | vec2u(0x800000u));
    let is_less = digits.x < digits.y;
    let power = powers.x - powers.y + 126 - i32(is_less);
    let sign_bit = (bits.x ^ bits.y) & 0x80000000u;
    if any(powers == vec2i(0)) || any(powers == vec2i(255)) || u32(power) > 253u {
        return copysignf(x / y, float_of(sign_bit | 0x3f800000u));
    }
    let scaled = digits.x << (23u + u32(is_less));
    let inverse = 1 / f32(digits.y);
    var quotient = i32(f32(digits.x) * inverse * select(0x1p23f, 0x1p24f, is_less));
    quotient += i32(floor(f32(scaled - quotient * digits.y) * inverse));
    quotient += i32(2 * (scaled - quotient * digits.y) > digits.y);
    return float_of(sign_bit | u32((power << 23u) + quotient));
}

fn sqrt_f32(x: f32) -> f32 { return sqrt(x); }

fn rsqrt_f32(x: f32) -> f32 { return inverseSqrt(x); }

fn fma_f32(x: f32, y: f32, z: f32) -> f32 { return fma(x, y, z); }

fn i32_to_f32(a: i32) -> f32 { return f32(a); }

// WGSL's own conversion may round either way. Here only the sum is rounded.
fn u32_to_f32(a: u32) -> f32 { return f32(a >> 8u) * 256 + f32(a & 255u); }

fn u64_to_f32(a: vec2u) -> f32 {
    let by = 32u - countLeadingZeros(a.y);
    let sticky = u32(shl32(a.x, 32u - by) != 0u);
    return u32_to_f32(shr_u64(a, by).x | sticky) * float_of((127u + by) << 23u);
}

fn i64_to_f32(a: vec2u) -> f32 {
    return u64_to_f32(abs_i64(a)) * select(1.0, -1.0, is_negative(a));
}

fn f32_to_i32(x: f32) -> i32 {
    return select(select(i32(x), 2147483647, x >= 2147483648.0), 0, is_nan(x));
}

fn f32_to_u32(x: f32) -> u32 {
    return select(select(u32(max(x, 0.0)), 0xffffffffu, x >= 4294967296.0), 0u, is_nan(x));
}

fn f32_to_u64(x: f32) -> vec2u {
    if is_nan(x) { return vec2u(0u, 0x80000000u); }
    if x < 4294967296.0 { return widen_u32(f32_to_u32(x)); }
    if x >= 0x1p64f { return ~vec2u(); }
    let bits = bitcast<u32>(x);
    return shl64(widen_u32((bits & 0x7fffffu) | 0x800000u), (bits >> 23u) - 150u);
}

fn f32_to_i64(x: f32) -> vec2u {
    let largest =
        select(vec2u(0xffffffffu, 0x7fffffffu), vec2u(0u, 0x80000000u), x < 0.0 || is_nan(x));
    return negated_if(min_u64(f32_to_u64(abs(x)), largest), x < 0.0);
}

// A double is only its bits here: it can be stored, compared, converted and printed.
fn f32_to_f64(x: f32) -> vec2u {
    let bits = bitcast<u32>(x);
    let size = bits & 0x7fffffffu;
    var high = select(896u << 20u, 1792u << 20u, size >= 0x7f800000u);
    var digits = size;
    if size < 0x800000u {
        let by = countLeadingZeros(size) - 8u;
        digits = size << by;
        high = select(high - (by << 20u), 0u, size == 0u);
    }
    return vec2u(digits << 29u, (bits - size) | (high + (digits >> 3u)));
}

fn u32_to_f64(a: u32) -> vec2u {
    let top = firstLeadingBit(a);
    return select(add64(shl64(widen_u32(a), 52u - top), vec2u(0u, (1022u + top) << 20u)),
                  vec2u(), a == 0u);
}

fn i32_to_f64(a: i32) -> vec2u { return u32_to_f64(u32(abs(a))) | vec2u(0u, u32(a) & 0x80000000u); }

fn f64_to_f32(a: vec2u) -> f32 {
    let sign_bit = a.y & 0x80000000u;
    let power = i32((a.y >> 20u) & 0x7ffu) - 896;
    if is_nan64(a) { return float_of(0x7fffffffu); }
    if power >= 255 { return float_of(sign_bit | 0x7f800000u); }
    let digits = vec2u(a.x, (a.y & 0xfffffu) | 0x100000u);
    let by = u32(min(29 + max(1 - power, 0), 60));
    let kept = shr_u64(digits, by).x;
    let rounds_up = gt_u64(shl64(digits, 64u - by) | widen_u32(kept & 1u), vec2u(0u, 0x80000000u));
    return float_of(sign_bit | ((u32(max(power - 1, 0)) << 23u) + kept + u32(rounds_up)));
}

fn abs_f64(a: vec2u) -> vec2u { return vec2u(a.x, a.y & 0x7fffffffu); }

fn neg_f64(a: vec2u) -> vec2u { return vec2u(a.x, a.y ^ 0x80000000u); }

fn is_nan64(a: vec2u) -> bool { return gt_u64(abs_f64(a), vec2u(0u, 0x7ff00000u)); }

// An integer in the same order as the double.
fn rank64(a: vec2u) -> vec2u { return negated_if(abs_f64(a), is_negative(a)); }

fn eq_f64(a: vec2u, b: vec2u) -> bool { return eq64(rank64(a), rank64(b)) && !is_nan64(a); }

fn ne_f64(a: vec2u, b: vec2u) -> bool { return !eq_f64(a, b); }

fn lt_f64(a: vec2u, b: vec2u) -> bool {
    return lt_i64(rank64(a), rank64(b)) && !is_nan64(a) && !is_nan64(b);
}

fn gt_f64(a: vec2u, b: vec2u) -> bool { return lt_f64(b, a); }

fn le_f64(a: vec2u, b: vec2u) -> bool { return lt_f64(a, b) || eq_f64(a, b); }

fn ge_f64(a: vec2u, b: vec2u) -> bool { return le_f64(b, a); }

fn floorf(x: f32) -> f32 { return floor(x); }

fn ceilf(x: f32) -> f32 { return ceil(x); }

fn truncf(x: f32) -> f32 { return trunc(x); }

fn rintf(x: f32) -> f32 { return copysignf(round(x), x); }

fn roundf(x: f32) -> f32 { return copysignf(trunc(abs(x)) + f32(fract(abs(x)) >= 0.5), x); }

fn copysignf(x: f32, y: f32) -> f32 {
    return float_of((bitcast<u32>(x) & 0x7fffffffu) | (bitcast<u32>(y) & 0x80000000u));
}

fn fdimf(x: f32, y: f32) -> f32 { return select(x - y, 0.0, x <= y); }

fn hypotf(x: f32, y: f32) -> f32 {
    let size = max(abs(x), abs(y));
    return select(size * length(vec2f(x, y) / size), size, size == 0.0 || !is_finite(size));
}

fn fmodf(x: f32, y: f32) -> f32 {
    if y == 0.0 || !is_finite(x) || is_nan(y) { return float_of(0x7fffffffu); }
    var rest = abs(x);
    for (var by = frexp(x).exp - frexp(y).exp; by >= 0 && is_finite(y); by--) {
        let part = ldexp(abs(y), by);
        rest = select(rest, rest - part, rest >= part);
    }
    return copysignf(rest, x);
}

// An angle in quarter turns, modulo 4, with 62 bits after the point. It is worked out in integers,
// because a shader compiler may split an `fma` and regroup float arithmetic.
fn quarter_turns(x: f32) -> vec2u {
    var two_over_pi = array(0u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u,
                            0xf534ddc0u, 0xdb629599u, 0x3c439041u, 0xfe5163abu);
    let bits = bitcast<u32>(x);
    let digits = (bits & 0x7fffffu) | 0x800000u;
    let first_bit = clamp((bits >> 23u) & 255u, 120u, 254u) - 120u;
    var window = vec3u();
    for (var word = 0u; word < 3u; word++) {
        let at = first_bit / 32u + word;
        window[word] = shl64(vec2u(two_over_pi[at + 1u], two_over_pi[at]), first_bit % 32u).y;
    }
    let turns =
        add64(mul64(widen_u32(digits), window.yx), widen_u32(mul_high_u32(digits, window.z)));
    return negated_if(turns, x < 0.0);
}

// WGSL's own sine promises only three digits, and none beyond pi.
fn sine_from(x: f32, quarters: u32) -> f32 {
    if !is_finite(x) { return float_of(0x7fffffffu); }
    var r = x;
    var quadrant = quarters;
    if abs(x) > 0.78 {
        let turns = quarter_turns(x);
        let nearest = (turns.y + 0x20000000u) >> 30u;
        r = i64_to_f32(vec2u(turns.x, turns.y - (nearest << 30u))) * (1.5707963267948966 * 0x1p-62);
        quadrant += nearest;
    }
    let s = r * r;
    let sine = r + r * s * (-1.0 / 6 + s * (1.0 / 120 + s * (-1.0 / 5040 + s / 362880)));
    let cosine =
        1 + s * (-0.5 + s * (1.0 / 24 + s * (-1.0 / 720 + s * (1.0 / 40320 - s / 3628800))));
    return select(sine, cosine, (quadrant & 1u) != 0u) * select(1.0, -1.0, (quadrant & 2u) != 0u);
}

fn sinf(x: f32) -> f32 { return sine_from(x, 0u); }

fn cosf(x: f32) -> f32 { return sine_from(x, 1u); }

fn tanf(x: f32) -> f32 { return sinf(x) / cosf(x); }

// For a small x: atanh(x), or with a flip of -1, atan(x).
fn odd_series(x: f32, flip: f32) -> f32 {
    let s = flip * x * x;
    return x + x * s * (1.0 / 3 + s * (1.0 / 5 + s * (1.0 / 7 + s * (1.0 / 9 + s / 11))));
}

fn atanf(x: f32) -> f32 {
    let small = select(abs(x), 1 / abs(x), abs(x) > 1);
    let half = small / (1 + sqrt(1 + small * small));
    let angle = 4 * odd_series(half / (1 + sqrt(1 + half * half)), -1.0);
    return copysignf(select(angle, 1.57079633 - angle, abs(x) > 1), x);
}

fn atan2f(y: f32, x: f32) -> f32 {
    let angle = select(atanf(abs(y) / abs(x)), 0.0, y == 0.0);
    return copysignf(select(angle, 3.14159265 - angle, bitcast<i32>(x) < 0), y);
}

fn asinf(x: f32) -> f32 { return atan2f(x, sqrt((1 - x) * (1 + x))); }

fn acosf(x: f32) -> f32 { return atan2f(sqrt((1 - x) * (1 + x)), x); }

fn expf(x: f32) -> f32 { return exp(x); }

fn exp2f(x: f32) -> f32 { return exp2(x); }

fn exp10f(x: f32) -> f32 { return powf(10.0, x); }

fn expm1f(x: f32) -> f32 {
    let series = x + x * x * (0.5 + x * (1.0 / 6 + x * (1.0 / 24 + x * (1.0 / 120 + x / 720))));
    return select(exp(x) - 1, series, abs(x) < 0.25);
}

fn sinhf(x: f32) -> f32 { return (expm1f(x) - expm1f(-x)) / 2; }

fn coshf(x: f32) -> f32 { return (exp(x) + exp(-x)) / 2; }

fn tanhf(x: f32) -> f32 {
    let e = expm1f(-2 * abs(x));
    return copysignf(e / (e + 2), x);
}

fn log2f(x: f32) -> f32 {
    if x <= 0.0 { return float_of(select(0x7fffffffu, 0xff800000u, x == 0.0)); }
    if !is_finite(x) { return x; }
    let power = frexp(x * 0.70710678).exp;
    let near_one = ldexp(x, -power);
    return f32(power) + 2.88539008 * odd_series((near_one - 1) / (near_one + 1), 1.0);
}

fn logf(x: f32) -> f32 { return log2f(x) * 0.69314718; }

fn log10f(x: f32) -> f32 { return log2f(x) * 0.30103; }

fn log1pf(x: f32) -> f32 {
    return select(logf(1 + x), 2 * odd_series(x / (2 + x), 1.0), abs(x) < 0.25);
}

fn cbrtf(x: f32) -> f32 {
    let guess = copysignf(exp2(log2f(abs(x)) / 3), x);
    return select(guess + (x / (guess * guess) - guess) / 3, x, x == 0.0 || !is_finite(x));
}

// Small whole powers are multiplied out, which keeps them exact.
fn powf(x: f32, y: f32) -> f32 {
    if y == trunc(y) && abs(y) <= 64 {
        var product = 1.0;
        var factor = x;
        for (var n = u32(abs(y)); n != 0u; n >>= 1u) {
            product *= select(1.0, factor, (n & 1u) != 0u);
            factor *= factor;
        }
        return select(product, 1 / product, y < 0);
    }
    let size = exp2(y * log2f(select(x, abs(x), y == trunc(y))));
    return select(size, -size, x < 0 && fract(y / 2) == 0.5);
}

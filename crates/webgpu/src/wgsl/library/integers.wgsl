fn div_i32(a: i32, b: i32) -> i32 { return select(a / b, ~i32(0), b == 0); }

fn rem_i32(a: i32, b: i32) -> i32 { return select(a % b, a, b == 0); }

fn min_i32(a: i32, b: i32) -> i32 { return min(a, b); }

fn max_i32(a: i32, b: i32) -> i32 { return max(a, b); }

fn div_u32(a: u32, b: u32) -> u32 { return select(a / b, ~u32(0), b == 0); }

fn rem_u32(a: u32, b: u32) -> u32 { return select(a % b, a, b == 0); }

fn min_u32(a: u32, b: u32) -> u32 { return min(a, b); }

fn max_u32(a: u32, b: u32) -> u32 { return max(a, b); }

// CUDA clamps the distance of a shift, and WGSL wraps it.
fn shl32(a: u32, by: u32) -> u32 { return select(a << by, 0u, by > 31u); }

fn shr_u32(a: u32, by: u32) -> u32 { return select(a >> by, 0u, by > 31u); }

fn shr_i32(a: i32, by: u32) -> i32 { return a >> min(by, 31u); }

fn abs_i32(a: i32) -> i32 { return abs(a); }

fn extend8(a: i32) -> i32 { return extractBits(a, 0u, 8u); }

fn extend16(a: i32) -> i32 { return extractBits(a, 0u, 16u); }

fn popcount32(a: u32) -> u32 { return countOneBits(a); }

fn leading_zeros32(a: u32) -> u32 { return countLeadingZeros(a); }

fn first_set32(a: u32) -> u32 { return firstTrailingBit(a) + 1u; }

fn reverse32(a: u32) -> u32 { return reverseBits(a); }

fn mul_high_u32(a: u32, b: u32) -> u32 {
    let middle = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let other = (a & 0xffffu) * (b >> 16u) + (middle & 0xffffu);
    return (a >> 16u) * (b >> 16u) + (middle >> 16u) + (other >> 16u);
}

fn mul_high_i32(a: i32, b: i32) -> u32 { return mul64(widen_i32(a), widen_i32(b)).y; }

fn widen_i32(a: i32) -> vec2u { return vec2u(u32(a), u32(a >> 31u)); }

fn widen_u32(a: u32) -> vec2u { return vec2u(a, 0u); }

fn is_negative(a: vec2u) -> bool { return i32(a.y) < 0; }

fn negated_if(a: vec2u, negates: bool) -> vec2u { return select(a, sub64(vec2u(), a), negates); }

fn add64(a: vec2u, b: vec2u) -> vec2u {
    return vec2u(a.x + b.x, a.y + b.y + u32(a.x + b.x < a.x));
}

fn sub64(a: vec2u, b: vec2u) -> vec2u { return vec2u(a.x - b.x, a.y - b.y - u32(a.x < b.x)); }

fn mul64(a: vec2u, b: vec2u) -> vec2u {
    return vec2u(a.x * b.x, mul_high_u32(a.x, b.x) + a.x * b.y + a.y * b.x);
}

fn mul_high_u64(a: vec2u, b: vec2u) -> vec2u {
    let middle = add64(mul64(widen_u32(a.y), widen_u32(b.x)), widen_u32(mul_high_u32(a.x, b.x)));
    let other = add64(mul64(widen_u32(a.x), widen_u32(b.y)), widen_u32(middle.x));
    return add64(mul64(widen_u32(a.y), widen_u32(b.y)),
                 add64(widen_u32(middle.y), widen_u32(other.y)));
}

fn mul_high_i64(a: vec2u, b: vec2u) -> vec2u {
    let excess = add64(select(vec2u(), b, is_negative(a)), select(vec2u(), a, is_negative(b)));
    return sub64(mul_high_u64(a, b), excess);
}

// The result holds the quotient, and then the remainder.
fn divide64(a: vec2u, b: vec2u) -> vec4u {
    if eq64(b, vec2u()) { return vec4u(~vec2u(), a); }
    if (a.y | b.y) == 0u { return vec4u(a.x / b.x, 0u, a.x % b.x, 0u); }
    var quotient = vec2u();
    var rest = a;
    for (var by = i32(leading_zeros64(b)) - i32(leading_zeros64(a)); by >= 0; by--) {
        let part = shl64(b, u32(by));
        let fits = le_u64(part, rest);
        quotient = shl64(quotient, 1u) | widen_u32(u32(fits));
        rest = select(rest, sub64(rest, part), fits);
    }
    return vec4u(quotient, rest);
}

fn div_u64(a: vec2u, b: vec2u) -> vec2u { return divide64(a, b).xy; }

fn rem_u64(a: vec2u, b: vec2u) -> vec2u { return divide64(a, b).zw; }

fn div_i64(a: vec2u, b: vec2u) -> vec2u {
    let negates = is_negative(a) != is_negative(b) && ne64(b, vec2u());
    return negated_if(div_u64(abs_i64(a), abs_i64(b)), negates);
}

fn rem_i64(a: vec2u, b: vec2u) -> vec2u {
    return negated_if(rem_u64(abs_i64(a), abs_i64(b)), is_negative(a));
}

fn abs_i64(a: vec2u) -> vec2u { return negated_if(a, is_negative(a)); }

fn shl64(a: vec2u, by: u32) -> vec2u {
    return vec2u(shl32(a.x, by), shl32(a.y, by) | shr_u32(a.x, 32u - by) | shl32(a.x, by - 32u));
}

fn shr_u64(a: vec2u, by: u32) -> vec2u {
    return vec2u(shr_u32(a.x, by) | shl32(a.y, 32u - by) | shr_u32(a.y, by - 32u),
                 shr_u32(a.y, by));
}

fn shr_i64(a: vec2u, by: u32) -> vec2u {
    return select(shr_u64(a, by), ~shr_u64(~a, by), is_negative(a));
}

fn eq64(a: vec2u, b: vec2u) -> bool { return all(a == b); }

fn ne64(a: vec2u, b: vec2u) -> bool { return any(a != b); }

fn lt_u64(a: vec2u, b: vec2u) -> bool { return select(a.y < b.y, a.x < b.x, a.y == b.y); }

fn lt_i64(a: vec2u, b: vec2u) -> bool {
    return select(i32(a.y) < i32(b.y), a.x < b.x, a.y == b.y);
}

fn gt_i64(a: vec2u, b: vec2u) -> bool { return lt_i64(b, a); }

fn le_i64(a: vec2u, b: vec2u) -> bool { return !lt_i64(b, a); }

fn ge_i64(a: vec2u, b: vec2u) -> bool { return !lt_i64(a, b); }

fn min_i64(a: vec2u, b: vec2u) -> vec2u { return select(a, b, lt_i64(b, a)); }

fn max_i64(a: vec2u, b: vec2u) -> vec2u { return select(a, b, lt_i64(a, b)); }

fn gt_u64(a: vec2u, b: vec2u) -> bool { return lt_u64(b, a); }

fn le_u64(a: vec2u, b: vec2u) -> bool { return !lt_u64(b, a); }

fn ge_u64(a: vec2u, b: vec2u) -> bool { return !lt_u64(a, b); }

fn min_u64(a: vec2u, b: vec2u) -> vec2u { return select(a, b, lt_u64(b, a)); }

fn max_u64(a: vec2u, b: vec2u) -> vec2u { return select(a, b, lt_u64(a, b)); }

fn popcount64(a: vec2u) -> u32 { return countOneBits(a.x) + countOneBits(a.y); }

fn leading_zeros64(a: vec2u) -> u32 {
    return countLeadingZeros(a.y) + select(0u, countLeadingZeros(a.x), a.y == 0u);
}

fn first_set64(a: vec2u) -> u32 {
    return select(first_set32(a.x), first_set32(a.y) + 32u, a.x == 0u && a.y != 0u);
}

fn reverse64(a: vec2u) -> vec2u { return reverseBits(a.yx); }

fn keep64(a: vec2u, mask: vec2u) -> vec2u { return a & mask; }

fn dot_u8(a: u32, b: u32, c: u32) -> u32 {
    let shifts = vec4u(24u, 16u, 8u, 0u);
    return c + dot((vec4u(a) << shifts) >> vec4u(24u), (vec4u(b) << shifts) >> vec4u(24u));
}

fn dot_i8(a: i32, b: i32, c: i32) -> i32 {
    let shifts = vec4u(24u, 16u, 8u, 0u);
    return c + dot((vec4i(a) << shifts) >> vec4u(24u), (vec4i(b) << shifts) >> vec4u(24u));
}

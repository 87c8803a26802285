// A `half` or a `bfloat16` is its bits, and a pair is one word. They are rounded by hand, because
// WGSL's `f16` may round either way, and many adapters lack it.
fn flip_signs(a: u32, signs: u32) -> u32 { return a ^ signs; }

fn f16_to_f32(a: u32) -> f32 {
    let unsigned = a & 0x7fffu;
    let normal = (unsigned << 13u) + select(112u << 23u, 224u << 23u, unsigned >= 0x7c00u);
    let subnormal = bitcast<u32>(f32(unsigned) * 0x1p-24f);
    return float_of(select(normal, subnormal, unsigned < 0x400u) | ((a & 0x8000u) << 16u));
}

fn b16_to_f32(a: u32) -> f32 { return float_of(a << 16u); }

// Drops the last bits of a word, and rounds to the nearest or else to the even result.
fn without_bits(word: u32, count: u32) -> u32 {
    return (word + (1u << (count - 1u)) - 1u + ((word >> count) & 1u)) >> count;
}

fn f32_to_f16(x: f32) -> u32 {
    let unsigned = bitcast<u32>(x) & 0x7fffffffu;
    var rounded = min(without_bits(unsigned - (112u << 23u), 13u), 0x7c00u);
    if unsigned < (113u << 23u) {
        let digits = (unsigned & 0x7fffffu) | 0x800000u;
        rounded = without_bits(digits, min(126u - (unsigned >> 23u), 31u));
    }
    return select(rounded | ((bitcast<u32>(x) >> 16u) & 0x8000u), 0x7fffu, is_nan(x));
}

fn f32_to_b16(x: f32) -> u32 {
    return select(without_bits(bitcast<u32>(x), 16u), 0x7fffu, is_nan(x));
}

// A sum whose last bit is odd if it is not exact, so that rounding it again does no harm. The
// smaller term is taken apart by its bits, which no shader compiler can rearrange.
fn odd_sum(x: f32, y: f32) -> f32 {
    let large = bitcast<u32>(select(x, y, abs(y) > abs(x)));
    let small = bitcast<u32>(select(y, x, abs(y) > abs(x)));
    let gap = extractBits(large, 23u, 8u) - extractBits(small, 23u, 8u);
    if gap < 2u || (small << 1u) == 0u || !is_finite(float_of(large)) { return x + y; }
    let own = ((large & 0x7fffffu) | 0x800000u) << 6u;
    let digits = ((small & 0x7fffffu) | 0x800000u) << 6u;
    let shift = min(gap, 31u);
    let other = (digits >> shift) | u32((digits >> shift) << shift != digits);
    let exact = select(own + other, own - other, (large ^ small) >= 0x80000000u);
    let odd = (exact & ~127u) | (u32((exact & 127u) != 0u) << 7u);
    return f32(odd) * 0x1p-29f * float_of(large & 0xff800000u);
}

fn floats_of_f16(a: u32) -> vec2f { return vec2f(f16_to_f32(a), f16_to_f32(a >> 16u)); }

fn pair_of_f16(x: vec2f) -> u32 { return f32_to_f16(x.x) | (f32_to_f16(x.y) << 16u); }

fn add_f16(a: u32, b: u32) -> u32 { return pair_of_f16(floats_of_f16(a) + floats_of_f16(b)); }

fn sub_f16(a: u32, b: u32) -> u32 { return pair_of_f16(floats_of_f16(a) - floats_of_f16(b)); }

fn mul_f16(a: u32, b: u32) -> u32 { return pair_of_f16(floats_of_f16(a) * floats_of_f16(b)); }

fn fma_f16(a: u32, b: u32, c: u32) -> u32 {
    let product = floats_of_f16(a) * floats_of_f16(b);
    let addend = floats_of_f16(c);
    return pair_of_f16(vec2f(odd_sum(product.x, addend.x), odd_sum(product.y, addend.y)));
}

fn atomic_add_f16_SPACE(p: vec2u, value: u32, site: u32) -> u32 {
    var old = read_SPACE(p, 0);
    loop {
        let seen = atomic_swap_SPACE(p, old, add_f16(old, value), site);
        if seen == old || is_spent(site) { break; }
        old = seen;
    }
    return old;
}

// Adding minus zero leaves the other half of the word as it is.
fn atomic_add_f16_one_SPACE(p: vec2u, value: u32, site: u32) -> u32 {
    let pair = insertBits(0x80008000u, value, bit_of(p), 16u);
    return extractBits(atomic_add_f16_SPACE(p, pair, site), bit_of(p), 16u);
}

fn floats_of_b16(a: u32) -> vec2f { return vec2f(b16_to_f32(a), b16_to_f32(a >> 16u)); }

fn pair_of_b16(x: vec2f) -> u32 { return f32_to_b16(x.x) | (f32_to_b16(x.y) << 16u); }

fn add_b16(a: u32, b: u32) -> u32 { return pair_of_b16(floats_of_b16(a) + floats_of_b16(b)); }

fn sub_b16(a: u32, b: u32) -> u32 { return pair_of_b16(floats_of_b16(a) - floats_of_b16(b)); }

fn mul_b16(a: u32, b: u32) -> u32 { return pair_of_b16(floats_of_b16(a) * floats_of_b16(b)); }

fn fma_b16(a: u32, b: u32, c: u32) -> u32 {
    let product = floats_of_b16(a) * floats_of_b16(b);
    let addend = floats_of_b16(c);
    return pair_of_b16(vec2f(odd_sum(product.x, addend.x), odd_sum(product.y, addend.y)));
}

fn atomic_add_b16_SPACE(p: vec2u, value: u32, site: u32) -> u32 {
    var old = read_SPACE(p, 0);
    loop {
        let seen = atomic_swap_SPACE(p, old, add_b16(old, value), site);
        if seen == old || is_spent(site) { break; }
        old = seen;
    }
    return old;
}

// Adding minus zero leaves the other half of the word as it is.
fn atomic_add_b16_one_SPACE(p: vec2u, value: u32, site: u32) -> u32 {
    let pair = insertBits(0x80008000u, value, bit_of(p), 16u);
    return extractBits(atomic_add_b16_SPACE(p, pair, site), bit_of(p), 16u);
}

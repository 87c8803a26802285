// The word at which each of the program's allocations starts.
@group(0) @binding(1) var<storage, read> objects: array<u32>;

@group(0) @binding(2) var<storage, read_write> heap: array<atomic<u32>>;

var<workgroup> block_memory: array<atomic<u32>, SHARED_WORDS>;

var<private> thread_memory: array<u32, LOCAL_WORDS>;

// A pointer has a byte offset in x, and names its allocation in y.
fn at(p: vec2u, bytes: i32) -> vec2u { return vec2u(p.x + u32(bytes), p.y); }

fn moved(p: vec2u, bytes: i32) -> vec2u { return add64(p, widen_i32(bytes)); }

// The offset is negative in a pointer to before its array, which an index may bring back.
fn word_of(p: vec2u) -> u32 { return u32(i32(p.x) >> 2u); }

fn bit_of(p: vec2u) -> u32 { return (p.x & 3u) * 8u; }

fn word_global(p: vec2u) -> u32 { return objects[(p.y >> 6u) & 0x3fffffu] + word_of(p); }

fn word_shared(p: vec2u) -> u32 { return word_of(p); }

fn read_SPACE(p: vec2u, index: i32) -> u32 {
    let word = word_SPACE(p) + u32(index);
    return atomicLoad(&ARRAY[word]);
}

fn write_SPACE(p: vec2u, index: i32, value: u32) {
    let word = word_SPACE(p) + u32(index);
    atomicStore(&ARRAY[word], value);
}

fn read_from(start: u32, index: i32) -> u32 {
    let word = start + u32(index);
    return atomicLoad(&heap[word]);
}

// Other threads may be writing the rest of the word.
fn write_part_SPACE(p: vec2u, value: u32, bits: u32) {
    atomicAnd(&ARRAY[word_SPACE(p)], insertBits(0xffffffffu, value, bit_of(p), bits));
    atomicOr(&ARRAY[word_SPACE(p)], insertBits(0u, value, bit_of(p), bits));
}

fn read_local(p: vec2u, index: i32) -> u32 { return thread_memory[word_of(p) + u32(index)]; }

fn write_local(p: vec2u, index: i32, value: u32) { thread_memory[word_of(p) + u32(index)] = value; }

fn write_part_local(p: vec2u, value: u32, bits: u32) {
    write_local(p, 0, insertBits(read_local(p, 0), value, bit_of(p), bits));
}

fn clear_local(p: vec2u, count: u32) {
    for (var i = 0u; i < count; i++) { thread_memory[word_of(p) + i] = 0u; }
}

// WGSL's exchange may fail for no reason, and CUDA's may not.
fn atomic_swap_SPACE(p: vec2u, expected: u32, value: u32, site: u32) -> u32 {
    var old = expected;
    loop {
        let tried = atomicCompareExchangeWeak(&ARRAY[word_SPACE(p)], expected, value);
        old = tried.old_value;
        if tried.exchanged || old != expected || is_spent(site) { break; }
    }
    return old;
}

fn atomic_add32_SPACE(p: vec2u, value: u32, site: u32) -> u32 {
    return atomicAdd(&ARRAY[word_SPACE(p)], value);
}

fn atomic_sub32_SPACE(p: vec2u, value: u32, site: u32) -> u32 {
    return atomicSub(&ARRAY[word_SPACE(p)], value);
}

fn atomic_and32_SPACE(p: vec2u, value: u32, site: u32) -> u32 {
    return atomicAnd(&ARRAY[word_SPACE(p)], value);
}

fn atomic_or32_SPACE(p: vec2u, value: u32, site: u32) -> u32 {
    return atomicOr(&ARRAY[word_SPACE(p)], value);
}

fn atomic_xor32_SPACE(p: vec2u, value: u32, site: u32) -> u32 {
    return atomicXor(&ARRAY[word_SPACE(p)], value);
}

fn atomic_min_u32_SPACE(p: vec2u, value: u32, site: u32) -> u32 {
    return atomicMin(&ARRAY[word_SPACE(p)], value);
}

fn atomic_max_u32_SPACE(p: vec2u, value: u32, site: u32) -> u32 {
    return atomicMax(&ARRAY[word_SPACE(p)], value);
}

fn atomic_exchange_SPACE(p: vec2u, value: u32, site: u32) -> u32 {
    return atomicExchange(&ARRAY[word_SPACE(p)], value);
}

fn atomic_add_f32_SPACE(p: vec2u, value: u32, site: u32) -> u32 {
    var old = read_SPACE(p, 0);
    loop {
        let wanted = bitcast<u32>(bitcast<f32>(old) + bitcast<f32>(value));
        if wanted == old { break; }
        let seen = atomic_swap_SPACE(p, old, wanted, site);
        if seen == old || is_spent(site) { break; }
        old = seen;
    }
    return old;
}

fn atomic_min_i32_SPACE(p: vec2u, value: u32, site: u32) -> u32 {
    var old = read_SPACE(p, 0);
    loop {
        let wanted = u32(min(i32(old), i32(value)));
        if wanted == old { break; }
        let seen = atomic_swap_SPACE(p, old, wanted, site);
        if seen == old || is_spent(site) { break; }
        old = seen;
    }
    return old;
}

fn atomic_max_i32_SPACE(p: vec2u, value: u32, site: u32) -> u32 {
    var old = read_SPACE(p, 0);
    loop {
        let wanted = u32(max(i32(old), i32(value)));
        if wanted == old { break; }
        let seen = atomic_swap_SPACE(p, old, wanted, site);
        if seen == old || is_spent(site) { break; }
        old = seen;
    }
    return old;
}

fn atomic_wrap_inc32_SPACE(p: vec2u, value: u32, site: u32) -> u32 {
    var old = read_SPACE(p, 0);
    loop {
        let wanted = select(old + 1u, 0u, old >= value);
        if wanted == old { break; }
        let seen = atomic_swap_SPACE(p, old, wanted, site);
        if seen == old || is_spent(site) { break; }
        old = seen;
    }
    return old;
}

fn atomic_wrap_dec32_SPACE(p: vec2u, value: u32, site: u32) -> u32 {
    var old = read_SPACE(p, 0);
    loop {
        let wanted = select(old - 1u, value, old == 0u || old > value);
        if wanted == old { break; }
        let seen = atomic_swap_SPACE(p, old, wanted, site);
        if seen == old || is_spent(site) { break; }
        old = seen;
    }
    return old;
}

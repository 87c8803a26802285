struct Launch {
    gridDim: vec3u,
    blocks: u32,
    fuel: u32,
    arguments: array<vec4u, ARGUMENT_VECTORS>,
}

@group(0) @binding(0) var<uniform> launch: Launch;

// The journal holds its own length, one more than the site that stopped the kernel, and then what
// is printed.
@group(0) @binding(3) var<storage, read_write> journal: array<atomic<u32>>;

var<private> threadIdx: vec3u;

var<private> blockIdx: vec3u;

var<private> thread: u32;

var<private> block: u32;

// The point that this thread has jumped to. Until it gets there it only keeps the others company.
var<private> skip: u32;

// The rounds of loops that this thread may still run.
var<private> fuel: u32;

fn begin(number: u32, index: u32) {
    block = number;
    thread = index;
    fuel = launch.fuel;
    threadIdx = vec3u(index % BLOCK_X, index / BLOCK_X % BLOCK_Y, index / (BLOCK_X * BLOCK_Y));
    blockIdx = vec3u(number, 0u, 0u);
    let grid = launch.gridDim;
    if number >= grid.x {
        blockIdx = vec3u(number % grid.x, number / grid.x % grid.y, number / (grid.x * grid.y));
    }
}

fn stop(site: u32) {
    atomicMax(&journal[1], site + 1u);
}

// Whether a loop must end for lack of fuel. Now and then it looks whether another thread has
// stopped.
fn is_spent(site: u32) -> bool {
    fuel -= 1u;
    if (fuel & 1023u) != 0u { return false; }
    if fuel == 0u { stop(site); }
    if atomicLoad(&journal[1]) == 0u { return false; }
    fuel = 1025u;
    return true;
}

var<private> printed_at: u32;

// The host sorts what is printed by block, barriers passed and thread.
fn begin_print(site: u32, count: u32) {
    printed_at = LOG_WORDS;
    if atomicLoad(&journal[0]) < LOG_WORDS {
        printed_at = 2u + atomicAdd(&journal[0], 4u + 2u * count);
    }
    print(vec2u(site, block));
    print(vec2u(meetings, thread));
}

fn print(value: vec2u) {
    if printed_at + 1u < LOG_WORDS {
        atomicStore(&journal[printed_at], value.x);
        atomicStore(&journal[printed_at + 1u], value.y);
    }
    printed_at += 2u;
}

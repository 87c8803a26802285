// How many barriers and warp operations the block has been through.
var<private> meetings: u32;

fn syncthreads() {
    workgroupBarrier();
    meetings += 1u;
}

var<workgroup> latest_round: atomic<u32>;

// A round left over from another loop can only add one in which every thread skips.
fn anyone_goes_on(round: u32) -> bool {
    if skip == 0u { atomicStore(&latest_round, round); }
    return workgroupUniformLoad(&latest_round) == round;
}

// There are two sets of values, used in turn, so that one barrier is enough for each exchange.
var<workgroup> lane_values: array<array<u32, THREADS>, 2>;

// For each warp, the lanes that vote yes, are skipping, and have exited. Of the three sets, one is
// being filled, one may still be read, and one is being cleared.
var<workgroup> tallies: array<array<array<atomic<u32>, 3>, WARPS>, 3>;

var<private> turn: u32;

// The lanes in the mask that took part in the last exchange.
var<private> peers: u32;

fn tally(warp: u32, kind: u32) -> u32 { return atomicLoad(&tallies[turn % 3u][warp][kind]); }

fn exchange(value: u32, vote: bool) {
    turn += 1u;
    meetings += 1u;
    let warp = thread / 32u;
    lane_values[turn % 2u][thread] = value;
    if skip != 0u || vote {
        atomicOr(&tallies[turn % 3u][warp][u32(skip != 0u) + u32(skip == EXITED)],
                 1u << (thread % 32u));
    }
    workgroupBarrier();
    if thread % 32u == 0u {
        for (var kind = 0u; kind < 3u; kind++) {
            atomicStore(&tallies[(turn + 2u) % 3u][warp][kind], 0u);
        }
    }
    let existing = 0xffffffffu >> (32u - min(THREADS - 32u * warp, 32u));
    peers = existing & ~(tally(warp, 1u) | tally(warp, 2u));
}

fn meet(mask: u32, value: u32, vote: bool, site: u32) {
    exchange(value, vote);
    if skip == 0u && (mask & tally(thread / 32u, 1u)) != 0u { stop(site); }
    peers &= mask;
}

fn active_mask() -> u32 {
    exchange(0u, false);
    return peers;
}

fn syncthreads_count(vote: bool) -> u32 {
    exchange(0u, vote);
    storageBarrier();
    var count = 0u;
    for (var warp = 0u; warp < WARPS; warp++) { count += countOneBits(tally(warp, 0u)); }
    return count;
}

fn ballot() -> u32 { return tally(thread / 32u, 0u) & peers; }

fn from_lane(lane: u32) -> u32 { return lane_values[turn % 2u][thread / 32u * 32u + lane]; }

fn matching(value: u32) -> u32 {
    var same = 0u;
    for (var rest = peers; rest != 0u; rest &= rest - 1u) {
        let lane = firstTrailingBit(rest);
        same |= u32(from_lane(lane) == value) << lane;
    }
    return same;
}

// Past the end of its segment, a lane reads itself.
fn from_segment(lane: u32, width: u32) -> u32 {
    return from_lane(select(thread % 32u, lane, lane <= ((thread % 32u) | (width - 1u))));
}

fn shuffle(lane: u32, width: u32) -> u32 {
    return from_lane(((thread % 32u) & ~(width - 1u)) | (lane & (width - 1u)));
}

fn shuffle_up(delta: u32, width: u32) -> u32 {
    return from_lane(thread % 32u -
                     select(0u, delta % 32u, delta % 32u <= (thread & (width - 1u))));
}

fn shuffle_down(delta: u32, width: u32) -> u32 {
    return from_segment(thread % 32u + delta % 32u, width);
}

fn shuffle_xor(bits: u32, width: u32) -> u32 { return from_segment((thread ^ bits) % 32u, width); }

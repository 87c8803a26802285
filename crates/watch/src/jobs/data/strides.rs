//! How far apart the cells are that neighbouring threads, blocks and rounds of a loop use.

use rustc_hash::FxHashMap;
use warpscope_sim::code::Pc;
use warpscope_sim::device::Launch;
use warpscope_sim::event::Access;
use warpscope_sim::gpu::WARP_SIZE;
use warpscope_sim::{lanes, sorted};

/// Unrolled code has many accesses, and the first few tell enough.
const MAX_INSTRUCTIONS: usize = 16;

/// For each thread, the offsets of its first two uses.
type FirstOffsets = Vec<[Option<u32>; 2]>;

/// Where one instruction's first accesses go in three blocks.
#[derive(Default)]
struct StrideProbe {
    width: u32,
    /// The offsets in the first block, the one beside it, and the one below it.
    blocks: [FirstOffsets; 3],
}

/// A sample of the accesses to one array.
#[derive(Default)]
pub struct Probes {
    by_instruction: FxHashMap<Pc, StrideProbe>,
}

/// The usual distances of one instruction, in bytes.
pub struct Strides {
    pub width: u32,
    pub along_x: u32,
    pub along_y: u32,
    pub between_rounds: u32,
    pub between_blocks: u32,
}

impl Probes {
    /// Which of the three blocks that are probed this is, if any.
    #[inline]
    pub fn place_of(block: u64, launch: &Launch) -> Option<usize> {
        match block {
            0 => Some(0),
            _ if block == u64::from(launch.grid.0[0]) => Some(2),
            1 => Some(1),
            _ => None,
        }
    }

    #[inline]
    pub fn note(&mut self, access: &Access, launch: &Launch) {
        let warp = access.moment.warp;
        let footprint = access.footprint;
        let Some(place) = Self::place_of(warp.block, launch) else { return };
        if self.by_instruction.len() == MAX_INSTRUCTIONS
            && !self.by_instruction.contains_key(&access.pc)
        {
            return;
        }

        let probe = self.by_instruction.entry(access.pc).or_default();
        probe.width = footprint.width;
        let offsets = &mut probe.blocks[place];
        offsets.resize(launch.warps_per_block() * WARP_SIZE, [None; 2]);
        for lane in lanes(footprint.lanes) {
            let uses = &mut offsets[warp.warp as usize * WARP_SIZE + lane];
            if let Some(free) = uses.iter_mut().find(|known| known.is_none()) {
                *free = Some(footprint.offsets[lane]);
            }
        }
    }

    pub fn strides(&self, launch: &Launch) -> Vec<Strides> {
        let [across, down, _] = launch.block.0.map(|size| size as usize);
        let of_probe = |StrideProbe { width, blocks: [first, beside, below] }: &StrideProbe| {
            let between = |other: &FirstOffsets, shift: usize| {
                let pairs = first.iter().zip(other.iter().skip(shift));
                usual(pairs.map(|(own, other)| (own[0], other[0])))
            };
            Strides {
                width: *width,
                along_x: if across > 1 { between(first, 1) } else { between(beside, 0) },
                along_y: if down > 1 { between(first, across) } else { between(below, 0) },
                between_rounds: usual(first.iter().map(|&[once, again]| (once, again))),
                between_blocks: between(beside, 0),
            }
        };
        self.by_instruction.values().map(of_probe).collect()
    }
}

/// The distance that most pairs of offsets have, or zero if the data decides.
fn usual(pairs: impl Iterator<Item = (Option<u32>, Option<u32>)>) -> u32 {
    let distances = sorted(pairs.filter_map(|(from, to)| Some(from?.abs_diff(to?))));
    let mut runs = distances.chunk_by(PartialEq::eq);
    runs.find(|run| 2 * run.len() >= distances.len()).map_or(0, |run| run[0])
}

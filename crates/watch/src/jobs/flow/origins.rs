//! Follows values through registers, locals and shuffles, to know which cells each was made of.

use rustc_hash::{FxHashMap, FxHashSet};

use warpscope_sim::code::{Address, Instruction, OperandRole, Reg, RegisterRows, WarpExchange};
use warpscope_sim::device::{ExecutedInstruction, Warp};
use warpscope_sim::exec::Row;
use warpscope_sim::gpu::WARP_SIZE;
use warpscope_sim::lanes;

use super::graph::ValueId;

/// A set of cells' values, as a place in [`Origins`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ValueOrigin(u32);

/// What a [`ValueOrigin`] stands for.
#[derive(Clone, Copy)]
enum OriginSet {
    Nothing,
    Cell(ValueId),
    Both(ValueOrigin, ValueOrigin),
}

/// All the sets of values. They share their parts, so that joining two takes constant time.
pub struct Origins {
    entries: Vec<OriginSet>,
}

impl Default for Origins {
    fn default() -> Self {
        Self { entries: vec![OriginSet::Nothing] }
    }
}

impl Origins {
    pub const NOTHING: ValueOrigin = ValueOrigin(0);

    pub fn size(&self) -> usize {
        self.entries.len()
    }

    fn add(&mut self, entry: OriginSet) -> ValueOrigin {
        self.entries.push(entry);
        ValueOrigin(self.entries.len() as u32 - 1)
    }

    pub fn of_cell(&mut self, node: ValueId) -> ValueOrigin {
        self.add(OriginSet::Cell(node))
    }

    pub fn join(&mut self, left: ValueOrigin, right: ValueOrigin) -> ValueOrigin {
        let includes = |whole: ValueOrigin, part: ValueOrigin| {
            let is_half = match self.entries[whole.0 as usize] {
                OriginSet::Both(first, second) => first == part || second == part,
                _ => false,
            };
            whole == part || part == Self::NOTHING || is_half
        };
        if includes(left, right) {
            left
        } else if includes(right, left) {
            right
        } else {
            self.add(OriginSet::Both(left, right))
        }
    }

    /// The members of a set, or `None` if finding them takes more than `most_visits`.
    pub fn members(&self, origin: ValueOrigin, most_visits: usize) -> Option<Vec<ValueId>> {
        let mut members = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = vec![origin];
        while let Some(next) = pending.pop() {
            if !seen.insert(next.0) {
                continue;
            }
            if seen.len() > most_visits {
                return None;
            }
            match self.entries[next.0 as usize] {
                OriginSet::Nothing => {}
                OriginSet::Cell(node) => members.push(node),
                OriginSet::Both(left, right) => pending.extend([right, left]),
            }
        }
        Some(members)
    }
}

/// The origin of one register in each lane.
pub type LaneOrigins = [ValueOrigin; WARP_SIZE];

/// The origin of everything that one warp holds.
#[derive(Default)]
pub struct WarpOrigins {
    registers: Vec<LaneOrigins>,
    /// The origins of local memory, by lane and address.
    locals: FxHashMap<(usize, u64), ValueOrigin>,
}

/// An instruction that a warp has just run.
pub struct FollowedInstruction<'a> {
    pub warp: &'a Warp,
    pub executed: &'a ExecutedInstruction,
    pub constants: &'a [Row<WARP_SIZE>],
}

impl FollowedInstruction<'_> {
    pub fn value(&self, register: Reg, lane: usize) -> u32 {
        if register.is_constant() {
            self.constants.get(register.index()).map_or(0, |row| row[lane])
        } else {
            self.warp.row(register, self.executed.at.base)[lane]
        }
    }

    fn address(&self, address: &Address, lane: usize) -> u64 {
        let base = u64::from(self.value(address.base.plus(1), lane)) << 32
            | u64::from(self.value(address.base, lane));
        let index = i64::from(self.value(address.index, lane) as i32);
        base.wrapping_add_signed(index * i64::from(address.scale) + i64::from(address.offset))
    }

    /// The lane that a shuffle reads from.
    fn source_lane(&self, exchange: &WarpExchange, lane: usize) -> Option<usize> {
        let argument = self.value(exchange.source, lane);
        let width = self.value(exchange.source.plus(1), lane);
        WarpExchange::source_lane(exchange.collective, lane, argument, width)
    }
}

impl WarpOrigins {
    pub fn get(&self, register: Reg, step: &FollowedInstruction) -> LaneOrigins {
        if register.is_constant() {
            return LaneOrigins::default();
        }
        let index = (step.executed.at.base + register.0) as usize;
        self.registers.get(index).copied().unwrap_or_default()
    }

    pub fn set(&mut self, register: Reg, step: &FollowedInstruction, origins: &LaneOrigins) {
        let index = (step.executed.at.base + register.0) as usize;
        if index >= self.registers.len() {
            self.registers.resize(index + 1, LaneOrigins::default());
        }
        for lane in lanes(step.executed.mask) {
            self.registers[index][lane] = origins[lane];
        }
    }

    /// Adds to `into` what some registers are made of.
    pub fn joined(
        &self,
        rows: RegisterRows,
        step: &FollowedInstruction,
        origins: &mut Origins,
        into: &mut LaneOrigins,
    ) {
        for register in rows.iter() {
            let own = self.get(register, step);
            for lane in lanes(step.executed.mask) {
                into[lane] = origins.join(into[lane], own[lane]);
            }
        }
    }

    /// Follows an instruction that has used no shared or global memory.
    pub fn follow(
        &mut self,
        instruction: &Instruction,
        step: &FollowedInstruction,
        origins: &mut Origins,
    ) {
        let mask = step.executed.mask;
        match instruction {
            // A callee's frame starts at its arguments, and leaves its result in place.
            Instruction::Call { .. } => {}
            Instruction::Load(load) => {
                for row in 0..load.access.rows() {
                    let address =
                        |lane| step.address(&load.address, lane).wrapping_add(4 * u64::from(row));
                    let own = std::array::from_fn(|lane| {
                        self.locals.get(&(lane, address(lane))).copied().unwrap_or_default()
                    });
                    self.set(load.result.plus(row), step, &own);
                }
            }
            Instruction::Store(store) => {
                for row in 0..store.access.rows() {
                    let own = self.get(store.value.plus(row), step);
                    for lane in lanes(mask) {
                        let address =
                            step.address(&store.address, lane).wrapping_add(4 * u64::from(row));
                        self.locals.insert((lane, address), own[lane]);
                    }
                }
            }
            Instruction::Exchange(exchange) => {
                let given = self.get(exchange.value.first, step);
                let all =
                    lanes(mask).fold(Origins::NOTHING, |all, lane| origins.join(all, given[lane]));
                let own = std::array::from_fn(|lane| {
                    step.source_lane(exchange, lane).map_or(all, |source| given[source])
                });
                for register in exchange.result.iter() {
                    self.set(register, step, &own);
                }
            }
            _ => {
                let mut own = LaneOrigins::default();
                instruction.for_each_operand(|role, rows| {
                    if matches!(role, OperandRole::Input | OperandRole::Passed) {
                        self.joined(rows, step, origins, &mut own);
                    }
                });
                for register in instruction.defs().iter() {
                    self.set(register, step, &own);
                }
            }
        }
    }
}

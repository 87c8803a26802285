//! Follows values through registers, locals and shuffles, to know which cells each was made of.

use rustc_hash::{FxHashMap, FxHashSet};

use warpscope_sim::code::{Address, Exchange, Instruction, Reg, Role, Rows};
use warpscope_sim::device::{Executed, Warp};
use warpscope_sim::exec::Row;
use warpscope_sim::gpu::WARP_SIZE;
use warpscope_sim::lanes;

use super::graph::NodeId;

/// A set of cells' values, as a place in [`Origins`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Origin(u32);

#[derive(Clone, Copy)]
enum Entry {
    Nothing,
    Cell(NodeId),
    Both(Origin, Origin),
}

/// Sets share their parts, so that joining two takes constant time.
pub struct Origins {
    entries: Vec<Entry>,
}

impl Default for Origins {
    fn default() -> Self {
        Self { entries: vec![Entry::Nothing] }
    }
}

impl Origins {
    pub const NOTHING: Origin = Origin(0);

    pub fn size(&self) -> usize {
        self.entries.len()
    }

    fn add(&mut self, entry: Entry) -> Origin {
        self.entries.push(entry);
        Origin(self.entries.len() as u32 - 1)
    }

    pub fn of_cell(&mut self, node: NodeId) -> Origin {
        self.add(Entry::Cell(node))
    }

    pub fn join(&mut self, a: Origin, b: Origin) -> Origin {
        let includes = |whole: Origin, part: Origin| {
            whole == part
                || part == Self::NOTHING
                || matches!(self.entries[whole.0 as usize], Entry::Both(x, y) if x == part || y == part)
        };
        if includes(a, b) {
            a
        } else if includes(b, a) {
            b
        } else {
            self.add(Entry::Both(a, b))
        }
    }

    /// The members of a set, or `None` if finding them takes more than `most_visits`.
    pub fn members(&self, origin: Origin, most_visits: usize) -> Option<Vec<NodeId>> {
        let (mut members, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![origin]);
        while let Some(next) = pending.pop() {
            match self.entries[next.0 as usize] {
                _ if !seen.insert(next.0) => {}
                _ if seen.len() > most_visits => return None,
                Entry::Nothing => {}
                Entry::Cell(node) => members.push(node),
                Entry::Both(a, b) => pending.extend([b, a]),
            }
        }
        Some(members)
    }
}

pub type Lanes = [Origin; WARP_SIZE];

/// The origin of everything that one warp holds.
#[derive(Default)]
pub struct WarpOrigins {
    registers: Vec<Lanes>,
    /// By lane and address.
    locals: FxHashMap<(usize, u64), Origin>,
}

/// An instruction that a warp has just run.
pub struct Step<'a> {
    pub warp: &'a Warp,
    pub executed: &'a Executed,
    pub constants: &'a [Row<WARP_SIZE>],
}

impl Step<'_> {
    pub fn value(&self, register: Reg, lane: usize) -> u32 {
        match register.is_constant() {
            true => self.constants.get(register.index()).map_or(0, |row| row[lane]),
            false => self.warp.row(register, self.executed.at.base)[lane],
        }
    }

    fn address(&self, address: &Address, lane: usize) -> u64 {
        let base = u64::from(self.value(address.base.plus(1), lane)) << 32
            | u64::from(self.value(address.base, lane));
        let index = i64::from(self.value(address.index, lane) as i32);
        base.wrapping_add_signed(index * i64::from(address.scale) + i64::from(address.offset))
    }

    /// The lane that a shuffle reads from.
    fn source_lane(&self, exchange: &Exchange, lane: usize) -> Option<usize> {
        let argument = self.value(exchange.source, lane);
        let width = self.value(exchange.source.plus(1), lane);
        Exchange::source_lane(exchange.collective, lane, argument, width)
    }
}

impl WarpOrigins {
    pub fn get(&self, register: Reg, step: &Step) -> Lanes {
        let index =
            (!register.is_constant()).then(|| (step.executed.at.base + register.0) as usize);
        index.and_then(|index| self.registers.get(index)).copied().unwrap_or_default()
    }

    pub fn set(&mut self, register: Reg, step: &Step, origins: &Lanes) {
        let index = (step.executed.at.base + register.0) as usize;
        if index >= self.registers.len() {
            self.registers.resize(index + 1, Lanes::default());
        }
        for lane in lanes(step.executed.mask) {
            self.registers[index][lane] = origins[lane];
        }
    }

    /// What some registers are made of together.
    pub fn joined(&self, rows: Rows, step: &Step, origins: &mut Origins, into: &mut Lanes) {
        for register in rows.iter() {
            let own = self.get(register, step);
            for lane in lanes(step.executed.mask) {
                into[lane] = origins.join(into[lane], own[lane]);
            }
        }
    }

    /// Follows an instruction that has used no shared or global memory.
    pub fn follow(&mut self, instruction: &Instruction, step: &Step, origins: &mut Origins) {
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
                let mut own = Lanes::default();
                instruction.for_each_operand(|role, rows| {
                    if matches!(role, Role::Input | Role::Passed) {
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

//! Finds races between GPU threads by happens-before, so the schedule's luck does not matter.
//!
//! [`shadow`] remembers who last used each piece of memory, [`order`] knows what barriers and
//! fences have ordered, and [`explain`] words the result.

mod explain;
mod order;
mod read_only;
mod release;
mod shadow;

use std::rc::Rc;

use warpscope_lang::intrinsic::{Atomic, Scope};

use self::order::{BlockOrder, Order};
use self::read_only::ReadOnly;
use self::shadow::{Class, Column, LINE, Record, Shadow};
use super::Findings;
use crate::code::{Code, Instruction};
use crate::device::Launch;
use crate::device::traffic::Footprint;
use crate::event::{Access, AccessKind, Event, Fault};
use crate::exec::{counts_up, lanes_where};
use crate::finding::Kind;
use crate::gpu::WARP_SIZE;
use crate::lanes;
use crate::memory::Region;
use crate::settings::Settings;

pub struct Races {
    code: Rc<Code>,
    launch: Option<Rc<Launch>>,
    order: Order,
    read_only: ReadOnly,
    /// By heap object.
    global: Vec<Shadow>,
    /// By resident slot, then by variable.
    shared: Vec<Vec<Shadow>>,
}

impl Races {
    pub fn new(code: Rc<Code>, settings: &Settings) -> Self {
        Self {
            code,
            launch: None,
            order: Order::new(settings.gpu.is_lockstep()),
            read_only: ReadOnly::new(settings.takes_short_cuts),
            global: Vec::new(),
            shared: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn on(&mut self, event: &Event, findings: &mut Findings) {
        match *event {
            Event::Access(&Access {
                kind: AccessKind::Read,
                is_volatile: false,
                object,
                slot,
                ..
            }) if self.read_only.includes(object, slot) => {}
            Event::Access(access) => self.access(access, findings),
            _ => self.on_synchronization(event),
        }
    }

    fn on_synchronization(&mut self, event: &Event) {
        match *event {
            Event::LaunchStarted { launch, .. } => {
                self.launch = Some(launch.clone());
                self.order.start_launch();
                self.read_only.start_launch(&self.code, launch);
            }
            Event::BlockStarted { block, .. } => {
                self.order.start_block(
                    block.common.slot,
                    block.common.index as u32,
                    block.warps.len(),
                );
                self.read_only.start_block(block.common.slot);
                self.shared.resize_with(self.shared.len().max(block.common.slot + 1), Vec::new);
            }
            Event::Barrier { launch, block } => {
                self.order.barrier(block.common.slot);
                self.read_only.pass_barrier(&self.code, launch, block);
            }
            Event::WarpSync { slot, warp, lanes } => self.order.warp_sync(slot, warp, lanes),
            Event::Fence { slot, warp, lanes, scope } => self.order.fence(slot, warp, lanes, scope),
            Event::Freed(object) => _ = self.global.get_mut(object).map(std::mem::take),
            _ => {}
        }
    }

    #[inline(never)]
    fn access(&mut self, access: &Access, findings: &mut Findings) {
        let Some(launch) = &self.launch else { return };
        let (order, block) = (&self.order, &self.order.blocks[access.slot]);
        let (table, stamp) = match access.object.region() {
            Region::Shared => (&mut self.shared[access.slot], block.stamp),
            _ => (&mut self.global, order.launch_stamp),
        };
        if table.len() <= access.object.object() {
            table.resize_with(access.object.object() + 1, Shadow::default);
        }
        let shadow = &mut table[access.object.object()];
        let class = match access.kind {
            AccessKind::Read if access.is_volatile => Class::VolatileRead,
            AccessKind::Read => Class::Read,
            AccessKind::Write if access.is_volatile => Class::VolatileWrite,
            AccessKind::Write => Class::Write,
            AccessKind::Atomic(Scope::Device) => Class::Atomic,
            AccessKind::Atomic(Scope::Block) => Class::BlockAtomic,
        };
        shadow.prepare(
            access.object_bytes,
            access.footprint.width,
            class,
            access.object.region() == Region::Shared,
        );
        let first_thread = (access.moment.warp.warp as usize * WARP_SIZE) as u16;
        let record = Record {
            block: block.id,
            time: block.clock,
            pc: access.pc,
            thread: first_thread,
            class,
        };
        let mut check = Check {
            code: &self.code,
            launch,
            order,
            block,
            access,
            record,
            stamp,
            shadow,
            findings,
            reported: None,
            repeats: None,
        };
        check.run();
        if !matches!(class, Class::Read | Class::Write) {
            self.order.communicate(access);
        }
    }
}

/// Whether `read` only fetches the value that the `atomicCAS` of `swap` then starts from. A stale
/// one costs another round of the loop and no more, and NVIDIA's own examples are written so.
fn is_first_guess(code: &Code, read: &Record, swap: &Record) -> bool {
    const MOST_BETWEEN: u32 = 100;
    let has_effect = |pc| {
        matches!(
            code.instruction(pc),
            Instruction::Store(_) | Instruction::Update(_) | Instruction::Return
        )
    };
    read.class == Class::Read
        && matches!(code.instruction(swap.pc), Instruction::Update(update) if update.atomic == Atomic::CompareAndSwap)
        && swap.pc.wrapping_sub(read.pc) < MOST_BETWEEN
        && !(read.pc..swap.pc).any(has_effect)
}

/// The checking of one access.
struct Check<'a> {
    code: &'a Code,
    launch: &'a Launch,
    order: &'a Order,
    block: &'a BlockOrder,
    access: &'a Access<'a>,
    /// The access as lane 0 makes it.
    record: Record,
    /// Records with another stamp are from before a launch, or in shared memory a barrier.
    stamp: u32,
    shadow: &'a mut Shadow,
    findings: &'a mut Findings,
    /// The lane and the other instruction of the last report, so that it is counted once.
    reported: Option<(usize, u32)>,
    repeats: Option<u32>,
}

impl Check<'_> {
    #[inline(always)]
    fn run(&mut self) {
        let (access, shift) = (self.access, self.shadow.unit_shift);
        let line_shift = shift + LINE.trailing_zeros();
        let mut remaining = access.footprint.lanes;
        while let Some(first) = lanes(remaining).next() {
            let line = (access.footprint.offsets[first] >> line_shift) as usize;
            let group = if (access.footprint.lowest ^ access.footprint.highest) >> line_shift == 0 {
                remaining
            } else if (access.footprint.highest - access.footprint.lowest) >> line_shift >= 8 {
                // Scattered lanes seldom share a line, unless with neighbours on the same address.
                let run = (self.repeats() >> first >> 1).trailing_ones();
                u32::MAX >> (31 - run) << first & remaining
            } else {
                lanes_where::<WARP_SIZE>(|lane| {
                    (access.footprint.offsets[lane] >> line_shift) as usize == line
                }) & remaining
            };
            remaining &= !group;
            self.line(line, group);
        }
    }

    /// The lanes whose offset is that of the lane before.
    #[inline(always)]
    fn repeats(&mut self) -> u32 {
        let offsets = self.access.footprint.offsets;
        *self.repeats.get_or_insert_with(|| {
            let shifted: [u32; WARP_SIZE] =
                std::array::from_fn(|lane| offsets[lane.saturating_sub(1)]);
            lanes_where::<WARP_SIZE>(|lane| offsets[lane] == shifted[lane]) & !1
        })
    }

    /// Checks and records the lanes that fall in one line.
    #[inline(always)]
    fn line(&mut self, line: usize, mut group: u32) {
        let (access, shift, class) = (self.access, self.shadow.unit_shift, self.record.class);
        let [writes, reads, atomics] = self.shadow.used(line, self.stamp);
        let rivals = match class {
            Class::Read | Class::VolatileRead => writes | atomics,
            Class::Atomic if !self.shadow.has_block_atomics => writes | reads,
            _ => writes | reads | atomics,
        };
        // Once far-apart threads have shared a unit, one more of them adds nothing.
        let settled = if self.block.has_acquired() {
            0
        } else {
            self.shadow.settled(line, self.stamp, class)
        } & !rivals;
        let Footprint { lowest, highest, width, .. } = *access.footprint;
        let unit_of =
            |offset: u32| ((offset >> shift) as usize).saturating_sub(line * LINE).min(LINE - 1);
        let within_reach =
            u32::MAX << unit_of(lowest) & u32::MAX >> (LINE - 1 - unit_of(highest + width - 1));
        if within_reach & !settled == 0 {
            return;
        }
        if width == 1 << shift
            && group.count_ones() > 1
            && counts_up(access.footprint.offsets, ((line * LINE) << shift) as u32, width, group)
            && (group & !settled == 0 || self.whole_line(line, group, rivals))
        {
            return;
        }
        // Two lanes of one instruction say all that can be said about reading a unit.
        if rivals & within_reach == 0 && !class.is_write() && group.count_ones() > 2 {
            let follows_twin = self.repeats() & group << 1;
            group &= !(follows_twin & follows_twin << 1);
        }
        let (mut once, mut twice) = (settled, settled);
        for lane in lanes(group) {
            let first_unit = (access.footprint.offsets[lane] >> shift) as usize % LINE;
            for unit in first_unit..first_unit + (access.footprint.width >> shift) as usize {
                let bit = 1 << unit;
                if twice & bit != 0 && rivals & bit == 0 && !class.is_write() {
                    continue;
                }
                let record = self.record_of(lane);
                let collides = once & bit != 0 && class.is_write();
                if collides || rivals & bit != 0 && !self.is_in_order(line, unit, &record) {
                    self.check_unit(line, unit, record, collides);
                }
                self.shadow.remember(line, unit, self.stamp, record, |old| {
                    self.order.distance(self.block, old, &record)
                });
                (once, twice) = (once | bit, twice | once & bit);
            }
        }
    }

    /// The usual case: lane `i` uses unit `i`, and so did whoever came before. One lane then stands
    /// for all. Returns false if it cannot.
    #[inline(always)]
    fn whole_line(&mut self, line: usize, units: u32, rivals: u32) -> bool {
        let record = self.record;
        if record.class == Class::VolatileWrite {
            return false;
        }
        if rivals & units != 0 {
            let is_harmless = |old| self.is_harmless(old, &record);
            if !self
                .shadow
                .spread_records(line, self.stamp, units)
                .is_some_and(|mut all| all.all(is_harmless))
            {
                return false;
            }
        }
        self.shadow.remember_spread(line, units, self.stamp, record, |old| {
            self.order.distance(self.block, old, &record)
        })
    }

    fn record_of(&self, lane: usize) -> Record {
        let thread = self.record.thread + lane as u16;
        let is_release = self.record.class == Class::VolatileWrite && self.block.has_fenced(thread);
        Record {
            thread,
            class: if is_release { Class::Release } else { self.record.class },
            ..self.record
        }
    }

    #[inline(always)]
    fn is_harmless(&self, old: &Record, new: &Record) -> bool {
        !old.class.conflicts_with(new.class, old.block == new.block)
            || self.order.plainly_precedes(self.block, old, new)
    }

    /// Whether all records of a unit are harmless at a glance, as they nearly always are.
    #[inline(always)]
    fn is_in_order(&self, line: usize, unit: usize, new: &Record) -> bool {
        let Shadow { writes, reads, atomics, .. } = &*self.shadow;
        let is_harmless = |old: &Record| self.is_harmless(old, new);
        Column::all(writes, line, unit, self.stamp, is_harmless)
            && Column::all(reads, line, unit, self.stamp, is_harmless)
            && Column::all(atomics, line, unit, self.stamp, is_harmless)
    }

    /// `collides` tells that an earlier lane of this very store wrote the unit too. Even in lockstep,
    /// nothing orders those.
    #[inline(never)]
    fn check_unit(&mut self, line: usize, unit: usize, new: Record, collides: bool) {
        let Shadow { writes, reads, atomics, .. } = &*self.shadow;
        let races = |old: &Record| {
            old.class.conflicts_with(new.class, old.block == new.block)
                && !self.order.precedes(self.block, old, &new)
                && !is_first_guess(self.code, old, &new)
                && !is_first_guess(self.code, &new, old)
        };
        let [write] = Column::at(writes, line, unit, self.stamp);
        let (reads, atomics) = (
            Column::at(reads, line, unit, self.stamp),
            Column::at(atomics, line, unit, self.stamp),
        );
        let lost_update = || {
            reads.into_iter().find(|read| {
                collides
                    && read.class != Class::None
                    && read.thread != new.thread
                    && read.is_same_warp(&new)
                    && read.time == new.time
            })
        };
        let rivals = reads.into_iter().chain(atomics).filter(races);
        let rival = rivals
            .max_by_key(|old| self.order.distance(self.block, old, &new))
            .or_else(lost_update);
        let write = Some(write).filter(|write| collides || races(write));
        let is_same_value = new.class.is_write() && self.access.changed >> new.lane() & 1 == 0;
        if let Some(write) = write.filter(|_| !is_same_value || rival.is_none()) {
            self.report(if is_same_value { Kind::SameValueRace } else { Kind::Race }, write, new);
        }
        if let Some(rival) = rival {
            self.report(Kind::Race, rival, new);
        }
    }

    #[cold]
    fn report(&mut self, kind: Kind, old: Record, new: Record) {
        if self.reported.replace((new.lane(), old.pc)) == Some((new.lane(), old.pc)) {
            return;
        }
        let explain =
            &|| explain::race(self.code, self.launch, self.access, self.order, kind, old, new);
        self.findings.add(&Fault {
            kind,
            places: &[new.pc, old.pc],
            moment: Some(self.access.moment),
            count: 1,
            reach: self.order.distance(self.block, &old, &new) as u8,
            explain,
        });
    }
}

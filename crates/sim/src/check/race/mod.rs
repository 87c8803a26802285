//! Finds races between GPU threads by happens-before, so the schedule's luck does not matter.
//!
//! [`shadow`] remembers who last used each piece of memory, [`order`] knows what barriers and
//! fences have ordered, [`check`] compares an access with both, and [`explain`] words the result.
//! Most accesses never get that far, because they are [`harmless`] or fit in a [`ledger`].

mod check;
mod crowd;
mod explain;
mod guess;
mod harmless;
mod knowledge;
mod layout;
mod ledger;
mod order;
mod reach;

mod release;
mod shadow;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use warpscope_lang::intrinsic::Scope;
use warpscope_lang::ir::FunctionId;

use self::check::Check;
use self::crowd::Crowds;
use self::harmless::Harmless;
use self::layout::Layouts;
use self::ledger::{Claim, Entry, Ledger};
use self::order::{BlockOrder, Order, WarpOrder};
use self::reach::Means;

use self::shadow::{Class, Record, Shadow};
use super::Findings;
use crate::code::{Code, Pc};
use crate::device::Launch;
use crate::device::traffic::Footprint;
use crate::event::{Access, AccessKind, Event, ObjectSet};
use crate::exec::Shape;
use crate::gpu::WARP_SIZE;
use crate::memory::{Pointer, Region};
use crate::settings::Settings;

/// What is known of the uses of one object.
#[derive(Default)]
struct History {
    ledger: Ledger,
    shadow: Shadow,
}

pub struct Races {
    code: Rc<Code>,
    launch: Option<Rc<Launch>>,
    order: Order,
    harmless: Harmless,
    keeps_ledgers: bool,
    layouts: Layouts,
    /// By heap object.
    global: Vec<History>,
    /// By resident slot, then by variable.
    shared: Vec<Vec<History>>,
    crowds: Crowds,
    /// Those of the running kernel, and of every kernel so far.
    means: Means,
    known_means: FxHashMap<FunctionId, Means>,
    first_guesses: FxHashSet<Pc>,
}

impl Races {
    pub fn new(code: Rc<Code>, settings: &Settings) -> Self {
        Self {
            first_guesses: guess::first_guesses(&code),
            code,
            launch: None,
            order: Order::new(settings.gpu.is_lockstep()),
            harmless: Harmless::new(settings.takes_short_cuts),
            keeps_ledgers: settings.takes_short_cuts,
            layouts: Layouts::default(),
            global: Vec::new(),
            shared: Vec::new(),
            crowds: Crowds::default(),
            means: Means::default(),
            known_means: FxHashMap::default(),
        }
    }

    #[inline(always)]
    pub fn on(&mut self, event: &Event, findings: &mut Findings) {
        match *event {
            Event::Access(&Access { kind, is_volatile: false, object, slot, .. })
                if self.harmless.objects(kind, slot).contains(object) => {}
            Event::Access(access) => self.access(access, findings),
            _ => self.on_synchronization(event),
        }
    }

    #[inline(always)]
    pub fn harmless_reads(&self, slot: usize) -> ObjectSet {
        self.harmless.objects(AccessKind::Read, slot)
    }

    fn on_synchronization(&mut self, event: &Event) {
        match *event {
            Event::LaunchStarted { launch, .. } => {
                self.launch = Some(launch.clone());
                self.order.start_launch();
                self.crowds = Crowds::default();
                let means = self.known_means.entry(launch.kernel);
                self.means = *means.or_insert_with(|| Means::of(&self.code, launch.kernel));
                self.harmless.start_launch(&self.code, launch, self.means);
            }
            Event::BlockStarted { launch, block, .. } => {
                self.order.start_block(
                    block.state.slot,
                    block.state.index as u32,
                    block.warps.len(),
                );
                self.harmless.start_phase(&self.code, launch, block);
                self.shared.resize_with(self.shared.len().max(block.state.slot + 1), Vec::new);
            }
            Event::Barrier { launch, block } => {
                self.order.barrier(block.state.slot);
                self.harmless.start_phase(&self.code, launch, block);
            }
            Event::WarpSync { slot, warp, lanes } => self.order.warp_sync(slot, warp, lanes),
            Event::Fence { slot, warp, lanes, scope } => self.order.fence(slot, warp, lanes, scope),
            Event::Freed(object) => {
                let shadow =
                    self.global.get_mut(object).map(|history| std::mem::take(history).shadow);
                if let Some(shadow) = shadow.filter(|shadow| shadow.has_crowds) {
                    self.crowds.forget(Pointer::to(Region::Heap, object), shadow.bytes);
                }
            }
            _ => {}
        }
    }

    #[inline(never)]
    fn access(&mut self, access: &Access, findings: &mut Findings) {
        let class = match access.kind {
            AccessKind::Read if access.is_volatile => Class::VolatileRead,
            AccessKind::Read if self.first_guesses.contains(&access.pc) => Class::Guess,
            AccessKind::Read => Class::Read,
            AccessKind::Write if access.is_volatile => Class::VolatileWrite,
            AccessKind::Write => Class::Write,
            AccessKind::Atomic(Scope::Device) => Class::Atomic,
            AccessKind::Atomic(Scope::Block) => Class::BlockAtomic,
        };
        let block = &self.order.blocks[access.slot];
        let warp = access.moment.warp.warp as usize;
        let thread = (warp * WARP_SIZE) as u16;
        let record = Record { block: block.id, time: block.clock, pc: access.pc, thread, class };
        let (table, stamp, seat) = match access.object.region() {
            Region::Shared => (&mut self.shared[access.slot], block.stamp, warp),
            _ => {
                (&mut self.global, self.order.launch_stamp, access.slot * block.warps.len() + warp)
            }
        };
        if table.len() <= access.object.object() {
            table.resize_with(access.object.object() + 1, History::default);
        }

        let footprint = access.footprint;
        let ledger = &mut table[access.object.object()].ledger;
        if self.keeps_ledgers && ledger.is_open(stamp, access.object_bytes, footprint.width) {
            let allows_common_reads = !self.means.can_order_partly();
            let entry = Entry { footprint, record, seat, allows_common_reads };
            if ledger.enter(&entry, &mut self.layouts).is_some() {
                return;
            }
            let claims = ledger.close();
            self.hand_to_shadow(claims, access, findings);
        }
        self.check(access, record, None, findings);
        if !class.is_plain() {
            self.order.communicate(access);
        }
    }

    /// Records the claims on the object of `access`, none of which races with another.
    #[cold]
    fn hand_to_shadow(&mut self, claims: Vec<Claim>, access: &Access, findings: &mut Findings) {
        let warps = vec![WarpOrder::default(); self.order.blocks[access.slot].warps.len()];
        let mut block = BlockOrder { warps, ..BlockOrder::default() };
        for Claim { record, first_offset, layout, .. } in claims {
            // Where two claims meet, nothing but barriers has advanced the clock.
            block.barrier = record.time;
            let offsets = &layout.steps.map(|step| first_offset.wrapping_add(step));
            let footprint = &Footprint {
                offsets,
                lanes: layout.lanes,
                width: layout.width,
                lowest: offsets.iter().copied().fold(first_offset, u32::min),
                highest: offsets.iter().copied().fold(first_offset, u32::max),
                shape: Shape::Scattered,
                pattern: None,
            };
            self.check(&Access { footprint, ..*access }, record, Some(&block), findings);
        }
    }

    /// `then` is the order of the block at the time of an access that is not the latest.
    #[inline(never)]
    fn check(
        &mut self,
        access: &Access,
        record: Record,
        then: Option<&BlockOrder>,
        findings: &mut Findings,
    ) {
        let Some(launch) = &self.launch else { return };
        let (order, block) = (&self.order, &self.order.blocks[access.slot]);
        let is_shared = access.object.region() == Region::Shared;
        let (table, stamp) = if is_shared {
            (&mut self.shared[access.slot], block.stamp)
        } else {
            (&mut self.global, order.launch_stamp)
        };
        let shadow = &mut table[access.object.object()].shadow;
        shadow.prepare(access.object_bytes, access.footprint.width, record.class, is_shared);
        let mut check = Check {
            code: &self.code,
            launch,
            order,
            block: then.unwrap_or(block),
            access,
            record,
            stamp,
            shadow,
            crowds: &mut self.crowds,
            means: self.means,
            findings,
            reported: None,
            repeats: None,
        };
        check.run();
    }
}

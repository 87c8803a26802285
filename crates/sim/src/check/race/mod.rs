//! Finds races between GPU threads by happens-before, so the schedule's luck does not matter.
//!
//! [`shadow`] remembers who last used each piece of memory, [`order`] knows what barriers and
//! fences have ordered, [`check`] compares an access with both, and [`explain`] words the result.
//! Most accesses never get that far, because they are [`harmless`] or fit in a [`ledger`].

mod check;
mod column;
mod crowd;
mod explain;
mod guess;
mod harmless;
mod knowledge;
mod layout;
mod ledger;
mod means;
mod order;
mod record;
mod release;
mod shadow;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use warpscope_lang::intrinsic::ThreadScope;
use warpscope_lang::ir::FunctionId;

use self::check::AccessCheck;
use self::crowd::Crowds;
use self::harmless::HarmlessObjects;
use self::layout::LaneLayouts;
use self::ledger::{Claim, Ledger, LedgerEntry};
use self::means::OrderingMeans;
use self::order::{BlockOrder, LaunchOrder, WarpOrder};
use self::record::{AccessClass, AccessRecord};
use self::shadow::Shadow;
use super::Findings;
use crate::code::{Code, Pc};
use crate::device::traffic::Footprint;
use crate::device::{Block, Launch};
use crate::event::{Access, AccessKind, Event, ObjectSet};
use crate::gpu::WARP_SIZE;
use crate::memory::{Pointer, PointerRegion};
use crate::settings::Settings;

/// What is known of the uses of one object.
#[derive(Default)]
struct ObjectHistory {
    ledger: Ledger,
    shadow: Shadow,
}

/// The checker of races between the threads of a launch.
pub struct RaceChecker {
    code: Rc<Code>,
    launch: Option<Rc<Launch>>,
    order: LaunchOrder,
    harmless: HarmlessObjects,
    keeps_ledgers: bool,
    layouts: LaneLayouts,
    /// By heap object.
    global: Vec<ObjectHistory>,
    /// By resident slot, then by variable.
    shared: Vec<Vec<ObjectHistory>>,
    crowds: Crowds,
    /// The running kernel's.
    means: OrderingMeans,
    means_by_kernel: FxHashMap<FunctionId, OrderingMeans>,
    /// The loads that are only a [`guess`].
    first_guesses: FxHashSet<Pc>,
}

impl RaceChecker {
    pub fn new(code: Rc<Code>, settings: &Settings) -> Self {
        Self {
            first_guesses: guess::first_guesses(&code),
            code,
            launch: None,
            order: LaunchOrder::new(settings.gpu.is_lockstep()),
            harmless: HarmlessObjects::new(settings.takes_short_cuts),
            keeps_ledgers: settings.takes_short_cuts,
            layouts: LaneLayouts::default(),
            global: Vec::new(),
            shared: Vec::new(),
            crowds: Crowds::default(),
            means: OrderingMeans::default(),
            means_by_kernel: FxHashMap::default(),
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
            Event::LaunchStarted { launch, .. } => self.start_launch(launch),
            Event::BlockStarted { launch, block, .. } => self.start_block(launch, block),
            Event::Barrier { launch, block } => {
                self.order.barrier(block.state.slot);
                self.harmless.start_phase(&self.code, launch, block);
            }
            Event::WarpSync { slot, warp, lanes } => self.order.warp_sync(slot, warp, lanes),
            Event::Fence { slot, warp, lanes, scope } => self.order.fence(slot, warp, lanes, scope),
            Event::Freed(object) => self.forget(object),
            _ => {}
        }
    }

    fn start_launch(&mut self, launch: &Rc<Launch>) {
        self.launch = Some(Rc::clone(launch));
        self.order.start_launch();
        self.crowds = Crowds::default();
        let means = self.means_by_kernel.entry(launch.kernel);
        self.means = *means.or_insert_with(|| OrderingMeans::of(&self.code, launch.kernel));
        self.harmless.start_launch(&self.code, launch, self.means);
    }

    fn start_block(&mut self, launch: &Launch, block: &Block) {
        let slot = block.state.slot;
        self.order.start_block(slot, block.state.index as u32, block.warps.len());
        self.harmless.start_phase(&self.code, launch, block);
        self.shared.resize_with(self.shared.len().max(slot + 1), Vec::new);
    }

    /// Drops all that is known of a heap object, whose number may be used again.
    fn forget(&mut self, object: usize) {
        let Some(history) = self.global.get_mut(object) else { return };
        let shadow = std::mem::take(history).shadow;
        if shadow.has_crowds {
            self.crowds.forget(Pointer::to(PointerRegion::Heap, object), shadow.bytes);
        }
    }

    #[inline(always)]
    fn class_of(&self, access: &Access) -> AccessClass {
        match access.kind {
            AccessKind::Read if access.is_volatile => AccessClass::VolatileRead,
            AccessKind::Read if self.first_guesses.contains(&access.pc) => AccessClass::Guess,
            AccessKind::Read => AccessClass::Read,
            AccessKind::Write if access.is_volatile => AccessClass::VolatileWrite,
            AccessKind::Write => AccessClass::Write,
            AccessKind::Atomic(ThreadScope::Device) => AccessClass::Atomic,
            AccessKind::Atomic(ThreadScope::Block) => AccessClass::BlockAtomic,
        }
    }

    /// Enters an access in its object's ledger if it fits there, and otherwise checks it.
    #[inline(never)]
    fn access(&mut self, access: &Access, findings: &mut Findings) {
        let class = self.class_of(access);
        let block = &self.order.blocks[access.slot];
        let warp = access.moment.warp.warp as usize;
        let thread = (warp * WARP_SIZE) as u16;
        let record =
            AccessRecord { block: block.id, time: block.clock, pc: access.pc, thread, class };

        let is_shared = access.object.region() == PointerRegion::Shared;
        let stamp = if is_shared { block.stamp } else { self.order.launch_stamp };
        let histories = if is_shared { &mut self.shared[access.slot] } else { &mut self.global };
        let object = access.object.object();
        if histories.len() <= object {
            histories.resize_with(object + 1, ObjectHistory::default);
        }

        let footprint = access.footprint;
        let ledger = &mut histories[object].ledger;
        if self.keeps_ledgers && ledger.is_open(stamp, access.object_bytes, footprint.width) {
            let seat = if is_shared { warp } else { access.slot * block.warps.len() + warp };
            let allows_common_reads = !self.means.can_order_partly();
            let entry = LedgerEntry { footprint, record, seat, allows_common_reads };
            if ledger.enter(&entry, &mut self.layouts) {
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
            block.last_barrier = record.time;
            let offsets = &layout.steps.map(|step| first_offset.wrapping_add(step));
            let footprint = &Footprint::scattered(offsets, layout.lanes, layout.width);
            self.check(&Access { footprint, ..*access }, record, Some(&block), findings);
        }
    }

    /// Checks an access against the shadow, and records it there. An access that is not the latest
    /// comes with `block_then`, the order of its block at the time.
    #[inline(never)]
    fn check(
        &mut self,
        access: &Access,
        record: AccessRecord,
        block_then: Option<&BlockOrder>,
        findings: &mut Findings,
    ) {
        let Some(launch) = &self.launch else { return };
        let block = &self.order.blocks[access.slot];
        let is_shared = access.object.region() == PointerRegion::Shared;
        let stamp = if is_shared { block.stamp } else { self.order.launch_stamp };
        let histories = if is_shared { &mut self.shared[access.slot] } else { &mut self.global };
        let shadow = &mut histories[access.object.object()].shadow;
        shadow.prepare(access.object_bytes, access.footprint.width, record.class, is_shared);

        let mut check = AccessCheck {
            code: &self.code,
            launch,
            order: &self.order,
            block: block_then.unwrap_or(block),
            access,
            record,
            stamp,
            shadow,
            crowds: &mut self.crowds,
            means: self.means,
            findings,
            reported: None,
            repeating_lanes: None,
        };
        check.run();
    }
}

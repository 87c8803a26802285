//! Finds races between GPU threads by happens-before, so the schedule's luck does not matter.
//!
//! [`shadow`] remembers who last used each piece of memory, [`order`] knows what barriers and
//! fences have ordered, [`check`] compares an access with both, and [`explain`] words the result.

mod check;
mod crowd;
mod explain;
mod guess;
mod knowledge;
mod order;
mod reach;
mod read_only;
mod release;
mod shadow;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use warpscope_lang::intrinsic::Scope;
use warpscope_lang::ir::FunctionId;

use self::check::Check;
use self::crowd::Crowds;
use self::order::Order;
use self::reach::Means;
use self::read_only::ReadOnly;
use self::shadow::{Class, Record, Shadow};
use super::Findings;
use crate::code::{Code, Pc};
use crate::device::Launch;
use crate::event::{Access, AccessKind, Event};
use crate::gpu::WARP_SIZE;
use crate::memory::{Pointer, Region};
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
            read_only: ReadOnly::new(settings.takes_short_cuts),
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
                self.crowds = Crowds::default();
                let means = self.known_means.entry(launch.kernel);
                self.means = *means.or_insert_with(|| Means::of(&self.code, launch.kernel));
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
            Event::Freed(object) => {
                let shadow = self.global.get_mut(object).map(std::mem::take);
                if let Some(shadow) = shadow.filter(|shadow| shadow.has_crowds) {
                    self.crowds.forget(Pointer::to(Region::Heap, object), shadow.bytes);
                }
            }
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
            AccessKind::Read if self.first_guesses.contains(&access.pc) => Class::Guess,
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
            crowds: &mut self.crowds,
            means: self.means,
            findings,
            reported: None,
            repeats: None,
        };
        check.run();
        if !class.is_plain() {
            self.order.communicate(access);
        }
    }
}

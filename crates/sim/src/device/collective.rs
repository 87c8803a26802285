//! Shuffles, votes and `__syncwarp`: operations among the lanes that a mask names.

mod matrices;
mod tensor_core;

use warpscope_lang::intrinsic::Collective;

use super::execute::Execution;
use super::{Path, PathWait};
use crate::code::{Code, Instruction, Pc, Reg, WarpExchange};
use crate::event::Event;
use crate::exec::{Row, UndefinedMark, all_are, lanes_where, write_lanes};
use crate::explain::{capitalized, lane_list};
use crate::finding::{Explanation, FindingKind};
use crate::gpu::WARP_SIZE;
use crate::lanes;

/// The operands of the lanes that meet, which may come from several paths.
#[derive(Default)]
struct Meeting {
    present: u32,
    masks: Row<WARP_SIZE>,
    /// The low and the high halves of each lane's value.
    values: [Row<WARP_SIZE>; 2],
    sources: Row<WARP_SIZE>,
    widths: Row<WARP_SIZE>,
    undefined: UndefinedMark,
}

/// What the lanes of a meeting get.
struct MeetingResult {
    /// The low and the high halves of each lane's result.
    results: [Row<WARP_SIZE>; 2],
    /// The lanes whose result comes from an undefined value.
    from_undefined: u32,
    /// The lanes that read from a lane that is not taking part.
    from_absent: u32,
}

/// The instruction at which a path waits for other lanes.
pub fn exchange_at<'a>(path: &Path, code: &'a Code) -> &'a WarpExchange {
    let Instruction::Exchange(exchange) = code.instruction(path.at.pc) else {
        unreachable!("only collectives wait for other lanes")
    };
    exchange
}

impl Execution<'_, '_> {
    pub fn collective(&mut self, exchange: &WarpExchange) {
        self.check_callers_are_named(exchange);
        if exchange.collective.is_shuffle() {
            self.check_shuffle_width(exchange);
        }
        if self.context.settings.gpu.is_lockstep() {
            self.check_named_lanes_are_present();
        }

        self.warp.paths.block(PathWait::Collective);
        self.complete_collectives();
    }

    #[inline(always)]
    fn check_callers_are_named(&mut self, exchange: &WarpExchange) {
        let code = self.context.code;
        let pc = self.user_pc;
        let masks = *self.registers().row(exchange.mask);
        let unnamed = lanes_where::<WARP_SIZE>(|lane| masks[lane] >> lane & 1 == 0) & self.mask;
        self.fault(FindingKind::WarpMask, &[pc], unnamed, &|who| {
            let named = masks[unnamed.trailing_zeros() as usize];
            let message = format!(
                "{} calls `{}`, but the mask {named:#010x} leaves out {}.",
                capitalized(who),
                code.quote(pc),
                lane_list(unnamed)
            );
            let hint = "Every lane that makes the call must be in the mask. `__ballot_sync` \
                before the branch gives the right one.";
            Explanation::new(message, hint)
        });
    }

    #[inline(always)]
    fn check_shuffle_width(&mut self, exchange: &WarpExchange) {
        let widths = *self.registers().row(exchange.source.plus(1));
        let is_illegal = |lane: usize| {
            let below = widths[lane].wrapping_sub(1);
            (widths[lane] & below != 0) | (below >= WARP_SIZE as u32)
        };
        let illegal = lanes_where::<WARP_SIZE>(is_illegal) & self.mask;
        self.fault(FindingKind::WarpMask, &[self.user_pc], illegal, &|who| {
            let width = widths[illegal.trailing_zeros() as usize];
            let message = format!(
                "{} shuffles with a width of {width}, for which the result is undefined.",
                capitalized(who)
            );
            Explanation::new(message, "The width must be a power of two, up to 32.")
        });
    }

    /// A lockstep warp cannot wait for lanes on another path.
    fn check_named_lanes_are_present(&mut self) {
        let absent = self.named_by(&self.warp.paths.current) & !self.mask;
        if absent == 0 {
            return;
        }
        let code = self.context.code;
        let pc = self.user_pc;
        self.fault(FindingKind::WarpMask, &[pc], self.mask, &|_| {
            let message = format!(
                "The mask of `{}` names {} on another path. A lockstep warp cannot wait for them.",
                code.quote(pc),
                lane_list(absent)
            );
            let hint = "Make the call outside the branch, or name only the lanes that took it.";
            Explanation::new(message, hint)
        });
    }

    /// The live lanes that a path at a collective waits for, its own included.
    fn named_by(&self, path: &Path) -> u32 {
        self.warp.named_lanes(path, self.context.code, &self.context.setup.constants)
    }

    /// Runs every collective whose lanes have all arrived or exited, and picks the next path.
    pub fn complete_collectives(&mut self) {
        while let Some((kind, present)) = self.smallest_complete_meeting() {
            if kind.is_on_matrices() {
                self.meet_over_matrices(kind, present);
            } else {
                self.meet(kind, present);
            }
            self.warp.paths.wake(PathWait::Collective, present);
        }
        self.warp.paths.settle();
    }

    /// A meeting that needs nobody else goes first: its lanes may be on their way to a larger one.
    #[inline(always)]
    fn smallest_complete_meeting(&self) -> Option<(Collective, u32)> {
        let waiting = self.warp.paths.others.iter();
        waiting
            .filter_map(|path| self.complete_meeting_of(path))
            .min_by_key(|(_, present)| present.count_ones())
    }

    /// The kind and the lanes of the meeting that a path waits for, if all of them are there.
    fn complete_meeting_of(&self, path: &Path) -> Option<(Collective, u32)> {
        let kind_of = |path: &Path| {
            (path.wait == PathWait::Collective)
                .then(|| exchange_at(path, self.context.code).collective)
        };
        let kind = kind_of(path)?;
        let alike = || self.warp.paths.others.iter().filter(|other| kind_of(other) == Some(kind));

        // Grow the meeting until it holds everyone that any of its lanes names.
        let mut present = 0;
        let mut wanted = path.mask;
        while let Some(next) = alike().find(|other| other.mask & wanted & !present != 0) {
            present |= next.mask;
            wanted |= self.named_by(next);
        }
        let is_complete = wanted & !present == 0 || self.context.settings.gpu.is_lockstep();
        is_complete.then_some((kind, present))
    }

    fn meet(&mut self, kind: Collective, present: u32) {
        let code = self.context.code;
        let constants = &self.context.setup.constants;
        let warp = &mut *self.warp;
        let paths = || warp.paths.others.iter().filter(|path| path.mask & present != 0);

        let mut meeting = Meeting { present, ..Meeting::default() };
        for path in paths() {
            let exchange = exchange_at(path, code);
            let mark = warp.threads.marks.get(path.at.base, exchange.value.first);
            meeting.undefined = meeting.undefined.or(mark.within(path.mask));
            let registers = warp.threads.registers(path.at.base, constants);
            let Meeting { masks, values: [low, high], sources, widths, .. } = &mut meeting;
            let high_half =
                if exchange.value.count > 1 { exchange.value.first.plus(1) } else { Reg::ZERO };
            let operands = [
                exchange.mask,
                exchange.value.first,
                high_half,
                exchange.source,
                exchange.source.plus(1),
            ];
            for (row, operand) in [masks, low, high, sources, widths].into_iter().zip(operands) {
                write_lanes(row, registers.row(operand), path.mask);
            }
        }

        let MeetingResult { results, from_undefined, from_absent } = meeting.exchange(kind);
        for path in paths() {
            let result = exchange_at(path, code).result;
            let base = path.at.base;
            let mut registers = warp.threads.registers(base, constants);
            for (register, values) in result.iter().zip(&results) {
                registers.write(register, values, path.mask);
            }
            let mark = UndefinedMark { lanes: from_undefined, ..meeting.undefined }
                .or(UndefinedMark { lanes: from_absent, origin: path.at.pc });
            for register in result.iter() {
                warp.threads.marks.set(base + register.0, path.mask, mark);
            }
        }

        let first_mask = meeting.masks[present.trailing_zeros() as usize];
        if lanes_where::<WARP_SIZE>(|lane| meeting.masks[lane] != first_mask) & present != 0 {
            let places: Vec<_> = paths().map(|path| warp.paths.user_pc(path, code)).collect();
            self.check_masks_agree(&meeting, &places);
        }
        if kind == Collective::SyncWarp {
            self.announce_syncs(&meeting);
        }
    }

    /// Tells observers of each group of lanes that one mask of a `__syncwarp` names.
    fn announce_syncs(&mut self, meeting: &Meeting) {
        let mut unsynced = meeting.present;
        while let Some(lane) = lanes(unsynced).next() {
            let together = meeting.peers_of(lane);
            self.context.observer.on(&Event::WarpSync {
                slot: self.block.slot,
                warp: self.number,
                lanes: together,
            });
            unsynced &= !together;
        }
    }

    fn check_masks_agree(&mut self, meeting: &Meeting, places: &[Pc]) {
        let differing = |lane: usize| {
            lanes_where::<WARP_SIZE>(|other| meeting.masks[other] != meeting.masks[lane])
                & meeting.masks[lane]
                & meeting.present
        };
        let Some((lane, other)) =
            lanes(meeting.present).find_map(|lane| Some((lane, lanes(differing(lane)).next()?)))
        else {
            return;
        };
        self.fault(FindingKind::WarpMask, places, 1 << lane, &|who| {
            let own = meeting.masks[lane];
            let others = meeting.masks[other];
            let message = format!(
                "{} passes the mask {own:#010x}, which names lane {other}, but that lane passes \
                 {others:#010x}.",
                capitalized(who)
            );
            Explanation::new(message, "All lanes that a mask names must pass that same mask.")
        });
    }
}

impl Meeting {
    /// A lane itself, and those present that its mask names.
    #[inline(always)]
    fn peers_of(&self, lane: usize) -> u32 {
        (self.masks[lane] | 1 << lane) & self.present
    }

    fn exchange(&self, kind: Collective) -> MeetingResult {
        // Passing a constant compiles a loop of its own for each kind of shuffle.
        match kind {
            Collective::Shuffle => return self.shuffle(Collective::Shuffle),
            Collective::ShuffleUp => return self.shuffle(Collective::ShuffleUp),
            Collective::ShuffleDown => return self.shuffle(Collective::ShuffleDown),
            Collective::ShuffleXor => return self.shuffle(Collective::ShuffleXor),
            _ => {}
        }

        let [low, high] = &self.values;
        let value = |lane: usize| u64::from(high[lane]) << 32 | u64::from(low[lane]);
        let in_favour = lanes_where::<WARP_SIZE>(|lane| low[lane] | high[lane] != 0);
        let mut results = [[0; WARP_SIZE]; 2];
        let mut from_undefined = 0;
        let mut last: Option<(u32, u64)> = None;
        for lane in lanes(self.present) {
            let peers = self.peers_of(lane);
            from_undefined |= u32::from(self.undefined.lanes & peers != 0) << lane;
            let result = match (kind, last) {
                // Lanes with the same peers get the same total.
                (Collective::Reduce(_), Some((same, total))) if same == peers => total,
                (Collective::Ballot, _) => (in_favour & peers).into(),
                (Collective::Any, _) => (in_favour & peers != 0).into(),
                (Collective::All, _) => (in_favour & peers == peers).into(),
                (Collective::MatchAny, _) => {
                    (lanes_where::<WARP_SIZE>(|other| value(other) == value(lane)) & peers).into()
                }
                (Collective::Reduce(op), _) => lanes(peers)
                    .map(value)
                    .reduce(|total, next| op.evaluate([total, next, 0]))
                    .unwrap_or(0),
                _ => 0,
            };
            last = Some((peers, result));
            results[0][lane] = result as u32;
            results[1][lane] = (result >> 32) as u32;
        }
        MeetingResult { results, from_undefined, from_absent: 0 }
    }

    #[inline(always)]
    fn shuffle(&self, kind: Collective) -> MeetingResult {
        let mut sources = [0; WARP_SIZE];
        for (lane, source) in sources.iter_mut().enumerate() {
            let named =
                WarpExchange::source_lane(kind, lane, self.sources[lane], self.widths[lane]);
            *source = named.unwrap_or(lane) as u32;
        }
        self.read_from(&sources)
    }

    #[inline(never)]
    fn read_from(&self, sources: &Row<WARP_SIZE>) -> MeetingResult {
        let mut results = [[0; WARP_SIZE]; 2];
        for (lane, &source) in sources.iter().enumerate() {
            results[0][lane] = self.values[0][source as usize % WARP_SIZE];
            results[1][lane] = self.values[1][source as usize % WARP_SIZE];
        }

        if self.present == u32::MAX
            && self.undefined.lanes == 0
            && all_are(&self.masks, u32::MAX, u32::MAX)
        {
            return MeetingResult { results, from_undefined: 0, from_absent: 0 };
        }

        let mut from_undefined = 0;
        let mut from_absent = 0;
        for lane in lanes(self.present) {
            let peers = self.peers_of(lane);
            from_undefined |= (self.undefined.lanes >> sources[lane] & 1) << lane;
            if peers >> sources[lane] & 1 == 0 {
                from_absent |= 1 << lane;
                results[0][lane] = 0;
                results[1][lane] = 0;
            }
        }
        MeetingResult { results, from_undefined, from_absent }
    }
}

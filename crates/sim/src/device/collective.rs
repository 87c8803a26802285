//! Shuffles, votes and `__syncwarp`: operations among the lanes that a mask names.

mod matrices;
mod tensor_core;

use warpscope_lang::intrinsic::Collective;

use super::execute::Execution;
use super::{Path, Wait};
use crate::code::{Code, Exchange, Instruction, Pc, Reg};
use crate::event::Event;
use crate::exec::{Mark, Row, all_are, lanes_where, write_lanes};
use crate::explain::{capitalized, lane_list};
use crate::finding::{Explanation, Kind};
use crate::gpu::WARP_SIZE;
use crate::lanes;

/// The operands of the lanes that meet, which may come from several paths.
#[derive(Default)]
struct Meeting {
    present: u32,
    masks: Row<WARP_SIZE>,
    /// Low and high halves.
    values: [Row<WARP_SIZE>; 2],
    sources: Row<WARP_SIZE>,
    widths: Row<WARP_SIZE>,
    undefined: Mark,
}

/// The instruction at which a path waits for other lanes.
pub fn exchange_at<'a>(path: &Path, code: &'a Code) -> &'a Exchange {
    let Instruction::Exchange(exchange) = code.instruction(path.at.pc) else {
        unreachable!("only collectives wait for other lanes")
    };
    exchange
}

impl Execution<'_, '_> {
    pub fn collective(&mut self, exchange: &Exchange) {
        let mask = self.mask;
        let pc = self.user_pc;
        let masks = *self.registers().row(exchange.mask);
        let code = self.context.code;
        let unnamed = lanes_where::<WARP_SIZE>(|lane| masks[lane] >> lane & 1 == 0) & mask;
        self.fault(Kind::WarpMask, &[pc], unnamed, &|who| {
            let named = masks[unnamed.trailing_zeros() as usize];
            let message = format!("{} calls `{}`, but the mask {named:#010x} leaves out {}.", capitalized(who), code.quote(pc), lane_list(unnamed));
            Explanation::new(message, "Every lane that makes the call must be in the mask. `__ballot_sync` before the branch gives the right one.")
        });
        if exchange.collective.is_shuffle() {
            let width = exchange.source.plus(1);
            let widths = *self.registers().row(width);
            let odd = lanes_where::<WARP_SIZE>(|lane| {
                (widths[lane] & widths[lane].wrapping_sub(1) != 0)
                    | (widths[lane].wrapping_sub(1) >= 32)
            });
            self.fault(Kind::WarpMask, &[pc], odd & mask, &|who| {
                let width = widths[(odd & mask).trailing_zeros() as usize];
                let message = format!(
                    "{} shuffles with a width of {width}, for which the result is undefined.",
                    capitalized(who)
                );
                Explanation::new(message, "The width must be a power of two, up to 32.")
            });
        }
        let absent = self.named_by(&self.warp.paths.current) & !mask;
        if absent != 0 && self.context.settings.gpu.is_lockstep() {
            self.fault(Kind::WarpMask, &[pc], mask, &|_| {
                let message = format!("The mask of `{}` names {} on another path. A lockstep warp cannot wait for them.", code.quote(pc), lane_list(absent));
                Explanation::new(message, "Make the call outside the branch, or name only the lanes that took it.")
            });
        }
        self.warp.paths.block(Wait::Collective);
        self.complete_collectives();
    }

    /// The live lanes that a path at a collective waits for, its own included.
    fn named_by(&self, path: &Path) -> u32 {
        self.warp.named_lanes(path, self.context.code, &self.context.setup.constants)
    }

    /// Runs every waiting collective whose lanes have all arrived or exited, and picks the next path.
    pub fn complete_collectives(&mut self) {
        // A meeting that needs nobody else goes first: its lanes may be on their way to a larger one.
        while let Some((kind, present)) = (self.warp.paths.others.iter())
            .filter_map(|path| self.complete_meeting_of(path))
            .min_by_key(|(_, present)| present.count_ones())
        {
            if kind.is_on_matrices() {
                self.meet_over_matrices(kind, present);
            } else {
                self.meet(kind, present);
            }
            self.warp.paths.wake(Wait::Collective, present);
        }
        self.warp.paths.settle();
    }

    /// The kind and the lanes of the meeting that a path waits for, if all of them are there.
    fn complete_meeting_of(&self, path: &Path) -> Option<(Collective, u32)> {
        let kind_of = |path: &Path| {
            (path.wait == Wait::Collective).then(|| exchange_at(path, self.context.code).collective)
        };
        let kind = kind_of(path)?;
        let alike = || self.warp.paths.others.iter().filter(|it| kind_of(it) == Some(kind));
        // Grow the meeting until it holds everyone that any of its lanes names.
        let (mut present, mut wanted) = (0, path.mask);
        while let Some(next) = alike().find(|it| it.mask & wanted & !present != 0) {
            present |= next.mask;
            wanted |= self.named_by(next);
        }
        let is_complete = wanted & !present == 0 || self.context.settings.gpu.is_lockstep();
        is_complete.then_some((kind, present))
    }

    fn meet(&mut self, kind: Collective, present: u32) {
        let (code, constants, warp) =
            (self.context.code, &self.context.setup.constants, &mut *self.warp);
        let paths = || warp.paths.others.iter().filter(|path| path.mask & present != 0);
        let mut meeting = Meeting { present, ..Meeting::default() };
        for path in paths() {
            let exchange = exchange_at(path, code);
            meeting.undefined = meeting.undefined.or(warp
                .threads
                .marks
                .get(path.at.base, exchange.value.first)
                .within(path.mask));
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
        let (results, from_undefined, from_absent) = meeting.exchange(kind);
        let first_mask = meeting.masks[present.trailing_zeros() as usize];
        let masks_differ =
            lanes_where::<WARP_SIZE>(|lane| meeting.masks[lane] != first_mask) & present != 0;
        for path in paths() {
            let result = exchange_at(path, code).result;
            let base = path.at.base;
            let mut registers = warp.threads.registers(base, constants);
            for (register, values) in result.iter().zip(&results) {
                registers.write(register, values, path.mask);
            }
            let mark = Mark { lanes: from_undefined, ..meeting.undefined }
                .or(Mark { lanes: from_absent, origin: path.at.pc });
            for register in result.iter() {
                warp.threads.marks.set(base + register.0, path.mask, mark);
            }
        }
        if masks_differ {
            let places: Vec<_> = paths().map(|path| warp.paths.user_pc(path, code)).collect();
            self.check_masks_agree(&meeting, &places);
        }
        let mut unsynced = if kind == Collective::SyncWarp { present } else { 0 };
        while let Some(lane) = lanes(unsynced).next() {
            let together = meeting.masks[lane] & present | 1 << lane;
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
        self.fault(Kind::WarpMask, places, 1 << lane, &|who| {
            let (own, others) = (meeting.masks[lane], meeting.masks[other]);
            let message = format!("{} passes the mask {own:#010x}, which names lane {other}, but that lane passes {others:#010x}.", capitalized(who));
            Explanation::new(message, "All lanes that a mask names must pass that same mask.")
        });
    }
}

impl Meeting {
    /// Each lane's result, the lanes that got an undefined value, and those that read an absent lane.
    fn exchange(&self, kind: Collective) -> ([Row<WARP_SIZE>; 2], u32, u32) {
        // Each kind gets a loop of its own.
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
            let peers = (self.masks[lane] | 1 << lane) & self.present;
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
                (Collective::Reduce(op), _) => {
                    lanes(peers).map(value).reduce(|a, b| op.evaluate([a, b, 0])).unwrap_or(0)
                }
                _ => 0,
            };
            last = Some((peers, result));
            results[0][lane] = result as u32;
            results[1][lane] = (result >> 32) as u32;
        }
        (results, from_undefined, 0)
    }

    #[inline(always)]
    fn shuffle(&self, kind: Collective) -> ([Row<WARP_SIZE>; 2], u32, u32) {
        let mut sources = [0; WARP_SIZE];
        for (lane, source) in sources.iter_mut().enumerate() {
            let named = Exchange::source_lane(kind, lane, self.sources[lane], self.widths[lane]);
            *source = named.unwrap_or(lane) as u32;
        }
        self.read_from(&sources)
    }

    #[inline(never)]
    fn read_from(&self, sources: &Row<WARP_SIZE>) -> ([Row<WARP_SIZE>; 2], u32, u32) {
        let mut results = [[0; WARP_SIZE]; 2];
        for (lane, &source) in sources.iter().enumerate() {
            results[0][lane] = self.values[0][source as usize % WARP_SIZE];
            results[1][lane] = self.values[1][source as usize % WARP_SIZE];
        }
        let (mut from_undefined, mut from_absent) = (0, 0);
        if self.present == u32::MAX
            && self.undefined.lanes == 0
            && all_are(&self.masks, u32::MAX, u32::MAX)
        {
            return (results, 0, 0);
        }
        for lane in lanes(self.present) {
            let peers = (self.masks[lane] | 1 << lane) & self.present;
            from_undefined |= (self.undefined.lanes >> sources[lane] & 1) << lane;
            if peers >> sources[lane] & 1 == 0 {
                from_absent |= 1 << lane;
                results[0][lane] = 0;
                results[1][lane] = 0;
            }
        }
        (results, from_undefined, from_absent)
    }
}

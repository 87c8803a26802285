//! Finds races among whole pieces of work: the host's code, launches, and asynchronous copies.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use warpscope_lang::intrinsic::{Library, Runtime};

use super::Findings;
use crate::code::{Code, Pc};
use crate::device::{Point, Work};
use crate::event::{Access, AccessKind, Event, Fault};
use crate::exec::Shape;
use crate::explain::{capitalized, element};
use crate::finding::{Explanation, Kind, Moment};
use crate::lanes;
use crate::memory::{Description, Heap, Pointer};

const LINE_BYTES: u64 = 128;

#[derive(Clone, Copy, PartialEq)]
enum Actor {
    /// With how many launches it had made.
    Host(u32),
    /// With the launch's number and its `<<<…>>>`.
    Kernel(Work, u32, Pc),
    Copy(Work),
}

/// One actor's use of some bytes of a line.
#[derive(Clone, Copy)]
struct Use {
    bytes: u128,
    actor: Actor,
    kind: AccessKind,
    /// The latest instruction.
    pc: Pc,
    moment: Option<Moment>,
}

pub struct HostRaces {
    code: Rc<Code>,
    /// By the address of the line.
    uses: FxHashMap<u64, Vec<Use>>,
    queued: u32,
    awaited: Point,
    /// The running launch, and what it comes after.
    kernel: (Actor, Point),
    /// Something may come later that is in no order with the running launch.
    is_exposed: bool,
    /// Streams may race too, and so in memory that the host cannot reach.
    has_streams: bool,
}

/// The lines that a range of bytes lies in, each with a mask of its bytes.
fn lines(start: u64, bytes: u64) -> impl Iterator<Item = (u64, u128)> {
    (start / LINE_BYTES..(start + bytes).div_ceil(LINE_BYTES)).map(move |line| {
        let from = start.saturating_sub(line * LINE_BYTES);
        let to = (start + bytes - line * LINE_BYTES).min(LINE_BYTES);
        (line * LINE_BYTES, u128::MAX >> (LINE_BYTES - (to - from)) << from)
    })
}

impl Use {
    fn precedes(&self, later: Actor, after: [&Point; 2]) -> bool {
        match (self.actor, later) {
            (Actor::Kernel(work, ..) | Actor::Copy(work), _) => {
                after.iter().any(|it| it.follows(work))
            }
            // Only a launch is run later than it is issued.
            (Actor::Host(launched), Actor::Kernel(_, launch, _)) => launched <= launch,
            (Actor::Host(_), _) => true,
        }
    }

    fn conflicts_with(&self, other: &Self) -> bool {
        use AccessKind::*;
        self.bytes & other.bytes != 0
            && !matches!((self.kind, other.kind), (Read, Read) | (Atomic(_), Atomic(_)))
    }

    fn describe(&self) -> String {
        let who = match self.actor {
            Actor::Host(_) => "the host",
            Actor::Kernel(..) => "a kernel",
            Actor::Copy(_) => "a copy",
        };
        format!("{who} {}", if self.kind == AccessKind::Read { "reads" } else { "writes" })
    }
}

impl HostRaces {
    pub fn new(code: Rc<Code>) -> Self {
        let (uses, awaited) = Default::default();
        let kernel = (Actor::Host(0), Point::default());
        let creates_stream = Library::Cuda(Runtime::StreamCreate);
        let has_streams = code.calls.iter().any(|call| call.function == creates_stream);
        Self { code, uses, queued: 0, awaited, kernel, is_exposed: false, has_streams }
    }

    #[inline(always)]
    pub fn on(&mut self, event: &Event, findings: &mut Findings) {
        match *event {
            Event::Access(access) if self.is_exposed || !self.uses.is_empty() => {
                self.device_access(access, findings)
            }
            Event::Access(_) => {}
            _ => self.on_host_event(event, findings),
        }
    }

    fn on_host_event(&mut self, event: &Event, findings: &mut Findings) {
        let kind = |writes| if writes { AccessKind::Write } else { AccessKind::Read };
        match *event {
            Event::LaunchQueued(launch) => self.queued = launch.index + 1,
            Event::LaunchStarted { launch, placement } => {
                let actor = Actor::Kernel(placement.work, launch.index, launch.pc);
                self.kernel = (actor, placement.start.clone());
                self.is_exposed = placement.is_exposed;
            }
            // A volatile flag is how the two sides are meant to talk while a kernel runs.
            Event::HostAccess { pc, pointer, bytes, writes, is_volatile: false, heap } => {
                for (line, bytes) in lines(pointer.0, bytes) {
                    let new = Use {
                        bytes,
                        actor: Actor::Host(self.queued),
                        kind: kind(writes),
                        pc,
                        moment: None,
                    };
                    self.add(line, new, None, true, heap, findings);
                }
            }
            Event::Copied { pc, pointer, bytes, writes, work, start, is_awaited, heap }
                if (!is_awaited || !self.uses.is_empty())
                    && heap
                        .object(pointer)
                        .is_some_and(|it| self.has_streams || it.kind.is_common()) =>
            {
                for (line, bytes) in lines(pointer.0, bytes) {
                    let new = Use {
                        bytes,
                        actor: Actor::Copy(work),
                        kind: kind(writes),
                        pc,
                        moment: None,
                    };
                    self.add(line, new, Some(start), !is_awaited, heap, findings);
                }
            }
            Event::Synchronized { awaited, is_all } => {
                self.awaited.clone_from(awaited);
                if is_all {
                    self.uses = FxHashMap::default();
                }
            }
            _ => {}
        }
    }

    fn device_access(&mut self, access: &Access, findings: &mut Findings) {
        if !access
            .heap
            .object(access.object)
            .is_some_and(|it| self.has_streams || it.kind.is_common())
        {
            return;
        }
        let (footprint, moment) = (access.footprint, Some(access.moment));
        let (starts, length) = match footprint.shape {
            Shape::Consecutive => (1, footprint.highest - footprint.lowest + footprint.width),
            _ => (footprint.lanes, footprint.width),
        };
        let start = |lane: usize| access.object.0 + u64::from(footprint.offsets[lane]);
        for (line, bytes) in lanes(starts).flat_map(|lane| lines(start(lane), length.into())) {
            let new = Use { bytes, actor: self.kernel.0, kind: access.kind, pc: access.pc, moment };
            self.add(line, new, None, self.is_exposed, access.heap, findings);
        }
    }

    /// Checks a use against earlier ones. `start` is what a copy comes after.
    #[inline]
    fn add(
        &mut self,
        line: u64,
        new: Use,
        start: Option<&Point>,
        keeps: bool,
        heap: &Heap,
        findings: &mut Findings,
    ) {
        let after = start.unwrap_or(if let Actor::Host(_) = new.actor {
            &self.awaited
        } else {
            &self.kernel.1
        });
        let after = [after, &self.awaited];
        let uses =
            if keeps { Some(self.uses.entry(line).or_default()) } else { self.uses.get_mut(&line) };
        let Some(uses) = uses else { return };
        if let Some(old) =
            uses.iter().find(|old| old.conflicts_with(&new) && !old.precedes(new.actor, after))
        {
            report(&self.code, line, [*old, new], heap, findings);
        }
        if let Some(own) =
            uses.iter_mut().find(|old| (old.actor, old.kind) == (new.actor, new.kind))
        {
            *own = Use { bytes: own.bytes | new.bytes, ..new };
        } else if keeps {
            // Whatever races with a use that this one follows and covers, races with this one too.
            let is_alike = |old: &Use| {
                matches!(old.actor, Actor::Host(_)) == matches!(new.actor, Actor::Host(_))
            };
            let covers = |old: &Use| {
                old.bytes & !new.bytes == 0
                    && (old.kind == new.kind || new.kind == AccessKind::Write)
            };
            uses.retain(|old| !(is_alike(old) && covers(old) && old.precedes(new.actor, after)));
            uses.reserve_exact(1);
            uses.push(new);
        }
    }
}

#[cold]
fn report(code: &Code, line: u64, [old, new]: [Use; 2], heap: &Heap, findings: &mut Findings) {
    let [first, second] = if let Actor::Host(_) = old.actor { [old, new] } else { [new, old] };
    let issued = if let Actor::Kernel(_, _, launch) = second.actor { launch } else { second.pc };
    let explain = &|| {
        let pointer = Pointer(line + u64::from((old.bytes & new.bytes).trailing_zeros()));
        let object = Description::of(code, heap, &[], pointer.base());
        let target =
            object.map_or("memory".into(), |it| element(code, first.pc, &it, pointer.offset()));
        let (why, hint) = match (first.actor, second.actor) {
            (Actor::Host(_), Actor::Kernel(..)) => (
                format!(
                    "the launch at {} returns at once, and the host has not waited for it",
                    code.place(issued)
                ),
                "Call `cudaDeviceSynchronize()` before the host uses the memory.",
            ),
            (Actor::Host(_), _) => (
                "an asynchronous copy returns at once, and the host has not waited for it".into(),
                "Synchronise with the copy's stream before the host uses the memory.",
            ),
            _ => (
                "they are in different streams".into(),
                "Put them in one stream, or make one wait with `cudaEventRecord` and `cudaStreamWaitEvent`.",
            ),
        };
        let (one, other) = (first.describe(), second.describe());
        let message = format!(
            "{} {target} at {}, and {other} it at {}. Nothing orders the two: {why}.",
            capitalized(&one),
            code.place(first.pc),
            code.place(second.pc),
        );
        Explanation::new(message, hint).labelled([one, other, "does not wait".into()])
    };
    let places = &[first.pc, second.pc, issued][..if issued == second.pc { 2 } else { 3 }];
    findings.add(&Fault {
        kind: Kind::Race,
        places,
        moment: new.moment.or(old.moment),
        count: 1,
        reach: 0,
        explain,
    });
}

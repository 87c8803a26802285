//! Finds races between the host and kernels that it has not waited for, in managed and pinned memory.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Findings;
use crate::code::{Code, Pc};
use crate::event::{Access, AccessKind, Event, Fault, QueuedCopy};
use crate::explain::element;
use crate::finding::{Explanation, Kind, Moment};
use crate::lanes;
use crate::memory::{Description, Heap, Pointer};

const LINE_BYTES: u64 = 64;

/// The reads or the writes of one side, in one line of memory.
#[derive(Clone, Copy, Default)]
struct Uses {
    bytes: u64,
    /// The latest of them.
    pc: Pc,
    /// For the host, how many launches it had made; for a kernel, which launch it is.
    launch: u32,
    moment: Option<Moment>,
}

/// By the address of the line: reads, then writes.
type Side = FxHashMap<u64, [Uses; 2]>;

pub struct HostRaces {
    code: Rc<Code>,
    /// The `<<<…>>>` of each launch that the host has not waited for.
    launches: FxHashMap<u32, Pc>,
    queued: u32,
    copies: Vec<QueuedCopy>,
    host: Side,
    device: Side,
    /// The host may run on before it waits for the current launch, so its accesses must be kept.
    is_exposed: bool,
}

/// The lines that a range of bytes lies in, each with a mask of its bytes.
fn lines(start: u64, bytes: u64) -> impl Iterator<Item = (u64, u64)> {
    (start / LINE_BYTES..(start + bytes).div_ceil(LINE_BYTES)).map(move |line| {
        let (from, to) = (
            start.saturating_sub(line * LINE_BYTES),
            (start + bytes - line * LINE_BYTES).min(LINE_BYTES),
        );
        (line * LINE_BYTES, u64::MAX >> (LINE_BYTES - (to - from)) << from)
    })
}

/// The other side's use that conflicts with a use of `bytes`, and whether it is a write.
fn conflict(other: &Side, line: u64, bytes: u64, writes: bool) -> Option<(Uses, bool)> {
    let [reads, stores] = *other.get(&line)?;
    [(stores, true), (reads, false)]
        .into_iter()
        .find(|(uses, is_write)| uses.bytes & bytes != 0 && (writes || *is_write))
}

fn verb(writes: bool) -> &'static str {
    if writes { "writes" } else { "reads" }
}

fn remember(side: &mut Side, line: u64, writes: bool, uses: Uses) {
    let slot = &mut side.entry(line).or_default()[usize::from(writes)];
    *slot = Uses { bytes: slot.bytes | uses.bytes, ..uses };
}

impl HostRaces {
    pub fn new(code: Rc<Code>) -> Self {
        Self {
            code,
            launches: FxHashMap::default(),
            queued: 0,
            copies: Vec::new(),
            host: Side::default(),
            device: Side::default(),
            is_exposed: false,
        }
    }

    #[inline(always)]
    pub fn on(&mut self, event: &Event, findings: &mut Findings) {
        match *event {
            Event::Access(access) if self.is_exposed || !self.host.is_empty() => {
                self.device_access(access, findings)
            }
            Event::LaunchQueued(launch) => {
                self.launches.insert(launch.index, launch.pc);
                self.queued = launch.index + 1;
            }
            Event::LaunchStarted { is_awaited, .. } => self.is_exposed = !is_awaited,
            // A volatile flag is how the two sides are meant to talk while a kernel runs.
            Event::HostAccess { pc, pointer, bytes, writes, is_volatile: false, heap } => {
                self.host_access(pc, pointer, bytes, writes, heap, findings)
            }
            Event::CopyQueued(copy) => self.copies.push(copy),
            Event::Synchronized => {
                (self.launches, self.copies, self.host, self.device) = Default::default()
            }
            _ => {}
        }
    }

    fn host_access(
        &mut self,
        pc: Pc,
        pointer: Pointer,
        length: u64,
        writes: bool,
        heap: &Heap,
        findings: &mut Findings,
    ) {
        let collides = |copy: &&QueuedCopy| {
            (writes || copy.writes)
                && pointer.0 < copy.pointer.0 + copy.bytes
                && copy.pointer.0 < pointer.0 + length
        };
        if let Some(copy) = self.copies.iter().find(collides) {
            let explain = &|| {
                let message = format!(
                    "The host {} {} at {}, while the copy at {} may still be under way: an asynchronous copy returns at once.",
                    verb(writes),
                    self.name(heap, pc, pointer),
                    self.code.place(pc),
                    self.code.place(copy.pc),
                );
                Explanation::new(message, "Synchronise before the host uses the memory.")
                    .labelled([format!("the host {}", verb(writes)), "does not wait".into()])
            };
            findings.add(&Fault {
                kind: Kind::Race,
                places: &[pc, copy.pc],
                moment: None,
                count: 1,
                reach: 0,
                explain,
            });
        }
        for (line, bytes) in lines(pointer.0, length) {
            let uses = Uses { bytes, pc, launch: self.queued, moment: None };
            if let Some(device) = conflict(&self.device, line, bytes, writes) {
                self.report(line, (uses, writes), device, heap, findings);
            }
            remember(&mut self.host, line, writes, uses);
        }
    }

    fn device_access(&mut self, access: &Access, findings: &mut Findings) {
        if !access.heap.object(access.object).is_some_and(|object| object.kind.is_common()) {
            return;
        }
        let (writes, launch) = (access.kind != AccessKind::Read, access.moment.warp.launch);
        let starts = lanes(access.footprint.lanes)
            .map(|lane| access.object.0 + u64::from(access.footprint.offsets[lane]));
        for (line, bytes) in starts.flat_map(|start| lines(start, access.footprint.width.into())) {
            let uses = Uses { bytes, pc: access.pc, launch, moment: Some(access.moment) };
            // What the host did before this launch precedes it.
            if let Some(host) =
                conflict(&self.host, line, bytes, writes).filter(|(host, _)| host.launch > launch)
            {
                self.report(line, host, (uses, writes), access.heap, findings);
            }
            if self.is_exposed {
                remember(&mut self.device, line, writes, uses);
            }
        }
    }

    fn name(&self, heap: &Heap, pc: Pc, pointer: Pointer) -> String {
        let object = Description::of(&self.code, heap, &[], pointer.base());
        object.map_or("memory".into(), |object| element(&self.code, pc, &object, pointer.offset()))
    }

    fn report(
        &self,
        line: u64,
        host: (Uses, bool),
        device: (Uses, bool),
        heap: &Heap,
        findings: &mut Findings,
    ) {
        let code = &*self.code;
        let launch = self.launches.get(&device.0.launch).copied().unwrap_or(device.0.pc);
        let explain = &|| {
            let pointer =
                Pointer(line + u64::from((host.0.bytes & device.0.bytes).trailing_zeros()));
            let target = self.name(heap, host.0.pc, pointer);
            let message = format!(
                "The host {} {target} at {}, and a kernel {} it at {}. Nothing orders the two: the launch at {} returns at once, and the host has not waited for it.",
                verb(host.1),
                code.place(host.0.pc),
                verb(device.1),
                code.place(device.0.pc),
                code.place(launch),
            );
            let labels = [
                format!("the host {}", verb(host.1)),
                format!("the kernel {}", verb(device.1)),
                "does not wait".into(),
            ];
            Explanation::new(
                message,
                "Call `cudaDeviceSynchronize()` before the host uses the memory.",
            )
            .labelled(labels)
        };
        findings.add(&Fault {
            kind: Kind::Race,
            places: &[host.0.pc, device.0.pc, launch],
            moment: device.0.moment,
            count: 1,
            reach: 0,
            explain,
        });
    }
}

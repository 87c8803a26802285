//! The commands that the host has issued, which the GPU carries out once the host has to wait.

use std::rc::Rc;

use super::{Device, Launch, Point, Resource, Stream, Work};
use crate::bus::{Bus, PREFETCH_NS};
use crate::memory::{Heap, Home, Pointer};
use crate::span::{Task, TimeSpan};

#[derive(Clone)]
pub enum Command {
    Launch(Rc<Launch>),
    RecordEvent { event: u64, stream: Stream, issued_ns: u64 },
    WaitForEvent { event: u64, stream: Stream },
    ForgetEvent(u64),
    ForgetStream(Stream),
    Prefetch { start: Pointer, bytes: u64, to: Home, stream: Stream, issued_ns: u64 },
}

/// Where a launch stands among the other work.
pub struct Placement {
    pub work: Work,
    /// What it comes after, and when it can start.
    pub start: Point,
    /// Something may come later that is in no order with it.
    pub is_exposed: bool,
}

/// What a launch takes when it has the GPU to itself.
pub struct LaunchCost {
    pub nanoseconds: u64,
    /// How much of the GPU's throughput it uses meanwhile, up to 1.
    pub share: f64,
}

impl Device {
    /// Carries out the commands before the next launch, and gives that.
    pub fn next_launch(&mut self, heap: &mut Heap, bus: &Bus) -> Option<Rc<Launch>> {
        loop {
            match self.queue.pop_front()? {
                Command::Launch(launch) => return Some(launch),
                Command::RecordEvent { event, stream, issued_ns } => {
                    self.events.insert(event, self.streams.mark(stream, issued_ns));
                }
                Command::WaitForEvent { event, stream } => {
                    if let Some(point) = self.events.get(&event) {
                        self.streams.hold_until(stream, point);
                    }
                }
                Command::ForgetEvent(event) => _ = self.events.remove(&event),
                Command::ForgetStream(stream) => self.streams.forget(stream),
                Command::Prefetch { start, bytes, to, stream, issued_ns } => {
                    let buffer = &mut heap.objects[start.object()].buffer;
                    let moved = buffer.move_range(start.offset() as u32, bytes as u32, to);
                    let start = self.streams.mark(stream, issued_ns);
                    let span = TimeSpan::starting(Task::Upload, stream.number, start.ns);
                    self.streams.spans.push(TimeSpan { bytes: moved, ..span });
                    self.streams.delay(stream, PREFETCH_NS);
                    self.streams.cross_bus(stream, bus, moved, to == Home::Gpu);
                }
            }
        }
    }

    /// `is_awaited` tells that the host will not run again before it has waited for the launch.
    pub fn place_launch(&mut self, launch: &Launch, is_awaited: bool) -> Placement {
        let (work, start) = self.streams.start(launch.stream, launch.issued_ns);
        self.streams.label(Task::Launch(launch.index), launch.pc, 0);
        let is_exposed = !is_awaited
            || !self.queued_launches().all(|later| later.stream.takes_turns_with(launch.stream));
        Placement { work, start, is_exposed }
    }

    /// Books the time of the launch that was placed last, and frees its arguments.
    pub fn complete_launch(&mut self, launch: &Launch, cost: LaunchCost, heap: &mut Heap) {
        self.streams.spend(launch.stream, cost.nanoseconds, &[(Resource::Compute, cost.share)]);
        for &object in &launch.argument_objects {
            heap.free(object, launch.pc);
        }
    }

    pub fn queued_launches(&self) -> impl Iterator<Item = &Launch> {
        self.queue.iter().filter_map(|command| {
            let Command::Launch(launch) = command else { return None };
            Some(&**launch)
        })
    }
}

//! The commands that the host has issued, which the GPU carries out once the host has to wait.

use std::rc::Rc;

use super::{Device, Launch, Stream, StreamClock, StreamResource, WorkId};
use crate::bus::{Bus, PREFETCH_NS};
use crate::memory::{Heap, PageHome, Pointer};
use crate::span::{SpanTask, TimeSpan};

/// On an H100, this passes before a launch by a kernel reaches the GPU's queue.
const CHILD_START_NS: u64 = 3_000;

/// An entry of the GPU's queue.
#[derive(Clone)]
pub enum QueuedCommand {
    Launch(Rc<Launch>),
    RecordEvent {
        event: u64,
        stream: Stream,
        issued_ns: u64,
    },
    WaitForEvent {
        event: u64,
        stream: Stream,
    },
    ForgetEvent(u64),
    ForgetStream(Stream),
    /// A kernel counts as running until the children that it has put in a stream have ended.
    Join {
        child: Stream,
        parent: Stream,
    },
    Prefetch {
        start: Pointer,
        bytes: u64,
        to: PageHome,
        stream: Stream,
        issued_ns: u64,
    },
}

/// Where a launch stands among the other work.
pub struct LaunchPlacement {
    pub work: WorkId,
    /// What the launch comes after, and when it can start.
    pub start: StreamClock,
    /// Whether something may come later that is in no order with the launch.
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
                QueuedCommand::Launch(mut launch) => {
                    if launch.parent.is_none() {
                        self.host_stream = launch.stream;
                    }
                    // Children come before launches that the host has already made.
                    if launch.index < self.launches_started {
                        Rc::make_mut(&mut launch).index = self.launches_started;
                    }
                    return Some(launch);
                }
                QueuedCommand::Join { child, parent } => {
                    self.streams.hold_until(parent, &self.streams.own_end(child));
                    self.streams.forget(child);
                }
                QueuedCommand::RecordEvent { event, stream, issued_ns } => {
                    self.events.insert(event, self.streams.mark(stream, issued_ns));
                }
                QueuedCommand::WaitForEvent { event, stream } => {
                    if let Some(point) = self.events.get(&event) {
                        self.streams.hold_until(stream, point);
                    }
                }
                QueuedCommand::ForgetEvent(event) => _ = self.events.remove(&event),
                QueuedCommand::ForgetStream(stream) => self.streams.forget(stream),
                QueuedCommand::Prefetch { start, bytes, to, stream, issued_ns } => {
                    let buffer = &mut heap.objects[start.object()].buffer;
                    let moved = buffer.move_range(start.offset() as u32, bytes as u32, to);
                    let start = self.streams.mark(stream, issued_ns);
                    let span = TimeSpan::starting(SpanTask::Upload, stream.number, start.ns);
                    self.streams.spans.push(TimeSpan { bytes: moved, ..span });
                    self.streams.delay(stream, PREFETCH_NS);
                    self.streams.cross_bus(stream, bus, moved, to == PageHome::Gpu);
                }
            }
        }
    }

    /// `is_awaited` tells that the host will not run again before it has waited for the launch.
    pub fn place_launch(&mut self, launch: &Launch, is_awaited: bool) -> LaunchPlacement {
        let issued_ns = match launch.parent {
            Some(_) => {
                launch.issued_ns.max(self.streams.own_end(launch.stream).ns) + CHILD_START_NS
            }
            None => launch.issued_ns,
        };
        let (work, start) = self.streams.start(launch.stream, issued_ns);

        // A child is shown in the stream of the launch that it descends from.
        if let Some(span) = self.streams.spans.last_mut() {
            span.stream = self.host_stream.number;
        }
        self.streams.label(SpanTask::Launch(launch.index), launch.pc, 0);

        let is_exposed = !is_awaited
            || !self.queued_launches().all(|later| later.stream.takes_turns_with(launch.stream));
        LaunchPlacement { work, start, is_exposed }
    }

    /// Books the time of the launch that was placed last, and frees its arguments.
    pub fn complete_launch(&mut self, launch: &Launch, cost: LaunchCost, heap: &mut Heap) {
        self.streams.spend(
            launch.stream,
            cost.nanoseconds,
            &[(StreamResource::Compute, cost.share)],
        );
        for &object in &launch.argument_objects {
            heap.free(object, launch.pc);
        }
    }

    pub fn queued_launches(&self) -> impl Iterator<Item = &Launch> {
        self.queue.iter().filter_map(|command| {
            let QueuedCommand::Launch(launch) = command else { return None };
            Some(&**launch)
        })
    }
}

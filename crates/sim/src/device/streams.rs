//! Streams: what each piece of the GPU's work is sure to come after, and when it is done.
//!
//! Work runs in the order in which it was issued, which is one of the legal orders. Its times are
//! those of a GPU that overlaps what it can.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::calendar::Calendar;
use crate::bus::{Bus, DELIVERY_NS};
use crate::clock::VectorClock;
use crate::code::Pc;
use crate::span::{SpanTask, TimeSpan};

/// The streams that kernels make are numbered from here, far above those of the host.
const FIRST_CHILD_STREAM: u32 = 1 << 29;

/// The identity of a stream, and whether it waits for the default stream.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stream {
    /// A stream's number is never reused.
    pub number: u32,
    pub is_non_blocking: bool,
}

impl Stream {
    pub const DEFAULT: Self = Self { number: 0, is_non_blocking: false };

    /// Whether the two take turns without any event: the default stream does with blocking ones.
    pub fn takes_turns_with(self, other: Self) -> bool {
        let has_default = self == Self::DEFAULT || other == Self::DEFAULT;
        self == other || has_default && !self.is_non_blocking && !other.is_non_blocking
    }
}

/// A piece of work: the number of its stream, and its own there, counted from one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WorkId {
    pub stream: u32,
    pub number: u32,
}

/// A point in the GPU's work.
#[derive(Clone, Debug, Default)]
pub struct StreamClock {
    pub ns: u64,
    /// How much of each stream's work comes before it, apart from what the host has waited for.
    done: VectorClock,
    /// The work that the point follows by way of the default stream.
    through_default: DefaultTurn,
}

/// What the default stream came after when it took one of its turns. Each includes all before it,
/// so that two merge at once however many streams there are.
#[derive(Clone, Debug, Default)]
struct DefaultTurn {
    number: u64,
    done: VectorClock,
}

impl StreamClock {
    pub fn follows(&self, work: WorkId) -> bool {
        [&self.done, &self.through_default.done]
            .iter()
            .any(|done| done.get(work.stream) >= work.number)
    }

    fn merge(&mut self, other: &Self) {
        self.ns = self.ns.max(other.ns);
        self.done.merge(&other.done);
        if other.through_default.number > self.through_default.number {
            self.through_default = other.through_default.clone();
        }
    }
}

/// What pieces of work in different streams have to share.
#[derive(Clone, Copy)]
pub enum StreamResource {
    /// The SMs, and the GPU's memory.
    Compute,
    /// There is one copy engine for each direction.
    Upload,
    Download,
    /// The two directions together.
    Bus,
}

/// The order and the times of all work that the GPU has been given.
#[derive(Clone, Default)]
pub struct Streams {
    /// Where each stream's work ends, by the stream's number.
    ends: FxHashMap<u32, StreamClock>,
    /// The ends of the blocking streams and of all streams are kept up to date, so that no call
    /// takes longer for there being many streams.
    end_of_blocking: StreamClock,
    end_of_all: StreamClock,
    /// What the host has waited for. All work from now on comes after that.
    awaited: StreamClock,
    /// Every stream with work that the host has not waited for, and perhaps others.
    unawaited: BTreeSet<u32>,
    calendars: [Calendar; 4],
    made_for_children: u32,
    /// Work that observers have not heard of yet. The last was started last, and may still grow.
    pub spans: Vec<TimeSpan>,
}

impl Streams {
    pub fn end_of_all(&self) -> &StreamClock {
        &self.end_of_all
    }

    pub fn awaited(&self) -> &StreamClock {
        &self.awaited
    }

    /// What the host waits for when it waits for a stream.
    pub fn own_end(&self, stream: Stream) -> StreamClock {
        if stream == Stream::DEFAULT {
            return self.end_of_blocking.clone();
        }
        self.ends.get(&stream.number).cloned().unwrap_or_default()
    }

    /// What a stream's next work comes after.
    fn end(&mut self, stream: Stream) -> StreamClock {
        if stream == Stream::DEFAULT {
            let StreamClock { done, through_default, .. } = &mut self.end_of_blocking;
            through_default.done.merge(&std::mem::take(done));
            through_default.number += 1;
        }
        let mut end = self.own_end(stream);
        if !stream.is_non_blocking
            && let Some(default_end) = self.ends.get(&Stream::DEFAULT.number)
        {
            end.merge(default_end);
        }
        end
    }

    /// Holds a stream back until `point`.
    pub fn hold_until(&mut self, stream: Stream, point: &StreamClock) {
        let mut end = self.end(stream);
        end.merge(point);
        self.ends.insert(stream.number, end);
        if !stream.is_non_blocking {
            self.end_of_blocking.merge(point);
        }
    }

    /// The point at which a stream gets to a command that the host issued at `issued_ns`.
    pub fn mark(&mut self, stream: Stream, issued_ns: u64) -> StreamClock {
        let mut point = self.end(stream);
        point.ns = point.ns.max(issued_ns + DELIVERY_NS);
        self.ends.insert(stream.number, point.clone());
        self.delay(stream, 0);
        for calendar in &mut self.calendars {
            calendar.forget_before(issued_ns);
        }
        point
    }

    /// Starts a piece of work. Gives it, and the point at which it can start.
    pub fn start(&mut self, stream: Stream, issued_ns: u64) -> (WorkId, StreamClock) {
        let work =
            WorkId { stream: stream.number, number: self.last_work(stream.number).number + 1 };
        let mut start = self.mark(stream, issued_ns);
        start.done.advance(work.stream, work.number);
        self.ends.insert(stream.number, start.clone());

        self.end_of_all.done.advance(work.stream, work.number);
        if !stream.is_non_blocking {
            self.end_of_blocking.done.advance(work.stream, work.number);
        }
        self.unawaited.insert(stream.number);
        self.spans.push(TimeSpan::starting(SpanTask::InMemory, stream.number, start.ns));
        (work, start)
    }

    /// Says what the work that was started last is.
    pub fn label(&mut self, task: SpanTask, pc: Pc, bytes: u64) {
        if let Some(span) = self.spans.last_mut() {
            *span = TimeSpan { task, pc: Some(pc), bytes, ..*span };
        }
    }

    /// Lets the work last started in a stream take this long, or longer if its shares are not free.
    pub fn spend(&mut self, stream: Stream, nanoseconds: u64, shares: &[(StreamResource, f64)]) {
        let start = self.ends.get(&stream.number).map_or(0, |end| end.ns);
        let mut end = start + nanoseconds;
        let mut begin = start;
        for &(resource, share) in shares {
            let calendar = &mut self.calendars[resource as usize];
            begin = begin.max(calendar.first_free(start));
            end = end.max(calendar.book(start, nanoseconds, share));
        }

        if let Some(span) = self.spans.last_mut()
            && span.start_ns == span.end_ns
        {
            span.start_ns = begin;
        }
        self.delay(stream, end - start);
    }

    /// Lets the work last started in a stream move bytes between pinned memory and the GPU.
    pub fn cross_bus(&mut self, stream: Stream, bus: &Bus, bytes: u64, is_upload: bool) {
        let (cost, engine) = if is_upload {
            (bus.upload, StreamResource::Upload)
        } else {
            (bus.download, StreamResource::Download)
        };
        if let Some(span) = self.spans.last_mut() {
            span.task = if is_upload { SpanTask::Upload } else { SpanTask::Download };
        }
        let share_of_bus = cost.bytes_per_ns / bus.both_ways_bytes_per_ns;
        self.spend(
            stream,
            cost.nanoseconds(bytes),
            &[(engine, 1.0), (StreamResource::Bus, share_of_bus)],
        );
    }

    /// Lets the work last started in a stream take this much longer, in which it uses nothing.
    pub fn delay(&mut self, stream: Stream, nanoseconds: u64) {
        let end = self.ends.entry(stream.number).or_default();
        end.ns += nanoseconds;
        if let Some(span) = self.spans.last_mut()
            && span.stream == stream.number
        {
            span.end_ns += nanoseconds;
        }
        self.end_of_all.ns = self.end_of_all.ns.max(end.ns);
        if !stream.is_non_blocking {
            self.end_of_blocking.ns = self.end_of_blocking.ns.max(end.ns);
        }
    }

    /// Makes a stream for what a kernel launches.
    pub fn new_for_children(&mut self) -> Stream {
        self.made_for_children += 1;
        Stream { number: FIRST_CHILD_STREAM + self.made_for_children, is_non_blocking: true }
    }

    pub fn forget(&mut self, stream: Stream) {
        self.ends.remove(&stream.number);
    }

    /// Notes that the host has waited for a point, and tells whether that leaves no other work.
    pub fn await_point(&mut self, point: &StreamClock) -> bool {
        self.awaited.merge(point);
        while let Some(&stream) = self.unawaited.first()
            && self.awaited.follows(self.last_work(stream))
        {
            self.unawaited.pop_first();
        }
        self.unawaited.is_empty()
    }

    fn last_work(&self, stream: u32) -> WorkId {
        WorkId { stream, number: self.end_of_all.done.get(stream) }
    }
}

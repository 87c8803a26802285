//! Streams, and waiting for the GPU.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::runtime::CallResult;
use super::{Halt, HostContext, HostResult};
use crate::bus::{FIRST_LAUNCH_NS, LAUNCH_CALL_NS, SMALL_CALL_NS, WAKE_NS};
use crate::device::{Launch, QueuedCommand, Stream, StreamClock};
use crate::error::CudaError;
use crate::event::Event;
use crate::explain;

const NON_BLOCKING: u64 = 1;
/// The handles of `cudaStreamLegacy` and `cudaStreamPerThread`. Those of other streams follow.
const LEGACY: u64 = 1;
const PER_THREAD: u64 = 2;
/// As in CUDA, the host blocks when this much work is queued.
const QUEUE_LENGTH: usize = 1024;
/// The most streams, and the most events, that can exist at once.
pub const MAX_HANDLES: usize = 250_000;
/// The simulator's own work for a launch, counted in host instructions.
const LAUNCH_WORK: u64 = 2_000;

/// The streams that the program has made and not destroyed.
#[derive(Clone, Default)]
pub struct StreamHandles {
    live: FxHashMap<u64, Stream>,
    created: u32,
}

impl StreamHandles {
    pub fn destroy_all(&mut self) {
        self.live.clear();
    }
}

impl HostContext<'_> {
    pub(super) fn stream(&self, handle: u64) -> Result<Stream, CudaError> {
        match handle {
            0 | LEGACY => Ok(Stream::DEFAULT),
            PER_THREAD => Ok(Stream { number: PER_THREAD as u32, is_non_blocking: false }),
            _ => {
                self.host.streams.live.get(&handle).copied().ok_or(CudaError::InvalidResourceHandle)
            }
        }
    }

    pub(super) fn create_stream(&mut self, result: u64, flags: u64) -> CallResult {
        if flags & !NON_BLOCKING != 0 {
            return Err(self.misuse(CudaError::InvalidValue, "these are not the flags of a stream"));
        }
        let handles = &mut self.host.streams;
        if handles.live.len() == MAX_HANDLES {
            return self
                .stop(&|| explain::too_many("streams", MAX_HANDLES, "cudaStreamDestroy"))?;
        }
        handles.created += 1;
        let number = PER_THREAD as u32 + handles.created;
        handles.live.insert(number.into(), Stream { number, is_non_blocking: flags != 0 });
        Ok(self.put(result, &u64::from(number).to_le_bytes())?)
    }

    pub(super) fn destroy_stream(&mut self, handle: u64) -> CallResult {
        self.wait_for_queue_room()?;
        let Some(stream) = self.host.streams.live.remove(&handle) else {
            return Err(self.unknown_handle("stream"));
        };
        self.device.queue.push_back(QueuedCommand::ForgetStream(stream));
        Ok(())
    }

    /// The stream behind a handle that a call is given. A wrong handle is reported.
    pub(super) fn given_stream(&mut self, handle: u64) -> CallResult<Stream> {
        self.stream(handle).map_err(|_| self.unknown_handle("stream"))
    }

    pub(super) fn wait_for_queue_room(&self) -> HostResult {
        if self.device.queue.len() < QUEUE_LENGTH { Ok(()) } else { Err(Halt::Wait) }
    }

    /// Lets a call take this long, and gives the time at which it ends.
    pub(super) fn spend(&mut self, nanoseconds: u64) -> u64 {
        // Another back end measures its launches with all of their overheads.
        if !self.settings.is_external && !self.host.captures.is_replaying {
            self.host.waited_ns += nanoseconds;
        }
        self.host.now_ns()
    }

    pub(super) fn pay_for_launch(&mut self) -> u64 {
        self.spend(LAUNCH_CALL_NS + if self.host.launches == 0 { FIRST_LAUNCH_NS } else { 0 })
    }

    pub(super) fn issue_launch(&mut self, launch: Rc<Launch>) {
        self.host.launches += 1;
        self.host.unsynchronized = true;
        self.extra_work += LAUNCH_WORK;
        self.observer.on(&Event::LaunchQueued(&launch));
        self.device.queue.push_back(QueuedCommand::Launch(launch));
    }

    /// Lets the GPU catch up, so that what follows comes after it in the order of issue.
    pub(super) fn drain(&self) -> HostResult {
        if self.device.is_idle() { Ok(()) } else { Err(Halt::Wait) }
    }

    /// Does as [`Self::drain`], in a call that goes on to wait for a stream.
    pub(super) fn drain_to_await(&self, stream: Stream) -> HostResult {
        let is_awaited = |launch: &Launch| {
            launch.stream == stream || stream == Stream::DEFAULT && !launch.stream.is_non_blocking
        };
        self.drain().map_err(|halt| {
            if self.device.queued_launches().all(is_awaited) { Halt::Synchronize } else { halt }
        })
    }

    /// Lets the GPU get as far as it can, and tells whether it is through. A kernel may be waiting
    /// for the host, so a call that only asks must not insist.
    pub(super) fn poll(&mut self) -> HostResult<bool> {
        let has_polled = std::mem::take(&mut self.host.has_polled);
        if self.device.is_idle() || has_polled {
            return Ok(self.device.is_idle());
        }
        self.host.has_polled = true;
        Err(Halt::Poll)
    }

    pub(super) fn synchronize(&mut self) -> CallResult {
        self.drain().map_err(|_| Halt::Synchronize)?;
        self.spend(SMALL_CALL_NS);
        self.wait_for(&self.device.streams.end_of_all().clone())
    }

    pub(super) fn synchronize_stream(&mut self, stream: Stream) -> CallResult {
        self.drain_to_await(stream)?;
        self.wait_for(&self.device.streams.own_end(stream))
    }

    pub(super) fn query_stream(&mut self, handle: u64) -> CallResult {
        let stream = self.given_stream(handle)?;
        let end = if self.poll()? { Some(self.device.streams.own_end(stream)) } else { None };
        self.answer_query(end)
    }

    /// Tells whether a point has been reached. If it has, that counts as having waited for it.
    pub(super) fn answer_query(&mut self, point: Option<StreamClock>) -> CallResult {
        self.host.waited_ns += SMALL_CALL_NS;
        match point.filter(|point| point.ns <= self.host.now_ns()) {
            Some(point) => self.reach(&point),
            None => Err(CudaError::NotReady.into()),
        }
    }

    pub(super) fn wait_for(&mut self, point: &StreamClock) -> CallResult {
        if point.ns > self.host.now_ns() {
            self.host.wait_until(point.ns);
            self.spend(WAKE_NS);
        }
        self.flush_printed()?;
        self.reach(point)
    }

    /// Notes that the host knows a point to have been reached.
    pub(super) fn reach(&mut self, point: &StreamClock) -> CallResult {
        let is_all = self.device.streams.await_point(point);
        self.host.unsynchronized = !is_all;
        self.observer.on(&Event::Synchronized { awaited: self.device.streams.awaited(), is_all });
        self.host.knows_of_failure = self.device.failure.is_some();
        self.device.failure.map_or(Ok(()), |failure| Err(failure.into()))
    }
}

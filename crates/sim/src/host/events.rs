//! CUDA's events, which mark points in streams.

use rustc_hash::FxHashMap;

use super::HostContext;
use super::runtime::CallResult;
use super::streams::MAX_HANDLES;
use crate::bus::SMALL_CALL_NS;
use crate::device::{QueuedCommand, StreamClock};
use crate::error::CudaError;
use crate::explain;

/// The flags of `cudaEventCreateWithFlags`.
const BLOCKING_SYNC: u64 = 1;
const WITHOUT_TIMING: u64 = 2;

/// The events that the program has made and not destroyed.
#[derive(Clone, Default)]
pub struct EventHandles {
    /// Whether each event keeps time, by its handle.
    live: FxHashMap<u64, bool>,
    created: u64,
}

impl EventHandles {
    pub fn destroy_all(&mut self) {
        self.live.clear();
    }
}

impl HostContext<'_> {
    pub(super) fn create_event(&mut self, result: u64, flags: u64) -> CallResult {
        if flags & !(BLOCKING_SYNC | WITHOUT_TIMING) != 0 {
            return Err(self.misuse(CudaError::InvalidValue, "these are not the flags of an event"));
        }
        let handles = &mut self.host.events;
        if handles.live.len() == MAX_HANDLES {
            return self.stop(&|| explain::too_many("events", MAX_HANDLES, "cudaEventDestroy"))?;
        }
        handles.created += 1;
        let event = handles.created;
        handles.live.insert(event, flags & WITHOUT_TIMING == 0);
        Ok(self.put(result, &event.to_le_bytes())?)
    }

    pub(super) fn destroy_event(&mut self, event: u64) -> CallResult {
        self.wait_for_queue_room()?;
        self.check_event(event)?;
        self.host.events.live.remove(&event);
        self.device.queue.push_back(QueuedCommand::ForgetEvent(event));
        Ok(())
    }

    pub(super) fn record_event(&mut self, event: u64, stream: u64) -> CallResult {
        self.wait_for_queue_room()?;
        self.check_event(event)?;
        let stream = self.given_stream(stream)?;
        let issued_ns = self.spend(SMALL_CALL_NS);
        self.device.queue.push_back(QueuedCommand::RecordEvent { event, stream, issued_ns });
        Ok(())
    }

    pub(super) fn hold_stream_for_event(
        &mut self,
        stream: u64,
        event: u64,
        flags: u64,
    ) -> CallResult {
        if flags != 0 {
            return Err(self.misuse(CudaError::InvalidValue, "its flags must be 0"));
        }
        self.wait_for_queue_room()?;
        self.check_event(event)?;
        let stream = self.given_stream(stream)?;
        self.spend(SMALL_CALL_NS);
        self.device.queue.push_back(QueuedCommand::WaitForEvent { event, stream });
        Ok(())
    }

    pub(super) fn synchronize_event(&mut self, event: u64) -> CallResult {
        self.check_event(event)?;
        match self.device.queue.back() {
            Some(&QueuedCommand::RecordEvent { event: last, stream, .. }) if last == event => {
                self.drain_to_await(stream)?
            }
            _ => self.drain()?,
        }
        self.wait_for(&self.point_of(event))
    }

    pub(super) fn query_event(&mut self, event: u64) -> CallResult {
        self.check_event(event)?;
        self.poll()?;
        let point = (!self.is_queued(event)).then(|| self.point_of(event));
        self.answer_query(point)
    }

    pub(super) fn elapsed_time(&mut self, result: u64, start: u64, end: u64) -> CallResult {
        self.check_event(start)?;
        self.check_event(end)?;
        self.poll()?;

        let mut times = [0; 2];
        for (time, event) in times.iter_mut().zip([start, end]) {
            let is_recorded = self.is_queued(event) || self.device.events.contains_key(&event);
            if !is_recorded {
                let problem = "one of its events was never recorded";
                return Err(self.misuse(CudaError::InvalidResourceHandle, problem));
            }
            // Code that is handed an event has no other way to ask whether it keeps time.
            if !self.host.events.live[&event] {
                return Err(CudaError::InvalidResourceHandle.into());
            }
            *time = if self.is_queued(event) { u64::MAX } else { self.point_of(event).ns };
        }

        self.host.waited_ns += SMALL_CALL_NS;
        let [start, end] = times;
        if start.max(end) > self.host.now_ns() {
            let problem =
                "the GPU has not reached its events yet, so `cudaEventSynchronize` must come first";
            return Err(self.misuse(CudaError::NotReady, problem));
        }
        let elapsed = ((end as f64 - start as f64) / 1e6) as f32;
        let milliseconds = if self.settings.has_steady_clocks { 1.0 } else { elapsed };
        Ok(self.put(result, &milliseconds.to_le_bytes())?)
    }

    fn check_event(&mut self, event: u64) -> CallResult {
        if self.host.events.live.contains_key(&event) {
            Ok(())
        } else {
            Err(self.unknown_handle("event"))
        }
    }

    /// An event that was never recorded counts as reached.
    fn point_of(&self, event: u64) -> StreamClock {
        self.device.events.get(&event).cloned().unwrap_or_default()
    }

    fn is_queued(&self, event: u64) -> bool {
        self.device.queue.iter().any(|command| match command {
            QueuedCommand::RecordEvent { event: queued, .. } => *queued == event,
            _ => false,
        })
    }
}

impl crate::Machine {
    /// The modelled time that the host has got to.
    pub fn host_nanoseconds(&self) -> u64 {
        self.host.now_ns()
    }
}

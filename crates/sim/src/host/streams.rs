//! Waiting for the GPU, streams and events.

use super::runtime::Status;
use super::{Halt, Process, Step};
use crate::device::{Command, Point};
use crate::error::CudaError;
use crate::event::Event;

const NON_BLOCKING: u64 = 1;
const WITHOUT_TIMING: u64 = 2;

impl Process<'_> {
    /// Now, with the work that the host has waited for.
    pub(super) fn now(&self) -> Point {
        let mut now = self.host.awaited.clone();
        now.ns = self.host.now_ns();
        now
    }

    /// Lets the GPU catch up, so that what follows comes after it in the order of issue.
    pub(super) fn drain(&self, will_wait_for_all: bool) -> Step {
        match will_wait_for_all {
            _ if self.device.is_idle() => Ok(()),
            true => Err(Halt::Synchronize),
            false => Err(Halt::Wait),
        }
    }

    pub(super) fn synchronize(&mut self) -> Status {
        self.drain(true)?;
        self.wait_for(&self.device.streams.end_of_all())
    }

    pub(super) fn synchronize_stream(&mut self, handle: u64) -> Status {
        let Ok(stream) = self.stream(handle) else {
            return Ok(Err(CudaError::InvalidResourceHandle));
        };
        self.drain(stream == 0 && !self.device.streams.can_overlap())?;
        self.wait_for(&self.device.streams.end(stream))
    }

    pub(super) fn synchronize_event(&mut self, handle: u64) -> Status {
        let Ok(event) = self.event(handle) else {
            return Ok(Err(CudaError::InvalidResourceHandle));
        };
        let is_last = matches!(self.device.queue.back(), Some(Command::RecordEvent { event: last, stream: 0, .. }) if *last == event);
        self.drain(is_last && !self.device.streams.can_overlap())?;
        self.wait_for(&self.device.events[event].clone().unwrap_or_default())
    }

    fn wait_for(&mut self, point: &Point) -> Status {
        self.host.wait_until(point.ns);
        self.host.awaited.merge(point);
        self.host.unsynchronized =
            !self.host.awaited.follows_all(&self.device.streams.end_of_all());
        self.observer.on(&Event::Synchronized {
            awaited: &self.host.awaited,
            is_all: !self.host.unsynchronized,
        });
        self.flush_printed()?;
        Ok(self.device.failure.map_or(Ok(()), Err))
    }

    pub(super) fn stream(&self, handle: u64) -> Result<usize, CudaError> {
        self.device
            .streams
            .exists(handle)
            .then_some(handle as usize)
            .ok_or(CudaError::InvalidResourceHandle)
    }

    pub(super) fn create_stream(&mut self, result: u64, flags: u64) -> Status {
        match self.device.streams.create(flags & NON_BLOCKING != 0) {
            Some(stream) => self.put(result, &(stream as u64).to_le_bytes()).map(Ok),
            None => Ok(Err(CudaError::MemoryAllocation)),
        }
    }

    pub(super) fn create_event(&mut self, result: u64, flags: u64) -> Status {
        let handle = self.device.events.len() as u64 + 1;
        self.device.events.push(None);
        self.host.untimed_events.extend((flags & WITHOUT_TIMING != 0).then_some(handle));
        self.put(result, &handle.to_le_bytes()).map(Ok)
    }

    fn event(&self, handle: u64) -> Result<usize, CudaError> {
        let exists = (1..=self.device.events.len() as u64).contains(&handle);
        exists.then(|| handle as usize - 1).ok_or(CudaError::InvalidResourceHandle)
    }

    /// Queues the recording of an event, or else a stream's wait for it.
    pub(super) fn queue_event(&mut self, event: u64, stream: u64, records: bool) -> Status {
        self.wait_for_queue_room()?;
        Ok(self.event(event).and_then(|event| {
            let (stream, issued) = (self.stream(stream)?, self.now());
            self.device.queue.push_back(match records {
                true => Command::RecordEvent { event, stream, issued },
                false => Command::WaitForEvent { event, stream },
            });
            Ok(())
        }))
    }

    pub(super) fn elapsed_time(&mut self, result: u64, start: u64, end: u64) -> Status {
        self.drain(false)?;
        let time = |handle| {
            let point = self.device.events[self.event(handle)?]
                .as_ref()
                .filter(|_| !self.host.untimed_events.contains(&handle));
            point.map(|point| point.ns).ok_or(CudaError::InvalidResourceHandle)
        };
        match (time(start), time(end)) {
            (Ok(start), Ok(end))
                if start.max(end) > self.host.now_ns() && self.host.unsynchronized =>
            {
                Ok(Err(CudaError::NotReady))
            }
            (Ok(start), Ok(end)) => self
                .put(result, &(((end as f64 - start as f64) / 1e6) as f32).to_le_bytes())
                .map(Ok),
            (Err(error), _) | (_, Err(error)) => Ok(Err(error)),
        }
    }
}

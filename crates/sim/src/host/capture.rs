//! Stream capture: work is recorded in place of being done, and replayed later.
//!
//! This keeps single operations and what each comes after.
//! `headers/graphs.cuh` makes graphs of them.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use warpscope_lang::intrinsic::{CaptureCall, RuntimeCall};

use super::launch::LaunchRequest;
use super::libc::leading;
use super::runtime::{CallFailure, CallResult};
use super::streams::MAX_HANDLES;
use super::{HostContext, HostResult};
use crate::device::Stream;
use crate::error::CudaError;
use crate::explain;

/// The numbers in `cudaStreamCaptureStatus`.
const NOT_CAPTURING: u64 = 0;
const ACTIVE: u64 = 1;
const INVALIDATED: u64 = 2;

/// What a captured stream was asked to do.
pub enum CapturedWork {
    Launch(LaunchRequest),
    /// A copy or a fill with its arguments, of which the last is the stream.
    Call(RuntimeCall, Vec<u64>),
    /// A call of a host function, which the headers keep.
    HostFunction,
}

/// A node of the graph that a capture builds.
struct CapturedOperation {
    work: CapturedWork,
    /// The stream on which the capture began.
    origin: u64,
    /// The numbers of the operations that this one comes after.
    after: Vec<u32>,
}

/// How far a stream has got in a capture, or had when an event was recorded.
#[derive(Clone)]
struct CaptureFrontier {
    origin: u64,
    last: Vec<u32>,
}

/// The captures that are under way, and all operations that have been captured.
#[derive(Clone, Default)]
pub struct Captures {
    operations: Vec<Rc<CapturedOperation>>,
    streams: FxHashMap<u64, CaptureFrontier>,
    events: FxHashMap<u64, CaptureFrontier>,
    /// The origins of captures in which something forbidden was called.
    spoiled: Vec<u64>,
    /// Whether a graph is being replayed. Its calls take no time of their own.
    pub is_replaying: bool,
}

impl Captures {
    pub fn is_active(&self) -> bool {
        !self.streams.is_empty()
    }

    pub fn has(&self, stream: u64) -> bool {
        self.streams.contains_key(&stream)
    }

    fn status(&self, stream: u64) -> u64 {
        match self.streams.get(&stream) {
            None => NOT_CAPTURING,
            Some(frontier) if self.spoiled.contains(&frontier.origin) => INVALIDATED,
            Some(_) => ACTIVE,
        }
    }

    /// Lets an event stand for how far a stream has got. Tells whether that stream is captured.
    fn record_event(&mut self, event: u64, stream: u64) -> bool {
        let Some(frontier) = self.streams.get(&stream) else {
            self.events.remove(&event);
            return false;
        };
        self.events.insert(event, frontier.clone());
        true
    }

    /// Lets a stream join the capture of an event. Tells whether that event is captured.
    fn wait_for_event(&mut self, stream: u64, event: u64) -> bool {
        let Some(event) = self.events.get(&event) else { return false };
        let joining = CaptureFrontier { origin: event.origin, last: Vec::new() };
        let frontier = self.streams.entry(stream).or_insert(joining);
        frontier.last.retain(|number| !event.last.contains(number));
        frontier.last.extend(&event.last);
        true
    }

    /// Whether the stream of origin has waited for all the work of the others.
    fn is_joined(&self, origin: u64) -> bool {
        let mut awaited = vec![false; self.operations.len()];
        let mut pending = self.streams[&origin].last.clone();
        while let Some(number) = pending.pop() {
            if !std::mem::replace(&mut awaited[number as usize], true) {
                pending.extend(&self.operations[number as usize].after);
            }
        }
        let members = self.streams.values().filter(|stream| stream.origin == origin);
        members.flat_map(|stream| &stream.last).all(|&number| awaited[number as usize])
    }
}

/// Where the asynchronous form of a copy or a fill has its stream.
pub fn stream_argument(call: RuntimeCall) -> Option<usize> {
    match call {
        RuntimeCall::Memset => Some(3),
        RuntimeCall::Memcpy => Some(4),
        RuntimeCall::Memset2D | RuntimeCall::MemcpyToSymbol | RuntimeCall::MemcpyFromSymbol => {
            Some(5)
        }
        RuntimeCall::Memcpy2D => Some(7),
        _ => None,
    }
}

fn waits_for_gpu_or_allocates(call: RuntimeCall) -> bool {
    use RuntimeCall::*;
    matches!(call, Synchronize | Malloc | MallocManaged | MallocHost | Free | FreeHost)
}

impl HostContext<'_> {
    pub(super) fn capture_call(&mut self, call: CaptureCall, arguments: &[u64]) -> CallResult<u64> {
        let captures = &mut self.host.captures;
        let operation = |number: u64| captures.operations.get(number as usize);
        match (call, leading(arguments)) {
            (CaptureCall::Begin, [stream, _]) => self.begin_capture(stream).map(|()| 0),
            (CaptureCall::End, [stream, _]) => self.end_capture(stream).map(|()| 0),
            (CaptureCall::State, [stream, _]) => Ok(captures.status(stream)),
            (CaptureCall::Count, _) => Ok(captures.operations.len() as u64),
            (CaptureCall::Origin, [number, _]) => {
                Ok(operation(number).map_or(0, |operation| operation.origin))
            }
            (CaptureCall::Predecessor, [number, index]) => {
                let before =
                    operation(number).and_then(|operation| operation.after.get(index as usize));
                Ok(before.map_or(u64::MAX, |&before| before.into()))
            }
            (CaptureCall::HostFunction, [stream, _]) => {
                self.record(stream, CapturedWork::HostFunction).map(|()| 0)
            }
            (CaptureCall::SetReplaying, [is_replaying, _]) => {
                Ok(std::mem::replace(&mut captures.is_replaying, is_replaying != 0).into())
            }
            (CaptureCall::Replay, [number, stream]) => match operation(number).cloned() {
                Some(operation) => Ok(self.replay(&operation.work, stream)?),
                None => Ok(0),
            },
        }
    }

    fn begin_capture(&mut self, handle: u64) -> CallResult {
        if self.given_stream(handle)? == Stream::DEFAULT {
            let problem = "the default stream cannot be captured, so create one";
            return Err(self.misuse(CudaError::StreamCaptureUnsupported, problem));
        }
        if self.host.captures.has(handle) {
            let problem = "the stream is already being captured";
            return Err(self.misuse(CudaError::IllegalState, problem));
        }
        self.host
            .captures
            .streams
            .insert(handle, CaptureFrontier { origin: handle, last: Vec::new() });
        Ok(())
    }

    fn end_capture(&mut self, handle: u64) -> CallResult {
        let captures = &mut self.host.captures;
        let Some(stream) = captures.streams.get(&handle) else {
            return Err(self.misuse(CudaError::IllegalState, "the stream is not being captured"));
        };
        if stream.origin != handle {
            let problem = "the capture began in another stream";
            return Err(self.misuse(CudaError::StreamCaptureUnmatched, problem));
        }

        let is_joined = captures.is_joined(handle);
        let is_spoiled = captures.spoiled.contains(&handle);
        captures.streams.retain(|_, stream| stream.origin != handle);
        captures.events.retain(|_, event| event.origin != handle);
        captures.spoiled.retain(|&origin| origin != handle);
        self.extra_work += captures.operations.len() as u64 / 16;

        if is_spoiled {
            return Err(CudaError::StreamCaptureInvalidated.into());
        }
        if !is_joined {
            let problem =
                "another stream has joined the capture, and this one has not waited for it";
            return Err(self.misuse(CudaError::StreamCaptureUnjoined, problem));
        }
        Ok(())
    }

    /// Adds work to a stream that is being captured.
    pub(super) fn record(&mut self, handle: u64, work: CapturedWork) -> CallResult {
        let captures = &mut self.host.captures;
        let number = captures.operations.len();
        let Some(stream) = captures.streams.get_mut(&handle) else { return Ok(()) };
        if captures.spoiled.contains(&stream.origin) {
            return Err(CudaError::StreamCaptureInvalidated.into());
        }
        if number == MAX_HANDLES {
            return self.stop(&explain::too_much_captured)?;
        }
        let after = std::mem::replace(&mut stream.last, vec![number as u32]);
        captures.operations.push(Rc::new(CapturedOperation { work, origin: stream.origin, after }));
        Ok(())
    }

    /// Deals with a call during a capture, and tells whether that is all there is to do.
    pub(super) fn intercept(&mut self, call: RuntimeCall, arguments: &[u64]) -> CallResult<bool> {
        let captures = &mut self.host.captures;
        if let Some(index) = stream_argument(call) {
            let stream = arguments.get(index).copied().unwrap_or(0);
            if !captures.has(stream) {
                return self.check_beside_capture(stream).map(|()| false);
            }
            return self
                .record(stream, CapturedWork::Call(call, arguments.to_vec()))
                .map(|()| true);
        }

        let is_forbidden = match (call, leading(arguments)) {
            (RuntimeCall::EventRecord, [event, stream]) => {
                return Ok(captures.record_event(event, stream));
            }
            (RuntimeCall::StreamWaitEvent, [stream, event]) => {
                return Ok(captures.wait_for_event(stream, event));
            }
            // Memory from a stream is there from the capture on, and stays for every replay.
            (RuntimeCall::FreeAsync, [_, stream]) => return Ok(captures.has(stream)),
            (RuntimeCall::StreamSynchronize | RuntimeCall::StreamQuery, [stream, _]) => {
                captures.has(stream)
            }
            (RuntimeCall::EventSynchronize | RuntimeCall::EventQuery, [event, _]) => {
                captures.events.contains_key(&event)
            }
            _ => waits_for_gpu_or_allocates(call),
        };
        if is_forbidden {
            let problem =
                "a stream is being captured, and its work does not run until the graph is launched";
            return Err(self.spoil_captures(CudaError::StreamCaptureUnsupported, problem));
        }
        Ok(false)
    }

    /// Work in the default stream would have to wait for a blocking stream that is being captured.
    pub(super) fn check_beside_capture(&mut self, handle: u64) -> CallResult {
        let is_blocking =
            |&handle: &u64| self.stream(handle).is_ok_and(|stream| !stream.is_non_blocking);
        if self.host.captures.streams.keys().any(is_blocking)
            && self.stream(handle) == Ok(Stream::DEFAULT)
        {
            let problem = "it uses the default stream while another is being captured";
            return Err(self.spoil_captures(CudaError::StreamCaptureImplicit, problem));
        }
        Ok(())
    }

    fn spoil_captures(&mut self, error: CudaError, problem: &str) -> CallFailure {
        let captures = &mut self.host.captures;
        captures.spoiled = captures.streams.values().map(|stream| stream.origin).collect();
        self.misuse(error, problem)
    }

    /// Does captured work in a stream, and gives CUDA's status.
    fn replay(&mut self, work: &CapturedWork, stream: u64) -> HostResult<u64> {
        match work {
            CapturedWork::Launch(request) => {
                self.wait_for_queue_room()?;
                self.queue_launch(&request.in_stream(stream))
            }
            CapturedWork::Call(call, arguments) => {
                let mut arguments = arguments.clone();
                arguments.pop();
                arguments.push(stream);
                self.runtime(*call, &arguments)
            }
            CapturedWork::HostFunction => Ok(0),
        }
    }
}

//! Stream capture: work is recorded in place of being done, and replayed later.
//!
//! This keeps single operations and what each comes after. `headers/graphs.cuh` makes graphs of them.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use warpscope_lang::intrinsic::{CaptureCall, Runtime};

use super::launch::LaunchRequest;
use super::runtime::{Failure, Status};
use super::streams::MAX_HANDLES;
use super::{Process, Step};
use crate::device::Stream;
use crate::error::CudaError;
use crate::explain;

/// The numbers in `cudaStreamCaptureStatus`.
const NOT_CAPTURING: u64 = 0;
const ACTIVE: u64 = 1;
const INVALIDATED: u64 = 2;

pub enum Work {
    Launch(LaunchRequest),
    /// A copy or a fill with its arguments, of which the last is the stream.
    Call(Runtime, Vec<u64>),
    /// The headers keep the function.
    HostFunction,
}

struct Operation {
    work: Work,
    /// The stream on which its capture began.
    origin: u64,
    after: Vec<u32>,
}

/// How far a stream has got in a capture, or had when an event was recorded.
#[derive(Clone)]
struct Frontier {
    origin: u64,
    last: Vec<u32>,
}

#[derive(Clone, Default)]
pub struct Captures {
    operations: Vec<Rc<Operation>>,
    streams: FxHashMap<u64, Frontier>,
    events: FxHashMap<u64, Frontier>,
    /// The origins of captures in which something forbidden was called.
    spoiled: Vec<u64>,
    /// The calls of a replay take no time of their own.
    pub is_replaying: bool,
}

impl Captures {
    pub fn is_active(&self) -> bool {
        !self.streams.is_empty()
    }

    pub fn has(&self, stream: u64) -> bool {
        self.streams.contains_key(&stream)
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
fn stream_argument(call: Runtime) -> Option<usize> {
    match call {
        Runtime::Memset => Some(3),
        Runtime::Memcpy => Some(4),
        Runtime::Memset2D | Runtime::MemcpyToSymbol | Runtime::MemcpyFromSymbol => Some(5),
        Runtime::Memcpy2D => Some(7),
        _ => None,
    }
}

impl Process<'_> {
    pub(super) fn capture_call(&mut self, call: CaptureCall, a: u64, b: u64) -> Status<u64> {
        let captures = &mut self.host.captures;
        let operation = captures.operations.get(a as usize).cloned();
        Ok(match call {
            CaptureCall::Begin => self.begin_capture(a).map(|()| 0)?,
            CaptureCall::End => self.end_capture(a).map(|()| 0)?,
            CaptureCall::State => match captures.streams.get(&a) {
                None => NOT_CAPTURING,
                Some(stream) if captures.spoiled.contains(&stream.origin) => INVALIDATED,
                Some(_) => ACTIVE,
            },
            CaptureCall::Count => captures.operations.len() as u64,
            CaptureCall::Origin => operation.map_or(0, |operation| operation.origin),
            CaptureCall::Predecessor => {
                let before =
                    operation.and_then(|operation| operation.after.get(b as usize).copied());
                before.map_or(u64::MAX, u64::from)
            }
            CaptureCall::HostFunction => self.record(a, Work::HostFunction).map(|()| 0)?,
            CaptureCall::SetReplaying => {
                std::mem::replace(&mut captures.is_replaying, a != 0).into()
            }
            CaptureCall::Replay => match operation {
                Some(operation) => self.replay(&operation.work, b)?,
                None => 0,
            },
        })
    }

    fn begin_capture(&mut self, handle: u64) -> Status {
        if self.given_stream(handle)? == Stream::DEFAULT {
            let problem = "the default stream cannot be captured, so create one";
            return Err(self.misuse(CudaError::StreamCaptureUnsupported, problem));
        }
        if self.host.captures.has(handle) {
            return Err(
                self.misuse(CudaError::IllegalState, "the stream is already being captured")
            );
        }
        self.host.captures.streams.insert(handle, Frontier { origin: handle, last: Vec::new() });
        Ok(())
    }

    fn end_capture(&mut self, handle: u64) -> Status {
        let captures = &mut self.host.captures;
        match captures.streams.get(&handle) {
            None => {
                return Err(
                    self.misuse(CudaError::IllegalState, "the stream is not being captured")
                );
            }
            Some(stream) if stream.origin != handle => {
                let problem = "the capture began in another stream";
                return Err(self.misuse(CudaError::StreamCaptureUnmatched, problem));
            }
            Some(_) => {}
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
    pub(super) fn record(&mut self, handle: u64, work: Work) -> Status {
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
        captures.operations.push(Rc::new(Operation { work, origin: stream.origin, after }));
        Ok(())
    }

    /// Deals with a call during a capture, and tells whether that is all there is to do.
    pub(super) fn intercept(&mut self, call: Runtime, arguments: &[u64]) -> Status<bool> {
        let [a, b] = [0, 1].map(|index| arguments.get(index).copied().unwrap_or(0));
        let captures = &mut self.host.captures;
        if let Some(index) = stream_argument(call) {
            let stream = arguments.get(index).copied().unwrap_or(0);
            if !captures.has(stream) {
                return self.check_beside_capture(stream).map(|()| false);
            }
            return self.record(stream, Work::Call(call, arguments.to_vec())).map(|()| true);
        }
        let is_forbidden = match call {
            Runtime::EventRecord => {
                let Some(stream) = captures.streams.get(&b) else {
                    captures.events.remove(&a);
                    return Ok(false);
                };
                captures.events.insert(a, stream.clone());
                return Ok(true);
            }
            Runtime::StreamWaitEvent => {
                let Some(event) = captures.events.get(&b) else { return Ok(false) };
                let joining = Frontier { origin: event.origin, last: Vec::new() };
                let stream = captures.streams.entry(a).or_insert(joining);
                stream.last.retain(|number| !event.last.contains(number));
                stream.last.extend(&event.last);
                return Ok(true);
            }
            // Memory from a stream is there from the capture on, and stays for every replay.
            Runtime::FreeAsync => return Ok(captures.has(b)),
            Runtime::StreamSynchronize | Runtime::StreamQuery => captures.has(a),
            Runtime::EventSynchronize | Runtime::EventQuery => captures.events.contains_key(&a),
            Runtime::Synchronize
            | Runtime::Malloc
            | Runtime::MallocManaged
            | Runtime::MallocHost
            | Runtime::Free
            | Runtime::FreeHost => true,
            _ => false,
        };
        if is_forbidden {
            let problem =
                "a stream is being captured, and its work does not run until the graph is launched";
            return Err(self.spoil_captures(CudaError::StreamCaptureUnsupported, problem));
        }
        Ok(false)
    }

    /// Work in the default stream would have to wait for a blocking stream that is being captured.
    pub(super) fn check_beside_capture(&mut self, handle: u64) -> Status {
        let is_blocking = |&handle: &u64| self.stream(handle).is_ok_and(|it| !it.is_non_blocking);
        if self.host.captures.streams.keys().any(is_blocking)
            && self.stream(handle) == Ok(Stream::DEFAULT)
        {
            let problem = "it uses the default stream while another is being captured";
            return Err(self.spoil_captures(CudaError::StreamCaptureImplicit, problem));
        }
        Ok(())
    }

    fn spoil_captures(&mut self, error: CudaError, problem: &str) -> Failure {
        let captures = &mut self.host.captures;
        captures.spoiled = captures.streams.values().map(|stream| stream.origin).collect();
        self.misuse(error, problem)
    }

    /// Gives CUDA's status.
    fn replay(&mut self, work: &Work, stream: u64) -> Step<u64> {
        match work {
            Work::Launch(request) => {
                self.wait_for_queue_room()?;
                self.queue_launch(&request.in_stream(stream))
            }
            Work::Call(call, arguments) => {
                let mut arguments = arguments.clone();
                arguments.pop();
                arguments.push(stream);
                self.runtime(*call, &arguments)
            }
            Work::HostFunction => Ok(0),
        }
    }
}

//! The runtime's copies and fills: what they check, whether the host waits, and how long they take.

use super::Process;
use super::runtime::Status;
use crate::bus::{self, Bus, COPY_CALL_NS, DELIVERY_NS, STAGING_BYTES, STAGING_IN, STAGING_OUT};
use crate::device::{Resource, Stream};
use crate::error::CudaError;
use crate::event::Event;
use crate::finding::{self, Explanation};
use crate::memory::{Home, Kind, Pointer, Problem};
use crate::span::Task;

const HOST_TO_HOST: u64 = 0;
const HOST_TO_DEVICE: u64 = 1;
const DEVICE_TO_HOST: u64 = 2;
const DEVICE_TO_DEVICE: u64 = 3;
const DEFAULT_DIRECTION: u64 = 4;
/// The simulator's own work for a copy and for each of its rows, counted in host instructions.
const COPY_WORK: u64 = 300;
const ROW_WORK: u64 = 100;

/// Rows of `width` bytes, which start `pitch` bytes apart.
#[derive(Clone, Copy)]
pub struct Rectangle {
    pub start: Pointer,
    pub pitch: u64,
    pub width: u64,
    pub height: u64,
}

impl Rectangle {
    pub fn line(start: Pointer, bytes: u64) -> Self {
        Self { start, pitch: bytes, width: bytes, height: 1 }
    }

    fn bytes(self) -> u64 {
        self.width.saturating_mul(self.height)
    }

    /// From its first byte to its last.
    fn extent(self) -> u64 {
        self.pitch.saturating_mul(self.height - 1).saturating_add(self.width)
    }

    fn rows(self) -> impl Iterator<Item = Pointer> {
        (0..self.height).map(move |row| self.start.plus((row * self.pitch) as i64))
    }
}

pub struct Transfer {
    pub to: Rectangle,
    pub from: Rectangle,
    /// A `cudaMemcpyKind`.
    pub direction: u64,
    /// Only an asynchronous copy has one.
    pub stream: Option<u64>,
}

/// The kinds of memory that a copy tells apart.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Pageable,
    Pinned,
    Managed,
    Device,
}

impl Side {
    fn is_host(self) -> bool {
        matches!(self, Self::Pageable | Self::Pinned)
    }
}

impl Process<'_> {
    pub(super) fn copy_symbol(&mut self, transfer: Transfer, is_to_symbol: bool) -> Status {
        let crossing = if is_to_symbol { HOST_TO_DEVICE } else { DEVICE_TO_HOST };
        if ![crossing, DEVICE_TO_DEVICE, DEFAULT_DIRECTION].contains(&transfer.direction) {
            let problem = "a symbol is on the GPU, and the direction says otherwise";
            return Err(self.misuse(CudaError::InvalidMemcpyDirection, problem));
        }
        self.cuda_copy(transfer)
    }

    pub(super) fn cuda_copy(&mut self, transfer: Transfer) -> Status {
        let Transfer { to, from, direction, .. } = transfer;
        let stream = self.given_stream(transfer.stream.unwrap_or(0))?;
        if to.bytes() == 0 {
            return Ok(());
        }
        if !(HOST_TO_HOST..=DEFAULT_DIRECTION).contains(&direction) {
            return Err(self.misuse(CudaError::InvalidMemcpyDirection, "that is no direction"));
        }
        if to.width > to.pitch.min(from.pitch) {
            let error =
                if to.height > 1 { CudaError::InvalidPitchValue } else { CudaError::InvalidValue };
            return Err(self.misuse(error, "its width is more than a pitch"));
        }
        self.check_range(to, true, matches!(direction, HOST_TO_DEVICE | DEVICE_TO_DEVICE))?;
        self.check_range(from, false, matches!(direction, DEVICE_TO_HOST | DEVICE_TO_DEVICE))?;

        let sides = [to, from].map(|rectangle| self.side(rectangle.start));
        let waits = match sides {
            [Side::Device, Side::Device] => false,
            _ if transfer.stream.is_none() => true,
            // These block, whatever they are called.
            [to, from] => to == Side::Pageable || to.is_host() && from.is_host(),
        };
        if waits {
            self.drain_to_await(stream)?
        } else {
            self.drain()?
        }
        let has_finished = self.device.streams.own_end(stream).ns <= self.host.now_ns();
        if transfer.stream.is_none() && has_finished {
            self.flush_printed()?;
        }
        if self.device.failure.is_none() {
            for (to_row, from_row) in to.rows().zip(from.rows()) {
                self.copy(to_row, from_row, to.width);
            }
        }
        self.start_transfer(stream, &[(to, true), (from, false)], waits);
        self.time_copy(stream, to, from);
        match sides {
            _ if !waits => Ok(()),
            [Side::Device, Side::Pageable] => self.return_once_staged(stream, to.bytes()),
            _ => self.synchronize_stream(stream),
        }
    }

    /// A copy from pageable memory waits for the work before it, but not for its own last buffer.
    fn return_once_staged(&mut self, stream: Stream, bytes: u64) -> Status {
        let end = self.device.streams.own_end(stream);
        let on_bus = Bus::of(&self.settings.gpu).upload.nanoseconds(bytes.min(STAGING_BYTES));
        self.host.wait_until(end.ns - on_bus - DELIVERY_NS);
        self.flush_printed()?;
        self.reach(&end)
    }

    pub(super) fn cuda_fill(&mut self, to: Rectangle, byte: u8, stream: Option<u64>) -> Status {
        let is_asynchronous = stream.is_some();
        let stream = self.given_stream(stream.unwrap_or(0))?;
        if to.bytes() == 0 {
            return Ok(());
        }
        if to.height > 1 && to.width > to.pitch {
            return Err(self.misuse(CudaError::InvalidValue, "its width is more than its pitch"));
        }
        self.check_range(to, true, true)?;

        // CUDA waits for the fill of memory that the host can use too.
        let waits = !is_asynchronous && self.is_common(to.start);
        if waits {
            self.drain_to_await(stream)?
        } else {
            self.drain()?
        }
        for row in to.rows() {
            self.buffer(row).fill(row.offset() as u32, to.width as u32, byte);
        }
        self.extra_work += to.bytes() / 64;
        self.start_transfer(stream, &[(to, true)], waits);
        if self.side(to.start) == Side::Pinned {
            self.device.streams.cross_bus(stream, &Bus::of(&self.settings.gpu), to.bytes(), false);
        } else {
            self.buffer(to.start).move_range(
                to.start.offset() as u32,
                to.extent() as u32,
                Home::Gpu,
            );
            self.use_gpu_memory(stream, to.bytes());
        }
        if waits { self.synchronize_stream(stream) } else { Ok(()) }
    }

    fn side(&self, pointer: Pointer) -> Side {
        match self.heap.object(pointer).map(|object| object.kind) {
            None | Some(Kind::Host | Kind::Literal | Kind::HostLiteral) => Side::Pageable,
            Some(Kind::Pinned) => Side::Pinned,
            Some(Kind::Managed) => Side::Managed,
            Some(Kind::Device | Kind::Constant) => Side::Device,
        }
    }

    fn check_range(&mut self, range: Rectangle, writes: bool, must_be_on_device: bool) -> Status {
        let (start, bytes) = (range.start, range.extent());
        let is_pageable = self.side(start) == Side::Pageable;
        let checked = match self.heap.object(start).filter(|_| !is_pageable) {
            Some(object) => object.check_range(start, bytes),
            None => self.view().range(start, bytes, 0, writes).map(drop),
        };
        checked.map_err(|problem: Problem| self.refuse(start, problem, bytes, writes))?;
        if self.heap.object(start).is_some_and(|object| object.is_from_kernel) {
            let problem = "the runtime cannot reach memory from a kernel's `malloc`";
            return Err(self.misuse(CudaError::InvalidValue, problem));
        }
        if must_be_on_device && is_pageable {
            self.fault(finding::Kind::BadPointer, &|| {
                let role = if writes { "destination" } else { "source" };
                let message = format!("The {role} of this call should be GPU memory, but it is host memory. CUDA returns an error and does nothing.");
                Explanation::new(message, "The destination comes first. Check the order of the pointers, and the direction.")
            });
            return Err(CudaError::InvalidValue.into());
        }
        Ok(())
    }

    /// Puts a copy or a fill in a stream. With each range goes whether it is written.
    pub(super) fn start_transfer(
        &mut self,
        stream: Stream,
        ranges: &[(Rectangle, bool)],
        is_awaited: bool,
    ) {
        let (issued_ns, pc) = (self.spend(COPY_CALL_NS), self.pc());
        let (work, start) = &self.device.streams.start(stream, issued_ns);
        let bytes = ranges.first().map_or(0, |(range, _)| range.bytes());
        self.device.streams.label(Task::InMemory, pc, bytes);
        self.host.unsynchronized |= !is_awaited;
        self.extra_work += COPY_WORK;
        for &(range, writes) in ranges {
            self.extra_work += ROW_WORK * range.height;
            if self.side(range.start) == Side::Pageable {
                continue;
            }
            for pointer in range.rows() {
                self.observer.on(&Event::Copied {
                    pc,
                    pointer,
                    bytes: range.width,
                    writes,
                    work: *work,
                    start,
                    is_awaited,
                    heap: self.heap,
                });
            }
        }
    }

    /// Books the time of the copy that was started last.
    fn time_copy(&mut self, stream: Stream, to: Rectangle, from: Rectangle) {
        let (bus, bytes) = (Bus::of(&self.settings.gpu), to.bytes());
        let last_stage = bytes.min(STAGING_BYTES);
        match [self.settle(to, from), self.settle(from, to)] {
            [Side::Device | Side::Managed, Side::Device | Side::Managed] => {
                self.use_gpu_memory(stream, 2 * bytes)
            }
            [Side::Device | Side::Managed, Side::Pinned] => {
                self.device.streams.cross_bus(stream, &bus, bytes, true)
            }
            [Side::Pinned, Side::Device | Side::Managed] => {
                self.device.streams.cross_bus(stream, &bus, bytes, false)
            }
            // The bus keeps up with the staging, so only one buffer's way over it adds to that.
            [Side::Device | Side::Managed, Side::Pageable] => {
                self.device.streams.delay(stream, STAGING_IN.nanoseconds(bytes));
                if bytes > STAGING_BYTES {
                    self.host.wait_until(self.device.streams.own_end(stream).ns);
                } else {
                    self.host.waited_ns += STAGING_IN.nanoseconds(bytes);
                }
                self.device.streams.cross_bus(stream, &bus, last_stage, true);
            }
            [Side::Pageable, Side::Device | Side::Managed] => {
                self.device.streams.cross_bus(stream, &bus, last_stage, false);
                self.device.streams.delay(stream, STAGING_OUT.nanoseconds(bytes));
            }
            [Side::Pageable | Side::Pinned, Side::Pageable | Side::Pinned] => {
                self.device.streams.delay(stream, STAGING_OUT.nanoseconds(bytes))
            }
        }
    }

    /// The side that a copy finds a range on. Managed pages stay where they are, and those that are
    /// nowhere yet go to the side of the copy's other end.
    fn settle(&mut self, range: Rectangle, other: Rectangle) -> Side {
        let side = self.side(range.start);
        if side != Side::Managed {
            return side;
        }
        let first_home = if self.side(other.start).is_host() { Home::Host } else { Home::Gpu };
        let (buffer, offset) = (self.buffer(range.start), range.start.offset() as u32);
        if buffer.home(offset) == Some(Home::Nowhere) {
            buffer.move_range(offset, range.extent() as u32, first_home);
        }
        if buffer.home(offset) == Some(Home::Host) { Side::Pinned } else { Side::Device }
    }

    fn use_gpu_memory(&mut self, stream: Stream, bytes: u64) {
        let nanoseconds = bus::time_in_memory(&self.settings.gpu, bytes);
        self.device.streams.spend(stream, nanoseconds, &[(Resource::Compute, 1.0)]);
    }
}

//! The runtime's copies and fills: what they check, whether the host waits, and how long they take.

use super::HostContext;
use super::runtime::CallResult;
use crate::bus::{self, Bus, COPY_CALL_NS, DELIVERY_NS, STAGING_BYTES, STAGING_IN, STAGING_OUT};
use crate::device::{Stream, StreamResource};
use crate::error::CudaError;
use crate::event::Event;
use crate::finding::{self, Explanation};
use crate::memory::{MemoryKind, PageHome, Pointer, PointerProblem};
use crate::span::SpanTask;

/// The numbers in `cudaMemcpyKind`.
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

    /// The distance from the rectangle's first byte to the end of its last.
    fn extent(self) -> u64 {
        self.pitch.saturating_mul(self.height - 1).saturating_add(self.width)
    }

    fn rows(self) -> impl Iterator<Item = Pointer> {
        (0..self.height).map(move |row| self.start.plus((row * self.pitch) as i64))
    }
}

/// A copy as the program asks for it.
pub struct CopyRequest {
    pub to: Rectangle,
    pub from: Rectangle,
    /// A `cudaMemcpyKind`.
    pub direction: u64,
    /// The handle of the stream, which only an asynchronous copy has.
    pub stream: Option<u64>,
}

/// The kinds of memory that a copy tells apart.
#[derive(Clone, Copy, PartialEq, Eq)]
enum CopySide {
    Pageable,
    Pinned,
    Managed,
    Device,
}

impl CopySide {
    fn is_host(self) -> bool {
        matches!(self, Self::Pageable | Self::Pinned)
    }
}

impl HostContext<'_> {
    pub(super) fn copy_symbol(&mut self, request: CopyRequest, is_to_symbol: bool) -> CallResult {
        let crossing = if is_to_symbol { HOST_TO_DEVICE } else { DEVICE_TO_HOST };
        if ![crossing, DEVICE_TO_DEVICE, DEFAULT_DIRECTION].contains(&request.direction) {
            let problem = "a symbol is on the GPU, and the direction says otherwise";
            return Err(self.misuse(CudaError::InvalidMemcpyDirection, problem));
        }
        self.cuda_copy(request)
    }

    pub(super) fn cuda_copy(&mut self, request: CopyRequest) -> CallResult {
        let CopyRequest { to, from, direction, .. } = request;
        let stream = self.given_stream(request.stream.unwrap_or(0))?;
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
            [CopySide::Device, CopySide::Device] => false,
            _ if request.stream.is_none() => true,
            // These copies block the host even if they are asynchronous by name.
            [to, from] => to == CopySide::Pageable || to.is_host() && from.is_host(),
        };
        if waits {
            self.drain_to_await(stream)?
        } else {
            self.drain()?
        }

        let has_finished = self.device.streams.own_end(stream).ns <= self.host.now_ns();
        if request.stream.is_none() && has_finished {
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
            [CopySide::Device, CopySide::Pageable] => self.return_once_staged(stream, to.bytes()),
            _ => self.synchronize_stream(stream),
        }
    }

    /// A copy from pageable memory waits for the work before it, but not for its own last buffer.
    fn return_once_staged(&mut self, stream: Stream, bytes: u64) -> CallResult {
        let end = self.device.streams.own_end(stream);
        let on_bus = Bus::of(&self.settings.gpu).upload.nanoseconds(bytes.min(STAGING_BYTES));
        self.host.wait_until(end.ns - on_bus - DELIVERY_NS);
        self.flush_printed()?;
        self.reach(&end)
    }

    pub(super) fn cuda_fill(&mut self, to: Rectangle, byte: u8, stream: Option<u64>) -> CallResult {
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
        if self.side(to.start) == CopySide::Pinned {
            self.device.streams.cross_bus(stream, &Bus::of(&self.settings.gpu), to.bytes(), false);
        } else {
            let offset = to.start.offset() as u32;
            self.buffer(to.start).move_range(offset, to.extent() as u32, PageHome::Gpu);
            self.use_gpu_memory(stream, to.bytes());
        }
        if waits { self.synchronize_stream(stream) } else { Ok(()) }
    }

    fn side(&self, pointer: Pointer) -> CopySide {
        match self.heap.object(pointer).map(|object| object.kind) {
            None | Some(MemoryKind::Host | MemoryKind::Literal | MemoryKind::HostLiteral) => {
                CopySide::Pageable
            }
            Some(MemoryKind::Pinned) => CopySide::Pinned,
            Some(MemoryKind::Managed) => CopySide::Managed,
            Some(MemoryKind::Device | MemoryKind::Constant) => CopySide::Device,
        }
    }

    fn check_range(
        &mut self,
        range: Rectangle,
        writes: bool,
        must_be_on_device: bool,
    ) -> CallResult {
        let start = range.start;
        let bytes = range.extent();
        let is_pageable = self.side(start) == CopySide::Pageable;
        let checked = match self.heap.object(start).filter(|_| !is_pageable) {
            Some(object) => object.check_range(start, bytes),
            None => self.view().range(start, bytes, 0, writes).map(drop),
        };
        checked.map_err(|problem: PointerProblem| self.refuse(start, problem, bytes, writes))?;

        if self.heap.object(start).is_some_and(|object| object.is_from_kernel) {
            let problem = "the runtime cannot reach memory from a kernel's `malloc`";
            return Err(self.misuse(CudaError::InvalidValue, problem));
        }
        if must_be_on_device && is_pageable {
            self.fault(finding::FindingKind::BadPointer, &|| {
                let role = if writes { "destination" } else { "source" };
                let message = format!(
                    "The {role} of this call should be GPU memory, but it is host memory. CUDA \
                     returns an error and does nothing."
                );
                let hint = "The destination comes first. Check the order of the pointers, and the \
                    direction.";
                Explanation::new(message, hint)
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
        let issued_ns = self.spend(COPY_CALL_NS);
        let pc = self.pc();
        let (work, start) = &self.device.streams.start(stream, issued_ns);
        let bytes = ranges.first().map_or(0, |(range, _)| range.bytes());
        self.device.streams.label(SpanTask::InMemory, pc, bytes);
        self.host.unsynchronized |= !is_awaited;
        self.extra_work += COPY_WORK;

        for &(range, writes) in ranges {
            self.extra_work += ROW_WORK * range.height;
            if self.side(range.start) == CopySide::Pageable {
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
        use CopySide::{Device, Managed, Pageable, Pinned};
        let bus = Bus::of(&self.settings.gpu);
        let bytes = to.bytes();
        let last_stage = bytes.min(STAGING_BYTES);
        let destination = self.settle(to, from);
        let source = self.settle(from, to);

        let streams = &mut self.device.streams;
        match (destination, source) {
            (Device | Managed, Device | Managed) => self.use_gpu_memory(stream, 2 * bytes),
            (Device | Managed, Pinned) => streams.cross_bus(stream, &bus, bytes, true),
            (Pinned, Device | Managed) => streams.cross_bus(stream, &bus, bytes, false),
            // The bus keeps up with the staging, so only one buffer's way over it adds to that.
            (Device | Managed, Pageable) => {
                streams.delay(stream, STAGING_IN.nanoseconds(bytes));
                if bytes > STAGING_BYTES {
                    self.host.wait_until(streams.own_end(stream).ns);
                } else {
                    self.host.waited_ns += STAGING_IN.nanoseconds(bytes);
                }
                streams.cross_bus(stream, &bus, last_stage, true);
            }
            (Pageable, Device | Managed) => {
                streams.cross_bus(stream, &bus, last_stage, false);
                streams.delay(stream, STAGING_OUT.nanoseconds(bytes));
            }
            (Pageable | Pinned, Pageable | Pinned) => {
                streams.delay(stream, STAGING_OUT.nanoseconds(bytes))
            }
        }
    }

    /// The side that a copy finds a range on. Managed pages stay where they are, and those that are
    /// nowhere yet go to the side of the copy's other end.
    fn settle(&mut self, range: Rectangle, other: Rectangle) -> CopySide {
        let side = self.side(range.start);
        if side != CopySide::Managed {
            return side;
        }
        let first_home =
            if self.side(other.start).is_host() { PageHome::Host } else { PageHome::Gpu };
        let buffer = self.buffer(range.start);
        let offset = range.start.offset() as u32;
        if buffer.home(offset) == Some(PageHome::Nowhere) {
            buffer.move_range(offset, range.extent() as u32, first_home);
        }
        if buffer.home(offset) == Some(PageHome::Host) {
            CopySide::Pinned
        } else {
            CopySide::Device
        }
    }

    fn use_gpu_memory(&mut self, stream: Stream, bytes: u64) {
        let nanoseconds = bus::time_in_memory(&self.settings.gpu, bytes);
        self.device.streams.spend(stream, nanoseconds, &[(StreamResource::Compute, 1.0)]);
    }
}

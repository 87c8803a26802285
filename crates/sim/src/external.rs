//! Launches that another back end runs. With [`Settings::is_external`](crate::Settings), the
//! machine pauses at each of them, and goes on once it has the result.

use std::rc::Rc;

use crate::Machine;
use crate::check::Checkers;
use crate::code::Processor;
use crate::device::{Launch, LaunchCost};
use crate::format::PrintfFormat;
use crate::memory::{Heap, Pointer, ReachableMemory, Stack};

impl Machine {
    pub fn heap(&self) -> &Heap {
        &self.heap
    }

    pub fn heap_mut(&mut self) -> &mut Heap {
        &mut self.heap
    }

    /// Whether another launch follows before the host runs again.
    pub fn has_queued_launch(&self) -> bool {
        self.device.queued_launches().next().is_some()
    }

    /// The launch that the machine has paused at. [`Self::finish_launch`] must follow.
    pub fn take_launch(&mut self) -> Option<Rc<Launch>> {
        self.device.external.take()
    }

    pub fn finish_launch(&mut self, launch: &Launch, printed: &[u8], nanoseconds: u64) {
        self.device.place_launch(launch, true);
        self.device.complete_launch(launch, LaunchCost { nanoseconds, share: 1.0 }, &mut self.heap);
        self.device.printed.text.extend(printed);
    }

    /// The launches that the host makes, as far as it gets in a moment without running them.
    pub fn first_launches(mut self) -> Vec<Rc<Launch>> {
        const MAX_WORK: u64 = 200_000_000;
        let mut launches = Vec::new();
        let mut checkers = Checkers::new(&self);
        while !self.is_over() && self.work < MAX_WORK {
            self.run(MAX_WORK, &mut checkers);
            launches.extend(self.take_launch());
        }
        launches
    }

    /// The text of a device `printf`, unless one of its strings cannot be read.
    pub fn format(&mut self, arguments: &[u64]) -> Option<Vec<u8>> {
        let stack = &mut Stack::default();
        let mut view = ReachableMemory {
            processor: Processor::Device,
            heap: &mut self.heap,
            stack,
            shared: &mut [],
        };
        let mut read_text = |start, most| view.text(start, most, 0).map(|text| text.bytes);
        let (&format, values) = arguments.split_first()?;
        let format = read_text(Pointer(format), usize::MAX).ok()?;
        PrintfFormat::new(&format).write(values, read_text).ok()
    }
}

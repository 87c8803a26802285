//! The words of a race between the host, a launch and a copy.

use super::uses::{Actor, Use};
use crate::check::Findings;
use crate::code::Code;
use crate::event::{AccessKind, Fault};
use crate::explain::{capitalized, element};
use crate::finding::{Explanation, Kind};
use crate::memory::{Description, Heap, Pointer};

impl Use {
    /// What a library's kernel does is put down to the call that launched it.
    fn at_users_place(self, code: &Code) -> Self {
        match self.actor {
            Actor::Kernel(_, _, launch) if code.span(self.pc).is_builtin() => {
                Self { pc: launch, ..self }
            }
            _ => self,
        }
    }

    fn describe(&self) -> String {
        let who = match self.actor {
            Actor::Host(_) => "the host",
            Actor::Kernel(..) => "a kernel",
            Actor::Copy(_) => "a call in a stream",
        };
        format!("{who} {}", if self.kind == AccessKind::Read { "reads" } else { "writes" })
    }
}

#[cold]
pub fn report(code: &Code, pointer: Pointer, uses: [Use; 2], heap: &Heap, findings: &mut Findings) {
    let [old, new] = uses.map(|used| used.at_users_place(code));
    let [first, second] = if let Actor::Host(_) = old.actor { [old, new] } else { [new, old] };
    let launch_of =
        |used: Use| if let Actor::Kernel(_, _, launch) = used.actor { Some(launch) } else { None };
    let by_kernel = launch_of(first).filter(|&launch| launch >= code.first_device_pc);
    let issued = by_kernel.or(launch_of(second)).unwrap_or(second.pc);
    let explain = &|| {
        let object = Description::of(code, heap, &[], pointer.base());
        let target =
            object.map_or("memory".into(), |it| element(code, first.pc, &it, pointer.offset()));
        let (why, hint) = match (first.actor, second.actor) {
            (Actor::Host(_), Actor::Kernel(..)) => (
                format!(
                    "the launch at {} returns at once, and the host has not waited for it",
                    code.place(issued)
                ),
                "Call `cudaDeviceSynchronize()` before the host uses the memory.",
            ),
            (Actor::Host(_), _) => (
                "an asynchronous copy or fill returns at once, and the host has not waited for it"
                    .into(),
                "Synchronise with its stream before the host uses the memory.",
            ),
            _ if issued >= code.first_device_pc => (
                format!(
                    "the launch at {} returns at once, and its kernel may run beside its parent and beside the children of other blocks and streams",
                    code.place(issued)
                ),
                "Give each child its own part of the memory. A parent cannot wait for a child, so use the results in a kernel launched in `cudaStreamTailLaunch`.",
            ),
            _ => (
                "they are in different streams".into(),
                "Put them in one stream, or make one wait with `cudaEventRecord` and `cudaStreamWaitEvent`.",
            ),
        };
        let (one, other) = (first.describe(), second.describe());
        let message = format!(
            "{} {target} at {}, and {other} it at {}. Nothing orders the two: {why}.",
            capitalized(&one),
            code.place(first.pc),
            code.place(second.pc),
        );
        Explanation::new(message, hint).labelled([one, other, "does not wait".into()])
    };
    let places = &[first.pc, second.pc, issued][..if issued == second.pc { 2 } else { 3 }];
    findings.add(&Fault {
        kind: Kind::Race,
        places,
        moment: new.moment.or(old.moment),
        count: 1,
        reach: 0,
        explain,
    });
}

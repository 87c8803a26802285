//! The words of a race between the host, a launch and a copy.

use super::uses::{Actor, MemoryUse};
use crate::check::Findings;
use crate::code::{Code, Pc};
use crate::event::{AccessKind, Fault};
use crate::explain::{capitalized, element};
use crate::finding::{Explanation, FindingKind};
use crate::memory::{Heap, ObjectDescription, Pointer};

impl MemoryUse {
    /// What a library's kernel does is put down to the call that launched it.
    fn at_users_place(self, code: &Code) -> Self {
        match self.launch_pc() {
            Some(launch_pc) if code.span(self.pc).is_builtin() => Self { pc: launch_pc, ..self },
            _ => self,
        }
    }

    /// The `<<<…>>>` of the kernel that made this use, if a kernel did.
    fn launch_pc(self) -> Option<Pc> {
        match self.actor {
            Actor::Kernel { launch_pc, .. } => Some(launch_pc),
            _ => None,
        }
    }

    fn describe(&self) -> String {
        let who = match self.actor {
            Actor::Host { .. } => "the host",
            Actor::Kernel { .. } => "a kernel",
            Actor::Copy(_) => "a call in a stream",
        };
        format!("{who} {}", if self.kind == AccessKind::Read { "reads" } else { "writes" })
    }
}

/// Raises the finding for two uses that race at `pointer`. The older comes first in `uses`.
#[cold]
pub fn report(
    code: &Code,
    pointer: Pointer,
    uses: [MemoryUse; 2],
    heap: &Heap,
    findings: &mut Findings,
) {
    let [old, new] = uses.map(|used| used.at_users_place(code));
    let [first, second] = if let Actor::Host { .. } = old.actor { [old, new] } else { [new, old] };
    let launched_by_kernel = first.launch_pc().filter(|&launch| launch >= code.first_device_pc);
    let issued = launched_by_kernel.or(second.launch_pc()).unwrap_or(second.pc);

    let explain = &|| {
        let target = match ObjectDescription::of(code, heap, &[], pointer.base()) {
            Some(object) => element(code, first.pc, &object, pointer.offset()),
            None => "memory".into(),
        };
        let (why, hint) = cause_and_hint(code, first.actor, second.actor, issued);
        let one = first.describe();
        let other = second.describe();
        let message = format!(
            "{} {target} at {}, and {other} it at {}. Nothing orders the two: {why}.",
            capitalized(&one),
            code.place(first.pc),
            code.place(second.pc),
        );
        Explanation::new(message, hint).labelled([one, other, "does not wait".into()])
    };
    let place_count = if issued == second.pc { 2 } else { 3 };
    let places = &[first.pc, second.pc, issued][..place_count];
    findings.add(&Fault {
        kind: FindingKind::Race,
        places,
        moment: new.moment.or(old.moment),
        count: 1,
        reach: 0,
        explain,
    });
}

/// Why nothing orders two actors, and the usual fix. `issued` is the call that does not wait.
fn cause_and_hint(code: &Code, first: Actor, second: Actor, issued: Pc) -> (String, &'static str) {
    let issued_at = code.place(issued);
    match (first, second) {
        (Actor::Host { .. }, Actor::Kernel { .. }) => (
            format!(
                "the launch at {issued_at} returns at once, and the host has not waited for it"
            ),
            "Call `cudaDeviceSynchronize()` before the host uses the memory.",
        ),
        (Actor::Host { .. }, _) => (
            "an asynchronous copy or fill returns at once, and the host has not waited for it"
                .into(),
            "Synchronise with its stream before the host uses the memory.",
        ),
        _ if issued >= code.first_device_pc => (
            format!(
                "the launch at {issued_at} returns at once, and its kernel may run beside its \
                 parent and beside the children of other blocks and streams"
            ),
            "Give each child its own part of the memory. A parent cannot wait for a child, so use \
             the results in a kernel launched in `cudaStreamTailLaunch`.",
        ),
        _ => (
            "they are in different streams".into(),
            "Put them in one stream, or make one wait with `cudaEventRecord` and \
             `cudaStreamWaitEvent`.",
        ),
    }
}

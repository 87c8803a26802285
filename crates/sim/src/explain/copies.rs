//! Using shared memory that an asynchronous copy has not reached yet.

use warpscope_lang::intrinsic::{DeviceCall, LibraryFunction};

use super::capitalized;
use crate::code::{Code, Instruction, Pc};
use crate::finding::Explanation;

/// Whether a value that is undefined from `origin` on is so because a copy has not arrived. Nothing
/// else names a call as its origin.
pub fn is_copy_in_flight(code: &Code, origin: Pc) -> bool {
    match *code.instruction(origin) {
        Instruction::Call { .. } => true,
        Instruction::Library { call, .. } => {
            code.calls[call as usize].function == LibraryFunction::Device(DeviceCall::StartCopy)
        }
        _ => false,
    }
}

pub fn read_in_flight(code: &Code, copy: Pc, used_at: Pc, who: &str) -> Explanation {
    let message = format!(
        "At {}, {who} uses a value that was read from shared memory while the asynchronous copy \
         of {} was still on its way there. A barrier alone does not wait for such a copy.",
        code.place(used_at),
        code.place(copy)
    );
    let hint = "Commit the copy and wait for it, as with `__pipeline_commit()` and \
        `__pipeline_wait_prior(0)`. Then pass a barrier, and only then read.";
    Explanation::new(message, hint)
        .labelled(["starts the copy", "uses what was there before it arrived"])
}

/// An access races with a copy. Each comes as its instruction, and the words for its thread.
pub fn race_with_copy(
    code: &Code,
    target: &str,
    (copy, copier): (Pc, &str),
    (other, does): (Pc, &str),
) -> Explanation {
    let message = format!(
        "{} starts an asynchronous copy to {target} at {}, and {does} it at {}. Nothing orders \
         the two: the copy may arrive at any time until its own thread has waited for it.",
        capitalized(copier),
        code.place(copy),
        code.place(other)
    );
    Explanation::new(
        message,
        "To use the new data, wait for the copy and then pass a barrier. To be done with the old \
         data, pass a barrier before the copy starts.",
    )
}

pub fn written_in_flight(code: &Code, copy: Pc, who: &str) -> Explanation {
    let message = format!(
        "{} starts an asynchronous copy at {}, and something else writes to the same place before \
         it waits. Either may arrive last.",
        capitalized(who),
        code.place(copy)
    );
    Explanation::new(
        message,
        "Wait for the copy before its buffer is used again, or give each stage its own buffer.",
    )
    .labelled(["starts the copy", "waits only here"])
}

//! The words of findings that the host and the device share.

mod barrier;
mod copies;
mod format;
mod launch;
mod long_run;
mod memory;
mod phrases;

pub use self::barrier::*;
pub use self::copies::*;
pub use self::format::*;
pub use self::launch::*;
pub use self::long_run::*;
pub use self::memory::*;
pub use self::phrases::*;
use crate::code::{Code, Instruction, Pc};
use crate::exec::UndefinedUse;
use crate::finding::{Explanation, FindingKind};
use crate::memory::{MAX_ALLOCATIONS, MAX_BYTES};

/// An undefined value is reported under the kind of its origin.
pub fn undefined_kind(code: &Code, origin: Pc) -> FindingKind {
    if matches!(code.instruction(origin), Instruction::Exchange(_)) {
        FindingKind::WarpMask
    } else {
        FindingKind::Uninitialized
    }
}

pub fn undefined(
    code: &Code,
    origin: Pc,
    used_at: Pc,
    how: UndefinedUse,
    who: &str,
) -> Explanation {
    let text = code.quote(origin);
    let (cause, label, hint) = match code.instruction(origin) {
        Instruction::Exchange(_) => (
            format!(
                "`{text}` reads from a lane that is not taking part, so its result is undefined"
            ),
            "reads an absent lane",
            "Use the result only where the source lane is in the mask, or let all 32 lanes take \
             part with a neutral value.",
        ),
        Instruction::Undefine { .. } if text == "}" => (
            format!("The function that ends at {} returns no value", code.place(origin)),
            "ends without a return",
            "Return a value on every path.",
        ),
        Instruction::Undefine { .. } => (
            format!("`{text}` is used before it has a value"),
            "declared without a value",
            "Give it a value where it is declared.",
        ),
        _ => (
            format!("`{text}` reads memory that nothing has written"),
            "reads unwritten memory",
            "Write it first. `cudaMalloc`, `malloc`, local arrays and `__shared__` memory do not \
             start as zeros.",
        ),
    };
    let effect = match how {
        UndefinedUse::Branch => "decides a branch by that value",
        UndefinedUse::Address => "makes an address from that value",
        UndefinedUse::Store => "stores that value",
        UndefinedUse::Argument => "passes that value on",
    };
    let message = format!("{cause}. At {}, {who} {effect}.", code.place(used_at));
    Explanation::new(message, hint).labelled([label, "the value matters here"])
}

pub fn division_by_zero(code: &Code, pc: Pc, who: &str, on_host: bool) -> Explanation {
    let result = if on_host {
        "That crashes the program."
    } else {
        "A GPU raises no error and carries on with a meaningless result."
    };
    Explanation::new(
        format!(
            "{} divides an integer by zero in `{}`. {result}",
            capitalized(who),
            code.quote(pc)
        ),
        "Test the divisor first.",
    )
}

pub fn assertion(condition: &[u8], who: &str) -> Explanation {
    Explanation::new(
        format!("The assertion `{}` fails in {who}.", String::from_utf8_lossy(condition)),
        "",
    )
}

pub fn stack_overflow(who: &str) -> Explanation {
    Explanation::new(
        format!("{} has run out of stack.", capitalized(who)),
        "Look for a recursion that never stops, or move very large local arrays to allocated \
         memory.",
    )
}

pub fn not_a_function(who: &str) -> Explanation {
    Explanation::new(
        format!(
            "{} calls through a pointer that is not to a function of its side.",
            capitalized(who)
        ),
        "Take the address of a `__device__` function in device code, and of a host function in \
         host code.",
    )
}

pub fn uncaught_exception() -> Explanation {
    Explanation::new(
        "The program throws an exception here. Nothing catches it, so the program aborts.",
        "Look at the condition that leads to it.",
    )
}

pub fn too_much_memory(wanted: u64, in_use: u64) -> Explanation {
    let message = format!(
        "This asks for {} bytes with {} in use. Warpscope simulates up to {} GiB, in up to {} \
         allocations at once.",
        grouped(wanted),
        grouped(in_use),
        MAX_BYTES >> 30,
        grouped(MAX_ALLOCATIONS as u64)
    );
    Explanation::new(message, "Make the problem smaller: the warps behave the same.")
}

pub fn too_much_output() -> Explanation {
    let limit = crate::settings::MAX_OUTPUT_BYTES >> 20;
    Explanation::new(
        format!("The program prints more than {limit} MB, so it was stopped."),
        "Print from fewer threads, or fewer rounds of the loop.",
    )
}

pub fn too_many(things: &str, most: usize, destroy: &str) -> Explanation {
    Explanation::new(
        format!("The program has {} {things} at once, so it was stopped.", grouped(most as u64)),
        format!("Make them once, outside the loop, or call `{destroy}` when one is done with."),
    )
}

pub fn too_much_captured() -> Explanation {
    Explanation::new(
        "The program has captured more work for graphs than Warpscope keeps, so it was stopped.",
        "Capture once, outside the loop, and launch the graph many times.",
    )
}

pub fn symbol_as_argument() -> Explanation {
    Explanation::new(
        "The host passes the address of a `__device__` or `__constant__` variable to a kernel. On \
         the host that name is only a stand-in, so the kernel gets a pointer that it cannot use, \
         here null.",
        "Use the variable by name inside the kernel, or get its address with \
         `cudaGetSymbolAddress`.",
    )
}

pub fn full_kernel_heap(who: &str, bytes: u64, limit: u64) -> Explanation {
    Explanation::new(
        format!(
            "{} asks for {} and gets null: all kernels share a heap of {}.",
            capitalized(who),
            count(bytes, "byte"),
            count(limit, "byte")
        ),
        "Allocate with `cudaMalloc` on the host, or raise `cudaLimitMallocHeapSize` with \
         `cudaDeviceSetLimit` before the first launch.",
    )
}

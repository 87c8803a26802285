//! The words of findings that the host and the device share.

mod barrier;
mod copies;
mod format;
mod launch;
mod long_run;
mod memory;

pub use self::barrier::{barrier_after_exit, deciding_branch, different_barriers};
pub use self::copies::{is_copy_in_flight, race_with_copy, read_in_flight, written_in_flight};
pub use self::format::{bad_format, unwritten_text};
pub use self::launch::{
    launch_shape_problem, never_runs, private_memory_for_child, shared_memory_problem,
    too_many_children,
};
pub use self::long_run::{counted_bounds, still_running};
pub use self::memory::{BadAccess, PastRow, element, object_name};
use crate::code::{Code, Instruction, Pc};
use crate::exec::Use;
use crate::finding::{Explanation, Kind};

/// "1 lane", "5 lanes".
pub fn count(number: impl Into<u64>, noun: &str) -> String {
    let number = number.into();
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// "1,048,576".
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// "lane 3", "lanes 0–15 and 20", or just a count when a list would be long.
pub fn lane_list(mask: u32) -> String {
    let (firsts, lasts) = (crate::lanes(mask & !(mask << 1)), crate::lanes(mask & !(mask >> 1)));
    let runs: Vec<_> = firsts
        .zip(lasts)
        .map(
            |(first, last)| {
                if first == last { first.to_string() } else { format!("{first}–{last}") }
            },
        )
        .collect();
    match &runs[..] {
        [only] if mask.count_ones() == 1 => format!("lane {only}"),
        [only] => format!("lanes {only}"),
        [most @ .., last] if most.len() < 3 => format!("lanes {} and {last}", most.join(", ")),
        _ => count(mask.count_ones(), "lane"),
    }
}

pub fn capitalized(text: &str) -> String {
    let mut characters = text.chars();
    characters
        .next()
        .map(|first| std::iter::once(first.to_ascii_uppercase()).chain(characters).collect())
        .unwrap_or_default()
}

/// An undefined value is reported under the kind of its origin.
pub fn undefined_kind(code: &Code, origin: Pc) -> Kind {
    if matches!(code.instruction(origin), Instruction::Exchange(_)) {
        Kind::WarpMask
    } else {
        Kind::Uninitialized
    }
}

pub fn undefined(code: &Code, origin: Pc, used_at: Pc, how: Use, who: &str) -> Explanation {
    let text = code.quote(origin);
    let (cause, label, hint) = match code.instruction(origin) {
        Instruction::Exchange(_) => (
            format!(
                "`{text}` reads from a lane that is not taking part, so its result is undefined"
            ),
            "reads an absent lane",
            "Use the result only where the source lane is in the mask, or let all 32 lanes take part with a neutral value.",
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
            "Write it first. `cudaMalloc`, `malloc`, local arrays and `__shared__` memory do not start as zeros.",
        ),
    };
    let effect = match how {
        Use::Branch => "decides a branch by that value",
        Use::Address => "makes an address from that value",
        Use::Store => "stores that value",
        Use::Argument => "passes that value on",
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
        "Look for a recursion that never stops, or move very large local arrays to allocated memory.",
    )
}

pub fn not_a_function(who: &str) -> Explanation {
    Explanation::new(
        format!(
            "{} calls through a pointer that is not to a function of its side.",
            capitalized(who)
        ),
        "Take the address of a `__device__` function in device code, and of a host function in host code.",
    )
}

pub fn too_much_output() -> Explanation {
    let limit = crate::settings::MAX_OUTPUT_BYTES >> 20;
    Explanation::new(
        format!("The program prints more than {limit} MB, so it was stopped."),
        "Print from fewer threads, or fewer rounds of the loop.",
    )
}

pub fn duration(milliseconds: f64) -> String {
    match milliseconds {
        ..0.1 => format!("{:.1} µs", 1e3 * milliseconds),
        ..10.0 => format!("{milliseconds:.3} ms"),
        _ => format!("{milliseconds:.1} ms"),
    }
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
        "The host passes the address of a `__device__` or `__constant__` variable to a kernel. On the host that name is only a stand-in, so the kernel gets a pointer that it cannot use, here null.",
        "Use the variable by name inside the kernel, or get its address with `cudaGetSymbolAddress`.",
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
        "Allocate with `cudaMalloc` on the host, or raise `cudaLimitMallocHeapSize` with `cudaDeviceSetLimit` before the first launch.",
    )
}

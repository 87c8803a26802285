//! The built-in headers. Each builtin is declared once, here, in the language itself.
//!
//! `asm("…")` binds a declaration to an [`Intrinsic`](crate::intrinsic::Intrinsic). Anything else
//! has an ordinary body, which is checked only if a program calls it. A `///` comment is the
//! editor's help for the declarations below it, up to the next blank line.

pub const TEXT: &str = concat!(
    include_str!("base.cuh"),
    "\n",
    include_str!("math.cuh"),
    "\n",
    include_str!("libc.cuh"),
    "\n",
    include_str!("device.cuh"),
    "\n",
    include_str!("runtime.cuh"),
    "\n",
    // These shorthands would be in the way of programs that use the same names.
    "#undef BOTH\n",
);

/// Whether `#include` of this name asks for something that every program already sees.
pub fn provides(header: &str) -> bool {
    const C: [&str; 14] = [
        "assert", "ctype", "errno", "float", "inttypes", "limits", "math", "stdbool", "stddef",
        "stdint", "stdio", "stdlib", "string", "time",
    ];
    // Programs include the last few out of habit, often without using them.
    const OTHERS: [&str; 17] = [
        "cuda.h",
        "cuda_runtime.h",
        "cuda_runtime_api.h",
        "cuda_profiler_api.h",
        "device_launch_parameters.h",
        "device_functions.h",
        "device_atomic_functions.h",
        "driver_types.h",
        "vector_types.h",
        "vector_functions.h",
        "math_constants.h",
        "sys/time.h",
        "sys/types.h",
        "unistd.h",
        "malloc.h",
        "memory.h",
        "iostream",
    ];
    let c_name = header.strip_suffix(".h").or(header.strip_prefix('c'));
    c_name.is_some_and(|name| C.contains(&name)) || OTHERS.contains(&header)
}

/// Says why a name that real CUDA or C knows is not declared.
pub fn explain_missing(name: &str) -> Option<String> {
    Some(match name {
        "__shfl" | "__shfl_up" | "__shfl_down" | "__shfl_xor" | "__ballot" | "__any" | "__all" => {
            format!("CUDA replaced it with `{name}_sync`, whose first argument is a mask of lanes")
        }
        "fopen" | "fread" | "fscanf" | "scanf" | "getchar" | "getenv" | "system" => {
            "a simulated program has no files, keyboard or environment; make its data in code"
                .into()
        }
        "cout" | "cerr" | "endl" => "C++ streams are not supported; use `printf`".into(),
        _ => return None,
    })
}

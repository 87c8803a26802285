//! The built-in headers. Each builtin is declared once, here, in the language itself.
//!
//! `asm("…")` binds a declaration to an [`Intrinsic`](crate::intrinsic::Intrinsic). Anything else
//! has an ordinary body, which is checked only if a program calls it. A `///` comment is the
//! editor's help for the declarations below it, up to the next blank line.

mod choice;
mod libraries;
mod text;

pub use choice::{LibrarySet, included_by};
pub use text::{HeaderPart, core, fetch_libraries_with, library, part_at};

/// Each of these is both `<name.h>` and `<cname>`.
const C_HEADERS: &str = "assert ctype errno float inttypes limits math stdbool stddef stdint \
    stdio stdlib string time";
const OTHER_HEADERS: &str = "cuda.h cuda_runtime.h cuda_runtime_api.h cuda_profiler_api.h \
    device_launch_parameters.h device_functions.h device_atomic_functions.h driver_types.h \
    vector_types.h vector_functions.h math_constants.h math_functions.h cooperative_groups.h \
    cooperative_groups/reduce.h cooperative_groups/scan.h omp.h nvToolsExt.h nvtx3/nvToolsExt.h \
    sys/time.h sys/types.h unistd.h getopt.h malloc.h memory.h algorithm array chrono exception \
    fstream functional initializer_list iomanip ios iostream iterator limits map memory new \
    numeric ostream random ratio set sstream stdexcept string tuple type_traits utility vector";

/// How the names start that belong to CUDA or to a well-known library.
const LIBRARY_PREFIXES: &str = "std:: thrust cub:: cuda cublas curand cufft cudnn cusparse \
    cusolver CUBLAS nvcuda wmma MPI_ omp_ pthread_ __ cooperative_groups:: cg::";
/// How the names start that belong to the kinds of texture that Warpscope lacks.
const TEXTURE_PREFIXES: &str = "tex1D tex2D tex3D texCube surf cudaSurface cudaCreateSurface \
    cudaMalloc3DArray cudaMipmapped";

/// Whether `#include` of this name asks for something that is built in.
pub fn provides(header: &str) -> bool {
    is_everyday(header) || included_by(header).next().is_some()
}

/// Whether a header is one of C, C++ or CUDA whose names are there without an `#include`.
pub fn is_everyday(header: &str) -> bool {
    let c_name = header.strip_suffix(".h").or(header.strip_prefix('c'));
    C_HEADERS.split(' ').any(|name| Some(name) == c_name)
        || OTHER_HEADERS.split(' ').any(|name| name == header)
}

/// Says why a name that real CUDA or C++ may know is not declared. `is_near_ours` tells that it
/// looks like a slip for a name that is.
pub fn explain_missing(name: &str, is_near_ours: bool) -> Option<String> {
    let starts_with_any =
        |prefixes: &str| prefixes.split(' ').any(|prefix| name.starts_with(prefix));
    Some(match name.trim_start_matches("std::") {
        "cin" | "cout" | "cerr" | "endl" | "vector" | "string" if !name.starts_with("std::") => {
            format!("write `std::{name}`")
        }
        "freopen" | "fdopen" | "fileno" | "popen" | "tmpfile" => {
            "it is not supported; `fopen` opens files, and `stdin` and `stdout` stay as they are"
                .into()
        }
        "half" | "half2" => "add `#include <cuda_fp16.h>`".into(),
        "texture"
        | "cudaBindTexture"
        | "cudaBindTextureToArray"
        | "cudaBindTexture2D"
        | "cudaUnbindTexture" => {
            "CUDA 12 removed texture references; use a `cudaTextureObject_t`".into()
        }
        _ if starts_with_any(TEXTURE_PREFIXES) => {
            "only textures of one or two dimensions are supported, without layers, mipmaps or \
             surfaces"
                .into()
        }
        _ if !is_near_ours && starts_with_any(LIBRARY_PREFIXES) => {
            "it is outside the part of CUDA and its libraries that Warpscope has".into()
        }
        _ => return None,
    })
}

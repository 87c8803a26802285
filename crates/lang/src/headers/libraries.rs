//! The table of libraries: built-in headers that are read only for the programs that ask for them.
//!
//! `xtask` reads this file too, to put their text on the site. So it uses nothing else of the crate.

pub struct Library {
    pub name: &'static str,
    /// A program that includes one of these gets the library, and sees the macros that it leaves
    /// defined. They are separated by spaces, and `thrust/` stands for all in that folder.
    pub headers: &'static str,
    /// A program that has one of these gets it too, but without its macros. They are separated by
    /// commas. Each is one or two tokens, and `cudaGraph*` stands for all words that start so.
    pub phrases: &'static str,
    /// The libraries that it builds on, separated by spaces. They stand above it in the table.
    pub needs: &'static str,
    /// The browser fetches it instead.
    #[cfg(not(target_arch = "wasm32"))]
    pub text: &'static str,
    /// Of the text, in bytes.
    pub length: usize,
}

macro_rules! libraries {
    ($($name:ident {
        files: [$($file:literal),+ $(,)?],
        headers: $headers:literal,
        phrases: $phrases:literal,
        needs: $needs:literal,
    })+) => {
        pub const LIBRARIES: &[Library] = &[$(Library {
            name: stringify!($name),
            headers: $headers,
            phrases: $phrases,
            needs: $needs,
            #[cfg(not(target_arch = "wasm32"))]
            text: concat!($(include_str!($file)),+),
            length: 0 $(+ include_str!($file).len())+,
        }),+];
    };
}

libraries! {
    standard {
        files: [
            "std/utility.cuh", "std/algorithm.cuh", "std/sort.cuh", "std/containers.cuh", "std/string.cuh",
            "std/iostream.cuh", "std/chrono.cuh", "std/random.cuh", "std/memory.cuh",
        ],
        headers: "",
        phrases: "std",
        needs: "",
    }
    collections {
        files: ["std/collections.cuh"],
        headers: "",
        phrases: "map <, set <, tuple <, get <, make_tuple, tie (",
        needs: "standard",
    }

    // For kernels.
    groups {
        files: ["groups.cuh"],
        headers: "",
        phrases: "cooperative_groups",
        needs: "",
    }
    half {
        files: ["halves.cuh"],
        headers: "cuda_fp16.h cuda_bf16.h",
        phrases: "__half*, __float2half*, __nv_bfloat16*",
        needs: "",
    }
    tensor_cores {
        files: ["tensor_cores.cuh"],
        headers: "mma.h",
        phrases: "nvcuda",
        needs: "half",
    }

    // For the host.
    samples {
        files: ["samples.cuh"],
        headers: "helper_cuda.h helper_functions.h helper_string.h helper_timer.h",
        phrases: "checkCudaErrors, getLastCudaError, findCudaDevice, checkCmdLineFlag, getCmdLineArgument*, \
            StopWatchInterface, EXIT_WAIVED",
        needs: "",
    }
}

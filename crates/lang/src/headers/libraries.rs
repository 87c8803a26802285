//! The table of libraries: built-in headers that are read only for the programs that ask for them.
//!
//! `xtask` reads this file too, to put their text on the site, so it uses no other module.

/// One row of the table.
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
    /// The library's source. The browser fetches it instead.
    #[cfg(not(target_arch = "wasm32"))]
    pub text: &'static str,
    /// The length of the text, in bytes.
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
            "std/utility.cuh", "std/algorithm.cuh", "std/sort.cuh", "std/containers.cuh",
            "std/string.cuh", "std/iostream.cuh", "std/chrono.cuh", "std/random.cuh",
            "std/memory.cuh", "std/istream.cuh",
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

    adaptors {
        files: ["std/adaptors.cuh"],
        headers: "queue stack bitset",
        phrases: "",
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
        files: ["kernels/halves.cuh"],
        headers: "cuda_fp16.h cuda_bf16.h",
        phrases: "__half*, __float2half*, __nv_bfloat16*",
        needs: "",
    }
    tensor_cores {
        files: ["kernels/tensor_cores.cuh"],
        headers: "mma.h",
        phrases: "nvcuda",
        needs: "half",
    }
    atomics {
        files: ["kernels/atomics.cuh"],
        headers: "cuda/atomic cuda/std/atomic cuda/semaphore cuda/latch",
        phrases: "",
        needs: "",
    }
    copies {
        files: ["kernels/copies.cuh"],
        headers: "cuda_pipeline.h cuda_pipeline_primitives.h cooperative_groups/memcpy_async.h",
        phrases: "__pipeline_*",
        needs: "",
    }
    barriers {
        files: ["kernels/barriers.cuh"],
        headers: "cuda/barrier cuda/std/barrier cuda/pipeline cuda_awbarrier.h \
            cuda_awbarrier_primitives.h",
        phrases: "",
        needs: "atomics copies",
    }
    packed {
        files: ["kernels/packed.cuh"],
        headers: "",
        phrases: "__dp4a, __dp2a*, __v*",
        needs: "",
    }
    cache_hints {
        files: ["kernels/cache_hints.cuh"],
        headers: "",
        phrases: "__ldc*, __ldlu, __stc*, __stw*",
        needs: "",
    }
    old_warps {
        files: ["kernels/old_warps.cuh"],
        headers: "",
        phrases: "__shfl, __shfl_up, __shfl_down, __shfl_xor, __ballot, __any, __all",
        needs: "",
    }
    ptx {
        files: ["kernels/ptx.cuh"],
        headers: "",
        phrases: "asm, __asm__, __asm, __cvta_*",
        needs: "tensor_cores atomics copies packed",
    }
    textures {
        files: ["kernels/textures.cuh"],
        headers: "texture_types.h cuda_texture_types.h channel_descriptor.h",
        phrases: "cudaTexture*, cudaArray*, cudaChannelFormatDesc, cudaResourceDesc",
        needs: "",
    }

    // For the host.
    samples {
        files: ["host/samples.cuh"],
        headers: "helper_cuda.h helper_functions.h helper_image.h helper_string.h helper_timer.h",
        phrases: "checkCudaErrors, getLastCudaError, findCudaDevice, checkCmdLineFlag, \
            getCmdLineArgument*, StopWatchInterface, EXIT_WAIVED",
        needs: "",
    }
    vector_math {
        files: ["host/vector_math.cuh"],
        headers: "helper_math.h",
        phrases: "",
        needs: "",
    }
    long_double {
        files: ["long_double.cuh"],
        headers: "",
        phrases: "sqrtl, cbrtl, expl, exp2l, logl, log2l, log10l, sinl, cosl, tanl, asinl, acosl, \
            atanl, sinhl, coshl, tanhl, fabsl, floorl, ceill, roundl, truncl, powl, fmodl, atan2l, \
            hypotl, fmaxl, fminl",
        needs: "",
    }
    scanning {
        files: ["host/scanning.cuh"],
        headers: "",
        phrases: "scanf, fscanf, sscanf",
        needs: "",
    }
    system {
        files: ["host/system.cuh"],
        headers: "sys/utsname.h strings.h",
        phrases: "setbuf, setvbuf, getline, strcasecmp, strncasecmp, strspn, strcspn, strtok*, \
            memchr, bzero, memalign, lrand48, rand_r, __sync_*, nanosleep, getpid, getpagesize, \
            sysconf, gethostname, __builtin_expect, div_t",
        needs: "",
    }
    nvtx {
        files: ["host/nvtx.cuh"],
        headers: "nvToolsExt.h nvToolsExtCuda.h nvToolsExtCudaRt.h nvtx3/",
        phrases: "nvtx*",
        needs: "",
    }
    runtime_extras {
        files: ["host/runtime_extras.cuh"],
        headers: "",
        phrases: "cudaDeviceCanAccessPeer, cudaDeviceEnablePeerAccess, \
            cudaDeviceDisablePeerAccess, cudaMemcpyPeer*, cudaChooseDevice, cudaPointerAttributes, \
            cudaFuncAttributes, cudaAccessP*, cudaStreamAttrValue, cudaCtxResetPersistingL2Cache, \
            cudaMemPool_t, cudaEventRecordWithFlags",
        needs: "",
    }
    volumes {
        files: ["host/volumes.cuh"],
        headers: "",
        phrases: "cudaExtent, make_cudaExtent, cudaPitchedPtr, cudaMemcpy3DParms",
        needs: "",
    }
    graphs {
        files: ["host/graphs.cuh"],
        headers: "",
        phrases: "cudaGraph*, cudaStreamCapture*",
        needs: "volumes",
    }
    complex {
        files: ["host/complex.cuh"],
        headers: "cuComplex.h",
        phrases: "",
        needs: "",
    }
    curand {
        files: ["host/curand_kernel.cuh", "host/curand.cuh"],
        headers: "curand.h curand_kernel.h",
        phrases: "",
        needs: "",
    }
    primitives {
        files: ["host/primitives.cuh"],
        headers: "cuda/functional cuda/std/functional",
        phrases: "",
        needs: "standard",
    }
    cublas {
        files: ["host/cublas.cuh"],
        headers: "cublas_v2.h",
        phrases: "",
        needs: "primitives complex half",
    }
    cub {
        files: ["host/cub_block.cuh", "host/cub_device.cuh"],
        headers: "cub/",
        phrases: "",
        needs: "primitives",
    }
    thrust {
        files: [
            "host/thrust_iterators.cuh", "host/thrust_algorithms.cuh", "host/thrust_vectors.cuh",
        ],
        headers: "thrust/",
        phrases: "",
        needs: "primitives collections",
    }
}

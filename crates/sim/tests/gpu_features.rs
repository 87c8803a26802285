//! Halves, tensor cores and the other features of today's kernels: their results against an H100's,
//! and what is said of the usual mistakes with them.
#![cfg(test)]

mod support;

use support::{kinds, programs, run, run_on};
use warpscope_sim::Settings;
use warpscope_sim::finding::FindingKind;
use warpscope_sim::gpu::Preset;

#[test]
fn programs_print_what_an_h100_prints() {
    for program in programs("tests/programs/gpu") {
        for seed in 0..3 {
            let report = program.run(Preset::H100, seed);
            assert_eq!(report.findings, [], "{} with seed {seed}", program.name());
            assert_eq!(report.stdout, program.answer("out"), "{} with seed {seed}", program.name());
        }
    }
}

/// A program whose kernel `k` has this body and this launch shape.
fn kernel(before: &str, body: &str, shape: &str) -> String {
    format!(
        "{before}
        __managed__ int data[1024], flag;
        __global__ void k() {{ int t = threadIdx.x; {body} }}
        int main() {{ k<<<{shape}>>>(); cudaDeviceSynchronize(); printf(\"%d\", flag); }}"
    )
}

#[track_caller]
fn assert_finds(source: &str, kind: FindingKind, words: &str) {
    let report = run(source);
    let first = report.findings.first().map(|finding| (finding.kind, &finding.message));
    let is_expected =
        first.is_some_and(|(found, message)| found == kind && message.contains(words));
    assert!(is_expected, "{:#?}", report.findings);
}

#[track_caller]
fn assert_clean(source: &str) {
    assert_eq!(run(source).findings, []);
}

fn tile_product(fill: &str, offset: &str, stride: u32, threads: u32) -> String {
    let body = format!(
        "fragment<matrix_a, 16, 16, 16, half, row_major> a;
        fragment<matrix_b, 16, 16, 16, half, col_major> b;
        fragment<accumulator, 16, 16, 16, float> c;
        {fill}
        load_matrix_sync(a, (half *)data + {offset}, {stride});
        load_matrix_sync(b, (half *)data, 16);
        mma_sync(c, a, b, c);
        store_matrix_sync((float *)data + 512, c, 16, mem_row_major);"
    );
    kernel("#include <mma.h>\nusing namespace nvcuda::wmma;", &body, &format!("1, {threads}"))
}

#[test]
fn mistakes_with_tensor_cores_are_found() {
    let fill = "fill_fragment(c, 0);";
    assert_clean(&tile_product(fill, "0", 24, 32));
    assert_finds(&tile_product("", "0", 16, 32), FindingKind::Uninitialized, "has no value yet");
    assert_finds(&tile_product(fill, "0", 16, 16), FindingKind::WarpMask, "without lanes 16–31");
    assert_finds(&tile_product(fill, "16 * t", 16, 32), FindingKind::WarpMask, "another tile");
    assert_finds(&tile_product(fill, "0", 18, 32), FindingKind::Misaligned, "36 bytes apart");

    let refused =
        warpscope_sim::run(&tile_product(fill, "0", 16, 32), Settings::new(Preset::Gtx1080));
    assert!(refused.diagnostics[0].message.contains("compute capability 7.0"));
}

#[test]
fn a_half_is_not_printed_as_it_is() {
    let source = kernel("#include <cuda_fp16.h>", "printf(\"%f\", half(1));", "1, 1");
    assert_finds(&source, FindingKind::BadFormat, "`half`");
}

#[test]
fn a_copy_is_used_only_after_its_wait_and_a_barrier() {
    let staged = |steps: &str| {
        let body = format!(
            "__shared__ int tile[64]; __pipeline_memcpy_async(tile + t, data + t, 4); {steps}"
        );
        kernel("#include <cuda_pipeline.h>", &body, "1, 64")
    };
    assert_clean(&staged("__pipeline_commit(); __pipeline_wait_prior(0); data[t] = tile[t];"));
    for (steps, words) in [
        ("__pipeline_commit(); data[t] = tile[t]; __pipeline_wait_prior(0);", "still on its way"),
        ("__pipeline_wait_prior(0); data[t] = tile[t];", "still on its way"),
        ("__pipeline_commit(); __pipeline_wait_prior(1); data[t] = tile[t];", "still on its way"),
        ("__pipeline_commit(); tile[t] = 1; __pipeline_wait_prior(0);", "Either may arrive last"),
        (
            "__pipeline_commit(); __syncthreads(); __pipeline_wait_prior(0); data[t] = tile[63 - \
             t];",
            "asynchronous copy",
        ),
    ] {
        assert_finds(&staged(steps), FindingKind::Race, words);
    }
}

#[test]
fn a_flag_orders_data_only_by_release_and_acquire_in_scope() {
    let hand_over = |scope: &str, storing: &str, loading: &str| {
        let body = format!(
            "cuda::atomic_ref<int, cuda::thread_scope_{scope}> ready(flag);
            if (blockIdx.x == 0) {{ data[0] = 7; ready.store(1, cuda::memory_order_{storing}); }}
            else {{ while (!ready.load(cuda::memory_order_{loading})) {{}} data[1] = data[0]; }}"
        );
        kernel("#include <cuda/atomic>", &body, "2, 1")
    };
    assert_clean(&hand_over("device", "release", "acquire"));
    assert_clean(&hand_over("system", "seq_cst", "seq_cst"));
    assert_finds(&hand_over("device", "relaxed", "acquire"), FindingKind::Race, "releases it");
    assert_finds(&hand_over("device", "release", "relaxed"), FindingKind::Race, "did not acquire");
    assert_finds(&hand_over("block", "release", "acquire"), FindingKind::Race, "scope of a block");
}

#[test]
fn a_barrier_object_orders_only_what_precedes_arrival_and_follows_the_wait() {
    let split = |expected: u32, steps: &str| {
        let body = format!(
            "__shared__ cuda::barrier<cuda::thread_scope_block> gate; __shared__ int tile[64];
            if (t == 0) init(&gate, {expected});
            __syncthreads();
            {steps}"
        );
        kernel("#include <cuda/barrier>", &body, "1, 64")
    };
    let sound = "tile[t] = t; gate.wait(gate.arrive()); data[t] = tile[63 - t];";
    assert_clean(&split(64, sound));
    let late = "auto token = gate.arrive(); tile[t] = t; gate.wait(token); data[t] = tile[63 - t];";
    assert!(kinds(&run(&split(64, late))).contains(&FindingKind::Race));
    assert_eq!(kinds(&run(&split(65, sound))), [FindingKind::Deadlock]);
}

#[test]
fn mistakes_with_child_kernels_are_found() {
    let family = |body: &str, shape: &str| {
        kernel(
            "// nvcc: -rdc=true\n__global__ void child(int *p) { p[threadIdx.x] += 1; }",
            body,
            shape,
        )
    };
    assert_clean(&family(
        "data[0] = 1; child<<<1, 8>>>(data); child<<<1, 8>>>(data); flag = data[8];",
        "1, 1",
    ));
    assert_clean(&family(
        "child<<<1, 8, 0, cudaStreamTailLaunch>>>(data); flag = data[0];",
        "1, 1",
    ));
    assert_finds(
        &family("child<<<1, 8>>>(data); flag = data[0];", "1, 1"),
        FindingKind::Race,
        "beside its parent",
    );
    assert_finds(&family("child<<<1, 8>>>(data);", "2, 1"), FindingKind::Race, "other blocks");
    assert_finds(
        &family("int own[8] = {}; child<<<1, 8>>>(own);", "1, 1"),
        FindingKind::BadPointer,
        "own locals",
    );

    let too_wide =
        family("child<<<1, 2000>>>(data); flag = cudaGetLastError() + cudaGetLastError();", "1, 1");
    assert_finds(&too_wide, FindingKind::InvalidLaunch, "2,000 threads");
    assert_eq!(run(&too_wide).stdout, "9");
}

#[test]
fn children_are_numbered_in_the_order_in_which_they_start() {
    let report = run("__global__ void child() {}
        __global__ void parent() { child<<<1, 1>>>(); }
        int main() { parent<<<1, 2>>>(); parent<<<1, 1>>>(); cudaDeviceSynchronize(); }");
    let names: Vec<_> = report.launches.iter().map(|launch| &launch.kernel[..]).collect();
    assert_eq!(names, ["parent", "child", "child", "parent", "child"]);
    assert!(report.launches.iter().all(|launch| launch.cycles > 0));
    assert!(report.diagnostics[0].message.contains("separate compilation"));
}

#[test]
fn old_shuffles_run_and_warn_where_nvcc_has_none() {
    let body = "int sum = t; for (int by = 16; by; by /= 2) sum += __shfl_down(sum, by);
        if (__any(t == 3) && t == 0) flag = sum;";
    let source = format!("#include <cstdio>\n{}", kernel("", body, "1, 32"));
    for (preset, warnings) in [(Preset::Gtx1080, 0), (Preset::H100, 2)] {
        let report = run_on(preset, &source);
        assert_eq!((&report.stdout[..], report.diagnostics.len()), ("496", warnings));
    }
}

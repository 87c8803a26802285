//! Files, graphs, Thrust, CUB, cuBLAS and cuRAND.
#![cfg(test)]

mod support;

use support::{kinds, programs, run};
use warpscope_sim::finding::FindingKind;
use warpscope_sim::gpu::Preset;

#[test]
fn programs_print_what_an_h100_prints() {
    for program in programs("tests/programs/host") {
        let report = program.run(Preset::H100, 1);
        assert_eq!(report.stdout, program.answer("out"), "{}", program.name());
        let mut kinds = kinds(&report);
        kinds.dedup();
        let makes_mistakes = program.name() == "capture_mistakes";
        assert_eq!(
            kinds,
            Vec::from_iter(makes_mistakes.then_some(FindingKind::InvalidCall)),
            "{}",
            program.name()
        );
    }
}

fn with_cublas(body: &str) -> String {
    format!(
        "#include <cublas_v2.h>
        int main() {{
            float *a, *c, one = 1;
            cudaMallocManaged(&a, 4 * 4096); cudaMallocManaged(&c, 4 * 4096);
            cudaMemset(a, 0, 4 * 4096); cudaMemset(c, 0, 4 * 4096);
            cublasHandle_t handle;
            cublasCreate(&handle);
            {body}
        }}"
    )
}

#[test]
fn a_librarys_launch_is_labelled_and_has_an_estimated_time() {
    let call = "cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 64, 64, 64, &one, a, 64, a, 64, \
        &one, c, 64);";
    let report = run(&with_cublas(call));
    let [launch] = &report.launches[..] else { panic!("{:?}", report.launches) };
    assert_eq!(
        (launch.kernel.as_str(), launch.is_library, launch.line),
        ("cuBLAS::gemm (library)", true, 8)
    );
    assert!((3_000..4_000).contains(&launch.nanoseconds), "{}", launch.nanoseconds);
}

#[test]
fn a_fault_in_a_librarys_kernel_is_shown_at_the_call() {
    let report = run(&with_cublas("cublasSaxpy(handle, 4097, &one, a, 1, c, 1);"));
    assert_eq!(
        (report.findings[0].kind, &report.findings[0].lines[..]),
        (FindingKind::OutOfBounds, &[8][..])
    );

    let report = run(&with_cublas("cublasSscal(handle, 4096, &one, c, 1);\nreturn c[0];"));
    assert_eq!(
        (report.findings[0].kind, &report.findings[0].lines[..]),
        (FindingKind::Race, &[8, 9][..])
    );
}

#[test]
fn cub_storage_that_is_used_again_without_a_barrier_races() {
    let report = run("#include <cub/cub.cuh>
        __managed__ int total;
        __global__ void k() {
            __shared__ cub::BlockReduce<int, 64>::TempStorage room;
            int sum = cub::BlockReduce<int, 64>(room).Sum(1);
            sum += cub::BlockReduce<int, 64>(room).Sum(2);
            if (threadIdx.x == 0) total = sum;
        }
        int main() { k<<<1, 64>>>(); cudaDeviceSynchronize(); }");
    assert_eq!(
        (kinds(&report), &report.findings[0].lines[..]),
        (vec![FindingKind::Race], &[5, 6][..])
    );
}

#[test]
fn branches_of_a_graph_race_unless_an_edge_orders_them() {
    let source = |edges: u32| {
        format!(
            "__global__ void set(int *p) {{ *p += 1; }}
            int main() {{
                int *p; cudaMalloc(&p, 4); cudaMemset(p, 0, 4);
                void *arguments[] = {{&p}};
                cudaKernelNodeParams launch = {{(void *)set, dim3(1), dim3(1), 0, arguments}};
                cudaGraph_t graph, outer; cudaGraphNode_t a, b; cudaGraphExec_t ready;
                cudaGraphCreate(&graph, 0); cudaGraphCreate(&outer, 0);
                cudaGraphAddKernelNode(&a, graph, NULL, 0, &launch);
                cudaGraphAddKernelNode(&b, graph, &a, {edges}, &launch);
                cudaGraphAddChildGraphNode(&a, outer, NULL, 0, graph);
                int result;
                cudaMemcpy3DParms copy = {{}};
                copy.srcPtr = make_cudaPitchedPtr(p, 4, 1, 1);
                copy.dstPtr = make_cudaPitchedPtr(&result, 4, 1, 1);
                copy.extent = make_cudaExtent(4, 1, 1);
                copy.kind = cudaMemcpyDeviceToHost;
                cudaGraphAddMemcpyNode(&b, outer, &a, 1, &copy);
                cudaGraphInstantiate(&ready, outer);
                cudaGraphLaunch(ready, 0); cudaGraphLaunch(ready, 0);
                cudaDeviceSynchronize();
                return result;
            }}"
        )
    };
    let ordered = run(&source(1));
    assert_eq!((kinds(&ordered), ordered.exit_code), (vec![], Some(4)));
    assert!(kinds(&run(&source(0))).contains(&FindingKind::Race));
}

#[test]
fn a_missing_file_is_named_and_a_null_one_crashes() {
    let report =
        run(r#"int main() { FILE *file = fopen("in.pgm", "rb"); perror("in"); fgetc(file); }"#);
    assert_eq!(kinds(&report), [FindingKind::MissingFile, FindingKind::BadPointer]);
    assert!(report.findings[0].message.contains("\"in.pgm\""));
    assert_eq!(
        (report.stderr.as_str(), report.exit_code),
        ("in: No such file or directory\n", Some(139))
    );
}

#[test]
fn the_folder_is_bounded() {
    for body in [
        r#"FILE *file = fopen("a", "w"); fseek(file, 1L << 31, SEEK_SET); fputc(0, file);"#,
        r#"for (int i = 0;; i++) { char name[9]; sprintf(name, "%d", i); fclose(fopen(name, "w")); }"#,
    ] {
        assert_eq!(
            kinds(&run(&format!("int main() {{ {body} }}"))),
            [FindingKind::Limit],
            "{body}"
        );
    }
}

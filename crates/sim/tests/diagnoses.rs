//! Findings name their real cause.
#![cfg(test)]

mod support;

use support::{kinds, run};
use warpscope_sim::finding::FindingKind;
use warpscope_sim::report::Report;

fn launch(shape: &str, body: &str) -> Report {
    run(&format!(
        "__device__ int lock, total, table[4][3][8];
        __global__ void k(int n) {{
            int t = threadIdx.x;
            {body}
        }}
        int main() {{ k<<<{shape}>>>(8); cudaDeviceSynchronize(); }}"
    ))
}

#[test]
fn a_lock_whose_holder_has_left_is_not_blamed_on_blocks_that_do_not_fit() {
    let body = "if (t == 0) {
            while (atomicCAS(&lock, 0, 1));
            if (n > 0) return;
            atomicExch(&lock, 0);
        }
        __syncthreads();";
    for shape in ["4, 1", "300, 1024"] {
        let report = launch(shape, body);
        let deadlock =
            report.findings.iter().find(|finding| finding.kind == FindingKind::Deadlock).unwrap();
        assert!(deadlock.message.contains("The lock is never freed"), "{}", deadlock.message);
        assert!(deadlock.chain.iter().all(|link| link.warp.is_some()));
    }
}

#[test]
fn a_barrier_in_a_branch_comes_before_its_consequences_and_names_the_branch() {
    let report = launch(
        "1, 128",
        "__shared__ int s[128];
        if (t < 64) {
            s[t] = t;
            __syncthreads();
        }
        atomicAdd(&total, s[127 - t]);",
    );
    let first = &report.findings[0];
    assert_eq!(first.kind, FindingKind::BarrierAfterExit);
    assert!(kinds(&report).contains(&FindingKind::Race));
    assert!(first.message.contains("t < 64") && first.lines.contains(&5), "{first:#?}");
}

#[test]
fn of_two_barriers_the_branch_between_them_is_named() {
    let report = launch("1, 64", "if (t < 32) __syncthreads();\n__syncthreads();");
    assert_eq!(report.findings[0].kind, FindingKind::BarrierDivergence);
    assert!(report.findings[0].message.contains("t < 32"), "{}", report.findings[0].message);
}

#[test]
fn an_index_that_leaves_its_row_is_reported_in_any_dimension_and_memory() {
    for body in [
        "total = table[0][1][n];",
        "total = table[0][1][8];",
        "total = table[1][n - 5][0];",
        "table[1][1][t - 1] = 1;",
        "atomicAdd(&table[0][0][(size_t)n], 1);",
        "int own[2][8] = {}; total = own[t][n];",
        "__shared__ int2 s[2][8]; s[t][n].y = 1;",
        "int (*rows)[8] = table[0]; total = rows[t][n];",
    ] {
        assert_eq!(kinds(&launch("1, 1", body)), [FindingKind::PastRow], "{body}");
    }
    assert_eq!(kinds(&launch("1, 1", "total = table[3][2][n];")), [FindingKind::OutOfBounds]);
}

#[test]
fn an_array_may_be_walked_through_a_flat_pointer() {
    for body in [
        "total = (&table[0][0][0])[n + 20];",
        "total = ((int *)table)[n + 20];",
        "int *flat = table[0][0]; total = flat[n + 20];",
        "total = (&table[0][0][n])[-1] + *(table[0][1] + n - 1);",
        "for (int *at = table[1][0]; at != &table[1][0][n]; at++) *at = 1;",
        "total = ((int4 *)table[0][0])[n / 2].x;",
        "__shared__ int s[2][8]; s[t][n - 1] = 9; n = s[t][n - 1]; total = n;",
    ] {
        assert_eq!(launch("1, 1", body).findings, [], "{body}");
    }
}

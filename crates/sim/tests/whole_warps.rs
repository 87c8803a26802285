//! Where all lanes of a warp are handled at once, each must still get what it would alone.
#![cfg(test)]

mod support;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use support::{kinds, run};
use warpscope_sim::finding::FindingKind;

/// Numbers below this are divided as floats.
const SMALL: i32 = 1 << 22;

fn operands() -> impl Strategy<Value = Vec<(i32, i32)>> {
    let pairs = |dividends, divisors| prop::collection::vec((dividends, divisors), 32);
    prop_oneof![
        pairs(0..SMALL, 1..SMALL),
        pairs(SMALL - 99..SMALL, 1..9),
        pairs(SMALL - 9..SMALL + 2, SMALL - 9..SMALL + 2),
        pairs(-9..SMALL, 1..99),
        pairs(i32::MIN + 1..i32::MAX, -99..-1),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn division_is_exact(pairs in operands()) {
        let mut table = String::new();
        let mut expected = String::new();
        for (dividend, divisor) in pairs {
            table += &format!("{{{dividend}, {divisor}}},");
            let unsigned = dividend as u32 / divisor as u32;
            expected += &format!("{} {} {unsigned}\n", dividend / divisor, dividend % divisor);
        }
        let report = run(&format!(
            r#"__device__ int pairs[32][2] = {{ {table} }};
            __global__ void divide() {{
                int a = pairs[threadIdx.x][0], b = pairs[threadIdx.x][1];
                printf("%d %d %u\n", a / b, a % b, (unsigned)a / b);
            }}
            int main() {{ divide<<<1, 32>>>(); cudaDeviceSynchronize(); }}"#
        ));
        prop_assert_eq!(report.stdout, expected);
    }
}

/// Copies the elements at `index` where `condition` holds, and counts the bytes that differ from
/// what the host expects.
fn copy_program(element: &str, index: &str, condition: &str) -> String {
    format!(
        r#"typedef {element} T;
        const int BYTES = 1 << 18, COUNT = BYTES / sizeof(T);
        __global__ void copy(T *to, const T *from) {{
            int t = threadIdx.x;
            if ({condition}) to[{index}] = from[{index}];
        }}
        int main() {{
            unsigned char *from, *to, *expected = (unsigned char *)calloc(BYTES, 1);
            cudaMallocManaged(&from, BYTES);
            cudaMallocManaged(&to, BYTES);
            for (int i = 0; i < BYTES; i++) {{ from[i] = i % 251 + 1; to[i] = 0; }}
            copy<<<1, 64>>>((T *)to, (T *)from);
            cudaDeviceSynchronize();
            for (int t = 0; t < 64; t++)
                if ({condition}) memcpy((T *)expected + ({index}), (T *)from + ({index}), sizeof(T));
            printf("%d", memcmp(to, expected, BYTES));
        }}"#
    )
}

#[test]
fn values_of_each_width_are_copied_in_each_pattern() {
    let indices = ["t", "t + 3", "COUNT / 4 - 20 + t", "COUNT - 64 + t", "t * (COUNT / 64)"];
    for element in ["signed char", "unsigned char", "short", "int", "double", "int4"] {
        for index in indices {
            for condition in ["true", "t > 4", "t < 41", "t % 3 != 0"] {
                let report = run(&copy_program(element, index, condition));
                assert_eq!(report.stdout, "0", "{element}, {index}, {condition}");
                assert_eq!(kinds(&report), [], "{element}, {index}, {condition}");
            }
        }
    }
}

#[test]
fn a_store_defines_its_own_elements_and_no_others() {
    for element in ["char", "short", "int", "double"] {
        for (read, is_written) in [(2, false), (3, true), (34, true), (35, false)] {
            let report = run(&format!(
                r#"__global__ void k({element} *a) {{
                    a[threadIdx.x + 3] = 1;
                    __syncthreads();
                    if (a[{read}] > 1) printf("large");
                }}
                int main() {{ {element} *a; cudaMalloc(&a, 999); k<<<1, 32>>>(a); }}"#
            ));
            let expected = if is_written { vec![] } else { vec![FindingKind::Uninitialized] };
            assert_eq!(kinds(&report), expected, "{element}, {read}");
        }
    }
}

#[test]
fn an_undefined_variable_is_followed_in_a_frame_at_any_depth() {
    for depth in 0..40 {
        for (readers, is_set) in [(16, true), (17, false)] {
            let report = run(&format!(
                r#"__device__ void descend(int depth) {{
                    if (depth > 0) return descend(depth - 1);
                    int value;
                    if (threadIdx.x < 16) value = 1;
                    if (threadIdx.x < {readers} && value * 2 > 5) printf("large");
                }}
                __global__ void k() {{ descend({depth}); }}
                int main() {{ k<<<1, 32>>>(); }}"#
            ));
            let expected = if is_set { vec![] } else { vec![FindingKind::Uninitialized] };
            assert_eq!(kinds(&report), expected, "{depth}, {readers}");
        }
    }
}

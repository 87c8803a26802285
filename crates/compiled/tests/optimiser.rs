//! What the optimiser makes of small kernels. Each listing has the shape of nvcc's machine code for
//! the same source. `UPDATE_EXPECT=1 cargo test` rewrites them.
#![cfg(test)]

use expect_test::expect;
use warpscope_bytecode::Code;
use warpscope_compiled::{Kernel, OperationAction, compile};
use warpscope_lang::CompilerInput;

/// Compiles the kernel `k`, whose parameters are two pointers and a number.
fn build(kernel: &str, register_limit: Option<u32>) -> (Code, Kernel) {
    let text = format!("{kernel}\nint main() {{ k<<<1, 1>>>(0, 0, 0); }}");
    let input = CompilerInput::new("main.cu", &text, 900);
    let compilation = warpscope_lang::compile(&input);
    let program = compilation.result.unwrap();
    let id = program.functions.position(|function| &*function.name == "k").unwrap();
    let code = warpscope_bytecode::lower(program, compilation.sources).ok().unwrap();
    let kernel = compile(&code, id, register_limit);
    (code, kernel)
}

fn listing(qualifier: &str, body: &str) -> String {
    let parameters = format!("const float *{qualifier} in, float *{qualifier} out, int n");
    let (code, kernel) =
        build(&format!("__global__ void k({parameters}) {{ int t = threadIdx.x;\n{body} }}"), None);
    kernel.listing(&code)
}

fn count(kernel: &Kernel, action: OperationAction) -> usize {
    let operations = kernel.regions.iter().flat_map(|region| &region.operations);
    operations.filter(|operation| operation.action == action).count()
}

#[test]
fn a_store_holds_loads_back_unless_the_pointers_are_restricted() {
    let body = "out[t] = 0; for (int j = 0; j < 3; j++) out[t] += in[t + j];";
    expect![[r#"
        16 registers
        to line 2: op(4) op*2 op(2)*2 store4 load4 !op store4 load4 !op store4 load4 !op store4 exit
    "#]]
    .assert_eq(&listing("", body));
    expect![[r#"
        16 registers
        to line 2: op(4) op*2 op(2)*2 load4*3 !op*3 store4 exit
    "#]]
    .assert_eq(&listing("__restrict__", body));
}

#[test]
fn an_array_is_in_registers_if_all_of_its_indices_are_constants() {
    let sum = |index: &str| {
        format!(
            "float v[4]; for (int j = 0; j < 4; j++) v[j] = in[t + 32 * j]; out[t] = v[{index}] + \
             v[1];"
        )
    };
    expect![[r#"
        16 registers
        to line 2: op(4) op*2 op(2)*2 load4*2 !op store4 exit
    "#]]
    .assert_eq(&listing("", &sum("2")));
    expect![[r#"
        16 registers
        to line 2: op(5) op*7 op(2)*2 load4*4 !op*4 op store4 exit
    "#]]
    .assert_eq(&listing("", &sum("n")));
}

#[test]
fn loops_are_unrolled_by_their_stride_and_their_pragma() {
    let sum = |pragma: &str, step: &str| {
        format!(
            "float s = 0;\n{pragma}\nfor (int i = t; i < n; i += {step}) s += in[i];\nout[t] = s;"
        )
    };
    expect![[r#"
        24 registers
        to line 4: op(5) op*2 op(14) branch
        to line 4: op*3 load4*16 !op*16 branch
        to line 5: op op(2) store4 exit
    "#]]
    .assert_eq(&listing("", &sum("", "32")));
    expect![[r#"
        16 registers
        to line 4: op(5) op*2 branch
        to line 4: op*3 load4 !op branch
        to line 5: op op(2) store4 exit
    "#]]
    .assert_eq(&listing("", &sum("", "blockDim.x")));
    expect![[r#"
        16 registers
        to line 4: op(5) op*2 op(34) branch
        to line 4: op*3 load4 op load4 !op*2 branch
        to line 5: op op(2) store4 exit
    "#]]
    .assert_eq(&listing("", &sum("#pragma unroll 2", "(int)blockDim.x")));
    expect![[r#"
        16 registers
        to line 4: op(5) op*2 branch
        to line 4: op*3 load4 !op branch
        to line 5: op op(2) store4 exit
    "#]]
    .assert_eq(&listing("", &sum("#pragma unroll 1", "32")));
}

#[test]
fn what_a_loop_does_not_change_is_done_once() {
    let body = "float s = 0;\n#pragma unroll 1\nfor (int i = 0; i < n; i++) s = s * in[t] + \
        sqrtf(t);\nout[t] = s;";
    expect![[r#"
        16 registers
        to line 4: op(5) op*3 branch
        to line 4: op(2) op load4 op(10) !op op branch
        to line 4: op*3 branch
        to line 5: op(2) store4 exit
    "#]]
    .assert_eq(&listing("", body));
}

#[test]
fn shared_loads_merge_only_where_their_alignment_is_known() {
    let sum = |first: &str| {
        format!(
            "__shared__ float s[256]; s[t] = t; __syncthreads();\nfloat v = 0; for (int j = 0; j \
             < 4; j++) v += s[{first} + j]; out[t] = v;"
        )
    };
    expect![[r#"
        16 registers
        to line 2: op(3) op*3 store4 barrier
        to line 3: op*2 load16 op(2) !op op*3 store4 exit
    "#]]
    .assert_eq(&listing("", &sum("4 * t")));
    expect![[r#"
        16 registers
        to line 2: op(3) op*3 store4 barrier
        to line 3: load4*4 op op(2) !op*4 store4 exit
    "#]]
    .assert_eq(&listing("", &sum("t")));
}

#[test]
fn a_short_branch_is_predicated_and_a_long_one_is_not() {
    let guarded = |work: &str| format!("float v = in[t];\nif (t < n) {{ {work} }}\nout[t] = v;");
    expect![[r#"
        16 registers
        to line 4: op(5) op*3 op(2)*2 load4 !?op store4 exit
    "#]]
    .assert_eq(&listing("", &guarded("v = v * v + 1;")));
    expect![[r#"
        16 registers
        to line 3: op(5) op*3 op(2) load4 branch
        to line 3: !op op*11
        to line 4: op(2) !store4 exit
    "#]]
    .assert_eq(&listing("", &guarded(&"v = v * v + 1;".repeat(12))));
}

#[test]
fn a_load_under_a_second_condition_keeps_the_outer_branch() {
    let branches = |statement: &str| {
        let body = format!("int t = threadIdx.x; {statement} out[t + 1] = 1;");
        let source = format!("__global__ void k(const float *in, float *out, int n) {{ {body} }}");
        count(&build(&source, None).1, OperationAction::Branch)
    };
    assert_eq!(branches("if (t == 0 && n > 0) out[0] = in[n];"), 0);
    assert_eq!(branches("if (t == 0) out[0] = n > 0 ? in[n] : 0;"), 1);
}

#[test]
fn division_costs_what_its_divisor_makes_of_it() {
    let quotients = ["(unsigned)t / 8", "t / 7", "t / n", "t / 8.f", "t / 7.f"];
    let listings = quotients.map(|quotient| listing("", &format!("out[0] = {quotient};")));
    expect![[r#"
        16 registers
        to line 2: op(3) op*3 store4 exit
        16 registers
        to line 2: op(3) op op(3) op store4 exit
        16 registers
        to line 2: op(4) op op(9) op(12) op store4 exit
        16 registers
        to line 2: op(3) op*3 store4 exit
        16 registers
        to line 2: op(3) op*2 op(10) store4 exit
    "#]]
    .assert_eq(&listings.concat());
}

#[test]
fn calls_and_their_structs_vanish_but_recursion_stays() {
    let source = "struct Pair { float a, b; __device__ void add(float v) { a += v; b *= v; } };
        __device__ int depth(int n) { return n ? depth(n - 1) + 1 : 0; }
        __global__ void k(const float *in, float *out, int n) {
            Pair p = { 1, 2 };
            p.add(in[0]);
            out[depth(n)] = p.a - p.b;
        }";
    let (_, kernel) = build(source, None);
    assert_eq!(count(&kernel, OperationAction::Load { width: 4 }), 1);
    assert_eq!(count(&kernel, OperationAction::Store { width: 4 }), 1);
    assert_eq!(count(&kernel, OperationAction::Call), 2);
}

#[test]
fn registers_follow_what_is_alive_and_a_limit_spills_the_rest() {
    let source = |bounds: &str| {
        format!(
            "__global__ void {bounds} k(const float *in, float *out, int n) {{
                float sums[100];
                for (int j = 0; j < 100; j++) sums[j] = in[threadIdx.x + j];
                for (int i = 0; i < n; i++)
                    for (int j = 0; j < 100; j++) sums[j] = sums[j] * in[i] + j;
                for (int j = 0; j < 100; j++) out[j] = sums[j];
            }}"
        )
    };
    let (_, free) = build(&source(""), None);
    assert!((104..=128).contains(&free.registers), "{}", free.registers);
    assert_eq!(count(&free, OperationAction::Spill), 0);
    for (_, bounded) in
        [build(&source("__launch_bounds__(1024)"), None), build(&source(""), Some(64))]
    {
        assert_eq!(bounded.registers, 64);
        assert!(count(&bounded, OperationAction::Spill) >= 36);
    }
}

//! What lowering makes of small kernels. `UPDATE_EXPECT=1 cargo test` rewrites the listings.
#![cfg(test)]

use expect_test::expect;
use warpscope_bytecode::{Code, Processor, lower};
use warpscope_lang::{CompilerInput, compile};

/// Builds a source whose kernel `k` takes an `int *`.
fn build(kernel: &str) -> Code {
    let text = format!("{kernel}\nint main() {{ k<<<1, 1>>>(0); }}");
    let compilation = compile(&CompilerInput::new("main.cu", &text, 900));
    lower(compilation.result.unwrap(), compilation.sources).ok().unwrap()
}

fn listing(code: &Code, name: &str) -> String {
    let id = code.program.functions.position(|function| &*function.name == name).unwrap();
    code.disassemble(id, Processor::Device).unwrap()
}

#[test]
fn an_element_is_one_access() {
    let code = build(
        "__global__ void k(int *p) {
            __shared__ int tile[4][8];
            tile[threadIdx.y][threadIdx.x] = p[threadIdx.x + 1];
            __syncthreads();
            atomicAdd(p, __shfl_down_sync(~0u, tile[1][2], 4));
        }",
    );
    expect![[r#"
        k:
           0  r0 = thread index 0                              line 3
           1  r0 = Add32 r0, c10                               line 3
           2  r1 = load.4 [c8:2 + r0 * 4]                      line 3
           3  r2 = thread index 1                              line 3
           4  r3 = thread index 0                              line 3
           5  r4 = MulAdd32 r2, c14, r3                        line 3
           6  store.4 [c12:2 + r4 * 4], r1                     line 3
           7  arrive c0                                        line 4
           8  depart Plain                                     line 4
           9  r2 = load.4 [c12:2 + 40]                         line 5
          10  r3 = Move32 c18                                  line 5
          11  r4 = Move32 c20                                  line 5
          12  r1 = ShuffleDown c16, r2, r3:2                   line 5
          13  r0 = atomic Update(Add32) c8:2, r1, c0           line 5
          14  exit                                             line 6
    "#]]
    .assert_eq(&listing(&code, "k"));
}

#[test]
fn a_round_costs_one_branch_and_a_call_passes_registers() {
    let code = build(
        "__device__ int half(int x) { return x / 2; }
        __global__ void k(int *p) {
            for (int i = 0; i < *p; i++)
                p[1] += half(i);
        }",
    );
    expect![[r#"
        k:
           0  r1 = Move32 c0                                   line 3
           1  r2 = load.4 [c8:2]                               line 3
           2  if LessOrEqual r2, r1 go to 12                   line 3
           3  r3 = Move32 r1                                   line 4
           4  r2 = call c10:2, r3                              line 4
           5  r0 = Move32 r2                                   line 4
           6  r2 = load.4 [c8:2 + 4]                           line 4
           7  r2 = Add32 r2, r0                                line 4
           8  store.4 [c8:2 + 4], r2                           line 4
           9  r1 = Add32 r1, c12                               line 3
          10  r2 = load.4 [c8:2]                               line 3
          11  if Less r1, r2 go to 3                           line 3
          12  exit                                             line 5
        half:
           0  r2 = BiasI32 r1, c12                             line 1
           1  r0 = ShrI32 r2, c12                              line 1
           2  go to 4                                          line 1
           3  r0 = undefined                                   line 1
           4  return                                           line 1
    "#]]
    .assert_eq(&(listing(&code, "k") + &listing(&code, "half")));
}

#[test]
fn lanes_that_break_meet_the_others_after_the_loop() {
    let code = build(
        "__global__ void k(int *p) {
            int tries = 0;
            while (true) {
                if (p[0]) break;
                if (p[1]) p[2] = 1;
                tries++;
            }
            p[3] = tries;
        }",
    );
    let join_of_line = |line| {
        let mut device_code = code.first_device_pc..code.instructions.len() as u32;
        let branch = device_code
            .find(|&pc| code.line(pc) == line && code.instruction(pc).target().is_some());
        code.statement_line(code.flow.join_after(branch.unwrap()))
    };
    assert_eq!([join_of_line(4), join_of_line(5)], [8, 6]);
    let [only_loop] = &code.flow.loops[..] else { panic!("{:?}", code.flow.loops) };
    let tries = code.variables.iter().find(|variable| &*variable.name == "tries").unwrap();
    assert_eq!(only_loop.counters, [tries.register]);
}

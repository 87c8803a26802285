//! What tunes machine code reaches the typed program.
#![cfg(test)]

use warpscope_lang::ir::{Function, Program, Stmt, StmtKind, Unroll};
use warpscope_lang::{CompilerInput, compile};

fn program(text: &str) -> Program {
    compile(&CompilerInput::new("main.cu", text, 900)).result.unwrap()
}

fn function<'p>(program: &'p Program, name: &str) -> &'p Function {
    program.functions.iter().find(|function| &*function.name == name).unwrap()
}

fn unrolls(function: &Function, stmt: &Stmt) -> Vec<Option<Unroll>> {
    let own = matches!(stmt.kind, StmtKind::Loop { .. }).then(|| function.tuning.unroll(stmt));
    let inner = stmt.parts().1.into_iter().flat_map(|inner| unrolls(function, inner));
    own.into_iter().chain(inner).collect()
}

#[test]
fn a_pragma_belongs_to_the_loop_after_it() {
    let program = program(
        r#"#define TWO 2
        #define UNROLL _Pragma("unroll 3")
        template <int N> __global__ void k(int *p) {
            #pragma unroll
            for (int i = 0; i < 4; i++)
                #pragma unroll N * TWO
                for (int j = 0; j < 4; j++) p[j]++;
            while (*p) --*p;
            UNROLL do ++*p; while (*p < 4);
            int all[2] = {};
            #pragma unroll (1)
            for (int each : all) *p += each;
            #pragma unroll *p
            while (*p) --*p;
        }
        int main() { k<4><<<1, 1>>>(0); }"#,
    );
    let kernel = function(&program, "k<4>");
    let by = |count| Some(Unroll::By(count));
    let found = unrolls(kernel, kernel.body.as_ref().unwrap());
    assert_eq!(found, [Some(Unroll::Fully), by(8), None, by(3), by(1), None]);
}

#[test]
fn qualifiers_and_attributes_are_kept() {
    let program = program(
        "__noinline__ __device__ float f(float x) { return __expf(x); }
        __global__ void __launch_bounds__(256, 2) k(const float *__restrict__ const, float *);
        __global__ void k(const float *__restrict__ const in, float *out) {
            float *__restrict a = out, *b = out;
            *a = f(__ldg(in));
        }
        int main() {}",
    );
    let kernel = function(&program, "k");
    let restricted: Vec<_> = kernel.locals.iter().map(|local| local.is_restrict).collect();
    assert_eq!(restricted, [true, false, true, false]);
    assert_eq!((kernel.max_threads, kernel.tuning.min_blocks), (Some(256), Some(2)));
    assert!(function(&program, "f").tuning.is_noinline && !kernel.tuning.is_noinline);
    assert!(function(&program, "__expf").tuning.is_fast_math);
    assert!(function(&program, "__ldg<float>").tuning.is_read_only_load);
}

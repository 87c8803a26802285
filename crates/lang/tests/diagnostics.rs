//! What a person is told about a source that cannot run.
#![cfg(test)]

use proptest::prelude::*;
use warpscope_lang::{CompilerInput, Diagnostic, compile};

/// One error, as a person reads it.
#[derive(Debug, PartialEq)]
struct ShownError {
    line: u32,
    message: String,
    hint: String,
}

fn errors(text: &str) -> Vec<ShownError> {
    let compiled = compile(&CompilerInput::new("main.cu", text, 900));
    let shown = |error: Diagnostic| ShownError {
        line: compiled.sources.line(error.span),
        message: error.message,
        hint: error.hint.unwrap_or_default(),
    };
    compiled.result.err().unwrap_or_default().into_iter().map(shown).collect()
}

#[track_caller]
fn assert_says(text: &str, words: &str) {
    let errors = errors(text);
    let said = errors.first().map(|error| format!("{}; {}", error.message, error.hint));
    assert!(said.is_some_and(|said| said.contains(words)), "{text}\nwanted {words}: {errors:?}");
}

#[test]
fn several_errors_are_reported_at_once() {
    let found = errors(
        "__global__ void k(int *p) {
            int i = threadidx.x;
            p[i] = (1 + ;
            p[i] = 2
            p[i].x = 3;
        }
        int main() { k<<<1, 1>>>(); }",
    );
    assert_eq!(found.iter().map(|error| error.line).collect::<Vec<_>>(), [2, 3, 4, 5, 7]);
    assert!(found[0].hint.contains("did you mean `threadIdx`?"), "{found:?}");
}

#[test]
fn the_sides_are_kept_apart() {
    assert_says("void f() {} __global__ void k() { f(); } int main() {}", "__device__");
    assert_says("__device__ void f() {} int main() { f(); }", "host code cannot call");
    assert_says("__global__ void k() {} int main() { k(); }", "<<<");
    assert_says("int main() { return threadIdx.x; }", "threadIdx");
    assert_says("int main() { __syncthreads(); }", "__syncthreads");
    assert_says("__global__ int k() { return 1; } int main() {}", "void");
}

#[test]
fn common_slips_get_their_own_hint() {
    assert_says("__global__ void k() {} int main() { k<<1, 1>>(); }", "<<<");
    assert_says("__global__ void k(float *p) { atomicAdd(p[0], 1); } int main() {}", "`&`");
    assert_says("__global__ void k(int n) {} int main() { k<<1, 1>>(4); }", "<<<");
    assert_says("#define N 32;\nint a[N]; int main() {}", "#define");
    assert_says("int main() { const int n = 1; n = 2; }", "const");
    assert_says("#include \"mine.h\"\nint main() {}", "mine.h");
    assert_says("__global__ void k() {}", "main");
}

#[test]
fn what_is_missing_is_named() {
    for (text, words) in [
        ("struct A {}; struct B : virtual A {}; int main() { B b; }", "virtual bases"),
        (
            "struct A { virtual void f() {} }; struct B { virtual void g() {} }; \
             struct C : A, B {}; int main() { C c; }",
            "a second base",
        ),
        (
            "__global__ void k() { asm(\"wgmma.fence.sync.aligned;\"); } \
             int main() { k<<<1, 1>>>(); }",
            "`wgmma.fence.sync.aligned`",
        ),
        (
            "__global__ void k(cudaTextureObject_t t) { tex3D(t, 0, 0, 0); } \
             int main() { k<<<1, 1>>>(0); }",
            "one or two dimensions",
        ),
        (
            "struct A { A(int) {} }; struct B : A { using A::A; }; int main() { B b(1); }",
            "inherited",
        ),
        ("struct A { int a; }; struct B : A { int b; }; int main() { B b{{1}, 2}; }", "base class"),
        ("struct A { int a; }; int main() { int A::*p; }", "pointers to members"),
        ("template <class... T> int f(T... t) { return (t + ...); } int main() { f(1); }", "fold"),
        ("void f(int) {} void f(float) {} int main() { void (*p)(int) = f; }", "as a value is not"),
        ("int main() { std::vector v{1}; }", "from a constructor is not"),
        ("#include <deque>\nint main() { std::deque<int> d; }", "<deque>"),
        ("int main() { std::make_unsigned<int>::type n; }", "`std::make_unsigned`"),
        (
            "#include <cub/cub.cuh>\nint main() { using S = cub::BlockRadixSort<int, 32, 4>; }",
            "`cub::BlockRadixSort`",
        ),
        ("int main() { std::thread worker; }", "outside the part of CUDA"),
        ("const int &five = 5; int main() { return five; }", "refers to a temporary"),
        ("int main() { freopen(\"in\", \"r\", stdin); }", "not supported"),
        ("int main() { cufftHandle plan; }", "outside the part of CUDA"),
        (
            "namespace cg = cooperative_groups;
  __global__ void k() { cg::tiled_partition<64>(cg::this_thread_block()); }
              int main() { k<<<1, 64>>>(); }",
            "tiles of",
        ),
    ] {
        assert_says(text, words);
    }
    assert_says("i\0n\0t\0", "UTF-8");
}

#[test]
fn what_is_missing_blocks_only_a_program_that_uses_it() {
    for (unused, usage) in [
        ("void f() { std::thread worker; }", "f();"),
        ("__global__ void k() { asm(\"exit;\"); }", "k<<<1, 1>>>();"),
        ("__device__ void f() { asm(\"exit;\"); } __global__ void k() { f(); }", "k<<<1, 1>>>();"),
        ("struct A { void f() {} void g() { typeid(1); } };", "A().g();"),
        ("struct A { int A::*a; };", "A a; a.a = 0;"),
        ("int n = pthread_self();", "return n;"),
        ("struct A { static int n; }; int A::n = pthread_self();", "return A::n;"),
        ("struct A { int n = pthread_self(); };", "A a;"),
        ("struct A { int n = pthread_self(); }; void f() { A a; }", "A a;"),
        ("struct A { int n = pthread_self(); A() {} };", "A a;"),
        ("void f(int = pthread_self());\nvoid f(int) {}", "f();"),
        ("#include <cufft.h>\nvoid f() { cufftHandle handle; }", "f();"),
    ] {
        assert_eq!(errors(&format!("{unused} int main() {{}}")), [], "{unused}");
        assert_ne!(errors(&format!("{unused} int main() {{ {usage} }}")), [], "{unused}");
    }
    assert_says("void f() { int *p = 1.5; } int main() {}", "expected `int *`");
}

#[test]
fn classes_keep_their_rules() {
    assert_says("class A { int n; }; int main() { A().n; }", "private");
    assert_says("struct A { virtual void f() = 0; }; int main() { A a; }", "abstract");
    assert_says(
        "struct A { virtual void f() {} }; struct B : A { void f() const override {} }; \
         int main() {}",
        "overrides no",
    );
    assert_says("struct A { void f() {} }; int main() { const A a = {}; a.f(); }", "`const`");
    assert_says(
        "struct A { void f() {} }; __global__ void k(A a) { a.f(); } int main() {}",
        "__device__",
    );
    assert_says("int main() { int n; [] { return n; }; }", "capture");
    assert_says("int main() { std::unique_ptr<int> a, b = a; }", "deleted");
}

#[test]
fn only_a_struct_without_a_name_is_called_by_its_alias() {
    let main = "int main() { Alias a; int n = a; }";
    assert_says(&format!("typedef struct {{}} Alias; {main}"), "`Alias`");
    assert_says(
        &format!("namespace n {{ typedef struct {{}} Alias; }} using n::Alias; {main}"),
        "`Alias`",
    );
    assert_says(&format!("typedef struct my_struct {{}} Alias; {main}"), "`my_struct`");
}

#[test]
fn a_new_array_must_hold_its_list() {
    assert_says("int main() { new int[2]{1, 2, 3}; }", "too many values");
    assert_eq!(errors("int main() { int n = 3; new int[2]{1, 2}; new int[n]{1, 2}; }"), []);
}

#[test]
fn a_statement_outside_functions_is_not_taken_for_a_declaration() {
    for text in [
        "a[i] = b[i] * 3;",
        "int n; n = 3;",
        "__global__ void k() {} k<<<1, 1>>>();",
        "std::cout << 1;",
        "struct A { int n; n += 1; };",
    ] {
        assert_says(&format!("{text} int main() {{}}"), "outside every function");
    }
    assert_says("int main() { a[i] = b[i] * 3; }", "`a` is not declared");
    assert_says("using Row = real[3]; int main() {}", "unknown type `real`");
}

/// A program's main thread has this much stack, and a test's has less.
fn on_a_main_threads_stack(checks: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(8 << 20).spawn(checks).unwrap().join().unwrap();
}

#[test]
fn a_long_program_is_not_a_deep_one() {
    let many: String =
        (0..500).map(|n| format!("std::size_t *a{n}[2]; using T{n} = std::size_t *;")).collect();
    assert_eq!(errors(&format!("{many} struct A {{ {many} }}; int main() {{ {many} }}")), []);
}

#[test]
fn templates_and_constants_without_end_are_refused() {
    on_a_main_threads_stack(|| {
        for (text, words) in [
            ("template <int N> struct A { enum { v = A<N + 1>::v }; }; int n = A<0>::v;", "nested"),
            ("template <class T> struct A : A<A<T>> {}; A<int> a;", "nested"),
            ("template <class T> void f(T t) { f(&t); } void g() { f(1); }", "nested"),
            (
                "template <int N> void f() { f<2 * N>(); f<2 * N + 1>(); } void g() { f<1>(); }",
                "instances",
            ),
            (
                "template <class... T> void f(T... t) { f(t..., t...); } void g() { f(1); }",
                "nested",
            ),
            ("struct A { int n; A(int = A().n); }; A a;", "nested"),
            ("constexpr int f(int n) { return f(n + 1); } int a[f(0)];", "compile time"),
            ("constexpr int f() { while (true) {} } int a[f()];", "compile time"),
        ] {
            assert_says(&format!("{text} int main() {{}}"), words);
        }
    });
}

#[test]
fn sources_that_would_exhaust_the_machine_are_refused() {
    let open = "(".repeat(100_000);
    let close = ")".repeat(100_000);
    let doubling: String = (0..40).map(|n| format!("#define M{} M{n} M{n}\n", n + 1)).collect();
    let checks = move || {
        assert_says(&format!("int main() {{ return {open}0{close}; }}"), "nested");
        assert_says(&format!("#define M0 ;\n{doubling} int main() {{ M40 }}"), "macro");
        assert_says(&" ".repeat(2 << 20), "larger");
    };
    on_a_main_threads_stack(checks);
}

#[test]
fn files_as_editors_save_them_are_read() {
    let text = "#define TWO 1 + \\\n 1\n// caf\u{e9}\nint main() {\n\treturn TWO;\n}";
    for saved in [format!("\u{feff}{text}"), text.replace('\n', "\r\n"), text.replace('\n', "\r")] {
        assert_eq!(errors(&saved), []);
        assert_eq!(errors(&saved.replace("return TWO", "return x"))[0].line, 5);
    }
}

#[test]
fn builtins_have_help() {
    let builtins = warpscope_lang::help::builtins();
    let help = builtins.iter().find(|builtin| builtin.name == "__syncthreads").unwrap();
    assert_eq!(help.declaration, "void __syncthreads()");
    assert!(help.summary.contains("block"));
}

proptest! {
    /// Half-typed programs are the editor's usual input.
    #[test]
    fn any_cut_gives_errors_within_the_text(
        start in 0..900usize,
        length in 0..60usize,
        filler in "[ -~]{0,3}",
    ) {
        let mut text = include_str!("../../../tests/bench/matmul.cu").to_string();
        text.replace_range(start..start + length, &filler);
        for ShownError { line, message, .. } in errors(&text) {
            prop_assert!(line as usize <= text.lines().count() + 1 && !message.is_empty());
        }
    }
}

/// A library is parsed only for a program that asks for it, so nothing else would show its slips.
#[test]
fn the_libraries_can_be_included_together() {
    let headers = "queue helper_cuda.h helper_math.h strings.h nvtx3/nvToolsExt.h curand.h \
        cublas_v2.h cub/cub.cuh thrust/sort.h cuda/atomic cuda/barrier mma.h";
    let includes: Vec<_> =
        headers.split_whitespace().map(|name| format!("#include <{name}>\n")).collect();
    let main =
        "int main() { cudaGraph_t graph; cudaMemPool_t pool; int T, N; sscanf(\"\", \"\"); }";
    assert_eq!(errors(&(includes.concat() + main)), []);
}

//! An answer is not blamed for warnings about the exercise's own code.
#![cfg(test)]

use warpscope_scenario::lesson::Exercise;
use warpscope_sim::config::File;

const LESSON: &str = "# Sizes

## Store it

```exercise
starter: store.cu
case: seed=0 | 4
goal: Nothing is reported | findings = 0
```
";

/// Its `main` prints a `size_t` with `%d`.
const STARTER: &str = r#"__global__ void store(size_t *size) {}
int main() {
    size_t *size;
    cudaMallocManaged(&size, sizeof *size);
    store<<<1, 1>>>(size);
    cudaDeviceSynchronize();
    printf("%d", *size);
}
"#;

fn passes(body: &str) -> bool {
    let files = [("lesson.md", LESSON), ("store.cu", STARTER)]
        .map(|(name, text)| File { name: name.into(), text: text.into() });
    let answer = format!("__global__ void store(size_t *size) {{ {body} }}");
    Exercise::read(&files).unwrap().grade(&answer).has_passed()
}

#[test]
fn only_warnings_about_its_own_code_fail_an_answer() {
    assert!(passes("*size = 4;"));
    assert!(!passes(r#"*size = 4; printf("%.0d", size_t{0});"#));
}

//! Finding the constants that make a program too large.
#![cfg(test)]

use warpscope_scenario::scale_down::{ScaledDown, SizeSearch};
use warpscope_sim::config::File;
use warpscope_sim::gpu::Preset;
use warpscope_sim::{Settings, build_files};

fn scale_down(text: &str) -> Option<ScaledDown> {
    let settings = Settings::new(Preset::H100);
    let build = |text: &str| build_files(&[File::main(text)], &settings).ok();
    let mut search = SizeSearch::new(text, settings.clone());
    loop {
        if let Some(result) = search.advance(5_000_000, &build) {
            return result;
        }
    }
}

#[test]
fn equal_sizes_shrink_together_and_other_numbers_stay() {
    let scaled = scale_down(
        "#define TILE 1024
        const unsigned SEED = 2654435761u;
        __global__ void k(int *cells, int rows, int columns) {
            int row = blockIdx.x * TILE + threadIdx.x;
            if (row < rows) for (int c = 0; c < columns; c++) cells[c * rows + row] = SEED;
        }
        int main() {
            int rows = 1 << 16, columns = 1 << 16;
            int *cells;
            cudaMalloc(&cells, sizeof(int) * rows * columns);
            k<<<(rows + TILE - 1) / TILE, TILE>>>(cells, rows, columns);
            return cudaDeviceSynchronize();
        }",
    )
    .unwrap();
    let [(first, size), (second, same)] = &scaled.changes[..] else { panic!("{scaled:?}") };
    assert_eq!((&**first, &**second, size), ("rows", "columns", same));
    assert!(size.is_power_of_two() && *size >= 2048, "{size}");
    assert!(scaled.text.contains(&format!("int rows = {size}, columns = {size};")));
}

#[test]
fn an_exponent_is_lowered() {
    let text = "int main() { int power = 40; long n = 1L << power, sum = 0;
        for (long i = 0; i < n; i++) sum = sum * 3 + (sum >> 5) + i; return 0; }";
    let changes = scale_down(text).unwrap().changes;
    assert!(matches!(&changes[..], [(name, 16..30)] if name == "power"), "{changes:?}");
}

#[test]
fn nothing_is_offered_for_an_endless_loop() {
    assert_eq!(
        scale_down("const int N = 5000; int main() { for (int i = 0; i < N; i *= 2) {} }"),
        None
    );
}

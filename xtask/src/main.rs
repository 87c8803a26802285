//! `cargo xtask`: builds, serves and tests Warpscope, installing the tools that it lacks.

mod assets;
#[path = "../../crates/lang/src/headers/libraries.rs"]
#[expect(dead_code, reason = "only their names and text are needed here")]
mod libraries;
mod tools;

use anyhow::{Result, bail};
use xshell::{Shell, cmd};

use crate::tools::WASM;

const USAGE: &str = "usage: cargo xtask COMMAND
  serve [ARGS]   build the page and serve it; ARGS go to `trunk serve`
  dist           write the release site to dist/
  test           run the tests, native and in Chromium and Firefox
  long           run the tests that take minutes: all recorded timings, and a long fuzz
  sites          build MkDocs, Sphinx, mdBook and reveal.js sites by the manual, and open them
  lint           run the formatters' checks, the linters and the type checker
  bench          time the benchmarks natively and in Chromium
  assets         gather the editor, the fonts, the libraries and the course; Trunk calls this";

fn main() -> Result<()> {
    let shell = &Shell::new()?;
    shell.change_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));

    let mut arguments = std::env::args().skip(1);
    match arguments.next().as_deref() {
        Some("serve") => serve(shell, arguments),
        Some("dist") => dist(shell),
        Some("test") => test(shell),
        Some("long") => long(shell),
        Some("sites") => sites(shell),
        Some("lint") => lint(shell),
        Some("bench") => bench(shell),
        Some("assets") => assets::build(shell, &tools::npm_packages(shell)?),
        _ => bail!(USAGE),
    }
}

fn serve(shell: &Shell, arguments: impl Iterator<Item = String>) -> Result<()> {
    let trunk = tools::for_the_page(shell)?;
    // Trunk puts a reloading script in a build that it serves, so that build stays out of `dist`.
    let folder = "target/served";
    cmd!(shell, "{trunk} serve --release --dist {folder} --serve-base / {arguments...}").run()?;
    Ok(())
}

fn dist(shell: &Shell) -> Result<()> {
    let trunk = tools::for_the_page(shell)?;
    Ok(cmd!(shell, "{trunk} build --release").run()?)
}

fn test(shell: &Shell) -> Result<()> {
    cmd!(shell, "cargo test --workspace").run()?;
    dist(shell)?;
    tools::chromium(shell)?;
    tools::firefox(shell)?;
    run_npm_script(shell, "test")
}

fn long(shell: &Shell) -> Result<()> {
    cmd!(shell, "cargo test -p warpscope-sim --test ladders -- --ignored --nocapture").run()?;
    let seed = shell.var("PROPTEST_RNG_SEED").unwrap_or("7".into());
    cmd!(shell, "cargo test -p warpscope-sim -p warpscope-scenario --test fuzz")
        .env("PROPTEST_CASES", "20000")
        .env("PROPTEST_RNG_SEED", seed)
        .run()?;
    Ok(())
}

fn sites(shell: &Shell) -> Result<()> {
    dist(shell)?;
    tools::chromium(shell)?;
    tools::site_generators(shell)?;
    run_npm_script(shell, "sites")
}

fn lint(shell: &Shell) -> Result<()> {
    tools::wasm_target(shell)?;
    // Without Node.js the last check cannot run, which is better learnt before the slow ones.
    tools::npm_packages(shell)?;
    cmd!(shell, "cargo fmt --all --check").run()?;
    cmd!(shell, "cargo clippy --workspace --all-targets --all-features -- -D warnings").run()?;
    cmd!(shell, "cargo clippy --all-targets --target {WASM} -- -D warnings").run()?;
    run_npm_script(shell, "lint")
}

fn bench(shell: &Shell) -> Result<()> {
    cmd!(shell, "cargo build --release --package warpscope").run()?;
    dist(shell)?;
    tools::chromium(shell)?;
    run_npm_script(shell, "bench")
}

fn run_npm_script(shell: &Shell, script: &str) -> Result<()> {
    let npm = tools::npm_packages(shell)?;
    Ok(cmd!(shell, "{npm} run {script}").run()?)
}

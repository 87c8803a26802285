//! `cargo xtask`: builds, serves and tests Warpscope, installing the tools that it lacks.

mod assets;
#[path = "../../crates/lang/src/headers/libraries.rs"]
#[expect(dead_code, reason = "only their names and text are needed here")]
mod libraries;
mod tools;

use anyhow::{Result, bail};
use xshell::{Shell, cmd};

const USAGE: &str = "usage: cargo xtask COMMAND
  serve [ARGS]   build the page and serve it; ARGS go to `trunk serve`
  dist           write the release site to dist/
  test           run the tests, native and in Chromium and Firefox
  sites          build MkDocs, Sphinx, mdBook and reveal.js sites by the manual, and open them
  lint           run the formatters' checks, the linters and the type checker
  bench          time the benchmarks natively and in Chromium
  assets         gather the editor, the fonts, the libraries and the course; Trunk calls this";

fn main() -> Result<()> {
    let shell = &Shell::new()?;
    shell.change_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    let mut arguments = std::env::args().skip(1);
    let npm = || tools::npm_packages(shell);
    match arguments.next().as_deref() {
        Some("serve") => {
            let trunk = tools::for_the_page(shell)?;
            // Its own folder, because a served build has a reloading script in it.
            cmd!(
                shell,
                "{trunk} serve --release --dist target/served --serve-base / {arguments...}"
            )
            .run()?;
        }
        Some("dist") => dist(shell)?,
        Some("test") => {
            cmd!(shell, "cargo test --workspace").run()?;
            dist(shell)?;
            tools::chromium(shell)?;
            tools::firefox(shell)?;
            let npm = npm()?;
            cmd!(shell, "{npm} test").run()?;
        }
        Some("sites") => {
            dist(shell)?;
            tools::chromium(shell)?;
            tools::site_generators(shell)?;
            let npm = npm()?;
            cmd!(shell, "{npm} run sites").run()?;
        }
        Some("lint") => {
            tools::wasm_target(shell)?;
            let npm = npm()?;
            cmd!(shell, "cargo fmt --all --check").run()?;
            cmd!(shell, "cargo clippy --workspace --all-targets --all-features -- -D warnings")
                .run()?;
            cmd!(
                shell,
                "cargo clippy --all-targets --target wasm32-unknown-unknown -- -D warnings"
            )
            .run()?;
            cmd!(shell, "{npm} run lint").run()?;
        }
        Some("bench") => {
            cmd!(shell, "cargo build --release --package warpscope").run()?;
            dist(shell)?;
            tools::chromium(shell)?;
            let npm = npm()?;
            cmd!(shell, "{npm} run bench").run()?;
        }
        Some("assets") => assets::build(shell, &npm()?)?,
        _ => bail!(USAGE),
    }
    Ok(())
}

fn dist(shell: &Shell) -> Result<()> {
    let trunk = tools::for_the_page(shell)?;
    Ok(cmd!(shell, "{trunk} build --release").run()?)
}

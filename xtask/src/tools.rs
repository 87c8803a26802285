//! Finds each tool at its pinned version, or installs it in a cache of Warpscope's own.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

const TRUNK_VERSION: &str = "0.21.14";
const MDBOOK_VERSION: &str = "0.5.2";
const PYTHON_PACKAGES: [&str; 2] = ["mkdocs==1.6.1", "sphinx==9.0.4"];
pub const WASM: &str = "wasm32-unknown-unknown";
const CHROMIUM_NAMES: [&str; 4] = ["chromium", "chromium-browser", "google-chrome", "chrome"];

/// Gets everything that Trunk calls onto the shell's path, and gives Trunk's own.
pub fn for_the_page(shell: &Shell) -> Result<PathBuf> {
    wasm_target(shell)?;
    npm_packages(shell)?;
    // `wasm-opt` comes from npm.
    prepend_to_path(shell, shell.current_dir().join("node_modules/.bin"))?;
    let bindgen_version = locked_version(shell, "wasm-bindgen")?;
    cargo_tool(shell, "wasm-bindgen-cli", "wasm-bindgen", &bindgen_version)?;

    // Trunk reads this variable as a flag of its own, and refuses the usual value `1`.
    if shell.var_os("NO_COLOR").is_some() {
        shell.set_var("NO_COLOR", "true");
    }
    cargo_tool(shell, "trunk", "trunk", TRUNK_VERSION)
}

pub fn wasm_target(shell: &Shell) -> Result<()> {
    let libraries = cmd!(shell, "rustc --print target-libdir --target {WASM}").read()?;
    if !shell.path_exists(libraries) {
        cmd!(shell, "rustup target add {WASM}")
            .run()
            .context("install Rust's WebAssembly target")?;
    }
    Ok(())
}

/// Installs what `package-lock.json` lists unless that is there already, and gives npm's path.
pub fn npm_packages(shell: &Shell) -> Result<PathBuf> {
    const INSTALLED: &str = "node_modules/.installed-lock.json";
    let npm = which::which("npm").context("Warpscope needs Node.js 20 or later, with npm")?;
    let lock = shell.read_file("package-lock.json")?;
    if shell.read_file(INSTALLED).ok().as_ref() != Some(&lock) {
        cmd!(shell, "{npm} ci").run()?;
        shell.write_file(INSTALLED, lock)?;
    }
    Ok(npm)
}

/// Sets `CHROMIUM` for the browser tests, or else installs Playwright's own browser.
pub fn chromium(shell: &Shell) -> Result<()> {
    let found = shell
        .var_os("CHROMIUM")
        .map(PathBuf::from)
        .or_else(|| CHROMIUM_NAMES.iter().find_map(|name| which::which(name).ok()));
    if let Some(path) = found {
        shell.set_var("CHROMIUM", path);
        return Ok(());
    }
    let npm = npm_packages(shell)?;
    let installed = cmd!(shell, "{npm} exec -- playwright install chromium").run();
    installed.context(
        "no Chromium found: install it (as with `apt-get install chromium`), or set CHROMIUM to \
         its path",
    )
}

/// Sets `FIREFOX` for the browser tests.
pub fn firefox(shell: &Shell) -> Result<()> {
    if shell.var_os("FIREFOX").is_none() {
        let path = which::which("firefox-esr").or_else(|_| which::which("firefox"));
        shell.set_var("FIREFOX", path.context("install Firefox, or set FIREFOX to its path")?);
    }
    Ok(())
}

/// Gets MkDocs, Sphinx and mdBook onto the shell's path.
pub fn site_generators(shell: &Shell) -> Result<()> {
    let environment = cache()?.join("python");
    if !environment.exists() {
        cmd!(shell, "python3 -m venv {environment}").run()?;
    }
    cmd!(shell, "{environment}/bin/pip install --quiet {PYTHON_PACKAGES...}").run()?;
    prepend_to_path(shell, environment.join("bin"))?;
    cargo_tool(shell, "mdbook", "mdbook", MDBOOK_VERSION)?;
    Ok(())
}

/// Gives the path of a crate's program, and installs it first unless that version is at hand.
fn cargo_tool(shell: &Shell, package: &str, program: &str, version: &str) -> Result<PathBuf> {
    let root = cache()?.join(format!("{package}-{version}"));
    prepend_to_path(shell, root.join("bin"))?;

    let has_version = |path: &PathBuf| {
        cmd!(shell, "{path} --version").read().is_ok_and(|text| {
            text.split_whitespace().any(|word| word.trim_start_matches('v') == version)
        })
    };
    let find = || which::which_in(program, shell.var_os("PATH"), shell.current_dir());
    if !find().is_ok_and(|path| has_version(&path)) {
        eprintln!(
            "Installing {package} {version} in {}. This takes some minutes, once.",
            root.display()
        );
        cmd!(shell, "cargo install --locked {package} --version {version} --root {root}").run()?;
    }
    Ok(find()?)
}

/// The folder that tools are installed in.
fn cache() -> Result<PathBuf> {
    let general = env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(general.context("set XDG_CACHE_HOME to a folder for tools")?.join("warpscope"))
}

fn prepend_to_path(shell: &Shell, folder: PathBuf) -> Result<()> {
    let path = shell.var_os("PATH").unwrap_or_default();
    let folders = std::iter::once(folder).chain(env::split_paths(&path));
    shell.set_var("PATH", env::join_paths(folders)?);
    Ok(())
}

/// A crate's version in `Cargo.lock`, where it is on the line after the crate's name.
fn locked_version(shell: &Shell, package: &str) -> Result<String> {
    let lock = shell.read_file("Cargo.lock")?;
    let mut entry = lock.lines().skip_while(|line| *line != format!("name = \"{package}\""));
    let version = entry.nth(1).and_then(|line| line.split('"').nth(1));
    Ok(version.with_context(|| format!("Cargo.lock has no {package}"))?.into())
}

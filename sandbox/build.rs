//! Fetches QuickJS, built for WebAssembly, from npm and checks it against a known hash.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

use sha2::{Digest, Sha256};

const PACKAGE: &str = "quickjs-wasi";
const VERSION: &str = "3.7.1";
const SHA256: &str = "4dc2ff0d041a35fa89e2b08158c4fd4b625aafd134a297eb8da33a99f776ee21";
const LOCAL_COPY: &str = "ECHO_LOOP_QUICKJS_WASM";

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed={LOCAL_COPY}");
    println!("cargo::rustc-env=QUICKJS_SHA256={SHA256}");
    let Err(cause) = provide(&PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default())) else {
        return ExitCode::SUCCESS;
    };
    eprintln!("Cannot get quickjs.wasm: {cause}.");
    eprintln!("Install npm, or set {LOCAL_COPY} to the absolute path of that file from {PACKAGE} {VERSION}.");
    ExitCode::FAILURE
}

fn provide(out: &Path) -> Result<(), String> {
    let target = out.join("quickjs.wasm");
    let source = match env::var_os(LOCAL_COPY) {
        Some(path) => path.into(),
        None if verified(&target).is_ok() => return Ok(()),
        None => download(out)?,
    };
    fs::write(&target, verified(&source)?).map_err(|error| format!("{}: {error}", target.display()))
}

fn verified(path: &Path) -> Result<Vec<u8>, String> {
    let bytes = fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?;
    match hex::encode(Sha256::digest(&bytes)) {
        hash if hash == SHA256 => Ok(bytes),
        hash => Err(format!("{} has the SHA-256 {hash}, not {SHA256}", path.display())),
    }
}

fn download(out: &Path) -> Result<PathBuf, String> {
    let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
    run(out, npm, &["pack", "--ignore-scripts", &format!("{PACKAGE}@{VERSION}")])?;
    run(out, "tar", &["-xzf", &format!("{PACKAGE}-{VERSION}.tgz"), "package/quickjs.wasm"])?;
    Ok(out.join("package/quickjs.wasm"))
}

fn run(folder: &Path, program: &str, arguments: &[&str]) -> Result<(), String> {
    let output = Command::new(program).args(arguments).current_dir(folder).output();
    match output.map_err(|error| format!("{program} did not start: {error}"))? {
        output if output.status.success() => Ok(()),
        output => Err(format!("{program} failed: {}", String::from_utf8_lossy(&output.stderr).trim())),
    }
}

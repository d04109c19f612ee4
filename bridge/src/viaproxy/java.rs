//! Finds a Java that can run ViaProxy: on the `PATH`, in `JAVA_HOME`, or the Minecraft launcher's own.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use anyhow::bail;
use tokio::process::Command;

const OLDEST_VERSION: u32 = 17;
const VERSION_WAIT: Duration = Duration::from_secs(20);
const PROGRAM: &str = if cfg!(windows) { "java.exe" } else { "java" };
/// All that Java gets of our environment, which also holds keys, tokens and passwords.
const PASSED_VARIABLES: [&str; 9] =
    ["PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "TEMP", "TMP", "SYSTEMROOT", "USERPROFILE"];
/// Where the launcher keeps its runtimes: a variable, and a folder beneath it.
const LAUNCHER_FOLDERS: [(&str, &str); 5] = [
    ("LOCALAPPDATA", "Packages/Microsoft.4297127D64EC6_8wekyb3d8bbwe/LocalCache/Local/runtime"),
    ("ProgramFiles(x86)", "Minecraft Launcher/runtime"),
    ("APPDATA", ".minecraft/runtime"),
    ("HOME", "Library/Application Support/minecraft/runtime"),
    ("HOME", ".minecraft/runtime"),
];

/// A command that sees none of our secrets, and does not outlive its handle.
pub(super) fn command(java: &Path) -> Command {
    let passed = PASSED_VARIABLES.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
    let mut command = Command::new(java);
    command.env_clear().envs(passed).stdin(Stdio::null()).kill_on_drop(true);
    command
}

pub(super) async fn find() -> anyhow::Result<PathBuf> {
    let mut too_old = String::new();
    for java in candidates(|name| std::env::var_os(name)) {
        let ran = tokio::time::timeout(VERSION_WAIT, command(&java).arg("-version").output()).await;
        // macOS has a `java` that only says that there is no Java.
        let Some(output) = ran.ok().and_then(Result::ok).filter(|output| output.status.success()) else { continue };
        match major_version(&String::from_utf8_lossy(&output.stderr)) {
            Some(version) if version < OLDEST_VERSION => too_old = format!(" {} is Java {version}.", java.display()),
            _ => return Ok(java),
        }
    }
    bail!(
        "ViaProxy, which translates between versions, needs Java {OLDEST_VERSION} or later, and there is none on the \
         PATH, in JAVA_HOME or in the Minecraft launcher's folders.{too_old} Install it from https://adoptium.net."
    )
}

fn candidates(variable: impl Fn(&str) -> Option<OsString>) -> Vec<PathBuf> {
    let mut folders: Vec<_> = std::env::split_paths(&variable("PATH").unwrap_or_default()).collect();
    folders.extend(variable("JAVA_HOME").map(|home| Path::new(&home).join("bin")));
    let roots = LAUNCHER_FOLDERS.iter().filter_map(|(name, folder)| Some(Path::new(&variable(name)?).join(folder)));
    // Each runtime lies at ROOT/NAME/PLATFORM/NAME.
    let platforms = roots.flat_map(|root| subfolders(&root)).flat_map(|runtime| subfolders(&runtime));
    for runtime in platforms.flat_map(|platform| subfolders(&platform)) {
        folders.extend([runtime.join("bin"), runtime.join("jre.bundle/Contents/Home/bin")]);
    }
    // A relative entry would run whatever lies in the current folder.
    folders.into_iter().map(|folder| folder.join(PROGRAM)).filter(|java| java.is_absolute() && java.is_file()).collect()
}

fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let mut found: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    found.sort();
    found
}

/// From `openjdk version "21.0.4"`, or from `java version "1.8.0_402"`.
fn major_version(banner: &str) -> Option<u32> {
    let version = banner.split_once("version \"")?.1;
    version.strip_prefix("1.").unwrap_or(version).split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn java_is_looked_for_on_the_path_then_in_java_home_then_in_the_launcher() {
        let home = tempfile::tempdir().unwrap();
        let expected = [
            "on path",
            "jdk/bin",
            "Library/Application Support/minecraft/runtime/epsilon/mac-os-arm64/epsilon/jre.bundle/Contents/Home/bin",
            ".minecraft/runtime/java-runtime-epsilon/linux/java-runtime-epsilon/bin",
        ]
        .map(|folder| home.path().join(folder).join(PROGRAM));
        for java in &expected {
            std::fs::create_dir_all(java.parent().unwrap()).unwrap();
            std::fs::write(java, "").unwrap();
        }
        let folder = |name: &str| match name {
            "PATH" => Some("on path"),
            "JAVA_HOME" => Some("jdk"),
            "HOME" => Some(""),
            _ => None,
        };
        assert_eq!(candidates(|name| Some(home.path().join(folder(name)?).into())), expected);
    }

    #[test]
    fn old_and_new_version_banners_are_read() {
        assert_eq!(major_version("openjdk version \"21.0.4\" 2024-07-16"), Some(21));
        assert_eq!(major_version("java version \"1.8.0_402\""), Some(8));
        assert_eq!(major_version("openjdk version \"25-ea\""), Some(25));
        assert_eq!(major_version(""), None);
    }
}

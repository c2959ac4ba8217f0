//! Finds the user's JDK, makes commands that run it, and builds Pathsmith's own Java programs with it.

use std::ffi::{OsStr, OsString};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

pub use api::cache_directory;
use api::{Diagnosis, Error, Result};
use sandbox::Command;

/// The oldest JDK that can build the facts program. Projects may be at any older language level.
const OLDEST_VERSION: u32 = 17;
const INSTALL_ADVICE: &str =
    "install a JDK, version 17 or later, and set JAVA_HOME or put `javac` on your PATH";
/// Options that start a short-lived JVM quickly, and leave nothing in the temporary directory.
pub const QUICK_START: [&str; 3] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"];

/// Java sources for [`Toolchain::build`], by directory and class.
macro_rules! embed {
    ($($directory:literal: $($name:literal)*;)*) => {
        &[$($((
            concat!($name, ".java"),
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../instrumentation/java/", $directory, "/", $name, ".java")),
        )),*),*]
    };
}
pub(crate) use embed;

#[derive(Clone, Debug)]
pub struct Toolchain {
    /// JAVA_HOME.
    pub home: PathBuf,
    /// `17.0.15`.
    pub version: String,
    /// 17 for `17.0.15`.
    pub major: u32,
}

impl Toolchain {
    /// The JDK that Maven would use: that of JAVA_HOME, or else the one on the PATH.
    pub fn find() -> Result<Self> {
        let named = env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        let from_path = || Some(on_path("javac")?.canonicalize().ok()?.parent()?.parent()?.to_owned());
        let home =
            named.or_else(from_path).ok_or_else(|| Error::input("no JDK was found", INSTALL_ADVICE))?;
        Self::at(&if home.join("release").is_file() { home } else { reported_home(&home).unwrap_or(home) })
    }

    pub fn at(home: &Path) -> Result<Self> {
        let release = fs::read_to_string(home.join("release")).unwrap_or_default();
        let version = release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION="));
        let (Some(version), true) = (version, home.join("bin/javac").is_file()) else {
            return Err(Error::input(format!("{} is not a JDK", home.display()), INSTALL_ADVICE));
        };
        let version = version.trim().trim_matches('"').to_owned();
        match feature_number(&version) {
            Some(major) if major >= OLDEST_VERSION => Ok(Self { home: home.to_owned(), version, major }),
            _ => Err(Error::input(
                format!("the JDK in {} is too old: {version}", home.display()),
                INSTALL_ADVICE,
            )),
        }
    }

    pub fn java(&self) -> Command {
        self.tool("java")
    }

    pub fn javac(&self) -> Command {
        let mut command = self.tool("javac");
        command.args(QUICK_START.map(|option| format!("-J{option}")));
        command
    }

    fn tool(&self, name: &str) -> Command {
        let mut command = Command::new(self.home.join("bin").join(name));
        for variable in
            ["CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "JDK_JAVAC_OPTIONS", "_JAVA_OPTIONS"]
        {
            command.env_remove(variable);
        }
        allow_any_file_name(&mut command);
        command
    }

    /// Compiles embedded sources, given as file names and texts, and gives the directory of their classes.
    /// The result is cached; it goes in `scratch` where the cache cannot be written.
    pub fn build(
        &self,
        name: &str,
        files: &[(&str, &str)],
        options: &[&OsStr],
        scratch: &Path,
    ) -> Result<PathBuf> {
        match cache_directory().map(|cache| self.build_in(&cache, name, files, options)) {
            Some(Ok(classes)) => Ok(classes),
            _ => self.build_in(scratch, name, files, options),
        }
    }

    fn build_in(
        &self,
        cache: &Path,
        name: &str,
        files: &[(&str, &str)],
        options: &[&OsStr],
    ) -> Result<PathBuf> {
        let doing = format!("building the Java {name} program");
        let failed = |cause| Error::internal(&doing, cause);
        let mut hasher = DefaultHasher::new();
        (files, options, &self.version, &self.home).hash(&mut hasher);
        let classes = cache.join(format!("java-{name}-{:016x}", hasher.finish()));
        if classes.is_dir() {
            return Ok(classes);
        }
        fs::create_dir_all(cache).map_err(failed)?;
        let work = tempfile::Builder::new().prefix("build-").tempdir_in(cache).map_err(failed)?;
        let mut javac = self.javac();
        javac.args(["-encoding", "UTF-8", "-proc:none", "-nowarn", "-d", "built"]).args(options);
        for (file, text) in files {
            let path = work.path().join(file);
            path.parent()
                .map_or(Ok(()), fs::create_dir_all)
                .and_then(|()| fs::write(&path, text))
                .map_err(failed)?;
            javac.arg(file);
        }
        let output = javac.current_dir(work.path()).timeout(Duration::from_secs(600)).output();
        let output = output.map_err(|cause| Error::internal(&doing, cause))?;
        if !output.status.success() {
            return Err(Error::internal(&doing, String::from_utf8_lossy(&output.stderr).trim()));
        }
        // Renaming is atomic, so that runs which race here all find a whole program.
        match fs::rename(work.path().join("built"), &classes) {
            Err(cause) if !classes.is_dir() => Err(failed(cause)),
            _ => Ok(classes),
        }
    }
}

/// The home of the JDK behind a launcher, such as a version manager's.
fn reported_home(prefix: &Path) -> Option<PathBuf> {
    let mut java = Command::new(on_path("java").filter(|_| prefix.is_dir())?);
    let output =
        java.args(["-XshowSettings:properties", "-version"]).timeout(Duration::from_secs(60)).output();
    let settings = String::from_utf8(output.ok()?.stderr).ok()?;
    settings.lines().find_map(|line| line.trim().strip_prefix("java.home = ")).map(PathBuf::from)
}

/// Checks that there are a JDK and a build tool.
pub(crate) fn diagnose() -> Vec<Diagnosis> {
    let diagnosis =
        |subject: &str, found: String, advice| Diagnosis { subject: subject.to_owned(), found, advice };
    let jdk = match Toolchain::find() {
        Ok(jdk) => diagnosis("jdk", format!("{} in {}", jdk.version, jdk.home.display()), None),
        Err(Error::Input { cause, advice }) => diagnosis("jdk", cause, Some(advice)),
        Err(Error::Internal(cause)) => diagnosis("jdk", cause, Some(INSTALL_ADVICE.to_owned())),
    };
    std::iter::once(jdk).chain(crate::build::diagnose()).collect()
}

/// A JVM spells file names in its locale's encoding, which is ASCII where there is no locale.
pub(crate) fn allow_any_file_name(command: &mut Command) {
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"]
        .iter()
        .filter_map(|name| env::var(name).ok())
        .find(|it| !it.is_empty());
    if cfg!(target_os = "linux") && locale.is_none_or(|it| it == "C" || it == "POSIX") {
        command.env("LC_ALL", "C.UTF-8");
    }
}

pub(crate) fn on_path(program: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .map(|directory| directory.join(program))
        .find(|path| path.is_file())
}

/// 8 for `1.8` or `1.8.0_392`; 17 for `17` or `17.0.15`.
pub(crate) fn feature_number(version: &str) -> Option<u32> {
    let version = version.strip_prefix("1.").unwrap_or(version);
    version.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
}

/// A class path, as the JDK's tools take it.
pub fn class_path(entries: impl IntoIterator<Item = impl AsRef<Path>>) -> OsString {
    let entries: Vec<OsString> = entries.into_iter().map(|entry| entry.as_ref().into()).collect();
    entries.join(OsStr::new(":"))
}

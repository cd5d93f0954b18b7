//! Builds the console in `OUT_DIR`, and writes the table of its files for `network::page`.
//!
//! Nothing is written in the source tree, so that `cargo install` and `cargo package` work.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

const LOCK: &str = "package-lock.json";
const SOURCES: [&str; 6] =
    ["src", "index.html", "tsconfig.json", "vite.config.js", "package.json", LOCK];

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let copy = out.join("console");
    if copy.join("src").exists() {
        fs::remove_dir_all(copy.join("src"))?;
    }
    for source in SOURCES {
        let source = Path::new("console").join(source);
        println!("cargo::rerun-if-changed={}", source.display());
        for file in files(&source)? {
            fs::create_dir_all(out.join(&file).parent().expect("a file has a folder"))?;
            fs::write(out.join(&file), fs::read(&file)?)?;
        }
    }

    // `npm ci` empties `node_modules` first, so an install that breaks off leaves no stamp.
    let (lock, stamp) = (fs::read(copy.join(LOCK))?, copy.join("node_modules/.installed"));
    if fs::read(&stamp).ok().as_ref() != Some(&lock) {
        npm(&copy, "ci --omit=dev --ignore-scripts --prefer-offline --no-audit --no-fund");
        fs::write(stamp, lock)?;
    }
    npm(&copy, "run build");

    let (dist, mut table) = (copy.join("dist"), String::new());
    for file in
        files(&dist.join("assets"))?.iter().filter(|it| it.extension().is_some_and(|it| it != "gz"))
    {
        let path = Path::new("/").join(file.strip_prefix(&dist).expect("it is in there"));
        let gzip = Some(file.with_added_extension("gz")).filter(|it| it.exists());
        let gzip = gzip.map_or("None".into(), |it| format!("Some(include_bytes!({it:?}))"));
        let _ = writeln!(
            table,
            "File {{ path: {path:?}, plain: include_bytes!({file:?}), gzip: {gzip} }},"
        );
    }
    fs::write(out.join("console.rs"), format!("&[\n{table}]"))
}

/// The file itself, or every file under a folder.
fn files(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let inside = fs::read_dir(path)?.map(|entry| files(&entry?.path()));
    let mut all = inside.collect::<io::Result<Vec<_>>>()?.concat();
    all.sort();
    Ok(all)
}

fn npm(folder: &Path, arguments: &str) {
    let mut npm = Command::new("npm");
    // Cargo reads this script's standard output as instructions.
    npm.args(arguments.split(' ')).current_dir(folder).stdin(Stdio::null()).stdout(io::stderr());
    let problem = match npm.env("NODE_ENV", "production").status() {
        Ok(status) if status.success() => return,
        Ok(status) => format!("`npm {arguments}` ended with {status}"),
        Err(cause) => format!("npm could not start: {cause}"),
    };
    eprintln!("The console could not be built: {problem}.");
    eprintln!("It needs Node.js 20.19 or later with npm, and the npm registry.");
    std::process::exit(1);
}

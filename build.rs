//! Joins the Lua files into the bundle that the library embeds, and sets compiler and linker flags.

#[path = "scripts/build/lua_version.rs"]
mod lua_version;

use std::path::{self, PathBuf};
use std::{env, fs};

fn main() {
    // The package for Rust hosts is one folder down.
    let is_for_rust_host = env!("CARGO_PKG_NAME") == "fastclass-mlua";
    if is_for_rust_host {
        env::set_current_dir("..").unwrap();
    }
    for input in ["src", "LICENSE"] {
        println!("cargo::rerun-if-changed={}", path::absolute(input).unwrap().display());
    }
    write_bundle();

    let (version, sizes) = (lua_version::set(), "src/tracking/search/sizes.lua");
    let name = format!("[\"Lua {}.{}\"]", version / 10, version % 10);
    assert!(read(sizes).contains(&name), "add {name} to BY_VERSION in {sizes}");
    if env::var("CARGO_CFG_SANITIZE").is_ok_and(|sanitizers| sanitizers.contains("address")) {
        println!("cargo::rustc-cfg=address_sanitizer");
    }
    match env::var("CARGO_CFG_TARGET_OS").as_deref() {
        _ if is_for_rust_host => println!("cargo::rustc-cfg=rust_host\ncargo::rustc-cfg=linked_statically"),
        // Lua's symbols come from the host at load time.
        Ok("macos" | "ios") => println!("cargo::rustc-cdylib-link-arg=-Wl,-undefined,dynamic_lookup"),
        Ok("windows") => {}
        // `pin_library` in src/vm/host.rs says why the library is never unloaded. With `now`, a function that the
        // host lacks fails the load, and not its first call.
        _ => println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete,-z,now"),
    }
}

fn read(path: &str) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{path}: {error}")).replace("\r\n", "\n")
}

/// Writes the same text as `scripts/bundle.lua`, so that building needs no Lua, and its table of contents for `loader.rs`.
fn write_bundle() {
    let mut text = format!(
        "-- fastclass in one file, made by scripts/bundle.lua. Edit the sources, not this.\n\
         --[[\n{}]]\nlocal VERSION, sources = \"{}\", {{}}\n",
        read("LICENSE"),
        env!("CARGO_PKG_VERSION"),
    );
    let header = 0..text.len();
    let prelude: String = read("src/prelude.lua")
        .lines()
        .filter(|line| !line.starts_with("--"))
        .flat_map(|line| [line.trim(), " "])
        .collect();
    let mut modules = Vec::new();
    for path in read("src/modules.txt").lines().filter(|line| line.ends_with(".lua")) {
        let name = path.trim_end_matches(".lua").replace('/', ".");
        text += &format!("sources[\"{name}\"] = function(require, ...)\n");
        let start = text.len();
        if name != "support.host" {
            text += &prelude;
        }
        text += &(read(&format!("src/{path}")) + "end\n");
        modules.push((name, start..text.len()));
    }
    let loader = text.len()..;
    text += &read("src/loader.lua");

    let folder = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    let contents = format!("Contents {{ header: {header:?}, modules: &{modules:?}, loader: {loader:?} }}");
    fs::write(folder.join("contents.rs"), contents).unwrap();
    fs::write(folder.join("bundle.lua"), text).unwrap();
}

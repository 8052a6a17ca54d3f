//! Finds the library's parts in the tree, names the Lua version, and sets link flags.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=src");
    name_the_version();
    println!("cargo::rustc-check-cfg=cfg(address_sanitizer, linked_statically)");
    if env::var("CARGO_CFG_SANITIZE").is_ok_and(|sanitizers| sanitizers.contains("address")) {
        println!("cargo::rustc-cfg=address_sanitizer");
    }
    generate("parts.rs", &format!("&[{}]", parts_in(Path::new("src"), "")));
    generate("entry_points.rs", &entry_points());
    generate("shape.rs", &shape_items());

    match env::var("CARGO_CFG_TARGET_OS").as_deref() {
        // Lua's symbols come from the host at load time.
        Ok("macos" | "ios") => println!("cargo::rustc-cdylib-link-arg=-Wl,-undefined,dynamic_lookup"),
        Ok("windows") => {}
        // lua_close unloads libraries before it runs the last finalizers and frees the last objects.
        // A function that the host lacks must fail the load, not its first call.
        _ => println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete,-z,now"),
    }
}

/// Sets `since_lua52` and so on, up to the version of the cargo feature. LuaJIT has the API of 5.1.
fn name_the_version() {
    let own = env::vars().find_map(|(name, _)| name.strip_prefix("CARGO_FEATURE_LUA")?.parse().ok());
    for version in 52..=59 {
        println!("cargo::rustc-check-cfg=cfg(since_lua{version})");
        if version <= own.unwrap_or(51) {
            println!("cargo::rustc-cfg=since_lua{version}");
        }
    }
}

fn generate(name: &str, source: &str) {
    fs::write(PathBuf::from(env::var_os("OUT_DIR").unwrap()).join(name), source).unwrap();
}

/// A `loader::Part` for each Lua file. A Rust file of the same name is its native twin.
fn parts_in(folder: &Path, prefix: &str) -> String {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let mut parts = String::new();
    for path in paths {
        let name = format!("{prefix}{}", path.file_stem().unwrap().to_str().unwrap());
        if path.is_dir() {
            parts += &parts_in(&path, &format!("{name}."));
        } else if path.extension().is_some_and(|extension| extension == "lua") {
            let twin = match path.with_extension("rs").exists() {
                true => format!("crate::{}::open", name.replace('.', "::")),
                false => "|_, _| {}".to_owned(),
            };
            // Lua's lines keep their numbers, and the chunk's `...` is left for the twin.
            let source = format!(
                "local require = ... return function(...) {}\nend",
                fs::read_to_string(&path).unwrap()
            );
            let name = name.strip_suffix(".init").unwrap_or(&name);
            writeln!(parts, "Part {{ name: {name:?}, source: {source:?}, open_twin: {twin} }},").unwrap();
        }
    }
    parts
}

/// The public modules that `src/manifest.lua` lists.
fn entry_points() -> String {
    let manifest = fs::read_to_string("src/manifest.lua").unwrap();
    let modules = manifest.split('"').skip(1).step_by(2).filter(|text| text.starts_with("fastclass"));
    let entries = modules.map(|name| format!("luaopen_{} => c{name:?},", name.replace('.', "_")));
    format!("entry_points! {{ {} }}", entries.collect::<String>())
}

/// A constant for each `NAME = position,` line of `src/engine/shape.lua`.
fn shape_items() -> String {
    let source = fs::read_to_string("src/engine/shape.lua").unwrap();
    let items = source.lines().filter_map(|line| line.trim().strip_suffix(',')?.split_once(" = "));
    items.map(|(name, position)| format!("pub const {name}: i32 = {position};\n")).collect()
}

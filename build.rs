//! Joins the Lua files into the bundle that the library embeds, and sets compiler and linker flags.

#[path = "scripts/build/lua_version.rs"]
mod lua_version;

use std::path::PathBuf;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rerun-if-changed=LICENSE");
    fs::write(PathBuf::from(env::var_os("OUT_DIR").unwrap()).join("bundle.lua"), bundle()).unwrap();

    lua_version::main();
    if env::var("CARGO_CFG_SANITIZE").is_ok_and(|sanitizers| sanitizers.contains("address")) {
        println!("cargo::rustc-cfg=address_sanitizer");
    }
    match env::var("CARGO_CFG_TARGET_OS").as_deref() {
        // Lua's symbols come from the host at load time.
        Ok("macos" | "ios") => println!("cargo::rustc-cdylib-link-arg=-Wl,-undefined,dynamic_lookup"),
        Ok("windows") => {}
        // lua_close unloads libraries before it runs the last finalizers and frees the last objects.
        // A function that the host lacks must fail the load, not its first call.
        _ => println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete,-z,now"),
    }
}

fn read(path: &str) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{path}: {error}")).replace("\r\n", "\n")
}

/// The same text as `scripts/bundle.lua` writes, made here so that building needs no Lua.
fn bundle() -> String {
    let mut text = format!(
        "-- fastclass in one file, made by scripts/bundle.lua. Edit the sources, not this.\n\
         --[[\n{}]]\nlocal VERSION, sources = \"{}\", {{}}\n",
        read("LICENSE"),
        env!("CARGO_PKG_VERSION"),
    );
    for module in read("src/modules.txt").lines().filter_map(|line| line.strip_suffix(".lua")) {
        let (name, source) = (module.replace('/', "."), read(&format!("src/{module}.lua")));
        text += &format!("sources[\"{name}\"] = function(require, ...)\n{source}end\n");
    }
    text + &read("src/loader.lua")
}

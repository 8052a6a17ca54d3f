//! Link flags, and names for what the Lua versions have in common.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");

    println!("cargo::rustc-check-cfg=cfg(api51)");
    if cfg!(any(feature = "lua51", feature = "luajit")) {
        println!("cargo::rustc-cfg=api51");
    }

    match env::var("CARGO_CFG_TARGET_OS").as_deref() {
        // Lua's symbols come from the host at load time.
        Ok("macos" | "ios") => println!("cargo::rustc-cdylib-link-arg=-Wl,-undefined,dynamic_lookup"),
        Ok("windows") => {}
        // Lua 5.1 unloads libraries in lua_close, before older finalizers that may still call us.
        _ => println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete"),
    }
}

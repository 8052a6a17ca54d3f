//! Tells the compiler which Lua a build is for. `build.rs` uses it, and so does the crate that tests `src/vm`.

use std::env;

/// Sets `since_lua52` and so on, up to the version of the cargo feature. LuaJIT has the API of 5.1.
/// Returns that version, such as 54.
pub fn set() -> u8 {
    let own = env::vars().find_map(|(name, _)| name.strip_prefix("CARGO_FEATURE_LUA")?.parse().ok());
    let own = own.unwrap_or(51);
    for version in 52..=59 {
        println!("cargo::rustc-check-cfg=cfg(since_lua{version})");
        if version <= own {
            println!("cargo::rustc-cfg=since_lua{version}");
        }
    }
    println!("cargo::rustc-check-cfg=cfg(address_sanitizer, linked_statically, rust_host)");
    own
}

/// For the crate that has this file as its whole build script.
#[allow(dead_code)]
fn main() {
    set();
}

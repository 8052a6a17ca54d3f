//! Which Lua loaded the library. Until [`check`] has passed, only the functions that every Lua
//! has, with the same signature, may be called.

use super::layout::Layout;
use super::stack::api;
use super::{Results, Stack, Vm};
use mlua::ffi::{self, lua_State};
use std::ffi::{CStr, c_int, c_void};
use std::slice;

/// Functions that only some versions export are weak, so that the wrong Lua can load the library and be
/// told so, where it would otherwise report an undefined symbol. So each that this build calls is looked for.
macro_rules! weak_functions {
    ($($condition:meta => $($name:ident)*;)*) => {
        #[cfg(all(unix, not(target_vendor = "apple"), not(linked_statically)))]
        mod weak {
            $($(
                #[cfg($condition)]
                std::arch::global_asm!(concat!(".weak ", stringify!($name)));
                #[cfg($condition)]
                unsafe extern "C" {
                    fn $name();
                }
            )*)*

            pub fn first_missing() -> Option<&'static str> {
                $($(
                    #[cfg($condition)]
                    if std::hint::black_box($name as *const ()).is_null() {
                        return Some(stringify!($name));
                    }
                )*)*
                None
            }
        }

        #[cfg(not(all(unix, not(target_vendor = "apple"), not(linked_statically))))]
        mod weak {
            pub fn first_missing() -> Option<&'static str> {
                None
            }
        }
    };
}

weak_functions! {
    not(since_lua52) => lua_call lua_pcall lua_equal lua_getfenv lua_tonumber luaL_loadbuffer;
    not(since_lua53) => lua_insert lua_replace;
    not(since_lua54) => lua_newuserdata;
    since_lua52 => lua_callk lua_pcallk lua_absindex lua_compare lua_tonumberx luaL_loadbufferx;
    all(since_lua52, not(since_lua54)) => lua_getuservalue;
    since_lua53 => lua_rotate lua_copy lua_isyieldable luaL_checkversion_;
    since_lua54 => lua_getiuservalue lua_newuserdatauv;
}

#[cfg(all(feature = "luajit", panic = "abort"))]
compile_error!(
    "with panic = \"abort\", any Lua error would abort LuaJIT: set CARGO_PROFILE_RELEASE_PANIC=unwind"
);

/// The start of a dumped function, which names the VM even where `_VERSION` was removed.
#[derive(Default)]
pub(super) struct Header {
    bytes: [u8; 12],
    length: usize,
}

impl Header {
    /// Stack: unchanged
    pub(super) fn of(lua: &mut Stack) -> Self {
        extern "C-unwind" fn collect(
            _: *mut lua_State,
            start: *const c_void,
            length: usize,
            header: *mut c_void,
        ) -> c_int {
            if length > 0 {
                // SAFETY: lua_dump passes `length` readable bytes, and the header given below.
                let (piece, header) = unsafe {
                    let piece = slice::from_raw_parts(start.cast::<u8>(), length);
                    (piece, &mut *header.cast::<Header>())
                };
                for (to, from) in header.bytes.iter_mut().skip(header.length).zip(piece) {
                    *to = *from;
                }
                header.length += length;
            }
            0
        }
        let mut header = Self::default();
        if api!(lua, luaL_loadstring, c"".as_ptr()) != ffi::LUA_OK {
            api!(lua, lua_error);
        }
        api!(lua, lua_dump, collect, (&raw mut header).cast(), 0);
        lua.pop(1);
        header
    }

    /// For LuaJIT. Its frames have two slots exactly when its references have 64 bits.
    pub(super) fn has_gc64(&self) -> bool {
        self.bytes[4] & 0x08 != 0
    }

    pub(super) fn is_luajit(&self) -> bool {
        self.bytes.starts_with(b"\x1bLJ")
    }

    fn version(&self) -> u8 {
        if self.is_luajit() { 0x51 } else { self.bytes[4] }
    }
}

fn version_name(version: u8) -> (&'static str, &'static str) {
    match version {
        0x51 => ("Lua 5.1 or LuaJIT", "lua51"),
        0x52 => ("Lua 5.2", "lua52"),
        0x53 => ("Lua 5.3", "lua53"),
        0x54 => ("Lua 5.4", "lua54"),
        0x55 => ("Lua 5.5", "lua55"),
        _ => ("an unknown Lua", "that it needs, if there is one"),
    }
}

/// Stack: unchanged
pub fn is_luajit(lua: &mut Stack) -> bool {
    Header::of(lua).is_luajit()
}

/// LuaJIT cannot unwind a frame that was built with `panic = "abort"`, and ends the process. So an entry point
/// raises that refusal by a tail call, which leaves no frame of ours. Stack: as `open`
#[inline(always)]
pub fn unless_errors_abort(lua: Stack, open: impl FnOnce(Stack) -> Results) -> Results {
    #[inline(never)]
    fn push_refusal(mut lua: Stack) -> bool {
        let refuses = is_luajit(&mut lua);
        if refuses {
            lua.push_str(
                "fastclass was built with panic = \"abort\", with which any Lua error would abort LuaJIT: \
                 rebuild it with \"unwind\"",
            );
        }
        refuses
    }
    // Not as mlua declares it, which would put a handler around the call.
    unsafe extern "C" {
        fn lua_error(state: *mut lua_State) -> c_int;
    }
    if cfg!(panic = "abort") && push_refusal(Stack(lua.0)) {
        // SAFETY: the state is the running one, and has the message on top.
        return unsafe { lua_error(lua.0) };
    }
    open(lua)
}

/// Raises an error unless this build can talk to the host. Stack: unchanged
pub fn check(lua: &mut Stack) {
    let header = Header::of(lua);
    if header.version() != Vm::VERSION {
        let (host, feature) = version_name(header.version());
        lua.raise(&[
            "fastclass was built for ",
            version_name(Vm::VERSION).0,
            " but loaded by ",
            host,
            ": rebuild it with the cargo feature ",
            feature,
        ]);
    }

    if let Some(name) = weak::first_missing() {
        lua.raise(&["fastclass needs the function ", name, ", which this host does not export"]);
    }
    check_constants(lua);

    // Before 5.3 the header ends with the size of a number and whether it is an integer.
    #[cfg(not(since_lua53))]
    if !header.is_luajit() && header.bytes[10..] != [size_of::<ffi::lua_Number>() as u8, 0] {
        lua.raise(&["core and library have incompatible numeric types"]);
    }
    #[cfg(since_lua53)]
    {
        // `LUAL_NUMSIZES`. The host compares it first, so a version sent as the wrong type is harmless.
        let sizes = size_of::<ffi::lua_Integer>() * 16 + size_of::<ffi::lua_Number>();
        let version = 500.0 + f64::from(Vm::VERSION & 0xf);
        api!(lua, luaL_checkversion_, version, sizes);
    }

    #[cfg(windows)]
    pin_library();
}

/// Raises an error unless the numbers in the host's `lua.h` are the usual ones. Stack: unchanged
fn check_constants(lua: &mut Stack) {
    // This call only computes, and leaves a pseudo-index as it is.
    #[cfg(since_lua52)]
    if [0, 1].map(|above| {
        api!(lua, lua_absindex, ffi::LUA_REGISTRYINDEX + above) == ffi::LUA_REGISTRYINDEX + above
    }) != [true, false]
    {
        lua.raise(&["fastclass cannot run on this Lua, whose registry has another index, as with another LUAI_MAXSTACK", USE_THE_FILE]);
    }
    let names = [
        c"nil",
        c"boolean",
        c"userdata",
        c"number",
        c"string",
        c"table",
        c"function",
        c"userdata",
        c"thread",
    ];
    if !(0..).zip(names).all(|(code, name)| lua.type_is_called(code, name)) {
        lua.raise(&[
            "fastclass cannot run on this Lua, which has other type codes, as with added vector types",
            USE_THE_FILE,
        ]);
    }
}

const USE_THE_FILE: &str = "; the single-file fastclass.lua can";

impl Stack {
    /// For a code from 0 to 8, and on Lua 5.1 also 9.
    pub(super) fn type_is_called(&self, code: c_int, name: &CStr) -> bool {
        let own = api!(self, lua_typename, code);
        // SAFETY: the name is a constant string.
        unsafe { CStr::from_ptr(own) == name }
    }
}

/// What `-z nodelete` does elsewhere: see `build.rs`.
#[cfg(windows)]
fn pin_library() {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleExW(flags: u32, address: *const c_void, module: *mut *mut c_void) -> i32;
    }
    const PIN_BY_ADDRESS: u32 = 0x1 | 0x4;
    let mut module = std::ptr::null_mut();
    // SAFETY: the address is inside this library, and `module` is writable.
    unsafe { GetModuleHandleExW(PIN_BY_ADDRESS, pin_library as *const c_void, &mut module) };
}

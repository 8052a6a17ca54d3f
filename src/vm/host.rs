//! Checks that the Lua which loaded the library is one that this build can talk to.
//!
//! Until then, only functions that every Lua has, with the same signature, may be called. So an entry point gets an
//! [`Unchecked`] state, and the only way from that to a [`Stack`] is through the check.

use super::layout::Layout;
use super::stack::api;
use super::{Results, Stack, Vm};
use mlua::ffi::{self, lua_State};
use std::ffi::{CStr, c_int, c_void};
use std::marker::PhantomData;
use std::slice;

/// Imports weakly the functions that only some Lua versions export. The wrong Lua can then load the library and get
/// a clear message, in place of "undefined symbol". A missing weak function is null, so `check` looks for each.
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
    not(since_lua52) => lua_call lua_pcall lua_equal lua_getfenv lua_objlen lua_tonumber luaL_loadbuffer;
    not(since_lua53) => lua_insert lua_replace;
    not(since_lua54) => lua_newuserdata;
    since_lua52 => lua_callk lua_pcallk lua_absindex lua_compare lua_rawlen lua_tonumberx luaL_loadbufferx;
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
        unsafe extern "C-unwind" fn collect(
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
        lua.reserve(1);
        if api!(lua, luaL_loadstring, c"".as_ptr()) != ffi::LUA_OK {
            api!(lua, lua_error);
        }
        api!(lua, lua_dump, collect, (&raw mut header).cast(), 0);
        lua.pop(1);
        header
    }

    /// For LuaJIT. Its frames take two cells exactly when its references have 64 bits.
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

/// The two digits of a version, such as "5" and "4".
fn digits_of(version: u8) -> [&'static str; 2] {
    [version >> 4, version & 0xf].map(|digit| &"0123456789??????"[digit.into()..=digit.into()])
}

/// Stack: unchanged
pub fn is_luajit(lua: &mut Stack) -> bool {
    Header::of(lua).is_luajit()
}

/// The state that Lua passes to an entry point.
#[repr(transparent)]
pub struct Unchecked<'call>(pub(super) Stack<'call>);

impl<'call> Unchecked<'call> {
    /// Calls `open`, or raises an error if this build cannot run on the host. Stack: as for `open`
    #[inline(always)]
    pub fn check_then(self, open: impl FnOnce(Stack<'call>) -> Results<'call>) -> Results<'call> {
        // Not as mlua declares it, which would put a handler around the call.
        unsafe extern "C" {
            fn lua_error(state: *mut lua_State) -> c_int;
        }
        let lua = self.0;
        // LuaJIT ends the process if an error passes a frame that was built with `panic = "abort"`. So this
        // refusal is raised by a tail call, which leaves no frame of ours.
        if cfg!(panic = "abort") && push_refusal_of_luajit(lua.0) {
            // SAFETY: the state is the running one, and has the message on top.
            return Results(unsafe { lua_error(lua.0) }, PhantomData);
        }
        open(checked(lua))
    }

    /// The same, for a function that the host calls and Lua does not. Stack: unchanged
    pub fn check(self) -> Stack<'call> {
        checked(self.0)
    }
}

/// Stack: -> the message if the host is LuaJIT, or nothing
#[inline(never)]
fn push_refusal_of_luajit(state: *mut lua_State) -> bool {
    // SAFETY: `check_then` passes its state, and every Lua has the functions that are called here.
    let mut lua = unsafe { Stack::from_state(state) };
    let refuses = is_luajit(&mut lua);
    if refuses {
        lua.push_str(
            "fastclass was built with panic = \"abort\", with which any Lua error would abort LuaJIT: \
             rebuild it with \"unwind\"",
        );
    }
    refuses
}

/// Takes the stack by value: a reference to a local of `check_then` would rule out the tail call there.
#[inline(never)]
fn checked(mut lua: Stack) -> Stack {
    check(&mut lua);
    lua
}

/// Raises an error unless this build can talk to the host. Stack: unchanged
fn check(lua: &mut Stack) {
    let header = Header::of(lua);
    if header.version() != Vm::VERSION {
        let ([major, minor], [host_major, host_minor]) =
            (digits_of(Vm::VERSION), digits_of(header.version()));
        #[rustfmt::skip]
        lua.raise(&[
            "fastclass was built for Lua ", major, ".", minor, " but loaded by Lua ", host_major, ".", host_minor,
            ": rebuild it with the cargo feature lua", host_major, host_minor,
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

    pin_library();
}

/// Raises an error unless the numbers in the host's `lua.h` are the usual ones. Stack: unchanged
fn check_constants(lua: &mut Stack) {
    // `lua_absindex` reads no value, and returns an index unchanged exactly if it is a pseudo-index.
    #[cfg(since_lua52)]
    {
        let is_pseudo = |index| api!(lua, lua_absindex, index) == index;
        if !is_pseudo(ffi::LUA_REGISTRYINDEX) || is_pseudo(ffi::LUA_REGISTRYINDEX + 1) {
            lua.raise(&[
                "fastclass cannot run on this Lua, whose registry has another index, as with another LUAI_MAXSTACK",
                USE_THE_FILE,
            ]);
        }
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

impl Stack<'_> {
    /// Lua names the type codes 0 to 8, and Lua 5.1 also 9.
    pub(super) fn type_is_called(&self, code: c_int, name: &CStr) -> bool {
        self.expect((0..=if cfg!(since_lua52) { 8 } else { 9 }).contains(&code));
        let own = api!(self, lua_typename, code);
        // SAFETY: the name is a constant string.
        unsafe { CStr::from_ptr(own) == name }
    }
}

/// Keeps the library in memory until the process ends. `lua_close` unloads C modules before it runs the last
/// finalizers and frees the last objects, which may call us. Where the linker can, `build.rs` asks for the same.
#[cfg(unix)]
fn pin_library() {
    // SAFETY: `dladdr` fills in the record if it succeeds, and with `RTLD_NOLOAD` nothing new is loaded.
    unsafe {
        let mut library = std::mem::zeroed();
        if !cfg!(linked_statically) && libc::dladdr(pin_library as *const c_void, &mut library) != 0 {
            libc::dlopen(library.dli_fname, libc::RTLD_NOW | libc::RTLD_NOLOAD | libc::RTLD_NODELETE);
        }
    }
}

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

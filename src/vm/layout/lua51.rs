//! Lua 5.1. Tags are plain type codes, and every string is interned.

use super::{Layout, Link, Payload, Pointer, Tagged};
use std::ffi::{c_int, c_uint};
use std::mem::offset_of;

pub struct Lua51;

#[repr(C)]
struct State {
    next: Pointer,
    kind: u8,
    marked: u8,
    status: u8,
    top: Pointer,
    base: Pointer,
    global: Pointer,
    call: Pointer,
}

#[repr(C)]
struct String {
    next: Pointer,
    kind: u8,
    marked: u8,
    reserved: u8,
    hash: c_uint,
}

#[repr(C)]
struct Closure {
    next: Pointer,
    kind: u8,
    marked: u8,
    is_c: u8,
    upvalue_count: u8,
    gray_list: Pointer,
    environment: Pointer,
    function: Pointer,
    upvalues: Tagged<c_int>,
}

#[repr(C)]
struct Table {
    next: Pointer,
    kind: u8,
    marked: u8,
    flags: u8,
    log_nodes: u8,
    metatable: Pointer,
    array: Pointer,
    nodes: Pointer,
    last_free: Pointer,
    gray_list: Pointer,
    array_size: c_int,
}

#[repr(C)]
struct Node {
    value: Tagged<c_int>,
    key: Key,
}

#[repr(C)]
struct Key {
    payload: Payload,
    tag: c_int,
    next: Pointer,
}

impl Layout for Lua51 {
    const VERSION: u8 = 0x51;
    const RENAMED: &[(&str, &str)] = &[
        ("alimit", "sizearray"),
        ("u.next", "i_key.nk.next"),
        ("LUA_VFALSE", "LUA_TBOOLEAN"),
        ("LUA_VTRUE", "LUA_TBOOLEAN"),
        ("tt_", "tt"),
        ("hash", "tsv.hash"),
        ("u.key_val", "i_key.nk.value"),
        ("u.key_tt", "i_key.nk.tt"),
        ("ctb(LUA_VTABLE)", "LUA_TTABLE"),
        ("ctb(LUA_VSHRSTR)", "LUA_TSTRING"),
        ("ctb(LUA_VCCL)", "LUA_TFUNCTION"),
        ("LUA_VNUMINT", "LUA_TNUMBER"),
    ];
    type Tag = c_int;

    const TABLE_TAG: u8 = 5;
    const SHORT_STRING_TAG: u8 = 4;
    const C_CLOSURE_TAG: u8 = 6;
    const NO_EQ: u8 = 1 << 4;

    const STATE_TOP: usize = offset_of!(State, top);
    const STATE_CALL: usize = offset_of!(State, call);
    const CALL_FUNCTION: usize = size_of::<Pointer>();
    const GLOBAL_DEBT: Option<usize> = None;
    const STRING_HASH: usize = offset_of!(String, hash);
    const CLOSURE_UPVALUE_COUNT: usize = offset_of!(Closure, upvalue_count);
    const CLOSURE_FUNCTION: usize = offset_of!(Closure, function);
    const CLOSURE_UPVALUES: usize = offset_of!(Closure, upvalues);

    const TABLE_SIZE: usize = size_of::<Table>();
    const TABLE_METATABLE: usize = offset_of!(Table, metatable);
    const TABLE_ARRAY: usize = offset_of!(Table, array);
    const TABLE_ARRAY_LIMIT: usize = offset_of!(Table, array_size);
    const TABLE_NODES: usize = offset_of!(Table, nodes);

    const NODE_SIZE: usize = size_of::<Node>();
    const NODE_KEY_PAYLOAD: usize = offset_of!(Node, key.payload);
    const NODE_KEY_TAG: usize = offset_of!(Node, key.tag);
    const NODE_NEXT: usize = offset_of!(Node, key.next);
    const NODE_LINK: Link = Link::Address;

    #[inline(always)]
    fn is_collectable(tag: c_int) -> bool {
        tag >= Self::SHORT_STRING_TAG.into()
    }
}

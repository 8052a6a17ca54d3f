//! Lua 5.3.6. Tables and closures are those of 5.2; nodes are linked by distance.

use super::{Layout, Link, Lua52, Payload, Pointer, Tagged};
use std::ffi::{c_int, c_uint};
use std::mem::offset_of;

pub struct Lua53;

#[repr(C)]
struct State {
    next: Pointer,
    kind: u8,
    marked: u8,
    call_count: u16,
    status: u8,
    top: Pointer,
    global: Pointer,
    call: Pointer,
}

#[repr(C)]
struct String {
    next: Pointer,
    kind: u8,
    marked: u8,
    extra: u8,
    length: u8,
    hash: c_uint,
}

#[repr(C)]
struct Node {
    value: Tagged<c_int>,
    key_payload: Payload,
    key_tag: c_int,
    next: c_int,
}

impl Layout for Lua53 {
    const VERSION: u8 = 0x53;
    const RENAMED: &[(&str, &str)] = &[
        ("alimit", "sizearray"),
        ("u.next", "i_key.nk.next"),
        ("LUA_VFALSE", "LUA_TBOOLEAN"),
        ("LUA_VTRUE", "LUA_TBOOLEAN"),
        ("u.key_val", "i_key.nk.value_"),
        ("u.key_tt", "i_key.nk.tt_"),
        ("LUA_VTABLE", "LUA_TTABLE"),
        ("LUA_VSHRSTR", "LUA_TSHRSTR"),
        ("LUA_VCCL", "LUA_TCCL"),
        ("LUA_VNUMINT", "LUA_TNUMINT"),
    ];
    type Tag = c_int;

    const INTEGER_TAG: u8 = 0x13;

    const STATE_TOP: usize = offset_of!(State, top);
    const STATE_CALL: usize = offset_of!(State, call);
    const STRING_HASH: usize = offset_of!(String, hash);
    const CLOSURE_FUNCTION: usize = Lua52::CLOSURE_FUNCTION;
    const CLOSURE_UPVALUES: usize = Lua52::CLOSURE_UPVALUES;

    const TABLE_SIZE: usize = Lua52::TABLE_SIZE;
    const TABLE_METATABLE: usize = Lua52::TABLE_METATABLE;
    const TABLE_ARRAY: usize = Lua52::TABLE_ARRAY;
    const TABLE_ARRAY_LIMIT: usize = Lua52::TABLE_ARRAY_LIMIT;
    const TABLE_NODES: usize = Lua52::TABLE_NODES;

    const NODE_SIZE: usize = size_of::<Node>();
    const NODE_KEY_PAYLOAD: usize = offset_of!(Node, key_payload);
    const NODE_KEY_TAG: usize = offset_of!(Node, key_tag);
    const NODE_NEXT: usize = offset_of!(Node, next);
    const NODE_LINK: Link = Link::Distance;
}

//! Lua 5.2.4, without the NaN trick that 32-bit x86 builds use. Nodes are those of 5.1.

use super::{Layout, Link, Lua51, Pointer, Tagged};
use std::ffi::c_int;
use std::mem::offset_of;

pub struct Lua52;

#[repr(C)]
struct State {
    next: Pointer,
    kind: u8,
    marked: u8,
    status: u8,
    top: Pointer,
    global: Pointer,
    call: Pointer,
}

#[repr(C)]
struct Closure {
    next: Pointer,
    kind: u8,
    marked: u8,
    upvalue_count: u8,
    gray_list: Pointer,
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
    array_size: c_int,
    array: Pointer,
    nodes: Pointer,
    last_free: Pointer,
    metatable: Pointer,
    gray_list: Pointer,
}

impl Layout for Lua52 {
    const VERSION: u8 = 0x52;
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
        ("hash", "tsv.hash"),
        ("LUA_VNUMINT", "LUA_TNUMBER"),
    ];
    type Tag = c_int;

    const STATE_TOP: usize = offset_of!(State, top);
    const STATE_CALL: usize = offset_of!(State, call);
    const STRING_HASH: usize = Lua51::STRING_HASH;
    const CLOSURE_FUNCTION: usize = offset_of!(Closure, function);
    const CLOSURE_UPVALUES: usize = offset_of!(Closure, upvalues);

    const TABLE_SIZE: usize = size_of::<Table>();
    const TABLE_METATABLE: usize = offset_of!(Table, metatable);
    const TABLE_ARRAY: usize = offset_of!(Table, array);
    const TABLE_ARRAY_LIMIT: usize = offset_of!(Table, array_size);
    const TABLE_NODES: usize = offset_of!(Table, nodes);

    const NODE_SIZE: usize = Lua51::NODE_SIZE;
    const NODE_KEY_PAYLOAD: usize = Lua51::NODE_KEY_PAYLOAD;
    const NODE_KEY_TAG: usize = Lua51::NODE_KEY_TAG;
    const NODE_NEXT: usize = Lua51::NODE_NEXT;
    const NODE_LINK: Link = Link::Address;
}

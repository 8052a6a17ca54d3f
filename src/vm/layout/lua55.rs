//! Lua 5.5. An array keeps its payloads below its pointer and its tags above. Values and nodes
//! are those of 5.4.

use super::{Layout, Link, Lua54, Payload, Pointer};
use std::ffi::{c_int, c_uint};
use std::mem::offset_of;

pub struct Lua55;

#[repr(C)]
struct State {
    next: Pointer,
    kind: u8,
    marked: u8,
    allow_hook: u8,
    status: u8,
    top: Pointer,
    global: Pointer,
    call: Pointer,
}

#[repr(C)]
struct Table {
    next: Pointer,
    kind: u8,
    marked: u8,
    flags: u8,
    log_nodes: u8,
    array_size: c_uint,
    array: Pointer,
    nodes: Pointer,
    metatable: Pointer,
    gray_list: Pointer,
}

impl Layout for Lua55 {
    const VERSION: u8 = 0x55;
    const RENAMED: &[(&str, &str)] = &[("alimit", "asize")];
    type Tag = u8;

    const TRUE_TAG: u8 = Lua54::TRUE_TAG;
    const WHITE_BITS: u8 = Lua54::WHITE_BITS;
    const NO_METATABLE: u8 = 0;

    const STATE_TOP: usize = offset_of!(State, top);
    const STATE_CALL: usize = offset_of!(State, call);
    const GLOBAL_DEBT: Option<usize> = None;
    const STRING_HASH: usize = Lua54::STRING_HASH;
    const CLOSURE_FUNCTION: usize = Lua54::CLOSURE_FUNCTION;
    const CLOSURE_UPVALUES: usize = Lua54::CLOSURE_UPVALUES;

    const TABLE_SIZE: usize = size_of::<Table>();
    const TABLE_METATABLE: usize = offset_of!(Table, metatable);
    const TABLE_ARRAY: usize = offset_of!(Table, array);
    const TABLE_ARRAY_LIMIT: usize = offset_of!(Table, array_size);
    const TABLE_NODES: usize = offset_of!(Table, nodes);

    const ITEM_SIZE: usize = size_of::<Payload>() + 1;
    const NODE_SIZE: usize = Lua54::NODE_SIZE;
    const NODE_KEY_PAYLOAD: usize = Lua54::NODE_KEY_PAYLOAD;
    const NODE_KEY_TAG: usize = Lua54::NODE_KEY_TAG;
    const NODE_NEXT: usize = Lua54::NODE_NEXT;
    const NODE_LINK: Link = Link::Distance;

    #[inline(always)]
    fn is_nil(tag: c_int) -> bool {
        Lua54::is_nil(tag)
    }

    #[inline(always)]
    fn array_item(index: usize) -> (isize, isize) {
        let length_hint = size_of::<c_uint>();
        let payload = (index + 1) * size_of::<Payload>();
        (-(payload as isize), (length_hint + index) as isize)
    }
}

//! Lua 5.4.0 to 5.4.9. Tags are bytes, nil has variants, and a node's key sits in the padding
//! of its value. The other structures are those of 5.3.

use super::{Layout, Link, Lua53, Payload};
use std::ffi::c_int;
use std::mem::offset_of;

pub struct Lua54;

#[repr(C)]
struct Node {
    payload: Payload,
    tag: u8,
    key_tag: u8,
    next: c_int,
    key_payload: Payload,
}

/// Set once `#` has lowered `alimit` below the array's size: in `marked` on 5.4.0, later in `flags`.
const LIMIT_IS_LOWERED: u8 = 1 << 7;

impl Layout for Lua54 {
    const VERSION: u8 = 0x54;
    type Tag = u8;

    const TRUE_TAG: u8 = 0x11;
    const WHITE_BITS: u8 = 0b11 << 3;
    const NO_METATABLE: u8 = 0;

    const STATE_TOP: usize = Lua53::STATE_TOP;
    const STATE_CALL: usize = Lua53::STATE_CALL;
    const STRING_HASH: usize = Lua53::STRING_HASH;
    const CLOSURE_FUNCTION: usize = Lua53::CLOSURE_FUNCTION;
    const CLOSURE_UPVALUES: usize = Lua53::CLOSURE_UPVALUES;

    const TABLE_SIZE: usize = Lua53::TABLE_SIZE;
    const TABLE_METATABLE: usize = Lua53::TABLE_METATABLE;
    const TABLE_ARRAY: usize = Lua53::TABLE_ARRAY;
    const TABLE_ARRAY_LIMIT: usize = Lua53::TABLE_ARRAY_LIMIT;
    const TABLE_NODES: usize = Lua53::TABLE_NODES;

    const NODE_SIZE: usize = size_of::<Node>();
    const NODE_KEY_PAYLOAD: usize = offset_of!(Node, key_payload);
    const NODE_KEY_TAG: usize = offset_of!(Node, key_tag);
    const NODE_NEXT: usize = offset_of!(Node, next);
    const NODE_LINK: Link = Link::Distance;

    #[inline(always)]
    fn is_nil(tag: c_int) -> bool {
        tag & 0x0f == 0
    }

    #[inline(always)]
    fn array_limit_is_size(flags: u8, marked: u8) -> bool {
        (flags | marked) & LIMIT_IS_LOWERED == 0
    }
}

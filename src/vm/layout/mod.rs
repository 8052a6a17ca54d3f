//! Where each version of PUC Lua keeps things. This folder holds all knowledge of VM internals.
//!
//! A layout is only numbers: it reads no memory. `lua_tests/layouts.rs` compares it with Lua's
//! headers, and the self-check compares it with the running VM.

// A build uses one layout, and the C structures have fields that nothing reads.
#![allow(dead_code, unused_imports)]

mod lua51;
mod lua52;
mod lua53;
mod lua54;
mod lua55;

pub use {lua51::Lua51, lua52::Lua52, lua53::Lua53, lua54::Lua54, lua55::Lua55};

use std::ffi::c_int;

pub type Pointer = *mut u8;

/// Lua's `Value`: what a tag gives meaning to.
#[derive(Clone, Copy)]
#[repr(C)]
pub union Payload {
    pub pointer: Pointer,
    pub boolean: c_int,
    pub float: f64,
    pub integer: i64,
}

/// Lua's `TValue`.
#[repr(C)]
pub struct Tagged<Tag> {
    pub payload: Payload,
    pub tag: Tag,
}

/// How a node names the next one of its collision chain.
#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    /// A pointer, null at the end.
    Address,
    /// An `int` that counts nodes, 0 at the end.
    Distance,
}

/// Offsets are in bytes from the start of the structure that the name begins with.
pub trait Layout {
    /// As in a dumped function.
    const VERSION: u8;

    type Tag: Copy + Into<c_int> + From<u8>;
    const TABLE_TAG: u8 = 0x45;
    /// Strings that are interned, and so compared by address.
    const SHORT_STRING_TAG: u8 = 0x44;
    const C_CLOSURE_TAG: u8 = 0x66;
    /// The tag of a whole number, which is a float before 5.3.
    const INTEGER_TAG: u8 = 3;
    /// Where the two are the same, the payload tells them apart.
    const FALSE_TAG: u8 = 1;
    const TRUE_TAG: u8 = 1;

    /// The collector's two whites, in an object's `marked`.
    const WHITE_BITS: u8 = 0b11;
    /// Bits of a metatable's `flags`. When set, it is known to lack that metamethod.
    const NO_INDEX: u8 = 1;
    const NO_GC: u8 = 1 << 2;
    const NO_EQ: u8 = 1 << 5;
    /// The same for `__metatable`, in a bit that the VM clears but does not use. 0 if there is none.
    const NO_METATABLE: u8 = 1 << 7;
    /// All such bits, which any write to a table clears.
    const ABSENCE_BITS: u8 = 0x3f | Self::NO_METATABLE;

    const STATE_TOP: usize;
    const STATE_CALL: usize;
    const CALL_FUNCTION: usize = 0;
    const STRING_HASH: usize;
    const CLOSURE_FUNCTION: usize;
    const CLOSURE_UPVALUES: usize;

    const OBJECT_MARKED: usize = size_of::<Pointer>() + 1;
    const TABLE_FLAGS: usize = Self::OBJECT_MARKED + 1;
    const TABLE_LOG_NODES: usize = Self::OBJECT_MARKED + 2;
    const TABLE_METATABLE: usize;
    const TABLE_ARRAY: usize;
    /// A count of array items that can be read. See [`Self::array_limit_is_size`].
    const TABLE_ARRAY_LIMIT: usize;
    const TABLE_NODES: usize;

    /// A node starts with its value.
    const NODE_SIZE: usize;
    const NODE_KEY_PAYLOAD: usize;
    const NODE_KEY_TAG: usize;
    const NODE_NEXT: usize;
    const NODE_LINK: Link;

    const VALUE_SIZE: usize = size_of::<Tagged<Self::Tag>>();
    const VALUE_TAG: usize = size_of::<Payload>();

    #[inline(always)]
    fn is_nil(tag: c_int) -> bool {
        tag == 0
    }

    #[inline(always)]
    fn is_collectable(tag: c_int) -> bool {
        tag & 0x40 != 0
    }

    /// The offsets of an array item's payload and tag from the table's array pointer.
    #[inline(always)]
    fn array_item(index: usize) -> (isize, isize) {
        let start = index * Self::VALUE_SIZE;
        (start as isize, (start + Self::VALUE_TAG) as isize)
    }

    /// Whether the array has no items past its limit.
    #[inline(always)]
    fn array_limit_is_size(_flags: u8, _marked: u8) -> bool {
        true
    }
}

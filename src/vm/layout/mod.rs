//! Where each version of PUC Lua keeps things. This folder holds all knowledge of VM internals.
//!
//! A layout is only numbers: it reads no memory. `lua_tests/layouts` compares it with Lua's
//! headers, and the self-check compares it with the running VM.

// A build uses one layout, and the C structures have fields that nothing reads.
#![allow(dead_code, unused_imports)]

/// Declares each layout, and makes `Vm` the one of this build's cargo feature.
macro_rules! versions {
    ($($file:ident::$layout:ident for $($feature:literal)|+,)*) => {
        $(
            mod $file;
            pub use $file::$layout;
            #[cfg(any($(feature = $feature),+))]
            pub type Vm = $layout;
        )*

        #[cfg(test)]
        pub fn all_facts() -> Vec<(u8, c_names::Facts)> {
            vec![$(($layout::VERSION, c_names::facts::<$layout>())),*]
        }
    };
}

versions! {
    lua51::Lua51 for "lua51" | "luajit",
    lua52::Lua52 for "lua52",
    lua53::Lua53 for "lua53",
    lua54::Lua54 for "lua54",
    lua55::Lua55 for "lua55",
}

#[cfg(test)]
#[path = "../../../lua_tests/layouts/c_names.rs"]
pub mod c_names;

use std::ffi::c_int;

pub type Pointer = *mut u8;

/// Lua's `Value`. The tag beside it says which field is meant.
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
    /// Pairs of a name in Lua 5.4's headers and this version's name for the same thing, for `lua_tests/layouts`.
    const RENAMED: &[(&str, &str)] = &[];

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
    /// Candidate offsets of `lua_State.stack`, which moved in 5.4.1. One build serves all of 5.4, so we take the
    /// first whose value is at most `top`.
    const STATE_STACK: [usize; 2] = {
        let [early, late] =
            [Self::STATE_CALL + 2 * size_of::<Pointer>(), Self::STATE_CALL + 3 * size_of::<Pointer>()];
        if Self::VERSION < 0x54 { [late, late] } else { [early, late] }
    };
    /// The state's pointer to its `global_State`, which from Lua 5.2 on starts with the allocator.
    const STATE_GLOBAL: usize = Self::STATE_CALL - size_of::<Pointer>();
    const GLOBAL_UD: usize = size_of::<Pointer>();
    /// The count of bytes by which the collector paces itself. `None` where `view/new_nodes.rs` is not to be used.
    const GLOBAL_DEBT: Option<usize> = Some(3 * size_of::<Pointer>());
    const CALL_FUNCTION: usize = 0;
    /// The end of the stack cells that a call may use.
    const CALL_TOP: usize = Self::CALL_FUNCTION + size_of::<Pointer>();
    const STRING_HASH: usize;
    /// Where the text of a short string starts.
    const STRING_TEXT: usize = Self::STRING_HASH + size_of::<c_int>() + size_of::<Pointer>();
    const CLOSURE_UPVALUE_COUNT: usize = Self::OBJECT_MARKED + 1;
    const CLOSURE_FUNCTION: usize;
    const CLOSURE_UPVALUES: usize;

    const OBJECT_MARKED: usize = size_of::<Pointer>() + 1;
    const TABLE_FLAGS: usize = Self::OBJECT_MARKED + 1;
    const TABLE_LOG_NODES: usize = Self::OBJECT_MARKED + 2;
    const TABLE_SIZE: usize;
    const TABLE_METATABLE: usize;
    const TABLE_ARRAY: usize;
    /// A count of array items that can be read. See [`Self::array_limit_is_size`].
    const TABLE_ARRAY_LIMIT: usize;
    const TABLE_NODES: usize;
    /// Where the search for a free node goes on, downwards. Used only where there is a [`Self::GLOBAL_DEBT`].
    const TABLE_LAST_FREE: usize = Self::TABLE_NODES + size_of::<Pointer>();

    /// A node starts with its value.
    const NODE_SIZE: usize;
    const NODE_KEY_PAYLOAD: usize;
    const NODE_KEY_TAG: usize;
    const NODE_NEXT: usize;
    const NODE_LINK: Link;

    const VALUE_SIZE: usize = size_of::<Tagged<Self::Tag>>();
    const ITEM_SIZE: usize = Self::VALUE_SIZE;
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

//! Lua values, and the cells that hold them.

use super::{Layout, Name, Payload, Place, Pointer, Table, Vm};
use std::ffi::c_int;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

type Tag = <Vm as Layout>::Tag;

pub(super) const LIGHT_USERDATA_TAG: u8 = mlua::ffi::LUA_TLIGHTUSERDATA as u8;

/// A Lua value.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    payload: MaybeUninit<Payload>,
    tag: Tag,
    vm: PhantomData<&'a ()>,
}

impl<'a> Value<'a> {
    #[inline(always)]
    pub(super) fn new(payload: MaybeUninit<Payload>, tag: u8) -> Self {
        Self { payload, tag: Tag::from(tag), vm: PhantomData }
    }

    #[inline(always)]
    pub fn nil() -> Self {
        Self::new(MaybeUninit::uninit(), 0)
    }

    #[inline(always)]
    pub fn boolean(value: bool) -> Self {
        let tag = if value { Vm::TRUE_TAG } else { Vm::FALSE_TAG };
        Self::new(MaybeUninit::new(Payload { boolean: value.into() }), tag)
    }

    #[inline(always)]
    pub(super) fn light_userdata(pointer: Pointer) -> Self {
        Self::new(MaybeUninit::new(Payload { pointer }), LIGHT_USERDATA_TAG)
    }

    /// A key for a node without a value. No program has it, so no look-up finds it, and it is not collectable.
    #[inline(always)]
    pub(super) fn unknown_key() -> Self {
        static PRIVATE: u8 = 0;
        Self::light_userdata((&raw const PRIVATE).cast_mut())
    }

    #[inline(always)]
    pub(super) fn code(self) -> c_int {
        c_int::from(self.tag)
    }

    /// Only for collectable values, functions and light userdata.
    #[inline(always)]
    pub(super) fn object(self) -> Place<'a> {
        // SAFETY: every caller has seen a tag that says the payload is a pointer.
        Place::new(unsafe { self.payload.assume_init().pointer })
    }

    #[inline(always)]
    pub fn is_nil(self) -> bool {
        Vm::is_nil(self.code())
    }

    /// The value, unless it is nil. From Lua 5.4 on, empty places in tables hold variants of nil that must not
    /// reach the stack, so every read of a table goes through this.
    #[inline(always)]
    pub fn present(self) -> Option<Self> {
        (!self.is_nil()).then_some(self)
    }

    #[inline(always)]
    pub fn table(self) -> Option<Table<'a>> {
        (self.code() == Vm::TABLE_TAG.into()).then(|| Table(self.object()))
    }

    #[inline(always)]
    pub fn name(self) -> Option<Name<'a>> {
        (self.code() == Vm::SHORT_STRING_TAG.into()).then(|| Name(self.object()))
    }

    #[inline(always)]
    pub fn is_truthy(self) -> bool {
        // SAFETY: the payload is read only where the two booleans share a tag and so need it.
        let is_set = || Vm::TRUE_TAG == Vm::FALSE_TAG && unsafe { self.payload.assume_init().boolean } != 0;
        !self.is_nil() && (self.code() != Vm::FALSE_TAG.into() || is_set())
    }

    #[inline(always)]
    pub fn from_int(value: c_int) -> Self {
        let payload = if Vm::VERSION < 0x53 {
            Payload { float: value.into() }
        } else {
            Payload { integer: value.into() }
        };
        Self::new(MaybeUninit::new(payload), Vm::INTEGER_TAG)
    }

    /// Meant for counts that fastclass stored itself. A fraction or a huge number gives an arbitrary count.
    #[inline(always)]
    pub fn int(self) -> Option<c_int> {
        if self.code() != Vm::INTEGER_TAG.into() {
            return None;
        }
        // SAFETY: the tag says that the payload is a number, and any bits make a number of either kind.
        let (float, integer) =
            unsafe { (self.payload.assume_init().float, self.payload.assume_init().integer) };
        if Vm::VERSION >= 0x53 {
            return Some(integer as c_int);
        }
        // Adding 1.5 * 2^52 leaves a small whole number in the low bits, without a range check.
        Some((float + 6755399441055744.0).to_bits() as c_int)
    }

    pub(super) fn is_number(self) -> bool {
        self.code() & 0x0f == mlua::ffi::LUA_TNUMBER
    }

    #[inline(always)]
    pub fn is_function(self) -> bool {
        self.code() & 0x0f == mlua::ffi::LUA_TFUNCTION
    }

    #[inline(always)]
    pub fn is_same_function(self, other: Self) -> bool {
        self.code() == other.code() && self.is_function() && self.object() == other.object()
    }

    /// For a coroutine, the value at that height of its stack, counting from 0; `None` above the top. Only tables,
    /// functions, userdata and threads are given, and anything else reads as nil.
    pub fn stack_value(self, height: usize) -> Option<Self> {
        use mlua::ffi::{LUA_TTABLE, LUA_TTHREAD};
        if self.code() & 0x0f != LUA_TTHREAD {
            return None;
        }
        let top = self.object().follow(Vm::STATE_TOP);
        let mut starts = Vm::STATE_STACK.iter().map(|&offset| self.object().follow(offset));
        let start = starts.find(|start| start.0 <= top.0)?;
        if height >= (top.0.addr() - start.0.addr()) / Vm::VALUE_SIZE {
            return None;
        }
        let value = Cell::whole(start.at(height * Vm::VALUE_SIZE)).get();
        Some(if (LUA_TTABLE..=LUA_TTHREAD).contains(&(value.code() & 0x0f)) { value } else { Self::nil() })
    }

    /// Whether this is an object that the collector has not marked in its current cycle.
    #[inline(always)]
    pub(super) fn is_white(self) -> bool {
        Vm::is_collectable(self.code())
            && self.object().at(Vm::OBJECT_MARKED).read::<u8>() & Vm::WHITE_BITS != 0
    }
}

impl<'a> From<Table<'a>> for Value<'a> {
    #[inline(always)]
    fn from(table: Table<'a>) -> Self {
        Self::new(MaybeUninit::new(Payload { pointer: table.0.0 }), Vm::TABLE_TAG)
    }
}

/// A place that holds a value. Payload and tag are written separately, as a node keeps its key in the padding.
#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    pub(super) payload: Place<'a>,
    pub(super) tag: Place<'a>,
}

impl<'a> Cell<'a> {
    #[inline(always)]
    pub(super) fn whole(start: Place<'a>) -> Self {
        Self { payload: start, tag: start.at(Vm::VALUE_TAG) }
    }

    #[inline(always)]
    pub(super) fn get(self) -> Value<'a> {
        Value { payload: self.payload.read(), tag: self.tag.read(), vm: PhantomData }
    }

    #[inline(always)]
    pub(super) fn set(self, value: Value<'a>) {
        self.payload.write(value.payload);
        self.tag.write(value.tag);
    }

    #[inline(always)]
    pub(super) fn clear(self) {
        self.tag.write(Value::nil().tag);
    }
}

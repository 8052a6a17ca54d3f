//! Whether the running VM has the layout that this build expects.
//!
//! Known values are made through the API in a scratch state, then looked for where the layout says
//! they are. Every read is confirmed to lie in that state's memory, so a wrong layout only fails.
//!
//! Beyond where fields lie, the views assume the following. Each line names the check that proves it.
//!
//! - A frame is the function and then its values, up to the state's top, and may grow to the call's: `check_stack`.
//! - A tag alone says whether a value is collectable, as there are no added types: `check_stack`.
//! - A short string is equal to itself only, and its text always gives that one object: `check_strings`.
//! - Strings and tables have no added field, in which a host could mark them shared or read-only:
//!   `check_strings` and `check_array`.
//! - Storing a value copies its payload and tag, and tells the object nothing: `check_strings`.
//! - An item is in the array if its key is within the limit, and is otherwise nil there: `check_array`.
//! - A key is on the chain from the node that its hash picks, at any size of table: `check_nodes`.
//! - Nodes are one block from the state's allocator, which the collector's debt counts: `check_allocation`.
//! - A write makes a metatable forget which metamethods it lacks, and the VM sets no other of
//!   those bits: `check_metatable`.
//! - New objects are white, and the whites are those bits: `check_colours`.
//!
//! A host could also give a meaning to bits that stock Lua leaves unused, and set them only from its own
//! functions. No experiment can detect that, so such a host must set `FASTCLASS_ENGINE=lua`.

use super::layout::{Layout, Link};
use super::scratch::{self, Arena};
use super::view::Direct;
use super::{Kind, Stack, Vm, ensure};
use std::ffi::c_int;

/// Enough to make collisions certain in a table that they fill.
const KEYS: u8 = 32;
const ITEMS: usize = 3;

/// Proof that the self-check has passed in this process, whose states all run the same VM.
#[derive(Clone, Copy)]
pub struct Verified(());

impl<const UPVALUES: u8> Direct<'_, UPVALUES> {
    /// A closure has direct access only if the self-check has passed.
    pub fn verified(&self) -> Verified {
        Verified(())
    }
}

/// Stack: unchanged
pub fn run(host: &mut Stack) -> Option<Verified> {
    let passes = scratch::run(host, |lua, arena| {
        let memory = Memory(arena);
        lua.collect_garbage_and_stop();
        check_stack(lua, memory)?;
        check_strings(lua, memory)?;
        check_array(lua, memory)?;
        [1, 4, KEYS].into_iter().try_for_each(|keys| check_nodes(lua, memory, keys))?;
        // The first attempt may meet a step of the collector, which resets the debt even while it is stopped.
        check_allocation(lua, memory).or_else(|| check_allocation(lua, memory))?;
        check_metatable(lua, memory)?;
        check_colours(lua, memory)
    });
    passes.then_some(Verified(()))
}

/// Reads the scratch state. Each read gives `None` for an address outside it.
#[derive(Clone, Copy)]
struct Memory<'a>(&'a Arena);

impl Memory<'_> {
    fn byte(self, base: usize, offset: usize) -> Option<u8> {
        self.0.read(base.wrapping_add(offset)).map(u8::from_ne_bytes)
    }

    fn int(self, base: usize, offset: usize) -> Option<c_int> {
        self.0.read(base.wrapping_add(offset)).map(c_int::from_ne_bytes)
    }

    fn pointer(self, base: usize, offset: usize) -> Option<usize> {
        self.0.read(base.wrapping_add(offset)).map(usize::from_ne_bytes)
    }

    fn tag(self, base: usize, offset: usize) -> Option<c_int> {
        match size_of::<<Vm as Layout>::Tag>() {
            1 => self.byte(base, offset).map(c_int::from),
            _ => self.int(base, offset),
        }
    }

    /// The pointer in the value at `address`, if it has this tag.
    fn tagged(self, address: usize, tag: u8) -> Option<usize> {
        ensure(self.tag(address, Vm::VALUE_TAG)? == tag.into())?;
        self.pointer(address, 0)
    }

    /// The address of a cell of the stack, counting down from 1 at the top.
    fn cell(self, lua: &Stack, depth: usize) -> Option<usize> {
        let top = self.pointer(lua.state_address(), Vm::STATE_TOP)?;
        top.checked_sub(depth * Vm::VALUE_SIZE)
    }

    /// The address of the value that `table` has under the interned string `key`.
    fn field(self, table: usize, key: usize, keys: u8) -> Option<usize> {
        let position = self.int(key, Vm::STRING_HASH)? as usize % usize::from(keys);
        let nodes = self.pointer(table, Vm::TABLE_NODES)?;
        let mut node = nodes.wrapping_add(position * Vm::NODE_SIZE);
        for _ in 0..KEYS {
            ensure(self.tag(node, Vm::NODE_KEY_TAG)? == Vm::SHORT_STRING_TAG.into())?;
            if self.pointer(node, Vm::NODE_KEY_PAYLOAD)? == key {
                return Some(node);
            }
            node = match Vm::NODE_LINK {
                Link::Address => self.pointer(node, Vm::NODE_NEXT)?,
                Link::Distance => {
                    let distance = self.int(node, Vm::NODE_NEXT)? as usize;
                    node.wrapping_add(distance.wrapping_mul(Vm::NODE_SIZE))
                }
            };
        }
        None
    }
}

/// The frame, the running closure, and the simple values. Stack: -> number nil false true table
fn check_stack(lua: &mut Stack, memory: Memory) -> Option<()> {
    lua.push_size(7);
    lua.push_nil();
    lua.push_bool(false);
    lua.push_bool(true);
    lua.push_table(0, 0);
    // Lua 5.1 tells collectable values by the order of its type codes, so it must have no added type.
    ensure(cfg!(since_lua52) || lua.type_is_called(9, c"proto"))?;
    let call = memory.pointer(lua.state_address(), Vm::STATE_CALL)?;
    let function = memory.pointer(call, Vm::CALL_FUNCTION)?;
    ensure(function == memory.cell(lua, lua.top() as usize + 1)?)?;
    let end = memory.pointer(call, Vm::CALL_TOP)?;
    ensure(end == function + (1 + mlua::ffi::LUA_MINSTACK as usize) * Vm::VALUE_SIZE)?;

    let starts = Vm::STATE_STACK.map(|offset| memory.pointer(lua.state_address(), offset));
    ensure(starts.into_iter().flatten().find(|&start| start <= function)? + Vm::VALUE_SIZE == function)?;

    let closure = memory.tagged(function, Vm::C_CLOSURE_TAG)?;
    ensure(memory.pointer(closure, Vm::CLOSURE_FUNCTION)? == Stack::experiment_address())?;
    ensure(memory.byte(closure, Vm::CLOSURE_UPVALUE_COUNT)? == 2)?;
    ensure(memory.pointer(closure, Vm::CLOSURE_UPVALUES)? == 1)?;
    ensure(memory.pointer(closure, Vm::CLOSURE_UPVALUES + Vm::VALUE_SIZE)? == 2)?;

    ensure(memory.tagged(memory.cell(lua, 1)?, Vm::TABLE_TAG)? == lua.address(-1))?;
    for (depth, tag, payload) in [(2, Vm::TRUE_TAG, 1), (3, Vm::FALSE_TAG, 0)] {
        let cell = memory.cell(lua, depth)?;
        memory.tagged(cell, tag)?;
        ensure(Vm::TRUE_TAG != Vm::FALSE_TAG || memory.int(cell, 0)? == payload)?;
    }
    memory.tagged(memory.cell(lua, 4)?, 0)?;

    let number = memory.cell(lua, 5)?;
    memory.tagged(number, Vm::INTEGER_TAG)?;
    let seven = if Vm::VERSION < 0x53 { 7f64.to_ne_bytes() } else { 7i64.to_ne_bytes() };
    ensure(memory.0.read(number)? == seven)
}

/// Stack: unchanged, if it succeeds
fn check_strings(lua: &mut Stack, memory: Memory) -> Option<()> {
    const TEXT: &str = "a new name";
    let table = lua.push_table(0, 1);
    lua.push_str(TEXT);
    let string = memory.tagged(memory.cell(lua, 1)?, Vm::SHORT_STRING_TAG)?;
    ensure(memory.0.latest() == (string, Vm::STRING_TEXT + TEXT.len() + 1))?;
    let header = memory.0.read::<{ Vm::STRING_TEXT }>(string)?;

    lua.push_str(TEXT);
    lua.push_str(TEXT);
    lua.raw_set(table);
    ensure(memory.0.read(string)? == header)?;

    // To a VM that compares contents or ids, a copy of the string's bytes is the same key.
    lua.push_str(TEXT);
    let cell = memory.cell(lua, 1)?;
    let look_up = || {
        lua.push_value(-1);
        lua.raw_get(table) == Kind::Nil && !lua.raw_equal(-2, -3)
    };
    // SAFETY: `run` has stopped the collector, and `look_up` stores the copy nowhere but on the stack.
    let is_told_apart = unsafe { memory.0.with_duplicate(cell, look_up) };
    lua.pop(4);
    ensure(is_told_apart?)
}

/// Stack: -> table
fn check_array(lua: &mut Stack, memory: Memory) -> Option<()> {
    lua.push_table(0, 0);
    ensure(memory.0.latest() == (lua.address(-1), Vm::TABLE_SIZE))?;
    lua.pop(1);
    let table = lua.push_table(ITEMS + 1, 0);
    for position in 1..=ITEMS {
        lua.push_table(0, 0);
        lua.set_item(table, position as c_int);
    }
    let address = lua.address(-1);
    ensure(memory.int(address, Vm::TABLE_ARRAY_LIMIT)? as usize == ITEMS + 1)?;
    let array = memory.pointer(address, Vm::TABLE_ARRAY)?;
    for index in 0..ITEMS {
        lua.push_item(table, index as c_int + 1);
        let (payload, tag) = Vm::array_item(index);
        ensure(memory.pointer(array, payload as usize)? == lua.address(-1))?;
        ensure(memory.tag(array, tag as usize)? == Vm::TABLE_TAG.into())?;
        lua.pop(1);
    }
    ensure(Vm::is_nil(memory.tag(array, Vm::array_item(ITEMS).1 as usize)?))
}

/// Stack: -> table
fn check_nodes(lua: &mut Stack, memory: Memory, keys: u8) -> Option<()> {
    let table = lua.push_table(0, keys.into());
    let address = lua.address(-1);
    let name = |key: u8| [key.wrapping_mul(key), b'_', key];
    for key in 0..keys {
        lua.push_str(name(key));
        lua.push_address(key);
        lua.raw_set(table);
    }
    ensure(u32::from(memory.byte(address, Vm::TABLE_LOG_NODES)?) == keys.ilog2())?;
    for key in 0..keys {
        lua.push_str(name(key));
        let string = memory.tagged(memory.cell(lua, 1)?, Vm::SHORT_STRING_TAG)?;
        ensure(memory.pointer(memory.field(address, string, keys)?, 0)? == key.into())?;
        lua.pop(1);
    }
    Some(())
}

/// Stack: -> at most one table
fn check_allocation(lua: &mut Stack, memory: Memory) -> Option<()> {
    const NODES: usize = 4;
    let Some(debt) = Vm::GLOBAL_DEBT else { return Some(()) };
    let global = memory.pointer(lua.state_address(), Vm::STATE_GLOBAL)?;
    ensure((memory.pointer(global, 0)?, memory.pointer(global, Vm::GLOBAL_UD)?) == memory.0.allocator())?;

    let debt_before = memory.pointer(global, debt)?;
    lua.push_table(0, NODES);
    let (table, bytes) = (lua.address(-1), NODES * Vm::NODE_SIZE);
    let nodes = memory.pointer(table, Vm::TABLE_NODES)?;
    ensure(memory.0.latest() == (nodes, bytes))?;
    ensure(memory.pointer(table, Vm::TABLE_LAST_FREE)? == nodes + bytes)?;
    ensure(memory.pointer(global, debt)?.wrapping_sub(debt_before) == Vm::TABLE_SIZE + bytes)
}

/// The metatable pointer, and its record of absent metamethods. Stack: -> metatable table table
fn check_metatable(lua: &mut Stack, memory: Memory) -> Option<()> {
    let metatable = lua.push_table(0, 0);
    let address = lua.address(-1);
    let absent = || Some(memory.byte(address, Vm::TABLE_FLAGS)? & Vm::ABSENCE_BITS);
    let write = |lua: &mut Stack| {
        lua.push_bool(true);
        lua.set_field(metatable, "key");
        ensure(absent()? == 0)
    };

    ensure(absent()? == Vm::ABSENCE_BITS)?;
    write(lua)?;
    for _ in 0..2 {
        lua.push_table(0, 0);
        ensure(memory.pointer(lua.address(-1), Vm::TABLE_METATABLE)? == 0)?;
        lua.push_value(metatable);
        lua.set_metatable();
        ensure(memory.pointer(lua.address(-1), Vm::TABLE_METATABLE)? == address)?;
    }
    ensure(!cfg!(since_lua52) || absent()? == Vm::NO_GC)?;

    write(lua)?;
    ensure(!lua.are_top_two_equal() && absent()? == Vm::NO_EQ)?;

    write(lua)?;
    lua.push_size(1);
    lua.index();
    lua.pop(1);
    ensure(absent()? == Vm::NO_INDEX)
}

/// A full collection turns a survivor from one white to the other. Stack: -> table
fn check_colours(lua: &mut Stack, memory: Memory) -> Option<()> {
    lua.push_table(0, 0);
    let table = lua.address(-1);
    let before = memory.byte(table, Vm::OBJECT_MARKED)? & Vm::WHITE_BITS;
    lua.collect_garbage_and_stop();
    let after = memory.byte(table, Vm::OBJECT_MARKED)? & Vm::WHITE_BITS;
    ensure(before.count_ones() == 1 && before ^ after == Vm::WHITE_BITS)
}

//! Tables, read and written in place.
//!
//! A table has an array part for the keys 1 to n, and a hash part for all others. The hash part is a power of two
//! of nodes, each with a key and a value. A key's hash picks a node, and colliding keys are chained from there.
//! A table that serves as a metatable also remembers, in flag bits, which metamethods it was found to lack.
//!
//! A node whose value is nil may still have a key, which is called a dead key. The collector does not keep a dead key
//! alive, and does not always change its tag before freeing it: see `cleartable` and `clearkeys` in lgc.c. Up to Lua
//! 5.3.4, a table with `__mode = "kv"` can hold a freed object that is still tagged as a string, and any table may
//! have had that mode. From 5.2 on, the collector reads the object behind each such tag in a table of another mode.
//!
//! So a view compares a dead key's tag and address, as the VM's own look-ups do, and nothing more. It never follows
//! the address, hands the key out, or copies it into another table.

use super::value::Cell;
use super::{Layout, Link, Place, Value, Vm};
use crate::vm::ensure;
use std::ffi::{c_int, c_uint};

/// A short string. Lua interns those, so two are equal exactly if they are the same object.
#[derive(Clone, Copy, PartialEq)]
pub struct Name<'a>(pub(super) Place<'a>);

/// The place of one value in a table.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    table: Table<'a>,
    pub(super) cell: Cell<'a>,
}

impl<'a> Entry<'a> {
    /// The value, unless it is nil.
    #[inline(always)]
    pub fn get(self) -> Option<Value<'a>> {
        self.cell.get().present()
    }

    /// Fails if the store needs the barrier. To fill a field that was nil, use [`Table::set_known_field`].
    #[inline(always)]
    pub fn set(self, value: Value<'a>) -> Option<()> {
        self.table.may_hold(value).then(|| self.cell.set(value))
    }
}

/// A metamethod whose absence metatables remember.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Event {
    Index = Vm::NO_INDEX,
    Gc = Vm::NO_GC,
    Eq = Vm::NO_EQ,
    Metatable = Vm::NO_METATABLE,
}

impl Event {
    #[inline(always)]
    pub fn is_remembered(self) -> bool {
        self as u8 != 0
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Table<'a>(pub(super) Place<'a>);

impl<'a> Table<'a> {
    #[inline(always)]
    pub(super) fn is_white(self) -> bool {
        Value::from(self).is_white()
    }

    /// Whether `value` can be stored here without the collector's write barrier.
    ///
    /// The collector marks reachable objects bit by bit while the program runs, and frees those that are still
    /// white at the end. It does not revisit a table that it has finished, so a white object stored in such a
    /// table would be freed while in use; the barrier exists to report that store. It is not needed if the value
    /// is not white, or if the table is white and so has its visit ahead of it. In generational mode old tables
    /// are never white and young objects always are, so the same test holds.
    #[inline(always)]
    fn may_hold(self, value: Value) -> bool {
        !value.is_white() || self.is_white()
    }

    #[inline(always)]
    fn flags(self) -> Place<'a> {
        self.0.at(Vm::TABLE_FLAGS)
    }

    #[inline(always)]
    pub(super) fn forget_absent_metamethods(self) {
        self.flags().write(self.flags().read::<u8>() & !Vm::ABSENCE_BITS);
    }

    #[inline(always)]
    pub fn metatable(self) -> Option<Self> {
        let metatable = self.0.follow(Vm::TABLE_METATABLE);
        (!metatable.0.is_null()).then_some(Self(metatable))
    }

    /// Fails if that needs the barrier. Unlike the API, it does not register the table for its `__gc`.
    #[inline(always)]
    pub fn set_metatable(self, metatable: Self) -> Option<()> {
        self.may_hold(metatable.into()).then(|| self.0.at(Vm::TABLE_METATABLE).write(metatable.0.0))
    }

    /// Whether this metatable remembers that it lacks the metamethod.
    #[inline(always)]
    pub fn is_known_to_lack(self, event: Event) -> bool {
        self.flags().read::<u8>() & event as u8 != 0
    }

    /// Looks for the metamethod under `name`. Like the VM, it remembers an absence until the table
    /// is next written.
    #[inline(always)]
    pub fn lacks(self, event: Event, name: Name<'a>) -> bool {
        let absent = self.field(name).is_none();
        if absent && event.is_remembered() {
            self.flags().write(self.flags().read::<u8>() | event as u8);
        }
        absent
    }

    /// How many array items [`Self::item`] can reach. On Lua 5.4, `#` may lower this below the array's size.
    #[inline(always)]
    pub fn array_limit(self) -> usize {
        self.0.at(Vm::TABLE_ARRAY_LIMIT).read::<c_uint>() as usize
    }

    /// The size of the array part, where that is known.
    #[inline(always)]
    pub fn array_size(self) -> Option<usize> {
        let marked = self.0.at(Vm::OBJECT_MARKED).read();
        let limit = self.array_limit();
        (limit == 0 || Vm::array_limit_is_size(self.flags().read(), marked)).then_some(limit)
    }

    /// Whether the table is known to have no value under the key after [`Self::array_limit`].
    #[inline(always)]
    pub fn ends_at_array_limit(self) -> bool {
        // Under a lowered limit the array's last item is empty, and the array's size is a power of two.
        let is_last = self.array_size().is_some() || (self.array_limit() + 1).is_power_of_two();
        is_last && self.node_count() == 1 && self.pair(0).is_none()
    }

    /// The entry for the key `index + 1`, if the array part has it.
    #[inline(always)]
    pub fn item(self, index: usize) -> Option<Entry<'a>> {
        (index < self.array_limit()).then(|| {
            let array = self.0.follow(Vm::TABLE_ARRAY);
            let (payload, tag) = Vm::array_item(index);
            let cell = Cell { payload: array.at(payload as usize), tag: array.at(tag as usize) };
            Entry { table: self, cell }
        })
    }

    /// At least 1: tables without a hash part share a node that is always empty.
    #[inline(always)]
    pub fn node_count(self) -> usize {
        1 << self.0.at(Vm::TABLE_LOG_NODES).read::<u8>()
    }

    /// Positions wrap around.
    #[inline(always)]
    pub(super) fn node(self, position: usize) -> Node<'a> {
        let position = position & (self.node_count() - 1);
        Node(self.0.follow(Vm::TABLE_NODES).at(position * Vm::NODE_SIZE))
    }

    /// The key, value and entry at a position in the hash part, if that node is in use.
    #[inline(always)]
    pub fn pair(self, position: usize) -> Option<(Value<'a>, Value<'a>, Entry<'a>)> {
        let node = self.node(position);
        let value = node.value().get().present()?;
        Some((node.key().get(), value, Entry { table: self, cell: node.value() }))
    }

    #[inline(always)]
    pub fn used_nodes(self) -> usize {
        (0..self.node_count()).filter(|&position| self.pair(position).is_some()).count()
    }

    /// The size of the table and its two parts, without the objects that they refer to.
    pub fn bytes(self) -> usize {
        // A single free node is taken for the shared one.
        let has_nodes = self.node_count() > 1 || !self.node(0).is_free();
        let nodes = if has_nodes { self.node_count() * Vm::NODE_SIZE } else { 0 };
        Vm::TABLE_SIZE + nodes + self.array_limit() * Vm::ITEM_SIZE
    }

    #[inline(always)]
    fn find(self, name: Name<'a>) -> Option<Cell<'a>> {
        let mut node = self.node(name.0.at(Vm::STRING_HASH).read::<c_uint>() as usize);
        // Most chains end within two nodes, and each written-out test is predicted on its own.
        if !node.has_key(name) {
            node = node.next()?;
            if !node.has_key(name) {
                node = node.next()?;
                while !node.has_key(name) {
                    unlikely();
                    node = node.next()?;
                }
            }
        }
        Some(node.value())
    }

    /// The raw value under `name`, unless it is nil.
    #[inline(always)]
    pub fn field(self, name: Name<'a>) -> Option<Value<'a>> {
        self.find(name)?.get().present()
    }

    /// The entry for `name`, if it has a value.
    #[inline(always)]
    pub fn entry(self, name: Name<'a>) -> Option<Entry<'a>> {
        let cell = self.find(name)?;
        cell.get().present().map(|_| Entry { table: self, cell })
    }

    /// A raw set, done only if it needs neither a new node nor the barrier.
    #[inline(always)]
    pub fn set_known_field(self, name: Name<'a>, value: Value<'a>) -> Option<()> {
        match self.find(name) {
            Some(cell) => {
                Entry { table: self, cell }.set(value)?;
                self.forget_absent_metamethods();
                Some(())
            }
            None => ensure(value.is_nil()),
        }
    }
}

/// Tells the compiler that the branch which calls this is rare.
#[cold]
fn unlikely() {}

#[derive(Clone, Copy)]
pub(super) struct Node<'a>(pub(super) Place<'a>);

impl<'a> Node<'a> {
    #[inline(always)]
    pub(super) fn value(self) -> Cell<'a> {
        Cell::whole(self.0)
    }

    #[inline(always)]
    pub(super) fn key(self) -> Cell<'a> {
        Cell { payload: self.0.at(Vm::NODE_KEY_PAYLOAD), tag: self.0.at(Vm::NODE_KEY_TAG) }
    }

    /// Whether the node has never had a key. When two keys collide, Lua gives one of them such a node.
    #[inline(always)]
    pub(super) fn is_free(self) -> bool {
        self.key().get().is_nil()
    }

    #[inline(always)]
    fn has_key(self, name: Name<'a>) -> bool {
        self.key().get().name() == Some(name)
    }

    #[inline(always)]
    pub(super) fn next(self) -> Option<Self> {
        match Vm::NODE_LINK {
            Link::Address => {
                let next = self.0.follow(Vm::NODE_NEXT);
                (!next.0.is_null()).then_some(Self(next))
            }
            Link::Distance => {
                let distance = self.0.at(Vm::NODE_NEXT).read::<c_int>() as isize;
                (distance != 0).then(|| Self(self.0.at((distance * Vm::NODE_SIZE as isize) as usize)))
            }
        }
    }
}

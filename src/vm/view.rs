//! The VM's own structures, read and written in place.
//!
//! Every view was reached from the running function's frame by following tags, so it is a live
//! object of the right type. It stays so because no view outlives its borrow of the [`Stack`]
//! (obligation 6). Stores that would need the collector's barrier are refused.

mod prefetch;

pub use prefetch::CAN_PREFETCH;

use super::layout::{Layout, Link, Payload, Pointer};
use super::{Stack, Vm};
use std::ffi::{c_int, c_uint};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr;

type Tag = <Vm as Layout>::Tag;

/// An address inside a live object of the VM.
#[derive(Clone, Copy, PartialEq)]
struct Place<'a>(Pointer, PhantomData<&'a Stack>);

impl Place<'_> {
    #[inline(always)]
    fn new(address: Pointer) -> Self {
        Self(address, PhantomData)
    }

    #[inline(always)]
    fn at(self, offset: usize) -> Self {
        Self::new(self.0.wrapping_add(offset))
    }

    #[inline(always)]
    fn read<T>(self) -> T {
        // SAFETY: the layout says that a `T` is here (obligation 5), in a live object (6).
        unsafe { self.0.cast::<T>().read() }
    }

    #[inline(always)]
    fn write<T>(self, value: T) {
        // SAFETY: as for `read`; and the VM is not running, so nothing else is using the place.
        unsafe { self.0.cast::<T>().write(value) }
    }

    #[inline(always)]
    fn follow(self, offset: usize) -> Self {
        Self::new(self.at(offset).read())
    }
}

/// A Lua value.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    payload: MaybeUninit<Payload>,
    tag: Tag,
    vm: PhantomData<&'a Stack>,
}

impl<'a> Value<'a> {
    #[inline(always)]
    fn new(payload: MaybeUninit<Payload>, tag: u8) -> Self {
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
    fn code(self) -> c_int {
        c_int::from(self.tag)
    }

    /// Only for collectable values and light userdata.
    #[inline(always)]
    fn object(self) -> Place<'a> {
        // SAFETY: every caller has seen a tag that says the payload is a pointer.
        Place::new(unsafe { self.payload.assume_init().pointer })
    }

    #[inline(always)]
    pub fn is_nil(self) -> bool {
        Vm::is_nil(self.code())
    }

    /// The value as a program may see it: empty places in tables hold variants of nil.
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

    /// One less than this value, if it is a positive number.
    #[inline(always)]
    pub fn counted_down(self) -> Option<Self> {
        (self.code() == Vm::INTEGER_TAG.into()).then_some(())?;
        // SAFETY: the tag says that the payload is a number, and any bits make either kind.
        let (float, integer) =
            unsafe { (self.payload.assume_init().float, self.payload.assume_init().integer) };
        let less = if Vm::VERSION < 0x53 {
            (float > 0.0).then_some(Payload { float: float - 1.0 })
        } else {
            (integer > 0).then_some(Payload { integer: integer.wrapping_sub(1) })
        };
        Some(Self::new(MaybeUninit::new(less?), Vm::INTEGER_TAG))
    }

    /// Whether the collector may not have seen this value yet.
    #[inline(always)]
    fn is_white(self) -> bool {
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

/// Somewhere that holds a value. The tag is written alone, since its padding may be in use.
#[derive(Clone, Copy)]
struct Cell<'a> {
    payload: Place<'a>,
    tag: Place<'a>,
}

impl<'a> Cell<'a> {
    #[inline(always)]
    fn whole(start: Place<'a>) -> Self {
        Self { payload: start, tag: start.at(Vm::VALUE_TAG) }
    }

    #[inline(always)]
    fn get(self) -> Value<'a> {
        Value { payload: self.payload.read(), tag: self.tag.read(), vm: PhantomData }
    }

    #[inline(always)]
    fn set(self, value: Value<'a>) {
        self.payload.write(value.payload);
        self.tag.write(value.tag);
    }
}

/// An interned string.
#[derive(Clone, Copy, PartialEq)]
pub struct Name<'a>(Place<'a>);

/// The place of one value in a table.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    table: Table<'a>,
    cell: Cell<'a>,
}

impl<'a> Entry<'a> {
    /// May be a variant of nil: see [`Value::present`].
    #[inline(always)]
    pub fn get(self) -> Value<'a> {
        self.cell.get()
    }

    /// Does nothing if the store needs the barrier. To fill a field that was nil, use
    /// [`Table::set_known_field`].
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
pub struct Table<'a>(Place<'a>);

impl<'a> Table<'a> {
    #[inline(always)]
    fn is_white(self) -> bool {
        Value::from(self).is_white()
    }

    #[inline(always)]
    fn may_hold(self, value: Value) -> bool {
        !value.is_white() || self.is_white()
    }

    #[inline(always)]
    fn flags(self) -> Place<'a> {
        self.0.at(Vm::TABLE_FLAGS)
    }

    #[inline(always)]
    fn forget_absent_metamethods(self) {
        self.flags().write(self.flags().read::<u8>() & !Vm::ABSENCE_BITS);
    }

    #[inline(always)]
    pub fn metatable(self) -> Option<Self> {
        let metatable = self.0.follow(Vm::TABLE_METATABLE);
        (!metatable.0.is_null()).then_some(Self(metatable))
    }

    /// Does nothing if that needs the barrier. The caller rules out `__gc`.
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

    /// How many array items [`Self::item`] can reach.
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
        // A lowered limit has an empty last item above it, and array sizes are powers of two.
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
    fn node(self, position: usize) -> Node<'a> {
        let position = position & (self.node_count() - 1);
        Node(self.0.follow(Vm::TABLE_NODES).at(position * Vm::NODE_SIZE))
    }

    /// The key and entry at a position in the hash part, if it is in use.
    #[inline(always)]
    pub fn pair(self, position: usize) -> Option<(Value<'a>, Entry<'a>)> {
        let node = self.node(position);
        node.value().get().present()?;
        Some((node.key().get(), Entry { table: self, cell: node.value() }))
    }

    #[inline(always)]
    pub fn used_nodes(self) -> usize {
        (0..self.node_count()).filter(|&position| self.pair(position).is_some()).count()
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

    /// The value under `name`, which may be nil, if it is in the first node: enough for a table of one key.
    #[inline(always)]
    pub fn first_field(self, name: Name<'a>) -> Option<Value<'a>> {
        let node = self.node(0);
        node.has_key(name).then(|| node.value().get())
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
            None => value.is_nil().then_some(()),
        }
    }
}

/// Moves the path that calls it out of the way of the usual one.
#[cold]
fn unlikely() {}

#[derive(Clone, Copy)]
struct Node<'a>(Place<'a>);

impl<'a> Node<'a> {
    #[inline(always)]
    fn value(self) -> Cell<'a> {
        Cell::whole(self.0)
    }

    #[inline(always)]
    fn key(self) -> Cell<'a> {
        Cell { payload: self.0.at(Vm::NODE_KEY_PAYLOAD), tag: self.0.at(Vm::NODE_KEY_TAG) }
    }

    #[inline(always)]
    fn has_key(self, name: Name<'a>) -> bool {
        self.key().get().name() == Some(name)
    }

    #[inline(always)]
    fn next(self) -> Option<Self> {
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

/// What [`Stack::push_twin`] copies.
#[derive(Clone, Copy, PartialEq)]
pub enum Contents {
    /// Only the keys of the hash part, as if each had been set and then cleared.
    Keys,
    Everything,
}

/// The running function's part of the stack.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    state: Place<'a>,
    function: Place<'a>,
}

impl<'a> Frame<'a> {
    #[inline(always)]
    fn top(self) -> Place<'a> {
        self.state.follow(Vm::STATE_TOP)
    }

    #[inline(always)]
    fn cell(self, position: c_int) -> Cell<'a> {
        Cell::whole(self.function.at(position as usize * Vm::VALUE_SIZE))
    }

    /// The frame, if it holds exactly `count` values. It is then addressed from the top, which the
    /// processor has one load sooner than the function: a tenth of a look-up's time.
    #[inline(always)]
    pub fn holding(self, count: c_int) -> Option<Self> {
        let function = self.top().at(((count as usize + 1) * Vm::VALUE_SIZE).wrapping_neg());
        (function == self.function).then_some(Self { function, ..self })
    }

    /// The value at a positive stack index.
    #[inline(always)]
    pub fn get(self, position: c_int) -> Value<'a> {
        self.cell(position).get()
    }

    #[inline(always)]
    pub fn set(self, position: c_int, value: Value<'a>) {
        self.cell(position).set(value);
    }

    /// The value on top of the stack.
    #[inline(always)]
    pub fn last(self) -> Value<'a> {
        Cell::whole(self.top().at(Vm::VALUE_SIZE.wrapping_neg())).get()
    }

    /// Stack: -> values
    #[inline(always)]
    pub fn push<const N: usize>(self, values: [Value<'a>; N]) {
        let top = self.top();
        for (index, value) in values.into_iter().enumerate() {
            Cell::whole(top.at(index * Vm::VALUE_SIZE)).set(value);
        }
        self.state.at(Vm::STATE_TOP).write(top.at(N * Vm::VALUE_SIZE).0);
    }

    /// Stack: value ->
    #[inline(always)]
    pub fn pop(self) {
        self.state.at(Vm::STATE_TOP).write(self.top().at(Vm::VALUE_SIZE.wrapping_neg()).0);
    }

    /// Counts from 0.
    #[inline(always)]
    pub fn upvalue(self, position: usize) -> Value<'a> {
        upvalue_of(self.function.follow(0), position).get()
    }

    /// An upvalue of `value`, if that is another closure of the running function.
    #[inline(always)]
    pub fn upvalue_of_sibling(self, value: Value<'a>, position: usize) -> Option<Value<'a>> {
        // Lua 5.1 has one tag for all functions. Its Lua closures keep a pointer to data there.
        (value.code() == Vm::C_CLOSURE_TAG.into()).then_some(())?;
        let [ours, theirs] = [self.function.follow(0), value.object()];
        (ours.follow(Vm::CLOSURE_FUNCTION) == theirs.follow(Vm::CLOSURE_FUNCTION))
            .then(|| upvalue_of(theirs, position).get())
    }
}

#[inline(always)]
fn upvalue_of(closure: Place<'_>, position: usize) -> Cell<'_> {
    Cell::whole(closure.at(Vm::CLOSURE_UPVALUES + position * Vm::VALUE_SIZE))
}

impl Stack {
    #[inline(always)]
    pub fn frame(&self) -> Frame<'_> {
        let state = Place::new(self.0.cast());
        Frame { state, function: state.follow(Vm::STATE_CALL).follow(Vm::CALL_FUNCTION) }
    }

    /// Copies the table at a positive index node for node, without hashing anything. It fails
    /// where the collector got in between, and for a table with much unused room.
    /// Stack: -> the copy, or nothing
    #[inline(always)]
    pub fn push_twin(&mut self, source: c_int, contents: Contents) -> Option<()> {
        let from = self.frame().get(source).table()?;
        let (items, nodes) = match contents {
            Contents::Keys => (0, from.node_count()),
            Contents::Everything => match from.used_nodes() {
                0 => (from.array_size()?, 0),
                used if used * 2 > from.node_count() => (from.array_size()?, from.node_count()),
                _ => return None,
            },
        };
        self.push_sized_table(items, nodes);
        let frame = self.frame();
        let filled = fill_twin(frame.get(source), frame.last(), items, nodes, contents);
        if filled.is_none() {
            frame.pop();
        }
        filled
    }
}

/// Checks everything again: making `to` may have run finalizers, which can change anything.
#[inline(always)]
fn fill_twin(from: Value, to: Value, items: usize, nodes: usize, contents: Contents) -> Option<()> {
    let (from, to) = (from.table()?, to.table()?);
    let unchanged = nodes == 0 || (from.node_count() == nodes && to.node_count() == nodes);
    (to.is_white() && unchanged).then_some(())?;
    for index in 0..items {
        to.item(index)?.cell.set(from.item(index)?.get());
    }
    copy_nodes(from.node(0), to.node(0), nodes, contents);
    to.forget_absent_metamethods();
    Some(())
}

/// `to` starts `count` nodes that were just allocated, and `from` as many.
#[inline(always)]
fn copy_nodes(from: Node, to: Node, count: usize, contents: Contents) {
    let shift = to.0.0.addr().wrapping_sub(from.0.0.addr());
    for position in 0..count {
        let [from, to] = [from, to].map(|first| Node(first.0.at(position * Vm::NODE_SIZE)));
        // SAFETY: both nodes exist, in different tables, and are live (obligation 6).
        unsafe { ptr::copy_nonoverlapping(from.0.0, to.0.0, Vm::NODE_SIZE) };
        if contents == Contents::Keys {
            to.value().tag.write(Value::nil().tag);
        }
        if Vm::NODE_LINK == Link::Address {
            let next = from.next().map_or(ptr::null_mut(), |next| next.0.at(shift).0);
            to.0.at(Vm::NODE_NEXT).write(next);
        }
    }
}

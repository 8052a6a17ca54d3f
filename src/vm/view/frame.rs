//! The running function's stack values and upvalues, read in place. Every other view is reached from here.

use super::value::Cell;
use super::{Layout, Place, Value, Vm};
use crate::vm::self_check::Verified;
use crate::vm::stack::{Access, Index, Kind, Native, Results, Stack};
use std::ffi::c_int;
use std::marker::PhantomData;
use std::mem;

/// The [`Access`] of a function that was made with `UPVALUES` upvalues, on a VM that has passed the self-check.
pub struct InPlace<const UPVALUES: u8>;

/// A stack that can be viewed. Only the closures that [`Verified::push_closure`] makes are given one.
pub type Direct<'call, const UPVALUES: u8> = Stack<'call, InPlace<UPVALUES>>;

pub type DirectNative<const UPVALUES: u8> = extern "C-unwind" fn(Direct<UPVALUES>) -> Results;

// SAFETY: the self-check has confirmed where a frame starts, where its top is, and where it must end.
unsafe impl<const UPVALUES: u8> Access for InPlace<UPVALUES> {
    #[inline(always)]
    fn top(lua: &Stack<Self>) -> c_int {
        lua.frame().count()
    }

    #[inline(always)]
    fn has_headroom(lua: &Stack<Self>, count: c_int) -> bool {
        count <= 0 || lua.frame().has_headroom(count as usize)
    }

    #[inline(always)]
    fn is_table(lua: &Stack<Self>, index: Index) -> bool {
        if index > 0 { lua.frame().get(index).table().is_some() } else { lua.kind(index) == Kind::Table }
    }
}

impl Verified {
    /// Stack: `UPVALUES` values -> function
    pub fn push_closure<const UPVALUES: u8>(
        self,
        lua: &mut Stack<impl Access>,
        function: DirectNative<UPVALUES>,
    ) {
        // SAFETY: a stack has the same ABI with any access, and `self` proves that views may be used.
        let function = unsafe { mem::transmute::<DirectNative<UPVALUES>, Native>(function) };
        lua.push_closure(function, UPVALUES);
    }
}

impl<'call, const UPVALUES: u8> Direct<'call, UPVALUES> {
    #[inline(always)]
    pub fn frame(&self) -> Frame<'_> {
        let state = Place::new(self.0.cast());
        let function = state.follow(Vm::STATE_CALL).follow(Vm::CALL_FUNCTION);
        let bytes = state.follow(Vm::STATE_TOP).0.addr().wrapping_sub(function.0.addr());
        Frame { state, function, bytes, upvalues: UPVALUES }
    }

    /// `results(1)` without the check. If the stack is empty, stock Lua returns the function below it.
    #[inline(always)]
    pub fn return_top(self) -> Results<'call> {
        Results(1, PhantomData)
    }
}

/// The running function, and the values that were above it when the frame was taken. It reads any other position
/// or upvalue as nil. In the hot paths both counts are constants, so the compiler removes those tests.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub(super) state: Place<'a>,
    function: Place<'a>,
    /// The size of the function and its values.
    bytes: usize,
    upvalues: u8,
}

impl<'a> Frame<'a> {
    #[inline(always)]
    fn top(self) -> Place<'a> {
        self.state.follow(Vm::STATE_TOP)
    }

    #[inline(always)]
    fn count(self) -> c_int {
        (self.bytes / Vm::VALUE_SIZE) as c_int - 1
    }

    #[inline(always)]
    fn has_headroom(self, count: usize) -> bool {
        let end = self.state.follow(Vm::STATE_CALL).follow(Vm::CALL_TOP);
        self.top().0.addr().saturating_add(count.saturating_mul(Vm::VALUE_SIZE)) <= end.0.addr()
    }

    #[inline(always)]
    fn cell(self, position: Index) -> Option<Cell<'a>> {
        let exists = position > 0 && (position as usize) < self.bytes / Vm::VALUE_SIZE;
        exists.then(|| Cell::whole(self.function.at(position as usize * Vm::VALUE_SIZE)))
    }

    /// The frame, if it holds exactly `count` values. The result finds them from the top of the stack, which takes
    /// one load fewer than finding the function: a tenth of a look-up's time.
    #[inline(always)]
    pub fn holding(self, count: u8) -> Option<Self> {
        let bytes = (usize::from(count) + 1) * Vm::VALUE_SIZE;
        let function = self.top().at(bytes.wrapping_neg());
        (function == self.function).then_some(Self { function, bytes, ..self })
    }

    /// The value at a positive index.
    #[inline(always)]
    pub fn get(self, position: Index) -> Value<'a> {
        self.cell(position).map_or(Value::nil(), Cell::get)
    }

    /// Does nothing unless the frame has a value at that positive index.
    #[inline(always)]
    pub fn set(self, position: Index, value: Value<'a>) {
        if let Some(cell) = self.cell(position) {
            cell.set(value);
        }
    }

    /// The value that is now on top of the stack, or the function if there is none.
    #[inline(always)]
    pub fn last(self) -> Value<'a> {
        Cell::whole(self.top().at(Vm::VALUE_SIZE.wrapping_neg())).get()
    }

    /// Fails if the values do not fit, as growing the stack would move it. Stack: -> values, or nothing
    #[inline(always)]
    #[must_use]
    pub fn push<const N: usize>(self, values: [Value<'a>; N]) -> Option<()> {
        if !self.has_headroom(N) {
            return None;
        }
        let top = self.top();
        self.state.at(Vm::STATE_TOP).write(top.at(N * Vm::VALUE_SIZE).0);
        for (index, value) in values.into_iter().enumerate() {
            Cell::whole(top.at(index * Vm::VALUE_SIZE)).set(value);
        }
        Some(())
    }

    /// Stack: value -> , or unchanged if it is empty
    #[inline(always)]
    pub fn pop(self) {
        let last = self.top().at(Vm::VALUE_SIZE.wrapping_neg());
        if last != self.function {
            self.state.at(Vm::STATE_TOP).write(last.0);
        }
    }

    /// `function` is a C function. It may be a copy that lacks its upvalues, as threading libraries make with
    /// `lua_tocfunction`. From Lua 5.2 on, such a copy is not even an object.
    #[inline(always)]
    fn upvalue_cell_of(self, function: Value<'a>, position: u8) -> Option<Cell<'a>> {
        if position >= self.upvalues || cfg!(since_lua52) && function.code() != Vm::C_CLOSURE_TAG.into() {
            return None;
        }
        let closure = function.object();
        let offset = Vm::CLOSURE_UPVALUES + usize::from(position) * Vm::VALUE_SIZE;
        let has_all = closure.at(Vm::CLOSURE_UPVALUE_COUNT).read::<u8>() == self.upvalues;
        has_all.then(|| Cell::whole(closure.at(offset)))
    }

    #[inline(always)]
    pub(super) fn upvalue_cell(self, position: u8) -> Option<Cell<'a>> {
        self.upvalue_cell_of(Cell::whole(self.function).get(), position)
    }

    pub fn has_upvalues(self) -> bool {
        self.upvalue_cell(0).is_some()
    }

    /// Counts from 0.
    #[inline(always)]
    pub fn upvalue(self, position: u8) -> Value<'a> {
        self.upvalue_cell(position).map_or(Value::nil(), Cell::get)
    }

    /// An upvalue of `value`, if that is another closure of the running C function.
    #[inline(always)]
    pub fn upvalue_of_sibling(self, value: Value<'a>, position: u8) -> Option<Value<'a>> {
        self.upvalue_cell(position)?;
        if value.code() != Vm::C_CLOSURE_TAG.into() {
            return None;
        }
        // Lua 5.1 has one tag for all functions. Its Lua closures have a pointer to data at this offset.
        let [ours, theirs] = [self.function.follow(0), value.object()];
        if ours.follow(Vm::CLOSURE_FUNCTION) != theirs.follow(Vm::CLOSURE_FUNCTION) {
            return None;
        }
        Some(self.upvalue_cell_of(value, position)?.get())
    }
}

//! The running function's values and upvalues: the only way to a view.
//!
//! A frame knows how many of each it has, and gives nil for any other. Both counts are constants
//! in the hot paths, so the compiler drops those tests.

use super::value::Cell;
use super::{Layout, Place, Value, Vm};
use crate::vm::self_check::Verified;
use crate::vm::{Native, Results, Stack};
use std::ffi::c_int;
use std::mem;
use std::ops::{Deref, DerefMut};

/// The stack of a running closure that has `UPVALUES` upvalues, on a VM that passed the self-check.
/// Only [`Verified::push_closure`] makes closures that are given one.
#[repr(transparent)]
pub struct Direct<const UPVALUES: usize>(Stack);

pub type DirectNative<const UPVALUES: usize> = extern "C-unwind" fn(Direct<UPVALUES>) -> Results;

impl Verified {
    /// Stack: `UPVALUES` values -> function
    pub fn push_closure<const UPVALUES: usize>(self, lua: &mut Stack, function: DirectNative<UPVALUES>) {
        // SAFETY: `Direct` is a transparent wrapper, so the two signatures have one ABI.
        let function = unsafe { mem::transmute::<DirectNative<UPVALUES>, Native>(function) };
        lua.push_closure(function, UPVALUES as c_int);
    }
}

impl<const UPVALUES: usize> Direct<UPVALUES> {
    #[inline(always)]
    pub fn frame(&self) -> Frame<'_> {
        let state = Place::new(self.0.0.cast());
        let function = state.follow(Vm::STATE_CALL).follow(Vm::CALL_FUNCTION);
        let bytes = state.follow(Vm::STATE_TOP).0.addr().wrapping_sub(function.0.addr());
        Frame { state, function, bytes, upvalues: UPVALUES }
    }

    #[inline(always)]
    pub fn into_stack(self) -> Stack {
        self.0
    }
}

impl<const UPVALUES: usize> Deref for Direct<UPVALUES> {
    type Target = Stack;

    fn deref(&self) -> &Stack {
        &self.0
    }
}

impl<const UPVALUES: usize> DerefMut for Direct<UPVALUES> {
    fn deref_mut(&mut self) -> &mut Stack {
        &mut self.0
    }
}

#[derive(Clone, Copy)]
pub struct Frame<'a> {
    state: Place<'a>,
    function: Place<'a>,
    /// Of the function and the values above it, when the frame was taken.
    bytes: usize,
    upvalues: usize,
}

impl<'a> Frame<'a> {
    #[inline(always)]
    fn top(self) -> Place<'a> {
        self.state.follow(Vm::STATE_TOP)
    }

    #[inline(always)]
    fn set_top(self, top: Place<'a>) {
        debug_assert!(self.function.0 < top.0, "the frame has no value to pop");
        debug_assert!(top.0 <= self.state.follow(Vm::STATE_CALL).follow(Vm::CALL_TOP).0, "the frame is full");
        self.state.at(Vm::STATE_TOP).write(top.0);
    }

    #[inline(always)]
    fn cell(self, position: c_int) -> Option<Cell<'a>> {
        let offset = (position as usize).wrapping_mul(Vm::VALUE_SIZE);
        let exists = position > 0 && offset < self.bytes;
        debug_assert!(exists, "the frame has no such value");
        exists.then(|| Cell::whole(self.function.at(offset)))
    }

    /// The frame, if it holds exactly `count` values. It is then addressed from the top, which the
    /// processor has one load sooner than the function: a tenth of a look-up's time.
    #[inline(always)]
    pub fn holding(self, count: c_int) -> Option<Self> {
        let bytes = (count as usize + 1) * Vm::VALUE_SIZE;
        let function = self.top().at(bytes.wrapping_neg());
        (function == self.function).then_some(Self { function, bytes, ..self })
    }

    /// The value at a positive stack index.
    #[inline(always)]
    pub fn get(self, position: c_int) -> Value<'a> {
        self.cell(position).map_or(Value::nil(), Cell::get)
    }

    #[inline(always)]
    pub fn set(self, position: c_int, value: Value<'a>) {
        if let Some(cell) = self.cell(position) {
            cell.set(value);
        }
    }

    /// The value on top of the stack, or the function if there is none.
    #[inline(always)]
    pub fn last(self) -> Value<'a> {
        Cell::whole(self.top().at(Vm::VALUE_SIZE.wrapping_neg())).get()
    }

    /// Stack: -> values
    #[inline(always)]
    pub fn push<const N: usize>(self, values: [Value<'a>; N]) {
        let top = self.top();
        self.set_top(top.at(N * Vm::VALUE_SIZE));
        for (index, value) in values.into_iter().enumerate() {
            Cell::whole(top.at(index * Vm::VALUE_SIZE)).set(value);
        }
    }

    /// Stack: value ->
    #[inline(always)]
    pub fn pop(self) {
        self.set_top(self.top().at(Vm::VALUE_SIZE.wrapping_neg()));
    }

    /// For a closure of the running function, which has as many upvalues.
    #[inline(always)]
    fn upvalue_cell_of(self, closure: Place<'a>, position: usize) -> Option<Cell<'a>> {
        (position < self.upvalues)
            .then(|| Cell::whole(closure.at(Vm::CLOSURE_UPVALUES + position * Vm::VALUE_SIZE)))
    }

    #[inline(always)]
    pub(super) fn upvalue_cell(self, position: usize) -> Option<Cell<'a>> {
        debug_assert!(position < self.upvalues, "the closure has no such upvalue");
        self.upvalue_cell_of(self.function.follow(0), position)
    }

    /// Counts from 0.
    #[inline(always)]
    pub fn upvalue(self, position: usize) -> Value<'a> {
        self.upvalue_cell(position).map_or(Value::nil(), Cell::get)
    }

    /// An upvalue of `value`, if that is another closure of the running function.
    #[inline(always)]
    pub fn upvalue_of_sibling(self, value: Value<'a>, position: usize) -> Option<Value<'a>> {
        // Lua 5.1 has one tag for all functions. Its Lua closures keep a pointer to data there.
        (self.upvalues > 0 && value.code() == Vm::C_CLOSURE_TAG.into()).then_some(())?;
        let [ours, theirs] = [self.function.follow(0), value.object()];
        (ours.follow(Vm::CLOSURE_FUNCTION) == theirs.follow(Vm::CLOSURE_FUNCTION)).then_some(())?;
        Some(self.upvalue_cell_of(theirs, position)?.get())
    }
}

//! Finding out, for a fast path, that a metatable has no say in an operation.
//!
//! A metatable remembers which metamethods it lacks, until it is next written. Without `THOROUGH`, these functions
//! trust only that memory, which keeps the hottest code small. With it they also look the metamethod up.

use super::fast_path::Key;
use crate::vm::ensure;
use crate::vm::view::{Event, Frame, Name, Table, Value};

/// Succeeds if there is no metatable, or if it lacks the metamethod.
#[inline(always)]
pub fn expect_no_metamethod<'a, const THOROUGH: bool>(
    frame: Frame<'a>,
    metatable: Option<Table<'a>>,
    event: Event,
) -> Option<()> {
    let Some(metatable) = metatable else { return Some(()) };
    if metatable.is_known_to_lack(event) {
        return Some(());
    }
    if event.is_remembered() && !THOROUGH {
        return None;
    }
    let key = match event {
        Event::Index => Key::Index,
        Event::Gc => Key::Gc,
        Event::Eq => Key::Eq,
        Event::Metatable => Key::Metatable,
    };
    ensure(metatable.lacks(event, key.name(frame)?))
}

/// `getmetatable(object)`, if the object has a metatable and `__metatable` does not hide it.
#[inline(always)]
pub fn visible_metatable<'a, const THOROUGH: bool>(frame: Frame<'a>, object: Table<'a>) -> Option<Table<'a>> {
    let metatable = object.metatable()?;
    expect_no_metamethod::<THOROUGH>(frame, Some(metatable), Event::Metatable)?;
    Some(metatable)
}

/// `table[key]`, unless `__index` has a say.
#[inline(always)]
pub fn plain_get<'a, const THOROUGH: bool>(
    frame: Frame<'a>,
    table: Table<'a>,
    key: Name<'a>,
) -> Option<Value<'a>> {
    if let Some(value) = table.field(key) {
        return Some(value);
    }
    expect_no_metamethod::<THOROUGH>(frame, table.metatable(), Event::Index)?;
    Some(Value::nil())
}

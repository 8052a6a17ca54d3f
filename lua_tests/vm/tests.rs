//! Misuses the safe functions of `src/vm` on a real Lua. Each must raise a Lua error or refuse.

use fastclass_vm_tests::ffi;
use fastclass_vm_tests::vm::view::{Contents, Direct, DirectNative, Value};
use fastclass_vm_tests::vm::{Access, Kind, REGISTRY, Results, Stack, self_check, upvalue};
use std::ffi::{CStr, CString, c_void};
use std::mem;

const MISUSE: &str = "fastclass misused the Lua stack; please report this";

/// Runs `script` with the global `f` set to `function`, and returns its result or error as text.
fn run(function: DirectNative<0>, script: &str) -> String {
    /// Stack: the address of a `DirectNative` -> that function as a closure
    extern "C-unwind" fn make_closure(mut lua: Stack) -> Results {
        let address = std::ptr::with_exposed_provenance::<()>(lua.address(1));
        // SAFETY: `run` passes a function of that type.
        let function = unsafe { mem::transmute::<*const (), DirectNative<0>>(address) };
        self_check::run(&mut lua).expect("the self-check failed").push_closure(&mut lua, function);
        lua.results(1)
    }
    let script =
        CString::new(format!("return tostring((select(2, pcall(function() {script} end))))")).unwrap();
    // SAFETY: this uses a new state as the C API asks, and a native function has the ABI of a `lua_CFunction`.
    unsafe {
        let state = ffi::luaL_newstate();
        ffi::luaL_openlibs(state);
        let make_closure = make_closure as extern "C-unwind" fn(Stack) -> Results;
        ffi::lua_pushcfunction(
            state,
            mem::transmute::<extern "C-unwind" fn(Stack) -> Results, ffi::lua_CFunction>(make_closure),
        );
        ffi::lua_pushlightuserdata(state, function as *mut c_void);
        ffi::lua_call(state, 1, 1);
        ffi::lua_setglobal(state, c"f".as_ptr());
        assert_eq!(ffi::luaL_dostring(state, script.as_ptr()), 0);
        let text = CStr::from_ptr(ffi::lua_tostring(state, -1)).to_string_lossy().into_owned();
        ffi::lua_close(state);
        text
    }
}

/// A native function that returns the given boolean expression.
macro_rules! asking {
    (|$lua:ident| $body:expr) => {{
        extern "C-unwind" fn function(mut $lua: Direct<0>) -> Results {
            let answer: bool = $body;
            $lua.set_top(0);
            $lua.push_bool(answer);
            $lua.results(1)
        }
        function
    }};
}

/// Each case gets the stack `{} 5 case`.
fn misuse(lua: &mut Stack<impl Access>) -> bool {
    match lua.number_at(3) as u8 {
        1 => lua.pop(4),
        2 => lua.pop(-1),
        3 => lua.set_top(-5),
        4 => lua.push_value(4),
        5 => lua.push_value(-4),
        6 => lua.push_value(0),
        7 => lua.replace(upvalue(0)),
        8 => lua.insert(REGISTRY),
        9 => _ = lua.raw_get(2),
        10 => _ = lua.next(9),
        11 => lua.set_metatable(),
        12 => lua.call(3, 0),
        13 => lua.set_top(i32::MAX),
        14 => {
            lua.set_top(1);
            lua.raw_set(1);
        }
        15 => {
            // The index of a table that has been popped.
            let table = lua.push_table(0, 0);
            lua.pop(1);
            lua.push_size(1);
            lua.push_item(table, 1);
        }
        _ => return false,
    }
    true
}

#[test]
fn a_bad_index_or_a_missing_operand_raises() {
    /// The same with the checks that ask the API. Stack: anything -> function
    extern "C-unwind" fn through_api(mut lua: Direct<0>) -> Results {
        extern "C-unwind" fn function(mut lua: Stack) -> Results {
            misuse(&mut lua);
            lua.results(0)
        }
        lua.push_closure(function, 0);
        lua.results(1)
    }
    for case in 1..=15 {
        assert_eq!(
            run(asking!(|lua| misuse(&mut lua)), &format!("return f({{}}, 5, {case})")),
            MISUSE,
            "{case}"
        );
        assert_eq!(run(through_api, &format!("return f()({{}}, 5, {case})")), MISUSE, "{case}");
    }
    assert_eq!(run(asking!(|lua| misuse(&mut lua)), "return f({}, 5, 0)"), "false");
}

#[test]
fn more_results_than_values_raise() {
    extern "C-unwind" fn function(lua: Direct<0>) -> Results {
        lua.results(3)
    }
    assert_eq!(run(function, "return f(1, 2)"), MISUSE);
    assert_eq!(run(function, "return f(1, 2, 3)"), "1");
}

#[test]
fn an_index_without_a_value_reads_as_nil() {
    let function = asking!(|lua| [0, 2, -2, 9999, i32::MIN, i32::MAX, upvalue(0)].into_iter().all(|index| {
        lua.kind(index) == Kind::Nil && lua.bytes_at(index).is_none() && lua.frame().get(index).is_nil()
    }));
    assert_eq!(run(function, "return f('text')"), "true");
}

#[test]
fn the_stack_grows_as_needed_and_raises_at_its_limit() {
    let function = asking!(|lua| {
        let count = lua.number_at(1) as usize;
        (0..count).for_each(|number| lua.push_size(number));
        lua.number_at(-1) as usize == count - 1
    });
    assert_eq!(run(function, "return f(5000)"), "true");
    assert!(run(function, "return f(2e6)").contains("stack overflow"));
}

#[test]
fn a_frame_refuses_to_push_past_its_end() {
    let function = asking!(|lua| {
        let pushed = (0..1000).take_while(|_| lua.frame().push([Value::nil()]).is_some()).count();
        pushed == ffi::LUA_MINSTACK as usize
    });
    assert_eq!(run(function, "return f(1, 2)"), "true");
}

#[test]
fn a_frame_does_not_pop_its_function() {
    let function = asking!(|lua| {
        let frame = lua.frame();
        (0..9).for_each(|_| frame.pop());
        lua.top() == 0
    });
    assert_eq!(run(function, "return f(1, 2)"), "true");
}

#[test]
fn a_store_that_needs_the_barrier_is_refused() {
    let store = asking!(|lua| {
        let frame = lua.frame();
        frame.get(1).table().unwrap().item(0).unwrap().set(frame.get(2)).is_some()
    });
    // The holder is a global, so that it is marked early in each cycle. Weak values show what the collector frees.
    let script = "
        if _VERSION == 'Lua 5.4' then collectgarbage('incremental', 200, 100, 1) end
        Holder = { true }
        local watcher, stored, refused = setmetatable({}, { __mode = 'v' }), 0, 0
        Ballast = {} for i = 1, 2000 do Ballast[i] = {} end
        for _ = 1, 20000 do
          local value = {}
          if f(Holder, value) then watcher[1], stored = value, stored + 1 else refused = refused + 1 end
          value = nil
          collectgarbage('step', 0)
          assert(stored == 0 or watcher[1], 'a stored value was freed')
        end
        return stored > 0 and refused > 0";
    assert_eq!(run(store, script), "true");
}

#[test]
fn a_node_copy_is_a_table_like_any_other() {
    /// Stack: table has_values -> copy
    extern "C-unwind" fn copy(mut lua: Direct<0>) -> Results {
        let contents = if lua.is_truthy(2) { Contents::Everything } else { Contents::KeysWithNil };
        let is_copied = lua.push_node_copy(1, contents).is_some();
        lua.results(is_copied.into())
    }
    let script = "
        for count = 0, 70 do
          local source = {} for i = 1, count do source['key' .. i] = i end
          local whole, keys = f(source, true), f(source, false)
          source = nil collectgarbage()
          assert(next(keys) == nil)
          for i = 1, count do assert(whole['key' .. i] == i) end
          for i = 1, count + 9 do keys['key' .. i] = i end
          for i = 1, count + 9 do assert(keys['key' .. i] == i) end
        end
        local source = { a = 1, b = 2, c = 3 }
        collectgarbage() collectgarbage()
        local before = collectgarbage('count')
        for _ = 1, 1000 do f(source, true) end
        collectgarbage() collectgarbage()
        assert(math.abs(collectgarbage('count') - before) < 8, 'the collector has lost count')
        return f('no table') == nil";
    assert_eq!(run(copy, script), "true");
}

#[test]
fn bytecode_is_not_compiled() {
    let function = asking!(|lua| lua.compile(1, 2));
    assert_eq!(run(function, "return f('return 1', 'name')"), "true");
    assert_eq!(
        run(function, "return f(string.dump(function() end), 'name')"),
        "expected source text and a name"
    );
}

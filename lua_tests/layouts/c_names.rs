//! What a layout claims, as C expressions in the names of Lua 5.4's headers.

use super::{Layout, Link};

pub type Facts = Vec<(String, usize)>;

pub fn facts<Vm: Layout>() -> Facts {
    let link_size = if Vm::NODE_LINK == Link::Address { size_of::<usize>() } else { size_of::<i32>() };
    let text = if Vm::VERSION < 0x54 { "sizeof(TString)" } else { "offsetof(TString, contents)" };
    let mut facts = vec![
        ("offsetof(lua_State, top)", Vm::STATE_TOP),
        ("offsetof(lua_State, ci)", Vm::STATE_CALL),
        ("offsetof(lua_State, stack)", Vm::STATE_STACK[0]),
        ("offsetof(CallInfo, func)", Vm::CALL_FUNCTION),
        ("offsetof(CallInfo, top)", Vm::CALL_TOP),
        ("offsetof(TValue, tt_)", Vm::VALUE_TAG),
        ("offsetof(TString, hash)", Vm::STRING_HASH),
        (text, Vm::STRING_TEXT),
        ("offsetof(CClosure, nupvalues)", Vm::CLOSURE_UPVALUE_COUNT),
        ("offsetof(CClosure, f)", Vm::CLOSURE_FUNCTION),
        ("offsetof(CClosure, upvalue)", Vm::CLOSURE_UPVALUES),
        ("offsetof(Table, marked)", Vm::OBJECT_MARKED),
        ("offsetof(Table, flags)", Vm::TABLE_FLAGS),
        ("offsetof(Table, lsizenode)", Vm::TABLE_LOG_NODES),
        ("offsetof(Table, metatable)", Vm::TABLE_METATABLE),
        ("offsetof(Table, array)", Vm::TABLE_ARRAY),
        ("offsetof(Table, alimit)", Vm::TABLE_ARRAY_LIMIT),
        ("offsetof(Table, node)", Vm::TABLE_NODES),
        ("offsetof(Node, i_val)", 0),
        ("offsetof(Node, u.key_val)", Vm::NODE_KEY_PAYLOAD),
        ("offsetof(Node, u.key_tt)", Vm::NODE_KEY_TAG),
        ("offsetof(Node, u.next)", Vm::NODE_NEXT),
        ("sizeof(((Node *)0)->u.next)", link_size),
        ("sizeof(((TValue *)0)->tt_)", size_of::<Vm::Tag>()),
        ("sizeof(Table)", Vm::TABLE_SIZE),
        ("sizeof(Node)", Vm::NODE_SIZE),
        ("sizeof(TValue)", Vm::VALUE_SIZE),
        ("sizeof(*(StkId)0)", Vm::VALUE_SIZE),
        ("ctb(LUA_VTABLE)", Vm::TABLE_TAG.into()),
        ("ctb(LUA_VSHRSTR)", Vm::SHORT_STRING_TAG.into()),
        ("ctb(LUA_VCCL)", Vm::C_CLOSURE_TAG.into()),
        ("LUA_VNUMINT", Vm::INTEGER_TAG.into()),
        ("LUA_VFALSE", Vm::FALSE_TAG.into()),
        ("LUA_VTRUE", Vm::TRUE_TAG.into()),
        ("WHITEBITS", Vm::WHITE_BITS.into()),
        ("1 << TM_INDEX", Vm::NO_INDEX.into()),
        ("1 << TM_GC", Vm::NO_GC.into()),
        ("1 << TM_EQ", Vm::NO_EQ.into()),
    ];
    if let Some(debt) = Vm::GLOBAL_DEBT {
        facts.extend([
            ("offsetof(lua_State, l_G)", Vm::STATE_GLOBAL),
            ("offsetof(global_State, frealloc)", 0),
            ("offsetof(global_State, ud)", Vm::GLOBAL_UD),
            ("offsetof(global_State, GCdebt)", debt),
            ("offsetof(Table, lastfree)", Vm::TABLE_LAST_FREE),
        ]);
    }
    let spelt = |expression: &str| {
        let renamed = Vm::RENAMED.iter().find(|(name, _)| expression.contains(name));
        renamed.map_or(expression.to_owned(), |(name, own)| expression.replace(name, own))
    };
    facts.into_iter().map(|(expression, value)| (spelt(expression), value)).collect()
}

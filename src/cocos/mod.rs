//! The native part of cocos2d-x's classes.

pub mod ancestry;

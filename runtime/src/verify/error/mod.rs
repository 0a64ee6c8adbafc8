//! Builds the text of a compile error, and raises the error at the user's token.

pub(crate) mod cause;
pub(crate) mod deferred;
pub(crate) mod message;
pub(crate) mod message_fragments;

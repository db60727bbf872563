//! The pages of visitors and participants, through the router.

mod frame;
mod login;
